"""Induction and stretches: proofs stay small, and come to the same verdicts as a plain search."""

import random
from array import array
from contextlib import suppress

import pytest

from dlgkit.analysis.verify import Fault, verify
from dlgkit.engine import action_selection, acts, codes, turn
from dlgkit.hierarchy import Policy
from dlgkit_dsl import SpecError
from dlgkit_dsl.model.expressions import STATUSES
from hierarchies import compile_text

TYPES = ("number 1..9", "number 1..9", "yesno", "number 1..9\n  default 1", "number 1..9\n  when s0 > 4")
ACTS = ("ask", "confirm", "confirm_all", "ask, echo", "confirm, confirm_all", "confirm, reask")
CONDITIONS = (
    *("count(pending) > 1", "count(pending) is 3", "count(empty) > 1", "count(confirmed) is 1"),
    *("count(low) + count(high) is 2", "focus.status is low", "trouble > 1", "retries > 2"),
    *("s0 > 7", "s0.status is medium", "s1.status is confirmed", "count(medium) > count(empty)"),
)


def numbers(count):
    return "".join(f"slot s{it}: number 1..9\n" for it in range(count))


def collect(slots):
    return f"  collect {', '.join(f's{it}' for it in slots)}\n"


def small_spec(draw):
    size = draw.randint(3, 4)
    source = numbers(1) + "".join(f"slot s{it}: {draw.choice(TYPES)}\n" for it in range(1, size))
    source += "subtask main\n" + "  in any order\n" * (draw.random() < 0.2)
    first = 0
    while first < size:
        slots = range(first, min(first + draw.randint(1, 3), size))
        source += collect(slots).rstrip() + " when s0 < 3" * (first and draw.random() < 0.3) + "\n"
        if draw.random() < 0.4:
            conditions = " and ".join(draw.sample(CONDITIONS, draw.randint(1, 2)))
            source += f"    never {draw.choice(ACTS)} when {conditions}\n"
        source += draw.choice(("", "", "", '  say "Right."\n', f"  call hold{first}\n"))
        first = slots.stop
    return source + draw.choice(("", "  call book\n", '  confirm "{s0}?"\n  call book\n'))


def spec_with_hooks(draw):
    """Frames of one or two slots, which may move their focus, with looks, `set`s and calls between them."""
    source = numbers(1) + "".join(f"slot s{it}: {draw.choice(TYPES)}\n" for it in (1, 2))
    source += "subtask main\n" + "  in any order\n  always collect when trouble > 0\n" * (draw.random() < 0.2)
    for slots in draw.choice(([[0], [1], [2]], [[0, 1], [2]], [[0], [1, 2]])):
        first = slots[0]
        source += f"  set s{first} to metadata.known\n" * (draw.random() < 0.3) + collect(slots)
        source += "    observe focus, focus.status\n" * (draw.random() < 0.3)
        if draw.random() < 0.3:
            source += f"    never {draw.choice((*ACTS, 'reask', 'advance'))} when {draw.choice(CONDITIONS)}\n"
        look = f'  look price{first}\n  say "Dear." when price{first}.total > 5\n'
        call = f"  call hold{first}\n"
        source += draw.choice(("", look, call, f'  confirm "{{s{first}}}?"\n{call}'))
    return source


PART_CONDITIONS = (
    *("s0 > 4", "s0 < 3", "s1 > s0", "hold.total > 5", "metadata.vip", "trouble > 0", "retries > 1"),
    *("s1.status is confirmed", "s0.status is empty", "rooms is few", "first is done", "hold is done"),
)
ROOMS = 'table rooms: "rooms.csv"\nslot room: row of rooms\n  label "{room.name}"\n'
PIN = 'slot pin: pattern "[0-9]{4}"\n  secret\n'


