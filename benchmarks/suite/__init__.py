"""The asv suite: time, peak memory and the quality of results."""
