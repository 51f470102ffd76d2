"""Hooks for bank.dlg. Customers live in memory here; a real line would ask its core banking system."""

import datetime as dt
import hmac
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

import dlgkit

MOST_WRONG_PINS = 3


@dataclass
class Customer:
    pin: str = "2468"
    wrong_pins: int = 0
    card_frozen: bool = False
    address: str = "4 Mill Lane, Ely"
    balances: dict[str, Decimal] = field(
        default_factory=lambda: {"current": Decimal("820.50"), "savings": Decimal("3400.00")}
    )
    payments: list[tuple[dt.date, str, Decimal]] = field(default_factory=list)
    statements_due: list[tuple[str, str]] = field(default_factory=list)


customers: defaultdict[str | None, Customer] = defaultdict(Customer)
ledger_lock = threading.Lock()


def authenticate(user: str | None, pin: str) -> Customer:
    """Wrong tries are counted for the customer, so that a new conversation brings no new guesses."""
    customer = customers[user]
    if customer.wrong_pins < MOST_WRONG_PINS and hmac.compare_digest(pin, customer.pin):
        customer.wrong_pins = 0
        return customer
    customer.wrong_pins += 1
    if customer.wrong_pins >= MOST_WRONG_PINS:
        raise dlgkit.Refuse("Your PIN is locked after too many wrong tries. Please speak to an adviser.")
    raise dlgkit.Refuse("That PIN is wrong.", "pin")


def balance(account: str, pin: str, user: str | None) -> dict[str, Decimal]:
    with ledger_lock:
        return {"pounds": authenticate(user, pin).balances[account]}


def pay(
    payee: str, amount: Decimal, account: str, day: dt.date, pin: str, user: str | None
) -> dict[str, Decimal]:
    with ledger_lock:
        customer = authenticate(user, pin)
        if amount > customer.balances[account]:
            raise dlgkit.Refuse(f"That account has only £{customer.balances[account]:,}.", "amount")
        customer.balances[account] -= amount
        customer.payments.append((day, payee, amount))
        return {"balance": customer.balances[account]}


def send_statement(account: str, email: str, pin: str, user: str | None) -> None:
    with ledger_lock:
        authenticate(user, pin).statements_due.append((account, email))


def move(address: str, pin: str, user: str | None) -> None:
    with ledger_lock:
        authenticate(user, pin).address = address


def freeze_card(user: str | None) -> None:
    customers[user].card_frozen = True
