"""A yes is for what the user saw, a secret goes nowhere, and the bot says only what it knows."""

import html
import json
from urllib.parse import quote_plus

import pytest

import dlgkit
from scripted import NOW, Caller, load, without_ids

PAYMENT = """
    patience 9
    slot amount: number 1..5000
    slot speed: slow | fast
      default slow
    slot pin: pattern "[0-9]{4}"
      secret
    slot note: text
    subtask payment
      on "send"
      collect amount, speed
      confirm "Send {amount}, {speed}?"
      collect pin
      call pay
      collect note
      say "Noted {note}."
"""
EDITS = [("default slow", "default fast"), ("Send {amount}", "Donate {amount}"), ("call pay", "call charge")]


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("agreed", [False, True], ids=["before the yes", "after it"])
def test_no_yes_outlives_an_edit(tmp_path, booked, edit, agreed):
    hooks = {"pay": lambda: booked.append(1), "charge": lambda: booked.append(2)}
    caller = Caller(load(tmp_path, PAYMENT, **hooks)).say("send 40").at_go_ahead().say(*["yes"] * agreed)
    chat = load(tmp_path, PAYMENT.replace(*edit), **hooks).resume(caller.chat.dump(), now=NOW)
    reply = chat.send("2468" if agreed else "yes")
    assert booked == []
    assert reply.kind == "go_ahead" or chat.restarted


def test_a_yes_outlives_a_comment(tmp_path):
    dump = Caller(load(tmp_path, PAYMENT, pay=lambda: None)).say("send 40").at_go_ahead().chat.dump()
    assert (
        load(tmp_path, "    # Ours.\n" + PAYMENT, pay=lambda: None).resume(dump, now=NOW).send("yes").secret
    )


def test_a_key_is_the_same_just_for_a_retry(tmp_path):
    keys, checkpoints = [], []

    def pay(key, pin):
        keys.append(key)
        if pin == "0000":
            raise dlgkit.Refuse("Wrong PIN.", "pin")
        raise TimeoutError

    caller = Caller(load(tmp_path, PAYMENT, pay=pay), saving=True).say("send 40").go_ahead()
    caller.chat.send("2468", before_call=checkpoints.append)
    assert keys[0] in checkpoints[0]
    caller.say("yes", "0000", "2468")
    caller.say("no, 50").go_ahead().say("2468")
    caller.say("no, 40").go_ahead().say("2468")
    assert [key == keys[0] for key in keys] == [True, True, True, False, True]


@pytest.mark.parametrize("pay", [lambda: False, lambda: 1 / 0])
def test_a_call_that_failed_may_have_acted(tmp_path, pay):
    caller = Caller(load(tmp_path, PAYMENT, pay=pay)).say("send 40").go_ahead().say("2468")
    assert ("can't tell whether" in caller.last, caller.kind) == (True, "go_ahead")
    assert "may have gone through" in caller.say("cancel").last


@pytest.mark.parametrize(
    "lines",
    [
        ["send 40, my pin is 2468"],
        ["send 40 and the PIN: 24 68"],
        ["send 40, 2468 is my pin"],
        ["send", "40 or 2468"],
        ["send 40", "2468"],
        ["send 40", "yes 2468"],
    ],
    ids=" / ".join,
)
def test_a_secret_given_early_is_not_taken_for_another_value(ring, booked, lines):
    caller = ring(PAYMENT, pay=lambda: booked.append(1)).say(*lines)
    assert "2468" not in " ".join(caller.replies) + without_ids(caller.chat.dump())
    assert "only when I ask" in caller.last
    assert (caller.values["amount"], booked) == (40, [])


@pytest.mark.parametrize("lines", [["send 1500"], ["send", "1500"], ["send 40", "no, make it 1500"]])
def test_a_value_that_only_has_a_secrets_shape_is_taken(ring, lines):
    assert ring(PAYMENT, pay=lambda: None).say(*lines).values["amount"] == 1500


def test_a_secret_typed_twice_answers_nothing(ring):
    caller = ring(PAYMENT, pay=lambda: None).say("send 40").go_ahead().say("2468", "2468")
    assert "2468" not in " ".join(caller.replies) + without_ids(caller.chat.dump())
    assert caller.is_asked("note")


def test_a_note_does_not_keep_a_secret(tmp_path):
    caller = Caller(load(tmp_path, PAYMENT, pay=lambda: None)).say("send 40").go_ahead().say("2468", "help")
    assert "2468" not in " ".join(caller.answer("note", "I used 2468 today").settle().replies)


