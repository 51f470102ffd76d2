"""Synthetic callers: what each wants, what it says, and what a recogniser makes of that over a line.

Piper speaks for them. It is under the GPL, and is a tool of this benchmark alone: pip install piper-tts
"""

import dataclasses
import datetime as dt
import functools
import hashlib
import json
import random
from pathlib import Path

import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice

from dlgkit import Conversation, Reply, onnx_models
from dlgkit.voice import RATE, Recogniser

NOW = dt.datetime(2027, 3, 10, 9, 0)
VOICES = ["en/en_US/john/medium/en_US-john-medium", "en/en_US/ljspeech/medium/en_US-ljspeech-medium"]
DECIBELS = 10
CHATTER = [
    "I think we should have left before the traffic got so bad this morning.",
    "Did anybody remember to bring the keys to the store room with them?",
    "They told us it would all be ready by the end of the week at the latest.",
]
VOLUNTEERS = 0.4


class Line:
    """Clean, or noisy: the telephone's band, with other people talking. Results are kept in a folder."""

    def __init__(self, cache: Path, *, noisy: bool) -> None:
        self.cache, self.noisy = cache, noisy
        cache.mkdir(parents=True, exist_ok=True)

    def hear(self, text: str, voice: str, take: int, hints: tuple[str, ...]) -> list[tuple[str, float]]:
        """A line that is said again is another `take`, which is spoken afresh and meets other noise."""
        path = self._path(".json", text, voice, take, self.noisy, sorted(hints))
        if not path.exists():
            samples = np.pad(self._spoken(text, voice, take), RATE // 3)
            if self.noisy:
                samples = self._degraded(samples, random.Random(f"{text} {voice} {take}"))
            path.write_text(json.dumps(_recogniser().recognise(samples, hints)))
        return [tuple(pair) for pair in json.loads(path.read_text())]

    def _spoken(self, text: str, voice: str, take: int = 0) -> np.ndarray:
        path = self._path(".npy", text, voice, take)
        if not path.exists():
            chunks = list(_voice(voice).synthesize(text))
            samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
            np.save(path, soxr.resample(samples, chunks[0].sample_rate, RATE))
        return np.load(path)

    def _degraded(self, samples: np.ndarray, draw: random.Random) -> np.ndarray:
        talkers = [self._spoken(text, voice) for text in CHATTER for voice in VOICES]
        babble = sum(np.resize(np.roll(talk, draw.randrange(len(talk))), len(samples)) for talk in talkers)
        mixed = samples + babble * samples.std() / babble.std() / 10 ** (DECIBELS / 20)
        return soxr.resample(soxr.resample(mixed / 2, RATE, 8000), 8000, RATE)

    def _path(self, suffix: str, *key: object) -> Path:
        return self.cache / (hashlib.sha256(repr(key).encode()).hexdigest()[:24] + suffix)


@functools.cache
def _recogniser() -> Recogniser:
    return Recogniser()


@functools.cache
def _voice(name: str) -> PiperVoice:
    model, settings = (
        Path(hf_hub_download("rhasspy/piper-voices", name + end)) for end in (".onnx", ".onnx.json")
    )
    return PiperVoice(onnx_models.session(model, 1), PiperConfig.from_dict(json.loads(settings.read_text())))


@dataclasses.dataclass
class Goal:
    values: dict[str, object]
    words: dict[str, str]
    """How the caller says each."""
    request: str = ""


class Caller:
    """It keeps to its goal, notices every wrong value that is read out, and takes the first row that fits."""

    def __init__(self, goal: Goal, seed: int) -> None:
        self.goal, self.seed = goal, seed
        self.voice = VOICES[seed % len(VOICES)]

    def answer(self, chat: Conversation) -> str:
        reply, goal = chat.reply, self.goal
        if wrong := self.wrong(reply.reading):
            return self._correct(wrong[0])
        match reply.kind:
            case "slot" if reply.asking[0] in goal.words:
                return self._give(reply.asking[0], chat)
            case "slot" | "change":
                return self._choose(chat, reply)
            case "read_back" | "go_ahead" | "retry":
                return "Yes, that's right." if self.seed % 4 < 2 else "Yes, please."
            case "meaning":
                return self._settle(reply)
        return "No, thank you. Goodbye." if chat.calls else goal.request

    def wrong(self, values: dict[str, object]) -> list[str]:
        def plain(value: object) -> object:
            return value.casefold() if isinstance(value, str) else value

        wanted = self.goal.values
        return [slot for slot, value in values.items() if plain(wanted.get(slot, value)) != plain(value)]

    def _give(self, slot: str, chat: Conversation) -> str:
        """Its seed settles whether it volunteers the next value, so every policy meets the same caller."""
        slots = list(self.goal.words)
        following = [other for other in slots[slots.index(slot) + 1 :][:1] if other not in chat.values]
        volunteers = random.Random(f"{self.seed} {slot}").random() < VOLUNTEERS
        return _sentence(", ".join(self.goal.words[each] for each in [slot, *following * volunteers]))

    def _correct(self, slot: str) -> str:
        return f"No, {self.goal.words[slot]}." if slot in self.goal.words else "No."

    def _choose(self, chat: Conversation, reply: Reply) -> str:
        """It knows of a wrong value only if the reply names it."""
        held = chat.values
        if named := [
            slot for slot in self.wrong(held) if reply.kind == "change" or str(held[slot]) in reply.text
        ]:
            return self._correct(named[0])
        if reply.kind == "change":
            return "Nothing."
        return "The first one, please." if len(reply.choices) > 1 else "Yes, please."

    def _settle(self, reply: Reply) -> str:
        meant = (
            words for words in self.goal.words.values() if any(choice in words for choice in reply.choices)
        )
        return _sentence(next(meant, "neither"))


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def _day(draw: random.Random) -> tuple[dt.date, str]:
    day = NOW.date() + dt.timedelta(draw.choice([2, 3, 5, 6, 9, 20, 24, 35]))
    ending = "th" if 4 <= day.day <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return day, f"on {day:%A}" if (day - NOW.date()).days < 7 else f"on the {day.day}{ending} of {day:%B}"


def flight_goal(rows: list[dict[str, str]], draw: random.Random) -> Goal:
    row, (day, day_words) = draw.choice(rows), _day(draw)
    values = {slot: row[slot] for slot in ("origin", "destination", "daypart", "airline")} | {"day": day}
    words = {
        "origin": f"from {row['origin']}",
        "destination": f"to {row['destination']}",
        "day": day_words,
        "daypart": f"in the {row['daypart']}",
        "airline": f"with {row['airline']}",
    }
    return Goal(values, words)


def restaurant_goal(rows: list[dict[str, str]], draw: random.Random) -> Goal:
    row, (day, day_words) = draw.choice(rows), _day(draw)
    hour, guests = dt.time(draw.randrange(18, 22), draw.choice([0, 30])), draw.randrange(2, 7)
    name = draw.choice(["Taylor", "Johnson", "Miller", "Parker", "Wilson"])
    values = {"cuisine": row["cuisine"], "area": row["area"], "day": day, "hour": hour, "guests": guests}
    words = {
        "cuisine": f"{row['cuisine']} food",
        "area": f"in the {row['area']}",
        "day": day_words,
        "hour": f"at {hour.hour - 12} " + ("thirty" if hour.minute else "o'clock"),
        "guests": f"for {guests} people",
        "name": f"my name is {name}",
        "mobile": "oh two oh, seven nine four six, oh one two three",
    }
    return Goal(
        values | {"name": name, "mobile": "+442079460123", "extras": []}, words, "I'd like to book a table."
    )
