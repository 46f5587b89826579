"""Sharing one run between a branching method, the profile sweep and a heuristic.

Neither the sweep's cost nor branching's can be told in advance, so where both may do they take turns. The
sweep pauses between its steps, and the other method starts again from its finished tasks. All share one best
placement and one bound.

After the head start, neither gets more than twice the other's time. So whichever ends the run has had about a
third of it at least.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from threading import TIMEOUT_MAX, Timer

from models.analysis.goals import sign
from models.backend import Context, Incumbent, Method, Outcome, Problem, Scale, join_notes
from models.check import check
from models.runtime.turn import HeldListing, Turn, TurnJournal
from models.search.options import MethodName, Options
from models.thresholds import Threshold

SECOND = Threshold("turns.second", 1.0, small=(1e-5, 1e-4, 1e-3))
"""The unit of the first turns."""
FIRST_SWEEP, FIRST_BRANCH = 4, 1
"""If the sweep leads: the seconds that it has alone, which are not held against it, and then its rival's."""
LEADER_SHARE, RIVAL_SHARE = 2, 1.5
"""A turn ends when the method has had so many times the other's seconds. Lower ones mean more restarts."""
PATIENCE = 2
"""Seconds without a placed piece, before the heuristic is asked. A shorter run never asks it."""
FIRST_HEURISTIC, LONGEST_HEURISTIC, HEURISTIC_SHARE = 0.25, 10, 0.05
"""Seconds while the search goes on, and at most in a run's last share."""


@contextmanager
def _alarm(turn: Turn, at: float, is_wanted: Callable[[], bool] = lambda: True) -> Iterator[None]:
    """Ends the turn when the run's clock shows `at`, if that is still wanted then."""
    if at >= turn.time_limit:
        yield
        return
    timer = Timer(min(at - turn.elapsed(), TIMEOUT_MAX), lambda: turn.halt() if is_wanted() else None)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _is_complete(problem: Problem, outcome: Outcome) -> bool:
    counted = problem.count == "no" or outcome.solutions is not None or outcome.second is not None
    return counted and outcome.status in ("infeasible", "optimal" if problem.goal else "feasible")