@pytest.mark.parametrize(
    ("secret", "spell"),
    [
        ("0731", int),
        *((r"p&ss 'w\örd\"", it) for it in (quote_plus, repr, json.dumps, html.escape, str.encode)),
    ],
)
@pytest.mark.parametrize("error", [OSError, dlgkit.Refuse])
def test_no_spelling_of_a_secret_is_said_or_logged(tmp_path, caplog, secret, spell, error):
    def check(password):
        raise error(f"<<{spell(password)}>>")

    source = "slot password: text\n  secret\nsubtask all\n  collect password\n  call check without asking\n"
    shown = Caller(load(tmp_path, source, check=check)).say(secret).last + caplog.text
    assert shown.rpartition("<<")[2].partition(">>")[0].strip("b'\"") == "••••"


STAFF = """
    table staff: "staff.csv"
    {tell}
    slot code: pattern "[0-9]{{4}}"
      secret
    slot person: row of staff
      label "{{person.name}}"
    subtask all
      collect code
      query staff by code
      offer person
      call hire
"""


@pytest.fixture
def staff(tmp_path):
    (tmp_path / "staff.csv").write_text("code,name,rate,salary\n2468,Kim,15,31000\n2468,Rui,18,34000\n")


@pytest.mark.usefixtures("staff")
def test_a_query_by_a_secret_keeps_it_nowhere(ring, booked):
    caller = ring(STAFF.format(tell=""), hire=lambda person: booked.append(person)).say("9753", "2468")
    assert "2468" not in without_ids(caller.chat.dump())
    caller.say("Rui").go_ahead()
    assert not any(code in " ".join(caller.replies) for code in ("9753", "2468"))
    assert booked == [{"name": "Rui", "rate": "18", "salary": "34000"}]


@pytest.mark.usefixtures("staff")
@pytest.mark.parametrize(("tell", "rate_told"), [("", False), ("  tell rate", True)])
def test_only_the_columns_under_tell_are_told(ring, tell, rate_told):
    caller = ring(STAFF.format(tell=tell), hire=lambda: None).say("2468")
    said = " ".join(caller.say("what's the rate?", "what's the salary?", "tell me more about Kim").replies)
    assert ("15" in said, "31000" in said) == (rate_told, False)


BOOKINGS = """
    slot reference: pattern "T[0-9]{3}"
    subtask cancellation
      on "cancel my booking"
      collect reference
      CONFIRM
      call withdraw
    subtask tour
      on "take the bus stop tour"
      confirm "Book the bus stop tour?"
      call withdraw
    subtask person
      on "speak to a person"
      hand over
    subtask seats
      on "choose seats"
      collect row
      say "Seated."
    slot row: front | rear
"""


@pytest.fixture(params=["", 'confirm "Shall I cancel {reference}?"'], ids=["built in", "written"])
def cancelling(request, ring, booked):
    caller = ring(BOOKINGS.replace("CONFIRM", request.param), withdraw=lambda: booked.append(1))
    return caller.say("cancel my booking T100").at_go_ahead()


@pytest.mark.parametrize("line", ["yes, cancel it", "yes cancel", "yes, cancel my booking"])
def test_a_yes_may_repeat_the_verb_of_a_task_that_cancels(cancelling, booked, line):
    cancelling.say(line)
    assert booked == [1]


def test_that_verb_alone_neither_agrees_nor_drops_the_task(cancelling, booked):
    assert "plain yes or no" in cancelling.say("cancel it").last
    assert "dropped" in cancelling.say("never mind").last
    assert booked == []


def test_a_stop_that_is_a_noun_is_not_the_tasks_verb(ring, booked):
    caller = ring(BOOKINGS.replace("CONFIRM", ""), withdraw=lambda: booked.append(1))
    caller.say("take the bus stop tour").at_go_ahead().say("ok stop")
    assert booked == []


def test_a_yes_beside_another_request_comes_back_to_the_go_ahead(cancelling, booked):
    cancelling.say("yes, and I also want to choose seats").answer("row", "front")
    assert (cancelling.settle().kind, booked) == ("go_ahead", [])


def test_a_hand_over_waits_for_a_go_ahead_that_was_all_but_given(cancelling, booked):
    assert cancelling.say("yes, then I want to speak to a person").kind == "go_ahead"
    assert (cancelling.say("yes").chat.status, booked) == ("handed_over", [1])


