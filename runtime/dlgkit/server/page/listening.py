"""The page's microphone: from a clip of audio to a turn's alternatives, with the work bounded."""

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from attrs import define
from starlette.exceptions import HTTPException

from dlgkit.conversation.speech import Speech
from dlgkit.voice import Recogniser
from dlgkit.voice.recogniser import RATE

MAX_SECONDS = 15
MOST_WAITING = 8
"""Clips in one worker, being read or recognised. Each takes a core for up to about two seconds."""


class Transcriber:
    max_bytes = 2 * RATE * MAX_SECONDS

    def __init__(self) -> None:
        self.recogniser = Recogniser()
        self.thread = ThreadPoolExecutor(1, "recogniser")
        self._waiting = 0

    @contextlib.contextmanager
    def place_in_queue(self) -> Iterator[None]:
        if self._waiting >= MOST_WAITING:
            raise HTTPException(429, "The recogniser is busy. Wait a moment.", {"Retry-After": "2"})
        self._waiting += 1
        try:
            yield
        finally:
            self._waiting -= 1

    def clip(self, audio: bytes, *, interrupted: bool) -> "Clip":
        if len(audio) % 2:
            raise HTTPException(400, "The audio must be 16-bit samples, mono, at 16 kHz.")
        return Clip(self, audio, interrupted)


@define
class Clip:
    transcriber: Transcriber
    audio: bytes
    interrupted: bool
    heard: str = ""
    """The best transcript, once there is one."""

    async def hear(self, hints: Sequence[str]) -> Speech | None:
        """None if nobody spoke: a noise that tripped the microphone is no turn, not even a silent one."""
        samples = np.frombuffer(self.audio, "<i2").astype(np.float32) / 32768
        recognising = self.transcriber.thread.submit(self.transcriber.recogniser.recognise, samples, hints)
        alternatives = await asyncio.wrap_future(recognising)
        if not alternatives:
            return None
        self.heard = alternatives[0][0]
        return Speech(alternatives, interrupted=self.interrupted)
