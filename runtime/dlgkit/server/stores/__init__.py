"""Where conversations wait between turns. A store lends each one to a single worker at a time.

Whatever raises `StoreAway` is safe to try again, even if the first try did in fact go through.
"""

from typing import Protocol

from dlgkit.database import StoreError

UPKEEP_SECONDS = 1.0


class StoreAway(StoreError):
    """The store is locked or out of reach, which may pass."""


class Hold(Protocol):
    """The sole right to one sender's entry, among all threads, processes and machines."""

    @property
    def text(self) -> str | None:
        """The entry as it was last read or saved; None if there is none, or it had expired."""

    def save(self, text: str | None) -> None:
        """Replace the entry, or erase it, and wait for the disk where the store can."""

    def finish(self, text: str | None) -> None:
        """Save without waiting for the disk, and release. If it raises, the hold is kept."""

    def release(self) -> None:
        """It may be called again."""


class Store(Protocol):
    name: str
    """For messages, so it holds no password."""
    is_local: bool
    """It waits for no network and no lock, so it is called on the event loop, except to `save`."""

    def hold(self, sender: str) -> Hold | None:
        """None while somebody else has it."""

    def now(self) -> float:
        """Seconds on a clock that all the store's workers share. It never waits."""

    def is_durable(self) -> bool:
        """Whether it is known to remember a `save` after a crash."""

    def probe(self) -> None:
        """Raise `StoreError` unless a write goes through."""

    def upkeep(self) -> None:
        """To be called every `UPKEEP_SECONDS`, from a thread of its own."""

    def close(self) -> None: ...
