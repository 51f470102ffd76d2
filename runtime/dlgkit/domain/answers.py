"""What the DKM is told beside a request, what it answers, and what it raises."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from attrs import frozen

from dlgkit_dsl.domain.model import Quantity, Setting
from dlgkit_dsl.errors import DlgError

Group = tuple[str, ...]
"""Ids of devices that are dealt with together. Most groups are of one."""

Roles = Mapping[str, Setting | None]
"""Role to value. In a question, None marks a state that was asked about."""

Condition = Literal["unavailable", "unknown", "jammed", "opening", "closing", "locking", "unlocking"]
"""Why a device's states do not tell how it is."""

RoleItems = tuple[tuple[str, Setting | None], ...]
"""Roles as a key."""


class Suggestion(NamedTuple):
    devices: Group
    task: str
    roles: Roles = MappingProxyType({})
    probability: float = 1.0

    @property
    def value(self) -> Setting | None:
        """The first value said."""
        return next(iter(self.roles.values()), None)


class Offer(NamedTuple):
    """One task with its roles, and each group that it could be for. Rankers work on these in bulk."""

    task: str
    roles: Roles
    groups: list[Group]


@frozen
class Problem:
    """Why nothing fits."""

    cause: Literal["unknown", "absent", "unable", "out_of_range", "later", "negated"]
    words: str = ""
    """What is unknown, or what no device fits."""
    devices: Group = ()
    """Those that cannot do it."""
    role: Quantity | None = None


class Match(NamedTuple):
    """An answer before it is ranked."""

    offers: list[Offer]
    problem: Problem | None = None
    doubtful: bool = False
    explicit: bool = False
    spared: Group = ()


@frozen
class Answer:
    """With neither suggestions nor a problem, the words were no request to a device."""

    suggestions: list[Suggestion]
    problem: Problem | None = None
    doubtful: bool = False
    """Some words were mended or passed over, or the task was only hinted at."""
    explicit: bool = True
    """The words named both the task and what it is for, and the whole line was understood."""
    spared: Group = ()
    """Devices that "everything" took in, but that are left as they are."""


@frozen
class Context:
    here: str | None = None
    """The room that the speaker is in."""
    last: Group = ()
    """What "it" means."""
    previous: Suggestion | None = None
    """Its task stands in where the words name only a device, as in "the fan too"."""
    among: frozenset[str] | None = None
    """The devices that the user was asked to choose from, if the words answer that."""
    together: bool = True
    """False if `last` were only asked about, so that "it" is one of them."""


class DomainError(DlgError):
    """The caller named something that the domain lacks, or gave a value outside its range."""


class NotDone(DomainError):
    """It is known that a task was not carried out. After any other error of a hook, it may have been."""

    def __init__(self, message: str, condition: Condition | None = None) -> None:
        super().__init__(message)
        self.condition = condition


class DeviceError(DlgError):
    """A hook failed for some devices. The task ran, and was learned, on the others only."""

    def __init__(self, task: str, failures: Mapping[str, Exception]) -> None:
        causes = "; ".join(f"{device}: {error}" for device, error in failures.items())
        super().__init__(f"{task} failed on {causes}")
        self.failures = failures
