"""PLINK 1's files: bed with bim and fam, ped with map, and tped with tfam."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from antloci.core.checks import check_memory
from antloci.core.errors import InputError, counted
from antloci.core.types import AnyArray, IntArray
from antloci.data.genotype_files.maps import snp_map
from antloci.data.genotypes import Genotypes
from antloci.data.genotypes.letters import NO_ALLELE, allele_numbers, from_alleles, spelled_alleles
from antloci.data.genotypes.packed import runs
from antloci.data.genotypes.snps import complete_snps
from antloci.data.samples.files import FAM_COLUMNS
from antloci.data.samples.sex import SEX_WORDS
from antloci.data.samples.status import plink_status
from antloci.data.table import Table, read_table
from antloci.data.table.files import BED_START, reading
from antloci.data.table.names import FAMILY_NAMES, SAMPLE_ID_NAMES

BED_MAGIC = BED_START + b"\x01"
BIM_COLUMNS = ("chromosome", "id", "cM", "position", "allele 1", "allele 2")


def fileset(path: Path, *suffixes: str) -> tuple[Path, ...]:
    """Return the files that share a prefix, given the prefix or any one of them."""
    name = path.name.removesuffix(".gz")
    prefix = name[: name.rfind(".")] if name.lower().endswith(suffixes) else path.name
    paths = []
    for suffix in suffixes:
        forms = [path.parent / (prefix + end) for end in (suffix, suffix.upper(), suffix + ".gz")]
        paths.append(path if path in forms else next(filter(Path.exists, forms), forms[0]))
    return tuple(paths)


def existing_fileset(path: Path, *suffixes: str) -> tuple[Path, ...]:
    paths = fileset(path, *suffixes)
    for companion in paths:
        if not companion.exists():
            raise InputError(f"{path} cannot be read without {companion.name} in the same folder.")
    return paths


def map_snps(table: Table) -> pd.DataFrame:
    """Return the SNPs of a map or bim file, either of which may lack the centimorgans."""
    width = table.shape[1]
    if not 3 <= width <= 6:
        raise InputError(f"{table.path} has {counted(width, 'column')}; PLINK's have 3 to 6.")
    if not table.texts.numeric[table.codes[0, 2]] and len(table.codes) > 1:
        table = table.take(slice(1, None))
    has_distances = width % 2 == 0
    table = replace(
        table, header=tuple(name for name in BIM_COLUMNS if has_distances or name != "cM")[:width]
    )
    columns = {"chromosome": 0, "position": 2 + has_distances}
    if has_distances:
        columns["centimorgans"] = 2
    if width > 4:
        columns |= {"counted_allele": width - 2, "other_allele": width - 1}
    return complete_snps(snp_map(table, columns, 1))


def plink_samples(table: Table) -> pd.DataFrame:
    """Return the samples of a table with PLINK's columns, of which only the id is needed."""
    ids = table.find(*SAMPLE_ID_NAMES)
    if ids is None:
        raise InputError(f"{table.path} has no column IID.")
    samples = pd.DataFrame(index=table.ids(ids))
    used = [ids]
    for name, headings in (
        ("family", FAMILY_NAMES),
        ("father", ("father", "pat")),
        ("mother", ("mother", "mat")),
    ):
        if (column := table.find(*headings)) is not None:
            samples[name] = table.text(columns=column)
            used.append(column)
    # Outside PLINK's own six columns, a sex of 0 may be a female.
    if "father" in samples and (column := table.find("sex")) is not None:
        sexes = table.take(columns=[column])
        samples["sex"] = sexes.recode(lambda text: SEX_WORDS.get(text.lower(), np.nan), float)
        used.append(column)
    others = table.take(columns=np.delete(np.arange(table.shape[1]), used))
    frame = others.frame().set_axis(samples.index).rename(columns={"SEX": "sex"})
    if (column := others.find("status", "phenotype", "pheno1", "pheno")) is not None:
        status = frame.iloc[:, column]
        frame = frame.drop(columns=status.name)
        if status.dtype.kind == "f":
            status = pd.Series(plink_status(status.to_numpy()))
        if status.notna().any():
            samples["status"] = status.to_numpy()
    return pd.concat([samples, frame], axis=1)


def fam_samples(table: Table) -> pd.DataFrame:
    if table.shape[1] < len(FAM_COLUMNS):
        raise InputError(
            f"{table.path} has {counted(table.shape[1], 'column')}, and needs six: family, id, "
            "father, mother, sex and phenotype."
        )
    return plink_samples(replace(table.take(columns=slice(6)), header=FAM_COLUMNS))


def read_plink_table(path: Path) -> Table:
    """Read a file as PLINK writes it, or else as a spreadsheet saved it, maybe with a header."""
    try:
        table = read_table(path, " ", bare=True)
    except InputError:
        table = read_table(path, bare=True)
    if table.shape[1] < 3:
        table = read_table(path, bare=True)
    is_headed = table.shape[1] > 1 and table.texts.one(table.codes[0, 1]).lower() in ("iid", "id")
    return table.take(slice(1, None)) if is_headed and len(table.codes) > 1 else table


