"""Settling on one option, carrying it out, and taking it back."""

import contextlib
import logging

from dlgkit.conversation.devices import nlg
from dlgkit.conversation.devices.state import DeviceState, domain_of
from dlgkit.conversation.errors import Refuse
from dlgkit.conversation.turn import Turn
from dlgkit.domain import DeviceError, Suggestion
from dlgkit_dsl.domain.model import Setting


def pick(notes: DeviceState, place: int) -> None:
    """The user's own choice, so it needs no more confirming."""
    chosen = notes.options[place]
    others = [option for option in notes.options if option.task == chosen.task and option is not chosen]
    notes.drop_request()
    notes.options, notes.chosen = [chosen, *others], True


def fill(notes: DeviceState, role: str, value: Setting) -> None:
    notes.options = [option._replace(roles={**option.roles, role: value}) for option in notes.options]
    notes.asked = ""


def carry_out(turn: Turn, notes: DeviceState) -> None:
    domain, options = domain_of(turn), notes.options
    best = options[0]
    tells = domain.task_of(best.devices[0], best.task).tells
    before = {device: domain.state(device) for device in best.devices}
    notes.drop_request()
    failed = {}
    try:
        with contextlib.nullcontext() if tells else turn.side_effect():
            domain.choose(best, turn.state.user, turn.now)
    except DeviceError as error:
        failed = dict(error.failures)
    done = best._replace(devices=tuple(device for device in best.devices if device not in failed))
    notes.last, notes.together = list(best.devices), not tells
    if done.devices and tells:
        nlg.tell(turn, done)
    elif done.devices:
        turn.called.append(done.task)
        turn.lines.append(domain.namer.done(done, [domain.state(device) for device in done.devices]))
    if not tells:
        notes.done = [done, *options[1:]] if done.devices else []
        notes.done_at = turn.state.turns
        notes.before = {device: before[device] for device in done.devices}
    _report(turn, best, failed)


def undo(turn: Turn, notes: DeviceState) -> None:
    domain, done, before = domain_of(turn), notes.done[0], notes.before
    notes.done, notes.before = [], {}
    try:
        with turn.side_effect():
            restored = domain.undo(done, before, turn.state.user, turn.now)
    except DeviceError as error:
        _report(turn, done, dict(error.failures))
        return
    if restored:
        nlg.say(turn, "undone", devices=domain.namer.devices(tuple(restored)))
    if left := tuple(device for device in before if device not in restored):
        nlg.say(turn, "not_undone", devices=domain.namer.devices(left))


def _report(turn: Turn, tried: Suggestion, failures: dict[str, Exception]) -> None:
    refusals = {device: error.message for device, error in failures.items() if isinstance(error, Refuse)}
    turn.lines += dict.fromkeys(refusals.values())
    if broken := tuple(device for device in failures if device not in refusals):
        for device in broken:
            logging.getLogger("dlgkit").error(
                "%s failed on %s", tried.task, device, exc_info=failures[device]
            )
        nlg.say(turn, "failed", devices=domain_of(turn).namer.devices(broken))
