"""The slash commands that every bot has, and how a line picks one."""

import re

from dlgkit import DlgError
from dlgkit.cli.repl.session import Session
from dlgkit.cli.repl.slash import SlashCommand
from dlgkit.hierarchy.moves import Decision, Option
from dlgkit.inert_text import columns

COMMAND_LINE = re.compile(r"\s*/([a-zA-Z]+)(?:\s+(.*?))?\s*", re.DOTALL)


def available(session: Session) -> dict[str, SlashCommand]:
    commands = COMMANDS
    if session.bot.domain is not None:
        from dlgkit.cli.repl import devices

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
    illegal = [option.action for option in decision.options if option.verdict == "illegal"]
    legal = (_option(option, decision.chosen) for option in decision.options if option.verdict != "illegal")
    lines = [f"{decision.smdp} chose {decision.chosen}{how}", f"  It saw: {observed or 'nothing'}"]
    lines += [columns(legal, "  "), f"  Illegal here: {', '.join(illegal)}" if illegal else ""]
    return "\n".join(filter(None, lines))


def _option(option: Option, chosen: str) -> tuple[str, ...]:
    value = "-" if option.value is None else f"{option.value:.2f}"
    return "→" if option.action == chosen else " ", option.action, value.rjust(7), option.verdict


def _undo(session: Session, rest: str) -> str:
    session.undo()
    return "Took back your last line."


def _restart(session: Session, rest: str) -> str:
    session.restart()
    return "Started again."


def _reload(session: Session, rest: str) -> str:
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
    SlashCommand("reload", "Pick up an edited spec, and go on", _reload),
    SlashCommand("quit", "Leave, as Ctrl-D and Ctrl-C do", _quit),
)
