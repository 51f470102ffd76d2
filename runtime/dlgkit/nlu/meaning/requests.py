"""What a line asks for, given the state of the dialogue.

1. A line that says no more than one intent's phrase asks for that intent, and is not scored.
2. Any other is scored, less the clauses that do something else: answer the bot, give a command, or say what
   is not wanted. So likeness never takes an answer from the running task.
3. Likeness is blind to "not" and "un-", so those are rules: they rule an intent out, or leave it in doubt.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from dlgkit.nlu.commands import COMMAND_LISTS, command_in
from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.meaning import decision
from dlgkit.nlu.meaning.intent import Query, Scorer, intents_of
from dlgkit.nlu.meaning.lexical import LexicalScorer
from dlgkit.nlu.meaning.opposites import Opposites
from dlgkit.nlu.meaning.phrases import PhraseHit, Phrases
from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.understanding import Command
from dlgkit.nlu.utterance import Act, Utterance
from dlgkit.nlu.words import words_of
from dlgkit_dsl.errors import ModelError
from dlgkit_dsl.model.spec import Spec

_MOST_WORDS = 80
"""Of a longer line, only the start is scored."""
_IN_A_TASK = math.exp(1.0)
"""How much likelier "none" is for a line that may be a poor answer to the bot's question."""
_ON_OFFER = 2.5
"""The log odds that an intent gains when the bot has just asked whether it was meant."""
_IN_KIND = 1.2
"""What a question gains for an faq, and a wish for a task: "are returns free?", "I need to return this"."""
_KEYWORDS = 1.5
"""What an intent gains if it alone has all the line's telling words, as for a bare "invoice"."""
_MOST_PARTS = 4
_LONGEST_TO_PART = 60


class Request(NamedTuple):
    names: tuple[str, ...] = ()
    """The intent, or those that the user must choose among."""
    guessed: bool = False
    doubtful: bool = False
    share: float = 0.0
    """How many of the line's telling words its phrases have, from 0 to 1."""
    hits: Sequence[PhraseHit] = ()
    """Where its phrases are."""
    spent: Collection[int] = ()
    """The positions of commands' words that are part of it, as in "reset my password"."""
    denied: Collection[int] = ()
    """The positions of negated phrases, and of the rest of their clauses: "don't send 50 to Bob"."""
    called_off: tuple[str, ...] = ()
    """The tasks that the line cancels by name, or wants this one in place of."""
    instead: bool = False


