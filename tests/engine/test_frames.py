"""A frame's acts, its rules, the switch rule and the fallback."""

import pytest

from dlgkit.hierarchy import Policy, Run, Status, UserTurn, Verdict
from hierarchies import blank_policy, compile_text, set_value, summary, transcript

EMPTY, LOW, MEDIUM, HIGH, CONFIRMED = Status


@pytest.fixture
def frame(tmp_path):
    def compile_frame(*lines):
        body = "".join(f"    {line}\n" for line in lines)
        return compile_text(tmp_path, f"subtask main\n  collect a, b, c\n{body}", "a b c")

    return compile_frame


def run_from(policy, *statuses):
    run = Run(policy, "main")
    for slot, status in zip("abc", statuses, strict=False):
        if status:
            run.fill(slot, status)
    return run


def preferring(hierarchy, *actions, **options):
    policy = blank_policy(hierarchy, **options)
    for rank, action in enumerate(actions):
        set_value(policy, "main.collect", action, -1.0 - rank)
    return policy


def free_actions(run):
    run.next()
    return {option.action for option in run.why()[-1].options if option.verdict == ""}


@pytest.mark.parametrize(
    ("lines", "statuses", "legal"),
    [
        ([], (EMPTY, EMPTY, EMPTY), "ask"),
        ([], (HIGH, EMPTY, EMPTY), "ask echo confirm"),
        ([], (HIGH, LOW, EMPTY), "ask reask echo echo_all confirm confirm_all"),
        ([], (HIGH, CONFIRMED, CONFIRMED), "confirm"),
        (["until filled"], (HIGH, MEDIUM, CONFIRMED), "confirm confirm_all accept"),
        (["observe focus, slots"], (EMPTY, HIGH, HIGH), "ask echo_all confirm_all"),
        (["observe focus, slots"], (HIGH, HIGH, HIGH), "reask confirm confirm_all"),
        (["observe focus, slots"], (LOW, EMPTY, CONFIRMED), "reask echo confirm advance"),
    ],
)
def test_which_acts_are_legal(frame, lines, statuses, legal):
    run = run_from(Policy.fallback(frame(*lines)), *statuses)
    run.next()
    assert {it.action for it in run.why()[-1].options if it.verdict != "illegal"} == set(legal.split())


@pytest.mark.parametrize("declaration", ["slot b: yesno", 'slot b: pattern "[0-9]+"\n  secret'])
def test_no_echo_comes_before_a_question_that_could_not_take_an_objection(tmp_path, declaration):
    hierarchy = compile_text(tmp_path, f"{declaration}\nsubtask main\n  collect a, b, c\n", "a c")
    assert free_actions(run_from(Policy.fallback(hierarchy), HIGH)) == {"ask", "confirm"}


def test_the_focus_is_the_least_certain_value(frame):
    assert summary(run_from(preferring(frame(), "confirm"), HIGH, MEDIUM, HIGH).next()) == "confirm b"


def test_reask_empties_the_focus(frame):
    run = run_from(preferring(frame(), "reask"), HIGH, LOW)
    assert (summary(run.next()), run.status("b")) == ("reask b", EMPTY)


@pytest.mark.parametrize(("rule", "move"), [("", "confirm a"), ("always reask when retries is 0", "reask a")])
def test_only_a_rule_can_ask_again_for_a_value_that_was_heard_well(frame, rule, move):
    policy = preferring(frame("observe focus, slots", rule), "reask", "confirm")
    run = run_from(policy, HIGH)
    assert summary(run.next()) == move
    assert next(it.verdict for it in run.why()[-1].options if it.action == "reask")


def test_an_echo_moves_the_focus_only_if_it_is_agreed_to(frame):
    policy = preferring(frame("observe focus, slots"), "echo", "ask", "confirm")
    agreed, refused = (run_from(policy, HIGH, CONFIRMED) for _ in range(2))
    assert summary(agreed.next()) == summary(refused.next()) == "echo c a"
    agreed.take_turn(UserTurn(verdict=Verdict.YES))
    refused.take_turn(UserTurn(verdict=Verdict.NO))
    assert (summary(agreed.next()), summary(refused.next())) == ("ask c", "ask a")


def test_advance_goes_silently_to_the_next_lower_status(frame):
    policy = preferring(frame("observe focus, slots"), "advance", "confirm")
    assert summary(run_from(policy, MEDIUM, HIGH, LOW).next()) == "confirm c"


