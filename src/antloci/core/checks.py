"""Checks of arguments. Each returns the value in the form that the kernels take."""

import math
import numbers
import os
import resource
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import numpy as np

from antloci.core.errors import InputError, suggestion
from antloci.core.types import FloatArray

MAX_COUNT = 2**31 - 1


def check_count(name: str, value: object, low: int = 1, high: int = MAX_COUNT) -> int:
    """Accept a whole number from `low` to `high`, also when it is written as 1e6."""
    if (
        isinstance(value, int | float | np.integer | np.floating)
        and not isinstance(value, bool)
        and low <= value <= high
        and value == int(value)
    ):
        return int(value)
    raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")


def check_optional_count(name: str, value: object, high: int = MAX_COUNT) -> int:
    """Accept a count or None, which becomes the 0 that the C library takes for "not set"."""
    return 0 if value is None else check_count(name, value, high=high)


def check_number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, *, open: bool = False
) -> float:
    """Accept a finite number from `low` to `high`; with `open`, strictly between them."""
    number = float(value) if isinstance(value, numbers.Real) else math.nan
    if math.isfinite(number) and (low < number < high if open else low <= number <= high):
        return number
    span = f"strictly between {low:g} and {high:g}" if open else f"from {low:g} to {high:g}"
    raise InputError(f"{name} must be a finite number {span}, not {value!r}.")


def check_flag(name: str, value: object) -> bool:
    """Accept True or False, also as 1 or 0. Text is refused, since "no" would count as true."""
    if isinstance(value, int | np.integer | np.bool_) and value in (0, 1):
        return bool(value)
    raise InputError(f"{name} must be True or False, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Accept one of `choices`."""
    if isinstance(value, str) and value in choices:
        return value
    raise InputError(f"{name} cannot be {value!r}. {suggestion(value, choices)}")


def check_floats(
    name: str,
    values: object,
    shape: tuple[int | None, ...],
    *,
    low: float = -math.inf,
    allow_nan: bool = False,
) -> FloatArray:
    """Accept a finite array of `shape`, where None is any length, and make it contiguous."""
    try:
        if np.iscomplexobj(values):  # type: ignore[arg-type]
            raise TypeError("complex values")
        array = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers ({error}).") from None
    if array.ndim != len(shape) or any(
        wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    ):
        expected = " x ".join("any" if length is None else str(length) for length in shape)
        raise InputError(f"{name} must have the shape {expected}, not {array.shape}.")
    if np.isinf(array).any() if allow_nan else not np.isfinite(array).all():
        raise InputError(f"{name} must be finite{'' if allow_nan else ', with no missing values'}.")
    if low > -math.inf and (array < low).any():
        raise InputError(f"{name} must not be below {low:g}.")
    return array


def memory_limit() -> int:
    """Return the bytes that this process may use: the machine's, a container's or a ulimit."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) > 0:
        limits.append(address_space)
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)


def check_memory(job: str, size: float, cure: str) -> None:
    """Refuse at once a job that needs `size` bytes, if that cannot fit."""
    if size > 2**26 and size > (limit := memory_limit()):
        raise InputError(
            f"{job} would need {size / 1e9:,.1f} GB of memory, "
            f"and there is {limit / 1e9:,.1f} GB. {cure}"
        )
