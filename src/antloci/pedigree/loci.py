"""Where the loci lie: maps, and values that are given by locus."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from antloci.core.checks import check_floats
from antloci.core.errors import InputError, counted, listing
from antloci.core.types import FilePath, FloatArray
from antloci.data.genotype_files.plink import map_snps
from antloci.data.genotypes.snps import chromosome_keys, complete_snps
from antloci.data.samples.join import find_column
from antloci.data.table import read_table

log = logging.getLogger(__name__)

CHROMOSOME_NAMES = ("chromosome", "chr", "chrom", "linkagegroup")
CENTIMORGAN_NAMES = ("centimorgans", "cm", "positioncm", "poscm", "geneticposition")
BASE_PAIR_NAMES = ("bp", "basepairs", "positionbp", "posbp")
POSITION_NAMES = ("position", "pos")
LOCUS_NAMES = ("snp", "locus", "marker", "snpname", "snpid", "name", "id")
UNKNOWN_CHROMOSOMES = ("0", "", "UN", "NAN", "NA", "NONE", "<NA>", ".")
LONGEST_CHROMOSOME = 10_000  # centimorgans; a larger position is in base pairs
BASE_PAIRS_PER_CENTIMORGAN = 1e6


def read_map(path: FilePath) -> pd.DataFrame:
    """Read a map for `peel`: PLINK's or AlphaPeel's, or a table of chromosome and position.

    Positions in base pairs count as 1 cM a million.
    """
    table = read_table(path).without_numbered_header()
    if replace(table, header=tuple(table.text(0))).find(*CHROMOSOME_NAMES) is not None:
        table = table.with_header()
    elif table.shape[1] == 3:
        table = replace(table, header=("chromosome", "snp", "position"))
    else:
        return own_map(map_snps(table))

    def numbers(*names: str) -> FloatArray:
        column = table.find(*names)
        return (
            np.zeros(table.shape[0])
            if column is None
            else table.take(columns=[column]).numbers()[:, 0]
        )

    if table.find(*CENTIMORGAN_NAMES, *BASE_PAIR_NAMES, *POSITION_NAMES) is None:
        raise InputError(f"{path} needs a column position, in centimorgans or base pairs.")
    centimorgans, position = numbers(*CENTIMORGAN_NAMES), numbers(*BASE_PAIR_NAMES, *POSITION_NAMES)
    is_genetic = table.find(*BASE_PAIR_NAMES) is None and not (position > LONGEST_CHROMOSOME).any()
    ids, chromosome = (
        table.find(*LOCUS_NAMES),
        table.text(columns=table.find(*CHROMOSOME_NAMES) or 0),
    )
    snps = pd.DataFrame(
        {"chromosome": chromosome}, None if ids is None else table.text(columns=ids)
    )
    if is_genetic and not centimorgans.any():
        return snps.assign(position=position)
    return own_map(snps.assign(position=position, centimorgans=centimorgans))


def own_map(snps: pd.DataFrame) -> pd.DataFrame:
    """Return chromosome and centimorgans from a table of SNPs, where 0 is unknown."""
    snps = complete_snps(snps)
    base_pairs, genetic = (
        np.nan_to_num(snps[name].to_numpy(np.float64)) for name in ("position", "centimorgans")
    )
    position = np.where(base_pairs > 0, base_pairs / BASE_PAIRS_PER_CENTIMORGAN, np.nan)
    if genetic.max(initial=0) > LONGEST_CHROMOSOME:
        genetic = genetic / BASE_PAIRS_PER_CENTIMORGAN
    by_base_pairs = 0
    for chromosome, loci in snps.groupby(chromosome_keys(snps["chromosome"])).indices.items():
        mapped = loci[genetic[loci] != 0]
        placed = mapped[base_pairs[mapped] > 0]
        if not len(mapped):
            by_base_pairs += (chromosome != "0") * int((base_pairs[loci] > 0).sum())
            continue
        scale = 1.0
        if len(placed) and genetic[placed].max() < 6 and np.ptp(position[placed]) > 20:
            scale = 100.0
            log.info("Took the distances on chromosome %s for morgans.", chromosome)
        placed = placed[np.argsort(position[placed])]
        if len(placed):
            known = np.append(0, position[placed]), np.append(0, scale * genetic[placed])
            beyond = np.maximum(position[loci] - known[0][-1], 0)
            position[loci] = np.interp(position[loci], *known) + beyond
        else:
            position[loci] = np.nan
        if genetic[loci[0]] == 0 and np.isnan(position[loci[0]]):
            position[loci[0]] = 0  # where a genetic map starts
        position[mapped] = scale * genetic[mapped]
    if by_base_pairs:
        log.info("Placed %s at 1 cM a million base pairs.", counted(by_base_pairs, "locus", "loci"))
    return pd.DataFrame({"chromosome": snps["chromosome"], "position": position}, snps.index)


def by_locus(values: pd.DataFrame, loci: pd.Index, role: str) -> pd.DataFrame:
    """Return a row for each locus: by id if both sides have ids, and otherwise in order."""
    if (name := find_column(values, *LOCUS_NAMES)) is not None:
        values = values.set_index(name)
    ours, theirs = loci.map(str), values.index.map(str)
    is_numbered = values.index.dtype.kind in "iu" and name is None
    if not is_numbered and ours.isin(theirs).any() and not ours.equals(theirs):
        if not theirs.is_unique:
            raise InputError(f"{role} repeats the loci {listing(theirs[theirs.duplicated()])}.")
        return values.set_axis(theirs).reindex(ours).set_axis(loci)
    has_own_names = loci.dtype.kind not in "iu" and not ours.str.fullmatch(r"snp\d+").all()
    if has_own_names and not is_numbered and not ours.equals(theirs):
        raise InputError(
            f"{role} names loci such as {listing(theirs[:2])}, and the genotypes "
            f"{listing(ours[:2])}. Use the same names, or none."
        )
    if len(values) != len(loci):
        raise InputError(f"{role} has {len(values):,} rows for {len(loci):,} loci.")
    if is_numbered and loci.dtype.kind in "iu" and loci.isin(values.index).all():
        return values.loc[loci]
    return values.set_axis(loci)


def resolve_map(given: object, snps: pd.DataFrame) -> pd.DataFrame:
    """Return each locus's chromosome, and its centimorgans or NaN. False gives no positions."""
    if given is None or given is False:
        places = own_map(snps) if given is None else complete_snps(snps).assign(position=np.nan)
    else:
        places = _given_map(given, snps.index)
    keys = chromosome_keys(places["chromosome"])
    is_unknown = pd.Index(keys, dtype=object).isin(UNKNOWN_CHROMOSOMES)
    return pd.DataFrame(
        {
            "chromosome": np.where(is_unknown, "0", places["chromosome"].map(str)),
            "key": np.where(is_unknown, "0", keys),
            "position": np.where(is_unknown, np.nan, places["position"]),
        },
        snps.index,
    )


