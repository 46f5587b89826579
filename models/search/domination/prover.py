"""Proving the cheapest cover of one part: armies are tried in order of price until one covers it."""

from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from models.analysis.classes import Rows
from models.backend import Context
from models.kernels.bits import Words, unpack
from models.runtime.context import OutOfTime
from models.runtime.tasks import TaskFunction, TaskResult, Threads
from models.runtime.workload import Workload
from models.search.domination.collector import Wanted
from models.search.domination.lines import line_search, lines_are_tight, search_lines
from models.search.domination.tables import CoverTables, Region
from models.search.domination.tree import ArmySearch, Walk, even_weights, search_node, split_tree
from models.search.shared.set_cover import Cover
from models.search.shared.stock import Army, rising_armies
from models.thresholds import Threshold

FIRST = Wanted(keep=1)
QUICK_EFFORT = Threshold("domination.quick-effort", 30_000, small=(0, 2, 10))
"""A search that ends within this many bounds is not worth splitting into tasks."""
QUICK_EFFORT_BEFORE_LINES = Threshold("domination.quick-effort-before-lines", 3000, small=(0, 2))


@dataclass
class Setting:
    """What the provers of a run share."""

    cover: Cover
    tables: CoverTables
    fixed: Words
    context: Context
    depth: int | None
    nodes: int = 0


@dataclass
class Prover:
    """Finds one region's cheapest covers, and keeps the best so far and the proved bound on its price."""

    setting: Setting
    part: Region
    stock: Army
    fewest: int
    """No smaller army needs a search."""
    progressed: Callable[[], None]
    """Called when `best` or `bound` changes."""
    best: Rows | None = None
    bound: int = 0
    classes: Counter[int] = field(default_factory=Counter)
    """Of the last count: how many classes have each stabiliser."""

    def __post_init__(self) -> None:
        self._weights = even_weights(self.part)
        self._descended = False

    @property
    def proved(self) -> bool:
        return self.best is not None and self.setting.cover.price(self.best) <= self.bound

    def _tree(self, army: Army, wanted: Wanted) -> ArmySearch:
        return ArmySearch(self.setting.tables, self.setting.fixed, self.part, army, wanted)

    def _goes_by_lines(self, army: Army) -> bool:
        """The search by empty lines covers the whole board, so it cannot serve for a part of it."""
        cover = self.setting.cover
        is_whole = np.count_nonzero(unpack(self.part.needed)) == cover.problem.board.size
        return is_whole and lines_are_tight(cover.problem, sum(army.high))

    def _note(self, result: TaskResult) -> Rows:
        assert result.rows is not None
        self.setting.nodes += result.figures[0]
        price = self.setting.cover.price
        if len(result.rows) and (self.best is None or price(result.rows[0]) < price(self.best)):
            self.best = result.rows[0]
            self.progressed()
        return result.rows

    def _attempt(self, army: Army, wanted: Wanted, weighing: bool = True) -> TaskResult:
        if (context := self.setting.context).should_stop():
            raise OutOfTime
        tree = self._tree(army, wanted)
        walk = Walk(tree, tree.root(self._weights), context.stop, weighing)
        effort = QUICK_EFFORT_BEFORE_LINES if self._goes_by_lines(army) else QUICK_EFFORT
        result = Threads(context.threads).finish(walk.task(effort.value))
        if result.figures[0] == 1:
            self._weights = walk.stack.weights[0]  # Weights that refute one army suit the next.
        self._note(result)
        return result

    def may_be_feasible(self) -> bool:
        """Looks for any cover, greedily. False if that showed that there is none."""
        finished = self._attempt(self.stock, FIRST, weighing=False).finished
        return self.best is not None or not finished

    def _descend(self) -> None:
        """Looks briefly for cheaper covers, so that a proof which runs out of time leaves a good one."""
        cover = self.setting.cover
        self._descended, before = True, None
        while self.best is not before and self.best is not None and not self.proved:
            before = self.best
            high = np.bincount(before[before >= 0] // cover.span, minlength=len(cover.kinds)).tolist()
            spare = [kind for kind, low in enumerate(self.stock.low) if high[kind] > low]
            high[max(spare, key=cover.prices.__getitem__)] -= 1
            self._attempt(Army(self.stock.low, tuple(high)), FIRST)

    def _tasks(self, army: Army, wanted: Wanted) -> tuple[TaskFunction, Any, Workload[Any]]:
        setting = self.setting
        if army.low == army.high and self._goes_by_lines(army):
            search = line_search(setting.cover, army.high[0], wanted, setting.depth)
            return search_lines, search, Workload(setting.context, range(search.stride))
        tree = self._tree(army, wanted)
        return search_node, tree, split_tree(tree, tree.root(self._weights), setting.depth, setting.context)

    def _results(self, army: Army, wanted: Wanted) -> Generator[TaskResult, None, None]:
        if self.setting.depth is None and (result := self._attempt(army, wanted)).finished:
            yield result
            return
        if not self._descended:
            self._descend()
        if wanted == FIRST and self.proved:
            return
        function, shared, work = self._tasks(army, wanted)
        for result in work.run(
            function, shared, f"domination {army} {wanted} {self.part.needed.tobytes().hex()}"
        ):
            self._note(result)
            yield result
        if not work.finished:
            raise OutOfTime

    def _armies(self, army: Army) -> list[Army]:
        """The search by lines needs to know the number of queens."""
        if self._goes_by_lines(army):
            return list(rising_armies(army, [1], army.high[0]))
        return [army]

    def covers(self, wanted: Wanted) -> Generator[Rows, None, None]:
        """Yields the cheapest covers in batches, and none if there is no cover. Raises `OutOfTime`.

        Where `FIRST` is wanted, it may leave the cover in `best` without yielding it.
        """
        prices, squares = self.setting.cover.prices, self.setting.cover.problem.board.size
        self.classes.clear()
        armies = rising_armies(self.stock, prices, squares)
        for price, level in groupby(armies, lambda army: army.price(prices)):
            if price > self.bound:
                self.bound = price
                self.progressed()
            for army in (army for wide in level for army in self._armies(wide)):
                if self.setting.context.should_stop():
                    raise OutOfTime
                if price < self.bound or sum(army.high) < self.fewest or (wanted == FIRST and self.proved):
                    continue
                with closing(self._results(army, wanted)) as results:
                    for result in results:
                        self.classes.update(
                            dict(zip(result.figures[1::2], result.figures[2::2], strict=True))
                        )
                        if result.rows is not None and len(result.rows):
                            yield result.rows
            if price == self.bound and self.proved:
                return
