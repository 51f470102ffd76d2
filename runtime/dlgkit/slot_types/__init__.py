"""Each slot type in a human language: one module for how its values are read, shown and asked for.

A module holds a `TypeHandler`, which names its `Extractor`. It is imported when a spec first needs
it, so it may import a heavy library at its top. What needs no language (which values fit, and
samples) is on the type itself, in `dlgkit_dsl.model.types`.
"""

import datetime as dt
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from dlgkit.nlu.lexicon import Lexicon
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit_dsl.model import types
from dlgkit_dsl.model.spec import Language, Spec

_HANDLERS: Mapping[type[types.SlotType], str] = {
    types.ListType: "lists:ListHandler",
    types.ManyType: "lists:ListHandler",
    types.DateType: "dates:DateHandler",
    types.TimeType: "times:TimeHandler",
    types.NumberType: "numbers:NumberHandler",
    types.MoneyType: "money:MoneyHandler",
    types.PatternType: "text:PatternHandler",
    types.EmailType: "emails:EmailHandler",
    types.PhoneType: "phones:PhoneHandler",
    types.AddressType: "addresses:AddressHandler",
    types.NameType: "names:NameHandler",
    types.TextType: "text:TextHandler",
    types.YesNoType: "yes_no:YesNoHandler",
    types.RowType: "rows:RowHandler",
    types.OrderType: "orders:OrderHandler",
}
"""Extractors run in this order, and each sees what those before it found."""

Type = TypeVar("Type", bound=types.SlotType)


class Extractor:
    """Finds one type's values in utterances, for all the slots of a bot. It remembers no conversation."""

    words: Collection[str] = ()
    """The spec's own words that it looks for, which are therefore no typos."""

    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        pass

    def find(self, parse: ParseState, earlier: Sequence[Entity]) -> Iterable[Entity]:
        """Every stretch that could be a value. They may overlap, and belong to no slot yet."""
        raise NotImplementedError

    def revise(self, parse: ParseState, entities: list[Entity]) -> list[Entity]:
        """Once each entity has its slot, a value may be read again in the light of the others."""
        return entities


class Phrase(NamedTuple):
    """One of the language's phrases, to be filled with these fields and the slot's `label`."""

    name: str
    fields: Mapping[str, str] = {}


class TypeHandler(Generic[Type]):
    """What the bot says of one type's values. Whatever it shows, its extractor must read back."""

    extractor: ClassVar[type[Extractor] | None] = None

    def __init__(self, slot_type: Type, language: Language, region: str | None = None) -> None:
        self.type = slot_type
        self.language = language
        self.region = region

    # Values

    def parse(self, given: object) -> object:
        """What a program gave for a `set`, in the form that the slot holds. The type has yet to accept it."""
        return given

    def show(self, value: Any, now: dt.datetime) -> str:
        """A value as it is written. For a `many`, one of its items."""
        return str(value)

    def speak(self, value: Any, now: dt.datetime) -> str:
        """As `show`, where a synthesiser would misread that."""
        return self.show(value, now)

    def example(self, now: dt.datetime) -> str | None:
        """Words for some valid value, if one can be made up."""
        return None

    @property
    def choices(self) -> tuple[str, ...]:
        """Every answer, where they can be listed."""
        return ()

    @property
    def hints(self) -> Iterable[str]:
        """The phrases of the spec's own that a recogniser should expect."""
        return ()

    @property
    def look(self) -> Hashable | None:
        """Equal for types whose shown values a reader would confuse. None if they could be anything's."""
        return None

    def counts_things(self, label: str) -> bool:
        """Whether the label is what a value counts, as in "3 seats"."""
        return False

    # Prompts

    def question(self, label: str) -> Phrase:
        """For a slot with no `ask` of its own."""
        return Phrase("ask_other")

    def hint(self, now: dt.datetime) -> Phrase | None:
        """How to answer. Without one, the user hears the choices, or else an example."""
        return None

    def refusal(self, now: dt.datetime) -> Phrase:
        """Why a value was not taken."""
        return Phrase("need_other")

    def objection(self, fault: str, now: dt.datetime) -> Phrase:
        """The same, for a value in which its extractor found this fault."""
        return self.refusal(now)

    def _phrase(self, name: str, /, **fields: object) -> str:
        return self.language.phrases[name].format_map(fields)


@cache
def handler_class(type_class: type[types.SlotType]) -> type[TypeHandler[Any]]:
    module, name = _HANDLERS[type_class].split(":")
    handler: type[TypeHandler[Any]] = getattr(import_module(f"{__name__}.{module}"), name)
    return handler


class Extractors:
    """Those of the types that a spec uses."""

    def __init__(self, spec: Spec, lexicon: Lexicon) -> None:
        used = {type(slot.type) for slot in spec.slots.values()}
        classes = dict.fromkeys(handler_class(each).extractor for each in _HANDLERS if each in used)
        self._extractors = [extractor(spec, lexicon) for extractor in classes if extractor]
        self.words = {word for extractor in self._extractors for word in extractor.words}

    def find(self, parse: ParseState) -> list[Entity]:
        found: list[Entity] = []
        for extractor in self._extractors:
            found = [*found, *extractor.find(parse, found)]
        return found

    def revise(self, parse: ParseState, entities: list[Entity]) -> list[Entity]:
        for extractor in self._extractors:
            entities = extractor.revise(parse, entities)
        return entities
