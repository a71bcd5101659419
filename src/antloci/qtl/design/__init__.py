"""The design of a mapping experiment: its power and precision, simulated or predicted."""
