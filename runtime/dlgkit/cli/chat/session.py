"""One person's sitting with a bot: the conversation, and the slash commands that step outside it.

`/undo` goes back to a dump. It never goes back past a call, which could then run twice, nor past a reload.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from attrs import frozen

from dlgkit import Bot, Conversation, DlgError
from dlgkit.conversation.logs import LogFile
from dlgkit.hierarchy.decisions import Decision, Option
from dlgkit.inert_text import columns

MAX_UNDO = 100
COMMAND_LINE = re.compile(r"\s*/([a-zA-Z]+)(?:\s+(.*?))?\s*", re.DOTALL)


class Session:
    def __init__(
        self,
        load: Callable[[], Bot],
        user: str | None,
        log: LogFile | None,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        self._load, self._log, self._metadata = load, log, metadata
        self._earlier: deque[str] = deque(maxlen=MAX_UNDO)
        self._acted = False
        self.leaving = False
        self.bot = load()
        self._begin(self.bot.start(user=user, metadata=metadata))

    @property
    def user(self) -> str | None:
        return self.chat.user

    @user.setter
    def user(self, name: str | None) -> None:
        self.chat.user = name

    def say(self, line: str) -> None:
        before, calls = self.chat.dump(), self.chat.calls
        self.chat.send(line)
        self._record()
        if self.chat.calls == calls:
            self._earlier.append(before)
        else:
            self._earlier.clear()
            self._acted = True

    def undo(self) -> None:
        if not self._earlier:
            raise DlgError(
                "The bot has acted on that, so it cannot be undone." if self._acted else "Nothing to undo."
            )
        self._resume(self.bot, self._earlier.pop())

    def restart(self) -> None:
        self._begin(self.bot.start(user=self.user, metadata=self._metadata))

    def reload(self) -> None:
        """A spec that fails to load leaves everything as it was."""
        bot = self._load()
        if not (self.chat.record["turn"] or self.chat.calls):  # so an edited opening is heard
            self.bot = bot
            self.restart()
            return
        self._resume(bot, self.chat.dump())
        self._earlier.clear()
        self._acted = False
        if self.chat.restarted:
            self._record()

    def _begin(self, chat: Conversation) -> None:
        self.chat = chat
        self._earlier.clear()
        self._acted = False
        self._record()

    def _resume(self, bot: Bot, dump: str) -> None:
        chat = bot.resume(dump)
        chat.user = self.user
        self.bot, self.chat = bot, chat

    def _record(self) -> None:
        if self._log:
            self._log.write(self.chat.record)


@frozen
class SlashCommand:
    name: str
    summary: str
    run: Callable[[Session, str], str]
    """Takes the rest of the line, and gives plain text to show. It refuses by raising a `DlgError`."""
    arguments: str = ""
    """How `/help` writes them. A command without any is refused a line that has some."""
    completions: Callable[[Session], Iterable[str]] = lambda session: ()
    """Words to offer for its arguments."""


def available(session: Session) -> dict[str, SlashCommand]:
    commands = COMMANDS
    if session.bot.domain is not None:
        from dlgkit.cli.chat import devices

        commands += devices.COMMANDS
    return {command.name: command for command in commands}


def run_command(session: Session, line: str) -> str | None:
    """What the line's command has to show; None if the line is for the bot."""
    match = COMMAND_LINE.fullmatch(line)
    if match is None:
        return None
    name, rest = match[1].lower(), match[2] or ""
    command = available(session).get(name)
    if session.chat.reply.secret and (command is None or rest):
        return None  # it may be the secret itself, which an error would print
    if command is None:
        raise DlgError(f"There is no /{name}. /help lists the commands, and //{name} says it to the bot.")
    if rest and not command.arguments:
        raise DlgError(f"/{name} takes nothing after it.")
    return command.run(session, rest)


def _help(session: Session, rest: str) -> str:
    rows = [(f"/{each.name} {each.arguments}", each.summary) for each in available(session).values()]
    return f"Answer in your own words. Tab completes an answer, and ↑ recalls a line.\n{columns(rows, '  ')}"


def _state(session: Session, rest: str) -> str:
    view = session.chat.view()
    place = {"task": view.task or "none", "subtask": view.subtask, "style": view.style}
    heading = ", ".join(f"{key}: {name}" for key, name in place.items() if name)
    slots = columns(((slot.name, slot.text or "-", slot.status) for slot in view.slots), "  ")
    return f"{heading}\n{slots}".rstrip()


def _why(session: Session, rest: str) -> str:
    return "\n".join(map(_decision, session.chat.why())) or "No policy had a choice to make for that reply."


def _decision(decision: Decision) -> str:
    how = " by the hand-written fallback" if decision.by_fallback else ""
    observed = ", ".join(f"{name} = {value}" for name, value in decision.observed.items())
    legal = [option for option in decision.options if option.verdict != "illegal"]
    illegal = [option.action for option in decision.options if option.verdict == "illegal"]
    lines = [f"{decision.smdp} chose {decision.chosen}{how}", f"  It saw: {observed or 'nothing'}"]
    if legal:
        lines.append(columns((_option(option, decision.chosen) for option in legal), "  "))
    if illegal:
        lines.append(f"  Illegal here: {', '.join(illegal)}")
    return "\n".join(lines)


def _option(option: Option, chosen: str) -> tuple[str, ...]:
    value = "-" if option.value is None else f"{option.value:.2f}"
    return "→" if option.action == chosen else " ", option.action, value.rjust(7), option.verdict


def _undo(session: Session, rest: str) -> str:
    session.undo()
    return "Took back your last line."


def _restart(session: Session, rest: str) -> str:
    session.restart()
    return "Started again."


def reload_spec(session: Session, rest: str) -> str:
    session.reload()
    return f"Reloaded {session.bot.spec.path.name}.{'' if session.chat.restarted else ' The last reply was:'}"


def _quit(session: Session, rest: str) -> str:
    session.leaving = True
    return ""


COMMANDS: tuple[SlashCommand, ...] = (
    SlashCommand("help", "List these commands", _help),
    SlashCommand("state", "Show each slot's value and status", _state),
    SlashCommand("why", "Show the decisions behind the last reply", _why),
    SlashCommand("undo", "Take back your last line", _undo),
    SlashCommand("restart", "Start a new conversation", _restart),
    SlashCommand("reload", "Pick up an edited spec, and go on", reload_spec),
    SlashCommand("quit", "Leave, as Ctrl-D and Ctrl-C do", _quit),
)