@pytest.mark.parametrize("line", ["yeah I suppose", "I guess so"])
def test_a_doubtful_yes_is_asked_again(cancelling, booked, line):
    assert "plain yes or no" in cancelling.say(line).last
    assert (cancelling.kind, booked) == ("go_ahead", [])


@pytest.mark.parametrize(
    "line", ["that's wrong", "no I said T200", "no, undo that", "no don't send it", "what have you done"]
)
def test_a_complaint_after_a_call_is_no_farewell(cancelling, line):
    assert cancelling.say("yes", line).chat.status == "open"


def test_each_retry_says_that_the_first_try_may_have_gone_through(ring):
    caller = ring(BOOKINGS.replace("CONFIRM", ""), withdraw=lambda: 1 / 0).say("cancel my booking T100")
    assert "may have gone through" in caller.go_ahead().say("did it work?").last


def test_a_refused_secret_can_be_corrected(ring, booked):
    def pay(pin):
        if pin != "2468":
            raise dlgkit.Refuse("Wrong PIN.", "pin")
        booked.append(1)

    ring(PAYMENT, pay=pay).say("send 40").go_ahead().say("sorry, 2468")
    assert booked == []
    ring(PAYMENT, pay=pay).say("send 40").go_ahead().say("1111", "sorry, 2468")
    assert booked == [1]


@pytest.mark.parametrize(
    "line", ["ok, cancel", "no change thanks", "it's fine as it is", "yes, scrap it", "yes, and take it off"]
)
def test_what_may_turn_down_a_cancellation_is_no_yes(cancelling, booked, line):
    assert (cancelling.say(line).kind, booked) == ("go_ahead", [])


def test_a_yes_may_repeat_a_verb_that_is_also_a_command(ring, booked):
    source = 'subtask box\n  confirm "Shall I skip your next box?"\n  call skip\n'
    ring(source, skip=lambda: booked.append(1)).say("yes, skip it")
    assert booked == [1]


@pytest.mark.parametrize("line", ["never mind", "thanks, bye"])
def test_a_user_who_leaves_hears_what_was_not_done(cancelling, line):
    assert "I haven't gone ahead with “cancel my booking”." in cancelling.say(line).last


def test_a_bare_cancel_between_tasks_offers_the_task_that_cancels(ring):
    caller = ring(BOOKINGS.replace("CONFIRM", ""), withdraw=lambda: None)
    assert caller.say("never mind").kind != "which_task"
    assert caller.say("I want to cancel", "yes").is_asked("reference")


def test_a_question_about_a_hand_over_does_not_start_it(ring):
    source = BOOKINGS.replace("CONFIRM", "").replace('"speak to a person"', '"emergency"')
    assert ring(source, withdraw=lambda: None).say("what counts as an emergency?").chat.status == "open"


@pytest.mark.parametrize("line", ["actually keep my money", "£400", "fast"])
def test_other_talk_in_place_of_a_secret_voids_the_yes(ring, booked, line):
    ring(PAYMENT, pay=lambda: booked.append(1)).say("send 40").go_ahead().say(line, "2468")
    assert booked == []


def test_a_secret_is_still_expected_after_other_talk(tmp_path, booked):
    caller = Caller(load(tmp_path, PAYMENT, pay=lambda amount, pin: booked.append((amount, pin))))
    caller.say("send 40").go_ahead().say("let me find it", "oops", "it's 2468")
    assert "2468" not in without_ids(caller.chat.dump())
    assert caller.last == "Send 40, slow?"
    caller.say("yes")
    assert booked == [(40, "2468")]


@pytest.mark.parametrize("line", ["ok, cancel that", "yes, cancel that"])
@pytest.mark.parametrize(
    "prompt", ["You can cancel later. Shall I buy it?", "Shall I buy it, or do you want to cancel?"]
)
def test_a_cancel_that_the_question_only_mentions_agrees_to_nothing(ring, booked, prompt, line):
    source = f'subtask ticket\n  confirm "{prompt}"\n  call buy\n'
    ring(source, buy=lambda: booked.append(1)).say(line)
    assert booked == []


def test_asking_for_time_at_a_go_ahead_is_no_failure(cancelling):
    assert cancelling.say("let me check").chat.outcome == "aside"


def test_a_second_no_that_says_more_is_a_farewell(cancelling):
    assert cancelling.say("yes", "no, toodles", "no, toodles").chat.status == "done"
