"""Declarations and parts that no conversation will ever reach."""

from itertools import pairwise

from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.diagnostics import Label, Problems
from dlgkit_dsl.model.spec import Expectation, Spec
from dlgkit_dsl.model.subtasks import Do, Frame, Stop, Subtask
from dlgkit_dsl.values import slots_in
from dlgkit_dsl.warnings.logic import NEVER_TRUE, can_hold

_WAYS_TO_USE = {"type": "Give it to a slot", "table": "Query it", "style": "Name it in a frame's `compete`"}


def warn(spec: Spec, names: Names) -> None:
    problems, own = names.problems, str(spec.path)
    _unreached(spec, names)
    referred = {(str(word), kind) for word, kind in names.references}
    for kind, way in _WAYS_TO_USE.items():
        for name in (node.children[0] for node in names.all(kind)):
            built_in = kind == "style" and name in ("plain", "open", "guided")
            if (name, kind) not in referred and name.path == own and not built_in:
                problems.warn(name.span, f"The {kind} `{name}` is never used.", f"{way}, or remove it.")
    for subtask in spec.subtasks.values():
        _dead_parts(subtask, spec, problems)
    _idle_conditions(spec, problems)
    for script in spec.scripts:
        if not any(isinstance(step, Expectation) for step in script.steps):
            problems.warn(script.span, "This test expects nothing.", "Add an `expect` line.")


def _unreached(spec: Spec, names: Names) -> None:
    """A used file may be a library, of which a spec needs only some."""
    own = str(spec.path)
    done = {part.subtask for root in spec.roots for part in spec.parts_under(root) if isinstance(part, Do)}
    for name in spec.subtasks.keys() - done - set(spec.roots):
        if (span := spec.subtasks[name].span).path == own:
            hint = f'Add `do {name}` to another subtask, or make it a task with `on "PHRASE"`.'
            names.problems.warn(span, f"The subtask `{name}` never runs.", hint)
    parts = (part for subtask in spec.subtasks.values() for part in subtask.parts)
    collected = {slot for part in parts if isinstance(part, Frame) for slot in part.slots}
    for name, slot in spec.slots.items():
        if name not in collected and slot.span.path == own:
            hint = "Add it to a `collect` or an `offer`, or remove it."
            names.problems.warn(slot.span, f"The slot `{name}` is never collected.", hint)


def _dead_parts(subtask: Subtask, spec: Spec, problems: Problems) -> None:
    for part in subtask.parts:
        if part.when and not can_hold([part.when], spec):
            problems.warn(part.when.span, "This is never true, so the part never runs.", NEVER_TRUE)
    for part, following in pairwise(subtask.parts):
        if isinstance(part, Stop) and part.when is None and not subtask.any_order:
            label = Label(part.span, "the conversation ends here")
            problems.warn(following.span, "This part never runs.", "Move it above the `stop`.", label)


def _idle_conditions(spec: Spec, problems: Problems) -> None:
    for slot in spec.slots.values():
        if slot.when and not can_hold([slot.when], spec):
            problems.warn(
                slot.when.span, f"This is never true, so `{slot.name}` is never asked for.", NEVER_TRUE
            )
    for check in spec.checks:
        if not slots_in(check.condition):
            problems.warn(
                check.span, "This check names no slot, so it is never tested.", "Name the slot to test."
            )
        elif not can_hold([check.condition], spec):
            problems.warn(check.span, "No value can pass this check.", "A check says what must be true.")
