"""Numbers and words that look like one thing and are another."""

import pytest

from dlgkit.nlu.understanding import Ambiguity
from nlu.bots import BANK, COMBOIO, FRIDAY, HOTEL, cases, hear, understand

TRIP = """
    slot town: Leeds | Ely
    slot day: date
    slot seats: number 1..9
      cue "_ seats"
    slot vote: yes | no | maybe
    subtask trip
      collect town, day, seats, vote
"""
READ_BACK = """
    yes -> yes
    no -> no
    make it yes -> no vote=yes
    one more -> no seats=3
    add 2 more seats -> no seats=4
    no, 12 -> no invalid seats
    no, the 12th -> no day=06-12
    is Ely cheaper? ->
    is Saturday free? -> no day=06-12
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(READ_BACK))
def test_at_a_read_back(_, line, heard):
    assert hear(TRIP, line, reading={"town": "Leeds", "day": FRIDAY, "seats": 2, "vote": "maybe"}) == heard


ASKED = """
    vote :: yes -> vote=yes
    day :: under 20 ->
    Leeds 2 -> seats=2 town=Leeds
    Leeds tomorrow 2 -> day=06-11 seats=2 town=Leeds
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(ASKED))
def test_bare_words_and_numbers(asking, line, heard):
    assert hear(TRIP, line, asking) == heard


SUMS = """
    amount :: .5 -> amount=0.5
    amount :: $.99 -> amount=0.99
    amount :: -.5 -> invalid amount
    amount :: well...5 -> amount=5.0
    amount :: 1 1/2 -> amount=1.5
    amount :: 2½ -> amount=2.5
    transfer 9000 to savings -> @transfer target=savings invalid amount
    don't transfer 50 to savings -> @undo?
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(SUMS))
def test_sums(asking, line, heard):
    assert hear(BANK, line, asking) == heard


@pytest.mark.parametrize(("line", "heard"), [("why do you need that?", "/help"), ("?", "/help"), ("\0", "")])
def test_what_is_no_name(line, heard):
    assert hear(HOTEL, line, "name") == heard


def test_all_but_one_item_needs_no_question():
    assert understand(HOTEL, "everything but the cot").values == {
        "extras": ["towels", "parking", "late_checkout"]
    }


def test_a_list_of_numbers_hears_them_spelled():
    assert hear("slot rooms: 1 | 2 | 3\nsubtask stay\n  collect rooms\n", "two", "rooms") == "rooms=2"


@pytest.mark.parametrize(("line", "name"), [("two", "Siam Two"), ("one", "Siam One"), ("1", "Siam Two")])
def test_a_number_that_settles_a_question_counts_nothing(line, name):
    unclear = Ambiguity("Siam", (("venue", {"name": "Siam Two"}), ("venue", {"name": "Siam One"})))
    assert hear(TRIP, line, settling=unclear) == f"venue={name}"


@pytest.mark.parametrize("line", ["vou confirmar", "confirmo depois", "acho que sim", "sim, duas vezes"])
def test_no_plain_yes_in_portuguese(line):
    heard = understand(COMBOIO, line, reading={"dia": FRIDAY})
    assert heard.answer is not True or heard.hedged
