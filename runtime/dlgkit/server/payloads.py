"""Messages that a widget writes in the user's place: our buttons, and Rasa's `/intent{"entity": "value"}`.

None of them is ever read as the user's own words. A button names its question and its choice, in characters
that need no quoting in a page, so it means nothing once another question has been put.
"""

import json
import re
import zlib
from collections.abc import Sequence
from typing import Any

from dlgkit import Bot, Reply
from dlgkit.conversation.hearing import MAX_LINE, Event
from dlgkit.nlu.understanding import Command, Understanding
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import TextType

MAX_BUTTONS = 12
BUTTON = "choice_"
PAYLOAD = re.compile(r"\s*/(?P<intent>[^\W\d][\w./-]*)(@[\d.]+)?\s*(?P<entities>[{(].*)?", re.DOTALL)

# What widgets and messengers send by themselves.
RESTARTS = ("restart", "session_start", "start")
OPENS = ("greet", "get_started")

ANSWERS = {"affirm": True, "deny": False}
COMMANDS = {command.value: command for command in Command}


def intent_of(line: str) -> str | None:
    """None for the user's own words. An empty line asks for the opening."""
    if not line.strip():
        return OPENS[0]
    match = PAYLOAD.fullmatch(line) if len(line) <= MAX_LINE else None
    return match["intent"] if match else None


def buttons_for(question: str, choices: Sequence[str]) -> list[dict[str, str]]:
    if len(choices) > MAX_BUTTONS:
        return []
    return [{"title": choice, "payload": f"/{_button(question, choice)}"} for choice in choices]


def event_of(bot: Bot, line: str, question: str, asked: Reply) -> Event | None:
    """What the line says in reply to `asked`, whose id is `question`. None if it says nothing."""
    intent = intent_of(line)
    if intent is None:
        return line
    if intent in OPENS or intent in RESTARTS:
        return None
    if intent.startswith(BUTTON):
        return next((choice for choice in asked.choices if _button(question, choice) == intent), None)

    match = PAYLOAD.fullmatch(line)
    assert match
    return _rasa_event(bot, match, asked)


def _rasa_event(bot: Bot, payload: re.Match[str], asked: Reply) -> Event:
    intent, subtask = payload["intent"], bot.spec.subtasks.get(payload["intent"])
    is_task = intent in bot.spec.roots and subtask is not None and bool(subtask.triggers)
    if not payload["entities"]:
        if intent in ANSWERS and asked.choices == yes_and_no(bot.spec):
            return _word_for(bot.spec, ANSWERS[intent])
        if asked.secret and not (is_task or intent in ANSWERS or intent in COMMANDS):
            return payload.string  # a password may begin with a slash

    entities = _entities(payload["entities"])
    if entities is None:
        return Understanding()
    if asked.asking and (chosen := entities.get(asked.asking[0])) in asked.choices and len(entities) == 1:
        return str(chosen)  # which is how a row is picked
    read = {slot: _read(bot, slot, given) for slot, given in entities.items() if slot in bot.spec.slots}
    return Understanding(
        {slot: heard.values[slot] for slot, heard in read.items() if slot in heard.values},
        ANSWERS.get(intent),
        {slot: heard.confidence[slot] for slot, heard in read.items() if slot in heard.confidence},
        invalid=tuple(slot for slot, heard in read.items() if slot not in heard.values),
        tasks=(intent,) if is_task else (),
        command=None if is_task else COMMANDS.get(intent),
    )


def yes_and_no(spec: Spec) -> tuple[str, str]:
    """The choices of a yes/no question."""
    return spec.language.phrases["value_yes"], spec.language.phrases["value_no"]


def _word_for(spec: Spec, answer: bool) -> str:
    yes, no = yes_and_no(spec)
    return yes if answer else no


def _button(question: str, choice: str) -> str:
    """By its words and not its place, which an edit of the spec could give to another choice."""
    return f"{BUTTON}{question}_{zlib.crc32(choice.encode(errors='replace')):08x}"


def _entities(text: str | None) -> dict[str, Any] | None:
    """None if they cannot be read."""
    try:
        entities: dict[str, Any] = json.loads(text or "{}")
        json.dumps(entities, ensure_ascii=False).encode()  # which half a character fails
    except (ValueError, RecursionError):
        return None
    return entities


def _read(bot: Bot, slot: str, given: object) -> Understanding:
    """An entity is read as an answer to its slot's question would be, so a date or a synonym will do."""
    items = given if isinstance(given, list) else [given]
    if not all(isinstance(item, str | int | float) for item in items):
        return Understanding()
    words = ", ".join(_word_for(bot.spec, it) if isinstance(it, bool) else str(it) for it in items)
    if isinstance(bot.spec.slots[slot].type, TextType):
        return Understanding({slot: words.strip()} if words.strip() else {})
    return bot.understand(words, asking=[slot])
