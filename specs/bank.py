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
    balances: dict[str, Decimal] = field(
        default_factory=lambda: {"current": Decimal("820.50"), "savings": Decimal("3400.00")}
    )
    payments: list[tuple[dt.date, str, Decimal]] = field(default_factory=list)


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


def balance(account: str, pin: str, user: str | None) -> dict[str, str]:
    with ledger_lock:
        return {"pounds": f"{authenticate(user, pin).balances[account]:,.2f}"}


def pay(payee: str, amount: float, account: str, day: dt.date, pin: str, user: str | None) -> dict[str, str]:
    pounds = Decimal(str(amount))
    if pounds != round(pounds, 2):
        raise dlgkit.Refuse("I can only send whole pence.", "amount")
    with ledger_lock:
        customer = authenticate(user, pin)
        if pounds > customer.balances[account]:
            raise dlgkit.Refuse(f"That account has only {customer.balances[account]:,.2f} pounds.", "amount")
        customer.balances[account] -= pounds
        customer.payments.append((day, payee, pounds))
        return {"balance": f"{customer.balances[account]:,.2f}"}


def freeze_card(user: str | None) -> None:
    customers[user].card_frozen = True
