"""The report of an interaction search."""

from antloci.epistasis.interactions import InteractionResult
from antloci.report.content import Report, Section


def interaction_report(result: InteractionResult) -> Report:
    sections = []
    if len(result.table):
        text = (
            "Each cell gives cases/controls for a combination of genotypes, as copies of the "
            "counted alleles. Red is a higher risk than in the whole sample, and blue a lower one. "
            "The best of many sets shows a pattern by chance alone, so go by the adjusted p-value."
        )
        sections.append(
            Section("Risk by genotype", text, result.plot(6 if result.order == 2 else 2))
        )
    if len(result.significant):
        text = "A line joins SNPs of a significant set, and is thicker for a larger statistic."
        sections.append(Section("Network", text, result.plot_network()))
    text = (
        "Most points should lie on or below the line. A few far above it are findings; a lift "
        "along its whole length means population structure or another confounder."
    )
    sections.append(Section("Are the tests calibrated?", text, result.plot_qq()))
    if len(result.linked):
        text = (
            "These SNPs are nearby or correlated. Together they can tag one variant better than "
            "either does, which looks like an interaction and is not one. They are in linked.csv."
        )
        sections.append(Section("Sets of linked SNPs", text, table=result.linked.head(10)))
    names = (
        "method",
        "space",
        "evaluations",
        "share_searched",
        "inflation",
        "ancestry_axes",
        "genomic_control",
    )
    return Report(
        "SNP interactions",
        result.summary(),
        result.table,
        sections,
        tables={"linked.csv": result.linked},
        measures={name: getattr(result, name) for name in names},
    )
