"""Lines that look like an intent's and ask for the reverse. Likeness cannot see that, so these are rules."""

from collections.abc import Collection
from itertools import chain, filterfalse

from dlgkit.nlu.commands import is_forbidden
from dlgkit.nlu.meaning.scope import Scope
from dlgkit.nlu.meaning.stances import negates_a_fact
from dlgkit.nlu.utterance import NEGATING


def ruled_out(scope: Scope, wanted: Collection[str]) -> set[str]:
    """The intents that the line refuses, or has the opposite of. `wanted` has its open clauses' stems."""
    vocabulary, utterance = scope.vocabulary, scope.utterance
    names = vocabulary.opposed_by(wanted) | {hit.intent for hit in scope.phrases.refused}
    for clause in scope.refusals:  # "I found my card, don't freeze it"
        words = (at for at in clause if not scope.parse.does(at, "negations", "no"))
        refused = {utterance.stems[at] for at in words if not utterance.small[at]}.difference(wanted)
        names.update(filterfalse(vocabulary.undoes, vocabulary.users_of_all(refused)))
    return names


def only_denies(scope: Scope, intent: str) -> bool:
    """Whether the intent's words are all in negated facts, as in "my card is not lost"."""
    utterance, vocabulary = scope.utterance, scope.vocabulary
    facts = {
        utterance.clauses[negation.start]
        for negation in scope.parse.acts("negations")
        if negates_a_fact(utterance, negation) or utterance.follows("copulas", negation.start)
    }
    if not facts or vocabulary.negates(intent):
        return False
    telling = (at for at in chain(*scope.open) if not utterance.small[at])
    clauses = {utterance.clauses[at] for at in telling if intent in vocabulary.users(utterance.stems[at])}
    asks_too = any(utterance.has("requests", it) for it in clauses)  # "Please add it if it isn't there."
    return bool(clauses) and clauses <= facts and not asks_too


def would_undo(scope: Scope, intent: str) -> bool:
    """Whether the line cancels and the intent does not: "cancel my table" is much like "book a table"."""
    utterance = scope.utterance
    for act in scope.drastic_acts():
        is_noun = utterance.follows("articles", act.start)
        is_asked_about = utterance.asks_about(utterance.clauses[act.start].start)
        if not (is_noun or is_asked_about or intent in scope.vocabulary.users(utterance.stems[act.start])):
            return True
    return False


def cancels_unasked(scope: Scope, intent: str) -> bool:
    """The other way round: "change my booking" is much like "cancel my booking"."""
    verb = scope.vocabulary.cancelling_verb(intent)
    return not (verb is None or verb in scope.utterance.stems or scope.parse.has_any_act("cancel", *NEGATING))


def may_want_an_end(scope: Scope) -> bool:
    """As "I don't want your emails" may, but not "don't cancel it" or "I don't want to book"."""
    utterance = scope.utterance
    verbs = scope.parse.acts("cancel", "removals")
    keeps = any(is_forbidden(utterance, verb) or utterance.negation_before(verb.start) for verb in verbs)
    refuses_to_act = any(utterance.follows("infinitives", hit.positions[0]) for hit in scope.phrases.unwanted)
    names_something = scope.refusals and utterance.unexplained(utterance.span)
    return bool(names_something) and not (keeps or refuses_to_act)
