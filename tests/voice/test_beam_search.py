"""The search, on a decoder whose next word depends only on the last."""

import numpy as np
import pytest

pytestmark = pytest.mark.real  # It needs the `voice` extra, but no model.

PIECES = [
    "<unk>",
    "<s>",
    "</s>",
    "▁to",
    "▁Mull",
    "▁mall",
    "▁Baden",
    "-",
    "Baden",
    "▁",
    "1",
    "2",
    "▁inch",
    "▁each",
]
PIECES += [f"▁{letter}" for letter in "pqrs"]  # The search looks at 15 at a time.


class Tokenizer:
    def get_vocab_size(self):
        return len(PIECES)

    def decode_tokens(self, tokens):
        return [PIECES[token] for token in tokens]

    def decode(self, tokens):
        return "".join(PIECES[token] for token in tokens if token > 2).replace("▁", " ")


class Decoder:
    def __init__(self, sequels):
        self.sequels = sequels

    def step(self, parents, tokens):
        odds = (self.sequels.get(PIECES[token], {"</s>": 1}) for token in tokens)
        return np.log([[each.get(piece, 1e-9) for piece in PIECES] for each in odds], dtype=np.float32)


def heard(sequels, *hints):
    from dlgkit.voice.beam_search import Bias, Vocabulary, search

    vocabulary = Vocabulary(Tokenizer())
    return search(Decoder(sequels), vocabulary, Bias(vocabulary, hints), max_tokens=12)


def best(sequels, *hints):
    return heard(sequels, *hints)[0][0]


def test_a_hint_wins_over_a_likelier_word():
    sequels = {"<s>": {"▁mall": 0.7, "▁Mull": 0.3}}
    assert (best(sequels), best(sequels, "Mull")) == ("mall", "Mull")


def test_an_unfinished_hint_gains_nothing():
    assert best({"<s>": {"▁mall": 0.7, "▁Mull": 0.3}}, "Mull of Kintyre") == "mall"


def test_a_hint_gains_only_once():
    sequels = {"<s>": {"▁to": 1}, "▁to": {"▁Mull": 1}, "▁Mull": {"▁Mull": 0.4, "</s>": 0.6}}
    assert [text for text, chance in heard(sequels, "Mull") if chance > 0.4] == ["to Mull"]


def test_a_loop_is_cut_unless_it_is_a_hint():
    sequels = {"<s>": {"▁Baden": 1}, "▁Baden": {"-": 1}, "-": {"Baden": 1}}
    assert (best(sequels), best(sequels, "Baden-Baden")) == ("Baden", "Baden-Baden")
