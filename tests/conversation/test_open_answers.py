"""Free text and contact details in a conversation: the ways out, the reasons given, and the wording."""

from decimal import Decimal

import pytest

from scripted import NOW, SATURDAY, load

COURIER = """
    faq "faq.csv"
    slot wanted: KIND
    subtask parcel
      on "send a parcel"
      collect wanted
      say "Booked."
    subtask person
      on "speak to a person", "supervisor"
      say "Putting you through."
"""


@pytest.fixture
def asked_for(ring, tmp_path):
    (tmp_path / "faq.csv").write_text("question,answer\nAre parcels insured?,Up to fifty pounds.\n")
    return lambda kind: ring(COURIER.replace("KIND", kind)).say("send a parcel")


def form(slots, parts='say "Done."', top=""):
    names = ", ".join(line.split()[1].rstrip(":") for line in slots.splitlines() if line.startswith("slot"))
    body = f"  collect {names}\n    until filled\n  {parts}\n  collect last\n"
    return f"{top}\n{slots}\nslot last: yesno\nsubtask form\n{body}"


@pytest.mark.parametrize("kind", ["text", "name", "address"])
@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("I'd like to speak to a supervisor", "Putting you through."),
        ("sorry, are parcels insured?", "Up to fifty pounds."),
        ("cancel my order", "dropped"),
        ("never mind, cancel the parcel", "dropped"),
        ("how long does shipping take", "didn't understand"),
        ("is this a machine?", "didn't understand"),
    ],
)
def test_a_way_out_is_not_stored(asked_for, kind, line, reply):
    caller = asked_for(kind).say(line)
    assert reply in caller.last
    assert "wanted" not in caller.values


def test_the_task_asked_for_again_with_other_values_is_not_stored(ring):
    source = COURIER.replace('faq "faq.csv"', "slot day: date").replace("KIND", "text")
    caller = ring(source.replace("collect wanted", "collect day\n      collect wanted"))
    caller.say("send a parcel tomorrow").answer("wanted", "send a parcel on Saturday")
    assert caller.values == {"day": SATURDAY}


def test_a_tasks_phrase_that_begins_with_cancel_is_not_stored(ring):
    source = COURIER.replace('faq "faq.csv"', "").replace("KIND", "text")
    caller = ring(source.replace("supervisor", "cancel my pickup")).say("send a parcel", "cancel my pickup")
    assert "Putting you through." in caller.last


@pytest.mark.parametrize(
    "line",
    [
        "hand it to the site supervisor at the gate",
        "leave it with the supervisor",
        "drop it in there",
        "drop the parcel next door",
        "please cancel the newspaper",
        "could you ring twice?",
        "when you arrive, use the side door",
        "will collect after lunch",
        "it is not insured so be gentle with the corners",
    ],
)
def test_a_note_may_mention_anything(asked_for, line):
    assert asked_for("text").say(line).values["wanted"] == line


def test_in_doubt_the_bot_asks_and_either_answer_is_followed(asked_for):
    caller = asked_for("text").say("supervisor")
    assert caller.last == "Is “supervisor” the wanted?"
    assert caller.chat.reply.choices == ("yes", "no")
    assert caller.say("yes").values["wanted"] == "supervisor"
    assert "Putting you through." in asked_for("text").say("supervisor", "no").last


@pytest.mark.parametrize("line", ["I've changed my mind", "forget the parcel"])
def test_second_thoughts_are_not_stored(asked_for, line):
    assert "wanted" not in asked_for("text").say(line).values


def test_a_story_that_ends_in_a_question_is_asked_about(asked_for):
    assert asked_for("text").say("It holds parcels. Is it insured?").chat.reply.choices == ("yes", "no")


def test_a_slot_for_questions_takes_one(ring):
    assert ring(form("slot question: text")).say("why is it late?").values["question"] == "why is it late?"


@pytest.mark.parametrize(
    ("kind", "line", "reason"),
    [
        ("money GBP", "40 euros", "I can only take British pounds, not euros."),
        ("money GBP 1..50", "£80", "a sum from £1.00 to £50.00"),
        ("phone", "020 7946", "too few digits"),
        ("email", "kim@example", "a whole email address"),
        ("name", "12 34", "a person's name"),
        ("address", "over there", "a street and a number"),
    ],
)
def test_a_refusal_gives_its_reason(ring, kind, line, reason):
    assert reason in ring(form(f"slot it: {kind}", top="region GB")).say(line).last


