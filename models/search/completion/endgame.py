"""Finishing a small board with vector instructions.

A family is tight when it has only as many lines as queens are needed, so each of them must take one.
Each such line is a lane of one vector: a bit for each of its squares, and `OPEN` while it has no queen.
Placing a queen is then one AND, and the line with the fewest squares is a popcount and a minimum.
Boards are expanded in batches, so that the processor has few branches to guess.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from models.kernels.bits import lowest_bit
from models.kernels.compiling import expanded, inlined, instruction
from models.kernels.lanes import Lanes
from models.search.completion.scaling import LiveSquares, Reals

WIDTH = 48
MOST_SQUARES = 224
"""On larger boards, scaling each node prunes more than it costs."""
LONGEST_LINE = 15
OPEN = 1 << LONGEST_LINE
BATCH = 256
SLOTS = BATCH + 16
"""The children of a batch's last parent may run over."""
LEVELS = 33

Masks = NDArray[np.uint16]
U = np.uint64
"""An unsigned index spares numba's test for a negative one."""


class EndgameTables(NamedTuple):
    boards: Masks
    """A vector for each slot. Each level has `SLOTS` of them."""
    keys: Masks
    """For each slot, 64 times the number of squares in its shortest open line, plus that line's lane."""
    parents: Masks
    queens: NDArray[np.uint8]
    """The slot that each came from, and the square that it added."""
    chances: Reals
    """For each slot, the product of its queens' odds."""
    squares: NDArray[np.uint8]
    """By lane and bit."""
    members: Masks
    """A vector for each line: the bits of its squares."""
    attacks: Masks
    """A vector for each square: the bits that a queen there clears."""
    cursors: NDArray[np.int64]
    """For each level, its next slot to expand and the end of its batch."""


@expanded
def new_tables() -> EndgameTables:
    slots = LEVELS * SLOTS
    return EndgameTables(
        np.empty(slots * WIDTH, np.uint16),
        np.empty(slots, np.uint16),
        np.empty(slots, np.uint16),
        np.empty(slots, np.uint8),
        np.empty(slots, np.float64),
        np.empty(65 * 16, np.uint8),
        np.empty(4 * MOST_SQUARES * WIDTH, np.uint16),
        np.empty((MOST_SQUARES + 1) * WIDTH, np.uint16),
        np.empty(2 * LEVELS, np.int64),
    )


@instruction
def _place(context: Any, boards: Any, parent: Any, child: Any, attacks: Any, square: Any) -> Any:
    """Writes the parent's board, less a square's attacks, to the child, and gives the child's key."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, masks = Lanes(context, builder, WIDTH, 16), signature.args[0]
        boards, parent, child, attacks, square = arguments
        parent, child, square = (builder.mul(index, index.type(WIDTH)) for index in (parent, child, square))
        board = builder.and_(
            lanes.load(masks, boards, parent), builder.not_(lanes.load(masks, attacks, square))
        )
        lanes.store(board, masks, boards, child)
        # Taking off the `OPEN` bit's 64 makes a closed lane wrap round to a key that never wins.
        keys = builder.shl(lanes.popcounts(board), lanes.constant(6))
        return lanes.least(builder.add(keys, lanes.constant(range(-64, WIDTH - 64))))

    return types.int64(boards, types.int64, types.int64, attacks, types.int64), generate


@instruction
def _unite(context: Any, attacks: Any, square: Any, members: Any, lines: Any) -> Any:
    """Sets a square's attacks to the members of its four lines."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes, masks = Lanes(context, builder, WIDTH, 16), signature.args[0]
        attacks, square, members, lines = arguments
        width, union = square.type(WIDTH), lanes.constant(0)
        for family in range(4):
            line = builder.zext(builder.extract_value(lines, family), width.type)
            union = builder.or_(union, lanes.load(masks, members, builder.mul(line, width)))
        lanes.store(union, masks, attacks, builder.mul(square, width))

    return types.none(attacks, types.int64, members, lines), generate


@inlined
def set_up(tables: EndgameTables, node: LiveSquares, size: int, need: int) -> bool:
    """Makes the node the first level's only board. False if it does not fit the lanes."""
    boards, keys, _, _, chances, squares, members, attacks, _ = tables
    on, starts, counts = node.on, node.starts, node.counts
    if size > MOST_SQUARES or need >= LEVELS:
        return False
    tight = 0
    for family in range(4):
        if starts[family + 1] - starts[family] == need:
            tight += 1
            for line in range(starts[family], starts[family + 1]):
                if counts[line] > LONGEST_LINE:
                    return False
    used = min(tight, WIDTH // need)
    if used < max(1, min(2, tight)):
        return False

    for index in range(starts[4] * WIDTH):
        members[index] = 0
    for index in range(WIDTH):
        boards[index] = attacks[MOST_SQUARES * WIDTH + index] = 0
    rank = 0
    for family in range(4):
        if starts[family + 1] - starts[family] != need or rank == used:
            continue
        for square in range(size):
            # Ties go to the first lane, so central lines, whose queens attack most, come first.
            offset = 2 * (on[family, square] - starts[family]) - need + 1
            lane = U((abs(offset) - (offset < 0)) * used + rank)
            bit = boards[lane] % OPEN + 1
            boards[lane] |= bit | OPEN
            squares[16 * np.int64(lane) + lowest_bit(bit)] = square
            for other in range(4):
                members[on[other, square] * U(WIDTH) + lane] |= bit | OPEN if other == family else bit
        rank += 1
    for square in range(size):
        _unite(attacks, square, members, (on[0, square], on[1, square], on[2, square], on[3, square]))
    keys[0], chances[0] = _place(boards, 0, 0, attacks, MOST_SQUARES), 1.0
    return True


@inlined
def finish(
    tables: EndgameTables, odds: Reals, floor: float, need: int, enough: int, rows: NDArray[np.uint32]
) -> tuple[int, int]:
    """Counts the completions, up to `enough`, and the nodes. Those that fit are written to `rows`."""
    boards, keys, parents, queens, chances, squares, _, attacks, cursors = tables
    cursors[0], cursors[1] = 0, 1
    level = found = nodes = 0
    while level >= 0 and found < enough:
        slot, end = cursors[2 * level], cursors[2 * level + 1]
        if slot == end:
            level -= 1
            continue
        first = child = (level + 1) * SLOTS
        while slot < end and child < first + BATCH:
            count, lane = keys[U(slot)] >> 6, keys[U(slot)] & 63
            options = np.int64(boards[U(slot * WIDTH + lane)]) | 7 * OPEN
            # Most lines have few squares. Writing three regardless is cheaper than a wrong guess.
            for extra in range(3):
                parents[U(child + extra)] = slot
                queens[U(child + extra)] = squares[U(16 * lane + lowest_bit(options))]
                options &= options - 1
            for extra in range(3, count):
                parents[U(child + extra)] = slot
                queens[U(child + extra)] = squares[U(16 * lane + lowest_bit(options))]
                options &= options - 1
            child += count
            slot += 1
        cursors[2 * level] = slot
        nodes += child - first
        if level + 1 < need:
            for slot in range(first, child):
                parent, queen = parents[U(slot)], queens[U(slot)]
                chances[U(slot)] = chance = chances[parent] * odds[queen]
                keys[U(slot)] = _place(boards, parent, slot, attacks, queen) * (chance >= floor)
            level += 1
            cursors[2 * level], cursors[2 * level + 1] = first, child
            continue
        for index in range(min(child - first, len(rows) - found)):
            slot = first + index
            for column in range(need):
                rows[found + index, column] = queens[slot]
                slot = parents[slot]
        found += child - first
    return min(found, enough), nodes
