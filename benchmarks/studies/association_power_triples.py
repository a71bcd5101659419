"""The same replicates and thresholds, with sets and windows of three SNPs."""

from benchmarks.studies.association_power import methods, power_table

TITLE = "Association: power under epistasis, three loci"


def measure():
    yield power_table(methods(3)).reset_index()
