"""Files as version 1 of each format wrote them. They must always open, so never write them again."""

import datetime as dt
import sqlite3
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

import dlgkit
from dlgkit.cli.main import dlg

SAVED = Path(__file__).parent / "version_1"
NOW = dt.datetime(2027, 3, 10, 9)


def test_a_policy_and_a_conversation_go_on():
    bot = dlgkit.load(SAVED / "tea.dlg", policy=SAVED / "tea.policy")
    chat = bot.resume((SAVED / "conversation.json").read_text(), now=NOW)
    assert (chat.restarted, chat.user) == (False, "kim")
    assert chat.send("yes").text == "green on Thursday 11 March."


def test_a_store_keeps_its_states_and_habits(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store")) as database:
        database.executescript((SAVED / "store.sql").read_text())
    home = dlgkit.load(SAVED / "flat.dlg", store=tmp_path / "store").domain
    assert home.state("floor_lamp")["brightness"] == 30
    assert home.rank(task="turn_off", user="kim", now=NOW)[0].devices == ("floor_lamp",)


def test_a_log_is_read():
    result = CliRunner().invoke(dlg, ["fit", str(SAVED / "tea.dlg"), str(SAVED / "log.jsonl")])
    assert "conversations: 1; answers to a question for a slot: 1" in result.output
