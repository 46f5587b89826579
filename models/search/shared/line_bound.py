"""Lower bounds on the pieces of a cover, from counting lines."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

import numpy as np

from models.analysis import once_a_problem
from models.analysis.structure import structure
from models.problem import Problem
from models.problem.board import Board, Square
from models.problem.geometry import keeps_directions, line_addresses, line_steps, seams_keep_colours
from models.problem.pieces import BISHOP, QUEEN, ROOK, Piece


def dominates_along_lines(problem: Problem, like: Piece) -> bool:
    """Whether a whole board without a twist must be covered, by pieces that all keep to that one's lines."""
    pieces = map(problem.piece, problem.kinds)
    return (
        structure(problem).domination != "none"
        and problem.targets is None
        and keeps_directions(problem.board)
        and not problem.board.walls
        and all(set(piece.leaps + piece.slides).issubset(like.slides) for piece in pieces)
    )


def _crossings(board: Board, like: Piece, squares: set[Square]) -> list[set[int]]:
    """For each line of the piece's first axis, the lines of its second that cross it in these squares."""
    addresses = (line_addresses(board, step, np.fromiter(squares, np.int64)) for step in line_steps(like))
    crossings = defaultdict(set)
    for first, second in zip(*((address // length).tolist() for address, length in addresses), strict=True):
        crossings[first].add(second)
    return list(crossings.values())


def _fewest_for(crossings: list[set[int]], each_is_attacked: bool) -> int:
    """Take h lines that each cross h others. All hold a piece, or an empty one takes a piece a crossing.

    Crossings that share no line each need a used one. A piece that is attacked shares one of its two lines,
    so k such pieces use at most 3k/2.
    """
    lengths = sorted(map(len, crossings), reverse=True)
    fewest = sum(length > longer for longer, length in enumerate(lengths))
    apart: set[int] = set()
    for crossed in sorted(crossings, key=max) if each_is_attacked else ():
        apart.update(sorted(crossed - apart)[:1])
    return max(fewest, -(-2 * len(apart) // 3))


@once_a_problem
def _bounds_by_colour(problem: Problem) -> list[tuple[set[Square], int]]:
    """The open squares of each colour that bishops keep to, or else of the board, and their least pieces."""
    like = next((like for like in (ROOK, BISHOP) if dominates_along_lines(problem, like)), None)
    if like is None:
        return []
    # Each line of a cylinder lies within one of the torus.
    board = replace(problem.board, wrap=bool(problem.board.wrap))
    parts, keeps_colour = defaultdict(set), like is BISHOP and seams_keep_colours(board)
    for square in board.squares():
        parts[keeps_colour and board.is_dark(square)].add(square)
    bounds, is_total = [], structure(problem).domination == "attack"
    for part in parts.values():
        fixed = sum(square in part for square, _ in problem.fixed)
        fewest = _fewest_for(_crossings(board, like, part), is_total) - fixed
        bounds.append((part.intersection(problem.open_squares()), max(0, fewest)))
    return bounds


def fewest_on_two_axes(problem: Problem, squares: Container[Square]) -> int:
    """A lower bound on the pieces placed on these squares, if all move as rooks or as bishops do. Else 0."""
    return sum(fewest for part, fewest in _bounds_by_colour(problem) if all(at in squares for at in part))


def fewest_pieces(problem: Problem) -> int:
    """A lower bound on the placed pieces, or 0 where no argument holds.

    On a flat board, fewer than min(rows, columns) pieces leave rows and columns empty. The outer ring of
    their crossings has 2 (rows + columns - 2k) - 4 squares or more, and k queens reach 4k.
    """
    board, fewest = problem.board, fewest_on_two_axes(problem, range(problem.board.area))
    if board.wrap or not dominates_along_lines(problem, QUEEN):
        return fewest
    by_ring = min(board.rows, board.columns, -(-(board.rows + board.columns - 2) // 4))
    return max(fewest, by_ring - len(problem.fixed))
