"""As at 25 and 100 SNPs. Triples are not scanned at these sizes."""

from benchmarks.studies._genn import default_power

TITLE = "GENN: the default at 500 and 1,000 SNPs"


def measure():
    yield from default_power((500, 1000), 100)
