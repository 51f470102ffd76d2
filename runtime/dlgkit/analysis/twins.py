"""Tasks and questions that the bot cannot tell apart, since their phrases are the same words to it."""

from dlgkit.nlu.lexicon import lexicon_of
from dlgkit.nlu.meaning.intent import intents_of
from dlgkit.nlu.meaning.phrases import synonyms_of, telling_words
from dlgkit.nlu.words import WordListError
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.diagnostics import Label
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.values import spoken


def warn_of_twins(spec: Spec, names: Names) -> None:
    """Once for each pair. The language's own checks have warned of one phrase on two tasks."""
    try:
        lexicon = lexicon_of(spec.language)
    except WordListError:  # The check of the word lists reports it.
        return
    synonyms = synonyms_of(lexicon)

    def span_of(intent: str) -> Span:
        return (
            spec.subtasks[intent].span
            if intent in spec.subtasks
            else next(iter(names.all("faq"))).children[0].span
        )

    def called(intent: str) -> str:
        return f"`{intent}`" if intent in spec.subtasks else "the faq"

    firsts: dict[frozenset[str], tuple[str, str]] = {}
    warned = set()
    for intent in intents_of(spec):
        for phrase in intent.phrases:
            stems = lexicon.stems(telling_words(phrase, lexicon))
            key = frozenset(min(synonyms.get(stem, {stem})) for stem in stems)
            other, its_phrase = firsts.setdefault(key, (intent.name, phrase))
            is_known = intent.name in spec.subtasks and spoken(phrase) == spoken(its_phrase)
            if other == intent.name or is_known or (other, intent.name) in warned:
                continue
            warned.add((other, intent.name))
            names.problems.warn(
                span_of(intent.name),
                f'"{phrase}", of {called(intent.name)}, is too like "{its_phrase}", of {called(other)}.',
                "Articles, endings and synonyms count for little. Give one a word that the other lacks.",
                Label(span_of(other), "the other"),
            )
