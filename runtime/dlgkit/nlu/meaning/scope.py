"""Which clauses of a line could be a request. The scorer sees only these *open* ones.

A clause with a standing phrase is open. Any other is closed if it answers the running task, says what is not
wanted, or is only a command. So likeness never takes an answer, and never starts what was refused.
"""

from collections.abc import Iterable, Sequence

from dlgkit.nlu.commands import command_in, is_forbidden
from dlgkit.nlu.meaning.phrases import PhraseHit
from dlgkit.nlu.meaning.stances import Stances, declines
from dlgkit.nlu.meaning.vocabulary import Vocabulary
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.understanding import Command
from dlgkit.nlu.utterance import Act, Utterance

MOST_WORDS = 80
"""Of a longer line, only the start is scored."""


class Scope:
    def __init__(
        self, parse: ParseState, entities: Sequence[Entity], hits: Iterable[PhraseHit], vocabulary: Vocabulary
    ) -> None:
        self.parse, self.utterance, self.context = parse, parse.utterance, parse.context
        self.vocabulary = vocabulary
        self.values = {at: entity for entity in entities for at in entity.span}
        self.phrases = phrases = Stances(parse, self.values, hits, vocabulary)

        phrased, refusing = phrases.clauses_of(phrases.standing), phrases.clauses_of(phrases.refused)
        clauses = dict.fromkeys([*self.utterance.clauses[:MOST_WORDS], *sorted(phrased, key=min)])
        others = [clause for clause in clauses if clause not in phrased]
        self.refusals = [it for it in others if it in refusing or declines(self.utterance, it)]
        self._answers = [it for it in others if it not in refusing and self._is_an_answer(it)]
        self.open = [clause for clause in clauses if clause in phrased or self._is_open(clause)]

    def is_worded_as_a_request(self) -> bool:
        return bool(self.phrases.standing) or any(asks(self.utterance, clause) for clause in self.open)

    def is_incidental(self, position: int) -> bool:
        """A word that could be in any request: "actually", "hello", or part of a number, a date or a code."""
        if entity := self.values.get(position):
            return not any(it.choices or it.yes_no or it.free_text for it in self.parse.types_of(entity))
        act = self.utterance.act_at.get(position)
        return act is not None and (act.among("corrections", "greeting", "thanks") or self._makes_way(act))

    def has_other_business(self) -> bool:
        """Whether the line does something for the running task, which a weak guess must not hold up."""
        parse, context = self.parse, self.context
        if context.task is None:
            return False
        if self.drastic_acts() and command_in(parse) in (Command.CANCEL, Command.RESTART):
            return True
        if (context.yes_no or context.reading) and parse.acts("yes", "approvals", "no", "objections"):
            return True
        return any(self.utterance.clauses[at] not in self.open for at in self.values)

    def drastic_acts(self) -> list[Act]:
        """Each "cancel" or "reset" in an open clause, which is either a command or part of the request."""
        acts = (act for act in self.parse.acts("cancel", "restart") if not self._makes_way(act))
        return [act for act in acts if self.utterance.clauses[act.start] in self.open]

    def replaces_the_task(self) -> bool:
        return "replacements" in self.utterance.roles or any(map(self._makes_way, self.utterance.acts))

    def _makes_way(self, act: Act) -> bool:
        """Whether it is the "cancel" of "cancel that and ...", and so no word of the request after it."""
        utterance = self.utterance
        if not (self.context.task and act.among("cancel")) or is_forbidden(utterance, act):
            return False
        has_pronoun = utterance.joined(act.end) and utterance.small[act.end]
        return utterance.starts("and", act.end) or (has_pronoun and utterance.starts("and", act.end + 1))

    # Clauses that have no phrase

    def _is_an_answer(self, clause: range) -> bool:
        """Whether the clause is for the running task: it gives one of its values, or would change one."""
        parse, utterance, context = self.parse, self.utterance, self.context
        if not (context.task or context.asking or context.reading):
            return False
        given = [self.values[at] for at in clause if at in self.values and at not in utterance.inquiries]
        if any(parse.expects(slot) for entity in given for slot in entity.options):
            return True
        if given and not utterance.asks_about(clause.start):
            return True
        names_a_slot = any(hit.cue.kind in ("name", "hint") and hit.start in clause for hit in parse.hits)
        return names_a_slot and parse.has_act(clause, "changes", "objections")

    def _is_open(self, clause: range) -> bool:
        utterance = self.utterance
        if clause in self.refusals or clause in self._answers:
            return False
        if self._answers and not asks(utterance, clause):  # "Friday, the day that I lost my card"
            return False
        acts = [utterance.act_at[at] for at in clause if at in utterance.act_at]
        if not acts or utterance.unexplained(clause):
            return True
        # It is only a command, or a yes or no.
        if any(act.among("help", "repeat", "more", "corrections", "approvals") for act in acts):
            return False
        asks_how = utterance.starts("inner_inquiries", clause.start)  # "how do I cancel?"
        return asks_how or any(map(self._cancels_something_else, acts))

    def _cancels_something_else(self, act: Act) -> bool:
        """With nothing under way, "I can't come, please cancel" is for a task that cancels."""
        utterance, context = self.utterance, self.context
        if context.task or context.choosing or not act.among("cancel"):
            return False
        says_more = bool(utterance.unexplained(utterance.span))
        return says_more and bool(self.vocabulary.users(utterance.stems[act.start]))


def asks(utterance: Utterance, clause: range) -> bool:
    """Whether it is worded as a question or a request."""
    return utterance.is_question(clause.start) or utterance.has("requests", clause)
