"""How one device differs from its kind: what it lacks, its own ranges and units, and its degrees.

The result is a `Kind` of the same name, so nothing that reads, runs or words a task needs to know.
Devices with the same traits share one.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Self

from attrs import evolve, frozen

from dlgkit.domain.answers import DomainError
from dlgkit.domain.effects import tidy
from dlgkit_dsl.domain.model import GET_STATE, Concept, Kind, Quantity, Scale, Setting, Task
from dlgkit_dsl.model.types import EnumValue, ListType, NumberType

_FAHRENHEIT_REGIONS = frozenset(
    {"US", "AS", "GU", "MP", "PR", "VI", "BS", "BZ", "KY", "FM", "MH", "PW", "LR"}
)


def scale_in(region: str | None) -> Scale:
    return "F" if region in _FAHRENHEIT_REGIONS else "C"


def converted(degrees: float, old: Scale, new: Scale, *, is_change: bool = False) -> float:
    """A change of 5 °C is one of 9 °F, though 5 °C is 41 °F."""
    if old == new:
        return degrees
    zero = 0 if is_change else 32
    return degrees * 9 / 5 + zero if new == "F" else (degrees - zero) * 5 / 9


@frozen
class Traits:
    lacks: frozenset[str] = frozenset()
    """Tasks, and states with the tasks that take a value for them."""
    ranges: tuple[tuple[str, tuple[Setting, ...]], ...] = ()
    units: tuple[tuple[str, str], ...] = ()
    careful: bool = False
    degrees: Scale = "C"

    @classmethod
    def of(
        cls,
        lacks: Collection[str],
        ranges: Mapping[str, Sequence[Setting]],
        units: Mapping[str, str],
        careful: bool,
        degrees: Scale,
    ) -> Self:
        if degrees not in ("C", "F"):
            raise DomainError(f'Degrees are "C" or "F", not {degrees!r}.')
        limits = tuple((name, tuple(values)) for name, values in ranges.items())
        missing = frozenset([lacks] if isinstance(lacks, str) else lacks)
        return cls(missing, limits, tuple(units.items()), careful, degrees)

    def applied_to(self, kind: Kind) -> Kind:
        strangers = self.lacks - kind.tasks.keys() | dict(self.ranges).keys() | dict(self.units).keys()
        if strangers := strangers - kind.states.keys():
            known = ", ".join([*kind.states, *kind.tasks])
            raise DomainError(f"A {kind.name} has no {min(strangers)}. It has: {known}.")
        states = {name: self._quantity(state) for name, state in kind.states.items()}
        tasks = {name: self._task(task) for name, task in kind.tasks.items() if self._has(task)}
        return evolve(kind, states=states, tasks=tasks)

    def _has(self, task: Task) -> bool:
        if task.name == GET_STATE:
            return True
        if task.tells:
            return task.name not in self.lacks and not self.lacks.issuperset(task.roles)
        needs = (*task.required, *task.shifts[:1]) if task.shifts else task.required
        return self.lacks.isdisjoint([task.name, *needs])

    def _task(self, task: Task) -> Task:
        roles = {name: self._quantity(role) for name, role in task.roles.items() if name not in self.lacks}
        return evolve(task, roles=roles, careful=task.careful or (self.careful and not task.tells))

    def _quantity(self, quantity: Quantity) -> Quantity:
        if quantity.scale and quantity.scale != self.degrees:
            quantity = _in_fahrenheit(quantity)
        if unit := dict(self.units).get(quantity.name):
            quantity = evolve(quantity, words=evolve(quantity.words, unit=(unit,)))
        values = dict(self.ranges).get(quantity.name)
        return quantity if values is None else _limited(quantity, values)


def _in_fahrenheit(quantity: Quantity) -> Quantity:
    def degrees(celsius: Setting) -> int:
        return round(converted(float(celsius), "C", "F"))

    range_, default, usual = quantity.type, quantity.default, quantity.usual
    if isinstance(range_, NumberType) and range_.low is not None and range_.high is not None:
        range_ = evolve(range_, low=degrees(range_.low), high=degrees(range_.high))
    return evolve(
        quantity,
        type=range_,
        default=None if default is None else degrees(default),
        usual=usual and (degrees(usual[0]), degrees(usual[1])),
        scale="F",
    )


def _limited(quantity: Quantity, values: Sequence[Setting]) -> Quantity:
    """Two numbers are a number's bounds. Names are a list's values, and may be new to the kind."""
    default = quantity.default
    if values and all(isinstance(value, str) for value in values):
        names = list(map(str, values))
        words = {name: quantity.values.get(name) or Concept((name.replace("_", " "),)) for name in names}
        start = default if default is None or default in words else names[0]
        return evolve(quantity, type=ListType(tuple(map(EnumValue, words))), values=words, default=start)
    match quantity.type, values:
        case NumberType() as numbers, [int() | float() as low, int() | float() as high] if low <= high:
            limited = evolve(quantity, type=evolve(numbers, low=low, high=high))
            return limited if default is None else evolve(limited, default=tidy(limited, float(default)))
    raise DomainError(
        f"The range of {quantity.name} must be (lowest, highest) or a list of names, not {values}."
    )
