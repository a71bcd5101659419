"""Case-control data with a known answer."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_hashable, is_list_like

from antloci.core.checks import check_count, check_floats, check_memory, check_number
from antloci.core.errors import InputError, listing
from antloci.core.seeds import resolve_seed, stream
from antloci.core.types import FloatArray, Seed
from antloci.data.genotypes import Calls, GenotypeData, Genotypes, as_genotypes, pack

CALLS_PER_BLOCK = 2**22


@dataclass(frozen=True)
class Simulation:
    """Simulated data: `genotypes`, with the status among its samples, and the `causal` SNPs."""

    genotypes: Genotypes
    causal: tuple[Hashable, ...]

    @property
    def status(self) -> pd.Series:
        """1 for a case and 0 for a control."""
        return self.genotypes.samples["status"]


def xor(risk: float = 0.1, order: int = 2) -> FloatArray:
    """Return the penetrance table with `risk` where an odd number of SNPs are heterozygous.

    At allele frequency 0.5, no smaller set of the SNPs shows any effect.

    Examples
    --------
    >>> xor().tolist()
    [[0.0, 0.1, 0.0], [0.1, 0.0, 0.1], [0.0, 0.1, 0.0]]
    """
    copies = np.indices((3,) * check_count("order", order, 1, 10)).sum(axis=0)
    return np.asarray(check_number("risk", risk, 0, 1) * (copies % 2), np.float64)


def zz(risk: float = 0.1) -> FloatArray:
    """Return the penetrance table in which risk needs exactly two counted alleles over two SNPs.

    The double heterozygote has half the risk, so at allele frequency 0.5 neither SNP acts alone.
    """
    return check_number("risk", risk, 0, 1) * np.fliplr(np.diag([1, 0.5, 1]))


def case_control(
    penetrance: ArrayLike,
    n_snps: int = 100,
    cases: int = 500,
    controls: int = 500,
    *,
    frequency: ArrayLike = 0.5,
    noise_frequency: tuple[float, float] = (0.05, 0.5),
    missing: float = 0.0,
    seed: Seed = None,
) -> Simulation:
    """Sample cases and controls from a population with unlinked SNPs in Hardy-Weinberg balance.

    Parameters
    ----------
    penetrance
        The chance of disease, with an axis of 0, 1 and 2 copies for each causal SNP. A single
        number gives null data.
    frequency
        The counted allele's frequency at the causal SNPs: one for all, or one each.
    noise_frequency
        The range of allele frequencies at the other SNPs.
    missing
        The share of calls that are missing.

    Examples
    --------
    >>> data = case_control(xor(), n_snps=20, seed=1)
    >>> data.genotypes.shape, len(data.causal), int(data.status.sum())
    ((1000, 20), 2, 500)
    """
    risk = _check_penetrance(penetrance)
    n_snps = check_count("n_snps", n_snps, max(1, risk.ndim))
    sizes = check_count("controls", controls), check_count("cases", cases)
    bounds = check_floats("noise_frequency", noise_frequency, (2,))
    low, high = (check_number("noise_frequency", bound, 0, 1) for bound in bounds.tolist())
    missing = check_number("missing", missing, 0, 1)
    check_memory(
        "The simulation", n_snps * (100 + sum(sizes) / 4) + 100 * sum(sizes), "Ask for less."
    )
    random = stream(resolve_seed(seed))

    status = random.permutation(np.repeat([0, 1], sizes))
    causal_calls = _causal_calls(risk, frequency, status, random)
    places = random.choice(n_snps, risk.ndim, replace=False)
    packed = np.empty((n_snps, -(-len(status) // 4)), np.uint8)
    step = max(1, CALLS_PER_BLOCK // len(status))
    for start in range(0, n_snps, step):
        allele = random.uniform(low, high, (min(step, n_snps - start), 1)).astype(np.float32)
        chance = random.random((len(allele), len(status)), np.float32)
        calls = (chance < allele * (2 - allele)).view(np.int8) + (chance < allele**2)
        here = (places >= start) & (places < start + step)
        calls[places[here] - start] = causal_calls[here]
        if missing:
            calls[random.random(calls.shape, np.float32) < missing] = -1
        packed[start : start + step] = pack(calls)

    snps = pd.DataFrame(
        {
            "chromosome": "0",
            "position": 0,
            "centimorgans": 0.0,
            "counted_allele": "A",
            "other_allele": "G",
        },
        index=pd.Index([f"snp{number + 1}" for number in range(n_snps)], name="snp"),
    )
    ids = pd.Index([f"sample{number + 1}" for number in range(len(status))], name="id")
    genotypes = Genotypes(packed, snps, pd.DataFrame({"status": status}, index=ids))
    return Simulation(genotypes, tuple(snps.index[places]))


def trait_on(
    genotypes: GenotypeData, causal: Sequence[Hashable], penetrance: ArrayLike, *, seed: Seed = None
) -> Simulation:
    """Lay a disease on real genotypes. A sample with a missing causal call gets the mean risk.

    Examples
    --------
    >>> trait_on([[0, 1], [1, 1], [2, 0]], causal=[0], penetrance=[0, 0, 1]).status.tolist()
    [0, 0, 1]
    """
    data, risk = as_genotypes(genotypes), _check_penetrance(penetrance)
    causal = list(causal) if is_list_like(causal) else [causal]
    if len(causal) != risk.ndim:
        raise InputError(f"penetrance is a table of {risk.ndim} SNPs, not of {len(causal)}.")
    if unknown := [snp for snp in causal if not is_hashable(snp) or snp not in data.snps.index]:
        raise InputError(f"The genotypes have no SNP {listing(unknown)}.")
    calls = data.block(data.snps.index.get_indexer(pd.Index(causal)))
    typed = (calls >= 0).all(axis=0)
    chance = np.broadcast_to(risk[tuple(calls)], typed.shape)
    chance = np.where(typed, chance, chance[typed].mean() if typed.any() else risk.mean())
    status = (stream(resolve_seed(seed)).random(len(chance)) < chance).astype(int)
    return Simulation(replace(data, samples=data.samples.assign(status=status)), tuple(causal))


def _axes(values: ArrayLike) -> int:
    """Count the axes, also of a ragged list, which `check_floats` then refuses."""
    return np.asarray(values, object).ndim


def _check_penetrance(penetrance: ArrayLike) -> FloatArray:
    risk = check_floats("penetrance", penetrance, (3,) * _axes(penetrance), low=0)
    if (risk > 1).any():
        raise InputError("penetrance must hold probabilities, from 0 to 1.")
    return risk


def _causal_calls(
    risk: FloatArray, frequency: ArrayLike, status: np.ndarray, random: np.random.Generator
) -> Calls:
    """Draw each sample's cell of the table, given its status, by Bayes' rule."""
    alleles = frequency if _axes(frequency) else [frequency] * risk.ndim
    population = np.ones(())
    for value in check_floats("frequency", alleles, (risk.ndim,)):
        allele = check_number("frequency", value, 0, 1)
        population = np.multiply.outer(
            population, [(1 - allele) ** 2, 2 * allele * (1 - allele), allele**2]
        )
    cells = np.zeros(len(status), np.intp)
    for value, chance in enumerate((1 - risk, risk)):
        weights = (population * chance).ravel()
        if not weights.any():
            raise InputError(f"This penetrance gives no {'cases' if value else 'controls'}.")
        cells[status == value] = random.choice(
            len(weights), (status == value).sum(), p=weights / weights.sum()
        )
    return np.indices(risk.shape, np.int8).reshape(risk.ndim, risk.size)[:, cells]
