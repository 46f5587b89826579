"""One task of either search: in one go, or in short steps that threads share.

After each step a search gives away the part that it would come to last. The parts make up the same search,
so a count is the same, and threads that take the earliest parts meet a first cover about where one would.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from threading import Lock
from typing import NamedTuple, Protocol

from models.analysis.classes import Rows
from models.runtime.tasks import Flag, Step, TaskResult
from models.search.domination.collector import Collector
from models.thresholds import Threshold

ENDLESS = 2**62
STEP_SECONDS = Threshold("domination.step-seconds", 0.02, small=(0.0,))
QUICK_SHARE = 0.2
"""A search with a limit on its effort is soon over, so its steps are this much of the usual."""
STEP_EFFORT = Threshold("domination.step-effort", 256, small=(1, 3, 40))
"""A step first looks at the clock after this, and then each time that its effort has doubled."""


class Advance(NamedTuple):
    covers: Rows
    nodes: int
    effort: int


class Search(Protocol):
    @property
    def exhausted(self) -> bool: ...

    def advance(self, effort: int) -> Advance:
        """Goes on until it has covers to hand in, or has spent about that effort."""

    def split(self) -> Callable[[], "Search"] | None:
        """Gives away the last part of what is left, if it can."""


class CoverTask:
    def __init__(self, search: Search, collector: Collector, stop: Flag, effort: int = ENDLESS) -> None:
        self._search, self._collector, self._stop, self._effort = search, collector, stop, effort
        self._nodes, self._open_parts, self._answered = 0, 1, False
        self._seconds = STEP_SECONDS.value * (1 if effort == ENDLESS else QUICK_SHARE)
        self._lock = Lock()

    def _is_cut_short(self) -> bool:
        collector = self._collector
        return bool(collector.enough or collector.overflowing or self._stop[0] or self._effort <= 0)

    def _advance(self, search: Search, effort: int) -> int:
        covers, nodes, spent = search.advance(min(effort, self._effort))
        self._collector.add(covers)
        with self._lock:
            self._nodes += nodes
            self._effort -= spent
        return spent

    def whole(self) -> TaskResult:
        while not (self._search.exhausted or self._is_cut_short()):
            self._advance(self._search, ENDLESS)
        return self._collector.result(self._nodes, self._search.exhausted)

    def first_step(self) -> TaskResult | Sequence[Step]:
        return self._step(lambda: self._search)

    def _step(self, begin: Callable[[], Search]) -> TaskResult | Sequence[Step]:
        search, effort, due = begin(), STEP_EFFORT.value, time.perf_counter() + self._seconds
        while not (search.exhausted or self._is_cut_short()):
            effort += self._advance(search, effort)
            if time.perf_counter() >= due:
                break
        with self._lock:
            if not (search.exhausted or self._is_cut_short()):
                parts = [lambda: search, *filter(None, [search.split()])]
                self._open_parts += len(parts) - 1
                return [partial(self._step, part) for part in parts]
            self._open_parts -= search.exhausted
            if self._answered or (self._open_parts and not self._is_cut_short()):
                return []
            self._answered = True
            return self._collector.result(self._nodes, exhausted=not self._open_parts)
