"""The report of a test of association."""

import math

from antloci.epistasis.association import AssociationResult
from antloci.report.content import Report, Section

ABOUT_HEIGHT = {
    "auto": "its score: the most that it adds to a set of SNPs, on the scale of -log10 p",
    "published": "the mean reward of the sets that held it",
    "single-marker": "the strength of its own test",
    "sliding-window": "the strength of the best window that holds it",
}


def association_report(result: AssociationResult) -> Report:
    text = f"Each point is a SNP, and its height is {ABOUT_HEIGHT[result.method]}."
    if math.isfinite(result.threshold):
        text += " By chance alone, one study in twenty has any point above the dashed line."
    sections = [Section("Manhattan plot", text, result.plot())]
    if len(result.signals) < len(result.significant):
        text = "Each row leads a group of linked hits, which probably share one cause."
        sections.append(Section("Signals", text, table=result.signals))
    text = (
        "The red diamond is the lead SNP. Its neighbours rise with their r² if they only echo it; "
        "any of those in strong LD could be the cause."
    )
    title = "LD around the hits"
    if not len(result.significant):
        title = "LD around the best SNP"
        text = "The red diamond is the best SNP, which was not shown to be significant."
    sections.append(Section(title, text, result.plot_ld()))
    if "odds_ratio" in result.table:
        text = (
            "Red ones are significant. The intervals are not adjusted for the scan, and the best "
            "of many estimates is too large on average."
        )
        sections.append(Section("Odds ratios", text, result.plot_odds_ratios()))
    names = (
        "method",
        "threshold",
        "permutations",
        "share_searched",
        "inflation",
        "ancestry_axes",
        "genomic_control",
    )
    return Report(
        "Association with case status",
        result.summary(),
        result.table,
        sections,
        measures={name: getattr(result, name) for name in names},
    )
