"""Genotype probabilities by iterative peeling."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from antloci._kernels import pedigree as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_memory, check_number, check_optional_count
from antloci.core.errors import counted
from antloci.core.parallel import map_tasks
from antloci.core.types import AnyArray, FilePath, FloatArray
from antloci.data.genotypes import GenotypeData
from antloci.data.pedigree import PedigreeData
from antloci.pedigree.conflicts import ConflictList, conflict_rows
from antloci.pedigree.dosage_files import dosage_writer
from antloci.pedigree.herd import Block, Herd, join_herd
from antloci.pedigree.inferred import Gathering, InferredGenotypes
from antloci.pedigree.plots import animal_groups

log = logging.getLogger(__name__)

ERROR_RATE = 1e-4


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PeelResult(InferredGenotypes):
    """Genotype probabilities from peeling. `loci` also says which loci converged.

    Attributes
    ----------
    converged
        Whether every locus did.
    out
        The file that the dosages went to, if any.
    """

    converged: bool
    out: Path | None

    @property
    def frequency(self) -> FloatArray:
        """Each locus's counted allele in founders, as given or estimated."""
        return self.loci["frequency"].to_numpy(np.float64)

    def summary(self) -> str:
        linked, unsettled = int(self.loci["linked"].sum()), int((~self.loci["converged"]).sum())
        text = (
            f"Peeled {counted(len(self.ids), 'animal')} at "
            + counted(len(self.loci), "locus", "loci")
            + (f", {linked:,} of them along a map." if linked else ", each by itself.")
        )
        calls, reliability = self.table["calls"], self.table["reliability"]
        for words, group in animal_groups(calls, len(self.loci)).items():
            if group.any():
                text += (
                    f" Mean reliability is {reliability[group].mean():.2f} in "
                    f"{counted(int(group.sum()), 'animal')} {words}."
                )
        if conflicts := int(self.loci["conflicts"].sum()):
            text += f" {counted(conflicts, 'call breaks', 'calls break')} Mendel's rules."
        if unsettled:
            text += f" {counted(unsettled, 'locus', 'loci')} did not converge."
        return text


@dataclass(frozen=True)
class _Job:
    herd: Herd
    blocks: list[Block]
    error_rate: float
    tolerance: float
    max_iterations: int


def _peel_block(job: _Job, index: int, context: Context) -> tuple[AnyArray, ...]:
    block = job.blocks[index]
    links, observed = job.herd.inputs(block)
    is_conflict = kernels.deduce(context, links, observed, True)[1]
    probabilities, *by_locus = kernels.peel(
        context,
        links,
        observed,
        job.herd.frequency(block),
        block.position,
        job.error_rate,
        job.tolerance,
        job.max_iterations,
    )
    return (
        np.ascontiguousarray(probabilities[:, block.kept]),
        conflict_rows(job.herd, block, observed[1], is_conflict),
        *(values[block.kept] for values in by_locus),
    )


def peel(
    ped: PedigreeData,
    genotypes: GenotypeData,
    frequency: ArrayLike | None = None,
    error_rate: float = ERROR_RATE,
    map: pd.DataFrame | Literal[False] | None = None,
    *,
    out: FilePath | None = None,
    x_chromosome: str | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> PeelResult:
    """Infer every animal's genotypes from those of its relatives.

    Parameters
    ----------
    genotypes
        Joined to the pedigree by id. An array has a row for each of ``ped.ids``, -1 where missing.
    frequency
        Of the counted allele in founders: one number, or one for each locus. By default, estimated.
    error_rate
        The chance that a call is wrong.
    map
        The columns chromosome and position (cM), a row a locus. By default the genotypes' own.
        Loci without a place are unlinked, and False makes them all so.
    out
        Stream the dosages to this file, block by block, and keep none in memory: a .csv table with
        a row a locus, or a .vcf file. Either name may end in .gz.
    x_chromosome
        The chromosome that follows sex, if it is not called X or Z.
    tolerance, max_iterations
        Stop when an iteration moves no probability by more than 1e-5, or after 300. Along a map,
        when the mean move is under 5e-4, or after 60.

    Examples
    --------
    >>> ped = pd.DataFrame({"id": ["calf"], "sire": ["bull"], "dam": ["cow"]})
    >>> result = peel(ped, pd.DataFrame([0, 1], index=["bull", "calf"]), frequency=0.5)
    >>> round(float(result.dosage[result.ids.get_loc("cow"), 0]), 2)
    1.5
    """
    error_rate = check_number("error_rate", error_rate, 0, 0.5)
    limit = 0.0 if tolerance is None else check_number("tolerance", tolerance, 0, 1, open=True)
    most = check_optional_count("max_iterations", max_iterations)
    herd = join_herd(ped, genotypes, map, x_chromosome, frequency)
    job = _Job(herd, herd.blocks(linked=True, kept=out is None), error_rate, limit, most)
    largest = max(len(block.loci) for block in job.blocks) * len(herd.ped)
    check_memory("Peeling", 24 * largest, "Trim the pedigree to the animals that matter.")
    gathered = Gathering(herd, out is None, "Stream them to a file with out.")
    conflicts, n_loci = ConflictList(herd), len(herd.loci)
    used, iterations = np.empty(n_loci), np.empty(n_loci, np.int32)
    converged, linked = np.empty(n_loci, bool), np.empty(n_loci, bool)
    with dosage_writer(out, herd, threads) as write:
        parts = map_tasks(
            _peel_block, job, len(job.blocks), threads=threads, progress=progress, label="Peeling"
        )
        for block, (probabilities, rows, *by_locus) in zip(job.blocks, parts, strict=True):
            loci = block.loci[block.kept]
            used[loci], iterations[loci], converged[loci], linked[loci] = by_locus
            if block.position is not None and len(block.loci) > 1 and not linked[loci[0]]:
                log.warning(
                    "Peeled %s of chromosome %s as unlinked, since inheritance there contradicts "
                    "the map. Check the map's order and units, and the pedigree.",
                    counted(len(loci), "locus", "loci"),
                    herd.loci["chromosome"].iloc[loci[0]],
                )
            gathered.add(block, probabilities, used[loci])
            conflicts.add(rows)
            write(block, probabilities, used[loci])
    if not converged.all():
        log.warning(
            "%s did not converge, and their probabilities are less sure. Raise max_iterations.",
            counted(int((~converged).sum()), "locus", "loci"),
        )
    return PeelResult(
        table=gathered.table(conflicts=conflicts.by_animal),
        ids=herd.ped.ids,
        loci=herd.locus_table().assign(
            frequency=used,
            linked=linked,
            iterations=iterations,
            converged=converged,
            conflicts=conflicts.by_locus,
        ),
        stored=gathered.stored,
        conflicts=conflicts.table(),
        converged=bool(converged.all()),
        out=None if out is None else Path(out),
    )
