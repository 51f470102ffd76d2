"""Conversations in Redis, for the workers of many machines.

A hold is a lease that its worker keeps renewing, so it lasts as long as a hook takes, and lapses soon after
the worker dies. Every write checks the lease, so a worker that was frozen or cut off overwrites nothing.
"""

import contextlib
import re
import secrets
from collections.abc import Iterator
from typing import Any

import redis
from attrs import frozen

from dlgkit.database import StoreError

VERSION = "1"
VERSION_KEY = "dlgkit:format"
LEASE_MILLISECONDS = 6000
TIMEOUT_SECONDS = 5
CONNECTIONS = 16

# Each script gets the keys of a lease and its conversation, then the holder's token. The client may send
# one twice after a lost connection, so each is safe to repeat.
TAKE = """
local holder, dump = redis.call('GET', KEYS[1]), redis.call('GET', KEYS[2])
if holder and holder ~= ARGV[1] then return {0, ''} end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return {1, dump or ''}
"""
IF_HELD = "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end {} return 1"
WRITE = IF_HELD.format("redis.call('SET', KEYS[2], ARGV[2], 'PX', ARGV[3])")
ERASE = IF_HELD.format("redis.call('DEL', KEYS[2])")
RENEW = IF_HELD.format("redis.call('PEXPIRE', KEYS[1], ARGV[2])")
RELEASE = IF_HELD.format("redis.call('DEL', KEYS[1])")
# Sent twice, this finds its lease gone, but the conversation as it left it. An empty dump erases.
FINISH = """
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return (redis.call('GET', KEYS[2]) or '') == ARGV[2] end
if ARGV[2] == '' then redis.call('DEL', KEYS[2]) else redis.call('SET', KEYS[2], ARGV[2], 'PX', ARGV[3]) end
redis.call('DEL', KEYS[1])
return 1
"""


class RedisStore:
    is_local = False

    def __init__(self, url: str, bot: str, idle: float) -> None:
        self.name = _without_password(url)
        self._bot, self._idle_milliseconds = bot, max(1, round(idle * 1000))
        self._holds: set[RedisHold] = set()
        with self._naming_errors():
            pool = redis.BlockingConnectionPool.from_url(
                url,
                max_connections=CONNECTIONS,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                decode_responses=True,
            )
            self._redis = redis.Redis.from_pool(pool)
            self._redis.set(VERSION_KEY, VERSION, nx=True)
            found = self._redis.get(VERSION_KEY)
        if found != VERSION:
            self.close()
            raise StoreError(
                f"The store {self.name} is in format {found!r}, but this dlgkit reads format {VERSION}."
            )

    def hold(self, sender: str) -> "RedisHold | None":
        token = secrets.token_hex(16)
        taken, dump = self._run(TAKE, sender, token, LEASE_MILLISECONDS)
        if not taken:
            return None
        hold = RedisHold(self, sender, token, dump or None)
        self._holds.add(hold)
        return hold

    def write(self, hold: "RedisHold", dump: str | None) -> None:
        script, arguments = (ERASE, ()) if dump is None else (WRITE, (dump, self._idle_milliseconds))
        self._save(script, hold, *arguments)

    def finish(self, hold: "RedisHold", dump: str | None) -> None:
        try:
            self._save(FINISH, hold, dump or "", self._idle_milliseconds)
        except StoreError:
            self.release(hold)
            raise
        self._holds.discard(hold)

    def release(self, hold: "RedisHold") -> None:
        self._holds.discard(hold)
        with contextlib.suppress(StoreError):  # the lease will lapse by itself
            self._run(RELEASE, hold.sender, hold.token)

    def upkeep(self) -> None:
        with self._naming_errors(), self._redis.pipeline(transaction=False) as batch:
            for hold in self._holds.copy():
                batch.eval(RENEW, 2, *self._keys(hold.sender), hold.token, LEASE_MILLISECONDS)
            batch.execute()

    def close(self) -> None:
        self._redis.close()

    def _save(self, script: str, hold: "RedisHold", *arguments: str | int) -> None:
        if not self._run(script, hold.sender, hold.token, *arguments):
            raise StoreError(
                f"This worker lost its hold on {hold.sender!r} in {self.name}, so saved nothing."
            )

    def _run(self, script: str, sender: str, *arguments: str | int) -> Any:
        with self._naming_errors():
            return self._redis.eval(script, 2, *self._keys(sender), *arguments)

    def _keys(self, sender: str) -> tuple[str, str]:
        return f"dlgkit:{self._bot}:lease:{sender}", f"dlgkit:{self._bot}:conversation:{sender}"

    @contextlib.contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, ValueError, TypeError) as error:  # the last two come from a bad URL
            raise StoreError(f"Cannot use the store {self.name}: {error}") from error


@frozen
class RedisHold:
    store: RedisStore
    sender: str
    token: str
    dump: str | None

    def save(self, dump: str | None, *, sync: bool = False) -> None:
        """When Redis waits for its disk is a setting of that server, so `sync` adds nothing."""
        self.store.write(self, dump)

    def release(self) -> None:
        self.store.release(self)

    def finish(self, dump: str | None) -> None:
        self.store.finish(self, dump)


def _without_password(url: str) -> str:
    return re.sub(r"(?<=://)[^?]*@|\?.*", "", url)
