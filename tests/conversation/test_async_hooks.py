import asyncio
import functools
import threading

import pytest

import dlgkit
from scripted import CROSSING, FERRY, NOW, Caller, load

BOATS = """
    table boats: call fleet like "boats.csv"
    slot boat: row of boats
    subtask hire
      offer boat
"""


def decorated(function):
    return functools.wraps(function)(lambda **values: function(**values))


def by_send(chat, line):
    return chat.send(line)


def by_asend(chat, line):
    return asyncio.run(chat.asend(line))


def by_send_inside_a_loop(chat, line):
    async def handler():
        return chat.send(line)

    return asyncio.run(handler())


@pytest.mark.parametrize("send", [by_send, by_asend, by_send_inside_a_loop])
@pytest.mark.parametrize("wrap", [lambda function: function, decorated], ids=["bare", "decorated"])
def test_an_async_hook_has_run_by_the_time_that_the_bot_says_so(tmp_path, booked, send, wrap):
    async def book(origin):
        await asyncio.sleep(0)
        booked.append(origin)

    chat = Caller(load(tmp_path, FERRY, book=wrap(book))).say(CROSSING).at_go_ahead().chat
    assert send(chat, "yes").text == "Have a good crossing."
    assert booked == ["Oban"]


@pytest.mark.parametrize("send", [by_send, by_asend])
def test_an_async_hook_can_refuse(tmp_path, send):
    async def book():
        raise dlgkit.Refuse("That boat is full.", "day")

    reply = send(Caller(load(tmp_path, FERRY, book=book)).say(CROSSING).at_go_ahead().chat, "yes")
    assert (reply.text.startswith("That boat is full."), reply.asking) == (True, ("day",))


def test_a_decorated_generator_is_no_success(tmp_path, caplog):
    def book():
        yield

    caller = Caller(load(tmp_path, FERRY, book=decorated(book))).say(CROSSING).go_ahead()
    assert caller.chat.status == "open"
    assert "returned a generator" in caplog.text


async def fleet_at_once():
    return [{"name": "Tern"}]


async def fleet_one_by_one():
    yield {"name": "Tern"}


@pytest.mark.parametrize("fleet", [fleet_at_once, fleet_one_by_one])
def test_a_tables_hook_may_be_async(tmp_path, fleet):
    (tmp_path / "boats.csv").write_text("name\nHeron\n")
    bot = load(tmp_path, BOATS, fleet=fleet)
    assert "Tern" in bot.start().reply.text
    assert "Tern" in asyncio.run(bot.astart()).reply.text


def test_asend_keeps_a_plain_hook_off_the_event_loop(tmp_path):
    threads = []
    bot = load(tmp_path, FERRY, book=lambda: threads.append(threading.current_thread()))
    by_asend(Caller(bot).say(CROSSING).at_go_ahead().chat, "yes")
    assert threads[0] is not threading.current_thread()


def test_a_call_that_is_cancelled_may_have_gone_through(tmp_path, booked):
    async def book():
        booked.append("begun")
        asyncio.current_task().cancel()
        await asyncio.sleep(0)

    chat = Caller(load(tmp_path, FERRY, book=book)).say(CROSSING).at_go_ahead().chat
    with pytest.raises(asyncio.CancelledError):
        by_asend(chat, "yes")
    assert "can't tell whether" in chat.send("yes").text
    assert booked == ["begun"]


def test_a_checkpoint_may_be_async(ferry_bot):
    dumps = []

    async def store(dump):
        dumps.append(dump)

    asyncio.run(Caller(ferry_bot).say(CROSSING).at_go_ahead().chat.asend("yes", before_call=store))
    assert asyncio.run(ferry_bot.aresume(dumps[0], now=NOW)).notice
