"""The bot's next step with a request: ask for a role, offer a list, propose the best, or just do it.

It takes the way with the least expected cost. Acting unasked is not among the ways if the reading was
doubtful, nor if the task needs care and the words left any choice of device or task.
"""

import logging
from collections.abc import Mapping
from typing import Literal

from attrs import evolve

from dlgkit.conversation.devices import DeviceState, devices_of
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task_stack import start_task
from dlgkit.domain import Answer, Context, DeviceError, Domain, Problem, Suggestion
from dlgkit.domain.answers import NotDone
from dlgkit.hooks import Refuse, Steps
from dlgkit.nlg import devices as acts
from dlgkit.nlg.acts import Apology, Noted, Notice, Prompt, Statement
from dlgkit.nlg.device_names import Deed

Way = Literal["act", "proposal", "list"]

# Costs, in turns. They make the bot act above a probability of 0.88, and propose above 0.67.
WRONG_ACTION, PROPOSAL, LIST = 10.0, 1.0, 1.5

MOST_OPTIONS = 50
"""Any other can still be asked for by name."""
_EXAMPLES = 2


def advance(turn: Turn) -> Steps[None]:
    """Go on until there is a question, or a frame has been started that will put one."""
    _, state = devices_of(turn)
    forget_departed(turn)
    if state.regret:
        yield from _take_back(turn)
    if state.asked == "role":
        _collect_role(turn)
    while not state.asked and (state.options or _begin_next(turn)):
        if state.options:
            yield from _step(turn)

    if state.asked in ("proposal", "list"):
        _put_question(turn)
    elif not state.asked:
        if turn.outcome is Outcome.NOT_UNDERSTOOD:
            turn.say(help_for(turn))
        turn.question = acts.AskRequest(silent=_has_spoken(turn))


def begin(turn: Turn, answer: Answer) -> None:
    """Start on a request. One that gets nowhere leaves any pending question standing."""
    domain, state = devices_of(turn)
    if answer.problem:
        turn.say(acts.Unmet.of(domain, answer.problem))
    elif not answer.suggestions:
        turn.say(Notice("device_partly"))
    else:
        state.drop_request()
        state.options = answer.suggestions[:MOST_OPTIONS]
        state.doubtful, state.explicit = answer.doubtful, answer.explicit
        state.spared = list(answer.spared)


def forget_departed(turn: Turn) -> bool:
    """Devices may have left since the last turn. The question goes with them, since its numbers change."""
    domain, state = devices_of(turn)
    left = list(filter(domain.can_run, state.options))
    if len(left) == len(state.options):
        return False
    state.drop_request()
    state.drop_line()
    state.options, state.doubtful = left, True
    turn.say(Notice("device_gone"))
    return True


def help_for(turn: Turn) -> Statement:
    """The examples are what this user is likeliest to want, each with another task and device."""
    domain, state = devices_of(turn)
    if state.asked:
        return Notice("device_help_choosing" if state.asked == "list" else "hint_yes_no")
    examples: list[Deed] = []
    ranked = domain.rank(user=turn.state.user, now=turn.now)
    tasks = [(option, domain.task_of(option.devices[0], option.task)) for option in ranked]
    for option, task in sorted(tasks, key=lambda pair: not pair[1].sets):  # "Stop" makes a poor example.
        repeats = any(option.task == seen.task or option.devices == seen.devices for seen in examples)
        if not (task.roles or task.careful or repeats):
            examples.append(Deed.of(domain, option))
        if len(examples) == _EXAMPLES:
            break
    if examples:
        return acts.Examples(examples)
    return Notice("device_opening" if domain.devices else "device_no_devices")


# Deciding


def _step(turn: Turn) -> Steps[None]:
    """Settle on a question for the request under way, or else carry it out."""
    domain, state = devices_of(turn)
    if role := state.role_wanted(domain):
        state.asked = "role"
        start_task(turn, role.key)
    elif all(_tells(domain, option) for option in state.options):
        questions = state.options
        state.drop_request()
        for question in questions:  # Answering each costs less than asking which.
            yield from _tell(turn, question)
    elif (way := _cheapest_way(domain, state)) != "act":
        state.asked = way
    elif domain.missing(state.options[0]):
        state.choose(0)  # so that its own role is asked for next
    else:
        best, *others = state.options
        state.drop_request()
        yield from _tell(turn, best) if _tells(domain, best) else _do(turn, best, others)


