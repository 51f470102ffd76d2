"""Files as version 1 of each format wrote them. They must always open, so never write them again."""

import datetime as dt
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import dlgkit
from dlgkit.cli.main import dlg
from stored_files import assert_goes_on, restore_conversations, restore_store

SAVED = Path(__file__).parent / "version_1"
NOW = dt.datetime(2027, 3, 10, 9)
CONVERSATIONS = [json.loads(line) for line in (SAVED / "conversations.jsonl").read_bytes().splitlines()]
"""Each has a dump, what dlgkit 0.1.0 showed on resuming it, and what it then answered to a few lines."""


def load(spec):
    return dlgkit.load(SAVED / f"{spec}.dlg", policy=SAVED / f"{spec}.policy")


@pytest.mark.parametrize("saved_again", [False, True], ids=["directly", "saved_again"])
@pytest.mark.parametrize("saved", CONVERSATIONS, ids=lambda saved: saved["name"])
def test_a_conversation_resumes_and_goes_on_as_it_did(saved, saved_again):
    bot = load(saved["spec"])
    for line in saved["earlier"]:  # a device's state is no part of a dump
        bot.start("kim", NOW).send(line)
    chat = bot.resume(saved["dump"], now=NOW)
    if saved_again:
        chat = bot.resume(chat.dump(), now=NOW)
    assert_goes_on(chat, saved["turns"])


def test_a_server_takes_over_the_conversations_in_its_store(tmp_path, serve):
    folder = shutil.copytree(SAVED, tmp_path / "inn")
    store = restore_conversations(SAVED / "conversations.sql", tmp_path / "store")
    server = serve(folder / "inn.dlg", "--policy", folder / "inn.policy", "--store", store)
    assert server.say("ana", "yes").startswith("The Jetty is yours, as JE7.")
    assert server.say("rui", "/greet") == "Charge 20.5 to A123?"
    assert server.say("rui", "yes", "2468").startswith("Paid.")


def test_a_server_takes_over_the_conversations_in_redis(tmp_path, serve, redis_server, redis_client):
    folder = shutil.copytree(SAVED, tmp_path / "inn")
    redis_client.mset(json.loads((SAVED / "redis.json").read_bytes()))
    server = serve(folder / "inn.dlg", "--policy", folder / "inn.policy", "--store", redis_server)
    assert server.say("rui", "yes") == "Charge 20.5 to A123?"
    assert server.say("rui", "yes", "2468").startswith("Paid.")


def test_a_policy_and_a_conversation_go_on():
    bot = load("tea")
    chat = bot.resume((SAVED / "conversation.json").read_text(), now=NOW)
    assert (chat.restarted, chat.user) == (False, "kim")
    assert chat.send("yes").text == "green on Thursday 11 March."


def test_a_store_keeps_its_states_and_habits(tmp_path):
    store = restore_store(SAVED / "store.sql", tmp_path / "store")
    home = dlgkit.load(SAVED / "flat.dlg", store=store).domain
    assert home.state("floor_lamp")["brightness"] == 30
    assert home.rank(task="turn_off", user="kim", now=NOW)[0].devices == ("floor_lamp",)


def test_a_log_is_read():
    result = CliRunner().invoke(dlg, ["fit", str(SAVED / "tea.dlg"), str(SAVED / "log.jsonl")])
    assert "conversations: 1; answers to a question for a slot: 1" in result.output


def test_a_whole_translation_still_loads_and_talks(tmp_path):
    source = (SAVED / "tea.dlg").read_text(encoding="utf-8")
    (tmp_path / "tea.dlg").write_text(f'{source}\nlanguage "{SAVED / "translation.dlg"}"\n', encoding="utf-8")
    chat = dlgkit.load(tmp_path / "tea.dlg").start(now=NOW)
    chat.send("green, amanhã")
    assert chat.send("sim").text == "green on quinta-feira, 11 de março."
