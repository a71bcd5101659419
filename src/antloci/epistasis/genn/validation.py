"""GENN from end to end: the folds, the choice of a network, and its honest accuracy."""

from __future__ import annotations

import logging
import math
from typing import Any

import numpy as np
import pandas as pd

from antloci._kernels.base import Context
from antloci.core.checks import check_choice, check_count, check_flag, check_memory
from antloci.core.errors import InputError, counted
from antloci.core.parallel import map_tasks
from antloci.core.seeds import resolve_seed, stream
from antloci.core.types import BoolArray, FloatArray, IntArray, Seed
from antloci.data.genotypes import GenotypeData
from antloci.data.samples import as_status, sample_columns
from antloci.epistasis.genn.agreement import agreement_table
from antloci.epistasis.genn.cohort import Cohort
from antloci.epistasis.genn.folds import Outcome, Plan, run_fold
from antloci.epistasis.genn.language import read_language
from antloci.epistasis.genn.network import padded
from antloci.epistasis.genn.nodes import Program
from antloci.epistasis.genn.nominees import nominate
from antloci.epistasis.genn.result import GENNResult
from antloci.epistasis.genn.samples import (
    extra_columns,
    genotypes_beside,
    has_sex_linked_snps,
    male_column,
    side_by_side,
)
from antloci.epistasis.genn.structure import with_ancestry
from antloci.epistasis.genn.tuning import RIDGE, regress
from antloci.epistasis.genn.variables import code_covariates
from antloci.epistasis.study import SampleValues
from antloci.search.grammatical_evolution import GrammaticalEvolution, history_frame

log = logging.getLogger(__name__)

METHODS = ("auto", "published", "random")
MAX_FOLDS = 1000
# At the paper's rate of mutation, the seeded SNPs are lost within a few generations.
GENTLE_BREEDING: dict[str, Any] = {"mutation": 0.003, "tournament": 4}
# Triples are scanned among this many SNPs, and among more while triples x samples is within this.
TRIPLE_SNPS, TRIPLE_WORK = 100, 2e9
THREADED_POPULATION = 2e7  # genomes x samples: past this, a fold has work for all threads


