"""The rooms and devices that are present, with their states, shelved for quick look-up."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

from attrs import evolve

from dlgkit.domain.answers import Condition, DomainError
from dlgkit.domain.effects import State, is_idle, settled
from dlgkit.domain.traits import Traits
from dlgkit.nlu.words import words_of
from dlgkit_dsl.diagnostics import suggest
from dlgkit_dsl.domain.model import Device, DomainModel, Kind, Room, Scale

Thing = TypeVar("Thing")


def look_up(things: Mapping[str, Thing], sort: str, name: str) -> Thing:
    if name not in things:
        raise DomainError(f"There is no {sort} called `{name}`. {suggest(name, things)}".strip())
    return things[name]


def label_of(thing: Device | Room) -> str:
    """Its id, unless the first synonym spells that better or the id is a mere number, as in `unit3`."""
    if thing.label:
        return thing.label
    if thing.synonyms:
        spelled = "".join(words_of(thing.synonyms[0]))
        if all(word in spelled for word in words_of(thing.name)) or any(map(str.isdigit, thing.name)):
            return thing.synonyms[0]
    return thing.name.replace("_", " ")


class Variant(NamedTuple):
    """A kind as some devices have it, given their traits."""

    kind: Kind
    devices: set[str]


class Inventory:
    def __init__(self, model: DomainModel, degrees: Scale = "C") -> None:
        self.kinds, self.rooms = model.kinds, dict(model.rooms)
        self.devices: dict[str, Device] = {}
        self.order: dict[str, int] = {}
        """Equal candidates are offered in the order in which they first came."""
        self.states: dict[str, State] = {}
        """Kept for devices that have left too."""
        self.conditions: dict[str, Condition | None] = {}
        self.of_kind: dict[str, set[str]] = {kind: set() for kind in model.kinds}
        """Of exactly that kind."""
        self.traits: dict[str, Traits] = {}
        self._variants: dict[tuple[str, Traits], Variant] = {}
        self._variant_of: dict[str, Variant] = {}
        self.in_room: defaultdict[str, set[str]] = defaultdict(set)
        """With those in the rooms inside it."""
        self.labelled: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        """By kind and label."""
        self.idle: defaultdict[str, set[str]] = defaultdict(set)
        """By task, the devices on which it would now change nothing."""
        for device in model.devices.values():
            self.add(device, Traits(degrees=degrees))

    @property
    def variants(self) -> list[Variant]:
        """Those that some device has."""
        return [variant for variant in self._variants.values() if variant.devices]

    def variant(self, kind: str, traits: Traits) -> Variant:
        if (kind, traits) not in self._variants:
            self._variants[kind, traits] = Variant(
                traits.applied_to(look_up(self.kinds, "kind", kind)), set()
            )
        return self._variants[kind, traits]

    def add(self, device: Device, traits: Traits) -> None:
        self._variant_of[device.name] = self.variant(device.kind, traits)
        self.devices[device.name], self.traits[device.name] = device, traits
        self.order.setdefault(device.name, len(self.order))
        for shelf in self._shelves(device):
            shelf.add(device.name)
        self.set_state(device.name, self.states.get(device.name, {}))

    def remove(self, device: Device) -> None:
        del self.devices[device.name]
        for shelf in [*self._shelves(device), *self.idle.values()]:
            shelf.discard(device.name)

    def kind_of(self, device: str) -> Kind:
        """As this device has it."""
        return self._variant_of[look_up(self.devices, "device", device).name].kind

    def having(self, task: str) -> set[str]:
        return set().union(*(devices for kind, devices in self.variants if task in kind.tasks))

    def near(self, room: str | None) -> set[str]:
        """The devices in the speaker's room, and none if that is not known."""
        return self.in_room.get(room or "", set())

    def add_room(self, room: Room) -> None:
        has_moved = self.rooms.get(room.name, room).within != room.within
        self.rooms[room.name] = room
        if has_moved:
            self._shelve_by_room()

    def remove_room(self, room: str) -> None:
        """The devices and rooms that were in it are left in none."""
        del self.rooms[room]
        self.rooms |= {name: evolve(it, within=None) for name, it in self.rooms.items() if it.within == room}
        self.devices |= {name: evolve(it, room=None) for name, it in self.devices.items() if it.room == room}
        self._shelve_by_room()

    def _shelve_by_room(self) -> None:
        self.in_room.clear()
        for name, device in self.devices.items():
            for room in self.rooms_around(device.room):
                self.in_room[room].add(name)

    def rooms_around(self, room: str | None) -> Iterator[str]:
        """It, the room that it is in, and so on."""
        while room:
            yield room
            room = self.rooms[room].within

    def set_state(self, device: str, state: State) -> None:
        if device in self.devices:
            kind = self.kind_of(device)
            state = settled(kind, state)
            for name, task in kind.tasks.items():
                if is_idle(kind, task, state):
                    self.idle[name].add(device)
                else:
                    self.idle[name].discard(device)
        self.states[device] = state

    def in_order(self, devices: set[str]) -> list[str]:
        return sorted(devices, key=self.order.__getitem__)

    def _shelves(self, device: Device) -> Iterator[set[str]]:
        yield self.of_kind[device.kind]
        yield self.labelled[device.kind, label_of(device)]
        yield self._variant_of[device.name].devices
        yield from (self.in_room[room] for room in self.rooms_around(device.room))
