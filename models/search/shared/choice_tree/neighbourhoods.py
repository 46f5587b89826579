"""Nodes that may hold a better placement. A good placement found early makes the proof much shorter."""

import numpy as np

from models.analysis.classes import Rows
from models.analysis.features import features
from models.analysis.symmetry import tied_squares
from models.search.shared.choice_tree import DROPPED, OPEN, TAKEN, Marks
from models.search.shared.choice_tree.choices import Choices

MOST_FREED = 24
DROPPED_IMAGES = 0.03


def around(choices: Choices, chosen: Rows, generator: np.random.Generator) -> Marks:
    """Frees a few pieces, close together or scattered, and bars one from its square to force a move."""
    order = generator.permutation(chosen)
    if generator.random() < 0.5:
        rows, columns = np.divmod(choices.squares[order], choices.problem.board.columns)
        order = order[np.argsort((rows - rows[0]) ** 2 + (columns - columns[0]) ** 2, kind="stable")]
    marks = np.full(len(choices), OPEN, np.int8)
    freed = generator.integers(1, min(len(order), MOST_FREED) + 1)
    kept = order[freed:]
    if "symmetric" in features(choices.problem):
        tied = tied_squares(choices.problem)
        images = [image for square in choices.squares[order[:freed]] for image in tied[square]]
        kept = kept[~np.isin(choices.squares[kept], images)]
    marks[kept] = TAKEN
    marks[order[0]] = DROPPED
    return marks


def far_from(choices: Choices, chosen: Rows, generator: np.random.Generator) -> Marks:
    """A fresh start, as a search never undoes its first choices in time.

    It takes a few choices of an image of the placement, or else drops many that are in none. A kernel trusts
    that what is taken can stand together, so it may not be just any choices.
    """
    marks, images = np.full(len(choices), OPEN, np.int8), choices.group.images[:, chosen]
    if len(chosen) and generator.random() < 0.5:
        kept = int((len(chosen) / 2 + 1) ** generator.random())
        marks[generator.choice(generator.choice(images), kept)] = TAKEN
    else:
        chances = np.full(len(choices), generator.random())
        chances[images] = DROPPED_IMAGES
        marks[generator.random(len(choices)) < chances] = DROPPED
    return marks
