"""The likeliest transcripts, with a bias towards the phrases that the bot expects.

Each token that goes on with a hinted phrase has its odds multiplied by `BOOST`, so that a rare name survives
in the beam. Three rules keep the decoder from reciting hints:

- No probability passes 1, so a transcript never gains by growing longer.
- What a phrase has gained is taken back unless it is finished, at the end of a word.
- A phrase gains only once. The decoder is quick enough to repeat itself.

Hypotheses that differ only in case or punctuation are one, so the beam is spent on different words.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from attrs import define
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer

from dlgkit.voice.models import Decoding, Floats

BEAM = 5
BOOST = 40.0
"""More finds a few more names, and hears many that were not said."""
HOPELESS = 8.0
"""A hypothesis this many nats behind the best is dropped."""
START, END = 1, 2

_ENDLESS = 3
"""A transcript that has come round this many times would never end."""
_WORD = re.compile(r"\w+(?:[.:']\w+)*")
_CHARACTER = re.compile(
    r"\d+|\w|oh|zero|one|two|three|four|five|six|seven|eight|nine|double"
    r"|ten|eleven|twelve|\w+teen|(twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_EMPHATIC = ("no", "wait")
"""People do say these several times, and then go on."""


class Progress(NamedTuple):
    """Through the hinted phrases."""

    begun: str = ""
    """What has been said of the current one."""
    at_stake: float = 0.0
    """The part of the score that is lost if it is left unfinished."""
    said: frozenset[str] = frozenset()


@define
class Hypothesis:
    tokens: tuple[int, ...]
    score: float
    progress: Progress
    parent: int = 0
    """Its row in the decoder's last step."""


class Vocabulary:
    def __init__(self, tokenizer: CompiledTokenizer) -> None:
        self._tokenizer = tokenizer
        tokens = range(tokenizer.get_vocab_size())
        self.pieces = [_plain(piece.replace("▁", " ")) for piece in tokenizer.decode_tokens(list(tokens))]
        self.ends_a_word = np.array([not piece[:1].isalnum() for piece in self.pieces])
        """For each token, whether the word before it is whole."""
        self.spelled: dict[str, list[int]] = defaultdict(list)
        for token, piece in enumerate(self.pieces):
            self.spelled[piece].append(token)

    def text(self, tokens: Iterable[int]) -> str:
        return self._tokenizer.decode(list(tokens)).strip()


class Bias:
    def __init__(self, vocabulary: Vocabulary, hints: Iterable[str]) -> None:
        self._vocabulary = vocabulary
        self._phrases = {" " + " ".join(_plain(hint).split()) for hint in hints}
        self._in_order = sorted(self._phrases)
        self._sequels = cache(self._find_sequels)

    def __contains__(self, text: str) -> bool:
        return " " + _words(text) in self._phrases

    def scores(self, hypothesis: Hypothesis, unbiased: Floats) -> Floats:
        """What it would score with each next token."""
        progress = hypothesis.progress
        gains = np.full_like(unbiased, -progress.at_stake)
        if self._is_earned(progress):
            gains[self._vocabulary.ends_a_word] = 0
        openings, sequels = self._sequels(""), self._sequels(progress.begun)
        gains[openings] += _gain(unbiased[openings])
        gains[sequels] = _gain(unbiased[sequels])
        return unbiased + gains + np.float32(hypothesis.score)

    def after(self, progress: Progress, token: int, unbiased: Floats) -> Progress:
        begun, at_stake, said = progress
        if self._is_earned(progress) and self._vocabulary.ends_a_word[token]:
            at_stake, said = 0.0, said | {begun}
        piece, gain = self._vocabulary.pieces[token], float(_gain(unbiased[token]))
        if token in self._sequels(begun):
            return Progress(begun + piece, at_stake + gain, said)
        return Progress(piece, gain, said) if token in self._sequels("") else Progress(said=said)

    def _is_earned(self, progress: Progress) -> bool:
        """Whether it keeps its gain, if the word ends here."""
        return progress.begun in self._phrases and progress.begun not in progress.said

    def _find_sequels(self, begun: str) -> NDArray[np.intp]:
        """The tokens that go on with some phrase, in any case and however the model cuts its words."""
        first, last = (bisect_left(self._in_order, bound) for bound in (begun, begun + "\U0010ffff"))
        rests = (phrase[len(begun) :] for phrase in self._in_order[first:last])
        pieces = {rest[:length] for rest in rests for length in range(1, len(rest) + 1)}
        spelled = self._vocabulary.spelled
        return np.array([token for piece in pieces for token in spelled.get(piece, ())], np.intp)


