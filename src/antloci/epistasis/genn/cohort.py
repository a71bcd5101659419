"""The samples as networks see them, and a fold's training samples gathered into cells."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from antloci._kernels import genn as kernels
from antloci.core.types import AnyArray, FloatArray, IntArray
from antloci.data.genotypes import Calls, Genotypes, Packed
from antloci.epistasis.genn.network import Network, padded, risks
from antloci.epistasis.genn.nodes import Program
from antloci.epistasis.genn.variables import CODINGS, Covariate, SnpVariable, Variable

CALL_OF_CODE = [2, -1, 1, 0]  # PLINK's two-bit codes
MAX_CELL_SNPS = 31  # at two bits each, in one key
MAX_TABULATED_SNPS = 6


@dataclass(frozen=True, eq=False)
class Cohort:
    """Genotypes and covariates, with the padded arrays of cohort.h.

    SNPs, then covariates, are numbered together as factors. SNP s gives the variables 2s and
    2s + 1, and each covariate one more.
    """

    genotypes: Genotypes
    covariate_variables: tuple[Covariate, ...]
    covariate_values: FloatArray
    by_call: FloatArray  # for each variable of a SNP: its value at 0, 1, 2 copies and when missing
    packed: Packed
    values: NDArray[np.float32]
    incomplete: NDArray[np.uint8]
    covariates: NDArray[np.float32]
    control: float = 1.0  # by which likelihood ratios are divided, for relatives

    @classmethod
    def of(cls, genotypes: Genotypes, columns: pd.DataFrame, variables: list[Covariate]) -> Cohort:
        """Lay out the genotypes, and the `variables` that are made from `columns`."""
        counts, codings = genotypes.counts(), np.array(list(CODINGS.values()), np.float64)
        means = counts[:, :3] @ codings.T / np.maximum(counts[:, :3].sum(axis=1, keepdims=True), 1)
        by_call = np.column_stack([np.tile(codings, (len(means), 1)), means.round(3).ravel()])
        covariates = np.array([variable.values(columns[variable.name]) for variable in variables])
        covariates = covariates.reshape(len(variables), genotypes.n_samples)
        spare = -genotypes.n_samples % kernels.BLOCK
        return cls(
            genotypes,
            tuple(variables),
            covariates,
            by_call,
            np.pad(genotypes.packed, ((0, 0), (0, spare // 4))),
            np.ascontiguousarray(by_call[:, CALL_OF_CODE], np.float32),
            (counts[:, 3] > 0).astype(np.uint8),
            np.pad(covariates, ((0, 0), (0, spare))).astype(np.float32),
        )

    def beside(self, values: FloatArray, control: float) -> Cohort:
        """Return the cohort with further covariates, as rows, that no network is to read."""
        values = np.vstack([self.covariate_values, values])
        return replace(self, covariate_values=values, control=control)

    @property
    def n_samples(self) -> int:
        return self.genotypes.n_samples

    @property
    def n_snps(self) -> int:
        return len(self.packed)

    @property
    def covariate_factors(self) -> range:
        return range(self.n_snps, self.n_snps + len(self.covariate_values))

    @property
    def n_axes(self) -> int:
        """How many of the last covariates `beside` added."""
        return len(self.covariate_values) - len(self.covariates)

    def variables_of(self, factors: Iterable[int]) -> list[int]:
        """Return the variables that some factors give."""
        n = self.n_snps
        return [v for f in sorted(factors) for v in ((2 * f, 2 * f + 1) if f < n else (f + n,))]

    def factor_of(self, variable: int) -> int:
        """Return the SNP or covariate that a variable comes from."""
        return variable // 2 if variable < 2 * self.n_snps else variable - self.n_snps

    def snps_of(self, variables: Iterable[int]) -> list[int]:
        """Return the distinct SNPs behind some variables, in rising order."""
        return sorted({variable // 2 for variable in variables if variable < 2 * self.n_snps})

    def column(self, variable: int) -> FloatArray:
        """Return a variable's value in every sample."""
        if variable >= 2 * self.n_snps:
            return np.asarray(self.covariate_values[variable - 2 * self.n_snps])
        return np.asarray(self.by_call[variable][self.genotypes.block([variable // 2])[0]])

    def risks(self, program: Program) -> FloatArray:
        """Return a network's output for every sample."""
        return risks(program, [self.column(v) for v in program.variables()], self.n_samples)

    def network(self, program: Program) -> Network:
        """Name a program's variables, so that it stands without the cohort."""
        numbers = program.variables()
        variables = tuple(map(self._variable, numbers))
        return Network(program.reading(numbers).root(), program.bias, variables)

    def _variable(self, number: int) -> Variable:
        if number >= 2 * self.n_snps:
            return self.covariate_variables[number - 2 * self.n_snps]
        [name] = self.genotypes.snps.index[[number // 2]].tolist()
        return SnpVariable(name, list(CODINGS)[number % 2], float(self.by_call[number, 3]))


class Cells(NamedTuple):
    """The distinct combinations of some variables, as padded rows, and who is in them."""

    columns: FloatArray
    cases: FloatArray
    samples: FloatArray
    of_sample: IntArray


class Training:
    """The samples with a status outside one fold; in `status` the others are -1."""

    def __init__(self, cohort: Cohort, status: IntArray, fold_of: IntArray, fold: int) -> None:
        self.cohort, self.status = cohort, np.where(fold_of == fold, -1, status).astype(np.int32)
        self.members = np.flatnonzero(self.status >= 0)
        self.outcome = status[self.members].astype(np.float64)
        self.log_odds = float(np.log(self.outcome.sum() / (1 - self.outcome).sum()))
        self._calls: dict[int, Calls] = {}

    def calls(self, snp: int) -> Calls:
        """Return a SNP's copies in the training samples, or 3 where the call is missing."""
        if snp not in self._calls:
            self._calls[snp] = self.cohort.genotypes.block([snp])[0][self.members] & 3
        return self._calls[snp]

    def cells(self, variables: list[int]) -> Cells:
        """Gather the samples that agree in some variables, given in rising order."""
        cohort, snps = self.cohort, self.cohort.snps_of(variables)
        calls = np.array([*map(self.calls, snps)], np.int8).reshape(len(snps), len(self.members))
        split = bisect_left(variables, 2 * cohort.n_snps)
        if len(snps) > MAX_CELL_SNPS or split < len(variables):
            example = of_sample = np.arange(len(self.members))
        else:
            example, of_sample = _distinct(calls)
        of_snps = np.array(variables[:split], np.intp)
        codes = calls.take(example, axis=1)[np.searchsorted(snps, of_snps // 2)]
        counts = [np.bincount(of_sample, weights) for weights in (self.outcome, None)]
        covariates = [cohort.column(variable)[self.members] for variable in variables[split:]]
        columns = cohort.by_call[of_snps[:, None], codes]
        rows = padded([*counts, *columns, *covariates], len(example))  # type: ignore[list-item]
        return Cells(rows[2:], rows[0], rows[1], of_sample)


def _distinct(calls: Calls) -> tuple[AnyArray, AnyArray]:
    """From SNPs x samples, return one sample of each cell, and each sample's cell."""
    keys = np.zeros(calls.shape[1], np.int64)
    for row in calls:
        keys = keys << 2 | row
    if len(calls) > MAX_TABULATED_SNPS:
        return np.unique(keys, return_index=True, return_inverse=True)[1:]
    example = np.full(4 ** len(calls), -1)
    example[keys] = np.arange(len(keys))
    return example[example >= 0], (np.cumsum(example >= 0) - 1)[keys]
