"""A conversation as JSON, and back. Secrets are left out.

A dump holds the state and the acts of the latest reply. It resumes under an edited spec if all that it
names is still there and its values are still allowed; otherwise it is `Outdated`. No yes survives the edit.
"""

import datetime as dt
import json
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import attrs
from attrs import evolve

from dlgkit.conversation import questions
from dlgkit.conversation.errors import DumpError
from dlgkit.conversation.migrations import upgrade_from_1
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.state import State, Turn
from dlgkit.conversation.task import Task
from dlgkit.hierarchy import PolicyError, Run
from dlgkit.hierarchy.moves import MoveKind
from dlgkit.nlg.acts import (
    NO_QUESTION,
    Ask,
    AskChange,
    AskMeaning,
    GoAhead,
    Offer,
    Question,
    ReadBack,
    Statement,
    WhichTask,
)
from dlgkit.records import from_json, to_json
from dlgkit_dsl.model.types import Value
from dlgkit_dsl.values import broken_checks

FORMAT = "dlgkit conversation"
VERSION = 2


class Outdated(Exception):
    """The dump is sound, but the spec has changed too much since."""

    def __init__(self, state: State) -> None:
        self.state = state


def dump(resources: BotResources, state: State) -> str:
    saved = _fields(state) | {
        "tasks": [_dump_task(task) for task in state.tasks],
        "kept": _without_secrets(resources, state.kept),
        "metadata": json.dumps(state.metadata),  # As text, so that a client cannot forge a record.
        "terms": resources.terms,
    }
    del saved["secrets"]
    return to_json({"format": FORMAT, "version": VERSION, "dialogue": resources.spec.name, "state": saved})


def restore(resources: BotResources, text: str, now: dt.datetime) -> State:
    try:
        return _restore(resources, _open(resources, text), now)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        raise DumpError(
            f"This is not a whole saved conversation: it is cut short or damaged ({error})."
        ) from error


def _restore(resources: BotResources, saved: dict[str, Any], now: dt.datetime) -> State:
    tasks, terms = saved.pop("tasks"), saved.pop("terms", None)
    state = State(metadata=json.loads(saved.pop("metadata", "{}")), **saved)
    try:
        state.tasks = [_restore_task(resources, **task) for task in tasks]
    except PolicyError as error:
        raise Outdated(state) from error
    if not (_still_fits(resources, state) and _can_say(resources, [], state.question, now)):
        raise Outdated(state)
    if not _can_say(resources, state.statements, NO_QUESTION, now):
        state.statements = []

    # `terms` is a digest of all in the spec that a yes depends on.
    is_unedited = terms == resources.terms if terms else _reads_the_same(resources, state, now)
    if not is_unedited:
        _void_consent(state)
    if terms and state.task and (state.question.stale or state.question.asking):
        _reword(Turn(resources, state, now), state.task)
    return state


def _open(resources: BotResources, text: str) -> dict[str, Any]:
    try:
        whole = from_json(text)
    except KeyError:  # The records of orders and of devices are known only once they are imported.
        import_module("dlgkit.conversation.orders")
        import_module("dlgkit.conversation.devices.policy")
        whole = from_json(text)
    if not isinstance(whole, dict) or whole.get("format") != FORMAT:
        raise DumpError("This is not a conversation that dlgkit saved.")
    version, dialogue = whole["version"], whole["dialogue"]
    if version not in range(1, VERSION + 1):
        raise DumpError(
            f"This conversation was saved in format {version}; this dlgkit reads up to {VERSION}."
        )
    if dialogue != resources.spec.name:
        raise DumpError(f"This conversation was saved by the dialogue {dialogue}, not {resources.spec.name}.")
    saved = dict(whole["state"])
    return upgrade_from_1(saved) if version == 1 else saved


def _dump_task(task: Task) -> dict[str, Any]:
    saved = _fields(task) | {"run": task.run.save(), "said": _without_secrets(task.resources, task.said)}
    del saved["resources"], saved["item"], saved["drafts"]
    if task.drafts:
        saved |= {"drafts": task.drafts, "item": task.item and _dump_task(task.item)}
    return saved


