"""One seed, one result: every part of a job derives its own stream from the seed and its index."""

import secrets

import numpy as np

from antloci.core.checks import check_count
from antloci.core.types import Seed


def resolve_seed(seed: Seed) -> int:
    """Return the whole number that a run uses and records; a fresh one for None."""
    if seed is None:
        return secrets.randbits(31)
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        return int.from_bytes(seed.bytes(4), "little")
    return check_count("seed", seed, 0, 2**64 - 1)


def child_seed(seed: int, *index: int) -> int:
    """Return the seed of the part of a job that `index` names."""
    return int(np.random.SeedSequence(seed, spawn_key=index).generate_state(1, np.uint64)[0])


def stream(seed: int, *index: int) -> np.random.Generator:
    """Return the random stream of the part of a job that `index` names."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=index))
