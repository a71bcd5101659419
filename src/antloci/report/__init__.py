"""Results as files: tables, a record of the run, and one HTML page."""
