"""`chat.hear`: a recogniser's alternatives, keys and silence."""

import asyncio
import copy
import datetime as dt
import random

import pytest

import dlgkit
from homes import FLAT, SUGGEST
from scripted import CROSSING, FERRY, FRIDAY, NOW, Caller, load, without_ids

DESK = """
    slot fish: Halibut | Plaice | Gurnard | Wrasse | "smoked haddock" | haddock | "twelve inch trout"
    slot boxes: number 1..12
      cue "_ boxes"
    slot ticket: pattern "[A-Z]{2}[0-9]{4}"
    slot note: text
    slot pin: pattern "[0-9]{4}"
      secret
    subtask buy
      on "buy"
      collect fish, boxes
        never reask
    subtask trace
      on "trace my parcel"
      collect ticket
        never reask
    subtask comment
      on "comment"
      collect note, boxes
        never reask
    subtask pay
      on "pay"
      collect boxes
      collect pin
      call charge
"""


@pytest.fixture(scope="module")
def charged():
    return []


@pytest.fixture(scope="module")
def desk(tmp_path_factory, charged):
    return load(tmp_path_factory.mktemp("desk"), DESK, charge=lambda pin: charged.append(pin))


def asked_for(slot, bot):
    lines = {"fish": ["buy"], "boxes": ["pay"], "ticket": ["trace my parcel"], "note": ["comment"]}
    caller = Caller(bot).say(*lines.get(slot, ["pay", "3"]))
    assert caller.is_asked(slot)
    return caller.chat


def hear(chat, said, **options):
    return chat.hear([(said, 1.0)] if isinstance(said, str) else said, **options)


def taken(slot, bot, said):
    """The value, and how surely."""
    chat = asked_for(slot, bot)
    hear(chat, said)
    return chat.values.get(slot), chat.record["filled"].get(slot)


# Voting


@pytest.mark.parametrize(
    ("said", "value", "status"),
    [
        ([("Halibut.", 0.5), ("halibut please", 0.4), ("Plaice.", 0.1)], "Halibut", "high"),
        ([("Plaice.", 0.4), ("Halibut.", 0.35), ("The halibut.", 0.25)], "Halibut", "medium"),
        ([("Hello, but", 0.02), ("Mumble.", 0.68), ("Gurnard.", 0.3)], "Gurnard", "low"),
        ([("Place.", 0.6), ("Plaice.", 0.4)], "Plaice", "high"),
        ([("Place.", 0.9), ("Plaice.", 0.1)], "Plaice", "medium"),
        ([("Halibut.", 0.6)], "Halibut", "medium"),
        ([("Halibut.", 0.9), ("Plaice.", 0.8)], "Halibut", "medium"),
        ([("Mumble.", 0.999), ("Halibut.", 0.001)], None, None),
    ],
)
def test_a_value_is_as_sure_as_its_share(desk, said, value, status):
    assert taken("fish", desk, said) == (value, status)


def test_each_slot_has_its_own_vote(desk):
    chat = asked_for("fish", desk)
    hear(chat, [("Plaice, two boxes.", 0.6), ("Plaice, ten boxes.", 0.4)])
    assert chat.values == {"fish": "Plaice", "boxes": 2}
    assert chat.record["filled"] == {"fish": "high", "boxes": "medium"}


def test_the_same_words_fill_one_slot(desk):
    chat = asked_for("fish", desk)
    hear(chat, [("Gurnard.", 0.6), ("Ten boxes.", 0.4)])
    assert chat.values == {"fish": "Gurnard"}


def test_an_alternative_with_a_stray_word_counts_for_less(desk):
    chat = asked_for("fish", desk)
    hear(chat, [("Gurnard, tent pegs.", 0.8), ("Gurnard, ten boxes.", 0.2)])
    assert chat.values == {"fish": "Gurnard", "boxes": 10}


def test_an_alternative_with_two_values_for_a_slot_counts_for_less(desk):
    chat = asked_for("fish", desk)
    hear(chat, [("Two boxes, plaice, gurnard.", 0.7), ("Two boxes, please, gurnard.", 0.3)])
    assert chat.values == {"fish": "Gurnard", "boxes": 2}


