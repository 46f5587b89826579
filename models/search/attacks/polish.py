"""The local search: it lifts a few pieces and has the kernel put them back as well as possible."""

from typing import NamedTuple

import numpy as np

from models.kernels.bits import Words
from models.runtime.tasks import Flag, TaskResult
from models.search.attacks.findings import Explored
from models.search.attacks.kernel import Orders, explore
from models.search.attacks.node_layout import LEFT, NO_SCORE, ORDERED, PLACED, SCORE, TO_PLACE, Layout
from models.search.attacks.tables import AttackTables

MOST_LIFTED = 6
SPENT = 4
"""Its effort is one more figure after the kernel's."""


class Polish(NamedTuple):
    best: Words
    """The node of the placement to beat."""
    root: Words
    orders: Orders
    """For each putting back."""
    effort: int
    seed: int


def _reopened(t: AttackTables, f: Layout, root: Words, node: Words, lifted: Words) -> Words:
    """A node that keeps a full placement but for the pieces at some indices. The first must move."""
    pieces, result = node[f.pieces : f.pieces + node[PLACED]], root.copy()
    result[PLACED], result[TO_PLACE], result[ORDERED] = len(pieces) - len(lifted), len(lifted), 0
    result[LEFT : f.live] = np.bincount(pieces[lifted] // (64 * t.words), minlength=t.squads)
    result[f.pieces : f.pieces + result[PLACED]] = np.delete(pieces, lifted)
    word, place = divmod(pieces[lifted[0]], 64)
    result[f.live + word] &= ~(np.int64(1) << place)
    return result


def polish(tables: AttackTables, layout: Layout, job: Polish, stop: Flag) -> TaskResult:
    """Goes on until it beats the best placement or has spent its effort. It counts nothing."""
    random, node, visited, spent = np.random.default_rng(job.seed), job.best, 0, 0
    while node[SCORE] <= job.best[SCORE] and spent <= job.effort and not stop[0]:
        lifted = random.permutation(node[PLACED])[: random.integers(2, MOST_LIFTED + 1)]
        reopened = _reopened(tables, layout, job.root, node, lifted)
        result = explore((tables, layout, job.orders), reopened[None], stop)
        node = next(iter(Explored.of(result).found), node)
        visited += result.figures[-1]
        spent += result.figures[-1] + job.orders.budget // 4
    if node[SCORE] > job.best[SCORE]:
        return TaskResult((int(node[SCORE]), 0, 0, visited, spent), node[None])
    return TaskResult((NO_SCORE, 0, 0, visited, spent), node[None][:0], finished=not stop[0])


def explore_or_polish(
    shared: tuple[AttackTables, Layout, Orders, Polish | None], nodes: Words, stop: Flag
) -> TaskResult:
    """A task without nodes stands for the local search, which so runs beside the others."""
    tables, layout, orders, job = shared
    if job and not len(nodes):
        return polish(tables, layout, job, stop)
    return explore((tables, layout, orders), nodes, stop)
