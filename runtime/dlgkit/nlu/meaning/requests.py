"""What a line asks for, given the state of the dialogue.

1. A line that says no more than one intent's phrase asks for that intent, and is not scored.
2. Of any other, the clauses that `scope` leaves open are scored. The dialogue adds its priors, `reversals`
   rules out opposites, and `decision` chooses.
3. If that finds nothing between tasks, a refusal may be the request: "I don't want your emails".
"""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from dlgkit.nlu.commands import command_in
from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.meaning import reversals
from dlgkit.nlu.meaning.decision import Choice, choose, odds_of_none
from dlgkit.nlu.meaning.intent import Query, intents_of
from dlgkit.nlu.meaning.phrases import PhraseHit, Phrases
from dlgkit.nlu.meaning.scope import MOST_WORDS, Scope
from dlgkit.nlu.meaning.vocabulary import Vocabulary
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.understanding import Command
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.model.spec import Spec

if TYPE_CHECKING:
    from dlgkit.nlu.meaning.scorer import Scorer

_UNLIKE_A_REQUEST = math.exp(1.5)
"""How much likelier "none" is for a refusal, or for what may be a poor answer to the bot's question."""
_ON_OFFER = 2.5
"""The log odds that an intent gains if the bot has just offered it, and the line has a word of it."""
_IN_KIND = 1.2
"""What a question gains for an faq, and a wish for a task: "are returns free?", "I need to return this"."""
_KEYWORDS = 1.5
"""What an intent gains if it alone has all the line's telling words, as for a bare "invoice"."""
_MOST_OFFERED = 3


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
    """The positions of words that give no value: "don't send 50 to Bob", "are you open on Friday?"."""
    called_off: tuple[str, ...] = ()
    """The tasks that the line cancels by name, or wants this one in place of."""
    instead: bool = False


NO_REQUEST = Request()


