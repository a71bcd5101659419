"""Simulated crosses, with QTL of known effect."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from antloci._kernels import qtl as kernels
from antloci.core.checks import (
    check_choice,
    check_count,
    check_flag,
    check_floats,
    check_memory,
    check_number,
)
from antloci.core.errors import InputError
from antloci.core.seeds import resolve_seed, stream
from antloci.core.types import BoolArray, FloatArray, IntArray, Seed
from antloci.data.cross import Cross
from antloci.data.cross.genetic_map import LONGEST_CHROMOSOME, chromosome_spans, find_x, sorted_map
from antloci.data.cross.kinds import AB, MISSING, CrossKind, cross_kind
from antloci.data.cross.x_chromosome import MALE, X_GENOTYPES
from antloci.qtl.genome import MAP_FUNCTIONS, MOST_POSITIONS, chromosome_names


@dataclass(frozen=True)
class QTL:
    """A locus that affects the trait.

    Attributes
    ----------
    additive
        Half the difference between BB and AA. In a backcross, and on the X of an F2, it is the
        whole difference between the two genotypes. A scan estimates it on the same scale.
    dominance
        How far AB lies above the midpoint of AA and BB; only an F2's autosomes show it.
    """

    chromosome: str | int
    position: float
    additive: float = 0.0
    dominance: float = 0.0


@dataclass(frozen=True)
class Epistasis:
    """An effect times the product of two QTL's additive codes. They are counted from 0."""

    first: int
    second: int
    effect: float


def even_map(
    chromosomes: int, length: float = 100.0, spacing: float = 10.0, *, x: bool = False
) -> pd.DataFrame:
    """Return a map with a marker every `spacing` cM. With `x`, the last chromosome is the X.

    Examples
    --------
    >>> even_map(2, 10, 10, x=True).index.tolist()
    ['D1M1', 'D1M2', 'DXM1', 'DXM2']
    """
    count = check_count("chromosomes", chromosomes, 1, 10_000)
    length = check_number("length", length, 0, LONGEST_CHROMOSOME)
    spacing = check_number("spacing", spacing, 0, open=True)
    if count * length > spacing * MOST_POSITIONS:
        raise InputError(f"A spacing of {spacing:g} cM gives over {MOST_POSITIONS:,} markers.")
    positions = np.arange(int(length / spacing + 1e-9) + 1) * spacing
    names = [*map(str, range(1, count)), "X" if check_flag("x", x) else str(count)]
    markers = [f"D{name}M{number + 1}" for name in names for number in range(len(positions))]
    return pd.DataFrame(
        {"chromosome": np.repeat(names, len(positions)), "position": np.tile(positions, count)},
        index=pd.Index(markers, name="marker"),
    )


