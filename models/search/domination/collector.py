"""What a task gathers of the covers that it finds, whichever kernel finds them."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from models.analysis.classes import Rows, image_ranks, stabilisers
from models.runtime.tasks import TaskResult

MOST_KEPT_BYTES = 2**27
"""Of one task's placements. A task that has more to list gives up."""

Leaders = Callable[[Rows, NDArray[np.int64]], NDArray[np.bool_]]
"""From the images of some covers and their ranks, which of the covers stand for their class."""


@dataclass(frozen=True)
class Wanted:
    keep: int
    """How many covers to hand back."""
    counting: bool = False
    """Whether to go on after that, and to take only one cover of each class."""


class Collector:
    def __init__(self, wanted: Wanted, images: NDArray[np.int32], width: int, leaders: Leaders) -> None:
        self.wanted, self.images, self.leaders = wanted, images, leaders
        self.batches: list[Rows] = [np.empty((0, width), np.int32)]
        self.kept = 0
        self.classes = np.zeros(256, np.int64)
        """Counted by the symmetries that their members have."""
        self._lock = Lock()

    def add(self, rows: Rows) -> None:
        """Several threads may call it at once."""
        if self.wanted.counting and len(rows):
            moved = self.images[:, rows]
            rank = image_ranks(moved)
            leads = self.leaders(moved, rank)
            rows, classes = rows[leads], np.bincount(stabilisers(rank)[leads], minlength=256)
            with self._lock:
                self.classes += classes
        with self._lock:
            if len(rows := rows[: self.wanted.keep - self.kept]):
                self.batches.append(rows.copy())
                self.kept += len(rows)

    @property
    def enough(self) -> bool:
        return not self.wanted.counting and self.kept >= self.wanted.keep

    @property
    def overflowing(self) -> bool:
        return 4 * self.kept * int(self.batches[0].shape[1]) > MOST_KEPT_BYTES

    def result(self, nodes: int, exhausted: bool) -> TaskResult:
        """The figures are the nodes, and then pairs of a stabiliser and its number of classes."""
        with self._lock:
            pairs = [(stabiliser, self.classes[stabiliser]) for stabiliser in np.flatnonzero(self.classes)]
            figures = (nodes, *(int(figure) for pair in pairs for figure in pair))
            return TaskResult(figures, np.vstack(self.batches), exhausted or self.enough)
