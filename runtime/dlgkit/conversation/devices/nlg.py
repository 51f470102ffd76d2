"""What the bot says about devices: questions, states, problems and help."""

from dlgkit.conversation.devices.state import DeviceState, domain_of
from dlgkit.conversation.state import Asks, Question
from dlgkit.conversation.turn import Turn
from dlgkit.domain import Problem, Suggestion
from dlgkit.domain.answers import Group
from dlgkit_dsl.domain.model import GET_STATE, Quantity, Setting
from dlgkit_dsl.model.types import NumberType, Value

_MOST_TOLD = 8


def say(turn: Turn, phrase: str, /, **fields: object) -> None:
    text = domain_of(turn).namer.phrase(phrase, **fields)
    turn.lines.append(text[:1].upper() + text[1:])


def propose(turn: Turn, option: Suggestion) -> None:
    namer, wording = domain_of(turn).namer, turn.resources.wording
    text = namer.phrase("propose", action=namer.action(option))
    answers = [wording.phrase("value_yes"), wording.phrase("value_no")]
    reading: dict[str, Value] = {"task": option.task, "devices": list(option.devices)}
    turn.ask(Question(Asks.REQUEST, text, reading=reading, answers=answers))


def offer(turn: Turn, options: list[Suggestion], start: int, size: int) -> None:
    namer, shown = domain_of(turn).namer, options[start : start + size]
    one_task = len({(option.task, *option.roles.items()) for option in options}) == 1
    labels = [namer.devices(option.devices) if one_task else namer.action(option) for option in shown]
    lines = [namer.phrase("which" if one_task else "which_task")]
    lines += [f"  {place}. {label}" for place, label in enumerate(labels, start + 1)]
    if more := len(options[start + size :]):
        lines.append(namer.phrase("more", count=more))
    answers = labels if one_task else [str(place + 1) for place in range(start, start + len(shown))]
    turn.ask(Question(Asks.REQUEST, "\n".join(lines) + "\n", answers=answers))


def give_help(turn: Turn, notes: DeviceState) -> None:
    """The examples are what this user is likeliest to want."""
    domain = domain_of(turn)
    if notes.asked:
        turn.say("device_help_choosing" if notes.asked == "list" else "hint_yes_no")
        return
    examples: dict[str, Suggestion] = {}
    for option in domain.rank(user=turn.state.user, now=turn.now):
        task = domain.task_of(option.devices[0], option.task)
        if not (task.roles or task.careful) and all(
            option.devices != seen.devices for seen in examples.values()
        ):
            examples.setdefault(option.task, option)
        if len(examples) == 2:
            break
    quoted = [turn.resources.wording.quoted(domain.namer.action(option)) for option in examples.values()]
    if quoted:
        turn.say("device_help", examples=turn.resources.wording.either(quoted))
    else:
        turn.say("device_opening" if domain.devices else "device_no_devices")


def explain(turn: Turn, problem: Problem) -> None:
    domain = domain_of(turn)
    namer = domain.namer
    if role := problem.role:
        say(turn, "out_of_range", role=namer.the(role.words.label), range=_range(turn, role))
    elif problem.cause != "unable":
        turn.say(f"device_{problem.cause}", words=problem.words)
    elif problem.devices:
        tasks = domain.kind_of(problem.devices[0]).tasks.values()
        labels = [task.words.label for task in tasks if task.name != GET_STATE]
        say(
            turn,
            "unable" if labels else "unable_at_all",
            devices=namer.devices(problem.devices),
            tasks=namer.join(labels, alternatives=True),
        )
    else:
        say(turn, "unable_at_all")


def tell(turn: Turn, question: Suggestion) -> None:
    """Answer for one device with yes or no, for two with their states, and for more with those that fit."""
    asked = [(name, value) for name, value in question.roles.items() if value is not None]
    if asked and len(question.devices) > 2:
        _count(turn, question.devices, *asked[0])
        return
    for device in question.devices[:_MOST_TOLD]:
        _describe(turn, device, question)
    if len(question.devices) > _MOST_TOLD:
        say(turn, "and_more", count=len(question.devices) - _MOST_TOLD)


def _describe(turn: Turn, device: str, question: Suggestion) -> None:
    domain = domain_of(turn)
    namer, state, task = domain.namer, domain.state(device), domain.task_of(device, question.task)
    article, verb = namer.agreement(namer.label(device))
    names = [name for name in question.roles or task.roles if name in state]
    shown = [namer.state(task.roles[name], state[name], article) for name in names]
    if "room" in question.roles and (room := domain.devices[device].room):
        shown.append(namer.phrase("in_room", room=namer.room(room)))
    if not question.roles and names and state[names[0]] is False:
        shown = shown[:1]  # The brightness of a light that is off is of no interest.
    checks = [state[name] == value for name, value in question.roles.items() if value is not None]
    plain = not checks or len(question.devices) > 1 or turn.lines
    phrase = "is_there" if not shown else "is" if plain else "is_yes" if all(checks) else "is_no"
    say(turn, phrase, devices=namer.devices((device,)), state=", ".join(shown), **{"is": verb})


def _count(turn: Turn, devices: Group, name: str, value: Setting) -> None:
    domain = domain_of(turn)
    namer = domain.namer
    fitting = [device for device in devices if domain.state(device)[name] == value]
    kinds = namer.kinds(devices)
    state = namer.state(
        domain.kind_of(devices[0]).states[name], value, article := namer.agreement(kinds).article
    )
    listed = [namer.devices((device,)) for device in fitting[:_MOST_TOLD]]
    phrase = "none_is" if not fitting else "all_are" if len(fitting) == len(devices) else "some_are"
    fields = {"count": len(fitting), "total": len(devices), "devices": namer.join(listed)}
    say(turn, phrase, kinds=kinds, state=state, the=article, **fields)
    if _MOST_TOLD < len(fitting) < len(devices):
        say(turn, "and_more", count=len(fitting) - _MOST_TOLD)


def _range(turn: Turn, role: Quantity) -> str:
    namer = domain_of(turn).namer
    if isinstance(role.type, NumberType) and role.type.low is not None and role.type.high is not None:
        return namer.phrase(
            "range", low=namer.value(role, role.type.low), high=namer.value(role, role.type.high)
        )
    return namer.phrase("range_above")
