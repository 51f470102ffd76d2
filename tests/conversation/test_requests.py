"""Tasks and questions asked for in the user's own words, and moving between them."""

import pytest

import dlgkit
from scripted import Caller, load

FAQ = """question,answer
How much is a late fine?,Twenty pence a day.
overdue charges,Twenty pence a day.
Is there a car park?,Behind the {old} mill.
Can I bring my dog?,Guide dogs only.
"""
LIBRARY = """
    faq "faq.csv"
    slot barcode: pattern "[0-9]{6}"
    slot room: attic | garden_room
    slot seats: number 1..9
      cue "_ seats"
    slot cause: lost | stolen
    slot urgent: yesno
    subtask renew
      on "renew a loan", "keep it longer", "extend the due date"
      collect barcode
        until filled
      say "Renewed {barcode}."
    subtask hire
      on "hire a room", "meeting space", "study room booking"
      collect room, seats
      call hire
      say "Hired."
    subtask new_card
      on "replace my card", "lost my card"
      collect cause
        until filled
      say "A new card is coming."
    subtask lock
      on "lock my account", "suspend borrowing"
      call lock without asking
      say "Locked."
    subtask password
      on "password reset"
      say "Link sent."
    subtask fault
      on "report a broken computer"
      collect urgent
      say "Reported."
    subtask librarian
      on "speak to a librarian"
      hand over
    subtask hours
      on "opening hours"
      say "Nine to five."
"""
GUESSED_RENEWAL = "could I extend my loan by a week"


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (folder / "faq.csv").write_text(FAQ)
    return load(folder, LIBRARY, hire=lambda: None, lock=lambda: None)


@pytest.fixture(params=[False, True], ids=["live", "saved"])
def user(bot, request):
    return Caller(bot, saving=request.param)


def asked(user):
    return user.chat.reply.asking


# Guesses


def test_a_guess_is_named_and_a_phrase_is_not(user):
    assert "“renew a loan”" in user.say(GUESSED_RENEWAL).last
    assert asked(user) == ("barcode",)
    assert "“" not in user.say("cancel", "I'd like to renew a loan").last


@pytest.mark.parametrize("line", ["no", "no, that's wrong", "that's not what I meant"])
def test_no_undoes_a_guess(user, line):
    assert user.say(GUESSED_RENEWAL, line).kind == "task"


def test_undoing_a_guess_returns_to_the_task_before(user):
    assert asked(user.say("replace my card", GUESSED_RENEWAL, "no")) == ("cause",)


def test_a_guess_stands_after_one_turn(user):
    assert asked(user.say(GUESSED_RENEWAL, "hold on", "no")) == ("barcode",)


def test_a_guess_is_corrected_in_one_line(user):
    user.say(GUESSED_RENEWAL, "no, replace my card", "stolen")
    assert "new card" in user.last
    assert user.kind == "anything_else"


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("I want my account locked", "lock my account"),
        ("librarian", "speak to a librarian"),
        ("the computer is broken", "report a broken computer"),
    ],
)
def test_it_asks_first_where_no_could_not_undo_the_guess(user, line, name):
    assert user.say(line).kind == "which_task"
    assert name in user.last
    assert (user.chat.calls, user.chat.status) == (0, "open")
    assert user.say("yes").kind != "which_task"


def test_another_recognisers_guess_is_held_to_the_same_rule(user):
    assert user.say(dlgkit.Understanding(tasks=("lock",), guessed=True)).kind == "which_task"
    assert "Locked." in user.say("yes").last


@pytest.mark.parametrize(
    "line",
    [
        "please don't lock my account",
        "don't ever permanently lock my account",
        "I don't want my account locked",
        "unlock my account",
        "cancel the room hire",
        "what is the capital of Peru",
    ],
)
def test_what_starts_nothing(user, line):
    assert user.say(line).kind in ("task", "anything_else", "which_task")
    assert user.chat.calls == 0


def test_a_task_that_is_not_wanted_does_not_end_the_conversation(user):
    assert user.say("opening hours", "don't lock my account").chat.status == "open"
    assert user.say("opening hours", "no, all good").chat.status == "done"


