"""The report on multi-QTL models."""

import math

from antloci.qtl.models.result import ModelsResult
from antloci.report.content import Report, Section

CENTRE = " centre is the middle of the QTL's likely positions, in cM: the best guess of its place."


def models_report(result: ModelsResult, trait: str) -> Report:
    repeats = "restarts" if result.method == "published" else "bootstrap samples"
    sections = [Section("The best model of each size", _choice(result), result.plot())]
    if len(result.effects):
        sections.append(
            Section(
                "The chosen model",
                "Bars reach two standard errors each way. Effects that a search picked tend to be "
                "too large, and their errors too small. lod is what the model loses without the "
                "term. "
                f"support is the share of {result.repeats:,} {repeats} whose model of this size "
                "has a like term within 10 cM." + CENTRE * ("centre" in result.effects),
                result.plot_effects(),
                result.effects,
            )
        )
    sections += [
        Section(
            "Markers by model size",
            "Each row shows the markers of one model. The shading is the share of "
            f"{repeats} whose model of that size has a marker there. A well-placed QTL is a dark, "
            "narrow column; pale, scattered marks are chance.",
            result.plot_markers(),
        ),
        Section(
            "Convergence",
            f"A line for each size. Evolution tried {result.evaluations:,} models. "
            + (
                "Flat lines mean that nothing better was found. A jump in all of them is the "
                "arrival of new candidates, from a scan of every term."
                if result.method == "auto"
                else "A line that still rises at the end had not reached the best model."
            ),
            result.plot_convergence(),
        ),
    ]
    measures: dict[str, object] = {
        "chosen_size": int(result.best["size"]),
        "converged": result.converged,
    }
    if result.method == "auto":
        measures |= {"penalty": result.penalty, "permutations": result.permutations}
        if not math.isnan(result.pair_penalty):
            measures["pair_penalty"] = result.pair_penalty
    return Report(
        title=f"Multi-QTL models of {trait}",
        finding=result.summary(),
        table=result.table,
        sections=sections,
        tables={
            "effects.csv": result.effects,
            "effects_by_size.csv": result.effects_by_size,
            "inclusion.csv": result.inclusion.add_prefix("size_").reset_index(),
        },
        measures=measures,
        printed=result.table[: result.best["size"] + 3],
    )


def _choice(result: ModelsResult) -> str:
    text = "A larger model always fits better, so fit alone cannot choose. "
    if result.method == "published":
        return text + "The knee is the size after which the slope falls by the largest factor."
    text += f"A typical marker must add {result.penalty:.2f} LOD"
    if not math.isnan(result.pair_penalty):
        text += f", and a pair {result.pair_penalty:.2f}"
    if not result.permutations:
        return text + "."
    return text + (
        f". By {result.permutations:,} permutations, a trait without QTL then gets a term "
        f"{100 * result.alpha:.3g}% of the time."
    )