def _gain(log_probability: Floats) -> Floats:
    """In nats, from multiplying the odds by `BOOST`."""
    gain: Floats = np.log(BOOST) - np.log1p((BOOST - 1) * np.exp(log_probability))
    return gain


def search(
    decoding: Decoding, vocabulary: Vocabulary, bias: Bias, max_tokens: int
) -> list[tuple[str, float]]:
    """Transcripts with their shares of the probability, best first. None is empty."""
    beam = [Hypothesis((START,), 0.0, Progress())]
    finished: dict[str, Hypothesis] = {}
    for _ in range(max_tokens):
        unbiased = decoding.step([each.parent for each in beam], [each.tokens[-1] for each in beam])
        scores = np.stack(list(map(bias.scores, beam, unbiased)))

        growing: dict[str, Hypothesis] = {}
        for parent, token in _best_cells(scores, 3 * BEAM):
            tokens = (*beam[parent].tokens, token)
            progress = bias.after(beam[parent].progress, token, unbiased[parent])
            longer = Hypothesis(tokens, float(scores[parent, token]), progress, parent)
            text = vocabulary.text(tokens)
            once, times = _without_loop(text, bias)
            if token != END and times < _ENDLESS:
                _merge(growing, _words(text), longer)
            elif _words(once):
                _merge(finished, _words(once), longer)

        best = max(each.score for each in (*growing.values(), *finished.values()))
        beam = [each for each in _ranked(growing) if each.score > best - HOPELESS]
        if not beam:
            break

    ranked = _ranked(finished)
    total = np.logaddexp.reduce([each.score for each in ranked])
    texts = (_without_loop(vocabulary.text(each.tokens), bias)[0] for each in ranked)
    return [(text, float(np.exp(each.score - total))) for text, each in zip(texts, ranked, strict=True)]


def _best_cells(scores: Floats, count: int) -> list[tuple[int, int]]:
    flat = scores.ravel()
    best = np.argpartition(flat, -count)[-count:]
    return [divmod(int(cell), scores.shape[1]) for cell in best[np.argsort(-flat[best])]]


def _without_loop(text: str, hints: Bias) -> tuple[str, int]:
    """Given little audio, the decoder often says it all again. Returns it once, and how often it came."""
    found = list(_WORD.finditer(text))
    words = [word[0].lower() for word in found]
    if text in hints or all(map(_CHARACTER.fullmatch, words)):  # "Baden-Baden"; a code, "one two, one two".
        return text, 1
    for length in range(1, len(words) // 2 + 1):
        times = len(words) // length
        if words[:length] * times == words and (length > 1 or words[0] not in _EMPHATIC):
            return text[: found[length].start()].rstrip(", -"), times
    return text, 1


def _plain(text: str) -> str:
    return text.lower().replace("-", " ")


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text.lower()))


def _merge(hypotheses: dict[str, Hypothesis], words: str, new: Hypothesis) -> None:
    """Of two with the same words, the likelier stays, with the probability of both."""
    if old := hypotheses.get(words):
        total = float(np.logaddexp(old.score, new.score))
        new = max(old, new, key=lambda each: each.score)
        new.score = total
    hypotheses[words] = new


def _ranked(hypotheses: dict[str, Hypothesis]) -> list[Hypothesis]:
    return sorted(hypotheses.values(), key=lambda each: -each.score)[:BEAM]
