"""A part of one run: a method's turn, which can be ended while the run goes on."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from numpy.typing import NDArray

from models.problem import Placement
from models.runtime.context import Context
from models.runtime.incumbent import Incumbent
from models.runtime.listing import Listing
from models.runtime.tasks import Results, TaskResult
from models.thresholds import Threshold

MOST_REMEMBERED_BYTES = Threshold("turns.most-remembered-bytes", 2**26, small=(0, 2000))
BYTES_A_RESULT = 400


class HeldListing(Listing):
    """Keeps what a turn lists, as a later turn may start the list again and nothing can be taken back."""

    def __init__(self, listing: Listing) -> None:
        super().__init__(listing.problem)
        self.mode, self.room = listing.mode, listing.room
        self._listing = listing
        self._held: list[Callable[[], None]] = []

    def write(self, placement: Placement) -> None:
        self._held.append(partial(self._listing.add, placement))

    def write_rows(self, kinds: str, rows: NDArray[Any]) -> None:
        self._held.append(partial(self._listing.add_rows, kinds, rows.copy()))

    def pass_on(self) -> None:
        for add in self._held:
            add()


class TurnJournal:
    """Lets a turn resume from the tasks that earlier turns finished, and from those that the run stored."""

    def __init__(self, run: Context) -> None:
        self._run, self._room = run, MOST_REMEMBERED_BYTES.value
        self._results: dict[str, dict[int, TaskResult]] = defaultdict(dict)
        self._met: set[tuple[str, int]] = set()

    def recall(self, batch: str) -> Results:
        yield from self._results[batch].items()
        for number, result in self._run.journal.recall(batch) if self._run.journal else ():
            if number not in self._results[batch]:
                self._run.resumed_tasks += (batch, number) not in self._met
                self._met.add((batch, number))
                yield number, result

    def record(self, batch: str, number: int, result: TaskResult) -> None:
        self._met.add((batch, number))
        self._room -= BYTES_A_RESULT + (0 if result.rows is None else result.rows.nbytes)
        if self._room > 0:
            self._results[batch][number] = result
        if self._run.journal:
            self._run.journal.record(batch, number, result)


class Turn(Context):
    """It has the run's clock, limits and workers, and its own stop flag. It is not entered with `with`.

    Its findings go to the `shared` incumbent, whose best are its `start` and its `bound`.
    """

    def __init__(self, run: Context, shared: Incumbent) -> None:
        super().__init__(
            shared.problem,
            time_limit=run.time_limit,
            memory_limit=run.memory_limit,
            threads=run.threads,
            seed=run.seed,
            folder=run.folder,
        )
        self.run, self.shared = run, shared
        self.workforce, self.journal = run.workforce, run.journal
        self.listing = HeldListing(run.listing) if run.listing.mode == "classes" else run.listing
        self.between_steps: Callable[[], None] = lambda: None
        """Called whenever the method asks whether to stop."""
        self.catch_up()
        run.parts.append(self)
        self.stop |= run.stop

    def catch_up(self) -> None:
        self.start, self.bound = self.shared.placement, self.shared.bound

    def elapsed(self) -> float:
        return self.run.elapsed()

    def should_stop(self) -> bool:
        if not (self.stop[0] or self.run.should_stop()):
            self.between_steps()
            return bool(self.stop[0])
        return True

    def improved(self, placement: Placement, value: int | None = None) -> None:
        self.shared.offer(placement, self.shared.score_of(value))
        self._end_if_answered()

    def bounded(self, bound: int) -> None:
        self.shared.cap(self.shared.score_of(bound))
        self._end_if_answered()

    def _end_if_answered(self) -> None:
        """One method's placement may meet another's bound, which neither would notice."""
        if self.shared.settled and self.shared.problem.count == "no":
            self.halt()

    def progressed(self, done: int, total: int) -> None:
        self.run.progressed(done, total)
