"""Filters on SNPs: region, missing calls and allele frequency."""

import logging
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from antloci.core.checks import check_number
from antloci.core.errors import InputError, counted, listing
from antloci.core.types import BoolArray, IntArray
from antloci.data.genotypes.snps import chromosome_keys

log = logging.getLogger(__name__)

Region = str | int | Sequence[str | int] | None
REGION = re.compile(r"([^:]+)(?::(\d+(?:\.\d+)?)([km]b?)?(?:(-)(?:(\d+(?:\.\d+)?)([km]b?)?)?)?)?")
BASES = {"k": 1e3, "m": 1e6}


class SnpFilter:
    """Chooses among SNPs block by block, and counts what it leaves out."""

    def __init__(self, min_maf: float, max_missing: float, region: Region) -> None:
        self.min_maf = check_number("min_maf", min_maf, 0, 0.5)
        self.max_missing = check_number("max_missing", max_missing, 0, 1)
        regions = region if isinstance(region, list | tuple) else [region]
        self.regions = [] if region is None else [_parse_region(str(text)) for text in regions]
        self._left_out: Counter[str] = Counter()
        self._chromosomes: dict[str, None] = {}

    @property
    def is_active(self) -> bool:
        return bool(self.regions or self.min_maf or self.max_missing < 1)

    def choose(self, snps: pd.DataFrame, count: Callable[[], IntArray]) -> BoolArray:
        """Return which SNPs pass, given a function that counts their genotypes."""
        kept = np.ones(len(snps), bool)
        if self.regions:
            self._leave_out(kept, ~self._in_region(snps), "outside the region")
        if self.min_maf or self.max_missing < 1:
            none, one, two, missing = count().T
            called = none + one + two
            gaps = missing / np.maximum(1, called + missing) > self.max_missing
            self._leave_out(kept, gaps, f"with more than {self.max_missing:.4g} of calls missing")
            rare = (one + 2 * np.minimum(none, two)) / np.maximum(1, 2 * called) < self.min_maf
            self._leave_out(kept, rare, f"with a minor allele frequency below {self.min_maf:.4g}")
        return kept

    def report(self, n_kept: int) -> None:
        """Say what was left out, and refuse if that is everything."""
        parts = [f"{counted(n, 'SNP')} {reason}" for reason, n in self._left_out.items() if n]
        if parts and not n_kept:
            known = f" The chromosomes are {listing(self._chromosomes)}." if self.regions else ""
            raise InputError(f"The filters leave no SNP: {'; '.join(parts)}.{known}")
        for part in parts:
            log.info("Left out %s.", part)

    def _leave_out(self, kept: BoolArray, unwanted: BoolArray, reason: str) -> None:
        self._left_out[reason] += int((kept & unwanted).sum())
        kept &= ~unwanted

    def _in_region(self, snps: pd.DataFrame) -> BoolArray:
        self._chromosomes |= dict.fromkeys(snps["chromosome"].unique())
        keys, positions = chromosome_keys(snps["chromosome"]), snps["position"].to_numpy()
        inside = np.zeros(len(snps), bool)
        for chromosome, start, end in self.regions:
            inside |= (keys == chromosome) & (start <= positions) & (positions <= end)
        return inside


def _parse_region(text: str) -> tuple[str, float, float]:
    # A comma may only group thousands, so that "1,2" is not read as chromosome 12.
    plain = re.sub(r"\s|,(?=\d{3}(?!\d))", "", text.lower().replace("\N{EN DASH}", "-"))
    if "," not in plain and (match := REGION.fullmatch(plain)):
        chromosome, first, first_unit, dash, last, unit = match.groups("")
        start = round(float(first or 0) * BASES.get((first_unit or unit)[:1], 1), 0)
        end = round(float(last) * BASES.get(unit[:1], 1), 0) if last else math.inf
        if start <= end:
            key = chromosome_keys(pd.Series([chromosome]))[0]
            return key, start, start if first and not dash else end
    raise InputError(f"region cannot be {text!r}. Write it as 20, or as 20:1000000-1500000.")
