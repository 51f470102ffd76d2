"""A wrong deed is far worse than none."""

import pytest

import dlgkit
from homes import example, write_home
from scripted import Caller

HOUSE = """
    use appliances
    room garage
    device lamp: lamp
    device kettle: switch
    device blind: blind
    device garage_door: door in garage
    device front_door: lock
    device vacuum: vacuum
    device coffee_machine: coffee_machine
"""


@pytest.fixture
def talk(tmp_path):
    return lambda **hooks: Caller(dlgkit.load(write_home(tmp_path, HOUSE), hooks), saving=True)


@pytest.mark.parametrize(
    "lines",
    [
        ["clean"],
        ["front door unlocked"],
        ["open the door"],
        ["open the blind", "the garage too"],
        ["kettle on", "turn it up"],
        ["when I get home, turn on the lamp and open the garage door"],
        ["don't dim the lamp and unlock the front door"],
        ["remind me to eat and dim the lamp and unlock the front door"],
        ["open the garage door and turn on the lamp at 7"],
        ["can I unlock the front door"],
    ],
)
def test_it_asks_before_acting_on_a_guess(talk, lines):
    caller = talk().say(*lines[:-1])
    calls = caller.chat.calls
    assert "Shall I" in caller.say(lines[-1]).last
    assert caller.chat.calls == calls


@pytest.mark.parametrize(
    "line", ["open the garage door", "can you unlock the front door", "start the vacuum"]
)
def test_a_plain_request_needs_no_yes(talk, line):
    assert talk().say(line).last.startswith("I've")


def test_a_value_that_it_cannot_take_goes_to_no_other_device(talk):
    assert "from 1% to 100%" in talk().say("lamp on", "set it to 150").last


def test_a_deed_that_left_no_trace_is_not_said_to_be_undone(talk):
    caller = talk().say("brew a coffee", "brew a coffee", "undo")
    assert caller.last == "I can't take that back for the coffee machine."


@pytest.mark.parametrize("returned", [False, {"locked": True}, (step for step in ())])
def test_a_hook_that_did_not_do_its_work_has_failed(talk, returned):
    caller = talk(unlock=lambda: returned).say("unlock the front door")
    assert "didn't work" in caller.last
    assert caller.bot.domain.history(None) == []


@pytest.mark.parametrize(
    ("spec", "line"),
    [
        ("home", "I'll unlock the front door"),
        ("home", "should I open the kitchen window"),
        ("home", "we cleaned the study"),
        ("home", "she is going to turn off the fan"),
        ("home", "he always leaves the fan on"),
        ("home", "go on"),
        ("home", "thanks for opening the blind"),
        ("home", "I tried to start the fryer"),
        ("home", "you switched off the fan"),
        ("home", "we are out of espresso"),
        ("casa", "vou abrir a janela"),
        ("casa", "tenho de desligar a luz"),
    ],
)
def test_a_remark_is_no_request(spec, line):
    assert example(spec).suggest(line) == []


def test_a_remark_may_come_before_a_request():
    assert example("home").suggest("I am going to read, turn on the desk lamp")[0].task == "turn_on"
