"""Whether the devices that fit are meant one at a time, room by room, or all together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from dlgkit.domain.answers import Group
from dlgkit.domain.inventory import Inventory
from dlgkit.domain.reading.clauses import Clause


def groups_of(
    fitting: set[str], clause: Clause, inventory: Inventory, *, settled: bool, singly: bool
) -> list[Group]:
    """`settled` means that the devices are those of the last request, and `singly` that one was asked for."""
    marks, devices = clause.marks, inventory.in_order(fitting)
    placed = "room" in marks and "name" not in marks
    if settled or clause.question or "everywhere" in marks:
        return [tuple(devices)]
    if "all" in marks and ("here" not in marks or placed):
        return [tuple(devices)]
    if "plural" in marks and "room" in marks:
        return [tuple(devices)]
    if singly and not marks & {"plural", "all"}:
        return list(zip(devices))
    if placed and not clause.has_noun and "part" not in marks:
        return _split(devices, lambda device: _family(inventory, device))
    if marks & {"plural", "all"} or ("here" in marks and not clause.has_noun):
        rooms = _split(devices, lambda device: inventory.devices[device].room or device)
        if "here" in marks or len(rooms) == 1:
            return rooms
        return [tuple(devices), *rooms] if len(devices) > len(rooms) or len(devices) > 2 else [tuple(devices)]
    return list(zip(devices))


def _family(inventory: Inventory, device: str) -> tuple[str, ...]:
    """A lamp belongs with the lights, since it has the same states."""
    return tuple(inventory.kind_of(device).states)


def _split(devices: Iterable[str], key: Callable[[str], Hashable]) -> list[Group]:
    groups = defaultdict(list)
    for device in devices:
        groups[key(device)].append(device)
    return list(map(tuple, groups.values()))