def test_a_plain_no_or_go_back_is_no_request(ring):
    source = LIBRARY.replace('faq "faq.csv"', "").replace(
        '"suspend borrowing"', '"money back", "do not want it"'
    )
    user = ring(source, hire=lambda: None, lock=lambda: None)
    assert asked(user.say("hire a room").answer("room", "attic").settle().say("go back")) == ("room",)
    assert user.say("cancel", "no").chat.status == "done"


def test_a_value_can_be_changed_in_the_tasks_own_words(ring):
    source = 'slot address: address\nsubtask move\n  on "change my address"\n  collect address\n  call move\n'
    user = ring(source, move=lambda: None).say("change my address", "4 Mill Lane").at_go_ahead()
    assert asked(user.say("can I change the address")) == ("address",)


@pytest.mark.parametrize(
    "line", ["not today", "nothing", "no, all sorted", "no that's ok", "no that is all I needed"]
)
def test_ways_to_want_nothing_else(user, line):
    assert user.say("opening hours", line).chat.status == "done"


def test_what_is_wanted_beside_what_is_not(user):
    assert asked(user.say("I don't want to lock my account, I need to replace my card")) == ("cause",)


@pytest.mark.parametrize("line", ["the attic, my card is in there", "the attic for a long loan"])
def test_likeness_takes_no_answer(user, line):
    user.say("hire a room").answer("room", line)
    assert user.values["room"] == "attic"
    assert user.kind != "which_task"


def test_a_request_is_heard_beside_an_answer(user):
    user.say("hire a room").answer("room", "the attic, and could I extend my loan by a week?")
    assert asked(user) == ("barcode",)
    assert user.say("123456").values["room"] == "attic"


@pytest.mark.parametrize("line", ["I found my card, don't replace it", "how are you?", "cancel my gym class"])
def test_what_is_not_even_asked_about(bot, line):
    assert not bot.understand(line).tasks


def test_words_of_like_meaning_are_enough(bot):
    assert bot.understand("my laptop is faulty").tasks[:1] == ("fault",)


# Questions


def test_a_question_is_answered_as_written(user):
    assert user.say("Is there a car park?").last.startswith("Behind the {old} mill.")


def test_a_question_in_other_words_is_named_and_the_task_goes_on(user):
    user.say("renew a loan", "what's the fine if it is overdue?")
    assert "“How much is a late fine?” Twenty pence" in user.last
    assert "Renewed" in user.say("123456").last


def test_questions_never_use_up_patience(user):
    assert asked(user.say("renew a loan", *["can I bring my dog?"] * 8)) == ("barcode",)


def test_a_yes_beside_a_question_is_no_go_ahead(user):
    user.say("hire a room, the attic, 2 seats").at_go_ahead().say("yes, is there a car park?")
    assert ("mill" in user.last, user.kind, user.chat.calls) == (True, "go_ahead", 0)


def test_the_opening_offers_no_questions(user):
    assert not any("?" in choice for choice in user.chat.reply.choices)


def test_a_bot_with_one_main_task_answers_too(tmp_path):
    (tmp_path / "faq.csv").write_text(FAQ)
    user = Caller(load(tmp_path, 'faq "faq.csv"\nslot seats: number 1..9\nsubtask all\n  collect seats\n'))
    assert "Guide dogs" in user.say("are dogs allowed?").say(*["yes"] * (user.kind == "which_task")).last
    assert asked(user) == ("seats",)


# Between tasks


def test_two_requests_are_done_in_order(user):
    assert asked(user.say("replace my card and renew my loan 123456")) == ("cause",)
    assert "A new card is coming. Next, “renew a loan”. Renewed 123456." in user.say("stolen").last


def test_three_requests_of_which_one_is_a_question(user):
    user.say("is there a car park? Also I need a password reset and the opening hours")
    assert all(part in user.last for part in ("mill", "Link sent.", "Nine to five."))


def test_a_question_beside_a_task_is_answered_before_the_task_is_named(user):
    said = user.say(f"{GUESSED_RENEWAL} and what's the fine if it is overdue?").last
    assert said.index("late fine") < said.index("Twenty pence") < said.index("renew a loan")


