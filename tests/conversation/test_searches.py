"""A search is not confirmed first, says what it was for, and keeps its values when it finds nothing."""

import pytest

from dlgkit import Understanding
from dlgkit.hierarchy import compile_spec
from dlgkit_dsl import load_spec

CARS = """\
name,colour,fuel,body
Ant,red,petrol,hatchback
Bee,red,petrol,hatchback
Cat,blue,diesel,estate
Doe,blue,petrol,estate
Elk,white,diesel,van
"""
SLOTS = """
    table cars: "cars.csv"
    slot colour: cars.colour | purple
    slot fuel: cars.fuel | hydrogen
    slot body: cars.body
    slot car: row of cars
      label "{car.name}"
"""
HIRE = (
    SLOTS
    + """
    subtask hire
      collect colour, fuel, body
      query cars by colour, fuel, body
      offer car
"""
)


@pytest.fixture(autouse=True)
def cars(tmp_path):
    (tmp_path / "cars.csv").write_text(CARS)


@pytest.fixture
def hire(ring):
    return ring(HIRE)


def test_the_offer_comes_at_once_and_says_each_value_once(hire):
    assert hire.say("a red petrol hatchback").chat.reply.asking == ("car",)
    assert hire.last.startswith("I looked for red, petrol, hatchback. I found 2")


def test_a_wrong_value_is_put_right_at_the_offer(hire):
    hire.say("a blue petrol estate", "no, diesel")
    assert hire.last.startswith("I looked for blue, diesel, estate. I found one: Cat.")


def test_values_that_were_confirmed_are_not_said_again(ring):
    caller = ring(HIRE.replace("fuel, body\n", "fuel, body\n        until confirmed\n", 1))
    assert caller.say("a red petrol hatchback").kind == "read_back"
    assert caller.settle().last.startswith("I found 2")


@pytest.mark.parametrize(
    ("line", "slot"), [("hydrogen", "fuel"), ("purple", "colour"), ("red diesel", "fuel")]
)
def test_a_search_that_is_already_empty_asks_for_no_more(hire, line, slot):
    assert hire.say(line).chat.reply.asking == (slot,)
    assert "found nothing" in hire.last


def test_a_value_that_no_row_has_is_named_alone(hire):
    assert hire.say("a purple petrol estate").last.startswith("Sorry, I found nothing for purple.")
    assert hire.chat.reply.asking == ("colour",)


def test_the_value_at_fault_is_the_one_that_stands_in_the_way(hire):
    assert hire.say("a white petrol estate").chat.reply.asking == ("colour",)
    assert hire.values == {"colour": "white", "fuel": "petrol", "body": "estate"}
    assert "Doe" in hire.say("blue").last


def test_the_user_may_change_another_value_instead(hire):
    assert hire.say("a red petrol estate").chat.reply.asking == ("body",)
    assert "Doe" in hire.say("blue then").last
    assert hire.values["body"] == "estate"


def test_a_user_who_stands_by_a_value_is_asked_for_another(hire):
    assert hire.say("a red petrol estate", "estate").chat.reply.asking == ("fuel",)
    assert hire.say("petrol").chat.reply.asking == ("colour",)


def test_a_value_that_the_user_drops_is_gone(hire):
    hire.say("a red petrol estate", "blue, and not an estate")
    assert "body" not in hire.values
    assert hire.is_asked("body")


def test_a_hooks_table_keeps_its_values_and_asks_for_the_last(ring):
    rows = [{"name": "Doe", "colour": "blue", "fuel": "petrol", "body": "estate"}]
    caller = ring(HIRE.replace('"cars.csv"', 'call stock like "cars.csv"'), stock=lambda colour: rows)
    assert caller.say("a red petrol estate").is_asked("body")
    assert "Doe" in caller.say("blue").settle().last


def test_a_query_with_no_offer_does_not_tell_which_value_was_wrong(ring):
    caller = ring(SLOTS + "    subtask prove\n      collect colour, fuel\n      query cars by colour, fuel\n")
    assert caller.say("purple").is_asked("fuel")
    assert "nothing for purple, petrol" in caller.say("petrol").settle().last
    assert caller.is_asked("fuel")


def test_a_value_said_again_leaves_the_chosen_row(ring):
    caller = ring(HIRE + "      collect days\n    slot days: number 1..9\n")
    caller.chat.send(
        Understanding({"colour": "red", "fuel": "petrol", "body": "hatchback"}, None, {"fuel": 0.7})
    )
    caller.answer("car", "Bee").answer("days", Understanding({"fuel": "petrol"}))
    assert caller.values["car"]["name"] == "Bee"


@pytest.mark.parametrize(
    ("parts", "left_to_the_offer"),
    [
        ("collect colour; collect fuel; query cars by colour, fuel; offer car", [True, True, False]),
        ("collect colour, fuel; query cars by colour; offer car", [False, False]),
        ("collect colour; query cars by colour", [False]),
        ("collect colour; query cars by colour; offer car; call hold without asking", [False, False]),
        ("collect colour; stop when colour is red; query cars by colour; offer car", [False, False]),
        ("collect colour; query cars by colour; offer car when colour is red", [False, False]),
        ("collect colour; query cars by colour; offer car; reward;   -1 otherwise", [False, False]),
    ],
)
def test_which_frames_are_left_to_their_offer(tmp_path, parts, left_to_the_offer):
    lines = "".join(f"  {part}\n" for part in parts.split("; "))
    slots = SLOTS.replace("\n    ", "\n")
    (tmp_path / "hire.dlg").write_text(f"dialogue hire{slots}subtask hire\n{lines}")
    nodes = compile_spec(load_spec(tmp_path / "hire.dlg")).tasks["hire"].tree.nodes
    frames = [node for node in nodes if node.actions and node.slots]
    assert [node.until_filled and node.covered for node in frames] == left_to_the_offer