def test_a_faint_cancel_cancels_nothing(desk):
    chat = asked_for("fish", desk)
    assert hear(chat, [("Can sell.", 0.7), ("Cancel.", 0.3)]).asking == ("fish",)
    assert hear(chat, [("Cancel.", 0.7), ("Can sell.", 0.3)]).asking == ()


# Other words for the same sounds


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("Place.", "Plaice"),
        ("Um, I'd like the rass, please.", "Wrasse"),
        ("Hally butt.", "Halibut"),
        ("Smoke haddock.", "smoked haddock"),
        ("Twelve ins trout.", "twelve inch trout"),
    ],
)
def test_a_sound_alike_is_taken_but_never_trusted(desk, said, value):
    assert taken("fish", desk, said) in [(value, "low"), (value, "medium")]


@pytest.mark.parametrize(
    "said", ["Mackerel.", "Please.", "No.", "Can you repeat that?", "I left it at my place of work."]
)
def test_other_words_are_left_alone(desk, said):
    assert taken("fish", desk, said) == (None, None)


@pytest.mark.parametrize("said", ["An off-peak fare to leak.", "Leak station."])
def test_a_sound_alike_after_its_cue_or_beside_the_questions_words(ring, said):
    source = 'slot town: Leek | Ely\n  cue "to"\n  ask "Which station is the train for?"\n'
    chat = ring(source + "subtask all\n  collect town\n    never reask\n").chat
    hear(chat, said)
    assert chat.values == {"town": "Leek"}


@pytest.mark.parametrize(
    ("kind", "said", "value"),
    [
        ("name", "Kim Smith, that's S-M-Y-T-H.", "Kim Smyth"),
        ("name", "Ann, A N N E, Lee.", "Anne Lee"),
        ("name", "Bennet, B E double N E double T.", "Bennett"),
        ("name", "J R R Tolkien.", "J R R Tolkien"),
        ("Bicester | Ely", "B, I, C, E, S, T, E, R.", "Bicester"),
        ("email", "K-I-M at example dot co dot U. K.", "kim@example.co.uk"),
        ("email", "Kim, underscore, Lee, at example dotcom.", "kim_lee@example.com"),
        ("email", "K-I-M-456 at example.com.", "kim456@example.com"),
        ("email", "Our dot M. Dot King-seven at example.com.", "r.m.king7@example.com"),
        ("email", "Mark Green, nineteen, ninety at example.com.", "markgreen1990@example.com"),
        ("email", "Kim Lee double two, all one word, at example.com.", "kimlee22@example.com"),
        ("email", "Kim Lee@example. Com.", "kimlee@example.com"),
        ("email", [("Kim@hopmail.com", 0.6), ("Kim@hotmail.com", 0.4)], "kim@hotmail.com"),
        ("email", [("Kim@hopmail.com", 0.9), ("Kim@hotmail.com", 0.1)], "kim@hopmail.com"),
    ],
)
def test_a_name_or_address_spelled_or_broken_by_pauses(ring, kind, said, value):
    chat = ring(f"slot it: {kind}\nsubtask all\n  collect it\n    never reask\n").chat
    hear(chat, said)
    assert chat.values == {"it": value}


def test_a_value_as_written_is_no_sound_alike_of_a_longer_one(desk):
    assert taken("fish", desk, "Some haddock.") == ("haddock", "high")


def test_a_name_with_its_number_in_digits(desk):
    assert taken("fish", desk, "A 12-inch trout.") == ("twelve inch trout", "high")


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("Too.", 2),
        ("Ate, please.", 8),
        ("For boxes.", 4),
        ("For three.", 3),
        ("What for?", None),
        ("I don't want to.", None),
        ("It's for my mother.", None),
    ],
)
def test_a_homophone_where_a_number_would_stand(desk, said, value):
    assert taken("boxes", desk, said)[0] == value


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("It's, uh, tango, R, double oh, four, two.", "TR0042"),
        ("B and 5 to 7 1.", "BN5271"),
        ("Jay, see, nine, nine, ate, one.", "JC9981"),
        ("Tangle mic, 4536.", "TM4536"),
        ("M for Mike, Al for Lima, o, six, six, four.", "ML0664"),
        ("T for Charlie, D for Delta, 0114.", "CD0114"),
        ("The ticket is E 9477.", None),
        ("T, R, one, two, three, four, five.", None),
    ],
)
def test_a_dictated_code(desk, said, value):
    chat = asked_for("ticket", desk)
    hear(chat, [(said, 0.7)])
    assert chat.values.get("ticket") == value


