import contextlib
import sqlite3
import time

import pytest

from dlgkit.database import StoreError
from dlgkit.server.stores import StoreAway
from dlgkit.server.stores import redis as redis_store
from dlgkit.server.stores.redis import RedisStore
from dlgkit.server.stores.sqlite import SqliteStore


@pytest.fixture
def opened(tmp_path):
    with contextlib.ExitStack() as stack:

        def open_store(name, bot="bot", idle=60):
            store = RedisStore(name, bot, idle) if "://" in name else SqliteStore(tmp_path / name, bot, idle)
            return stack.enter_context(contextlib.closing(store))

        yield open_store


def put(store, sender, dump):
    store.hold(sender).finish(dump)


def get(store, sender):
    hold = store.hold(sender)
    hold.release()
    return hold.text


def test_a_conversation_is_saved_replaced_and_erased(store, opened):
    conversations = opened(store)
    assert get(conversations, "ana") is None
    for dump in ("first", "second", None):
        put(conversations, "ana", dump)
        assert get(conversations, "ana") == dump


def test_a_hold_shuts_out_that_sender_alone(store, opened):
    conversations = opened(store)
    hold = conversations.hold("ana")
    assert conversations.hold("ana") is None
    assert conversations.hold("rui") is not None
    hold.release()
    assert conversations.hold("ana") is not None


def test_senders_are_only_text_and_bots_are_apart(store, opened):
    senders = ["a", "A", "a ", "a\0b", "'; DROP TABLE conversations; --", "a\r\nFLUSHALL", "1", "01", "é"]
    conversations = opened(store)
    for sender in senders:
        put(conversations, sender, f"of {sender}")
    assert [get(conversations, sender) for sender in senders] == [f"of {sender}" for sender in senders]
    assert get(opened(store, bot="other"), "a") is None


def test_an_idle_conversation_expires(store, opened):
    conversations = opened(store, idle=0.01)
    put(conversations, "ana", "dump")
    time.sleep(0.03)
    assert get(conversations, "ana") is None


def test_upkeep_deletes_only_expired_rows(opened, tmp_path):
    brief, lasting = opened("store", idle=0.01), opened("store")
    put(brief, "ana", "dump")
    put(lasting, "rui", "dump")
    time.sleep(0.03)
    brief.upkeep()
    with contextlib.closing(sqlite3.connect(tmp_path / "store")) as database:
        assert database.execute("SELECT sender FROM conversations").fetchall() == [("rui",)]


def test_a_backlog_of_expired_rows_goes_a_batch_at_each_upkeep(opened, tmp_path, monkeypatch):
    monkeypatch.setattr("dlgkit.server.stores.sqlite.SWEEP_ROWS", 2)
    put(opened("store"), "rui", "dump")
    conversations, left = opened("store"), []
    with contextlib.closing(sqlite3.connect(tmp_path / "store", isolation_level=None)) as database:
        database.executemany("INSERT INTO conversations VALUES ('bot', ?, 'dump', 0)", "abc")
        for _ in range(2):
            conversations.upkeep()
            left += database.execute("SELECT count(*) FROM conversations").fetchone()
    assert left == [2, 1]


def test_what_expired_leaves_the_files_or_the_store_says_that_it_could_not(opened, tmp_path):
    def is_on_disk():
        return any(b"private" in path.read_bytes() for path in tmp_path.glob("store*"))

    conversations = opened("store", idle=0.01)
    put(conversations, "ana", "private")
    time.sleep(0.03)
    with contextlib.closing(sqlite3.connect(tmp_path / "store", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM conversations")
        conversations.upkeep()
        conversations.upkeep()
        with pytest.raises(StoreError, match=r"may remain in .*store-wal"):
            conversations.upkeep()
    assert is_on_disk()
    conversations.upkeep()
    assert not is_on_disk()


def test_a_locked_file_is_not_waited_for_and_the_write_can_be_tried_again(opened, tmp_path):
    conversations = opened("store")
    with contextlib.closing(sqlite3.connect(tmp_path / "store", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        hold = conversations.hold("ana")
        with pytest.raises(StoreAway):
            hold.finish("dump")
        assert conversations.hold("ana") is None
    hold.finish("dump")
    assert get(conversations, "ana") == "dump"


def test_a_deleted_file_fails_the_probe(opened, tmp_path):
    conversations = opened("store")
    conversations.probe()
    (tmp_path / "store").unlink()
    with pytest.raises(StoreError):
        conversations.probe()


def test_a_lapsed_lease_saves_only_if_nobody_came_between(redis_server, redis_client, opened):
    conversations = opened(redis_server)
    put(conversations, "ana", "é")
    hold = conversations.hold("ana")
    redis_client.delete("dlgkit:bot:lease:ana")
    hold.save("second")
    assert conversations.hold("ana") is None
    redis_client.delete("dlgkit:bot:lease:ana")
    put(conversations, "ana", "newer")
    with pytest.raises(StoreError, match="lost its hold"):
        hold.finish("third")
    assert get(conversations, "ana") == "newer"


def test_a_machine_with_a_wrong_clock_goes_by_redis(redis_server, redis_client, opened, monkeypatch):
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() - 3600)
    assert opened(redis_server).now() == pytest.approx(true_time(), abs=60)


def test_a_worker_that_lost_its_lease_overwrites_nothing(redis_server, redis_client, opened):
    frozen, other = opened(redis_server), opened(redis_server)
    stale = frozen.hold("ana")
    redis_client.delete("dlgkit:bot:lease:ana")
    current = other.hold("ana")
    current.save("newer")
    frozen.upkeep()
    for dump in ("older", None):
        with pytest.raises(StoreError, match="lost its hold"):
            stale.save(dump)
        with pytest.raises(StoreError, match="lost its hold"):
            stale.finish(dump)
    stale.release()
    assert frozen.hold("ana") is None
    current.release()
    assert get(other, "ana") == "newer"


@pytest.mark.parametrize("dump", ["dump", None])
def test_finishing_is_safe_to_send_twice(redis_server, redis_client, opened, dump):
    conversations = opened(redis_server)
    hold = conversations.hold("ana")
    hold.finish(dump)
    hold.finish(dump)
    assert get(conversations, "ana") == dump


def test_a_lease_lapses_without_upkeep(redis_server, redis_client, opened, monkeypatch):
    monkeypatch.setattr(redis_store, "LEASE_MILLISECONDS", 10)
    opened(redis_server).hold("ana")
    time.sleep(0.03)
    assert opened(redis_server).hold("ana") is not None


def test_redis_of_another_format_is_refused(redis_server, redis_client, opened):
    redis_client.set("dlgkit:format", "2")
    with pytest.raises(StoreError, match=r"redis\.sock is in format '2'"):
        opened(redis_server)
    assert redis_client.get("dlgkit:format") == "2"


def test_a_foreign_key_is_refused_and_kept(redis_server, redis_client, opened):
    redis_client.rpush("dlgkit:bot:conversation:ana", "theirs")
    with pytest.raises(StoreError, match=r"redis\.sock"):
        opened(redis_server).hold("ana")
    assert redis_client.lrange("dlgkit:bot:conversation:ana", 0, -1) == ["theirs"]


@pytest.mark.parametrize("url", ["unix://:hunter2@{}/none.sock", "unix://{}/none.sock?password=hunter2"])
def test_an_unreachable_redis_is_named_without_its_password(url, opened, tmp_path):
    with pytest.raises(StoreError, match=r"none\.sock") as raised:
        opened(url.format(tmp_path))
    assert "hunter2" not in str(raised.value)
