"""The two networks, on onnxruntime: Silero says where there is speech, and Moonshine what token comes next.

`silero/` holds the model of Silero's `silero-vad` 6.3, unchanged, since that package would bring torch.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from dlgkit.onnx_models import session

Floats = NDArray[np.float32]

FRAME = 512
"""The samples that the detector judges at a time. It is also shown the end of the frame before."""
OVERLAP = 64


class SpeechDetector:
    def __init__(self) -> None:
        self._session = session(Path(__file__).parent / "silero" / "silero_vad_16k_sequence.onnx", threads=1)

    def probabilities(self, samples: Floats) -> Floats:
        """That somebody is speaking, for each frame."""
        padded = np.pad(samples, (OVERLAP, -len(samples) % FRAME))
        frames = np.lib.stride_tricks.sliding_window_view(padded, OVERLAP + FRAME)[::FRAME]
        blank = np.zeros((1, 1, 128), np.float32)
        speech: Floats = self._session.run(None, {"input": frames.copy(), "h": blank, "c": blank})[0]
        return speech.ravel()


class Moonshine:
    def __init__(self, encoder: Path, decoder: Path, threads: int) -> None:
        self.encoder = session(encoder, threads)
        options = self.encoder.get_session_options()
        # Otherwise its largest matrix is turned from int8 to floats at every step, which takes half the time.
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        self.decoder = onnxruntime.InferenceSession(decoder, options, providers=self.encoder.get_providers())


class Decoding:
    """The decoder at work on one stretch of audio, for several hypotheses at once."""

    def __init__(self, model: Moonshine, samples: Floats) -> None:
        self._decoder = model.decoder
        self._audio = model.encoder.run(None, {"input_values": samples[None]})[0]
        self._cache = {
            each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32)
            for each in model.decoder.get_inputs()
            if each.name.startswith("past_key_values")
        }
        self._begun = False

    def step(self, parents: Sequence[int], tokens: Sequence[int]) -> Floats:
        """Add each token to a row of the last step. Returns log probabilities of the next token."""
        # Attention to the audio is the same for all, so its one row is broadcast.
        inputs = {
            name: past[list(parents)] if ".decoder." in name else past for name, past in self._cache.items()
        }
        logits, *present = self._decoder.run(
            None,
            {
                "input_ids": np.array(tokens, np.int64)[:, None],
                "encoder_hidden_states": self._audio,
                "use_cache_branch": np.array([self._begun]),
                **inputs,
            },
        )
        for name, past in zip(self._cache, present, strict=True):
            if ".decoder." in name or not self._begun:
                self._cache[name] = past
        self._begun = True
        shifted = logits[:, -1] - logits[:, -1].max(axis=1, keepdims=True)
        scores: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
        return scores
