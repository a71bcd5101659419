"""`read_expression`."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from antloci.core.checks import check_choice
from antloci.core.errors import InputError, counted, listing, suggestion
from antloci.core.types import AnyArray, BoolArray, FilePath
from antloci.data.expression import broad, layout
from antloci.data.table import Table, header_key, read_table
from antloci.data.table.files import as_path
from antloci.data.table.names import SAMPLE_ID_NAMES

log = logging.getLogger(__name__)

ORIENTATIONS = ("auto", layout.SAMPLES_IN_ROWS, layout.GENES_IN_ROWS)


def read_expression(
    path: FilePath,
    label: str | None = None,
    *,
    labels: FilePath | None = None,
    annotations: Collection[str] = (),
    orientation: str = "auto",
    genes: Collection[str] = (),
) -> pd.DataFrame:
    """Read an expression table or a GCT file, with samples in rows and values as they are.

    Genes are columns of numbers. Labels and whatever else describes the samples come first, as
    text, so ``frame.select_dtypes("number")`` is the expression. A repeated gene name is kept, with
    " (2)" and so on after its later uses. ``frame.attrs["sources"]`` lists the files read.

    Parameters
    ----------
    label
        The name of the column or row of labels. It is needed only where they are numbers under an
        unusual name, or where nothing else shows which way round the table lies.
    labels
        A second file: a table of sample ids and what is known of them, which is joined by id, or a
        CLS file. A GCT file's own CLS file, of the same name, is found by itself.
    annotations
        Further names that are not genes, though they hold numbers.
    orientation
        "samples-in-rows" or "genes-in-rows", where the file does not show it.
    genes
        Names of genes to expect, which settle the orientation of a file of new samples.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "x.csv").write_text("gene,a,b\\nlabel,ALL,AML\\nCD33,2.5,9\\n")
    ...     read_expression(Path(folder, "x.csv")).loc["b"].to_dict()
    {'label': 'AML', 'CD33': 9.0}
    """
    check_choice("orientation", orientation, ORIENTATIONS)
    if not isinstance(label, str | None):
        raise InputError("label must be the name of a column or row. A file of them is labels.")
    named = ([] if label is None else [label]) + _names("annotations", annotations)
    expected = set(_names("genes", genes))
    path = as_path(path)
    second = broad.companion_cls(path) if labels is None else as_path(labels)
    sheet = None if second is None or broad.has_suffix(second, ".cls") else read_table(second)
    table = _samples_in_rows(read_table(path), orientation, label, sheet, expected)
    facts, values = _split_columns(table, named)
    if second is not None:
        if sheet is None:
            more = pd.DataFrame({label or "label": broad.read_cls(second, len(facts))}, facts.index)
        else:
            more = _joined(sheet, facts.index, label)
        facts = pd.concat([more, facts.drop(columns=more.columns, errors="ignore")], axis=1)
    facts.columns = _distinct(facts.columns)
    for name in named:
        facts = _with_name(facts, name, values.columns, second or path)

    frame = pd.concat([facts, values], axis=1)
    frame.columns = _distinct(frame.columns)
    frame.attrs["sources"] = [str(source) for source in (path, second) if source]
    log.info(
        "Read %s and %s from %s%s.",
        *(counted(len(frame), "sample"), counted(values.shape[1], "gene"), path.name),
        f", with {listing(facts.columns)}" if facts.shape[1] else "",
    )
    if repeats := int(values.columns.duplicated().sum()):
        log.info("Numbered %s, as in 'TP53 (2)'.", counted(repeats, "repeated gene name"))
    return frame


def _names(argument: str, names: Any) -> list[str]:
    listed = list(names) if pd.api.types.is_list_like(names) else [names]
    if not all(isinstance(name, str) for name in listed):
        raise InputError(f"{argument} must be a name or a list of names.")
    return listed


def _samples_in_rows(
    table: Table, orientation: str, label: str | None, sheet: Table | None, genes: set[str]
) -> Table:
    if (matrix := broad.gct_matrix(table)) is not None:
        return matrix.transpose().with_header(keep_row_numbers=True)
    if min(table.shape) < 2:
        raise InputError(f"{table.path} needs a header, and then samples or genes with values.")
    if orientation == "auto":
        samples = set() if sheet is None else set(sheet.values[~sheet.texts.numeric])
        samples |= set() if sheet is None else set(sheet.text(slice(1, None), 0))
        orientation = layout.find_orientation(table, label, samples - {table.text(0, 0)[()]}, genes)
    if orientation == layout.GENES_IN_ROWS:
        table = layout.genes_to_columns(table).with_header(keep_row_numbers=True)
        return replace(table, header=("sample", *table.header[1:]))
    return table.with_header()


def _split_columns(table: Table, named: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return what describes the samples, and their expression, both by sample id."""
    keys = layout.keys(table.header)
    is_named = layout.among(keys, {header_key(name) for name in named})
    is_fact = layout.is_worded(table, 0) | layout.among(keys, layout.SAMPLE_FACTS) | is_named
    is_fact[0] |= layout.starts_with_ids(table)
    is_empty = np.asarray(table.missing(columns=~is_fact).all(axis=1) & ~is_fact.all())
    if is_empty.any():
        log.info("Left out %s with no values.", counted(int(is_empty.sum()), "sample"))
        table = table.take(~is_empty)
    ids = _id_column(table, keys, is_fact, is_named | layout.among(keys, layout.LABEL_NAMES))
    genes = table.take(columns=~is_fact)
    if not genes.codes.size:
        raise InputError(f"{table.path} has no {'genes' if len(table.codes) else 'samples'}.")
    if not table.transposed and not table.header[-1] and not is_fact[-1]:
        raise InputError(f"{table.path}: the header is shorter than the rows. Name every column.")
    names = [str(row + 1) for row in range(len(table.codes))] if ids is None else table.ids(ids)
    index = pd.Index(names, name="sample")
    if index.has_duplicates:
        raise InputError(
            f"{table.path} repeats the sample ids {listing(index[index.duplicated()].unique())}. "
            "Give each sample its own, and name the patient in another column, for groups."
        )
    if ids is not None:
        is_fact[ids] = False
    values = pd.DataFrame(genes.numbers(), index, list(genes.header), copy=False)
    return _as_text(table.take(columns=is_fact)).set_axis(index), values


