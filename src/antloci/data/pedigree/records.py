"""From rows of animal, sire and dam to a sorted pedigree."""

import logging
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from antloci._kernels.pedigree import parents_first
from antloci.core.errors import InputError, counted, listing
from antloci.core.types import AnyArray, BoolArray, FloatArray, IntArray
from antloci.data.pedigree import problems as find
from antloci.data.pedigree.pedigree import Pedigree, sex_by_use
from antloci.data.pedigree.problems import ROLES, Problem
from antloci.data.samples.join import find_column
from antloci.data.samples.sex import FEMALE, MALE, SEX_WORDS, recorded_sex
from antloci.data.table import MISSING
from antloci.data.table.names import SEX_NAMES

log = logging.getLogger(__name__)

UNKNOWN_WORDS = MISSING | {"*", "UNKNOWN", "UNK", "NONE", "MISSING", "N.A."}
ZERO = re.compile(r"0+([.,]0+)?")
GROUP = re.compile(r"-\d+([.,]0+)?|MF_\w+")  # the second is an AlphaPeel metafounder
WHOLE_NUMBER = re.compile(r"(\d+)[.,]0+")
BIRTH_NAMES = (
    *("born", "birthdate", "dateofbirth", "dob", "birth", "birthday", "bdate", "birthyear"),
    *("yearofbirth", "yob", "byear", "year", "date"),
)
CURE = "Correct the records, or have the links cut with repair=True (--repair)."


@dataclass
class Records:
    """Rows as they were given. `codes` is rows x (animal, sire, dam), as places in `names`."""

    source: str
    names: AnyArray
    codes: IntArray
    details: pd.DataFrame  # the other columns


def is_unknown(name: str) -> bool:
    return name.upper() in UNKNOWN_WORDS or bool(ZERO.fullmatch(name) or GROUP.fullmatch(name))


def assemble(records: Records, repair: bool) -> Pedigree:
    """Check the records, add the parents that have no row, and sort."""
    names, codes = records.names, records.codes
    unknown = _unknown_names(records)
    nameless = unknown[codes[:, 0]]
    if (orphaned := nameless & ~unknown[codes[:, 1:]].all(axis=1)).any():
        row = ", ".join(repr(name) for name in names[codes[np.argmax(orphaned)]])
        raise InputError(f"{records.source} has parents without an animal's id, in the row {row}.")
    if nameless.all():
        raise InputError(f"{records.source} lists no animals.")
    codes, details = codes[~nameless], _with_groups(records, unknown)[~nameless]
    codes = _without_decimals(names, codes, unknown)

    named = np.concatenate([codes[:, 0], codes[:, 1:].ravel()])
    animals = pd.unique(named[~unknown[named]])
    place = np.full(len(names), -1, np.int32)
    place[animals] = np.arange(len(animals))
    ids, rows = names[animals], place[codes]
    n_listed = int(rows[:, 0].max()) + 1
    parents, problems = _merge_rows(records.source, ids, rows, repair)
    if len(rows) > n_listed:
        details = details.groupby(rows[:, 0]).first()
    details = details.reset_index(drop=True).reindex(range(len(ids)))
    born = _birth_years(details)
    try:
        order = parents_first((parents[:, 0].copy(), parents[:, 1].copy(), None))
    except InputError:
        problems += _cut_loops(records.source, ids, parents, born, repair)
        order = parents_first((parents[:, 0].copy(), parents[:, 1].copy(), None))

    used_as = sex_by_use(parents[:, 0], parents[:, 1])
    sex = _sex(details, used_as)
    problems += find.wrong_sexes(ids, parents, sex) + find.young_parents(ids, parents, born)
    problems += find.near_namesakes(ids, n_listed)
    if len(ids) > n_listed:
        log.info("Added %s without a row as founders.", counted(len(ids) - n_listed, "parent"))

    moved = np.full(len(ids) + 1, -1, np.int32)
    moved[order] = np.arange(len(ids))
    index = pd.Index(ids[order], dtype=object, name="id")
    sire, dam = moved[parents[order]].T
    sex = np.where(sex > 0, sex, used_as)[order]
    return Pedigree(index, sire, dam, sex, details.iloc[order].set_axis(index), problems)


def _unknown_names(records: Records) -> BoolArray:
    """Mark the names that stand for no animal."""
    names, codes = records.names, records.codes
    used = np.flatnonzero(np.bincount(codes.ravel(), minlength=len(names)))
    initials = names[used].astype("U1")
    starts = {case for word in UNKNOWN_WORDS for case in (word[:1], word[:1].lower())}
    doubtful = used[np.isin(initials, [*starts, "0"])]
    unknown = np.zeros(len(names), bool)
    unknown[doubtful] = [is_unknown(name) for name in names[doubtful]]
    # Where animals are numbered from 0, that one has a row, and other founders have another mark.
    for zero in doubtful[names[doubtful] == "0"]:
        parents, is_own_row = codes[:, 1:], codes[:, 0] == zero
        is_marked = (unknown[parents] & (parents != zero))[~is_own_row].any()
        if is_own_row.any() and is_marked and not (parents == zero).all(axis=1).any():
            log.info("Took 0 for an animal: it has a row, and unknown parents have another mark.")
            unknown[zero] = False
    return unknown


