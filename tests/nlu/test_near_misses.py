"""Pairs of utterances that differ in the one detail that a rule turns on."""

import datetime as dt

import pytest

from nlu.bots import BANK, COACH, FRIDAY, HOTEL, cases, hear, understand

READ_BACK = """
    that's not wrong ->
    is it wrong? ->
    it's wrong -> no
    nothing is right ->
    right? ->
    good Friday -> day=06-11
    that's right Friday -> yes day=06-11
    that coach is fine -> yes hedged
    that old slow coach is fine ->
    I do -> yes
    I do? ->
    I do so ->
    I do, somehow ->
    don't change it ->
    yes, thanks for the change -> yes
    ugh no -> no
    yes fine -> yes
    just fine -> yes
    Friday sounds fine -> yes day=06-11
    fine, that's all of it? -> yes hedged
    ok, you? -> yes hedged
    no, Monday doesn't work -> no not day=06-14
    the shop has no ->
    no, that's fine -> hedged
    fine, but it's wrong -> no
    yes, wait -> hedged /wait
    yes, if it rains -> hedged
    yes, actually Bob -> hedged
    actually Bob -> no
    yes, not Monday -> yes hedged not day=06-14
    yes, 20 seats -> yes hedged invalid seats
    yes, Leeds -> yes hedged origin=Leeds|destination=Leeds
    yes, whatever -> yes hedged
    yes, bye -> yes
    ok, bye -> yes hedged
    yes, how much is it? -> yes
    ok, how much is it? -> yes hedged
    yes, can you hurry? -> yes hedged
    yes, book the coach -> yes
    yes, book the coach cheaply -> yes hedged
    Friday or Monday -> day=06-11|day=06-14
    Sunday or Monday -> no day=06-13|day=06-14
    isn't it? ->
    I don't smoke cigars ->
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(READ_BACK))
def test_an_answer_to_a_read_back(asking, line, heard):
    assert hear(COACH, line, asking, reading={"day": FRIDAY}) == heard


TRIPS = """
    not Monday, not Monday -> not day=06-14
    Friday not possible -> not day=06-11
    Friday, wrong -> day=06-11
    not Monday and Tuesday -> not day=06-14+06-15
    not Monday and 3 seats -> seats=3 not day=06-14
    not Monday, or Tuesday -> day=06-15 not day=06-14
    not Monday maybe swimming or Tuesday -> day=06-15 not day=06-14
    I don't like crowded trains Friday -> day=06-11
    cancel Monday -> day=06-14
    change it ->
    line :: honestly my dear old sister and whoever -> line=any
    line :: no, goodbye -> no /goodbye
    so does it stop at Ely ->
    origin :: I Want The Tudor Ely -> origin=Ely
    line :: any colour -> line=any
    line :: my sister will tell you about any discounts ->
    line :: are any cheap ->
    thanks for today ->
    day :: thanks, today -> day=06-10
    thanks for tomorrow -> day=06-11
"""
STAYS = """
    put it under Smith -> name=Smith
    under 12 Mill Road -> name=12 Mill Road
    under 12, Smith ->
    under the ->
    put it under ->
    the note is short ->
    name :: put it under smith -> name=smith
    name :: Ana Silva! -> name=Ana Silva!
    breakfast :: I did? ->
    name :: Ana Yes -> name=Ana Yes
    name :: it's Ana Thanks -> name=Ana
    name :: it's Ana on Friday -> arrival=06-11 name=Ana
    name :: Ana on Friday -> name=Ana on Friday
    no cot and towels -> extras=towels not extras=cot
    cancel the cot -> not extras=cot
    breakfast: no -> breakfast=False
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(TRIPS))
def test_what_a_negation_or_a_question_covers(asking, line, heard):
    assert hear(COACH, line, asking) == heard


@pytest.mark.parametrize(("asking", "line", "heard"), cases(STAYS))
def test_where_a_name_or_a_list_ends(asking, line, heard):
    assert hear(HOTEL, line, asking) == heard


def test_a_small_cue_names_a_slot_only_when_it_is_the_whole_answer():
    held = {"origin": "Leeds", "hour": dt.time(9)}
    assert hear(COACH, "from", held=held, changing=True) == "change origin"
    assert hear(COACH, "from 10 am", held=held, changing=True) == "hour=10:00"


def test_the_value_named_as_wrong_is_not_given_again():
    heard = understand(COACH, "Friday", held={"day": FRIDAY}, changing=True)
    assert (heard.named, heard.values, heard.confidence) == (("day",), {}, {})


def test_an_utterance_leaves_only_a_few_things_to_settle():
    assert len(understand(COACH, "Leeds, Derby, Ely, " * 5).ambiguities) == 8


def test_a_secret_yes_or_no_takes_nothing_else():
    source = """
        slot smoker: yesno
          secret
        subtask health
          collect smoker
    """
    assert [hear(source, line, "smoker") for line in ("no", "hmm")] == ["smoker=False", "/wait"]


def test_a_secret_that_is_turned_down_is_not_taken():
    assert [hear(BANK, line, "pin") for line in ("1234", "not 1234")] == ["pin=1234", "no"]


def test_a_question_that_starts_a_task_gives_its_values():
    assert hear(BANK, "does it transfer from savings?") == "@transfer source=savings"


def test_the_authors_own_word_beats_its_synonym():
    source = """
        subtask chat
          on "talk"
          say "Hello."
        subtask lecture
          on "speak"
          say "Listen."
    """
    assert [hear(source, line) for line in ("talk", "speak")] == ["@chat", "@lecture"]


def test_an_initial_ends_no_sentence():
    assert hear(COACH, "does it stop at J.Ely") == ""
