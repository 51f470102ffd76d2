"""The verifier, on rules, policies and engines that are broken on purpose."""

import datetime as dt
import textwrap
from array import array

import pytest

import dlgkit
from dlgkit.analysis.verify import Fault, verify
from dlgkit.analysis.verify.search_state import World
from dlgkit.cli.arguments import bundled_examples
from dlgkit.conversation.bot import cached_policy
from dlgkit.engine import action_selection, acts, codes, transitions, turn
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit.hierarchy.moves import Move
from dlgkit_dsl import load_spec
from hierarchies import compile_text

SLOTS = """
    slot size: small | large
    slot amount: number 1..9
    slot crust: thin | thick
"""


@pytest.fixture
def policy_of(tmp_path):
    def build(body, slots=SLOTS):
        path = tmp_path / "bot.dlg"
        path.write_text(f"dialogue bot\n{textwrap.dedent(slots)}\nsubtask order\n{body}\n")
        return Policy.fallback(compile_spec(load_spec(path)))

    return build


def best_violation(policy):
    violations = [finding.violation for finding in verify(policy) if finding.violation]
    return min(violations, key=lambda it: (not it.certain, len(it.story)))


def outline(violation):
    return [
        step.kind.value if isinstance(step, Move) else f"{step.kind} {step.subject}".strip()
        for step in violation.story
    ]


def is_proved(policy):
    return all(finding.proved for finding in verify(policy))


@pytest.mark.parametrize("name", bundled_examples())
def test_each_example_verifies_with_its_trained_policy(name):

    assert is_proved(cached_policy(compile_spec(load_spec(bundled_examples()[name]))))


def test_a_dead_end_comes_with_a_conversation_that_really_ends_there(policy_of, tmp_path):
    policy = policy_of("  collect size, amount\n    never ask, echo, confirm, reask when count(medium) is 1")
    violation = best_violation(policy)
    assert (violation.fault, violation.certain) == (Fault.NO_ACTION, True)
    (said,) = (step for step in violation.story if not isinstance(step, Move))
    assert (said.subject, said.status) == ("size", codes.MEDIUM)

    policy.save(tmp_path / "policy")
    chat = dlgkit.load(tmp_path / "bot.dlg", policy=tmp_path / "policy").start()
    chat.send(dlgkit.Understanding({"size": "small"}, None, {"size": 0.6}))
    assert chat.status == "failed"


def test_failed_turns_are_searched(policy_of):
    violation = best_violation(policy_of("  collect size\n    never ask when trouble > 1"))
    assert outline(violation) == ["ask", "unheard", "ask", "unheard"]


def test_late_corrections_are_searched(policy_of):
    body = (
        "  never collect when amount.status is confirmed\n  collect size\n  collect amount\n  collect crust"
    )
    violation = best_violation(policy_of(body))
    assert (violation.fault, violation.certain) == (Fault.NO_ACTION, True)
    assert outline(violation)[-2:] in (["yes", "takes_back size"], ["yes", "says size"])


def test_refused_calls_are_searched(policy_of):
    body = '  never collect when told is done\n  collect size\n  say "OK" as told\n  call pay without asking'
    assert outline(best_violation(policy_of(body)))[-2:] == ["call", "refuses pay"]


def test_what_a_hook_returns_is_searched(policy_of):
    body = "  call stock without asking\n  collect size\n    never ask when stock.left < 3"
    violation = best_violation(policy_of(body))
    assert violation.fault is Fault.NO_ACTION
    assert violation.story[-1].value["left"] < 3


def test_a_dead_end_behind_one_value_is_found(policy_of):
    violation = best_violation(policy_of("  collect amount\n  collect size\n    never ask when amount is 7"))
    assert [step.value for step in violation.story if step.kind == "says"] == [7]


def test_conditions_that_cannot_hold_together_raise_no_alarm(policy_of):
    assert is_proved(
        policy_of("  collect amount\n  collect size\n    never ask when amount > 6 and amount < 4")
    )


