"""From words to the task-device pairs that they allow. Nothing here learns or changes a device.

spans        "dim | the | hall | lamp", each with every sense that it can have in the `vocabulary`
clauses      one for each request: its actions, its targets, and the words left over
task_match   for each kind of device, the tasks that explain the actions
matching     the devices that the targets can mean, joined with those tasks
confidence   whether to ask first, or why nothing fits
"""

from collections.abc import Sequence
from typing import NamedTuple

from dlgkit.domain.answers import Context, Match
from dlgkit.domain.inventory import Inventory
from dlgkit.domain.reading.clauses import read_clause, requests_in
from dlgkit.domain.reading.matching import Matcher, Pools
from dlgkit.domain.reading.spans import NOUNS, Span, Tagger
from dlgkit.domain.reading.vocabulary import Directory, Vocabulary
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.domain.model import Device
from dlgkit_dsl.model.spec import Language

LONGEST_REQUEST = 500
"""In characters. A longer line is no request."""
MOST_REQUESTS = 10
"""Nor is a line with more than these."""


class Parse(NamedTuple):
    """An utterance cut into spans. What it asks for depends on the context that it is matched in."""

    utterance: Utterance
    spans: Sequence[Span]

    @property
    def text(self) -> str:
        """From the first span on."""
        return self.utterance.text[self.utterance.tokens[self.spans[0].start].start :] if self.spans else ""


class Reader:
    def __init__(self, language: Language, inventory: Inventory) -> None:
        vocabulary = Vocabulary(language, inventory.kinds)
        self._directory = Directory(language, vocabulary, inventory)
        self._tagger = Tagger(language, vocabulary, self._directory)
        self._pools = Pools(inventory, self._directory)
        self._head_first = language.phrases["device_head_word"] == "first"

    def add(self, device: Device) -> None:
        self._directory.add(device)
        self._tagger.forget_spellings()

    def name_rooms(self) -> None:
        self._directory.name_rooms()
        self._tagger.forget_spellings()

    def remove(self, device: Device) -> None:
        self._directory.remove(device)

    def parse(self, utterance: Utterance) -> Parse:
        return Parse(utterance, self._tagger.tag(utterance) if len(utterance.text) <= LONGEST_REQUEST else [])

    def is_delicate(self, parse: Parse) -> bool:
        if len(parse.utterance.text) > LONGEST_REQUEST:
            return True  # It was not read.
        inventory = self._pools.inventory
        tasks = [task for kind in inventory.kinds.values() for task in kind.tasks.values()]
        always = {task.name for task in tasks} - {task.name for task in tasks if not task.careful}
        for span in parse.spans:
            pools = self._pools.of([span]) if span.has(*NOUNS, "part") else ()
            kinds = [inventory.kind_of(device) for pool in pools for device in pool.devices or ()]
            kinds += [inventory.kinds[kind] for sense in ("kind", "plural") for kind in span.owners(sense)]
            has_one = any(task.careful for kind in kinds for task in kind.tasks.values())
            if has_one or not always.isdisjoint(span.owners("task")):
                return True
        return False

    def matches(self, parse: Parse, context: Context) -> list[Match]:
        """One for each request."""
        utterance, spans = parse
        requests = requests_in(spans)
        if len(requests) > MOST_REQUESTS:
            return [Match([])]
        asked = bool(spans) and "?" in utterance.gap_after(spans[-1].end - 1)
        clauses = [read_clause(request, head_first=self._head_first, asked=asked) for request in requests]
        matches = [Matcher(utterance, clause, context, self._pools).match() for clause in clauses]
        if any(map(_may_reach_over, matches)):
            return [match._replace(doubtful=bool(match.offers)) for match in matches]
        return matches


def _may_reach_over(match: Match) -> bool:
    """A "when", a "don't" or a "remind me" in one request may be meant for the others too."""
    return not match.offers and (match.problem is None or match.problem.cause in ("later", "negated"))
