"""One task under way, by name: the face that a conversation sees of the engine."""

import enum
from collections.abc import Iterable, Mapping
from typing import Any, Self

from attrs import Factory, define

from dlgkit.engine import codes as c
from dlgkit.engine import stack, transitions
from dlgkit.engine.observations import frame_status
from dlgkit.engine.state import State, copy_state
from dlgkit.engine.structure import Slot
from dlgkit.engine.turn import take_turn
from dlgkit.hierarchy import saving
from dlgkit.hierarchy.assembly import CompiledTask
from dlgkit.hierarchy.moves import Decision, Move, MoveKind
from dlgkit.hierarchy.policy import Policy
from dlgkit.hierarchy.reasons import explain_decision
from dlgkit_dsl.model.subtasks import Query
from dlgkit_dsl.model.types import ANY, Value
from dlgkit_dsl.values import holds

MOVE_KINDS = {
    **{act: MoveKind(name) for act, name in enumerate(c.ACT_NAMES) if not stack.is_silent(act)},
    **{c.GO_AHEAD: MoveKind.GO_AHEAD, c.SAY: MoveKind.SAY, c.QUERY: MoveKind.QUERY},
    **{c.CALL: MoveKind.CALL, c.SUGGEST: MoveKind.SUGGEST, c.STOP: MoveKind.STOP},
}


class Status(enum.IntEnum):
    EMPTY = c.EMPTY
    LOW = c.LOW
    MEDIUM = c.MEDIUM
    HIGH = c.HIGH
    CONFIRMED = c.CONFIRMED


STATUSES = tuple(Status)


class Verdict(enum.IntEnum):
    """What a user's turn says of the latest move."""

    NONE = c.NO_VERDICT
    YES = c.YES
    NO = c.NO
    """A bare no, which does not say what is wrong."""
    VOUCH = c.VOUCH
    """The slots read back are right, but this is not plain enough to stand in for a go-ahead."""
    WITHDRAW = c.WITHDRAW
    """Takes back a bare no."""
    OBJECT = c.OBJECT
    """Takes back a go-ahead already given."""


@define
class UserTurn:
    """All that the engine is told of a turn. A slot that is named twice is filled, or else emptied."""

    filled: dict[str, Status] = Factory(dict)
    emptied: list[str] = Factory(list)
    """To be asked for again, even if optional."""
    skipped: list[str] = Factory(list)
    """Optional slots that leave their frames."""
    verdict: Verdict = Verdict.NONE
    failed: bool = False
    """The turn got nowhere."""


def latest_move(task: CompiledTask, state: State) -> Move:
    place = task.outline.places[state.part]
    question = state.act <= c.GO_AHEAD
    return Move(
        MoveKind.WHICH if state.which else MOVE_KINDS[state.act],
        place.subtask.name,
        place.part,
        task.styles[state.style[place.index]],
        None if state.which or state.asked == c.NONE else task.slots[state.asked],
        tuple([task.slots[slot] for slot in state.read[: state.reading]]) if question else (),
    )


