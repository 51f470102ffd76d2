"""A file of each format as dlgkit 0.2 wrote it. They must always open, so never write them again."""

import datetime as dt
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import dlgkit
from dlgkit.cli.main import dlg
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit_dsl import load_spec
from stored_files import assert_goes_on, restore_conversations, restore_store

SAVED = Path(__file__).parent / "release_0_2"
EARLIER = SAVED.with_name("version_1")
NOW = dt.datetime(2027, 3, 10, 9)
CONVERSATIONS = [json.loads(line) for line in (SAVED / "conversations.jsonl").read_bytes().splitlines()]
"""Each has a dump, what dlgkit 0.2.0 showed on resuming it, and what it then answered to a few lines."""


@pytest.fixture(scope="module")
def cafe():
    return dlgkit.load(SAVED / "cafe.dlg", policy=SAVED / "cafe.policy")


def test_a_policy_has_values_for_typists_and_for_callers():
    policy = Policy.load(SAVED / "cafe.policy", compile_spec(load_spec(SAVED / "cafe.dlg")))
    assert policy.for_callers.keys() == policy.q_values.keys() >= {"order", "sit"}
    assert policy.for_callers["order"].tobytes() != policy.q_values["order"].tobytes()


@pytest.mark.parametrize("saved", CONVERSATIONS, ids=lambda saved: saved["name"])
def test_a_conversation_resumes_and_goes_on_as_it_did(cafe, saved):
    # A release that rewords any phrase puts a go-ahead again, so this stands for one that has not.
    dump = json.loads(saved["dump"])
    dump["state"]["terms"] = json.loads(cafe.start().dump())["state"]["terms"]
    assert_goes_on(cafe.resume(json.dumps(dump), now=NOW), saved["turns"])


@pytest.mark.parametrize("saved", CONVERSATIONS, ids=lambda saved: saved["name"])
def test_a_conversation_opens_whole_as_it_was_saved(cafe, saved):
    chat = cafe.resume(saved["dump"], now=NOW)
    assert not chat.restarted
    assert {slot: repr(value) for slot, value in chat.values.items()} == saved["turns"][0]["values"]


def test_a_server_takes_over_the_entries_in_its_store(tmp_path, serve):
    folder = shutil.copytree(SAVED, tmp_path / "cafe")
    store = restore_conversations(SAVED / "conversations.sql", tmp_path / "store")
    server = serve(folder / "cafe.dlg", "--policy", folder / "cafe.policy", "--store", store)
    assert "Armchair" in server.say("ana", "the second")
    [repeated] = server.post("ana", "a retry", message_id="asked for the lounge")
    assert "2. Armchair" in repeated["text"]
    assert server.post("handed over", "hello?") == []


def test_a_store_keeps_its_states_and_habits(tmp_path):
    store = restore_store(SAVED / "store.sql", tmp_path / "store")
    home = dlgkit.load(EARLIER / "house.dlg", policy=EARLIER / "house.policy", store=store).domain
    assert home.state("desk_lamp")["brightness"] == 30
    assert len(home.history("kim")) == 4
    assert home.rank(task="turn_off", user="kim", now=NOW)[0].devices == ("desk_lamp",)


def test_a_log_is_reviewed_and_fitted():
    files = [str(SAVED / "cafe.dlg"), str(SAVED / "log.jsonl")]
    review = CliRunner().invoke(dlg, ["review", *files]).output
    assert "2 conversations" in review
    assert '"xylophone"' in review
    assert "conversations: 1;" in CliRunner().invoke(dlg, ["fit", *files]).output
