import contextlib
import json
import random

import pytest

from dlgkit.hierarchy import Policy, PolicyError, Run
from hierarchies import compile_text, comply, example, go_along, transcript

SOURCE = "subtask main\n  collect a\n  call f\n  collect b\n  call g\n"


@pytest.fixture
def policy_of(tmp_path):
    return lambda source: Policy.fallback(compile_text(tmp_path, source, "a b c"))


@pytest.fixture
def saved(policy_of):
    """After the first call, at the second one's go-ahead."""
    run = Run(policy_of(SOURCE), "main")
    comply(run, go_along(run, "call")[-1])
    go_along(run, "go_ahead")
    return run.save()


@pytest.mark.parametrize(("name", "task"), [("flight", "booking"), ("restaurant", "reserve")])
def test_saving_at_every_move_changes_nothing(name, task):
    policy = Policy.fallback(example(name))
    run = Run(policy, task)
    for expected in go_along(Run(policy, task)):
        assert run.next() == expected
        run = Run.restore(policy, json.loads(json.dumps(run.save())))
        assert run.next() == expected
        comply(run, expected)


@pytest.mark.parametrize(
    ("old", "new", "rest"),
    [
        ("collect b", "collect b\n    compete plain, guided", ["go_ahead a b"]),
        ("collect a", "collect c, a", ["ask c", "go_ahead c a b"]),
        ("call g", 'say "Nearly there."\n  call g', ["say", "go_ahead a b"]),
    ],
)
def test_it_resumes_under_an_edited_spec_without_repeating_a_call(policy_of, saved, old, new, rest):
    assert transcript(Run.restore(policy_of(SOURCE.replace(old, new)), saved)) == [*rest, "call", "done"]


@pytest.mark.parametrize(
    ("old", "new", "missing"),
    [("collect b", "collect c", "'b'"), ("call f", "call h", "main/f"), ("main", "x", "main")],
)
def test_it_is_refused_where_a_slot_or_a_finished_part_is_gone(policy_of, saved, old, new, missing):
    with pytest.raises(PolicyError, match=missing):
        Run.restore(policy_of(SOURCE.replace(old, new)), saved)


def test_damage_is_refused_or_harmless(policy_of, saved):
    policy, draw = policy_of(SOURCE), random.Random(0)
    for _ in range(2000):
        holder = damaged = json.loads(json.dumps(saved))
        key = draw.choice(list(holder))
        while holder[key] and isinstance(holder[key], list | dict) and draw.random() < 0.9:
            holder = holder[key]
            key = draw.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = draw.choice([None, -1, 0, 1, 3, 99, "a", "main", [], {}, [99], 0.5])
        with contextlib.suppress(PolicyError):
            assert transcript(Run.restore(policy, damaged))[-1] == "done"
