"""Carry out a deed, answer a question or take a deed back, and say what came of it."""

import logging
from collections.abc import Mapping
from typing import Literal

from dlgkit.conversation.devices import devices_of
from dlgkit.conversation.state import Turn
from dlgkit.domain import DeviceError, Domain, Suggestion
from dlgkit.domain.answers import NotDone
from dlgkit.hooks import Refuse, Steps
from dlgkit.nlg import devices as acts
from dlgkit.nlg.acts import Apology, Noted, Notice, Prompt
from dlgkit.nlg.device_names import Deed


def carry_out(turn: Turn, deed: Suggestion, others: list[Suggestion]) -> Steps[None]:
    domain, state = devices_of(turn)
    before = {device: domain.state(device) for device in deed.devices}
    failures = yield from _failures(turn.side_effect(domain.choosing(deed, turn.state.user, turn.now)))
    done = _without(deed, failures)
    state.last, state.together = list(deed.devices), True
    state.done, state.done_at = [done, *others] if done.devices else [], turn.state.turns
    state.before = {device: before[device] for device in done.devices}
    if done.devices:
        turn.called.append(done.task)
        turn.say(acts.Did(Deed.of(domain, done), [domain.state(device) for device in done.devices]))
    _report(turn, deed, failures)
    if state.spared:
        turn.say(acts.DeviceNotice("left", tuple(state.spared)))
        state.spared = []


def tell(turn: Turn, question: Suggestion) -> Steps[None]:
    """A hook may be asked for the state, but that is no side effect."""
    domain, state = devices_of(turn)
    failures = yield from _failures(domain.choosing(question, turn.state.user, turn.now))
    state.last, state.together = list(question.devices), False
    answered = _without(question, failures)
    if answered.devices:
        turn.say(acts.Status.of(domain, answered, is_reply=not (state.doubtful or has_spoken(turn))))
    _report(turn, question, failures)


def take_back(turn: Turn) -> Steps[None]:
    domain, state = devices_of(turn)
    (done, *others), before, regret = state.done, state.before, state.regret
    state.done, state.before, state.regret = [], {}, ""
    try:
        restored = yield from turn.side_effect(domain.undoing(done, before, turn.state.user, turn.now))
    except DeviceError as error:
        _report(turn, done, error.failures)
    else:
        if restored:
            turn.say(acts.DeviceNotice("undone", tuple(restored)))
        if left := tuple(device for device in before if device not in restored):
            turn.say(acts.DeviceNotice("not_undone", left))

    if regret == "try_another":
        state.options = [other for other in others if other.task == done.task and domain.can_run(other)]
        state.doubtful, state.explicit = len(state.options) > 1, False
        if not state.options:
            turn.say(Notice("device_no_other"))


def _failures(steps: Steps[None]) -> Steps[Mapping[str, Exception]]:
    try:
        yield from steps
    except DeviceError as error:
        return error.failures
    return {}


def _report(turn: Turn, tried: Suggestion, failures: Mapping[str, Exception]) -> None:
    refusals = {device: error.message for device, error in failures.items() if isinstance(error, Refuse)}
    turn.say(*map(Prompt.verbatim, dict.fromkeys(refusals.values())))
    domain, _ = devices_of(turn)
    is_question = domain.can_run(tried) and only_tells(domain, tried)
    broken: dict[Literal["failed", "unsure"], list[str]] = {}
    for device, error in failures.items():
        if isinstance(error, NotDone) and error.condition:
            turn.say(acts.InCondition(device, error.condition))
        elif device not in refusals:
            logging.getLogger("dlgkit").error("%s failed on %s", tried.task, device, exc_info=error)
            is_known = is_question or isinstance(error, NotDone)  # A hook that raised may have acted first.
            broken.setdefault("failed" if is_known else "unsure", []).append(device)
    turn.say(*(acts.DeviceNotice(name, tuple(devices)) for name, devices in broken.items()))


def _without(option: Suggestion, failures: Mapping[str, Exception]) -> Suggestion:
    return option._replace(devices=tuple(device for device in option.devices if device not in failures))


def only_tells(domain: Domain, option: Suggestion) -> bool:
    return domain.task_of(option.devices[0], option.task).tells


def has_spoken(turn: Turn) -> bool:
    return not all(isinstance(act, Apology | Noted) for act in turn.statements)
