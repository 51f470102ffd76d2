"""Hooks for helpdesk.dlg. Each customer has the same three orders, in memory; a real desk would ask the shop.

Orders are looked up under `user`, so a number alone shows nobody another customer's order.
"""

import datetime as dt
import re
from collections import defaultdict
from dataclasses import dataclass

import dlgkit

PACKING, SENT, DELIVERED, CANCELLED = "being packed", "on its way", "delivered", "cancelled"
GUIDES = {
    "Washing linen and wool": {"wash", "washing", "stain", "stains", "linen", "wool", "shrink", "iron"},
    "Looking after wood": {"wood", "wooden", "oak", "oil", "polish", "varnish"},
    "Seasoning a pan": {"pan", "pans", "skillet", "rust", "rusty", "season", "induction"},
    "Choosing a bulb": {"bulb", "bulbs", "watt", "watts", "dimmer", "dimmable"},
}


@dataclass
class Order:
    status: str
    amount: str
    address: str = "4 Mill Lane, Ely"
    day: dt.date | None = None
    refund: str = "no refund is due"


orders: defaultdict[str | None, dict[str, Order]] = defaultdict(
    lambda: {
        "KP2041": Order(PACKING, "£64"),
        "KP1987": Order(SENT, "£120"),
        "KP1650": Order(DELIVERED, "£35"),
    }
)
outbox: list[tuple[str, str]] = []
"""Stands for the shop's mail and ticket systems."""


def order_of(user: str | None, reference: str, *allowed: str) -> Order:
    order = orders[user].get(reference.upper())
    if order is None:
        raise dlgkit.Refuse("I can't find an order with that number.", "reference")
    if allowed and order.status not in allowed:
        raise dlgkit.Refuse(f"Sorry, I can't do that for an order that is {order.status}.")
    return order


def find_order(reference: str, user: str | None) -> dict[str, str]:
    return {"status": order_of(user, reference).status}


def find_refund(reference: str, user: str | None) -> dict[str, str]:
    return {"news": order_of(user, reference).refund}


def cancel_order(reference: str, user: str | None) -> dict[str, str]:
    order = order_of(user, reference, PACKING)
    order.status, order.refund = CANCELLED, f"{order.amount} has been refunded"
    return {"amount": order.amount}


def redirect(reference: str, address: str, user: str | None) -> None:
    order_of(user, reference, PACKING).address = address


def reschedule(reference: str, day: dt.date, user: str | None) -> None:
    if day.isoweekday() == 7:
        raise dlgkit.Refuse("We don't deliver on Sundays.", "day")
    order_of(user, reference, PACKING, SENT).day = day


def start_return(reference: str, reason: str, user: str | None) -> None:
    order = order_of(user, reference, DELIVERED)
    order.refund = f"we will refund {order.amount} when the parcel reaches us"
    outbox.append(("return label", f"{reference}: {reason}"))


def put_right(reference: str, remedy: str, user: str | None) -> None:
    order = order_of(user, reference, DELIVERED)
    if remedy == "refund":
        order.refund = f"{order.amount} has been refunded"
    outbox.append((remedy, reference))


def send_invoice(reference: str, user: str | None) -> None:
    order_of(user, reference)
    outbox.append(("invoice", reference))


def send_reset_link(email: str) -> None:
    outbox.append(("reset link", email))


def stop_marketing(email: str) -> None:
    outbox.append(("no marketing", email))


def log_complaint(details: str, phone: str) -> dict[str, int]:
    outbox.append(("complaint", f"{phone}: {details}"))
    return {"number": 1000 + len(outbox)}


def find_guide(line: str) -> dict[str, str | None]:
    """A real desk would put its own search here, or a language model."""
    words = set(re.findall(r"\w+", line.lower()))
    title = max(GUIDES, key=lambda title: len(GUIDES[title] & words))
    if GUIDES[title].isdisjoint(words):
        return {"title": None, "link": None}
    return {"title": title, "link": "example.com/guides/" + title.lower().replace(" ", "-")}
