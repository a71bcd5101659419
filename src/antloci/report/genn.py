"""The report of `antloci genn`."""

from antloci.epistasis.genn.result import GENNResult
from antloci.report.content import Report, Section

NETWORK = (
    "Each circle joins its weighted inputs by the sign that it shows, and passes the total through "
    "a sigmoid. A risk above 0.5 is a case. For 0, 1 and 2 copies of the counted allele, a SNP's "
    "_a is -1, 0 and 1, and its _d is -1, 2 and -1. network.py computes the same in plain Python."
)
FOLDS = (
    "Each fold searched from the start without a part of the samples, and was then tested on that "
    "part. A real effect is chosen by most folds, and holds up in the samples that were held out."
)
EVOLUTION = (
    "Means over the folds. Fitness is accuracy in training, less any cost for size. The "
    "default method tunes the winner afterwards, so its network may do better. The effective "
    "part of a chromosome is what its network was read from."
)


def genn_report(result: GENNResult) -> Report:
    """Show the network, the folds and the course of evolution."""
    network = result.network
    folds = result.folds.assign(snps=[", ".join(map(str, snps)) for snps in result.folds["snps"]])
    sections = [
        Section("The folds", FOLDS, table=folds.drop(columns="formula")),
        Section("Evolution", EVOLUTION, result.plot_history()),
    ]
    if network.variables:
        title = "The network" if result.found else "The best guess"
        sections.insert(0, Section(title, NETWORK, network.plot(), code=network.formula))
    uses = result.occurrences[result.table["snp"].tolist()].add_prefix("uses_of_")
    return Report(
        "A neural network of SNPs",
        result.summary(),
        result.table,
        sections,
        {"folds.csv": folds, "history.csv": result.history.join(uses).reset_index()},
        {
            "found": result.found,
            "formula": network.formula,
            "accuracy": result.accuracy,
            "standard_error": result.standard_error,
            "p_value": result.p_value,
            "agreement": result.agreement,
            "ancestry_axes": result.ancestry_axes,
            "genomic_control": result.genomic_control,
        },
    )
