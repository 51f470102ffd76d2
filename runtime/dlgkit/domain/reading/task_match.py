"""How well a task accounts for what a request says to do.

Each action of the clause must fill a role of the task, or be explained by it. One that does neither
rules the task out, unless its words have an idle sense too. What is explained scores points, and more
for a word that names the task than for one that hints at it. A value out of range still fills its role,
as a `misfit`, so that the user can be told the range.
"""

from attrs import Factory, define, evolve

from dlgkit.domain.answers import Roles
from dlgkit.domain.effects import MULTIPLES, SHARES, accepts, settled, tidy
from dlgkit.domain.reading.clauses import Action, Amount, Clause
from dlgkit.domain.reading.spans import Span
from dlgkit.domain.traits import converted
from dlgkit_dsl.domain.model import GET_STATE, Kind, Quantity, Setting, Task
from dlgkit_dsl.model.types import NumberType

NAMED, IMPLIED, HINTED = 3, 2, 1
"""Points for a word: "dim"; a state or a value; "too bright"."""

_LAST_HOUR = 24
_OF_VALUES = frozenset({"to", "at", "by"})
_PLACES_IN_A_RANGE = {"highest": 1, "lowest": 0, **SHARES}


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
    """A value was given as a level to reach, as in "raise it to 50"."""
    unit: float = 1
    """The size of the unit that the latest number was said in."""
    directed: bool = False
    """Some word says which way to go."""

    @property
    def merit(self) -> tuple[bool, float, bool]:
        """Other things being equal, "set the thermostat" is about a task that sets something."""
        has_setting = any(self.kind.states[name].default is not None for name in self.task.takes)
        sets_something = not self.score and "verbs" in self.clause.marks and has_setting
        return not self.misfit, self.score, sets_something

    @property
    def sets_degrees(self) -> bool:
        """It is an order with a temperature, which says what it is for: "make it 21 degrees"."""
        has_degrees = any(self.task.roles[name].scale for name in self.roles if name in self.task.roles)
        has_unit = any(action.amount and not action.amount.is_bare for action in self.clause.actions)
        return has_degrees and "verbs" in self.clause.marks and (has_unit or "state" in self.clause.marks)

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


Found = list[tuple[Fit, set[str]]]
"""The tasks that fit best, each with the devices that have it."""


def fits(clause: Clause, kind: Kind) -> list[Fit]:
    """Each of the kind's tasks that accounts for the clause."""
    for action in clause.actions:
        if not action.optional and _is_foreign(action.span, kind):
            return []
    hinted = clause.owners("hint")
    # "Put on some coffee" is not for a lamp.
    is_for_another = bool(hinted) and not clause.has_noun and kind.tasks.keys().isdisjoint(hinted)
    may_act = not (clause.question or is_for_another)
    may_tell = clause.question or "verbs" not in clause.marks
    tried = []
    for task in kind.tasks.values():
        if task.tells and may_tell:
            tried.append(_as_question(Fit(clause, kind, task)))
        elif may_act and not task.tells:
            tried.append(_as_order(Fit(clause, kind, task), hinted))
    return [_switched_off(found) or found for found in tried if found]


def _switched_off(found: Fit) -> Fit | None:
    """A level of 0 that is below the range means off: a lamp has no brightness of 0%."""
    role, task = found.misfit, found.task
    if role is None or role.scale or found.roles[role.name] != 0 or not role.allows(1):
        return None
    off = {name: False for name, value in task.sets.items() if value is True}
    opposite = next((other for other in found.kind.tasks.values() if off and other.sets == off), None)
    return evolve(found, task=opposite, roles={}, misfit=None) if opposite and task.takes else None


def _is_foreign(span: Span, kind: Kind) -> bool:
    """Whether it only names tasks that the kind lacks. This spares trying most kinds, task by task."""
    if not span.senses.keys() <= {"task", "also", "hint"}:
        return False
    if not kind.tasks.keys().isdisjoint([*span.owners("task"), *span.owners("hint")]):
        return False
    return not any(_is_also(span, kind, task) for task in kind.tasks.values())


def _as_order(found: Fit, hinted: list[str]) -> Fit | None:
    clause, task = found.clause, found.task
    # Values come first, because "raise it to 50" is no raise.
    rest = [action for action in clause.actions if not (task.roles and _takes_value(found, action))]
    for action in sorted(rest, key=lambda action: action.span.has("highest", "lowest")):
        if not (_explains(found, action) or action.optional):
            return None
    is_all_it_does = not found.kind.states and len(found.kind.tasks) == 2
    if is_all_it_does and "name" in clause.marks and not (clause.actions or clause.marks & {"verbs", "is"}):
        found.add(NAMED, firm=False)  # A scene's name is the request.
    undirected = task.shifts and found.score and not found.directed
    only_hinted = found.score == HINTED and "verbs" in clause.marks and task.name in hinted
    return None if undirected or only_hinted else found


