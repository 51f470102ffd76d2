"""A conversation as JSON, and back. Secrets are left out."""

import datetime as dt
import decimal
import json
from collections.abc import Callable, Mapping
from typing import Any

import attrs

from dlgkit.conversation.errors import DumpError
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.state import Asks, PolicyDecision, Question, State
from dlgkit.conversation.task import Search, Task
from dlgkit.conversation.validity import broken_checks, fits
from dlgkit.hierarchy import PolicyError, Run
from dlgkit.nlu.understanding import Ambiguity
from dlgkit_dsl.model.types import ANY, Value

FORMAT = "dlgkit conversation"
VERSION = 1

# JSON lacks these, so each is written as {tag: text}. A datetime is a date too, so it comes first.
TAGGED: dict[str, tuple[type, Callable[[str], object]]] = {
    "$datetime": (dt.datetime, dt.datetime.fromisoformat),
    "$date": (dt.date, dt.date.fromisoformat),
    "$time": (dt.time, dt.time.fromisoformat),
    "$decimal": (decimal.Decimal, decimal.Decimal),
    "$any": (type(ANY), lambda _: ANY),
}


class Outdated(Exception):
    """The dump is sound, but the spec has changed too much since."""

    def __init__(self, user: str | None, calling: bool) -> None:
        self.user = user
        self.calling = calling


def dump(resources: BotResources, state: State) -> str:
    saved = _fields(state) | {
        "tasks": [_dump_task(task) for task in state.tasks],
        "kept": _without_secrets(resources, state.kept),
    }
    whole = {"format": FORMAT, "version": VERSION, "dialogue": resources.spec.name, "state": saved}
    return json.dumps(whole, default=_encode, separators=(",", ":"), skipkeys=True)


def restore(resources: BotResources, text: str) -> State:
    try:
        saved = _open(resources, text)
        question = _restore_question(saved.pop("question"))
        tasks = saved.pop("tasks")
        state = State(**saved, question=question)
        try:
            state.tasks = [_restore_task(resources, **task) for task in tasks]
        except PolicyError as error:
            raise Outdated(state.user, state.calling) from error
        if not _still_fits(resources, state):
            raise Outdated(state.user, state.calling)
    except (ValueError, TypeError, KeyError, AttributeError, ArithmeticError, RecursionError) as error:
        raise DumpError(
            f"This is not a whole saved conversation: it is cut short or damaged ({error})."
        ) from error
    return state


def _open(resources: BotResources, text: str) -> dict[str, Any]:
    whole = json.loads(text, object_hook=_decode)
    if not isinstance(whole, dict) or whole.get("format") != FORMAT:
        raise DumpError("This is not a conversation that dlgkit saved.")
    if whole["version"] != VERSION:
        raise DumpError(
            f"This conversation was saved in format {whole['version']}; this dlgkit reads {VERSION}."
        )
    if whole["dialogue"] != resources.spec.name:
        raise DumpError(
            f"This conversation was saved by the dialogue {whole['dialogue']}, not {resources.spec.name}."
        )
    return dict(whole["state"])


def _dump_task(task: Task) -> dict[str, Any]:
    saved = _fields(task) | {"run": task.run.save(), "said": _without_secrets(task.resources, task.said)}
    del saved["resources"]
    return saved


def _restore_task(
    resources: BotResources, name: str, run: Any, searches: Mapping[str, Any], **rest: Any
) -> Task:
    if name not in resources.slots_of:
        raise PolicyError(f"There is no longer a task {name}.")
    restored = {table: Search(**search) for table, search in searches.items()}
    return Task(name, resources, Run.restore(resources.policy, run), searches=restored, **rest)


def _restore_question(saved: dict[str, Any]) -> Question:
    saved["kind"] = Asks(saved["kind"])
    if choice := saved["choice"]:
        saved["choice"] = PolicyDecision(**choice)
    if ambiguity := saved["ambiguity"]:
        saved["ambiguity"] = Ambiguity(ambiguity["text"], tuple(map(tuple, ambiguity["options"])))
    return Question(**saved)


def _still_fits(resources: BotResources, state: State) -> bool:
    spec, question = resources.spec, state.question
    held = [state.kept, question.early, *(task.said for task in state.tasks)]
    pairs = [pair for values in held for pair in values.items()]
    pairs += question.ambiguity.options if question.ambiguity else ()
    return (
        all(slot in spec.slots and fits(spec.slots[slot], value) for slot, value in pairs)
        and all(task.said.keys() <= set(task.slots) for task in state.tasks)
        and all(task.searches.keys() <= spec.tables.keys() for task in state.tasks)
        and not any(any(broken_checks(spec, task.said, task.results)) for task in state.tasks)
        and all(slot in spec.slots for slot in [question.asking, *question.changeable] if slot)
        and set(question.tasks) <= set(resources.tasks)
        and (bool(state.tasks) or spec.main is None)
    )


def _without_secrets(resources: BotResources, values: Mapping[str, Value]) -> dict[str, Value]:
    return {slot: value for slot, value in values.items() if not resources.spec.slots[slot].secret}


def _fields(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in attrs.fields(type(instance))}


def _encode(value: object) -> object:
    if isinstance(value, Question | PolicyDecision | Search | Ambiguity):
        return _fields(value)
    if isinstance(value, Asks):
        return value.value
    for tag, (kind, _) in TAGGED.items():
        if isinstance(value, kind):
            return {tag: str(value)}
    # Whatever else a hook returned is only ever shown.
    return str(value)


def _decode(fields: dict[str, Any]) -> object:
    if len(fields) == 1:
        [(tag, text)] = fields.items()
        if tag in TAGGED:
            return TAGGED[tag][1](text)
    return fields