def _cheapest_way(domain: Domain, state: DeviceState) -> Way:
    if state.chosen:
        return "act"
    best, alone = state.options[0], len(state.options) == 1
    wrong = 0.0 if alone else 1 - best.probability
    costs: dict[Way, float] = {"proposal": PROPOSAL + wrong * LIST, "list": LIST}

    needs_care = any(domain.task_of(device, best.task).careful for device in best.devices)
    is_certain = state.explicit and len(best.devices) == 1 and (alone or _is_the_one_here(domain, state))
    if not state.doubtful and (is_certain or not needs_care):
        costs["act"] = wrong * WRONG_ACTION
    return min(costs, key=costs.__getitem__)


def _is_the_one_here(domain: Domain, state: DeviceState) -> bool:
    """A temperature is for the room that it is said in. A door is not opened on such grounds."""
    best = state.options[0]
    nearby = domain.inventory.near(state.here)
    here = [option for option in state.options if nearby.issuperset(option.devices)]
    return here == [best] and any(
        role.scale for role in domain.task_of(best.devices[0], best.task).roles.values()
    )


def _put_question(turn: Turn) -> None:
    domain, state = devices_of(turn)
    if state.asked == "proposal":
        turn.question = acts.Proposal.of(Deed.of(domain, state.options[0]))
    else:
        deeds = [Deed.of(domain, option) for option in state.options]
        turn.question = acts.WhichDeed.page(deeds, state.page_start, turn.state.page_size)


def _collect_role(turn: Turn) -> None:
    """The role's frame has ended, with a value or without."""
    domain, state = devices_of(turn)
    role = state.role_wanted(domain)
    value = turn.completed.values.get(turn.completed.name) if role and turn.completed else None
    if role is None or turn.completed is None or value is None:
        state.drop_request()
        state.drop_line()
        return
    assert isinstance(value, str | int | float)
    turn.retract_notes(turn.completed.values)
    names = (name for name, words in role.values.items() if words.label == value)
    value = next(names, value)
    if role.allows(value):
        state.fill(role, value)
    else:  # The frame knows the kind's range, and not this device's.
        turn.say(acts.Unmet.of(domain, Problem("out_of_range", role=role)))
        state.asked = ""


def _begin_next(turn: Turn) -> bool:
    """Each request of a line is matched in its turn, since "it" may mean what the one before settled."""
    domain, state = devices_of(turn)
    if state.parse is None:
        return False
    context = Context(state.here, tuple(state.last), together=state.together)
    waiting = domain.answer(state.parse, context, turn.state.user, turn.now)[state.taken :]
    state.taken += 1
    if len(waiting) < 2:
        state.drop_line()
    if waiting:
        begin(turn, evolve(waiting[0], doubtful=True) if state.misheard else waiting[0])
    return bool(waiting)


# Acting


def _do(turn: Turn, deed: Suggestion, others: list[Suggestion]) -> Steps[None]:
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


def _tell(turn: Turn, question: Suggestion) -> Steps[None]:
    """A hook may be asked for the state, but that is no side effect."""
    domain, state = devices_of(turn)
    failures = yield from _failures(domain.choosing(question, turn.state.user, turn.now))
    state.last, state.together = list(question.devices), False
    answered = _without(question, failures)
    if answered.devices:
        turn.say(acts.Status.of(domain, answered, is_reply=not (state.doubtful or _has_spoken(turn))))
    _report(turn, question, failures)


def _take_back(turn: Turn) -> Steps[None]:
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
    is_question = domain.can_run(tried) and _tells(domain, tried)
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


def _tells(domain: Domain, option: Suggestion) -> bool:
    return domain.task_of(option.devices[0], option.task).tells


def _has_spoken(turn: Turn) -> bool:
    return not all(isinstance(act, Apology | Noted) for act in turn.statements)
