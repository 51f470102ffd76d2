"""The `suggest` part. Each conversation is saved and resumed at every line."""

import asyncio
import random

import pytest

import dlgkit
from dlgkit_dsl.files import EXAMPLES
from homes import FLAT, GREENHOUSE, use, write_home
from scripted import Caller


@pytest.fixture
def talk(tmp_path):
    return lambda source=FLAT, **hooks: Caller(dlgkit.load(write_home(tmp_path, source), hooks), saving=True)


def lit(caller):
    domain = caller.bot.domain
    return {device for device in domain.devices if domain.state(device).get("on")}


def test_clarifying_gets_shorter_as_it_learns(talk):
    caller, ways = talk(), []
    for _ in range(6):
        reply = caller.say("lamp on").chat.reply
        ways.append("propose" if reply.reading else "list" if reply.choices else "act")
        caller.say(*{"list": ["the study one"], "propose": ["yes"], "act": []}[ways[-1]])
        assert lit(caller) == {"study_lamp"}
        caller.say("turn it off")
    assert list(dict.fromkeys(ways)) == ["list", "propose", "act"]
    assert ways == sorted(ways, key=["list", "propose", "act"].index)


@pytest.mark.parametrize("correction", ["no, the other one", "no", "no, the study lamp", "I meant the study"])
def test_a_wrong_guess_is_undone_and_teaches(talk, correction):
    caller = talk()
    use(caller.bot.domain, "hall_lamp", 5)
    assert caller.say("lamp on").last == "I've turned on the hall lamp."
    assert lit(caller.say(correction)) == {"study_lamp"}
    assert caller.say("turn it off", "lamp on").chat.reply.choices


@pytest.mark.parametrize("answer", ["2", "the second one", "the last one", "the study lamp", "upstairs"])
def test_ways_to_pick_from_a_list(talk, answer):
    assert lit(talk().say("lamp on", answer)) == {"study_lamp"}


def test_a_new_request_replaces_a_question(talk):
    assert lit(talk().say("lamp on", "all lights on")) == {"hall_lamp", "study_lamp", "night_light"}


def test_cancelling_a_question_leaves_the_conversation_open(talk):
    caller = talk().say("lamp on", "cancel", "cancel", "1")
    assert (lit(caller), caller.chat.status) == (set(), "open")


@pytest.mark.parametrize("lines", [["unlock"], ["lock the side gate", "unlock it"], ["unlock the doors"]])
def test_what_needs_care_never_runs_on_a_guess(talk, lines):
    caller = talk()
    domain = caller.bot.domain
    for task in ["unlock", "lock"] * 20:
        domain.choose(domain.rank(task, device="side_gate")[0])
    caller.say(*lines, "maybe", "yes but not yet")
    assert domain.state("side_gate")["locked"] is True
    assert domain.state("back_door")["locked"] is True


@pytest.mark.parametrize(
    "line", ["yes but not yet", "yes, maybe", "yes the nursery", "no the nursery", "I meant the nursery", "2"]
)
def test_a_proposal_waits_for_a_plain_yes(talk, line):
    caller = talk().say("unlock the back dooor")
    domain = caller.bot.domain
    assert caller.say(line).chat.status == "open"
    assert domain.state("back_door")["locked"] is True
    caller.say("back door unlocked", "yes")
    assert domain.state("back_door")["locked"] is False


def test_a_callers_own_understanding_answers_a_list_and_a_proposal(talk):
    caller = talk().say("lamp on", dlgkit.Understanding(picked=7))
    assert lit(caller) == set()
    assert lit(caller.say(dlgkit.Understanding(picked=1))) == {"study_lamp"}
    caller.say("back door unlocked", dlgkit.Understanding(answer=True, hedged=True))
    assert caller.bot.domain.state("back_door")["locked"] is True
    caller.say(dlgkit.Understanding(answer=True))
    assert caller.bot.domain.state("back_door")["locked"] is False


def test_async_hooks_run_on_the_callers_loop_for_a_deed_and_its_undoing(talk):
    ran = []

    async def run_task(task):
        ran.append((task, asyncio.get_running_loop()))

    async def converse(chat):
        await chat.asend("fan on")
        assert (await chat.asend("undo")).text == "I've undone that for the fan."
        return asyncio.get_running_loop()

    loop = asyncio.run(converse(talk(run_task=run_task).chat))
    assert ran == [("turn_on", loop), ("turn_off", loop)]


