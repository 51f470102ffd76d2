"""Logs, boiled down: each answer, what later became of each value in it, and each yes and no."""

from collections import Counter
from collections.abc import Iterable

from attrs import Factory, define, evolve, frozen

from dlgkit.analysis.log_reading import Exchange
from dlgkit_dsl.model.spec import Spec

MOST_OTHERS = 12
"""An answer with more empty slots than this beside the one asked could have come about in too many ways."""


@frozen(order=True)
class Fate:
    """What became of one value that was heard."""

    status: int
    may_be_right: bool = True
    may_be_wrong: bool = True
    slipped: tuple[str, ...] = ()
    """The style of each echo that passed it."""
    caught: tuple[tuple[str, int], ...] = ()
    """The style of the echo at which the user objected, and how many of its values were wrong."""
    denied: tuple[str, ...] = ()
    """The style in which it was read back alone and got a bare no, which may have been a misheard yes."""


@frozen
class SlotAnswer:
    style: str
    others: int
    """The other slots that could have been given."""
    asked: Fate | None
    added: tuple[Fate, ...]


@frozen
class Objection:
    style: str
    wrong: int
    corrected: bool


@define
class Evidence:
    answers: Counter[SlotAnswer] = Factory(Counter)
    objections: Counter[Objection] = Factory(Counter)
    corrections: Counter[tuple[str, Fate]] = Factory(Counter)
    """The values given in place of wrong ones, each with the style at work."""
    yeses: int = 0
    noes: int = 0
    unheard: int = 0
    """With those two, the replies to a yes/no question that gave no value."""
    withdrawn: int = 0
    """The noes after which the user had nothing to change."""


def gather(spec: Spec, conversations: Iterable[Iterable[Exchange]]) -> Evidence:
    evidence = Evidence()
    for exchanges in conversations:
        reader = Hindsight(spec, evidence)
        for exchange in exchanges:
            reader.read(exchange)
        reader.finish()
    return evidence


class Hindsight:
    """Reads one conversation. A value is known by its place in `_fates`, which later turns revise."""

    def __init__(self, spec: Spec, evidence: Evidence) -> None:
        self._spec, self._evidence = spec, evidence
        self._corrections: list[tuple[str, int]] = []
        self._fates: list[Fate] = []
        self._held: dict[str, int] = {}
        self._answers: list[tuple[str, int, int | None, list[int]]] = []
        self._objections: list[tuple[str, list[int], bool]] = []
        self._style = "plain"
        self._refused: Exchange | None = None
        """The read-back whose no has yet to be explained."""

    def read(self, turn: Exchange) -> None:
        for slot in turn.empty:
            self._held.pop(slot, None)
        self._style = (turn.asking and turn.style) or self._style
        refused, self._refused = self._refused, None
        objects = self._objects(turn)
        self._count_yes_or_no(turn)
        if objects:
            self._note_objection(turn)
        elif refused and turn.asks_what_to_change:
            if turn.answer is False and not (turn.filled or turn.rejected):
                self._evidence.withdrawn += 1
                self._objections.pop()
            else:
                self._blame(refused, turn)
        elif turn.answer or turn.asking in turn.filled:
            self._pass(turn)
        self._check_search(turn)
        corrected = (*turn.reading, *turn.searched, *(refused.reading if refused else ()))
        for slot, status in turn.filled.items():
            self._held[slot] = len(self._fates)
            self._fates.append(Fate(status))
            if slot in corrected:
                self._corrections.append((self._style, self._held[slot]))
        if not objects and turn.filled.keys().isdisjoint(turn.searched):
            self._note_answer(turn)

    def _count_yes_or_no(self, turn: Exchange) -> None:
        if turn.reading and not (turn.asking or turn.filled or turn.rejected):
            self._evidence.unheard += turn.failed
            self._evidence.yeses += turn.answer is True and not turn.failed
            self._evidence.noes += turn.answer is False and not turn.failed

    def _note_objection(self, turn: Exchange) -> None:
        read = [self._held[slot] for slot in turn.reading if slot in self._held]
        if len(turn.reading) == len(read) == 1 and not (turn.asking or turn.filled or turn.rejected):
            self._revise(turn.reading[0], may_be_wrong=True, denied=(self._style,))
            return
        self._objections.append((self._style, read, any(slot in turn.filled for slot in turn.reading)))
        self._blame(turn, turn)

    def _check_search(self, turn: Exchange) -> None:
        """An offer says what was searched for, so the user either corrects that or takes a row."""
        for slot in self._held.keys() & turn.searched:
            if slot in turn.filled or slot in turn.rejected:
                self._revise(slot, may_be_right=False, may_be_wrong=True)
            elif turn.asking in turn.filled:
                self._revise(slot, may_be_wrong=False)

    def _objects(self, turn: Exchange) -> bool:
        disputes = any(slot in turn.filled or slot in turn.rejected for slot in turn.reading)
        return disputes or (bool(turn.reading) and turn.answer is False and turn.asking not in turn.filled)

    def _blame(self, read_back: Exchange, turn: Exchange) -> None:
        """What the user changes was wrong, and the rest of what was read back was right."""
        read = read_back.reading
        wrong = [slot for slot in read if slot in turn.filled or slot in turn.rejected or len(read) == 1]
        if not wrong:
            self._refused = read_back
            return
        caught = ((self._style, len(wrong)),) if read_back.asking else ()
        for slot in self._held.keys() & read:
            if slot in wrong:
                self._revise(slot, may_be_right=False, may_be_wrong=True, caught=caught)
            else:
                self._revise(slot, may_be_wrong=False)
        for slot in wrong:
            self._held.pop(slot, None)

    def _pass(self, turn: Exchange) -> None:
        for slot in self._held.keys() & turn.reading:
            if turn.asking:
                self._revise(slot, slipped=(*self._fates[self._held[slot]].slipped, self._style))
            else:
                self._revise(slot, may_be_wrong=False)

    def _revise(self, slot: str, **changes: object) -> None:
        place = self._held[slot]
        self._fates[place] = evolve(self._fates[place], **changes)  # type: ignore[arg-type]

    def _note_answer(self, turn: Exchange) -> None:
        """A digression is no answer, and neither is what the simulated user never garbles."""
        slots = self._spec.slots
        asked = slots.get(turn.asking or "")
        if not (asked and turn.style) or asked.secret or asked.type.yes_no:
            return
        others = [it for it in turn.empty if it != asked.name and it in slots and not slots[it].secret]
        given = {slot: self._held[slot] for slot in (asked.name, *others) if slot in turn.filled}
        tried_to_answer = given or turn.failed or (turn.reading and turn.answer)
        if tried_to_answer and len(others) <= MOST_OTHERS:
            self._answers.append((turn.style, len(others), given.pop(asked.name, None), list(given.values())))

    def finish(self) -> None:
        evidence, fates = self._evidence, self._fates
        evidence.corrections.update((style, fates[place]) for style, place in self._corrections)
        for style, others, asked, added in self._answers:
            fate_of_asked = None if asked is None else fates[asked]
            fates_of_added = tuple(sorted(fates[it] for it in added))
            evidence.answers[SlotAnswer(style, others, fate_of_asked, fates_of_added)] += 1
        for style, read, corrected in self._objections:
            wrong = sum(not fates[it].may_be_right for it in read)
            evidence.objections[Objection(style, max(wrong, 1), corrected)] += 1
