"""Scans of single markers and of sliding windows."""

from __future__ import annotations

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from antloci._kernels import association as kernels
from antloci.core.checks import check_choice, check_count
from antloci.core.errors import InputError, counted
from antloci.core.seeds import resolve_seed
from antloci.core.threads import kernel_context
from antloci.core.types import AnyArray, FloatArray, IntArray, Seed
from antloci.data.genotypes import GenotypeData
from antloci.epistasis.association.alleles import Allele, counting, spell, spellings
from antloci.epistasis.association.result import AssociationResult
from antloci.epistasis.association.score_tests import CODINGS, Scan, judge
from antloci.epistasis.association.significance import MAX_PERMUTATIONS, NORMAL_QUANTILE
from antloci.epistasis.association.structure import Structure, allow_for_ancestry
from antloci.epistasis.study import SampleValues, Study, prepare_study

log = logging.getLogger(__name__)


def _run(
    scan: Scan, ancestry: bool, threads: int | None, progress: bool
) -> tuple[Scan, Structure, AnyArray]:
    """Return the scan with any axes of ancestry that it needs, and its tests."""
    with kernel_context(threads, progress, "Testing") as context:
        tests = scan.run(context) if scan.coding == "additive" else None
        study, structure = allow_for_ancestry(scan.study, ancestry, threads, tests)
        scan = replace(scan, study=study)
        return scan, structure, scan.run(context) if tests is None or structure.axes else tests


def _best_first(columns: dict[str, object], heights: FloatArray) -> pd.DataFrame:
    table = pd.DataFrame(columns)
    return table.iloc[np.lexsort((-heights, table["p_adjusted"]))].reset_index(drop=True)


def _odds_ratios(name: str, effect: FloatArray, error: FloatArray) -> dict[str, FloatArray]:
    spread = NORMAL_QUANTILE * error
    bounds = {"": effect, "_low": effect - spread, "_high": effect + spread}
    return {name + suffix: np.exp(value.clip(-700, 700)) for suffix, value in bounds.items()}


def _frequency(counts: IntArray) -> FloatArray:
    alleles = 2.0 * counts.sum(axis=1)
    return np.asarray(counts @ np.arange(3) / np.where(alleles > 0, alleles, np.nan))


