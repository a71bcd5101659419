"""What a file's genotype codes mean, and which kind of cross they show."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from antloci.core.errors import InputError, listing
from antloci.core.types import BoolArray, IntArray
from antloci.data.cross.kinds import AA, AB, BB, MISSING, NOT_AA, NOT_BB, CrossKind, cross_kind
from antloci.data.table import MISSING as MISSING_TEXTS
from antloci.data.table import Table

log = logging.getLogger(__name__)

Codes = Sequence[str] | Mapping[str, int]

MEANINGS = ("parent 1", "heterozygous", "parent 2", "not parent 2", "not parent 1")
LETTERS = {"A": AA, "H": AB, "B": BB, "D": NOT_BB, "C": NOT_AA}
NUMBERS = (
    {"0": AA, "1": AB, "2": BB},
    {"1": AA, "2": AB, "3": BB, "4": NOT_BB, "5": NOT_AA},
    {"-1": AA, "0": AB, "1": BB},
)
NO_CALL = frozenset({"?", "??", "*", "U", "UU", "-9", "9", "..", "NC"})
# These may also be a parent's initial or a genotype, so they are missing only as a last resort.
PERHAPS_NO_CALL = frozenset({"N", "NN", "X", "XX", "0", "00", "-1"})
CURE = "Name the codes of AA, AB, BB, not BB and not AA, in that order, with `genotypes`."

STRAY_SHARE = 0.02  # of the calls: a genotype as rare as this is taken for typing errors
F2_HETEROZYGOTES, F2_HOMOZYGOTES = 0.3, 0.08  # the least shares that pass for 1/2 and 1/4


@dataclass(frozen=True)
class Coding:
    """What each code means. `named` is false if the codes do not tell which is a heterozygote."""

    calls: Mapping[str, int]
    alleles: tuple[str, str] = ("A", "B")
    named: bool = True


def decode(
    cells: Table, autosomal: BoolArray, kind: str | None, genotypes: Codes | None
) -> tuple[CrossKind, IntArray, tuple[str, str]]:
    """Return the kind of cross, the calls and the parents' names."""
    given = None if kind is None else cross_kind(kind)
    counts = _count(cells, cells.codes)
    coding = _given(genotypes) if genotypes is not None else _guess(set(counts), given)
    if coding is None:
        _refuse_codes(cells, counts)
    assert coding is not None
    if unknown := set(counts) - set(coding.calls) - NO_CALL - PERHAPS_NO_CALL:
        raise InputError(f"{_first_cell(cells, unknown)} is not among `genotypes`. {CURE}")

    shares = np.zeros(len(MEANINGS))
    telling = cells.codes[:, autosomal] if 0 < autosomal.sum() < len(autosomal) else None
    for code, count in (counts if telling is None else _count(cells, telling)).items():
        if coding.calls.get(code, MISSING) != MISSING:
            shares[coding.calls[code]] += count
    if not shares.any():
        raise InputError(f"{cells.path} has no genotype calls.")
    shares /= shares.sum()
    seen = listing(code for code in counts if coding.calls.get(code, MISSING) != MISSING)
    problem = f"{cells.path} has the genotype codes {seen}"
    design = given or _infer_kind(shares, coding.named, problem)
    if autosomal.any():
        coding = _fit_to_kind(coding, shares, design, len(cells.codes), problem)

    used = {code: call for code, call in coding.calls.items() if code in counts and call >= 0}
    log.info(
        "Genotype codes: %s.",
        ", ".join(
            f"{code} is {MEANINGS[used[code]]}" for code in sorted(used, key=used.__getitem__)
        ),
    )
    return design, cells.recode(lambda text: used.get(_key(text), MISSING)), coding.alleles


def _key(text: str) -> str:
    """Spell a code one way: "a/b" as AB, "not bb" as NOTBB, "1.0" as 1, and no call as ""."""
    text = text.strip().upper()
    if text in MISSING_TEXTS:
        return ""
    key = re.sub(r"[\s/|:_]|(?<=\d)[.,]0+$", "", text)
    return "" if key in MISSING_TEXTS else key


def _count(cells: Table, codes: IntArray) -> Counter[str]:
    counts: Counter[str] = Counter()
    tally = np.bincount(codes.ravel(order="K"))
    for index in np.flatnonzero(tally).tolist():
        counts[_key(cells.texts.one(index))] += int(tally[index])
    counts.pop("", None)
    return counts


def _first_cell(cells: Table, keys: set[str]) -> str:
    row, column = np.argwhere(cells.recode(lambda text: _key(text) in keys))[0]
    return f"{cells.place(row, column)}: {cells.text(row, column).item()!r}"


def _refuse_codes(cells: Table, counts: Counter[str]) -> None:
    common = [code for code, _ in counts.most_common()]
    for size in range(min(len(common) - 1, 8), 1, -1):
        rare = sum(counts[code] for code in common[size:])
        if rare < STRAY_SHARE * counts.total() and _guess(set(common[:size]), None):
            raise InputError(
                f"{_first_cell(cells, set(common[size:]))} is not a genotype code like the others "
                f"({listing(common[:size])}). Correct it, or write - if it is missing."
            )
    raise InputError(
        f"{cells.path}: the genotype codes {listing(common)} are not those of a cross of two "
        f"parents, coded alike at every marker. {CURE}"
    )