def simulate_cross(
    map: pd.DataFrame,
    individuals: int,
    kind: str = "f2",
    qtl: Sequence[QTL] = (),
    epistasis: Sequence[Epistasis] = (),
    *,
    residual_sd: float = 1.0,
    missing_rate: float = 0.0,
    error_rate: float = 0.0,
    male_share: float = 0.5,
    reverse_share: float = 0.0,
    map_function: str = "haldane",
    seed: Seed = None,
) -> Cross:
    """Simulate a cross, with one normal phenotype named "trait".

    Parameters
    ----------
    map
        Markers with ``chromosome`` and ``position`` (cM), as from `even_map` or a real cross.
    qtl, epistasis
        The loci that affect the trait, anywhere on the map's chromosomes, and their interactions.
    missing_rate, error_rate
        The shares of calls that are missing, and that are wrong.
    male_share, reverse_share
        The shares of males, and of an F2's progeny from the reverse cross. They matter if the map
        has an X, and then give the phenotypes ``sex`` and ``pgm``.

    Examples
    --------
    >>> simulate_cross(even_map(5), 200, "backcross", [QTL(2, 35.0, additive=0.8)], seed=1)
    Cross: backcross of 200 individuals, with 55 markers on 5 chromosomes and 1 phenotype
    """
    design, markers = cross_kind(kind), sorted_map(map)[0]
    count = check_count("individuals", individuals)
    check_memory("The simulation", 12.0 * count * len(markers), "Use fewer individuals.")
    function = MAP_FUNCTIONS.index(check_choice("map_function", map_function, MAP_FUNCTIONS))
    spans = chromosome_spans(markers)
    homes, (places, additive, dominance) = _checked_loci(qtl, list(spans))
    x_name = find_x(list(spans)) if design.has_x else None
    error_rate = check_number("error_rate", error_rate, 0, 1)
    missing_rate = check_number("missing_rate", missing_rate, 0, 1)

    random = stream(resolve_seed(seed))
    male = random.random(count) < check_number("male_share", male_share, 0, 1)
    reverse = random.random(count) < check_number("reverse_share", reverse_share, 0, 1)
    reverse &= design.name == "f2"
    trait = random.normal(0, check_number("residual_sd", residual_sd, 0), count)
    calls, codes = np.empty((count, len(markers)), np.int8), np.zeros((count, len(homes)))
    for name, span in spans.items():
        here, is_x = np.flatnonzero(homes == name), name == x_name
        loci = np.concatenate([markers["position"].to_numpy()[span], places[here]])
        drawn = draw_states(random, design, loci, count, is_x=is_x, map_function=function)
        seen, causal = np.split(drawn, [span.stop - span.start], axis=1)
        states = kernels.cross_states(design.code, is_x)
        codes[:, here] = additive_codes(design, causal, states)
        if states == 3:
            trait += (causal == AB) @ dominance[here]
        if error_rate:
            wrong = random.random(seen.shape) < error_rate
            seen[wrong] = (seen[wrong] + random.integers(1, states, wrong.sum())) % states
        if is_x and not design.inbred:
            calls[:, span] = X_GENOTYPES[np.where(male, MALE, reverse)[:, None], seen]
        else:
            calls[:, span] = np.array(design.genotypes, np.int8)[seen]
    if missing_rate:
        calls[random.random(calls.shape, np.float32) < missing_rate] = MISSING

    phenotypes = pd.DataFrame({"trait": trait + codes @ additive + _interactions(epistasis, codes)})
    if x_name and not design.inbred:
        phenotypes["sex"] = np.where(male, "male", "female")
        if design.name == "f2":
            phenotypes["pgm"] = reverse.astype(int)
    return Cross(design.name, calls, markers, phenotypes)


def draw_states(
    random: np.random.Generator,
    kind: CrossKind,
    loci: FloatArray,
    individuals: int,
    *,
    is_x: bool = False,
    map_function: int = 0,
) -> IntArray:
    """Return individuals x loci of one chromosome: the B alleles that the F1 parents passed on."""
    order = np.argsort(loci, kind="stable")
    shares = kernels.recombinant_shares(kind.code, is_x, map_function, np.diff(loci[order]))
    gametes = kernels.cross_states(kind.code, is_x) - 1
    # A first "crossover" with a chance of one half picks the parent that a gamete starts from.
    chances = np.append(0.5, shares)[:, None, None]
    switches: BoolArray = random.random((len(loci), gametes, individuals), np.float32) < chances
    for before, after in pairwise(switches):
        after ^= before
    return np.asarray(switches.view(np.int8).sum(axis=1, dtype=np.int8)[np.argsort(order)].T)


def additive_codes(kind: CrossKind, drawn: IntArray, states: int) -> FloatArray:
    """Return the code that a QTL's additive effect multiplies."""
    return (drawn - (states - 1) / 2) * (2.0 if kind.inbred else 1.0)


def _checked_loci(qtl: Sequence[QTL], chromosomes: list[str]) -> tuple[np.ndarray, FloatArray]:
    if not isinstance(qtl, Sequence) or not all(isinstance(locus, QTL) for locus in qtl):
        raise InputError("qtl must be a list of QTL(chromosome, position, additive, dominance).")
    homes = [chromosome_names(str(locus.chromosome), chromosomes)[0] for locus in qtl]
    values = [
        [getattr(locus, key) for locus in qtl] for key in ("position", "additive", "dominance")
    ]
    return np.array(homes, object), check_floats(
        "The QTL's positions and effects", values, (3, None)
    )


def _interactions(epistasis: Sequence[Epistasis], codes: FloatArray) -> FloatArray:
    if not isinstance(epistasis, Sequence) or not all(isinstance(e, Epistasis) for e in epistasis):
        raise InputError("epistasis must be a list of Epistasis(first, second, effect).")
    total = np.zeros(len(codes))
    for pair in epistasis:
        first, second = (
            codes[:, check_count("An epistatic QTL's number", number, 0, codes.shape[1] - 1)]
            for number in (pair.first, pair.second)
        )
        total += check_number("An epistatic effect", pair.effect) * first * second
    return total
