"""The bot's acts about devices, and the words for each. Only a spec that has devices imports this.

An act carries the kinds and the states that it speaks of, so it can still be put into words after its
device has changed or left.
"""

import datetime as dt
from collections.abc import Sequence
from typing import Literal, Self

from attrs import Factory, frozen

from dlgkit.domain import Condition, Domain, Problem, Suggestion
from dlgkit.domain.answers import Group
from dlgkit.domain.effects import State
from dlgkit.nlg.acts import Asks, GoAhead, Pick, Question, Statement
from dlgkit.nlg.device_names import Deed
from dlgkit.nlg.render import Renderer, answers, joined, realise
from dlgkit.records import record
from dlgkit_dsl.domain.model import GET_STATE, Setting

_MOST_TOLD = 8


def _sentence(nlg: Renderer, name: str, /, **fields: object) -> str:
    return nlg.namer.tidied(nlg.wording.sentence(f"device_{name}", **fields))


# Questions


@record
@frozen(kw_only=True)
class AskRequest(Question):
    kind = Asks.REQUEST

    silent: bool = False
    """After a deed or an answer, the bot just waits."""


@realise.register
def _ask_request(act: AskRequest, nlg: Renderer, now: dt.datetime) -> str:
    return "" if act.silent else nlg.wording.phrase("device_opening")


@record
@frozen(kw_only=True)
class Proposal(GoAhead):
    kind = Asks.REQUEST

    deed: Deed

    @classmethod
    def of(cls, deed: Deed) -> Self:
        return cls(deed=deed, reading={"task": deed.task, "devices": list(deed.devices)})


@realise.register
def _proposal(act: Proposal, nlg: Renderer, now: dt.datetime) -> str:
    if act.prompt:
        return realise(act.prompt, nlg, now)
    return nlg.namer.phrase("propose", action=nlg.namer.action(act.deed))


@record
@frozen(kw_only=True)
class WhichDeed(Pick):
    """The options are deeds."""

    kind = Asks.REQUEST

    one_task: bool = True
    """They differ only in their devices, on every page."""

    @classmethod
    def page(cls, deeds: list[Deed], start: int, size: int) -> Self:
        one_task = len({(deed.task, *deed.roles.items()) for deed in deeds}) == 1
        shown, later = deeds[start : start + size], deeds[start + size :]
        return cls(options=shown, start=start, later=len(later), one_task=one_task)

    @property
    def wants_yes_or_no(self) -> bool:
        return False  # A lone option would have been proposed, so this is the last page of several.


@realise.register
def _which_deed(act: WhichDeed, nlg: Renderer, now: dt.datetime) -> str:
    if act.prompt:
        return realise(act.prompt, nlg, now)
    namer = nlg.namer
    lines = [namer.phrase("which" if act.one_task else "which_task")]
    for place, deed in enumerate(act.options, act.start + 1):
        lines.append(f"  {place}. {namer.devices(deed.devices) if act.one_task else namer.action(deed)}")
    if act.later:
        lines.append(namer.phrase("more", count=act.later))
    return "\n".join(lines) + "\n"


@answers.register
def _names_or_places(question: WhichDeed, nlg: Renderer, now: dt.datetime) -> Sequence[str]:
    if question.one_task:
        return [nlg.namer.devices(deed.devices) for deed in question.options]
    return [str(place) for place, _ in enumerate(question.options, question.start + 1)]


# Statements


@record
@frozen
class Did(Statement):
    deed: Deed
    states: list[State]
    """Those that it left its devices in."""


