"""Rules and reward clauses that can never apply."""

from collections import defaultdict
from collections.abc import Sequence

from dlgkit_dsl.diagnostics import Label, Problems
from dlgkit_dsl.model.expressions import Not, Observable, Signal
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Frame, RewardClause, Rule, Tuning
from dlgkit_dsl.model.types import YesNoType
from dlgkit_dsl.warnings.logic import NEVER_TRUE, can_hold

Item = Rule | RewardClause

_LOOK_BACK = 20
"""Earlier clauses held against each one, so that a long list stays linear."""


def warn(spec: Spec, problems: Problems) -> None:
    tunings: list[tuple[Tuning, Frame | None]] = [(Tuning(rewards=spec.rewards), None)]
    for subtask in spec.subtasks.values():
        tunings.append((subtask.tuning, None))
        tunings += [(part.tuning, part) for part in subtask.parts if isinstance(part, Frame)]
    for tuning, frame in tunings:
        _dead_clauses(tuning.rewards, spec, problems)
        _dead_rules(tuning.rules, spec, problems)
        if frame:
            _illegal_acts([*tuning.rules, *tuning.rewards], frame, spec, problems)


def _illegal_acts(items: Sequence[Item], frame: Frame, spec: Spec, problems: Problems) -> None:
    for item in items:
        for act in item.actions:
            if reason := _never_legal(act, frame, spec):
                problems.warn(item.span, f"`{act}` is never legal in this frame, {reason}.", "Leave it out.")


def _never_legal(act: str, frame: Frame, spec: Spec) -> str | None:
    askable = [slot for slot in frame.slots if not isinstance(spec.slots[slot].type, YesNoType)]
    if act == "present" and not frame.offer:
        return "which is no `offer`"
    if act == "accept" and not frame.until_filled:
        return "which goes on until its slots are confirmed"
    if act == "advance" and Observable(Signal.FOCUS) not in frame.tuning.observe:
        return "which does not observe `focus`"
    if len(frame.slots) < {"echo": 2, "confirm_all": 2, "advance": 2, "echo_all": 3}.get(act, 0):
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


def _shadow(item: Item, others: Sequence[Item], spec: Spec) -> Item | None:
    """If `others` between them match wherever `item` does, the one that completes the cover."""
    if not others or _can_apply(item, others, spec):
        return None
    return next(other for count, other in enumerate(others, 1) if not _can_apply(item, others[:count], spec))


def _can_apply(item: Item, others: Sequence[Item], spec: Spec) -> bool:
    own = [item.condition] if item.condition else []
    for action in item.actions or [""]:
        rivals = [other.condition for other in others if not other.actions or action in other.actions]
        if all(rivals) and can_hold([*own, *(Not(rival) for rival in rivals if rival)], spec):
            return True
    return False
