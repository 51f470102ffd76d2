"""Evidence for a value adds up over alternatives and turns."""

import pytest

from dlgkit import Understanding

TRIP = """
    slot port: Oban | Mull | Skye
    slot seats: number 1..9
    subtask trip
      collect port, seats
        always ask when count(empty) > 0
      call book
"""
ONE_AT_A_TIME = TRIP.replace(
    "port, seats\n        always ask when count(empty) > 0",
    "port\n        until confirmed\n      collect seats",
)


def port(value, confidence, answer=None, **rivals):
    return Understanding({"port": value}, answer, {"port": confidence}, rivals={"port": list(rivals.items())})


def status(caller):
    return caller.chat.view().slots[0].status


@pytest.fixture
def trip(ring, booked):
    return ring(TRIP, book=lambda port: booked.append(port))


@pytest.fixture
def confirmed(ring, booked):
    return ring(ONE_AT_A_TIME, book=lambda port: booked.append(port)).say("Oban").settle()


def test_saying_it_again_makes_it_surer_and_is_no_failure(trip):
    seen = [(status(trip.say(port("Mull", 0.4))), trip.chat.outcome) for _ in range(5)]
    assert seen == [(tier, "progress") for tier in ("low", "medium", "medium", "high", "high")]


def test_saying_it_for_ever_still_ends(trip):
    for _ in range(20):
        if trip.chat.status == "open":
            trip.say("Mull")
    assert trip.chat.status == "failed"


def test_a_value_that_keeps_coming_second_wins(trip):
    trip.say(port("Mull", 0.45, Skye=0.4), port("Oban", 0.4, Skye=0.35))
    assert trip.values["port"] == "Skye"


def test_alternatives_add_up_when_they_are_heard_too(trip):
    trip.chat.hear([("Mull", 0.45), ("Skye", 0.4)])
    trip.chat.hear([("Oban", 0.4), ("Skye", 0.35)])
    assert trip.values["port"] == "Skye"


def test_a_rival_that_the_slot_cannot_take_never_wins(trip):
    assert trip.say(port("Mull", 0.1, Paris=0.9)).values["port"] == "Mull"


def test_a_faint_value_casts_doubt_and_a_clear_one_replaces(trip):
    assert (trip.say("Oban", port("Mull", 0.3)).values["port"], status(trip)) == ("Oban", "medium")
    assert trip.say(port("Skye", 0.6)).values["port"] == "Skye"


def test_a_confirmed_value_gives_way_only_to_enough_evidence(confirmed):
    assert (confirmed.say(port("Mull", 0.4)).values["port"], status(confirmed)) == ("Oban", "confirmed")
    assert confirmed.say(port("Mull", 0.4)).values["port"] == "Mull"


def test_a_faint_correction_is_taken(confirmed):
    assert confirmed.say("2").at_go_ahead().say(port("Mull", 0.1, False)).values["port"] == "Mull"


def test_a_yes_beside_a_faint_value_is_no_go_ahead(confirmed, booked):
    confirmed.say("2").at_go_ahead().say(port("Mull", 0.1, True))
    assert (booked, confirmed.kind) == ([], "go_ahead")
    confirmed.go_ahead()
    assert booked == ["Oban"]


def test_a_value_that_was_denied_loses_its_evidence(ring):
    caller = ring(ONE_AT_A_TIME, book=lambda: None).say(port("Mull", 0.7, Skye=0.3), "no")
    assert caller.say(port("Mull", 0.3, Skye=0.25)).values["port"] == "Skye"
