"""All that a conversation remembers from one turn to the next, and what it gathers during one."""

import datetime as dt
import enum
import os
from collections.abc import Callable, Container, Iterable
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from attrs import Factory, define

from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.spec_hooks import Inputs
from dlgkit.conversation.speech import Speech
from dlgkit.conversation.task import Task
from dlgkit.engine.codes import PAGE_SIZE
from dlgkit.hierarchy import Status
from dlgkit.hooks import HookCall, Steps
from dlgkit.nlg.acts import NO_QUESTION, SPOKEN_OPTIONS, Noted, Prompt, Question, Statement
from dlgkit.nlu.meta_talk import MetaTalk
from dlgkit.nlu.understanding import NOTHING, Understanding
from dlgkit_dsl.model.expressions import Template
from dlgkit_dsl.model.types import Value
from dlgkit_dsl.values import Results, context

if TYPE_CHECKING:  # A bot without devices does not wait for them to load.
    from dlgkit.conversation.devices import DeviceState
    from dlgkit.conversation.devices.hearing import DeviceUnderstanding

T = TypeVar("T")
Ending = Literal["done", "cancelled", "failed", "handed_over"]


@define
class State:
    """Its fields are the keys of a dump."""

    user: str | None = None
    id: str = Factory(lambda: os.urandom(8).hex())
    status: Literal["open"] | Ending = "open"
    tasks: list[Task] = Factory(list)
    """The running task is last; the others were interrupted."""
    kept: dict[str, Value] = Factory(dict)
    statements: list[Statement] = Factory(list)
    question: Question = NO_QUESTION
    """With the statements before it, the latest reply."""
    turns: int = 0
    failures: int = 0
    """Failed turns in a row."""
    trouble: int = 0
    volunteered: bool = False
    gave_up: bool = False
    calls: int = 0
    calling: bool = False
    """A side effect has begun, and nobody has seen it end."""
    metadata: dict[str, Any] = Factory(dict)
    """What the channel sent, as plain JSON."""
    transcript: list[tuple[str, str]] = Factory(list)
    """Who said what, masked. It is kept only if a hook takes it."""
    secrets: list[str] = Factory(list)
    """Those given in this process, to keep them out of errors and results. They are never saved."""
    lists: str = ""
    """Which variant of the bot has the values of this conversation's live lists."""
    after_secret: bool = False
    """The last turn took a secret, which the user may now send again."""
    spoken: bool = False
    """The user has spoken, so they are a caller from now on."""
    devices: "DeviceState | None" = None
    """What `suggest` remembers."""

    @property
    def task(self) -> Task | None:
        return self.tasks[-1] if self.tasks else None

    @property
    def page_size(self) -> int:
        return SPOKEN_OPTIONS if self.spoken else PAGE_SIZE

    @property
    def values(self) -> dict[str, Value]:
        return self.kept | self.tasks[-1].values if self.tasks else dict(self.kept)

    @property
    def all_values(self) -> dict[str, Value]:
        """With the orders that are still open, and their unfinished items. These are for no hook."""
        drafts = self.task.drafts if self.task else {}
        return self.values | {slot: it.items for slot, it in drafts.items()}


class Outcome(enum.IntEnum):
    """What came of the user's line. One that does several things has the greatest of their outcomes."""

    NOT_UNDERSTOOD = enum.auto()
    REFUSED = enum.auto()
    """It was understood but got nowhere, and the bot says why. Like the above, this is a failed turn."""
    ASIDE = enum.auto()
    """It got nowhere, but was no failure either: help, thanks, a question about a row."""
    PROGRESS = enum.auto()

    @property
    def failed(self) -> bool:
        return self < Outcome.ASIDE


@define
class Turn:
    """One turn in the making."""

    resources: BotResources
    state: State
    now: dt.datetime
    checkpoint: Callable[[], HookCall] | None = None
    """How the caller stores the state before a side effect."""

    answered: Question = NO_QUESTION
    speech: Speech | None = None
    line: str | None = None
    """The user's words, which are for hooks and logs alone. A secret's own line is a mask."""
    heard: Understanding = NOTHING
    meta_talk: MetaTalk | None = None
    withheld: str | None = None
    """The secret slot whose value the line may have held out of turn."""
    request: "DeviceUnderstanding | None" = None
    suggested: Understanding | None = None
    """What a look has made of the line."""
    outcome: Outcome = Outcome.ASIDE
    held_yes: Task | None = None
    """The task whose go-ahead has had a yes, which waits for its looks to be asked again."""

    statements: list[Statement] = Factory(list)
    question: Question | None = None
    """Once this is set, the policy is not asked."""

    filled: dict[str, Status] = Factory(dict)
    corrected: dict[str, tuple[Value, Value]] = Factory(dict)
    """The old and the new value."""
    called: list[str] = Factory(list)
    open_before: list[Task] = Factory(lambda self: list(self.state.tasks), takes_self=True)
    begun: list[Task] = Factory(list)
    finished: list[Task] = Factory(list)
    completed: Task | None = None
    """The task that has just been done, and has left the stack."""

    def say(self, *statements: Statement) -> None:
        self.statements += statements

    def retract_notes(self, slots: Container[str]) -> None:
        """These values were taken earlier in the turn, but no longer stand."""
        self.statements = [it for it in self.statements if not (isinstance(it, Noted) and it.slot in slots)]

    def prompt(self, template: Template) -> Prompt:
        if len(template.pieces) == 1 and isinstance(template.pieces[0], str):
            return Prompt(template)
        return Prompt.of(template, self.state.values, self.results)

    @property
    def results(self) -> Results:
        """All that conditions and prompts read beside slots: hooks' results, `today` and `metadata`."""
        task = self.state.task
        return {**(task.results if task else {}), **context(self.now.date(), self.state.metadata)}

    def current_results(self, changing: Container[str] = ()) -> Results:
        """Without the looks that are stale, or will be once these slots change. A check waits for those."""
        task, hooks = self.state.task, self.resources.hooks
        stale: set[str] = set()
        for name, looked in task.looked.items() if task else ():
            changes = any(slot in changing for slot in hooks.slots_for(name))
            if looked.stale or changes or not stale.isdisjoint(hooks.results_for(name)):
                stale.add(name)
        return {name: result for name, result in self.results.items() if name not in stale}

    def hook_inputs(self, **more: object) -> Inputs:
        state, hooks = self.state, self.resources.hooks
        given = {**(state.task.returned if state.task else {}), **more}
        given |= {"user": state.user, "now": self.now, "metadata": state.metadata}
        given["transcript"] = [(who, text) for who, text in state.transcript]
        if hooks.any_takes("line"):
            given["line"] = self.resources.secrets.masked(self.line or "", state.secrets)
        return Inputs(state.values, given, state.secrets)

    def savable_inputs(self, task: Task, function: str, slots: Iterable[str]) -> list[list[Any]]:
        """The values of these slots, and the earlier results that a hook takes, for a digest.

        Secrets are left out, since a digest of a short one would give it away.
        """
        resources, values = self.resources, self.state.values
        given = [values.get(slot) for slot in slots if slot not in resources.secrets.slots]
        return [given, [task.returned.get(name) for name in resources.hooks.results_for(function)]]

    def side_effect(self, steps: Steps[T]) -> Steps[T]:
        """Mark the state first: whoever finds it after a crash must know that this may have happened."""
        self.state.calling = True
        self.state.calls += 1
        if self.checkpoint:
            yield self.checkpoint()
        try:
            result = yield from steps
        except Exception:
            self.state.calling = False
            raise
        self.state.calling = False
        return result
