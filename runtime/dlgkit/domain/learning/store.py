"""Choices and device states in SQLite. Each process replays the choices, its own and the others' alike."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dlgkit.database import StoreError, naming_errors, open_database, purge_log
from dlgkit.domain.effects import State
from dlgkit.domain.learning.memory import UsageEvent

VERSION = 1
SCHEMA = (
    "CREATE TABLE choices (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, user TEXT,"
    " task TEXT NOT NULL, devices TEXT NOT NULL, roles TEXT NOT NULL, reward INTEGER NOT NULL)",
    "CREATE TABLE states (id INTEGER PRIMARY KEY AUTOINCREMENT, device TEXT UNIQUE, state TEXT NOT NULL)",
    # `edition` grows when past choices are edited, which tells every process to replay them all.
    "CREATE TABLE ranker (edition INTEGER NOT NULL, weights TEXT)",
    "INSERT INTO ranker VALUES (0, NULL)",
)
CONDITION = ":condition"
"""Where a stored state keeps the device's condition. No state can have this name."""
_CHOICES = "SELECT id, time, user, task, devices, roles, reward FROM choices"


def stored(state: State, condition: str | None) -> State:
    return {**state, CONDITION: condition} if condition else state


class News(NamedTuple):
    afresh: bool
    """The choices are all there are, so what was learned before must go."""
    choices: list[UsageEvent]
    states: dict[str, State]
    weights: list[float] | None


class Store:
    """For one thread at a time. With no path it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self._path = path or Path(":memory:")
        if path:
            self._database = open_database(path, "habits", VERSION, SCHEMA)
        else:
            self._database = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            self._database.executescript(";".join(SCHEMA))
        self._edition, self._last_choice, self._last_state = -1, 0, 0
        self._seen: tuple[int, int] | None = None

    def __del__(self) -> None:
        if hasattr(self, "_database"):
            self._database.close()

    def news(self) -> News | None:
        """What anybody has written since the last call."""
        with naming_errors(self._path):
            version = (
                self._database.execute("PRAGMA data_version").fetchone()[0],
                self._database.total_changes,
            )
        if version == self._seen:
            return None
        with self._transaction("DEFERRED") as database:
            edition, weights = database.execute("SELECT edition, weights FROM ranker").fetchone()
            afresh = edition != self._edition
            choices = database.execute(
                f"{_CHOICES} WHERE id > ?", (0 if afresh else self._last_choice,)
            ).fetchall()
            states = database.execute(
                "SELECT * FROM states WHERE id > ? ORDER BY id", (self._last_state,)
            ).fetchall()
            news = News(
                afresh,
                list(map(_choice, choices)),
                {device: dict(json.loads(state)) for _, device, state in states},
                weights and list(map(float, json.loads(weights))),
            )
        self._seen, self._edition = version, edition
        self._last_choice = choices[-1][0] if choices else self._last_choice
        self._last_state = states[-1][0] if states else self._last_state
        return news

    def write(
        self,
        states: Mapping[str, State],
        choice: UsageEvent | None = None,
        weights: Sequence[float] | None = None,
    ) -> None:
        with self._transaction() as database:
            rows = [(device, json.dumps(state)) for device, state in states.items()]
            database.executemany("INSERT OR REPLACE INTO states (device, state) VALUES (?, ?)", rows)
            if choice:
                row = (*choice[:3], json.dumps(choice.devices), json.dumps(dict(choice.roles)), choice.reward)
                database.execute("INSERT INTO choices VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
            if weights:
                database.execute("UPDATE ranker SET weights = ?", (json.dumps(weights),))

    def history(self, user: str | None) -> list[UsageEvent]:
        with self._transaction("DEFERRED") as database:
            return list(map(_choice, database.execute(f"{_CHOICES} WHERE user IS ?", (user,))))

    def erase(self, user: str | None) -> int:
        """The ranker's weights go too, since the user's choices shaped them."""
        with self._transaction() as database:
            if erased := database.execute("DELETE FROM choices WHERE user IS ?", (user,)).rowcount:
                database.execute("UPDATE ranker SET edition = edition + 1, weights = NULL")
        with naming_errors(self._path):
            if not purge_log(self._database):
                raise StoreError(
                    f"The choices are forgotten, but a copy may remain in {self._path}-wal, because another "
                    "process is reading the store. Forget the user again when it has finished."
                )
        return erased

    def rename(self, old: str, new: str) -> None:
        with self._transaction() as database:
            names = json.dumps(old), json.dumps(new)
            database.execute("UPDATE choices SET devices = replace(devices, ?, ?)", names)
            database.execute("UPDATE ranker SET edition = edition + 1")

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        """No other process writes in between what is read and what is written here."""
        with self._transaction():
            yield

    @contextlib.contextmanager
    def _transaction(self, mode: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        if self._database.in_transaction:
            yield self._database
            return
        try:
            with naming_errors(self._path), self._database:
                self._database.execute(f"BEGIN {mode}")
                yield self._database
        except (json.JSONDecodeError, TypeError) as error:
            raise StoreError(f"The store {self._path} is damaged. It was left as it is.") from error


def _choice(row: tuple[int, float, str | None, str, str, str, int]) -> UsageEvent:
    _, time, user, task, devices, roles, reward = row
    return UsageEvent(time, user, task, tuple(json.loads(devices)), json.loads(roles), reward)