def test_free_text_is_kept_as_it_was_said(desk):
    said = [("Um, leave it at the place.", 0.5), ("leave it at the place", 0.4)]
    assert taken("note", desk, said) == ("leave it at the place", "high")


def test_no_before_a_new_value_corrects_and_before_the_old_one_rejects(ferry):
    chat = ferry.say(CROSSING).at_go_ahead().chat
    other = ferry.bot.resume(chat.dump(), now=NOW)
    hear(chat, "no friday")
    hear(other, "no thursday")
    assert chat.values["day"] == FRIDAY
    assert other.calls == 0


def test_portuguese(ring):
    source = "language pt\nslot peixe: Xaréu | Robalo\nslot caixas: number 1..9\n"
    chat = ring(source + "subtask compra\n  collect peixe, caixas\n    never reask\n").chat
    assert "não ouvi" in hear(chat, []).speech
    hear(chat, "Hum, chareu.")
    assert chat.values == {"peixe": "Xaréu"}


# Consent


@pytest.mark.parametrize(
    ("said", "interrupted"),
    [
        ([("Yes.", 0.6), ("Yet.", 0.4)], False),
        ([("Yes.", 0.85), ("No.", 0.15)], False),
        ([("Yes.", 0.85), ("Cancel.", 0.15)], False),
        ([("Yes.", 0.5)], False),
        ([("Yes.", 0.7), ("Yes, Friday.", 0.3)], False),
        ([("Mumble.", 0.9), ("Yes.", 0.1)], False),
        ([("Yes.", 1.0)], True),
        ([("", 1.0)], False),
    ],
)
def test_a_doubtful_yes_is_asked_again(ferry, booked, said, interrupted):
    chat = ferry.say(CROSSING).at_go_ahead().chat
    assert hear(chat, said, interrupted=interrupted).kind == "go_ahead"
    assert booked == []
    hear(chat, [("Uh, yes.", 0.6), ("Yes, please.", 0.3), ("Yet.", 0.1)])
    assert len(booked) == 1


@pytest.mark.parametrize(("said", "interrupted"), [([("Yes.", 0.6), ("No.", 0.4)], False), ("Yes.", True)])
def test_a_doubtful_yes_to_a_read_back_is_no_go_ahead(ring, booked, said, interrupted):
    frame = "  collect seats\n    always confirm when focus.status is high\n"
    bot = ring(
        f"slot seats: number 1..6\nsubtask all\n{frame}  call book\n", book=lambda seats: booked.append(seats)
    ).bot
    chat = Caller(bot).say("2").chat
    assert chat.reply.kind == "read_back"
    assert hear(chat, said, interrupted=interrupted).kind == "go_ahead"
    assert booked == []
    hear(Caller(bot).say("2").chat, "Yes.")
    assert booked == [2]


def test_an_interruption_may_still_correct(ferry):
    chat = ferry.say(CROSSING).at_go_ahead().chat
    hear(chat, "No, on Friday.", interrupted=True)
    assert chat.values["day"] == FRIDAY


def test_no_jumble_without_a_sure_yes_books(ferry_bot, booked):
    dump, draw = Caller(ferry_bot).say(CROSSING).at_go_ahead().chat.dump(), random.Random(3)
    words = ["Yes", "OK", "no", "um", "to", "for", "sky", "mall", "Oh ban", "2", "right", "write", ",", "?"]
    for _ in range(150):
        lines = [" ".join(draw.choices(words, k=draw.randrange(4))) for _ in range(3)]
        said = [*zip(lines, (0.4, 0.2, 0.1), strict=True), ("Mumble", 0.3)]
        assert ferry_bot.resume(dump, now=NOW).hear(said).speech
    assert booked == []