def single_marker(
    genotypes: GenotypeData,
    status: SampleValues,
    coding: str = "genotype",
    permutations: int = 0,
    *,
    strata: SampleValues | None = None,
    covariates: SampleValues | None = None,
    ancestry: bool = True,
    allele: Allele = "counted",
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> AssociationResult:
    """Test each SNP alone, by the score test of logistic regression.

    With nothing to adjust for, the statistics are those of ``plink --model``. Where a genotype is
    so rare that the chi-square tail is too thin, the p-value is raised to allow for that.

    Parameters
    ----------
    coding
        "genotype" gives each genotype its own risk. "additive" (the trend test), "dominant" and
        "recessive" have one term for the counted allele.
    permutations
        Adjust by the best SNP of each of this many permutations, instead of by Bonferroni.
    strata, covariates
        Groups within which cases and controls are compared, and values to adjust for.
    ancestry
        Where population structure inflates the tests, add its principal components to the
        covariates; where relatives do, divide that inflation out. False tests exactly the model
        that is given.
    allele
        The allele that is counted: "counted" (as in the data), "other", "minor", "major", or a
        mapping from SNPs to their alleles' letters.

    Returns
    -------
    AssociationResult
        Its table has `snp`, `statistic`, `df`, `p_value`, `p_adjusted`, `odds_ratio` with its 95%
        interval, the counted `allele` and its frequencies. For "genotype", `odds_ratio` compares
        one copy with none, and `odds_ratio_two` two copies. An infinite one is NaN.

    Examples
    --------
    >>> from antloci.epistasis import simulate
    >>> data = simulate.case_control([0.1, 0.2, 0.4], n_snps=50, seed=1)
    >>> result = single_marker(data.genotypes, "status", "additive")
    >>> tuple(result.significant["snp"]) == data.causal
    True
    """
    check_choice("coding", coding, CODINGS)
    permutations = check_count("permutations", permutations, 0, MAX_PERMUTATIONS)
    seed = resolve_seed(seed)
    study = prepare_study(genotypes, status, strata, covariates)
    study = replace(study, genotypes=counting(study.genotypes, allele))
    scan = Scan(study, coding, permutations=permutations, seed=seed)
    scan, structure, tests = _run(scan, ancestry, threads, progress)
    columns, heights, threshold = judge(
        scan, tests, structure.control, structure.label("Permuting"), threads, progress
    )

    names = ("odds_ratio", "odds_ratio_two") if coding == "genotype" else ("odds_ratio",)
    for term, name in enumerate(names):
        error = tests["error"][:, term] * structure.control**0.5
        columns |= _odds_ratios(name, tests["effect"][:, term], error)
    snps, counts = study.genotypes.snps, tests["counts"]
    about = {
        "allele": snps["counted_allele"].array,
        "case_frequency": _frequency(counts[:, 1]),
        "control_frequency": _frequency(counts[:, 0]),
        "samples": counts.sum(axis=(1, 2)),
        "chromosome": snps["chromosome"].array,
        "position": snps["position"].array,
    }
    return AssociationResult(
        table=_best_first({"snp": snps.index, **columns, **about}, heights),
        method="single-marker",
        study=scan.study,
        structure=structure,
        heights=heights,
        threshold=threshold,
        permutations=permutations,
        seed=seed,
    )


def _in_map_order(study: Study) -> Study:
    snps = study.genotypes.snps
    chromosomes, positions = pd.factorize(snps["chromosome"])[0], snps["position"].to_numpy()
    unplaced = np.isin(chromosomes, chromosomes[positions == 0])
    order = np.lexsort((np.where(unplaced, 0, positions), chromosomes))
    if (np.diff(order) > 0).all():
        return study
    log.info("Sorted the SNPs by chromosome and position.")
    return replace(study, genotypes=study.genotypes.take(snps=order))


def _window_starts(snps: pd.DataFrame, width: int, step: int) -> IntArray:
    sizes = np.bincount(pd.factorize(snps["chromosome"])[0])
    if sizes.max() < width:
        raise InputError(f"No chromosome has {width} SNPs that vary. Choose a smaller width.")
    if short := int(sizes[sizes < width].sum()):
        log.info("Left out %s on chromosomes shorter than a window.", counted(short, "SNP"))
    spans = zip(np.cumsum(sizes) - sizes, np.cumsum(sizes) - width + 1, strict=True)
    return np.concatenate([np.arange(first, end, step, dtype=np.int32) for first, end in spans])


def sliding_window(
    genotypes: GenotypeData,
    status: SampleValues,
    width: int = 3,
    step: int = 1,
    permutations: int = 0,
    *,
    strata: SampleValues | None = None,
    covariates: SampleValues | None = None,
    ancestry: bool = True,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> AssociationResult:
    """Test the haplotypes of each window of neighbouring SNPs, by a logistic score test.

    A sample enters with its copies of each haplotype: counted if the data are phased, and expected
    under EM's frequencies if not. Haplotypes with under five copies are tested as one. A window
    lies on one chromosome, and uses the samples that have all of its calls.

    Parameters
    ----------
    width, step
        SNPs in a window, up to 16, and from the start of one window to the next.
    permutations, strata, covariates, ancestry
        As in `single_marker`.

    Returns
    -------
    AssociationResult
        Its table has a row a window: `snp` (the middle one), `snps`, `statistic`, `df`, `p_value`,
        `p_adjusted`, and the `haplotype` that is most in excess among cases.

    Examples
    --------
    >>> from antloci.epistasis import simulate
    >>> data = simulate.case_control([0.1, 0.2, 0.4], n_snps=50, seed=1)
    >>> data.causal[0] in sliding_window(data.genotypes, "status").table.loc[0, "snps"]
    True
    """
    width, step = check_count("width", width, 1, kernels.MAX_WINDOW), check_count("step", step)
    permutations = check_count("permutations", permutations, 0, MAX_PERMUTATIONS)
    seed = resolve_seed(seed)
    study = _in_map_order(prepare_study(genotypes, status, strata, covariates))
    snps = study.genotypes.snps
    starts = _window_starts(snps, width, step)
    if study.genotypes.phase is None:
        log.info("The calls are not phased, so each window's haplotypes are estimated by EM.")
    scan = Scan(study, starts=starts, width=width, permutations=permutations, seed=seed)
    scan, structure, tests = _run(scan, ancestry, threads, progress)
    columns, window_heights, threshold = judge(
        scan, tests, structure.control, structure.label("Permuting"), threads, progress
    )

    members = starts[:, None] + np.arange(width)
    middle = snps.iloc[starts + (width - 1) // 2]
    alleles = tests["riskiest"][:, None] >> np.arange(width, dtype=np.uint32) & 1
    letters = np.array(spellings(snps), object)[members, alleles]
    about = {
        "haplotype": np.where(tests["df"] > 0, list(map(spell, letters.tolist())), ""),
        "chromosome": middle["chromosome"].array,
        "position": middle["position"].array,
    }
    names = list(map(tuple, snps.index.to_numpy(object)[members].tolist()))
    heights = np.full(len(snps), np.nan)
    for places in members.T:
        heights[places] = np.fmax(heights[places], window_heights)
    return AssociationResult(
        table=_best_first({"snp": middle.index, "snps": names, **columns, **about}, window_heights),
        method="sliding-window",
        study=scan.study,
        structure=structure,
        heights=heights,
        threshold=threshold,
        permutations=permutations,
        seed=seed,
    )