def test_a_bare_no_to_several_values_leads_to_which_whatever_the_rules(frame):
    run = run_from(Policy.fallback(frame("always confirm_all when count(pending) > 1")), HIGH, HIGH, HIGH)
    run.next()
    run.take_turn(UserTurn(verdict=Verdict.NO))
    run.take_turn(UserTurn(failed=True))
    assert summary(run.next()) == "which a b c"
    run.empty("b")
    assert transcript(run) == ["confirm_all a c", "ask b", "confirm b", "done"]


def test_a_yes_does_not_confirm_a_value_changed_in_the_same_turn(frame):
    run = run_from(Policy.fallback(frame()), HIGH, HIGH, HIGH)
    run.next()
    run.fill("b", MEDIUM)
    run.take_turn(UserTurn(verdict=Verdict.YES))
    assert [run.status(slot) for slot in "abc"] == [CONFIRMED, MEDIUM, CONFIRMED]


def test_a_frame_at_its_goal_takes_no_step(frame):
    assert transcript(run_from(Policy.fallback(frame()), CONFIRMED, CONFIRMED, CONFIRMED)) == ["done"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ([], "confirm_all a b"),
        (["never confirm_all when count(pending) > 1"], "ask c"),
        (["never confirm_all when count(pending) > 2"], "confirm_all a b"),
        (["always reask when count(empty) > 0"], "confirm_all a b"),
        (["always echo when a.status is high", "always confirm when a.status is high"], "echo c a"),
        (["always echo when count(empty) > 0", "never echo unless trouble > 0"], "confirm_all a b"),
    ],
)
def test_legality_comes_first_then_never_then_the_first_always(frame, rules, expected):
    assert summary(run_from(preferring(frame(*rules), "confirm_all", "ask"), HIGH, HIGH).next()) == expected


def test_rules_that_leave_no_action_fail_the_task(frame):
    run = run_from(Policy.fallback(frame("never ask when trouble > 0")))
    run.trouble = 1
    assert summary(run.next()) == "stuck"


def test_a_member_gives_way_only_to_a_sibling_with_a_higher_value(frame):
    policy = blank_policy(frame("compete plain, guided"))
    for empty, plain, guided in (("3", -5, -4), ("2", -3, -3), ("1", -1, -2)):
        set_value(policy, "main.collect", "ask (plain)", plain, {"count(empty)": empty})
        set_value(policy, "main.collect", "ask (guided)", guided, {"count(empty)": empty})
    run, styles = Run(policy, "main"), []
    for slot in "abc":
        styles.append(run.next().style)
        run.fill(slot, HIGH)
    assert styles == ["guided", "guided", "plain"]


@pytest.mark.parametrize(("style", "used"), [("plain", "plain"), ("open", "guided")])
def test_a_pinned_style_never_switches_and_the_last_member_stands_in(frame, style, used):
    best = "ask (plain)" if used == "guided" else "ask (guided)"
    assert Run(preferring(frame("compete plain, guided"), best, style=style), "main").next().style == used


def test_a_rule_can_name_a_style(frame):
    hierarchy = frame("compete plain, open", "never open when trouble > 1")
    run = Run(preferring(hierarchy, "ask (open)", "ask (plain)"), "main")
    assert run.next().style == "open"
    for _ in range(2):
        run.take_turn(UserTurn(failed=True))
    assert run.next().style == "plain"


def test_a_state_without_values_goes_to_the_fallback(frame):
    policy = blank_policy(frame())
    set_value(policy, "main.collect", "echo", -1, {"count(high)": "1"})
    known, unknown = run_from(policy, HIGH), run_from(policy, LOW)
    assert (summary(known.next()), known.why()[-1].by_fallback) == ("echo b a", False)
    assert (summary(unknown.next()), unknown.why()[-1].by_fallback) == ("confirm a", True)


@pytest.mark.parametrize(("method", "expected"), [("paper", "ask b"), ("default", "echo b a")])
def test_in_the_paper_an_illegal_best_action_gives_way_to_the_fallback(frame, method, expected):
    assert (
        summary(run_from(preferring(frame(), "confirm_all", "echo", method=method), HIGH).next()) == expected
    )


def test_why_gives_the_state_the_values_and_the_rule(frame):
    run = run_from(preferring(frame("never confirm when count(empty) > 0"), "confirm", "ask"), HIGH)
    run.next()
    root, decision = run.why()
    options = {option.action: (option.value, option.verdict) for option in decision.options}
    assert (root.smdp, root.chosen, decision.smdp, decision.chosen) == (
        "main",
        "collect",
        "main.collect",
        "ask",
    )
    assert decision.observed["count(empty)"] == "2"
    assert options["confirm"] == (-1.0, "ruled out by `never confirm` on line 4")
    assert (options["ask"], options["reask"]) == ((-2.0, ""), (None, "illegal"))
