"""Annealing as a series of rounds, each of which cools a fresh random placement."""

from collections.abc import Callable
from itertools import count, cycle
from math import inf
from typing import Protocol

import numpy as np

from heuristics.anneal.bit_tables import fits_bit_tables
from heuristics.anneal.bitboards import Bitboards
from heuristics.anneal.calibration import HUGE_ARMY, SMALL_ARMY, Style, styles_for
from heuristics.anneal.counters import Counters
from heuristics.anneal.options import Options
from heuristics.anneal.walk import WALK, Cooling, Walk
from heuristics.shared.progress import Progress
from heuristics.shared.rays import useful_squares
from heuristics.shared.whole_rules import free_orbits, has_whole_rules
from models.analysis.army import army_varies, most_attacks, required_pieces
from models.analysis.goals import sign
from models.analysis.structure import attack_rules
from models.backend import Context, Outcome
from models.kernels.compiling import Array
from models.kernels.random_numbers import Chance, new_chance
from models.problem import Amount, Connected, Goal, Placement, Problem
from models.problem.board import Board
from models.runtime.listing import UNLIMITED
from models.runtime.tasks import Flag

UNPAYABLE = 1e6
"""The price of falling short in a demanding round."""
LEAPS = (0.7, 0.0, 0.75, 0.2)
"""While the best is worth nothing, demands take turns at these shares of a crowded board's worth."""


class Engine(Protocol):
    sweep: int
    """About how many evaluations one move takes."""

    def scatter(self) -> None:
        """Puts the required pieces, and no others, on random squares."""

    def advance(self, walks: Array) -> bool:
        """Makes moves until there is a placement to report (True), or the round or the run is over."""

    def placement(self) -> Placement: ...


def _engine_for(problem: Problem) -> Callable[[Problem, Array, Chance, Flag], Engine]:
    if has_whole_rules(problem):
        from heuristics.anneal.orbits import OrbitEngine

        return OrbitEngine
    return Bitboards if fits_bit_tables(problem) else Counters


class Annealer:
    def __init__(self, problem: Problem, context: Context, sites: Array) -> None:
        self.context, self.progress = context, Progress(problem, context)
        self.engine = _engine_for(problem)(problem, sites, new_chance(context.seed), context.stop)
        self.walks = np.zeros(1, WALK)
        self.walk: Walk = self.walks[0]
        self.walk["sign"], self.walk["best_loss"] = sign(problem), UNLIMITED
        self.dearest = max([1, *(problem.worth(kind) for kind in problem.placeable)])
        self.needs_company = any(rule.amount.low for rule in attack_rules(problem))
        self.leaps, self.crowd = cycle(LEAPS), 0
        """The greatest worth for which a round has chosen to break the rules."""

    def _demand(self) -> int:
        """Many pieces may stand where a few cannot, as when each needs four attackers."""
        best = int(self.walk["best_loss"])
        return best - max(1, int(next(self.leaps) * self.crowd) if best == 0 and self.crowd else 0)

    def _aim(self, style: Style) -> None:
        walk = self.walk
        walk["penalty"], walk["lowest_energy"] = style.penalty, inf
        if style.demanding:
            walk["price"], walk["target"] = UNPAYABLE, self._demand()
        else:
            walk["price"], walk["target"] = 1 / self.dearest, self.progress.least_loss

    def _report(self) -> None:
        walk, progress = self.walk, self.progress
        progress.evaluations, walk["best_loss"] = int(walk["evaluations"]), walk["loss"]
        progress.report(self.engine.placement(), int(walk["loss"]))
        walk["quiet_until"] = progress.quiet_until

    def cool(self, style: Style, cooling: Cooling) -> None:
        walk, progress = self.walk, self.progress
        # The stop flag may have cut short the setting up of the pieces.
        if self.context.stop[0] or progress.at_trivial_limit():
            return
        walk["temperature"], walk["end_temperature"], walk["cooling"], walk["steps"] = cooling
        walk["cool_at"], walk["stop_at"] = progress.evaluations + cooling.steps, progress.budget
        walk["moves"] = walk["climbs"] = 0
        self._aim(style)
        while self.engine.advance(self.walks):
            self._report()
            if progress.finished():
                return
            if style.demanding:
                self._aim(style)
        progress.evaluations = int(walk["evaluations"])
        if self.needs_company and not style.demanding and walk["lowest_violations"]:
            self.crowd = max(self.crowd, -int(walk["lowest_loss"]))
        if walk["violations"] == 0 and walk["loss"] < walk["best_loss"]:  # Its report was held back.
            self._report()


def anneal(problem: Problem, options: Options, context: Context) -> Outcome:
    sites, pieces = useful_squares(problem), required_pieces(problem)
    if pieces > len(sites):
        return Progress(problem, context).outcome("there are more pieces than free squares")
    if army_varies(problem) and len(sites):
        pieces += len(sites) // (most_attacks(problem) + 1) + 1
    annealer = Annealer(problem, context, sites)
    progress, styles = annealer.progress, styles_for(problem, pieces, annealer.engine.sweep)
    classic = Cooling(*options.temperatures, *options.pace) if options.classic else None
    if not pieces or not len(free_orbits(problem, sites)):  # There is one placement, and no move.
        progress.budget = 0
    for restart, style in zip(count(), cycle(styles)):
        annealer.engine.scatter()
        if restart == 0 and pieces > HUGE_ARMY.value and not classic:
            # The round may outlast the time limit.
            annealer.cool(*style.quench())
        annealer.cool(style, classic or style.cooling())
        if not progress.finished():
            style.learn(annealer.walk)
            if pieces > SMALL_ARMY.value and not classic:
                annealer.cool(*style.quench())
        if progress.finished() or restart == options.restarts:
            break
    return progress.outcome()


def compile_for(problem: Problem) -> None:
    """Runs the problem's engine for a moment on a stand-in."""
    goal = Goal("attacked" if fits_bit_tables(problem) else "pieces", True)
    rules = (Connected(),) * has_whole_rules(problem)
    stand_in = Problem(Board(2, 2), stock=(("N", Amount.exactly(1)),), rules=rules, goal=goal)
    anneal(stand_in, Options(), Context(stand_in, evaluations=1))
