import pytest

import dlgkit
from scripted import CROSSING, SATURDAY, THURSDAY

CAKE = """
    slot flavour: lemon | coffee
      allow any
    slot slices: number 1..9
      ask "How many slices?", "Just a number, please."
    subtask cake
      collect flavour, slices
"""


def test_a_bare_no_leads_to_the_one_value_that_changes(ferry, booked):
    ferry.say(CROSSING).at_go_ahead().say("no")
    assert ferry.kind == "change"
    ferry.say("the day").answer("day", "Saturday").go_ahead()
    assert booked == [("Oban", "Mull", SATURDAY, 2)]


def test_nothing_to_change_leads_back_to_the_go_ahead(ferry, booked):
    ferry.say(CROSSING).at_go_ahead().say("no", "nothing")
    assert (ferry.kind, booked) == ("go_ahead", [])


def test_no_after_no_does_not_go_on_for_ever(ferry):
    with pytest.raises(dlgkit.ConversationOver):
        ferry.say(CROSSING).at_go_ahead().say(*["no", "nothing"] * 7)
    assert ferry.chat.status == "failed"


@pytest.mark.parametrize("line", ["no", "no thanks", "nothing, I don't want it"])
def test_a_second_refusal_gives_up_the_task(ferry, booked, line):
    ferry.say(CROSSING).at_go_ahead().say("no", line)
    assert (ferry.chat.status, booked) == ("cancelled", [])


def test_never_mind_beside_a_new_value_takes_back_only_the_old_one(ferry):
    ferry.say(CROSSING).at_go_ahead().say("never mind, I'll go to Skye")
    assert (ferry.chat.status, ferry.values["destination"]) == ("open", "Skye")
    assert ferry.say("never mind, I'll do it on Saturday").chat.status == "cancelled"


def test_a_change_of_mind_is_asked_about(ferry):
    assert ferry.say("from Oban to Mull").settle().say("I've changed my mind").kind == "change"


def test_changing_one_value_after_another_is_not_going_in_circles(ferry):
    ferry.say(CROSSING)
    for day in range(12, 20):
        ferry.at_go_ahead().say("no", f"March {day}")
    assert ferry.go_ahead().chat.status == "done"


def test_cancelling_calls_nothing(ferry, booked):
    ferry.say(CROSSING, "never mind")
    assert (ferry.chat.status, booked) == ("cancelled", [])


def test_nothing_is_heard_after_the_end(ferry):
    with pytest.raises(dlgkit.ConversationOver):
        ferry.say("cancel", "hello")


def test_starting_over_forgets_the_values(ferry):
    assert ferry.say(CROSSING, "start over").values == {}
    assert ferry.is_asked("origin")


def test_repeat_says_the_same_and_keeps_the_question(ferry, booked):
    ferry.say(CROSSING).at_go_ahead().say("say that again")
    assert ferry.replies[-1] == ferry.replies[-2]
    ferry.say("yes")
    assert len(booked) == 1


def test_help_lists_the_answers_and_is_no_failure(ferry):
    ferry.say("from Oban").settle().say("zxqv", *["help"] * 5)
    assert "Ullapool" in ferry.last
    assert ferry.answer("destination", "Skye").values == {"origin": "Oban", "destination": "Skye"}


@pytest.mark.parametrize("line", ["hello", "thanks", "hold on"])
def test_pleasantries_are_no_failures(ferry, line):
    assert ferry.say(*[line] * 4).is_asked("origin")


def test_each_failure_brings_more_help_until_patience_ends(ferry):
    first, second = ferry.say("zxqv").last, ferry.say("zxqv").last
    assert "Oban" in first
    assert "start over" in second
    assert "start over" not in first
    assert ferry.say("zxqv").chat.status == "failed"


def test_progress_restores_patience(ferry):
    assert ferry.say("zxqv", "zxqv", "from Oban", "zxqv", "zxqv").chat.status == "open"


def test_the_authors_later_wording_replaces_the_apology(ring):
    cake = ring(CAKE).answer("flavour", "lemon").answer("slices", "zxqv")
    assert cake.last.endswith("Just a number, please.")
    assert "Sorry" not in cake.last


def test_only_an_optional_slot_can_be_skipped(ring):
    cake = ring(CAKE).answer("flavour", "skip").answer("slices", "skip")
    assert cake.values == {"flavour": dlgkit.ANY}
    assert "I need that" in cake.last


def test_a_line_past_the_limit_changes_nothing(ferry):
    before = ferry.say("from Oban").chat.dump()
    with pytest.raises(dlgkit.LineTooLong, match="10,000"):
        ferry.chat.send("x" * (dlgkit.MAX_LINE + 1))
    assert ferry.chat.dump() == before


