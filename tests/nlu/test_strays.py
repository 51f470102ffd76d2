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


SURGERY = """
    slot animal: dog | cat
    slot age: number 0..30
    slot weight: number 0.2..90.0
      cue "_ kg"
    slot day: date
    slot hour: time 08:00..18:30
    slot fee: money GBP
    slot file: pattern "[A-Z]{2}-[0-9]{5}"
    slot home: address
    subtask visit
      collect animal, age, weight, day, hour, fee, file, home
"""
AT_THE_SURGERY = """
    animal :: two cats -> animal=cat
    animal :: a cat, she's 14 and off her food -> age=14 animal=cat
    animal :: definitely not a dog -> not animal=dog
    animal :: any animal but a dog -> not animal=dog
    age :: one, maybe two -> age=1|age=2
    weight :: its 20 each way -> weight=20.0
    home :: from 3 Ash Grove to 18 Kings Road -> home=3 Ash Grove|home=18 Kings Road
    age :: about 7 or 8 -> age=7|age=8
    day :: definitely not Friday -> not day=06-11
    day :: Black Friday -> invalid day
    fee :: 120 including tax -> fee=120.00
    file :: its on the card, AB-12345 -> file=AB-12345
    file :: ab12345 -> file=AB-12345
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(AT_THE_SURGERY))
def test_a_value_strays_to_no_other_slot(asking, line, heard):
    assert hear(SURGERY, line, asking) == heard


@pytest.mark.parametrize(
    ("line", "heard"), [("I finish at 5 so 5.30", "hour=17:30"), ("between 2 and 3", "hour=14:00|hour=15:00")]
)
def test_a_second_answer_overwrites_no_other_slot(line, heard):
    assert hear(SURGERY, line, "hour", held={"age": 5, "weight": 20.0, "fee": 30}) == heard


def test_a_bare_number_out_of_turn_replaces_none_unasked():
    heard = understand(SURGERY, "I'm 34", "home", held={"weight": 20.0}, slots=frozenset(["weight"]))
    assert not heard.values
    assert heard.ambiguities[0].options == (("weight", 34),)


def test_a_spoken_sum_is_in_hundreds_where_cents_cannot_be_meant():
    source = "slot sum: money GBP {}..1000\nsubtask all\n  collect sum\n"
    assert [hear(source.format(low), "two fifty", "sum") for low in (1, 50)] == ["sum=2.50", "sum=250.00"]
