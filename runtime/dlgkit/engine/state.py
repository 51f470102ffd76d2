"""All that changes in a dialogue: a few integers, and flat lists of them by slot and by node.

It holds no value and no word, so it is cheap to copy and to compare. A new field must be named in one of the
tuples below, or the verifier will not tell states apart by it, and be reset in `restart`.
"""

from collections.abc import Sequence
from operator import attrgetter

from attrs import define

from dlgkit.engine.codes import EMPTY, NONE, PENDING, STALE
from dlgkit.engine.structure import TaskTree

BY_SLOT = ("status", "said", "wanted", "awaiting_confirmation", "indifferent", "locked", "read")
BY_NODE = ("done", "skipped", "focus", "style", "retries", "presented", "failed")
LISTS = (*BY_SLOT, *BY_NODE, "results", "facts")
"""They stand together in the class, straight after its settings, which lets the verifier copy it fast."""
FLAGS = ("trouble", "volunteered", "unwinding", "reading", "act", "which", "voided", "affirmed")
NODE_NUMBERS = ("node", "part", "consent")
NUMBERS = (*FLAGS, *NODE_NUMBERS, "asked")


@define
class EngineState:
    task: TaskTree
    q_values: Sequence[float]
    """The policy's tables, end to end. Empty if there is only the fallback."""
    may_err: bool
    """As in the paper, the policy chooses among illegal actions too."""
    pinned: int
    """The one style to use, with no switching; or NONE."""

    status: list[int]
    said: list[int]
    """Whether the user has given the slot, which brings an optional one into its frame."""
    wanted: list[int]
    """Whether the slot counts towards its frame's goal."""
    awaiting_confirmation: list[int]
    """Whether the slot was just read back, and has not changed since."""
    indifferent: list[int]
    """Whether the user does not mind, so that asking again would widen no query."""
    locked: list[int]
    """Whether a call has acted on the value, so that the user cannot change it."""
    read: list[int]
    """The slots last read back are the first `reading` of these."""

    done: list[int]
    skipped: list[int]
    focus: list[int]
    style: list[int]
    """The member of each competing group that is at work."""
    retries: list[int]
    presented: list[int]
    failed: list[int]

    results: list[int]
    facts: list[int]
    """One bit for each condition on values."""

    # Scratch space, which carries nothing from one step to the next.
    edits: list[int]
    """What the turn about to be taken does to each slot; NONE if nothing."""
    counts: list[int]
    menu: list[int]
    stack: list[float]
    registers: list[float]
    options: int = 0
    edits_start: int = 0
    edits_end: int = 0
    """The staged edits lie in this range, so that a turn costs no more in a larger task."""
    touched_start: int = 0
    touched_end: int = 0
    """Likewise the slots that have changed since the simulator last cleared the range."""

    node: int = 0
    """The top of the stack; the rest of it is that node's ancestors."""
    unwinding: int = 0
    """Whether an edit has undone earlier work, so that the root must decide again."""
    trouble: int = 0
    volunteered: int = 0

    # The latest move.
    act: int = NONE
    part: int = NONE
    asked: int = NONE
    reading: int = 0
    which: int = 0
    voided: int = 0
    """Whether a value has changed since it was made."""

    consent: int = NONE
    """The go-ahead whose yes still stands."""
    affirmed: int = 0
    """Whether the last answer was a yes to the slots in `read`."""


def new_state(task: TaskTree, q_values: Sequence[float], may_err: bool, pinned: int) -> EngineState:
    lists = {name: [0] * len(task.slots) for name in BY_SLOT}
    lists |= {name: [0] * len(task.nodes) for name in BY_NODE}
    state = EngineState(
        task,
        q_values,
        may_err,
        pinned,
        results=[STALE] * task.tables,
        facts=[0] * task.facts,
        edits=[NONE] * len(task.slots),
        counts=[0] * (PENDING + 1),
        menu=[0] * task.scratch,
        stack=[0.0] * task.scratch,
        registers=[0.0] * task.scratch,
        **lists,  # type: ignore[arg-type]
    )
    restart(state)
    return state


def restart(state: EngineState) -> None:
    for slot in state.task.slots:
        index = slot.index
        state.status[index] = EMPTY
        state.said[index] = state.awaiting_confirmation[index] = state.indifferent[index] = 0
        state.locked[index] = 0
        state.wanted[index] = not slot.optional and len(slot.when) == 0
    for node in state.task.nodes:
        index = node.index
        state.done[index] = state.skipped[index] = state.focus[index] = 0
        state.retries[index] = state.presented[index] = state.failed[index] = 0
        state.style[index] = node.styles[0]
    for table in range(state.task.tables):
        state.results[table] = STALE
    state.node = state.unwinding = state.trouble = state.volunteered = 0
    state.reading = state.which = state.voided = state.affirmed = 0
    state.act = state.part = state.asked = state.consent = NONE


def copy_state(state: EngineState) -> EngineState:
    """A state that can go its own way. It shares its scratch space, so keep both in one thread."""
    task, q_values, may_err, pinned, *fields = _all_fields(state)
    lists = map(list.copy, fields[: len(LISTS)])
    return EngineState(task, q_values, may_err, pinned, *lists, *fields[len(LISTS) :])  # type: ignore[arg-type]


def fingerprint(state: EngineState) -> tuple[object, ...]:
    """Equal for two states of one task only if they will behave alike."""
    lists = [tuple(getattr(state, name)) for name in LISTS if name != "read"]
    return (*lists, tuple(state.read[: state.reading]), *[getattr(state, name) for name in NUMBERS])


_all_fields = attrgetter(*EngineState.__match_args__)