def _restore_task(resources: BotResources, name: str, run: Any, item: Any = None, **rest: Any) -> Task:
    if name not in resources.slots_of:
        raise PolicyError(f"There is no longer a task {name}.")
    in_hand = _restore_task(resources, **item) if item else None
    return Task(name, resources, Run.restore(resources.policy, run), item=in_hand, **rest)


def _still_fits(resources: BotResources, state: State) -> bool:
    spec = resources.spec
    if spec.main and not state.tasks:
        return False
    if isinstance(state.question, AskChange) and not set(state.question.options) <= spec.slots.keys():
        return False
    return all(_task_fits(resources, task) for task in state.tasks) and all(
        slot in spec.slots and (resources.is_live(slot) or spec.slots[slot].accepts(value))
        for slot, value in _values_held(state)
    )


def _task_fits(resources: BotResources, task: Task) -> bool:
    spec = resources.spec
    if task.drafts:
        from dlgkit.conversation.orders import still_fit

        if not all(
            slot in task.orders and still_fit(resources, slot, it) for slot, it in task.drafts.items()
        ):
            return False
    return (
        {*task.said, *task.beliefs, *task.set_aside} <= set(task.slots)
        and task.searches.keys() <= spec.tables.keys()
        and all(map(resources.hooks.knows, task.looked))
        and not any(broken_checks(spec, task.said, {}))
    )


def _values_held(state: State) -> Iterator[tuple[str, Value]]:
    """Each after its slot, with those that only wait for the answer to a question."""
    yield from state.kept.items()
    for task in state.tasks:
        yield from task.said.items()
        yield from ((slot, aside.value) for slot, aside in task.set_aside.items())
    if isinstance(state.question, WhichTask):
        yield from state.question.early.items()
    elif isinstance(state.question, AskMeaning):
        yield from state.question.ambiguity.options


def _reads_the_same(resources: BotResources, state: State, now: dt.datetime) -> bool:
    """Version 1 has no digest of the spec, but has the words of the go-ahead that the user saw."""
    seen, task = state.question, state.task
    if type(seen) is not GoAhead or task is None:
        return True
    move = task.run.next()
    if move.kind is not MoveKind.GO_AHEAD:
        return False
    fresh = questions.for_move(Turn(resources, state, now), task, move)
    return resources.nlg.render([], fresh, now) == resources.nlg.render([], evolve(seen, form="brief"), now)


def _void_consent(state: State) -> None:
    """A yes is for what the user saw, whether it has been given or is about to be."""
    if isinstance(state.question, GoAhead | ReadBack):
        state.question = evolve(state.question, stale=True)
    for task in state.tasks:
        task.run.revoke_consent()


def _reword(turn: Turn, task: Task) -> None:
    """The question holds the author's words for it, which they may have edited since."""
    question = turn.state.question
    if question.form == "unsaid":  # Version 1 has it among the statements, as text.
        return
    if isinstance(question, Ask | Offer) and question.asking:
        asks = turn.resources.spec.slots[question.asking].asks
        is_current = question.prompt.template in asks if question.prompt else not asks
        if not is_current:
            turn.state.question = evolve(question, prompt=questions.prompt_for(turn, task, question.asking))
    elif type(question) is GoAhead and (move := task.run.next()).kind is MoveKind.GO_AHEAD:
        turn.state.question = evolve(questions.for_move(turn, task, move), stale=True)


def _can_say(
    resources: BotResources, statements: list[Statement], question: Question, now: dt.datetime
) -> bool:
    """Not if they speak of a slot, a task or a style that the spec no longer has."""
    try:
        resources.nlg.render(statements, question, now)
        resources.nlg.choices(question, now)
    except KeyError:
        return False
    return True


def _without_secrets(resources: BotResources, values: Mapping[str, Value]) -> dict[str, Value]:
    return {slot: value for slot, value in values.items() if not resources.spec.slots[slot].secret}


def _fields(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in attrs.fields(type(instance))}
