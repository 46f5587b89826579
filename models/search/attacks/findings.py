"""What the attack search has found so far: its best placement, and the count of those that equal it."""

from typing import NamedTuple

import numpy as np

from models.backend import Context, Incumbent, Scale
from models.kernels.bits import Words
from models.runtime.incumbent import Part
from models.runtime.listing import UNLIMITED
from models.runtime.tasks import TaskResult
from models.search.attacks.model import NodeModel
from models.search.attacks.node_layout import NO_SCORE, SCORE


class Explored(NamedTuple):
    """What a task gave back."""

    found: Words
    """Its best placements."""
    left: Words
    """The nodes that are still to search."""

    @classmethod
    def of(cls, result: TaskResult) -> "Explored":
        assert result.rows is not None
        rows, best = result.rows, result.figures[0]
        if best == NO_SCORE:
            return cls(rows[:0], rows)
        return cls(rows[rows[:, SCORE] == best], rows[rows[:, SCORE] == NO_SCORE])

    @property
    def finished(self) -> bool:
        return not len(self.left)


class Findings:
    def __init__(self, model: NodeModel, context: Context, lowest: int | None) -> None:
        """Scores below `lowest` are of no interest. Left out, every placement that keeps the rules is."""
        self.model, self.listing = model, context.listing
        problem, sign = model.problem, 1 if model.tables.maximise else -1
        idle = problem.board.size - problem.target_count
        highest = problem.board.size if sign > 0 else -idle
        if lowest is None:
            lowest = highest if problem.goal is None else highest - problem.target_count
        self.lowest = lowest
        self.best = Incumbent(problem, context, Scale(sign, -idle, lowest))
        self.best.cap(highest)
        self.best_node: Words | None = None
        self.visited = 0
        self.streams = problem.count in ("classes", "solutions") and problem.listing == "all"
        """Then counting waits for the optimum, as nothing listed can be taken back."""
        self.enough = {"no": 1, "unique": 2}.get(problem.count, 1 if self.streams else UNLIMITED)
        """After this many placements of the best score, only a better one is of interest."""
        self.forget_counts()

    def forget_counts(self) -> None:
        self.solutions = self.classes = 0
        self.kept = self.model.roots[:0]

    @property
    def wanted(self) -> int:
        """The least score that could still change the answer."""
        has_enough = self.best.placement is None or self.enough == 1 or self.best.second is not None
        return self.best.score + has_enough

    @property
    def wants_classes(self) -> bool:
        return self.enough == 2 or (self.enough > 2 and len(self.kept) < self.listing.room)

    def notice(self, result: TaskResult) -> Explored:
        """Takes in a task's best placements without counting them."""
        score, _, _, visited, *_ = result.figures
        self.visited += visited
        explored = Explored.of(result)
        for node in explored.found[: 2 if self.enough == 2 else int(score > self.best.score)]:
            if self.best.offer(self.model.placement(node), score):
                self.best_node = node
                self.forget_counts()
        return explored

    def count(self, result: TaskResult) -> Explored:
        """Takes in a task that shares no placement with the others counted."""
        explored = self.notice(result)
        score, solutions, classes, _ = result.figures
        if score == self.best.score and self.enough == UNLIMITED:
            self.solutions += solutions
            self.classes += classes
            if self.streams:
                self.model.list_classes(explored.found, self.listing)
            elif self.wants_classes:
                self.kept = np.concatenate([self.kept, explored.found])[: self.listing.room]
        return explored

    def close_round(self, search: Part, floor: int) -> None:
        """Takes in a round whose tasks were all counted, which looked at the scores from `floor` up."""
        self.best.searched(search, floor)
        if search.finished and self.best.score >= floor and self.enough > 1:
            self.best.counted(search, 1 if self.enough == 2 else self.solutions, self.classes)
            self.model.list_classes(self.kept, self.listing)
