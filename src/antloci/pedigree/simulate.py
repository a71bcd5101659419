"""Pedigrees with overlapping generations, and genes dropped through them."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci._kernels.pedigree import drop_genes
from antloci.core.checks import check_count, check_flag, check_memory, check_number
from antloci.core.seeds import child_seed, resolve_seed, stream
from antloci.core.threads import kernel_context
from antloci.core.types import Seed
from antloci.data.genotypes import Genotypes, pack
from antloci.data.genotypes.packed import pack_phase
from antloci.data.genotypes.snps import complete_snps, numbered_snps
from antloci.data.pedigree import Pedigree, PedigreeData, as_pedigree
from antloci.data.samples.sex import FEMALE, MALE
from antloci.pedigree.loci import resolve_frequency

MOST_ANIMALS = 10**8
UNLINKED_LOCI_PER_BLOCK = 256


def pedigree(
    animals: int = 5000,
    generations: int = 3,
    *,
    founders: int | None = None,
    sire_share: float = 1 / 6,
    sire_spread: float = 1.0,
    overlap: float = 0.3,
    litter: int = 1,
    seed: Seed = None,
) -> Pedigree:
    """Simulate founders and then equal cohorts of offspring. The defaults are the paper's sizes.

    Parameters
    ----------
    generations
        The cohorts after the founders.
    founders
        By default a tenth of the animals. Half are male, and all of those are sires.
    sire_share, sire_spread
        The share of each later cohort's males that become sires, and the standard deviation of the
        logarithm of their use.
    overlap
        How much a parent is used, against one a cohort younger. 0 makes generations discrete.
    litter
        Offspring of each mating.

    Examples
    --------
    >>> pedigree(1000, seed=1).animals["cohort"].value_counts(sort=False).tolist()
    [100, 300, 300, 300]
    """
    n = check_count("animals", animals, 3, MOST_ANIMALS)
    check_memory("The pedigree", 200 * n, "Simulate fewer animals.")
    first = max(2, n // 10) if founders is None else check_count("founders", founders, 2, n - 1)
    cohorts = check_count("generations", generations, high=n - first)
    sire_share, overlap = (
        check_number("sire_share", sire_share, 0, 1),
        check_number("overlap", overlap, 0, 1),
    )
    spread, litter = check_number("sire_spread", sire_spread, 0, 10), check_count("litter", litter)
    random = stream(resolve_seed(seed))
    ends = np.linspace(first, n, cohorts + 1).round().astype(int)
    cohort = np.repeat(np.arange(cohorts + 1), np.diff(ends, prepend=0))
    sex = np.where(np.arange(n) % 2 == 0, MALE, FEMALE)
    is_sire = (sex == MALE) & ((cohort == 0) | (random.random(n) < sire_share))
    use = (is_sire * random.lognormal(0, spread, n), (sex == FEMALE) * 1.0)
    parents = np.full((2, n), -1, np.int32)
    for start, end in pairwise(ends):
        # A cohort with no parent of one sex falls back on older ones.
        age = np.maximum(max(overlap, 1e-9) ** np.arange(cohort[start], dtype=float), 1e-200)
        weight = age[::-1][cohort[:start]]
        for side, chances in enumerate(use):
            total = (chances[:start] * weight).cumsum()
            matings = total.searchsorted(
                total[-1] * random.random(-((start - end) // litter)), "right"
            )
            parents[side, start:end] = matings[np.arange(end - start) // litter]
    ids = pd.Index(list(map(str, range(1, n + 1))), dtype=object, name="id")
    return Pedigree(ids, parents[0], parents[1], sex, pd.DataFrame({"cohort": cohort}, ids))


def genotypes(
    ped: PedigreeData,
    loci: int = 100,
    frequency: ArrayLike = 0.3,
    *,
    length: float | None = None,
    chromosomes: int = 1,
    x_linked: bool = False,
    seed: Seed = None,
) -> Genotypes:
    """Drop genes through a pedigree, and return every animal's true, phased genotypes.

    Parameters
    ----------
    frequency
        Of the counted allele in founders: one number, or one for each locus.
    length, chromosomes
        Spread the loci evenly over chromosomes of this many cM. Without a length they are unlinked.
    x_linked
        Make the last chromosome X.

    Examples
    --------
    >>> genotypes(pedigree(100, seed=1), 20, length=100, seed=1).shape
    (100, 20)
    """
    animals, seed = as_pedigree(ped), resolve_seed(seed)
    count, x_linked = check_count("loci", loci, high=10**8), check_flag("x_linked", x_linked)
    chromosomes = check_count("chromosomes", chromosomes, high=count)
    check_memory("The genotypes", count * (len(animals) + 200), "Simulate fewer loci.")
    names = pd.Index(numbered_snps(count), dtype=object, name="snp")
    founders = resolve_frequency(frequency, names)
    chromosome, centimorgans = np.full(count, "0", object), np.zeros(count)
    packed, phase = [], []
    with kernel_context(1) as context:
        for number, on_it in enumerate(np.array_split(np.arange(count), chromosomes)):
            is_x, recombination = x_linked and number == chromosomes - 1, None
            blocks = np.array_split(on_it, -(-len(on_it) // UNLINKED_LOCI_PER_BLOCK))
            if length is not None:
                gap = check_number("length", length, 0, 10_000, open=True) / len(on_it)
                centimorgans[on_it], blocks = gap * (np.arange(len(on_it)) + 0.5), [on_it]
                recombination = np.full(len(on_it), (1 - np.exp(-gap / 50)) / 2)
            if length is not None or is_x:
                chromosome[on_it] = "X" if is_x else str(number + 1)
            for block in blocks:
                own_seed = child_seed(seed, int(block[0]))
                ordered = drop_genes(
                    context, animals.links, founders[block], recombination, is_x, own_seed
                )
                ordered = np.ascontiguousarray(ordered.T)
                packed.append(pack((ordered - (ordered >> 1)).view(np.int8)))
                phase.append(pack_phase(ordered >= 2))
    snps = pd.DataFrame(
        {
            "chromosome": chromosome,
            "position": (1e6 * centimorgans).round().astype(np.int64),
            "centimorgans": centimorgans,
            "counted_allele": "A",
            "other_allele": "G",
        },
        names,
    )
    samples = pd.DataFrame({"sex": np.where(animals.sex > 0, animals.sex, np.nan)}, animals.ids)
    return Genotypes(np.concatenate(packed), complete_snps(snps), samples, np.concatenate(phase))