def _given_map(given: object, loci: pd.Index) -> pd.DataFrame:
    columns = [
        find_column(given, *names) if isinstance(given, pd.DataFrame) else None
        for names in (CHROMOSOME_NAMES, (*CENTIMORGAN_NAMES, *POSITION_NAMES))
    ]
    if not isinstance(given, pd.DataFrame) or None in columns:
        raise InputError("map must be a DataFrame with the columns chromosome and position (cM).")
    if {"position", "centimorgans"} <= set(given.columns):
        return by_locus(own_map(given), loci, "map")
    rows = by_locus(given, loci, "map")
    position = check_floats("map's position", rows[columns[1]], (len(loci),), allow_nan=True)
    if (np.abs(position) > LONGEST_CHROMOSOME).any():
        raise InputError(
            "map's positions look like base pairs, and centimorgans are needed. Without a genetic "
            "map, divide them by a million."
        )
    names = rows[columns[0]]
    places = pd.DataFrame(
        {"chromosome": names.map(_chromosome_text).to_numpy(), "position": position}
    )
    # A chromosome's first locus may well be at 0, but several there have no known place.
    at_zero = (places["position"] == 0).groupby(places["chromosome"], dropna=False).transform("sum")
    if n_absent := int(names.isna().sum()):
        log.info("The map lacks %s, which stay unlinked.", counted(n_absent, "locus", "loci"))
    return places.assign(position=np.where((position == 0) & (at_zero > 1), np.nan, position))


def _chromosome_text(name: object) -> str:
    return str(name).removesuffix(".0")


def resolve_frequency(frequency: object, loci: pd.Index) -> FloatArray:
    """Accept one number, an array by locus, or a Series indexed by locus."""
    if isinstance(frequency, pd.Series):
        frequency = by_locus(frequency.to_frame("frequency"), loci, "frequency").iloc[:, 0]
    elif not np.iterable(frequency):
        frequency = [frequency] * len(loci)
    values = check_floats("frequency", frequency, (len(loci),), low=0)
    if (values > 1).any():
        raise InputError("frequency must be from 0 to 1.")
    return values


def read_frequencies(path: FilePath) -> pd.Series:
    """Read a column of frequencies, as AlphaPeel's or peel's own loci.csv has, with any ids."""
    table = read_table(path)
    if not table.is_numeric()[0, -1]:
        table = table.with_header()
    column, ids = table.find("frequency", "freq", "af"), table.find(*LOCUS_NAMES)
    if column is None and table.shape[1] > 2:
        raise InputError(f"{path} needs a column that is called frequency.")
    values = table.take(columns=[table.shape[1] - 1 if column is None else column]).numbers()[:, 0]
    if ids is None and table.shape[1] == 2:
        ids = 0 if column != 0 else None
    return pd.Series(values, None if ids is None else table.text(columns=ids))
