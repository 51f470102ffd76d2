"""The hooks that a spec names: where they are found, what they are given, and what is kept of a result."""

import copy
import importlib.util
import inspect
import logging
import sys
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import attrs

from dlgkit.hooks import Function, Hook, HookError, Refuse, Steps
from dlgkit_dsl.limits import TABLE_ROWS
from dlgkit_dsl.model.expressions import HookResult
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Call
from dlgkit_dsl.model.types import Row, Value

T = TypeVar("T")
Values = Mapping[str, Value]
Context = Mapping[str, Any]
"""What a hook can be given beside slots, by the names in `CONTEXT`."""

CONTEXT = ("user", "now")
MASK = "••••"

log = logging.getLogger("dlgkit")


class HookFailed(Exception):
    """The hook raised, and its author has been given the traceback."""


def find_functions(spec: Spec, given: Mapping[str, Function]) -> dict[str, Function]:
    """Those in the spec's `hooks` file, which is left alone if the caller gave all that is called."""
    called = set(_called(spec))
    if spec.hooks is None or (called and called <= given.keys() and spec.domain is None):
        return dict(given)
    return {**_import(spec.hooks), **given}


class SpecHooks:
    def __init__(self, spec: Spec, functions: Mapping[str, Function]) -> None:
        self._spec = spec
        self._keys = _keys_named(spec)
        self._hooks = {name: self._bind(name, functions.get(name)) for name in _called(spec)}

    def slots_for(self, name: str) -> list[str]:
        return [parameter for parameter in self._hooks[name].parameters if parameter in self._spec.slots]

    def call(self, name: str, values: Values, context: Context) -> Steps[dict[str, Any]]:
        """Only the keys that the spec names are kept, since the rest may be private."""
        arguments = self._arguments(name, values, context)
        result = yield from self._guarded(name, self._hooks[name].call(arguments), values)
        keys = self._keys.get(name, set())
        if isinstance(result, Mapping):
            kept = {key: result[key] for key in keys if key in result}
        else:
            kept = {key: getattr(result, key) for key in keys if hasattr(result, key)}
        if missing := keys - kept.keys():
            log.error("The hook %s returned no %s", name, ", ".join(sorted(missing)))
        return kept

    def rows(self, name: str, values: Values, context: Context) -> Steps[list[Row]]:
        def fetch() -> Steps[list[Row]]:
            arguments = self._arguments(name, values, context)
            rows = yield from self._hooks[name].collect(arguments, TABLE_ROWS + 1)
            if len(rows) > TABLE_ROWS:
                raise ValueError(f"it gave more than {TABLE_ROWS:,} rows; have it filter them")
            return [dict(row) for row in rows]

        return self._guarded(name, fetch(), values)

    def _arguments(self, name: str, values: Values, context: Context) -> dict[str, Any]:
        arguments = dict(context)
        for slot in self.slots_for(name):
            nothing: list[str] | None = [] if self._spec.slots[slot].type.many else None
            arguments[slot] = copy.copy(values.get(slot, nothing))
        return arguments

    def _guarded(self, name: str, steps: Steps[T], values: Values) -> Steps[T]:
        """Whatever a hook raises becomes `Refuse` or `HookFailed`, and holds no secret."""
        try:
            return (yield from steps)
        except Refuse as refusal:
            raise Refuse(self._masked(str(refusal.message), values), *refusal.slots) from None
        except Exception as error:
            # As text, since an exception's message may well quote a secret.
            log.error("The hook %s failed\n%s", name, self._masked(traceback.format_exc().rstrip(), values))
            raise HookFailed from error

    def _masked(self, text: str, values: Values) -> str:
        for slot, value in values.items():
            if self._spec.slots[slot].secret:
                text = text.replace(str(value), MASK)
        return text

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
        return Hook.bind(name, function, dict.fromkeys([*spec.slots, *CONTEXT]), self._slots_around(name))

    def _slots_around(self, name: str) -> Iterator[str]:
        """What `**values` receives, even slots called `from` or `class`: all those of its tasks."""
        spec = self._spec
        callers = [
            root
            for root in spec.roots
            if any(isinstance(part, Call) and part.function == name for part in spec.parts_under(root))
        ]
        for root in callers or spec.roots:
            yield from spec.slots_under(root)


def _called(spec: Spec) -> Iterator[str]:
    for subtask in spec.subtasks.values():
        yield from (part.function for part in subtask.parts if isinstance(part, Call))
    yield from (table.function for table in spec.tables.values() if table.function)


def _keys_named(spec: Spec) -> dict[str, set[str]]:
    """For each function."""
    keys: dict[str, set[str]] = {}
    prompts = [(slot.asks, slot.when, slot.row_label) for slot in spec.slots.values()]
    nodes: list[Any] = [*spec.subtasks.values(), *prompts, spec.checks, spec.scripts]
    while nodes:
        node = nodes.pop()
        if isinstance(node, HookResult):
            keys.setdefault(node.function, set()).add(node.key)
        elif isinstance(node, tuple):
            nodes += node
        elif attrs.has(type(node)):
            nodes += (getattr(node, field.name) for field in attrs.fields(type(node)) if field.eq)
    return keys


def _import(path: Path) -> dict[str, Function]:
    name = f"dlgkit_hooks_{path.stem}"
    found = importlib.util.spec_from_file_location(name, path)
    if found is None:
        raise HookError(f"The hooks file {path} is not a Python file.")
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    try:
        # The usual loader would leave a __pycache__ beside the spec.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        cause = "".join(traceback.format_exception(type(error), error, error.__traceback__.tb_next))  # type: ignore[union-attr]
        raise HookError(f"The hooks file {path} could not be imported.\n{cause}") from error
    return {key: value for key, value in vars(module).items() if callable(value)}
