"""Faults in pedigree records: those that stop a run unless they are cut, and those that do not."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray
from antloci.data.samples.sex import FEMALE, MALE
from antloci.data.table import header_key

ROLES = ("sire", "dam")
# Giving back a link costs a search of its tangle, so it is tried only up to this much work.
MOST_WORK_TO_RESTORE = 10**7


class Problem(NamedTuple):
    """One doubtful record. `parent` is the other animal concerned, if there is one."""

    kind: str
    animal: str
    parent: str
    message: str

    def __str__(self) -> str:
        return self.message


def tangles(offspring: IntArray, parent: IntArray) -> IntArray:
    """Label each link with the knot of loops that it lies in, or -1."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    if not len(parent):
        return np.empty(0, np.int32)
    animals, ends = np.unique(np.concatenate([offspring, parent]), return_inverse=True)
    tails, heads = np.split(ends, 2)
    graph = csr_array((np.ones(len(tails)), (tails, heads)), shape=(len(animals), len(animals)))
    labels = connected_components(graph, connection="strong")[1]
    return np.where(labels[tails] == labels[heads], labels[tails], -1)


def links_to_cut(offspring: IntArray, parent: IntArray, born: FloatArray) -> BoolArray:
    """Choose links whose loss leaves no loop.

    The likeliest culprit has the parent born longest after its offspring or, without dates,
    listed furthest below it.
    """
    younger_by = np.nan_to_num(born[parent] - born[offspring], nan=-1e-9)
    suspects = np.lexsort((offspring - parent, -younger_by))
    is_cut = np.zeros(len(parent), bool)
    for attempt in range(len(parent)):
        labels = tangles(offspring[suspects], parent[suspects])
        suspects, labels = suspects[labels >= 0], labels[labels >= 0]
        if not len(suspects):
            break
        # Each knot loses its likeliest link, and more at a time if it holds out.
        rank = pd.Series(labels).groupby(labels).cumcount().to_numpy()
        is_cut[suspects[rank < int(1.2**attempt)]] = True
        suspects = suspects[~is_cut[suspects]]
    cuts = np.flatnonzero(is_cut)
    if len(cuts) * (len(parent) + 2000) <= MOST_WORK_TO_RESTORE:
        for link in cuts[np.argsort(younger_by[cuts], kind="stable")]:
            is_cut[link] = False
            is_cut[link] = (tangles(offspring[~is_cut], parent[~is_cut]) >= 0).any()
    return is_cut


def wrong_sexes(ids: AnyArray, parents: IntArray, sex: IntArray) -> list[Problem]:
    """List the females that are sires and the males that are dams."""
    problems = []
    for side, (wrong, word) in enumerate(((FEMALE, "female"), (MALE, "male"))):
        uses = np.bincount(parents[:, side] + 1, minlength=len(ids) + 1)[1:]
        for animal in np.flatnonzero((uses > 0) & (sex == wrong)):
            offspring = f"{uses[animal]:,} offspring"
            message = f"{ids[animal]} is {word}, but is the {ROLES[side]} of {offspring}."
            problems.append(Problem(f"{word} {ROLES[side]}", ids[animal], "", message))
    return problems


def young_parents(ids: AnyArray, parents: IntArray, born: FloatArray) -> list[Problem]:
    """List the parents that are not older than their offspring."""
    ages = born[:, None] - np.append(born, np.nan)[parents]
    # Where parents of the same year are common, the species breeds within a year.
    same_year_is_odd = 100 * (ages == 0).sum() <= (ages > 0).sum()
    problems = []
    for animal, side in np.argwhere((ages < 0) | ((ages == 0) & same_year_is_odd)):
        parent, when = (
            ids[parents[animal, side]],
            "after" if ages[animal, side] else "no earlier than",
        )
        message = f"{parent}, the {ROLES[side]} of {ids[animal]}, was born {when} it."
        problems.append(Problem("young parent", ids[animal], parent, message))
    return problems


def _likeness(name: str) -> str:
    return (name.casefold() if name.isalnum() else header_key(name)).lstrip("0")


def near_namesakes(ids: AnyArray, n_listed: int) -> list[Problem]:
    """List the parents without a row whose id is another's but for case, zeros or punctuation."""
    if n_listed == len(ids):
        return []
    rowless = {_likeness(name): name for name in ids[n_listed:]}
    return [
        Problem("similar id", twin, name, f"{twin} has no row and is a founder. Is it {name}?")
        for name in ids[:n_listed]
        if (twin := rowless.get(_likeness(name)))
    ]
