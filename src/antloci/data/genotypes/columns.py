"""Which of a table's columns are SNPs, and which describe its samples.

Smoking as 0 and 1 looks just like a rare SNP, so names and places count as well as values.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from antloci.core.errors import InputError, counted, listing
from antloci.core.types import AnyArray, BoolArray, IntArray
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
    *("sire", "dam", "father", "mother", "pat", "mat", "control", "chip"),
)
SAMPLE_NAME = re.compile(rf"(is|has|ever|current)?({'|'.join(SAMPLE_WORDS)})(id|status|group)?\d*")
MARKER_NAME = re.compile(r"(?i)rs\d|snp|marker|locus|variant|chr[\dXY]|hapmap")
GENERIC_NAME = re.compile(r"(?i)([xvcf]|var(iable)?|col(umn)?|feat(ure)?|attr(ibute)?)[._ ]?\d+")
STEM = re.compile(r"[^\W\d_]*")
WORD = re.compile(r"[A-Za-z][a-z]{3,}")
DIGIT = re.compile(r"\d")
# A SNP would show this many of its rarer homozygote, so a column without any is something else.
HOMOZYGOTES_MISSED = 8
MAX_DISEQUILIBRIUM = 10  # chi-square for Hardy-Weinberg proportions, on one degree of freedom


def stem(name: str) -> str:
    """Return the letters that a name starts with."""
    return STEM.match(name)[0]  # type: ignore[index]


def is_sample_name(name: str) -> bool:
    """Whether a name is one that phenotypes and covariates have, such as "Smoker" or "age_2020"."""
    if MARKER_NAME.match(name):
        return False
    words = re.split(r"[\W_]+", name.casefold())
    if SAMPLE_NAME.fullmatch("".join(words)):
        return True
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
    numbers = contents.copies.sum(axis=1) + contents.codes
    strays = contents.fractions + contents.others
    is_free = ~_each(is_sample_name, names)
    lettered = is_free & (contents.letters > 4 * strays + contents.copies[:, 1:].sum(axis=1))
    numbered = is_free & ~lettered & (numbers > 9 * (strays + contents.letters))
    dosed = is_free & (contents.fractions > 0) & (contents.others == 0)

    # Sure by name: rs7 and the like, and those numbered as most of the likely columns are.
    stems, has_digit = np.array(list(map(stem, names)), object), _each(DIGIT.search, names)
    likely = next((kind for kind in (lettered, numbered) if kind.any()), dosed)
    commonest = [text for text, n in Counter(stems[likely & has_digit]).most_common(1) if n > 1]
    sure = is_free & has_digit & (_each(MARKER_NAME.search, names) | np.isin(stems, commonest))
    if not likely.any():
        return sure
    # X1 to X9 may be SNPs and X10 an age, but a stray value among calls must not pass unseen.
    chosen = lettered | (sure & (dosed | (numbers + contents.letters >= strays)))
    if not chosen.any() and dosed.sum() > numbered.sum():
        return np.asarray(dosed)

    doubtful = numbered & ~chosen
    if doubtful.any() and (not lettered.any() or chosen[numbered].any()):
        chosen |= doubtful & _look_like_snps(names, stems, contents.copies, chosen, doubtful)
    chosen &= ~_numbered_covariates(names, contents.copies, chosen, lettered)
    if (unsure := doubtful & ~chosen & (contents.copies > 0).all(axis=1)).any():
        log.warning(
            "Took %s of 0, 1 and 2 for covariates, going by name: %s. List any SNP among them in "
            "snp_columns (--snp-columns).",
            counted(int(unsure.sum()), "column"),
            listing(np.array(names, object)[unsure]),
        )
    return np.asarray(chosen)


def _each(test: Callable[[str], object], texts: Iterable[str]) -> BoolArray:
    return np.array([bool(test(text)) for text in texts], bool)


def _most(part: BoolArray, whole: BoolArray) -> bool:
    return bool(2 * (part & whole).sum() > whole.sum())


def _lacks_homozygote(copies: IntArray) -> BoolArray:
    """Whether a SNP with so many heterozygotes would surely show the homozygote that is absent."""
    none, one, two = copies.T.astype(float)
    expected = one**2 / (4 * np.maximum(1, none + one + two))
    return np.asarray((np.minimum(none, two) == 0) & (expected > HOMOZYGOTES_MISSED))


def _numbered_covariates(
    names: Sequence[str], copies: IntArray, chosen: BoolArray, lettered: BoolArray
) -> BoolArray:
    """Find yes-or-no columns among chosen ones with names such as X10, which say nothing."""
    is_binary = chosen & ~lettered & (copies[:, 1] > 0) & ((copies > 0).sum(axis=1) == 2)
    is_suspect: BoolArray = is_binary.copy()
    is_suspect[is_binary] = _each(GENERIC_NAME.fullmatch, np.array(names, object)[is_binary])
    if lettered.any():
        return is_suspect
    if not is_suspect.any() or not _most(np.asarray((copies > 0).all(axis=1)), chosen):
        return np.zeros(len(names), bool)
    covariates = is_suspect & _lacks_homozygote(copies)
    # Rare SNPs may stand anywhere. If all such columns are at the ends, they may be covariates.
    is_inside = _between(chosen & ~is_suspect)
    if (rare := is_suspect & ~covariates).any() and not (is_binary & is_inside).any():
        raise InputError(
            f"Cannot tell whether these columns are rare SNPs or covariates: "
            f"{listing(np.array(names, object)[rare])}. They hold two values, and the SNPs beside "
            "them three. List them in snp_columns (--snp-columns) or in sample_columns "
            "(--sample-columns)."
        )
    return covariates


def _between(marked: BoolArray) -> BoolArray:
    """Return the columns from the first that is marked to the last."""
    return np.asarray(np.maximum.accumulate(marked) & np.maximum.accumulate(marked[::-1])[::-1])


def _look_like_snps(
    names: Sequence[str], stems: AnyArray, copies: IntArray, sure: BoolArray, doubtful: BoolArray
) -> BoolArray:
    """Judge columns of 0, 1 and 2 by their genotype counts, their names and their places."""
    none, one, two = copies.T.astype(float)
    total = np.maximum(1, none + one + two)
    has_all = np.asarray((copies > 0).all(axis=1))
    # In a backcross, or with dominant coding, no SNP has three genotypes.
    is_possible = ~(_lacks_homozygote(copies) & _most(has_all, sure | doubtful))

    has_digit, is_marked = _each(DIGIT.search, names), _each(MARKER_NAME.search, names)
    is_word = _each(WORD.fullmatch, stems) & ~is_marked
    is_coded = is_marked | (has_digit & ~is_word)
    if not (sure | (doubtful & is_coded)).any() or _most(
        ~is_coded & ~sure, has_all & (sure | doubtful)
    ):
        # The SNPs are named for genes, or by letter.
        return np.asarray(is_possible & (~is_word | _most(is_word, doubtful)))

    kin = Counter(stems[doubtful & is_coded])
    has_kin = _each(lambda text: kin[text] > 1, stems)
    snps = sure | (
        doubtful & is_coded & is_possible & (has_all | has_kin | is_marked | ~sure.any())
    )
    is_inside = _between(snps)
    expected = np.maximum(1e-9, (2 * none + one) * (2 * two + one) / (2 * total))
    is_in_equilibrium = has_all & (total * (1 - one / expected) ** 2 < MAX_DISEQUILIBRIUM)
    return np.asarray(
        snps | (is_inside & is_possible & has_digit) | (is_in_equilibrium & (has_digit | is_inside))
    )
