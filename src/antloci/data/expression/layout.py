"""Which way round an expression table lies, and which of its columns are genes."""

import logging
from collections.abc import Collection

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
# These describe a sample even where they hold numbers.
SAMPLE_FACTS = LABEL_NAMES.union(
    SAMPLE_ID_NAMES,
    ("type", "split", "fold", "batch", "plate", "replicate", "donor", "tissue", "treatment"),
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


def find_orientation(
    table: Table, label: str | None, samples: Collection[str], genes: Collection[str]
) -> str:
    """Settle it by where the labels are, then by known names, and only then by the shape."""
    top, side = table.text(0), table.text(columns=0)
    top_keys, side_keys = keys(top), keys(side)
    body = table.take(slice(1, None), slice(1, None))
    clues = (
        # What speaks for samples in rows, and what for genes in rows.
        lambda: (among(top, genes).sum(), among(side, genes).sum()),
        lambda: (among(side, samples).sum(), among(top, samples).sum()),
        lambda: (bool(label) and label in top, bool(label) and label in side),
        lambda: (header_key(label or "") in names[1:] and bool(label) for names in both),
        lambda: (among(names[1:], LABEL_NAMES).any() for names in both),
        lambda: (False, top_keys[0] in GENE_ID_NAMES or among(top_keys, GENE_FACTS).sum() > 1),
        lambda: (_holds_classes(body), _holds_classes(body.transpose())),
        lambda: (top_keys[0] in SAMPLE_ID_NAMES and top_keys[0] != "id", "description" in top_keys),
    )
    both = top_keys, side_keys
    for clue in clues:
        for_samples, for_genes = clue()  # type: ignore[no-untyped-call]
        if for_samples != for_genes:
            return SAMPLES_IN_ROWS if for_samples > for_genes else GENES_IN_ROWS
    rows, columns = body.shape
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
    describes = is_worded(body, 0) | among(keys(table.text(0)), GENE_FACTS)
    # R may have put row numbers before the names.
    names = int(table.text(0, 0) == "" and describes[1:2].any() and not describes[0])
    describes[: names + 1] = True
    kept = np.r_[names, np.flatnonzero(~describes)]
    if len(dropped := np.flatnonzero(describes)[names + 1 :]):
        log.info("Left out what describes the genes: %s.", ", ".join(table.text(0, dropped)))
    # HTSeq ends with totals, such as __no_feature.
    is_gene = [not name.startswith("__") for name in table.text(columns=names)]
    return table.take(np.flatnonzero(is_gene), kept).transpose()
