"""The demo. Each field has a module here, whose `prepare` simulates data with a known answer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from antloci.report.content import Report


@dataclass(frozen=True)
class Part:
    """A command line to run, the answer that was planted, and a test of whether it was found."""

    arguments: list[str]
    planted: str
    found: Callable[[Report], bool]
