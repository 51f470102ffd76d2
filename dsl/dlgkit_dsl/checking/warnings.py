"""What is legal but surely unmeant. Only `dlg check` and the editor look for these.

There are four kinds: what no conversation reaches, words that could mean two things, tuning that can never
apply, and hooks that would not work as meant.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from dlgkit_dsl.checking.hooks import warn_of_hooks
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.satisfiability import NEVER_TRUE, can_hold
from dlgkit_dsl.checking.settings import read_currencies
from dlgkit_dsl.diagnostics import Label, Problems, suggest
from dlgkit_dsl.model.expressions import Not, Observable, Signal
from dlgkit_dsl.model.spec import Expectation, Slot, Spec
from dlgkit_dsl.model.subtasks import (
    Do,
    Finish,
    Frame,
    HandOver,
    RewardClause,
    Rule,
    SetSlot,
    Stop,
    Subtask,
    Tuning,
)
from dlgkit_dsl.model.types import EnumValue, item_task
from dlgkit_dsl.values import slots_in, spoken


def add_warnings(spec: Spec, names: Names) -> None:
    _warn_of_unused(spec, names)
    _warn_of_ambiguity(spec, names.problems)
    _warn_of_dead_tuning(spec, names.problems)
    warn_of_hooks(spec, names)


_WAYS_TO_USE = {
    "type": "Give it to a slot",
    "item": "List it in a slot's `many`",
    "table": "Query it",
    "style": "Name it in a frame's `compete`",
}


def _warn_of_unused(spec: Spec, names: Names) -> None:
    problems, own = names.problems, str(spec.path)
    _unreached(spec, names)
    referred = {(str(word), kind) for word, kind in names.references}
    for kind, way in _WAYS_TO_USE.items():
        for name in (node.children[0] for node in names.all(kind)):
            built_in = kind == "style" and name in ("plain", "open", "guided")
            if (name, kind) not in referred and name.path == own and not built_in:
                problems.warn(name.span, f"The {kind} `{name}` is never used.", f"{way}, or remove it.")
    for subtask in spec.subtasks.values():
        _dead_parts(subtask, spec, problems)
        _late_sets(subtask, spec, problems)
        _conditions_on_items(subtask, spec, problems)
    _idle_conditions(spec, problems)
    _unknown_currencies(names)
    for script in spec.scripts:
        if not any(isinstance(step, Expectation) for step in script.steps):
            problems.warn(script.span, "This test expects nothing.", "Add an `expect` line.")


def _unreached(spec: Spec, names: Names) -> None:
    """A used file may be a library, of which a spec needs only some."""
    own = str(spec.path)
    done = {part.subtask for root in spec.roots for part in spec.parts_under(root) if isinstance(part, Do)}
    for name in spec.subtasks.keys() - done - set(spec.roots):
        if (span := spec.subtasks[name].span).path == own:
            hint = f'Add `do {name}` to another subtask, or make it a task with `on "PHRASE"`.'
            names.problems.warn(span, f"The subtask `{name}` never runs.", hint)
    collected = _collected(spec)
    collected.update(slot for item in spec.items.values() for slot in item.slots)
    for name, slot in spec.slots.items():
        if name not in collected and slot.span.path == own:
            hint = "Add it to a `collect` or an `offer`, or remove it."
            names.problems.warn(slot.span, f"The slot `{name}` is never collected.", hint)


_ENDINGS: dict[type, tuple[str, str]] = {
    Finish: ("finish", "the task ends here"),
    Stop: ("stop", "the conversation ends here"),
    HandOver: ("hand over", "a person takes over here"),
}


def _dead_parts(subtask: Subtask, spec: Spec, problems: Problems) -> None:
    for part in subtask.parts:
        if part.when and not can_hold([part.when], spec):
            problems.warn(part.when.span, "This is never true, so the part never runs.", NEVER_TRUE)
    for part, following in pairwise(subtask.parts):
        if type(part) in _ENDINGS and part.when is None and not subtask.any_order:
            keyword, effect = _ENDINGS[type(part)]
            hint = f"Move it above the `{keyword}`."
            problems.warn(following.span, "This part never runs.", hint, Label(part.span, effect))


def _late_sets(subtask: Subtask, spec: Spec, problems: Problems) -> None:
    filled: dict[str, Frame] = {}
    for part in subtask.parts if not subtask.any_order else ():
        if isinstance(part, Frame) and part.when is None:
            required = (it for it in part.slots if not (spec.slots[it].default or spec.slots[it].when))
            filled |= dict.fromkeys(required, part)
        elif isinstance(part, SetSlot) and part.slot in filled:
            message = f"`set` fills only an empty slot, and `{part.slot}` has a value by now."
            label = Label(filled[part.slot].span, "collected here")
            problems.warn(part.span, message, "Move it above the `collect`.", label)


def _conditions_on_items(subtask: Subtask, spec: Spec, problems: Problems) -> None:
    for condition in filter(None, (part.when for part in subtask.parts if spec.items)):
        in_items = {slot for item in spec.items.values() for slot in item.slots} - _collected(spec)
        for name in (slot for slot in slots_in(condition) if slot in in_items):
            message = f"Each item has its own `{name}`, so the task has none to test."
            problems.warn(condition.span, message, "Give the order to a `look`, and test what that returns.")


def _collected(spec: Spec) -> set[str]:
    """The slots of the frames that the author wrote."""
    written = (each for name, each in spec.subtasks.items() if name not in map(item_task, spec.items))
    return {slot for each in written for part in each.parts if isinstance(part, Frame) for slot in part.slots}


def _unknown_currencies(names: Names) -> None:
    types = (node.children[1] for node in (*names.all("slot"), *names.all("type")))
    for code in (node.children[0] for node in types if node.data == "money_type"):
        if code not in (known := read_currencies()):
            hint = suggest(code, known, "Write its code in ISO 4217.")
            names.problems.warn(code.span, f"No currency has the code `{code}`.", hint)


def _idle_conditions(spec: Spec, problems: Problems) -> None:
    for slot in spec.slots.values():
        if slot.when and not can_hold([slot.when], spec):
            problems.warn(
                slot.when.span, f"This is never true, so `{slot.name}` is never asked for.", NEVER_TRUE
            )
    for check in spec.checks:
        if not slots_in(check.condition):
            problems.warn(
                check.span, "This check names no slot, so it is never tested.", "Name the slot to test."
            )
        elif not can_hold([check.condition], spec):
            problems.warn(check.span, "No value can pass this check.", "A check says what must be true.")


def _warn_of_ambiguity(spec: Spec, problems: Problems) -> None:
    lists = {id(slot.type): slot.type for slot in spec.slots.values()}
    for slot_type in lists.values():
        _shared_synonyms(slot_type.choices, problems)
        _yes_and_no_as_words(slot_type.choices, problems)
    _shared_triggers(spec, problems)
    for root in spec.roots:
        _twin_slots([spec.slots[name] for name in spec.slots_under(root)], problems)


def _shared_synonyms(choices: tuple[EnumValue, ...], problems: Problems) -> None:
    described = [choice for choice in choices if choice.synonyms]
    owners = {spoken(choice.name): choice for choice in choices} if described else {}
    for choice in described:
        for synonym in choice.synonyms:
            if (owner := owners.setdefault(spoken(synonym), choice)) is not choice:
                message = f'"{synonym}" could mean both `{owner.name}` and `{choice.name}`.'
                problems.warn(
                    choice.span, message, "Keep it for one of them.", Label(owner.span, "the other")
                )


def _yes_and_no_as_words(choices: tuple[EnumValue, ...], problems: Problems) -> None:
    if len(choices) == 2 and {spoken(choice.name) for choice in choices} == {"yes", "no"}:
        message = 'This is a list of two words, so a hook would get the text "no", which counts as true.'
        problems.warn(choices[0].span, message, "Give the slot the type `yesno`.")


def _shared_triggers(spec: Spec, problems: Problems) -> None:
    owners: dict[str, Subtask] = {}
    for subtask in spec.subtasks.values():
        for phrase in subtask.triggers:
            if (owner := owners.setdefault(spoken(phrase), subtask)) is not subtask:
                message = f'"{phrase}" could start both `{owner.name}` and `{subtask.name}`.'
                problems.warn(
                    subtask.span, message, "Keep it for one of them.", Label(owner.span, "the other")
                )


def _twin_slots(slots: list[Slot], problems: Problems) -> None:
    firsts: dict[Hashable, Slot] = {}
    for slot in slots:
        if (family := slot.type.family) is None or slot.secret or slot.unwanted or not slot.span.path:
            continue
        twin = firsts.setdefault((family, frozenset(map(spoken, slot.cues))), slot)
        if twin is not slot and twin.type.overlaps(slot.type):
            message = f"`{twin.name}` and `{slot.name}` take the same values, and no cue tells them apart."
            hint = 'Give each a `cue` of its own, such as "from" and "to", or "_ adults" and "_ children".'
            problems.warn(slot.span, message, hint, Label(twin.span, "the other"))


Clause = Rule | RewardClause

_FEWEST_SLOTS = {"echo": 2, "confirm_all": 2, "advance": 2, "echo_all": 3}
_LOOK_BACK = 20
"""Earlier clauses held against each one, so that a long list stays linear."""


def _warn_of_dead_tuning(spec: Spec, problems: Problems) -> None:
    tunings: list[tuple[Tuning, Frame | None]] = [(Tuning(rewards=spec.rewards), None)]
    for subtask in spec.subtasks.values():
        tunings.append((subtask.tuning, None))
        tunings += [(part.tuning, part) for part in subtask.parts if isinstance(part, Frame)]
    for tuning, frame in tunings:
        _dead_clauses(tuning.rewards, spec, problems)
        _dead_rules(tuning.rules, spec, problems)
        if frame:
            _illegal_acts([*tuning.rules, *tuning.rewards], frame, spec, problems)


def _illegal_acts(items: Sequence[Clause], frame: Frame, spec: Spec, problems: Problems) -> None:
    for item in items:
        for act in item.actions:
            if reason := _never_legal(act, frame, spec):
                problems.warn(item.span, f"`{act}` is never legal in this frame, {reason}.", "Leave it out.")


def _never_legal(act: str, frame: Frame, spec: Spec) -> str | None:
    askable = [slot for slot in frame.slots if not spec.slots[slot].type.yes_no]
    if act == "present" and not frame.offer:
        return "which is no `offer`"
    if act == "accept" and not (frame.until_filled or frame.searched):
        return "which goes on until its slots are confirmed"
    if act == "advance" and Observable(Signal.FOCUS) not in frame.tuning.observe:
        return "which does not observe `focus`"
    if len(frame.slots) < _FEWEST_SLOTS.get(act, 0):
        return "which has too few slots"
    if act in ("echo", "echo_all") and not askable:
        return "whose questions are all yes or no"
    return None


def _dead_clauses(clauses: Sequence[RewardClause], spec: Spec, problems: Problems) -> None:
    catch_all: RewardClause | None = None
    for position, clause in enumerate(clauses):
        earlier = [catch_all] if catch_all else clauses[max(0, position - _LOOK_BACK) : position]
        if not _can_apply(clause, [], spec):
            problems.warn(
                clause.span, "This clause never applies, since its condition is never true.", NEVER_TRUE
            )
        elif culprit := _shadow(clause, earlier, spec):
            hint = "The first clause that matches gives the reward, so put the narrower one first."
            problems.warn(
                clause.span, "This clause never applies.", hint, Label(culprit.span, "this matches first")
            )
        if not (catch_all or clause.actions or clause.condition):
            catch_all = clause


def _dead_rules(rules: Sequence[Rule], spec: Spec, problems: Problems) -> None:
    stronger: defaultdict[bool, list[Rule]] = defaultdict(list)
    bans = [rule for rule in rules if not rule.always][:_LOOK_BACK]
    for rule in rules:
        if not _can_apply(rule, [], spec):
            problems.warn(
                rule.span, "This rule never applies, since its condition is never true.", NEVER_TRUE
            )
        elif rule.always and (ban := _shadow(rule, bans, spec)):
            hint = "`never` beats `always`. Narrow one of them."
            problems.warn(
                rule.span, "This rule never applies.", hint, Label(ban.span, "this forbids the action")
            )
        elif twin := _shadow(rule, stronger[rule.always][-_LOOK_BACK:], spec):
            problems.warn(
                rule.span, "This rule adds nothing.", "Remove it.", Label(twin.span, "this covers it")
            )
        stronger[rule.always].append(rule)


def _shadow(item: Clause, others: Sequence[Clause], spec: Spec) -> Clause | None:
    """If `others` between them match wherever `item` does, the one that completes the cover."""
    if not others or _can_apply(item, others, spec):
        return None
    return next(other for count, other in enumerate(others, 1) if not _can_apply(item, others[:count], spec))


def _can_apply(item: Clause, others: Sequence[Clause], spec: Spec) -> bool:
    own = [item.condition] if item.condition else []
    for action in item.actions or [""]:
        rivals = [other.condition for other in others if not other.actions or action in other.actions]
        if None in rivals:
            continue  # One with no condition always matches first.
        no_rival_matches = [Not(rival) for rival in rivals if rival]
        if can_hold([*own, *no_rival_matches], spec):
            return True
    return False
