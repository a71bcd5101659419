"""Sex and cross direction, which decide the genotypes that the X chromosome can have."""

import logging

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted, listing
from antloci.core.types import FloatArray, IntArray
from antloci.data.cross.kinds import AA, AB, BB, MISSING, NOT_AA, NOT_BB, CrossKind

log = logging.getLogger(__name__)

FORWARD_FEMALE, REVERSE_FEMALE, MALE, UNKNOWN = range(4)
GROUP_NAMES = ("female", "female of the reverse cross", "male", "individual of unknown sex")
# Each group's two genotypes: with the F1 mother's A allele, and with her B allele.
X_GENOTYPES = np.array([[AA, AB], [AB, BB], [AA, BB], [MISSING, MISSING]], np.int8)

SEX_CODES = {"f": 0, "female": 0, "0": 0, "m": 1, "male": 1, "1": 1}
DIRECTION_CODES = {"0": 0, "forward": 0, "1": 1, "reverse": 1}
MOST_IMPOSSIBLE = 0.05  # of the X calls, before an assumed sex or direction is refused


def settle_x(kind: CrossKind, calls: IntArray, phenotypes: pd.DataFrame) -> IntArray:
    """Return each individual's group, and change `calls`, the X's, to what that group can have.

    The columns ``sex`` and ``pgm`` give the groups. Where one is absent, or its numbers are
    clearly the other way round, the reading that contradicts the fewest calls is taken.
    """
    sexes, has_sex = _readings(phenotypes, "sex", SEX_CODES)
    directions, has_direction = [np.zeros(len(calls))], True
    if kind.name == "f2":
        directions, has_direction = _readings(phenotypes, "pgm", DIRECTION_CODES)
    counts = np.stack([(calls == code).sum(axis=1) for code in (AA, AB, BB)], axis=1)
    choices = [_groups(male, reverse) for male in sexes for reverse in directions]
    conflicts = [_impossible_calls(counts, groups) for groups in choices]
    best = int(np.argmin(conflicts))
    best = best if 2 * conflicts[best] < conflicts[0] else 0
    groups = choices[best]

    absent = "sex" if not has_sex else "pgm" if not has_direction else None
    if absent and _impossible_calls(counts, groups, groups != MALE if has_sex else None) > max(
        2, MOST_IMPOSSIBLE * counts.sum()
    ):
        raise InputError(
            f"The X chromosome has genotypes of more than one sex or cross direction, and there "
            f"is no column {absent!r} to tell them apart. Add one (sex: female or male; pgm: 0 "
            "or 1), or rename the chromosome if it is an autosome."
        )
    if best or absent:
        sizes = zip(np.bincount(groups), GROUP_NAMES, strict=False)
        found = listing(f"{name}: {size:,}" for size, name in sizes if size)
        log.info("Sex and cross direction, as the X genotypes show them (%s).", found)
    _restrict(calls, groups)
    return groups


def _readings(
    phenotypes: pd.DataFrame, name: str, codes: dict[str, int]
) -> tuple[list[FloatArray], bool]:
    """Return the ways to read a column as 0 and 1, likeliest first, and whether it exists."""
    place = next((i for i, key in enumerate(phenotypes) if str(key).lower() == name), None)
    if place is None or (column := phenotypes.iloc[:, place]).isna().all():
        return [np.zeros(len(phenotypes)), np.ones(len(phenotypes))], False
    texts = (
        column.astype(str)
        .str.strip()
        .str.lower()
        .str.replace(r"\.0*$", "", regex=True)
        .where(column.notna())
    )
    texts = texts.mask(texts.isin(["u", "unknown", "?"]))
    seen = sorted(texts.dropna().unique())
    in_words = set(seen) <= set(codes) - {"0", "1"}
    if not set(seen) <= set(codes):
        if len(seen) > 2:
            raise InputError(
                f"The column {name!r} holds {listing(seen)}. Write sex as female or male, "
                "and pgm as 0 or 1."
            )
        codes = {text: code for code, text in enumerate(seen)}
    values = np.asarray(texts.map(codes).astype(float), np.float64)
    return [values] if in_words and name == "sex" else [values, 1 - values], True


def _groups(male: FloatArray, reverse: FloatArray) -> IntArray:
    females = np.where(np.isnan(male + reverse), UNKNOWN, reverse)
    return np.where(male == 1, MALE, females).astype(np.int8)


def _impossible_calls(counts: IntArray, groups: IntArray, among: object = None) -> int:
    excluded = np.array([BB, AA, AB, AB])[groups]
    counted_rows = groups != UNKNOWN if among is None else (groups != UNKNOWN) & among
    return int(counts[np.arange(len(groups)), excluded][counted_rows].sum())


def _restrict(calls: IntArray, groups: IntArray) -> None:
    # For each group, what becomes of AA, AB, BB, not BB, not AA and a missing call.
    outcomes = np.array(
        [
            [AA, AB, MISSING, MISSING, AB, MISSING],
            [MISSING, AB, BB, AB, MISSING, MISSING],
            [AA, MISSING, BB, AA, BB, MISSING],
            [MISSING] * 6,
        ],
        np.int8,
    )
    males = calls[groups == MALE]
    if (males == AB).sum() > (males == BB).sum():
        log.info("Males' heterozygous X calls were read as the second parent's allele.")
        outcomes[MALE, AB] = BB
    kept = outcomes[groups[:, None], calls]
    if lost := int(((kept == MISSING) & ~np.isin(calls, (MISSING, NOT_BB, NOT_AA))).sum()):
        log.info(
            "Set to missing %s that the sex and cross direction rule out or leave unclear.",
            counted(lost, "X call"),
        )
    calls[...] = kept
