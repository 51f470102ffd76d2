"""What a line means to the sentence encoder that a spec names as its `model`."""

import hashlib
import io
import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs
from huggingface_hub.errors import EntryNotFoundError
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from dlgkit.nlu.meaning.intent import Intent, Query
from dlgkit.onnx_models import fetch, session
from dlgkit_dsl.errors import ModelError
from dlgkit_dsl.files import write_atomically

Floats = NDArray[np.float32]

_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 128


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


class SentenceMeaning:
    """The cosine of a line's vector to the mean of each intent's phrases."""

    def __init__(self, intents: Sequence[Intent], encoder: Encoder) -> None:
        self._encoder = encoder
        phrases = encoder.encode_cached([phrase for intent in intents for phrase in intent.phrases])
        starts = np.cumsum([0, *(len(intent.phrases) for intent in intents[:-1])])
        self._centroids = _unit(np.add.reduceat(phrases, starts))

    def likeness(self, query: Query) -> list[float]:
        line = self._encoder.encode(query.text)
        cosines: list[float] = np.einsum("ij,j", self._centroids, line).tolist()  # `@` would wake threads
        return cosines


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
