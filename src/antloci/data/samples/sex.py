"""Which SNPs are on a sex chromosome, and which samples carry one copy of it."""

import numpy as np
import pandas as pd

from antloci.core.types import BoolArray, IntArray
from antloci.data.genotypes import Genotypes
from antloci.data.genotypes.snps import chromosome_keys
from antloci.data.samples.join import find_column
from antloci.data.table.names import SEX_NAMES

UNKNOWN, MALE, FEMALE = 0, 1, 2
# Sex that was told from the calls is kept apart, since it is the females of birds that have one Z.
ONE_COPY, TWO_COPIES = 3, 4
SEX_WORDS = dict.fromkeys(("1", "m", "male", "males", "man", "men", "boy"), MALE) | dict.fromkeys(
    ("2", "f", "female", "females", "w", "woman", "women", "girl"), FEMALE
)
UNKNOWN_WORDS = ("", "0", "-9", "-1", "9", "na", "u", "unknown")
LAST_HUMAN_CODE = 26  # PLINK numbers X, Y, their shared part and MT from 23
SNPS_TO_TELL_SEX = 500
# With this many heterozygous calls expected at unlinked SNPs, few females have none by chance.
HETEROZYGOTES_TO_TELL_SEX = 4


def recorded_sex(samples: pd.DataFrame) -> IntArray:
    """Return MALE, FEMALE or UNKNOWN. Of two codes that do not say, the later is taken as male."""
    if (name := find_column(samples, *SEX_NAMES)) is None:
        return np.zeros(len(samples), np.int8)
    codes, values = pd.factorize(samples[[name]].iloc[:, 0])
    words = [str(value).strip().lower().removesuffix(".0") for value in values]
    meaning = SEX_WORDS
    known = sorted(set(words) - set(UNKNOWN_WORDS))
    if set(words) - set(UNKNOWN_WORDS[2:]) - {""} == {"0", "1"}:
        meaning = {"0": FEMALE, "1": MALE}
    elif len(known) == 2 and not set(known) <= set(SEX_WORDS):
        meaning = {known[0]: FEMALE, known[1]: MALE}
    return np.array([*(meaning.get(word, UNKNOWN) for word in words), UNKNOWN], np.int8)[codes]


def named_chromosomes(snps: pd.DataFrame) -> tuple[BoolArray, BoolArray]:
    """Return which SNPs are said to be on X (or Z), and which on Y (or W)."""
    if "chromosome" not in snps:
        return np.zeros(len(snps), bool), np.zeros(len(snps), bool)
    keys = pd.Index(chromosome_keys(snps["chromosome"]), dtype=object)
    names = set(keys.unique())
    is_human = "X" not in names and all(int(n) <= LAST_HUMAN_CODE for n in names if n.isdecimal())
    return keys.isin(["X", "Z", "23"][: 2 + is_human]), keys.isin(["Y", "W", "24"][: 2 + is_human])


def hemizygous_snps(genotypes: Genotypes, sex: IntArray) -> BoolArray:
    """Find SNPs where one sex lacks a genotype that the other has, whatever the map says."""
    if not ((sex == MALE).any() and (sex == FEMALE).any()):
        return np.zeros(genotypes.n_snps, bool)
    counts = np.stack([genotypes.counts(sex == which)[:, :3] for which in (MALE, FEMALE)])
    totals = counts.sum(axis=2, keepdims=True)
    expected = totals * counts.sum(axis=0) / np.maximum(1, totals.sum(axis=0))
    # A count that is expected to be E is 0 about once in exp(E) SNPs.
    lacking = (counts <= 0.05 * expected) & (expected > np.log(genotypes.n_snps) + 9)
    return np.asarray(lacking.any(axis=(0, 2)))


def could_mix_sexes(on_x: Genotypes) -> bool:
    """Whether some calls are heterozygous, but too few for every sample to have two copies."""
    none, one, two, _ = on_x.counts().T
    expected = (2 * none + one) * (2 * two + one) / np.maximum(1, 2 * (none + one + two))
    variance = (expected**2 / np.maximum(1, none + one + two)).sum()
    return bool(one.any() and expected.sum() - one.sum() > 2 * np.sqrt(variance))


def sex_from_calls(on_x: Genotypes) -> IntArray:
    """Return ONE_COPY or TWO_COPIES by heterozygosity, or UNKNOWN if the SNPs are too few."""
    none, one, two, _ = on_x.counts().T
    frequency = (one + 2 * two) / np.maximum(1, 2 * (none + one + two))
    common = np.flatnonzero(np.abs(frequency - 0.5) < 0.45)
    common = common[:: max(1, len(common) // SNPS_TO_TELL_SEX)]
    if not len(common):
        return np.zeros(on_x.n_samples, np.int8)
    calls, frequency = on_x.block(common), frequency[common]
    expected = (2 * frequency * (1 - frequency)) @ (calls >= 0)
    # Linked SNPs repeat each other, so count each by its share of the independent ones.
    centred = np.where(calls >= 0, calls - 2 * frequency[:, None], 0).astype(np.float32)
    centred /= np.maximum(1e-9, np.linalg.norm(centred, axis=1, keepdims=True))
    repeats = ((centred @ centred.T) ** 2).sum() / len(common) - (len(common) - 1) / on_x.n_samples
    is_told = expected / max(1, repeats) >= HETEROZYGOTES_TO_TELL_SEX
    copies = np.where((calls == 1).sum(axis=0) < 0.1 * expected, ONE_COPY, TWO_COPIES)
    return np.where(is_told, copies, UNKNOWN)
