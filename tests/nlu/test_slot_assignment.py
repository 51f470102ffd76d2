"""Each kind of evidence for a value's slot, in an utterance that it alone decides."""

import datetime as dt

import pytest

from dlgkit.nlu.parse_state import HIGH, LOW, MEDIUM
from nlu.bots import COACH, FRIDAY, HOTEL, PIZZA, cases, hear, understand

TOUR = """
    slot outward_date: date
      cue "leave"
    slot return_date: date
      cue "back"
    slot adults: number 1..6
    slot children: number 0..9
    slot rooms: number 1..4
      cue "_ rooms"
    slot budget: number 1.0..900.0
    subtask tour
      collect outward_date, return_date, adults, children, rooms, budget
"""
CLAIM = """
    slot bought: date past
    slot visit: date
    slot rating: number 1.0..5.0
    slot guests: number 1..5
    subtask claim
      collect bought, visit, rating, guests
"""

CUE_AGAINST_QUESTION = """
    adults :: 2 rooms -> rooms=2
    rooms :: 2 adults -> adults=2
    rooms :: 2 kids -> children=2
    adults :: 2 quiet rooms -> rooms=2
    adults :: 2 quiet rooms for 5 -> adults=5 rooms=2
    adults :: the number of rooms is 3 -> rooms=3
    outward_date :: return Friday -> return_date=06-11
    outward_date :: Friday back -> return_date=06-11
    return_date :: we leave on Friday -> outward_date=06-11
    return_date :: we leave soon, I hope, but Friday -> return_date=06-11
    adults :: kids near quiet sandy southern beaches suit 3 -> adults=3
    budget :: 2 adults 1 child -> adults=2 children=1
"""
CUE_AGAINST_CUE = """
    the return date is Friday -> return_date=06-11
    the outward date is Friday -> outward_date=06-11
    I leave Leeds and come back on Friday -> return_date=06-11
    children and adults are 1 and 2 respectively -> adults=2 children=1
"""
RANGES = """
    adults children :: 8 -> children=8
    adults :: 8 -> invalid adults
    adults children :: 2 3 -> adults=2 children=3
"""


@pytest.mark.parametrize(
    ("asking", "line", "heard"), [*cases(CUE_AGAINST_QUESTION), *cases(CUE_AGAINST_CUE), *cases(RANGES)]
)
def test_the_weightier_evidence_wins(asking, line, heard):
    assert hear(TOUR, line, asking) == heard


def test_a_weak_cue_breaks_a_tie_but_yields_to_the_question():
    assert hear(COACH, "leaving early Leeds") == "origin=Leeds"
    assert hear(COACH, "leaving early Leeds", "destination") == "destination=Leeds"


def test_the_name_of_a_list_slot_counts_from_a_distance():
    assert hear(COACH, "origin is Leeds", "destination") == "origin=Leeds"


def test_a_cue_outweighs_a_correction_of_the_value_before():
    heard = hear(HOTEL, "check out on Monday, and actually I'd check in early on Friday", "departure")
    assert heard == "arrival=06-11 departure=06-14"


def test_a_value_taken_back_keeps_its_slot_against_the_question():
    heard = hear(COACH, "from Leeds, no wait, Derby", "destination", held={"destination": "Derby"})
    assert heard == "origin=Derby"


def test_a_plain_number_beats_a_bare_day_that_was_read_back():
    assert hear(COACH, "make it 2", reading={"day": FRIDAY}) == "no seats=2"


def test_a_correction_that_fits_two_held_values_is_asked_about():
    held = {"hour": dt.time(19), "seats": 2}
    assert hear(COACH, "actually make it 8", "origin", held=held) == "hour=20:00|seats=8"


def test_two_values_joined_by_and_are_asked_about_though_one_is_surer():
    assert hear(PIZZA, "mushrom and cheese", "topping") == "topping=mushroom|topping=cheese"


def test_a_value_goes_to_the_slot_that_was_read_back():
    assert hear(COACH, "Ely", reading={"destination": "Leeds"}) == "no destination=Ely"


def test_a_correction_goes_to_the_slot_that_has_a_value():
    assert hear(COACH, "actually Ely", held={"destination": "Leeds"}) == "destination=Ely"
    assert hear(COACH, "Ely", held={"destination": "Leeds"}) == "origin=Ely|destination=Ely"


def test_today_is_sooner_a_date_to_come_than_a_past_one():
    assert understand(CLAIM, "today").values == {"visit": dt.date(2027, 6, 10)}


def test_a_number_before_a_noun_is_a_count():
    assert hear(CLAIM, "it is for 2 travellers") == "guests=2"


def test_slots_of_two_types_are_not_filled_in_order():
    assert hear(COACH, "7", "hour seats") == "hour=19:00|seats=7"


def test_a_bare_hour_is_a_time_once_the_bot_asks_what_to_change():
    held = {"hour": dt.time(18)}
    assert hear(COACH, "9", held=held, changing=True) == "hour=21:00"
    assert hear(COACH, "9", held=held) == ""


@pytest.mark.parametrize(
    ("source", "line", "slot", "confidence"),
    [
        (COACH, "from Leeds", "origin", HIGH),
        (COACH, "Friday", "day", HIGH),
        (COACH, "Leeds Derby", "origin", MEDIUM),
        (COACH, "3 seats", "seats", HIGH),
        (COACH, "3", "seats", MEDIUM),
        (HOTEL, "12 July", "arrival", LOW),
    ],
)
def test_a_guess_at_the_slot_lowers_the_confidence(source, line, slot, confidence):
    assert understand(source, line).confidence[slot] == confidence


def test_a_narrow_win_is_of_medium_confidence():
    heard = understand(COACH, "leaving early Ely", reading={"destination": "Leeds"})
    assert heard.confidence == {"origin": MEDIUM}
