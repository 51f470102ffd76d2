"""From words to the task-device pairs that they allow. Nothing here learns or changes a device.

spans        "dim | the | hall | lamp", each with every sense that it can have in the `vocabulary`
clauses      one for each request: its actions, its targets, and the words left over
task_match   for each kind of device, the tasks that explain the actions
matching     the devices that the targets can mean, joined with those tasks
confidence   whether to ask first, or why nothing fits
"""

from dlgkit.domain.answers import Context, Match
from dlgkit.domain.inventory import Inventory
from dlgkit.domain.reading.clauses import Clause, read_clause, requests_in
from dlgkit.domain.reading.matching import Matcher, Pools
from dlgkit.domain.reading.spans import Span, Tagger
from dlgkit.domain.reading.vocabulary import Directory, Vocabulary
from dlgkit_dsl.domain.model import Device
from dlgkit_dsl.model.spec import Language

LONGEST_REQUEST = 500
"""In characters. A longer line is no request."""
MOST_REQUESTS = 10
"""Nor is a line with more than these."""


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

    def remove(self, device: Device) -> None:
        self._directory.remove(device)

    def spans(self, line: str) -> list[Span]:
        return self._tagger.tag(line) if len(line) <= LONGEST_REQUEST else []

    def position(self, line: str) -> int | None:
        return self._tagger.position(line) if len(line) <= LONGEST_REQUEST else None

    def matches(self, line: str, context: Context) -> list[Match]:
        """One for each request. A "when", a "don't" or a "remind me" in one may reach over the others."""
        found = [Matcher(line, clause, context, self._pools).match() for clause in self._clauses(line)]
        if any(
            not it.offers and (not it.problem or it.problem.cause in ("later", "negated")) for it in found
        ):
            return [match._replace(doubtful=bool(match.offers)) for match in found]
        return found

    def _clauses(self, line: str) -> list[Clause]:
        asked = line.rstrip().endswith("?")
        requests = requests_in(self.spans(line))
        if len(requests) > MOST_REQUESTS:
            requests = [[]]
        return [read_clause(spans, head_first=self._head_first, asked=asked) for spans in requests]
