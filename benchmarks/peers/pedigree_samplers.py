"""The two samplers beside NumPy versions, on one thread, at 5,000 animals with 5% genotyped.

The NumPy versions are vectorised over loci and over animals: whole generations for the published
sampler, which also takes its draws in batches, and for Gibbs, sets of animals that share no
offspring. They start from our deduction, which only our time includes, and their Gibbs chain too
covers only the genotyped animals and their ancestors.
"""

import numpy as np
from scipy.sparse import csr_array

from antloci import pedigree
from benchmarks.harness import best_seconds, speed_target

TITLE = "Pedigrees: the samplers"
FREQUENCY, LOCI, BATCH = 0.3, 64, 16


def generations(ped):
    return [np.flatnonzero(ped.generation == number) for number in range(ped.generation.max() + 1)]


def numpy_published(ped, alleles, draws, random):
    """Each animal passes on a copy with the chance genotype / 2; the last row is for unknowns."""
    counts = np.zeros((*alleles.shape[:2], 3), np.int32)
    known, copies = (
        (alleles >= 0).sum(axis=2)[..., None],
        (alleles == 1).sum(axis=2, dtype=np.int8)[..., None],
    )
    passes = np.full((len(ped) + 1, LOCI, BATCH), FREQUENCY, np.float32)
    cohorts = generations(ped)
    for _ in range(draws // BATCH):
        for animals in cohorts:
            sire, dam = passes[ped.sire[animals]], passes[ped.dam[animals]]
            first, second = random.random((2, *sire.shape), np.float32)
            drawn = np.where(
                known[animals] == 0,
                (first < sire).view(np.int8) + (second < dam),
                copies[animals] + ((known[animals] == 1) & (first < (sire + dam) / 2)),
            )
            passes[animals] = drawn * np.float32(0.5)
            for genotype in (0, 2):
                counts[animals, :, genotype] += (drawn == genotype).sum(axis=2)
    counts[..., 1] = draws - counts.sum(axis=2)
    return counts / draws


def independent_sets(ped, in_chain):
    """Colour the animals so that no two of a trio share a colour."""
    neighbours = [set() for _ in range(len(ped) + 1)]
    for animal in np.flatnonzero(in_chain):
        trio = (animal, ped.sire[animal], ped.dam[animal])
        for member in trio:
            neighbours[member].update(trio)
    colour = np.full(len(ped) + 1, -1)
    for animal in np.flatnonzero(in_chain):
        taken = set(colour[list(neighbours[animal])])
        colour[animal] = next(c for c in range(len(ped)) if c not in taken)
    return [np.flatnonzero(colour == c) for c in range(colour.max() + 1)]


def numpy_gibbs(ped, possible, typed, draws, random):
    in_chain = np.append(typed, False)
    for animals in generations(ped)[::-1]:
        for parents in (ped.sire, ped.dam):
            in_chain[parents[animals[in_chain[animals]]]] = True
    in_chain = in_chain[:-1]
    allowed = np.stack([possible & bits > 0 for bits in (1, 6, 8)])
    half = np.where(allowed[1], 0.5, allowed[2])
    passes = np.vstack([half, np.full(LOCI, FREQUENCY)]).astype(np.float32)
    offspring = np.tile(np.flatnonzero(in_chain), 2)
    parent = np.concatenate([ped.sire[in_chain], ped.dam[in_chain]])
    mate = np.roll(parent, len(parent) // 2)
    updates = []
    for animals in independent_sets(ped, in_chain):
        animals = animals[~typed[animals]]
        links = np.flatnonzero(np.isin(parent, animals))
        rows = animals.searchsorted(parent[links])
        ones = np.ones(len(links), np.float32)
        to_parent = csr_array((ones, (rows, np.arange(len(links)))), (len(animals), len(links)))
        updates.append((animals, offspring[links], mate[links], to_parent))
    updates += [(animals[~in_chain[animals]], None, None, None) for animals in generations(ped)]
    sums = np.zeros(allowed.shape, np.float32)
    for _ in range(draws):
        for animals, young, mates, to_parent in updates:
            sire, dam = passes[ped.sire[animals]], passes[ped.dam[animals]]
            none, two = (1 - sire) * (1 - dam), sire * dam
            weights = np.stack([none, 1 - none - two, two])
            if young is not None:
                own, other = passes[young], passes[mates]
                if_0 = (own == 0) * (1 - other) + (own == 0.5) * other
                if_1 = (own == 0.5) * (1 - other) + (own == 1) * other
                chances = (if_0, (if_0 + if_1) / 2, if_1)
                logs = np.stack([to_parent @ np.log(chance + 1e-30) for chance in chances])
                logs += np.log(weights * allowed[:, animals] + 1e-30)
                weights = np.exp(logs - logs.max(axis=0))
                weights /= weights.sum(axis=0)
            point = random.random(sire.shape, np.float32)
            passes[animals] = (
                (point >= weights[0]).view(np.int8) + (point >= 1 - weights[2])
            ) / np.float32(2)
            sums[:, animals] += weights
    sums[:, typed] = draws * allowed[:, typed]
    return np.moveaxis(sums, 0, 2) / draws


def measure():
    ped, random = pedigree.simulate.pedigree(seed=21), np.random.default_rng(22)
    typed = random.random(len(ped)) < 0.05
    calls = pedigree.simulate.genotypes(ped, LOCI, FREQUENCY, seed=23).take(typed)
    deduced = pedigree.deduce_alleles(ped, calls)
    versions = {
        "published": (1024, lambda: numpy_published(ped, deduced.alleles, 1024, random)),
        "gibbs": (1000, lambda: numpy_gibbs(ped, deduced.possible, typed, 1000, random)),
    }
    for method, (draws, version) in versions.items():
        results = []

        def ours(method=method, draws=draws, results=results):
            options = {"draws": draws, "burn_in": 0, "seed": 1, "threads": 1}
            results.append(
                pedigree.sample_alleles(ped, calls, method, FREQUENCY, **options).probabilities
            )

        seconds = best_seconds(ours)
        theirs = best_seconds(lambda version=version, results=results: results.append(version()), 1)
        assert np.abs(results[0] - results[-1]).mean() < 0.02
        job = f"{draws:,} draws of the {method} sampler at {LOCI} loci"
        yield speed_target(job, seconds, theirs, 20, "vectorised NumPy")
