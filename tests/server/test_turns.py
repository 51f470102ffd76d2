"""Stored turns without HTTP, where a message's time of arrival can be given."""

import asyncio
import time

import pytest

import dlgkit
from commandline import write_spec
from dlgkit.database import StoreError
from dlgkit.server.messages import Message
from dlgkit.server.metrics import Metrics
from dlgkit.server.stores.redis import RedisStore
from dlgkit.server.stores.sqlite import SqliteStore
from dlgkit.server.turns import Turns
from serving import PARCELS


@pytest.fixture
def done():
    return []


@pytest.fixture
def turns(tmp_path, store, done):
    hooks = {"dispatch": lambda count: done.append(count)}
    bot = dlgkit.load(write_spec(tmp_path, PARCELS), hooks)
    kept = RedisStore(store, "bot", 60) if "://" in store else SqliteStore(tmp_path / store, "bot", 60)
    turns = Turns(bot, kept, None, Metrics.for_workers(1)[0], idle=60, hook_timeout=5)
    yield turns
    turns.close()


def say(turns, *lines, **fields):
    return [asyncio.run(turns.answer(Message("ana", line, **fields))) for line in lines][-1]


@pytest.mark.parametrize("line", ["yes", "yes, 3 large", "3 large", "/affirm", "no"])
def test_a_line_that_crossed_with_a_read_back_answers_nothing(turns, done, line):
    before = time.monotonic()
    asked = say(turns, "hi", "large", "3")
    assert say(turns, line, arrived=before) == asked
    assert done == []
    say(turns, "yes")
    assert done == [3]


def test_it_may_still_correct_a_value(turns, done):
    before = time.monotonic()
    say(turns, "hi", "large", "3")
    assert "4" in say(turns, "yes but make it 4", arrived=before).text
    assert done == []
    assert say(turns, "yes").text == "Sent 4 large."


def test_it_may_answer_a_question_for_a_slot(turns):
    before = time.monotonic()
    say(turns, "hi")
    assert say(turns, "large", arrived=before).text.endswith("How many?")


def test_a_bare_dump_is_taken_over(turns):
    turns.store.hold("ana").finish(turns.bot.start(first="large").dump())
    assert say(turns, "3", "yes").text == "Sent 3 large."


@pytest.mark.parametrize(("old", "new", "cause"), [(", 2,", ", 3,", "format 3"), ("]\n", "\n", "damaged")])
def test_a_later_or_damaged_entry_is_refused_until_a_restart(turns, old, new, cause):
    say(turns, "hi")
    hold = turns.store.hold("ana")
    hold.finish(hold.text.replace(old, new, 1))
    with pytest.raises(StoreError, match=cause):
        say(turns, "large")
    assert say(turns, "/restart").text == "Welcome. What size?"