def _id_column(table: Table, keys: AnyArray, is_fact: BoolArray, is_label: BoolArray) -> int | None:
    """Return the column of sample ids: the first that says so, or else the table's first."""
    named = np.flatnonzero(layout.among(keys, set(SAMPLE_ID_NAMES)) & is_fact & ~is_label).tolist()
    for column in sorted(named, key=lambda at: SAMPLE_ID_NAMES.index(keys[at])):
        codes = table.codes[:, column]
        if keys[column].startswith("sample") or len(np.unique(codes)) == len(codes):
            return int(column)
    codes = table.codes[:, 0]
    is_distinct = len(np.unique(codes)) == len(codes)
    return 0 if is_fact[0] and not is_label[0] and is_distinct else None


def _as_text(table: Table) -> pd.DataFrame:
    texts = np.where(table.missing(), None, table.text())  # type: ignore[call-overload]
    return pd.DataFrame(texts, pd.RangeIndex(len(texts)), list(table.header))


def _joined(sheet: Table, samples: pd.Index[str], label: str | None) -> pd.DataFrame:
    """Return a table of labels in the order of `samples`."""
    known = set(samples)
    shared = [layout.among(sheet.text(columns=at), known).sum() for at in range(sheet.shape[1])]
    if layout.among(sheet.text(0), known).sum() > max(shared):
        return _joined(sheet.transpose(), samples, label)
    if not max(shared) or sheet.shape[1] < 2:
        raise InputError(
            f"{sheet.path} must have a column of labels, and one of sample ids such as "
            f"{listing(samples, 3)}."
        )
    column = int(np.argmax(shared))
    ids = pd.Index(sheet.ids(column))
    if ids[0] in samples:  # There is no header.
        others = iter([label or "label", *(f"column {n}" for n in range(3, sheet.shape[1] + 1))])
        header = ["" if at == column else next(others) for at in range(sheet.shape[1])]
    else:
        header, sheet, ids = list(sheet.text(0)), sheet.take(slice(1, None)), ids[1:]
    kept = [at for at, name in enumerate(header) if name and at != column]
    facts = _as_text(replace(sheet, header=tuple(header)).take(columns=kept)).set_axis(ids)
    facts = facts[~facts.reset_index(allow_duplicates=True).duplicated().to_numpy()]
    facts = facts[facts.index.isin(samples)]
    if facts.index.has_duplicates:
        repeated = listing(facts.index[facts.index.duplicated()].unique())
        raise InputError(f"{sheet.path} has rows that disagree for {repeated}. Keep one of each.")
    log.info(
        "Joined %s by id: it has %s of the %s, and %s.",
        *(sheet.path.name, f"{len(facts):,}", counted(len(samples), "sample")),
        counted(int((~ids.isin(samples)).sum()), "other"),
    )
    return facts.reindex(samples)


def _with_name(facts: pd.DataFrame, name: str, genes: pd.Index[str], path: Path) -> pd.DataFrame:
    """Spell a column's name as the caller did."""
    if name in facts:
        return facts
    for column in facts.columns:
        if header_key(column) == header_key(name):
            return facts.rename(columns={column: name})
    choices = list(facts.columns) or list(genes)
    raise InputError(f"{path} has no column or row {name!r}. {suggestion(name, choices)}")


def _distinct(columns: pd.Index[str]) -> pd.Index[str]:
    """Number the later uses of a name: scikit-learn refuses columns that share one."""
    if columns.is_unique:
        return columns
    names = columns.tolist()
    taken, uses = set(names), Counter[str]()
    for place, name in enumerate(names):
        uses[name] += 1
        if uses[name] > 1:
            while f"{name} ({uses[name]})" in taken:
                uses[name] += 1
            names[place] = f"{name} ({uses[name]})"
    return pd.Index(names)