def spec_with_branches(draw):
    """Conditional parts of every kind, some in a subtask, and a few rules that may leave no action."""
    source = numbers(1) + f"slot s1: {draw.choice(TYPES[1:2] + TYPES[3:])}\n" + ROOMS + PIN + "subtask main\n"
    groups = [["collect s1"], ["call hold" + draw.choice(("", " without asking"))]]
    shared = draw.choice(PART_CONDITIONS)
    groups += draw.sample(
        [
            ["query rooms by s0", "offer room"],
            [f"{part} when {shared}" for part in ("query rooms by s0", "offer room")],
            ["query rooms by s0", "offer room", "query rooms by s1"],
            ['confirm "{s0}?"', "call book"],
            ['confirm "{s0}?"', "collect pin", "call pay"],
            ["look price", "set s1 to price.least"],
            ["call notify"],
            ["finish"],
        ],
        draw.randint(1, 2),
    )
    draw.shuffle(groups)
    lines = ["collect s0 as first", *(line for group in groups for line in group)]
    for place, line in enumerate(lines[1:], 1):
        lines[place] += f" when {draw.choice(PART_CONDITIONS)}" * (draw.random() < 0.3 and "when" not in line)
        if line.startswith(("collect", "offer")) and draw.random() < 0.2:
            acts = draw.choice(("present", "confirm", "reask") if "offer" in line else ACTS)
            lines[place] += f"\n    never {acts} when {draw.choice(CONDITIONS)}"
    if draw.random() < 0.3:
        cut = draw.randrange(1, len(lines))
        when = f" when {draw.choice(PART_CONDITIONS)}" * (draw.random() < 0.5)
        lines[cut : cut + 2], inner = [f"do inner{when}"], lines[cut : cut + 2]
        lines += ["\nsubtask inner", *inner]
    lines[:0] = ["in any order"] * (draw.random() < 0.25)
    lines[:0] = [f"never first when {draw.choice(PART_CONDITIONS)}"] * (draw.random() < 0.1)
    return source + "".join(f"  {line}\n" for line in lines)


def random_policy(folder, seed, spec=small_spec):
    """With tables of noise, and the slots that its calls lock."""
    draw = random.Random(seed)
    (folder / "rooms.csv").write_text("name,s0,s1\n" + "".join(f"Room {it},1,2\n" for it in range(7)))
    hierarchy = None
    while hierarchy is None:
        with suppress(SpecError):
            hierarchy = compile_text(folder, spec(draw))
    task = hierarchy.tasks["main"]
    values = array("d", [draw.random() for _ in range(task.tree.cells)])
    locks = {place.function: draw.sample(task.slots, 1) for place in task.outline.places if place.function}
    return Policy(hierarchy, {"main": values}, draw.choice(("default", "default", "paper"))), locks


def faults(policy, locks=None, **options):
    findings = list(verify(policy, parameters=locks, **options))
    assert all(it.proved or it.violation for it in findings)
    return {it.violation.fault for it in findings if it.violation}


@pytest.mark.parametrize(
    ("spec", "seeds"),
    [
        (small_spec, range(14, 20)),
        (spec_with_hooks, range(14, 20)),
        (spec_with_branches, (0, 1, 2, 4, 6, 9, 10, 11, 12, 20, 21, 22, 24, 25)),  # quick to search
    ],
)
def test_random_specs_get_the_verdicts_of_a_plain_search(tmp_path, spec, seeds):
    verdicts = []
    for seed in seeds:
        policy, locks = random_policy(tmp_path, seed, spec)
        verdicts.append(faults(policy, locks))
        assert verdicts[-1] == faults(policy, locks, by_induction=False), seed
    assert any(verdicts)
    assert not all(verdicts)


def states(folder, source, **options):
    findings = list(verify(Policy.fallback(compile_text(folder, source)), **options))
    assert all(finding.proved for finding in findings)
    return [finding.states for finding in findings]


def test_the_proof_of_a_frame_does_not_grow_with_its_slots(tmp_path):
    rule = "    never confirm_all when count(pending) > 4\n  call book\n"
    narrow, wide = (
        states(tmp_path, f"{numbers(it)}subtask main\n{collect(range(it))}{rule}") for it in (20, 60)
    )
    assert narrow == wide


SEARCHED = "  never last when trouble > 5\n"
"""A ban, which never holds but keeps a task from being proved by induction."""
LAST = '  say "Bye." as last\n'


@pytest.mark.parametrize("order", ["", "  in any order\n"])
def test_the_search_of_a_task_does_not_grow_with_its_frames_and_conditions(tmp_path, order):
    def task(size):
        parts = "".join(f'  collect s{it} when s{it - 1} > 3\n  say "Right."\n' for it in range(1, size))
        inner = f"subtask inner\n{order}  collect s0\n{parts}  call book\n"
        return f"{numbers(size)}subtask main\n{SEARCHED}  do inner\n{LAST}{inner}"

    assert states(tmp_path, task(20))[0] <= 2 * states(tmp_path, task(3))[0]


def size_of_proof(folder, group, groups, heading=""):
    pairs = [(f"s{2 * it}", f"s{2 * it + 1}") for it in range(groups)]
    parts = "".join(group.format(*pair) for pair in pairs)
    locks = {f"hold{pair[0]}": pair for pair in pairs}
    return states(folder, f"{numbers(2 * groups)}subtask main\n{heading}{parts}{LAST}", parameters=locks)[0]


