"""The Broad Institute's formats: GCT for expression, and CLS for labels."""

import re
from pathlib import Path

import numpy as np

from antloci.core.errors import InputError, listing
from antloci.data.table import Table, read_text
from antloci.data.table.files import opened

TOP_BYTES = 400
GCT_TOP = re.compile(r"\W*#1[.,]([23])\W+(\d+)\W+(\d+)(?:[^\w\n]+(\d+)[^\w\n]+(\d+))?")


def has_suffix(path: Path, suffix: str) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(suffix)


def gct_matrix(table: Table) -> Table | None:
    """Return a GCT file's genes in rows, without their descriptions; None if it is not one."""
    with opened(table.path) as file:
        # The top lines are ASCII, which UTF-16 pads with zero bytes.
        top = GCT_TOP.match(file.read(TOP_BYTES).decode("ascii", "ignore").replace("\0", ""))
    if top is None:
        return None
    genes, samples = int(top[2]), int(top[3])
    described, annotated = (1, 0) if top[1] == "2" else (int(top[4] or 0), int(top[5] or 0))
    while table.shape[0] and table.lines[0] <= 2:
        table = table.take(slice(1, None))
    found = table.shape[0] - 1 - annotated, table.shape[1] - 1 - described
    if found != (genes, samples):
        raise InputError(
            f"{table.path}, line 2 promises {genes:,} genes and {samples:,} samples, but there are "
            f"{found[0]:,} and {found[1]:,}. The file may be cut short; if not, correct that line."
        )
    return table.take(columns=np.r_[0, 1 + described : table.shape[1]])


def companion_cls(path: Path) -> Path | None:
    """Return the CLS file that has a GCT file's name, if there is one."""
    companion = path.parent / re.sub(r"(?i)\.gct(\.gz)?$", ".cls", path.name)
    return companion if has_suffix(path, ".gct") and companion.is_file() else None


def read_cls(path: Path, samples: int) -> list[str]:
    """Return the labels of a categorical CLS file, which are in the order of the samples."""
    lines = [words for line in read_text(path).splitlines() if (words := line.split())]
    if len(lines) < 2 or not lines[0][0].isdecimal():
        raise InputError(f"{path} is not a CLS file of classes, which starts like '38 2 1'.")
    is_named = lines[1][0].startswith("#")
    names = " ".join(lines[1]).lstrip("#").split() if is_named else []
    labels = [word for words in lines[1 + is_named :] for word in words]
    if len(labels) != samples:
        raise InputError(f"{path} has {len(labels):,} labels for {samples:,} samples.")
    seen = list(dict.fromkeys(labels))
    if not names or set(seen) <= set(names):
        return labels
    # GenePattern numbers the names from 0; GSEA matches them to labels as these first appear.
    for first in (0, 1):
        numbered = {str(number): name for number, name in enumerate(names, first)}
        if set(seen) <= set(numbered):
            return [numbered[label] for label in labels]
    if len(seen) != len(names):
        raise InputError(f"{path} names the classes {listing(names)}, but uses {listing(seen)}.")
    return [names[seen.index(label)] for label in labels]
