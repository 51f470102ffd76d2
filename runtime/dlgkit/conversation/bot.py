"""A spec made ready to talk."""

import datetime as dt
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dlgkit.conversation import hearing
from dlgkit.conversation.chat import Checkpoint, Conversation
from dlgkit.conversation.policy_cache import Policies, cached_policy
from dlgkit.conversation.resources import BotResources
from dlgkit.conversation.state import State
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit.hooks import Function, Steps, run, run_async
from dlgkit.nlu.understanding import DialogueContext, Understanding
from dlgkit_dsl import load_spec
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import Value

if TYPE_CHECKING:
    from dlgkit.domain import Domain

FilePath = str | os.PathLike[str]


class Bot:
    """Made by `load`. One bot serves any number of conversations, on any threads."""

    def __init__(self, resources: BotResources) -> None:
        self._resources = resources

    @property
    def spec(self) -> Spec:
        return self._resources.spec

    @property
    def domain(self) -> "Domain | None":
        """The Domain Knowledge Manager, if the spec has devices."""
        return self._resources.domain

    def start(
        self,
        user: str | None = None,
        now: dt.datetime | None = None,
        *,
        first: hearing.Event | None = None,
        here: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        before_call: Checkpoint | None = None,
    ) -> Conversation:
        """Begin a conversation.

        `now` pins its clock, `first` is a line that came before the opening, and `here` the speaker's room.
        """
        return run(
            self.starting(user, now, first=first, here=here, metadata=metadata, before_call=before_call)
        )

    async def astart(self, *arguments: Any, **options: Any) -> Conversation:
        """As `start`, awaiting any hook that runs before the first question."""
        return await run_async(self.starting(*arguments, **options))

    def starting(
        self,
        user: str | None = None,
        now: dt.datetime | None = None,
        *,
        first: hearing.Event | None = None,
        here: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        before_call: Checkpoint | None = None,
    ) -> Steps[Conversation]:
        """The steps of `start`, for a channel that runs hooks in its own way."""
        self.check_hooks()
        state = State(user, metadata=hearing.as_metadata(metadata))
        if here is not None:
            from dlgkit.conversation.devices import move_speaker

            move_speaker(self._resources, state, here)
        return Conversation.starting(self._resources, state, now, first, before_call)

    def resume(
        self, dump: str, now: dt.datetime | None = None, *, before_call: Checkpoint | None = None
    ) -> Conversation:
        """Go on from `Conversation.dump`, or start again if the spec has changed too much."""
        return run(self.resuming(dump, now, before_call=before_call))

    async def aresume(self, *arguments: Any, **options: Any) -> Conversation:
        """As `resume`, awaiting any hook that it runs."""
        return await run_async(self.resuming(*arguments, **options))

    def resuming(
        self, dump: str, now: dt.datetime | None = None, *, before_call: Checkpoint | None = None
    ) -> Steps[Conversation]:
        self.check_hooks()
        return Conversation.resuming(self._resources, dump, now, before_call)

    def understand(
        self,
        text: str,
        asking: Iterable[str] = (),
        reading: Mapping[str, Value] | None = None,
        now: dt.datetime | None = None,
    ) -> Understanding:
        """What one line says, in answer to a question that asked for and read back these slots."""
        asking, reading = tuple(asking), reading or {}
        hearing.require_slots(self._resources, [*asking, *reading])
        context = DialogueContext(self._resources.now(now, {}), asking, reading, held=reading)
        return hearing.listen(self._resources, hearing.read(self._resources, text), context)

    def secrets_needed_together(self) -> list[str]:
        """Those that one hook takes. All but the last must wait for it in memory, since no dump has them."""
        return self._resources.hooks.secrets_taken_together()

    def check_hooks(self) -> None:
        """Raise `HookError` now, not after a user has given all their details."""
        _ = self._resources.hooks


def load(
    path: FilePath,
    hooks: Mapping[str, Function] | None = None,
    *,
    policy: FilePath | None = None,
    store: FilePath | None = None,
    progress: Callable[[Any], None] | None = None,
) -> Bot:
    """Read a spec, and train its policy unless one is cached or given as a file.

    `hooks` come before those in the spec's `hooks` file. `store` is where the DKM keeps what it learns.
    """
    return make_bot(load_spec(Path(path)), hooks, policy=policy, store=store, progress=progress)


def make_bot(
    spec: Spec,
    hooks: Mapping[str, Function] | None = None,
    *,
    policy: FilePath | None = None,
    store: FilePath | None = None,
    progress: Callable[[Any], None] | None = None,
) -> Bot:
    hierarchy = compile_spec(spec)
    if policy:
        policies = Policies(Policy.load(Path(policy), hierarchy))
    else:
        policies = Policies(cached_policy(hierarchy, progress), from_cache=True, progress=progress)
    return Bot(BotResources(spec, policies, dict(hooks or {}), Path(store) if store else None))
