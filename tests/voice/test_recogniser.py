"""The real models. The recordings are of Piper's LJ Speech voice, whose data is in the public domain."""

import wave
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import dlgkit
from scripted import NOW, load

pytestmark = pytest.mark.real

PORTS = ("Oban", "Mull", "Ullapool")
FERRY = """
    type port: Oban | Mull | Ullapool
    slot origin: port
      cue "from"
    slot destination: port
      cue "to"
    subtask crossing
      collect origin, destination
      call book
"""


@pytest.fixture(scope="module")
def voice():
    import dlgkit.voice

    return dlgkit.voice


@pytest.fixture(scope="module")
def recogniser(voice):
    return voice.Recogniser()


def recording(name):
    with wave.open(str(Path(__file__).with_name("recordings") / f"{name}.wav")) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768


def hiss(seconds):
    return np.random.default_rng(0).normal(0, 0.02, int(seconds * 16_000))


def test_alternatives_differ_and_come_best_first(recogniser):
    texts, probabilities = zip(*recogniser.recognise(recording("crossing")), strict=True)
    assert len({text.lower().strip(".") for text in texts}) == len(texts) > 1
    assert list(probabilities) == sorted(probabilities, reverse=True)
    assert sum(probabilities) == pytest.approx(1, abs=0.02)


def test_hints_bring_out_a_rare_name(recogniser):
    def chance(hints):
        return sum(p for text, p in recogniser.recognise(recording("crossing"), hints) if "Ullapool" in text)

    assert chance(PORTS) > max(chance(()), 0.5)


def test_hints_are_not_heard_where_they_were_not_said(recogniser):
    assert recogniser.recognise(recording("yes"), PORTS)[0][0].lower().strip(".") == "yes, please"


def test_a_spoken_booking(recogniser, tmp_path):
    booked = []
    bot = load(tmp_path, FERRY, book=lambda origin, destination: booked.append((origin, destination)))
    chat = bot.start(now=NOW)
    for name in ["crossing", *["yes"] * 4]:
        if chat.status == "open":
            samples = np.concatenate([hiss(1), recording(name), hiss(1)])
            chat.hear(recogniser.recognise(samples, chat.reply.hints))
    assert booked == [("Oban", "Ullapool")]


@pytest.mark.parametrize(
    "samples",
    [np.zeros(0), np.zeros(100), np.zeros(32_000), hiss(2), np.sin(np.arange(32_000) / 5) / 2],
    ids=["nothing", "a moment", "silence", "hiss", "a tone"],
)
def test_nobody_spoke(recogniser, samples):
    assert recogniser.recognise(samples, PORTS) == []


def test_threads_share_one(recogniser):
    names = ["yes", "crossing"]
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(lambda name: recogniser.recognise(recording(name), PORTS), names))
    assert together == [recogniser.recognise(recording(name), PORTS) for name in names]


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (np.zeros((1000, 2)), "one channel"),
        (np.zeros(1000, np.int16), "Divide 16-bit samples"),
        (np.zeros(31 * 16_000), "limit of 30 seconds"),
        (np.full(1000, np.nan), "not finite"),
    ],
)
def test_bad_audio_is_refused_by_its_cause(voice, recogniser, samples, message):
    with pytest.raises(voice.AudioError, match=message):
        recogniser.recognise(samples)


def test_a_folder_in_place_of_a_name(voice, tmp_path):
    from dlgkit.onnx_models import fetch

    with pytest.raises(dlgkit.DlgError, match="Cannot load the speech model"):
        voice.Recogniser(tmp_path)
    (tmp_path / "onnx").mkdir()
    for name in voice.recogniser.FILES:
        (tmp_path / name).symlink_to(fetch(voice.recogniser.MODEL, name))
    assert "please" in voice.Recogniser(str(tmp_path)).recognise(recording("yes"))[0][0]
