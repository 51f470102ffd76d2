"""A dialogue's state as JSON, by name, so that it outlives edits to the spec that leave it meaningful.

What is saved by number is used only if the task's layout is unchanged. Otherwise the values are kept, consent
is not, and the root decides again. Each number is checked on the way in, since the engine checks none.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from dlgkit.engine import codes as c
from dlgkit.engine import transitions
from dlgkit.engine.state import EngineState
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit.hierarchy.policy import PolicyError

BIT = range(2)


def save(task: CompiledTask, state: EngineState) -> dict[str, Any]:
    """Slots and parts that nothing has happened to are left out."""
    places, slots = task.outline.places, task.slots
    by_slot = zip(
        slots, state.status, state.said, state.awaiting_confirmation, state.indifferent, strict=True
    )
    foci = [focus * (place.kind == c.FRAME) for place, focus in zip(places, state.focus, strict=True)]
    by_part = zip(places, state.done, foci, state.retries, state.presented, state.failed, strict=True)
    return {
        "task": task.name,
        "layout": task.layout,
        "slots": {name: [*map(int, row)] for name, *row in by_slot if any(row)},
        "locked": [name for name, locked in zip(slots, state.locked, strict=True) if locked],
        "parts": {place.path: [place.kind, *map(int, row)] for place, *row in by_part if any(row)},
        "results": dict(zip(task.outline.tables, state.results, strict=True)),
        "history": [state.trouble, state.volunteered],
        "move": [state.act, state.which, state.voided, int(state.affirmed)],
        "part": None if state.part == c.NONE else places[state.part].path,
        "asked": None if state.asked == c.NONE else slots[state.asked],
        "read": [slots[slot] for slot in state.read[: state.reading]],
        # The rest is by number, and is dropped if the layout has changed.
        "stack": [state.node, state.consent, int(state.unwinding), state.style[state.node]],
        "facts": state.facts.copy(),
        "wanted": [slot.index for slot in state.task.conditional_slots if state.wanted[slot.index]],
        "skipped": [node.index for node in state.task.conditional_nodes if state.skipped[node.index]],
    }


@contextmanager
def refusing_misfits() -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise PolicyError(f"the saved dialogue does not fit the spec: there is no {error}") from None
    except (ValueError, TypeError, IndexError, AttributeError):
        raise PolicyError("the saved dialogue does not fit the spec") from None


def within(allowed: range | tuple[int, ...], number: Any) -> int:
    """The number as an int. Raises ValueError if it is not allowed."""
    return allowed[allowed.index(number)]


def restore(task: CompiledTask, state: EngineState, saved: Mapping[str, Any]) -> bool:
    """Fill in a fresh state, and tell whether the task is laid out just as it was."""
    restore_slots(task, state, saved["slots"])
    for name in saved.get("locked", ()):  # version 0.1 kept its locks in the conversation
        state.locked[task.outline.slots[name]] = 1
    restore_parts(task, state, saved["parts"])
    for table, result in saved["results"].items():
        state.results[task.outline.tables[table]] = within(range(c.MANY_ROWS + 1), result)
    trouble, volunteered = saved["history"]
    state.trouble, state.volunteered = within(range(c.MAX_TROUBLE + 1), trouble), within(BIT, volunteered)
    restore_move(task, state, saved)
    if saved["layout"] == task.layout:
        restore_stack(state, saved)
        return True
    replan(state)
    return False


def restore_slots(task: CompiledTask, state: EngineState, slots: Mapping[str, list[int]]) -> None:
    for name, (status, said, awaiting_confirmation, indifferent) in slots.items():
        slot = task.outline.slots[name]
        state.status[slot] = within(range(c.CONFIRMED + 1), status)
        state.said[slot] = within(BIT, said)
        state.wanted[slot] |= state.said[slot]
        state.awaiting_confirmation[slot] = within(BIT, awaiting_confirmation)
        state.indifferent[slot] = within(BIT, indifferent)


def restore_parts(task: CompiledTask, state: EngineState, parts: Mapping[str, list[int]]) -> None:
    for path, (kind, done, focus, retries, presented, failed) in parts.items():
        index = task.nodes_by_path[path]
        node = state.task.nodes[index]
        if kind != node.kind:
            raise KeyError(path)
        state.focus[index] = focus if focus in range(len(node.slots)) else 0
        state.retries[index] = within(range(c.MAX_RETRIES + 1), retries)
        state.done[index], state.presented[index] = within(BIT, done), within(BIT, presented)
        state.failed[index] = within(BIT, failed)


def restore_move(task: CompiledTask, state: EngineState, saved: Mapping[str, Any]) -> None:
    if saved["part"] is None:
        return
    act, *flags = saved["move"]
    state.act = within((*range(c.ADVANCE), *range(c.GO_AHEAD, c.LAST_ACT + 1)), act)
    state.which, state.voided, state.affirmed = (within(BIT, flag) for flag in flags)
    state.part = task.nodes_by_path[saved["part"]]
    state.asked = c.NONE if saved["asked"] is None else task.outline.slots[saved["asked"]]
    for place, name in enumerate(saved["read"]):
        state.read[place] = task.outline.slots[name]
    state.reading = len(saved["read"])


def restore_stack(state: EngineState, saved: Mapping[str, Any]) -> None:
    nodes = state.task.nodes
    node, consent, unwinding, style = saved["stack"]
    state.node = within(range(len(nodes)), node)
    within((c.FRAME, c.SUBTASK), nodes[node].kind)
    state.consent, state.unwinding = within(range(c.NONE, len(nodes)), consent), within(BIT, unwinding)
    state.style[node] = within(nodes[node].styles, style)
    state.facts[:] = [within(BIT, fact) for fact, _ in zip(saved["facts"], state.facts, strict=True)]
    for slot in saved["wanted"]:
        state.wanted[slot] = 1
    for part in saved["skipped"]:
        state.skipped[part] = 1


def replan(state: EngineState) -> None:
    """Parts and slots may have been added, so every goal is tested again, from the root."""
    for node in state.task.nodes:
        if node.kind in (c.FRAME, c.SUBTASK):
            transitions.reopen(state, node.index)
    state.affirmed = 0
