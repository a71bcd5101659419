"""The paper's XOR and ZZ models, with 500 cases and 500 controls, and allele frequencies from 0.05
to 0.5 at the other SNPs. Accuracies are balanced, in percent. "New samples" is the mean of each
network's expected accuracy in the population, and "Reported" the mean of its cross-validation."""

from benchmarks.studies._genn import default_power

TITLE = "GENN: the default at 25 and 100 SNPs"


def measure():
    yield from default_power((25, 100), 100)
