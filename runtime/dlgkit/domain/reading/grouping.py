"""Which of the devices that fit are meant together: each alone, room by room, or all at once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from attrs import frozen

from dlgkit.domain.answers import Context, Group, Offer, RoleItems
from dlgkit.domain.inventory import Inventory
from dlgkit.domain.reading.clauses import Clause
from dlgkit.domain.reading.pools import Pools
from dlgkit.domain.reading.task_match import Found
from dlgkit.nlu.words import words_of
from dlgkit_dsl.domain.model import names_of


@frozen
class Grouper:
    clause: Clause
    context: Context
    pools: Pools
    is_the_last_group: bool
    """The devices are those of the last request, and "it" or "them" means them all."""
    follows_one: bool
    """The request borrows its task from one that was for a single device."""

    def offers(self, found: Found) -> list[Offer]:
        """Kinds that have the same task with the same values share one offer."""
        clause = self.clause
        rooms = [room for span in clause.targets for room in span.owners("room")]
        able: defaultdict[tuple[str, RoleItems], set[str]] = defaultdict(set)
        for fit, devices in found:
            roles = fit.roles | ({"room": rooms[0]} if rooms and fit.task.roams else {})
            able[fit.task.name, tuple(roles.items())] |= devices

        is_definite = "articles" in clause.marks and not clause.marks & {"plural", "all", "room"}
        meant = self._in_mind if clause.question and is_definite else self._best_named
        return [
            Offer(task, dict(values), self._groups(meant(devices)))
            for (task, values), devices in able.items()
        ]

    def _in_mind(self, devices: set[str]) -> set[str]:
        """For "is the lamp on?": the one last spoken of, or else those in the speaker's room."""
        nearby = self.pools.inventory.near(self.context.here)
        return devices.intersection(self.context.last) or devices & nearby or devices

    def _best_named(self, devices: set[str]) -> set[str]:
        """In a room, "the light" is the one called just that, or else one with that word in its name."""
        clause, inventory, directory = self.clause, self.pools.inventory, self.pools.directory
        means_one = "kind" in clause.marks and not clause.marks & {"plural", "all", "other", "some_room"}
        if len(devices) < 2 or not means_one:
            return devices
        said, rivals, here = clause.words, devices, self.context.here
        if "room" not in clause.marks:
            rivals = devices & inventory.near(here)
            if here is None or not rivals:
                return devices.intersection(*directory.with_narrow_words(said)) or devices
            said |= set(words_of(names_of(inventory.rooms[here])[0]))
        called = {device for device in rivals if directory.is_called(device, said)}
        kinds = (directory.with_word.get(span.word, set()) for span in clause.targets if span.has("kind"))
        return (devices - rivals) | (called or rivals.intersection(*kinds) or rivals)

    def _groups(self, fitting: set[str]) -> list[Group]:
        clause, marks, inventory = self.clause, self.clause.marks, self.pools.inventory
        devices = inventory.in_order(fitting)
        whole: list[Group] = [tuple(devices)]
        is_several = bool(marks & {"plural", "all"})
        is_placed = "room" in marks and "name" not in marks

        is_all = "everywhere" in marks or ("all" in marks and ("here" not in marks or is_placed))
        is_one_rooms = {"plural", "room"} <= marks and "some_room" not in marks  # "the study lights"
        spares_a_room = is_several and any(exception[-1].has("room") for exception in clause.excluded)
        if self.is_the_last_group or clause.question or is_all or is_one_rooms or spares_a_room:
            return whole
        if self.follows_one and not is_several:
            return list(zip(devices))
        if is_placed and not clause.has_noun and "part" not in marks:  # "study off"
            return _split(devices, lambda device: _family(inventory, device))
        if not is_several and ("here" not in marks or clause.has_noun):
            return list(zip(devices))

        rooms = _split(devices, lambda device: inventory.devices[device].room or device)
        if "here" in marks or len(rooms) == 1:
            return rooms
        return whole + rooms if len(devices) > 2 or "some_room" in marks else whole


def _family(inventory: Inventory, device: str) -> tuple[str, ...]:
    """A lamp belongs with the lights, since it has the same states, but a valve is no cover."""
    kind = inventory.kinds[inventory.devices[device].kind]
    return kind.ancestry[-1], *kind.states


def _split(devices: Iterable[str], key: Callable[[str], Hashable]) -> list[Group]:
    groups = defaultdict(list)
    for device in devices:
        groups[key(device)].append(device)
    return list(map(tuple, groups.values()))
