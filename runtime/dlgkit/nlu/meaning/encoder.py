"""The scorer of a spec with a `model`: a sentence encoder, and the built-in scorer as one more witness."""

import hashlib
import io
import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import platformdirs
from huggingface_hub.errors import EntryNotFoundError
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from dlgkit.nlu.meaning.decision import Thresholds
from dlgkit.nlu.meaning.intent import Intent, Query, Scorer
from dlgkit.onnx_models import fetch, session
from dlgkit_dsl.errors import ModelError
from dlgkit_dsl.files import write_atomically

Floats = NDArray[np.float32]

_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 128
_RIDGE = 1.0
_UNLISTED = -8.0
"""The least that the built-in scorer's log odds count as, since it leaves hopeless intents out."""


class Evidence(NamedTuple):
    centroid: float
    """The cosine to the mean of the intent's phrases."""
    contrast: float
    """A ridge regression, which learns what sets the intent's phrases apart from the others'."""
    lexical: float
    constant: float = 1.0


_WEIGHTS = np.array(Evidence(10.45, 6.95, 0.36, -5.35))
"""Fitted by benchmarks/tasks.py, with all-MiniLM-L6-v2."""


class Encoder:
    def __init__(self, model: str | Path) -> None:
        try:
            files = fetch(model, "tokenizer.json"), _network(model)
            tokenizer = Tokenizer.from_file(files[0])
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = session(files[1], threads=1)
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.encode("a")
        except Exception as error:  # onnxruntime and tokenizers raise nothing narrower
            needs = f"It needs tokenizer.json, and one of {', '.join(_NETWORKS)}."
            raise ModelError(
                f'The model "{model}" could not be loaded. {needs} The cause: {error}'
            ) from error
        self._identity = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]

    def encode(self, text: str) -> Floats:
        """One text at a time: in a batch, a quantised network lets each affect the others' vectors."""
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (tokens,) = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return _unit(tokens.mean(axis=0))

    def encode_cached(self, texts: Sequence[str]) -> Floats:
        key = hashlib.blake2b(ascii((self._identity, texts)).encode(), digest_size=16).hexdigest()
        path = platformdirs.user_cache_path("dlgkit") / "vectors" / f"{key}.npy"
        try:
            vectors: Floats = np.load(path)
        except (OSError, ValueError, EOFError):
            vectors = np.array([self.encode(text) for text in texts])
            _save(path, vectors)
        return vectors


@cache
def encoder_of(model: str | Path) -> Encoder:
    """Bots that name one model share it."""
    return Encoder(model)


class EncoderScorer:
    thresholds = Thresholds(lead=0.75, start=0.67, ask=0.075)

    def __init__(self, intents: Sequence[Intent], encoder: Encoder, lexical: Scorer) -> None:
        self._names = [intent.name for intent in intents]
        self._encoder, self._lexical = encoder, lexical
        phrases = encoder.encode_cached([it for intent in intents for it in intent.phrases])
        counts = [len(intent.phrases) for intent in intents]
        sums = np.add.reduceat(phrases, np.cumsum([0, *counts[:-1]]))
        self._centroids = _unit(sums)
        self._contrasts = np.linalg.solve(phrases.T @ phrases + _RIDGE * np.eye(phrases.shape[1]), sums.T).T

    def scores(self, query: Query) -> dict[str, float]:
        return dict(zip(self._names, (self._evidence(query) @ _WEIGHTS).tolist(), strict=True))

    def evidence(self, query: Query) -> dict[str, Evidence]:
        return {name: Evidence(*row) for name, row in zip(self._names, self._evidence(query), strict=True)}

    def _evidence(self, query: Query) -> Floats:
        """A row for each intent."""
        line, lexical = self._encoder.encode(query.text), self._lexical.scores(query)
        columns = (
            np.einsum("ij,j", self._centroids, line),  # unlike `@`, this wakes no pool of threads
            np.einsum("ij,j", self._contrasts, line),
            [max(lexical.get(name, _UNLISTED), _UNLISTED) for name in self._names],
            np.ones(len(self._names)),
        )
        return np.column_stack(columns)


def _network(model: str | Path) -> Path:
    for name in _NETWORKS[:-1]:
        try:
            return fetch(model, name)
        except (FileNotFoundError, EntryNotFoundError):
            continue
    return fetch(model, _NETWORKS[-1])


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def _save(path: Path, vectors: Floats) -> None:
    contents = io.BytesIO()
    np.save(contents, vectors)
    try:
        write_atomically(path, contents.getvalue())
    except OSError as error:
        logging.getLogger("dlgkit").warning("The phrases' vectors could not be cached: %s", error)