@pytest.mark.parametrize("order", ["", "  in any order\n"])
@pytest.mark.parametrize(
    "group",
    [
        "  collect {0}, {1}\n  call hold{0} when {0} > 4\n",
        "  collect {0}\n  call hold{0}\n  collect {1} when hold{0}.failed\n  hand over when {1} > 8\n",
        '  collect {0}, {1}\n  confirm "{{{0}}}?" when trouble > 0\n  call hold{0} when {1} < {0}\n',
    ],
)
def test_conditional_calls_add_to_a_proof_and_do_not_multiply_it(tmp_path, group, order):
    assert size_of_proof(tmp_path, group, 12, order) <= 4 * size_of_proof(tmp_path, group, 3, order)


@pytest.mark.parametrize(
    "group",
    [
        "  collect {0}, {1}\n    observe focus, focus.status\n",
        '  collect {0}, {1}\n  look price{0}\n  say "Dear." when price{0}.total > 5\n',
        "  set {0} to metadata.{0}\n  collect {0}, {1}\n",
        '  collect {0}, {1}\n  confirm "{{{0}}}?"\n  call hold{0}\n',
    ],
)
def test_the_search_of_a_task_grows_no_faster_than_its_parts(tmp_path, group):
    assert size_of_proof(tmp_path, group, 6, SEARCHED) <= 3 * size_of_proof(tmp_path, group, 3, SEARCHED)


@pytest.mark.parametrize(
    ("rule", "found"),
    [
        ("never present when trouble > 0", {Fault.NO_ACTION}),
        ("never present when retries > 0", {Fault.NO_ACTION}),
        ("never ask when trouble > 0", {Fault.NO_ACTION}),
        ("never reask when trouble > 0", set()),
    ],
)
def test_an_offer_is_tried_with_every_history_before_and_after_it_shows_its_rows(tmp_path, rule, found):
    (tmp_path / "rooms.csv").write_text("name,s0\nAttic,1\n")
    source = f"{ROOMS}subtask main\n  collect s0\n  query rooms by s0\n  offer room\n    {rule}\n"
    assert faults(Policy.fallback(compile_text(tmp_path, source, "s0"))) == found


def test_a_rule_on_each_slot_does_not_multiply_the_cases(tmp_path):
    rules = "".join(f"    never echo, confirm_all when s{it}.status is low\n" for it in range(12))
    rules += "    never confirm when count(empty) > 0\n"
    assert states(tmp_path, f"{numbers(12)}subtask main\n{collect(range(12))}{rules}")[1] < 1_000


@pytest.mark.parametrize(
    ("method", "status", "found"),
    [("paper", codes.LOW, set()), ("paper", codes.HIGH, {Fault.NO_WAY_ON}), ("default", codes.HIGH, set())],
)
def test_a_table_that_would_ask_again_for_what_it_heard_well(tmp_path, method, status, found):
    source = f"{numbers(30)}subtask main\n{collect(range(30))}    observe focus, focus.status\n"
    hierarchy = compile_text(tmp_path, source)
    task = hierarchy.tasks["main"].tree
    frame, values = task.nodes[1], array("d", [codes.UNTRIED] * task.cells)
    reask = [action.act for action in frame.actions].index(codes.REASK)
    values[frame.offset + (20 * len(STATUSES) + status) * len(frame.actions) + reask] = 1.0  # focus on s20
    assert faults(Policy(hierarchy, {"main": values}, method), steps=50_000) == found


@pytest.mark.parametrize(
    "condition",
    ["count(high) is 17", "count(low) is 9 and trouble > 1", "s20.status is medium and count(empty) is 1"],
)
def test_a_dead_end_deep_in_a_wide_frame_comes_with_its_conversation(tmp_path, condition):
    rule = f"    never ask, reask, echo, echo_all, confirm, confirm_all when {condition}\n"
    hierarchy = compile_text(tmp_path, f"{numbers(30)}subtask main\n{collect(range(30))}{rule}")
    _, frame = verify(Policy.fallback(hierarchy), steps=5_000)
    assert (frame.violation.fault, frame.violation.certain) == (Fault.NO_ACTION, True)


def test_an_engine_whose_act_gets_nowhere_is_caught(tmp_path, monkeypatch):
    policy = Policy.fallback(compile_text(tmp_path, f"{numbers(2)}subtask main\n{collect(range(2))}"))
    perform = action_selection.perform

    def forgetful(state, frame, act):
        perform(state, frame, act)
        if act == codes.CONFIRM and state.status[state.read[0]] == codes.LOW:
            state.awaiting_confirmation[state.read[0]] = 0

    monkeypatch.setattr(action_selection, "perform", forgetful)
    assert faults(policy) == {Fault.NO_WAY_ON}


