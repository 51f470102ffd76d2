"""Where conversations wait between turns. A store lends each one to a single worker at a time."""

from typing import Protocol


class Hold(Protocol):
    """The sole right to one sender's conversation, among all threads, processes and machines."""

    @property
    def dump(self) -> str | None:
        """The conversation as it was when taken; None if there was none, or it had expired."""

    def save(self, dump: str | None, *, sync: bool = False) -> None:
        """Replace the conversation, or erase it. `sync` also waits for the disk, where the store can."""

    def release(self) -> None: ...

    def finish(self, dump: str | None) -> None:
        """Save and release, in one step where that is quicker."""


class Store(Protocol):
    name: str
    """For messages, so it holds no password."""
    is_local: bool
    """It waits for no network, so it is called on the event loop, except to `sync`."""

    def hold(self, sender: str) -> Hold | None:
        """None while somebody else has it."""

    def upkeep(self) -> None:
        """To be called every `UPKEEP_SECONDS`."""

    def close(self) -> None: ...


UPKEEP_SECONDS = 1.0
