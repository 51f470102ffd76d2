"""The `suggest` part: requests to devices, in the same three steps as any turn.

`hearing` reads the line, `tracker` edits the `DeviceState`, and `policy` asks, or runs one of the `actions`.
These hold throughout:

- A deed runs only if the user chose it, or if the words were clear and a wrong guess costs less than asking.
- Only the user's pick from a list, or a yes that `consent` accepts, sets `chosen`. A new request clears it.
- `asked` is the question that `options` wait on, and it outlasts a digression into another task.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from attrs import Factory, define, field

from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.state import State as ConversationState
from dlgkit.conversation.state import Turn
from dlgkit.domain import Domain, DomainError, Suggestion
from dlgkit.domain.effects import State
from dlgkit.domain.inventory import look_up
from dlgkit.domain.reading import Parse
from dlgkit.records import record
from dlgkit_dsl.domain.model import Quantity, Setting

_FRESH_TURNS = 2


def _suggestions(rows: Iterable[Sequence[Any]]) -> list[Suggestion]:
    """JSON gives them back as lists."""
    return [Suggestion(tuple(devices), task, dict(roles), share) for devices, task, roles, share in rows]


@record
@define
class DeviceState:
    """What a conversation remembers about its requests."""

    here: str | None = None
    last: list[str] = Factory(list)
    """The devices that "it" means."""
    together: bool = True
    """False if they were only asked about, so that "it" is one of them."""

    line: str = ""
    """A line of several requests, until the last is dealt with."""
    taken: int = 0
    """How many of them have been started on."""
    misheard: bool = False
    """That line was spoken, and may have been misheard, so each of its requests is proposed."""
    parse: Parse | None = field(default=None, eq=False)
    """That line as the DKM reads it. It is not saved."""

    options: list[Suggestion] = field(factory=list, converter=_suggestions)
    """What the request under way may mean, best first."""
    doubtful: bool = False
    explicit: bool = False
    spared: list[str] = Factory(list)
    """What "everything" leaves out."""
    chosen: bool = False
    """The user has picked or agreed to the first option."""
    asked: Literal["", "role", "proposal", "list"] = ""
    page_start: int = 0

    done: list[Suggestion] = field(factory=list, converter=_suggestions)
    """The latest deed, and then the options that lost to it."""
    done_at: int = 0
    """The turn of that deed."""
    before: dict[str, State] = Factory(dict)
    """The states that it changed."""
    regret: Literal["", "undo", "try_another"] = field(default="", eq=False)
    """What the policy must do about that deed in this turn."""

    def drop_request(self) -> None:
        self.options, self.asked, self.page_start, self.chosen = [], "", 0, False

    def drop_line(self) -> None:
        self.line, self.taken, self.parse = "", 0, None

    def choose(self, place: int) -> None:
        """The options with the same task are kept, for "no, the other one"."""
        chosen = self.options[place]
        others = [option for option in self.options if option.task == chosen.task and option is not chosen]
        self.drop_request()
        self.options, self.chosen = [chosen, *others], True

    def fill(self, role: Quantity, value: Setting) -> None:
        self.options = [option._replace(roles={**option.roles, role.name: value}) for option in self.options]
        self.asked = ""
        if not role.is_usual(value):
            self.doubtful, self.chosen = True, False

    def is_fresh(self, turns: int) -> bool:
        """Whether the latest deed is recent enough to be taken back without the word "undo"."""
        return bool(self.done) and turns - self.done_at <= _FRESH_TURNS

    def role_wanted(self, domain: Domain) -> Quantity | None:
        """The first role that every option still open lacks."""
        wanted = {}
        for option in self.options[:1] if self.chosen else self.options:
            if not (domain.can_run(option) and (missing := domain.missing(option))):
                return None
            role = domain.task_of(option.devices[0], option.task).roles[missing[0]]
            wanted[role.key] = role
        return wanted.popitem()[1] if len(wanted) == 1 else None


def devices_of(turn: Turn) -> tuple[Domain, DeviceState]:
    assert turn.resources.domain
    if turn.state.devices is None:
        turn.state.devices = DeviceState()
    return turn.resources.domain, turn.state.devices


def move_speaker(resources: BotResources, state: ConversationState, room: str | None) -> None:
    if resources.domain is None:
        raise DomainError(f"{resources.spec.name} has no devices, so it has no rooms to be in.")
    if room is not None:
        look_up(resources.domain.inventory.rooms, "room", room)
    state.devices = state.devices or DeviceState()
    state.devices.here = room
