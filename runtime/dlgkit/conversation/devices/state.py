"""What a conversation remembers about its requests, in a form that is saved with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from attrs import Factory, asdict, define

from dlgkit.conversation.turn import Turn
from dlgkit.domain import Domain, Suggestion
from dlgkit.domain.effects import State

MOST_OPTIONS = 50
"""Any other can still be asked for by name."""


@define
class DeviceState:
    here: str | None = None
    last: list[str] = Factory(list)
    """The devices that "it" means."""
    together: bool = True
    line: str = ""
    taken: int = 0
    """How many of that line's requests have been started on."""
    options: list[Suggestion] = Factory(list)
    """What the request under way may mean, best first."""
    doubtful: bool = False
    explicit: bool = False
    chosen: bool = False
    """The user has picked or agreed to the first option."""
    asked: Literal["", "role", "proposal", "list"] = ""
    page_start: int = 0
    done: list[Suggestion] = Factory(list)
    """The latest deed, and then the options that lost to it."""
    done_at: int = 0
    """The turn of that deed."""
    before: dict[str, State] = Factory(dict)
    """The states that it changed."""

    def drop_request(self) -> None:
        self.options, self.asked, self.page_start, self.chosen = [], "", 0, False


@contextmanager
def notes_of(turn: Turn) -> Iterator[DeviceState]:
    """Devices may have left since the last turn, and options go with them."""
    saved = turn.state.requests
    notes = DeviceState(**saved)
    notes.options, notes.done = (list(map(_unpacked, saved.get(key, ()))) for key in ("options", "done"))
    domain = domain_of(turn)
    if not all(map(domain.can_run, notes.options)):
        notes.options, notes.doubtful = list(filter(domain.can_run, notes.options)), True
        notes.asked, notes.line, notes.chosen = "", "", False
        turn.say("device_gone")
    if notes.here not in domain.model.rooms:
        notes.here = None
    yield notes
    packed = {key: list(map(_packed, getattr(notes, key))) for key in ("options", "done")}
    turn.state.requests = asdict(notes, recurse=False) | packed


def domain_of(turn: Turn) -> Domain:
    assert turn.resources.domain
    return turn.resources.domain


def _packed(option: Suggestion) -> list[Any]:
    return [list(option.devices), option.task, dict(option.roles), option.probability]


def _unpacked(saved: list[Any]) -> Suggestion:
    return Suggestion(tuple(saved[0]), *saved[1:])
