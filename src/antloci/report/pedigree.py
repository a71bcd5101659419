"""Reports on pedigrees, plans and peeling."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from antloci.core.errors import counted
from antloci.data.pedigree import Pedigree, Problem
from antloci.pedigree import plots
from antloci.report.content import Report, Section

if TYPE_CHECKING:
    from antloci.pedigree import GenotypingPlan, PeelResult, PlanComparison, PlanEvaluation

CONFLICTS = (
    "Each call is impossible, given those of the animal's ancestors. A few are genotyping errors; "
    "many in one animal point to a wrong parent or a swapped sample. conflicts.csv lists them."
)


def _by_animal(conflicts: pd.DataFrame) -> pd.DataFrame:
    """Count each animal's conflicts, and those with a parent of the opposite homozygote."""
    opposite = {
        f"against_{role}": ((conflicts["call"] - conflicts[f"{role}_call"]).abs() == 2).fillna(
            False
        )
        for role in ("sire", "dam")
    }
    rows = conflicts[["id", "sire", "dam"]].assign(conflicts=1, **opposite)
    counts = rows.groupby(["id", "sire", "dam"], dropna=False, sort=False).sum().reset_index()
    return counts.sort_values("conflicts", ascending=False, kind="stable")


def _conflict_sections(conflicts: pd.DataFrame | None) -> list[Section]:
    if conflicts is None or conflicts.empty:
        return []
    return [Section("Mendelian conflicts", CONFLICTS, table=_by_animal(conflicts))]


def check_report(ped: Pedigree, inbreeding: pd.Series, conflicts: pd.DataFrame | None) -> Report:
    table = ped.to_frame().assign(
        generation=ped.generation, offspring=ped.offspring, inbreeding=inbreeding.to_numpy()
    )
    problems = pd.DataFrame(ped.problems, columns=list(Problem._fields))
    founders, generations = int((ped.generation == 0).sum()), int(ped.generation.max()) + 1
    finding = (
        f"The pedigree has {counted(len(ped), 'animal')} in {counted(generations, 'generation')}, "
        f"{founders:,} of them founders. Mean inbreeding is {inbreeding.mean():.2%}, and the "
        f"highest {inbreeding.max():.1%}. The records have {counted(len(problems), 'problem')}"
    )
    tables = {"problems.csv": problems}
    if conflicts is not None:
        finding += f", and the genotypes {counted(len(conflicts), 'Mendelian conflict')}"
        tables["conflicts.csv"] = conflicts
    sections = []
    if len(problems):
        text = "problems.csv lists them all. The run went on, without any link that was cut."
        sections.append(Section("Problems", text, table=problems[["kind", "message"]]))
    text = "A founder is generation 0, and any other animal one more than its later parent."
    sections += [
        *_conflict_sections(conflicts),
        Section("Generations", text, plots.generations(table)),
    ]
    measures = {
        "founders": founders,
        "problems": len(problems),
        "mean_inbreeding": inbreeding.mean(),
    }
    return Report("Pedigree check", finding + ".", table, sections, tables, measures)


def plan_report(plan: GenotypingPlan, comparison: PlanComparison | None) -> Report:
    text = (
        "Animals are in order of choice, so the top of the list is the plan for a smaller budget. "
        "Stop where the gain on the right is no longer worth its price."
    )
    finding, sections = plan.summary(), [Section("Where to stop paying", text, plan.plot())]
    tables, measures = {}, {"baseline": plan.baseline, "animals": len(plan.ids)}
    if comparison is not None:
        text = (
            f"Each plan met the same {comparison.loci:,} freshly simulated loci. On the left, how "
            "well peeling then predicts the ungenotyped animals; on the right, the alleles that "
            "become certain. comparison.csv has every point with its standard error."
        )
        table = comparison.table
        at_full_budget = table[table["budget"] == table["budget"].max()]
        finding += " " + comparison.summary()
        sections.append(Section("Beside the simple rules", text, comparison.plot(), at_full_budget))
        tables["comparison.csv"] = table
        measures |= {name: table[name].iloc[0] for name in ("dosage_r2", "akp")}
    return Report("Animals to genotype", finding, plan.table, sections, tables, measures)


def evaluation_report(evaluation: PlanEvaluation) -> Report:
    text = (
        f"Means over {evaluation.loci:,} simulated loci, with two standard errors. Dosage r² is "
        "the accuracy of peeling. AKP counts only certain alleles. AKG and APTG add the published "
        "sampler's guesses, which are often right by chance: with nobody genotyped, AKG is still "
        "50% or more."
    )
    return Report(
        "What the genotypes reveal",
        evaluation.summary(),
        evaluation.table,
        [Section("Measures", text, evaluation.plot())],
        measures=dict(zip(evaluation.table["measure"], evaluation.table["value"], strict=True)),
    )


def peel_report(result: PeelResult) -> Report:
    text = (
        "Reliability is the share of a founder's variance in dosage that is no longer in doubt: 0 "
        "where nothing was learnt of an animal, and 1 where its genotypes are certain. It is the "
        "model's own estimate, and assumes that the pedigree is right."
    )
    where = "" if result.out is None else f" The dosages are in {result.out.name}."
    return Report(
        "Inferred genotypes",
        result.summary() + where,
        result.table,
        [Section("Reliability", text, result.plot()), *_conflict_sections(result.conflicts)],
        {"loci.csv": result.loci.reset_index(), "conflicts.csv": result.conflicts},
        {"converged": result.converged, "conflicts": result.loci["conflicts"].sum()},
    )
