"""States and roles: their ranges, their words, and the values written for them."""

from attrs import evolve

from dlgkit_dsl.checking.types import TypeReader
from dlgkit_dsl.diagnostics import Problems, suggest
from dlgkit_dsl.domain.concepts import Concepts
from dlgkit_dsl.domain.model import Concept, Quantity, Range, Setting
from dlgkit_dsl.model.types import ListType, NumberType, YesNoType
from dlgkit_dsl.syntax.trees import Tree, Word, number_of, text_of

_YES_NO = {"yes": True, "no": False}


class QuantityReader:
    def __init__(self, types: TypeReader, concepts: Concepts, problems: Problems) -> None:
        self._types, self._concepts, self._problems = types, concepts, problems

    def read(self, node: Tree, kinds: tuple[str, ...], *member: str) -> Quantity | None:
        """`kinds` runs from the oldest ancestor to the kind that declares it. None after a mistake."""
        name, synonyms, written = node.children[:3]
        self._concepts.add(("kind", kinds[-1], *member), synonyms, node)
        self._concepts.check_holes(("kind", kinds[-1], *member), ("value", "the"))
        if (range_ := self._range(written)) is None:
            self._concepts.of(kinds, *member)
            return None
        owner = ":".join([kinds[-1], *member[1:-2]])
        quantity = self.worded(Quantity(str(name), owner, range_, Concept()), kinds, *member)
        given = next(node.each("starts", "role_default"), None)
        default = self.setting(quantity, given.children[0]) if given else None
        return evolve(quantity, default=default, span=name.span)

    def worded(self, quantity: Quantity, kinds: tuple[str, ...], *member: str) -> Quantity:
        """With the words that these kinds have for it and its values."""
        values = {}
        for choice in quantity.type.choices if isinstance(quantity.type, ListType) else ():
            words = self._concepts.of(kinds, *member, "value", choice.name)
            values[choice.name] = evolve(words, names=words.names + choice.synonyms)
        return evolve(quantity, words=self._concepts.of(kinds, *member), values=values)

    def setting(self, quantity: Quantity, written: Tree | Word) -> Setting | None:
        value: Setting = number_of(written) if isinstance(written, Tree) else text_of(written)
        if isinstance(quantity.type, YesNoType) and isinstance(value, str):
            value = _YES_NO.get(value, value)
        if quantity.allows(value):
            return value
        if isinstance(quantity.type, NumberType):
            low, high = quantity.type.low, quantity.type.high
            between = "" if low is None else f" from {low} to {high}"
            hint = f"It is a {'whole ' * quantity.type.whole}number{between}."
        else:
            hint = suggest(str(value), quantity.values or _YES_NO)
        self._problems.error(written.span, f"`{quantity.name}` cannot be `{value}`.", hint)
        return None

    def _range(self, written: Tree) -> Range | None:
        found = YesNoType() if written.data == "threshold" else self._types.read(written)
        if found is None or isinstance(found, NumberType | ListType | YesNoType):
            return found
        hint = "It can be a list such as `a | b`, a `number` or `yesno`."
        self._problems.error(written.span, "A state or a role cannot have this type.", hint)
        return None


def first_value(range_: Range) -> Setting:
    """What a state starts as if the author does not say."""
    if isinstance(range_, ListType):
        return range_.choices[0].name
    return False if isinstance(range_, YesNoType) else range_.low or 0