def _with_groups(records: Records, unknown: BoolArray) -> pd.DataFrame:
    groups = [code for code in np.flatnonzero(unknown) if GROUP.fullmatch(records.names[code])]
    if not groups:
        return records.details
    log.info("Took %s for unknown parents.", listing(records.names[groups]))
    parents = records.codes[:, 1:]
    labels = np.where(np.isin(parents, groups), records.names[parents], None)  # type: ignore[call-overload]
    return records.details.assign(sire_group=labels[:, 0], dam_group=labels[:, 1])


def _without_decimals(names: AnyArray, codes: IntArray, unknown: BoolArray) -> IntArray:
    """Read the parent 12.0 as 12: pandas writes a column of numbers with gaps that way."""
    rowless = np.zeros(len(names), bool)
    rowless[codes[:, 1:]] = True
    rowless[codes[:, 0]] = False
    whole = {
        code: match[1]
        for code in np.flatnonzero(rowless & ~unknown)
        if (match := WHOLE_NUMBER.fullmatch(names[code]))
    }
    if not whole:
        return codes
    used = np.unique(codes)
    code_of, same = dict(zip(names[used], used, strict=True)), np.arange(len(names))
    for code, name in whole.items():
        same[code], names[code] = code_of.setdefault(name, code), name
    return np.asarray(same[codes])


def _merge_rows(
    source: str, ids: AnyArray, rows: IntArray, repair: bool
) -> tuple[IntArray, list[Problem]]:
    """Return each animal's parents. A repair keeps a parent that no other row contradicts."""
    parents = np.full((len(ids), 2), -1, np.int32)
    np.maximum.at(parents, rows[:, 0], rows[:, 1:])
    differs = rows[:, 1:] != parents[rows[:, 0]]
    if differs.any() and not repair:
        animals = ids[pd.unique(rows[differs.any(axis=1), 0])]
        raise InputError(
            f"{source} lists {listing(animals, 12)} more than once, with other parents. {CURE}"
        )
    problems = {}
    chosen = parents.copy()
    for row, side in np.argwhere(differs):
        animal, other, role = rows[row, 0], rows[row, 1 + side], ROLES[side]
        name, parent = ids[animal], ids[chosen[animal, side]]
        if other >= 0:
            parents[animal, side] = -1
            message = f"Cut the {role} of {name}, given as both {parent} and {ids[other]}."
        elif (animal, side) in problems:
            continue
        else:
            message = f"Kept {parent} as the {role} of {name}, though another row has none."
        problems[animal, side] = Problem("repeated id", name, parent, message)
    return parents, list(problems.values())


def _cut_loops(
    source: str, ids: AnyArray, parents: IntArray, born: FloatArray, repair: bool
) -> list[Problem]:
    offspring, sides = np.nonzero(parents >= 0)
    labels = find.tangles(offspring, parents[offspring, sides])
    offspring, sides, labels = offspring[labels >= 0], sides[labels >= 0], labels[labels >= 0]
    parent = parents[offspring, sides]
    knots = {
        label: listing(ids[np.unique(animals)], 12)
        for label, animals in pd.Series(offspring).groupby(labels)
    }
    problems = []
    for link in np.flatnonzero(find.links_to_cut(offspring, parent, born)):
        name, other, role = ids[offspring[link]], ids[parent[link]], ROLES[sides[link]]
        if name == other:
            kind, fault = "own parent", f"{name} is its own {role}"
        else:
            kind = "loop"
            fault = f"{other} as the {role} of {name} closes a loop through {knots[labels[link]]}"
        problems.append(Problem(kind, name, other, f"Cut a link: {fault}." if repair else fault))
        parents[offspring[link], sides[link]] = -1
    if not repair:
        more = f"; and {len(problems) - 8:,} more" if len(problems) > 8 else ""
        faults = "; ".join(map(str, problems[:8])) + more
        raise InputError(f"In {source}, animals are their own ancestors: {faults}. {CURE}")
    return problems


def _sex(details: pd.DataFrame, used_as: IntArray) -> IntArray:
    """Return the recorded sex. Codes that are not words mean what the sires and dams show."""
    sex = recorded_sex(details)
    if (name := find_column(details, *SEX_NAMES)) is None:
        return sex
    words = {str(value).lower() for value in details[[name]].iloc[:, 0].unique()}
    are_words = any(word in SEX_WORDS and word.isalpha() for word in words)
    both = (sex > 0) & (used_as > 0)
    if not are_words and 2 * (sex[both] != used_as[both]).sum() > both.sum():
        log.info("Took the codes of sex from the sires and dams, which have them the other way.")
        return np.where(sex > 0, MALE + FEMALE - sex, sex)
    return sex


def _birth_years(details: pd.DataFrame) -> FloatArray:
    """Return years, with a fraction where a date starts with its year and so cannot be misread."""
    if (name := find_column(details, *BIRTH_NAMES)) is None:
        return np.full(len(details), np.nan)
    codes, values = pd.factorize(details[[name]].iloc[:, 0])
    years = np.full(len(values) + 1, np.nan)
    for code, value in enumerate(values):
        text = str(value).removesuffix(".0")
        if date := re.match(r"([12]\d{3})[-/.]?([01]\d)[-/.]?([0-3]\d)(?!\d)", text):
            years[code] = int(date[1]) + (31 * int(date[2]) + int(date[3])) / 500
        elif year := re.search(r"(?<!\d)(1[6-9]|2[01])\d\d(?!\d)", text):
            years[code] = int(year[0])
    return np.asarray(years[codes])