def test_a_rule_that_asks_for_ever_is_a_fault(policy_of):
    body = "  collect size\n    observe focus, slots\n    always reask when focus.status is high"
    violation = best_violation(policy_of(body))
    assert violation.fault is Fault.NO_WAY_ON
    assert "reask" in outline(violation)


def test_only_the_papers_method_lets_a_table_ask_for_ever(policy_of):
    hierarchy = policy_of("  collect size, amount\n    observe focus, slots, trouble").hierarchy
    task = hierarchy.tasks["order"].tree
    frame = task.nodes[1]
    values = array("d", [codes.UNTRIED]) * task.cells
    assert is_proved(Policy(hierarchy, {"order": values}))

    row = ((1 * 5 + codes.CONFIRMED) * 5 + codes.HIGH) * 3 + 2  # on the second slot, after two failed turns
    column = [choice.act for choice in frame.actions].index(codes.REASK)
    values[frame.offset + row * len(frame.actions) + column] = 0.0
    assert is_proved(Policy(hierarchy, {"order": values}))
    violation = best_violation(Policy(hierarchy, {"order": values}, "paper"))
    assert (violation.fault, violation.certain) == (Fault.NO_WAY_ON, True)
    assert outline(violation).count("unheard") == 2


def test_a_silent_loop_is_found(policy_of, monkeypatch):
    perform = action_selection.perform
    monkeypatch.setattr(
        action_selection, "perform", lambda *step: step[-1] == codes.ADVANCE or perform(*step)
    )
    violation = best_violation(policy_of("  collect size, amount\n    observe focus, slots"))
    assert violation.fault is Fault.SILENT_LOOP


CALLING = {
    "its own go-ahead": "  collect size, amount\n  call pay",
    "a confirm": '  collect size, amount\n  confirm "{amount} {size}?"\n  call pay',
}


@pytest.mark.parametrize("body", CALLING.values(), ids=CALLING)
def test_an_engine_that_takes_yes_but_for_a_go_ahead_is_caught(policy_of, monkeypatch, body):
    assert is_proved(policy_of(body))
    agree = turn.agree

    def agree_anyway(state):
        state.voided = 0
        agree(state)

    monkeypatch.setattr(turn, "agree", agree_anyway)
    violation = best_violation(policy_of(body))
    assert violation.fault is Fault.NO_GO_AHEAD
    assert [step.split()[0] for step in outline(violation)[-4:]] == ["go_ahead", "says", "yes", "call"]


def test_an_engine_that_forgets_to_ask_is_caught(policy_of, monkeypatch):
    monkeypatch.setattr(acts, "missing_go_ahead", lambda state, call: codes.NONE)
    assert best_violation(policy_of(CALLING["its own go-ahead"])).fault is Fault.NO_GO_AHEAD


def test_an_engine_that_retries_a_failed_call_unasked_is_caught(policy_of, monkeypatch):
    monkeypatch.setattr(transitions, "call_failed", lambda state: None)
    violation = best_violation(policy_of("  call pay without asking"))
    assert (violation.fault, outline(violation)) == (Fault.NO_GO_AHEAD, ["call", "fails pay", "call"])


def test_a_search_that_is_cut_short_proves_nothing_but_still_reaches_every_frame(policy_of):
    findings = list(verify(policy_of("  collect size, crust\n  collect amount"), steps=5))
    assert [finding.place.name for finding in findings] == ["order", "order.collect", "order.collect_2"]
    assert not any(finding.proved or finding.violation for finding in findings)


def test_a_frame_of_many_slots_is_searched_by_counts(policy_of):
    names = [f"s{number}" for number in range(6)]
    slots = "".join(f"slot {name}: a{name} | b{name}\n" for name in names)
    _, frame = verify(policy_of(f"  collect {', '.join(names)}", slots), by_induction=False)
    assert frame.proved
    assert frame.states < 5 ** len(names) / 5


