"""The author's Python functions: finding them, checking them, and calling them."""

import copy
import datetime as dt
import importlib.util
import inspect
import itertools
import logging
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from dlgkit.conversation.errors import HookError, Refuse
from dlgkit.conversation.results import keys_named, pick
from dlgkit.nlg.wording import Values
from dlgkit_dsl.limits import TABLE_ROWS
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Call
from dlgkit_dsl.model.types import ManyType, Row

Function = Callable[..., Any]
T = TypeVar("T")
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


class Hooks:
    def __init__(self, spec: Spec, functions: Mapping[str, Function]) -> None:
        self._spec = spec
        self._functions = functions
        self._keys = keys_named(spec)
        self._parameters = {name: self._read_signature(name) for name in _called(spec)}

    def slots_for(self, name: str) -> list[str]:
        return [parameter for parameter in self._parameters[name] if parameter in self._spec.slots]

    def call(self, name: str, values: Values, user: str | None, now: dt.datetime) -> dict[str, Any]:
        """The side effect has happened once the hook returns, so nothing that it returns is a failure."""
        keys = self._keys.get(name, set())
        result = pick(self._run(name, values, user, now, lambda result: result), keys)
        if missing := keys - result.keys():
            log.error("The hook %s returned no %s", name, ", ".join(sorted(missing)))
        return result

    def rows(self, name: str, values: Values, user: str | None, now: dt.datetime) -> list[Row]:
        return self._run(name, values, user, now, _read_rows)

    def _run(
        self, name: str, values: Values, user: str | None, now: dt.datetime, read: Callable[[Any], T]
    ) -> T:
        known: dict[str, Any] = {"user": user, "now": now}
        for slot in self.slots_for(name):
            nothing: list[str] | None = [] if isinstance(self._spec.slots[slot].type, ManyType) else None
            known[slot] = copy.copy(values.get(slot, nothing))
        try:
            return read(self._functions[name](**{key: known[key] for key in self._parameters[name]}))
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

    def _read_signature(self, name: str) -> list[str]:
        """The parameters that we fill."""
        function = self._functions.get(name)
        if function is None:
            place = (
                f"Define it in {self._spec.hooks}"
                if self._spec.hooks
                else 'Name its file with hooks "FILE.py"'
            )
            raise HookError(
                f"{self._spec.path} calls {name}, but there is no such function. "
                f"{place}, or pass it to dlgkit.load in hooks."
            )
        lists_rows = any(table.function == name for table in self._spec.tables.values())
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise HookError(f"The hook {name} is async. Wrap it in a plain function that waits for it.")
        if inspect.isgeneratorfunction(function) and not lists_rows:
            raise HookError(f"The hook {name} is a generator, so calling it would do nothing. Use return.")
        offered = dict.fromkeys([*self._spec.slots, "user", "now"])
        filled: list[str] = []
        for parameter in inspect.signature(function).parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD:
                filled += [slot for slot in self._slots_around(name) if slot not in filled]
            elif parameter.name in offered and parameter.kind is not parameter.POSITIONAL_ONLY:
                filled.append(parameter.name)
            elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
                raise HookError(
                    f"The hook {name} takes {parameter.name}, which dlgkit cannot give it. "
                    f"It can be given these by name: {', '.join(offered)}."
                )
        return filled

    def _slots_around(self, name: str) -> list[str]:
        """What `**values` receives, even slots called `from` or `class`: all those of its tasks."""
        spec = self._spec
        callers = [
            root
            for root in spec.roots
            if any(isinstance(part, Call) and part.function == name for part in spec.parts_under(root))
        ]
        return list(dict.fromkeys(slot for root in callers or spec.roots for slot in spec.slots_under(root)))


def _read_rows(given: Iterable[Mapping[str, Any]]) -> list[Row]:
    rows = [dict(row) for row in itertools.islice(given, TABLE_ROWS + 1)]
    if len(rows) > TABLE_ROWS:
        raise ValueError(f"it gave more than {TABLE_ROWS:,} rows; have it filter them")
    return rows


def _called(spec: Spec) -> Iterator[str]:
    for subtask in spec.subtasks.values():
        yield from (part.function for part in subtask.parts if isinstance(part, Call))
    yield from (table.function for table in spec.tables.values() if table.function)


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