def test_a_second_request_that_is_a_rash_guess_is_asked_about(user):
    user.say("tell me the opening hours and I want my account locked")
    assert ("Nine to five." in user.last, user.kind, user.chat.calls) == (True, "which_task", 0)


@pytest.mark.parametrize(
    "line",
    [
        "replace my card instead",
        "I don't want to renew the loan, replace my card",
        "never mind, replace my card",
        "cancel that and get me a replacement card",
    ],
)
def test_a_task_is_given_up_for_another(user, line):
    assert user.say("renew a loan", line, "stolen").kind == "anything_else"


def test_a_question_with_instead_gives_up_nothing(user):
    assert asked(user.say("renew a loan", "can I bring my dog instead?")) == ("barcode",)


def test_cancelling_by_name(user):
    assert user.say("password reset", "renew a loan", "cancel renewing the loan").kind == "anything_else"


def test_cancelling_a_waiting_task_leaves_the_running_one(user):
    assert asked(user.say("hire a room", "renew a loan", "cancel the meeting space")) == ("barcode",)
    assert user.say("123456").kind == "anything_else"


def test_cancelling_what_is_not_under_way_loses_nothing(user):
    assert asked(user.say("renew a loan", "cancel the meeting space")) == ("barcode",)


@pytest.mark.parametrize(
    ("pick", "slot"), [("the first", "barcode"), ("2", "cause"), ("the card one", "cause")]
)
def test_picking_a_task(user, pick, slot):
    assert asked(user.say(dlgkit.Understanding(tasks=("renew", "new_card")), pick)) == (slot,)


def test_a_code_shows_which_of_two_tasks_is_meant(user):
    heard = dlgkit.Understanding(
        {"barcode": "204188"}, tasks=("new_card", "renew"), guessed=True, doubtful=True
    )
    assert user.say(heard).last == "Do you mean “renew a loan”?"


def test_an_unclear_value_picks_the_task_that_could_have_it(user):
    user.say(dlgkit.Understanding(tasks=("renew", "hire")), "the attic or the garden room")
    assert user.kind == "meaning"
    assert user.say("attic").values == {"room": "attic"}


def test_yes_picks_neither_of_two(user):
    assert user.say("renew a loan or replace my card", "yes").kind == "which_task"


def test_an_answer_beats_its_own_tasks_phrase(user):
    assert "new card" in user.say("replace my card", "I lost my card").last


@pytest.mark.parametrize("line", ["password reset", "reset my password"])
def test_a_commands_word_in_a_request_is_no_command(user, line):
    user.say("hire a room").answer("room", "attic").say(line)
    assert "Link sent." in user.last
    assert user.values["room"] == "attic"


def test_a_task_is_called_off_in_its_own_words(user):
    assert user.say("hire a room", "forget the study room").kind == "anything_else"


@pytest.mark.parametrize("line", ["forget the seats", "drop the study room key at the desk"])
def test_removing_something_else_calls_nothing_off(user, line):
    assert user.say("hire a room", line).chat.view().task is not None


@pytest.mark.parametrize("line", ["please don't cancel", "please do not cancel it", "don't start over"])
def test_a_forbidden_command_is_not_obeyed(user, line):
    assert user.say("hire a room, the attic", line).values == {"room": "attic"}


def test_giving_up_a_guess_is_acknowledged(user):
    assert "dropped" in user.say(GUESSED_RENEWAL, "replace my card instead").last


def test_a_first_request_that_must_be_asked_about_loses_no_other(user):
    user.say("I want my account locked and tell me the opening hours")
    assert ("Nine to five." in user.last, user.kind, user.chat.calls) == (True, "which_task", 0)
    assert "Locked." in user.say("yes").last


# Tasks that look alike and do the reverse

THEATRE = """
    slot day: date
    slot seats: number 1..9
    subtask buy
      on "book", "ticket", "I want a seat"
      collect seats, day
    subtask give_back
      on "cancel my booking"
      say "Cancelled."
    subtask leave_list
      on "stop the newsletter"
      say "Stopped."
    subtask hours
      on "when is the box office open", "where is the box office"
      say "From noon."
"""