@pytest.mark.parametrize(
    ("module", "name", "broken"),
    [(acts, "missing_go_ahead", lambda *_: codes.NONE), (turn, "take_back_consent", lambda _: None)],
)
def test_a_call_without_its_go_ahead_is_found_beyond_a_long_stretch(
    tmp_path, monkeypatch, module, name, broken
):
    frames = "".join(collect([it]) for it in range(12))
    source = f'{numbers(12)}slot pin: pattern "[0-9]{{4}}"\n  secret\nsubtask main\n{frames}'
    source += '  confirm "{s0}?"\n  collect pin\n  call pay without asking\n'
    policy = Policy.fallback(compile_text(tmp_path, source))
    assert not faults(policy)
    monkeypatch.setattr(module, name, broken)
    assert faults(policy) == {Fault.NO_GO_AHEAD}


def test_an_optional_slot_that_is_locked_before_its_frame_is_not_asked_for(tmp_path):
    source = f"{numbers(2)}  default 1\nsubtask main\n  collect s0\n  call hold\n  collect s1\n"
    policy = Policy.fallback(compile_text(tmp_path, source))
    assert not faults(policy, {"hold": ["s1"]}, by_induction=False)


def test_an_offer_that_a_later_query_may_leave_without_rows_is_a_fault(tmp_path):
    (tmp_path / "rooms.csv").write_text("name,s0,s1\nAttic,1,1\n")
    parts = "  collect s0\n  query rooms by s0\n  offer room\n  collect s1\n  query rooms by s1\n"
    policy = Policy.fallback(compile_text(tmp_path, f"{numbers(2)}{ROOMS}subtask main\n{parts}"))
    assert faults(policy) == {Fault.NO_ACTION}


@pytest.mark.parametrize("between", ["", '  say "Right."\n', "  call hold\n", "  call hold\n  call more\n"])
def test_a_frame_of_optional_slots_is_searched_though_few_users_are_asked_for_them(tmp_path, between):
    source = f"{numbers(2)}  default 1\nsubtask main\n  collect s0\n  call book\n{between}  collect s1\n"
    policy = Policy.fallback(compile_text(tmp_path, f"{source}    never ask when trouble > 1\n"))
    assert faults(policy) == {Fault.NO_ACTION}


def test_a_frame_is_searched_if_only_a_volunteered_value_leads_into_it(tmp_path):
    source = f"{numbers(2)}  when s0 > 4\nsubtask main\n  collect s0\n  collect s1 when s0 < 3\n"
    policy = Policy.fallback(compile_text(tmp_path, f"{source}    never confirm when focus.status is high\n"))
    assert faults(policy) == {Fault.NO_ACTION}


def test_a_frame_is_searched_if_only_a_refused_default_leads_into_it(tmp_path):
    source = f"{numbers(2)}  default 1\nsubtask main\n  collect s0\n  call hold\n  collect s1\n"
    policy = Policy.fallback(compile_text(tmp_path, f"{source}    never ask when trouble > 1\n  call book\n"))
    assert faults(policy, {"hold": ["s1"]}) == {Fault.NO_ACTION}


def test_a_status_that_a_frame_leaves_only_after_trouble_still_reaches_the_rule_that_reads_it(tmp_path):
    first = "  collect s0\n    until filled\n    always accept when trouble > 1\n"
    source = f"{numbers(2)}subtask main\n{first}  collect s1\n    never ask when s0.status is medium\n"
    assert faults(Policy.fallback(compile_text(tmp_path, source))) == {Fault.NO_ACTION}


@pytest.mark.parametrize("condition", ["s0 > 7", "s0 < 3", "not s0 > 7"])
def test_a_value_that_is_locked_long_before_a_frame_reads_it_is_still_tried(tmp_path, condition):
    between = "".join(f'{collect([it])}  confirm "{{s{it}}}?"\n' for it in (1, 2))
    source = f"{numbers(4)}subtask main\n  collect s0\n  call hold\n{between}  collect s3\n"
    source += f"    never ask when {condition}\n"
    findings = verify(Policy.fallback(compile_text(tmp_path, source)), parameters={"hold": ["s0"]})
    assert {(it.violation.fault, it.violation.certain) for it in findings if it.violation} == {
        (Fault.NO_ACTION, True)
    }