class Requests:
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._spec, self._lexicon = spec, lexicon
        self._intents = intents_of(spec)
        self._questions = {faq.name for faq in spec.faqs}
        self.phrases = Phrases(self._intents, lexicon)

    @cached_property
    def scorer(self) -> Scorer:
        lexical = LexicalScorer(self._intents, self._lexicon)
        if self._spec.model is None:
            return lexical
        try:
            from dlgkit.nlu.meaning.encoder import EncoderScorer, encoder_of
        except ModuleNotFoundError as error:
            fix = 'Install it with: pip install "dlgkit[model]"'
            raise ModelError(f"`model` needs {error.name}, from the `model` extra. {fix}") from error
        return EncoderScorer(self._intents, encoder_of(self._spec.model), lexical)

    @cached_property
    def _users(self) -> dict[str, set[str]]:
        """For each stem, the intents whose phrases have it."""
        users = defaultdict(set)
        for intent in self._intents:
            for stem in self._lexicon.stems(words_of(" ".join(intent.phrases))):
                users[stem].add(intent.name)
        return dict(users)

    @cached_property
    def _opposites(self) -> Opposites:
        return Opposites(self._users, self._lexicon)

    def find(self, parse: ParseState, entities: Sequence[Entity]) -> Request:
        utterance = parse.utterance
        if not (self._intents and utterance):
            return Request()
        values = {at: entity for entity in entities for at in entity.span}
        hits = [hit for hit in self.phrases.find(utterance) if not _is_taken_in(parse, hit, values)]
        if names := [it for it in self.phrases.verbatim(utterance) if any(hit.intent == it for hit in hits)]:
            return Request(tuple(names), share=1.0, hits=[hit for hit in hits if hit.intent in names])

        longest = max((len(hit.positions) for hit in hits), default=0)
        inside = {at for hit in hits if len(hit.positions) == longest for at in hit.positions}
        negated = [hit for hit in hits if _is_negated(parse, hit, inside)]
        cancelled = [
            hit for hit in hits if hit.intent not in self._questions and _is_cancelled(parse, hit, inside)
        ]
        dead = {utterance.clauses[at] for hit in (*negated, *cancelled) for at in hit.positions}
        alive = [hit for hit in hits if utterance.clauses[hit.positions[0]] not in dead]

        request = self._among(parse, values, alive, negated, cancelled)
        is_task = bool(request.names) and request.names[0] not in self._questions
        unwanted = [hit for hit in negated if is_task and _is_unwanted(utterance, hit)]
        ends = ((hit.positions[0], utterance.clauses[hit.positions[-1]].stop) for hit in negated)
        return request._replace(
            denied={*chain(*(range(*span) for span in ends), *(hit.positions for hit in cancelled))},
            called_off=tuple(dict.fromkeys(hit.intent for hit in (*cancelled, *unwanted))),
            instead=is_task and utterance.has("replacements", utterance.span),
        )

    def likeliest_tasks(self, utterance: Utterance, count: int) -> list[str]:
        """However unlikely they are."""
        scores = self.scorer.scores(_query(utterance, utterance.span))
        return sorted(scores.keys() - self._questions, key=lambda name: (-scores[name], name))[:count]

    def parts(self, utterance: Utterance) -> list[int]:
        """Where a second request could start: after an "and" or a question, that is inside no phrase."""
        if len(self._intents) < 2 or len(utterance) > _LONGEST_TO_PART:
            return []
        links = [
            at
            for at in utterance.span[1:-1]
            if (utterance.starts("sequels", at) and not utterance.follows("sequels", at))
            or "?" in utterance.tokens[at].gap
        ]
        if not links or self.phrases.verbatim(utterance):
            return []
        hits = list(self.phrases.find(utterance))
        free = [at for at in links if not any(hit.positions[0] < at <= hit.positions[-1] for hit in hits)]
        return free[: _MOST_PARTS - 1]

    def _among(
        self,
        parse: ParseState,
        values: dict[int, Entity],
        hits: Sequence[PhraseHit],
        negated: Sequence[PhraseHit],
        cancelled: Sequence[PhraseHit],
    ) -> Request:
        """Choose, given the phrases that stand and those that do not."""
        utterance, context = parse.utterance, parse.context
        best = max((hit.rank for hit in hits), default=None)
        by_phrase = tuple(dict.fromkeys(hit.intent for hit in hits if hit.rank == best))
        theirs = [hit for hit in hits if hit.intent in by_phrase]
        in_phrases = {at for hit in theirs for at in hit.positions}

        refused = [*cancelled, *(hit for hit in negated if _is_unwanted(utterance, hit))]
        clauses = _open_clauses(parse, values, hits, refused)
        positions = [
            at for at in chain(*clauses) if at in in_phrases or not _is_incidental(parse, values, at)
        ]
        telling = [at for at in positions if not utterance.small[at]]
        rest = [at for at in utterance.unexplained(telling, in_phrases) if at not in utterance.figures]
        says_no_more = all(self._is_theirs(parse, at, values, by_phrase) for at in rest)
        inquires = any(at not in in_phrases and utterance.starts("inner_inquiries", at) for at in positions)
        if by_phrase and says_no_more and not inquires:  # "how much do I pay" is not "pay"
            theirs = _most_literal(theirs)
            names = tuple(dict.fromkeys(hit.intent for hit in theirs))
            return Request(names, share=self._share(utterance, names[0], in_phrases), hits=theirs)
        is_topical = any(utterance.stems[at] in self._users for at in telling)
        only_values = values and not is_topical and not parse.unexplained(set(rest).difference(values))
        if not positions or (only_values and not hits and not any(_asks(utterance, it) for it in clauses)):
            return Request()

        scores = self._with_priors(self.scorer.scores(_query(utterance, positions)), parse, clauses, telling)
        ruled_out = self._opposites.ruled_out(utterance, telling) | {hit.intent for hit in refused}
        scores = {name: score for name, score in scores.items() if name not in ruled_out or name in by_phrase}
        wary = context.task is not None and not hits and not any(_asks(utterance, it) for it in clauses)
        none = decision.odds_of_none(len(self._intents)) * (_IN_A_TASK if wary else 1.0)
        names, sure = decision.choose(scores, none, by_phrase, self.scorer.thresholds)
        if not names:
            return Request()

        top = names[0]
        theirs = [hit for hit in hits if hit.intent in names]
        guessed = not any(hit.intent == top for hit in theirs)
        drastic = [act for act in parse.acts("cancel", "restart") if act.start in positions]
        if guessed:
            foreign = [act for act in drastic if self._would_undo(utterance, act, top)]
            sure = sure and not foreign and not any(hit.intent == top for hit in negated)
            if top == context.task or (not sure and _has_other_business(parse, values, clauses, drastic)):
                return Request()
            names = tuple(name for name in names if name != context.task)
        spent = {at for act in drastic for at in range(act.start, act.end)} if guessed else ()
        share = self._share(utterance, top, in_phrases)
        return Request(names, guessed, not sure, share, theirs if sure else (), spent)

    def _with_priors(
        self, scores: Mapping[str, float], parse: ParseState, clauses: Sequence[range], telling: Sequence[int]
    ) -> dict[str, float]:
        """Add what no scorer sees."""
        utterance = parse.utterance
        priors = Counter(dict.fromkeys(parse.context.choosing, _ON_OFFER))
        if self._questions and any(utterance.asks_about(clause.start) for clause in clauses):
            priors.update(dict.fromkeys(scores.keys() & self._questions, _IN_KIND))
        elif self._questions and any(utterance.has("requests", clause) for clause in clauses):
            priors.update(dict.fromkeys(scores.keys() - self._questions, _IN_KIND))
        users = [self._users.get(utterance.stems[at], set()) for at in telling]
        if users and len(sole := set.intersection(*users)) == 1:
            priors.update(dict.fromkeys(sole, _KEYWORDS))
        return {name: score + priors[name] for name, score in scores.items()}

    def _is_theirs(
        self, parse: ParseState, at: int, values: dict[int, Entity], tasks: Collection[str]
    ) -> bool:
        """Whether a word is a value or a cue for a slot of these tasks, or of the running one."""
        if at not in values:
            return at in parse.in_cues
        slots = {
            slot for task in tasks if task not in self._questions for slot in self._spec.slots_under(task)
        }
        return parse.context.task is not None or not slots.isdisjoint(values[at].options)

    def _would_undo(self, utterance: Utterance, act: Act, intent: str) -> bool:
        """ "Cancel my table" is much like "book a table", and asks for the reverse."""
        if intent in self._users.get(utterance.stems[act.start], ()):
            return False
        is_noun = utterance.follows("articles", act.start)
        return not is_noun and not utterance.asks_about(utterance.clauses[act.start].start)

    def _share(self, utterance: Utterance, intent: str, in_phrases: Collection[int]) -> float:
        telling = [at for at in utterance.unexplained(utterance.span) if at not in utterance.figures]
        known = sum(at in in_phrases or intent in self._users.get(utterance.stems[at], ()) for at in telling)
        return known / len(telling) if telling else 1.0


