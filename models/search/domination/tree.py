"""The branching search for one army, as tasks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.analysis.classes import Rows, least_rank, symmetries_in
from models.backend import Context
from models.kernels.bits import Words
from models.runtime.tasks import Divisible, Flag, apart
from models.runtime.workload import Workload
from models.search.domination.bounds import TOTAL_WEIGHT, Gains, new_gains
from models.search.domination.branching import (
    DEPTH,
    EFFORT,
    FRESH,
    LISTED,
    NODES,
    CoverStack,
    descend,
    explore,
)
from models.search.domination.collector import Collector, Wanted
from models.search.domination.tables import CoverTables, Region, SmallNumbers
from models.search.domination.task import ENDLESS, Advance, CoverTask
from models.search.shared.stock import Army
from models.thresholds import Threshold

BATCH = Threshold("domination.batch", 4096, small=(1, 2))
ENOUGH_TASKS = Threshold("domination.enough-tasks", 256, small=(2, 5))
MOST_SPLITS = Threshold("domination.most-splits", 128, small=(1, 4))
"""One thread splits. Where that many nodes give too few tasks, most are refuted and the search is short."""
MOST_TASKS = Threshold("domination.most-tasks", 50_000, small=(3, 20))


class Branch(NamedTuple):
    """A node of the search as plain data: the candidates placed, those still allowed, and its weights."""

    path: tuple[int, ...]
    alive: bytes
    weights: bytes
    childless: bool = False
    """Its branches are tasks of their own, so only the path itself is left to be tried as a cover."""
    stage: int = FRESH
    choices: bytes = b""
    """Of a node that has been begun, those that are still to be tried."""


@dataclass(frozen=True)
class ArmySearch:
    """What the tasks of the search for one army on one region share."""

    tables: CoverTables
    fixed: Words
    part: Region
    army: Army
    wanted: Wanted

    def root(self, weights: SmallNumbers) -> Branch:
        available = np.repeat(np.array(self.army.high) > 0, len(self.part.needed))
        return Branch((), (self.part.candidates * available).tobytes(), weights.tobytes())


def even_weights(part: Region) -> SmallNumbers:
    squares = 64 * len(part.needed)
    return np.full(squares, TOTAL_WEIGHT // squares, np.int32)


def _leaders(moved: Rows, rank: NDArray[np.int64]) -> NDArray[np.bool_]:
    """The search reaches each image of a cover that holds the first choice, so only the least counts.

    Symmetries that keep the first choice in place are broken by the second in the same way, and so on.
    """
    group, leads = np.ones(rank.shape, np.bool_), np.ones(rank.shape[1], np.bool_)
    for level in range(moved.shape[2]):
        choice = moved[0, :, level]
        reached = group & (moved == choice[:, None]).any(axis=2)
        group &= moved[:, :, level] == choice
        leads &= least_rank(rank, group) == least_rank(rank, reached)
        if not group[1:].any():
            break
    return leads


class Walk:
    """A search below one node."""

    def __init__(self, tree: ArmySearch, node: Branch, stop: Flag, weighing: bool = True) -> None:
        self.tree, self.stop, self.weighing = tree, stop, weighing
        tables, part, army = tree.tables, tree.part, tree.army
        self.width = max(1, min(sum(army.high), len(tables.coverers)))
        levels = self.width + 1
        self.gains = Gains(*map(apart, new_gains(tables, len(army.high))))
        stack = CoverStack(
            path=np.empty(levels, np.int32),
            open_squares=np.tile(part.needed, (levels, 1)),
            alive=np.zeros((levels, len(part.candidates)), np.int64),
            left=np.tile(np.array(army.high, np.int32), (levels, 1)),
            group=np.full(levels, part.group, np.int32),
            weights=np.empty((levels, len(tables.coverers)), np.int32),
            stage=np.empty(levels, np.int32),
            choices=np.empty((levels, len(tables.covers)), np.int64),
            waiting=np.zeros(levels, np.int32),
            optional=np.subtract(army.high, army.low).astype(np.int32),
            occupied=np.tile(tree.fixed, (levels, 1)),
            progress=np.zeros(3, np.int64),
        )
        self.stack = CoverStack(*map(apart, stack))
        self._go_to(node)

    def _go_to(self, node: Branch) -> None:
        stack = self.stack
        stack.progress[DEPTH] = self.top = len(node.path)
        for depth, candidate in enumerate(node.path):
            descend(self.tree.tables, stack, depth, candidate)
        stack.weights[self.top :] = np.frombuffer(node.weights, np.int32)
        stack.alive[self.top] = 0 if node.childless else np.frombuffer(node.alive, np.int64)
        choices = np.frombuffer(node.choices, np.int64)
        stack.stage[self.top], stack.waiting[self.top] = node.stage, len(choices)
        stack.choices[self.top, : len(choices)] = choices

    @property
    def exhausted(self) -> bool:
        return bool(self.stack.progress[DEPTH] < self.top)

    def _explore(self, room: int, cut: int, most_effort: int) -> Rows:
        found = np.empty((room, self.width), np.int32)
        limits = (self.top, cut, most_effort, self.weighing)
        return found[: explore(self.tree.tables, self.stack, self.gains, *limits, found, self.stop)]

    def advance(self, effort: int) -> Advance:
        progress = self.stack.progress
        progress[NODES] = progress[EFFORT] = 0
        covers = self._explore(BATCH.value if self.tree.wanted.counting else 1, ENDLESS, effort)
        return Advance(covers, int(progress[NODES]), int(progress[EFFORT]))

    def _node(self, depth: int) -> Branch:
        stack = self.stack
        path = tuple(stack.path[:depth].tolist())
        return Branch(path, stack.alive[depth].tobytes(), stack.weights[depth].tobytes())

    def split(self) -> Callable[[], "Walk"] | None:
        """Gives away the highest node that has branches left, and keeps the branch that it is in."""
        stack = self.stack
        for depth in range(self.top, stack.progress[DEPTH]):
            self.top = depth + 1
            stage, choices = int(stack.stage[depth]), stack.choices[depth, : stack.waiting[depth]].tobytes()
            if choices or stage != LISTED:
                rest = self._node(depth)._replace(stage=stage, choices=choices)
                return partial(Walk, self.tree, rest, self.stop, self.weighing)
        return None

    def task(self, effort: int = ENDLESS) -> CoverTask:
        images = self.tree.tables.images[symmetries_in(self.tree.part.group)]
        return CoverTask(self, Collector(self.tree.wanted, images, self.width, _leaders), self.stop, effort)

    def branches(self, node: Branch) -> list[Branch]:
        """Nodes that together stand for this one, in the order of the search."""
        self._go_to(node)
        stack, child = self.stack, self.top + 1
        nodes = []
        while not (self.exhausted or self.stop[0]):
            if len(self._explore(1, child, ENDLESS)):
                nodes.append(node._replace(childless=True))
            if stack.progress[DEPTH] == child:
                nodes.append(self._node(child))
                stack.progress[DEPTH] = self.top
        return nodes


def _begin(tree: ArmySearch, node: Branch, stop: Flag) -> CoverTask:
    return Walk(tree, node, stop).task()


search_node = Divisible(_begin)


def split_tree(tree: ArmySearch, root: Branch, depth: int | None, context: Context) -> Workload[Branch]:
    """The nodes at that depth, or else just enough of them."""
    work, enough = Workload(context, [root]), ENOUGH_TASKS.value if depth is None else MOST_TASKS.value
    levels = min(depth or ENDLESS, sum(tree.army.high))
    walk, splits, most = (
        Walk(tree, root, context.stop),
        count(),
        MOST_SPLITS.value if depth is None else ENDLESS,
    )
    work.split(lambda node: walk.branches(node) if next(splits) < most else [node], enough, levels)
    return work
