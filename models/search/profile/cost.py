"""An estimate of the sweep's cost beside that of branching. It decides who goes first, never an answer."""

from models.analysis.army import most_pieces
from models.analysis.rule_effects import only_independent
from models.analysis.structure import structure
from models.problem import Balance, Problem, Quota
from models.problem.pieces import BISHOP, KING, ROOK

MOST_LINES = 18
WIDEST = 40
WIDEST_PROOF = 20
WIDEST_COUNT = 16
WIDEST_FOR_KINGS = 24
"""Of the band of squares that the sweep's edge reaches: the board's width times the longest leap."""
LONG_RIM = 16
SHORTEST_HEAD_START = 0.25
FEW_PIECES = 10
"""So many that leave each other alone are counted by their clashes, whatever the band."""


def _counts_whole_lines(problem: Problem) -> bool:
    """A line is one bit, however long it is, unless something cuts it."""
    board, rules = problem.board, structure(problem)
    return (
        problem.count in ("classes", "solutions")
        and not (board.walls or board.wrap or problem.fixed or rules.other_rules)
        and [problem.piece(kind) for kind in problem.placeable] in ([ROOK], [BISHOP])
        and min(board.rows, board.columns) <= MOST_LINES
    )


def head_start(problem: Problem) -> float | None:
    """The seconds that branching should have before the sweep, or None if the sweep is not worth a try.

    They are about what the sweep would take, which grows exponentially with the band, or 0 if it should lead.
    """
    board, rules = problem.board, structure(problem)
    width, length = sorted((board.rows, board.columns))
    pieces = [problem.piece(kind) for kind in problem.placeable]
    counting = problem.count in ("classes", "solutions")
    if any(piece.slides for piece in pieces):
        return SHORTEST_HEAD_START * only_independent(problem) if _counts_whole_lines(problem) else None
    reach = max((abs(distance) for piece in pieces for leap in piece.leaps for distance in leap), default=0)
    sums = sum(isinstance(rule, Quota | Balance) for rule in rules.other_rules)
    band = width * reach * (2 if board.wrap else 1) * (1 if len(pieces) == 1 else 1.5) + sums
    if len(rules.other_rules) > sums or problem.by_size:
        leads = band <= WIDEST_FOR_KINGS
    elif counting and only_independent(problem) and most_pieces(problem) <= FEW_PIECES:
        leads = False
    elif counting:
        leads = band <= (WIDEST_FOR_KINGS if band == width and rules.domination != "attack" else WIDEST_COUNT)
    else:
        # Branching wins unless the relaxation is weak, or its small errors add up along a strip.
        weak_bound = length >= 2 * width or (rules.domination == "attack" and reach == 1)
        # Only a king's reach tiles a board up to its rim. The relaxation misses what others waste.
        wastes_rim = reach == 1 and all(len(piece.leaps) < len(KING.leaps) for piece in pieces)
        leads = rules.domination != "none" and (
            (weak_bound and band <= WIDEST_PROOF)
            or (wastes_rim and LONG_RIM <= width <= band <= WIDEST_FOR_KINGS)
        )
    if leads and not sums:
        return 0
    # From a band of 16, the time doubles with every 4 more.
    return max(SHORTEST_HEAD_START, 0.4 * (1 + counting) * 2 ** (band / 4 - 4)) if band <= WIDEST else None
