import datetime as dt
import json
import re
from types import SimpleNamespace

import pytest

import dlgkit
from scripted import CROSSING, FERRY, NOW, Caller, load, without_ids

LOCKER = """
    slot door: number 1..99
      cue "door"
    slot code: pattern "[0-9]{4}"
      secret
    subtask collect_parcel
      collect door
      confirm "Open door {door}?"
      collect code
      call unlock
      say "It is open."
"""
TWO_STEPS = """
    slot plan: basic | premium
    slot months: number 1..12
      cue "_ months"
    subtask join
      collect plan
      call quote without asking
      say "It costs {quote.price}."
      collect months
      call subscribe
"""


@pytest.mark.parametrize(
    "line", ["that's wrong", "seagull", "maybe", "yes but not from Oban", "yes, to Skye"]
)
def test_only_a_plain_yes_is_a_go_ahead(ferry, booked, line):
    ferry.say(CROSSING).at_go_ahead().say(line)
    assert booked == []


def test_a_yes_with_more_to_it_is_asked_for_plainly(ferry, booked):
    ferry.say(CROSSING).at_go_ahead().say("yes, and bring the llama along")
    assert (ferry.kind, booked) == ("go_ahead", [])
    assert "plain yes" in ferry.last


def test_a_change_needs_a_new_go_ahead(ferry, booked):
    ferry.say(CROSSING).at_go_ahead().say("yes, but 3 tickets").at_go_ahead()
    assert (ferry.chat.reply.reading["tickets"], booked) == (3, [])


def test_a_go_ahead_reads_out_the_defaults_that_it_acts_on(ring):
    source = """
        slot cups: number
        slot milk: oat | soy
          default oat
        subtask tea
          collect cups, milk
          call brew
    """
    tea = ring(source, brew=lambda cups, milk: None).say("2").at_go_ahead()
    assert tea.chat.reply.reading == {"cups": 2, "milk": "oat"}


def test_a_hook_gets_what_it_names(tmp_path):
    got = []
    bot = load(tmp_path, FERRY, book=lambda tickets, user, now, tip=5: got.append((tickets, user, now, tip)))
    Caller(bot, user="kim").say(CROSSING).go_ahead()
    assert got == [(2, "kim", NOW, 5)]


def test_a_refusal_has_its_slots_asked_again(ring, booked):
    def book(tickets):
        if tickets > 1:
            raise dlgkit.Refuse("One {seat} left.", "tickets")
        booked.append(tickets)

    ferry = ring(FERRY, book=book).say(CROSSING).go_ahead()
    assert "One {seat} left." in ferry.last
    ferry.answer("tickets", "1").go_ahead()
    assert booked == [1]


def test_a_refused_call_without_asking_still_does_not_ask(ring):
    def quote(plan):
        if plan == "basic":
            raise dlgkit.Refuse("That one has ended.", "plan")
        return {"price": 9}

    plans = ring(TWO_STEPS, quote=quote, subscribe=lambda: None).say("basic").answer("plan", "premium")
    assert "It costs 9." in plans.settle().last


@pytest.mark.parametrize(("line", "calls"), [("yes", 1), ("premium", 0), ("yes, and bring the llama", 0)])
def test_only_a_yes_to_a_read_back_stands_in_for_the_go_ahead(ring, booked, line, calls):
    source = "slot plan: basic | premium\nsubtask join\n  collect plan\n    until confirmed\n  call join\n"
    ring(source, join=lambda: booked.append("joined")).say("premium", line)
    assert len(booked) == calls


def test_a_refusal_with_no_slots_ends_the_task(ring):
    def book():
        raise dlgkit.Refuse("No sailings.")

    ferry = ring(FERRY, book=book).say(CROSSING).go_ahead()
    assert (ferry.last, ferry.chat.status) == ("No sailings.", "failed")


def test_a_failure_is_told_to_each_side_and_needs_a_new_yes(ring, booked, caplog):
    def book():
        booked.append("tried")
        raise OSError("db-7 is down")

    ferry = ring(FERRY, book=book).say(CROSSING).go_ahead()
    assert (booked, ferry.kind, ferry.values["origin"]) == (["tried"], "go_ahead", "Oban")
    assert "went wrong" in ferry.last
    assert "db-7" not in ferry.last
    assert "db-7 is down" in caplog.text
    assert re.findall(r'File ".*", line \d+, in (\w+)', caplog.text) == ["book"]


