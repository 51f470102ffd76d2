"""Conversations in a SQLite file, for the workers of one machine.

A hold is the kernel's lock on one byte of a second, empty file. It needs no lease: it lasts as long as a
hook takes, and ends the moment that its process dies. Nothing here waits for another connection's lock.
"""

import fcntl
import hashlib
import json
import os
import sqlite3
import threading
import time
from pathlib import Path

from attrs import define

from dlgkit.database import StoreError, naming_errors, open_database, purge_log
from dlgkit.server.stores import StoreAway

VERSION = 1
SWEEP_SECONDS = 60
SWEEP_PATIENCE_SECONDS = 0.05
SWEEP_TRIES = 3
SWEEP_ROWS = 2000
"""In one upkeep, since every turn waits while they are erased."""
SCHEMA = """CREATE TABLE conversations (
    bot TEXT, sender TEXT, dump TEXT NOT NULL, expires REAL NOT NULL, PRIMARY KEY (bot, sender)
)"""
READ = "SELECT dump FROM conversations WHERE bot = ? AND sender = ? AND expires > ?"
WRITE = """INSERT INTO conversations VALUES (?, ?, ?, ?)
    ON CONFLICT (bot, sender) DO UPDATE SET dump = excluded.dump, expires = excluded.expires"""
ERASE = "DELETE FROM conversations WHERE bot = ? AND sender = ?"
EXPIRED = "SELECT rowid FROM conversations WHERE expires <= ? LIMIT ?"
SWEEP = "DELETE FROM conversations WHERE rowid IN (SELECT value FROM json_each(?)) AND expires <= ?"


class SqliteStore:
    """Open one for each process: the kernel's locks tell processes apart, not objects."""

    is_local = True

    def __init__(self, path: Path, bot: str, idle: float) -> None:
        self.name = str(path)
        self._path, self._bot, self._idle = path, bot, idle
        self._database = self._connect(patience=0)
        self._sweeper = self._connect(SWEEP_PATIENCE_SECONDS)  # so that no turn waits while it reads
        self._log = Path(f"{path.resolve()}-wal")
        with naming_errors(path):
            self._file = path.stat()
            self._locks = os.open(f"{path.resolve()}-locks", os.O_RDWR | os.O_CREAT, 0o600)
        self._mutex = threading.Lock()
        self._holds: dict[str, SqliteHold] = {}
        self._next_sweep, self._failed_sweeps = 0.0, 0

    def hold(self, sender: str) -> "SqliteHold | None":
        if sender in self._holds or not self._lock(sender, fcntl.LOCK_EX | fcntl.LOCK_NB):
            return None
        try:
            text = self._execute(READ, self._bot, sender, time.time())
        except BaseException:
            self._lock(sender, fcntl.LOCK_UN)
            raise
        hold = self._holds[sender] = SqliteHold(self, sender, text)
        return hold

    def write(self, sender: str, text: str | None) -> None:
        if text is None:
            self._execute(ERASE, self._bot, sender)
        else:
            self._execute(WRITE, self._bot, sender, text, time.time() + self._idle)

    def sync(self) -> None:
        """SQLite's own full sync would keep every other sender waiting for the disk too."""
        with naming_errors(self._path), self._log.open("r+b", buffering=0) as log:
            os.fsync(log)

    def release(self, hold: "SqliteHold") -> None:
        if self._holds.get(hold.sender) is hold:
            self._lock(hold.sender, fcntl.LOCK_UN)
            del self._holds[hold.sender]

    def now(self) -> float:
        return time.time()

    def is_durable(self) -> bool:
        return True

    def probe(self) -> None:
        with naming_errors(self._path):
            if not os.path.samestat(self._path.stat(), self._file):
                raise StoreError(f"The store {self.name} was replaced while in use. Restart the server.")
        self._execute("PRAGMA user_version = 0")  # which is unused, but is written all the same

    def upkeep(self) -> None:
        if time.monotonic() < self._next_sweep:
            return
        with naming_errors(self._path):  # The search takes no lock, however large the store.
            expired = [row for (row,) in self._sweeper.execute(EXPIRED, (time.time(), SWEEP_ROWS))]
        if self._sweep(expired):
            pause = min(self._idle, SWEEP_SECONDS) if len(expired) < SWEEP_ROWS else 0
            self._next_sweep, self._failed_sweeps = time.monotonic() + pause, 0
            return
        self._failed_sweeps += 1
        if self._failed_sweeps == SWEEP_TRIES:
            raise StoreError(
                f"Expired conversations may remain in {self.name} or {self._log}, because another process "
                "is using the store. They will be erased when it has finished."
            )

    def close(self) -> None:
        self._holds.clear()
        self._sweeper.close()
        with self._mutex:
            self._database.close()
        os.close(self._locks)

    def _connect(self, patience: float) -> sqlite3.Connection:
        database = open_database(self._path, "conversations", VERSION, [SCHEMA])
        database.execute(f"PRAGMA busy_timeout = {round(patience * 1000)}")
        return database

    def _sweep(self, rows: list[int]) -> bool:
        """Whether nothing is left of these, or of what was erased earlier. A row in use again is spared."""
        with naming_errors(self._path):
            try:
                self._sweeper.execute(SWEEP, (json.dumps(rows), time.time()))
                self._sweeper.execute("PRAGMA wal_checkpoint(PASSIVE)")  # most of the work, with no lock
                return purge_log(self._sweeper, SWEEP_PATIENCE_SECONDS)
            except sqlite3.Error as error:
                if not _is_busy(error):
                    raise
                return False

    def _execute(self, statement: str, *parameters: object) -> str | None:
        """The first cell that it gives, if any."""
        try:
            with self._mutex:
                row = self._database.execute(statement, parameters).fetchone()
        except sqlite3.Error as error:
            kind = StoreAway if _is_busy(error) else StoreError
            raise kind(f"Cannot use the store {self.name}: {error}.") from error
        return str(row[0]) if row else None

    def _lock(self, sender: str, operation: int) -> bool:
        digest = hashlib.blake2b(f"{self._bot}:{sender}".encode(), digest_size=7).digest()
        with naming_errors(self._path):
            try:
                fcntl.lockf(self._locks, operation, 1, int.from_bytes(digest))
            except (BlockingIOError, PermissionError):  # POSIX allows either for "taken"
                return False
        return True


@define
class SqliteHold:
    store: SqliteStore
    sender: str
    text: str | None

    def save(self, text: str | None) -> None:
        self.store.write(self.sender, text)
        self.text = text
        self.store.sync()

    def finish(self, text: str | None) -> None:
        self.store.write(self.sender, text)
        self.release()

    def release(self) -> None:
        self.store.release(self)


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
