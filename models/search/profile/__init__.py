"""A dynamic programme that sweeps the board square by square. It counts without listing, at any size.

Idea: partial placements that mean the same for the rest of the board are merged into one *profile*. A narrow
pass finds a placement, and exact passes with a rising limit prove it. Classes follow from Burnside's lemma.
A `plan` says what each step does to a profile's bits, to the fields of its `automata` and to its `labels`.

Complete because a profile holds all that the swept squares mean for the others, and an exact pass drops only
profiles whose price, with a bound worked out in integers, is past the limit.

Source: the transfer-matrix method, with a broken profile.
"""

from models.analysis.blocking import placed_pieces_block
from models.analysis.features import features, unnamed_feature
from models.analysis.structure import structure
from models.backend import Context, Outcome
from models.problem import ANY, EVERY_PIECE, SOME, Connected, Problem, Quota
from models.problem.board import Board
from models.problem.rules import expand
from models.runtime.context import OutOfTime
from models.runtime.tasks import Threads
from models.search.options import Options
from models.search.profile.cost import head_start
from models.search.shared.set_cover import build_cover, has_too_many_steps

MOST_CANDIDATES = 10_000


def changes_are_local(problem: Problem) -> bool:
    """Whether a piece that `minimal` or `maximal` tries is a candidate, and can break only a tally."""
    found = features(problem)
    if "maximal" in found and len(problem.placeable) < len(problem.stock):
        return False
    return "connected" not in found or found.isdisjoint({"minimal", "maximal"})


def declines(problem: Problem, options: Options) -> str | None:
    if reason := unnamed_feature(problem, "connected", "minimal", "maximal", "sizes"):
        return reason
    if not changes_are_local(problem):
        return (
            "the profile search takes minimal and maximal without connected, and for kinds that it may place"
        )
    if problem.goal is not None and problem.goal.measure not in ("pieces", "cost"):
        return "the profile search takes goals on pieces and cost, and satisfy"
    if not 0 < problem.board.area * len(problem.placeable) <= MOST_CANDIDATES:
        return (
            f"the profile search needs pieces to place, on at most {MOST_CANDIDATES:,} squares over all kinds"
        )
    if has_too_many_steps(problem):
        return "the pieces have too many moves for the profile search's tables"
    if placed_pieces_block(problem):
        return "the profile search cannot follow slides that placed pieces block"
    if options.method == "auto" and head_start(problem) is None:
        return "the profiles would be too many"
    return None


def prepare(problem: Problem, options: Options) -> None:
    """Compiles the kernels that the problem needs, by running them on a tiny board."""
    from models.search.profile.flow import compile_flows

    compile_flows()
    board, others = Board(2, 2), set(structure(problem).other_rules)
    names = ["cover-all"] + ["connected"] * (Connected() in others)
    rules = [rule for name in names for rule in expand(name, board)]
    rules += [Quota(SOME, EVERY_PIECE)] * bool(others - {Connected()})
    tiny = Problem(board, (("K", ANY),), rules=tuple(rules))
    solve(tiny, options, Context(tiny))


def solve(problem: Problem, options: Options, context: Context) -> Outcome:
    from models.search.profile.solver import ProfileSolver

    try:
        with Threads(context.threads).mapping() as each:
            return ProfileSolver(build_cover(problem, context.should_stop), context, each).outcome()
    except OutOfTime:
        return Outcome("unknown")
