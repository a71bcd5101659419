"""The work of one fold: from its training samples to a network."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from antloci._kernels import genn as kernels
from antloci._kernels.base import Context
from antloci.core.seeds import child_seed
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.epistasis.genn.cohort import Cohort, Training
from antloci.epistasis.genn.language import Language
from antloci.epistasis.genn.nodes import Program
from antloci.epistasis.genn.nominees import Nominees
from antloci.epistasis.genn.support import Factors, Support, terms_of
from antloci.epistasis.genn.tuning import adapt, assemble, gate, refine
from antloci.search.grammatical_evolution import Evolved, GrammaticalEvolution

# The fitness that a SNP and an input cost by default, in standard errors of an accuracy.
SNP_COST, INPUT_COST = 0.5, 0.03
SEEDED_SHARE = 0.5
TUNED_DIGITS, EVOLVED_DIGITS = 4, 7


@dataclass(frozen=True, eq=False)
class Plan:
    """What every fold shares. `status` and `fold_of` are -1 for a sample without a status."""

    cohort: Cohort
    adjusted: Cohort  # the same beside any axes of ancestry, for testing SNPs
    status: IntArray
    fold_of: IntArray
    language: Language
    evolution: GrammaticalEvolution
    generations: int
    seed: int
    balanced: bool
    nominees: list[Nominees]  # for each fold and for all samples; none in the published methods

    @property
    def guided(self) -> bool:
        return bool(self.nominees)


class Outcome(NamedTuple):
    """A fold's network, and the course of its evolution. `occurrences` is generations x SNPs."""

    program: Program
    history: FloatArray
    occurrences: IntArray
    evaluations: int

    def arrays(self) -> tuple[AnyArray, ...]:
        """Flatten the outcome, so that the parallel map can store it."""
        return tuple(map(np.asarray, (*self.program, *self[1:])))

    @classmethod
    def of(cls, arrays: tuple[AnyArray, ...]) -> Outcome:
        """Undo `arrays`."""
        operations, first_input, sources, weights, bias, history, occurrences, evaluations = arrays
        program = Program(
            operations.copy(), first_input.copy(), sources.copy(), weights.copy(), float(bias)
        )
        return cls(program, history, occurrences, int(evaluations))


def run_fold(plan: Plan, fold: int, context: Context) -> tuple[AnyArray, ...]:
    """Train on the samples outside `fold`; a number past the last fold trains on them all."""
    training = Training(plan.cohort, plan.status, plan.fold_of, fold)
    seed = child_seed(plan.seed, 1, fold)
    if plan.guided:
        program, evolved = _guided_network(plan, fold, training, context, seed)
    else:
        program, evolved = _evolve(plan, training.status, context, seed, [], 0)
    digits = TUNED_DIGITS if plan.guided else EVOLVED_DIGITS
    weights = np.array([float(f"{weight:.{digits}g}") for weight in program.weights])
    uses = evolved.occurrences[:, len(plan.language.meanings) :][:, : 2 * plan.cohort.n_snps]
    return Outcome(
        program._replace(weights=weights, bias=round(program.bias, digits) + 0.0),
        evolved.history,
        uses[:, 0::2] + uses[:, 1::2],
        evolved.evaluations,
    ).arrays()


def _evolve(
    plan: Plan,
    status: IntArray,
    context: Context,
    seed: int,
    favoured: list[list[int]],
    standard_error: float,
) -> tuple[Program, Evolved]:
    costs = SNP_COST * standard_error, INPUT_COST * standard_error
    fitness = kernels.Fitness(context, plan.cohort, plan.language, status, plan.balanced, *costs)
    evolved = plan.evolution.search(context, fitness, plan.generations, seed, favoured, True)
    program = plan.language.compile(evolved.genome, plan.evolution.wraps)
    assert program is not None  # It was scored, so it compiles.
    return program, evolved


def _guided_network(
    plan: Plan, fold: int, training: Training, context: Context, seed: int
) -> tuple[Program, Evolved]:
    cohort, nominees = plan.cohort, plan.nominees[fold]
    support = Support(Training(plan.adjusted, plan.status, plan.fold_of, fold), context)
    support.start(*nominees)
    cases = float(training.outcome.sum())
    standard_error = math.sqrt(1 / cases + 1 / (len(training.outcome) - cases)) / 4
    champion, evolved = _evolve(
        plan, training.status, context, seed, _seeds(plan, support, nominees.pairs), standard_error
    )
    support.consider([frozenset(map(cohort.factor_of, champion.variables()))])

    allowed = cohort.variables_of(support.factors | set(cohort.covariate_factors))
    rivals = [assemble(*terms_of(cohort, support.model), training), adapt(champion, allowed)]
    if any(len(factors) > 1 for factors in support.model):
        widest = sorted(sorted(s) for s in support.model if not any(s < t for t in support.model))
        if max(support.factors) < cohort.n_snps:
            rivals += [gate(widest, training, sign) for sign in (1, -1)]
    best = refine(context, training, rivals)
    bias = best.bias if len(best.sources) else training.log_odds
    return best._replace(bias=bias - plan.balanced * training.log_odds), evolved


def _seeds(plan: Plan, support: Support, pairs: list[Factors]) -> list[list[int]]:
    """Return the terminals of each seeded network: half from the supported sets, if any."""
    supported = [*sorted(support.model, key=sorted), support.factors] if support.model else []
    supported += [support.factors | set(plan.cohort.covariate_factors)]
    kinds = [sets for sets in ([s for s in supported if s], pairs) if sets]
    count = int(SEEDED_SHARE * plan.evolution.population * plan.evolution.islands)
    rows = []
    for sets in kinds:
        terminals = [plan.language.terminals(plan.cohort.variables_of(s)) for s in sets]
        rows += [terminals[row % len(sets)] for row in range(count // len(kinds))]
    return rows
