"""From a transcript to the lines that a typist might have sent, for the ordinary pipeline to read.

`tidied` and `unspelled` change only the form. The rest guess at other words, and say how far each guess can
be trusted.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from dlgkit.nlu.free_text import spec_words
from dlgkit.nlu.spoken.sound_alikes import AS_THE_ANSWER, SoundAlikes, Sounds
from dlgkit.nlu.spoken.spelling import COMMON_HOSTS, with_address_closed_up, with_spelled_name
from dlgkit.nlu.understanding import DialogueContext
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import meanings_in
from dlgkit.nlu.words import fold, phrases_in, words_of
from dlgkit_dsl.model.spec import Slot, Spec
from dlgkit_dsl.model.types import Contact, EmailType, ListType, NameType, TextType

GUESSED = 0.75
"""The most that a guess can be worth, which is short of high confidence."""
STRAY_WORD = 0.25
"""The odds on a line, for each word in it that neither the spec nor the language has a use for."""
_MOST_GUESSES = 5
"""In one code. Every combination of them is read."""
_LONGEST_CODE = 40
"""In words, with those around it."""
_HOST_NAMES = {host.partition(".")[0] for host in COMMON_HOSTS}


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
        self._homophones = {
            fold(word): character for word, character in meanings_in(spec.language, "homophones")
        }
        alphabet = {fold(name): name[0].upper() for name in phrases_in(spec.language, "spelling_alphabet")}
        self._characters = self._homophones | alphabet
        self._sounds = Sounds(spec.language)
        self._sound_alikes = lru_cache(maxsize=64)(partial(SoundAlikes, self._sounds))
        self._spec_words = spec_words(spec)

    def tidied(self, transcript: str) -> Utterance:
        """Without "um", unless that is all, and without the quotes and full stop that a recogniser adds."""
        text = self._pause.sub("", transcript).strip() or transcript
        return self._read(text.replace('"', "").removesuffix("."))

    def unspelled(self, transcript: str, asked: Slot | None) -> str:
        """With any name or address that was spelled in answer to the question put back together."""
        match asked and asked.type:
            case EmailType():
                return with_address_closed_up(self.tidied(transcript))
            case NameType() | ListType():
                return with_spelled_name(self.tidied(transcript), self._sounds)
        return transcript

    def plausibility(self, line: str, asked: Slot | None) -> float:
        """Up to 1, by what the recogniser cannot know: here "ten pence" is likelier than "ten pets"."""
        if asked and isinstance(asked.type, EmailType):
            return STRAY_WORD if _HOST_NAMES.isdisjoint(words_of(line)) else 1.0
        if asked and (isinstance(asked.type, Contact | TextType) or asked.secret):
            return 1.0  # Any word may belong in these.
        utterance = self._read(line)
        words = (utterance.typed[at] for at in utterance.unexplained(utterance.span, utterance.figures))
        strays = [
            word for word in words if not (word in self._spec_words or utterance.lexicon.is_known(word))
        ]
        return STRAY_WORD ** len(strays)

    def with_pause_after_no(self, utterance: Utterance) -> Utterance | None:
        """A recogniser may drop the comma of "no, Friday"."""
        no = utterance.act_at.get(0)
        if no and no.among("no") and utterance.joined(no.end):
            return self._edited(utterance, [_Edit(0, no.end, f"{utterance.source(0, no.end)},")])
        return None

    def telling_words(self, utterance: Utterance, context: DialogueContext) -> list[int]:
        """The positions of those that would be the answer: "leak" in "a ticket to leak station, please"."""
        asked = [self._spec.slots[name] for name in context.asking]
        cues = {word for slot in asked for cue in (slot.label, *slot.cues) for word in words_of(cue)}
        echoed = {word for slot in asked for ask in slot.asks[:1] for word in words_of(ask.fixed_text)}

        words = utterance.typed
        telling = [at for at in utterance.unexplained(utterance.span) if words[at] not in cues]
        telling = [at for at in telling if words[at] not in echoed] or telling
        after_cue = [at for at in telling if at > 0 and words[at - 1] in cues]
        return [at for at in telling if at >= max(after_cue, default=0)]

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
        if not utterance.figures or len(utterance) > _LONGEST_CODE:
            return
        guesses = ((at, self._character_for(utterance, at)) for at in utterance.span)
        edits = [_Edit(at, at + 1, character) for at, character in guesses if character][-_MOST_GUESSES:]
        for count in range(1, len(edits) + 1):
            for chosen in itertools.combinations(edits, count):
                yield Line(self._edited(utterance, chosen), GUESSED)

    def _character_for(self, utterance: Utterance, position: int) -> str | None:
        """The one whose name the word is, or sounds like: "tangle" is a T, and "said" a Z."""
        word = utterance.typed[position]
        if word in self._homophones:
            return self._homophones[word]
        if word == "o":
            return "0"
        is_read = len(word) == 1 or position in utterance.figures or word in self._characters
        if is_read or utterance.small[position] or position in utterance.act_at:
            return None
        return self._characters.get(self._sounds.closest(word, self._characters, AS_THE_ANSWER) or "")

    def with_numbers(self, utterance: Utterance, context: DialogueContext) -> Iterator[Line]:
        """Where the word stands as a number would, and little else is said: "for", "a table for to"."""
        if utterance.starts("questions", 0):
            return
        others = set(self.telling_words(utterance, context)) - utterance.figures
        for edit in reversed(self._homophones_in(utterance)[-_MOST_GUESSES:]):
            after = edit.end
            # "For, please" and "for of us" are numbers, but "for my mother" is not.
            rounds_off = utterance.starts("bare_yes", after) or utterance.starts("relatives", after)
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
