"""The stricter tests for a task that needs care, such as unlocking. In doubt, each says yes."""

from collections.abc import Sequence

from dlgkit.domain.reading.clauses import ORDERS
from dlgkit.domain.reading.pools import Pools
from dlgkit.domain.reading.spans import NOUNS, Span, any_has
from dlgkit.domain.reading.task_match import Fit


def is_rash(fit: Fit, devices: set[str], pools: Pools, *, borrowed: bool) -> bool:
    """Whether it must not run unasked. A `borrowed` task is that of an earlier request."""
    if not fit.task.careful:
        return False
    return _may_be_no_order(fit, borrowed=borrowed) or _may_mean_another(fit, devices, pools)


def _may_be_no_order(fit: Fit, *, borrowed: bool) -> bool:
    """Every word must count. "Door unlocked" may be a remark, and "the hall too" is too little."""
    clause = fit.clause
    if any(not (fit.sets_degrees and span.has("everywhere")) for span in clause.idle):
        return True
    if borrowed:
        return not clause.has_noun
    spans = [action.span for action in clause.actions]
    describes = all(
        span.has("value") and not span.opening and "on" not in span.owners("value") for span in spans
    )
    return not fit.roles and (describes or not clause.marks & ORDERS)  # "leave the gate open"


def _may_mean_another(fit: Fit, devices: set[str], pools: Pools) -> bool:
    clause, directory = fit.clause, pools.directory
    named = (directory.named[name] for span in clause.targets for name in span.owners("name"))
    if all(directory.is_singled_out(device, clause.words) for device in devices.difference(*named)):
        return False
    if not clause.marks & {"kind", "plural"}:  # "Unlock the car" is not for the Car Port Lock.
        if clause.marks & {"name", "part"}:
            return not directory.says_what_they_are(devices, clause.words)
        return not (fit.roles or "kind_hint" in clause.marks)
    # "The door" may be some other door, even one that lacks this task.
    meant = set().union(*(pool.devices or () for pool in pools.of(clause.targets) if not pool.loose))
    has_a_rival = any(pools.inventory.kind_of(device).careful_tasks for device in meant - devices)
    room_is_a_guess = any(False in span.owners("nickname").values() for span in clause.targets)
    return has_a_rival or room_is_a_guess


def is_delicate(spans: Sequence[Span], pools: Pools) -> bool:
    """Whether the words speak of a task that needs care, or of a device that has one, request or not."""
    is_foreign = any(span.senses.keys() == {"unrelated"} for span in spans)
    if is_foreign and not any_has(spans, "task", "also", "value", "up"):
        return False  # "remind me about the garage door"
    said = {task for span in spans for task in span.owners("task")}
    for span in spans:
        careful = _careful_tasks_of(span, pools)
        if not span.has(*NOUNS, "part"):  # A room counts only with the task: "open the garage".
            careful &= said
        if careful:
            return True
    kinds = pools.inventory.kinds.values()
    ever_harmless = {name for kind in kinds for name, task in kind.tasks.items() if not task.careful}
    return any(span.has("task") and ever_harmless.isdisjoint(span.owners("task")) for span in spans)


def _careful_tasks_of(span: Span, pools: Pools) -> set[str]:
    inventory = pools.inventory
    devices = set[str]().union(*(pool.devices or () for pool in pools.of([span])))
    kinds = [kind for kind, alike in inventory.variants if not alike.isdisjoint(devices)]
    kinds += [inventory.kinds[kind] for kind in (*span.owners("kind"), *span.owners("plural"))]
    return {task for kind in kinds for task in kind.careful_tasks}
