"""Reports of QTL scans and experiment plans."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from antloci.report.content import Report, Section

if TYPE_CHECKING:
    from antloci.data.cross import Cross
    from antloci.qtl.design.plan import ExperimentPlan
    from antloci.qtl.pairs import PairScanResult
    from antloci.qtl.scan_result import ScanResult


def scan_report(
    result: ScanResult, cross: Cross, alpha: float, bootstraps: int, threads: int
) -> Report:
    """Show the LOD curves, the peaks and their effects, and the state of the genotypes."""
    level = alpha if result.permutations else 1
    peaks = result.peaks(level, bootstraps=bootstraps, threads=threads)
    curves = "Each position's evidence for a QTL."
    if result.permutations:
        curves += (
            f" The dashed line is the threshold from {result.permutations:,} permutations: with no "
            f"QTL, {100 * alpha:g}% of scans cross it anywhere. An X chromosome has its own."
        )
    sections = [Section("LOD curves", curves, result.plot(alpha))]
    if len(peaks):
        effects = ["additive", "additive_se", "dominance", "dominance_se", "variance_explained"]
        names = [name for name in ("trait", "chromosome", "position") if name in peaks]
        sections += [
            Section(
                "Peaks" if result.permutations else "Each chromosome's highest LOD, untested",
                "Positions are in cM. lod_low to lod_high is the 1.5-LOD support interval, and "
                "bayes_low to bayes_high the 95% credible interval.",
                table=peaks.drop(columns=["marker", *effects], errors="ignore"),
            ),
            Section(
                "Effects",
                "Individuals by their likeliest genotype at the peak, with the mean and two "
                f"standard errors. A positive additive effect means that the {cross.alleles[1]} "
                "allele raises the trait. Effects at chosen peaks tend to be overestimates.",
                result.plot_effects(alpha),
                peaks[names + [name for name in effects if name in peaks]],
            ),
        ]
    thresholds = {
        name: {
            "X" if is_x else "autosomes": null.threshold(alpha) for is_x, null in scan.nulls.items()
        }
        for name, scan in result.scans.items()
        if result.permutations
    }
    checks, markers = _cross_checks(cross)
    return Report(
        "QTL scan",
        result.summary(alpha),
        result.table,
        [*sections, checks],
        {"peaks.csv": peaks, "markers.csv": markers},
        {"alpha": alpha, "thresholds": thresholds},
        printed=peaks.drop(columns=["marker", "bayes_low", "bayes_high"]),
    )


def pairs_report(result: PairScanResult, cross: Cross, alpha: float) -> Report:
    """Show the heat map, and the best pairs of chromosomes."""
    columns = ["chromosome_1", "position_1", "chromosome_2", "position_2", "lod_full"]
    columns += ["lod_additive", "lod_interaction"]
    columns += ["p_adjusted", "p_interaction"] * bool(result.permutations)
    peaks = result.peaks(alpha) if result.permutations else result.table.head(0)
    sections = [
        Section(
            "All pairs",
            "The full model has two QTL and their interaction. One strong QTL lights up its whole "
            "row and column; epistasis shows as a spot above the diagonal.",
            result.plot(),
        )
    ]
    thresholds = {}
    if result.permutations:
        thresholds = {name: result.threshold(alpha, name) for name in result.nulls}
        if len(peaks):
            text = "Here two QTL are significant, and fit significantly better than one."
            sections.append(Section("Significant pairs", text, table=peaks[columns]))
    strongest = result.table.nlargest(5, "lod_interaction")[columns]
    text = "The interaction's LOD is the best full model's less the best additive model's."
    checks, markers = _cross_checks(cross)
    return Report(
        "Scan of QTL pairs",
        result.summary(alpha),
        result.table,
        [*sections, Section("Strongest interactions", text, table=strongest), checks],
        {"markers.csv": markers},
        {"alpha": alpha, "thresholds": thresholds},
        # One strong QTL makes the full model significant with any partner.
        printed=(peaks if result.permutations else result.table)[columns],
    )


def plan_report(plan: ExperimentPlan) -> Report:
    """Show the power curves, and the size that each spacing needs."""
    sections = [
        Section(
            "Power curves",
            "The share of simulated crosses in which the QTL's chromosome passed the genome-wide "
            "threshold, with one standard error. The dashed line is the goal. Each row below is "
            "a fresh simulation of its size: position_sd is the error, in cM, with which "
            "a detected QTL is placed, and genotypes is individuals times markers.",
            plan.plot(),
        ),
    ]
    return Report(
        "Plan of a QTL experiment",
        plan.summary(),
        plan.table,
        sections,
        {"curves.csv": plan.curves},
    )


def _cross_checks(cross: Cross) -> tuple[Section, pd.DataFrame]:
    summary = cross.summary()
    return Section("The cross", summary.summary(), summary.plot()), summary.table
