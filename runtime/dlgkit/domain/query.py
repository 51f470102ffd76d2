"""The paper's concept queries: the pairs of task and device that fit some concepts, with no words to read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import frozen

from dlgkit.domain.answers import Match, Offer, Problem, RoleItems, Roles
from dlgkit.domain.effects import accepts, named_values
from dlgkit.domain.inventory import Inventory
from dlgkit_dsl.domain.model import Quantity, Setting, Task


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