# Secrets


@pytest.mark.parametrize(
    ("said", "keys", "pins"),
    [
        ([("Five, double oh, three.", 0.6), ("5003", 0.4)], "", ["5003"]),
        ([], "5003#", ["5003"]),
        ([("Hello?", 1.0)], "5003", ["5003"]),
        ([("Five to oh three.", 1.0)], "", []),
        ([("5003", 0.4), ("5013", 0.3), ("9003", 0.3)], "", []),
    ],
)
def test_a_secret_is_never_guessed_or_repeated(desk, charged, said, keys, pins):
    charged.clear()
    chat = asked_for("pin", desk)
    assert chat.reply.hints == ()
    reply = hear(chat, said, keys=keys)
    everything = f"{reply.text} {reply.speech} {chat.record | {'conversation': ''}}".lower()
    hear(chat, "Yes.")
    assert charged == pins
    assert "5003" not in everything
    assert "five" not in everything


@pytest.mark.parametrize("pin", ["0007", "oh, oh, oh, seven"])
def test_a_secret_out_of_turn_is_withheld(desk, pin):
    chat = Caller(desk).say("comment").chat
    reply = hear(chat, [(f"My pen is {pin}.", 0.6), (f"My PIN is {pin}.", 0.4)])
    assert pin not in without_ids(chat.dump()) + reply.text


# Silence and keys


def test_silence_repeats_the_question_and_at_last_gives_up(ferry_bot):
    chat = ferry_bot.start(now=NOW)
    reply = hear(chat, [])
    assert reply.text.startswith("Sorry, I didn't hear anything.")
    assert reply.asking == ("origin",)
    for _ in range(ferry_bot.spec.patience - 1):
        hear(chat, [])
    assert chat.status == "failed"


def test_silence_at_the_opening_is_not_asked_for_anything_else(ring):
    chat = ring('subtask hours\n  on "opening hours"\n  say "Nine to five."\n').chat
    assert "What can I do for you?" in hear(chat, []).text


def test_keys_are_typed_digits(ring):
    chat = ring("slot weight: number 0.5..99.0\nslot day: date\nsubtask weigh\n  collect weight, day\n").chat
    hear(chat, [], keys="12*5#")
    assert chat.values == {"weight": 12.5}


def test_a_key_picks_among_meanings(ring):
    chat = ring('slot it: "north bay" | "south bay"\nsubtask all\n  collect it\n').say("bay").chat
    hear(chat, [], keys="2")
    assert chat.values == {"it": "south bay"}


def test_keys_answer_only_the_question(ring):
    source = "slot sum: money GBP\nslot account: current | savings\n"
    caller = ring(
        source + 'subtask pay\n  collect sum, account\n  confirm "Pay?"\n  call pay\n', pay=lambda: None
    )
    hear(caller.say("£40").chat, [], keys="1")
    hear(caller.say("savings").at_go_ahead().chat, [], keys="1")
    assert caller.chat.values == {"sum": 40, "account": "savings"}
    assert caller.chat.calls == 0


@pytest.mark.parametrize(
    ("said", "keys"),
    [
        ("Oban", ""),
        (["Oban"], ""),
        ([("Oban", -3.2)], ""),
        ([("Oban", float("nan"))], ""),
        ([], "1a1"),
        ([], 1),
    ],
)
def test_malformed_speech_changes_nothing(ferry_bot, said, keys):
    chat = ferry_bot.start(now=NOW)
    before = chat.dump()
    with pytest.raises(dlgkit.BadSpeech):
        chat.hear(said, keys=keys)
    with pytest.raises(dlgkit.LineTooLong):
        chat.hear([("Oban", 0.5), ("a" * (dlgkit.MAX_LINE + 1), 0.5)])
    assert chat.dump() == before


