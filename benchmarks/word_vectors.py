"""Make grammars/en.vectors, which tells the built-in scorer what English words mean.

    python benchmarks/word_vectors.py /usr/share/wordnet

The vectors are distilled from all-MiniLM-L6-v2: they are fitted so that the sum of a sentence's words points
where the model's vector of that sentence does. A word that says little, such as "the", comes out short.
The sentences are WordNet's definitions and examples (Debian's wordnet-base), so no bot's lines are among
them. It needs the `model` extra, and about ten minutes.
"""

import json
import re
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from dlgkit.nlu.meaning.encoder import Encoder
from dlgkit.nlu.meaning.word_vectors import DIMENSIONS
from dlgkit.onnx_models import fetch
from dlgkit_dsl.files import GRAMMARS

TEACHER = "Xenova/all-MiniLM-L6-v2"
WEB_VOCABULARY = "openai-community/gpt2"
"""Its tokenizer has everyday words that the teacher's lacks, such as "refund"."""
ROUNDS, STEP = 20, 0.7
STEP_OF_A_LEVEL = 0.335
"""In standard deviations. With 16 levels, this loses least of a normal variable."""


def words_in(text):
    return list(dict.fromkeys(re.findall("[a-z]+", text.lower())))


def wordnet_sentences(folder):
    for part in ("noun", "verb", "adj", "adv"):
        for line in Path(folder, f"data.{part}").read_text().splitlines():
            if gloss := line.partition(" | ")[2]:
                yield gloss.split(";")[0].strip()
                yield from re.findall('"([^"]+)"', gloss)


def tokens_of(model):
    return json.loads(fetch(model, "tokenizer.json").read_bytes())["model"]["vocab"]


def vocabulary(sentences):
    uses = Counter(word for sentence in sentences for word in words_in(sentence))
    web = sorted(token[1:] for token in tokens_of(WEB_VOCABULARY) if token.startswith("Ġ"))
    whole = [word for word, following in pairwise(web) if uses[word] or not following.startswith(word)]
    words = {*tokens_of(TEACHER), *whole, *(word for word, count in uses.items() if count >= 5)}
    return sorted(word for word in words if re.fullmatch("[a-z]+", word))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def distil(alone, sentences, targets):
    """Gradient descent on the cosines. Each word is also drawn to its vector `alone`, as by one sentence."""
    sizes = np.array(list(map(len, sentences)))
    word_of, sentence_of = np.concatenate(sentences), np.repeat(np.arange(len(sentences)), sizes)
    uses = np.bincount(word_of, minlength=len(alone))[:, None]
    start = alone * np.clip(1.3 - np.log(uses + 1) / 11, 0.2, 1)

    def gathered(rows, source, target, count):
        return np.column_stack([np.bincount(target, column[source], count) for column in rows.T.copy()])

    vectors = start.copy()
    for _ in range(ROUNDS):
        sums = gathered(vectors, word_of, sentence_of, len(sentences))
        cosines = (unit(sums) * targets).sum(axis=1, keepdims=True)
        errors = (targets * np.linalg.norm(sums, axis=1, keepdims=True) - sums * cosines) * 2 / sizes[:, None]
        pull = gathered(errors, sentence_of, word_of, len(alone)) + start - vectors
        vectors += STEP * pull / (STEP * uses + 1.3)
    print(f"The mean cosine to the teacher is {cosines.mean():.3f}")
    return vectors


def quantised(vectors):
    """A byte for each length, and four bits a dimension, after a rotation that gives all the same spread."""
    lengths = np.linalg.norm(vectors, axis=1)
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))
    deviations = unit(vectors) @ rotation * np.sqrt(DIMENSIONS)
    levels = np.clip(np.floor(deviations / STEP_OF_A_LEVEL) + 8, 0, 15)
    columns = np.ceil(255 * lengths / lengths.max()), 16 * levels[:, ::2] + levels[:, 1::2]
    return np.column_stack(columns).astype(np.uint8).tobytes()


def main(wordnet):
    sentences = list(wordnet_sentences(wordnet))
    words = vocabulary(sentences)
    places = {word: place for place, word in enumerate(words)}
    sentences = [it for it in sentences if 3 <= len(words_in(it)) <= 12 and places.keys() >= {*words_in(it)}]

    encoder = Encoder(TEACHER)
    alone, targets = (encoder.encode_cached(texts) for texts in (words, sentences))
    alone, targets = alone - alone.mean(axis=0), targets - targets.mean(axis=0)
    axes = np.linalg.eigh(alone.T @ alone + targets.T @ targets).eigenvectors[:, -DIMENSIONS:]
    numbered = [[places[word] for word in words_in(sentence)] for sentence in sentences]
    vectors = distil(unit(alone @ axes), numbered, unit(targets @ axes))
    (GRAMMARS / "en.vectors").write_bytes(" ".join(words).encode() + b"\n" + quantised(vectors))


if __name__ == "__main__":
    main(sys.argv[1])
