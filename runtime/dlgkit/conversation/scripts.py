"""Running a spec's `test` blocks."""

import datetime as dt

from attrs import Factory, define, frozen

from dlgkit.conversation.bot import Bot
from dlgkit.conversation.chat import Conversation
from dlgkit.conversation.secrets import MASK
from dlgkit.nlg.acts import Asks
from dlgkit_dsl.model.source import Span
from dlgkit_dsl.model.spec import Expectation, Script, UserLine
from dlgkit_dsl.values import slots_in


@frozen
class Failure:
    span: Span
    found: str
    """What was the case instead."""
    transcript: tuple[str, ...]


def run_script(bot: Bot, script: Script, now: dt.datetime | None = None) -> Failure | None:
    playback = Playback(bot, bot.start(now=now, metadata=script.metadata), now)
    playback.note_reply()
    for step in script.steps:
        found = playback.type(step) if isinstance(step, UserLine) else playback.expect(step)
        if found:
            return Failure(step.span, found, tuple(playback.transcript))
    return None


@define
class Playback:
    """Its steps return what went wrong, if anything did."""

    bot: Bot
    chat: Conversation
    now: dt.datetime | None
    transcript: list[str] = Factory(list)
    replies: list[str] = Factory(list)
    """Since the script's last line."""
    called: list[str] = Factory(list)

    def type(self, line: UserLine) -> str | None:
        while self._at_read_back() and not self._answers(line.text):
            self._agree()
        if self.chat.status != "open":
            return f"the conversation is already over ({self.chat.status})"
        self.replies = []
        self._send(line.text)
        return None

    def expect(self, expectation: Expectation) -> str | None:
        while expectation.kind == "asked" and self._at_read_back():
            self._agree()
        met, found = self._examine(expectation)
        while expectation.kind == "said" and not (met or expectation.negated) and self._at_read_back():
            self._agree()
            met, found = self._examine(expectation)
        return found if met == expectation.negated else None

    def note_reply(self) -> None:
        self.transcript.append(f"bot: {self.chat.reply.text}")
        self.replies.append(self.chat.reply.text)
        self.called += self.chat.record["called"]

    def _examine(self, expectation: Expectation) -> tuple[bool, str]:
        reply, subjects = self.chat.reply, set(expectation.subjects)
        match expectation.kind:
            case "asked":
                asked = ", ".join(reply.asking) or "no slot"
                return subjects.issubset(reply.asking), f"the bot asked for {asked}"
            case "reading":
                read = ", ".join(reply.reading) or "nothing"
                return subjects.issubset(reply.reading), f"the bot read back {read}"
            case "called":
                called = ", ".join(self.called) or "nothing"
                return subjects.issubset(self.called), f"the bot called {called}"
            case "said":
                said = " ".join(self.replies)
                return expectation.subjects[0].casefold() in said.casefold(), f"the bot said: {said}"
        assert expectation.condition
        shown = {slot.name: slot.text for slot in self.chat.view().slots}
        held = [f"{slot} is {shown.get(slot) or 'empty'}" for slot in slots_in(expectation.condition)]
        return self.chat.holds(expectation.condition), ", ".join(held) or "it is not so"

    def _at_read_back(self) -> bool:
        return self.chat.reply.kind == Asks.READ_BACK.value

    def _answers(self, text: str) -> bool:
        return self.bot.understand(text, reading=self.chat.reply.reading, now=self.now).answer is not None

    def _agree(self) -> None:
        self._send(self.chat.reply.choices[0], note=" (the test runner agrees)")

    def _send(self, text: str, note: str = "") -> None:
        self.transcript.append(f"you: {MASK if self.chat.reply.secret else text}{note}")
        self.chat.send(text)
        self.note_reply()
