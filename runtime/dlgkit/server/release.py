"""The bot as it was when the server started, so that a worker started later serves no draft on disk."""

from pathlib import Path
from typing import Self

from attrs import field, frozen

from dlgkit import Bot
from dlgkit.conversation.resources import BotResources
from dlgkit.hierarchy import Policy
from dlgkit_dsl.model.spec import Spec


@frozen
class Release:
    """It may be passed to a new process."""

    spec: Spec
    """With its tables and its language."""
    policy: Policy
    hooks_source: bytes = field(repr=False)

    @classmethod
    def of(cls, spec: Spec, policy: Policy) -> Self:
        return cls(spec, policy, spec.hooks.read_bytes() if spec.hooks else b"")

    def open(self, store: Path) -> Bot:
        """Each process runs the hooks file for itself, since the clients that it makes cannot be shared."""
        bot = Bot(BotResources(self.spec, self.policy, {}, store, self.hooks_source))
        bot.check_hooks()
        return bot
