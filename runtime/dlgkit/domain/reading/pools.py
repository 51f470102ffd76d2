"""The sets of devices that a request's targets can mean, whatever it asks of them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import frozen

from dlgkit.domain.inventory import Inventory
from dlgkit.domain.reading.directory import Directory
from dlgkit.domain.reading.spans import Span

_MOST_READINGS = 64


class Pool(NamedTuple):
    devices: set[str] | None
    """None for all. Never to be changed, since it may be one of the directory's own."""
    loose: bool = False
    """It takes some word for less than it says."""
    by_likeness: bool = False
    """It takes a kind for a word in the name of another: the "door" of "Door Light"."""


def intersection(*sets: set[str] | None) -> set[str] | None:
    """None stands for all devices. A lone set is not copied, since a home may have thousands."""
    limits = sorted((devices for devices in sets if devices is not None), key=len)
    if len(limits) < 2:
        return limits[0] if limits else None
    return limits[0].intersection(*limits[1:])


@frozen
class Pools:
    """Each way to read some targets gives a pool. The likeliest comes first."""

    inventory: Inventory
    directory: Directory

    def of(self, targets: Sequence[Span]) -> Iterator[Pool]:
        placed = any(span.has("room") for span in targets)
        each = [self._readings(span, placed=placed) for span in targets]
        is_named = any(span.has("name", "thing") and not span.has("kind", "plural") for span in targets)
        if is_named:  # A plug called "Tree" may be "the tree lights".
            each = [[*pools, *self._simpler(span)] for span, pools in zip(targets, each, strict=True)]
        has_the_real_thing = False
        for readings in itertools.islice(itertools.product(*each), _MOST_READINGS):
            common = intersection(*(pool.devices for pool in readings))
            if common is None or common:
                is_likeness = any(pool.by_likeness for pool in readings)
                is_loose = any(pool.loose for pool in readings) or (is_likeness and has_the_real_thing)
                yield Pool(common, is_loose)
                has_the_real_thing |= not is_likeness

    def likeliest(self, targets: Sequence[Span]) -> set[str]:
        """Empty if they fit no device, or name none in particular."""
        return next(self.of(targets), Pool(None)).devices or set()

    def _readings(self, span: Span, *, placed: bool = False) -> list[Pool]:
        senses, directory = span.senses, self.directory
        pools = [Pool(directory.named[name]) for name in senses.get("name", ())]
        rooms = [self.inventory.in_room[room] for room in span.owners("room")]
        pools.append(Pool(rooms[0] if len(rooms) == 1 else set().union(*rooms)))
        kinds = [*senses.get("kind", ()), *senses.get("plural", ())]
        kinds.sort(key=lambda kind: -len(self.inventory.kinds[kind].ancestry))
        pools += self._of_kinds(kinds, placed=placed)
        if span.has("room", "part"):
            words = span.owners("part") or span.word.split()
            shelves = [directory.with_word.get(word, set()) for word in words]
            pools.append(Pool(intersection(*shelves)))
        if span.has("qualities"):
            pools.append(Pool(None, loose=True))
        return [pool for pool in pools if pool.devices is None or pool.devices]

    def _simpler(self, span: Span) -> Iterator[Pool]:
        """Devices that have some of the states of the kind named, and no others."""
        for name in (*span.owners("kind"), *span.owners("plural")):
            for kind, devices in self.inventory.variants:
                if kind.states and kind.states.keys() < self.inventory.kinds[name].states.keys():
                    yield Pool(devices, loose=True)

    def _of_kinds(self, kinds: Sequence[str], *, placed: bool) -> list[Pool]:
        """Last, a plain `cover` may be a blind, or a door unless some lock is called one.

        That is a safe guess if its room was named, and nothing that it is taken for needs care.
        """
        directory = self.directory
        pools = [Pool(directory.of_kind[kind]) for kind in kinds]
        pools += [Pool(directory.named_like[kind], by_likeness=True) for kind in kinds]
        parents = [parent for kind in kinds for parent in self.inventory.kinds[kind].ancestry[1:2]]
        if len(kinds) == 1 or not any(pool.devices for pool in pools):
            is_safe = placed and not any(self.inventory.kinds[kind].careful_tasks for kind in kinds)
            pools += [Pool(directory.plain[parent], loose=not is_safe) for parent in parents]
        return pools
