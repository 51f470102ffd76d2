"""Filter before ranking: the task-device pairs that one request allows, or why there are none.

The request's nouns give pools of devices, the likeliest reading first. The first pool in which some
task explains the request wins. Its devices are then grouped: singly, room by room, or all together.

- A name or a room only ever narrows. If it fits nothing, the request fails and does not widen to the house.
- A pool that takes a word for less than it says is loose, and its match is doubtful.
- Nothing that was learned is used here, so habit can never put another device in the place of the one named.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import Factory, define, frozen

from dlgkit.domain.answers import Context, Group, Match, Offer, Problem, Suggestion
from dlgkit.domain.inventory import Inventory
from dlgkit.domain.reading import confidence
from dlgkit.domain.reading.clauses import Clause
from dlgkit.domain.reading.spans import Span
from dlgkit.domain.reading.task_match import NAMED, Fit, fit
from dlgkit.domain.reading.vocabulary import Directory
from dlgkit_dsl.domain.model import Kind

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


Found = list[tuple[Fit, set[str]]]


def borrowed(clause: Clause, context: Context) -> Suggestion | None:
    """The earlier request, where the words only say which device: "the hall one", "the fan too"."""
    follows = context.among is not None or "too" in clause.marks
    names = bool(clause.targets) or bool(clause.marks & {"all", "other"})
    silent = not clause.question and all(action.optional for action in clause.actions)
    return context.previous if follows and names and silent else None


@define
class Matcher:
    line: str
    clause: Clause
    context: Context
    pools: Pools
    earlier: Suggestion | None = Factory(lambda self: borrowed(self.clause, self.context), takes_self=True)
    _fits: dict[str, list[Fit]] = Factory(dict)

    def match(self) -> Match:
        clause = self.clause
        unrelated = "unrelated" in clause.marks or ("told" in clause.marks and not clause.question)
        if unrelated or not (clause.actions or clause.targets or self.earlier):
            return Match([])
        if problem := confidence.obstacle(clause, self.line):
            return self._refusal(problem)
        misfit = None
        for pool, settled in self._candidates():
            known = settled or clause.has_noun or self.earlier is not None
            found = self._best(pool, known=known)
            if found and not found[0][0].misfit:
                if confidence.has_too_much_unknown(found[0][0]):
                    break
                return self._matched(found, pool, known=known, settled=settled)
            misfit = misfit or next((fit.misfit for fit, _ in found), None)
            if misfit and settled:  # A value that "it" cannot take is not meant for another device.
                break
        if misfit and not clause.unknown:
            return Match([], Problem("out_of_range", role=misfit))
        return self._refusal(confidence.mismatch(clause, self.line, self._named()))

    def _refusal(self, problem: Problem | None) -> Match:
        return Match([], problem if confidence.is_addressed(self.clause) else None)

    def _candidates(self) -> Iterator[tuple[Pool, bool]]:
        """Pools to try in turn, each with whether it is what "it" stands for."""
        clause, context, inventory = self.clause, self.context, self.pools.inventory
        hinted = self._hinted()
        if not (
            clause.targets or hinted is not None or clause.marks & {"all", "everywhere", "here", "other"}
        ):
            yield Pool(set(self._last())), True
        here = inventory.in_room[context.here] if context.here and "here" in clause.marks else None
        among = set(context.among or ()) if self.earlier else None
        excluded = self.pools.excluded(clause.excluded).union(context.last if "other" in clause.marks else ())
        kept = inventory.devices.keys() - excluded if excluded else None
        for within in [*filter(None, [among, here]), None]:
            for devices, loose in self.pools.of(clause.targets):
                for limit in (hinted, within, kept):
                    if limit is not None:
                        devices = limit if devices is None else devices & limit
                yield Pool(devices, loose or (here is not None and within is None)), False
        if "room" in clause.marks:
            yield from ((pool, False) for pool in self._roamers())

    def _roamers(self) -> Iterator[Pool]:
        """A vacuum can be sent to a room that it is not in."""
        inventory = self.pools.inventory
        kinds = (name for name, kind in inventory.kinds.items() if any(f.task.roams for f in self._of(kind)))
        able = {device for kind in kinds for device in inventory.of_kind[kind]}
        for devices, loose in self.pools.of([span for span in self.clause.targets if not span.has("room")]):
            yield Pool(able if devices is None else able & devices, loose)

    def _hinted(self) -> set[str] | None:
        """A hint such as "too dark" is about lights, though a fan can be turned on too."""
        for kind in () if self.clause.has_noun else self.clause.owners("kind_hint"):
            if any(fit.score and not fit.misfit for fit in self._of(self.pools.inventory.kinds[kind])):
                return self.pools.directory.of_kind[kind]
        return None

    def _of(self, kind: Kind) -> list[Fit]:
        if kind.name not in self._fits:
            if self.earlier is None:
                fits = [found for task in kind.tasks.values() if (found := fit(self.clause, kind, task))]
            elif task := kind.tasks.get(self.earlier.task):
                fits = [Fit(self.clause, kind, task, score=NAMED, firm=True).given(self.earlier.roles)]
            else:
                fits = []
            self._fits[kind.name] = fits
        return self._fits[kind.name]

    def _best(self, pool: Pool, *, known: bool) -> Found:
        inventory, found = self.pools.inventory, []
        for name, kind in inventory.kinds.items():
            present = inventory.of_kind[name]
            if devices := present if pool.devices is None else present & pool.devices:
                found += [(fit, devices) for fit in self._of(kind) if confidence.is_enough(fit, known=known)]
        best = max((fit.merit for fit, _ in found), default=None)
        return [(fit, devices) for fit, devices in found if fit.merit == best]

    def _matched(self, found: Found, pool: Pool, *, known: bool, settled: bool) -> Match:
        clause, best = self.clause, found[0][0]
        sweeping = not known and bool(clause.marks & {"room", "all"})
        if sweeping:  # "Everything off" spares the freezer.
            found = [(fit, devices) for fit, devices in found if not fit.task.careful] or found
        offers = self._offers(found, settled=settled and (self.context.together or "them" in clause.marks))
        if sweeping and "all" in clause.marks:
            offers = [max(offers, key=lambda offer: sum(map(len, offer.groups)))]
        named = clause.has_noun or "kind_hint" in clause.marks or self.earlier is not None
        strays = "it" in clause.marks and not (known or clause.targets) and bool(self._last())
        doubtful = pool.loose or strays or confidence.is_doubtful(best, known=known) or self._is_rash(found)
        return Match(offers, None, doubtful, named and best.firm)

    def _is_rash(self, found: Found) -> bool:
        """For a task that needs care: "door unlocked" may be a remark, and "the door" some other door."""
        clause, (best, devices) = self.clause, found[0]
        if not best.task.careful:
            return False
        if self.earlier is not None and not clause.has_noun:
            return True
        if self.earlier is None and not (
            best.roles or clause.marks & {"task", "also", "verbs", "up", "down"}
        ):
            return True
        pools = self.pools.of(clause.targets) if clause.has_noun and "name" not in clause.marks else ()
        return any(not pool.loose and not devices.issuperset(pool.devices or ()) for pool in pools)

    def _offers(self, found: Found, *, settled: bool) -> list[Offer]:
        clause, inventory = self.clause, self.pools.inventory
        rooms = [room for span in clause.targets for room in span.senses.get("room", ())]
        merged: dict[tuple[object, ...], tuple[Offer, set[str]]] = {}
        for match, devices in found:
            roles = match.roles | ({"room": rooms[0]} if rooms and match.task.roams else {})
            key = (match.task.name, *roles.items())
            merged.setdefault(key, (Offer(match.task.name, roles, []), set()))[1].update(devices)
        singly = self.earlier is not None and len(self.earlier.devices) == 1
        for offer, devices in merged.values():
            if (
                clause.question
                and "articles" in clause.marks
                and not clause.marks & {"plural", "all", "room"}
            ):
                nearby = inventory.in_room.get(self.context.here or "", ())
                devices = devices.intersection(self.context.last) or devices.intersection(nearby) or devices
            offer.groups.extend(groups_of(devices, clause, inventory, settled=settled, singly=singly))
        return [offer for offer, _ in merged.values()]

    def _last(self) -> Group:
        return tuple(device for device in self.context.last if device in self.pools.inventory.devices)

    def _named(self) -> Group:
        if not self.clause.targets:
            return self._last() if "it" in self.clause.marks else ()
        pool = next(self.pools.of(self.clause.targets), Pool(None))
        return tuple(self.pools.inventory.in_order(pool.devices or set()))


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
