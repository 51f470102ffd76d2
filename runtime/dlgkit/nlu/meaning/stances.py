"""How a line takes each of the author's phrases that it has. A phrase is one of these:

- *taken in*: part of an answer, a value or a command, and so ignored;
- *cancelled*: "cancel the refund";
- *negated*: "I haven't had my refund". It is also *unwanted* if a wish is negated: "I don't want a refund";
- *standing*: it may be what the user wants.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from dlgkit.nlu.commands import COMMAND_LISTS
from dlgkit.nlu.meaning.phrases import PhraseHit
from dlgkit.nlu.meaning.vocabulary import Vocabulary
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.utterance import Act, Utterance

_MOST_VERBS = 4


class Stances:
    def __init__(
        self,
        parse: ParseState,
        values: Mapping[int, Entity],
        hits: Iterable[PhraseHit],
        vocabulary: Vocabulary,
    ) -> None:
        self._parse, self._utterance, self._context = parse, parse.utterance, parse.context
        self._values, self._vocabulary = values, vocabulary
        self.hits = [hit for hit in hits if not self._is_taken_in(hit)]
        longest = max((len(hit.positions) for hit in self.hits), default=0)
        self._own = {at for hit in self.hits if len(hit.positions) == longest for at in hit.positions}
        """A "not" or a "cancel" in the longest phrase is the author's own word: "not received my parcel"."""

        self.negated = list(filter(self._is_negated, self.hits))
        self.unwanted = list(filter(self._is_unwanted, self.negated))
        self.cancelled = list(filter(self._is_cancelled, [*self.hits, *self._mentions_of_the_task()]))
        self.refused = self.cancelled + self.unwanted
        fallen = self.clauses_of(self.negated + self.cancelled)
        self.standing = [hit for hit in self.hits if self._utterance.clauses[hit.positions[0]] not in fallen]

    def clauses_of(self, hits: Iterable[PhraseHit]) -> set[range]:
        return {self._utterance.clauses[at] for hit in hits for at in hit.positions}

    def denied(self) -> set[int]:
        """The positions of fallen phrases. A negation also takes the rest of its clause."""
        positions = {at for hit in self.cancelled for at in hit.positions}
        for hit in self.negated:
            positions.update(range(hit.positions[0], self._utterance.clauses[hit.positions[-1]].stop))
        return positions

    def _is_taken_in(self, hit: PhraseHit) -> bool:
        context, first, last, size = self._context, hit.positions[0], hit.positions[-1], len(hit.positions)

        def answers(position: int) -> bool:
            value = self._values.get(position)
            return value is not None and not value.options.keys().isdisjoint(context.asking)

        if hit.intent == context.task and any(map(answers, hit.positions)):
            return True  # "I lost my card", when the task on "lost my card" asks why
        if hit.intent == context.task and self._changes_a_value(hit):
            return True  # "can I change the address", when the task on "change my address" has one
        value = self._values.get(first)
        if value and last < value.end and (answers(first) or len(value.span) > size):
            return True
        act = self._utterance.act_at.get(first)
        if act and last < act.end and act.end - act.start > size:
            # A "yes, book it" to the bot's own question asks for nothing new.
            return act.among(*COMMAND_LISTS) or context.yes_no
        return False

    def _changes_a_value(self, hit: PhraseHit) -> bool:
        parse = self._parse
        if not parse.has_act(hit.positions, "changes") or parse.acts("yes", "approvals"):
            return False
        return any(it.start in hit.positions and it.cue.slot in parse.known for it in parse.hits)

    # Negation

    def _negation_of(self, hit: PhraseHit) -> Act | None:
        """One before the phrase, or among its words: "I don't want a refund" has "I want a refund"."""
        between = (at for at in range(hit.positions[0], hit.positions[-1]) if at not in hit.positions)
        inside = (self._utterance.act_at[at] for at in between if self._parse.does(at, "negations"))
        return next(inside, None) or negation_before(self._parse, hit.positions[0])

    def _is_negated(self, hit: PhraseHit) -> bool:
        utterance, first, negation = self._utterance, hit.positions[0], self._negation_of(hit)
        if negation is None:  # A prohibition reaches further than a negation does.
            lead = range(utterance.clauses[first].start, first)
            return _prohibits(utterance, lead) and self._own.isdisjoint(lead)
        if negation.start in self._own or utterance.starts("inabilities", negation.start):
            return False  # "I can't log in"
        answers_the_bot = negation.among("no") and negation.start == 0 and self._context.yes_no
        return not answers_the_bot

    def _is_unwanted(self, hit: PhraseHit) -> bool:
        utterance, first, negation = self._utterance, hit.positions[0], self._negation_of(hit)
        if negation is None or declines(utterance, utterance.clauses[first]):
            return True
        # "Not a refund" turns it down, where "I am not able to get a refund" tells how things are.
        return not (negates_a_fact(utterance, negation) or utterance.unexplained(range(negation.end, first)))

    # Cancellation

    def _is_cancelled(self, hit: PhraseHit) -> bool:
        """Whether the task is the object of "cancel", or the running task that of "forget" or "drop"."""
        utterance, verb = self._utterance, self._verb_before(hit.positions[0])
        if verb is None or hit.intent in self._vocabulary.questions:
            return False
        has_article = utterance.lexicon.is_determiner(utterance.words[verb.end])
        if verb.among("cancel"):
            return has_article or verb.end == hit.positions[0]
        removes = verb.among("removals") and not verb.among("no", "skip") and has_article
        return removes and hit.intent == self._context.task and self._is_the_whole_task(hit.positions)

    def _verb_before(self, start: int) -> Act | None:
        """The act whose object starts here, with only small words between."""
        utterance = self._utterance
        for position in reversed(utterance.beside(start, start + 1)[0]):
            if act := utterance.act_at.get(position):
                is_noun = utterance.follows("articles", act.start)
                return None if is_noun or position in self._own or act.end > start else act
            if not utterance.small[position]:
                break
        return None

    def _is_the_whole_task(self, positions: Sequence[int]) -> bool:
        """Unlike the objects of "drop the cake", "forget the address" or "drop the parcel next door"."""
        rest = range(positions[0], self._utterance.clauses[positions[0]].stop)
        slot_names = {at for hit in self._parse.hits for at in range(hit.start, hit.end)}
        has_more = self._utterance.unexplained(rest, positions) or self._values.keys() & rest
        return not (has_more or slot_names.issuperset(positions))

    def _mentions_of_the_task(self) -> Iterator[PhraseHit]:
        """People call a task off in its own words, though seldom by a phrase: "forget the address change"."""
        utterance, task = self._utterance, self._context.task
        if task is None:
            return
        for verb in self._parse.acts("cancel", "removals")[:_MOST_VERBS]:
            clause = utterance.clauses[verb.start]
            if clause in self.clauses_of(self.hits) or task in self._vocabulary.users(
                utterance.stems[verb.start]
            ):
                continue  # "Stop the emails" does not stop a task on "stop marketing emails".
            words = tuple(at for at in range(verb.end, clause.stop) if not utterance.small[at])
            users = self._vocabulary.users_of_all({utterance.stems[at] for at in words})
            if task in users and self._values.keys().isdisjoint(words):
                yield PhraseHit(task, words, exact=False, literal=False)


def negates_a_fact(utterance: Utterance, negation: Act) -> bool:
    """The word before may be what tells, as in "did not"."""
    return utterance.has("lacks", range(max(negation.start - 1, 0), negation.end))


def declines(utterance: Utterance, clause: range) -> bool:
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
