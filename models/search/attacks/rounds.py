"""Steering the kernel: rounds at falling targets, each handed out in batches of tasks."""

import math
from functools import partial

import numpy as np

from models.backend import Context, Outcome
from models.kernels.bits import Words
from models.problem import Amount, Problem
from models.problem.board import Board
from models.runtime.listing import UNLIMITED
from models.runtime.tasks import TaskResult, new_flag
from models.runtime.workload import Workload
from models.search.attacks.findings import Explored, Findings
from models.search.attacks.kernel import Orders, explore
from models.search.attacks.model import NodeModel
from models.search.attacks.node_layout import PLACED
from models.search.attacks.polish import SPENT, Polish, explore_or_polish, polish
from models.search.options import Options
from models.thresholds import Threshold

# Budgets count branches, never seconds, so that a resumed run asks for the same tasks.
PROBE_BUDGET = Threshold("attacks.probe-budget", 200, small=(0, 5))
UNSPLIT_BUDGET = Threshold("attacks.unsplit-budget", 4_000, small=(0, 3, 20))
"""Spent on the calling thread before a round is split into tasks."""
FIRST_TASKS = Threshold("attacks.first-tasks", 32, small=(1, 2, 3))
MOST_TASKS = Threshold("attacks.most-tasks", 512, small=(3, 6))
FIRST_BUDGET = Threshold("attacks.first-budget", 2**17, small=(4, 16, 64))
LARGEST_BUDGET = Threshold("attacks.largest-budget", 2**23, small=(64, 256))
"""Of one task. Batches start small, so that a short search pays for few tasks."""
LEAST_BUDGET = 2
"""One branch opens a node, and the second gets further."""
NODES_PER_TASK = Threshold("attacks.nodes-per-task", 8, small=(1, 2))
ROUND_GROWTH = 4
"""Each target is set to cost about this many times the one before, so that the last round dominates."""
POLISH_BUDGET = Threshold("attacks.polish-budget", 4_000, small=(4, 40))
NARROW_GAP = Threshold("attacks.narrow-gap", 6, small=(0, 1))
NARROW_SHARE, WIDE_SHARE = 1 / 64, 1 / 4
"""The local search's part of the work. With a wide gap, a proof is far off and the placement matters."""


