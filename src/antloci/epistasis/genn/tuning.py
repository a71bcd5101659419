"""Tuning a network's weights by likelihood, and pruning the inputs that add nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from antloci._kernels import genn as kernels
from antloci._kernels.base import Context
from antloci.core.types import BoolArray, FloatArray, IntArray
from antloci.epistasis.genn.cohort import Cells, Training
from antloci.epistasis.genn.nodes import OPERATIONS, Input, Node, Program

RIDGE = 0.05
# The deviance that an input must save: as a term of a sum, and as a factor of a product.
TERM_COST, FACTOR_COST = 3.0, 0.5
CLEARLY_NEEDED = 20.0  # a Wald statistic above which removal is not even tried
HOPELESS = 40.0  # a network this far behind in deviance is not tuned further
ADD = OPERATIONS.index("add")


class Tuned(NamedTuple):
    """A program at its best weights, with its loss and those weights' variances."""

    program: Program
    loss: float
    variances: FloatArray


def _tune(
    context: Context,
    program: Program,
    is_free: BoolArray,
    rows: tuple[FloatArray, FloatArray, FloatArray],
    ridge: float,
) -> Tuned:
    program = program._replace(weights=program.weights.copy())
    bias, loss, variances = kernels.tune(context, program, is_free.view(np.uint8), *rows, ridge)
    return Tuned(program._replace(bias=bias), loss, variances)


def regress(
    context: Context, design: FloatArray, cases: FloatArray, samples: FloatArray, ridge: float
) -> Tuned:
    """Fit a logistic regression, which is a network of one node. `design` is terms x rows."""
    terms, share = len(design), cases.sum() / samples.sum()
    line = Program(
        np.array([ADD], np.int32),
        np.array([0, terms], np.int32),
        np.arange(terms, dtype=np.int32),
        np.zeros(terms),
        math.log(share / (1 - share)),
    )
    return _tune(context, line, np.ones(terms, bool), (design, cases, samples), ridge)


def assemble(variables: list[int], places: IntArray, training: Training) -> Program:
    """Return a network with a node for each product of variables that `terms_of` gives.

    The nodes start nearly linear, so that tuning it begins as a logistic regression.
    """
    reaches = {v: float(np.abs(training.cohort.column(v)).max()) or 1 for v in variables}

    def product(term: tuple[int, ...]) -> Node:
        reach = math.prod(reaches[variable] for variable in term)
        return Node("multiply", (Input(2 / reach, term[0]), *(Input(1, v) for v in term[1:])))

    terms = [tuple(variables[place] for place in row if place >= 0) for row in places.tolist()]
    inputs = tuple(Input(0, term[0] if len(term) == 1 else product(term)) for term in terms)
    return Program.of(Node("add", inputs), training.log_odds)


def gate(sets: list[list[int]], training: Training, sign: int) -> Program:
    """Return a network in which each set of SNPs acts when all its genotypes are risky.

    That is how dominant and recessive SNPs commonly interact, and a sum of products needs many
    weights to say it. With `sign` -1, a set acts when all its genotypes are protective.
    """

    def opens(snp: int) -> Input:
        calls, outcome = training.calls(snp), training.outcome
        excess = np.bincount(calls, outcome - outcome.mean(), 4) / (np.bincount(calls, None, 4) + 5)
        low, middle, high = (sign * 5 * excess[:3] / (np.ptp(excess[:3]) or 1)).tolist()
        inputs = Input((high - low) / 2, 2 * snp), Input((2 * middle - low - high) / 6, 2 * snp + 1)
        return Input(1, Node("add", inputs))

    cohort = training.cohort
    alone = [*cohort.covariate_factors, *(snps[0] for snps in sets if len(snps) == 1)]
    inputs = [Input(0, variable) for variable in cohort.variables_of(alone)]
    inputs += [
        Input(0, Node("multiply", tuple(map(opens, snps)))) for snps in sets if len(snps) > 1
    ]
    return Program.of(Node("add", tuple(inputs)), training.log_odds)


