"""The bot's next step with a request: ask for a role, offer a list, propose the best, or just do it."""

from dlgkit.conversation.devices import actions, nlg
from dlgkit.conversation.devices.state import MOST_OPTIONS, DeviceState, domain_of, notes_of
from dlgkit.conversation.state import Asks, Question
from dlgkit.conversation.task_stack import start_task
from dlgkit.conversation.turn import Turn
from dlgkit.domain import Answer, Context
from dlgkit_dsl.domain.model import Quantity

PAGE = 5

# Costs, in turns. They make the bot act above a probability of 0.88, and propose above 0.67.
WRONG_ACTION, PROPOSAL, LIST = 10.0, 1.0, 1.5


def ask(turn: Turn) -> None:
    """Goes on until there is a question, or a frame has been started that will put one."""
    with notes_of(turn) as notes:
        if notes.asked == "role":
            _take_role(turn, notes)
        while notes.options or _begin_next(turn, notes):
            if notes.options and _step(turn, notes):
                return
        if turn.apology:
            nlg.give_help(turn, notes)
        turn.ask(Question(Asks.REQUEST, "" if turn.lines else domain_of(turn).namer.phrase("opening")))


def begin(turn: Turn, notes: DeviceState, answer: Answer) -> None:
    """A request that gets nowhere leaves any pending question standing."""
    if answer.problem:
        nlg.explain(turn, answer.problem)
    elif not answer.suggestions:
        turn.say("device_partly")
    else:
        notes.drop_request()
        notes.options = answer.suggestions[:MOST_OPTIONS]
        notes.doubtful, notes.explicit = answer.doubtful, answer.explicit


def role_wanted(turn: Turn, notes: DeviceState) -> Quantity | None:
    """The first role that every option still open lacks."""
    domain, wanted = domain_of(turn), {}
    for option in notes.options[: 1 if notes.chosen else None]:
        if not (missing := domain.missing(option)):
            return None
        role = domain.task_of(option.devices[0], option.task).roles[missing[0]]
        wanted[role.key] = role
    return wanted.popitem()[1] if len(wanted) == 1 else None


def _step(turn: Turn, notes: DeviceState) -> bool:
    """Whether it now waits for the user."""
    if not notes.asked and (role := role_wanted(turn, notes)):
        notes.asked = "role"
        start_task(turn, role.key)
        return True
    if all(domain_of(turn).task_of(option.devices[0], option.task).tells for option in notes.options):
        for question in notes.options:  # Answering each costs less than asking which.
            notes.options = [question]
            actions.carry_out(turn, notes)
        return False
    costs = _costs(turn, notes)
    way: str = notes.asked or ("act" if notes.chosen else min(costs.items(), key=lambda cost: cost[1])[0])
    if way == "proposal":
        notes.asked = "proposal"
        nlg.propose(turn, notes.options[0])
    elif way == "list":
        notes.asked = "list"
        nlg.offer(turn, notes.options, notes.page_start, PAGE)
    elif domain_of(turn).missing(notes.options[0]):
        actions.pick(notes, 0)
    else:
        actions.carry_out(turn, notes)
    return bool(notes.asked)


def _costs(turn: Turn, notes: DeviceState) -> dict[str, float]:
    domain, best = domain_of(turn), notes.options[0]
    alone = len(notes.options) == 1
    wrong = 0.0 if alone else 1 - best.probability
    costs = {"proposal": PROPOSAL + wrong * LIST, "list": LIST}
    tasks = [domain.task_of(device, best.task) for device in best.devices]
    certain = notes.explicit and alone and len(tasks) == 1
    risky = notes.doubtful or (any(task.careful for task in tasks) and not certain)
    if not risky:
        costs["act"] = wrong * WRONG_ACTION
    return costs


def _take_role(turn: Turn, notes: DeviceState) -> None:
    role = role_wanted(turn, notes)
    if role is None or turn.returned is None or role.key not in turn.returned[1]:
        notes.drop_request()
        notes.line = ""
        return
    value = turn.returned[1][role.key]
    assert isinstance(value, str | int | float)
    turn.noted.pop(role.key, None)
    names = (name for name, words in role.values.items() if words.label == value)
    actions.fill(notes, role.name, next(names, value))


def _begin_next(turn: Turn, notes: DeviceState) -> bool:
    """The line is read again for each of its requests, since "it" may mean what the one before settled."""
    context = Context(notes.here, tuple(notes.last), together=notes.together)
    answers = domain_of(turn).read(notes.line, context, turn.state.user, turn.now) if notes.line else []
    if notes.taken >= len(answers):
        notes.line = ""
        return False
    notes.taken += 1
    begin(turn, notes, answers[notes.taken - 1])
    return True