class Run:
    """`next` gives the move to make. The other methods report what came of it, or of a repair."""

    def __init__(self, policy: Policy, task: str) -> None:
        self.task = task
        self._compiled = policy.hierarchy.tasks[task]
        self._state = policy.start(task)
        self._unanswered = False
        self._decisions: list[State] = []

    @property
    def trouble(self) -> int:
        return self._state.trouble

    @trouble.setter
    def trouble(self, turns: int) -> None:
        self._state.trouble = min(turns, c.MAX_TROUBLE)

    @property
    def volunteered(self) -> bool:
        return bool(self._state.volunteered)

    @volunteered.setter
    def volunteered(self, ever: bool) -> None:
        self._state.volunteered = int(ever)

    def next(self) -> Move:
        """Take silent steps up to the next move. With nothing reported since, it is the same move again."""
        state = self._state
        while not (self._unanswered or state.which):
            index = stack.decider(state)
            if index == c.NONE:
                return Move(MoveKind.DONE, self.task)
            self._remember(index)
            act = stack.decide(state, state.task.nodes[index])
            if act == c.NONE:
                place = self._compiled.outline.places[index]
                return Move(MoveKind.STUCK, place.subtask.name, place.part)
            self._unanswered = not stack.is_silent(act)
        return latest_move(self._compiled, state)

    def _remember(self, index: int) -> None:
        nodes = self._state.task.nodes
        while self._decisions and not self._decisions[-1].node < index < nodes[self._decisions[-1].node].end:
            self._decisions.pop()
        self._decisions.append(copy_state(self._state))

    def why(self) -> tuple[Decision, ...]:
        """The decisions behind the last move, root first. Those made before a `restore` are not known."""
        return tuple(explain_decision(self._compiled, state) for state in self._decisions)

    def _edit(self) -> State:
        self._unanswered = False
        return self._state

    def _slot(self, name: str) -> Slot:
        return self._state.task.slots[self._compiled.outline.slots[name]]

    def status(self, slot: str) -> Status:
        return STATUSES[self._state.status[self._compiled.outline.slots[slot]]]

    def missing(self, slot: str) -> bool:
        """Whether its frame still has to ask for it."""
        transitions.review(self._state)
        return frame_status(self._state, self._slot(slot).index) == c.EMPTY

    def take_turn(self, turn: UserTurn) -> None:
        """Apply the edits in the order of the slots, and then the verdict. A locked slot takes no edit."""
        edits = dict.fromkeys(turn.skipped, c.SKIP) | dict.fromkeys(turn.emptied, c.EMPTY) | turn.filled
        by_number = {self._slot(name).index: int(edit) for name, edit in edits.items()}
        state = self._edit()
        for index, edit in by_number.items():
            state.edits[index] = edit
        take_turn(state, int(turn.verdict), turn.failed)

    def locked(self, slot: str) -> bool:
        return bool(self._state.locked[self._slot(slot).index])

    def lock(self, slots: Iterable[str]) -> None:
        """A call has acted on these values, so the user can no longer change them."""
        for slot in slots:
            self._state.locked[self._slot(slot).index] = 1

    def unlock(self, slots: Iterable[str]) -> None:
        for slot in slots:
            self._state.locked[self._slot(slot).index] = 0

    def fill(self, slot: str, status: Status) -> None:
        transitions.fill(self._edit(), self._slot(slot), int(status))

    def empty(self, slot: str) -> None:
        transitions.empty(self._edit(), self._slot(slot))

    def skip(self, slot: str) -> None:
        """Leave an optional slot out of its frame again."""
        transitions.skip(self._edit(), self._slot(slot))

    def agree(self) -> None:
        transitions.agree(self._edit())

    def reject(self) -> None:
        transitions.reject(self._edit())

    def withdraw(self) -> None:
        """The user takes back a bare no."""
        self._edit().which = 0

    def end_turn(self, *, failed: bool, volunteered: bool) -> None:
        transitions.end_turn(self._edit(), failed, volunteered)

    def judge(self, values: Mapping[str, Value], results: Mapping[str, Mapping[str, Any]]) -> None:
        """Test the conditions on values again."""
        task, state = self._compiled, self._state
        if task.task.tables:
            state.indifferent[:] = [int(values.get(slot) is ANY) for slot in task.slots]
        if task.facts:
            known = {**task.defaults, **values}
            facts = [int(holds(fact, known, results)) for fact in task.facts]
            if facts != state.facts:
                self._edit().facts[:] = facts

    def found(self, query: Query, rows: int) -> None:
        place = self._compiled.outline.places[self._state.part]
        if place.part != query:
            raise ValueError(f"the last move was not the query `{query.name}`")
        transitions.found(self._edit(), self._state.task.nodes[place.index], rows)

    def expire(self, table: str) -> None:
        """The table's live rows may have changed, so its query runs again and the chosen row is emptied."""
        if table in self._compiled.outline.tables:
            transitions.expire(self._edit(), self._compiled.outline.tables[table])

    def finish(self) -> None:
        transitions.finish(self._edit())

    def call_failed(self) -> None:
        transitions.call_failed(self._edit())

    def save(self) -> dict[str, Any]:
        return saving.save(self._compiled, self._state) | {"unanswered": self._unanswered}

    @classmethod
    def restore(cls, policy: Policy, saved: Mapping[str, Any]) -> Self:
        with saving.refusing_misfits():
            run = cls(policy, saved["task"])
            unchanged = saving.restore(run._compiled, run._state, saved)
            run._unanswered = unchanged and bool(saved["unanswered"]) and run._state.act in MOVE_KINDS
        return run
