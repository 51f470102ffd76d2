"""Carry a task to a real device, through the author's hooks.

With no hooks the home is simulated, and a task's effects are its result. Once any task has a hook, a task
without one fails, since it would otherwise seem done. A hook's own report outranks the effects.
"""

import datetime as dt
from collections.abc import Mapping

from dlgkit.domain.answers import DomainError, NotDone, Roles
from dlgkit.domain.effects import State, after, settled
from dlgkit.hooks import Function, Hook, HookError, Steps
from dlgkit_dsl.domain.model import Device, Kind, Setting, Task
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Call

ANY_TASK = "run_task"
"""The hook for tasks that have none of their own name."""
_GIVEN = ("device", "task", "kind", "room", "value", "roles", "state", "user", "now")


class Drivers:
    def __init__(self, spec: Spec, kinds: Mapping[str, Kind], hooks: Mapping[str, Function]) -> None:
        tasks = [task for kind in kinds.values() for task in kind.tasks.values()]
        parts = (part for subtask in spec.subtasks.values() for part in subtask.parts)
        called = {part.function for part in parts if isinstance(part, Call)}
        names = ({task.name for task in tasks} - called) | {ANY_TASK}
        self._hooks = {name: _bind(name, hooks[name], tasks) for name in hooks if name in names}
        self._is_real = any(self._hook_for(task) for task in tasks if not task.tells)

    def run(
        self,
        device: Device,
        kind: Kind,
        task: Task,
        roles: Roles,
        state: State,
        user: str | None,
        now: dt.datetime,
    ) -> Steps[State]:
        """The state after the task: as its effects say, but for what the hook reports."""
        expected = after(kind, task, roles, state)
        hook = self._hook_for(task)
        if hook is None:
            if self._is_real and not task.tells:
                raise NotDone(f"There is no hook called {task.name} or {ANY_TASK}.")
            return expected
        if task.shifts:  # A device is told the new level, so that it needs no idea of steps or halves.
            shifted, _ = task.shifts
            roles = {**roles, shifted: expected[shifted]}
        given = {
            "device": device.name,
            "task": task.name,
            "kind": kind.name,
            "room": device.room,
            "value": next(iter(roles.values()), None),
            "roles": dict(roles),
            "state": dict(expected),
            "user": user,
            "now": now,
        }
        try:
            returned = yield from hook.call({**given, **roles})
        except HookError as error:  # It returned a generator, so none of it ran.
            raise NotDone(str(error)) from error
        return _reported(hook.name, kind, task, expected, returned)

    def _hook_for(self, task: Task) -> Hook | None:
        if task.name in self._hooks or task.tells:
            return self._hooks.get(task.name)
        return self._hooks.get(ANY_TASK)


def _bind(name: str, function: Function, tasks: list[Task]) -> Hook:
    roles = [role for task in tasks if name in (task.name, ANY_TASK) for role in task.roles]
    try:
        return Hook.bind(name, function, dict.fromkeys([*_GIVEN, *roles]), rest=_GIVEN)
    except HookError as error:
        raise DomainError(str(error)) from None


def _reported(hook: str, kind: Kind, task: Task, expected: State, returned: object) -> State:
    if returned is False:
        raise NotDone(f"The hook {hook} returned {returned!r}, so its work was not done.")
    if not isinstance(returned, Mapping):
        return expected
    state = settled(kind, {**expected, **checked(kind, returned)})
    for name, wanted in task.sets.items():  # A number may still be on its way.
        if isinstance(wanted, bool) and state[name] != wanted:
            raise NotDone(f"The hook {hook} reports that {name} is still {state[name]}.")
    return state


def checked(kind: Kind, state: Mapping[str, Setting | None]) -> State:
    """Without the states given as None."""
    for name, value in state.items():
        if name not in kind.states:
            raise DomainError(f"A {kind.name} has no state {name}. It has: {', '.join(kind.states)}.")
        if value is not None and not kind.states[name].allows(value):
            raise DomainError(f"The {name} of a {kind.name} cannot be {value!r}.")
    return {name: value for name, value in state.items() if value is not None}
