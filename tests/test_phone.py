"""The Pipecat adapter, in Pipecat's own harness. The tests play the transport and the services around it."""

import asyncio

import pytest

from scripted import CROSSING, FERRY, FRIDAY, NOW, Caller, load

pytestmark = [pytest.mark.real, pytest.mark.filterwarnings("ignore:'audioop' is deprecated")]


@pytest.fixture
def booked():
    return []


@pytest.fixture
def bot(tmp_path, booked):
    async def book(day):
        await asyncio.sleep(0.2)
        booked.append(day)

    return load(tmp_path, FERRY, book=book)


@pytest.fixture
def at_go_ahead(bot):
    return Caller(bot).say(CROSSING).at_go_ahead().chat


def call(chat, *script, **options):
    """Returns what the bot said. A number in the script waits until it has made that many replies."""
    from pipecat.audio.dtmf.types import KeypadEntry
    from pipecat.frames import frames
    from pipecat.pipeline.pipeline import Pipeline
    from pipecat.processors.frame_processor import FrameProcessor
    from pipecat.tests.utils import run_test

    from dlgkit.phone import DialogueProcessor

    signals = {
        "<plays>": frames.BotStartedSpeakingFrame,
        "<played>": frames.BotStoppedSpeakingFrame,
        "<speaks>": frames.UserStartedSpeakingFrame,
        "<cuts in>": frames.InterruptionFrame,
        "<stops>": frames.UserStoppedSpeakingFrame,
    }
    processor, replies = DialogueProcessor(chat, **options), []
    processor.add_event_handler("on_reply", lambda _, reply: replies.append(reply))

    class Line(FrameProcessor):
        async def process_frame(self, frame, direction):
            await super().process_frame(frame, direction)
            if isinstance(frame, frames.EndFrame):
                async with asyncio.timeout(20):
                    for step in [1, *script]:
                        await self.play(step)
            await self.push_frame(frame, direction)

        async def play(self, step):
            if isinstance(step, int):
                while len(replies) < step:
                    await asyncio.sleep(0.01)
            elif callable(step):
                while not step():
                    await asyncio.sleep(0.01)
            elif step in signals:
                await self.push_frame(signals[step]())
            elif step in "0123456789#":
                await self.push_frame(frames.InputDTMFFrame(KeypadEntry(step)))
            else:
                await self.push_frame(frames.TranscriptionFrame(step, "caller", ""))
            await asyncio.sleep(0.02)

    down, _ = asyncio.run(run_test(Pipeline([Line(), processor]), frames_to_send=[], start_timeout=20))
    assert not any(isinstance(frame, frames.TranscriptionFrame | frames.InputDTMFFrame) for frame in down)
    return [frame.text for frame in down if isinstance(frame, frames.TTSSpeakFrame)]


def says(*parts):
    return ["<speaks>", "<cuts in>", *parts, "<stops>"]


PLAYED = ["<plays>", "<played>"]


def test_a_yes_after_the_question_books(at_go_ahead, booked):
    said = call(at_go_ahead, *PLAYED, *says("Yes."), 2)
    assert "Thursday the eleventh of March" in said[0]
    assert said[1:] == ["Have a good crossing."]
    assert len(booked) == 1


@pytest.mark.parametrize(
    "before", [[], ["<plays>"], ["<played>"]], ids=["not begun", "cut off", "an older reply ended"]
)
def test_a_yes_over_the_question_is_asked_again(at_go_ahead, booked, before):
    said = call(at_go_ahead, *before, "<speaks>", "<cuts in>", "<played>", "Yes.", "<stops>", 2)
    assert said[-1].endswith("Shall I go ahead?")
    assert booked == []


def test_a_turn_in_parts_is_one_turn(at_go_ahead, booked):
    call(at_go_ahead, *PLAYED, *says("Yes.", "But on Friday."), 2)
    assert (at_go_ahead.values["day"], booked) == (FRIDAY, [])


def test_a_transcript_may_come_after_the_end_of_its_turn(bot):
    chat = bot.start(now=NOW)
    call(chat, *PLAYED, *says(), "From Oban.", 2)
    assert chat.values == {"origin": "Oban"}


def test_an_interruption_does_not_cancel_a_call(at_go_ahead, booked):
    call(at_go_ahead, *PLAYED, *says("Yes."), lambda: at_go_ahead.calls, *says("Hello?"), 2)
    assert (len(booked), at_go_ahead.status) == (1, "done")


def test_a_services_own_alternatives(at_go_ahead, booked):
    call(at_go_ahead, *PLAYED, *says("Yes."), 2, alternatives=lambda frame: [(frame.text, 0.6), ("No.", 0.4)])
    assert booked == []


@pytest.mark.parametrize(("keys", "pause"), [("4#", 60), ("4", 0.05)])
def test_keys_end_at_a_hash_or_a_pause(bot, keys, pause):
    caller = Caller(bot).say("from Oban to Mull tomorrow")
    assert caller.is_asked("tickets")
    call(caller.chat, "<plays>", *keys, 2, key_pause=pause)
    assert caller.values["tickets"] == 4


def test_a_turn_that_fails_is_reported(at_go_ahead, booked):
    def store(dump):
        raise OSError("The disk is full.")

    from loguru import logger

    errors = []
    sink = logger.add(errors.append, level="ERROR")
    call(at_go_ahead, *PLAYED, *says("Yes."), lambda: errors, before_call=store)
    logger.remove(sink)
    assert "The turn failed" in errors[0]
    assert booked == []


def test_silence_is_timed_from_the_end_of_the_reply(bot):
    said = call(bot.start(now=NOW), *PLAYED, 2, silence=0.05)
    assert len(said) == 2
    assert said[1].startswith("Sorry, I didn't hear anything.")
