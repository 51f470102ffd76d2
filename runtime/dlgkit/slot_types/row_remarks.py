"""A line may speak of a row and not want it: "9 is too early", "I have a meeting at 10".

No word list has every such sentence, so these rules go by what is left unexplained beside the words that
would pick the row. In doubt nothing is picked, which costs a turn and no more.
"""

from collections.abc import Sequence

from dlgkit.nlu.lexicon import MarkList
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import ParseState
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.types import Row

_WANTING: tuple[MarkList, ...] = ("row_choosing", "wishes", "this_row")
_ORDINARY: tuple[MarkList, ...] = (*_WANTING, "requests", "yes_fillers", "approximations", "row_numbers")


class RowRemarks:
    def __init__(self, parse: ParseState, shown: Sequence[Row]) -> None:
        self._parse, self._utterance = parse, parse.utterance
        own = {word for row in shown for text in (*row, *row.values()) for word in words_of(str(text))}
        self._in_cells = {at for at, word in enumerate(parse.utterance.typed) if word in own}
        self._ordinary = set(self._in_cells)
        for role in parse.utterance.roles.intersection(_ORDINARY):
            for start in parse.utterance.span:
                self._ordinary.update(range(start, parse.utterance.past(role, start)))
        self.turned_down: set[int] = set()
        """The positions that `passes_over` has found to be spoken against."""

    def passes_over(self, span: range) -> bool:
        """Whether these words, which fit a row, do not pick it."""
        utterance = self._utterance
        if negation_before(self._parse, span.start):
            return True
        if span.start in utterance.inquiries or utterance.has("row_details", utterance.clauses[span.start]):
            return False  # The row is asked about.
        before, after = self._statement_around(span)
        if self._speaks_against(after):
            self.turned_down.update(span)
            return True
        return self._is_in_a_date(span) or self._tells_of_something_else(before, after)

    def _statement_around(self, span: range) -> tuple[range, range]:
        """The rest of its clause, up to any "and" or "so", and without more words of the row's name."""
        utterance = self._utterance
        before, after = utterance.beside(span.start, span.stop)
        links = [at for at in (*before, *after) if self._is_a_link(at)]
        if span.stop in links and not utterance.figures.isdisjoint(after[1:3]):  # "8 and 9 are too early"
            links.remove(span.stop)
        start = max((at + 1 for at in links if at in before), default=before.start)
        stop = min((at for at in links if at in after), default=after.stop)
        end = next(
            (at for at in range(span.stop, stop) if at not in self._in_cells or utterance.small[at]), stop
        )
        return range(start, span.start), range(end, stop)

    def _is_a_link(self, position: int) -> bool:
        """A link and a verb may differ only by an accent, as "e" and "é" do."""
        utterance = self._utterance
        is_a_verb = (
            utterance.starts("copulas", position) and not utterance.source(position, position + 1).isascii()
        )
        return utterance.starts("connectives", position) and not is_a_verb

    def _unknown(self, span: range) -> list[int]:
        return [at for at in self._parse.unexplained(span) if at not in self._ordinary]

    def _speaks_against(self, after: range) -> bool:
        """ "... won't work", "... is a bit early", but not "... is fine" or "... and not the other"."""
        parse, utterance = self._parse, self._utterance
        if parse.has_act(after, "objections", "refusals"):
            return True
        verb = next((at for at in after if utterance.starts("row_verdicts", at)), None)
        if verb is None:
            return bool(after) and parse.does(after[-1], "negations")
        said = range(verb, after.stop)
        if parse.has_act(said, "negations") or utterance.has("inabilities", said):
            return True
        is_approved = parse.has_act(said, "yes", "approvals") or utterance.has("row_choosing", said)
        return bool(self._unknown(said)) and not is_approved

    def _is_in_a_date(self, span: range) -> bool:
        """ "4 May 85", but not "4 may suit me"."""
        utterance, end = self._utterance, span.stop
        month = utterance.past("months", end) if utterance.joined(end) else end
        opens_a_date = month > end and (month in utterance.figures or not utterance.joined(month))
        return opens_a_date or (utterance.joined(span.start) and utterance.follows("months", span.start))

    def _tells_of_something_else(self, before: range, after: range) -> bool:
        utterance = self._utterance
        if utterance.has("row_ties", before) or (after and utterance.starts("row_ties", after.start)):
            return True  # "I work until 10", "first I need to ask"
        if any(map(self._asks_for_it, before)) or any(map(utterance.asks_about, before[:1])):
            return False
        unknown = self._unknown(before)
        if not unknown:  # "The Blue Door lost my coat"
            has_object = any(utterance.has(role, after[1:2]) for role in ("possessives", "objects"))
            return has_object and bool(self._unknown(after[:1]))
        # "The train that leaves at 10" only describes the row.
        opening = next(at for at in before if at not in utterance.act_at)
        describes = utterance.starts("articles", opening) or utterance.starts("pointers", opening)
        tells = any(utterance.has(role, before) for role in ("copulas", "existence", "possessives"))
        return tells or not describes

    def _asks_for_it(self, position: int) -> bool:
        """ "I want" and "can you" do. "I'm" and "I'll" open statements as often."""
        utterance = self._utterance
        requests = utterance.past("requests", position) > utterance.past("subjects", position)
        return requests or utterance.starts("row_choosing", position)
