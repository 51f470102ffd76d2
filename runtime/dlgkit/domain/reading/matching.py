"""Filter before ranking: the task-device pairs that one request allows, or why there are none.

The request's nouns give pools of devices, the likeliest reading first. The first pool in which some
task explains the request wins.

- A name or a room only ever narrows. If it fits nothing, the request fails and does not widen to the house.
- A pool that takes a word for less than it says is loose, and its match is doubtful.
- Nothing that was learned is used here, so habit can never put another device in the place of the one named.
"""

from collections.abc import Iterator, Sequence

from attrs import Factory, define

from dlgkit.domain.answers import Context, Group, Match, Offer, Problem, Suggestion
from dlgkit.domain.effects import is_plausible
from dlgkit.domain.reading import care, confidence, problems
from dlgkit.domain.reading.clauses import Clause
from dlgkit.domain.reading.grouping import Grouper
from dlgkit.domain.reading.pools import Pool, Pools, intersection
from dlgkit.domain.reading.spans import TARGETS, Span, any_has
from dlgkit.domain.reading.task_match import NAMED, Fit, Found, fits
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.domain.model import Kind


def borrowed(clause: Clause, context: Context) -> Suggestion | None:
    """The earlier request, where the words only say which device: "the hall one", "the fan too"."""
    follows = context.among is not None or "too" in clause.marks
    names = bool(clause.targets) or bool(clause.marks & {"all", "other"})
    silent = not clause.question and all(action.optional for action in clause.actions)
    return context.previous if follows and names and silent else None


