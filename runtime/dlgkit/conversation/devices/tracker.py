"""What a line means while the bot takes requests: an answer, a correction, or a new request."""

from dlgkit.conversation.devices import actions, corrections, nlg
from dlgkit.conversation.devices.policy import PAGE, begin, role_wanted
from dlgkit.conversation.devices.state import DeviceState, domain_of, notes_of
from dlgkit.conversation.state import Asks
from dlgkit.conversation.task_stack import end_task, start_task
from dlgkit.conversation.turn import Turn
from dlgkit.domain import Answer, Context, Suggestion
from dlgkit.domain.reading.spans import Span
from dlgkit.nlu.picker import pick
from dlgkit.nlu.understanding import Command, Understanding
from dlgkit_dsl.model.subtasks import Suggest

_SAYS_MORE = ("name", "kind", "plural", "room", "part", "task", "value", "up", "down", "all")


def hear(turn: Turn, heard: Understanding, line: str | None) -> bool:
    """False leaves the line to the rest of the conversation."""
    state = turn.state
    in_frame = state.requests.get("asked") == "role" and state.task and ":" in state.task.name
    if not (in_frame or state.question.kind is Asks.REQUEST or _enters(turn, heard, line or "")):
        return False
    with notes_of(turn) as notes:
        if in_frame:
            return _hear_in_frame(turn, notes, line or "")
        taken = _hear(turn, notes, heard, line or "") or bool(turn.lines)
        turn.taken |= taken and not turn.excused
        return taken


def _enters(turn: Turn, heard: Understanding, line: str) -> bool:
    """Between tasks, a request starts the task that begins with `suggest`, without its `on` phrase."""
    subtasks = turn.resources.spec.subtasks
    name = next((name for name in turn.resources.tasks if isinstance(subtasks[name].parts[0], Suggest)), None)
    if turn.state.task or name is None or set(heard.tasks) - {name} or not domain_of(turn).suggest(line):
        return False
    start_task(turn, name)
    return True


def _hear(turn: Turn, notes: DeviceState, heard: Understanding, line: str) -> bool:
    spans = domain_of(turn).spans(turn.resources.nlu.read(line))
    plain = not any(span.has(*_SAYS_MORE) and not span.has("fillers") for span in spans)
    if corrections.takes_back(turn, notes, spans) or _says_where(turn, notes, spans):
        return True
    if notes.asked and _answers(turn, notes, heard, line, plain=plain):
        return True
    if heard.command is Command.HELP and plain:
        turn.excused = True
        nlg.give_help(turn, notes)
        return True
    if plain and (heard.command or heard.answer is not None):
        return _hear_aside(turn, notes, heard)
    corrects = any(span.has("meant") for span in spans)
    if (
        len(spans) > 1
        and spans[0].has("negations")
        and (spans[1].has("articles", "meant") or spans[1].paused)
    ):
        line, corrects = line[turn.resources.nlu.read(line).tokens[spans[0].end - 1].end :], True
    return _hear_request(turn, notes, heard, line, corrects=corrects and corrections.is_fresh(turn, notes))


def _hear_request(turn: Turn, notes: DeviceState, heard: Understanding, line: str, *, corrects: bool) -> bool:
    context = _context(notes, corrects=corrects)
    answers = domain_of(turn).read(line, context, turn.state.user, turn.now)
    first = answers[0]
    if not any(answer.suggestions or answer.problem for answer in answers):
        return False
    if heard.tasks and (first.doubtful or not first.suggestions):
        return False
    if corrects and not notes.asked and _replaces(first, notes.done[0]):
        actions.undo(turn, notes)
    notes.line, notes.taken = (line, 1) if len(answers) > 1 else ("", 0)
    turn.excused = not first.suggestions
    begin(turn, notes, first)
    return True