def _as_question(found: Fit) -> Fit | None:
    clause, task = found.clause, found.task
    is_general = task.name == GET_STATE
    for action in clause.actions:
        is_all_it_asks = clause.question and len(clause.actions) == 1 and not action.span.has("verbs")
        if action.optional and not is_all_it_asks:
            continue
        states = [name for name in action.span.owners("state") if name in task.roles]
        values = _values_asked(found, action.span)
        if found.kind.is_passive and "thing" in clause.marks and action.span.has("state") and not states:
            continue  # What a sensor measures is in its name: "how much power is the dryer using?"
        if not (states or (values and clause.question) or task.name in action.span.owners("task")):
            return None
        for name, value in values.items():
            is_alternative = found.roles.get(name) not in (None, value)  # "Is it open or closed?"
            found.roles[name] = None if is_alternative else value
        if not values:
            found.roles |= dict.fromkeys(states)
        found.add(IMPLIED if is_general else NAMED)
    if clause.question:
        if is_general and "where" in clause.marks:
            found.roles["room"] = None
        if is_general and found.roles and "all" in clause.marks:
            found.roles["all"] = None
        found.add(HINTED)
    elif is_general and found.score:
        return None
    return found if is_general or found.roles or found.score > HINTED else None


def _values_asked(found: Fit, span: Span) -> dict[str, Setting]:
    values = {name: value for name, value in span.owners("value").items() if name in found.task.roles}
    for name in span.owners("task"):
        if name in found.kind.tasks and not values:
            values = _outcome(found.kind, found.kind.tasks[name], found.task)
    return values


def _outcome(kind: Kind, done: Task, asking: Task) -> dict[str, Setting]:
    """What "did I close it?" asks about: the yes/no states that the task decides."""
    state = settled(kind, done.sets)
    decided = {}
    for name, role in asking.roles.items():
        deciding = role.above[0] if role.above else name
        if deciding in done.sets and isinstance(state.get(name), bool):
            decided[name] = state[name]
    return decided


def _takes_value(found: Fit, action: Action) -> bool:
    span, task = action.span, found.task
    if action.amount:
        return _takes_number(found, action, action.amount)
    for role in task.roles.values():
        if role.name in found.roles:
            continue
        value = span.owners("value").get(role.name)
        if value is not None and role.allows(value):
            return _give(found, role, value)
        if not isinstance(role.type, NumberType):
            continue
        if task.shifts_state(role.name):
            value = _named_factor(found, action, role)
        else:
            value = _named_level(found, action, role)
            found.absolute |= value is not None and span.has("highest", "lowest", "level")
        if value is not None:
            found.absolute |= "to" in action.prepositions
            return _give(found, role, value)
    return False


def _named_factor(found: Fit, action: Action, role: Quantity) -> str | None:
    """The size of a change, in words such as "by half" or "double"."""
    factor = next(filter(action.span.has, (*SHARES, *MULTIPLES)), None)
    if factor is None or not accepts(found.task, role, factor):
        return None
    if factor in MULTIPLES:
        found.directed = True
        return factor
    return None if "to" in action.prepositions else factor


def _named_level(found: Fit, action: Action, role: Quantity) -> float | None:
    """The value of words such as "warm white", "maximum" or "half"."""
    assert isinstance(role.type, NumberType)
    span, low, high = action.span, role.type.low, role.type.high
    if role.key in span.owners("level"):
        return tidy(role, float(span.owners("level")[role.key]))
    word = next(filter(span.has, _PLACES_IN_A_RANGE), None)
    if word is None or low is None or high is None or action.prepositions & _OF_VALUES == {"by"}:
        return None
    # Where no state is named, "maximum" is about the kind's first number.
    numbers = [name for name, state in found.kind.states.items() if isinstance(state.type, NumberType)]
    if role.name not in (found.clause.owners("state") or numbers[:1]):
        return None
    share = _PLACES_IN_A_RANGE[word]
    counts_from_nothing = 0 <= low <= 1  # Half of 1..100 is 50.
    return tidy(role, high * share if counts_from_nothing else low + (high - low) * share)


