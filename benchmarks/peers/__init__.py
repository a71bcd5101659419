"""Other tools, timed beside antloci in the same run."""
