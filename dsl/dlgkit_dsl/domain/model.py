"""The domain model of a spec: kinds with their states and tasks, rooms, and devices."""

from collections.abc import Mapping
from functools import cached_property
from typing import Literal

from attrs import Factory, frozen

from dlgkit_dsl.model.source import Located
from dlgkit_dsl.model.types import ListType, NumberType, YesNoType

Setting = str | int | float | bool
Range = NumberType | ListType | YesNoType
Scale = Literal["C", "F"]
Ranker = Literal["contextual", "paper"]

GET_STATE = "get_state"
"""The task that every kind has."""


@frozen
class Concept:
    """What something is called in the spec's language. Each field but `names` is a line of that name."""

    names: tuple[str, ...] = ()
    plural: tuple[str, ...] = ()
    hint: tuple[str, ...] = ()
    """Words that suggest it without naming it."""
    also: tuple[str, ...] = ()
    """Words that mean this task only where its device is named."""
    opposite: tuple[str, ...] = ()
    unit: tuple[str, ...] = ()
    level: tuple[str, ...] = ()
    ask: tuple[str, ...] = ()
    does: tuple[str, ...] = ()
    done: tuple[str, ...] = ()
    shown: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.names[0]


@frozen
class Quantity(Located):
    """A state of a device, or a role of a task."""

    name: str
    owner: str
    """The kind that declares it, and for a role of its own the task too."""
    type: Range
    words: Concept
    values: Mapping[str, Concept] = Factory(dict)
    """The words for each value of a list."""
    default: Setting | None = None
    """What a state starts as, or what a role is if the user does not say. A state with none is measured."""
    usual: tuple[float, float] | None = None
    """A value outside these bounds is asked about."""
    scale: Scale | None = None
    """For a temperature, which degrees its numbers are in."""
    above: tuple[str, float] | None = None
    """For a yes/no state that follows a number: that number's state, and the threshold."""

    @property
    def key(self) -> str:
        """Unique in a spec, and no name that an author can write. It also names the role's frame."""
        return f"{self.owner}:{self.name}"

    def allows(self, value: object) -> bool:
        if isinstance(self.type, ListType):
            return isinstance(value, str) and value in self.values
        if isinstance(self.type, YesNoType) or isinstance(value, bool):
            return isinstance(self.type, YesNoType) and isinstance(value, bool)
        if not isinstance(value, int | float) or (self.type.whole and value % 1):
            return False
        return self.clamp(value) == value

    def is_usual(self, value: Setting) -> bool:
        return self.usual is None or self.usual[0] <= float(value) <= self.usual[1]

    def clamp(self, value: float) -> float:
        assert isinstance(self.type, NumberType)
        low, high = self.type.low, self.type.high
        return value if low is None or high is None else min(high, max(low, value))


@frozen(slots=False, getstate_setstate=True)
class Task(Located):
    name: str
    words: Concept
    roles: Mapping[str, Quantity] = Factory(dict)
    required: tuple[str, ...] = ()
    """The roles that are asked for if the user does not say them."""
    sets: Mapping[str, Setting] = Factory(dict)
    takes: tuple[str, ...] = ()
    """The states that become the value of the role of the same name."""
    shifts: tuple[str, float] | None = None
    """The state that it raises or lowers, which is also a role, and the usual step with its sign."""
    tells: bool = False
    """It changes nothing, and its roles are the states that it may be asked about."""
    careful: bool = False
    roams: bool = False
    """A room in the request is where to do it, not where the device is."""
    during: str | None = None
    """A yes/no state. Where the words leave a choice, the task is for the devices that are in it."""

    @cached_property
    def touches(self) -> frozenset[str]:
        return frozenset([*self.roles, *self.sets])

    def shifts_state(self, name: str) -> bool:
        return self.shifts is not None and self.shifts[0] == name


@frozen
class Kind(Located):
    name: str
    words: Concept
    ancestry: tuple[str, ...]
    """Itself, its parent, and so on."""
    states: Mapping[str, Quantity]
    tasks: Mapping[str, Task]
    """Like `states`, with those that it inherits."""

    @property
    def careful_tasks(self) -> list[str]:
        return [name for name, task in self.tasks.items() if task.careful]

    @property
    def is_passive(self) -> bool:
        """It can only be asked about."""
        return all(task.tells for task in self.tasks.values())


@frozen
class Room(Located):
    name: str
    synonyms: tuple[str, ...] = ()
    within: str | None = None
    label: str | None = None
    """As for a device."""


@frozen
class Device(Located):
    name: str
    kind: str
    room: str | None = None
    synonyms: tuple[str, ...] = ()
    label: str | None = None
    """What the bot calls it. With one, the id is no name."""


def names_of(thing: Room | Device) -> list[str]:
    return [thing.label or thing.name.replace("_", " "), *thing.synonyms]


@frozen
class DomainModel:
    kinds: Mapping[str, Kind]
    rooms: Mapping[str, Room]
    devices: Mapping[str, Device]
    ranker: Ranker = "contextual"
