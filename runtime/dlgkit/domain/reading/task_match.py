"""How well a task accounts for what a request says to do. One word that it cannot explain rules it out."""

from attrs import Factory, define

from dlgkit.domain.answers import Roles
from dlgkit.domain.effects import MULTIPLES, SHARES, accepts, settled, tidy
from dlgkit.domain.reading.clauses import Action, Amount, Clause
from dlgkit_dsl.domain.model import GET_STATE, Kind, Quantity, Setting, Task
from dlgkit_dsl.model.types import NumberType

NAMED, IMPLIED, HINTED = 3, 2, 1
"""Points for a word: "dim"; a state or a value; "too bright"."""


@define
class Fit:
    clause: Clause
    kind: Kind
    task: Task
    roles: dict[str, Setting | None] = Factory(dict)
    score: float = 0
    firm: bool = False
    """Something besides an `also` word points to the task."""
    misfit: Quantity | None = None
    """The role that was given a value outside its range."""
    absolute: bool = False
    directed: bool = False

    @property
    def merit(self) -> tuple[bool, float, bool]:
        """Other things being equal, "set the thermostat" is about a task that sets something."""
        return (
            not self.misfit,
            self.score,
            not self.score and "verbs" in self.clause.marks and bool(self.task.takes),
        )

    def given(self, roles: Roles) -> "Fit":
        """With the values of an earlier request, which may be out of this kind's range."""
        for name, value in roles.items():
            if name in self.task.roles and value is not None:
                _give(self, self.task.roles[name], value)
        return self

    def add(self, points: float, *, firm: bool = True) -> bool:
        self.score += points
        self.firm |= firm
        return True


def fit(clause: Clause, kind: Kind, task: Task) -> Fit | None:
    if clause.question and not task.tells:
        return None
    found = Fit(clause, kind, task)
    if task.tells:
        return _as_question(found)
    hinted = clause.owners("hint")
    if hinted and not clause.has_noun and kind.tasks.keys().isdisjoint(hinted):
        return None  # "Put on some coffee" is not for a lamp.
    # Values come first, because "raise it to 50" is no raise.
    rest = [action for action in clause.actions if not _takes_value(found, action)]
    if not all(_explains(found, action) or action.optional for action in rest):
        return None
    undirected = task.shifts and found.score and not found.directed
    only_hinted = found.score == HINTED and "verbs" in clause.marks and task.name in hinted
    return None if undirected or only_hinted else found


def _as_question(found: Fit) -> Fit | None:
    clause, task = found.clause, found.task
    for action in clause.actions:
        senses = action.span.senses
        states = {name: None for name in senses.get("state", ()) if name in task.roles}
        values = {name: value for name, value in senses.get("value", {}).items() if name in task.roles}
        for name in senses.get("task", ()):
            if name in found.kind.tasks and not values:
                values = _outcome(found.kind, found.kind.tasks[name], task)
        if action.optional and (found.roles or not clause.question or len(clause.actions) > 1):
            continue
        if not (states or (values and clause.question) or task.name in senses.get("task", ())):
            return None
        # "Is it open or closed?" asks for neither value.
        found.roles |= {
            name: None if found.roles.get(name) not in (None, value) else value
            for name, value in values.items()
        } or states
        found.add(IMPLIED + (task.name != GET_STATE))
    if clause.question:
        found.roles |= {"room": None} if "where" in clause.marks and task.name == GET_STATE else {}
        found.add(HINTED)
    elif "verbs" in clause.marks or (found.score and task.name == GET_STATE):
        return None
    return found if task.name == GET_STATE or found.roles or found.score > HINTED else None


def _outcome(kind: Kind, done: Task, asking: Task) -> dict[str, Setting]:
    """What "did I close it?" asks about: the yes/no states that the task decides."""
    state = settled(kind, done.sets)
    decided = (name for name, role in asking.roles.items() if (role.above or (name,))[0] in done.sets)
    return {name: state[name] for name in decided if isinstance(state[name], bool)}


def _takes_value(found: Fit, action: Action) -> bool:
    senses, task = action.span.senses, found.task
    if action.amount:
        return _takes_number(found, action, action.amount)
    for role in task.roles.values():
        if role.name in found.roles:
            continue
        value = senses["value"].get(role.name) if "value" in senses else None
        if value is not None and role.allows(value):
            return _give(found, role, value)
        if isinstance(role.type, NumberType) and (value := _named_number(found, action, role)) is not None:
            found.absolute |= not _is_shifted(task, role) and (action.span.has("highest", "lowest", "level"))
            found.absolute |= "to" in action.prepositions
            return _give(found, role, value)
    return False


