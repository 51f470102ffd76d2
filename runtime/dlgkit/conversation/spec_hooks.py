"""The hooks that a spec names: where they are found, what they are given, and what is kept of a result."""

import datetime as dt
import importlib.util
import inspect
import logging
import sys
import traceback
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar

import attrs

from dlgkit.conversation.secrets import masked_as_words, scrubbed
from dlgkit.hooks import Function, Hook, HookError, Refuse, Steps
from dlgkit.nlu.understanding import Understanding
from dlgkit_dsl.limits import TABLE_ROWS
from dlgkit_dsl.model.expressions import HookResult, Template
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import CONTEXT, CONTEXT_IF_REQUIRED, Call, Look
from dlgkit_dsl.model.types import Row, Value

T = TypeVar("T")


RESULT_DEPTH = 8

log = logging.getLogger("dlgkit")


class Inputs(NamedTuple):
    values: Mapping[str, Value]
    context: Mapping[str, Any]
    """All else that a hook can be given: `user`, `key` and the like, and earlier hooks' results."""
    secrets: Collection[str]
    """To be kept out of whatever the hook raises or returns."""


class Result(NamedTuple):
    named: dict[str, Any]
    """Only the keys that the spec names, since the rest may be private."""
    whole: object
    """All of it if a later hook takes it, and otherwise None."""


class HookFailed(Exception):
    """The hook raised, and its author has been given the traceback."""


def find_functions(spec: Spec, given: Mapping[str, Function], source: bytes | None) -> dict[str, Function]:
    """Those in the spec's `hooks` file, which is left alone if the caller gave all that is called.

    `source` is that file as it was read earlier.
    """
    called = set(_called(spec))
    if spec.hooks is None or (called and called <= given.keys() and spec.domain is None):
        return dict(given)
    return {**_import(spec.hooks, source), **given}


class SpecHooks:
    def __init__(self, spec: Spec, functions: Mapping[str, Function]) -> None:
        self._spec = spec
        self._keys, self._keys_shown = _keys_named(spec)
        parts = [part for subtask in spec.subtasks.values() for part in subtask.parts]
        self.calls = {part.function for part in parts if isinstance(part, Call)}
        self._steps = list(dict.fromkeys(_steps(spec)))
        self._hooks = {name: self._bind(name, functions.get(name)) for name in _called(spec)}
        self._taken = {name for hook in self._hooks.values() for name in hook.parameters}
        self._taken -= spec.slots.keys()

    def knows(self, name: str) -> bool:
        return name in self._hooks

    def slots_for(self, name: str) -> list[str]:
        return [parameter for parameter in self._hooks[name].parameters if parameter in self._spec.slots]

    def secrets_taken_together(self) -> list[str]:
        for name in self._hooks:
            secrets = [slot for slot in self.slots_for(name) if self._spec.slots[slot].secret]
            if len(secrets) > 1:
                return secrets
        return []

    def results_for(self, name: str) -> list[str]:
        """The earlier hooks whose results it takes."""
        return [it for it in self._hooks[name].parameters if it in self._steps and it in self._taken]

    def any_takes(self, name: str) -> bool:
        """Whether some hook names this, and not as a slot."""
        return name in self._taken

    def keys_shown(self, name: str) -> list[str]:
        return sorted(self._keys_shown.get(name, ()))

    def missing_from(self, name: str, result: Result) -> list[str]:
        return sorted(self._keys.get(name, set()) - result.named.keys())

    def call(self, name: str, inputs: Inputs) -> Steps[Result]:
        def steps() -> Steps[Result]:
            returned = yield from self._hooks[name].call(self._arguments(name, inputs))
            if returned is False:
                raise HookError(f"The hook {name} returned False.")
            keys = self._keys.get(name, set())
            if isinstance(returned, Mapping):
                named = {key: returned[key] for key in keys if key in returned}
            else:
                named = {key: getattr(returned, key) for key in keys if hasattr(returned, key)}
            named = {key: _without(inputs.secrets, value) for key, value in named.items()}
            if name not in self.calls:  # A look that gives None for a key has found nothing to say.
                named = {key: value for key, value in named.items() if value is not None}
            if isinstance(returned, Understanding):
                return Result(named, returned)
            return Result(named, _as_data(returned, inputs.secrets) if name in self._taken else None)

        return self._guarded(name, steps(), inputs)

    def rows(self, name: str, inputs: Inputs) -> Steps[list[Row]]:
        def steps() -> Steps[list[Row]]:
            rows = yield from self._hooks[name].collect(self._arguments(name, inputs), TABLE_ROWS + 1)
            if len(rows) > TABLE_ROWS:
                raise ValueError(f"it gave more than {TABLE_ROWS:,} rows; have it filter them")
            return [dict(row) for row in rows]

        return self._guarded(name, steps(), inputs)

    def _arguments(self, name: str, inputs: Inputs) -> dict[str, Any]:
        """Copies, so that a hook cannot change what the user agreed to."""
        arguments = {}
        for parameter in self._hooks[name].parameters:
            if slot := self._spec.slots.get(parameter):
                given = inputs.values.get(parameter, [] if slot.type.many else None)
            else:
                given = inputs.context.get(parameter)
            arguments[parameter] = _copied(given)
        return arguments

    def _guarded(self, name: str, steps: Steps[T], inputs: Inputs) -> Steps[T]:
        """Whatever a hook raises becomes `Refuse` or `HookFailed`, and holds no secret."""
        try:
            return (yield from steps)
        except Refuse as refusal:
            failure: Exception = Refuse(scrubbed(str(refusal.message), inputs.secrets), *refusal.slots)
        except Exception as error:
            # As text, since an exception's message may well quote a secret.
            log.error("The hook %s failed\n%s", name, scrubbed(_authors_traceback(error), inputs.secrets))
            failure = HookFailed()
        raise failure  # outside the handler, so that the original is not chained to it

    def _bind(self, name: str, function: Function | None) -> Hook:
        spec = self._spec
        if function is None:
            place = f"Define it in {spec.hooks}" if spec.hooks else 'Name its file with hooks "FILE.py"'
            raise HookError(
                f"{spec.path} calls {name}, but there is no such function. "
                f"{place}, or pass it to dlgkit.load in hooks."
            )
        generates = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
        if generates and not any(table.function == name for table in spec.tables.values()):
            raise HookError(f"The hook {name} is a generator, so calling it would do nothing. Use return.")
        offered = dict.fromkeys([*spec.slots, *CONTEXT])
        if_required = [*CONTEXT_IF_REQUIRED, *(step for step in self._steps if step != name)]
        return Hook.bind(name, function, offered, self._slots_around(name), if_required)

    def _slots_around(self, name: str) -> Iterator[str]:
        """What `**values` receives, even slots called `from` or `class`: all those of its tasks."""
        spec = self._spec
        callers = [
            root
            for root in spec.roots
            if any(isinstance(part, Call | Look) and part.function == name for part in spec.parts_under(root))
        ]
        for root in callers or spec.roots:
            yield from spec.slots_under(root)


