"""Which phrases and clauses of a line could be a request, and which answer, refuse or cancel instead.

Likeness is blind to "not", and would take an answer from the running task. So these are rules, and the scorer
sees only the clauses that they leave *open*. Of the author's phrases in a line, each is one of these:

- *taken in*: part of an answer, a value or a command, and so ignored;
- *cancelled*: "cancel the refund";
- *unwanted*: "I don't want a refund";
- *negated* as a fact: "I haven't had my refund". Its clause stays open, but its task is at most asked about;
- *standing*: it may be what the user wants.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from dlgkit.nlu.commands import COMMAND_LISTS, command_in
from dlgkit.nlu.meaning.phrases import PhraseHit
from dlgkit.nlu.meaning.vocabulary import Vocabulary
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.understanding import Command
from dlgkit.nlu.utterance import Act, Utterance

MOST_WORDS = 80
"""Of a longer line, only the start is scored."""
_MOST_VERBS = 4


class Scope:
    def __init__(
        self, parse: ParseState, entities: Sequence[Entity], hits: Iterable[PhraseHit], vocabulary: Vocabulary
    ) -> None:
        self.parse, self.utterance, self.context = parse, parse.utterance, parse.context
        self._vocabulary = vocabulary
        self.values = {at: entity for entity in entities for at in entity.span}

        self.hits = [hit for hit in hits if not self._is_taken_in(hit)]
        self.standing = self.hits
        self.negated: list[PhraseHit] = []
        self.unwanted: list[PhraseHit] = []
        self.cancelled: list[PhraseHit] = []
        if self.utterance.acts:  # Most lines have no "not" and no "cancel".
            self._sort_phrases()

        phrased = self._clauses_of(self.standing)
        clauses = dict.fromkeys([*self.utterance.clauses[:MOST_WORDS], *sorted(phrased, key=min)])
        others = [clause for clause in clauses if clause not in phrased]
        refusing = self._clauses_of([*self.unwanted, *self.cancelled])
        self.refusals = [it for it in others if it in refusing or _declines(self.utterance, it)]
        """The clauses that say what is not wanted."""
        self._answers = [it for it in others if it not in refusing and self._is_an_answer(it)]
        self.open = [clause for clause in clauses if clause in phrased or self._is_open(clause)]

    def denied(self) -> set[int]:
        """The positions of fallen phrases. A negation also takes the rest of its clause."""
        negated = (
            range(it.positions[0], self.utterance.clauses[it.positions[-1]].stop) for it in self.negated
        )
        return set(chain(*negated, *(hit.positions for hit in self.cancelled)))

    def is_incidental(self, position: int) -> bool:
        """A word that could be in any request: "actually", "hello", or part of a number, a date or a code."""
        if entity := self.values.get(position):
            return not any(it.choices or it.yes_no or it.free_text for it in self.parse.types_of(entity))
        act = self.utterance.act_at.get(position)
        return act is not None and act.among("corrections", "greeting", "thanks")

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
        acts = self.parse.acts("cancel", "restart")
        return [act for act in acts if self.utterance.clauses[act.start] in self.open]

    # Phrases

    def _sort_phrases(self) -> None:
        longest = max((len(hit.positions) for hit in self.hits), default=0)
        # A "not" or a "cancel" in the longest phrase is the author's own word: "not received my parcel".
        own = {at for hit in self.hits if len(hit.positions) == longest for at in hit.positions}
        self.negated = [hit for hit in self.hits if self._is_negated(hit, own)]
        self.unwanted = [hit for hit in self.negated if self._is_unwanted(hit)]
        self.cancelled = [
            hit for hit in (*self.hits, *self._mentions_of_the_task()) if self._is_cancelled(hit, own)
        ]
        fallen = self._clauses_of([*self.negated, *self.cancelled])
        self.standing = [hit for hit in self.hits if self.utterance.clauses[hit.positions[0]] not in fallen]

    def _is_taken_in(self, hit: PhraseHit) -> bool:
        context, first, last, size = self.context, hit.positions[0], hit.positions[-1], len(hit.positions)

        def answers(position: int) -> bool:
            value = self.values.get(position)
            return value is not None and not value.options.keys().isdisjoint(context.asking)

        if hit.intent == context.task and any(map(answers, hit.positions)):
            return True  # "I lost my card", when the task on "lost my card" asks why
        value = self.values.get(first)
        if value and last < value.end and (answers(first) or len(value.span) > size):
            return True
        act = self.utterance.act_at.get(first)
        if act and last < act.end and act.end - act.start > size:
            # A "yes, book it" to the bot's own question asks for nothing new.
            return act.among(*COMMAND_LISTS) or context.yes_no
        return False

    def _negation_of(self, hit: PhraseHit) -> Act | None:
        """One before the phrase, or among its words: "I don't want a refund" has "I want a refund"."""
        between = (at for at in range(hit.positions[0], hit.positions[-1]) if at not in hit.positions)
        inside = (self.utterance.act_at[at] for at in between if self.parse.does(at, "negations"))
        return negation_before(self.parse, hit.positions[0]) or next(inside, None)

    def _is_negated(self, hit: PhraseHit, own: set[int]) -> bool:
        utterance, first, negation = self.utterance, hit.positions[0], self._negation_of(hit)
        if negation is None:  # A prohibition reaches further than a negation does.
            lead = range(utterance.clauses[first].start, first)
            return _prohibits(utterance, lead) and own.isdisjoint(lead)
        if negation.start in own or utterance.starts("inabilities", negation.start):
            return False  # "I can't log in"
        answers_the_bot = negation.among("no") and negation.start == 0 and self.context.yes_no
        return not answers_the_bot

    def _is_unwanted(self, hit: PhraseHit) -> bool:
        utterance, first, negation = self.utterance, hit.positions[0], self._negation_of(hit)
        if negation is None or _declines(utterance, utterance.clauses[first]):
            return True
        if utterance.has("lacks", range(max(negation.start - 1, 0), negation.end)):
            return False
        # "Not a refund" turns it down, where "I am not able to get a refund" tells how things are.
        return not negation.among("negations") or not utterance.unexplained(range(negation.end, first))

    def _is_cancelled(self, hit: PhraseHit, own: set[int]) -> bool:
        """Whether the task is the object of "cancel" or "forget". Only a task can be under way."""
        utterance, first = self.utterance, hit.positions[0]
        before, _ = utterance.beside(first, first + 1)
        nearest = next(
            (at for at in reversed(before) if at in utterance.act_at or not utterance.small[at]), -1
        )
        act = utterance.act_at.get(nearest)
        if act is None or nearest in own or hit.intent in self._vocabulary.questions:
            return False
        is_verb = not utterance.follows("articles", act.start)
        has_article = utterance.lexicon.is_determiner(utterance.words[act.end])
        if act.among("cancel"):
            return is_verb and (has_article or act.end == first)
        is_removal = act.among("removals") and not act.among("no", "skip") and is_verb and has_article
        return is_removal and hit.intent == self.context.task and self._is_the_whole_task(hit.positions)

    def _is_the_whole_task(self, positions: Sequence[int]) -> bool:
        """Unlike the objects of "drop the cake", "forget the address" or "drop the parcel next door"."""
        rest = range(positions[0], self.utterance.clauses[positions[0]].stop)
        slot_names = {at for hit in self.parse.hits for at in range(hit.start, hit.end)}
        has_more = self.utterance.unexplained(rest, positions) or self.values.keys() & rest
        return not (has_more or slot_names.issuperset(positions))

    def _mentions_of_the_task(self) -> Iterator[PhraseHit]:
        """People call a task off in its own words, though seldom by a phrase: "forget the address change"."""
        utterance, task = self.utterance, self.context.task
        if task is None:
            return
        for act in self.parse.acts("cancel", "removals")[:_MOST_VERBS]:
            clause = utterance.clauses[act.start]
            words = tuple(at for at in range(act.end, clause.stop) if not utterance.small[at])
            users = self._vocabulary.users_of_all({utterance.stems[at] for at in words})
            if (
                task in users
                and clause not in self._clauses_of(self.hits)
                and self.values.keys().isdisjoint(words)
            ):
                yield PhraseHit(task, words, exact=False, literal=False)

    def _clauses_of(self, hits: Iterable[PhraseHit]) -> set[range]:
        return {self.utterance.clauses[at] for hit in hits for at in hit.positions}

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
        return bool(
            self._vocabulary.users(utterance.stems[act.start]) and utterance.unexplained(utterance.span)
        )


def asks(utterance: Utterance, clause: range) -> bool:
    """Whether it is worded as a question or a request."""
    return utterance.is_question(clause.start) or utterance.has("requests", clause)


def _declines(utterance: Utterance, clause: range) -> bool:
    """Whether it says what is not wanted: "I don't need a new one", "please don't block it"."""
    if utterance.roles.isdisjoint(("declines", "prohibitions")):
        return False
    return utterance.has("declines", clause) or _prohibits(utterance, clause)


def _prohibits(utterance: Utterance, span: range) -> bool:
    """Whether it opens with a "don't" that governs all of it."""
    start = utterance.past("connectives", utterance.past("but", span.start))
    act = utterance.act_at.get(start)
    if start not in span or (act and not act.among("negations", "no")):  # "never mind", "don't worry"
        return False
    opening = range(start, utterance.past("prohibitions", start))
    return bool(opening) and not utterance.has("lacks", opening)