@pytest.fixture(scope="module")
def theatre(tmp_path_factory):
    return load(tmp_path_factory.mktemp("theatre"), THEATRE)


@pytest.mark.parametrize(
    ("line", "tasks", "doubtful"),
    [
        ("I don't want a seat", (), False),
        ("I don't want to book", (), False),
        ("don't send me any more newsletters", ("leave_list",), True),
        ("please don't cancel it", (), False),
        ("my ticket hasn't come", ("buy",), True),
        ("I don't want your newsletter", ("leave_list",), True),
        ("I'd like to move my booking", ("give_back",), True),
        ("I am not able to book", ("buy",), True),
        ("I can't come, please cancel", ("give_back",), False),
        ("cancel", (), False),
    ],
)
def test_a_refusal_or_a_cancellation_is_for_a_task_that_undoes(theatre, line, tasks, doubtful):
    heard = theatre.understand(line)
    assert (heard.tasks[:1], heard.doubtful) == (tasks, doubtful)


def test_a_task_that_stops_something_is_not_stopped_by_its_own_verb(tmp_path):
    source = 'slot day: date\nsubtask leave\n  on "stop marketing emails"\n  collect day\n'
    user = Caller(load(tmp_path, source + 'subtask hours\n  on "opening hours"\n  say "Noon."\n'))
    assert asked(user.say("stop marketing emails", "stop the emails")) == ("day",)


def test_a_phrase_matches_as_an_indirect_question(theatre):
    heard = theatre.understand("tell me where the box office is")
    assert (heard.tasks, heard.guessed) == (("hours",), False)


def test_a_value_that_is_only_asked_about_is_not_taken(theatre):
    user = Caller(theatre).say("book", "is the box office open on Friday?")
    assert ("From noon." in user.last, user.values) == (True, {})


def test_a_preamble_is_no_second_request(tmp_path):
    source = """
        subtask flight
          on "book a flight", "fly for a trip", "I go on a trip by plane"
          say "Flying."
        subtask cover
          on "insurance", "going on a long trip"
          say "Covered."
    """
    assert not load(tmp_path, source).understand("we go on a long trip soon and want to book a flight").then


def test_a_command_that_describes_a_thing_is_none(theatre):
    assert theatre.understand("is it a repeat performance").command is None


def test_in_portuguese(tmp_path):
    source = """
        language pt
        slot dia: date
        subtask bloquear
          on "bloquear o cartão", "perdi o cartão"
          collect dia
        subtask saldo
          on "consultar o saldo", "quanto dinheiro tenho"
          say "Dez euros."
    """
    bot = load(tmp_path, source)
    assert "Dez euros." in Caller(bot).say("qual é o meu saldo?").last
    assert asked(Caller(bot).say("quero o meu cartão bloqueado")) == ("dia",)
    for line in ("quero desbloquear o cartão", "não quero o cartão bloqueado"):
        assert not asked(Caller(bot).say(line))


def test_a_value_answers_which_task(user):
    assert "Renewed 123456." in user.say(dlgkit.Understanding(tasks=("renew", "hire")), "barcode 123456").last


@pytest.mark.parametrize(("phrase", "line"), [("where is it", "where's it"), ("I'm lost", "I am lost")])
def test_a_phrase_matches_with_or_without_a_contraction(tmp_path, phrase, line):
    heard = load(tmp_path, f'subtask map\n  on "{phrase}"\n  say "Here."\n').understand(line)
    assert (heard.tasks, heard.guessed) == (("map",), False)


def test_a_synonym_of_a_one_word_phrase_is_only_a_guess(tmp_path):
    user = Caller(load(tmp_path, 'subtask adviser\n  on "human"\n  hand over\n'))
    assert user.say("for two persons").kind == "which_task"


def test_a_bot_with_only_questions_offers_no_empty_list_of_tasks(tmp_path):
    (tmp_path / "faq.csv").write_text(FAQ)
    assert load(tmp_path, 'faq "faq.csv"\n').start().reply.text == "Hello! What can I do for you?"