def test_ahear_and_the_log(ferry_bot):
    chat = ferry_bot.start(now=NOW)
    asyncio.run(chat.ahear([("From Oban.", 1.0)]))
    assert chat.values == {"origin": "Oban"}
    assert chat.record["user"] == "From Oban"


# Devices


@pytest.fixture
def deeds():
    return []


@pytest.fixture
def flat(ring, deeds):
    lamps = "".join(f"    device {name}_lamp: light in hall\n" for name in ("red", "tall", "desk", "old"))
    source = "\n".join(line[4:] for line in (FLAT + lamps).splitlines()) + SUGGEST
    return ring(source, run_task=lambda device, task: deeds.append((device, task))).chat


def test_a_sure_request_is_carried_out(flat, deeds):
    hear(flat, [("Turn on the fan.", 0.6), ("Turn the fan on.", 0.3), ("Turn on the van.", 0.1)])
    assert deeds == [("fan", "turn_on")]


@pytest.mark.parametrize(
    "said",
    [
        [("Turn on the night light.", 0.55), ("Turn on the fan.", 0.45)],
        "Turn on the knight light.",
        "Turn on the light in the nurse ree.",
    ],
    ids=["outvoted", "a device's sound-alike", "a room's"],
)
def test_a_doubtful_request_is_proposed(flat, deeds, said):
    assert "night light?" in hear(flat, said).speech
    hear(flat, "Yes.", interrupted=True)
    assert deeds == []
    hear(flat, "Yes.")
    assert deeds == [("night_light", "turn_on")]


def test_each_request_of_a_doubtful_line_is_proposed(flat, deeds):
    hear(flat, [("Turn on the fan and unlock the back door.", 0.6)])
    assert "unlock" in hear(flat, "Yes.").speech
    assert deeds == [("fan", "turn_on")]


def test_a_faint_undo_undoes_nothing(flat, deeds):
    hear(flat, "Turn on the fan.")
    hear(flat, [("Mumble.", 0.9), ("Undo.", 0.1)])
    assert deeds == [("fan", "turn_on")]


def test_idle_devices_bear_any_silence(flat):
    hear(flat, "Turn on the fan.")
    assert [hear(flat, []).speech for _ in range(6)] == [""] * 6
    assert flat.status == "open"


def test_the_first_of_a_later_page_is_the_first_that_was_said(flat, deeds):
    assert len(hear(flat, "Turn on a light in the hall.").choices) == 3
    later = hear(flat, "More.").choices
    hear(flat, "The first one.")
    assert [f"the {device.replace('_', ' ')}" for device, _ in deeds] == [later[0]]


def test_hints_follow_the_devices(flat):
    assert {"night light", "nursery", "lock"} <= set(flat.reply.hints)


# Orders

BAKERY = """
    slot count: number 1..9
      default 1
    slot filling: custard | rhubarb | praline | quince
    item doughnut ("ring"): count, filling
    slot box: many doughnut
    subtask buy
      collect box
"""


def test_an_order_is_hinted_at_and_mended(ring):
    chat = ring(BAKERY).chat
    assert chat.reply.hints == ("doughnut", "ring", "custard", "rhubarb", "praline", "quince")
    hear(chat, "Um, two rue barb doughnuts.")
    assert chat.values["box"] == [{"item": "doughnut", "count": 2, "filling": "rhubarb"}]


def test_a_faint_edit_is_not_made(ring):
    chat = ring(BAKERY).say("a quince doughnut").settle().chat
    hear(chat, [("Mumble.", 0.9), ("Remove the doughnut.", 0.1)])
    assert len(chat.values["box"]) == 1


# Replies


def spoken(tmp_path, kind, line, top=""):
    source = f'{top}\nslot it: {kind}\nsubtask all\n  collect it\n  say "Got {{it}}."\n'
    return Caller(load(tmp_path, source)).say(line).settle().chat.reply.speech