class RoundSearch:
    def __init__(
        self, problem: Problem, options: Options, context: Context, lowest: int | None = None
    ) -> None:
        self.options, self.context = options, context
        self.model = NodeModel(problem)
        self.findings = Findings(self.model, context, lowest)
        self.best = self.findings.best
        self.roots = self.model.roots
        self._polished = 0

    def _run(self, nodes: Words, orders: Orders) -> TaskResult:
        return explore((self.model.tables, self.model.layout, orders), nodes, self.context.stop)

    def _orders(self, floor: int, budget: int, split: bool = False) -> Orders:
        findings = self.findings
        return Orders(max(floor, findings.wanted), budget, findings.enough, findings.wants_classes, split)

    def _probe(self) -> None:
        """Finds a first placement, and bisects for the best bound that costs next to nothing."""
        findings = self.findings
        floor, budget = findings.lowest, PROBE_BUDGET.value + 2 * self.model.tables.most_pieces
        while floor <= self.best.ceiling and not self.context.should_stop():
            self.best.searched(findings.notice(self._run(self.roots, Orders(floor, budget))), floor)
            floor = (max(floor, self.best.score) + self.best.ceiling) // 2 + 1

    def _polish_due(self, most_effort: int = UNLIMITED) -> Polish | None:
        """The local search, if it has had less than its share of the work."""
        findings, best, gap = self.findings, self.findings.best_node, self.best.ceiling - self.best.score
        share = WIDE_SHARE if gap > NARROW_GAP.value else NARROW_SHARE
        effort = int(share * findings.visited) - self._polished
        if best is None or best[PLACED] < 2 or not gap or effort < 0:
            return None
        # Taking one less than the best lets it walk out of a local optimum.
        orders = Orders(max(self.best.score - 1, findings.lowest), POLISH_BUDGET.value)
        return Polish(best, self.model.roots[0], orders, min(effort, most_effort), seed=findings.visited)

    def _take_polished(self, result: TaskResult) -> bool:
        """Whether it found a better placement."""
        before = self.best.score
        self.findings.notice(result)
        self._polished += result.figures[SPENT]
        return self.best.score > before

    def _polish(self) -> None:
        while (job := self._polish_due()) and not self.context.should_stop():
            self._take_polished(polish(self.model.tables, self.model.layout, job, self.context.stop))

    def _deal(self, left: list[Words], floor: int, tasks: int) -> list[Words]:
        """Bundles the nodes, having split them until there are enough or they are at the user's `depth`."""
        nodes, depth = np.concatenate(left), self.options.depth or UNLIMITED
        plenty = NODES_PER_TASK.value * (MOST_TASKS.value if self.options.depth else tasks)
        while len(nodes) < plenty and (shallow := nodes[:, PLACED] < depth).any():
            if self.context.should_stop():
                break
            orders = self._orders(floor, FIRST_BUDGET.value, split=True)
            nodes = np.concatenate(
                [self.findings.count(self._run(nodes[shallow], orders)).left, nodes[~shallow]]
            )
        return [nodes[first::tasks].copy() for first in range(min(tasks, len(nodes)))]

    def _batch(self, work: Workload[Words], orders: Orders) -> None:
        """Runs the tasks until each has spent its budget, the target rises or the local search succeeds."""
        searching = len(work.tasks)
        job = self._polish_due(int(WIDE_SHARE * searching * orders.budget))
        work.regroup(lambda tasks: [self.roots[:0], *tasks] if job and tasks else tasks)
        shared = (self.model.tables, self.model.layout, orders, job)
        stage = f"attacks {tuple(orders)} {self.best.score}"
        for result in work.run(
            explore_or_polish, shared, stage, lambda _, result: _tasks(Explored.of(result).left)
        ):
            if len(result.figures) > SPENT:
                if self._take_polished(result):
                    break
            elif result.finished:
                self.findings.count(result)
                searching -= 1
            elif result.figures:
                self.findings.notice(result)
            if self.findings.wanted > orders.target or not searching:
                break
        work.regroup(lambda tasks: filter(len, tasks))

    def _round(self, floor: int) -> None:
        """Searches the placements that score `floor` or more."""
        findings, nodes = self.findings, self.roots
        findings.forget_counts()
        if self.options.depth is None:
            nodes = findings.count(self._run(nodes, self._orders(floor, UNSPLIT_BUDGET.value))).left
        work = Workload(self.context, _tasks(nodes))
        tasks, budget = FIRST_TASKS.value, max(FIRST_BUDGET.value // self.model.tables.words, LEAST_BUDGET)
        while work.can_go_on and findings.wanted <= self.best.ceiling:
            before = findings.visited
            work.regroup(partial(self._deal, floor=floor, tasks=tasks))
            self._batch(work, self._orders(floor, budget))
            if findings.visited - before > tasks * budget // 2:
                tasks, budget = min(2 * tasks, MOST_TASKS.value), min(2 * budget, LARGEST_BUDGET.value)
        findings.close_round(work, floor)

    def _descend(self) -> None:
        """Lowers the floor until a round finds a placement on or above it."""
        findings = self.findings
        step, earlier_cost = 1, 1
        while findings.wanted <= self.best.ceiling and not self.context.should_stop():
            before, floor = findings.visited, self.best.ceiling + 1 - step
            if floor - findings.wanted < step:
                floor = findings.wanted
            self._round(floor)
            if self.best.score >= floor:
                return
            cost = max(findings.visited - before, 1)
            growth = math.log(max(cost / earlier_cost, 1.01), ROUND_GROWTH)
            step, earlier_cost = min(max(round(step / growth), 1), 2 * step), cost

    def run(self) -> Outcome:
        self._probe()
        self._descend()
        if self.findings.streams and self.best.settled and self.best.placement is not None:
            self.findings.enough = UNLIMITED
            self._round(self.best.score)
        return self.best.outcome(nodes=self.findings.visited)


def _tasks(nodes: Words) -> list[Words]:
    return [nodes] if len(nodes) else []


def compile_for(problem: Problem) -> None:
    """Runs the kernel on a stand-in, as compiling depends only on whether the board fits one word."""
    model = NodeModel(Problem(Board(1, min(problem.board.area, 65)), (("K", Amount.exactly(1)),)))
    explore((model.tables, model.layout, Orders(target=0, budget=1)), model.roots, new_flag())
