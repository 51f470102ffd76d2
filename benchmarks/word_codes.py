"""Make grammars/en.codes, which tells the built-in scorer how related two English words are.

    python benchmarks/word_codes.py

Each whole word in the vocabulary of all-MiniLM-L6-v2 (Apache-2.0) is encoded alone. Its code is the signs of
its first principal components, after a random rotation that spreads their variance over all the bits.
It needs the `model` extra, and about a minute.
"""

import json

import numpy as np

from dlgkit.nlu.meaning.encoder import Encoder
from dlgkit.nlu.meaning.word_codes import BITS
from dlgkit.onnx_models import fetch
from dlgkit_dsl.files import GRAMMARS

MODEL = "Xenova/all-MiniLM-L6-v2"
COMMONEST = 12_000
"""The components are those of this many words. The vocabulary is in order of frequency."""


def main():
    vocabulary = json.loads(fetch(MODEL, "tokenizer.json").read_bytes())["model"]["vocab"]
    words = [word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 1]
    encoder = Encoder(MODEL)
    vectors = np.array([encoder.encode(word) for word in words])
    vectors -= vectors[:COMMONEST].mean(axis=0)
    _, spreads, axes = np.linalg.svd(vectors[:COMMONEST], full_matrices=False)
    components = vectors @ axes[:BITS].T / np.sqrt(spreads[:BITS])
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(BITS, BITS)))
    codes = np.packbits(components @ rotation > 0, axis=1)
    contents = " ".join(sorted(words)).encode() + b"\n" + codes[np.argsort(words)].tobytes()
    (GRAMMARS / "en.codes").write_bytes(contents)


if __name__ == "__main__":
    main()