@pytest.mark.parametrize("line", ["I don't know", "hmm, no idea", "whichever", "I don't mind", "no"])
def test_a_user_who_gives_no_value_is_told_that_one_is_needed(ferry, line):
    assert ferry.say(line).last.startswith("Sorry, I need that to go on.")
    assert "Ullapool" in ferry.last
    assert ferry.say(line, line).chat.status == "failed"


def test_a_doubt_among_unknown_words_is_still_not_understood(ferry):
    assert "didn't understand" in ferry.say("maybe the zeppelin").last


def test_ok_after_an_aside_is_no_failure_but_only_once(ferry):
    assert ferry.say("hold on", "ok").chat.outcome == "aside"
    assert ferry.say("ok").chat.outcome == "not_understood"


def test_a_hint_takes_the_place_of_a_styles_example(ring):
    source = 'slot guest: name\n  cue "under"\nsubtask table\n  collect guest\n    compete guided\n'
    caller = ring(source)
    assert caller.last.count("Kim Lee") == caller.say("12 34").last.count("Kim Lee") == 1


def test_not_knowing_leaves_a_slot_open_if_it_may_be(ring):
    assert ring(CAKE).answer("flavour", "I don't know").values == {"flavour": dlgkit.ANY}


def test_the_user_can_hear_what_the_bot_has_so_far(ferry):
    ferry.say("from Oban to Mull").settle().say("what have you got so far?")
    assert ferry.last.startswith("So far I have: from Oban, to Mull.")
    assert ferry.chat.outcome == "aside"


@pytest.mark.parametrize(
    "line", ["what day did I say?", "hang on, which day was it again?", "did I say the day was Friday?"]
)
def test_the_user_can_ask_what_they_said(ferry, line):
    ferry.say("from Oban, tomorrow").settle().say(line)
    assert "Thursday 11 March" in ferry.last
    assert (ferry.chat.outcome, ferry.values["day"]) == ("aside", THURSDAY)


def test_a_value_in_a_question_about_what_was_said_is_not_taken(ferry):
    ferry.say("from Oban").settle().say("did I say Mull? I meant Barra")
    assert ferry.values == {"origin": "Oban"}


def test_the_user_can_ask_for_the_values_of_a_list(ring):
    caller = ring(CAKE).say("what kinds of flavour do you have?")
    assert (caller.chat.outcome, "lemon or coffee" in caller.last) == ("aside", True)
    assert caller.say("lemon").settle().say("which flavours are there?").last.startswith("We have lemon and")


def test_a_list_that_may_never_be_asked_for_is_not_named(ring):
    source = CAKE + "      collect discount when slices > 8\n    slot discount: staff | friend\n"
    assert "staff" not in ring(source).say("which discounts are there?").last


@pytest.mark.parametrize("line", ["go back", "oops, undo that", "sorry, I made a mistake"])
def test_going_back_asks_again_for_the_last_value(ferry, line):
    ferry.answer("origin", "Oban").answer("destination", "Mull").settle().say(line)
    assert (ferry.chat.reply.asking, ferry.values) == (("destination",), {"origin": "Oban"})


def test_going_back_from_a_go_ahead_calls_nothing(ferry, booked):
    ferry.say(CROSSING).at_go_ahead().say("go back")
    assert (ferry.kind, booked) == ("change", [])


@pytest.mark.parametrize("line", ["don't go back", "I'm back", "what was the previous question?"])
def test_a_user_who_is_not_going_back_keeps_their_values(ferry, line):
    assert ferry.answer("origin", "Oban").settle().say(line).values == {"origin": "Oban"}


@pytest.mark.parametrize("line", ["no sorry, I meant yes", "no it's all correct"])
def test_a_no_that_takes_back_a_refusal_keeps_the_task(ferry, line):
    assert ferry.say(CROSSING).at_go_ahead().say("no", line).kind == "go_ahead"


def test_a_question_that_do_you_mean_put_off_can_still_be_answered(ferry):
    ferry.say("from Oban to Mull tomorrow")
    assert ferry.is_asked("tickets")
    assert ferry.say("to Skye or Lewis").kind == "meaning"
    assert ferry.say("a couple").values["tickets"] == 2


def test_what_was_set_is_not_in_a_recap(ring):
    source = """
        slot contact: email
        slot slices: number 1..9
        slot day: date
        subtask cake
          look customer
          set contact to customer.email
          collect contact, slices
          collect day
    """
    caller = ring(source, customer=lambda: {"email": "kim@example.com"}).say("3").settle()
    assert caller.say("what have you got so far?").last.startswith("So far I have: 3 slices.")
