"""Terms by number: first the markers, then the pairs (0, 1), (0, 2), (1, 2), (0, 3) and so on.

A model is a row of terms in rising order, padded with -1.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from antloci.core.errors import InputError, suggestion
from antloci.core.types import IntArray

# A marker's name, or a tuple of two.
Term: TypeAlias = Hashable

MAX_TERMS = 100
MAX_PAIRED_MARKERS = 65_000


def count_terms(n_markers: int, epistasis: bool) -> int:
    if epistasis and n_markers > MAX_PAIRED_MARKERS:
        raise InputError(
            f"Pairs can be formed among at most {MAX_PAIRED_MARKERS:,} markers, not {n_markers:,}. "
            "Thin the map."
        )
    return n_markers * (n_markers + 1) // 2 if epistasis else n_markers


def split_terms(terms: ArrayLike, n_markers: int) -> tuple[IntArray, IntArray]:
    """Return each term's first marker and its second. A marker is both; padding stays -1."""
    numbers = np.asarray(terms, np.int64)
    pairs = numbers - n_markers
    second = ((1 + np.sqrt(1 + 8 * pairs.clip(0))) / 2).astype(np.int64)
    first = pairs - second * (second - 1) // 2
    return np.where(pairs < 0, numbers, first), np.where(pairs < 0, numbers, second)


def name_models(models: IntArray, names: Sequence[Hashable]) -> list[tuple[Term, ...]]:
    firsts, seconds = (markers.tolist() for markers in split_terms(models, len(names)))
    return [
        tuple(
            names[a] if a == b else (names[a], names[b])
            for a, b in zip(*row, strict=True)
            if a >= 0
        )
        for row in zip(firsts, seconds, strict=True)
    ]


def number_terms(terms: Iterable[Term], names: Sequence[Hashable]) -> IntArray:
    """Turn a user's terms into their numbers, in the order given."""
    if isinstance(terms, str) or not np.iterable(terms):
        raise InputError(f"terms must be a list of marker names and pairs of them, not {terms!r}.")
    places = {name: place for place, name in enumerate(names)}
    numbers = []
    for term in terms:
        paired = isinstance(term, tuple | list)
        members = list(term) if isinstance(term, tuple | list) else [term]
        for member in members:
            if not isinstance(member, Hashable) or member not in places:
                raise InputError(f"There is no marker {member!r}. {suggestion(member, names)}")
        markers = sorted({places[member] for member in members})
        if paired and not len(markers) == len(members) == 2:
            raise InputError(f"A pair must name two different markers, not {term!r}.")
        count_terms(len(names), paired)
        a, b = markers[0], markers[-1]
        numbers.append(len(names) + b * (b - 1) // 2 + a if paired else a)
    if len(numbers) > MAX_TERMS:
        raise InputError(f"A model can have at most {MAX_TERMS} terms, not {len(numbers):,}.")
    return np.array(numbers, np.int32)


def without_each(model: IntArray) -> IntArray:
    """Return a model for each term of this one, with that term left out."""
    places = np.arange(len(model))
    kept = places + (places >= places[model >= 0, None])
    return np.append(model, [-1]).astype(np.int32)[kept]


def term_markers(term: Term) -> tuple[Hashable, ...]:
    return term if isinstance(term, tuple) else (term,)


def term_text(term: Term) -> str:
    return " x ".join(map(str, term_markers(term)))