def adapt(evolved: Program, allowed: Collection[int]) -> Program:
    """Keep an evolved network's inputs from the `allowed` variables, under a sum with a bias."""

    def keep(given: Input) -> Input | None:
        if isinstance(given.source, Node):
            return Input(given.weight, _plain(given.source))
        return given if given.source in allowed else None

    root = _plain(evolved.root().changed(keep))
    if root.operation == "add" or not root.inputs:
        return Program.of(Node("add", root.inputs), 0)
    return Program.of(Node("add", (Input(4, root),)), -2)


def _plain(node: Node) -> Node:
    """Write a difference as a sum, and give a product one weight."""
    first, rest = node.inputs[:1], node.inputs[1:]
    if node.operation == "subtract":
        return Node("add", first + tuple(Input(-weight, source) for weight, source in rest))
    if node.operation == "multiply" and first:
        whole = Input(math.prod(weight for weight, _ in node.inputs), first[0].source)
        return Node("multiply", (whole, *(Input(1, source) for _, source in rest)))
    return node


def _is_summed(program: Program) -> BoolArray:
    return np.repeat(program.operations == ADD, np.diff(program.first_input))


def _every_weight(program: Program) -> BoolArray:
    """One weight scales a whole product or quotient, so only its first is free."""
    is_free = _is_summed(program)
    is_free[program.first_input[:-1][np.diff(program.first_input) > 0]] = True
    return is_free


def _output_weights(program: Program) -> BoolArray:
    return np.asarray(np.arange(len(program.sources)) >= program.first_input[-2])


def _cost(tuned: Tuned) -> float:
    terms = int(_is_summed(tuned.program).sum())
    return tuned.loss + TERM_COST * terms + FACTOR_COST * (len(tuned.variances) - terms)


def _without(program: Program, place: int) -> Program:
    """Remove an input, with whatever fed only it."""
    weights = program.weights.copy()
    weights[place] = np.nan
    root = program._replace(weights=weights).root()
    return Program.of(root.changed(lambda i: None if math.isnan(i.weight) else i), program.bias)


def _prune(
    context: Context, program: Program, cells: Cells, freedom: Callable[[Program], BoolArray]
) -> Tuned:
    """Remove inputs one at a time, the weakest first, while that lowers the cost."""

    def tune(program: Program) -> Tuned:
        rows = cells.columns, cells.cases, cells.samples
        return _tune(context, program, freedom(program), rows, RIDGE)

    best = tune(program)
    while True:
        wald = np.full(len(best.variances), CLEARLY_NEEDED)
        np.divide(best.program.weights**2, best.variances, out=wald, where=best.variances > 0)
        doubtful = np.flatnonzero(wald <= CLEARLY_NEEDED)
        if freedom is _output_weights:
            doubtful = doubtful[freedom(best.program)[doubtful]]
        places = doubtful[np.argsort(wald[doubtful], kind="stable")]
        trials = (tune(_without(best.program, place)) for place in places)
        cost = _cost(best)
        if not (smaller := next((trial for trial in trials if _cost(trial) < cost), None)):
            return best
        best = smaller


def refine(context: Context, training: Training, rivals: list[Program]) -> Program:
    """Tune and prune each network, and return the one with the best fit for its size."""
    variables = sorted({variable for rival in rivals for variable in rival.variables()})
    cells = training.cells(variables)
    finished: list[Tuned] = []
    for rival in rivals:
        outer = _prune(context, rival.reading(variables), cells, _output_weights)
        if finished and outer.loss > min(map(_cost, finished)) + HOPELESS:
            continue
        finished.append(_prune(context, outer.program, cells, _every_weight))
    best = min(finished, key=_cost).program
    sources = [source if source < 0 else variables[source] for source in best.sources.tolist()]
    return best._replace(sources=np.array(sources, np.int32))
