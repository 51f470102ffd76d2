"""From words to the task-device pairs that they allow. Nothing here learns or changes a device.

tagger       "dim | the | hall | lamp": `spans`, each with every sense that it can have in the
             `vocabulary` and in the `directory` of names
repairs      without what the speaker took back
requests     cut apart at "and", and at the commas of a list
clauses      one for each request: its actions, its targets, and the words left over
task_match   for each kind of device, the tasks that explain the actions
pools        the devices that the targets can mean
matching     those devices, joined with those tasks
grouping     which of them are meant together
confidence   whether to ask first. `care` is stricter, for tasks such as unlocking
problems     why nothing fits
"""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from dlgkit.domain.answers import Context, Match, Problem
from dlgkit.domain.effects import reverses
from dlgkit.domain.inventory import Inventory
from dlgkit.domain.reading import care, confidence
from dlgkit.domain.reading.clauses import read_clause
from dlgkit.domain.reading.directory import Directory
from dlgkit.domain.reading.matching import Matcher
from dlgkit.domain.reading.pools import Pools
from dlgkit.domain.reading.repairs import repaired, without_reason
from dlgkit.domain.reading.requests import requests_in
from dlgkit.domain.reading.spans import DEEDS, TARGETS, Span, any_has
from dlgkit.domain.reading.tagger import Tagger
from dlgkit.domain.reading.vocabulary import Vocabulary
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.domain.model import Device
from dlgkit_dsl.model.spec import Language

LONGEST_REQUEST = 500
"""In characters. A longer line is no request."""
MOST_REQUESTS = 10
"""Nor is a line with more than these."""
_SIGN = re.compile(r"[^\w\s.,!?;:'’%°º/&-]|\.\.")
"""Marks that are read as no word, but may take back or quote the words."""


class Parse(NamedTuple):
    """An utterance cut into spans. What it asks for depends on the context that it is matched in."""

    utterance: Utterance
    spans: Sequence[Span]
    plain: Sequence[Span] = ()
    """Another way to cut it, if there is one, that takes less for names."""
    hedged: bool = False
    """Words were set aside that may have borne on the rest."""

    @property
    def text(self) -> str:
        """From the first span on."""
        return self.utterance.text[self.utterance.tokens[self.spans[0].start].start :] if self.spans else ""

    @property
    def speaks_of_devices(self) -> bool:
        weighty = [span for span in self.spans if not span.has("fillers", "verbs")]
        return any_has(self.spans, *TARGETS) or any_has(weighty, *DEEDS)


class Reader:
    def __init__(self, language: Language, inventory: Inventory) -> None:
        vocabulary = Vocabulary(language, inventory.kinds)
        self._directory = Directory(language, vocabulary, inventory)
        self._tagger = Tagger(language, vocabulary, self._directory)
        self._pools = Pools(inventory, self._directory)
        self._rooms_are_named = True

    def add(self, device: Device) -> None:
        self._directory.add(device)
        self._tagger.forget_spellings()

    def forget_rooms(self) -> None:
        """They are named anew for the next line, so that adding many takes no longer than adding one."""
        self._rooms_are_named = False

    def remove(self, device: Device) -> None:
        self._directory.remove(device)

    def parse(self, utterance: Utterance) -> Parse:
        if len(utterance.text) > LONGEST_REQUEST:
            return Parse(utterance, [])
        if not self._rooms_are_named:
            self._directory.name_rooms()
            self._tagger.forget_spellings()
            self._rooms_are_named = True
        spans, *others = self._tagger.tag(utterance)
        return Parse(utterance, spans, others[0] if others else ())

    def is_delicate(self, parse: Parse) -> bool:
        was_not_read = len(parse.utterance.text) > LONGEST_REQUEST
        return was_not_read or care.is_delicate([*parse.spans, *parse.plain], self._pools)

    def matches(self, parse: Parse, context: Context) -> list[Match]:
        """One for each request. The reading with more names stands, unless the plain one is clearer."""
        matches = self._matches(parse.utterance, parse.spans, context)
        if parse.plain and not all(map(_is_clear, matches)):
            plain = self._matches(parse.utterance, parse.plain, context)
            if len(plain) == len(matches):
                matches = [max(pair, key=_clarity) for pair in zip(matches, plain, strict=True)]
            else:
                matches = max(matches, plain, key=lambda each: min(map(_clarity, each)))

        if any(map(_may_reach_over, matches)):
            return [match._replace(doubtful=bool(match.offers)) for match in matches]
        if parse.hedged or not all(map(_is_clear, matches)) or _SIGN.search(parse.utterance.text):
            return [match._replace(explicit=False) for match in matches]
        return matches

    def _matches(self, utterance: Utterance, spans: Sequence[Span], context: Context) -> list[Match]:
        spans, is_changed, is_unclear = repaired(utterance, spans)
        if is_changed and not spans:
            return [Match([], Problem("negated"))]
        order = without_reason(spans)
        requests = requests_in(order)
        if len(requests) > MOST_REQUESTS:
            return [Match([])]
        asked = bool(spans) and "?" in utterance.gap_after(spans[-1].end - 1)
        head_first = self._directory.head_first
        clauses = [read_clause(request, head_first=head_first, asked=asked) for request in requests]
        matchers = [Matcher(utterance, clause, context, self._pools) for clause in clauses]
        matches = [matcher.match() for matcher in matchers]
        matches = [self._unreversed(match, matches[at + 1 :]) for at, match in enumerate(matches)]

        is_unclear = is_unclear or any(map(confidence.is_hedged, clauses)) or _has_a_vain_exception(matchers)
        if is_changed or is_unclear or len(order) < len(spans):
            return [
                it._replace(doubtful=it.doubtful or (is_unclear and bool(it.offers)), explicit=False)
                for it in matches
            ]
        return matches

    def _unreversed(self, match: Match, later: Sequence[Match]) -> Match:
        """In "everything off and keep the freezer on", the freezer does not go off even for a moment."""
        if not later:
            return match
        later_offers = [offer for request in later for offer in request.offers]
        kind_of, offers = self._pools.inventory.kind_of, []
        for offer in match.offers:
            spared = {
                device
                for other in later_offers
                for device in itertools.chain(*other.groups)
                if reverses(kind_of(device), other.task, offer.task)
            }
            groups = [tuple(it for it in group if it not in spared) or group for group in offer.groups]
            offers.append(offer._replace(groups=groups))
        return match._replace(offers=offers)


def _has_a_vain_exception(matchers: Sequence[Matcher]) -> bool:
    """One that spares nothing may be the user's name for a device that we would act on."""
    said = {exception[0].start for matcher in matchers for exception in matcher.clause.excluded}
    return bool(said.difference(*(matcher.honoured for matcher in matchers)))


def _is_clear(match: Match) -> bool:
    return bool(match.offers) and not match.doubtful


def _clarity(match: Match) -> tuple[bool, bool, bool, int]:
    """Of two refusals, the better is the one that holds the line back, or else has more devices in mind."""
    problem = match.problem or Problem("absent")
    return (
        bool(match.offers),
        _is_clear(match),
        problem.cause in ("negated", "later", "out_of_range"),
        len(problem.devices),
    )


def _may_reach_over(match: Match) -> bool:
    """A "when", a "don't" or a "remind me" in one request may be meant for the others too."""
    return not match.offers and (match.problem is None or match.problem.cause in ("later", "negated"))
