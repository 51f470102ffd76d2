"""The bot's side of a turn: follow the engine until it has a question, or the conversation ends."""

from collections.abc import Callable

from dlgkit.conversation import effects, questions
from dlgkit.conversation.state import Asks
from dlgkit.conversation.task import Task
from dlgkit.conversation.task_stack import end_conversation, end_task
from dlgkit.conversation.turn import Turn
from dlgkit.hierarchy.moves import Move, MoveKind
from dlgkit_dsl.model.subtasks import Say


def advance(turn: Turn) -> None:
    state = turn.state
    while state.status == "open" and turn.question is None:
        turn.question_starts = len(turn.lines)
        if task := state.task:
            move = task.next_move(state.kept)
            STEPS[move.kind](turn, task, move)
        else:
            questions.ask_for_task(turn, Asks.TASK if turn.apology or not state.turns else Asks.ANYTHING_ELSE)


def _say(turn: Turn, task: Task, move: Move) -> None:
    assert isinstance(move.part, Say)
    turn.lines.append(turn.render(move.part.text))
    task.run.finish()


def _suggest(turn: Turn, task: Task, move: Move) -> None:
    from dlgkit.conversation import devices

    devices.ask(turn)


def _stuck(turn: Turn, task: Task, move: Move) -> None:
    turn.say("stuck")
    end_task(turn, "failed")


STEPS: dict[MoveKind, Callable[[Turn, Task, Move], None]] = {
    MoveKind.ASK: questions.ask_as_moved,
    MoveKind.REASK: questions.ask_as_moved,
    MoveKind.ECHO: questions.ask_as_moved,
    MoveKind.ECHO_ALL: questions.ask_as_moved,
    MoveKind.PRESENT: questions.ask_as_moved,
    MoveKind.CONFIRM: questions.read_back,
    MoveKind.CONFIRM_ALL: questions.read_back,
    MoveKind.WHICH: questions.ask_which,
    MoveKind.GO_AHEAD: questions.ask_go_ahead,
    MoveKind.SAY: _say,
    MoveKind.QUERY: effects.query,
    MoveKind.CALL: effects.call,
    MoveKind.SUGGEST: _suggest,
    MoveKind.STOP: lambda turn, task, move: end_conversation(turn, "done"),
    MoveKind.DONE: lambda turn, task, move: end_task(turn, "done"),
    MoveKind.STUCK: _stuck,
}
