"""What a line does to the devices' state: it corrects the bot, answers its question, or makes a request.

They are tried in that order, and an outcome of None leaves the line to the rest of the conversation.
"""

from dlgkit.conversation import consent
from dlgkit.conversation.consent import Consent
from dlgkit.conversation.devices import DeviceState, devices_of, policy
from dlgkit.conversation.devices.hearing import DeviceUnderstanding, awaits_role
from dlgkit.conversation.state import Outcome, Turn
from dlgkit.conversation.task_stack import end_task, start_task
from dlgkit.domain import Problem
from dlgkit.domain.effects import tidy
from dlgkit.nlg.acts import Notice
from dlgkit.nlg.devices import InRoom, Unmet
from dlgkit.nlu.understanding import Command
from dlgkit_dsl.domain.model import Quantity


def track(turn: Turn, said: DeviceUnderstanding) -> Outcome | None:
    _, state = devices_of(turn)
    if said.enters:
        start_task(turn, said.enters)
    in_frame = awaits_role(turn, state)
    some_left = policy.forget_departed(turn)
    if in_frame:
        return _take_role(turn, state, said)
    if said.here:
        state.here = said.here
        turn.say(InRoom(said.here))
        return Outcome.PROGRESS

    outcome = (
        _take_correction(turn, state, said)
        or _take_answer(turn, state, said)
        or _take_aside(turn, state, said)
        or _take_request(turn, state, said)
    )
    if outcome:
        return outcome
    if some_left:
        return Outcome.PROGRESS
    if state.asked == "proposal" and consent.judge(turn.heard) is not Consent.UNANSWERED:
        # A yes or no that says more, but makes no request. No task may take it for its own.
        turn.say(Notice("need_plain_yes"))
        return Outcome.REFUSED
    return None


def _take_correction(turn: Turn, state: DeviceState, said: DeviceUnderstanding) -> Outcome | None:
    match said.correction, state.asked:
        case (None, _) | ("none", "") | ("other", "list"):
            return None
        case "keep", _:
            turn.say(Notice("device_negated"))
        case "other", "proposal":
            return _turn_down(turn, state)
        case _, "proposal" | "list" | "role":
            return _drop(turn, state)
        case "undo", "" if state.done:
            state.regret = "undo"
        case "other", "" if state.is_fresh(turn.state.turns):
            state.regret = "try_another"
        case _:
            turn.say(Notice("device_nothing_to_undo"))
    return Outcome.PROGRESS


def _take_answer(turn: Turn, state: DeviceState, said: DeviceUnderstanding) -> Outcome | None:
    heard = turn.heard
    if not state.asked:
        return None
    if heard.command in (Command.CANCEL, Command.RESTART) and not said.says_more:
        return _drop(turn, state)
    if state.asked == "proposal":
        return _answer_proposal(turn, state, said)

    shown = min(len(state.options), state.page_start + turn.state.page_size)
    if heard.command is Command.MORE:
        state.page_start = shown if shown < len(state.options) else 0
        return Outcome.ASIDE
    if said.says_more:
        return None
    if heard.picked is not None and 0 <= heard.picked < shown:
        state.choose(heard.picked)
        return Outcome.PROGRESS
    return _drop(turn, state) if heard.answer is False else None


def _answer_proposal(turn: Turn, state: DeviceState, said: DeviceUnderstanding) -> Outcome | None:
    parse = said.parse
    # "Yes, who is it?" is not yet a reason to unlock.
    asks = parse is not None and any(
        span.has("questions") and span.start not in parse.utterance.act_at for span in parse.spans
    )
    match consent.judge(turn.heard, says_more=said.says_more or asks):
        case Consent.GIVEN:
            state.choose(0)
            return Outcome.PROGRESS
        case Consent.DENIED:
            return _turn_down(turn, state)
        case Consent.HEDGED:
            turn.say(Notice("need_plain_yes"))
            return Outcome.REFUSED
    return None


def _take_aside(turn: Turn, state: DeviceState, said: DeviceUnderstanding) -> Outcome | None:
    """Help, or a yes, no or "cancel" that nothing was waiting for."""
    heard = turn.heard
    if said.says_more:
        return None
    if heard.command is Command.HELP:
        turn.say(policy.help_for(turn))
        return Outcome.ASIDE
    if state.asked or heard.tasks:
        return None
    if heard.command is Command.CANCEL:
        turn.say(Notice("nothing_to_cancel"))
        return Outcome.PROGRESS
    if heard.command or heard.answer is None:
        return None
    was_a_guess = len(state.done) > 1
    if heard.answer is False and was_a_guess and state.is_fresh(turn.state.turns):
        state.regret = "try_another"
        return Outcome.PROGRESS
    turn.say(Notice("okay"))
    return Outcome.ASIDE


def _take_request(turn: Turn, state: DeviceState, said: DeviceUnderstanding) -> Outcome | None:
    if not any(answer.suggestions or answer.problem for answer in said.answers):
        return None
    first = said.answers[0]
    if turn.heard.tasks and (first.doubtful or not first.suggestions):
        return None

    if said.replaces and first.suggestions and not state.asked:
        meant, done = first.suggestions[0], state.done[0]
        if meant.task == done.task and meant.devices != done.devices:
            state.regret = "undo"
    state.drop_line()
    if said.parse and len(said.answers) > 1:
        state.line, state.parse, state.taken = said.parse.text, said.parse, 1
        state.misheard = said.misheard
    policy.begin(turn, first)
    return Outcome.PROGRESS if first.suggestions else Outcome.ASIDE


def _take_role(turn: Turn, state: DeviceState, said: DeviceUnderstanding) -> Outcome | None:
    """While a frame asks for a role, take a value that only the DKM can read, or a clear new request."""
    domain, _ = devices_of(turn)
    role = state.role_wanted(domain) if state.asked else None
    if role is None:  # Its device has left.
        end_task(turn, "cancelled")
        return Outcome.ASIDE
    if said.correction:
        end_task(turn, "cancelled")
        return _drop(turn, state)
    if said.number is not None:
        return _take_number(turn, state, role, said.number)
    if not said.answers:
        return None

    answer, devices = said.answers[0], state.options[0].devices
    if answer.problem and answer.problem.role:
        turn.say(Unmet.of(domain, answer.problem))
        return Outcome.REFUSED
    given = (option.roles.get(role.name) for option in answer.suggestions if option.devices == devices)
    value = next(filter(role.allows, given), None)
    if value is not None:
        state.fill(role, value)
    elif answer.suggestions and answer.explicit and not answer.doubtful:
        state.drop_line()
        policy.begin(turn, answer)
    else:
        return None
    end_task(turn, "cancelled")
    return Outcome.PROGRESS


def _take_number(turn: Turn, state: DeviceState, role: Quantity, number: float) -> Outcome:
    domain, _ = devices_of(turn)
    if not role.allows(number):
        turn.say(Unmet.of(domain, Problem("out_of_range", role=role)))
        return Outcome.REFUSED
    state.fill(role, tidy(role, number))
    end_task(turn, "cancelled")
    return Outcome.PROGRESS


def _turn_down(turn: Turn, state: DeviceState) -> Outcome:
    """The next best is then only ever offered."""
    if len(state.options) == 1:
        return _drop(turn, state)
    state.options, state.asked, state.doubtful = state.options[1:], "", True
    return Outcome.PROGRESS


def _drop(turn: Turn, state: DeviceState) -> Outcome:
    state.drop_request()
    state.drop_line()
    turn.say(Notice("device_dropped"))
    return Outcome.PROGRESS
