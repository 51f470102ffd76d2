"""Hooks for takeaway.dlg: prices from its menu, and orders and tickets in SQLite.

The database is the file that TAKEAWAY_DB names, or else one in the user's data folder.
"""

import csv
import json
import os
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

BASES = {"small": Decimal("7.00"), "medium": Decimal("9.50"), "large": Decimal("12.00")}

with Path(__file__).with_name("takeaway_menu.csv").open(encoding="utf-8-sig") as menu:
    PRICES = {
        row["topping"] or row["side"] or row["drink"]: Decimal(row["price"]) for row in csv.DictReader(menu)
    }


def price(basket: list[dict[str, Any]]) -> dict[str, str]:
    total = sum(item["quantity"] * _unit_price(item) for item in basket)
    return {"total": f"£{total:.2f}"}


def place(
    basket: list[dict[str, Any]],
    price: dict[str, str],
    address: str | None,
    customer: str,
    mobile: str,
    key: str,
) -> dict[str, int]:
    """`price` is the one that the customer agreed to."""
    order = {"items": basket, "total": price["total"], "address": address, "name": customer, "phone": mobile}
    return {"number": _keep("orders", key, order), "minutes": 40 if address else 20}


def open_ticket(transcript: list[tuple[str, str]], key: str) -> None:
    _keep("tickets", key, transcript)


def _unit_price(item: dict[str, Any]) -> Decimal:
    if item["item"] != "pizza":
        return PRICES[item.get("dish") or item["flavour"]]
    return BASES[item["size"]] + sum(PRICES[topping] for topping in item["toppings"] + item.get("extra", []))


def _keep(table: str, key: str, record: object) -> int:
    """Store it once, however often a call with this key is tried. Returns its number."""
    path = os.environ.get("TAKEAWAY_DB") or user_data_path("dlgkit", ensure_exists=True) / "takeaway.sqlite"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE IF NOT EXISTS {table} (key TEXT PRIMARY KEY, record TEXT)")
        database.execute(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", (key, json.dumps(record)))
        (number,) = database.execute(f"SELECT rowid FROM {table} WHERE key = ?", (key,)).fetchone()
    return int(number)
