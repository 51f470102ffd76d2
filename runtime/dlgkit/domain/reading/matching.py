"""Filter before ranking: the task-device pairs that one request allows, or why there are none."""

from collections.abc import Iterator
from typing import NamedTuple

from attrs import Factory, define

from dlgkit.domain.answers import Context, Offer, Problem
from dlgkit.domain.reading.clauses import DEEDS, Clause
from dlgkit.domain.reading.fitting import HINTED, IMPLIED, NAMED, Fit, fit
from dlgkit.domain.reading.grouping import groups_of
from dlgkit.domain.reading.pools import Pool, Pools
from dlgkit.domain.reading.spans import NOUNS, Span
from dlgkit_dsl.domain.model import Kind

_UNKNOWN_BESIDE_A_NOUN = 5

Found = list[tuple[Fit, set[str]]]


class Match(NamedTuple):
    offers: list[Offer]
    problem: Problem | None = None
    doubtful: bool = False
    explicit: bool = False


NO_REQUEST = Match([])


@define
class Matcher:
    line: str
    clause: Clause
    context: Context
    pools: Pools
    _fits: dict[str, list[Fit]] = Factory(dict)

    def match(self) -> Match:
        clause = self.clause
        if "unrelated" in clause.marks or not (clause.actions or clause.targets or self._borrows_task):
            return NO_REQUEST
        if problem := self._obstacle():
            return Match([], problem) if self._is_addressed else NO_REQUEST
        misfit = None
        for pool, settled in self._candidates():
            found = self._best(pool, known=settled or clause.has_noun or self._borrows_task)
            if usable := [(fit, devices) for fit, devices in found if not fit.misfit]:
                return self._matched(usable, pool, settled=settled)
            misfit = misfit or next((fit.misfit for fit, _ in found), None)
        if clause.unknown and not clause.has_noun:
            return self._unknown()
        return Match([], Problem("out_of_range", role=misfit) if misfit else self._mismatch())

    @property
    def _borrows_task(self) -> bool:
        """The words only say which device, in answer to a question or as in "the fan too"."""
        clause, context = self.clause, self.context
        follows = context.among is not None or "too" in clause.marks
        names = bool(clause.targets) or "all" in clause.marks
        silent = not clause.question and all(action.optional for action in clause.actions)
        return context.previous is not None and follows and names and silent

    @property
    def _is_addressed(self) -> bool:
        """Enough of it is about devices that the user should hear why nothing was done."""
        clause = self.clause
        deeds = any(action.span.has(*DEEDS) and not action.optional for action in clause.actions)
        return clause.has_noun or (
            deeds and not clause.question and len(clause.unknown + clause.stranger) < 3
        )

    def _obstacle(self) -> Problem | None:
        clause = self.clause
        if clause.negated and not clause.question:
            return Problem("negated")
        timed = any(action.amount and action.prepositions == {"in"} for action in clause.actions)
        if "later" in clause.marks or timed:
            return Problem("later")
        if "except" in clause.marks and not clause.excluded:
            return Problem("unknown", self._text(clause.stranger or clause.unknown or clause.targets))
        return Problem("unknown", self._text(clause.stranger)) if clause.stranger else None

    def _candidates(self) -> Iterator[tuple[Pool, bool]]:
        """Pools to try in turn, each with whether it is what "it" stands for."""
        clause, context, inventory = self.clause, self.context, self.pools.inventory
        hinted = self._hinted()
        if not (clause.targets or hinted is not None or clause.marks & {"all", "everywhere", "here"}):
            yield (
                Pool({device for device in context.last if device in inventory.devices}),
                context.among is None,
            )
        here = inventory.in_room.get(context.here or "") if "here" in clause.marks else None
        excluded = self.pools.excluded(clause.excluded) if clause.excluded else None
        for within in [*filter(None, [self._borrows_task and context.among, here]), None]:
            for devices, loose in self.pools.of(clause.targets):
                for limit in (hinted, within):
                    if limit is not None:
                        devices = set(limit) if devices is None else devices & limit
                if excluded:
                    devices = (set(inventory.devices) if devices is None else devices) - excluded
                yield Pool(devices, loose or (here is not None and within is None)), False
        if "room" in clause.marks:
            roamers = (
                name for name, kind in inventory.kinds.items() if any(f.task.roams for f in self._of(kind))
            )
            able = {device for kind in roamers for device in inventory.of_kind[kind]}
            for devices, loose in self.pools.of([span for span in clause.targets if not span.has("room")]):
                yield Pool(able if devices is None else able & devices, loose), False

    def _hinted(self) -> set[str] | None:
        """ "It's too dark" is about lights, though a fan can be turned on too."""
        for kind in () if self.clause.has_noun else self.clause.owners("kind_hint"):
            if any(fit.score and not fit.misfit for fit in self._of(self.pools.inventory.kinds[kind])):
                return self.pools.directory.of_kind[kind]
        return None

    def _of(self, kind: Kind) -> list[Fit]:
        if kind.name not in self._fits:
            if self._borrows_task and (previous := self.context.previous):
                task = kind.tasks.get(previous.task)
                fits = [Fit(self.clause, kind, task, dict(previous.roles), NAMED, True)] if task else []
            else:
                fits = [found for task in kind.tasks.values() if (found := fit(self.clause, kind, task))]
            self._fits[kind.name] = fits
        return self._fits[kind.name]

    def _best(self, pool: Pool, *, known: bool) -> Found:
        """`known` means that the words or the context say which devices, so that a weak sign will do."""
        inventory, clause = self.pools.inventory, self.clause
        bare = clause.has_noun and not (clause.unknown or "hint" in clause.marks)
        found: Found = []
        for name, kind in inventory.kinds.items():
            present = inventory.of_kind[name]
            if devices := present if pool.devices is None else present & pool.devices:
                fits = (fit for fit in self._of(kind) if (fit.firm or known if fit.score else bare))
                found += [(fit, devices) for fit in fits if known or not clause.question or fit.roles]
        best = max(((not fit.misfit, fit.score) for fit, _ in found), default=None)
        return [(fit, devices) for fit, devices in found if (not fit.misfit, fit.score) == best]

    def _matched(self, found: Found, pool: Pool, *, settled: bool) -> Match:
        clause, best = self.clause, found[0][0]
        if len(clause.unknown) > self._tolerance(best):
            return NO_REQUEST if clause.has_noun else self._unknown()
        if not (clause.has_noun or settled) and clause.marks & {"room", "all"}:
            found = [(fit, devices) for fit, devices in found if not fit.task.careful] or found
        partial = "part" in clause.marks and not (clause.has_noun or self._borrows_task)
        hinted = best.score == HINTED and best.task.name in clause.owners("hint")
        mended = any(span.mended for span in [*clause.targets, *(action.span for action in clause.actions)])
        doubtful = bool(clause.unknown) or pool.loose or partial or hinted or mended or not best.score
        named = bool(clause.targets) or "kind_hint" in clause.marks
        return Match(self._offers(found, settled=settled), None, doubtful, named and best.firm)

    def _tolerance(self, best: Fit) -> int:
        """How many unknown words may stand beside what was understood."""
        clause = self.clause
        if clause.has_noun:
            return _UNKNOWN_BESIDE_A_NOUN if best.score >= IMPLIED and not clause.question else 1
        specific = clause.marks & {"state", "hint"} and best.score >= IMPLIED and not best.task.tells
        called_by_name = bool(clause.unknown) and clause.unknown[0].opening and "room" in clause.marks
        return int(bool(specific) or called_by_name)

    def _offers(self, found: Found, *, settled: bool) -> list[Offer]:
        clause, inventory = self.clause, self.pools.inventory
        rooms = [room for span in clause.targets for room in span.senses.get("room", ())]
        merged: dict[tuple[object, ...], tuple[Offer, set[str]]] = {}
        for match, devices in found:
            roles = match.roles | ({"room": rooms[0]} if rooms and match.task.roams else {})
            key = (match.task.name, *roles.items())
            merged.setdefault(key, (Offer(match.task.name, roles, []), set()))[1].update(devices)
        for offer, devices in merged.values():
            nearby = inventory.in_room.get(self.context.here or "", set()) & devices
            ordered = inventory.in_order(
                nearby if nearby and clause.question and "name" in clause.marks else devices
            )
            singly = self._borrows_task and self.context.previous and len(self.context.previous.devices) == 1
            offer.groups.extend(groups_of(ordered, clause, inventory, settled=settled, singly=bool(singly)))
        return [offer for offer, _ in merged.values()]

    def _unknown(self) -> Match:
        return (
            Match([], Problem("unknown", self._text(self.clause.unknown)))
            if self._is_addressed
            else NO_REQUEST
        )

    def _mismatch(self) -> Problem | None:
        clause = self.clause
        if not self._is_addressed:
            return None
        if not clause.targets:
            last = tuple(device for device in self.context.last if device in self.pools.inventory.devices)
            return Problem("unable", devices=last if "it" in clause.marks else ())
        pool = next(self.pools.of(clause.targets), None)
        if pool and pool.devices and any(span.has(*NOUNS) for span in clause.targets):
            return (
                None
                if clause.unknown
                else Problem("unable", devices=tuple(self.pools.inventory.in_order(pool.devices)))
            )
        return Problem("absent", self._text(clause.targets))

    def _text(self, spans: list[Span]) -> str:
        return self.line[min(span.start for span in spans) : max(span.end for span in spans)] if spans else ""