def _takes_number(found: Fit, action: Action, amount: Amount) -> bool:
    task, prepositions = found.task, action.prepositions
    role = next((role for role in task.roles.values() if _could_measure(found, action, amount, role)), None)
    if role is None or prepositions == {"in"}:
        return False
    # Some languages have one word for "at" and for "by".
    allowed = {"by"} if task.shifts_state(role.name) else {"to", "at"}
    if prepositions & _OF_VALUES and not prepositions & allowed:
        return False
    found.absolute |= bool(prepositions & {"to", "at"}) and "by" not in prepositions
    unit = float(amount.units.get(role.key, 1))
    said = amount.number * unit
    if amount.scale and role.scale and amount.scale != role.scale:
        said = converted(said, amount.scale, role.scale, is_change=task.shifts_state(role.name))
        assert isinstance(role.type, NumberType)
        said = round(said) if role.type.whole or role.scale == "F" else round(said * 2) / 2
    earlier = found.roles.get(role.name) or 0
    if isinstance(earlier, str) or (earlier and (said >= earlier or unit >= found.unit)):
        return False  # Only a part in a smaller unit adds to a value, as in "1 minute 30 seconds".
    found.unit = unit
    total = round(earlier + said, 6)
    return _give(found, role, total if total % 1 else int(total))


def _could_measure(found: Fit, action: Action, amount: Amount, role: Quantity) -> bool:
    """A bare number needs some sign that it is a value: "lamp 2" is not a lamp at 2%."""
    if not isinstance(role.type, NumberType):
        return False
    if amount.scale:
        return role.scale is not None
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
    is_no_hour = "at" in action.prepositions and amount.number > _LAST_HOUR
    ends_an_order = "verbs" in clause.marks and action is clause.actions[-1] and not action.prepositions
    is_degrees = role.scale is not None and ends_an_order  # "put the heating on 21"
    is_a_value = bool(action.prepositions & {"to", "by"}) or alone or is_no_hour or is_degrees
    return len(found.task.roles) == 1 and is_a_value


def _give(found: Fit, role: Quantity, value: Setting) -> bool:
    found.roles[role.name] = value
    if not accepts(found.task, role, value):
        found.misfit = role
    # Of tasks that take this value, the one that needs nothing more is the likeliest.
    return found.add(IMPLIED + (found.task.required == (role.name,)) / 2)


def _explains(found: Fit, action: Action) -> bool:
    """The strongest way in which a word points to the task."""
    span, task = action.span, found.task
    direction = 1 if "up" in span.senses else -1 if "down" in span.senses else 0
    goes_that_way = task.shifts is not None and task.shifts[1] * direction > 0
    if task.name in span.owners("task") or goes_that_way:
        found.directed = True
        return found.add(NAMED)
    sets_it = not task.sets.items().isdisjoint(span.owners("value").items())
    if sets_it and not task.roles and not _does_more_than_needed(found, span):
        return found.add(HINTED if action.optional else NAMED)
    if task.roles and not task.roles.keys().isdisjoint(span.owners("state")):
        return found.add(HINTED if action.optional else IMPLIED)
    hinted = task.name in span.owners("hint")
    if hinted or _is_also(span, found.kind, task):
        found.directed = True
        return found.add(HINTED, firm=hinted)
    if found.directed and _goes_all_the_way(found, span):
        return found.add(IMPLIED, firm=False)
    says_which = task.during is not None and span.owners("value").get(task.during) is True  # "that's playing"
    if sets_it or says_which or (direction and found.absolute):
        return True
    return span.has("task", "also") and any(
        _includes(found, other)
        for other in found.kind.tasks.values()
        if other.name in span.owners("task") or _is_also(span, found.kind, other)
    )


def _does_more_than_needed(found: Fit, span: Span) -> bool:
    """Resuming turns a player on too, but "player on" is for the task that does only that."""
    said = span.owners("value").items()
    plainest = [task for task in found.kind.tasks.values() if task.sets and task.sets.items() <= said]
    return any(not task.roles for task in plainest) and found.task not in plainest


def _goes_all_the_way(found: Fit, span: Span) -> bool:
    """The "fully" of "close it fully" is no 100%."""
    levels = [value for value in found.task.sets.values() if not isinstance(value, bool | str)]
    if not levels or len(found.task.touches) > 1:
        return False
    return span.has("highest") or (span.has("lowest") and not levels[0])


def _includes(found: Fit, named: Task) -> bool:
    """In "open the blind halfway", the task named is taken in by a fuller one."""
    task = found.task
    overruled = any(state in found.roles and state in named.touches for state in task.takes)
    if named.shifts:
        return overruled and found.absolute
    does_no_more = bool(named.sets) and not named.roles and named.sets.items() <= task.sets.items()
    return overruled or does_no_more


def _is_also(span: Span, kind: Kind, task: Task) -> bool:
    return "also" in span.senses and f"{kind.name}:{task.name}" in span.senses["also"]
