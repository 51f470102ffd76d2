"""Ordinary turns of everyday services."""

import pytest

from nlu.bots import COMBOIO, cases, hear, understand

LODGE = """
    slot cabins: number 1..6
      cue "_ cabins"
    slot length: number 1..30
      cue "_ nights"
    slot dogs: yesno
    slot private: yesno
    slot first_day: date
      cue "from"
    slot last_day: date
      cue "until"
    slot source: wallet | deposit
      cue "from"
    slot target: wallet | deposit
      cue "to", "their"
    subtask stay
      collect cabins, length, dogs, private, first_day, last_day, source, target
"""

COUNTS = """
    length :: three weeks -> length=21
    length :: a fortnight, please -> length=14
    we are staying for a week -> length=7
    cabins :: I booked two weeks ago ->
    length :: nine weeks -> invalid length
    2 log cabins for 5 friends -> cabins=2
    a cabin for 4 people ->
    sorry, make that one cabin -> cabins=1
    cabins :: I'm the only one -> cabins=1
    what is the price for 2 nights? ->
"""
SWITCHES = """
    dogs :: we don't have any dogs -> dogs=False
    I don't have a problem with dogs -> dogs=True
    first_day :: I don't have any plans on Monday -> first_day=06-14
    I do not have a dog -> dogs=False
    private :: we can manage without it -> private=False
    please ask if dogs can come ->
    a shared one will do -> private=False
    it must not be public -> private=True
    book it privately -> private=True
    we come by public transport ->
"""
OWNERS = """
    send it to Noor's wallet -> target=wallet
    take it from Noor’s deposit -> source=deposit
    her wallet -> target=wallet
    the end date is 20 June -> last_day=06-20
    see if they can fit us in from Monday -> first_day=06-14
    that'll be it for today -> /goodbye
"""


@pytest.mark.parametrize(("asking", "line", "heard"), [*cases(COUNTS), *cases(SWITCHES), *cases(OWNERS)])
def test_an_ordinary_turn(asking, line, heard):
    assert hear(LODGE, line, asking) == heard


def test_another_one_adds_to_no_count():
    assert understand(LODGE, "let me see another one", reading={"cabins": 2}).values == {}


@pytest.mark.parametrize("line", ["pode continuar", "sim, siga em frente", "pode concluir, por gentileza"])
def test_a_plain_yes_in_portuguese(line):
    assert hear(COMBOIO, line, yes_no=True) == "yes"
