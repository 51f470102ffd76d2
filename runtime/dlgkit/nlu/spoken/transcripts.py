"""From a transcript to the lines that a typist might have sent, for the ordinary pipeline to read.

`tidied` changes only the form. The rest guess at other words, and say how far each guess can be trusted.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from dlgkit.nlu.spoken.aloud import named
from dlgkit.nlu.spoken.sound_alikes import SoundAlikes, Sounds
from dlgkit.nlu.understanding import DialogueContext
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import fold, phrases_in, words_of
from dlgkit_dsl.model.spec import Spec

GUESSED = 0.75
"""The most that a guess can be worth, which is short of high confidence."""
_MOST_HOMOPHONES = 4


class Line(NamedTuple):
    utterance: Utterance
    trust: float = 1.0
    """How surely the words that were put in are those that were said."""


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class Transcripts:
    def __init__(self, spec: Spec, read: Callable[[str], Utterance]) -> None:
        self._spec, self._read = spec, read
        # Neither the "mm" of "50 mm", nor the "ER" of a code.
        pauses = set(phrases_in(spec.language, "hesitations")) - set(phrases_in(spec.language, "units"))
        spellings = "|".join(re.escape(each) for pause in pauses for each in (pause, pause.capitalize()))
        self._pause = re.compile(rf"(?<![\w'@.-])(?:{spellings or '(?!)'})(?![\w'@-]|\.\w)[,.…]*\s*")
        self._homophones = {fold(word): character for word, character in named(spec.language, "homophones")}
        self._sound_alikes = lru_cache(maxsize=64)(partial(SoundAlikes, Sounds(spec.language)))

    def tidied(self, transcript: str) -> Utterance:
        """Without "um", unless that is all, and without the full stop that a recogniser adds."""
        text = self._pause.sub("", transcript).strip() or transcript
        return self._read(text.removesuffix("."))

    def with_pause_after_no(self, utterance: Utterance) -> Utterance | None:
        """A recogniser may drop the comma of "no, Friday"."""
        no = utterance.act_at.get(0)
        if no and no.among("no") and utterance.joined(no.end):
            return self._edited(utterance, [_Edit(0, no.end, f"{utterance.source(0, no.end)},")])
        return None

    def telling_words(self, utterance: Utterance, context: DialogueContext) -> list[int]:
        """The positions of those that would be the answer: not the "to" and "please" around it."""
        asked = (self._spec.slots[name] for name in context.asking)
        cues = {word for slot in asked for cue in (slot.label, *slot.cues) for word in words_of(cue)}
        return [at for at in utterance.unexplained(utterance.span) if utterance.typed[at] not in cues]

    def with_sound_alikes(
        self,
        utterance: Utterance,
        expected: tuple[tuple[str, ...], tuple[str, ...]],
        suspects: Sequence[Sequence[int]],
    ) -> Line | None:
        """`expected` has the phrases that would answer the question, and the others that may come up."""
        found = self._sound_alikes(*expected).find(utterance, suspects)
        if not found:
            return None
        edits = [_Edit(each.start, each.end, each.phrase) for each in found]
        trust = min(1.0 if each.exact else GUESSED * each.likeness**2 for each in found)
        return Line(self._edited(utterance, edits), trust)

    def with_characters(self, utterance: Utterance) -> Iterator[Line]:
        """For a code: "six to eight one", "D and 9746". The fewest guesses come first."""
        edits = self._homophones_in(utterance)
        if utterance.figures and len(edits) <= _MOST_HOMOPHONES:
            for count in range(1, len(edits) + 1):
                for chosen in itertools.combinations(edits, count):
                    yield Line(self._edited(utterance, chosen), GUESSED)

    def with_numbers(self, utterance: Utterance, context: DialogueContext) -> Iterator[Line]:
        """Where the word stands as a number would, and little else is said: "for", "a table for to"."""
        if utterance.starts("questions", 0):
            return
        others = set(self.telling_words(utterance, context)) - utterance.figures
        for edit in reversed(self._homophones_in(utterance)[-_MOST_HOMOPHONES:]):
            after = edit.end
            rounds_off = utterance.starts("bare_yes", after) or utterance.starts(
                "relatives", after
            )  # "of us"
            leads_on = utterance.joined(after) and utterance.small[after] and not rounds_off
            if leads_on or utterance.follows("infinitives", after) or not edit.text.isdecimal():
                continue
            if len(others - {edit.start}) <= 1:
                yield Line(self._edited(utterance, [edit]), GUESSED)

    def _homophones_in(self, utterance: Utterance) -> list[_Edit]:
        words = enumerate(utterance.typed)
        return [_Edit(at, at + 1, self._homophones[word]) for at, word in words if word in self._homophones]

    def _edited(self, utterance: Utterance, edits: Sequence[_Edit]) -> Utterance:
        text, tokens = utterance.text, utterance.tokens
        for start, end, new in reversed(edits):
            text = text[: tokens[start].start] + new + text[tokens[end - 1].end :]
        return self._read(text)
