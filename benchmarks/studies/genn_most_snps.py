"""As at 25 and 100 SNPs, with 20 data sets of each model."""

from benchmarks.studies._genn import default_power

TITLE = "GENN: the default at 5,000 SNPs"


def measure():
    yield from default_power((5000,), 20)
