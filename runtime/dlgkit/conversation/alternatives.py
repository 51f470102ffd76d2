"""Understanding one of a recogniser's alternatives.

It is read as a typed line, on a copy of the turn, so secrets and devices keep their one set of rules. Other
words are guessed at only where that makes more of it: never in a secret or in free text, and never as a yes.
"""

import copy
from collections.abc import Callable
from typing import NamedTuple

from attrs import evolve

from dlgkit.conversation.state import Turn
from dlgkit.nlu.parse_state import HIGH
from dlgkit.nlu.spoken.transcripts import Line
from dlgkit.nlu.understanding import DialogueContext, Understanding
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.types import EmailType, PatternType, PhoneType

AsTyped = Callable[[Turn, str], Understanding]
"""It leaves the line, and any request to devices, on the turn."""


class Reading(NamedTuple):
    """One alternative, as understood."""

    turn: Turn
    """A copy of the real one, with what was heard."""
    probability: float
    trust: dict[str, float]
    """For each value, how surely the words give it."""
    mended: bool = False

    @property
    def heard(self) -> Understanding:
        return self.turn.heard

    @property
    def meaning(self) -> tuple[Understanding, object]:
        request = self.turn.request
        return evolve(self.heard, confidence={}), request.meaning if request else None

    @property
    def is_empty(self) -> bool:
        return self.meaning == (Understanding(), None) and not self.turn.withheld


class Listener:
    def __init__(self, turn: Turn, context: DialogueContext, as_typed: AsTyped) -> None:
        self._turn, self._context, self._as_typed = turn, context, as_typed
        self._transcripts = turn.resources.transcripts
        question, slots = turn.state.question, turn.resources.spec.slots
        self._asked = slots[question.asking] if question.asking else None
        self._hints = turn.resources.nlg.hints

    def read(self, transcript: str, probability: float) -> Reading:
        utterance = self._transcripts.tidied(transcript)
        plain = self._reading(Line(utterance), probability)
        if plain.turn.withheld or (self._asked and (self._asked.secret or self._asked.type.free_text)):
            return plain
        if paused := self._as_correction(utterance, plain):
            utterance, plain = paused, self._reading(Line(paused), probability)
        return self._by_sound(utterance, plain) or self._by_homophone(utterance, plain) or plain

    def _as_correction(self, utterance: Utterance, plain: Reading) -> Utterance | None:
        """Nobody turns down a value that the bot does not have: "no Friday" corrects the day that it read."""
        reading, rejected = self._context.reading, plain.heard.rejected
        for slot in rejected.keys() & reading.keys():
            if not isinstance(reading[slot], list) and reading[slot] not in rejected[slot]:
                return self._transcripts.with_pause_after_no(utterance)
        return None

    def _by_sound(self, utterance: Utterance, plain: Reading) -> Reading | None:
        if plain.turn.request and plain.turn.request.is_clear:
            return None
        expected = self._hints.expected(self._turn.state.question, self._context.slots, self._turn.now)
        line = self._transcripts.with_sound_alikes(utterance, expected, self._suspects(utterance, plain))
        if line is None:
            return None
        mended = self._reading(line, plain.probability, plain)
        gains_nothing = mended.meaning == plain.meaning and line.trust < 1
        return None if mended.is_empty or gains_nothing else mended

    def _suspects(self, utterance: Utterance, plain: Reading) -> list[list[int]]:
        """The positions of words that stand where a value, an item or a device should, and are none."""
        suspects = []
        if self._is_unanswered(plain):
            suspects.append(self._transcripts.telling_words(utterance, self._context))
        for unknown in plain.heard.order.unknown if plain.heard.order else ():
            suspects.append([at for at, word in enumerate(utterance.typed) if word in words_of(unknown)])
        if (request := plain.turn.request) and request.parse:
            suspects += [list(range(span.start, span.end)) for span in request.parse.spans if not span.senses]
        return suspects

    def _by_homophone(self, utterance: Utterance, plain: Reading) -> Reading | None:
        if not (self._is_unanswered(plain) and (self._asked or self._context.options)):
            return None
        if self._asked and isinstance(self._asked.type, PatternType | PhoneType):
            lines = self._transcripts.with_characters(utterance)
        else:
            lines = self._transcripts.with_numbers(utterance, self._context)
        readings = (self._reading(line, plain.probability, plain) for line in lines)
        return next((each for each in readings if not self._is_unanswered(each)), None)

    def _is_unanswered(self, reading: Reading) -> bool:
        """A yes or no that nobody asked for answers nothing, and may be a name: "Right" for Wright."""
        heard, request = reading.meaning
        context = self._context
        takes_answer = context.yes_no or (heard.answer is False and (context.reading or context.offered))
        answers = (heard.answer is not None and takes_answer) or heard.picked is not None
        starts_task = heard.tasks and not heard.guessed
        asks = heard.command or heard.named or heard.question or request or starts_task
        return not (answers or asks or heard.values or heard.rejected or heard.ambiguities or heard.order)

    def _reading(self, line: Line, probability: float, unmended: Reading | None = None) -> Reading:
        turn = copy.copy(self._turn)
        heard = turn.heard = self._with_small_addresses(self._as_typed(turn, line.utterance.text))
        trust = {slot: min(heard.confidence.get(slot, 1.0) / HIGH, line.trust) for slot in heard.values}
        if unmended:
            for slot, value in heard.values.items():
                if unmended.heard.values.get(slot) == value:
                    trust[slot] = max(trust[slot], unmended.trust[slot])
            if heard.answer and not unmended.heard.answer:
                turn.heard = evolve(heard, answer=None)
        return Reading(turn, probability, trust, mended=line.trust < 1)

    def _with_small_addresses(self, heard: Understanding) -> Understanding:
        """An email address has no case in speech. The recogniser's capital only began a sentence."""
        values, slots = dict(heard.values), self._turn.resources.spec.slots
        for slot, value in heard.values.items():
            if isinstance(slots[slot].type, EmailType) and isinstance(value, str):
                values[slot] = value.lower()
        return evolve(heard, values=values)
