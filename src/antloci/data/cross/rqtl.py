"""R/qtl's formats: csv, its rotation csvr, and csvs with the phenotypes in a second file."""

import csv
import logging
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.errors import InputError, counted
from antloci.core.text import never_a_formula
from antloci.core.types import BoolArray
from antloci.data.cross.codes import Codes
from antloci.data.cross.cross import Cross
from antloci.data.cross.parts import by_id, decoded_cross, join_phenotypes
from antloci.data.table import Table, header_key, read_table
from antloci.data.table.drafts import drafts
from antloci.data.table.names import SAMPLE_ID_NAMES

log = logging.getLogger(__name__)

CHROMOSOME_LABELS = frozenset({"chr", "chrom", "chromosome", "lg", "linkagegroup"})
LAYOUT = (
    "R/qtl's csv format has a row of names (phenotypes, then markers), a row of chromosomes and a "
    "row of positions in cM; both are empty under the phenotypes."
)
PAIRED_NAMES = (("geno", "pheno"), ("gen", "phe"))


def read_rqtl(
    path: Path, phenotypes: Path | None, kind: str | None, genotypes: Codes | None
) -> Cross:
    """Read a cross from one file, or from a file of genotypes and one of phenotypes."""
    table = _upright(read_table(path))
    chromosomes = table.text(0)
    has_chromosome, has_position = ~table.missing(0), ~table.missing(1)
    if header_key(chromosomes[0]) in CHROMOSOME_LABELS:
        has_chromosome[0] = has_position[0] = False
    markers = has_chromosome & has_position
    placed = table.take([1], markers)
    if not markers.any() or not _holds_positions(table, placed, markers):
        raise InputError(f"{path} has no row of marker positions. {LAYOUT}")
    if unplaced := int((has_chromosome != has_position).sum()):
        log.warning("Left out %s with no chromosome or position.", counted(unplaced, "marker"))
    genetic_map = pd.DataFrame(
        {"chromosome": chromosomes[markers], "position": placed.numbers()[0]},
        index=list(placed.header),
    )

    body = table.take(slice(2, None))
    traits = body.take(columns=~has_chromosome & ~has_position)
    if phenotypes is None and traits.shape[1] == 1:
        phenotypes = _companion(path)
    if phenotypes is None:
        frame, sources = by_id(traits, traits.find(*SAMPLE_ID_NAMES), required=False), [path]
    else:
        frame, sources = by_id(traits, traits.find(*SAMPLE_ID_NAMES) or 0), [path, phenotypes]
        frame = join_phenotypes(frame, [_phenotype_file(phenotypes, traits.header[0], frame.index)])
    cells = body.take(columns=markers)
    return decoded_cross(cells, genetic_map, frame, kind, genotypes, sources)


def _upright(table: Table) -> Table:
    """Return the table with individuals in rows, under its header."""
    for view in (table, table.transpose()):
        if view.shape[0] >= 4 and view.shape[1] >= 2:
            headed = view.with_header()
            blank = headed.missing(0)
            labelled = header_key(headed.text(0, 0).item()) in CHROMOSOME_LABELS
            # Read the wrong way round, the names are one phenotype's values or one marker's calls.
            names = view.codes[0]
            is_named = names[1:3].any() and 2 * len(np.unique(names)) > len(names)
            if is_named and (labelled or blank.any()) and not blank.all():
                return headed
    raise InputError(f"{table.path} does not hold a cross. {LAYOUT}")


def _holds_positions(table: Table, placed: Table, markers: BoolArray) -> bool:
    """Tell a row of positions from a first individual, whose genotypes may be numbers too."""
    phenotypes = table.take([1], table.missing(0))
    filled = phenotypes.is_numeric() & ~phenotypes.missing()
    if not placed.is_numeric().any() or filled[:, :1].any():
        return False
    is_like_calls = np.isin(placed.codes, table.codes[2:100, markers]).all()
    places = set(zip(table.codes[0, markers], placed.codes[0], strict=True))
    return not (is_like_calls and len(places) < 0.8 * markers.sum())


def _companion(path: Path) -> Path | None:
    """Find the phenotypes that R/qtl writes beside the genotypes: NAME_phe beside NAME_gen."""
    for ours, theirs in PAIRED_NAMES:
        head, found, tail = path.name.rpartition(ours)
        if found and (other := path.with_name(head + theirs + tail)).is_file():
            log.info("Took the phenotypes from %s.", other)
            return other
    return None


def _phenotype_file(path: Path, id_name: str, ids: pd.Index) -> Table:
    """Return the table, rotated if need be, with its ids first."""
    table = whole = read_table(path)
    if table.lines[0] > 1:
        with suppress(InputError):  # On its side, the traits above the ids look like a title.
            whole = read_table(path, bare=True)
    readings = []
    for view in (table, whole.transpose()):
        headed = view.with_header(keep_row_numbers=True)
        if (column := headed.find(id_name, *SAMPLE_ID_NAMES)) is not None:
            others = [i for i, name in enumerate(headed.header) if name and i != column]
            readings.append(headed.take(columns=[column, *others]))
    if not readings:
        raise InputError(f"{path} has no column {id_name!r} of ids, to join it with the genotypes.")
    return max(readings, key=lambda reading: int(ids.isin(reading.text(columns=0)).sum()))


def write_rqtl(cross: Cross, path: Path) -> None:
    """Write a cross in the csv format."""
    traits = cross.phenotypes
    if not isinstance(traits.index, pd.RangeIndex):
        traits = traits.rename_axis("id").reset_index(allow_duplicates=True)
    elif not traits.shape[1]:
        traits = pd.DataFrame({"id": np.arange(len(cross)) + 1})
    blanks = [""] * traits.shape[1]
    heading = [
        [never_a_formula(str(name)) for name in (*traits.columns, *cross.map.index)],
        [*blanks, *map(never_a_formula, cross.map["chromosome"])],
        [*blanks, *cross.map["position"].tolist()],
    ]
    letters = np.array(list("AHBDC-"), object)[cross.calls]
    traits = traits.map(lambda value: never_a_formula(value) if isinstance(value, str) else value)
    cells = np.hstack([traits.astype(object).where(traits.notna(), "-").to_numpy(), letters])
    with drafts(path) as [draft], draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([*heading, *cells.tolist()])