def _context(notes: DeviceState, *, corrects: bool) -> Context:
    options = notes.options if notes.asked else notes.done
    among = frozenset(device for option in options for device in option.devices)
    if notes.asked and len({option.task for option in options}) > 1:
        return Context(notes.here, tuple(among), among=among, together=len(among) == len(options[0].devices))
    previous = options[0] if options else None
    return Context(
        notes.here, tuple(notes.last), previous, among if notes.asked or corrects else None, notes.together
    )


def _replaces(answer: Answer, done: Suggestion) -> bool:
    return any(best.task == done.task and best.devices != done.devices for best in answer.suggestions[:1])


def _answers(turn: Turn, notes: DeviceState, heard: Understanding, line: str, *, plain: bool) -> bool:
    """To a proposal or a list."""
    place = _place(turn, notes, line) if plain and notes.asked == "list" else None
    if place and 0 < place <= min(len(notes.options), notes.page_start + PAGE):
        actions.pick(notes, place - 1)
    elif notes.asked == "proposal" and heard.answer and not heard.hedged and plain:
        actions.pick(notes, 0)
    elif notes.asked == "list" and heard.command is Command.MORE:
        turn.excused = True
        notes.page_start = notes.page_start + PAGE if notes.page_start + PAGE < len(notes.options) else 0
    elif heard.command in (Command.CANCEL, Command.RESTART) and plain:
        corrections.drop(turn, notes)
    elif heard.answer is False and plain:
        corrections.turn_down(turn, notes)
    else:
        return False
    return True


def _place(turn: Turn, notes: DeviceState, line: str) -> int | None:
    picked = pick(turn.resources.nlu.read(line), min(len(notes.options), notes.page_start + PAGE))
    return None if picked is None else picked + 1


def _hear_aside(turn: Turn, notes: DeviceState, heard: Understanding) -> bool:
    """A bare "no" after a guess takes the guess back. "Stop" is left to be a request, if it can be one."""
    if notes.asked or heard.tasks:
        return False
    if (
        heard.answer is False
        and not heard.command
        and len(notes.done) > 1
        and corrections.is_fresh(turn, notes)
    ):
        corrections.try_another(turn, notes)
    elif heard.command is Command.CANCEL:
        turn.say("nothing_to_cancel")
    elif heard.command is None:
        turn.excused = True
        turn.say("okay")
    return bool(turn.lines)


def _says_where(turn: Turn, notes: DeviceState, spans: list[Span]) -> bool:
    """As in "I'm in the study"."""
    telling_spans = [span for span in spans if not span.has("fillers", "articles")]
    if len(telling_spans) != 2 or not (telling_spans[0].has("speaker") and telling_spans[1].has("room")):
        return False
    notes.here = next(iter(telling_spans[1].senses["room"]))
    nlg.say(turn, "here", room=domain_of(turn).namer.room(notes.here))
    return True


def _hear_in_frame(turn: Turn, notes: DeviceState, line: str) -> bool:
    """The frame reads plain values. Only the DKM knows units and levels: "2 minutes", "maximum"."""
    role = role_wanted(turn, notes) if notes.asked else None
    if role is None:
        end_task(turn, "cancelled")
        turn.excused = True
        return True
    if any(span.has("undo") for span in domain_of(turn).spans(turn.resources.nlu.read(line))):
        end_task(turn, "cancelled")
        turn.taken = True
        corrections.drop(turn, notes)
        return True
    best = notes.options[0]
    answer = domain_of(turn).read(line, Context(notes.here, best.devices), turn.state.user, turn.now)[0]
    given = (option.roles.get(role.name) for option in answer.suggestions if option.devices == best.devices)
    value = next((value for value in given if value is not None and role.allows(value)), None)
    if answer.problem and answer.problem.role:
        nlg.explain(turn, answer.problem)
        return True
    if value is None and not (answer.suggestions and answer.explicit and not answer.doubtful):
        return False
    end_task(turn, "cancelled")
    turn.taken = True
    if value is None:
        notes.line = ""
        begin(turn, notes, answer)
    else:
        actions.fill(notes, role.name, value)
    return True
