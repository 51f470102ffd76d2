"""What the channel knows, the clock, the ways to end, and the last resort."""

import datetime as dt

import pytest

import dlgkit
from scripted import NOW, Caller, load

REPAIR = """
    slot shop: Bath | Wells
    slot day: date
    slot bikes: number 1..3
    slot code: pattern "[0-9]{4}"
      secret
    check day <= today + 14 else "We book two weeks ahead."
    check bikes < 3 or shop is Bath else "Wells takes two."
    subtask repair
      on "repair"
      set shop to metadata.shop
      set bikes to metadata.bikes
      collect shop, bikes, day
      say "Wells is shut." when shop is Wells
      finish when shop is Wells
      collect code
      call book without asking
    subtask person
      on "a person"
      on gave_up
      call ticket without asking
      hand over
"""


def refuse():
    raise dlgkit.Refuse("Wrong code.", "code")


def ring_with(tmp_path, metadata, **hooks):
    caller = Caller(load(tmp_path, REPAIR, **{"book": refuse, "ticket": lambda: None} | hooks), saving=True)
    caller.chat.metadata = metadata
    return caller


@pytest.mark.parametrize(
    ("metadata", "values"),
    [
        ({"shop": "bath", "bikes": "2"}, {"shop": "Bath", "bikes": 2}),
        ({"shop": "Leeds", "bikes": 7}, {}),
        ({"shop": "Wells", "bikes": 3}, {"shop": "Wells"}),
        ({"shop": {"$record": "Notice"}, "bikes": [1]}, {}),
    ],
)
def test_set_takes_only_what_fits(tmp_path, metadata, values):
    assert ring_with(tmp_path, metadata).say("repair").values == values


def test_the_user_beats_the_channel(tmp_path):
    assert ring_with(tmp_path, {"shop": "Bath"}).say("repair in Wells").values == {"shop": "Wells"}
    assert ring_with(tmp_path, {"shop": "Bath"}).say("repair", "actually Wells").values == {"shop": "Wells"}


def test_too_much_metadata_is_refused(tmp_path):
    with pytest.raises(dlgkit.DlgError, match="metadata is over the limit"):
        ring_with(tmp_path, {"page": "x" * 20_000})


def test_today_bounds_a_date(tmp_path):
    caller = ring_with(tmp_path, {"shop": "Bath", "bikes": 1}).say("repair")
    assert "two weeks" in caller.say("25 March").last
    assert caller.say("24 March").values["day"] == dt.date(2027, 3, 24)


def test_finish_leaves_the_conversation_open(tmp_path):
    caller = ring_with(tmp_path, {"shop": "Wells", "bikes": 1}).say("repair tomorrow").settle()
    assert ("Wells is shut." in caller.last, caller.kind) == (True, "anything_else")


def test_a_hand_over_carries_the_transcript_masked(tmp_path):
    tickets = []
    caller = ring_with(
        tmp_path, {"shop": "Bath", "bikes": 1}, ticket=lambda transcript: tickets.extend(transcript)
    )
    caller.say("repair tomorrow").answer("code", "two 7 x").say("1357", "cancel", "a person, it was 2468")
    assert caller.chat.status == "handed_over"
    said = [text for who, text in tickets if who == "user"]
    assert said == ["repair tomorrow", *["yes"] * said.count("yes"), *["••••"] * 3, "a person, it was ••••"]
    assert tickets[0][0] == "bot"


def test_giving_up_into_a_hand_over_is_a_hand_over(tmp_path):
    assert ring_with(tmp_path, {}).say("zxqv", "zxqv", "zxqv").chat.status == "handed_over"


def test_no_transcript_is_kept_unless_a_hook_takes_it(tmp_path):
    assert "zxqv" not in ring_with(tmp_path, {}).say("zxqv", "repair").chat.dump()


def test_a_parameter_with_a_default_stays_its_authors(tmp_path):
    given = []
    ring_with(tmp_path, {}, ticket=lambda metadata, key="mine": given.append((metadata, key))).say("a person")
    assert given == [({}, "mine")]


@pytest.mark.parametrize(("zone", "day"), [(None, 11), ("Asia/Tokyo", 12), ("No/Where", 11), ("../x", 11)])
def test_tomorrow_is_the_users(tmp_path, zone, day):
    bot = load(tmp_path, 'timezone "Europe/Lisbon"\nslot day: date\nsubtask all\n  collect day\n')
    chat = bot.start(now=dt.datetime(2027, 3, 10, 20, tzinfo=dt.UTC), metadata={"timezone": zone})
    chat.send("tomorrow")
    assert chat.values == {"day": dt.date(2027, 3, day)}


DESK = """
    slot boxes: number 1..9
    slot pin: pattern "[0-9]{4}"
      secret
    subtask order
      on "order"
      collect boxes
      confirm "Send {boxes}?"
      collect pin
      call ship
    subtask search
      on not_understood
      look find
      say "{find.answer}" when find.answer is not nothing
"""


def test_the_last_resort_answers_and_the_question_comes_back(ring):
    caller = ring(DESK, ship=lambda: None, find=lambda line: {"answer": f"See {line}."}).say("order")
    for _ in range(4):
        assert caller.say("zebra quilts").last == "See zebra quilts. How many boxes?"


@pytest.mark.parametrize(
    "find", [lambda: {}, lambda: None, lambda: 1 / 0, lambda: dlgkit.Understanding({"crates": 1})]
)
def test_a_last_resort_with_nothing_to_say_leaves_the_line_failed(ring, find):
    caller = ring(DESK, ship=lambda: None, find=find).say("order", "zebra quilts")
    assert caller.last.startswith("Sorry, I didn't understand")
    assert caller.is_asked("boxes")


def test_the_last_resort_gets_a_line_typed_before_the_opening(ring):
    answers = {"zebra quilts": {"answer": "Aisle nine."}}
    bot = ring(DESK, ship=lambda: None, find=lambda line: answers.get(line)).bot
    assert "Aisle nine." in bot.start(first="zebra quilts").reply.text
    assert bot.start(first="quagga rugs").reply.text == bot.start().reply.text


def test_what_a_last_resort_understands_is_a_guess(ring, booked):
    meanings = {"a brace": dlgkit.Understanding({"boxes": 2}), "qapla": dlgkit.Understanding(answer=True)}
    caller = ring(DESK, ship=lambda: booked.append(1), find=lambda line: meanings[line]).say(
        "order", "a brace"
    )
    assert [slot.status for slot in caller.chat.view().slots if slot.name == "boxes"] == ["medium"]
    assert caller.at_go_ahead().say("qapla").kind == "go_ahead"


def test_the_last_resort_never_sees_a_secret(ring):
    lines = []
    caller = ring(DESK, ship=lambda: None, find=lambda line: lines.append(line))
    caller.say("zebra 2468 quilts", "order", "3").go_ahead().say("246x")
    assert lines == ["zebra •••• quilts"]


def test_the_clock_stays_naive_without_a_zone(tmp_path):
    given = []
    load(tmp_path, "subtask all\n  call note without asking\n", note=lambda now: given.append(now)).start(
        now=NOW
    )
    assert given == [NOW]
