"""A line may speak of a row and not want it: "9 is too early", "I have a meeting at 10".

There are too many ways to ask for a row to list them. So words that fit a row pick it, unless a listed
phrase beside them says otherwise.
"""

from dlgkit.nlu.free_text import past_openers
from dlgkit.nlu.lexicon import MarkList
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import ParseState

_LINKS: tuple[MarkList, ...] = ("connectives", "but", "row_reasons", "row_limits")


class RowRemarks:
    def __init__(self, parse: ParseState) -> None:
        self._parse, self._utterance = parse, parse.utterance
        self.turned_down: set[int] = set()
        """The positions that `passes_over` has found to be spoken against."""

    def passes_over(self, span: range) -> bool:
        """Whether these words, which fit a row, do not pick it."""
        utterance = self._utterance
        if negation_before(self._parse, span.start):
            return True
        clause = utterance.clauses[span.start]
        asks = utterance.starts("copulas", clause.start) and utterance.is_question(span.start)
        if asks or span.start in utterance.inquiries or utterance.has("row_details", clause):
            return False  # The row is asked about.
        before, after = self._statement_around(span)
        if any(self._objects(at, after) for at in after) and not self._is_accepted_anyway(after.stop):
            self.turned_down.update(span)
            return True
        return self._is_in_a_date(span) or self._tells_of_other_plans(before, span)

    def _statement_around(self, span: range) -> tuple[range, range]:
        """The rest of its clause, up to any "and" or "so"."""
        utterance = self._utterance
        before, after = utterance.beside(span.start, span.stop)
        links = [at for at in (*before, *after) if self._is_a_link(at)]
        names_another = utterance.starts("connectives", span.stop) and not utterance.figures.isdisjoint(
            after[1:3]
        )
        if span.stop in links and names_another:  # "8 and 9 are too early"
            links.remove(span.stop)
        start = max((at + 1 for at in links if at in before), default=before.start)
        stop = min((at for at in links if at in after), default=after.stop)
        return range(start, span.start), range(span.stop, stop)

    def _is_a_link(self, position: int) -> bool:
        """A link and a verb may differ only by an accent, as "e" and "é" do."""
        utterance = self._utterance
        is_a_verb = (
            utterance.starts("copulas", position) and not utterance.source(position, position + 1).isascii()
        )
        return any(utterance.starts(role, position) for role in _LINKS) and not is_a_verb

    def _objects(self, position: int, after: range) -> bool:
        """ "... won't work" and "... is a bit early" do, and "... isn't too early" does not."""
        parse = self._parse
        is_a_fault = parse.does(position, "objections") or self._utterance.starts("row_faults", position)
        earlier = range(after.start, position)
        return is_a_fault and not parse.has_act(earlier, "negations", "yes", "approvals")

    def _is_accepted_anyway(self, end: int) -> bool:
        """ "... but I'll take it", unlike "... but 10 is fine"."""
        utterance = self._utterance
        rest = range(end, len(utterance))
        names_another = utterance.unexplained(rest) or not utterance.figures.isdisjoint(rest)
        agrees = self._parse.has_act(rest, "yes", "approvals")
        return utterance.starts("but", end) and agrees and not names_another

    def _is_in_a_date(self, span: range) -> bool:
        """ "4 May 85", but not "4 may suit me"."""
        utterance, end = self._utterance, span.stop
        month = utterance.past("months", end) if utterance.joined(end) else end
        opens_a_date = month > end and (month in utterance.figures or not utterance.joined(month))
        return opens_a_date or (utterance.joined(span.start) and utterance.follows("months", span.start))

    def _tells_of_other_plans(self, before: range, span: range) -> bool:
        """ "Until 10", "I have a meeting at 10", "first I need to ask"."""
        utterance = self._utterance
        if utterance.starts("row_limits", span.start) or utterance.follows("row_limits", span.start):
            return True
        if any(utterance.past("requests", at) > utterance.past("subjects", at) for at in before):
            return False  # "I have a cold can I come at 10"
        opening = min(past_openers(utterance, before.start), span.start)
        is_a_time = utterance.starts("time_leads", span.start) or utterance.follows("time_leads", span.start)
        return utterance.has("row_ties", range(before.start, opening + 1)) and (
            is_a_time or opening == span.start
        )
