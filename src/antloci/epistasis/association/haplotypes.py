"""Haplotypes of a set of SNPs: counted from phased data, or estimated from unphased."""

import logging

import numpy as np
import pandas as pd

from antloci._kernels import association as kernels
from antloci.core.errors import InputError, counted
from antloci.core.threads import kernel_context
from antloci.core.types import IntArray
from antloci.data.genotypes import GenotypeData, Genotypes, as_genotypes
from antloci.data.samples import as_status, sample_columns
from antloci.epistasis.association.alleles import SnpNames, snp_numbers, spell, spellings
from antloci.epistasis.study import SampleValues

log = logging.getLogger(__name__)

MOST_COUNTED = 5_000  # SNPs
MOST_ESTIMATED = 100
MOST_MISSING = 4  # calls of one sample; each multiplies its possible phases by four
RESTARTS = 10
FEWEST_COPIES = 1e-3  # EM drives the haplotypes that do not exist toward zero, never to it


def haplotype_counts(
    genotypes: GenotypeData, snps: SnpNames | None = None, status: SampleValues | None = None
) -> pd.DataFrame:
    """Count the haplotypes of any set of SNPs in phased data.

    A sample with a missing call among them is left out.

    Parameters
    ----------
    genotypes
        Read from a phased VCF, or an array of samples x SNPs x 2 alleles.
    snps
        In the order in which haplotypes are written. By default all of them.
    status
        Also count cases and controls, and leave out samples that are neither.

    Returns
    -------
    DataFrame
        `haplotype` (in letters, or in 0 and 1 if the alleles have no names), `count` and
        `frequency`, the commonest first. With `status` also `cases`, `controls`, `case_frequency`
        and `control_frequency`.

    Examples
    --------
    >>> haplotype_counts([[[0, 1], [0, 1]], [[0, 0], [0, 1]]]).to_numpy().tolist()
    [['00', 2, 0.5], ['01', 1, 0.25], ['11', 1, 0.25]]
    """
    data, outcome = _choose(genotypes, snps, status, MOST_COUNTED)
    if data.phase is None:
        raise InputError(
            "These genotypes are not phased, so their haplotypes cannot be counted. "
            "haplotype_frequencies estimates them."
        )
    table = _tabulate(data, outcome)
    counts = [name for name in ("count", "cases", "controls") if name in table]
    return table.round(dict.fromkeys(counts, 0)).astype(dict.fromkeys(counts, int))


def haplotype_frequencies(
    genotypes: GenotypeData, snps: SnpNames | None = None, status: SampleValues | None = None
) -> pd.DataFrame:
    """Estimate the haplotype frequencies of a set of SNPs by EM; or count them, if phase is known.

    EM assumes Hardy-Weinberg balance, and is run from several starts. A sample may lack up to four
    calls. The arguments and columns are those of `haplotype_counts`, with expected counts; cases
    and controls are phased together. ``attrs`` holds `log_likelihood` and `converged`.

    Examples
    --------
    >>> table = haplotype_frequencies([[0, 0], [2, 2], [1, 1], [0, 0]])
    >>> table["haplotype"].tolist(), table["frequency"].round(3).tolist()
    (['00', '11'], [0.625, 0.375])
    """
    return _tabulate(*_choose(genotypes, snps, status, MOST_ESTIMATED))


def _choose(
    genotypes: GenotypeData, snps: SnpNames | None, status: SampleValues | None, most: int
) -> tuple[Genotypes, IntArray | None]:
    data = Genotypes.from_haplotypes(genotypes) if _has_three_axes(genotypes) else genotypes
    data = as_genotypes(data, (status,) if isinstance(status, str) else ())
    numbers = np.arange(data.n_snps) if snps is None else snp_numbers(data, snps)
    if not 0 < len(numbers) <= most or len(np.unique(numbers)) < len(numbers):
        raise InputError(f"snps must name from 1 to {most:,} different SNPs, not {len(numbers):,}.")
    if status is None:
        return data.take(snps=numbers), None
    outcome = as_status(sample_columns(data, status, "status"))
    return data.take(outcome >= 0, numbers), outcome[outcome >= 0].astype(np.int8)


def _has_three_axes(values: object) -> bool:
    axes = 0
    while isinstance(values, list | tuple) and values and axes < 4:
        values, axes = values[0], axes + 1
    return axes + getattr(values, "ndim", 0) == 3


def _tabulate(data: Genotypes, outcome: IntArray | None) -> pd.DataFrame:
    most_missing = min(data.n_snps - 1, MOST_MISSING) if data.phase is None else 0
    usable = (data.block(slice(None)) < 0).sum(axis=0) <= most_missing
    if not usable.any():
        raise InputError("No sample has enough calls at these SNPs.")
    if not usable.all():
        log.info("Left out %s with missing calls.", counted(int((~usable).sum()), "sample"))
    status = np.zeros(len(data), np.int8) if outcome is None else outcome
    try:
        with kernel_context(1) as context:
            alleles, copies, in_cases, log_likelihood, converged = kernels.find_haplotypes(
                context, data, status, most_missing, RESTARTS
            )
    except InputError:
        raise InputError("These SNPs leave too many possible phases. Choose fewer.") from None
    if not converged:
        log.warning("EM did not converge, so the rarer haplotypes' frequencies are rough.")

    kept, letters = copies > FEWEST_COPIES, np.array(spellings(data.snps), object)
    names = [spell(row) for row in letters[np.arange(data.n_snps), alleles[kept]].tolist()]
    table = pd.DataFrame({"haplotype": names, "count": copies[kept]})
    table["frequency"] = table["count"] / table["count"].sum()
    if outcome is not None:
        table["cases"], table["controls"] = in_cases[kept], (copies - in_cases)[kept].clip(0)
        for group in ("case", "control"):
            table[f"{group}_frequency"] = table[f"{group}s"] / table[f"{group}s"].sum()
    table = table.iloc[np.lexsort((np.array(names), -copies[kept].round(6)))].reset_index(drop=True)
    table.attrs.update(log_likelihood=log_likelihood, converged=converged)
    return table
