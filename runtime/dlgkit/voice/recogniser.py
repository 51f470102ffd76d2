"""From a turn's audio to the alternatives that `chat.hear` takes."""

from collections.abc import Iterable
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from tokenizers import Tokenizer

from dlgkit.onnx_models import fetch
from dlgkit.voice.beam_search import Bias, Vocabulary, search
from dlgkit.voice.models import FRAME, Decoding, Floats, Moonshine, SpeechDetector
from dlgkit_dsl.errors import DlgError, ModelError

MODEL = "onnx-community/moonshine-base-ONNX"
FILES = ("onnx/encoder_model.onnx", "onnx/decoder_model_merged_quantized.onnx", "tokenizer.json")
RATE = 16_000
MAX_SECONDS = 30

SPEECH, MAYBE_SPEECH = 0.5, 0.2
SHORTEST_WORD = 3
"""In frames of 32 ms."""
REACH = RATE
"""What may be speech counts only this near to what surely is. Further off, it is a clatter."""
LEAD_IN, LEAD_OUT = RATE * 3 // 10, RATE * 8 // 10
"""In samples. The decoder makes words of noise before a voice, and the detector loses a soft last word."""
TOKENS_A_SECOND = 8
"""More than anyone says. A transcript that has not ended by then is the decoder repeating itself."""


class AudioError(DlgError):
    """The samples are not what the recogniser takes."""


class Recogniser:
    """English speech to text. One may serve many conversations and threads."""

    def __init__(self, model: str | Path = MODEL, *, threads: int = 1) -> None:
        """`model` is a folder, or a name on Hugging Face, which is downloaded once."""
        try:
            encoder, decoder, tokenizer = (fetch(model, name) for name in FILES)
            self._model = Moonshine(encoder, decoder, threads)
            self._vocabulary = Vocabulary(Tokenizer.from_file(str(tokenizer)).compile())
        except Exception as error:  # onnxruntime and tokenizers raise nothing narrower
            raise ModelError(f"Cannot load the speech model {model}: {error}") from error
        self._detector = SpeechDetector()
        self._bias = lru_cache(maxsize=32)(partial(Bias, self._vocabulary))

    def recognise(self, samples: ArrayLike, hints: Iterable[str] = ()) -> list[tuple[str, float]]:
        """`(text, probability)` pairs, best first, from 16 kHz mono floats. Empty if nobody spoke."""
        speech, certainty = self._speech_in(_checked(samples))
        if len(speech) == 0:
            return []
        max_tokens = TOKENS_A_SECOND * (len(speech) // RATE + 2)
        found = search(Decoding(self._model, speech), self._vocabulary, self._bias(tuple(hints)), max_tokens)
        # A voice in the background barely passes the detector. Its "okay" must be too unsure to act on.
        return [(text, share * certainty**2) for text, share in found]

    def _speech_in(self, samples: Floats) -> tuple[Floats, float]:
        """The stretch that has a voice in it, and how surely. Moonshine would make words of any noise."""
        if len(samples) < SHORTEST_WORD * FRAME:
            return samples[:0], 0.0
        probabilities = self._detector.probabilities(samples)
        sustained = np.convolve(probabilities, np.ones(SHORTEST_WORD) / SHORTEST_WORD, "same")
        sure = np.flatnonzero(sustained > SPEECH) * FRAME
        if len(sure) == 0:
            return samples[:0], 0.0
        maybe = np.flatnonzero(probabilities > MAYBE_SPEECH) * FRAME
        voiced = maybe[(maybe >= sure[0] - REACH) & (maybe <= sure[-1] + REACH)]
        certainty = float(np.sort(probabilities)[-SHORTEST_WORD:].mean())
        return samples[max(voiced[0] - LEAD_IN, 0) : voiced[-1] + FRAME + LEAD_OUT], certainty


def _checked(audio: ArrayLike) -> Floats:
    samples = np.asarray(audio)
    if samples.ndim != 1:
        raise AudioError(f"Expected one channel of samples, not an array of shape {samples.shape}.")
    if samples.dtype.kind != "f":
        raise AudioError(
            f"Expected floats from -1 to 1, not {samples.dtype}. Divide 16-bit samples by 32768."
        )
    if len(samples) > MAX_SECONDS * RATE:
        raise AudioError(f"That is over the limit of {MAX_SECONDS} seconds, at {RATE:,} samples a second.")
    if not np.isfinite(samples).all():
        raise AudioError("Some samples are not finite numbers.")
    return samples.astype(np.float32, copy=False)
