import datetime as dt
from decimal import Decimal

import pytest

from dlgkit_dsl.model.types import ANY
from dlgkit_dsl.values import holds, rows_matching, slots_in

SOURCE = """
    table venues: "venues.csv"
    slot n: number
      allow any
    slot m: number
    slot hour: time
    slot pets: yesno
    slot name: text
    slot extras: many cot | high_chair
    slot venue: row of venues
    subtask main
      call pay
      stop when {}
"""
VENUE = {"price": "9.5", "opens": "09:00", "pets": "Yes"}


@pytest.fixture
def condition(load):
    venues = "price,opens,pets\n9.5,09:00,yes\n"
    return lambda written: load(SOURCE.format(written), venues_csv=venues).subtasks["main"].parts[-1].when


@pytest.mark.parametrize(
    ("written", "values", "truth"),
    [
        ("n > 6", {}, False),
        ("n <= 6", {}, False),
        ("not n > 6", {}, True),
        ("n is not 6", {}, True),
        ("n is m", {}, False),
        ("n is nothing", {}, True),
        ("n is nothing", {"n": 0}, False),
        ("pets is nothing", {"pets": False}, False),
        ("pets is no", {"pets": False}, True),
        ("pets", {}, False),
        ("n > 6", {"n": ANY}, False),
        ("n is any", {"n": ANY}, True),
        ("n + m <= 6", {"n": 2, "m": 4}, True),
        ("n + m <= 6", {"n": 2}, False),
        ("n / m < 6", {"n": 2, "m": 0}, False),
        ('name is "ana"', {"name": " Ana"}, True),
        ("extras is high_chair", {"extras": ["cot", "high_chair"]}, True),
        ("extras is nothing", {"extras": []}, True),
        ("venue.price < 10", {"venue": VENUE}, True),
        ("venue.price < 10", {}, False),
        ("venue.price * n > 18", {"venue": VENUE, "n": 2}, True),
        ("hour >= venue.opens", {"venue": VENUE, "hour": dt.time(10)}, True),
        ("venue.pets and not pets", {"venue": VENUE}, True),
    ],
)
def test_conditions_on_values(condition, written, values, truth):
    assert holds(condition(written), values) is truth


@pytest.mark.parametrize(
    ("written", "result", "truth"),
    [
        ("pay.x", None, False),
        ("pay.x is nothing", None, True),
        ("pay.x is late", "LATE", True),
        ("pay.x is 0.1", Decimal("0.1"), True),
        ("pay.x < 19:00", dt.datetime(2030, 1, 1, 18), True),
        ("pay.x is 2030-01-01", dt.datetime(2030, 1, 1, 18), True),
        ("pay.x > 3", {"odd": object()}, False),
    ],
)
def test_conditions_on_what_a_hook_returned(condition, written, result, truth):
    assert holds(condition(written), {}, {"pay": {"x": result}}) is truth


def test_slots_in(condition):
    assert slots_in(condition("n + 1 > venue.price or not (n is m) and hour.status is low")) == (
        "n",
        "venue",
        "m",
    )


FROM_A_FILE = {
    "area": "West End",
    "day": "2030-01-05",
    "at": "19:30",
    "beds": "2.0",
    "pets": "no",
    "has": "cot; Parking",
}
FROM_A_HOOK = {
    "Area": "west_end",
    "day": dt.date(2030, 1, 5),
    "at": dt.time(19, 30),
    "beds": 2,
    "pets": False,
    "has": ["parking", "cot"],
}


@pytest.mark.parametrize("row", [FROM_A_FILE, FROM_A_HOOK])
@pytest.mark.parametrize(
    ("slot", "right", "wrong"),
    [
        ("area", "west end", "west"),
        ("day", dt.date(2030, 1, 5), dt.date(2030, 5, 1)),
        ("at", dt.time(19, 30), dt.time(7, 30)),
        ("beds", 2, 20),
        ("pets", False, True),
        ("has", ["parking"], ["parking", "pool"]),
    ],
)
def test_rows_matching(row, slot, right, wrong):
    rows = [dict.fromkeys(row, ""), row]
    assert rows_matching(rows, {slot: right}) == [row]
    assert rows_matching(rows, {slot: wrong}) == []
    assert rows_matching(rows, {slot: ANY}) == rows
