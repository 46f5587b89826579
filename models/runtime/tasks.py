"""Handing the tasks of one large count or proof to workers as they come free."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from queue import PriorityQueue, SimpleQueue
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Flag = NDArray[np.uint8]
"""One byte that turns 1 when work should stop. Kernels read it with `models.kernels.loops.stopped`."""
MARGIN_BYTES = 128
"""Two cache lines, as processors fetch them in pairs."""


def apart(array: Any) -> NDArray[Any]:
    """A copy that shares no cache line. Small arrays lie side by side, so one thread would slow another."""
    margin = MARGIN_BYTES // array.itemsize
    copy = np.empty(array.size + 2 * margin, array.dtype)[margin:-margin].reshape(array.shape)
    copy[...] = array
    return copy


def new_flag() -> Flag:
    return apart(np.zeros(1, dtype=np.uint8))


@dataclass(frozen=True)
class TaskResult:
    figures: tuple[int, ...] = ()
    """Python integers of any size: counts, a best value, a node total."""
    rows: NDArray[Any] | None = None
    """Placements, or any other array of numbers."""
    finished: bool = True
    """False if the stop flag cut the task short. Such a result is passed on but never stored."""


TaskFunction = Callable[[Any, Any, Flag], TaskResult]
"""`function(shared, task, stop)`. It is named at module level and its arguments are plain data, as it
may run on another machine, and more than once."""

Numbered = Sequence[tuple[int, Any]]
Results = Generator[tuple[int, TaskResult], None, None]
Workforce = Callable[[TaskFunction, Any, Numbered, Flag], Results]


class Journal(Protocol):
    """Keeps finished tasks, so that a run that was cut off does only the rest."""

    def recall(self, batch: str) -> Results: ...

    def record(self, batch: str, number: int, result: TaskResult) -> None: ...


Step = Callable[[], "TaskResult | Sequence[Step]"]
"""A short part of a task. It gives the steps that it leaves, the most urgent first, and these may run side
by side. Exactly one step of a task gives the task's result instead."""


Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


class Begun(Protocol):
    """A task that is ready to be done in either of two ways."""

    def whole(self) -> TaskResult: ...

    def first_step(self) -> TaskResult | Sequence[Step]: ...


@dataclass(frozen=True)
class Divisible:
    """A task function whose tasks `Threads` does in steps, so that a long one keeps all of them busy."""

    begin: Callable[[Any, Any, Flag], Begun]

    def __call__(self, shared: Any, task: Any, stop: Flag) -> TaskResult:
        return self.begin(shared, task, stop).whole()

    def first_step(self, shared: Any, task: Any, stop: Flag) -> TaskResult | Sequence[Step]:
        return self.begin(shared, task, stop).first_step()


@dataclass(frozen=True)
class Threads:
    """The workforce of one machine. It scales because the kernels release the GIL."""

    threads: int

    def __call__(self, function: TaskFunction, shared: Any, tasks: Numbered, stop: Flag) -> Results:
        if self.threads == 1:
            for number, task in tasks:
                if stop[0]:
                    return
                yield number, function(shared, task, stop)
            return
        first = function.first_step if isinstance(function, Divisible) else function
        yield from self._share(((number, partial(first, shared, task, stop)) for number, task in tasks), stop)

    def finish(self, task: Begun) -> TaskResult:
        """Does one task. If its first step is its last, that starts no thread."""
        left = task.whole() if self.threads == 1 else task.first_step()
        if isinstance(left, TaskResult):
            return left
        with closing(self._share(iter([(0, lambda: left)]), new_flag())) as results:
            return next(results)[1]

    @contextmanager
    def mapping(self) -> Iterator[Map]:
        """Gives a `map` for short calls that share memory. Leaving drops those that have not begun."""
        pool = ThreadPoolExecutor(self.threads)
        try:
            yield map if self.threads == 1 else pool.map
        finally:
            pool.shutdown(cancel_futures=True)

    def _share(self, waiting: Iterator[tuple[int, Step]], stop: Flag) -> Results:
        """A thread that comes free takes the step that one thread alone would come to first."""
        steps: PriorityQueue[tuple[tuple[int, ...], Step | None]] = PriorityQueue()
        results: SimpleQueue[tuple[int, TaskResult] | Future[None]] = SimpleQueue()

        def work() -> None:
            while True:
                place, step = steps.get()
                if step is None:
                    return
                if isinstance(left := step(), TaskResult):
                    results.put((place[0], left))
                else:
                    for order, later in enumerate(left):
                        steps.put(((*place, order) if len(left) > 1 else place, later))

        under_way = 0
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                for _ in range(self.threads):
                    pool.submit(work).add_done_callback(results.put)
                while True:
                    # A short queue keeps the threads busy without piling up results.
                    for number, step in islice(waiting, 0 if stop[0] else 4 * self.threads - under_way):
                        steps.put(((number,), step))
                        under_way += 1
                    if not under_way:
                        return
                    if isinstance(result := results.get(), Future):
                        raise result.exception() or AssertionError("only an error ends a thread early")
                    under_way -= 1
                    yield result
            finally:
                stop[0] = 1
                for thread in range(self.threads):
                    steps.put(((-1, thread), None))
