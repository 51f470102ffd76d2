import json

import pytest

import dlgkit
from scripted import CROSSING, FERRY, NOW, Caller, load


def test_conversations_share_nothing(ferry_bot):
    first, second = Caller(ferry_bot).say("from Oban"), Caller(ferry_bot).say("from Skye")
    assert (first.values, second.values) == ({"origin": "Oban"}, {"origin": "Skye"})


def test_a_resumed_conversation_is_the_same_one(ferry_bot):
    chat = Caller(ferry_bot, user="kim").say(CROSSING).chat
    resumed = ferry_bot.resume(chat.dump(), now=NOW)
    assert (resumed.reply, resumed.values, resumed.user) == (chat.reply, chat.values, "kim")
    assert (resumed.dump(), resumed.notice) == (chat.dump(), "")


def test_a_call_cut_short_is_never_silently_repeated(ferry_bot, booked):
    checkpoints = []
    Caller(ferry_bot).say(CROSSING).at_go_ahead().chat.send("yes", before_call=checkpoints.append)
    resumed = ferry_bot.resume(checkpoints[0], now=NOW)
    assert "can't tell whether" in resumed.notice
    assert resumed.reply.text.startswith(resumed.notice)
    assert (resumed.reply.kind, len(booked)) == ("go_ahead", 1)


def test_no_call_runs_if_its_checkpoint_cannot_be_stored(ferry_bot, booked):
    chat = Caller(ferry_bot).say(CROSSING).at_go_ahead().chat
    with pytest.raises(ZeroDivisionError):
        chat.send("yes", before_call=lambda dump: 1 / 0)
    assert booked == []


@pytest.mark.parametrize(
    ("old", "new", "restarted"),
    [
        ("Have a good crossing.", "Bon voyage.", False),
        ("Ullapool", "Ullapool | Iona", False),
        ("Oban | ", "", True),
        ("origin", "start", True),
    ],
)
def test_a_dump_resumes_under_an_edited_spec_only_if_it_fits(tmp_path, ferry_bot, old, new, restarted):
    dump = Caller(ferry_bot).say("from Oban").chat.dump()
    resumed = load(tmp_path, FERRY.replace(old, new), book=lambda: None).resume(dump, now=NOW)
    assert resumed.restarted is restarted
    assert ("start again" in resumed.reply.text) is restarted
    assert resumed.values == ({} if restarted else {"origin": "Oban"})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda dump: dump[:-20], "cut short"),
        (lambda dump: "[1, 2]", "not a conversation"),
        (lambda dump: "[" * 100_000, "damaged"),
        (lambda dump: json.dumps(json.loads(dump) | {"version": 99}), "format 99"),
        (lambda dump: json.dumps(json.loads(dump) | {"dialogue": "taxi"}), "dialogue taxi"),
        (lambda dump: json.dumps(json.loads(dump) | {"state": {}}), "damaged"),
    ],
)
def test_a_damaged_or_foreign_dump_is_refused_by_name(ferry_bot, damage, cause):
    with pytest.raises(dlgkit.DumpError, match=cause):
        ferry_bot.resume(damage(ferry_bot.start().dump()))
