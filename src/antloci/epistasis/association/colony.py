"""The two-layer colony."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from antloci._kernels import association as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_choice, check_count
from antloci.core.errors import InputError, counted
from antloci.core.parallel import map_tasks
from antloci.core.permutation import max_t_p_values, permutation_orders
from antloci.core.seeds import child_seed, resolve_seed
from antloci.core.threads import kernel_context
from antloci.core.types import AnyArray, FloatArray, IntArray, Seed
from antloci.data.genotypes import GenotypeData, Genotypes
from antloci.epistasis.association.alleles import (
    BINARY,
    Allele,
    chromosome_copies,
    counting,
    recoded,
)
from antloci.epistasis.association.outcome import Outcome, graded_outcome
from antloci.epistasis.association.result import AssociationResult
from antloci.epistasis.association.significance import MAX_PERMUTATIONS, permutation_threshold
from antloci.epistasis.association.structure import allow_for_ancestry
from antloci.epistasis.study import SampleValues, prepare_study
from antloci.search.colony import AntColony

CODINGS = ("genotype", "dominant", "recessive", "haplotype")
EVALUATIONS = 5 * 10**6
PUBLISHED_ITERATIONS = 100
PUBLISHED_VISITS = 100  # to each SNP, on average
RUNS_PER_TASK = 4


class Layers(NamedTuple):
    """One run of a colony: both layers by SNP, partners padded with -1, and the share it saw."""

    score: FloatArray
    pheromone: FloatArray
    partners: IntArray
    covered: float


@dataclass(frozen=True, eq=False)
class _Colonies:
    """Run 0 is on the data, and each later run on a permutation.

    Attributes
    ----------
    observations, owner
        Coded samples, or haplotypes; and the sample that each belongs to.
    tiles
        The default's copy of the observations; None for the published form.
    risk_levels
        The exchangeable groups, pooled where their shares of cases are equal. Accuracy treats such
        groups alike, so a thousand matched pairs cost no more than one stratum.
    """

    observations: Genotypes
    owner: IntArray
    levels: int
    has_missing: bool
    tiles: AnyArray | None
    outcome: Outcome
    exchangeable: IntArray
    risk_levels: IntArray
    size: int
    evaluations: int
    runs: int
    seed: int

    def run(self, context: Context, number: int) -> Layers:
        samples = self.owner
        if number:
            order = permutation_orders(self.exchangeable, self.seed, range(number - 1, number))
            samples = order[0][samples]
        outcome, seed = self.outcome.take(samples), child_seed(self.seed, number, 1)
        if self.tiles is None:
            return self._run_published(context, outcome.status, seed)
        score, pheromone, partners, covered = kernels.find_gains(
            context,
            self.observations,
            self.tiles,
            self.levels,
            self.has_missing,
            outcome,
            self.size,
            self.evaluations,
            seed,
        )
        return Layers(score / math.log(10), pheromone, partners, covered)

    def _run_published(self, context: Context, status: IntArray, seed: int) -> Layers:
        n_snps = self.observations.n_snps
        groups = (2 * self.risk_levels[self.owner] + status).astype(np.int32)
        accuracy = kernels.Accuracy(context, self.observations, groups, self.size)
        alone = accuracy.score(np.arange(n_snps, dtype=np.int32)[:, None])
        ants = -(-self.evaluations // PUBLISHED_ITERATIONS)
        colony = AntColony(
            n_snps, self.size, ants, alone.clip(1e-3), alpha2=1, deposit="published", floor=0
        )
        found = colony.search(context, accuracy, PUBLISHED_ITERATIONS, seed)
        covered = -math.expm1(-found["evaluations"] / math.comb(n_snps, self.size))
        no_partners = np.empty((n_snps, 0), np.int32)
        return Layers(found["mean_score"], found["pheromone"], no_partners, covered)


def _run_task(colonies: _Colonies, task: int, context: Context) -> tuple[AnyArray, ...]:
    """Return the layers of the data for task 0, and then the best score of each permutation."""
    if task == 0:
        return tuple(map(np.asarray, colonies.run(context, 0)))
    first = 1 + (task - 1) * RUNS_PER_TASK
    numbers = range(first, min(first + RUNS_PER_TASK, colonies.runs))
    return (np.array([np.nanmax(colonies.run(context, number).score) for number in numbers]),)


def _coded(genotypes: Genotypes, coding: str) -> Genotypes:
    if coding == "haplotype":
        return chromosome_copies(genotypes)
    return recoded(genotypes, BINARY[coding]) if coding in BINARY else genotypes


def colony_association(
    genotypes: GenotypeData,
    status: SampleValues,
    size: int = 2,
    coding: str = "genotype",
    permutations: int = 100,
    method: str = "auto",
    *,
    strata: SampleValues | None = None,
    covariates: SampleValues | None = None,
    ancestry: bool = True,
    allele: Allele = "counted",
    evaluations: int | None = None,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> AssociationResult:
    """Find the SNPs that go with case status, alone or only together with others.

    Ants choose sets of SNPs by pheromone, and score them by logistic regression on their genotype
    combinations. A second layer keeps each SNP's score. The whole search is redone on each
    permutation, and the best scores there give family-wise p-values.

    Parameters
    ----------
    size
        SNPs in a set, from 1 to 5. The default method also tries every smaller size.
    coding
        "genotype", "dominant" or "recessive" for the counted allele, or "haplotype", which needs
        phased data and takes each haplotype as an observation.
    permutations
        At least 20 are needed for a p-value below 0.05. With 0 there are only scores.
    method
        With "auto", a SNP's score is the most that it adds to a set, as -log10 of a p-value that
        is charged for the choice of partners; so a strong SNP lends nothing to others. With
        "published", it is the mean of ``accuracy ** (1 - accuracy)`` over the sets that held it.
    strata, covariates, ancestry, allele
        As in `single_marker`.
    evaluations
        About how many sets to try in each run. "auto" tries up to 5 million of each size, which
        is every pair of 3,000 SNPs; "published" visits each SNP about 100 times.

    Returns
    -------
    AssociationResult
        Its table has `snp`, `score`, `pheromone` and `p_adjusted`, and by default `partners`, the
        rest of the set that gave the score.

    Examples
    --------
    >>> from antloci.epistasis import simulate
    >>> data = simulate.case_control(simulate.xor(), n_snps=50, seed=1)
    >>> result = colony_association(data.genotypes, "status", seed=1)
    >>> set(result.table["snp"][:2]) == set(data.causal)
    True
    """
    size = check_count("size", size, 1, kernels.MAX_SET)
    check_choice("coding", coding, CODINGS)
    permutations = check_count("permutations", permutations, 0, MAX_PERMUTATIONS)
    is_published = check_choice("method", method, ("auto", "published")) == "published"
    if evaluations is not None:
        evaluations = check_count("evaluations", evaluations, 1, 10**10)
    seed = resolve_seed(seed)
    study = prepare_study(genotypes, status, strata, covariates)
    study = replace(study, genotypes=counting(study.genotypes, allele))
    n_snps = study.genotypes.n_snps
    if size > n_snps:
        raise InputError(f"size is {size}, but only {counted(n_snps, 'SNP')} can be tested.")

    # The published score is an accuracy, which no factor corrects.
    study, structure = allow_for_ancestry(study, ancestry, threads, families=not is_published)
    observations = _coded(study.genotypes, coding)
    usual = max(10_000, PUBLISHED_VISITS * n_snps // size) if is_published else EVALUATIONS
    risks = np.bincount(study.exchangeable, study.status) / np.bincount(study.exchangeable)
    risk_levels = pd.factorize(risks)[0][study.exchangeable]
    is_pooled = is_published and risk_levels.max() < study.exchangeable.max()
    with kernel_context(threads) as context:
        colonies = _Colonies(
            observations,
            owner=np.arange(len(observations)) % len(study.status),
            levels=3 if coding == "genotype" else 2,
            has_missing=bool(observations.counts()[:, 3].any()),
            tiles=None if is_published else kernels.make_tiles(context, observations),
            outcome=graded_outcome(context, study, study.status),
            exchangeable=study.exchangeable,
            risk_levels=risk_levels,
            size=size,
            evaluations=evaluations or usual,
            runs=1 + permutations,
            seed=seed,
        )
    count = 1 + -(-permutations // RUNS_PER_TASK)
    (score, pheromone, partners, covered), *permuted = map_tasks(
        _run_task,
        colonies,
        count,
        threads=threads,
        progress=progress,
        label=structure.label("Ants, in pooled strata" if is_pooled else "Ants"),
        threaded=False,
        resumable=True,
    )
    maxima = np.concatenate([np.empty(0), *(block for (block,) in permuted)])
    score = score / structure.control
    # A SNP that no ant visited has no score, and no evidence.
    adjusted = max_t_p_values(np.nan_to_num(score), maxima) if permutations else np.nan

    snps = study.genotypes.snps
    table = pd.DataFrame(
        {"snp": snps.index, "score": score, "pheromone": pheromone, "p_adjusted": adjusted}
    )
    if not is_published:
        names = snps.index.tolist()
        table["partners"] = [tuple(names[i] for i in row if i >= 0) for row in partners.tolist()]
    table["chromosome"], table["position"] = snps["chromosome"].array, snps["position"].array
    return AssociationResult(
        table=table.sort_values("score", ascending=False, kind="stable", ignore_index=True),
        method=method,
        study=study,
        structure=structure,
        heights=score,
        threshold=permutation_threshold(maxima),
        permutations=permutations,
        seed=seed,
        share_searched=float(covered),
    )
