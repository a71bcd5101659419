"""The tables of the papers, and other studies of accuracy and power."""
