"""The profile sweep's fields, labels, strips and long counts."""

import random
from math import comb

import pytest

from models import search
from models.language.statement import state
from models.search.profile import paths, plan, shards, solver, strip_bound, sweep
from tests.fuzz import tiny
from tests.support.conformance import assert_exact, run
from tests.support.pinning import pin

SWEEP = {"method": "profile"}
WAZIR = {"W": {"leaps": [[1, 0]]}}
ONE_NEIGHBOUR = {"attackers": "0..1", "where": "occupied"}


def solved(kind, board, rules, goal, **more):
    keys = {"board": board, "pieces": WAZIR | {"X": {}}, "place": {kind: "any"}, "rules": rules, "goal": goal}
    return run(search, state(**keys, **more), SWEEP)[0]


def tiny_problems(seeds):
    for seed in seeds:
        keys = tiny.FAMILIES["short range"][1](random.Random(seed))
        yield keys, tiny.answer(keys)


def test_short_range_rules_equal_brute_force():
    assert sum(assert_exact(search, *case, SWEEP) for case in tiny_problems(range(200))) > 150


def test_strips_cut_off_no_placement(monkeypatch):
    pin(monkeypatch, solver.BEAM, 1)
    pin(monkeypatch, solver.FIRST_EFFORT, 0)
    bounded, with_strips = [], solver.with_strips
    monkeypatch.setattr(solver, "with_strips", lambda *all: bounded.append(with_strips(*all)) or bounded[-1])
    for case in tiny_problems(range(200)):
        assert_exact(search, *case, SWEEP)
    assert sum(plan is not None for plan in bounded) > 50


@pytest.fixture
def tiny_shards(monkeypatch):
    """Has threads share whatever they can. Gives the number of shards of each division."""
    for threshold in (shards.FEWEST_PROFILES, shards.SHARD, paths.CHUNK, strip_bound.SHARED_STEP):
        pin(monkeypatch, threshold, 4)
    made, join = [], sweep.Sweep._in_shards
    monkeypatch.setattr(sweep.Sweep, "_in_shards", lambda *all: made.append(len(all[-1])) or join(*all))
    return made


@pytest.mark.parametrize("first_bit", [0, 60])
def test_shards_on_threads_equal_brute_force(monkeypatch, tiny_shards, first_bit):
    pin(monkeypatch, solver.BEAM, 1)
    pin(monkeypatch, solver.FIRST_EFFORT, 0)
    pin(monkeypatch, plan.FIRST_BIT, first_bit)
    for case in tiny_problems(range(60)):
        assert_exact(search, *case, SWEEP, threads=2)
    assert sum(count > 1 for count in tiny_shards) > 20


@pytest.mark.parametrize("rules", [["cover-all"], [ONE_NEIGHBOUR], ["cover-all", "connected"]])
def test_shards_merge_as_much_as_a_whole_layer_on_any_threads(monkeypatch, tiny_shards, rules):
    pin(monkeypatch, solver.BEAM, 1)
    pin(monkeypatch, shards.SHARD, 64)
    pin(monkeypatch, paths.CHUNK, 64)
    problem = state(board=6, place={"K": "any"}, rules=rules, goal="satisfy", count="solutions")
    (one, listed), (three, shared) = (run(search, problem, SWEEP, threads=threads) for threads in (1, 3))
    assert max(tiny_shards) > 1 and listed.listing.placements == shared.listing.placements
    pin(monkeypatch, shards.FEWEST_PROFILES, 10**9)
    whole, _ = run(search, problem, SWEEP)
    assert len({(outcome.solutions, outcome.figures["nodes"]) for outcome in (one, three, whole)}) == 1


@pytest.mark.parametrize("bits", [54, 2])
def test_counts_by_size_are_exact_past_64_bits(monkeypatch, bits):
    pin(monkeypatch, paths.DIGIT_BITS, bits)
    assert solved("X", 9, [], "satisfy", count="sizes").sizes == {size: comb(81, size) for size in range(82)}


def test_knights_by_size():  # OEIS A244081
    row = [1, 25, 252, 1360, 4436, 9386, 13384, 12996, 8526, 3679, 994, 158, 15, 1]
    assert solved("N", 5, ["independent"], "satisfy", count="sizes").sizes == dict(enumerate(row))


def test_minimal_covers_by_kings():  # OEIS A286881
    counts = [solved("K", side, ["cover-all", "minimal"], "satisfy", count="solutions") for side in (3, 6)]
    assert [outcome.solutions for outcome in counts] == [12, 85405]


@pytest.mark.parametrize(
    ("kind", "side", "rules", "goal", "optimum"),
    [
        ("K", 9, ["cover-all", "connected"], "min-pieces", 20),  # OEIS A370428
        ("K", 12, [ONE_NEIGHBOUR], "max-pieces", 56),  # OEIS A260090
        ("K", 15, ["attack-all"], "min-pieces", 38),  # OEIS A302401
        ("W", 14, ["cover-all"], "min-pieces", 47),  # OEIS A104519
    ],
)
def test_published_optima(kind, side, rules, goal, optimum):
    outcome = solved(kind, side, rules, goal)
    assert (outcome.status, outcome.value) == ("optimal", optimum)


def test_a_rule_with_too_many_states_ends_with_a_note():
    outcome = solved("X", 40, [{"quota": 700}], "satisfy", count="solutions")
    assert outcome.solutions is None and "too many states" in outcome.note


def test_minimal_with_connected_is_declined():
    problem = state(board=3, place={"K": "any"}, rules=["cover-all", "connected", "minimal"], goal="satisfy")
    assert "connected" in search.declines(problem, search.Options(**SWEEP))
