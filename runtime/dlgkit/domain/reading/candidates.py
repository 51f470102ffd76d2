"""The sets of devices that a request's nouns can mean, the likeliest reading first."""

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


@frozen
class Pools:
    inventory: Inventory
    directory: Directory

    def of(self, targets: Sequence[Span]) -> Iterator[Pool]:
        for readings in itertools.islice(itertools.product(*map(self._readings, targets)), _MOST_READINGS):
            sets = sorted((pool.devices for pool in readings if pool.devices is not None), key=len)
            common = sets[0].intersection(*sets[1:]) if len(sets) > 1 else sets[0] if sets else None
            if common is None or common:
                yield Pool(common, any(pool.loose for pool in readings))

    def excluded(self, targets: Sequence[Span]) -> set[str]:
        """One thing in "except the hall lamp", but two in "except the hall and the porch"."""
        together = next(self.of(targets), None)
        pools = [together] if together else [pool for span in targets for pool in self._readings(span)[:1]]
        return {device for pool in pools for device in pool.devices or ()}

    def _readings(self, span: Span) -> list[Pool]:
        senses, directory = span.senses, self.directory
        pools = [Pool(directory.named[name]) for name in senses.get("name", ())]
        pools += [Pool(self.inventory.in_room[room]) for room in senses.get("room", ())]
        kinds = [*senses.get("kind", ()), *senses.get("plural", ())]
        pools += self._of_kinds(sorted(kinds, key=lambda kind: -len(self.inventory.kinds[kind].ancestry)))
        if span.has("room", "part") and span.word in directory.with_word:
            pools.append(Pool(directory.with_word[span.word]))
        if span.has("qualities"):
            pools.append(Pool(None, loose=True))
        return [pool for pool in pools if pool.devices is None or pool.devices]

    def _of_kinds(self, kinds: Sequence[str]) -> list[Pool]:
        """Last, a plain `cover` may be a blind, or a door unless some lock is called one."""
        directory = self.directory
        pools = [
            Pool(shelves[kind]) for shelves in (directory.of_kind, directory.named_like) for kind in kinds
        ]
        parents = [parent for kind in kinds for parent in self.inventory.kinds[kind].ancestry[1:2]]
        if len(kinds) == 1 or not any(pool.devices for pool in pools):
            pools += [Pool(directory.plain[parent], loose=True) for parent in parents]
        return pools