def chain(rule):
    """Eight frames, with a rule in the last."""
    slots = "slot amount: number 1..9\n" + "".join(f"slot s{it}: a{it} | b{it}\n" for it in range(7))
    return "  collect amount\n" + "".join(f"  collect s{it}\n" for it in range(7)) + rule, slots


def test_a_task_of_many_frames_is_not_searched_in_every_combination(policy_of):
    whole, *frames = verify(policy_of(*chain("")), by_induction=False)
    assert all(finding.proved for finding in (whole, *frames))
    assert whole.states < 1_000


def test_a_value_from_long_before_still_reaches_the_rule_that_reads_it(policy_of):
    violation = best_violation(policy_of(*chain("    never ask when amount is 7")))
    assert (violation.fault, violation.certain, violation.place.slots) == (Fault.NO_ACTION, True, ("s6",))


# Checks and locks

TODAY = dt.date(2030, 1, 31)
HOLDING = "  collect first\n  call hold\n  collect last"


def two_slots(kind, check="last > first", last=None):
    return f'slot first: {kind}\nslot last: {last or kind}\ncheck {check} else "No."\n'


def first_finding(policy, locked=("first",)):
    return next(verify(policy, parameters={"hold": locked}, today=TODAY))


@pytest.mark.parametrize(
    ("slots", "trap"),
    [
        (two_slots("number 1..9"), 9),
        (two_slots("number 1..5000"), 5000),
        (two_slots("number 0.5..2.5"), 2.5),
        (two_slots("time 09:00..17:00"), dt.time(17)),
        (two_slots("date past"), TODAY),
        (two_slots("number 1..9", "first + last is 5 or first > 5"), 5),
        (
            two_slots("red | blue", "last is not first", last="red | blue")
            + 'check last is red else "No."\n',
            "red",
        ),
    ],
)
def test_a_locked_value_that_leaves_no_other_is_a_dead_end(policy_of, slots, trap):
    policy = policy_of(HOLDING, slots)
    violation = first_finding(policy).violation
    assert (violation.fault, violation.certain) == (Fault.NO_VALUE, True)
    assert [step.value for step in violation.story if step.kind == "says"][-1] == trap
    assert violation.story[-1].asking == "last"
    assert first_finding(policy, locked=()).proved


@pytest.mark.parametrize(
    ("body", "slots"),
    [
        (HOLDING, two_slots("date")),
        (HOLDING, two_slots("number")),
        (HOLDING, two_slots("number 1..8", last="number 1..9")),
        (HOLDING, two_slots("number 1..9", last="number 1..9\n  allow any")),
        (HOLDING, two_slots("number 1..9") + 'check first < 9 else "No."\n'),
        (f"{HOLDING} when first < 9", two_slots("number 1..9")),
        ("  collect first, last\n  call hold\n  call book", two_slots("number 1..9")),
        ("  collect first, last\n  call hold", two_slots("number 1..9")),
    ],
)
def test_checks_that_always_leave_a_value_raise_no_alarm(policy_of, body, slots):
    finding = first_finding(policy_of(body, slots))
    assert (finding.proved, finding.uncovered) == (True, ())


def test_a_check_is_tried_on_the_rows_of_a_table(policy_of, tmp_path):
    (tmp_path / "rooms.csv").write_text("name,beds\nAttic,2\nSuite,4\n")
    row = 'row of rooms\n  label "{last.name}"'
    slots = 'table rooms: "rooms.csv"\n' + two_slots("number 1..5", "first <= last.beds", row)
    policy = policy_of(HOLDING.replace("collect last", "offer last"), slots)
    assert first_finding(policy).violation.fault is Fault.NO_VALUE


