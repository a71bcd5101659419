"""Which way round an expression table lies, and which of its columns are genes."""

import logging
from collections.abc import Collection, Iterator

import numpy as np

from antloci.core.errors import InputError
from antloci.core.types import AnyArray, BoolArray
from antloci.data.table import Table, header_key
from antloci.data.table.names import SAMPLE_ID_NAMES

log = logging.getLogger(__name__)

SAMPLES_IN_ROWS, GENES_IN_ROWS = "samples-in-rows", "genes-in-rows"
LABEL_NAMES = frozenset(
    {"label", "labels", "class", "classes", "subtype", "diagnosis", "phenotype", "condition"}
    | {"group", "status", "outcome", "tumour", "tumor", "tumourtype", "tumortype", "target"}
)
PATIENT_NAMES = frozenset({"patient", "patientid", "subject", "subjectid", "donor", "donorid"})
# These describe a sample even where they hold numbers.
SAMPLE_FACTS = LABEL_NAMES.union(
    SAMPLE_ID_NAMES,
    PATIENT_NAMES,
    ("type", "split", "fold", "batch", "plate", "replicate", "tissue", "treatment"),
    ("age", "sex", "gender", "stage", "grade", "response", "survival", "time", "event"),
)
GENE_ID_NAMES = frozenset(
    {"gene", "genes", "geneid", "genename", "genesymbol", "symbol", "hugosymbol", "idref"}
    | {"probe", "probeid", "probeset", "probesetid", "feature", "featureid", "transcriptid"}
    | {"ensembl", "ensemblid", "ensemblgeneid", "entrez", "entrezid", "entrezgeneid"}
)
# These describe a gene, as in the output of featureCounts.
GENE_FACTS = GENE_ID_NAMES.union(
    ("description", "chr", "chrom", "chromosome", "start", "end", "strand", "length", "genelength")
)
MORE_THAN_ANY_COHORT = 1_000
NEIGHBOURS = 10  # enough columns, or rows, to show what is usual in a table


def keys(names: Collection[str] | AnyArray) -> AnyArray:
    return np.array([header_key(name) for name in names], object)


def among(names: AnyArray, choices: Collection[str]) -> BoolArray:
    return np.array([name in choices for name in names], bool)


def is_worded(table: Table, axis: int) -> BoolArray:
    """For each column (axis 0) or row (axis 1), whether most of what it holds is not a number."""
    words = (~table.is_numeric()).sum(axis=axis)
    return np.asarray(2 * words > (~table.missing()).sum(axis=axis))


def _clues(
    table: Table, label: str | None, samples: Collection[str], genes: Collection[str]
) -> Iterator[tuple[int, int]]:
    """Yield how much speaks for samples in rows, and how much for genes in rows; surest first."""
    top, side = table.text(0), table.text(columns=0)
    yield among(top, genes).sum(), among(side, genes).sum()
    yield among(side, samples).sum(), among(top, samples).sum()
    if label:
        yield label in top, label in side
    top_keys, side_keys = keys(top), keys(side)
    if label:
        yield header_key(label) in top_keys, header_key(label) in side_keys[1:]
    yield among(top_keys, LABEL_NAMES).sum(), among(side_keys[1:], LABEL_NAMES).sum()
    yield 0, int(among(top_keys, GENE_ID_NAMES).any() or among(top_keys, GENE_FACTS).sum() > 1)
    body = table.take(slice(1, None), slice(1, None))
    yield _holds_classes(body), _holds_classes(body.transpose())
    yield top_keys[0] in SAMPLE_ID_NAMES and top_keys[0] != "id", "description" in top_keys


def find_orientation(
    table: Table, label: str | None, samples: Collection[str], genes: Collection[str]
) -> str:
    """Settle it by where the labels are, then by known names, and only then by the shape."""
    for for_samples, for_genes in _clues(table, label, samples, genes):
        if for_samples != for_genes:
            return SAMPLES_IN_ROWS if for_samples > for_genes else GENES_IN_ROWS
    rows, columns = table.shape[0] - 1, table.shape[1] - 1
    if rows > columns and rows < max(MORE_THAN_ANY_COHORT, 3 * columns):
        named = f" has no row or column {label!r}, and" if label else ""
        raise InputError(
            f"{table.path}{named} does not show whether its {rows:,} rows are samples or genes. "
            f"Name the labels, or set orientation to {SAMPLES_IN_ROWS!r} or {GENES_IN_ROWS!r}."
        )
    log.info("Took the longer side of %s for the genes: it has no labels.", table.path.name)
    return GENES_IN_ROWS if rows > columns else SAMPLES_IN_ROWS


def _holds_classes(body: Table) -> bool:
    """Whether some column has a few words that recur, as labels do and descriptions do not."""
    worded = body.codes[:, is_worded(body, 0)]
    return any(1 < len(np.unique(column)) <= len(column) / 2 for column in worded.T)


def starts_with_ids(table: Table) -> bool:
    """Whether the first column of a table of samples names them, though perhaps by numbers."""
    if table.transposed or not table.header[0]:
        return True
    codes = table.codes[:, 0]
    numbers, others = table.texts.numbers[codes], table.texts.numbers[table.codes[:, 1:NEIGHBOURS]]
    if len(np.unique(codes)) < len(codes) or (numbers % 1 > 0).any():
        return False
    is_sorted = len(codes) > NEIGHBOURS and (np.diff(numbers) > 0).all()
    is_only_whole = (others % 1 > 0).mean() > 0.5 if others.size else False
    return bool(is_sorted or is_only_whole or not table.texts.numeric[codes].all())


def genes_to_columns(table: Table) -> Table:
    """Transpose a table of genes in rows, without the columns that describe the genes."""
    body = table.take(slice(1, None))
    top_keys = keys(table.text(0))
    describes = is_worded(body, 0) | among(top_keys, GENE_FACTS)
    # The names come first, unless that column holds numbers and another is headed "gene" or so.
    names = 0 if describes[0] else int(np.argmax(among(top_keys, GENE_ID_NAMES)))
    describes[0] |= top_keys[0] == ""  # R's row numbers
    describes[names] = True
    kept = np.r_[names, np.flatnonzero(~describes)]
    if len(dropped := np.setdiff1d(np.flatnonzero(describes), [0, names])):
        log.info("Left out what describes the genes: %s.", ", ".join(table.text(0, dropped)))
    # HTSeq ends with totals, such as __no_feature.
    is_gene = [not name.startswith("__") for name in table.text(columns=names)]
    return table.take(np.flatnonzero(is_gene), kept).transpose()
