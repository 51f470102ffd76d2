"""From a recogniser's alternatives to one `Understanding`.

Each alternative is understood by itself, and then they vote with their probabilities.

- Alternatives that mean nothing abstain, but their probability is doubt, as is any that the list leaves out.
- Of those that give values, one counts for less for each ambiguity, and each word that the bot does not know.
- The likeliest meaning leads. It gives all but the values, which are voted on slot by slot.
- A value's confidence is its share of the vote. One that was only guessed from its sound is never high.
- A yes is plain only if it is all but certain, and the question was heard out. `consent` refuses any other.
- A secret is never mended, and only a majority gives it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from attrs import evolve

from dlgkit.conversation.alternatives import AsTyped, Listener, Reading
from dlgkit.conversation.beliefs import HIGH_FROM, Belief, weight_of
from dlgkit.conversation.speech import Speech
from dlgkit.conversation.state import Turn
from dlgkit.nlg.acts import GoAhead, Notice, Pick, ReadBack
from dlgkit.nlu.understanding import Command, DialogueContext, Understanding
from dlgkit_dsl.model.types import Value

T = TypeVar("T")

MAJORITY = 0.5
WORTH_A_QUESTION = 0.01
"""A value for the slot that was asked for is taken from this share, since a faint one is checked anyway."""
WORTH_ACTING_ON = 0.25
"""The share that anything else needs."""
MOST_DISSENT = 0.1
"""The share of "no" that a plain yes can bear."""
UNCLEAR = 0.25
"""The odds on an alternative that would have to be asked about, such as one with two values for a slot."""

_DRASTIC = (Command.CANCEL, Command.RESTART, Command.GOODBYE)
NOTHING = Understanding()


def understand(turn: Turn, speech: Speech, context: DialogueContext, as_typed: AsTyped) -> Understanding:
    """Like `as_typed`, it leaves the line and any request to devices on the turn."""
    if speech.keys:
        return _keyed(turn, speech.keys, as_typed)
    if speech.is_silence:
        return NOTHING

    readings = _read(turn, speech, Listener(turn, context, as_typed))
    # If any of them may hold a secret out of turn, so may the others, in words that were not noticed.
    readings = [each for each in readings if each.turn.withheld] or readings
    agreeing = _with_likeliest_meaning(readings, turn.state.question.asking)
    if not agreeing:
        as_typed(turn, "")
        turn.line, turn.meta_talk = readings[0].turn.line, readings[0].turn.meta_talk
        return NOTHING

    lead = agreeing[0]
    turn.line, turn.meta_talk = lead.turn.line, lead.turn.meta_talk
    turn.withheld, turn.request = lead.turn.withheld, lead.turn.request
    if turn.request and sum(each.probability for each in agreeing if not each.mended) < HIGH_FROM:
        turn.request = turn.request.in_doubt()

    heard = _with_voted_values(turn, lead.heard, readings)
    heard = _with_voted_answer(turn, heard, readings, interrupted=speech.interrupted)
    return _with_voted_requests(turn, heard, readings)


def _keyed(turn: Turn, keys: str, as_typed: AsTyped) -> Understanding:
    """Keys answer only the question: a "1" at "Current or savings?" does not change the sum to pay."""
    decimal_mark = turn.resources.spec.language.phrases["decimal_mark"]
    heard = as_typed(turn, keys.replace("#", " ").replace("*", decimal_mark).strip())
    question = turn.state.question
    if not (question.asking or question.wants_yes_or_no):
        return heard
    reads_one = isinstance(question, ReadBack) and len(question.reading) == 1
    in_question = set(question.reading) if reads_one else {question.asking}
    return heard if {*heard.values, *heard.invalid} <= in_question else NOTHING


def _read(turn: Turn, speech: Speech, listener: Listener) -> list[Reading]:
    transcripts = turn.resources.transcripts
    asked = turn.resources.spec.slots.get(turn.state.question.asking or "")
    # Some recognisers score each alternative by itself, so that the sum is over 1.
    total = max(sum(probability for _, probability in speech.alternatives), 1.0)
    readings = [
        listener.read(transcripts.unspelled(text, asked), probability / total)
        for text, probability in speech.alternatives
    ]

    def plausibility(reading: Reading) -> float:
        clarity = UNCLEAR ** len(reading.heard.ambiguities)
        return clarity * transcripts.plausibility(reading.turn.line or "", asked)

    return _favouring(readings, plausibility)


def _favouring(readings: list[Reading], plausibility: Callable[[Reading], float]) -> list[Reading]:
    """Those that give values share out their probability afresh. So no yes or command gains by it."""
    rivals = {place: each for place, each in enumerate(readings) if each.heard.values}
    if len(rivals) < 2:
        return readings
    weights = {place: each.probability * plausibility(each) for place, each in rivals.items()}
    scale = sum(each.probability for each in rivals.values()) / (sum(weights.values()) or 1.0)
    return [
        each._replace(probability=weights[place] * scale) if place in weights else each
        for place, each in enumerate(readings)
    ]


def _with_likeliest_meaning(readings: Sequence[Reading], asked: str | None) -> list[Reading]:
    """Where few mean anything, only an answer to the question counts."""
    meaningful = [each for each in readings if not each.is_empty]
    if sum(each.probability for each in meaningful) < WORTH_ACTING_ON:
        meaningful = [each for each in meaningful if asked in each.heard.values or each.turn.withheld]
    if not meaningful:
        return []
    votes = ((each.meaning, each.probability * min(each.trust.values(), default=1.0)) for each in meaningful)
    meaning, _ = _winner(votes)
    return [each for each in meaningful if each.meaning == meaning]


def _winner(votes: Iterable[tuple[T, float]]) -> tuple[T, float]:
    """With its total. Values may be lists and rows, which have no hash."""
    votes = list(votes)
    totals = [(choice, sum(weight for other, weight in votes if other == choice)) for choice, _ in votes]
    return max(totals, key=lambda total: total[1])


def _share(readings: Iterable[Reading], agrees: Callable[[Understanding], object]) -> float:
    return sum(each.probability for each in readings if agrees(each.heard))


def _with_voted_values(turn: Turn, lead: Understanding, readings: Sequence[Reading]) -> Understanding:
    values: dict[str, Value] = {}
    confidence: dict[str, float] = {}
    rivals: dict[str, Belief] = {}
    for slot in dict.fromkeys(slot for each in readings for slot in each.heard.values):
        votes = _votes_for(slot, lead, readings)
        if not votes:
            continue
        winner, share = _winner((_comparable(value), weight) for value, weight in votes)
        if turn.resources.spec.slots[slot].secret:
            share = float(share >= MAJORITY)
        if share >= _share_needed(slot, lead, turn.state.question.asking):
            values[slot] = next(value for value, _ in votes if _comparable(value) == winner)
            confidence[slot] = min(share, 1.0)
            if others := [(value, weight) for value, weight in votes if _comparable(value) != winner]:
                rivals[slot] = others
    # A yes that came with a value is no plain one, even if the value was too faint to take.
    lost = bool(lead.answer and lead.values.keys() - values.keys())
    return evolve(lead, values=values, confidence=confidence, rivals=rivals, hedged=lead.hedged or lost)


def _votes_for(slot: str, lead: Understanding, readings: Sequence[Reading]) -> Belief:
    giving = [each for each in readings if slot in each.heard.values]
    if slot not in lead.values:  # Not from words that the lead took for another slot's value.
        giving = [each for each in giving if each.heard.values.keys() >= lead.values.keys()]
    as_written = [(each.heard.values[slot], each.probability) for each in giving if not each.mended]

    def weight(reading: Reading) -> float:
        """A guess is surer if it only backs what others have as written: "Darby" beside "Derby"."""
        backs = reading.mended and weight_of(as_written, reading.heard.values[slot]) >= WORTH_ACTING_ON
        return reading.probability * (math.sqrt(reading.trust[slot]) if backs else reading.trust[slot])

    return [(each.heard.values[slot], weight(each)) for each in giving]


def _share_needed(slot: str, lead: Understanding, asked: str | None) -> float:
    if slot == asked and slot in lead.values:
        return WORTH_A_QUESTION
    return WORTH_ACTING_ON if lead.values or lead.invalid else MAJORITY


def _comparable(value: Value) -> Value:
    return value.casefold().replace(",", "") if isinstance(value, str) else value


def _with_voted_answer(
    turn: Turn, heard: Understanding, readings: Sequence[Reading], *, interrupted: bool
) -> Understanding:
    if heard.answer is None:
        return heard
    question = turn.state.question
    is_go_ahead = heard.answer and isinstance(question, GoAhead)
    share = _share(readings, lambda each: each.answer is heard.answer)
    if share < (WORTH_ACTING_ON if is_go_ahead else MAJORITY):
        return evolve(heard, answer=None, hedged=False)
    # The yes to a read-back may stand in for a go-ahead. Hedged, it only confirms the values.
    if not (is_go_ahead or (heard.answer and question.reading)):
        return heard

    def is_plain_yes(other: Understanding) -> bool:
        return bool(other.answer) and not (other.hedged or other.rejected) and other.values == heard.values

    dissent = _share(readings, lambda each: each.answer is False or each.command in _DRASTIC)
    if interrupted and is_go_ahead:
        turn.say(Notice("hear_me_out"))
    is_sure = _share(readings, is_plain_yes) >= HIGH_FROM and dissent <= MOST_DISSENT and not interrupted
    return heard if is_sure else evolve(heard, hedged=True)


def _with_voted_requests(turn: Turn, heard: Understanding, readings: Sequence[Reading]) -> Understanding:
    """A command, a task or a pick is not read back, so a faint one is dropped or asked about."""
    lead, question = heard, turn.state.question
    needed = MAJORITY if lead.command in _DRASTIC else WORTH_ACTING_ON
    if _share(readings, lambda each: each.command is lead.command) < needed:
        heard = evolve(heard, command=None)
    if lead.tasks and (share := _share(readings, lambda each: each.tasks == lead.tasks)) < HIGH_FROM:
        heard = evolve(heard, guessed=True, doubtful=heard.doubtful or share < MAJORITY)
    if _share(readings, lambda each: each.order == lead.order) < WORTH_ACTING_ON:
        heard = evolve(heard, order=None)
    if lead.picked is not None and isinstance(question, Pick):
        # Nobody heard the numbers, so "the first" of a later page is the first that was said.
        place = lead.picked + (question.start if lead.picked < len(question.options) else 0)
        is_sure = _share(readings, lambda each: each.picked == lead.picked) >= HIGH_FROM
        heard = evolve(heard, picked=place if is_sure else None)
    return heard
