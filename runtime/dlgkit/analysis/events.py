"""A conversation without its words: the engine's moves, and what users, tables and hooks do in between."""

from typing import Any, Literal

from attrs import frozen

from dlgkit.engine import codes as c
from dlgkit.hierarchy.moves import Move

Reply = Literal["says", "takes_back", "skips", "yes", "no", "withdraws", "unheard"]
Circumstance = Literal["finds", "returns", "fails", "refuses", "kept", "supposed"]


@frozen
class Event:
    kind: Reply | Circumstance
    subject: str = ""
    """The slot, table, function or signal that it is about."""
    value: Any = None
    """A number of rows, a hook's result, or a slot's value if it matters which."""
    status: int = c.HIGH
    misheard: bool = False


Story = tuple[Move | Event, ...]
