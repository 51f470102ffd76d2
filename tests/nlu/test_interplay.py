"""Lines for bots with many types of slot, where one value's words could be taken for another's."""

import datetime as dt

import pytest

from dlgkit.nlu.parse_state import HIGH
from nlu.bots import COMBOIO, cases, hear, understand

HIRE = """
    region GB
    type depot: Leeds | York | Bath
    slot size: small | van
    slot pickup: depot
      cue "pick up"
    slot dropoff: depot
      cue "drop off"
    slot day: date
    slot hour: time
    slot days: number 1..30
      cue "_ days"
    slot age: number 18..90
    slot insurance: yesno
    slot driver: name
    slot address: address
    slot mobile: phone
    slot email: email
    subtask hire
      collect size, pickup, dropoff, day, hour, days, age, insurance, driver, address, mobile, email
"""
HELD = {
    "size": "small",
    "pickup": "Leeds",
    "dropoff": "York",
    "day": dt.date(2027, 6, 18),
    "hour": dt.time(10),
    "driver": "Kim Lee",
    "address": "4 Mill Lane, Ely",
}
VET = """
    slot pet: name
      label "pet's name"
    slot owner: name
    slot weight: number 0.1..90.0
      cue "_ kg"
    slot policy: pattern "[A-Z]{2}[0-9]{6}"
    slot police: yesno
    subtask visit
      collect pet, owner, weight, policy, police
"""
PARTY = """
    slot people: number 1..40
      cue "_ people"
    slot born: date past
    slot budget: money GBP
    subtask party
      collect people, born, budget
"""

IN_PASSING = """
    on 3 july, 2 adults -> day=07-03
    I'm 24 and want a van -> age=24 size=van
    pick up leeds drop off york -> dropoff=York pickup=Leeds
    I was late last monday ->
    it used to be a small, now a van -> size=van
    insurance :: we have our own insurance ->
    size :: 2 pm -> hour=14:00
    day :: friday gone -> invalid day
    day :: friday, in july -> invalid day
    day :: friday, in june -> day=06-11
    day :: the 15th 2028 -> invalid day
    day :: friday the week after -> invalid day
    hour :: in 2 or 3 hours -> invalid hour
    mobile :: my old one was 07400 123456 ->
    mobile :: it was 07400 123456 but now it's 07400 654321 -> mobile=+447400654321
    mobile :: 07400 123456 but ending in 7 -> invalid mobile
    email :: kim,lee@example.org -> invalid email
    email :: kim@example.co .uk -> invalid email
    email :: kim dot lee@example.org -> email=kim.lee@example.org
    email :: kim@example.org.Thanks -> email=kim@example.org
    address :: same place ->
    address :: I used to live at 4 mill lane ->
    address :: we're at 8 may street -> address=8 may street
    address :: 3 abbey gardens hove we get the keys soon -> address=3 abbey gardens hove
    address :: 30 bridge st since 2019 -> address=30 bridge st
    address :: 5 queens drive about 40 miles away -> address=5 queens drive
    driver :: it's for my daughter emily -> driver=emily
    driver :: its me chris obi -> driver=chris obi
    driver :: omar aziz hes 30 -> age=30 driver=omar aziz
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(IN_PASSING))
def test_each_value_keeps_to_its_own_words(asking, line, heard):
    assert hear(HIRE, line, asking) == heard


AT_A_READ_BACK = """
    july not june -> no day=07-18 not day=06-18
    no, pm -> no hour=22:00
    no, in the evening -> no hour=22:00
    no I am not -> no
    no may I change it -> no
    hull not ely -> no address=4 Mill Lane, hull
    its mill road not lane -> no address=4 Mill road, Ely
    not 4, 14 -> no address=14 Mill Lane, Ely
    kim lee jones -> no driver=kim lee jones
    yes see you friday -> yes day=06-18
    no, friday -> no day=06-11
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(AT_A_READ_BACK))
def test_a_part_is_corrected_and_the_rest_kept(_, line, heard):
    assert hear(HIRE, line, reading=HELD) == heard


@pytest.mark.parametrize(
    ("line", "context", "doubted"),
    [
        ("07400 123456 I'm at work till friday", {"asking": "mobile", "held": HELD}, "day"),
        ("yes I rang them at 11", {"asking": "insurance", "held": HELD}, "hour"),
        ("yes I hired a van last time", {"reading": HELD}, "size"),
    ],
)
def test_a_remark_replaces_no_value_unasked(line, context, doubted):
    heard = understand(HIRE, line, **context)
    assert doubted not in heard.values
    assert [slot for each in heard.ambiguities for slot, _ in each.options] == [doubted]
    assert heard.hedged or not heard.answer


@pytest.mark.parametrize("rest", ["and make it saturday", "saturday please", "can we come on saturday"])
def test_a_request_after_an_answer_does_replace_one(rest):
    assert hear(HIRE, f"07400 123456 {rest}", "mobile", held=HELD) == "day=06-12 mobile=+447400123456"


def test_a_surname_may_be_a_value_of_a_list_that_is_settled():
    assert (
        hear(HIRE, "sarah york", "driver", held={"pickup": "Leeds", "dropoff": "York"}) == "driver=sarah york"
    )


def test_values_placed_by_their_order_among_unknown_words_are_unsure():
    heard = understand(HIRE, "I live in bath but I'll fetch it at york", "pickup")
    assert max(heard.confidence.values()) < HIGH


ANOTHERS = """
    pet :: poppy, I'm claire -> owner=claire pet=poppy
    my name is anna reed -> owner=anna reed
    policy ab123456 -> policy=AB123456
    weight :: half a kg -> weight=0.5
    weight :: 3 kilos and a half -> weight=3.5
    weight :: was 20 now 18 -> weight=18.0
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(ANOTHERS))
def test_slots_that_are_alike(asking, line, heard):
    assert hear(VET, line, asking) == heard


def test_my_surname_is_the_speakers():
    assert hear(VET, "my surname is leigh", held={"pet": "Rex", "owner": "Kim Lee"}) == "owner=Kim leigh"


CHANGED_LATER = """
    people :: four, not including me -> invalid people
    people :: 5 apart from me -> invalid people
    people :: 10 including me -> people=10
    people :: there were 6 but two dropped out -> invalid people
    people :: it was 5, now one more -> invalid people
    people :: 2 families -> invalid people
    born :: 3 may in 1985 -> invalid born
    born :: twelve oh three nineteen eighty five -> invalid born
    budget :: 600 tops -> budget=600.00
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(CHANGED_LATER))
def test_a_value_that_later_words_change_is_withheld(asking, line, heard):
    assert hear(PARTY, line, asking) == heard


def test_a_doubted_answer_does_not_give_way_to_a_later_number():
    assert not understand(PARTY, "220 each and there were two", "budget", slots=frozenset({"budget"})).values


def test_a_cued_value_in_a_remark_is_unsure():
    heard = understand(HIRE, "yes I once hired for 5 days", reading={"days": 3})
    assert heard.confidence["days"] < HIGH


def test_in_portuguese():
    assert hear(COMBOIO, "4 sem contar comigo", "lugares") == "invalid lugares"
    assert hear(COMBOIO, "não, julho", reading={"dia": HELD["day"]}) == "no dia=07-18"
