"""One person's conversation with a bot: the public face of `turn`."""

import datetime as dt
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, Self

from dlgkit.conversation import logs, saving, searches, views
from dlgkit.conversation.errors import ConversationOver
from dlgkit.conversation.hearing import Event, as_metadata
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.speech import Alternatives, Speech
from dlgkit.conversation.state import Ending, Outcome, State, Turn
from dlgkit.conversation.turn import open_conversation, recover, take_first_turn, take_turn
from dlgkit.conversation.views import Reply, View
from dlgkit.hierarchy.decisions import Decision
from dlgkit.hooks import HookCall, Steps, run, run_async
from dlgkit.nlg.acts import NO_QUESTION, Notice, Preamble, Statement
from dlgkit_dsl.model.expressions import Expression
from dlgkit_dsl.model.types import Value
from dlgkit_dsl.values import holds

Checkpoint = Callable[[str], object]
"""It is given a dump to store, and may be async."""


class Conversation:
    """Made by `Bot.start` and `Bot.resume`. Give each one line at a time."""

    def __init__(self, resources: BotResources, state: State, now: dt.datetime | None) -> None:
        self._resources = resources
        self._state = state
        self._pinned_now = now
        self._turn = self._new_turn()
        self._line: str | None = None
        self._reply: Reply | None = None
        self.restarted = False
        """The saved conversation no longer fitted the spec, so this is a new one."""
        self.interrupted = False
        """A call was found to have been cut short, so it may have gone through."""
        self.notice = ""
        """What the user must hear after a resume, before their line is sent. `reply` begins with it."""

    @classmethod
    def starting(
        cls,
        resources: BotResources,
        state: State,
        now: dt.datetime | None,
        first: Event | None,
        before_call: Checkpoint | None,
    ) -> Steps[Self]:
        chat = cls(resources, state, now)
        chat._turn = chat._new_turn(before_call)
        yield from open_conversation(chat._turn)
        if first is not None and chat.status == "open":
            turn = chat._new_turn(before_call)
            if (yield from take_first_turn(turn, first)):
                chat._turn = turn
            elif turn.line and not turn.heard.command:  # The opening stands, but a review must see the line.
                chat._turn.outcome = Outcome.NOT_UNDERSTOOD
            chat._line = first if isinstance(first, str) else turn.line
        return chat

    @classmethod
    def resuming(
        cls, resources: BotResources, dump: str, now: dt.datetime | None, before_call: Checkpoint | None
    ) -> Steps[Self]:
        try:
            chat = cls(resources, saving.restore(resources, dump, now or dt.datetime.now()), now)
        except saving.Outdated as outdated:
            old = outdated.state
            chat = yield from cls.starting(
                resources, State(old.user, metadata=old.metadata), now, None, before_call
            )
            notices: list[Statement] = [Notice("call_interrupted")] if old.calling else []
            notices.append(Notice("spec_changed"))
            chat._state.statements.insert(0, Preamble(notices))
            chat._give_notice(notices)
            chat.restarted, chat.interrupted = True, old.calling
        if chat._state.calling:
            yield from chat._recovering(before_call)
        elif resources.live_columns:  # The reply's choices may be a live list's.
            yield from searches.follow_lists(chat._turn, afresh=False)
        return chat

    def send(self, line: Event, before_call: Checkpoint | None = None) -> Reply:
        """Take the user's line. `before_call` is given a dump just before each side effect, to store."""
        return run(self.sending(line, before_call))

    async def asend(self, line: Event, before_call: Checkpoint | None = None) -> Reply:
        """As `send`. Async hooks are awaited, and plain ones get a thread."""
        return await run_async(self.sending(line, before_call))

    def hear(
        self,
        alternatives: Alternatives,
        *,
        keys: str = "",
        interrupted: bool = False,
        before_call: Checkpoint | None = None,
    ) -> Reply:
        """Take a recogniser's `(text, probability)` pairs, best first. None, and no keys, is silence."""
        return self.send(Speech(alternatives, keys=keys, interrupted=interrupted), before_call)

    async def ahear(
        self,
        alternatives: Alternatives,
        *,
        keys: str = "",
        interrupted: bool = False,
        before_call: Checkpoint | None = None,
    ) -> Reply:
        return await self.asend(Speech(alternatives, keys=keys, interrupted=interrupted), before_call)

    def sending(self, line: Event, before_call: Checkpoint | None = None) -> Steps[Reply]:
        """The steps of `send`, for a channel that runs hooks in its own way."""
        if self.status != "open":
            raise ConversationOver(f"This conversation has ended ({self.status}). Start another.")
        if self._state.calling:
            yield from self._recovering(before_call)
            return self.reply
        turn = self._new_turn(before_call)
        yield from take_turn(turn, line)
        self._turn, self._line = turn, line if isinstance(line, str) else turn.line
        self._reply, self.notice, self.interrupted = None, "", False
        return self.reply

    @property
    def reply(self) -> Reply:
        if self._reply is None:
            self._reply = views.reply_of(self._turn.resources, self._state, self._turn.now)
        return self._reply

    @property
    def values(self) -> dict[str, Value]:
        return views.copied(self._state.all_values)

    @property
    def status(self) -> Literal["open"] | Ending:
        return self._state.status

    @property
    def user(self) -> str | None:
        return self._state.user

    @user.setter
    def user(self, user: str | None) -> None:
        self._state.user = user

    @property
    def metadata(self) -> dict[str, Any]:
        """What the channel sent. It is the client's word, and no proof of identity."""
        return as_metadata(self._state.metadata)

    @metadata.setter
    def metadata(self, metadata: Mapping[str, Any]) -> None:
        self._state.metadata = as_metadata(metadata)

    @property
    def here(self) -> str | None:
        """The room that the speaker is in, for devices."""
        return self._state.devices.here if self._state.devices else None

    @here.setter
    def here(self, room: str | None) -> None:
        from dlgkit.conversation.devices import move_speaker

        move_speaker(self._resources, self._state, room)

    @property
    def outcome(self) -> str:
        """Of the latest turn: "progress", "aside", "refused" or "not_understood"."""
        return self._turn.outcome.name.lower()

    @property
    def verdict(self) -> Literal["taken", "not_ours", "refused"]:
        """What became of the latest line. Only one that is not ours may be handed to another agent."""
        if self._turn.request is None:
            return "not_ours" if self._turn.outcome is Outcome.NOT_UNDERSTOOD else "taken"
        from dlgkit.conversation.devices.verdict import verdict_on

        return verdict_on(self._turn)

    @property
    def calls(self) -> int:
        """Side effects begun so far. Going back to a dump with fewer could repeat one."""
        return self._state.calls

    @property
    def record(self) -> dict[str, Any]:
        """The latest turn, as a line for a log."""
        return logs.record_of(self._turn, self._line, self.reply.text)

    def dump(self) -> str:
        return saving.dump(self._resources, self._state)

    def view(self) -> View:
        return views.view_of(self._turn.resources, self._state, self._now())

    def cards(self) -> tuple[views.Card, ...]:
        """The rows now on offer, in the order of `reply.choices`, for a channel that can lay them out."""
        return views.cards_of(self._turn.resources, self._state, self._turn.now)

    def why(self) -> tuple[Decision, ...]:
        """The decisions behind the question now put, from the root down. None if a repair put it."""
        task = self._state.task
        return task.at_work.run.why() if task and self._state.question.decision else ()

    def holds(self, condition: Expression) -> bool:
        """Test a condition on the running task or, between tasks, on the one that this turn completed."""
        task = self._state.task or self._turn.completed
        values, results = (task.values, task.results) if task else ({}, {})
        return holds(condition, self._state.all_values | values, {**self._turn.results, **results})

    def _recovering(self, before_call: Checkpoint | None) -> Steps[None]:
        turn = self._new_turn(before_call)
        yield from recover(turn)
        self._turn, self._line, self._reply = turn, None, None
        self.interrupted = True
        self._give_notice([Notice("call_interrupted")])

    def _give_notice(self, notices: list[Statement]) -> None:
        self.notice = self._resources.nlg.render(notices, NO_QUESTION, self._turn.now)

    def _new_turn(self, before_call: Checkpoint | None = None) -> Turn:
        def checkpoint() -> HookCall:
            assert before_call
            return HookCall("before_call", partial(before_call, self.dump()), is_checkpoint=True)

        return Turn(self._resources, self._state, self._now(), checkpoint if before_call else None)

    def _now(self) -> dt.datetime:
        return self._resources.now(self._pinned_now, self._state.metadata)
