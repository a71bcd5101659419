"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from antloci.core.checks import check_flag


@contextmanager
def progress_bar(label: str, shown: bool) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done; a negative share leaves the bar as it is."""
    if not check_flag("progress", shown):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(file=sys.stderr), transient=True) as bar:
        task = bar.add_task(escape(label), total=1)
        yield lambda done: bar.update(task, completed=done if done >= 0 else None)
