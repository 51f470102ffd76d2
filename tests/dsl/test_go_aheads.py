import pytest

from dlgkit_dsl.model.subtasks import Call, Frame

SLOTS = "slot a: number\nslot b: number\nslot pin: number\n  secret\n"


@pytest.fixture
def parts(load):
    """The parts of one kind in subtasks written on one line: `main: collect a; do x / x: call pay`."""

    def parts(kind, outline):
        source = outline.replace(" / ", "\nsubtask ").replace(": ", "\n  ").replace("; ", "\n  ")
        subtasks = load(f"{SLOTS}subtask {source}\n").subtasks.values()
        return [part for subtask in subtasks for part in subtask.parts if isinstance(part, kind)]

    return parts


@pytest.mark.parametrize(
    ("rest", "asks"),
    [
        ("call pay", [True]),
        ("call pay without asking", [False]),
        ('confirm "{a}?"; call pay; call notify', [False, True]),
        ('confirm "{a}?"; collect pin; call pay', [False]),
        ('confirm "{a}?"; collect pin, b; call pay', [True]),
        ('confirm "{a}?"; say "Wait."; call pay', [True]),
        ('confirm "{a}?" when a > 5; call pay', [True]),
        ('confirm "{a}?" when a > 5; call pay when a > 1', [True]),
        ('confirm "{a}?" when a > 5; call pay when a < 9 and a > 5', [False]),
        ('confirm "{a}?"; call pay when a > 5', [False]),
        ('confirm "{a}?" when trouble > 0; collect pin; call pay when trouble > 0', [True]),
        ('do ask; do act / ask: confirm "{a}?" / act: call pay', [False]),
        ('do ask when a > 5; call pay / ask: confirm "{a}?"', [True]),
        ('do both when trouble > 0 / both: confirm "{a}?"; call pay', [False]),
        ('on "one"; confirm "{a}?"; do act / other: on "two"; do act / act: call pay', [True]),
    ],
)
def test_a_call_asks_unless_a_confirm_is_sure_to_come_just_before(parts, rest, asks):
    assert [call.asks for call in parts(Call, f"main: collect a; {rest}")] == asks


@pytest.mark.parametrize(
    ("outline", "until_filled"),
    [
        ("collect a", [False]),
        ("collect a; call pay; collect b", [True, False]),
        ("collect a; call pay without asking", [False]),
        ("collect a;   until confirmed; call pay", [False]),
        ("collect a;   until filled", [True]),
        ('collect a; collect b; confirm "{a}?"; call pay', [True, False]),
        ('collect a, b; confirm "{a}?"', [False]),
        ('collect a, pin; confirm "{a}?"', [True]),
        ("do get; do act / get: collect a / act: call pay", [True]),
        ('on "one"; do get; call pay / other: on "two"; do get / get: collect a', [False]),
    ],
)
def test_a_frame_that_a_go_ahead_covers_is_not_confirmed_twice(parts, outline, until_filled):
    assert [frame.until_filled for frame in parts(Frame, f"main: {outline}")] == until_filled