def test_a_check_that_no_day_from_today_passes_is_a_dead_end(policy_of):
    policy = policy_of("  collect day", 'slot day: date\ncheck day <= 2030-01-31 else "Too late."\n')
    assert first_finding(policy).proved
    assert next(verify(policy, today=dt.date(2030, 2, 1))).violation.fault is Fault.NO_VALUE


@pytest.mark.parametrize(
    "slots",
    [
        two_slots("number 1..9", "last > hold.least"),
        two_slots("number", "last is first * 7"),
        two_slots("text", "last is not first"),
    ],
)
def test_a_check_that_cannot_be_settled_is_reported_as_uncovered(policy_of, slots):
    finding = first_finding(policy_of(HOLDING, slots))
    assert (finding.violation, len(finding.uncovered)) == (None, 1)


def test_a_locked_slot_is_not_corrected(policy_of):
    body = (
        '  never collect when told is done\n  collect size\n  call hold\n  say "OK" as told\n  collect amount'
    )
    assert first_finding(policy_of(body), locked=()).violation.fault is Fault.NO_ACTION
    assert first_finding(policy_of(body), locked=("size",)).proved


@pytest.mark.parametrize(
    "parts",
    [
        ["look price", "collect a when price.total > 5", "hand over"],
        ["finish unless metadata.tier is gold", "collect a"],
        ["collect a when today > 2040-01-01"],
        ["collect day", "collect a when day - today > 20"],
        ["set town to metadata.town", "collect a when town is Diss", "collect town"],
        ["collect a", 'confirm "{a}?"', "look stock", "call book", "call charge"],
    ],
)
def test_looks_sets_and_context_are_followed_every_way(tmp_path, parts):
    source = (
        'slot day: date\nslot town: Ely | Diss\ncheck day <= today + 30 else "Too far off."\nsubtask main\n'
    )
    hierarchy = compile_text(tmp_path, source + "".join(f"  {part}\n" for part in parts), "a")
    findings = list(verify(Policy.fallback(hierarchy)))
    assert ("a",) in [finding.place.slots for finding in findings]
    assert all(finding.proved and not finding.uncovered for finding in findings)


@pytest.mark.parametrize(
    ("table_takes", "call_takes", "locked"),
    [
        ([], ["room"], {"room", "beds"}),
        (["nights"], ["room"], {"room", "beds", "nights"}),
        ([], ["beds"], {"beds"}),
    ],
)
def test_a_conversation_and_the_verifier_lock_a_row_with_the_slots_that_found_it(
    tmp_path, table_takes, call_takes, locked
):
    (tmp_path / "rooms.csv").write_text("name,beds\nAttic,2\nLoft,2\n")
    source = 'table rooms: call vacant like "rooms.csv"\nslot room: row of rooms\n  label "{room.name}"\n'
    source += "subtask main\n  collect beds, nights\n  query rooms by beds\n  offer room\n"
    source += "  call hold\n  collect age\n"
    policy = Policy.fallback(compile_text(tmp_path, source, "beds nights age"))
    world = World(policy.hierarchy.tasks["main"], {"vacant": table_takes, "hold": call_takes}, TODAY)
    assert [set(slots) for slots in world.locks.values()] == [locked]

    rows = [{"name": "Attic", "beds": 2}, {"name": "Loft", "beds": 2}]
    vacant = (lambda nights: rows) if table_takes else (lambda: rows)
    hold = (lambda room: None) if "room" in call_takes else (lambda beds: None)
    policy.save(tmp_path / "policy")
    chat = dlgkit.load(
        tmp_path / "test.dlg", {"vacant": vacant, "hold": hold}, policy=tmp_path / "policy"
    ).start()
    chat.send(dlgkit.Understanding({"beds": 2, "nights": 2}))
    for _ in range(5):
        if chat.reply.asking != ("age",):
            chat.send("the Attic" if chat.reply.asking == ("room",) else "yes")
    for slot in ("nights", "beds"):
        chat.send(dlgkit.Understanding({slot: 3}))
        assert chat.values[slot] == (2 if slot in locked else 3)
