import datetime as dt

import pytest

import dlgkit
from dlgkit import Understanding
from scripted import CROSSING, FERRY, FRIDAY, THURSDAY

CAMPSITE = """
    slot tents: number 1..4
    slot dogs: number 0..3
    slot power: yesno
      cue "power"
    slot hire: many stove | lamp | firewood
      default nothing
    slot pitch: meadow | riverside
      default meadow
    slot remark: text
    slot rota: early | late
      when tents > 2
    subtask stay
      collect tents, dogs, power, hire, pitch, rota, remark
      say "Remark: {remark}"
"""


def test_one_line_can_fill_everything(ferry, booked):
    ferry.say(CROSSING).go_ahead()
    assert booked == [("Oban", "Mull", THURSDAY, 2)]
    assert (ferry.chat.status, ferry.values["tickets"]) == ("done", 2)


def test_a_value_for_another_slot_is_acknowledged(ferry):
    assert ferry.answer("origin", "a boat to Skye").values == {"destination": "Skye"}
    assert "to Skye" in ferry.last
    assert ferry.is_asked("origin")


@pytest.mark.parametrize(
    ("line", "origin"), [("port lewis", "Port Lewis"), ("Ulapool", "Ullapool"), ("Cancel Bay", "Cancel Bay")]
)
def test_long_misspelt_and_command_like_values(ferry, line, origin):
    assert ferry.answer("origin", line).values == {"origin": origin}


def test_a_value_with_two_possible_owners_is_asked_about(ferry):
    ferry.say("from Oban to Mull").answer("day", "Skye")
    assert ferry.kind == "meaning"
    assert ferry.say("the destination").values == {"origin": "Oban", "destination": "Skye"}


def test_a_correction_beside_an_answer_is_taken_and_said(ferry):
    ferry.say("from Oban to Mull").answer("day", "tomorrow, but from Skye")
    assert ferry.values == {"origin": "Skye", "destination": "Mull", "day": THURSDAY}
    assert "from Skye" in ferry.last


@pytest.mark.parametrize(("line", "day"), [("not tomorrow, Friday", FRIDAY), ("not Friday", None)])
def test_a_rejected_value_is_not_taken(ferry, line, day):
    assert ferry.say("from Oban to Mull").answer("day", line).values.get("day") == day


def test_rejecting_a_held_value_empties_it(ferry):
    assert "day" not in ferry.say(CROSSING).at_go_ahead().say("not tomorrow").values
    assert ferry.is_asked("day")


def test_a_value_out_of_range_leaves_the_old_one(ferry):
    ferry.say("from Oban, 2 tickets", "make it 30 tickets")
    assert ferry.values["tickets"] == 2
    assert "1 to 6" in ferry.last


def test_a_check_refuses_the_newer_value_once(ferry):
    ferry.say("from Oban").answer("destination", "Oban")
    assert ferry.last.count("That is where you start.") == 1
    assert ferry.values == {"origin": "Oban"}


def test_two_values_can_be_swapped_past_a_check(ferry):
    ferry.say("from Oban to Mull", "sorry, from Mull to Oban")
    assert ferry.values == {"origin": "Mull", "destination": "Oban"}


def test_zero_and_no_are_values(ring):
    camp = ring(CAMPSITE).answer("tents", "1").answer("dogs", "0").answer("power", "no")
    assert camp.values == {"tents": 1, "dogs": 0, "power": False, "pitch": "meadow"}
    assert camp.is_asked("remark")


def test_a_default_gives_way_to_the_user(ring):
    assert ring(CAMPSITE).say("riverside please").values == {"pitch": "riverside"}


def test_a_list_is_added_to_cut_and_replaced(ring):
    camp = ring(CAMPSITE).say("a stove and a lamp", "firewood too", "remove the lamp")
    assert camp.values["hire"] == ["stove", "firewood"]
    assert camp.say("only the lamp").values["hire"] == ["lamp"]


def test_a_condition_is_tested_again_after_a_correction(ring):
    camp = ring(CAMPSITE).answer("tents", "1").answer("dogs", "1").answer("power", "yes")
    assert camp.say("actually 3 tents").is_asked("rota")


def test_the_values_of_an_abandoned_branch_are_dropped(ring, booked):
    source = """
        slot handover: delivery | collection
        slot floor: number
        slot lift: yesno
          when floor > 2
        slot shop: north | south
        subtask order
          collect handover
          collect floor, lift when handover is delivery
          collect shop when handover is collection
          call place
    """
    order = ring(source, place=lambda **values: booked.append(values))
    order.say("delivery").answer("floor", "5").answer("lift", "no").at_go_ahead().say("no, floor 1")
    assert order.values == {"handover": "delivery", "floor": 1}
    order.at_go_ahead().say("no, collection").answer("shop", "north").go_ahead()
    assert booked == [{"handover": "collection", "floor": None, "lift": None, "shop": "north"}]


def test_free_text_is_never_a_template(ring):
    camp = ring(CAMPSITE).answer("tents", "1").answer("dogs", "1").answer("power", "yes")
    camp.answer("remark", "Gate {tents} <i>%s</i>").settle()
    assert camp.last == "Remark: Gate {tents} <i>%s</i>"


def test_a_recogniser_gives_its_own_values(ferry, booked):
    ferry.say(Understanding({"origin": "Oban", "destination": "Mull", "day": FRIDAY, "tickets": 3}))
    ferry.at_go_ahead().say(Understanding(answer=True))
    assert booked == [("Oban", "Mull", FRIDAY, 3)]


@pytest.mark.parametrize(("confidence", "status"), [(0.2, "low"), (0.6, "medium"), (0.9, "high")])
def test_a_recognisers_confidence_sets_the_status(ring, confidence, status):
    patient = FERRY.replace("day, tickets\n", "day, tickets\n        never reask\n")
    ferry = ring(patient, book=lambda: None)
    ferry.say(Understanding({"origin": "Oban"}, confidence={"origin": confidence}))
    assert ferry.chat.view().slots[0].status == status


@pytest.mark.parametrize(
    "values",
    [
        {"origin": "Atlantis"},
        {"tickets": 7},
        {"tickets": "2"},
        {"tickets": True},
        {"day": dt.date(2020, 1, 1)},
    ],
)
def test_a_recognisers_values_must_fit_their_types(ferry, values):
    assert ferry.say(Understanding(values)).values == {}


def test_a_recognisers_unknown_slot_is_named(ferry):
    with pytest.raises(dlgkit.UnknownSlot, match="no slot harbour"):
        ferry.say(Understanding({"harbour": "Oban"}))


def test_the_caller_cannot_change_values_through_what_it_is_shown(ring):
    camp = ring(CAMPSITE).say("a stove")
    camp.values["hire"].append("yacht")
    assert camp.values["hire"] == ["stove"]


@pytest.mark.parametrize("frames", ["collect floor, lift when handover is delivery", "collect floor, lift"])
def test_a_branch_within_an_abandoned_branch_is_dropped_too(ring, frames):
    source = f"""
        slot handover: delivery | collection
        slot floor: number
          when handover is delivery
        slot lift: yesno
          when floor > 2
        subtask order
          collect handover
          {frames}
          call place
    """
    order = ring(source, place=lambda: None).say("delivery").answer("floor", "5").answer("lift", "no")
    assert order.at_go_ahead().say("no, collection").values == {"handover": "collection"}
