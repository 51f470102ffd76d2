"""Speech recognition on the CPU, from the `voice` extra. `chat.hear` needs none of it."""

from dlgkit.voice.recogniser import MAX_SECONDS, RATE, AudioError, Recogniser

__all__ = ["MAX_SECONDS", "RATE", "AudioError", "Recogniser"]