# Phrases that do not stand


def _is_taken_in(parse: ParseState, hit: PhraseHit, values: dict[int, Entity]) -> bool:
    """Whether the phrase is an answer, or lies inside a longer value or a longer command."""
    context, first, last, size = parse.context, hit.positions[0], hit.positions[-1], len(hit.positions)

    def answers(position: int) -> bool:
        return position in values and not values[position].options.keys().isdisjoint(context.asking)

    if hit.intent == context.task and any(map(answers, hit.positions)):
        return True  # "I lost my card", when the task on "lost my card" asks why
    value = values.get(first)
    if value and last < value.end and (answers(first) or len(value.span) > size):
        return True
    act = parse.utterance.act_at.get(first)
    if act and last < act.end and act.end - act.start > size:
        # A "yes, book it" to the bot's own question asks for nothing new.
        return act.among(*COMMAND_LISTS) or context.yes_no
    return False


def _is_negated(parse: ParseState, hit: PhraseHit, in_longest: Collection[int]) -> bool:
    """A negation that is part of a longer phrase negates nothing: "not received my parcel"."""
    utterance, first = parse.utterance, hit.positions[0]
    negation = negation_before(parse, first)
    if negation is None:  # A prohibition reaches further than a negation does.
        lead = range(utterance.clauses[first].start, first)
        return _prohibits(utterance, lead) and not any(at in in_longest for at in lead)
    if negation.start in in_longest:
        return False
    if parse.utterance.starts("inabilities", negation.start):  # "I can't log in"
        return False
    answers = negation.among("no") and negation.start == 0 and parse.context.yes_no
    return not answers


def _is_cancelled(parse: ParseState, hit: PhraseHit, in_longest: Collection[int]) -> bool:
    """The task is the object of "cancel the refund"."""
    utterance = parse.utterance
    before, _ = utterance.beside(hit.positions[0], hit.positions[0] + 1)
    for position in reversed(before):
        if act := utterance.act_at.get(position):
            is_verb = act.among("cancel") and not utterance.follows("articles", act.start)
            has_object = act.end == hit.positions[0] or utterance.lexicon.is_determiner(
                utterance.words[act.end]
            )
            return is_verb and has_object and position not in in_longest
        if not utterance.small[position]:
            break
    return False


def _is_unwanted(utterance: Utterance, hit: PhraseHit) -> bool:
    """ "I don't want a refund" turns it down, where "I haven't had my refund" tells how things are."""
    clause = utterance.clauses[hit.positions[0]]
    negation = utterance.negation_before(hit.positions[0])
    return _declines(utterance, clause) or negation is None or not utterance.starts("lacks", negation.start)


