"""Conversations in a SQLite file, for the workers of one machine.

A hold is the kernel's lock on one byte of a second, empty file. It needs no lease: it lasts as long as a
hook takes, and ends the moment that its process dies.
"""

import fcntl
import hashlib
import os
import threading
import time
from pathlib import Path

from attrs import define

from dlgkit.database import naming_errors, open_database

VERSION = 1
SWEEP_SECONDS = 60
SCHEMA = """CREATE TABLE conversations (
    bot TEXT, sender TEXT, dump TEXT NOT NULL, expires REAL NOT NULL, PRIMARY KEY (bot, sender)
)"""
READ = "SELECT dump FROM conversations WHERE bot = ? AND sender = ? AND expires > ?"
WRITE = """INSERT INTO conversations VALUES (?, ?, ?, ?)
    ON CONFLICT (bot, sender) DO UPDATE SET dump = excluded.dump, expires = excluded.expires"""
ERASE = "DELETE FROM conversations WHERE bot = ? AND sender = ?"
SWEEP = "DELETE FROM conversations WHERE expires <= ?"


class SqliteStore:
    """Open one for each process: the kernel's locks tell processes apart, not objects."""

    is_local = True

    def __init__(self, path: Path, bot: str, idle: float) -> None:
        self.name = str(path)
        self._path, self._bot, self._idle = path, bot, idle
        self._database = open_database(path, "conversations", VERSION, [SCHEMA])
        self._log = Path(f"{path.resolve()}-wal")
        with naming_errors(path):
            self._locks = os.open(f"{path.resolve()}-locks", os.O_RDWR | os.O_CREAT, 0o600)
        self._mutex = threading.Lock()
        self._held: set[str] = set()
        self._next_sweep = 0.0

    def hold(self, sender: str) -> "SqliteHold | None":
        with self._mutex, naming_errors(self._path):
            if sender in self._held or not self._lock(sender, fcntl.LOCK_EX | fcntl.LOCK_NB):
                return None
            try:
                row = self._database.execute(READ, (self._bot, sender, time.time())).fetchone()
            except BaseException:
                self._lock(sender, fcntl.LOCK_UN)
                raise
            self._held.add(sender)
        return SqliteHold(self, sender, row[0] if row else None)

    def write(self, sender: str, dump: str | None, sync: bool) -> None:
        with self._mutex, naming_errors(self._path):
            if dump is None:
                self._database.execute(ERASE, (self._bot, sender))
            else:
                self._database.execute(WRITE, (self._bot, sender, dump, time.time() + self._idle))
        if sync:  # SQLite's own full sync would keep every other sender waiting for the disk too
            with naming_errors(self._path), self._log.open("r+b", buffering=0) as log:
                os.fsync(log)

    def release(self, sender: str) -> None:
        with self._mutex:
            self._lock(sender, fcntl.LOCK_UN)
            self._held.remove(sender)

    def upkeep(self) -> None:
        if time.monotonic() >= self._next_sweep:
            self._next_sweep = time.monotonic() + min(self._idle, SWEEP_SECONDS)
            with self._mutex, naming_errors(self._path):
                self._database.execute(SWEEP, (time.time(),))

    def close(self) -> None:
        self._database.close()
        os.close(self._locks)

    def _lock(self, sender: str, operation: int) -> bool:
        digest = hashlib.blake2b(f"{self._bot}:{sender}".encode(), digest_size=7).digest()
        try:
            fcntl.lockf(self._locks, operation, 1, int.from_bytes(digest))
        except (BlockingIOError, PermissionError):  # POSIX allows either for "taken"
            return False
        return True


@define
class SqliteHold:
    store: SqliteStore
    sender: str
    dump: str | None

    def save(self, dump: str | None, *, sync: bool = False) -> None:
        self.store.write(self.sender, dump, sync)

    def release(self) -> None:
        self.store.release(self.sender)

    def finish(self, dump: str | None) -> None:
        try:
            self.save(dump)
        finally:
            self.release()
