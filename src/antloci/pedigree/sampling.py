"""Genotype probabilities by sampling."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from antloci._kernels import pedigree as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_choice, check_count
from antloci.core.errors import counted
from antloci.core.parallel import map_tasks
from antloci.core.seeds import child_seed, resolve_seed
from antloci.core.types import AnyArray, FloatArray, IntArray, Seed
from antloci.data.genotypes import GenotypeData
from antloci.data.pedigree import PedigreeData
from antloci.pedigree.conflicts import ConflictList, conflict_rows
from antloci.pedigree.herd import Block, Herd, join_herd
from antloci.pedigree.inferred import Gathering, InferredGenotypes
from antloci.pedigree.peeling import ERROR_RATE

MOST_DRAWS = 2**24


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SampleResult(InferredGenotypes):
    """Genotype probabilities, as averages over the draws."""

    method: str
    draws: int
    seed: int

    def summary(self) -> str:
        return (
            f"{counted(self.draws, 'draw')} of the {self.method} sampler give "
            f"{counted(len(self.ids), 'animal')} a mean reliability of "
            f"{self.table['reliability'].mean():.2f}."
        )


@dataclass(frozen=True)
class _Job:
    herd: Herd
    blocks: list[Block]
    gibbs: bool
    draws: int
    burn_in: int
    seed: int


def _sample_block(job: _Job, index: int, context: Context) -> tuple[AnyArray, FloatArray, IntArray]:
    block = job.blocks[index]
    links, observed = job.herd.inputs(block)
    if (frequency := job.herd.frequency(block)) is None:
        frequency = kernels.peel(context, links, observed, None, None, ERROR_RATE, 1.0, 0)[1]
    seed = child_seed(job.seed, index)
    probabilities = kernels.sample(
        context, links, observed, frequency, job.gibbs, job.draws, job.burn_in, seed
    )
    is_conflict = kernels.deduce(context, links, observed, True)[1]
    return probabilities, frequency, conflict_rows(job.herd, block, observed[1], is_conflict)


def sample_alleles(
    ped: PedigreeData,
    genotypes: GenotypeData,
    method: str = "gibbs",
    frequency: ArrayLike | None = None,
    *,
    draws: int = 2048,
    burn_in: int = 200,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> SampleResult:
    """Estimate genotype probabilities at unlinked autosomal loci by sampling.

    Calls are taken as true, except on both sides of a Mendelian conflict.

    Parameters
    ----------
    method
        "gibbs" samples the posterior, which it approaches also where the pedigree has loops.
        "published" is the paper's sampler: it drops genes around the deduced alleles, and so learns
        nothing else from descendants.
    frequency
        Of the counted allele in founders: one number, or one for each locus. By default, estimated.
    draws, burn_in
        Sweeps that are kept, and that Gibbs discards first. The published sampler rounds its
        independent draws up to a multiple of 256.

    Examples
    --------
    >>> import pandas as pd
    >>> ped = pd.DataFrame({"id": ["calf"], "sire": ["bull"], "dam": ["cow"]})
    >>> calls = pd.DataFrame([2, 1], index=["bull", "cow"])
    >>> sample_alleles(ped, calls, seed=1).probabilities[2, 0].tolist()
    [0.0, 0.5, 0.5]
    """
    check_choice("method", method, ("gibbs", "published"))
    draws, seed = check_count("draws", draws, high=MOST_DRAWS), resolve_seed(seed)
    burn_in = check_count("burn_in", burn_in, 0, MOST_DRAWS)
    herd = join_herd(ped, genotypes, frequency=frequency)
    herd = herd.without(
        herd.loci["on_x"].to_numpy(), "on X, which peel handles and the samplers do not"
    )
    job = _Job(herd, herd.blocks(), method == "gibbs", draws, burn_in, seed)
    gathered, conflicts = Gathering(herd, True, "Take fewer loci at a time."), ConflictList(herd)
    used = np.empty(len(herd.loci))
    parts = map_tasks(_sample_block, job, len(job.blocks), threads=threads, progress=progress)
    for block, (probabilities, founders, rows) in zip(job.blocks, parts, strict=True):
        used[block.loci] = founders
        gathered.add(block, probabilities, founders)
        conflicts.add(rows)
    return SampleResult(
        table=gathered.table(conflicts=conflicts.by_animal),
        ids=herd.ped.ids,
        loci=herd.locus_table().assign(frequency=used),
        stored=gathered.stored,
        conflicts=conflicts.table(),
        method=method,
        draws=draws,
        seed=seed,
    )
