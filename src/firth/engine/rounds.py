"""Rounds of tasks on a pool of threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, Self, TypeVar

from joblib import cpu_count

from firth.engine.checkpoints import Checkpoints
from firth.engine.progress import progress_bar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Engine:
    """The threads, the progress display and the checkpoints of one piece of work. Use it in a `with` block.

    `n_jobs` counts as in scikit-learn: -1 is every core, -2 all but one, and None is one thread.
    """

    def __init__(
        self, n_jobs: int | None = -1, *, verbose: bool = False, checkpoints: Checkpoints | None = None
    ) -> None:
        n_jobs = n_jobs or 1
        self.n_threads = n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs)
        self._verbose, self._checkpoints = verbose, checkpoints
        self._pool = ThreadPoolExecutor(self.n_threads, thread_name_prefix="firth")
        self._displays = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Not waiting lets Ctrl-C answer at once, however long the running tasks are.
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._displays.close()

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """One round: `task` of each item, in the items' order. No task may write what another reads."""
        waiting = deque(enumerate(items))
        results: list[Any] = [None] * len(waiting)

        # One future for each thread, not for each task: a round can be as short as a millisecond.
        def work() -> None:
            while True:
                try:
                    number, item = waiting.popleft()
                except IndexError:
                    return
                results[number] = task(item)

        try:
            for worker in [self._pool.submit(work) for _ in range(min(self.n_threads, len(waiting)))]:
                worker.result()
        finally:
            waiting.clear()
        return results

    def passes(self, n_passes: int, label: str, *state: Any) -> Iterator[int]:
        """Count the passes from 1, with progress. A fit that has converged breaks out of the loop.

        `state` is all that a pass hands to the next: arrays that change in place, and objects that list what changes
        in `carried`. A resumed fit has it put back, and starts at a later pass.
        """

        def numbers(first: int) -> Iterator[int]:
            if not self._verbose:
                return iter(range(first, n_passes + 1))
            self._displays.close()
            return self._displays.enter_context(progress_bar(first, n_passes, label))

        return self._checkpoints.passes(numbers, state) if self._checkpoints and state else numbers(1)
