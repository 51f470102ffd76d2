"""One turn as a line of a log: what was asked, what was heard, and what was said back."""

from typing import Any

from attrs import asdict

from dlgkit.conversation.state import Question
from dlgkit.conversation.turn import Turn
from dlgkit.nlu.understanding import Understanding

FORMAT = "dlgkit log"
VERSION = 1


def record(turn: Turn, answered: Question, heard: Understanding, line: str | None) -> dict[str, Any]:
    spec, state = turn.resources.spec, turn.state
    # A secret may be typed when nobody asked for it, and then be read back as some other slot's value.
    # So a bot that has one logs no words at all.
    has_secret = any(slot.secret for slot in spec.slots.values())
    return {
        "format": FORMAT,
        "version": VERSION,
        "dialogue": spec.name,
        "conversation": state.id,
        "turn": state.turns,
        "time": turn.now.isoformat(timespec="seconds"),
        "question": {
            "kind": answered.kind.value,
            "asking": answered.asking,
            "reading": list(answered.reading),
            **(asdict(answered.choice) if answered.choice else {}),
        },
        "user": None if has_secret else line,
        "filled": {slot: status.name.lower() for slot, status in turn.filled.items()},
        "answer": heard.answer,
        "rejected": [*heard.rejected, *heard.named],
        "command": heard.command.value if heard.command else None,
        "failed": state.turns > 0 and not (turn.taken or turn.excused),
        "called": turn.called,
        "reply": None if has_secret else state.text,
        "status": state.status,
    }