def _given(genotypes: Codes) -> Coding:
    if isinstance(genotypes, Mapping):
        calls = {_key(str(code)): call for code, call in genotypes.items()}
    elif isinstance(genotypes, list | tuple) and 2 <= len(genotypes) <= len(MEANINGS):
        calls = {_key(str(code)): call for call, code in enumerate(genotypes)}
    else:
        raise InputError(f"genotypes cannot be {genotypes!r}. {CURE}")
    if not all(
        isinstance(call, Integral) and MISSING <= int(call) <= NOT_AA for call in calls.values()
    ):
        raise InputError(f"genotypes cannot be {genotypes!r}. {CURE}")
    return Coding(calls, named=len(calls) > 2)


def _guess(codes: set[str], kind: CrossKind | None) -> Coding | None:
    codes = codes - NO_CALL
    # Among numbers 0 is a genotype; among letters it is a missing call.
    zero = {"0"} if any(code.isdigit() for code in codes - PERHAPS_NO_CALL) else set()
    for kept in (codes, codes - (PERHAPS_NO_CALL - zero)):
        if coding := _numbers(kept) or _letters(kept, kind) or _allele_pairs(kept):
            return coding
    return None


def _numbers(codes: set[str]) -> Coding | None:
    return next((Coding(way, named=False) for way in NUMBERS if codes <= set(way)), None)


def _letters(codes: set[str], kind: CrossKind | None) -> Coding | None:
    """Read A/H/B with D and C, or each parent's initial with H for the heterozygote."""
    parents = sorted(codes - {"H"})
    dominant = kind is not None and kind.name == "f2" and codes in ({"A", "C"}, {"B", "D"})
    if codes <= set(LETTERS) and (dominant or len(parents) > 2 or set(parents) <= {"A", "B"}):
        return Coding(LETTERS)
    if not 1 <= len(parents) <= 2 or not all(len(code) == 1 and code.isalpha() for code in codes):
        return None
    first, second = [*parents, "B" if parents != ["B"] else "A"][:2]
    return Coding({first: AA, "H": AB, second: BB}, (first, second))


def _allele_pairs(codes: set[str]) -> Coding | None:
    """Read AA/AB/BB in any two letters. The heterozygote's spelling tells which parent is first."""
    pairs = {code.removeprefix("NOT") for code in codes - {"H"}}
    letters = sorted({letter for pair in pairs for letter in pair})
    if len(letters) != 2 or not all(len(pair) == 2 and pair.isalnum() for pair in pairs):
        return None
    first, second = letters
    if second + first in codes and first + second not in codes:
        first, second = second, first
    calls = {first * 2: AA, first + second: AB, second + first: AB, "H": AB, second * 2: BB}
    calls |= {f"NOT{second * 2}": NOT_BB, f"NOT{first * 2}": NOT_AA}
    return Coding(calls, (first, second)) if codes <= set(calls) else None


def _infer_kind(shares: np.ndarray, named: bool, problem: str) -> CrossKind:
    rarer = min(shares[AA], shares[BB])
    # Of three numbers, one may mean "missing", which leaves the other two equally common.
    is_balanced = named or shares[AB] - max(shares[AA], shares[BB]) > 0.1
    if shares[NOT_BB] + shares[NOT_AA] > STRAY_SHARE or (
        shares[AB] >= F2_HETEROZYGOTES and rarer >= F2_HOMOZYGOTES and is_balanced
    ):
        return cross_kind("f2")
    if named and shares[AB] >= F2_HETEROZYGOTES and rarer <= STRAY_SHARE:
        return cross_kind("backcross")
    raise InputError(
        f"{problem}, in shares that do not tell the kind of cross. Give `kind`: ril-self or "
        "ril-sib for inbred lines, dh for doubled haploids, backcross or f2."
    )


def _fit_to_kind(
    coding: Coding, shares: np.ndarray, kind: CrossKind, individuals: int, problem: str
) -> Coding:
    """Give the two common codes of a backcross or of inbred lines that kind's two genotypes."""
    whole = shares[: BB + 1]
    if kind.name == "f2":
        if individuals >= 30 and not whole.all() and not shares[BB + 1 :].any():
            raise InputError(
                f"{problem}: two genotypes, where an F2 has three. Give another `kind`: "
                "backcross, ril-self, ril-sib or dh."
            )
        return coding
    # Of equally rare genotypes, the one that this kind cannot have is the stray.
    stray = min((AA, AB, BB), key=lambda call: (whole[call], call in kind.genotypes))
    if whole[stray] > (0.2 if kind.inbred and stray == AB else F2_HOMOZYGOTES):
        raise InputError(
            f"{problem}: three common genotypes, too many for {kind.label}. Check `kind`, or "
            "name the codes with `genotypes`."
        )
    first, second = (call for call in (AA, AB, BB) if call != stray)
    alleles = coding.alleles
    if kind.inbred:
        change = {first: AA, second: BB, stray: AB}
    elif stray == AA and coding.named:  # A backcross to the second parent.
        change, alleles = {BB: AA, AB: AB, AA: BB}, alleles[::-1]
    else:
        change = {first: AA, second: AB, stray: MISSING if stray == AA else BB}
    return Coding({code: change.get(call, call) for code, call in coding.calls.items()}, alleles)
