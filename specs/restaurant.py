"""Hooks for restaurant.dlg: bookings in SQLite.

The database is the file that RESTAURANT_DB names, or else one in the user's data folder.
"""

import datetime as dt
import os
import secrets
import sqlite3
import string
from collections.abc import Iterator
from contextlib import closing, contextmanager

from platformdirs import user_data_path

import dlgkit

SCHEMA = """
    CREATE TABLE IF NOT EXISTS bookings (
        reference TEXT PRIMARY KEY, venue TEXT, day TEXT, hour TEXT, guests INTEGER,
        menu TEXT, extras TEXT, name TEXT, user TEXT
    );
    CREATE TABLE IF NOT EXISTS phones (reference TEXT PRIMARY KEY, phone TEXT);
"""


@contextmanager
def bookings() -> Iterator[sqlite3.Connection]:
    """One transaction, locked from the start so that two callers cannot take the last seats."""
    path = os.environ.get("RESTAURANT_DB") or user_data_path("dlgkit", ensure_exists=True) / "bookings.sqlite"
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA)
        database.execute("BEGIN IMMEDIATE")
        yield database


def new_reference(database: sqlite3.Connection) -> str:
    while True:
        letters = "".join(secrets.choice(string.ascii_uppercase) for _ in range(2))
        reference = f"{letters}{secrets.randbelow(10_000):04}"
        if not database.execute("SELECT 1 FROM bookings WHERE reference = ?", [reference]).fetchone():
            return reference


def book(
    venue: dict[str, str],
    day: dt.date,
    hour: dt.time,
    guests: int,
    menu: str | None,
    extras: list[str],
    name: str,
    mobile: str,
    user: str | None,
    now: dt.datetime,
) -> dict[str, str]:
    if (day, hour) < (now.date(), now.time()):
        raise dlgkit.Refuse("That time has already passed.", "day", "hour")
    with bookings() as database:
        [taken] = database.execute(
            "SELECT total(guests) FROM bookings WHERE venue = ? AND day = ?", [venue["name"], str(day)]
        ).fetchone()
        if taken + guests > int(venue["seats"]):
            raise dlgkit.Refuse(f"{venue['name']} has no room for {guests} that evening.", "day")
        reference = new_reference(database)
        database.execute(
            "INSERT INTO bookings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [reference, venue["name"], str(day), f"{hour:%H:%M}", guests, menu, ",".join(extras), name, user],
        )
        database.execute("INSERT INTO phones VALUES (?, ?)", [reference, mobile])
    return {"reference": reference}


def cancel(reference: str, user: str | None) -> None:
    with bookings() as database:
        deleted = database.execute(
            "DELETE FROM bookings WHERE reference = ? AND user IS ?", [reference, user]
        )
        if not deleted.rowcount:
            raise dlgkit.Refuse(f"I can't find a booking {reference} of yours.", "reference")
        database.execute("DELETE FROM phones WHERE reference = ?", [reference])