def _most_literal(hits: Sequence[PhraseHit]) -> list[PhraseHit]:
    """Of those for the same words: "open an incident", rather than "open incidents"."""
    literal = {hit.positions for hit in hits if hit.literal}
    return [hit for hit in hits if hit.literal or hit.positions not in literal]


# Clauses that could be a request


def _open_clauses(
    parse: ParseState, values: dict[int, Entity], hits: Sequence[PhraseHit], refused: Sequence[PhraseHit]
) -> list[range]:
    utterance = parse.utterance
    phrased = {utterance.clauses[at] for hit in hits for at in hit.positions}
    closed = {utterance.clauses[at] for hit in refused for at in hit.positions}
    clauses = dict.fromkeys([*utterance.clauses[:_MOST_WORDS], *sorted(phrased, key=min)])
    busy = {clause for clause in clauses if clause not in phrased and _answers(parse, values, clause)}

    def is_open(clause: range) -> bool:
        if clause in closed or clause in busy or _declines(utterance, clause):
            return False
        if busy and not _asks(utterance, clause):  # "Friday, the day that I lost my card"
            return False
        acts = [utterance.act_at[at] for at in clause if at in utterance.act_at]
        if not acts or utterance.unexplained(clause):
            return True
        is_aside = any(act.among("help", "repeat", "more", "corrections", "approvals") for act in acts)
        return not is_aside and _asks_how(utterance, clause)

    return [clause for clause in clauses if clause in phrased or is_open(clause)]


def _answers(parse: ParseState, values: dict[int, Entity], clause: range) -> bool:
    """Whether the clause is for the running task: it gives one of its values, or would change one."""
    utterance, context = parse.utterance, parse.context
    if not (context.task or context.asking or context.reading):
        return False
    given = [values[at] for at in clause if at in values and at not in utterance.inquiries]
    if any(parse.expects(slot) for entity in given for slot in entity.options):
        return True
    if given and not utterance.asks_about(clause.start):
        return True
    names_a_slot = any(hit.cue.kind in ("name", "hint") and hit.start in clause for hit in parse.hits)
    return names_a_slot and parse.has_act(clause, "changes", "objections")


def _asks(utterance: Utterance, clause: range) -> bool:
    return utterance.is_question(clause.start) or utterance.has("requests", clause)


def _asks_how(utterance: Utterance, clause: range) -> bool:
    """ "How do I cancel?" is a question, where "can I cancel?" is the command."""
    return utterance.starts("inner_inquiries", clause.start)


def _declines(utterance: Utterance, clause: range) -> bool:
    """Whether it says what is not wanted: "I don't need a new one", "please don't block it"."""
    return utterance.has("declines", clause) or _prohibits(utterance, clause)


def _prohibits(utterance: Utterance, span: range) -> bool:
    """Whether it opens with a "don't" that governs all of it."""
    start = utterance.past("connectives", utterance.past("but", span.start))
    act = utterance.act_at.get(start)
    if start not in span or (act and not act.among("negations", "no")):  # "never mind", "don't worry"
        return False
    opening = range(start, utterance.past("prohibitions", start))
    return bool(opening) and not utterance.has("lacks", opening)


def _has_other_business(
    parse: ParseState, values: dict[int, Entity], clauses: Sequence[range], drastic: Sequence[Act]
) -> bool:
    """Whether the line does something for the running task, which a weak guess must not hold up."""
    context = parse.context
    if context.task is None:
        return False
    if drastic and command_in(parse) in (Command.CANCEL, Command.RESTART):
        return True
    answers = (context.yes_no or bool(context.reading)) and bool(
        parse.acts("yes", "approvals", "no", "objections")
    )
    return answers or any(parse.utterance.clauses[at] not in clauses for at in values)


def _is_incidental(parse: ParseState, values: dict[int, Entity], position: int) -> bool:
    """A word that could be in any request: "actually", "hello", or part of a number, a date or a code."""
    if entity := values.get(position):
        return not any(it.choices or it.yes_no or it.free_text for it in parse.types_of(entity))
    act = parse.utterance.act_at.get(position)
    return act is not None and act.among("corrections", "greeting", "thanks")


def _query(utterance: Utterance, positions: Sequence[int]) -> Query:
    positions = positions[:_MOST_WORDS]
    clauses = dict.fromkeys(utterance.clauses[at] for at in positions)
    text = " ".join(
        utterance.source(it.start, it.stop) + utterance.gap_after(it.stop - 1).strip() for it in clauses
    )
    return Query(text, [utterance.words[at] for at in positions])
