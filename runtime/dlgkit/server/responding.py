"""What one message does to its sender's conversation. It yields its hooks, and touches no store."""

import logging
from functools import partial
from typing import NamedTuple

from dlgkit import Bot, Conversation, Reply
from dlgkit.conversation.chat import Checkpoint
from dlgkit.conversation.hearing import Event
from dlgkit.conversation.speech import Speech
from dlgkit.hooks import HookCall, Steps
from dlgkit.nlg.acts import Asks
from dlgkit.nlu.understanding import Command, Understanding
from dlgkit.server import payloads
from dlgkit.server.entries import Entry
from dlgkit.server.messages import Message

NOT_ASKED = Reply("")


class Response(NamedTuple):
    chat: Conversation
    is_turn: bool
    """If not, the conversation only says its last reply again."""
    was_interrupted: bool = False
    """A call was found to have been cut short."""


def respond(
    bot: Bot,
    message: Message,
    entry: Entry,
    alive: Conversation | None,
    is_early: bool,
    before_call: Checkpoint,
) -> Steps[Response]:
    """`alive` is the entry's conversation, if it is still in memory.

    The message `is_early` if it came before the conversation's last reply was sent.
    """
    chat, restarts = alive, payloads.intent_of(message.line) in payloads.RESTARTS
    if chat is None and entry.dump is not None:
        chat = yield from bot.resuming(entry.dump, before_call=before_call)
    if chat is not None and chat.notice:  # the line was written before the user heard this, so is set aside
        if chat.interrupted:
            logging.getLogger("dlgkit").warning(
                "A call for %r was interrupted, and may have gone through. They have been told.",
                message.sender,
            )
        return Response(chat, is_turn=True, was_interrupted=chat.interrupted)
    if chat is None or restarts:
        first = _event(bot, message, entry, NOT_ASKED)
        starting = bot.starting(
            message.sender, first=first, metadata=message.metadata, before_call=before_call
        )
        return Response((yield from starting), is_turn=True)

    if message.metadata is not None:
        chat.metadata = message.metadata
    event = _event(bot, message, entry, chat.reply)
    if message.listen:
        event = yield HookCall("the recogniser", partial(message.listen, chat.reply.hints), is_async=True)
    if event is not None and is_early and _can_be_agreed_to(bot, chat.reply):
        event = _objection(bot, chat, event)
    if event is None:
        return Response(chat, is_turn=False)
    yield from chat.sending(event, before_call)
    return Response(chat, is_turn=True)


def _event(bot: Bot, message: Message, entry: Entry, asked: Reply) -> Event | None:
    if message.is_masked and not asked.secret:  # its conversation expired while the user looked for the PIN
        return None
    return message.speech or payloads.event_of(bot, message.line, entry.question, asked)


def _can_be_agreed_to(bot: Bot, asked: Reply) -> bool:
    """Not only a go-ahead: a read-back's yes may stand in for one, and so may the pick of a device."""
    picks_a_deed = asked.kind == Asks.REQUEST.value and bool(asked.choices)
    return picks_a_deed or asked.kind == Asks.GO_AHEAD.value or asked.choices == payloads.yes_and_no(bot.spec)


def _objection(bot: Bot, chat: Conversation, event: Event) -> Understanding | None:
    """A line answers no question that its writer had not seen, but may still correct a value, or cancel."""
    if isinstance(event, Speech):
        event = event.alternatives[0][0] if event.alternatives else ""
    heard = bot.understand(event, reading=chat.reply.reading) if isinstance(event, str) else event
    held = chat.values
    changed = {slot: value for slot, value in heard.values.items() if held.get(slot, value) != value}
    objection = Understanding(
        changed,
        confidence={slot: heard.confidence[slot] for slot in changed if slot in heard.confidence},
        rejected=heard.rejected,
        replaced=heard.replaced,
        named=heard.named,
        command=heard.command if heard.command in (Command.CANCEL, Command.RESTART) else None,
    )
    return objection if changed or heard.rejected or heard.named or objection.command else None
