"""The error for bad input, and phrases that make its messages helpful."""

import difflib
from collections.abc import Iterable

from antloci._kernels.base import InputError

__all__ = ["InputError", "counted", "listing", "suggestion"]


def listing(names: Iterable[object], most: int = 6) -> str:
    """List the first few names, and count the rest."""
    texts = [str(name) for name in names]
    shown = ", ".join(texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def suggestion(wrong: object, choices: Iterable[object]) -> str:
    """Return a sentence that offers the nearest choice, or else lists them."""
    by_lower_case = {str(choice).lower(): str(choice) for choice in choices}
    if not by_lower_case:
        return "There are none to choose from."
    near = difflib.get_close_matches(str(wrong).lower(), by_lower_case, n=1)
    if near:
        return f"Did you mean {by_lower_case[near[0]]!r}?"
    return f"Choose from: {listing(by_lower_case.values(), 12)}."


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return, for example, "1 SNP" or "2,000 SNPs"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