@define
class Matcher:
    """Matches one clause, once."""

    utterance: Utterance
    clause: Clause
    context: Context
    pools: Pools
    earlier: Suggestion | None = Factory(lambda self: borrowed(self.clause, self.context), takes_self=True)
    honoured: set[int] = Factory(set)
    """Where each exception starts that took a device out of the pool last tried."""
    _fits: dict[int, list[Fit]] = Factory(dict)

    def match(self) -> Match:
        clause = self.clause
        names_more = "shared" in clause.marks and bool(clause.unknown or clause.stranger)  # "play some jazz"
        is_narrated = "told" in clause.marks and not clause.question
        unrelated = names_more or is_narrated or "foreign" in clause.marks
        asks_after_it = clause.question and "it" in clause.marks and not clause.unknown and self._last()
        if unrelated or not (clause.actions or clause.targets or self.earlier or asks_after_it):
            return Match([])
        if problem := problems.obstacle(clause, self.utterance):
            return self._refusal(problem)
        for exception in clause.excluded:
            if not any(self._excepted(exception)):  # To go on would act on what was to be spared.
                return self._refusal(Problem("absent", problems.text_of(exception, self.utterance)))
        misfit = None
        for pool, settled in self._candidates():
            known = settled or clause.has_noun or self.earlier is not None
            found = self._best(pool, known=known)
            if found and not found[0][0].misfit:
                if confidence.has_too_much_unknown(found[0][0]):
                    break
                return self._matched(found, pool, known=known, settled=settled)
            misfit = misfit or next((fit.misfit for fit, _ in found), None)
            # A value that "it" cannot take is not meant for another device.
            if settled and pool.devices and (misfit or confidence.is_only_a_value(clause)):
                break
        if "shared" in clause.marks and not (misfit or self._named()):
            return Match([])
        if misfit and not clause.unknown:
            return Match([], Problem("out_of_range", role=misfit))
        return self._refusal(problems.mismatch(clause, self.utterance, self._named()))

    def _refusal(self, problem: Problem | None) -> Match:
        return Match([], problem if problems.is_addressed(self.clause) else None)

    def _candidates(self) -> Iterator[tuple[Pool, bool]]:
        """Pools to try in turn, each with whether it is what "it" stands for."""
        clause, context, inventory = self.clause, self.context, self.pools.inventory
        hinted = self._hinted()
        points_elsewhere = clause.targets or clause.marks & {"all", "everywhere", "here", "other"}
        if hinted is None and not points_elsewhere:
            yield Pool(set(self._last())), True

        kept = inventory.devices.keys() - context.last if "other" in clause.marks and context.last else None
        offered = set(context.among or ()) if self.earlier else None
        is_bare_plural = self._is_bare() and "plural" in clause.marks and not clause.question
        is_common_name = self._is_bare() and "name" in clause.marks  # one of many called "Light"
        must_be_here = "here" in clause.marks or is_bare_plural
        may_be_here = must_be_here or is_common_name
        here = inventory.in_room[context.here] if context.here and may_be_here else None
        for within in [*filter(None, [offered, here]), None]:
            leaves_the_room = must_be_here and here is not None and within is None
            for devices, loose, _ in self.pools.of(clause.targets):
                devices = self._without_exceptions(intersection(devices, hinted, within, kept))
                yield Pool(devices, loose or leaves_the_room), False

        if "room" in clause.marks:
            yield from ((pool, False) for pool in self._roamers())

    def _without_exceptions(self, devices: set[str] | None) -> set[str] | None:
        """Each exception is read in the likeliest way that spares one of these devices."""
        self.honoured.clear()
        if not self.clause.excluded:
            return devices
        taken_in = set(self.pools.inventory.devices) if devices is None else devices
        kept = set(taken_in)
        for exception in self.clause.excluded:
            if spared := next(filter(None, (taken_in & pool for pool in self._excepted(exception))), None):
                kept -= spared
                self.honoured.add(exception[0].start)
        return kept

    def _excepted(self, exception: Sequence[Span]) -> Iterator[set[str]]:
        targets = [span for span in exception if span.has(*TARGETS)]
        is_here = any_has(exception, "here") and not any_has(targets, "room")
        for pool in self.pools.of(targets):
            yield intersection(pool.devices, self._nearby() if is_here else None) or set()

    def _is_bare(self) -> bool:
        """Whether the devices are named only by their kind."""
        clause = self.clause
        widens = bool(clause.marks & {"all", "everywhere", "except"})
        return not widens and all(span.has("kind", "plural") for span in clause.targets)

    def _roamers(self) -> Iterator[Pool]:
        """A vacuum can be sent to a room that it is not in."""
        inventory = self.pools.inventory
        able: set[str] = set()
        for kind, alike in inventory.variants:
            can_roam = any(task.roams for task in kind.tasks.values())
            if can_roam and any(fit.task.roams and fit.score for fit in self._fits_of(kind)):
                able |= alike
        unplaced = [span for span in self.clause.targets if not span.has("room")]
        for devices, loose, _ in self.pools.of(unplaced):
            yield Pool(intersection(able, devices), loose or "some_room" in self.clause.marks)

    def _hinted(self) -> set[str] | None:
        """A hint such as "too dark" is about lights, though a fan can be turned on too."""
        hinted = [
            self.pools.directory.of_kind[kind]
            for kind in (() if self.clause.has_noun else self.clause.owners("kind_hint"))
            if any(fit.score and not fit.misfit for fit in self._fits_of(self.pools.inventory.kinds[kind]))
        ]
        return set().union(*hinted) if hinted else None

    def _fits_of(self, kind: Kind) -> list[Fit]:
        if id(kind) not in self._fits:
            if self.earlier is None:
                found = fits(self.clause, kind)
            elif task := kind.tasks.get(self.earlier.task):
                found = [Fit(self.clause, kind, task, score=NAMED, firm=True).given(self.earlier.roles)]
            else:
                found = []
            self._fits[id(kind)] = found
        return self._fits[id(kind)]

    def _best(self, pool: Pool, *, known: bool) -> Found:
        inventory = self.pools.inventory
        found: Found = []
        for kind, present in inventory.variants:
            if not (kind.states or self.clause.has_noun or known):
                continue  # A scene is not among "everything in the kitchen".
            if devices := present if pool.devices is None else present & pool.devices:
                fitting = self._fits_of(kind)
                found += [(fit, devices) for fit in fitting if confidence.is_enough(fit, known=known)]
        best = max((fit.merit for fit, _ in found), default=None)
        return [(fit, devices) for fit, devices in found if fit.merit == best]

    def _matched(self, found: Found, pool: Pool, *, known: bool, settled: bool) -> Match:
        clause = self.clause
        if "other" in clause.marks and not self._last() and sum(len(devices) for _, devices in found) < 2:
            words = problems.text_of(clause.idle + clause.targets, self.utterance)
            return Match([], Problem("absent", words))  # There is none for it to be other than.
        sweeping = not known and bool(clause.marks & {"room", "all"})
        if sweeping:  # "Everything off" spares the freezer.
            found = [(fit, devices) for fit, devices in found if not fit.task.careful] or found
        busy = [] if clause.marks & {"plural", "all"} else self._busy(found)
        found = busy or found
        is_the_last_group = settled and (self.context.together or "them" in clause.marks)
        follows_one = self.earlier is not None and len(self.earlier.devices) == 1
        offers = Grouper(clause, self.context, self.pools, is_the_last_group, follows_one).offers(found)
        spared = Group()
        if sweeping and "all" in clause.marks:
            offers = [max(offers, key=lambda offer: sum(map(len, offer.groups)))]
            spared = self._spared(pool, offers[0])

        it_is_another = "it" in clause.marks and not (known or clause.targets) and bool(self._last())
        doubtful = it_is_another or self._is_a_guess(found, pool, known=known or bool(busy))
        return Match(offers, doubtful=doubtful, explicit=self._is_explicit(found[0][0]), spared=spared)

    def _is_a_guess(self, found: Found, pool: Pool, *, known: bool) -> bool:
        clause, best, is_borrowed = self.clause, found[0][0], self.earlier is not None
        if pool.loose and not self._is_plainly_named(found):
            return True
        if best.task.roams and clause.excluded:  # A vacuum cannot be kept out of a room.
            return True
        says_what_they_are = self.pools.directory.says_what_they_are
        known = known or all(says_what_they_are(devices, clause.words) for _, devices in found)
        return (
            confidence.is_doubtful(best, known=known)
            or any(care.is_rash(fit, devices, self.pools, borrowed=is_borrowed) for fit, devices in found)
            or not self._is_plausible(found)
        )

    def _busy(self, found: Found) -> Found:
        """Just the devices that are in the state which their task is for: "pause" is for what is playing."""
        states, nearby = self.pools.inventory.states, self._nearby()
        if not all(fit.task.during for fit, _ in found):
            return []
        if any(fit.task.sets.get("on") and devices & nearby for fit, devices in found):
            found = [(fit, devices & nearby) for fit, devices in found]  # Nothing is started in another room.
        busy = [
            (fit, {it for it in devices if states[it].get(fit.task.during or "")}) for fit, devices in found
        ]
        return [(fit, devices) for fit, devices in busy if devices]

    def _is_plainly_named(self, found: Found) -> bool:
        """ "The study ceiling light" is no guess if the study's one light is called "Study Light"."""
        (fit, devices), *others = found
        if others or len(devices) > 1 or fit.task.careful or not {"room", "qualities"} <= self.clause.marks:
            return False
        return self.pools.directory.is_called(min(devices), self.clause.words)

    def _is_plausible(self, found: Found) -> bool:
        states = self.pools.inventory.states
        return all(
            is_plausible(fit.kind, fit.task, fit.roles, states[device])
            for fit, devices in found
            if any(role.usual for role in fit.task.roles.values())
            for device in devices
        )

    def _spared(self, pool: Pool, offer: Offer) -> Group:
        """The devices that the words take in and the offer leaves out, unless they are already as asked."""
        inventory, left = self.pools.inventory, set[str]()
        for kind, devices in inventory.variants:
            fitting = [fit.task for fit in self._fits_of(kind) if fit.score >= NAMED and not fit.task.tells]
            if fitting:
                left |= devices.difference(*(inventory.idle[task.name] for task in fitting))
        taken_in = intersection(left, pool.devices) or set()
        return tuple(inventory.in_order(taken_in.difference(*offer.groups)))

    def _is_explicit(self, best: Fit) -> bool:
        clause = self.clause
        named = clause.has_noun or bool(clause.marks & {"kind_hint", "room"}) or self.earlier is not None
        return (named or best.sets_degrees) and (best.firm or confidence.is_command(clause))

    def _nearby(self) -> set[str]:
        return self.pools.inventory.near(self.context.here)

    def _last(self) -> Group:
        return tuple(device for device in self.context.last if device in self.pools.inventory.devices)

    def _named(self) -> Group:
        if not self.clause.targets:
            means_it = "it" in self.clause.marks or confidence.is_only_a_value(self.clause)
            return self._last() if means_it else ()
        devices = self.pools.inventory.in_order(self.pools.likeliest(self.clause.targets))
        active = [device for device in devices if not self.pools.inventory.kind_of(device).is_passive]
        return tuple(active or devices)