def test_a_call_without_asking_is_not_retried_without_asking(ring, booked):
    plans = ring(TWO_STEPS, quote=lambda: booked.append("tried") or 1 / 0, subscribe=lambda: None)
    plans.say("basic").at_go_ahead()
    assert booked == ["tried"]


def test_what_a_finished_call_acted_on_cannot_change(ring, booked):
    plans = ring(TWO_STEPS, quote=lambda plan: booked.append(plan) or {"price": 7}, subscribe=lambda: None)
    assert "It costs 7." in plans.say("basic").settle().last
    assert "already acted on the plan" in plans.say("actually premium").last
    assert (plans.values["plan"], booked) == ("basic", ["basic"])


def test_a_secret_is_used_at_once_and_shown_nowhere(ring, booked):
    locker = ring(LOCKER, unlock=lambda door, code: booked.append((door, code))).say("12").go_ahead()
    assert locker.chat.reply.secret
    chat = locker.say("7531").chat
    assert booked == [(12, "7531")]
    everything = " ".join(locker.replies) + chat.dump() + json.dumps(chat.record) + repr(chat.view())
    assert "7531" not in without_ids(everything)


def test_a_wrong_secret_does_not_void_the_go_ahead(ring):
    def unlock(code):
        if code != "7531":
            raise dlgkit.Refuse("Wrong code.", "code")

    locker = ring(LOCKER, unlock=unlock).say("12").go_ahead().say("1111").answer("code", "7531")
    assert locker.last == "It is open."


def test_a_secret_typed_unasked_is_not_logged(ring):
    locker = ring(LOCKER, unlock=lambda: None).say("door 12, my code is 7531")
    assert "code" not in locker.values
    assert "7531" not in without_ids(json.dumps(locker.chat.record))


def test_a_secret_stays_out_of_a_traceback(ring, caplog):
    def unlock(code):
        raise ValueError(f"bad code {code}")

    ring(LOCKER, unlock=unlock).say("12").go_ahead().say("7531")
    assert "bad code ••••" in caplog.text
    assert "7531" not in caplog.text


def test_after_an_objection_the_go_ahead_comes_before_the_secret(ring, booked):
    locker = ring(LOCKER, unlock=lambda door: booked.append(door)).say("12").go_ahead()
    assert locker.say("no wait", "nothing").kind == "go_ahead"
    locker.say("yes", "7531")
    assert booked == [12]


def test_an_unsaved_secret_is_asked_for_again_when_a_call_needs_it(tmp_path, booked):
    source = LOCKER.replace("collect door", "collect code, door").replace("      collect code\n", "")
    locker = Caller(load(tmp_path, source, unlock=lambda code: booked.append(code)), saving=True)
    locker.answer("code", "7531").answer("door", "12").go_ahead().answer("code", "7531")
    assert booked == ["7531"]


@pytest.mark.parametrize("line", ["no", "no wait, door 21", "actually door 21"])
def test_an_objection_in_place_of_the_secret_takes_back_the_go_ahead(ring, booked, line):
    locker = ring(LOCKER, unlock=lambda door: booked.append(door)).say("12").go_ahead().say(line)
    assert locker.kind == "change"
    locker.say("door 21").go_ahead().answer("code", "7531")
    assert booked == [21]


def test_a_mistyped_secret_fills_nothing_and_leaves_the_go_ahead(ring, booked):
    ring(LOCKER, unlock=lambda door: booked.append(door)).say("12").go_ahead().say("75").answer(
        "code", "7531"
    )
    assert booked == [12]


def test_a_secret_that_a_hook_gives_back_goes_no_further(ring):
    def unlock(code):
        if code != "7531":
            raise dlgkit.Refuse(f"{code} is wrong.", "code")
        return {"request": {"code": code}}

    locker = ring(LOCKER, unlock=unlock).say("12").go_ahead().say("1111", "7531")
    assert "1111" not in " ".join(locker.replies)
    assert "7531" not in without_ids(locker.chat.dump()) + repr(locker.values)