def _copied(value: Any) -> Any:
    """Its lists and dicts are new. What they hold may be anything, even a thing that cannot be copied."""
    if isinstance(value, list):
        return [_copied(item) for item in value]
    if isinstance(value, dict):
        return {key: _copied(item) for key, item in value.items()}
    return SimpleNamespace(**_copied(vars(value))) if isinstance(value, SimpleNamespace) else value


def _without(secrets: Collection[str], value: object) -> object:
    return masked_as_words(value, secrets) if isinstance(value, str) else value


def _as_data(value: Any, secrets: Collection[str], depth: int = 0) -> Any:
    """A result in a form that is the same before and after it is saved. An object keeps its attributes."""
    if value is None or isinstance(value, str | int | float | Decimal | dt.date | dt.time):
        return _without(secrets, value)
    if depth == RESULT_DEPTH:
        return str(value)
    if isinstance(value, Mapping):
        return {str(key): _as_data(item, secrets, depth + 1) for key, item in value.items()}
    names = getattr(value, "_fields", None) or getattr(value, "__dict__", None)
    names = names or getattr(value, "__slots__", None)
    if names and type(value).__module__ != "uuid":  # which has attributes, but is meant as text
        public = {name: getattr(value, name, None) for name in names if not name.startswith("_")}
        return SimpleNamespace(**_as_data(public, secrets, depth))
    if isinstance(value, list | tuple | set):
        return [_as_data(item, secrets, depth + 1) for item in value]
    return str(value)


def _steps(spec: Spec) -> Iterator[str]:
    """The functions that are parts of a subtask."""
    for subtask in spec.subtasks.values():
        yield from (part.function for part in subtask.parts if isinstance(part, Call | Look))


def _called(spec: Spec) -> Iterator[str]:
    yield from _steps(spec)
    yield from (table.function for table in spec.tables.values() if table.function)


def _keys_named(spec: Spec) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """For each function: all of them, and those that some prompt shows."""
    keys: dict[str, set[str]] = {}
    shown: dict[str, set[str]] = {}
    prompts = [(slot.asks, slot.when, slot.row_label) for slot in spec.slots.values()]
    nodes: list[Any] = [*spec.subtasks.values(), *prompts, spec.checks, spec.scripts]
    while nodes:
        node = nodes.pop()
        if isinstance(node, HookResult):
            keys.setdefault(node.function, set()).add(node.key)
        elif isinstance(node, Template):
            for piece in (it for it in node.pieces if isinstance(it, HookResult)):
                shown.setdefault(piece.function, set()).add(piece.key)
                nodes.append(piece)
        elif isinstance(node, tuple):
            nodes += node
        elif attrs.has(type(node)):
            nodes += (getattr(node, field.name) for field in attrs.fields(type(node)) if field.eq)
    return keys, shown


def _import(path: Path, source: bytes | None) -> dict[str, Function]:
    name = f"dlgkit_hooks_{path.stem}"
    found = importlib.util.spec_from_file_location(name, path)
    if found is None:
        raise HookError(f"The hooks file {path} is not a Python file.")
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    try:
        # The usual loader would leave a __pycache__ beside the spec.
        exec(compile(path.read_bytes() if source is None else source, path, "exec"), vars(module))
    except Exception as error:
        cause = "".join(traceback.format_exception(type(error), error, error.__traceback__.tb_next))  # type: ignore[union-attr]
        raise HookError(f"The hooks file {path} could not be imported.\n{cause}") from error
    return {key: value for key, value in vars(module).items() if callable(value)}


def _authors_traceback(error: Exception) -> str:
    """Without the first frames, ours and Python's, which only ran the hook."""
    report = traceback.TracebackException.from_exception(error)
    runners = str(Path(__file__).parents[1]), str(Path(traceback.__file__).parent)
    theirs = (at for at, frame in enumerate(report.stack) if not frame.filename.startswith(runners))
    del report.stack[: next(theirs, 0)]
    return "".join(report.format()).rstrip()
