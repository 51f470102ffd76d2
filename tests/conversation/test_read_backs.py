"""Answers to a read-back. Rules pin the policy, so that each sort is sure to come up."""

import pytest

import dlgkit
from scripted import FRIDAY, THURSDAY

TEA = """
    slot blend: green | black | mint
    slot day: date
    subtask order
      collect blend, day
        {rules}
      say "Ordered."
"""


@pytest.fixture
def together(ring):
    caller = ring(TEA.format(rules="always confirm_all when count(pending) > 1")).say("green tomorrow")
    assert caller.chat.reply.reading == {"blend": "green", "day": THURSDAY}
    return caller


@pytest.fixture
def singly(ring):
    caller = ring(TEA.format(rules="always confirm when count(pending) > 0")).say("green")
    assert (caller.kind, caller.chat.reply.reading) == ("read_back", {"blend": "green"})
    return caller


def statuses(caller):
    return {slot.name: slot.status for slot in caller.chat.view().slots}


@pytest.mark.parametrize("line", ["no, Friday", "Friday", "not tomorrow, Friday"])
def test_a_correction_confirms_nothing(together, line):
    together.say(line)
    assert together.values == {"blend": "green", "day": FRIDAY}
    assert "confirmed" not in statuses(together).values()


def test_a_yes_with_a_correction_confirms_the_rest(together):
    together.say(dlgkit.Understanding({"day": FRIDAY}, answer=True))
    assert statuses(together) == {"blend": "confirmed", "day": "high"}


def test_a_bare_no_to_several_values_asks_which(together):
    assert together.say("no").kind == "change"
    assert together.say("the blend").chat.reply.asking == ("blend",)
    assert together.values == {"day": THURSDAY}


def test_a_bare_no_to_one_value_empties_it(singly):
    assert singly.say("no").last.startswith("Sorry about that.")
    assert singly.values == {}


def test_saying_the_value_again_confirms_it(singly):
    assert statuses(singly.say("green"))["blend"] == "confirmed"


def test_a_line_that_is_not_understood_confirms_nothing(singly):
    assert statuses(singly.say("zxqv"))["blend"] == "high"
    assert singly.kind == "read_back"
