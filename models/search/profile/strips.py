"""Cutting the board along the sweep into strips that are narrow enough to be swept in full."""

from collections.abc import Iterator
from dataclasses import replace

from models.problem.board import Square
from models.search.profile.plan import Plan, Planner
from models.search.profile.strip_bound import Strip, price_strips
from models.search.profile.sweep import Sweep, TooManyProfiles

MOST_STRIPS = 6


def _lanes(planner: Planner, count: int) -> Iterator[set[Square]]:
    board = planner.cover.problem.board
    across, width = int(board.columns <= board.rows), min(board.rows, board.columns)
    for lane in range(count):
        yield {at for at in board.squares() if board.position(at)[across] * count // width == lane}


def _swept(planner: Planner, squares: set[Square], sweep: Sweep, effort: int) -> Strip | None:
    """None if the strip's own rules cannot be kept."""
    if (plan := planner.plan(within=squares)) is None:
        return None
    seen = {
        number: step
        for number, step in enumerate(plan.steps)
        if step.fields or any(step.sets) or any(step.barred_by) or planner.square_of(number) in squares
    }
    paths = sweep.cheapest(replace(plan, steps=list(seen.values())), 0, effort=effort)
    assert not paths or len(paths.ends) == 1, "the costs are worked back from one last profile"
    return Strip(dict(zip(seen, paths.links, strict=True))) if paths else None


def with_strips(planner: Planner, sweep: Sweep, effort: int) -> Plan | None:
    """The plan, bounded by the fewest strips that have at most `effort` profiles. None if there are none."""
    board, plan = planner.cover.problem.board, planner.plan()
    free = Sweep(planner.cover, [0] * len(sweep.prices), sweep.context, sweep.each, keeps_stock=False)
    for count in range(2, min(board.rows, board.columns, MOST_STRIPS) + 1):
        try:
            swept = [_swept(planner, squares, free, effort // count) for squares in _lanes(planner, count)]
        except TooManyProfiles:
            continue
        if plan is None or len(strips := list(filter(None, swept))) < count:
            return None
        sweep.profiles += free.profiles
        price_strips(strips, list(map(sweep.move_prices, plan.steps)), sweep.context.should_stop, sweep.each)
        return replace(plan, strips=strips)
    return None