def _named_number(found: Fit, action: Action, role: Quantity) -> Setting | None:
    """The value of words such as "warm white", "maximum", "half" or "double"."""
    assert isinstance(role.type, NumberType)
    span, low, high = action.span, role.type.low, role.type.high
    if _is_shifted(found.task, role):
        factor = next((name for name in (*SHARES, *MULTIPLES) if name in span.senses), None)
        if factor is None or not accepts(found.task, role, factor):
            return None
        found.directed |= factor in MULTIPLES
        return factor if factor in MULTIPLES or "to" not in action.prepositions else None
    if role.key in span.senses.get("level", ()):
        return tidy(role, float(span.senses["level"][role.key]))
    share = next(
        (part for name, part in {"highest": 1, "lowest": 0, **SHARES}.items() if span.has(name)), None
    )
    if share is None or low is None or high is None or action.prepositions & {"to", "at", "by"} == {"by"}:
        return None
    numbers = (name for name, state in found.kind.states.items() if isinstance(state.type, NumberType))
    if role.name not in (found.clause.owners("state") or [next(numbers, "")]):
        return None
    return tidy(role, high * share if 0 <= low <= 1 else low + (high - low) * share)


def _takes_number(found: Fit, action: Action, amount: Amount) -> bool:
    task, prepositions = found.task, action.prepositions
    roles = [role for role in task.roles.values() if _could_measure(found, action, amount, role)]
    if not roles or prepositions == {"in"}:
        return False
    role = roles[0]
    # Some languages have one word for "at" and for "by".
    allowed = {"by"} if _is_shifted(task, role) else {"to", "at"}
    if prepositions & {"to", "at", "by"} and not prepositions & allowed:
        return False
    found.absolute |= bool(prepositions & {"to", "at"}) and "by" not in prepositions
    earlier = found.roles.get(role.name) or 0  # as in "1 minute 30 seconds"
    if isinstance(earlier, str) or (
        earlier and float(amount.units.get(role.key, 1)) * amount.number >= earlier
    ):
        return False
    number = round(earlier + amount.number * float(amount.units.get(role.key, 1)), 6)
    return _give(found, role, number if number % 1 else int(number))


def _could_measure(found: Fit, action: Action, amount: Amount, role: Quantity) -> bool:
    """A bare number needs some sign that it is a value: "lamp 2" is not a lamp at 2%."""
    if not isinstance(role.type, NumberType):
        return False
    if amount.units:
        return role.key in amount.units
    clause = found.clause
    if role.name in found.roles:
        return False
    if states := clause.owners("state"):
        return role.name in states
    if role.name not in found.kind.states:
        return not action.prepositions and len(clause.actions) > 1
    alone = len(clause.actions) == 1 and (clause.has_noun or "at" in action.prepositions)
    return len(found.task.roles) == 1 and (bool(action.prepositions & {"to", "by"}) or alone)


def _give(found: Fit, role: Quantity, value: Setting) -> bool:
    found.roles[role.name] = value
    if not accepts(found.task, role, value):
        found.misfit = role
    # Of tasks that take this value, the one that needs nothing more is the likeliest.
    return found.add(IMPLIED + (found.task.required == (role.name,)) / 2)


def _explains(found: Fit, action: Action) -> bool:
    senses, task = action.span.senses, found.task
    direction = 1 if "up" in senses else -1 if "down" in senses else 0
    if task.name in senses.get("task", ()) or (task.shifts and task.shifts[1] * direction > 0):
        found.directed = True
        return found.add(NAMED)
    sets_it = any(task.sets.get(state) == value for state, value in senses.get("value", {}).items())
    if sets_it and not task.roles:
        return found.add(NAMED - action.optional * IMPLIED)
    if not task.roles.keys().isdisjoint(senses.get("state", ())):
        return found.add(HINTED if action.optional else IMPLIED)
    if (hinted := task.name in senses.get("hint", ())) or f"{found.kind.name}:{task.name}" in senses.get(
        "also", ()
    ):
        found.directed = True
        return found.add(HINTED, firm=hinted)
    return sets_it or (bool(direction) and found.absolute) or _includes_another(found, action)


def _includes_another(found: Fit, action: Action) -> bool:
    """In "open the blind halfway", the task named is taken in by a fuller one."""
    task, senses = found.task, action.span.senses
    for other in found.kind.tasks.values():
        if other.name in senses.get("task", ()) or f"{found.kind.name}:{other.name}" in senses.get(
            "also", ()
        ):
            overruled = not other.touches.isdisjoint(found.roles.keys() & set(task.takes))
            if other.shifts:
                if overruled and found.absolute:
                    return True
            elif overruled or (other.sets and not other.roles and other.sets.items() <= task.sets.items()):
                return True
    return False


def _is_shifted(task: Task, role: Quantity) -> bool:
    return task.shifts is not None and task.shifts[0] == role.name
