"""Subtasks: their order, conditions, queries and go-aheads, and re-planning after a repair."""

import random

import pytest

from dlgkit.hierarchy import Policy, Run, Status, UserTurn, Verdict
from dlgkit.hierarchy.moves import MoveKind
from dlgkit_dsl.model.types import ANY
from hierarchies import (
    blank_policy,
    compile_text,
    comply,
    example,
    go_along,
    random_spec,
    summary,
    transcript,
)

SHOP = """
    table stock: "stock.csv"
    slot item: row of stock
    subtask main
      collect a, b
      query stock by a, b
      offer item
      call order
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "stock.csv").write_text("name,a,b\nnail,1,2\n")
    return lambda source: Run(Policy.fallback(compile_text(tmp_path, source, "a b")), "main")


def main(*parts):
    return "subtask main\n" + "".join(f"  {part}\n" for part in parts)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["collect a, b", "call f"], "ask a, ask b, go_ahead a b, call"),
        (["collect a", "call f without asking"], "ask a, confirm a, call"),
        (["collect a", 'confirm "{a}?"', "call f"], "ask a, go_ahead a, call"),
        (["collect a, b", "  until confirmed", "call f"], "ask a, ask b, confirm_all a b, call"),
        (["collect a", "call f", "call g"], "ask a, go_ahead a, call, call"),
        (["collect a", 'confirm "{a}?"', "call f", "call g"], "ask a, go_ahead a, call, go_ahead a, call"),
        (["collect a", 'confirm "{a}?"', "look price", "call f"], "ask a, go_ahead a, look, call"),
        (["collect a", "look price"], "ask a, confirm a, look"),
        (["call f"], "go_ahead, call"),
        (
            ["collect a", 'confirm "{a}?"', "call f", "collect b", "call g"],
            "ask a, go_ahead a, call, ask b, go_ahead a b, call",
        ),
    ],
)
def test_each_call_gets_one_yes(start, parts, expected):
    assert transcript(start(main(*parts))) == [*expected.split(", "), "done"]


@pytest.mark.parametrize("ending", ["finish", "hand over"])
def test_an_ending_waits_for_what_is_written_before_it(start, ending):
    run = start(main("in any order", "collect a", ending, "collect b"))
    assert transcript(run) == ["ask a", "confirm a", ending.replace(" ", "_")]


def test_a_slot_is_asked_for_only_if_its_set_left_it_empty(start):
    source = main("set a to metadata.a", "collect a")
    assert transcript(start(source)) == ["set", "ask a", "confirm a", "done"]
    run = start(source)
    run.next()
    run.fill("a", Status.CONFIRMED)
    run.finish()
    assert transcript(run) == ["done"]


@pytest.mark.parametrize(
    ("parts", "top"),
    [
        (["set b to metadata.b", "collect b"], ""),
        (["look f", "collect b"], 'check b < f.most else "No."\n'),
        (["look f", "set b to f.most", "collect b"], ""),
        (["collect a", "look f"], ""),
    ],
)
def test_in_any_order_a_part_waits_for_what_feeds_it(tmp_path, parts, top):
    hierarchy = compile_text(tmp_path, top + main("in any order", *parts), "a b")
    run = Run(Policy.fallback(hierarchy), "main")
    run.next()
    assert [option.verdict for option in run.why()[0].options] == ["", *["illegal"] * (len(parts) - 1)]


def test_a_condition_on_a_look_is_tested_again_when_its_result_changes(start):
    run = start(main("collect a", "look price", "collect b when price.total > 5", "call f"))
    go_along(run, until="go_ahead")
    run.judge({}, {"price": {"total": 9}})
    assert summary(run.next()) == "ask b"


@pytest.mark.parametrize("guard", [[], ['confirm "{a} and {b}?"']])
def test_a_change_voids_the_go_ahead(start, guard):
    run = start(main("collect a, b", *guard, "call f"))
    go_along(run, "go_ahead")
    run.fill("b", Status.HIGH)
    run.take_turn(UserTurn(verdict=Verdict.YES))
    assert run.next().kind is MoveKind.GO_AHEAD
    run.take_turn(UserTurn(verdict=Verdict.YES))
    run.fill("b", Status.HIGH)
    assert run.next().kind is MoveKind.GO_AHEAD


def test_a_secret_voids_no_go_ahead_and_is_never_read(start):
    run = start(
        'slot pin: pattern "[0-9]+"\n  secret\n'
        + main("collect a", 'confirm "{a}?"', "collect pin", "call f")
    )
    assert transcript(run, "call") == ["ask a", "go_ahead a", "ask pin", "call"]
    run.empty("pin")
    assert transcript(run) == ["ask pin", "call", "done"]


@pytest.mark.parametrize("parts", [["call f"], ["call f without asking"], ['confirm "{a}?"', "call f"]])
def test_a_failed_call_needs_a_new_yes(start, parts):
    run = start(main("collect a", *parts))
    go_along(run, "call")
    run.call_failed()
    run.take_turn(UserTurn(verdict=Verdict.YES))
    assert transcript(run) == ["go_ahead a", "call", "done"]


def test_a_late_correction_repeats_no_call_and_no_message(start):
    run = start(main("collect a", 'confirm "{a}?"', "call f", 'say "Done."', "collect b"))
    go_along(run, "say")
    run.finish()
    run.fill("a", Status.HIGH)
    assert transcript(run) == ["ask b", "confirm b", "done"]


def test_a_no_to_the_go_ahead_asks_which_until_it_is_withdrawn(start):
    run = start(main("collect a", "call f"))
    go_along(run, "go_ahead")
    run.take_turn(UserTurn(verdict=Verdict.NO))
    run.take_turn(UserTurn(verdict=Verdict.YES))
    assert summary(run.next()) == "which a"
    run.take_turn(UserTurn(verdict=Verdict.WITHDRAW))
    assert summary(run.next()) == "go_ahead a"


@pytest.mark.parametrize("repair", [lambda run: run.fill("a", Status.HIGH), lambda run: run.expire("stock")])
def test_a_stale_query_runs_again_and_empties_the_chosen_row(start, repair):
    run = start(SHOP)
    go_along(run, "go_ahead")
    repair(run)
    assert run.status("item") is Status.EMPTY
    assert transcript(run) == ["query", "present item", "go_ahead a b item", "call", "done"]


@pytest.mark.parametrize(
    ("values", "expected"), [({}, "ask b"), ({"b": ANY}, "ask a"), ({"a": ANY, "b": ANY}, "stuck")]
)
def test_no_rows_reopen_the_last_slot_that_narrowed_the_query(start, values, expected):
    run = start(SHOP)
    query = go_along(run, "query")[-1].part
    run.judge(values, {})
    run.found(query, 0)
    assert summary(run.next()) == expected


def test_a_condition_is_tested_again_after_a_correction(start):
    run = start("slot menu: yesno\n  when not a < 5\n" + main("collect menu, a", "collect b", "call f"))
    assert summary(run.next()) == "ask a"
    run.fill("a", Status.HIGH)
    run.judge({"a": 2}, {})
    assert (run.missing("menu"), summary(run.next())) == (False, "ask b")
    run.fill("a", Status.HIGH)
    run.judge({"a": 8}, {})
    assert run.missing("menu")
    assert summary(run.next()) == "ask menu"


def test_a_part_can_depend_on_what_a_call_returned(start):
    run = start(main("call f without asking", "collect a when f.known is no", 'say "Bye."'))
    comply(run, run.next())
    run.judge({}, {"f": {"known": False}})
    assert summary(run.next()) == "ask a"


def test_a_part_that_was_passed_over_is_not_done_when_a_later_answer_suits_it(start):
    run = start(main('say "Welcome back." when a is not nothing', "collect a"))
    comply(run, run.next(), Status.CONFIRMED)
    run.judge({"a": 1}, {})
    assert summary(run.next()) == "done"


def test_an_optional_slot_counts_only_once_it_is_said(start):
    run = start("slot extra: number\n  default 0\n" + main("collect extra, a"))
    assert summary(run.next()) == "ask a"
    run.fill("extra", Status.LOW)
    assert summary(run.next()) == "confirm extra"
    run.take_turn(UserTurn(verdict=Verdict.NO))
    assert summary(run.next()) == "ask extra"
    run.skip("extra")
    assert transcript(run) == ["ask a", "confirm a", "done"]


def reckless(hierarchy, draw):
    policy = blank_policy(hierarchy)
    for values in policy.q_values.values():
        for cell in range(len(values)):
            values[cell] = draw.random()
    return policy


@pytest.mark.parametrize("seed", range(10))
def test_no_policy_can_use_a_value_or_a_row_before_it_is_there(seed):
    moves = []
    run = Run(reckless(example("flight"), random.Random(seed)), "booking")
    while not moves or moves[-1].kind is not MoveKind.DONE:
        moves.append(run.next())
        comply(run, moves[-1], Status.CONFIRMED)
    names = [f"{move.subtask}.{move.part.name}" for move in moves[:-1] if move.part.name != "greet"]
    assert names[-4:] == ["booking.flights", "terminal.offer", "terminal.acknowledge", "booking.close"]


@pytest.mark.parametrize("seed", range(5))
def test_in_any_order_a_call_waits_even_for_a_frame_that_was_reopened(tmp_path, seed):
    source = main("in any order", "collect a", "call f", "collect b", "call g", 'say "Both done."')
    run = Run(reckless(compile_text(tmp_path, source, "a b"), random.Random(seed)), "main")
    first_call = go_along(run, "call")[-1]
    run.finish()
    run.empty("a")
    moves = go_along(run)
    assert "a" in [move.asking for move in moves]
    assert [move.part.name for move in (first_call, *moves[-3:-1])] == ["f", "g", "say"]


@pytest.mark.parametrize("seed", range(25))
def test_whatever_the_policy_and_the_repairs_a_call_runs_once_and_after_a_standing_yes(tmp_path, seed):
    draw = random.Random(seed)
    policy = reckless(
        compile_text(tmp_path, random_spec(seed) + "subtask top\n  do main\n  call last\n"), draw
    )
    slots, run = policy.hierarchy.tasks["top"].slots, Run(policy, "top")
    calls, agreed, repairs = [], False, 15
    while (move := run.next()).kind is not MoveKind.DONE:
        assert move.kind is not MoveKind.STUCK
        if move.kind is MoveKind.CALL:
            assert agreed
            calls.append(move.part.function)
        elif repairs and draw.random() < 0.3:
            slot, status = draw.choice(slots), Status(draw.randint(0, 3))
            run.fill(slot, status) if status else run.empty(slot)
            run.take_turn(UserTurn(verdict=Verdict.YES))
            run.judge({slot: draw.randint(1, 9) for slot in slots if run.status(slot)}, {})
            run, agreed, repairs = Run.restore(policy, run.save()), False, repairs - 1
            continue
        agreed = move.asking is None
        comply(run, move)
    assert calls[-1] == "last"
    assert len(calls) == len(set(calls))
