"""Opens a store: one SQLite file, in which conversations and the DKM each keep a versioned section."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from dlgkit_dsl.errors import DlgError

APPLICATION_ID = int.from_bytes(b"dlgk")
BUSY_SECONDS = 30


class StoreError(DlgError):
    """A store is foreign, damaged, of another version or out of reach."""


def open_database(path: Path, section: str, version: int, schema: Sequence[str]) -> sqlite3.Connection:
    """Open or create a store, and run `schema` if it lacks `section`. A refused file is left as it was.

    The connection commits each statement by itself, and may pass between threads that take turns.
    """
    with naming_errors(path), contextlib.ExitStack() as on_failure:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
        database = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        on_failure.callback(database.close)
        with database:
            database.execute("BEGIN IMMEDIATE")
            _claim(database, path)
            _add_section(database, path, section, version, schema)
        _write_ahead(database)
        database.execute("PRAGMA secure_delete = ON")
        on_failure.pop_all()
        return database


def purge_log(database: sqlite3.Connection, seconds: float = 2) -> bool:
    """Empty the write-ahead log, which holds deleted rows until then. Call it outside any transaction.

    Returns False if another connection was still using the log after waiting this long.
    """
    patience = _pragma(database, "busy_timeout")
    database.execute(f"PRAGMA busy_timeout = {round(seconds * 1000)}")
    try:
        return not _pragma(database, "wal_checkpoint(TRUNCATE)")
    finally:
        database.execute(f"PRAGMA busy_timeout = {patience}")


@contextlib.contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"Cannot use the store {path}: {error}.") from error


def _claim(database: sqlite3.Connection, path: Path) -> None:
    size = path.stat().st_size
    if size == 0:
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute("CREATE TABLE sections (name TEXT PRIMARY KEY, version INTEGER NOT NULL)")
    elif _pragma(database, "application_id") != APPLICATION_ID:
        raise StoreError(f"{path} is not a dlgkit store. It was left as it is.")
    elif size % int(_pragma(database, "page_size")) != 0 or _pragma(database, "quick_check(1)") != "ok":
        raise StoreError(f"The store {path} is damaged or cut short. It was left as it is.")


def _add_section(
    database: sqlite3.Connection, path: Path, section: str, version: int, schema: Sequence[str]
) -> None:
    found = database.execute("SELECT version FROM sections WHERE name = ?", (section,)).fetchone()
    if found is None:
        for statement in schema:
            database.execute(statement)
        database.execute("INSERT INTO sections VALUES (?, ?)", (section, version))
    elif found[0] != version:
        raise StoreError(
            f"The store {path} holds {section} in format {found[0]}, but this dlgkit reads format {version}."
        )


def _write_ahead(database: sqlite3.Connection) -> None:
    """With a write-ahead log, a commit outlives its process without waiting for the disk."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            # SQLite skips its own busy timeout here, and two processes may open a new store at once.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    database.execute("PRAGMA synchronous = NORMAL")


def _pragma(database: sqlite3.Connection, name: str) -> int | str:
    value: int | str = database.execute(f"PRAGMA {name}").fetchone()[0]
    return value
