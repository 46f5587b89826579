"""The search for queens by their empty lines, as tasks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from models.analysis.classes import Images, Rows, least_rank
from models.analysis.structure import structure
from models.analysis.symmetry import Transform, symmetries
from models.kernels.bits import Words
from models.problem import Problem
from models.problem.pieces import QUEEN
from models.runtime.tasks import Divisible, Flag
from models.search.domination.collector import Collector, Wanted
from models.search.domination.diagonals import FOUND, NODES, QueenCover, new_grid
from models.search.domination.empty_lines import is_searched, new_matchings, search_rows
from models.search.domination.task import Advance, CoverTask
from models.search.shared.set_cover import Cover
from models.thresholds import Threshold

SHORTEST_SIDE = Threshold("domination.shortest-side", 12, small=(3,))
"""Below this, branching on queens takes less time than compiling these kernels would."""
LONGEST_SIDE = 32
MOST_OBLONG = 4
"""A longer board leaves too few empty lines one way for the matching to tell much."""
MOST_SPARE_SQUARES = 16
FIRST_ROOM = Threshold("domination.first-room", 1024, small=(1, 2))
"""For the covers with one set of empty rows. A set with more is searched again."""


def is_plain_queens(problem: Problem) -> bool:
    """Whether queens alone must cover a whole flat board, so that only diagonals reach the empty lines."""
    board = problem.board
    return (
        [problem.piece(kind) for kind in problem.placeable] == [QUEEN]
        and structure(problem).domination != "none"
        and problem.targets is None
        and not (problem.fixed or board.walls or board.wrap)
        and abs(board.rows - board.columns) <= MOST_OBLONG
        and all(SHORTEST_SIDE.value <= side <= LONGEST_SIDE for side in (board.rows, board.columns))
    )


def lines_are_tight(problem: Problem, queens: int) -> bool:
    """Whether the diagonals have little to spare on the ring. With more queens the test seldom fails."""
    board = problem.board
    spare = 4 * queens - (2 * (board.rows + board.columns - 2 * queens) - 4)
    return (
        is_plain_queens(problem) and queens < min(board.rows, board.columns) and spare <= MOST_SPARE_SQUARES
    )


@dataclass(frozen=True)
class LineSearch:
    job: QueenCover
    allowed: Words
    images: Images
    stride: int
    """The number of tasks. Each takes the sets of empty rows that leave one remainder."""
    wanted: Wanted


def line_search(cover: Cover, queens: int, wanted: Wanted, depth: int | None) -> LineSearch:
    """Sets up the search for covers by exactly this many queens."""
    rows, columns = cover.problem.board.rows, cover.problem.board.columns
    allowed = np.zeros(rows, np.int64)
    for square in cover.rays:
        allowed[square // columns] |= 1 << square % columns
    group, move = symmetries(cover.problem), partial(Transform, rows, columns)
    job = QueenCover(
        rows,
        columns,
        queens,
        independent=cover.rules.independence != "none",
        guarded=cover.rules.domination == "attack",
        flips_rows=move(flip_rows=True) in group,
        flips_columns=move(flip_columns=True) in group,
        transposes=move(transpose=True) in group,
    )
    return LineSearch(job, allowed, cover.images, 2 ** min(depth or rows // 2, rows, 16), wanted)


def _leaders(job: QueenCover, moved: Rows, rank: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Of the images that the search reaches, the least stands for the class."""
    empty_rows, empty_columns = (
        (np.bitwise_or.reduce(1 << lines.astype(np.int64), axis=2) ^ (1 << size) - 1).ravel()
        for lines, size in zip(np.divmod(moved, job.columns), (job.rows, job.columns), strict=True)
    )
    pairs, index = np.unique(empty_rows << 32 | empty_columns, return_inverse=True)
    searched = np.array(
        [is_searched(job, pair >> 32 & 2**32 - 1, pair & 2**32 - 1) for pair in pairs.tolist()]
    )
    leads: NDArray[np.bool_] = rank[0] == least_rank(rank, searched[index].reshape(rank.shape))
    return leads


class RowSets:
    """A search that tries each number in a range as the set of empty rows."""

    def __init__(self, search: LineSearch, sets: range, stop: Flag) -> None:
        self.search, self.sets, self.stop = search, sets, stop
        self.state = new_matchings()
        self.grid = new_grid(search.job, search.allowed, room=FIRST_ROOM.value)

    @property
    def exhausted(self) -> bool:
        return not (self.sets or self.stop[0])

    def advance(self, effort: int) -> Advance:
        job, grid, sets = self.search.job, self.grid, self.sets
        grid.tally[FOUND] = grid.tally[NODES] = 0
        after = search_rows(job, self.state, grid, sets.start, sets.stop, sets.step, effort, self.stop)
        found, nodes = int(grid.tally[FOUND]), int(grid.tally[NODES])
        if found > len(grid.found) and not self.stop[0]:
            self.grid = grid._replace(found=np.empty((2 * found, job.queens), np.int32))
            found, after = 0, after - sets.step
        self.sets = range(after, sets.stop, sets.step)
        return Advance(grid.found[:found], nodes, nodes)

    def split(self) -> Callable[[], "RowSets"] | None:
        if not (half := len(self.sets) // 2):
            return None
        self.sets, later = self.sets[:half], self.sets[half:]
        return partial(RowSets, self.search, later, self.stop)


def _begin(search: LineSearch, start: int, stop: Flag) -> CoverTask:
    job = search.job
    collector = Collector(search.wanted, search.images, job.queens, partial(_leaders, job))
    return CoverTask(RowSets(search, range(start, 1 << job.rows, search.stride), stop), collector, stop)


search_lines = Divisible(_begin)
