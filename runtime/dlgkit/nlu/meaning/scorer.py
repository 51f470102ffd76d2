"""The log odds that a line asks for each intent, against none: a weighted sum of measures of likeness.

Spelling and wording serve every bot. Meaning comes from the spec's `model`, or else from the language's word
vectors, if it has any. benchmarks/tasks.py fits the weights.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.meaning.decision import Thresholds
from dlgkit.nlu.meaning.intent import Intent, Query
from dlgkit.nlu.meaning.lexical import Spelling, Wording
from dlgkit.nlu.meaning.word_vectors import WordMeaning, vectors_of
from dlgkit_dsl.errors import ModelError
from dlgkit_dsl.model.spec import Spec


class Measure(Protocol):
    def likeness(self, query: Query) -> Sequence[float]:
        """A cosine for each intent, in order."""


class Scorer(NamedTuple):
    names: Sequence[str]
    weights: dict[Measure, float]
    bias: float
    thresholds: Thresholds

    def scores(self, query: Query) -> dict[str, float]:
        if not query.words:
            return {}
        totals = [self.bias] * len(self.names)
        for measure, weight in self.weights.items():
            totals = [total + weight * x for total, x in zip(totals, measure.likeness(query), strict=True)]
        return dict(zip(self.names, totals, strict=True))


def scorer_for(spec: Spec, intents: Sequence[Intent], lexicon: Lexicon) -> Scorer:
    names = [intent.name for intent in intents]
    spelling, wording = Spelling(intents, lexicon), Wording(intents, lexicon)
    weights: dict[Measure, float]
    if spec.model:
        weights = {spelling: 3.6, wording: 4.1, _by_model(spec, intents): 16.2}
        return Scorer(names, weights, -7.6, Thresholds(lead=0.74, start=0.49, ask=0.095))
    if vectors := vectors_of(lexicon.language.name):
        weights = {spelling: 6.8, wording: 4.6, WordMeaning(intents, vectors, lexicon): 10.5}
        return Scorer(names, weights, -7.0, Thresholds(lead=0.8, start=0.68, ask=0.15))
    return Scorer(names, {spelling: 19.5, wording: 3.4}, -5.4, Thresholds(lead=0.82, start=0.76, ask=0.2))


def _by_model(spec: Spec, intents: Sequence[Intent]) -> Measure:
    try:
        from dlgkit.nlu.meaning.encoder import SentenceMeaning, encoder_of
    except ModuleNotFoundError as error:
        fix = 'Install it from a clone of dlgkit: pip install ".[model]"'
        raise ModelError(f"`model` needs {error.name}, from the `model` extra. {fix}") from error
    return SentenceMeaning(intents, encoder_of(spec.model))
