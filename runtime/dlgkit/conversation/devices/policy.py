"""The bot's next step with a request: ask for a role, offer a list, propose the best, or just do it.

It takes the way with the least expected cost. Acting unasked is not among the ways if the reading was
doubtful, nor if the task needs care and the words left any choice of device or task.
"""

from typing import Literal

from attrs import evolve

from dlgkit.conversation.devices import DeviceState, actions, devices_of
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task_stack import start_task
from dlgkit.domain import Answer, Context, Domain, Problem
from dlgkit.hooks import Steps
from dlgkit.nlg import devices as acts
from dlgkit.nlg.acts import Notice, Statement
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
        yield from actions.take_back(turn)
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
        turn.question = acts.AskRequest(silent=actions.has_spoken(turn))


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


def _step(turn: Turn) -> Steps[None]:
    """Settle on a question for the request under way, or else carry it out."""
    domain, state = devices_of(turn)
    if role := state.role_wanted(domain):
        state.asked = "role"
        start_task(turn, role.key)
    elif all(actions.only_tells(domain, option) for option in state.options):
        questions = state.options
        state.drop_request()
        for question in questions:  # Answering each costs less than asking which.
            yield from actions.tell(turn, question)
    elif (way := _cheapest_way(domain, state)) != "act":
        state.asked = way
    elif domain.missing(state.options[0]):
        state.choose(0)  # so that its own role is asked for next
    else:
        best, *others = state.options
        state.drop_request()
        if actions.only_tells(domain, best):
            yield from actions.tell(turn, best)
        else:
            yield from actions.carry_out(turn, best, others)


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
    roles = domain.task_of(best.devices[0], best.task).roles.values()
    return here == [best] and any(role.scale for role in roles)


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