def test_guessing_a_secret_wears_patience_out(ring):
    def unlock():
        raise dlgkit.Refuse("Wrong code.", "code")

    locker = ring(LOCKER, unlock=unlock).say("12").go_ahead()
    assert locker.say("1111", "2222").chat.status == "open"
    assert locker.say("3333").chat.status == "failed"


@pytest.mark.parametrize(("answer", "kind"), [("yes", "slot"), ("no", "nothing")])
def test_a_no_to_one_value_offers_to_change_it_or_drops_the_task(ring, answer, kind):
    locker = ring(LOCKER, unlock=lambda: None).say("12").at_go_ahead().say("no")
    assert locker.last == "Would you like to change the door?"
    assert locker.say(answer).kind == kind


def test_starting_over_says_that_a_finished_call_stands(ring):
    plans = ring(TWO_STEPS, quote=lambda: SimpleNamespace(price=7), subscribe=lambda: None)
    assert "It costs 7." in plans.say("basic").settle().last
    assert "still stands" in plans.say("start over").last


def test_a_date_that_has_passed_since_is_asked_again(ferry_bot, booked):
    dump = Caller(ferry_bot).say(CROSSING).at_go_ahead().chat.dump()
    reply = ferry_bot.resume(dump, now=NOW + dt.timedelta(days=5)).send("yes")
    assert (reply.asking, booked) == (("day",), [])


def book_lazily():
    yield


@pytest.mark.parametrize(
    ("hooks", "cause"),
    [
        ({}, "no such function"),
        ({"book": lambda seats: None}, "takes seats"),
        ({"book": book_lazily}, "generator"),
    ],
)
def test_a_hook_that_cannot_be_called_is_reported_before_anyone_talks(tmp_path, hooks, cause):
    with pytest.raises(dlgkit.HookError, match=cause):
        load(tmp_path, FERRY, **hooks).start()


def test_a_hooks_file_is_imported_only_to_converse_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "hooks.py").write_text("raise RuntimeError('imported')\n")
    bot = load(tmp_path, '    hooks "hooks.py"' + FERRY)
    assert bot.understand("from Oban").values == {"origin": "Oban"}
    with pytest.raises(dlgkit.HookError, match="imported"):
        bot.start()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bot.dlg", "hooks.py"]


TRANSFER = """
    slot amount: number 1..500
    slot pin: pattern "[0-9]{4}"
      secret
    slot contact: email
    subtask hours
      on "opening hours"
      say "Nine to five."
    subtask payment
      on "pay"
      collect amount
      confirm "Send {amount} pounds?"
      collect pin
      call pay
      say "Sent. Ask for Dr. {pay.clerk} if it is late."
      collect contact
      call mail
"""


@pytest.fixture
def transfer(ring, booked):
    def pay(amount, pin):
        if pin != "2468":
            raise dlgkit.Refuse("Wrong PIN.", "pin")
        booked.append(amount)

    return ring(TRANSFER, pay=pay, mail=lambda contact: None).say("pay", "50").go_ahead()


@pytest.mark.parametrize("tries", [[], ["1111"]])
@pytest.mark.parametrize("line", ["no", "no, wait", "hang on, that's wrong", "no, help", "no, opening hours"])
def test_an_objection_at_a_secrets_question_takes_back_the_go_ahead(transfer, booked, tries, line):
    if transfer.say(*tries, line).kind == "change":
        transfer.say("no")
    assert transfer.kind == "go_ahead"
    assert (transfer.say("2468").kind, booked) == ("go_ahead", [])


def test_asking_for_time_at_a_secrets_question_leaves_the_go_ahead(transfer, booked):
    transfer.say("hold on", "2468")
    assert booked == [50]


def test_a_missing_key_does_not_hide_that_the_call_went_through(transfer):
    assert transfer.say("2468").last.startswith("Sent. Sorry, I can't show you the details.")


def test_a_second_go_ahead_does_not_offer_the_first_call_again(transfer):
    transfer.say("2468").answer("contact", "kim@example.com").at_go_ahead()
    assert transfer.chat.reply.reading == {"contact": "kim@example.com"}