def test_a_deed_cut_short_is_owned_up_to_and_not_repeated(talk):
    ran, dumps = [], []
    caller = talk(run_task=lambda task: ran.append(task)).say("back door unlocked")
    caller.chat.send("yes", before_call=dumps.append)
    resumed = caller.bot.resume(dumps[0])
    assert resumed.notice
    resumed.send("yes")
    assert ran == ["unlock"]


def test_a_saved_reply_reads_the_same_after_its_device_changes_or_leaves(talk):
    caller = talk().say("is the fan on")
    caller.bot.domain.report("fan", on=True)
    assert caller.bot.resume(caller.chat.dump()).reply.text == "No, the fan is off."
    caller.say("fan to 30%").bot.domain.detach("fan")
    assert caller.bot.resume(caller.chat.dump()).reply.text == "I've set the fan to 30%."


def test_a_line_is_tokenised_once(talk, monkeypatch):
    caller, line, seen = talk().say("hello"), "no, fan on and dim the night light", []
    tokenize = dlgkit.nlu.utterance.tokenize
    monkeypatch.setattr(dlgkit.nlu.utterance, "tokenize", lambda text: seen.append(text) or tokenize(text))
    assert "dimmed" in caller.say(line).last
    assert seen == [line]


def test_undo_puts_every_state_back_but_never_unlocks(talk):
    caller = talk()
    before = caller.bot.domain.state("night_light")
    assert caller.say("night light to 30%", "undo").bot.domain.state("night_light") == before
    caller.say("unlock the back door", "lock it", "undo")
    assert caller.last == "I can't take that back for the back door."
    assert caller.bot.domain.state("back_door")["locked"] is True


@pytest.mark.parametrize(("answers", "speed"), [(["35"], 35), (["500", "maximum"], 100), (["cancel"], 50)])
def test_a_missing_role_is_collected_by_a_frame(talk, answers, speed):
    caller = talk().say("change the fan speed")
    assert caller.chat.reply.asking
    caller.say(*answers).settle()
    assert (caller.bot.domain.state("fan")["speed"], caller.kind) == (speed, "request")


def test_an_authors_kind_converses(talk):
    caller = talk(GREENHOUSE).say("dose the tank", "potassium").settle()
    assert caller.last.endswith("How many millilitres?")
    assert caller.say("20").settle().last == "Done: dose the tank with potash and 20 ml."
    assert caller.say("increase the dripper flow").last == "I've set the flow of the dripper to 15 litres."
    assert caller.say("is it running?").last == "No, the dripper is stopped."


def test_a_device_that_leaves_is_no_longer_offered(talk):
    caller = talk().say("lamp on")
    caller.bot.domain.detach("hall_lamp")
    assert "no longer there" in caller.say("1").last
    assert lit(caller) == set()


def test_a_failure_is_told_and_logged_and_a_refusal_is_passed_on(talk, caplog):
    def turn_on(device):
        raise dlgkit.Refuse("The baby is asleep.") if device == "night_light" else OSError("offline")

    caller = talk(turn_on=turn_on).say("lights on upstairs")
    assert (
        caller.last
        == "The baby is asleep. Something went wrong with the study lamp, so I can't tell if that worked."
    )
    assert "offline" in caplog.text
    assert caller.bot.domain.history(None) == []


def test_it_can_be_one_task_among_others(talk):
    tasks = """
    subtask wifi
      on "wifi password"
      say "It is on the router."
    subtask devices
      on "devices"
      suggest
    """
    caller = talk(FLAT + tasks).say("lamp on")
    assert "router" in caller.say("what's the wifi password").last
    assert lit(caller.say("the hall one")) == {"hall_lamp"}


@pytest.mark.parametrize("line", ["turn on the other lamp", "the other lamp too"])
def test_asking_for_the_other_is_no_correction(talk, line):
    assert lit(talk().say("hall lamp on", line)) == {"hall_lamp", "study_lamp"}


