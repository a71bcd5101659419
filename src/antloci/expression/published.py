"""The paper's method: a colony for each class, whose ants fit a probit to ten genes each."""

import numpy as np
from scipy.special import log_ndtr, softmax

from antloci._kernels import expression as kernels
from antloci._kernels.base import Context
from antloci.core.seeds import child_seed, stream
from antloci.core.threads import kernel_context
from antloci.core.types import FloatArray, IntArray
from antloci.expression.folds import deal_folds
from antloci.expression.search import Effort, Found, candidate_sizes
from antloci.expression.separation import Genes
from antloci.expression.statistics import best_first, colony_prior, take_turns
from antloci.expression.training import TrainingSet
from antloci.search.colony import AntColony

ANTS, ITERATIONS = 50, 100
GENES_PER_ANT = 10
MOST_PER_CLASS = 50
PENALTY = 1.0  # one over the prior variance of a standardised gene's coefficient
DEALS = 32  # each gives four splits, from which every ant draws one


def quarter_splits(training: TrainingSet, seed: int) -> tuple[Genes, Genes]:
    """Return orders of the samples, three quarters to train on first, and how many those are."""
    deals = [
        deal_folds(training.classes, training.groups, 4, stream(seed, deal))
        for deal in range(DEALS)
    ]
    validates = np.array([folds == fold for folds in deals for fold in np.unique(folds)])
    orders = np.argsort(validates, axis=1, kind="stable")
    return orders.astype(np.int32), (~validates).sum(axis=1, dtype=np.int32)


def genes_before_break(falling: FloatArray) -> int:
    """Count the genes above the steepest drop in pheromone, as a ratio."""
    top = falling[: MOST_PER_CLASS + 1]
    return 1 + int(np.argmax(top[:-1] / top[1:])) if len(top) > 1 else 1


def _above_breaks(pheromone: FloatArray, rankings: IntArray) -> tuple[IntArray, ...]:
    return tuple(
        ranking[: genes_before_break(levels[ranking])]
        for levels, ranking in zip(pheromone, rankings, strict=True)
    )


def search_each_class(training: TrainingSet, size: int | None, effort: Effort) -> Found:
    """Give each class the genes with the most pheromone in its own colony."""
    genes, classes = len(training.genes), training.n_classes
    splits = quarter_splits(training, effort.seed)
    # Ants that all held nearly every gene could not tell one from another.
    per_ant = min(GENES_PER_ANT, max(genes // 4, 1))
    pheromone, visits = np.empty((2, classes, genes))
    with kernel_context(effort.threads) as context:
        for number, prior in enumerate(colony_prior(training)):
            colony = AntColony(genes, per_ant, effort.ants, prior, deposit="published", floor=0)
            signs, seed = training.signs(number), child_seed(effort.seed, DEALS, number)
            problem = kernels.ClassProblem(context, training.values, signs, PENALTY, *splits)
            trail = colony.search(context, problem, effort.iterations, seed)
            pheromone[number], visits[number] = trail["pheromone"], trail["visits"]

    rankings = best_first(pheromone, genes)
    if size is None:
        own_genes = _above_breaks(pheromone, rankings)
        panel = np.unique(np.concatenate(own_genes))
        panel = panel[np.argsort(-pheromone[:, panel].max(axis=0), kind="stable")]
        serves = pheromone[:, panel].argmax(axis=0)
    else:
        panel, serves = take_turns(rankings, size)
        # A class also uses the genes that it ranks higher than its own, which others took first.
        own_genes = tuple(
            ranking[np.isin(ranking, panel)][: _depth(ranking, panel, panel[serves == number])]
            for number, ranking in enumerate(rankings)
        )
    in_turn = take_turns(rankings, candidate_sizes(classes, genes)[-1])[0]
    return Found(
        ranking=np.concatenate([panel, in_turn[~np.isin(in_turn, panel)]]),
        serves=serves,
        pheromone=pheromone.max(axis=0),
        frequency=visits.max(axis=0) / (effort.ants * effort.iterations),
        own_genes=own_genes,
    )


def _depth(ranking: IntArray, panel: IntArray, picked: IntArray) -> int:
    """Count a ranking's genes down to its last pick; a class with none gets the whole panel."""
    return int(np.flatnonzero(np.isin(ranking, picked))[-1]) + 1 if len(picked) else len(panel)


def class_probabilities(liabilities: FloatArray) -> FloatArray:
    """Scale each class's chance against the rest, so that a sample's chances sum to 1."""
    return np.asarray(softmax(log_ndtr(liabilities), axis=1))


def fit_own_probits(context: Context, training: TrainingSet, found: Found) -> FloatArray:
    """Return each class's intercept and slopes, which are 0 for the panel's other genes."""
    fitted = np.zeros((training.n_classes, 1 + len(found.panel)))
    for number, genes in enumerate(found.own_genes):
        is_own = np.isin(found.panel, genes)
        values, signs = training.values[found.panel[is_own]], training.signs(number)
        fitted[number, np.r_[True, is_own]] = kernels.fit_probit(context, values, signs, PENALTY)
    return fitted
