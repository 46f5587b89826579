"""Summing the paths through one step of a strip, each weighed by the chances of its moves.

An array over the profiles after the step has one more place at its end, to which link -1 leads.
"""

import numpy as np
from numpy.typing import NDArray

from models.kernels.compiling import entry
from models.kernels.loops import short_loop
from models.search.profile.layer import Links

Floats = NDArray[np.float64]


@entry
def flow_back(links: Links, chances: Floats, after: Floats, before: Floats) -> float:
    """Fills `before` with the ways to the end, and returns the most."""
    most = 0.0
    for source in range(len(links)):
        ways = 0.0
        for move in range(len(chances)):
            short_loop()
            ways += chances[move] * after[links[source, move]]
        before[source] = ways
        most = ways if ways > most else most
    return most


@entry
def flow_on(links: Links, chances: Floats, before: Floats, after: Floats) -> None:
    """Adds the ways from the start to `after`."""
    for source in range(len(links)):
        for move in range(len(chances)):
            short_loop()
            after[links[source, move]] += chances[move] * before[source]


@entry
def flow_through(links: Links, reached: Floats, to_end: Floats, ways: Floats) -> None:
    """Gives each move the ways from the start to the end that take it."""
    for move in range(len(ways)):
        total = 0.0
        for source in range(len(links)):
            total += reached[source] * to_end[links[source, move]]
        ways[move] = total


def compile_flows() -> None:
    links, one = np.zeros((1, 1), np.int32), np.ones(1)
    for flow in (flow_back, flow_on, flow_through):
        flow(links, one, one, one)
