"""Pedigree calculations from their definitions."""

import itertools

import numpy as np
import pandas as pd

import antloci


def build(rows, sex=None):
    """Make a pedigree from (sire, dam) places, with -1 for unknown. Animal i is called "a{i}"."""
    names = [[f"a{i}", *(f"a{p}" if p >= 0 else None for p in row)] for i, row in enumerate(rows)]
    frame = pd.DataFrame(names, columns=["id", "sire", "dam"])
    return antloci.read_pedigree(frame if sex is None else frame.assign(sex=sex))


def random_pedigree(random, size):
    """Any mating is allowed: selfing, parent with offspring, and one parent unknown."""
    return build([random.integers(-1, i, 2) if i else (-1, -1) for i in range(size)])


def random_tree(random, size):
    """Full-sib families, each of which shares only one animal with the earlier ones."""
    rows, sex = [(-1, -1)], ["M"]
    while len(rows) < size:
        parent, mate = int(random.integers(len(rows))), -1
        if len(rows) + 2 <= size and random.random() < 0.8:
            mate = len(rows)
            rows.append((-1, -1))
            sex.append("F" if sex[parent] == "M" else "M")
        for _ in range(min(size - len(rows), int(random.integers(1, 4)))):
            rows.append((parent, mate) if sex[parent] == "M" else (mate, parent))
            sex.append(str(random.choice(["M", "F"])))
    return build(rows, sex)


def relationships(ped):
    """The tabular method."""
    a = np.zeros((len(ped) + 1, len(ped) + 1))
    for i, (sire, dam) in enumerate(zip(ped.sire, ped.dam, strict=True)):
        a[i, :i] = a[:i, i] = (a[sire, :i] + a[dam, :i]) / 2
        a[i, i] = 1 + a[sire, dam] / 2
    return a[:-1, :-1]


def explained_variance(a, chosen, targets):
    """The share of the targets' variance that the best linear predictor from `chosen` explains."""
    across = a[np.ix_(chosen, targets)]
    explained = (across * np.linalg.solve(a[np.ix_(chosen, chosen)], across)).sum()
    return explained / np.diag(a)[targets].sum()


def posterior(ped, calls, frequency, error_rate=0.0, x_linked=False):
    """Weigh every assignment of genotypes at one locus; None if the calls are impossible."""
    states = np.array(list(itertools.product(range(3), repeat=len(ped))))
    weights = np.ones(len(states))
    for i, own in enumerate(states.T):
        sire, dam = (states[:, p] / 2 if p >= 0 else frequency for p in (ped.sire[i], ped.dam[i]))
        if x_linked and ped.sex[i] == 1:
            weights *= np.choose(own, [1 - dam, 0, dam])
        else:
            weights *= np.choose(
                own, [(1 - sire) * (1 - dam), sire + dam - 2 * sire * dam, sire * dam]
            )
        if calls[i] >= 0:
            weights *= np.where(own == calls[i], 1 - error_rate, error_rate / 2)
    if not weights.any():
        return None
    return np.array([np.bincount(own, weights, 3) for own in states.T]) / weights.sum()


def posteriors(ped, calls, frequency, **options):
    return np.stack([posterior(ped, column, frequency, **options) for column in calls.T], axis=1)
