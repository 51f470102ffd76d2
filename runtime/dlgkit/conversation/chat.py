"""One person's conversation with a bot."""

import datetime as dt
from collections.abc import Callable
from typing import Any

from dlgkit.conversation import hearing, saving, views
from dlgkit.conversation.actions import advance
from dlgkit.conversation.errors import ConversationOver
from dlgkit.conversation.questions import add_hint
from dlgkit.conversation.record import record
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.state import Asks, Outcome, Question, State
from dlgkit.conversation.task_stack import share_kept, start_task
from dlgkit.conversation.tracker import NO_QUESTION, respond
from dlgkit.conversation.turn import Turn
from dlgkit.hierarchy.moves import Decision
from dlgkit.nlu.understanding import Command, Understanding
from dlgkit_dsl.model.expressions import Expression
from dlgkit_dsl.model.types import Value
from dlgkit_dsl.values import holds

Checkpoint = Callable[[str], None]


class Conversation:
    """Made by `Bot.start` and `Bot.resume`. Use each from one thread at a time."""

    def __init__(self, resources: BotResources, state: State, now: dt.datetime | None) -> None:
        self._resources = resources
        self._state = state
        self._pinned_now = now
        self._last: tuple[Turn, Question, Understanding, str | None]
        self._last = (self._new_turn(), NO_QUESTION, Understanding(), None)
        self.restarted = False
        """The saved conversation no longer fitted the spec, so this is a new one."""
        self.notice = ""
        """What the user must hear after a resume, before their line is sent. `reply` begins with it."""

    @classmethod
    def start(
        cls,
        resources: BotResources,
        user: str | None,
        now: dt.datetime | None,
        first: str | None = None,
        before_call: Checkpoint | None = None,
    ) -> "Conversation":
        chat = cls(resources, State(user), now)
        turn = chat._new_turn(before_call)
        if resources.spec.main:
            start_task(turn, resources.spec.main)
            advance(turn)
        else:
            turn.say("hello")
            advance(turn)
            add_hint(turn)
        chat._last = (turn, NO_QUESTION, Understanding(), None)
        chat._close(turn)
        if first is not None and chat.status == "open":
            chat._take_first(first, turn.lines[: turn.question_starts], before_call)
        return chat

    @classmethod
    def resume(
        cls, resources: BotResources, dump: str, now: dt.datetime | None, before_call: Checkpoint | None
    ) -> "Conversation":
        try:
            chat = cls(resources, saving.restore(resources, dump), now)
        except saving.Outdated as outdated:
            phrases = ["call_interrupted", "spec_changed"] if outdated.calling else ["spec_changed"]
            chat = cls.start(resources, outdated.user, now, None, before_call)
            chat.notice = " ".join(map(resources.wording.sentence, phrases))
            chat._state.text = f"{chat.notice} {chat._state.text}"
            chat.restarted = True
        if chat._state.calling:
            chat._recover()
        return chat

    def send(self, line: str | Understanding, before_call: Checkpoint | None = None) -> views.Reply:
        """Take the user's line. `before_call` is given a dump just before each side effect, to store."""
        resources, state = self._resources, self._state
        if state.status != "open":
            raise ConversationOver(f"This conversation has ended ({state.status}). Start another.")
        if state.calling:
            return self._recover()
        turn = self._new_turn(before_call)
        if isinstance(line, Understanding):
            heard, text = hearing.vet(resources, state, line, turn.now), None
        else:
            heard, text = (
                hearing.listen(resources, line, hearing.context_of(resources, state, turn.now)),
                line,
            )
        self._last = (turn, state.question, heard, text)
        self.notice = ""
        state.turns += 1
        respond(turn, heard, text)
        self._close(turn)
        return self.reply

    @property
    def reply(self) -> views.Reply:
        return views.reply_of(self._resources, self._state)

    @property
    def values(self) -> dict[str, Value]:
        return views.copied(self._state.values)

    @property
    def status(self) -> Outcome:
        return self._state.status

    @property
    def user(self) -> str | None:
        return self._state.user

    @user.setter
    def user(self, user: str | None) -> None:
        self._state.user = user

    @property
    def calls(self) -> int:
        """Side effects begun so far. Going back to a dump with fewer could repeat one."""
        return self._state.calls

    @property
    def record(self) -> dict[str, Any]:
        """The latest turn, as a line for a log."""
        return record(*self._last)

    def dump(self) -> str:
        return saving.dump(self._resources, self._state)

    def view(self) -> views.View:
        return views.view_of(self._resources, self._state, self._now())

    def why(self) -> tuple[Decision, ...]:
        """The decisions behind the question now put, from the root down. None if a repair put it."""
        task = self._state.task
        return task.run.why() if task and self._state.question.choice else ()

    def holds(self, condition: Expression) -> bool:
        """Test a condition on the running task or, between tasks, on the one that this turn completed."""
        turn, task = self._last[0], self._state.task
        if task is None and turn.returned:
            return holds(condition, self._state.kept | turn.returned[1], turn.results)
        return holds(condition, self._state.values, task.results if task else {})

    def _take_first(self, line: str, welcome: list[str], before_call: Checkpoint | None) -> None:
        """The user spoke before seeing the opening, so the line answers no question and is no failure."""
        resources, state = self._resources, self._state
        question = state.question
        if question.kind is not Asks.REQUEST:
            state.question = NO_QUESTION
        heard = hearing.listen(resources, line, hearing.context_of(resources, state, self._now()))
        request = question.kind is Asks.REQUEST and heard.command is not Command.GREETING
        if request or heard.values or heard.tasks or heard.ambiguities or heard.invalid:
            self.send(line, before_call)
            state.text = " ".join([*welcome, state.text])
        else:
            state.question = question

    def _recover(self) -> views.Reply:
        """A side effect was cut short. It may have happened, so only a new yes repeats it."""
        turn = self._new_turn()
        self.notice = self._resources.wording.sentence("call_interrupted")
        turn.lines.append(self.notice)
        self._state.calling = False
        self._state.requests = {}
        if self._state.task:
            self._state.task.run.call_failed()
        advance(turn)
        self._close(turn)
        return self.reply

    def _close(self, turn: Turn) -> None:
        share_kept(turn)
        self._state.question = turn.question or NO_QUESTION
        self._state.text = turn.text()

    def _new_turn(self, before_call: Checkpoint | None = None) -> Turn:
        checkpoint = (lambda: before_call(self.dump())) if before_call else None
        return Turn(self._resources, self._state, self._now(), checkpoint)

    def _now(self) -> dt.datetime:
        return self._pinned_now or dt.datetime.now()
