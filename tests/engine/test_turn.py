"""A user's turn: its edits, its verdict, and what the engine notes of the user."""

import pytest

from dlgkit.engine.state import LISTS, copy_state
from dlgkit.hierarchy import Policy, Run, Status, UserTurn, Verdict
from hierarchies import compile_text, go_along, summary

HIGH = Status.HIGH
SPEC = """
    slot pin: pattern "[0-9]{4}"
      secret

    subtask main
      collect a, b
        until confirmed
      call hold
      collect c
      confirm "{c}?"
      collect pin
      call pay
"""


@pytest.fixture
def policy(tmp_path):
    return Policy.fallback(compile_text(tmp_path, SPEC, "a b c"))


@pytest.fixture
def run(policy):
    return Run(policy, "main")


@pytest.mark.parametrize(("given", "volunteered"), [("a", False), ("b", True), ("ab", True)])
def test_a_slot_that_was_not_asked_for_is_volunteered(run, given, volunteered):
    assert summary(run.next()) == "ask a"
    run.take_turn(UserTurn(dict.fromkeys(given, HIGH)))
    assert run.volunteered is volunteered


def test_a_correction_is_not_volunteered(run):
    go_along(run, "confirm_all")
    run.take_turn(UserTurn({"a": HIGH, "b": HIGH}))
    assert not run.volunteered


def test_a_yes_does_not_cover_what_the_same_turn_changed(run):
    go_along(run, "confirm_all")
    run.take_turn(UserTurn({"a": HIGH}, verdict=Verdict.YES))
    assert (run.status("a"), run.status("b")) == (HIGH, Status.CONFIRMED)


@pytest.mark.parametrize(("verdict", "move"), [(Verdict.YES, "call"), (Verdict.VOUCH, "go_ahead a b")])
def test_only_a_plain_yes_stands_in_for_a_go_ahead(run, verdict, move):
    go_along(run, "confirm_all")
    run.take_turn(UserTurn(verdict=verdict))
    assert summary(run.next()) == move


def test_an_objection_takes_back_a_go_ahead(run):
    go_along(run, "go_ahead")
    run.take_turn(UserTurn(verdict=Verdict.YES))
    assert summary(run.next()) == "ask pin"
    run.take_turn(UserTurn(verdict=Verdict.OBJECT))
    run.take_turn(UserTurn({"pin": HIGH}))
    assert summary(run.next()) == "go_ahead c"


@pytest.mark.parametrize(
    "turn", [UserTurn({"a": Status.LOW}), UserTurn(emptied=["a"]), UserTurn(verdict=Verdict.NO)]
)
def test_a_locked_slot_is_settled_even_in_a_saved_run(policy, run, turn):
    run.take_turn(UserTurn({"a": Status.LOW}))
    assert summary(run.next()) == "confirm a"
    run.lock(["a"])
    run = Run.restore(policy, run.save())
    run.take_turn(turn)
    assert (run.status("a"), summary(run.next())) == (Status.CONFIRMED, "ask b")


def test_a_copy_of_a_state_shares_none_of_its_lists(policy):
    state = policy.start("main")
    twin = copy_state(state)
    assert twin == state
    assert not any(getattr(twin, name) is getattr(state, name) for name in LISTS)


def test_an_optional_slot_that_a_call_took_at_its_default_is_not_asked_for(tmp_path):
    source = "slot b: number 1..9\n  default 1\nsubtask main\n  collect a\n  call hold\n  collect b\n"
    run = Run(Policy.fallback(compile_text(tmp_path, source, "a")), "main")
    run.take_turn(UserTurn(emptied=["b"]))
    go_along(run, "call")
    run.lock(["b"])
    run.finish()
    assert summary(run.next()) == "done"
