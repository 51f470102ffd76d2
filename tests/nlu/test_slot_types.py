import datetime as dt
import random
import subprocess
import sys

import pytest

from dlgkit.nlg.display import Display
from dlgkit.slot_types import handler_class
from dlgkit_dsl.model import types
from nlu.bots import BANK, COACH, COMBOIO, FRIDAY, HOTEL, NOW, PIZZA, cases, hear, spec_of, understand

SPECS = pytest.mark.parametrize("source", [COACH, HOTEL, BANK, COMBOIO], ids=["coach", "hotel", "bank", "pt"])


def test_every_type_has_a_handler():
    bases = (types.SlotType, types.Scale, types.Contact)
    classes = {each for each in vars(types).values() if isinstance(each, type) and issubclass(each, bases)}
    assert len(classes) > len(bases)
    assert all(handler_class(each) for each in classes.difference(bases))


@SPECS
def test_a_type_accepts_its_own_samples(source):
    spec, draw = spec_of(source), random.Random(3)
    for slot in spec.slots.values():
        if not isinstance(slot.type, types.PatternType):  # no code can be made up from its pattern
            drawn = [slot.type.draw(draw, None, spec.tables) for _ in range(20)]
            assert all(map(slot.accepts, [*drawn, *slot.type.spread((), spec.tables)])), slot.name


@SPECS
def test_a_value_that_is_shown_is_read_back(source):
    spec = spec_of(source)
    display = Display(spec.language)
    for slot in spec.slots.values():
        if slot.type.choices or slot.type.ordered:
            values = [each for each in slot.type.spread((), spec.tables) if slot.accepts(each, NOW.date())]
            for value in values[::7]:
                shown = display.value(slot.type, value, NOW)
                assert understand(source, shown, slot.name).values == {slot.name: value}


@pytest.mark.parametrize(
    ("slot_type", "accepted", "refused"),
    [
        (types.NumberType(1, 8, whole=True), [1, 8], [0, 9, 2.0, True, "2"]),
        (types.NumberType(), [-3, 2.5], [float("nan"), float("inf")]),
        (types.DateType(), [NOW.date(), FRIDAY], [NOW, dt.date(2027, 6, 9)]),
        (types.DateType(past=True), [NOW.date()], [FRIDAY]),
        (types.TimeType(dt.time(22), dt.time(2)), [dt.time(22), dt.time(0), dt.time(2)], [dt.time(12)]),
        (types.ManyType((types.EnumValue("cot"),)), [[], ["cot"]], ["cot", ["cot", "bed"]]),
        (types.PatternType("[0-9]{2}"), ["12"], ["123", 12]),
    ],
)
def test_what_a_type_accepts(slot_type, accepted, refused):
    assert [each for each in (*accepted, *refused) if slot_type.accepts(each, NOW.date())] == accepted


def test_samples_fall_between_close_landmarks():
    quarter = [dt.time(19), dt.time(19, 15)]
    assert any(quarter[0] < each < quarter[1] for each in types.TimeType().spread(quarter, {}))
    assert 51 in types.NumberType(1, 5000, whole=True).spread([50, 52], {})
    assert types.DateType().spread([dt.date.max], {})[-1] == dt.date.max


def test_only_the_types_of_a_spec_are_imported(tmp_path):
    (tmp_path / "bot.dlg").write_text("dialogue d\nslot count: number 1..9\nsubtask s\n  collect count\n")
    program = """
import sys
from dlgkit.nlu.pipeline import Pipeline
from dlgkit_dsl import load_spec
Pipeline(load_spec("bot.dlg")).read("two")
print(*sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "dlgkit.slot_types.numbers" in done.stdout.split()
    assert {"dlgkit.slot_types.dates", "dlgkit.slot_types.lists", "regex"}.isdisjoint(done.stdout.split())


@pytest.mark.parametrize(
    ("asking", "line", "expected"),
    cases("""
        amount :: 12 pounds 50 please -> amount=12.5
        reference :: #AB1234 -> reference=AB1234
        amount :: -5 -> invalid amount
    """),
)
def test_money_and_codes(asking, line, expected):
    assert hear(BANK, line, asking) == expected


def test_a_number_is_added_to_the_one_held():
    assert understand(COACH, "add 2 seats", "seats", held={"seats": 3}).values == {"seats": 5}
    assert understand(COACH, "one more thing", "seats", held={"seats": 3}).values.get("seats") != 4


def test_a_count_may_touch_an_x():
    assert hear(PIZZA, "x2", "quantity") == "quantity=2"
    assert hear(PIZZA, "b2", "quantity") == ""


def test_a_slot_that_names_its_unit_takes_no_other():
    source = "slot nights: number 1..30\nslot kilos: number 1..30\nsubtask s\n  collect nights, kilos\n"
    assert hear(source, "3 hours", "kilos") == "invalid kilos"
