"""One run: prove each part's optimum, put the parts together, and count."""

from contextlib import closing
from itertools import islice, product

import numpy as np

from models.analysis.blocking import blockable_slides
from models.analysis.classes import Rows, members, symmetries_in
from models.analysis.conflicts import fixed_pieces_clash
from models.backend import Context, Incumbent, Outcome, Scale
from models.kernels.bits import pack, unpack
from models.runtime.context import OutOfTime
from models.runtime.incumbent import Counts
from models.search.domination.burnside import totals
from models.search.domination.collector import Wanted
from models.search.domination.prover import FIRST, Prover, Setting
from models.search.domination.tables import Region, build_tables, split, whole_board
from models.search.shared.line_bound import fewest_on_two_axes, fewest_pieces
from models.search.shared.set_cover import Cover, list_covers
from models.search.shared.stock import Army, stock_of
from models.thresholds import Threshold

JOINED_BATCH = Threshold("domination.joined-batch", 4096, small=(1, 3))


def parts_are_independent(cover: Cover) -> bool:
    """Whether the cheapest covers are just the cheapest covers of the parts, joined.

    Several kinds would share a stock, a free piece could stand anywhere, and a blocker acts across parts.
    """
    return len(cover.kinds) == 1 and cover.prices[0] > 0 and not blockable_slides(cover.problem)


class DominationSolver:
    def __init__(self, cover: Cover, context: Context, depth: int | None) -> None:
        self.cover, self.problem, self.context = cover, cover.problem, context
        fixed = np.isin(np.arange(cover.span), [square for square, _ in self.problem.fixed])
        self.setting = Setting(cover, build_tables(cover), pack(fixed), context, depth)
        self.stock = stock_of(self.problem)
        self.provers = self._provers()
        self.best = Incumbent(self.problem, context, Scale(unit=-1))
        self.best.cap(0)
        self.finished = False
        """Whether every step came to its end. A step that is stopped raises `OutOfTime`."""

    def _part_prover(self, part: Region) -> Prover:
        squares = set(np.flatnonzero(unpack(part.candidates)).tolist())
        fewest = fewest_on_two_axes(self.problem, squares)
        return Prover(self.setting, part, Army((0,), (len(squares),)), fewest, self._report)

    def _provers(self) -> list[Prover]:
        whole = whole_board(self.cover)
        if parts_are_independent(self.cover):
            parts = split(self.setting.tables, whole)
            # Each part takes a piece, so the stock's lower end then asks for nothing more.
            if len(parts) >= max(2, self.stock.low[0]):
                return list(map(self._part_prover, parts))
        return [Prover(self.setting, whole, self.stock, fewest_pieces(self.problem), self._report)]

    def _report(self) -> None:
        self.best.cap(-sum(prover.bound for prover in self.provers))
        rows = [prover.best for prover in self.provers if prover.best is not None]
        if len(rows) == len(self.provers) and ((row := np.hstack(rows)) >= 0).sum() <= sum(self.stock.high):
            self._offer(row)

    def _offer(self, row: Rows) -> None:
        self.best.offer(self.cover.numbering.placement(row), -self.cover.price(row))

    def _optimise(self) -> bool:
        """Whether there is a cover."""
        if fixed_pieces_clash(self.problem) or not all(prover.may_be_feasible() for prover in self.provers):
            return False
        if self.problem.count == "no" or len(self.provers) > 1:
            for prover in self.provers:
                with closing(prover.covers(FIRST)) as batches:
                    next(batches, None)
            return self.best.placement is not None
        return True

    def _members(self, prover: Prover, rows: Rows) -> Rows:
        return members(rows, self.cover.images[symmetries_in(prover.part.group)])

    def _seek_second(self) -> Counts | None:
        """The count of one placement, or None once a second has been offered."""
        for prover in self.provers:
            others = [other.best for other in self.provers if other is not prover and other.best is not None]
            with closing(prover.covers(Wanted(keep=2))) as batches:
                for row in (row for rows in batches for row in self._members(prover, rows)):
                    self._offer(np.hstack([row, *others]))
                    if self.best.second is not None:
                        return None
        return Counts(1, 1)

    def _covers_to_list(self, prover: Prover) -> list[Rows]:
        """Counts the part, and keeps enough of its covers to fill the listing."""
        room = self.context.listing.room
        kept: list[Rows] = []
        for rows in prover.covers(Wanted(room, counting=True)):
            if len(kept) < room * len(self.cover.images):
                kept.extend(self._members(prover, rows))
        return kept

    def _count(self) -> Counts | None:
        """The placements and their classes, or None if the list of all of them is not whole."""
        listing = self.context.listing
        if len(self.provers) > 1:
            choices, size = product(*map(self._covers_to_list, self.provers)), JOINED_BATCH.value
            batches = iter(lambda: [np.concatenate(choice) for choice in islice(choices, size)], [])
            if not list_covers(self.cover, self.best, map(np.array, batches)):
                return None
        else:
            # One cover is always kept, as the first one proves the optimum.
            for rows in self.provers[0].covers(Wanted(max(1, listing.room), counting=True)):
                listing.add_classes(self.cover.numbering, rows)
        return Counts(*totals(self.cover, [(prover.part, prover.classes) for prover in self.provers]))

    def outcome(self) -> Outcome:
        counts: Counts | None = None
        try:
            if self._optimise() and self.problem.count != "no":
                counts = self._seek_second() if self.problem.count == "unique" else self._count()
            self.finished = True
        except OutOfTime:
            if not self.context.should_stop():
                self.best.notes.append("a task had too many placements to list; set a larger `depth`")
        self.best.searched(self)
        if counts:
            self.best.counted(counts, counts.solutions, counts.classes)
        return self.best.outcome(nodes=self.setting.nodes)
