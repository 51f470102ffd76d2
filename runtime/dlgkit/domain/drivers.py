"""The author's functions that carry tasks to real devices."""

import datetime as dt
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from dlgkit.domain.answers import Roles
from dlgkit.domain.effects import State, after, settled
from dlgkit.domain.errors import DomainError
from dlgkit_dsl.domain.model import Device, Kind, Task
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Call

Function = Callable[..., Any]

ANY_TASK = "run_task"
"""The hook for tasks that have none of their own name."""
_GIVEN = ("device", "task", "kind", "room", "value", "roles", "state", "user", "now")


class Drivers:
    def __init__(self, spec: Spec, kinds: Mapping[str, Kind], hooks: Mapping[str, Function]) -> None:
        self._kinds = kinds
        called = {
            part.function for sub in spec.subtasks.values() for part in sub.parts if isinstance(part, Call)
        }
        tasks = [task for kind in kinds.values() for task in kind.tasks.values()]
        names = ({task.name for task in tasks} - called) | {ANY_TASK}
        self._hooks = {name: hook for name, hook in hooks.items() if name in names}
        self._parameters = {
            name: _parameters(
                name, hook, [role for task in tasks if name in (task.name, ANY_TASK) for role in task.roles]
            )
            for name, hook in self._hooks.items()
        }
        self._real = any(not task.tells and {task.name, ANY_TASK} & self._hooks.keys() for task in tasks)

    def run(
        self, device: Device, task: Task, roles: Roles, state: State, user: str | None, now: dt.datetime
    ) -> State:
        """The state after the task: as its effects say, but for what the hook reports."""
        kind = self._kinds[device.kind]
        state = after(kind, task, roles, state)
        name = task.name if task.name in self._hooks or task.tells else ANY_TASK
        if name not in self._hooks:
            if self._real and not task.tells:  # or it would seem done
                raise DomainError(f"There is no hook called {task.name} or {ANY_TASK}.")
            return state
        # A device is told the new level, so that it needs no idea of steps or halves.
        roles = {**roles, task.shifts[0]: state[task.shifts[0]]} if task.shifts else roles
        value, room = next(iter(roles.values()), None), roles.get("room", device.room)
        given = (device.name, task.name, kind.name, room, value, dict(roles), dict(state), user, now)
        arguments = {**dict(zip(_GIVEN, given, strict=True)), **roles}
        returned = self._hooks[name](**{key: arguments.get(key) for key in self._parameters[name]})
        return _outcome(name, kind, task, state, returned)


def _outcome(hook: str, kind: Kind, task: Task, expected: State, returned: object) -> State:
    if returned is False or inspect.isawaitable(returned) or inspect.isgenerator(returned):
        raise DomainError(f"The hook {hook} returned {returned!r}, so its work was not done.")
    if not isinstance(returned, Mapping):
        return expected
    state = settled(kind, {**expected, **checked(kind, returned)})
    for name, wanted in task.sets.items():  # A number may still be on its way.
        if isinstance(wanted, bool) and state[name] != wanted:
            raise DomainError(f"The hook {hook} reports that {name} is still {state[name]}.")
    return state


def checked(kind: Kind, state: State) -> State:
    for name, value in state.items():
        if name not in kind.states:
            raise DomainError(f"A {kind.name} has no state {name}. It has: {', '.join(kind.states)}.")
        if not kind.states[name].allows(value):
            raise DomainError(f"The {name} of a {kind.name} cannot be {value!r}.")
    return state


def _parameters(name: str, hook: Function, roles: list[str]) -> list[str]:
    if inspect.iscoroutinefunction(hook):
        raise DomainError(f"The hook {name} is async. Wrap it in a plain function that waits for its result.")
    offered = dict.fromkeys([*_GIVEN, *roles])
    filled: list[str] = []
    for parameter in inspect.signature(hook).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            filled += _GIVEN
        elif parameter.name in offered:
            filled.append(parameter.name)
        elif parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
            raise DomainError(f"The hook {name} takes {parameter.name}. It can take: {', '.join(offered)}.")
    return filled
