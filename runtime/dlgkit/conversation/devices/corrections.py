"""Turning down a question, and taking back a deed: "no", "undo", "the other one"."""

from dlgkit.conversation.devices import actions
from dlgkit.conversation.devices.state import DeviceState, domain_of
from dlgkit.conversation.turn import Turn
from dlgkit.domain.reading.spans import Span


def takes_back(turn: Turn, notes: DeviceState, spans: list[Span]) -> bool:
    marks = {sense for span in spans for sense in span.senses}
    understood = all(span.senses for span in spans) and not marks & {
        "room",
        "task",
        "value",
        "questions",
        "too",
    }
    if not (understood and (marks & {"undo", "other"} or ("none" in marks and notes.asked))):
        return False
    if notes.asked == "list" and "other" in marks:
        return False
    if notes.asked and "other" in marks:
        turn_down(turn, notes)
    elif notes.asked:
        drop(turn, notes)
    elif not (notes.done and "undo" in marks) and not (is_fresh(turn, notes) and "other" in marks):
        turn.say("device_nothing_to_undo")
    elif "undo" in marks:
        actions.undo(turn, notes)
    else:
        try_another(turn, notes)
    return True


def try_another(turn: Turn, notes: DeviceState) -> None:
    done, *others = notes.done
    others = [other for other in others if other.task == done.task and domain_of(turn).can_run(other)]
    actions.undo(turn, notes)
    if others:
        notes.options, notes.doubtful, notes.explicit = others, len(others) > 1, False
    else:
        turn.say("device_no_other")


def turn_down(turn: Turn, notes: DeviceState) -> None:
    if notes.asked == "proposal" and len(notes.options) > 1:
        notes.options, notes.asked, notes.doubtful = notes.options[1:], "", True
    else:
        drop(turn, notes)


def drop(turn: Turn, notes: DeviceState) -> None:
    notes.drop_request()
    notes.line = ""
    turn.say("device_dropped")


def is_fresh(turn: Turn, notes: DeviceState) -> bool:
    """Only a deed of the last two turns is taken back without the word "undo"."""
    return bool(notes.done) and turn.state.turns - notes.done_at <= 2