@pytest.mark.parametrize(
    ("kind", "line", "speech"),
    [
        ("date", "2 May 2028", "Tuesday the second of May, twenty twenty-eight"),
        ('pattern "[A-Z]{2}-[0-9]{5}"', "AB-10234", "A, B, dash, one zero two three four"),
        ("money GBP", "1201.01", "one thousand two hundred one pounds and one penny"),
        ("phone", "020 7946 0123", "zero two zero, seven nine four six, zero one two three"),
        ("phone", "07400 123456", "zero seven four zero zero, one two three, four five six"),
        ("address", "221B Baker Street, NW1 6XE", "221B Baker Street, N, W, one, six, X, E"),
        ("email", "kim.lee7@example.com", "kim dot lee seven at example dot com"),
    ],
)
def test_values_are_spoken_by_their_type(tmp_path, kind, line, speech):
    assert spoken(tmp_path, kind, line, "region GB") == f"Got {speech}."


def test_portuguese_is_spoken_in_portuguese(tmp_path):
    assert "mil e duzentos reais e cinquenta centavos" in spoken(
        tmp_path, "money BRL", "1200,50", "language pt"
    )


@pytest.mark.parametrize(
    ("text", "speech"),
    [
        ("Flight BA12 is $0.50, or 3 €.", "Flight B, A, one two is fifty cents, or three euros."),
        ("Bring:\n- a towel\n- a hat\nSay “thanks”", "Bring: a towel and a hat. Say thanks."),
        ("See https://example.com/help/a-z.", "See example dot com slash help slash a dash z."),
        ("Shall I pass “It came late.” to a manager?", "Shall I pass, It came late, to a manager?"),
        ("Gate 4 shuts at 07:30 on 2 May 2027.", "Gate 4 shuts at 07:30 on 2 May 2027."),
    ],
)
def test_a_hooks_words_are_spoken_too(tmp_path, text, speech):
    bot = load(tmp_path, 'subtask all\n  look news\n  say "{news.text}"\n', news=lambda: {"text": text})
    assert bot.start().reply.speech == speech


def test_rows_come_three_at_a_time_and_none_is_skipped(ring, tmp_path):
    inns = ["Anchor", "Bell", "Crown", "Dolphin", "Eagle", "Fox", "Globe"]
    (tmp_path / "inns.csv").write_text("name,town\n" + "".join(f"{inn},Oban\n" for inn in inns))
    source = 'table inns: "inns.csv"\nslot town: inns.town\nslot inn: row of inns\n  label "{inn.name}"\n'
    caller = ring(source + "subtask stay\n  collect town\n  query inns by town\n  offer inn\n")
    chat = caller.say("Oban").settle().chat
    assert "Eagle" in chat.reply.text
    assert "Anchor, Bell or Crown. Say more" in chat.reply.speech
    assert "Dolphin, Eagle or Fox." in hear(chat, "More.").speech
    assert chat.reply.hints[:3] == ("Dolphin", "Eagle", "Fox")
    hear(chat, "The second one.")
    assert chat.values["inn"]["name"] == "Eagle"


def test_help_names_three_choices(ferry_bot):
    assert "Oban, Mull or Skye, among others" in hear(ferry_bot.start(now=NOW), "Help.").speech


def test_hints_lead_with_the_answers_and_hold_no_yes(ring):
    source = 'slot day: date\nslot state: OK | Ohio ("Buckeye")\nslot meal: fish | fowl\n'
    caller = ring(source + "subtask all\n  collect day\n  collect meal, state\n").say("tomorrow").settle()
    assert caller.chat.reply.hints == ("fish", "fowl", "Ohio", "Buckeye")


def test_tasks_lead_the_hints_and_an_open_answer_has_only_its_own(desk):
    hints = desk.start().reply.hints
    assert hints.index("pay") < hints.index("Halibut")
    assert asked_for("note", desk).reply.hints == ()
    hints = asked_for("ticket", desk).reply.hints
    assert "tango" in hints
    assert "buy" not in hints


def test_a_reply_keeps_its_words(tmp_path):
    chat = load(tmp_path, FERRY, book=print).start(now=dt.datetime(2027, 3, 10))
    first = chat.reply
    chat.send("from Oban to Mull")
    assert copy.deepcopy(first).speech == first.speech == first.text
