"""What a task does to a device's state, and how to take that back."""

from collections.abc import Mapping

from dlgkit.domain.answers import DomainError, Roles
from dlgkit_dsl.domain.model import Kind, Quantity, Setting, Task
from dlgkit_dsl.model.types import NumberType, YesNoType

State = Mapping[str, Setting]

SHARES = {"half": 1 / 2, "third": 1 / 3, "quarter": 1 / 4}
MULTIPLES = {"double": 2, "triple": 3, "quadruple": 4}


def settled(kind: Kind, state: State) -> State:
    """With the states of the kind and no other, each in its range or else as it starts, if that is known."""
    full = {}
    for name, quantity in kind.states.items():
        if quantity.allows(state.get(name)):
            full[name] = state[name]
        elif quantity.default is not None:
            full[name] = quantity.default
    for name, quantity in kind.states.items():
        if quantity.above and quantity.above[0] in full:
            full[name] = float(full[quantity.above[0]]) > quantity.above[1]
    return full


def after(kind: Kind, task: Task, roles: Roles, state: State) -> State:
    changed = {**state, **task.sets}
    changed |= {name: value for name in task.takes if (value := roles.get(name)) is not None}
    if task.shifts:
        name, step = task.shifts
        changed[name] = _shifted(kind.states[name], float(state[name]), step, roles.get(name))
    return settled(kind, changed)


def is_idle(kind: Kind, task: Task, state: State) -> bool:
    """Whether it would change nothing, whatever its roles."""
    if task.shifts:
        return after(kind, task, {}, state) == state
    return bool(task.sets) and not task.roles and task.sets.items() <= state.items()


def reverses(kind: Kind, later: str, earlier: str) -> bool:
    """Whether one task gives another value to a state that the other sets."""
    if not {later, earlier} <= kind.tasks.keys():
        return False
    first, then = kind.tasks[earlier].sets, kind.tasks[later].sets
    return any(then.get(name, value) != value for name, value in first.items())


def is_plausible(kind: Kind, task: Task, roles: Roles, state: State) -> bool:
    """Whether each value that it would set is a usual one."""
    changed = after(kind, task, roles, state)
    named = task.shifts[:1] if task.shifts else [name for name in task.takes if roles.get(name) is not None]
    return all(kind.states[name].is_usual(changed[name]) for name in named)


def accepts(task: Task, role: Quantity, value: Setting) -> bool:
    """A role that shifts a state takes the size of the change: a number above 0, a share or a multiple."""
    if task.shifts is None or not task.shifts_state(role.name):
        return role.allows(value)
    if isinstance(value, str):
        raises = task.shifts[1] > 0
        return value in SHARES or (value in MULTIPLES and raises)
    return not isinstance(value, bool) and value > 0


def named_values(task: Task, role: Quantity) -> list[Setting]:
    named: list[Setting] = (
        [True, False] if isinstance(role.type, YesNoType) else [*role.values, *SHARES, *MULTIPLES]
    )
    return [value for value in named if accepts(task, role, value)]


def completed(task: Task, roles: Roles) -> Roles:
    """With the defaults added. Raises DomainError if a role is missing or out of range."""
    for name, value in roles.items():
        if name in task.roles and value is not None and not accepts(task, task.roles[name], value):
            raise DomainError(f"{task.name} cannot take {value!r} as its {name}.")
    if missing := [name for name in task.required if roles.get(name) is None]:
        raise DomainError(f"{task.name} needs its {' and '.join(missing)}.")
    unsaid = (role for role in task.roles.values() if role.name not in roles and role.default is not None)
    return {**roles, **{role.name: role.default for role in unsaid}}


def way_back(kind: Kind, state: State, wanted: State) -> list[tuple[Task, Roles]] | None:
    """Tasks that lead from one state to the other, none of which needs care. None if there are none."""
    steps: list[tuple[Task, Roles]] = []
    plain = (task for task in kind.tasks.values() if not (task.careful or task.shifts))
    # Those that take a value go first, since they may also switch the device on.
    for task in sorted(plain, key=lambda task: not task.takes):
        roles = {name: wanted[name] for name in task.takes if name in wanted}
        moved = after(kind, task, roles, state)
        mends = any(
            state.get(name) != wanted[name] == moved[name]
            for name in wanted.keys() & (task.takes or task.sets)
        )
        if mends and set(task.required) <= roles.keys():
            steps.append((task, roles))
            state = moved
    settable = {name for task in kind.tasks.values() if not task.tells for name in task.touches}
    return steps if all(state.get(name) == wanted[name] for name in settable & wanted.keys()) else None


def tidy(quantity: Quantity, number: float) -> float:
    """The nearest value in range, as an int if it is whole."""
    assert isinstance(quantity.type, NumberType)
    number = quantity.clamp(round(number, 0 if quantity.type.whole else 6))
    return number if number % 1 else int(number)


def _shifted(quantity: Quantity, now: float, step: float, amount: Setting | None) -> float:
    if not isinstance(amount, str):
        change = amount or abs(step)
    elif amount in SHARES:
        change = abs(now) * SHARES[amount]
    else:
        change = abs(now) * (MULTIPLES[amount] - 1)
    return tidy(quantity, now + change if step > 0 else now - change)
