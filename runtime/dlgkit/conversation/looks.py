"""`look`: hooks with no side effect, whose results are never stale.

The engine runs a look once, in its place among the parts. From then on the task remembers what it was given,
and it runs again before the next move if that has changed, if its task has resumed, or if the user has said
yes to a go-ahead or given the secret that follows one. So these hold:

- No go-ahead is put, and no call runs, on a result that was worked out from other values.
- A yes counts only if all that was read out is still so. Otherwise the user is told, and asked again.
- A secret that a look took is not saved, so it is asked for again if the look's other values change.
- A look whose part no longer applies has no result.
- Once a call has acted on a look's result or its values, that look is settled, and never runs again.
"""

from itertools import dropwhile

from dlgkit.conversation import actions
from dlgkit.conversation.state import Turn
from dlgkit.conversation.task import Looked, Task
from dlgkit.hierarchy import UserTurn, Verdict
from dlgkit.hooks import Steps
from dlgkit.nlg.acts import Notice
from dlgkit.nlu.understanding import Understanding
from dlgkit.records import digest, to_json
from dlgkit_dsl.model.subtasks import Confirm, Frame, Look, Part, Say
from dlgkit_dsl.model.types import Value
from dlgkit_dsl.values import holds, is_about_values


def look(turn: Turn, task: Task, part: Look) -> Steps[None]:
    """The engine's own move."""
    if actions.reopen_lapsed(turn, task, task.slots_for(part.function)):
        return
    if (yield from _run(turn, task, part.function)):
        task.run.finish()
        actions.enforce_checks(turn, task)


def refresh(turn: Turn, task: Task) -> Steps[bool]:
    """Run each look that is stale. Returns whether all that the user has heard of them still stands."""
    stands = True
    for name in list(task.looked):
        if not _applies(turn, task, name):
            task.forget_result(name)
            task.looked[name].stale = True
        elif (lost := _lost_secrets(turn, task, name)) and _has_other_values(turn, task, name):
            task.looked[name].stale = True
            actions.reopen_lapsed(turn, task, lost)
        elif _is_due(turn, task, name):
            heard = _read_out(turn, task, name)
            if not (yield from _run(turn, task, name)):
                task.run.revoke_consent()
                return False
            if actions.enforce_checks(turn, task) or _read_out(turn, task, name) != heard:
                task.run.revoke_consent()
                stands = False
    return stands


def before_acting(turn: Turn, task: Task) -> Steps[None]:
    """If the line would set off a call, ask the looks again first. The tracker holds back a yes for this."""
    is_yes = turn.held_yes is task
    if not (is_yes or _gave_secret_after_go_ahead(turn, task)):
        return
    said_before = len(turn.statements)
    task.expire_looks()
    stands = yield from refresh(turn, task)
    if stands and is_yes:
        task.take_turn(UserTurn(verdict=Verdict.YES))
    elif not stands and turn.question is None and turn.state.task is task:
        turn.statements.insert(said_before, Notice("changed_since"))  # before a check says what


def _gave_secret_after_go_ahead(turn: Turn, task: Task) -> bool:
    """It may come long after the yes, or at the third try."""
    slot = turn.answered.asking
    if slot not in turn.filled or slot not in turn.resources.secrets.slots:
        return False
    parts = turn.resources.spec.parts_under(task.name)
    later = dropwhile(lambda part: not isinstance(part, Confirm), parts)
    return any(isinstance(part, Frame) and slot in part.slots for part in later)


def retell(turn: Turn, task: Task, go_ahead: Part | None) -> None:
    """Before a go-ahead, repeat each earlier `say` of a look's result that would now read otherwise."""
    spec = turn.resources.spec
    for part in spec.parts_under(task.name):
        if part is go_ahead:
            return
        if not (isinstance(part, Say) and task.reads_a_look(part.text)):
            continue
        # One that was passed over is known to be on the user's path only if it is the task's own.
        was_reached = part in spec.subtasks[task.name].parts or any(
            it.template == part.text for it in task.told
        )
        when = part.when
        applies = when is None or (is_about_values(when) and holds(when, turn.state.values, turn.results))
        prompt = turn.prompt(part.text)
        if was_reached and applies and prompt.is_complete and prompt not in task.told:
            task.tell(prompt)
            turn.say(prompt)


def _run(turn: Turn, task: Task, name: str) -> Steps[bool]:
    if name in task.looked:
        task.looked[name].stale = True  # until it has answered
    inputs = turn.hook_inputs()
    inputs = inputs._replace(values={**_interrupted_orders(turn, task), **inputs.values})
    result = yield from actions.look_up(turn, task, turn.resources.hooks.call(name, inputs))
    if result is None:
        return False
    if isinstance(result.whole, Understanding):
        turn.suggested, result = result.whole, result._replace(named={}, whole=None)
    task.keep_result(name, result)
    given = [slot for slot in task.slots_for(name) if slot in inputs.values]
    task.looked[name] = Looked(_inputs(turn, task, name), given)
    return True


def _interrupted_orders(turn: Turn, task: Task) -> dict[str, Value]:
    """The finished items of each order that is waiting for this task, which may be for a running total."""
    return {
        slot: list(filter(turn.resources.menu(slot).is_finished, draft.items))
        for other in turn.state.tasks
        for slot, draft in other.drafts.items()
        if slot not in task.slots
    }


def _applies(turn: Turn, task: Task, name: str) -> bool:
    task.run.judge(turn.state.values, turn.results)
    parts = turn.resources.spec.parts_under(task.name)
    return any(task.run.applies(part) for part in parts if isinstance(part, Look) and part.function == name)


def _is_due(turn: Turn, task: Task, name: str) -> bool:
    """Not while the user is in the middle of changing one of its values, nor if its secret is gone."""
    looked = task.looked[name]
    looked.stale |= _has_other_values(turn, task, name)
    if not looked.stale or _lost_secrets(turn, task, name) or any(map(task.run.missing, looked.slots)):
        return False
    earlier = [
        it for it in turn.resources.hooks.results_for(name) if it in task.looked and it in task.results
    ]
    return not any(task.looked[it].stale for it in earlier)


def _has_other_values(turn: Turn, task: Task, name: str) -> bool:
    return task.looked[name].inputs != _inputs(turn, task, name)


def _lost_secrets(turn: Turn, task: Task, name: str) -> list[str]:
    secrets = turn.resources.secrets.slots
    return [slot for slot in task.looked[name].slots if slot in secrets and slot not in task.said]


def _inputs(turn: Turn, task: Task, name: str) -> str:
    """It holds no secret, so a new secret expires the looks instead."""
    return digest(to_json(turn.savable_inputs(task, name, turn.resources.hooks.slots_for(name))))


def _read_out(turn: Turn, task: Task, name: str) -> str:
    """The part of a result that prompts show. The rest, such as a quote's number, may change freely."""
    result = task.results.get(name, {})
    return to_json([result.get(key) for key in turn.resources.hooks.keys_shown(name)])