def evolve_network(
    genotypes: GenotypeData,
    status: SampleValues = "status",
    method: str = "auto",
    *,
    covariates: SampleValues | None = None,
    strata: SampleValues | None = None,
    population: int | None = None,
    generations: int | None = None,
    islands: int = 2,
    selection: str = "tournament",
    full_trees: bool | None = None,
    folds: int = 10,
    scan_triples: bool | None = None,
    balanced: bool = True,
    grammar: str | None = None,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> GENNResult:
    """Evolve a neural network that predicts case status from a few SNPs.

    `GENNClassifier` is the same as a scikit-learn estimator, and describes the options.

    Examples
    --------
    >>> from antloci.epistasis import simulate
    >>> data = simulate.case_control(simulate.zz(), n_snps=20, seed=1)
    >>> set(evolve_network(data.genotypes, seed=1).snps) == set(data.causal)
    True
    """
    guided = check_choice("method", method, METHODS) == "auto"
    seed, folds = resolve_seed(seed), check_count("folds", folds, 2, MAX_FOLDS)
    balanced = check_flag("balanced", balanced)
    full_trees = not guided if full_trees is None else check_flag("full_trees", full_trees)
    cohort, outcome = _cohort(genotypes, status, covariates, strata)
    n_snps, n_samples = cohort.n_snps, cohort.n_samples

    # The paper's sizes: its Table 2 for a few SNPs, and its Table 4 for more.
    sizes = (100, 30) if guided else (200 if n_snps < 100 else 2000, max(50, 2 * n_snps))
    generations = check_count("generations", sizes[1] if generations is None else generations, 0)
    check_memory("The history", 24 * (generations + 1) * n_snps, "Ask for fewer generations.")
    language = read_language(grammar, 2 * n_snps + len(cohort.covariates))
    evolution = GrammaticalEvolution(
        language.grammar,
        sizes[0] if population is None else population,
        islands=islands,
        selection=selection,
        full_trees=full_trees,
        random_search=method == "random",
        **(GENTLE_BREEDING if guided else {}),
    )
    if scan_triples is None:
        scan_triples = n_snps <= TRIPLE_SNPS or math.comb(n_snps, 3) * n_samples <= TRIPLE_WORK
        if guided and not scan_triples:
            log.info(
                "Triples are sought only around the best SNPs and pairs. To try all %s, set "
                "scan_triples (--scan-triples).",
                f"{math.comb(n_snps, 3):,}",
            )
    scan_triples = check_flag("scan_triples", scan_triples)
    fold_of = _deal_folds(outcome, folds, seed)
    adjusted = with_ancestry(cohort, outcome, threads)
    nominees = (
        nominate(adjusted, outcome, fold_of, scan_triples, threads, progress) if guided else []
    )
    plan = Plan(
        cohort,
        adjusted,
        outcome,
        fold_of,
        language,
        evolution,
        generations,
        seed,
        balanced,
        nominees,
    )
    return _cross_validate(plan, threads, progress)


def _cohort(
    genotypes: GenotypeData, status: object, covariates: object, strata: object
) -> tuple[Cohort, IntArray]:
    data = genotypes_beside(genotypes, status, covariates, strata)
    outcome = as_status(sample_columns(data, status, "status"))
    cases, controls = int((outcome == 1).sum()), int((outcome == 0).sum())
    sizes = f"{counted(cases, 'case')} and {counted(controls, 'control')}"
    if min(cases, controls) < 2:
        raise InputError(f"GENN needs at least two of each class, but there are {sizes}.")
    if unknown := int((outcome < 0).sum()):
        log.info("Left out %s with no status.", counted(unknown, "sample"))
    if not data.n_snps or not data.snps.index.is_unique:
        raise InputError("GENN needs at least one SNP, and a different name for each.")
    groups = extra_columns(data, strata, "strata")
    columns = side_by_side(groups, extra_columns(data, covariates, "covariates"))
    if has_sex_linked_snps(data):
        log.info("Some SNPs are sex-linked, so being male is a covariate.")
        columns = side_by_side(columns, male_column(data))
    variables = code_covariates(columns[outcome >= 0], groups.columns)
    log.info("Evolving networks of %s in %s.", counted(data.n_snps, "SNP"), sizes)
    return Cohort.of(data, columns, variables), outcome


def _deal_folds(status: IntArray, folds: int, seed: int) -> IntArray:
    """Deal each class round the folds, so that every fold has both."""
    if (rarer := int(np.bincount(status[status >= 0]).min())) < folds:
        log.info("Used %d folds, since one class has only %d samples.", rarer, rarer)
    shuffled = stream(seed, 0).permutation(np.flatnonzero(status >= 0))
    fold_of = np.full(len(status), -1, np.int32)
    by_class = shuffled[np.argsort(status[shuffled], kind="stable")]
    fold_of[by_class] = np.arange(len(by_class)) % min(folds, rarer)
    return fold_of


def _cross_validate(plan: Plan, threads: int | None, progress: bool) -> GENNResult:
    cohort, n_folds = plan.cohort, int(plan.fold_of.max()) + 1
    genomes = plan.evolution.population * plan.evolution.islands
    parts = map_tasks(
        run_fold,
        plan,
        n_folds + plan.guided,
        threads=threads,
        progress=progress,
        label="Evolving networks",
        threaded=genomes * cohort.n_samples > THREADED_POPULATION,
        resumable=True,
    )
    programs, histories, evaluations = [], [], 0
    occurrences = np.zeros((plan.generations + 1, cohort.n_snps), np.float32)
    for fold, outcome in enumerate(map(Outcome.of, parts)):
        programs.append(outcome.program)
        evaluations += outcome.evaluations
        if fold < n_folds:
            histories.append(outcome.history)
            occurrences += outcome.occurrences

    folds, risk = _test_folds(plan, programs[:n_folds])
    network = cohort.network(programs[-1 if plan.guided else _most_agreed(folds)])
    known = plan.status >= 0
    accuracy, standard_error = _accuracy(plan, risk, known)
    held_out = pd.DataFrame(
        {"fold": plan.fold_of + 1, "status": plan.status, "risk": risk},
        index=cohort.genotypes.samples.index,
    )
    return GENNResult(
        table=agreement_table(cohort.genotypes, network.snps, list(folds["snps"])),
        network=network,
        accuracy=accuracy,
        standard_error=standard_error,
        balanced=plan.balanced,
        p_value=_p_value(plan, risk, known),
        folds=folds,
        held_out=held_out[known],
        history=history_frame(np.mean(histories, axis=0)),
        occurrences=pd.DataFrame(
            occurrences / n_folds, columns=cohort.genotypes.snps.index
        ).rename_axis("generation"),
        evaluations=evaluations,
        seed=plan.seed,
        ancestry_axes=plan.adjusted.n_axes,
        genomic_control=plan.adjusted.control,
    )


def _test_folds(plan: Plan, programs: list[Program]) -> tuple[pd.DataFrame, FloatArray]:
    """Return a row for each fold's network, and each sample's risk when it was held out."""
    held_out_risk, rows = np.full(len(plan.status), np.nan), []
    for fold, program in enumerate(programs):
        network, risk = plan.cohort.network(program), plan.cohort.risks(program)
        held_out = plan.fold_of == fold
        held_out_risk[held_out] = risk[held_out]
        rows.append(
            {
                "fold": fold + 1,
                "snps": tuple(network.snps),
                "training_accuracy": _accuracy(plan, risk, (plan.status >= 0) & ~held_out)[0],
                "held_out_accuracy": _accuracy(plan, risk, held_out)[0],
                "formula": network.formula,
            }
        )
    return pd.DataFrame(rows), held_out_risk


def _most_agreed(folds: pd.DataFrame) -> int:
    """Return the fold whose SNPs overlap most with the other folds', and then fit best.

    Choosing by held-out accuracy would make that accuracy look better than it is.
    """
    sets, fits = [set(snps) for snps in folds["snps"]], folds["training_accuracy"].tolist()
    overlaps = [sum(len(a & b) / max(1, len(a | b)) for b in sets) for a in sets]
    return max(range(len(sets)), key=lambda fold: (round(overlaps[fold], 9), fits[fold]))


def _accuracy(plan: Plan, risk: FloatArray, among: BoolArray) -> tuple[float, float]:
    """Return the accuracy among some samples, and its binomial standard error."""
    status = plan.status[among]
    is_right = (risk[among] > 0.5) == status
    parts = [is_right[status == 0], is_right[status == 1]] if plan.balanced else [is_right]
    variance = sum(part.var() / len(part) for part in parts)
    return float(np.mean([part.mean() for part in parts])), math.sqrt(variance) / len(parts)


def _p_value(plan: Plan, risk: FloatArray, known: BoolArray) -> float:
    """Test whether status rises with the held-out risk, given the covariates and ancestry.

    Each sample both trains and tests the others, which can double the statistic's variance under
    the null; so the likelihood ratio is halved.
    """
    status = plan.status[known].astype(np.float64)
    given = plan.adjusted.covariate_values[:, known]
    # A network can tell populations apart more sharply than a line along their axis does.
    steps = np.tanh(3 * given[len(given) - plan.adjusted.n_axes :])
    columns = [status, np.ones(len(status)), *given, *steps]
    rows = padded([*columns, 4 * (risk[known] - 0.5)], len(status))
    full, reduced = (regress(Context(), x, rows[0], rows[1], RIDGE) for x in (rows[2:], rows[2:-1]))
    gain = max(0, reduced.loss - full.loss) / plan.adjusted.control
    z = math.copysign(math.sqrt(gain / 2), full.program.weights[-1])
    return math.erfc(z / math.sqrt(2)) / 2