@realise.register
def _did(act: Did, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.namer.done(act.deed, act.states)


@record
@frozen
class DeviceNotice(Statement):
    name: Literal["undone", "not_undone", "failed", "unsure", "left"]
    devices: Group


@realise.register
def _device_notice(act: DeviceNotice, nlg: Renderer, now: dt.datetime) -> str:
    return _sentence(nlg, act.name, devices=nlg.namer.devices(act.devices))


@record
@frozen
class InCondition(Statement):
    device: str
    condition: Condition


@realise.register
def _in_condition(act: InCondition, nlg: Renderer, now: dt.datetime) -> str:
    return _condition_of(act.device, act.condition, nlg)


def _condition_of(device: str, condition: Condition, nlg: Renderer) -> str:
    namer = nlg.namer
    article, verb = namer.agreement(namer.label(device))
    phrase = {"unknown": "state_unknown", "opening": "opening_now"}.get(condition, condition)
    return _sentence(nlg, phrase, devices=namer.devices((device,)), the=article, **{"is": verb})


@record
@frozen
class InRoom(Statement):
    room: str


@realise.register
def _in_room(act: InRoom, nlg: Renderer, now: dt.datetime) -> str:
    return _sentence(nlg, "here", room=nlg.namer.room(act.room))


@record
@frozen
class Examples(Statement):
    """Of what the user might ask for."""

    deeds: list[Deed]


@realise.register
def _examples(act: Examples, nlg: Renderer, now: dt.datetime) -> str:
    quoted = [nlg.wording.quoted(nlg.namer.action(deed)) for deed in act.deeds]
    return nlg.wording.sentence("device_help", examples=nlg.wording.either(quoted))


@record
@frozen
class Unmet(Statement):
    """Why nothing was done about a request: a `Problem`, in a form that can be saved."""

    cause: str
    words: str = ""
    devices: Group = ()
    kind: str = ""
    """That of the devices which cannot do it, or one that has the role."""
    task: str = ""
    role: str = ""
    """The role of that task which was given a value outside its range."""

    @classmethod
    def of(cls, domain: Domain, problem: Problem) -> Self:
        if role := problem.role:
            kind, task, devices = next(
                (kind, task, devices)
                for kind, devices in domain.inventory.variants
                for task in kind.tasks.values()
                if task.roles.get(role.name) is role
            )
            return cls(problem.cause, devices=(min(devices),), kind=kind.name, task=task.name, role=role.name)
        if problem.devices:
            return cls(problem.cause, devices=problem.devices, kind=domain.kind_of(problem.devices[0]).name)
        return cls(problem.cause, problem.words)


@realise.register
def _unmet(act: Unmet, nlg: Renderer, now: dt.datetime) -> str:
    namer = nlg.namer
    if act.role:
        role = namer.task(act.kind, "".join(act.devices), act.task).roles[act.role]
        return _sentence(nlg, "out_of_range", role=namer.the(role.words.label), range=namer.range(role))
    if act.cause != "unable":
        return nlg.wording.sentence(f"device_{act.cause}", words=act.words)
    tasks = namer.kind(act.kind, act.devices[0]).tasks.values() if act.devices else ()
    labels = [task.words.label for task in tasks if task.name != GET_STATE]
    if not labels:
        return _sentence(nlg, "unable_at_all")
    return _sentence(nlg, "unable", devices=namer.devices(act.devices), tasks=nlg.wording.either(labels))


@record
@frozen
class Status(Statement):
    """How some devices are."""

    question: Deed
    kinds: dict[str, str]
    states: dict[str, State]
    is_reply: bool = True
    """It comes straight after the user's question, so it may begin with yes or no."""
    conditions: dict[str, Condition] = Factory(dict)

    @classmethod
    def of(cls, domain: Domain, question: Suggestion, *, is_reply: bool) -> Self:
        kinds = {device: domain.kind_of(device).name for device in question.devices}
        states = {device: domain.state(device) for device in kinds}
        conditions = {device: condition for device in kinds if (condition := domain.condition(device))}
        return cls(Deed.of(domain, question), kinds, dict(states), is_reply, conditions)

    @property
    def supposed(self) -> list[tuple[str, Setting]]:
        """The values that were asked about, as in "is it on?"."""
        return [(name, value) for name, value in self.question.roles.items() if value is not None]


@realise.register
def _status(act: Status, nlg: Renderer, now: dt.datetime) -> str:
    """Answer for one device with yes or no, for two with their states, and for more with those that fit."""
    devices = act.question.devices
    asked = dict(act.supposed).keys()
    plain = [
        device for device in devices if device not in act.conditions and asked <= act.states[device].keys()
    ]
    summary = ""
    if act.supposed and len(plain) > 2:
        summary = _those_that_fit(act, plain, nlg)
        devices = tuple(device for device in devices if device not in plain)
    sentences = [_state_of(device, act, nlg) for device in devices[:_MOST_TOLD]]
    return joined([summary, *sentences, _and_more(devices, nlg)])


def _state_of(device: str, act: Status, nlg: Renderer) -> str:
    namer, asked, state = nlg.namer, act.question.roles, act.states[device]
    if device in act.conditions and "room" not in asked:
        return _condition_of(device, act.conditions[device], nlg)
    task = namer.task(act.kinds[device], device, act.question.task)
    article, verb = namer.agreement(namer.label(device))
    names = [name for name in task.roles if name in state and (name in asked or not asked)]
    if not asked and names and state[names[0]] is False:
        # The brightness of a light that is off is of no interest, but a thermostat's temperatures are.
        names = [name for name in names if name == names[0] or task.roles[name].scale]
    shown = [namer.state(task.roles[name], state[name], article) for name in names]
    if "room" in asked and (room := namer.room_of(device)):
        shown.append(namer.phrase("in_room", room=room))

    if not shown:
        phrase = "no_reading" if task.roles else "is_there"
    elif act.supposed and act.is_reply and len(act.states) == 1:
        phrase = "is_yes" if all(state.get(name) == value for name, value in act.supposed) else "is_no"
    else:
        phrase = "is"
    listed = ", ".join(shown) if task.name == GET_STATE else namer.join(shown)
    return _sentence(nlg, phrase, devices=namer.devices((device,)), state=listed, **{"is": verb})


def _those_that_fit(act: Status, devices: Sequence[str], nlg: Renderer) -> str:
    """ "Is everything off?" is answered with what is on, as is "is anything on?", too."""
    namer = nlg.namer
    name, value = act.supposed[0]
    fitting = [device for device in devices if act.states[device][name] == value]
    quantity = namer.kind(act.question.kind).states[name]
    if "all" in act.question.roles and value is bool(quantity.default) and len(fitting) < len(devices):
        value, fitting = not value, [device for device in devices if device not in fitting]
    kinds = namer.plural(act.kinds[device] for device in devices)
    article = namer.agreement(kinds).article
    fields = {
        "kinds": kinds,
        "the": article,
        "state": namer.state(quantity, value, article),
        "count": len(fitting),
        "total": len(devices),
        "devices": namer.join([namer.devices((device,)) for device in fitting[:_MOST_TOLD]]),
    }
    if not fitting:
        return _sentence(nlg, "none_is", **fields)
    if len(fitting) == len(devices):
        return _sentence(nlg, "all_are", **fields)
    return joined([_sentence(nlg, "some_are", **fields), _and_more(fitting, nlg)])


def _and_more(devices: Sequence[str], nlg: Renderer) -> str:
    untold = len(devices) - _MOST_TOLD
    return _sentence(nlg, "and_more", count=untold) if untold > 0 else ""
