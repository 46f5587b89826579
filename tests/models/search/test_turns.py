"""Methods that take turns, and the heuristic that `search` borrows."""

import random
import time
from types import SimpleNamespace

import pytest

from experiments.execution.single_problem import solve_problem
from models import search
from models.backend import Context, Incumbent, Outcome, Scale, TaskResult
from models.language.statement import state
from models.runtime.context import Heuristic
from models.search import turns
from tests.fuzz import tiny
from tests.support.conformance import assert_exact
from tests.support.pinning import pin

KINGS = state(board=6, place={"K": "any"}, rules=["cover-all"], goal="min-pieces")
FOUR = dict.fromkeys([7, 10, 25, 28], "K")
FIVE = FOUR | {0: "K"}


def method(work, compiled=None):
    """A method that does its work, and then waits to be stopped."""

    def solve(problem, options, context):
        best = Incumbent(problem, context, Scale(unit=-1))
        work(best, context)
        while not (best.settled or context.should_stop()):
            time.sleep(0.001)
        return best.outcome()

    return SimpleNamespace(solve=solve, prepare=lambda *_: compiled and compiled())


def play(methods, heuristic=None, seconds=10, wanted=True, problem=KINGS):
    context = Context(problem, time_limit=seconds)
    context.find_heuristic = heuristic and (
        lambda: Heuristic("guess", lambda _: Outcome("feasible", heuristic))
    )
    with context:
        return turns.Turns(problem, search.Options(heuristic=wanted), context, methods).outcome(1), context


@pytest.fixture
def short_turns(monkeypatch):
    pin(monkeypatch, turns.SECOND, 0.005)


def test_methods_in_short_turns_equal_brute_force(monkeypatch):
    pin(monkeypatch, turns.SECOND, 1e-5)
    for seed in range(40):
        keys = tiny.FAMILIES["covers"][1](random.Random(seed))
        assert assert_exact(search, keys, tiny.answer(keys))


def test_an_easy_problem_needs_no_rival_and_no_heuristic():
    easy = method(lambda best, _: (best.offer(FOUR, -4), best.cap(-4)))
    outcome, _ = play({"domination": easy, "profile": method(pytest.fail, pytest.fail)}, heuristic=FIVE)
    assert (outcome.status, outcome.note) == ("optimal", "method: domination")


@pytest.mark.parametrize("leader", ["domination", "profile"])
def test_one_methods_placement_meets_the_others_bound(short_turns, leader):
    methods = {
        "domination": method(lambda best, _: best.offer(FOUR, -4)),
        "profile": method(lambda b, _: b.cap(-4)),
    }
    outcome, context = play({leader: methods[leader]} | methods)
    assert (outcome.status, outcome.value, outcome.bound) == ("optimal", 4, 4)
    assert "in turns with" in outcome.note and context.elapsed() < 5


def test_a_later_turn_repeats_no_finished_task(short_turns):
    done = []

    def task(shared, number, stop):
        time.sleep(0.004)
        done.append(number)
        return TaskResult()

    def work(best, context):
        if len(list(context.run_tasks(task, None, range(20), "all"))) == 20:
            best.offer(FOUR, -4)
            best.cap(-4)

    outcome, context = play({"domination": method(work), "profile": method(lambda *_: None)})
    assert (outcome.status, done, context.resumed_tasks) == ("optimal", list(range(20)), 0)


def test_a_rival_is_compiled_off_the_clock(short_turns):
    slow = method(lambda best, _: (best.offer(FOUR, -4), best.cap(-4)), lambda: time.sleep(0.6))
    outcome, _ = play({"domination": method(lambda *_: None), "profile": slow}, seconds=0.5)
    assert outcome.status == "optimal"


def test_a_search_without_a_placement_starts_again_from_the_heuristics(short_turns):
    def work(best, _):
        best.take_start()
        if best.placement:
            best.cap(-4)

    outcome, _ = play({"general": method(work)}, heuristic=FOUR)
    assert (outcome.status, outcome.placement) == ("optimal", FOUR)
    assert "guess had 0.25 s of the time, and gave a placement that scores 4" in outcome.note


def test_an_empty_board_is_no_start(short_turns):
    problem = state(board=3, place={"K": "any"}, rules=["independent"], goal="max-pieces")
    corners = dict.fromkeys([0, 2, 6, 8], "K")

    def solve(problem, options, context):
        best = Incumbent(problem, context, Scale(unit=1))
        best.take_start()
        best.offer({}, 0)
        best.cap(4)
        while not (best.settled or context.should_stop()):
            time.sleep(0.001)
        return best.outcome()

    methods = {"general": SimpleNamespace(solve=solve, prepare=lambda *_: None)}
    outcome, context = play(methods, heuristic=corners, problem=problem)
    assert (outcome.status, outcome.value) == ("optimal", 4) and context.elapsed() < 5


@pytest.mark.parametrize(("wanted", "value"), [(True, 4), (False, 5)])
def test_a_time_out_ends_with_the_heuristics_placement(monkeypatch, wanted, value):
    monkeypatch.setattr(turns, "PATIENCE", 0.1)
    monkeypatch.setattr(turns, "HEURISTIC_SHARE", 0.7)
    poor = method(lambda best, _: (best.offer(FIVE, -5), best.cap(-3)))
    outcome, _ = play({"general": poor}, heuristic=FOUR, seconds=0.5, wanted=wanted)
    assert (outcome.status, outcome.value, outcome.bound) == ("feasible", value, 3)


def test_an_invalid_placement_from_the_heuristic_is_an_error(short_turns):
    with pytest.raises(ValueError, match="invalid placement"):
        play({"general": method(lambda *_: None)}, heuristic={0: "K"})


@pytest.mark.slow
def test_the_runner_lends_a_heuristic():
    keys = {"board": 26, "place": {"Q": "any"}, "rules": ["cover-all"], "goal": "min-pieces"}
    [(_, record)] = solve_problem(backend="search", time_limit=4, **keys).runs
    assert record.status == "feasible" and "weighting had" in record.note
