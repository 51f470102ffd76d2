"""A conversation as a Pipecat processor, which is how it reaches a phone line. It needs the `phone` extra.

It goes after speech to text and the turn detector, and before text to speech. These hold throughout:

- The bot acts at the end of the caller's turn, never on each transcript: "yes... but not Friday" is one turn.
- Turns run in a task of their own, one at a time, so an interruption never cancels a hook.
- A turn is `interrupted` unless the latest reply had been spoken to its end when the turn began.
"""

import asyncio
import enum
import itertools
import math
from collections.abc import Callable, Sequence

from pipecat.frames import frames
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

from dlgkit.conversation.chat import Checkpoint, Conversation
from dlgkit.conversation.hearing import MAX_LINE
from dlgkit.conversation.speech import MOST_ALTERNATIVES, MOST_KEYS, Speech

Alternatives = Sequence[tuple[str, float]]

MOST_WAITING = 4
"""Turns that may wait for a slow hook. Any more are dropped."""


class _Reply(enum.Enum):
    """How far the latest one has got."""

    SENT = enum.auto()
    PLAYING = enum.auto()
    HEARD = enum.auto()
    OVERTAKEN = enum.auto()
    """It was cut off, or has been answered."""


def best_guess(frame: frames.TranscriptionFrame) -> Alternatives:
    return [(frame.text, 1.0)]


class DialogueProcessor(FrameProcessor):
    """Its events are `on_reply(processor, reply)` after each turn, and `on_ended(processor, status)`."""

    def __init__(
        self,
        chat: Conversation,
        *,
        alternatives: Callable[[frames.TranscriptionFrame], Alternatives] = best_guess,
        silence: float = 7.0,
        key_pause: float = 3.0,
        before_call: Checkpoint | None = None,
    ) -> None:
        """`alternatives` reads a service's own result. The waits are in seconds."""
        super().__init__()
        self.chat = chat
        self._alternatives, self._before_call = alternatives, before_call
        self._silence, self._key_pause = silence, key_pause
        self._turns: asyncio.Queue[Speech | None] = asyncio.Queue()
        self._worker: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None

        self._reply = _Reply.SENT
        self._began_early: bool | None = None
        """Whether the caller's turn began too soon. None while they have no turn."""
        self._is_speaking = False
        self._words: Alternatives = []
        self._keys = ""
        self._register_event_handler("on_reply")
        self._register_event_handler("on_ended")

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        match frame:
            case frames.UserStartedSpeakingFrame():
                self._is_speaking = True
                self._begin_turn()
            case frames.UserStoppedSpeakingFrame():
                self._is_speaking = False
                self._end_turn_soon()
            case frames.TranscriptionFrame():
                self._take_words(self._alternatives(frame))
                return  # Words and keys may be a secret, so they go no further.
            case frames.InterimTranscriptionFrame():
                return
            case frames.InputDTMFFrame():
                await self._take_key(frame.button.value)
                return
            case frames.InterruptionFrame():
                self._cut_off()
            case frames.BotStartedSpeakingFrame() if self._reply is not _Reply.OVERTAKEN:
                self._reply = _Reply.PLAYING
                if self._began_early is None:
                    self._end_turn_in(None)
            case frames.BotStoppedSpeakingFrame() if self._began_early is None:
                if self._reply is _Reply.PLAYING:
                    self._reply = _Reply.HEARD
                self._end_turn_in(self._silence)
            case frames.EndFrame() if self._worker:
                self._turns.put_nowait(None)
                await self._worker  # A call under way is seen to its end.
        await self.push_frame(frame, direction)
        if isinstance(frame, frames.StartFrame):
            self._worker = self.create_task(self._converse())

    async def cleanup(self) -> None:
        await super().cleanup()  # type: ignore[no-untyped-call]
        self._end_turn_in(None)
        if self._worker:
            await self.cancel_task(self._worker)

    # The caller's turn

    def _begin_turn(self) -> None:
        self._end_turn_in(None)
        if self._began_early is None:
            self._began_early = self._reply is not _Reply.HEARD

    def _cut_off(self) -> None:
        if self._reply is not _Reply.HEARD:
            self._reply = _Reply.OVERTAKEN

    def _take_words(self, alternatives: Alternatives) -> None:
        """A turn may come in several parts, each with its own alternatives."""
        self._begin_turn()
        joined = (
            (" ".join(text for text, _ in parts)[:MAX_LINE], math.prod(chance for _, chance in parts))
            for parts in itertools.product(*filter(None, [self._words, alternatives]))
        )
        self._words = sorted(joined, key=lambda each: -each[1])[:MOST_ALTERNATIVES]
        if not self._is_speaking:
            self._end_turn_soon()

    async def _take_key(self, key: str) -> None:
        self._begin_turn()
        if self._reply in (_Reply.SENT, _Reply.PLAYING):
            self._cut_off()
            await self.broadcast_interruption()  # type: ignore[no-untyped-call]
        self._keys += key
        if key == "#" or len(self._keys) == MOST_KEYS:
            self._end_turn()
        else:
            self._end_turn_in(self._key_pause)

    def _end_turn_soon(self) -> None:
        """Pipecat lets the end of a turn overtake its last transcript, so that is given a moment."""
        self._end_turn_in(self._key_pause if self._keys else 0.1 if self._words else 1.0)

    def _end_turn_in(self, seconds: float | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None if seconds is None else self.get_event_loop().call_later(seconds, self._end_turn)

    def _end_turn(self) -> None:
        if self._turns.qsize() < MOST_WAITING:
            self._turns.put_nowait(Speech(self._words, keys=self._keys, interrupted=bool(self._began_early)))
        self._end_turn_in(None)
        self._words, self._keys, self._began_early = [], "", None
        self._reply = _Reply.OVERTAKEN

    # The bot's turn

    async def _converse(self) -> None:
        await self._say_reply()
        while self.chat.status == "open":
            speech = await self._turns.get()
            if speech is None:
                return
            try:
                await self.chat.asend(speech, self._before_call)
            except Exception as error:  # Otherwise the caller would be left on a dead line.
                await self.push_error("The turn failed.", exception=error)
                await self.push_frame(frames.EndWorkerFrame())
                return
            await self._say_reply()
        await self._call_event_handler("on_ended", self.chat.status)
        if self.chat.status != "handed_over":  # Whoever takes over needs the line.
            await self.push_frame(frames.EndWorkerFrame())

    async def _say_reply(self) -> None:
        reply = self.chat.reply
        await self._call_event_handler("on_reply", reply)
        self._reply = _Reply.SENT if reply.speech else _Reply.HEARD
        if reply.speech:
            await self.push_frame(frames.TTSSpeakFrame(reply.speech))
