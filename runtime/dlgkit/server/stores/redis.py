"""Conversations in Redis, for the workers of many machines.

A hold is a lease that its worker keeps renewing, so it lasts as long as a hook takes, and lapses soon after
the worker dies. A worker that was frozen or cut off overwrites nothing: without its lease, it may write only
if nobody else has one and the entry is still as it left it.
"""

import contextlib
import hashlib
import re
import secrets
import time
from collections.abc import Iterator
from typing import Any

import redis
from attrs import define

from dlgkit.database import StoreError
from dlgkit.server.stores import StoreAway

VERSION = "1"
VERSION_KEY = "dlgkit:format"
LEASE_MILLISECONDS = 6000
TIMEOUT_SECONDS = 5
CONNECTIONS = 16

# Each script gets the keys of a lease and its entry, then the holder's token and the lease's length. One may
# be sent twice after a lost connection, so each is safe to repeat.
TAKE = """
local holder, text = redis.call('GET', KEYS[1]), redis.call('GET', KEYS[2])
if holder and holder ~= ARGV[1] then return {0, ''} end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return {1, text or ''}
"""
# Then come the digest of the entry as it was left, its new text and its life. Empty text erases it, and a
# lease of no length is released.
WRITE = """
local holder = redis.call('GET', KEYS[1])
if holder ~= ARGV[1] then
  local stored = redis.call('GET', KEYS[2]) or ''
  if stored == ARGV[4] and ARGV[2] == '0' then return 1 end
  if holder or (stored ~= ARGV[4] and redis.sha1hex(stored) ~= ARGV[3]) then return 0 end
end
if ARGV[4] == '' then redis.call('DEL', KEYS[2]) else redis.call('SET', KEYS[2], ARGV[4], 'PX', ARGV[5]) end
if ARGV[2] == '0' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
return 1
"""
RENEW = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end"
RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class RedisStore:
    is_local = False

    def __init__(self, url: str, bot: str, idle: float) -> None:
        self.name = _without_password(url)
        self._bot, self._idle_milliseconds = bot, max(1, round(idle * 1000))
        self._holds: set[RedisHold] = set()
        self._clock_ahead = 0.0
        with self._naming_errors():
            pool = redis.BlockingConnectionPool.from_url(
                url,
                max_connections=CONNECTIONS,
                timeout=TIMEOUT_SECONDS,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                decode_responses=True,
            )
            self._redis: Any = redis.Redis.from_pool(pool)
            self._redis.set(VERSION_KEY, VERSION, nx=True)
            found = self._redis.get(VERSION_KEY)
        if found != VERSION:
            self.close()
            raise StoreError(
                f"The store {self.name} is in format {found!r}, but this dlgkit reads format {VERSION}."
            )
        self.upkeep()

    def is_durable(self) -> bool:
        with self._naming_errors(), contextlib.suppress(redis.ResponseError):  # INFO may be forbidden
            return bool(self._redis.info("persistence").get("aof_enabled"))
        return False

    def hold(self, sender: str) -> "RedisHold | None":
        token = secrets.token_hex(16)
        taken, text = self._run(TAKE, sender, token, LEASE_MILLISECONDS)
        if not taken:
            return None
        hold = RedisHold(self, sender, token, text or None)
        self._holds.add(hold)
        return hold

    def write(self, hold: "RedisHold", text: str | None, *, release: bool) -> None:
        lease = 0 if release else LEASE_MILLISECONDS
        before = hashlib.sha1((hold.text or "").encode(), usedforsecurity=False).hexdigest()
        if not self._run(WRITE, hold.sender, hold.token, lease, before, text or "", self._idle_milliseconds):
            raise StoreError(
                f"This worker lost its hold on {hold.sender!r} in {self.name}, so saved nothing."
            )
        hold.text = text
        if release:
            self._holds.discard(hold)

    def release(self, hold: "RedisHold") -> None:
        self._holds.discard(hold)
        with contextlib.suppress(StoreError):  # the lease will lapse by itself
            self._run(RELEASE, hold.sender, hold.token)

    def now(self) -> float:
        return time.time() + self._clock_ahead

    def probe(self) -> None:
        with self._naming_errors():
            self._redis.set(f"dlgkit:{self._bot}:probe", "", px=1)

    def upkeep(self) -> None:
        with self._naming_errors(), self._redis.pipeline(transaction=False) as batch:
            for hold in self._holds.copy():
                batch.eval(RENEW, 2, *self._keys(hold.sender), hold.token, LEASE_MILLISECONDS)
            batch.eval("return redis.call('TIME')", 0)
            sent = time.time()
            seconds, microseconds = batch.execute()[-1]
        # Redis read its clock at some moment of the round trip. Ours is corrected only as far as that proves.
        theirs = int(seconds) + int(microseconds) / 1e6
        self._clock_ahead = min(max(self._clock_ahead, theirs - time.time()), theirs - sent)

    def close(self) -> None:
        self._redis.close()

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
            may_pass = isinstance(error, redis.ConnectionError | redis.TimeoutError | redis.ReadOnlyError)
            kind = StoreAway if may_pass else StoreError
            raise kind(f"Cannot use the store {self.name}: {error}") from error


@define(eq=False)
class RedisHold:
    store: RedisStore
    sender: str
    token: str
    text: str | None

    def save(self, text: str | None) -> None:
        """When Redis waits for its disk is a setting of that server."""
        self.store.write(self, text, release=False)

    def finish(self, text: str | None) -> None:
        self.store.write(self, text, release=True)

    def release(self) -> None:
        self.store.release(self)


def _without_password(url: str) -> str:
    return re.sub(r"(?<=://)[^?]*@|\?.*", "", url)