def read_bed(path: Path, in_blocks: bool) -> Iterator[Genotypes]:
    """Yield the SNPs in runs, or all at once. The packed layout is the file's own."""
    bed, bim, fam = sources = existing_fileset(path, ".bed", ".bim", ".fam")
    with reading(bed), bed.open("rb") as file:
        if (magic := file.read(3)) != BED_MAGIC:
            is_old = magic == BED_START + b"\0"
            cause = "is laid out by sample" if is_old else "is not a PLINK bed file"
            raise InputError(f"{bed} {cause}. Write it again with plink --make-bed.")
        snps, samples = map_snps(read_plink_table(bim)), fam_samples(read_plink_table(fam))
        row_bytes, size = -(-len(samples) // 4), bed.stat().st_size
        if size != 3 + len(snps) * row_bytes:
            raise InputError(
                f"{bed} has {size:,} bytes, but the {counted(len(snps), 'SNP')} of {bim.name} and "
                f"{counted(len(samples), 'sample')} of {fam.name} need "
                f"{3 + len(snps) * row_bytes:,}. It is cut short, or they do not belong together."
            )
        if not in_blocks:
            check_memory(f"Reading {bed}", size, "Choose a region, or filter the SNPs.")
        for run in runs(len(snps), len(samples)) if in_blocks else [slice(None)]:
            some = snps.iloc[run]
            packed = np.fromfile(file, np.uint8, len(some) * row_bytes).reshape(-1, row_bytes)
            _check_last_byte(packed, len(samples), bed, fam)
            yield Genotypes(packed, some, samples, sources=sources)


def _check_last_byte(packed: AnyArray, n_samples: int, bed: Path, fam: Path) -> None:
    """Spare bits are the same in every row; if they vary, they are the calls of lost samples."""
    if n_samples % 4:
        spare = packed[:, -1] >> 2 * (n_samples % 4)
        if len(np.unique(spare)) > 1:
            raise InputError(
                f"{bed} holds more samples than the {n_samples:,} in {fam.name}. Restore the rows "
                "of the fam file, and drop samples with plink --remove."
            )
        packed[:, -1] &= 4 ** (n_samples % 4) - 1


def read_ped(path: Path) -> Genotypes:
    ped, map_ = sources = existing_fileset(path, ".ped", ".map")
    table, snps = read_plink_table(ped), map_snps(read_plink_table(map_))
    first, second, names = _alleles(table, 6, len(snps), f"SNPs of {map_.name}")
    return replace(from_alleles(first, second, names, snps, fam_samples(table)), sources=sources)


def read_tped(path: Path) -> Genotypes:
    tped, tfam = sources = existing_fileset(path, ".tped", ".tfam")
    table, samples = read_plink_table(tped), fam_samples(read_plink_table(tfam))
    first, second, names = _alleles(table, 4, len(samples), f"samples of {tfam.name}")
    snps = map_snps(table.take(columns=slice(4)))
    return replace(from_alleles(first.T, second.T, names, snps, samples), sources=sources)


def _alleles(table: Table, start: int, count: int, of: str) -> tuple[IntArray, IntArray, list[str]]:
    """Return the two alleles of `count` genotypes a row, which take one or two columns each."""
    cells = table.take(columns=slice(start, None))
    texts = [text.upper() for text in table.values]
    if cells.shape[1] == count:
        digits = {a + b: (a, b) for a in "1234" for b in "1234"}
        spelled = spelled_alleles(texts, digits)
        cells.refuse(cells.look_up(np.array([pair is None for pair in spelled])), "is no genotype.")
        numbers, names = allele_numbers(spelled)
        return cells.look_up(numbers[:, 0]), cells.look_up(numbers[:, 1]), names
    if cells.shape[1] != 2 * count:
        raise InputError(
            f"{table.path} has {counted(table.shape[1], 'column')}, but {start} and two for each "
            f"of the {count:,} {of} make {start + 2 * count:,}. Check that they belong together."
        )
    used = cells.used()
    # With --recode 01, 0 is an allele and 9 is missing. Otherwise a 0 comes only beside another.
    absent = {*NO_ALLELE, "NA", "-9", "9"}
    if {text for text, use in zip(texts, used, strict=True) if use} - absent == {"1"}:
        is_zero = cells.look_up(table.values == "0")
        absent -= {"0"} if (is_zero[:, 0::2] != is_zero[:, 1::2]).any() else set()
    used &= np.array([text not in absent for text in texts])
    numbers, names = allele_numbers(
        [(text if use else "", "") for text, use in zip(texts, used, strict=True)]
    )
    first, second = (cells.take(columns=slice(n, None, 2)).look_up(numbers[:, 0]) for n in (0, 1))
    return first, second, names