class Requests:
    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        self._spec, self._lexicon = spec, lexicon
        self.intents = intents_of(spec)
        self.phrases = Phrases(self.intents, lexicon)
        self._vocabulary = Vocabulary(self.intents, lexicon)
        self._questions = self._vocabulary.questions

    @cached_property
    def scorer(self) -> "Scorer":
        from dlgkit.nlu.meaning.scorer import scorer_for

        return scorer_for(self._spec, self.intents, self._lexicon)

    def scores(self, utterance: Utterance, positions: Sequence[int]) -> dict[str, float]:
        return self.scorer.scores(_query(utterance, positions))

    def likeliest_tasks(self, utterance: Utterance, count: int) -> list[str]:
        """However unlikely they are."""
        scores = self.scores(utterance, utterance.span)
        return sorted(scores.keys() - self._questions, key=lambda name: (-scores[name], name))[:count]

    def find(self, parse: ParseState, entities: Sequence[Entity]) -> Request:
        utterance = parse.utterance
        if not (self.intents and utterance):
            return NO_REQUEST
        scope = Scope(parse, entities, self.phrases.find(utterance), self._vocabulary)
        phrases, verbatim = scope.phrases, self.phrases.verbatim(utterance)
        if hits := [hit for hit in phrases.hits if hit.intent in verbatim]:
            return Request(_intents_of(hits), share=1.0, hits=hits)

        request = self._in_open_clauses(scope)
        if not request.names and parse.context.task is None and reversals.may_want_an_end(scope):
            request = self._in_a_refusal(scope)
        if not request.names and parse.context.task is None and (offer := self._for_a_wish_to_cancel(parse)):
            return offer
        is_task = bool(request.names) and request.names[0] not in self._questions
        # One word, and not the author's own, is little to go on: "two persons" asks for no "human".
        is_faint = bool(request.hits) and all(hit.rank == (1, False) for hit in request.hits)
        is_rash = is_task and self._only_asks_about_an_ending(utterance, request)
        return request._replace(
            guessed=request.guessed or is_faint or is_rash,
            denied=phrases.denied() | self._only_asked_about(scope, request.names),
            called_off=_intents_of(phrases.refused if is_task else phrases.cancelled),
            instead=is_task and scope.replaces_the_task(),
        )

    def _in_open_clauses(self, scope: Scope) -> Request:
        standing = scope.phrases.standing
        best = max((hit.rank for hit in standing), default=None)
        by_phrase = _intents_of(hit for hit in standing if hit.rank == best)
        their_hits = [hit for hit in standing if hit.intent in by_phrase]
        in_phrases = {at for hit in their_hits for at in hit.positions}
        positions = [at for at in chain(*scope.open) if at in in_phrases or not scope.is_incidental(at)]
        if their_hits and self._says_only(scope, their_hits, set(positions) - in_phrases):
            hits = _most_literal(their_hits)
            return Request(_intents_of(hits), share=self._share(scope, hits[0].intent, in_phrases), hits=hits)

        names, sure = self._choose(scope, positions, by_phrase)
        if not names:
            return NO_REQUEST
        sure = sure and not reversals.only_denies(scope, names[0])
        share = self._share(scope, names[0], in_phrases)
        hits = [hit for hit in standing if hit.intent in names]
        if names[0] in _intents_of(hits):
            return Request(names, doubtful=not sure, share=share, hits=hits if sure else ())
        return self._guess(scope, names, sure, share)

    def _choose(self, scope: Scope, positions: Sequence[int], by_phrase: Collection[str]) -> Choice:
        utterance = scope.utterance
        telling = [at for at in positions if not utterance.small[at]]
        if not positions or (scope.refusals and not telling) or self._gives_only_values(scope, telling):
            return Choice()

        scores = self.scores(utterance, positions)
        stems = {utterance.stems[at] for at in telling}
        self._add_priors(scores, scope, stems)
        for name in reversals.ruled_out(scope, stems).difference(by_phrase):
            scores.pop(name, None)
        none = odds_of_none(len(self.intents))
        if scope.context.task and not scope.is_worded_as_a_request():
            none *= _UNLIKE_A_REQUEST
        choice = choose(scores, none, by_phrase, self.scorer.thresholds)
        # Small words alone are a little like many questions: "how are you?".
        return choice if choice.sure or telling or by_phrase else Choice()

    def _guess(self, scope: Scope, names: tuple[str, ...], sure: bool, share: float) -> Request:
        """The line has no phrase of the likeliest intent."""
        top, task = names[0], scope.context.task
        if reversals.would_undo(scope, top):
            names = names if sure else tuple(filter(self._vocabulary.undoes, names))
            sure = False
        elif top in _intents_of(scope.phrases.negated) or reversals.cancels_unasked(scope, top):
            sure = False
        names = tuple(name for name in names if name != task)
        spent = {at for act in scope.drastic_acts() for at in act.span}
        if top == task:  # "Stop the emails" only says again what a task on "stop marketing emails" is doing.
            return Request(spent=spent if sure and share == 1 else ())
        if not names or (not sure and scope.has_other_business()):
            return NO_REQUEST
        return Request(names, guessed=True, doubtful=not sure, share=share, spent=spent)

    def _in_a_refusal(self, scope: Scope) -> Request:
        """It is only ever asked about, and only for an intent that stops something."""
        refused = _intents_of(scope.phrases.refused)
        scores = self.scores(scope.utterance, scope.utterance.span)
        likely = (name for name, score in scores.items() if score > 0 and name not in refused)
        scores = {name: scores[name] for name in likely if self._vocabulary.undoes(name)}
        none = odds_of_none(len(self.intents)) * _UNLIKE_A_REQUEST
        names, _ = choose(scores, none, (), self.scorer.thresholds)
        return Request(names, guessed=bool(names), doubtful=bool(names))

    def _for_a_wish_to_cancel(self, parse: ParseState) -> Request | None:
        """With nothing under way, "I want to cancel" may be for a task whose name begins with that verb."""
        if (
            len(parse.utterance) == 1
            or not parse.has_any_act("cancel")
            or command_in(parse) is not Command.CANCEL
        ):
            return None
        verbs = {parse.utterance.stems[act.start] for act in parse.acts("cancel")}
        tasks = (intent.name for intent in self.intents if intent.name not in self._questions)
        fitting = [name for name in tasks if self._vocabulary.cancelling_verb(name) in verbs]
        names = tuple(fitting[:_MOST_OFFERED])
        if not names or names == parse.context.choosing:
            return None
        spent = {at for act in parse.acts("cancel") for at in act.span}
        return Request(names, guessed=True, doubtful=True, spent=spent)

    # What no scorer sees

    def _only_asks_about_an_ending(self, utterance: Utterance, request: Request) -> bool:
        """ "What counts as an emergency?" must not end the conversation unasked."""
        if request.share == 1 or not request.hits:
            return False
        is_inquiry = utterance.asks_about(utterance.clauses[request.hits[0].positions[0]].start)
        return is_inquiry and self._spec.ends_the_conversation(request.names[0])

    def _says_only(self, scope: Scope, hits: Sequence[PhraseHit], others: Collection[int]) -> bool:
        """Whether the words besides the phrases are all small, or values and cues that go with them."""
        utterance = scope.utterance
        if any(utterance.starts("inner_inquiries", at) for at in others):  # "how much do I pay" is not "pay"
            return False
        if any(it.start in others and utterance.asks_about(it.start) for it in scope.open):
            return False  # nor "is my order here" "order"
        slots = self._slots_of(_intents_of(hits))

        def belongs(position: int) -> bool:
            if value := scope.values.get(position):
                return scope.context.task is not None or not slots.isdisjoint(value.options)
            return position in scope.parse.in_cues

        return all(map(belongs, utterance.unexplained(others, utterance.figures)))

    def _gives_only_values(self, scope: Scope, telling: Sequence[int]) -> bool:
        """Between tasks, such a line is matched by its slots."""
        utterance = scope.utterance
        if not scope.values or scope.is_worded_as_a_request():
            return False
        if scope.parse.unexplained(set(telling).difference(scope.values, utterance.figures)):
            return False
        return not any(self._vocabulary.users(utterance.stems[at]) for at in telling)

    def _add_priors(self, scores: dict[str, float], scope: Scope, stems: Collection[str]) -> None:
        utterance = scope.utterance
        priors: list[tuple[Iterable[str], float]] = []
        if offered := scope.context.choosing:
            priors.append((set().union(*map(self._vocabulary.users, stems)).intersection(offered), _ON_OFFER))
        if self._questions and any(utterance.asks_about(clause.start) for clause in scope.open):
            priors.append((self._questions, _IN_KIND))
        elif self._questions and any(utterance.has("requests", clause) for clause in scope.open):
            priors.append((scores.keys() - self._questions, _IN_KIND))
        if len(users := self._vocabulary.users_of_all(stems)) == 1:
            priors.append((users, _KEYWORDS))
        for names, prior in priors:
            for name in scores.keys() & names:
                scores[name] += prior

    def _only_asked_about(self, scope: Scope, names: Collection[str]) -> set[int]:
        """The positions of values in a question for another intent, which the running task must not take."""
        utterance, task = scope.utterance, scope.context.task
        if not (task and names) or task in names:
            return set()
        slots = self._slots_of(names)
        questions = (clause for clause in scope.open if utterance.asks_about(clause.start))
        inside = scope.values.keys() & chain(*questions)
        return {at for at in inside if slots.isdisjoint(scope.values[at].options)}

    def _share(self, scope: Scope, intent: str, in_phrases: Collection[int]) -> float:
        utterance, users = scope.utterance, self._vocabulary.users
        telling = utterance.unexplained(utterance.span, utterance.figures)
        known = sum(at in in_phrases or intent in users(utterance.stems[at]) for at in telling)
        return known / len(telling) if telling else 1.0

    def _slots_of(self, intents: Iterable[str]) -> set[str]:
        return {slot for it in intents if it not in self._questions for slot in self._spec.slots_under(it)}


def _intents_of(hits: Iterable[PhraseHit]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(hit.intent for hit in hits))


def _most_literal(hits: Sequence[PhraseHit]) -> list[PhraseHit]:
    """Of those for the same words: "open an incident", rather than "open incidents"."""
    literal = {hit.positions for hit in hits if hit.literal}
    return [hit for hit in hits if hit.literal or hit.positions not in literal]


def _query(utterance: Utterance, positions: Sequence[int]) -> Query:
    positions = [at for at in positions[:MOST_WORDS] if utterance.words[at]]
    clauses = dict.fromkeys(utterance.clauses[at] for at in positions)
    text = " ".join(
        utterance.source(it.start, it.stop) + utterance.gap_after(it.stop - 1).strip() for it in clauses
    )
    return Query(text, [utterance.words[at] for at in positions], [utterance.stems[at] for at in positions])
