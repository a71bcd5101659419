"""Benchmarks: the asv suite, comparisons with other tools, and the studies of the papers."""
