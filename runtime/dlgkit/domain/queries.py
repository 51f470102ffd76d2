"""The paper's concept queries: the pairs that a task, a kind, a room, a device and a value allow."""

from attrs import frozen

from dlgkit.domain.answers import Match, Offer, Problem, Roles
from dlgkit.domain.effects import accepts
from dlgkit.domain.inventory import Inventory
from dlgkit_dsl.domain.model import Quantity, Setting, Task


@frozen
class Query:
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
        offers: dict[tuple[str, ...], tuple[Roles, set[str]]] = {}
        misfit = None
        for kind in inventory.kinds.values():
            present = inventory.of_kind[kind.name] & devices
            for task in kind.tasks.values() if present else ():
                if self.task not in (None, task.name):
                    continue
                if (roles := self._roles(task)) is not None:
                    offers.setdefault((task.name, *roles), (roles, set()))[1].update(present)
                elif self.task or self.role:
                    misfit = misfit or next(iter(self._open_roles(task)), None)
        if offers:
            found = [
                Offer(key[0], roles, list(zip(inventory.in_order(able))))
                for key, (roles, able) in offers.items()
            ]
            return Match(found, explicit=True)
        unable = Problem("unable", devices=tuple(inventory.in_order(devices)))
        return Match([], Problem("out_of_range", role=misfit) if misfit else unable)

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

    def _roles(self, task: Task) -> Roles | None:
        """None if the task has no room for the role or the value."""
        if self.role is None and self.value is None:
            return {}
        fitting = (
            role for role in self._open_roles(task) if self.value is None or accepts(task, role, self.value)
        )
        return next(({role.name: self.value} for role in fitting), None)
