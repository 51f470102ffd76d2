"""What logged conversations show of their users: each answer, and what later became of each value in it."""

from collections import Counter
from collections.abc import Iterable

from attrs import Factory, define, evolve, frozen

from dlgkit.conversation.logs import Exchange
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import YesNoType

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


@frozen
class Answer:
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
    answers: Counter[Answer] = Factory(Counter)
    objections: Counter[Objection] = Factory(Counter)


def gather(spec: Spec, conversations: Iterable[Iterable[Exchange]]) -> Evidence:
    evidence = Evidence()
    for exchanges in conversations:
        reader = Hindsight(spec)
        for exchange in exchanges:
            reader.read(exchange)
        reader.add_to(evidence)
    return evidence


class Hindsight:
    """Reads one conversation. A value is known by its place in `_fates`, which later turns revise."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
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
        if objects:
            read = [self._held[slot] for slot in turn.reading if slot in self._held]
            self._objections.append((self._style, read, any(slot in turn.filled for slot in turn.reading)))
            self._blame(turn, turn)
        elif refused and turn.asks_what_to_change:
            self._blame(refused, turn)
        elif turn.answer or turn.asking in turn.filled:
            self._pass(turn)
        for slot, status in turn.filled.items():
            self._held[slot] = len(self._fates)
            self._fates.append(Fate(status))
        if not objects:
            self._note_answer(turn)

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
            changes = {"may_be_right": False, "may_be_wrong": True, "caught": caught} if slot in wrong else {}
            self._revise(slot, **(changes or {"may_be_wrong": False}))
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
        if not (asked and turn.style) or asked.secret or isinstance(asked.type, YesNoType):
            return
        others = [it for it in turn.empty if it != asked.name and it in slots and not slots[it].secret]
        given = {slot: self._held[slot] for slot in (asked.name, *others) if slot in turn.filled}
        if (given or turn.failed or (turn.reading and turn.answer)) and len(others) <= MOST_OTHERS:
            self._answers.append((turn.style, len(others), given.pop(asked.name, None), list(given.values())))

    def add_to(self, evidence: Evidence) -> None:
        fates = self._fates
        evidence.answers.update(
            Answer(
                style,
                others,
                None if asked is None else fates[asked],
                tuple(sorted(fates[it] for it in added)),
            )
            for style, others, asked, added in self._answers
        )
        evidence.objections.update(
            Objection(style, sum(not fates[it].may_be_right for it in read) or 1, corrected)
            for style, read, corrected in self._objections
        )
