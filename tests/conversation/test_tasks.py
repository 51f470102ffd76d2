import datetime as dt

import pytest

import dlgkit
from scripted import NOW, load

SALON = """
    slot treatment: haircut | manicure
      allow any
    slot clients: number 1..4
      cue "for", "_ people"
    slot hour: time 13:00..19:00
    slot name: text
      cue "my name is"
      keep
    slot voucher: pattern "V[0-9]{3}"
    subtask visit
      on "book", "appointment", "check"
      collect treatment, clients, hour, name
      say "See you, {name}."
    subtask redeem
      on "voucher", "check"
      collect voucher, name
      say "Valid for {name}."
    subtask address
      on "where are you"
      say "By the station."
"""
RESCUE = """
    subtask desk
      on "receptionist"
      on gave_up
      say "Putting you through."
      stop
"""


@pytest.fixture
def salon(ring):
    return ring(SALON)


def book_for_kim(salon):
    return salon.say("book a haircut for 2 at 3").answer("name", "Kim").settle()


def test_the_opening_says_what_can_be_asked_for(salon):
    assert salon.chat.reply.choices == ("book", "voucher", "where are you")
    assert "“voucher”" in salon.last


def test_an_opening_names_only_some_of_many_tasks(ring):
    desk = ring("".join(f'subtask desk{n}\n  on "desk {n}"\n  say "Here."\n' for n in range(12)))
    assert (desk.last.count("“"), len(desk.chat.reply.choices)) == (8, 12)


def test_the_line_that_starts_a_task_fills_it(salon):
    assert salon.say("an appointment for 3 people").values == {"clients": 3}


def test_a_value_given_up_front_is_held_to_its_range(salon):
    assert salon.say("book a manicure for 40").values == {"treatment": "manicure"}


def test_any_and_an_hour_that_the_range_settles(salon):
    salon.say("book for 2").answer("treatment", "I don't mind").answer("hour", "at 4")
    assert (salon.values["treatment"], salon.values["hour"]) == (dlgkit.ANY, dt.time(16))


def test_a_digression_comes_back_to_the_question(salon):
    salon.say("book a haircut", "where are you?")
    assert "By the station." in salon.last
    assert salon.answer("clients", "2").values == {"treatment": "haircut", "clients": 2}


def test_an_interrupting_task_sees_none_of_the_others_values(salon):
    assert salon.say("book a haircut", "I have a voucher").values == {}
    assert salon.say("cancel").values == {"treatment": "haircut"}


def test_only_kept_values_outlive_their_task(salon):
    assert "See you, Kim." in book_for_kim(salon).last
    assert (salon.chat.status, salon.values) == ("open", {"name": "Kim"})
    assert "Valid for Kim." in salon.say("voucher V123").settle().last


def test_a_kept_value_changed_by_an_interruption_is_changed_on_return(salon):
    salon.say("book a haircut, my name is Kim", "voucher V123, my name is Lou").settle()
    assert salon.values == {"treatment": "haircut", "name": "Lou"}


def test_a_tie_is_asked_about(salon):
    assert salon.say("check").kind == "which_task"
    assert salon.say("voucher").is_asked("voucher")


def test_values_alone_start_nothing_until_the_user_agrees(salon):
    assert salon.say("a manicure").values == {}
    assert salon.say("yes").values == {"treatment": "manicure"}


def test_a_negated_phrase_starts_nothing(salon):
    assert salon.say("I don't want to book").chat.view().task is None


def test_no_to_anything_else_ends_the_conversation(salon):
    assert book_for_kim(salon).say("no thanks").chat.status == "done"


def test_leaving_in_mid_task_is_a_cancellation(salon):
    assert salon.say("book a haircut", "goodbye").chat.status == "cancelled"


def test_stop_ends_the_conversation(ring):
    assert ring(SALON + RESCUE).say("book", "the receptionist please").chat.status == "done"


def test_running_out_of_patience_hands_over(ring):
    salon = ring(SALON + RESCUE).say("book", "zxqv", "zxqv", "zxqv")
    assert salon.last.endswith("Putting you through.")
    assert salon.chat.status == "failed"


@pytest.mark.parametrize(("first", "values"), [("hi", {}), ("zxqv", {}), ("book for 2", {"clients": 2})])
def test_a_user_may_speak_before_the_opening(tmp_path, first, values):
    chat = load(tmp_path, SALON).start(now=NOW, first=first)
    assert chat.values == values
    assert chat.reply.text.startswith("Hello!")
    assert "Sorry" not in chat.reply.text