class Turns:
    """`methods` has the one that leads, which is compiled, and perhaps a rival. Of two, one is `profile`."""

    def __init__(
        self, problem: Problem, options: Options, run: Context, methods: Mapping[MethodName, Method[Options]]
    ) -> None:
        self.problem, self.options, self.run, self.methods = problem, options, run, methods
        self.leader, *self.uncompiled = methods
        self.last = self.leader
        self.shared = Incumbent(problem, run, Scale(unit=-sign(problem)))
        if problem.goal is None:
            self.shared.cap(0)
        self.journal = TurnJournal(run) if len(methods) > 1 else None
        self.outcomes: dict[MethodName, Outcome] = {}
        self.listing = run.listing
        self.has_heuristic = asks_heuristic(options, run)
        self.last_share = min(HEURISTIC_SHARE * run.time_limit, LONGEST_HEURISTIC) * self.has_heuristic
        self.notes: list[str] = []

    def _is_complete(self) -> bool:
        return self.last in self.outcomes and _is_complete(self.problem, self.outcomes[self.last])

    def _has_gap(self) -> bool:
        return not self.shared.settled

    def _lacks_seed(self) -> bool:
        """A board with nothing placed is no start, though it may keep the rules."""
        return self._has_gap() and len(self.shared.placement or ()) <= len(self.problem.fixed)

    def _is_over(self) -> bool:
        """Whether the methods are done, or must leave the rest of the time to the heuristic."""
        if self._is_complete() or self.run.should_stop():
            return True
        return self.run.remaining() <= self.last_share if self._has_gap() else self.problem.count == "no"

    def _start(self, name: MethodName) -> Turn:
        if name in self.uncompiled:
            self.uncompiled.remove(name)
            with self.run.off_the_clock():
                self.methods[name].prepare(self.problem, self.options)
        turn = Turn(self.run, self.shared)
        turn.journal = self.journal or turn.journal
        return turn

    def _play(self, name: MethodName, turn: Turn) -> None:
        outcome = self.methods[name].solve(self.problem, self.options, turn)
        self.run.parts.remove(turn)
        self.run.resumed_tasks += 0 if self.journal else turn.resumed_tasks
        if outcome.solutions and turn.stop[0] and not self.run.should_stop():
            # The end of its turn may have cut its list short, and there is time to make a whole one.
            outcome = replace(outcome, solutions=None, classes=None, sizes=None, note="")
        if not self._is_complete():
            self.outcomes[name], self.last = outcome, name
            if _is_complete(self.problem, outcome) or turn.listing.room < self.listing.room:
                self.listing = turn.listing

    def _branch(self, name: MethodName, seconds: float, is_wanted: Callable[[], bool] = lambda: True) -> bool:
        """One turn, which `is_wanted` may spare. False if the method returned before it was stopped."""
        if self._is_over():
            return True
        turn = self._start(name)
        with (
            _alarm(turn, self.run.elapsed() + seconds, is_wanted),
            _alarm(turn, self.run.time_limit - self.last_share, self._has_gap),
        ):
            self._play(name, turn)
        return bool(turn.stop[0])

    def _sweep_and_branch(self, other: MethodName, head_start: float) -> None:
        clock, leads = self.run.elapsed, self.leader == "profile"
        goes_on = leads or self._branch(other, head_start * SECOND.value)
        if self._is_over():
            return
        own_share, other_share = (LEADER_SHARE, RIVAL_SHARE) if leads else (RIVAL_SHARE, LEADER_SHARE)
        branched, free = (0.0, FIRST_SWEEP * SECOND.value) if leads else (clock(), 0.0)
        sweep, may_seed = self._start("profile"), True

        def between_steps() -> None:
            nonlocal branched, goes_on, may_seed
            swept = clock() - branched - free
            is_due = goes_on and swept > own_share * branched
            if may_seed and clock() > PATIENCE * SECOND.value and (is_due or self._lacks_seed()):
                may_seed = False
                self._ask_heuristic(FIRST_HEURISTIC)
                sweep.catch_up()
            if is_due:
                seconds = other_share * swept - branched if branched else FIRST_BRANCH * SECOND.value
                began, goes_on = clock(), self._branch(other, seconds)
                branched += clock() - began
                sweep.catch_up()
            if self._is_over():
                sweep.halt()

        sweep.between_steps = between_steps
        self._play("profile", sweep)
        if goes_on:
            self._branch(other, float("inf"))

    def _alone(self) -> None:
        # A count would lose its work, and `completion` is itself the best way to look for a placement.
        if self.has_heuristic and self.problem.count == "no" and self.leader != "completion":
            if not self._branch(self.leader, PATIENCE * SECOND.value, self._lacks_seed):
                return
            if not self._is_over():
                self._ask_heuristic(FIRST_HEURISTIC)
        self._branch(self.leader, float("inf"))

    def _ask_heuristic(self, seconds: float) -> None:
        if not (self.has_heuristic and self.run.find_heuristic and self._has_gap()) or self.run.should_stop():
            return
        with self.run.off_the_clock():
            heuristic = self.run.find_heuristic()
        if heuristic is None:
            return
        run, seconds = self.run, min(seconds, 0.9 * self.run.remaining())
        with Context(self.problem, time_limit=seconds, memory_limit=run.memory_limit, seed=run.seed) as own:
            run.parts.append(own)
            placement = heuristic.solve(own).placement
            run.parts.remove(own)
        words = f"{heuristic.name} had {seconds:.2g} s of the time, and found nothing better"
        if placement is not None:
            if not (verdict := check(self.problem, placement)).valid:
                raise ValueError(f"{heuristic.name} gave an invalid placement: {verdict.faults[0]}")
            if self.shared.offer(placement, self.shared.score_of(verdict.value)):
                scoring = "" if verdict.value is None else f" that scores {verdict.value}"
                words = f"{heuristic.name} had {seconds:.2g} s of the time, and gave a placement{scoring}"
        self.notes.append(words)

    def outcome(self, head_start: float) -> Outcome:
        """If the sweep has a rival that leads, that has `head_start` seconds alone."""
        if len(self.methods) == 1:
            self._alone()
        else:
            self._sweep_and_branch(next(name for name in self.methods if name != "profile"), head_start)
        if isinstance(self.listing, HeldListing):
            self.listing.pass_on()
        own = self.outcomes.get(self.last, Outcome("unknown"))
        if not self._is_complete():
            self._ask_heuristic(self.last_share)
            self.shared.notes = list(dict.fromkeys(outcome.note for outcome in self.outcomes.values()))
            joint = self.shared.outcome()
            own = replace(joint, figures=own.figures | joint.figures)
        others = [f"in turns with method: {name}" for name in self.methods if name not in self.uncompiled]
        others.remove(f"in turns with method: {self.last}")
        return replace(own, note=join_notes(f"method: {self.last}", *others, own.note, *self.notes))


def asks_heuristic(options: Options, run: Context) -> bool:
    is_wanted = options.method == "auto" and options.heuristic and run.time_limit >= PATIENCE
    return is_wanted and run.find_heuristic is not None
