"""What every analysis shares: errors, seeds, results, progress and the parallel map."""
