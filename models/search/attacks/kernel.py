"""The depth-first search over nodes, and the task that runs it.

A *score* is the number of squares, negated when minimising, so that higher is always better.
"""

from typing import NamedTuple

import numpy as np

from models.kernels.bits import Words, bit, holds
from models.kernels.compiling import entry, inlined
from models.kernels.loops import stopped
from models.kernels.simd import Pointer, at, row
from models.runtime.tasks import Flag, TaskResult, apart
from models.search.attacks import fewest, most
from models.search.attacks.node_layout import (
    NO_SCORE,
    ORDERED,
    PLACED,
    SCORE,
    TO_PLACE,
    Layout,
    self_images,
    size,
    unpack,
)
from models.search.attacks.tables import BY_RANK, AttackTables, aligned_rows
from models.thresholds import Threshold

OUTPUT_WORDS = Threshold("attacks.output-words", 2**16, small=(0, 64))
ORDERED_DEPTH = 2

BEST, SOLUTIONS, CLASSES, VISITED, TARGET, WRITTEN = range(6)
"""A task's figures. The counts are of the placements that score `BEST`."""


class Orders(NamedTuple):
    """What one call of the kernel is to look for, and for how long."""

    target: int
    """The least score of interest."""
    budget: int
    """After this many branches, the nodes that are left are written out."""
    enough: int = 1
    """After this many placements of one score, only a better one is of interest."""
    keep: bool = False
    """Whether to write out each class that scores the target, rather than only the first."""
    split: bool = False
    """Whether to write out the nodes' children instead of searching them."""


@inlined
def _write(f: Layout, frame: Pointer, output: Words, figures: Pointer) -> None:
    for index in range(f.occupied):
        row(output, figures[WRITTEN])[index] = frame[index]
    figures[WRITTEN] += 1


@inlined
def _record(t: AttackTables, f: Layout, orders: Orders, frame: Pointer, figures: Pointer, words: int) -> bool:
    """Counts a full placement. True if it should be written out."""
    score = size(at(frame, f.scored), words) * (1 if t.maximise else -1)
    if score < figures[TARGET]:
        return False
    keeping = self_images(t, f, frame, words) if orders.enough > 1 else 1
    if not keeping:
        return False
    if score > figures[BEST]:
        figures[BEST], figures[SOLUTIONS], figures[CLASSES] = score, 0, 0
    figures[SOLUTIONS] += len(t.ranks) // keeping
    figures[CLASSES] += 1
    figures[TARGET] = score + (figures[SOLUTIONS] >= orders.enough)
    frame[SCORE] = score
    # A score above the target voids the classes kept so far, so there is room for its own.
    return bool(orders.keep or figures[CLASSES] == 1 or (orders.enough > 1 and score > orders.target))


@inlined
def _branch(t: AttackTables, f: Layout, frame: Pointer, target: int, words: int) -> int:
    """The next piece to try in this frame, or -1 when it is done."""
    if not (
        most.narrow(t, f, frame, target, words) if t.maximise else fewest.narrow(t, f, frame, -target, words)
    ):
        return -1
    if frame[ORDERED]:
        by_rank = at(row(t.lists, BY_RANK), 1)
        while not holds(at(frame, f.live), by_rank[0]):
            by_rank = at(by_rank, 1)
        return int(by_rank[0])
    return most.choose(t, f, frame, target, words) if t.maximise else fewest.choose(t, f, frame, words)


@entry
def _explore(
    t: AttackTables,
    f: Layout,
    orders: Orders,
    nodes: Words,
    stack: Words,
    output: Words,
    tally: Words,
    stop: Flag,
    wide: int | None,
) -> int:
    """Returns how many nodes it began. With `wide` None, it is compiled for sets of one word."""
    words = int(np.int64(1)) if wide is None else t.words
    figures = row(tally, 0)
    begun, depth = 0, -1
    while depth >= 0 or begun < len(nodes):
        if figures[VISITED] >= orders.budget or figures[WRITTEN] + len(stack) >= len(output) or stopped(stop):
            break
        figures[VISITED] += 1
        child = row(stack, depth + 1)
        if depth < 0:
            unpack(t, f, row(nodes, begun), child)
            begun += 1
            if t.maximise:
                most.start(f, child)
            else:
                fewest.start(t, f, child, words)
        else:
            frame = row(stack, depth)
            piece = _branch(t, f, frame, figures[TARGET], words)
            if piece < 0:
                depth -= 1
                continue
            # What remains of this frame is the placements without the piece.
            frame[f.live + (piece >> 6)] &= ~bit(piece)
            if t.maximise:
                most.enter(t, f, frame, child, piece, words)
            else:
                fewest.enter(t, f, frame, child, piece, words)
            if child[ORDERED]:
                keeping = self_images(t, f, child, words)
                if not keeping:
                    continue
                child[ORDERED] = keeping > 1 and child[PLACED] < ORDERED_DEPTH
        if child[TO_PLACE] and not (orders.split and depth >= 0):
            depth += 1
        elif child[TO_PLACE] or _record(t, f, orders, child, figures, words):
            _write(f, child, output, figures)
    for level in range(depth, -1, -1):
        _write(f, row(stack, level), output, figures)
    return begun


def explore(shared: tuple[AttackTables, Layout, Orders], nodes: Words, stop: Flag) -> TaskResult:
    """The result's rows are the full placements found, and nodes for all that is left to search."""
    tables, layout, orders = shared
    stack = aligned_rows(tables.most_pieces + 2, layout.width)
    output = np.empty(
        (len(stack) + 2 + OUTPUT_WORDS.value // layout.occupied, layout.occupied), dtype=np.int64
    )
    tally = apart(np.array([[NO_SCORE, 0, 0, 0, orders.target, 0]], dtype=np.int64))
    wide = None if tables.one_word else tables.words
    begun = _explore(
        tables, layout, orders, np.require(nodes, requirements=["C", "W"]), stack, output, tally, stop, wide
    )
    figures = tally[0].tolist()
    rows = np.concatenate([output[: figures[WRITTEN]], nodes[begun:]])
    return TaskResult(tuple(figures[:TARGET]), rows, finished=not stop[0])