def test_a_phone_needs_its_code_where_there_is_no_region(ring):
    assert "country code" in ring(form("slot it: phone")).say("020 7946 0018").last


@pytest.mark.parametrize(
    ("kind", "given", "held"),
    [
        ("phone", "(020) 7946-0018", "+442079460018"),
        ("phone", "tel:+12025550143", "+12025550143"),
        ("phone", "351912345678", "+351912345678"),
        ("phone", "anonymous", None),
        ("email", " Kim@Example.ORG", "Kim@example.org"),
        ("money GBP", "1,200.50", Decimal("1200.50")),
    ],
)
def test_set_takes_a_value_as_programs_write_it(tmp_path, kind, given, held):
    source = (
        f"region GB\nslot it: {kind}\nslot ok: yesno\nsubtask s\n  set it to metadata.it\n  collect it, ok\n"
    )
    assert load(tmp_path, source).start(metadata={"it": given}, now=NOW).values.get("it") == held


@pytest.mark.parametrize(
    ("language", "total", "shown"),
    [
        ("en", "1213.5", "1,213.50"),
        ("pt", "1213.5", "1.213,50"),
        ("en", "1E+2", "100"),
        ("en", "0.125", "0.125"),
    ],
)
def test_a_hooks_decimal(ring, language, total, shown):
    source = f'language {language}\nsubtask s\n  look price\n  say "<{{price.total}}>"\n'
    assert f"<{shown}>" in ring(source, price=lambda: {"total": Decimal(total)}).last


@pytest.mark.parametrize(
    ("slot", "line", "mention"),
    [
        ('slot who: text\n  cue "under"', "it's sam", "under sam"),
        ('slot who: name\n  cue "my name is", "under"', "my name is sam", "under sam"),
        ('slot town: Ely | Hull\n  cue "I\'m going to"', "I'm going to Ely", "Ely"),
        ('slot party: number 1..9\n  cue "_ of us", "_ people"', "4 of us", "4 people"),
        ('slot party: number 1..9\n  cue "_ people"', "1", "1 person"),
        ('slot party: number 1..9\n  cue "_ person", "_ people"', "3", "3 people"),
        ('slot count: number 1..9\n  cue "_ boxes of matches"', "1", "1 box of matches"),
        ("slot batteries: number 1..9", "1", "1 battery"),
    ],
)
def test_a_value_is_mentioned_in_the_bots_own_words(ring, slot, line, mention):
    caller = ring(form(slot, "call book"), book=lambda: None).say(line)
    assert caller.at_go_ahead().last.endswith(f"So that's {mention}. Shall I go ahead?")


@pytest.mark.parametrize(
    ("top", "prompt", "line", "said"),
    [
        ("", "{count} boxes for you", "1", "1 box for you"),
        ("", "{count} boxes for you", "2", "2 boxes for you"),
        ("", "{count} more people", "1", "1 more person"),
        ("", "Table {count} overlooks us", "1", "Table 1 overlooks us"),
        ("language pt", "{count} pessoas", "1", "1 pessoa"),
    ],
)
def test_a_prompts_noun_agrees_with_its_count(ring, top, prompt, line, said):
    assert said in ring(form("slot count: number 1..9", f'say "{prompt}"', top)).say(line).last


@pytest.mark.parametrize(
    ("line", "address"), [("4 Mill Lane, leave it by the door", "4 Mill Lane"), ("Sorry, what?", None)]
)
def test_an_aside_at_an_address_is_no_cancellation_or_failure(ring, line, address):
    source = "slot address: address\nslot day: date\nsubtask all\n  collect address, day\n"
    chat = ring(source).say(line).chat
    assert (chat.status, chat.values.get("address")) == ("open", address)
    assert chat.outcome != "not_understood"


def test_a_complaint_that_names_a_task_is_stored(ring):
    source = (
        'slot problem: text\nslot day: date\nsubtask book\n  on "book a class"\n  collect day\n'
        'subtask complain\n  on "complain"\n  collect problem, day\n'
    )
    line = "I couldn't book a class"
    assert ring(source).say("complain", line).values == {"problem": line}
