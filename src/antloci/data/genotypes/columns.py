"""Which of a table's columns are SNPs, and which describe its samples.

Smoking as 0 and 1 looks just like a rare SNP, so names and places count as well as values.
"""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antloci.core.errors import counted, listing
from antloci.core.types import BoolArray, IntArray
from antloci.data.table.names import FAMILY_NAMES, SAMPLE_ID_NAMES, SEX_NAMES, STATUS_NAMES

log = logging.getLogger(__name__)

SAMPLE_WORDS = (
    *SAMPLE_ID_NAMES,
    *FAMILY_NAMES,
    *SEX_NAMES,
    *(name for names in STATUS_NAMES for name in names if len(name) > 2),
    *("age", "bmi", "weight", "height", "male", "female", "smok[a-z]*", "alcohol", "drink[a-z]*"),
    *("diabet[a-z]*", "hypertension", "treat[a-z]*", "expos[a-z]*", "educat[a-z]*", "medication"),
    *("batch", "plate", "cent(er|re)", "cohort", "study", "country", "region", "pop(ulation)?"),
    *("ethnic[a-z]*", "race", "ancestry", "strat[a-z]*", "cluster", "cov(ar[a-z]*)?", "pc", "mds"),
    *("herd", "breed", "year", "season", "parity", "generation", "stage", "grade", "severity"),
    *("sire", "dam", "father", "mother", "pat", "mat", "control"),
)
SAMPLE_NAME = re.compile(rf"(is|has|ever|current)?({'|'.join(SAMPLE_WORDS)})(id|status|group)?\d*")
MARKER_NAME = re.compile(r"(?i)rs\d|snp|marker|locus|variant|chr[\dXY]|hapmap")
STEM = re.compile(r"[^\W\d_]*")
WORD = re.compile(r"[A-Z]?[a-z]{3,}")
# A SNP would show this many of its rarer homozygote, so a column without any is something else.
HOMOZYGOTES_MISSED = 8


def stem(name: str) -> str:
    """Return the letters that a name starts with."""
    return STEM.match(name)[0]  # type: ignore[index]


def is_sample_name(name: str) -> bool:
    """Whether a name is one that phenotypes and covariates have, such as "Smoker" or "age_2020"."""
    if MARKER_NAME.match(name):
        return False
    words = re.split(r"[\W_]+", name.casefold())
    if SAMPLE_NAME.fullmatch("".join(words)):
        # PC1 and pheno2 are numbered, but a gene such as AGER or MAT1 is not one of these words.
        return not (name.isupper() and name[-1].isdigit() and len(stem(name)) == 3) or "MDS" in name
    is_plain = not any(map(str.isdigit, name))
    return is_plain and any(SAMPLE_NAME.fullmatch(word) for word in words if len(word) > 2)


@dataclass(frozen=True)
class Contents:
    """For each column, how many of its cells say each thing."""

    copies: IntArray  # columns x 3: the numbers 0, 1 and 2
    codes: IntArray  # numbers that may mean a missing call, such as -1 and 9
    letters: IntArray  # genotypes spelled as alleles
    fractions: IntArray  # other numbers from 0 to 2
    others: IntArray  # anything else that is not missing


def snp_columns(names: Sequence[str], contents: Contents) -> BoolArray:
    """Choose the SNPs. One with a stray value is chosen too, so that the value is reported."""
    numbers = contents.copies.sum(axis=1)
    filled = numbers + contents.codes + contents.letters + contents.fractions + contents.others
    is_free = ~np.array([is_sample_name(name) for name in names], bool)
    lettered = is_free & (contents.letters > 4 * (contents.others + contents.fractions))
    lettered &= contents.letters > contents.copies[:, 1:].sum(axis=1)
    numbered = is_free & ~lettered & (numbers + contents.codes > 0.9 * filled) & (numbers > 0)
    dosed = is_free & (contents.fractions > 0) & (contents.others == 0)

    stems = np.array([stem(name) for name in names], object)
    has_digit = np.array([re.search(r"\d", name) is not None for name in names], bool)
    is_marked = np.array([MARKER_NAME.search(name) is not None for name in names], bool)
    likely = next((kind for kind in (lettered, numbered, dosed) if kind.any()), dosed)
    common = Counter(stems[(likely | numbered) & has_digit]).most_common(1)
    is_kin = has_digit & (stems == common[0][0]) if common and common[0][1] > 1 else is_marked
    sure = is_free & ((is_marked & has_digit) | is_kin)
    if not (lettered | numbered).any():
        return np.asarray(sure | (dosed & has_digit))
    # X1 to X9 may be SNPs and X10 an age, but a stray value among calls must not pass unseen.
    fits = (
        lettered | numbered | dosed | (2 * (numbers + contents.letters + contents.codes) >= filled)
    )
    chosen = lettered | (sure & fits)

    doubtful = numbered & ~chosen
    if doubtful.any() and numbered.sum() > lettered.sum() * (not chosen[numbered].any()):
        is_word = np.array([WORD.fullmatch(text) is not None for text in stems], bool)
        is_word = (is_word | ~has_digit) & ~is_marked
        chosen |= doubtful & _look_like_snps(contents.copies, chosen, doubtful, is_word, has_digit)
    if (unsure := doubtful & ~chosen & (contents.copies > 0).all(axis=1)).any():
        log.warning(
            "Took %s of 0, 1 and 2 for covariates, going by name: %s. List any SNP among them in "
            "snp_columns (--snp-columns).",
            counted(int(unsure.sum()), "column"),
            listing(np.array(names, object)[unsure]),
        )
    return np.asarray(chosen)


def _look_like_snps(
    copies: IntArray, sure: BoolArray, doubtful: BoolArray, is_word: BoolArray, has_digit: BoolArray
) -> BoolArray:
    none, one, two = copies.T.astype(float)
    total = np.maximum(1, none + one + two)
    has_all = (copies > 0).all(axis=1)
    lacks_homozygote = (np.minimum(none, two) == 0) & (one**2 / (4 * total) > HOMOZYGOTES_MISSED)
    # In a backcross, or with dominant coding, no SNP has three genotypes.
    is_binary = lacks_homozygote & (2 * has_all[sure | doubtful].sum() > (sure | doubtful).sum())
    coded = sure | (doubtful & ~is_word)
    if 2 * coded.sum() <= (sure | doubtful).sum() and sure.sum() < 2:
        return np.asarray(~is_binary)  # The SNPs themselves have words for names.
    is_inside = np.maximum.accumulate(coded) & np.maximum.accumulate(coded[::-1])[::-1]
    expected = np.maximum(1e-9, (2 * none + one) * (2 * two + one) / (2 * total))
    is_in_equilibrium = has_all & (total * (1 - one / expected) ** 2 < 10)
    return np.asarray(np.where(is_word, is_in_equilibrium & (has_digit | is_inside), ~is_binary))
