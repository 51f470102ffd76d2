"""Answers a line: by the bot, or by Home Assistant's own agent if it is not ours.

That agent acts without our checks. It is given a line only if the bot did nothing and refused nothing.
"""

import asyncio
import time
from collections import OrderedDict

from attrs import Factory, define, frozen

from dlgkit import Conversation
from dlgkit.domain import Context
from dlgkit.homeassistant.client import Client, Json, Rejected
from dlgkit.homeassistant.home import Home

OWN_AGENT = "conversation.home_assistant"
IDLE_SECONDS = 300
"""Home Assistant forgets a conversation after as long."""
MOST_CONVERSATIONS = 1000

_FOREIGN_INTENTS = ("Timer", "List", "Weather", "SearchAndPlay", "Broadcast", "GetCurrent")
"""Parts of the names of intents that change no device of ours in a way that we could."""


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
            verdict = chat.verdict
            is_guess = verdict == "taken" and _asks(chat) and not was_asking and chat.calls == calls
            is_theirs = verdict == "not_ours" or (is_guess and await self._knows_better(client, chat, line))
            if is_theirs and (response := await _hand_back(client, line)):
                sitting.chat = None  # No later "yes" or "it" may refer to what came before.
                return response
            listens = chat.status == "open" and (_asks(chat) or reply.text.endswith("?"))
            return Response(reply.text, reply.speech, listens, verdict != "not_ours" or listens)

    def _sitting(self, conversation: str) -> _Sitting:
        sittings, now = self._sittings, time.monotonic()
        while sittings and (
            len(sittings) > MOST_CONVERSATIONS or now - next(iter(sittings.values())).used_at > IDLE_SECONDS
        ):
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

    async def _knows_better(self, client: Client, chat: Conversation, line: Line) -> bool:
        """Whether words that we could only guess at are, in full, a sentence of Home Assistant's.

        "Play jazz in the kitchen" is one. This asks what it would do, and runs nothing.
        """
        mirror = self._home.mirror
        answers = mirror.domain.read(line.text, Context(chat.here))
        if len(answers) != 1 or not answers[0].doubtful:
            return False
        try:
            found = await client.ask(
                "conversation/agent/homeassistant/debug",
                sentences=[line.text],
                device_id=line.device,
                **_language(line),
            )
        except Rejected:
            return False
        match = found["results"][0]
        if not (match and match["match"] and match.get("source") == "builtin"):
            return False
        if any(part in match["intent"]["name"] for part in _FOREIGN_INTENTS):
            return True
        kinds = [mirror.domain.kind_of(target) for target in match["targets"] if mirror.has(target)]
        is_delicate = any(task.careful for kind in kinds for task in kind.tasks.values())
        return "name" in match["slots"] and len(match["targets"]) == 1 and not is_delicate


def _asks(chat: Conversation) -> bool:
    """Whether it waits for an answer, and not just for the next request."""
    kind = chat.reply.kind
    return bool(chat.reply.choices) if kind == "request" else kind not in ("nothing", "task", "anything_else")


def _language(line: Line) -> Json:
    return {"language": line.language} if line.language else {}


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
