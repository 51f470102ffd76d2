"""What a line asks for, given the state of the dialogue.

1. A line that says no more than one intent's phrase asks for that intent, and is not scored.
2. Any other is scored, less the clauses that do something else: answer the bot, give a command, or say what
   is not wanted. So likeness never takes an answer from the running task.
3. Likeness is blind to "not" and "un-", so those are rules: they rule an intent out, or leave it in doubt.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.meaning import decision, scope
from dlgkit.nlu.meaning.intent import Query, Scorer, intents_of
from dlgkit.nlu.meaning.opposites import Opposites
from dlgkit.nlu.meaning.phrases import PhraseHit, Phrases
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.utterance import Act, Utterance
from dlgkit.nlu.words import words_of
from dlgkit_dsl.errors import ModelError
from dlgkit_dsl.model.spec import Spec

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
        from dlgkit.nlu.meaning.lexical import LexicalScorer  # A bot without tasks never loads it.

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
        hits = [hit for hit in self.phrases.find(utterance) if not scope.is_taken_in(parse, hit, values)]
        if names := [it for it in self.phrases.verbatim(utterance) if any(hit.intent == it for hit in hits)]:
            return Request(tuple(names), share=1.0, hits=[hit for hit in hits if hit.intent in names])

        longest = max((len(hit.positions) for hit in hits), default=0)
        inside = {at for hit in hits if len(hit.positions) == longest for at in hit.positions}
        negated = [hit for hit in hits if scope.is_negated(parse, hit, inside)]
        cancelled = [
            hit
            for hit in hits
            if hit.intent not in self._questions and scope.is_cancelled(parse, hit, inside)
        ]
        dead = {utterance.clauses[at] for hit in (*negated, *cancelled) for at in hit.positions}
        alive = [hit for hit in hits if utterance.clauses[hit.positions[0]] not in dead]

        request = self._among(parse, values, alive, negated, cancelled)
        is_task = bool(request.names) and request.names[0] not in self._questions
        unwanted = [hit for hit in negated if is_task and scope.is_unwanted(utterance, hit)]
        ends = ((hit.positions[0], utterance.clauses[hit.positions[-1]].stop) for hit in negated)
        # One word, and not the author's own, is little to go on: "two persons" asks for no "human".
        is_faint = bool(request.hits) and all(hit.rank == (1, False) for hit in request.hits)
        return request._replace(
            guessed=request.guessed or is_faint,
            denied={*chain(*(range(*span) for span in ends), *(hit.positions for hit in cancelled))},
            called_off=tuple(dict.fromkeys(hit.intent for hit in (*cancelled, *unwanted))),
            instead=is_task and utterance.has("replacements", utterance.span),
        )

    def likeliest_tasks(self, utterance: Utterance, count: int) -> list[str]:
        """However unlikely they are."""
        scores = self.scorer.scores(_query(utterance, utterance.span))
        return sorted(scores.keys() - self._questions, key=lambda name: (-scores[name], name))[:count]

    def parts(self, utterance: Utterance) -> list[int]:
        """Where a second request could start: after an "and" or a question, inside no phrase or number."""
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
        whole = [range(hit.positions[0] + 1, hit.positions[-1] + 1) for hit in hits]
        whole += [range(number.start + 1, number.end) for number in utterance.numbers.values()]
        free = [at for at in links if not any(at in span for span in whole)]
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

        refused = [*cancelled, *(hit for hit in negated if scope.is_unwanted(utterance, hit))]
        clauses = scope.open_clauses(parse, values, hits, refused)
        positions = [
            at for at in chain(*clauses) if at in in_phrases or not scope.is_incidental(parse, values, at)
        ]
        telling = [at for at in positions if not utterance.small[at]]
        if theirs and self._says_only(parse, values, positions, theirs):
            theirs = scope.most_literal(theirs)
            names = tuple(dict.fromkeys(hit.intent for hit in theirs))
            return Request(names, share=self._share(utterance, names[0], in_phrases), hits=theirs)
        is_statement = bool(values or context.task) and not (
            hits or any(scope.asks(utterance, it) for it in clauses)
        )
        if not positions or (is_statement and values and self._gives_only_values(parse, values, telling)):
            return Request()

        scores = self._with_priors(self.scorer.scores(_query(utterance, positions)), parse, clauses, telling)
        ruled_out = self._opposites.ruled_out(utterance, telling) | {hit.intent for hit in refused}
        for name in ruled_out.difference(by_phrase):
            scores.pop(name, None)
        none = decision.odds_of_none(len(self._intents)) * (
            _IN_A_TASK if is_statement and context.task else 1.0
        )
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
            if top == context.task or (
                not sure and scope.has_other_business(parse, values, clauses, drastic)
            ):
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
        priors = [(name, _ON_OFFER) for name in parse.context.choosing]
        if self._questions and any(utterance.asks_about(clause.start) for clause in clauses):
            priors += [(name, _IN_KIND) for name in scores.keys() & self._questions]
        elif self._questions and any(utterance.has("requests", clause) for clause in clauses):
            priors += [(name, _IN_KIND) for name in scores.keys() - self._questions]
        users = [self._users.get(utterance.stems[at], set()) for at in telling]
        if users and len(sole := set.intersection(*users)) == 1:
            priors.append((sole.pop(), _KEYWORDS))

        raised = dict(scores)
        for name, prior in priors:
            if name in raised:
                raised[name] += prior
        return raised

    def _says_only(
        self,
        parse: ParseState,
        values: dict[int, Entity],
        positions: Sequence[int],
        hits: Sequence[PhraseHit],
    ) -> bool:
        """Whether these words are all the phrases', their tasks' values, or small. But "how" says more."""
        utterance, tasks = parse.utterance, {hit.intent for hit in hits}
        others = set(positions).difference(*(hit.positions for hit in hits))
        if any(utterance.starts("inner_inquiries", at) for at in others):  # "how much do I pay" is not "pay"
            return False
        return all(
            self._is_theirs(parse, at, values, tasks)
            for at in utterance.unexplained(others, utterance.figures)
        )

    def _gives_only_values(
        self, parse: ParseState, values: dict[int, Entity], telling: Sequence[int]
    ) -> bool:
        """Between tasks, such a line is matched by its slots."""
        utterance = parse.utterance
        if parse.unexplained(set(telling).difference(values, utterance.figures)):
            return False
        return not any(utterance.stems[at] in self._users for at in telling)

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


def _query(utterance: Utterance, positions: Sequence[int]) -> Query:
    positions = positions[: scope.MOST_WORDS]
    clauses = dict.fromkeys(utterance.clauses[at] for at in positions)
    text = " ".join(
        utterance.source(it.start, it.stop) + utterance.gap_after(it.stop - 1).strip() for it in clauses
    )
    return Query(text, [utterance.words[at] for at in positions])
