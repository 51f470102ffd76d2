"""One task under way, by name: the face that a conversation sees of the engine.

`next` and the reports alternate. A move stands until something is reported, so asking for it twice never
takes two steps, and a line that changes nothing leaves the question as it was.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from dlgkit.engine import action_selection, transitions
from dlgkit.engine import codes as c
from dlgkit.engine.observations import frame_status
from dlgkit.engine.state import EngineState, copy_state
from dlgkit.engine.structure import CompiledSlot
from dlgkit.engine.turn import stage, take_turn
from dlgkit.hierarchy import saving
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit.hierarchy.decisions import Decision, explain_decision
from dlgkit.hierarchy.moves import Move, MoveKind, Status, UserTurn
from dlgkit.hierarchy.outline import Place
from dlgkit.hierarchy.policy import Policy
from dlgkit_dsl.model.subtasks import Part, Query
from dlgkit_dsl.model.types import ANY, Value
from dlgkit_dsl.values import holds

MOVE_KINDS = {
    **{act: MoveKind(name) for act, name in enumerate(c.ACT_NAMES) if not c.is_silent(act)},
    **{c.GO_AHEAD: MoveKind.GO_AHEAD, c.SAY: MoveKind.SAY, c.QUERY: MoveKind.QUERY},
    **{c.CALL: MoveKind.CALL, c.SUGGEST: MoveKind.SUGGEST, c.STOP: MoveKind.STOP},
    **{
        c.LOOK: MoveKind.LOOK,
        c.SET: MoveKind.SET,
        c.FINISH: MoveKind.FINISH,
        c.HAND_OVER: MoveKind.HAND_OVER,
    },
}


BY_NUMBER = tuple(Status)


def latest_move(task: CompiledTask, state: EngineState) -> Move:
    place = task.outline.places[state.part]
    question = c.is_question(state.act)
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
        self._decisions: list[EngineState] = []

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

    def follow_for_callers(self, policy: Policy) -> None:
        """Decide from now on by this policy's values for callers, if it has any."""
        if policy.for_callers is not None:
            self._state.q_values = policy.for_callers.get(self.task, ())

    def next(self) -> Move:
        """Take silent steps up to the next move. With nothing reported since, it is the same move again."""
        state = self._state
        while not (self._unanswered or state.which):
            index = action_selection.decider(state)
            if index == c.NONE:
                return Move(MoveKind.DONE, self.task)
            self._remember(index)
            act = action_selection.decide(state, state.task.nodes[index])
            if act == c.NONE:
                place = self._compiled.outline.places[index]
                return Move(MoveKind.STUCK, place.subtask.name, place.part)
            self._unanswered = not c.is_silent(act)
        return latest_move(self._compiled, state)

    def _remember(self, index: int) -> None:
        """Keep the state in which this node decides, after those in which its ancestors did."""
        nodes = self._state.task.nodes
        self._decisions = [it for it in self._decisions if it.node < index < nodes[it.node].end]
        self._decisions.append(copy_state(self._state))

    def why(self) -> tuple[Decision, ...]:
        """The decisions behind the last move, root first. Those made before a `restore` are not known."""
        return tuple(explain_decision(self._compiled, state) for state in self._decisions)

    def _edit(self) -> EngineState:
        self._unanswered = False
        return self._state

    def _slot(self, name: str) -> CompiledSlot:
        return self._state.task.slots[self._compiled.outline.slots[name]]

    def status(self, slot: str) -> Status:
        return BY_NUMBER[self._state.status[self._compiled.outline.slots[slot]]]

    def empty_among(self, slots: Iterable[str]) -> list[str]:
        status, numbers = self._state.status, self._compiled.outline.slots
        return [slot for slot in slots if status[numbers[slot]] == c.EMPTY]

    def missing(self, slot: str) -> bool:
        """Whether its frame still has to ask for it."""
        return bool(self.missing_among([slot]))

    def missing_among(self, slots: Iterable[str]) -> list[str]:
        state, numbers = self._state, self._compiled.outline.slots
        transitions.review(state)
        return [slot for slot in slots if frame_status(state, numbers[slot]) == c.EMPTY]

    def take_turn(self, turn: UserTurn) -> None:
        """Apply the edits in the order of the slots, and then the verdict. A locked slot takes no edit."""
        edits = dict.fromkeys(turn.skipped, c.SKIP) | dict.fromkeys(turn.emptied, c.EMPTY) | turn.filled
        numbers = self._compiled.outline.slots
        by_number = {numbers[name]: int(edit) for name, edit in edits.items()}
        state = self._edit()
        for index, edit in by_number.items():
            stage(state, index, edit)
        take_turn(state, int(turn.verdict), turn.failed)

    def locked(self, slot: str) -> bool:
        return bool(self._state.locked[self._compiled.outline.slots[slot]])

    def lock(self, slots: Iterable[str]) -> None:
        """A call has acted on these values, so the user can no longer change them."""
        for slot in slots:
            transitions.lock(self._state, self._slot(slot))

    def unlock(self, slots: Iterable[str]) -> None:
        for slot in slots:
            self._state.locked[self._slot(slot).index] = 0

    def fill(self, slot: str, status: Status) -> None:
        transitions.fill(self._edit(), self._slot(slot), int(status))

    def reweigh(self, slot: str, status: Status) -> None:
        """The same pending value has become more or less sure. That is no change, so it undoes nothing."""
        self._edit().status[self._slot(slot).index] = int(status)

    def empty(self, slot: str) -> None:
        transitions.empty(self._edit(), self._slot(slot))

    def skip(self, slot: str) -> None:
        """Leave an optional slot out of its frame again."""
        transitions.skip(self._edit(), self._slot(slot))

    def judge(self, values: Mapping[str, Value], results: Mapping[str, Mapping[str, Any]]) -> None:
        """Test the conditions on values again."""
        task, state = self._compiled, self._state
        if task.tree.tables:
            state.indifferent[:] = [int(values.get(slot) is ANY) for slot in task.slots]
        if task.facts:
            known = {**task.defaults, **values}
            facts = [int(holds(fact, known, results)) for fact in task.facts]
            if facts != state.facts:
                self._edit().facts[:] = facts

    def applies(self, part: Part) -> bool:
        """Whether the `when`s of a part, and of those above it, now hold."""
        transitions.review(self._state)
        for place in (it for it in self._compiled.outline.places if it.part is part):
            above: Place | None = place
            while above and not self._state.skipped[above.index]:
                above = above.parent
            if above is None:
                return True
        return False

    def found(self, query: Query, rows: int) -> None:
        place = self._compiled.outline.places[self._state.part]
        if place.part != query:
            raise ValueError(f"the last move was not the query `{query.name}`")
        transitions.found(self._edit(), self._state.task.nodes[place.index], rows)

    def blame(self, query: Query, slot: str) -> None:
        """The query has no rows, whether or not it has run yet, and this slot is to be asked again."""
        place = next(it for it in self._compiled.outline.places if it.part == query)
        transitions.blame(self._edit(), self._state.task.nodes[place.index], self._slot(slot))

    def expire(self, table: str) -> None:
        """The table's live rows may have changed, so its query runs again and the chosen row is emptied."""
        if table in self._compiled.outline.tables:
            transitions.expire(self._edit(), self._compiled.outline.tables[table])

    def finish(self) -> None:
        transitions.finish(self._edit())

    def revoke_consent(self) -> None:
        """What the user agreed to is no longer what would be done."""
        transitions.take_back_consent(self._state)
        if self._state.unwinding:  # A go-ahead is open again, so the last move no longer stands.
            self._unanswered = False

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
