"""The devices that are present with their states, and the paper's concept queries over them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from attrs import evolve, frozen

from dlgkit.domain.answers import Condition, DomainError, Match, Offer, Problem, RoleItems, Roles
from dlgkit.domain.effects import State, accepts, is_idle, named_values, settled
from dlgkit.domain.traits import Traits
from dlgkit_dsl.diagnostics import suggest
from dlgkit_dsl.domain.model import Device, DomainModel, Kind, Quantity, Room, Scale, Setting, Task

Thing = TypeVar("Thing")


def look_up(things: Mapping[str, Thing], sort: str, name: str) -> Thing:
    if name not in things:
        raise DomainError(f"There is no {sort} called `{name}`. {suggest(name, things)}".strip())
    return things[name]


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

    def set_rooms(self, rooms: Mapping[str, Room]) -> None:
        """A device or a room whose room is not among them is left in none."""
        self.rooms = {
            name: evolve(room, within=room.within if room.within in rooms else None)
            for name, room in rooms.items()
        }
        self.in_room.clear()
        for name, device in self.devices.items():
            if device.room not in rooms:
                device = self.devices[name] = evolve(device, room=None)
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
        yield self._variant_of[device.name].devices
        yield from (self.in_room[room] for room in self.rooms_around(device.room))


@frozen
class Query:
    """Asks for the pairs that a task, a kind, a room, a device and a value allow."""

    task: str | None = None
    kind: str | None = None
    room: str | None = None
    device: str | None = None
    role: str | None = None
    value: Setting | None = None

    def match(self, inventory: Inventory) -> Match:
        if unknown := self._unknown(inventory):
            return Match([], Problem("unknown", unknown))
        devices = self._devices(inventory)
        if not devices:
            return Match([], Problem("absent", " ".join(filter(None, [self.device, self.kind, self.room]))))
        able: defaultdict[tuple[str, RoleItems], set[str]] = defaultdict(set)
        misfit = None
        for task, present in self._tasks(inventory, devices):
            for roles in self._roles(task):
                able[task.name, tuple(roles.items())] |= present
            if self.task or self.role:
                misfit = misfit or next(iter(self._open_roles(task)), None)
        if able:
            offers = [
                Offer(task, dict(roles), list(zip(inventory.in_order(ids))))
                for (task, roles), ids in able.items()
            ]
            return Match(offers, explicit=True)
        if misfit:
            return Match([], Problem("out_of_range", role=misfit))
        return Match([], Problem("unable", devices=tuple(inventory.in_order(devices))))

    def _tasks(self, inventory: Inventory, devices: set[str]) -> Iterator[tuple[Task, set[str]]]:
        for kind, alike in inventory.variants:
            if present := alike & devices:
                yield from ((task, present) for task in kind.tasks.values() if self.task in (None, task.name))

    def _unknown(self, inventory: Inventory) -> str | None:
        tasks = {task for kind in inventory.kinds.values() for task in kind.tasks}
        known = (
            (self.task, tasks),
            (self.kind, inventory.kinds),
            (self.room, inventory.rooms),
            (self.device, inventory.devices),
        )
        return next((name for name, names in known if name is not None and name not in names), None)

    def _devices(self, inventory: Inventory) -> set[str]:
        devices = {self.device} if self.device else set(inventory.devices)
        if self.room:
            devices &= inventory.in_room[self.room]
        if self.kind:
            kinds = [name for name, kind in inventory.kinds.items() if self.kind in kind.ancestry]
            devices &= {device for kind in kinds for device in inventory.of_kind[kind]}
        return devices

    def _open_roles(self, task: Task) -> list[Quantity]:
        return [role for role in task.roles.values() if self.role in (None, role.name)]

    def _roles(self, task: Task) -> Sequence[Roles]:
        """Each way to fill the task's roles. A role with no value gives all its named values."""
        roles = self._open_roles(task)
        if self.value is not None:
            return [{role.name: self.value} for role in roles if accepts(task, role, self.value)][:1]
        if self.role is None:
            return [{}]
        return [{self.role: value} for role in roles for value in (*named_values(task, role),) or (None,)]
