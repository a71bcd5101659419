"""`read_cross`."""

from antloci.core.errors import InputError
from antloci.core.types import FilePath
from antloci.data.cross.codes import Codes
from antloci.data.cross.cross import Cross
from antloci.data.cross.qtl2 import CONTROL_SUFFIXES, read_qtl2, read_qtl2_zip
from antloci.data.cross.rqtl import read_rqtl
from antloci.data.table.files import as_path


def read_cross(
    path: FilePath,
    kind: str | None = None,
    *,
    phenotypes: FilePath | None = None,
    genotypes: Codes | None = None,
) -> Cross:
    """Read a cross from R/qtl's csv, csvr or csvs files, or from an R/qtl2 control file.

    Parameters
    ----------
    path
        The cross, the genotypes of a csvs pair, or a control file (YAML, JSON or a zip archive).
    kind
        "backcross", "f2", "ril-self", "ril-sib" or "dh". Needed where the codes do not tell.
    phenotypes
        The second file of a csvs pair. NAME_phe.csv is found beside NAME_gen.csv without it.
    genotypes
        The codes of AA, AB, BB, not BB and not AA, in that order, if they are unusual.

    Examples
    --------
    >>> from pathlib import Path
    >>> rows = ["weight,m1,m2", ",1,1", ",0,12.5", "3.1,AA,AA", "4.7,AB,-", "4.2,AB,AB"]
    >>> _ = Path("cross.csv").write_text("\\n".join(rows))
    >>> read_cross("cross.csv")
    Cross: backcross of 3 individuals, with 2 markers on 1 chromosome and 1 phenotype
    """
    path, phenotypes = as_path(path), None if phenotypes is None else as_path(phenotypes)
    suffix = path.suffix.lower()
    if suffix not in (*CONTROL_SUFFIXES, ".zip"):
        return read_rqtl(path, phenotypes, kind, genotypes)
    if phenotypes:
        raise InputError(f"{path} names its own phenotypes. Add {phenotypes} to its pheno field.")
    return (read_qtl2_zip if suffix == ".zip" else read_qtl2)(path, kind, genotypes)
