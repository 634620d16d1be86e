"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar(first: int, n_passes: int, label: str) -> Iterator[Iterator[int]]:
    """Yield the numbers `first` to `n_passes`, showing each as it is done."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _logged(console, first, n_passes, label)
        return
    columns = TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        yield iter(bar.track(range(first, n_passes + 1), n_passes, completed=first - 1))


def _logged(console: Console, first: int, n_passes: int, label: str) -> Iterator[int]:
    due = time.monotonic()
    for number in range(first, n_passes + 1):
        if time.monotonic() >= due:
            console.out(f"{label}: pass {number:,} of at most {n_passes:,}", highlight=False)
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
        yield number
