"""`scan`: one QTL at a time, along the genome."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from antloci._kernels import qtl as kernels
from antloci._kernels.base import Context
from antloci.core.checks import check_choice, check_count, check_memory
from antloci.core.errors import InputError, listing
from antloci.core.parallel import map_tasks
from antloci.core.seeds import resolve_seed
from antloci.core.types import FloatArray, Seed
from antloci.data.cross import Cross
from antloci.qtl.genome import Chromosome, Genome, lay_out
from antloci.qtl.scan_result import ScanResult, TraitScan
from antloci.qtl.terms import Terms, chromosome_terms
from antloci.qtl.thresholds import NullMaxima, part_permutations, x_share
from antloci.qtl.traits import Sample, align, trait_values

log = logging.getLogger(__name__)

MOST_PERMUTATIONS = 10_000_000
BATCH_CELLS = 3_000_000  # probabilities held at a time: 24 MB
SCANS_PER_TASK = {"regression": 65_536, "iterative": 256}


@dataclass(frozen=True, eq=False)
class Piece:
    """A task: some traits of one sample, on some chromosomes, for some permutations."""

    sample: Sample
    terms: Terms
    traits: slice
    chromosomes: list[Chromosome]
    permutations: range


def scan(
    cross: Cross,
    trait: object,
    method: str = "hk",
    step: float = 1.0,
    error_rate: float = 1e-4,
    covariates: object = None,
    permutations: int = 1000,
    strata: object = "auto",
    *,
    model: str = "auto",
    interacting: object = None,
    map_function: str = "haldane",
    chromosomes: object = None,
    seed: Seed = None,
    threads: int | None = None,
    progress: bool = False,
) -> ScanResult:
    """Test each position of the genome for a QTL, with thresholds from permutations.

    Parameters
    ----------
    trait
        A phenotype's name or a list of names; a Series or DataFrame, joined by id; or an array in
        the individuals' order. Each trait uses the individuals that have it.
    method
        "hk" for Haley-Knott regression, or "em" for maximum likelihood.
    step
        The cM between the positions that are tested besides the markers; 0 tests markers only.
    error_rate, map_function
        The chance that a call is wrong, and "haldane" or "kosambi".
    covariates, interacting
        Given as `trait` is; a marker's name serves too. The QTL's effect may vary with those that
        are `interacting`, which are also additive covariates.
    permutations
        The number for the autosomes. The X gets more, since its threshold is more extreme.
    strata
        Groups to permute within. "auto" groups individuals that have a like number of typed
        markers, which keeps thresholds right after selective genotyping. None makes one group.
    model
        "normal", "binary" (logistic), or "auto": binary for a trait with just two values.
    chromosomes
        The chromosomes to scan; by default all.

    Examples
    --------
    >>> from antloci import qtl
    >>> cross = qtl.simulate_cross(qtl.even_map(5), 300, "f2", [qtl.QTL(3, 40, 0.6)], seed=1)
    >>> qtl.scan(cross, "trait", seed=1).peaks()["chromosome"].tolist()
    ['3']
    """
    em = check_choice("method", method, ("hk", "em")) == "em"
    check_choice("model", model, ("auto", "normal", "binary"))
    count = check_count("permutations", permutations, 0, MOST_PERMUTATIONS)
    genome = lay_out(cross, step, error_rate, map_function, chromosomes)
    names, values = trait_values(cross, trait)
    spans, share, seed = genome.spans(), x_share(genome), resolve_seed(seed)
    shares = {is_x: part for is_x, part in ((False, 1 - share), (True, share)) if part}
    counts = {is_x: part_permutations(count, part) for is_x, part in shares.items()}
    positions = sum(map(len, genome.chromosomes))
    size = len(names) * (40.0 * positions + 8.0 * sum(counts.values()))
    check_memory("The scan's results", size, "Scan fewer traits at a time, or use a larger step.")

    scans: dict[str, TraitScan] = {}
    pieces: list[Piece] = []
    for whole in align(cross, names, values, covariates, interacting, strata):
        for sample, binary in _by_model(whole, model):
            terms = {}
            for is_x in shares:
                part = [c for c in genome.chromosomes if c.is_x == is_x]
                terms[is_x] = chromosome_terms(genome, sample, part[0].sex_linked, em, binary)
                terms[is_x].check_size((part[0].states - 1) * (1 + len(terms[is_x].modifiers)))
                pieces += _pieces(sample, terms[is_x], part, counts[is_x])
            for name, row in zip(sample.names, sample.traits, strict=True):
                nulls = {x: NullMaxima(np.zeros(counts[x]), shares[x]) for x in shares}
                scans[name] = TraitScan(name, sample.rows, row, terms, np.empty(positions), nulls)

    parts = map_tasks(
        _scan_piece,
        (genome, pieces, seed),
        len(pieces),
        threads=threads,
        progress=progress,
        label="Scanning",
        blas=count > 0,
        resumable=count > 0,
    )
    for piece, (lods, maxima) in zip(pieces, parts, strict=True):
        places = np.r_[tuple(spans[chromosome.name] for chromosome in piece.chromosomes)]
        indices = piece.permutations
        for name, lod, highest in zip(piece.sample.names[piece.traits], lods, maxima, strict=True):
            if indices.start == 0:
                scans[name].lod[places] = lod
            kept = scans[name].nulls[piece.chromosomes[0].is_x].maxima[indices.start : indices.stop]
            np.maximum(kept, highest, out=kept)
    ordered = [scans[name] for name in names if name in scans]
    return ScanResult.of(genome, ordered, len(names) > 1, seed)


def _by_model(sample: Sample, model: str) -> Iterator[tuple[Sample, bool]]:
    """Part the binary traits, as 0 and 1, from the normal ones."""
    high = sample.traits == sample.traits.max(axis=1, keepdims=True)
    two_valued = (high | (sample.traits == sample.traits.min(axis=1, keepdims=True))).all(axis=1)
    names = np.array(sample.names, object)
    if model == "binary" and not two_valued.all():
        raise InputError(f"{listing(names[~two_valued])}: a binary trait must have two values.")
    binary = two_valued & (model != "normal")
    if model == "auto" and binary.any():
        log.info("Fitting a logistic model to %s, with two values.", listing(names[binary]))
    for chosen, values, is_binary in ((~binary, sample.traits, False), (binary, high, True)):
        if chosen.any():
            traits = values[chosen].astype(np.float64, copy=False)
            yield replace(sample, names=tuple(names[chosen]), traits=traits), is_binary


def _pieces(
    sample: Sample, terms: Terms, chromosomes: list[Chromosome], permutations: int
) -> Iterator[Piece]:
    batches: list[list[Chromosome]] = []
    cells = BATCH_CELLS
    for chromosome in chromosomes:
        size = len(chromosome) * chromosome.states * len(sample.rows)
        if cells + size > BATCH_CELLS:
            batches.append([])
            cells = 0
        batches[-1].append(chromosome)
        cells += size
    scans = SCANS_PER_TASK["iterative" if terms.em or terms.binary else "regression"]
    together = max(1, scans // max(16, permutations))
    for batch in batches:
        for trait in range(0, len(sample.names), together):
            for first in range(0, max(1, permutations), scans):
                indices = range(first, min(first + scans, permutations))
                yield Piece(sample, terms, slice(trait, trait + together), batch, indices)


def _scan_piece(
    shared: tuple[Genome, list[Piece], int], index: int, context: Context
) -> tuple[FloatArray, FloatArray]:
    genome, pieces, seed = shared
    piece = pieces[index]
    terms, traits, indices = piece.terms, piece.sample.traits[piece.traits], piece.permutations
    model = terms.model(genome.probabilities(piece.chromosomes, context, piece.sample.rows))
    lods, maxima = kernels.scan(
        context, model, traits, indices, seed, terms.strata, observed=indices.start == 0
    )
    extra = terms.extra_lod(traits, context)
    return lods + extra, maxima + extra
