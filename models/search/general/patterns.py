"""Shapes that placements at the bound from lines often have. They only help to find one, and prove nothing.

Such a placement leaves hardly a line unused, so a plain search learns late that it has failed. A symmetric
one has a half or a quarter of the choices to get right. One that needs the short diagonals keeps to the rim.
"""

from dataclasses import replace

import numpy as np

from models.analysis.symmetry import symmetries, transform_of
from models.problem import Problem, Symmetric
from models.search.general.builder import int_array
from models.search.general.line_model import counted_limit
from models.search.general.model import GeneralTree
from models.search.general.tables import EMPTY

TURNS = (Symmetric("half-turn"), Symmetric("quarter-turn"))
RIM = 2
"""Its width in squares."""


def likely_patterns(problem: Problem, tree: GeneralTree) -> list[GeneralTree]:
    """Trees with only some of the placements of `tree`."""
    if not counted_limit(problem):
        return []
    board, tables, squares = problem.board, tree.tables, int_array(list(problem.board.squares()))
    rows, columns = np.divmod(squares, board.columns)
    depths = np.min([rows, columns, board.rows - 1 - rows, board.columns - 1 - columns], axis=0)
    is_closed = (depths >= RIM) & (tables.domains & EMPTY != 0)
    narrowed = [tables._replace(domains=np.where(is_closed, EMPTY, tables.domains))] * int(is_closed.any())
    for turn in (transform_of(board, rule) for rule in TURNS):
        if turn in symmetries(problem):
            ties = np.searchsorted(squares, [(square, turn(square)) for square in squares.tolist()])
            narrowed.append(tables._replace(ties=np.vstack([tables.ties, ties.reshape(-1, 2)])))
    return [replace(tree, tables=own) for own in narrowed]