def test_an_old_deed_is_not_undone_by_a_stray_no(talk):
    assert lit(talk().say("lamp on", "1", "thanks", "is the fan on", "no")) == {"hall_lamp"}


def test_after_a_question_about_several_it_is_one_and_them_is_all(talk):
    assert lit(talk().say("are the lights upstairs on", "turn it on")) == set()
    assert lit(talk().say("are the lights upstairs on", "turn them on")) == {"study_lamp", "night_light"}


@pytest.mark.parametrize(
    ("name", "line", "reply"),
    [
        ("home", "is the fan on?", "No, the fan is off."),
        ("home", "where is the fan", "The fan is in the study."),
        ("home", "hall light on and which lights are on", "Lights on (1 of 7): the hall light."),
        ("home", "open the kitchen window and set it to 30%", "I've set the kitchen window to 30% open."),
        ("home", "lights on in the attic", "I don't know any room or device called “attic”."),
        ("casa", "a persiana está aberta?", "Não, a persiana está fechada."),
        ("casa", "o candeeiro está aceso?", "Não, o candeeiro está desligado."),
        ("casa", "as luzes estão apagadas?", "As 4 luzes estão desligadas."),
        ("casa", "baixa o candeeiro", "Reduzi o brilho do candeeiro para 80%."),
        ("casa", "liga todas as luzes", "Liguei todas as luzes."),
    ],
)
def test_replies(name, line, reply):
    assert Caller(dlgkit.load(EXAMPLES / f"{name}.dlg")).say(line).last.endswith(reply)


def test_no_conversation_raises_or_falls_silent(talk):
    lines = [
        "lamp on",
        "lights off",
        "yes",
        "no",
        "2",
        "9",
        "more",
        "undo",
        "the other one",
        "cancel",
        "help",
        "repeat",
        "start over",
        "thanks",
        "it",
        "both",
        "fan",
        "change the colour",
        "red",
        "set the speed",
        "max",
        "unlock",
        "is it on",
        "what's on upstairs",
        "the fan too",
        "I'm in the hall",
        "dim it and turn on the fan",
        "lamp and radio on",
        "skip",
        "hello",
    ]
    draw, caller = random.Random(0), talk("    patience 99" + FLAT)
    for _ in range(800):
        assert caller.say(draw.choice(lines)).last, caller.replies[-5:]
        if draw.random() < 0.05:
            caller.bot.domain.attach("fan", draw.choice(["fan", "light", "lock"]), "study")


def test_everything_off_says_what_it_left_on():
    caller = Caller(dlgkit.load(EXAMPLES / "home.dlg"))
    assert caller.say("everything off").last.endswith("I've left the freezer alone.")
    assert caller.say("is everything off?").last.endswith(": the freezer.")


def test_a_bare_plural_stays_in_the_speakers_room(talk):
    assert lit(talk().say("I'm in the hall", "lights on")) == {"hall_lamp"}
    caller = talk().say("I'm in the hall", "fans on")
    assert (lit(caller), caller.last) == (set(), "Shall I turn on the fan?")


@pytest.mark.parametrize(
    ("lines", "on"),
    [
        (["fan on", "don't undo"], {"fan"}),
        (["fan on", "undo, no wait"], {"fan"}),
        (["fan on", "no, undo"], set()),
        (["fan on", "back to normal"], set()),
        (["don't just turn on the fan"], set()),
        (["turn on the fan, never mind"], set()),
        (["turn on the night light, no wait, the fan"], {"fan"}),
        (["turn on the lamp in the hall, I mean the study"], {"study_lamp"}),
        (["turn on the fan, no, off"], set()),
        (["turn on the back light"], set()),
    ],
)
def test_second_thoughts(talk, lines, on):
    assert lit(talk().say(*lines)) == on


@pytest.mark.parametrize("before", [[], ["fan on"], ["lamp on"]])
def test_never_is_no_mere_answer(talk, before):
    caller = talk().say(*before, "never, please, unlock the back door")
    assert caller.bot.domain.state("back_door")["locked"] is True


def test_a_value_that_it_cannot_take_goes_to_no_other_device(talk):
    caller = talk(FLAT + "    device freezer: freezer").say("night light on", "eco")
    assert caller.last.startswith("I can't do that with the night light.")
