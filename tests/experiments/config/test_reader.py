import random
import re

import pytest

from experiments.config.reader import build_config, read_config
from models.language import squares
from models.mistakes import InputError
from tests.support.commands import ROOT, command

CLEAN = """\
name: sample
time_limit: 30
backends:
  - search
  - {use: anneal, evaluations: 1000}
problems:
  - name: first
    board: 8
    fixed:
      - Qb4
      - Qd5
    place: {Q: fill}
    rules: [independent]
    goal: satisfy
    count: true
  - {name: sweep, board: 4..6, place: KQ, goal: max-attacked, claim: {value: [1, 2, 3]}}
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "config.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_config(path)

    return read


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("board: 8", "Board: 8x8").replace("30", "0.5m").replace("1000", "1e3"),
        CLEAN.replace("independent", "Independent").replace("search", "SEARCH").replace("fill", "Fill"),
        CLEAN.replace("[independent]", "independent").replace("true", "yes").replace("4..6", "[4, 5, 6]"),
    ],
)
def test_a_config_as_people_save_it_gives_the_same_runs(read, variant):
    assert read(variant).runs == read(CLEAN).runs


def test_a_sweep_names_its_sizes_and_shares_out_its_claims(read):
    cases = read(CLEAN).cases[1:]
    assert [(case.name, case.claim.value) for case in cases] == [
        ("sweep-4", 1),
        ("sweep-5", 2),
        ("sweep-6", 3),
    ]


def test_lists_in_a_backend_entry_make_a_grid(read):
    config = read(
        CLEAN.replace("- search", "- {use: sat, symmetry: [true, false], threads: [1, 2], only: sweep}")
    )
    assert [(entry.options.symmetry, entry.keys.threads) for entry in config.backends[:4]] == [
        (True, 1), (True, 2), (False, 1), (False, 2),
    ]  # fmt: skip
    assert len({(run.problem, run.backend) for run in config.runs if run.use == "sat"}) == 12


MISTAKES = [
    ("time_limit: 30", "time_limt: 30", 2, "did you mean 'time_limit'"),
    ("- search", "- serch", 4, "did you mean 'search'"),
    ("evaluations", "evaluation", 5, "did you mean 'evaluations'"),
    ("Qd5", "Qd9", 11, "off the board"),
    ("{Q: fill}", "{Z: 3}", 12, "'Z' is not a piece"),
    ("[independent]", "[independant]", 13, "did you mean 'independent'"),
    ("max-attacked", "max_attacked", 16, "did you mean 'max-attacked'"),
]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        *MISTAKES,
        ("count: true", "connected: true", 15, "under `rules`"),
        ("count: true", "symmetric: mirror", 15, "under `rules`"),
        ("evaluations", "repeats", 5, "repeated by `seeds`"),
        ("{Q: fill}", "{Q:3}", 12, "space after the colon"),
        ("    count: true", "    goal: satisfy", 15, "duplicate key"),
        ("    count: true", "    GOAL: satisfy", 15, "twice"),
        ("    goal: satisfy\n", "", 7, "goal: this key is required"),
        ("    board: 8", "\tboard: 8", 8, "tabs"),
        ("name: sample", "name:\xa0sample\nseeds: 1", 2, "no-break space"),
        ("name: sample", "```yaml", 1, "Markdown fence"),
        ("board: 8", "board: 0", 8, "side"),
        ("board: 8", "board: true", 8, "not a board"),
        ("board: 8", "board: 99999999999", 8, "limit"),
        ("4..6", "1..99999999", 16, "limit"),
        (
            "4..6, place: KQ, goal: max-attacked, claim: {value: [1, 2, 3]}",
            "5000, goal: max-attacked",
            16,
            "limit",
        ),
        ("[1, 2, 3]", "[1, 2]", 16, "2 figures for 3 sizes"),
        ("name: first", "name: sweep-5", 16, "two problems are called"),
        ("time_limit: 30", "time_limit: -1", 2, "above zero"),
        ("time_limit: 30", "seeds: 999999", 2, "limit"),
        *(("30", n, 2, "cannot be read as a whole number") for n in ("0x_", "0b_", "-0o_", "!!int x")),
        pytest.param("30", "9" * 5000, 2, "cannot be read as a whole number", id="long"),
        pytest.param("30", "0x" + "f" * 5000, 2, "cannot be read as a whole number", id="long-hex"),
        ("30", "!!float ''", 2, "cannot be read as a number"),
        ("count: true", "count: !!bool maybe", 15, "cannot be read as true or false"),
        ("first", '"\\UFFFFFFFF"', 7, "out of range"),
        ("first", '"\\ud83d"', 7, "half of a character"),
        ("first", "♛" * 40 + "\n\x1b[0m", 8, "an escape character"),
        ("Qd5", "Qd5\x08", 11, "a control character .U.0008"),
        ("board: 8", "board: 8..1400\n    forbidden: [dark]", 8, "squares in all"),
        ("[independent]", "[" * 50 + "]" * 50, 13, "nested"),
        ("[independent]", "[{attackers: 1, where: ocupied}]", 13, "did you mean 'occupied'"),
    ],
)
def test_a_mistake_names_its_line_and_cause(read, old, new, line, cause):
    with pytest.raises(InputError, match=rf"config.yaml, line {line}: .*{cause}") as caught:
        read(CLEAN.replace(old, new))
    assert len(caught.value.mistakes) == 1


def test_all_mistakes_come_at_once_with_status_2(tmp_path):
    text = CLEAN
    for old, new, _, _ in MISTAKES:
        text = text.replace(old, new)
    (tmp_path / "bad.yaml").write_text(text)
    done = command("run", tmp_path / "bad.yaml", "--out", tmp_path / "out")
    assert done.returncode == 2 and not (tmp_path / "out").exists()
    for message, (_, _, line, cause) in zip(done.stderr.splitlines(), MISTAKES, strict=True):
        assert f"line {line}:" in message and cause in message


def test_no_config_gives_a_traceback(read):
    rng, refused = random.Random(0), 0
    junk = [
        *"[]{}:,-#&*!|>'\"\n 09Q",
        "null",
        "true",
        "1.5",
        "[]",
        "{}",
        "[[1]]",
        "{a: b}",
        "..",
        "é",
        "2026-13-45",
    ]
    for _ in range(400):
        parts = re.split(r"([\w.-]+)", CLEAN)
        for _ in range(rng.randint(1, 2)):
            parts[rng.randrange(len(parts))] = rng.choice(junk)
        try:
            read("".join(parts))
        except InputError as error:
            refused += "config.yaml" in str(error)
    assert 300 < refused < 400


def test_aliases_cannot_blow_up(read):
    levels = "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))
    with pytest.raises(InputError, match="limit"):
        read(f"k0: &k0 x\n{levels}")


def test_a_local_models_folder_is_named_as_the_cause(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/__init__.py").touch()
    done = command("check", "Qa1", cwd=tmp_path)
    assert done.returncode == 2 and f"{tmp_path / 'models'} shadows" in done.stderr


@pytest.mark.parametrize(
    "path", [ROOT / "config.yaml", *sorted(ROOT.glob("experiments/configs/*.yaml"))], ids=lambda p: p.stem
)
def test_the_shipped_configs_read(path):
    assert read_config(path).runs


def test_a_character_that_json_escapes_in_halves_is_whole(read):
    assert read(CLEAN.replace("first", '"\\ud83d\\udc51"')).cases[0].name == "\N{CROWN}"


@pytest.mark.parametrize(
    "keys",
    [
        "board: 1..90, rules: [opposite-bishops]",
        "board: 1..90, rules: [{quota: 1, squares: interior}]",
        f"board: {list(range(30, 60))}, forbidden: dark",
        f"board: 30, forbidden: {['dark'] * 100}",
        f"board: 30, rules: {['opposite-bishops'] * 100}",
        f"board: 30, rules: {[{'attackers': 0, 'squares': 'light'}] * 100}",
    ],
    ids=lambda keys: keys[:40],
)
def test_sets_of_squares_are_limited_in_total(read, monkeypatch, keys):
    monkeypatch.setattr(squares, "MAX_SQUARES_IN_ALL", 10_000)
    with pytest.raises(InputError, match=r"line 1: .*10,000 squares in all") as caught:
        read(f"problems: [{{place: B, goal: satisfy, {keys}}}]")
    assert len(caught.value.mistakes) == 1


def test_the_entries_of_a_config_share_the_limit_on_squares(read, monkeypatch):
    monkeypatch.setattr(squares, "MAX_SQUARES_IN_ALL", 1000)
    entry = "\n- {board: 30, place: B, goal: satisfy, forbidden: dark}"
    assert len(read("problems:" + 2 * entry).cases) == 2
    with pytest.raises(InputError, match=r"line 4: .*1,000 squares in all"):
        read("problems:" + 3 * entry)


def test_each_run_has_the_nearest_limits(read):
    plan = read("""
time_limit: 30
memory_limit: 100
backends: [sat, {use: milp, time_limit: 20, memory_limit: 200}]
problems: [{board: 3, goal: satisfy}, {board: 3, goal: satisfy, time_limit: 25}]
""")
    assert [run.limits.time_limit for run in plan.runs] == [30, 20, 25, 20]
    assert [run.limits.memory_limit for run in plan.runs] == [100, 200, 100, 200]


@pytest.mark.parametrize(
    ("entry", "warnings"),
    [
        (
            {"use": "sat", "symmetry": [True, False]},
            ["`seeds` has no effect on sat; a solver is repeated by `repeats`"],
        ),
        ({"use": "search"}, ["`seeds` has no effect on search; it runs once"]),
        ({"use": "greedy", "ties": ["first", "random"]}, []),
    ],
)
def test_seeds_that_change_nothing_are_pointed_out(entry, warnings, caplog, tmp_path):
    problem = {"board": 4, "place": {"Q": "any"}, "rules": ["independent"], "goal": "max-pieces"}
    with caplog.at_level("WARNING"):
        build_config({"problems": [problem], "backends": [entry | {"seeds": 3}]}, "", tmp_path)
    assert caplog.messages == warnings
