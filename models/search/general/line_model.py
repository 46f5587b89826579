"""From a limit on every piece's attackers to the tables for counting lines."""

from dataclasses import replace

import numpy as np

from models.analysis import once_a_problem
from models.analysis.attacker_limits import limits_every_piece, pieces_are_even
from models.analysis.blocking import routes_meet
from models.analysis.features import features
from models.analysis.structure import attack_rules
from models.problem import Attackers, Problem
from models.problem.geometry import keeps_directions, neighbour
from models.problem.pieces import Step
from models.search.general.lines import Lines

MOST_AXES = 16
"""Their directions are the bits of a word."""


def _shared_axes(problem: Problem) -> list[Step]:
    """The lines along which every piece slides both ways."""
    slides = [set(problem.piece(kind).slides) for kind in problem.kinds]
    shared = set.intersection(*slides) if slides else set()
    return sorted(step for step in shared if step > (0, 0) and (-step[0], -step[1]) in shared)[:MOST_AXES]


def _cut_open(problem: Problem) -> Problem:
    """Without its seams, so that lines end. A piece keeps only some of its attackers, and gains none."""
    return replace(problem, board=replace(problem.board, wrap=False))


@once_a_problem
def counted_limit(problem: Problem) -> Attackers | None:
    """The limit to count lines for, provided that each direction has its own attacker."""
    if not problem.blocking or not _shared_axes(problem) or routes_meet(_cut_open(problem)):
        return None
    rules = (rule for rule in attack_rules(problem) if limits_every_piece(problem, rule))
    return min(rules, key=lambda rule: rule.amount.high or 0, default=None)


def _lines_are_all_moves(problem: Problem) -> bool:
    pieces, slides = map(problem.piece, problem.kinds), 2 * len(_shared_axes(problem))
    return not problem.board.wrap and all(not p.leaps and len(p.slides) == slides for p in pieces)


def limit_left_to_lines(problem: Problem) -> Attackers | None:
    """The rule that needs no other test. `minimal` and `maximal` read every limit, so they keep it."""
    is_read = not features(problem).isdisjoint(("minimal", "maximal"))
    return counted_limit(problem) if _lines_are_all_moves(problem) and not is_read else None


def lines_of(problem: Problem) -> Lines:
    if (rule := counted_limit(problem)) is None:
        return Lines(np.zeros((0, 0), np.int64), 0, 0, False, 0, 0)
    board, most = _cut_open(problem).board, rule.amount.high or 0
    index: dict[int | None, int] = {square: number for number, square in enumerate(board.squares())}
    axes = [
        [[index.get(neighbour(board, square, way), -1) for square in board.squares()] for way in ways]
        for ways in (((-up, -right), (up, right)) for up, right in _shared_axes(problem))
    ]
    axes.sort(key=lambda axis: axis[0].count(-1))
    lines = np.cumsum([0, *(axis[0].count(-1) for axis in axes)])
    counts = range(most // 2 + 1, len(axes) + 1)
    return Lines(
        np.array(axes, np.int64).reshape(2 * len(axes), board.size),
        least=rule.amount.low if _lines_are_all_moves(problem) else 0,
        most=most,
        is_even=keeps_directions(problem.board) and pieces_are_even(problem, rule),
        tightest=min(counts, key=lambda count: lines[count] / (2 * count - most), default=0),
        fixed_pieces=len(problem.fixed),
    )


def most_by_parts(problem: Problem, lines: Lines) -> int:
    """How many can be placed. Parts that share no line, such as the bishops' colours, are rounded apart."""
    ways, squares = lines.neighbours, np.arange(problem.board.size)
    if not lines.tightest:
        return len(squares)
    parts, before = squares, None
    while before is None or (parts != before).any():
        parts, before = np.minimum(parts, np.where(ways < 0, parts, parts[ways]).min(axis=0)), parts
    ends = np.array([np.bincount(parts, way < 0) for way in ways], np.int64).cumsum(axis=0)
    counts = range(lines.most // 2 + 1, len(ways) // 2 + 1)
    most = np.min([ends[2 * axes - 1] // (2 * axes - lines.most) for axes in counts], axis=0)
    # Any other move could pair pieces of different parts.
    odd = most % 2 * (lines.is_even and _lines_are_all_moves(problem))
    return max(0, int((most - odd).sum()) - lines.fixed_pieces)
