"""Answers a line: by the bot, or by Home Assistant's own agent if it is not ours.

That agent acts without our checks, so it is given a line only if the bot did nothing. Where none of its
sentences fits, it skips the words that it does not know, and would take "lamp on at sunset" for "lamp on".
So a line that speaks of devices goes to it only if the whole line is one of its sentences.
"""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Iterable

from attrs import Factory, define, frozen

from dlgkit import Conversation
from dlgkit.domain import Context
from dlgkit.homeassistant.client import Client, Json, Rejected
from dlgkit.homeassistant.home import Home

OWN_AGENT = "conversation.home_assistant"
IDLE_SECONDS = 300
"""Home Assistant forgets a conversation after as long."""
MOST_CONVERSATIONS = 1000

_QUOTING_INTENTS = ("List", "Broadcast")
"""Parts of the names of intents that only note or repeat the user's words."""
_FOREIGN_INTENTS = (*_QUOTING_INTENTS, "Timer", "Weather", "SearchAndPlay", "GetCurrent")
"""And of all those that change no device of ours in a way that we could."""


@frozen
class Line:
    text: str
    conversation: str
    device: str | None = None
    satellite: str | None = None
    language: str | None = None


@frozen
class Response:
    text: str
    speech: str
    listens: bool = False
    """It is a question, so the microphone should stay open."""
    is_handled: bool = True


@define
class _Sitting:
    chat: Conversation | None = None
    area: str | None = None
    used_at: float = 0
    lock: asyncio.Lock = Factory(asyncio.Lock)


class Agent:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._sittings: OrderedDict[str, _Sitting] = OrderedDict()

    async def answer(self, line: Line) -> Response:
        sitting = self._sitting(line.conversation)
        async with sitting.lock, self._home.turn() as client:
            chat = await self._chat(sitting, line)
            was_asking, calls = _asks(chat), chat.calls
            reply = await chat.asend(line.text)
            has_asked = _asks(chat) and not was_asking and chat.calls == calls
            is_theirs = await self._is_theirs(client, chat, line, has_asked=has_asked)
            if is_theirs and (response := await _hand_back(client, line)):
                sitting.chat = None  # No later "yes" or "it" may refer to what came before.
                return response
            listens = chat.status == "open" and (_asks(chat) or reply.text.endswith("?"))
            return Response(reply.text, reply.speech, listens, chat.verdict != "not_ours" or listens)

    def _sitting(self, conversation: str) -> _Sitting:
        sittings, now = self._sittings, time.monotonic()
        while sittings:
            is_idle = now - next(iter(sittings.values())).used_at > IDLE_SECONDS
            if not is_idle and len(sittings) <= MOST_CONVERSATIONS:
                break
            sittings.popitem(last=False)
        sitting = sittings[conversation] = sittings.pop(conversation, _Sitting())
        sitting.used_at = now
        return sitting

    async def _chat(self, sitting: _Sitting, line: Line) -> Conversation:
        mirror = self._home.mirror
        area = mirror.layout.area_of(line.satellite, line.device)
        if sitting.chat is None or sitting.chat.status != "open":
            sitting.chat = await self._home.bot.astart(here=area)
        elif area != sitting.area or sitting.chat.here not in (None, *mirror.domain.rooms):
            sitting.chat.here = area
        sitting.area = area
        return sitting.chat

    async def _is_theirs(self, client: Client, chat: Conversation, line: Line, *, has_asked: bool) -> bool:
        """`has_asked` says that all the bot made of the line was a new question."""
        domain = self._home.mirror.domain
        if chat.verdict == "not_ours":
            return not domain.speaks_of_devices(line.text) or bool(await _whole_sentence(client, line))
        if chat.verdict == "refused":  # "Add fix the garage door to my list" is not about the door.
            return _has_intent(await _whole_sentence(client, line), _QUOTING_INTENTS)
        answers = domain.read(line.text, Context(chat.here)) if has_asked else []
        is_guess = len(answers) == 1 and answers[0].doubtful
        return is_guess and self._beats_a_guess(await _whole_sentence(client, line))

    def _beats_a_guess(self, sentence: Json) -> bool:
        """ "Play jazz in the kitchen" does, as does one that names a single device which needs no care."""
        if _has_intent(sentence, _FOREIGN_INTENTS):
            return True
        if sentence.get("source") != "builtin":
            return False
        mirror = self._home.mirror
        kinds = [mirror.domain.kind_of(target) for target in sentence["targets"] if mirror.has(target)]
        is_delicate = any(kind.careful_tasks for kind in kinds)
        return "name" in sentence["slots"] and len(sentence["targets"]) == 1 and not is_delicate


def _asks(chat: Conversation) -> bool:
    """Whether it waits for an answer, and not just for the next request."""
    kind = chat.reply.kind
    return bool(chat.reply.choices) if kind == "request" else kind not in ("nothing", "task", "anything_else")


def _language(line: Line) -> Json:
    return {"language": line.language} if line.language else {}


async def _whole_sentence(client: Client, line: Line) -> Json:
    """What Home Assistant would make of all the words, or else nothing. This runs no intent."""
    try:
        found = await client.ask(
            "conversation/agent/homeassistant/debug",
            sentences=[line.text],
            device_id=line.device,
            **_language(line),
        )
    except Rejected:
        return {}
    sentence: Json | None = found["results"][0]
    return sentence if sentence and sentence["match"] else {}


def _has_intent(sentence: Json, names: Iterable[str]) -> bool:
    """Among the built-in ones. A sentence that the owner wrote may do anything."""
    return sentence.get("source") == "builtin" and any(name in sentence["intent"]["name"] for name in names)


async def _hand_back(client: Client, line: Line) -> Response | None:
    """None if it makes nothing of the line either."""
    try:
        result = await client.ask(
            "conversation/process",
            text=line.text,
            agent_id=OWN_AGENT,
            conversation_id=f"dlgkit:{line.conversation}",  # The id itself belongs to the speaker's user.
            device_id=line.device,
            satellite_id=line.satellite,
            **_language(line),
        )
    except Rejected:
        return None
    response = result["response"]
    is_error = response["response_type"] == "error"
    if is_error and response["data"]["code"] in ("no_intent_match", "no_valid_targets"):
        return None
    speech = response["speech"].get("plain", {}).get("speech", "")
    return Response(speech, speech, result.get("continue_conversation", False), not is_error)
