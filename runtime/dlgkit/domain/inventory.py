"""The devices that are present, their states, and sets of them by kind and by room."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TypeVar

from dlgkit.domain.effects import State, is_idle, settled
from dlgkit.domain.errors import DomainError
from dlgkit_dsl.diagnostics import suggest
from dlgkit_dsl.domain.model import Device, DomainModel, Kind

Thing = TypeVar("Thing")


def look_up(things: Mapping[str, Thing], sort: str, name: str) -> Thing:
    if name not in things:
        raise DomainError(f"There is no {sort} called `{name}`. {suggest(name, things)}".strip())
    return things[name]


class Inventory:
    def __init__(self, model: DomainModel) -> None:
        self.kinds, self.rooms = model.kinds, model.rooms
        self.devices: dict[str, Device] = {}
        self.order: dict[str, int] = {}
        """Equal candidates are offered in the order in which they first came."""
        self.states: dict[str, State] = {}
        """Kept for devices that have left too."""
        self.of_kind: defaultdict[str, set[str]] = defaultdict(set)
        """Of exactly that kind."""
        self.in_room: defaultdict[str, set[str]] = defaultdict(set)
        """With those in the rooms inside it."""
        self.idle: defaultdict[str, set[str]] = defaultdict(set)
        """By task, the devices on which it would now change nothing."""
        for device in model.devices.values():
            self.add(device)

    def add(self, device: Device) -> None:
        self.devices[device.name] = device
        self.order.setdefault(device.name, len(self.order))
        for shelf in self._shelves(device):
            shelf.add(device.name)
        self.set_state(device.name, self.states.get(device.name, {}))

    def remove(self, device: Device) -> None:
        del self.devices[device.name]
        for shelf in [*self._shelves(device), *self.idle.values()]:
            shelf.discard(device.name)

    def kind_of(self, device: str) -> Kind:
        return self.kinds[look_up(self.devices, "device", device).kind]

    def set_state(self, device: str, state: State) -> None:
        if device in self.devices:
            kind = self.kind_of(device)
            state = settled(kind, state)
            for name, task in kind.tasks.items():
                (self.idle[name].add if is_idle(kind, task, state) else self.idle[name].discard)(device)
        self.states[device] = state

    def in_order(self, devices: set[str]) -> list[str]:
        return sorted(devices, key=self.order.__getitem__)

    def _shelves(self, device: Device) -> Iterator[set[str]]:
        yield self.of_kind[device.kind]
        room = device.room
        while room:
            yield self.in_room[room]
            room = self.rooms[room].within
