"""Adding independent queens around fixed ones and forbidden squares: deciding, maximising and counting.

Idea: only the free squares and their lines are kept (`reduced`). A node takes a square and afterwards
excludes it (`tree`), weights on the lines bound it and choose the square (`scaling`), and small boards are
finished with vector instructions (`endgame`). Where sums leave few choices of diagonals, each is searched
apart (`diagonal_sets`).

Complete because a branch is binary, and the bound holds for any weights, with a margin far above rounding.
Each solution holds exactly one choice of diagonals.

Source: the problem is Gent, Jefferson and Nightingale's (CSPLib 79 and 80); the weights are Sinkhorn's
scaling.
"""

import numpy as np

from models.analysis.conflicts import fixed_pieces_clash
from models.analysis.features import unnamed_feature
from models.analysis.symmetry import symmetries
from models.backend import Context, Incumbent, Outcome
from models.check import fixed_clash
from models.problem import Problem
from models.runtime.tasks import new_flag
from models.search.completion.reduced import open_area
from models.search.options import Options, PastLimit
from models.search.shared.added_queens import Additions, additions

MAX_OPEN_AREA = 2**22
DEPTH = 6
MAX_DEPTH = 12
"""The search keeps up to 2 ** depth paths going."""


def declines(problem: Problem, options: Options) -> str | None:
    if reason := unnamed_feature(problem):
        return reason
    asked = additions(problem)
    if isinstance(asked, str):
        return asked
    board = problem.board
    if problem.count != "no" and not problem.fixed and asked.most < min(board.rows, board.columns):
        return "a count on an empty board must be of as many queens as fit"
    if open_area(problem) > MAX_OPEN_AREA:
        return PastLimit(f"the rows and columns without a queen cross in more than {MAX_OPEN_AREA:,} squares")
    return None


def prepare(problem: Problem, options: Options) -> None:
    from models.analysis.class_kernels import Symmetries
    from models.search.completion.frontier import Slice, advance
    from models.search.completion.placements import first_fit

    asked = additions(problem)
    assert isinstance(asked, Additions)
    # A board of one square, with a second symmetry if the problem will need any.
    lines = np.arange(4, dtype=np.uint32).reshape(1, 4)
    images = np.zeros((1 + (problem.count != "no" and len(symmetries(problem)) > 1), 1), np.int64)
    advance((lines, np.arange(5), Symmetries(images, images), Slice(1, 0, 0, classes=True)), (), new_flag())
    if asked.most > asked.least:
        first_fit(lines, np.arange(1), np.zeros(4, np.bool_))


def solve(problem: Problem, options: Options, context: Context) -> Outcome:
    from models.search.completion.solver import CompletionSolver

    asked = additions(problem)
    assert isinstance(asked, Additions)
    if fixed_pieces_clash(problem):
        return Incumbent(problem, context).refuted(fixed_clash(problem) or "")
    return CompletionSolver(problem, asked, context, 2 ** min(options.depth or DEPTH, MAX_DEPTH)).solve()
