"""What the bot says of names, addresses, emails and phones alike: what it needs, with an example."""

import datetime as dt
from collections.abc import Hashable
from typing import ClassVar, TypeVar

from dlgkit.slot_types import Phrase, TypeHandler
from dlgkit_dsl.model.types import Contact

Type = TypeVar("Type", bound=Contact)


class ContactHandler(TypeHandler[Type]):
    need: ClassVar[str]
    """The phrase that says what a value must be."""

    @property
    def look(self) -> Hashable | None:
        return type(self.type)

    def hint(self, now: dt.datetime) -> Phrase:
        return self.objection(self.need, now)

    def refusal(self, now: dt.datetime) -> Phrase:
        return self.hint(now)

    def objection(self, fault: str, now: dt.datetime) -> Phrase:
        """A fault is the name of its phrase."""
        return Phrase(fault, {"example": self.example(now) or ""})
