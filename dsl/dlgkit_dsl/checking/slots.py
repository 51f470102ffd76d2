"""`slot` and `check` declarations."""

import re

from dlgkit_dsl.checking.expressions import ExpressionReader
from dlgkit_dsl.checking.literals import constant, out_of_range
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.observables import RESERVED, Scope, Use
from dlgkit_dsl.checking.templates import read_template
from dlgkit_dsl.checking.types import TypeReader
from dlgkit_dsl.diagnostics import Label
from dlgkit_dsl.model.expressions import Constant, Expression, SlotValue, Template
from dlgkit_dsl.model.spec import Check, Slot
from dlgkit_dsl.model.types import PatternType, RowType, SlotType
from dlgkit_dsl.syntax.trees import Node, Word, text_of
from dlgkit_dsl.values import slots_in

_ONCE = ("label", "example", "default", "allow_any", "when", "keep", "secret")


def read_slots(names: Names, types: TypeReader) -> dict[str, Slot]:
    """Types come first, since one slot's prompts and conditions may name any other."""
    for node in names.all("slot"):
        name = node.children[0]
        if name in RESERVED:
            names.problems.error(
                name.span, f"`{name}` has its own meaning in conditions.", "Rename the slot."
            )
        if slot_type := types.read(node.children[1]):
            names.slot_types[name] = slot_type
        names.secrets.update(name for _ in node.each("secret"))
        names.allow_any.update(name for _ in node.each("allow_any"))
    slots = (_slot(node, names) for node in names.all("slot") if node.children[0] in names.slot_types)
    return {slot.name: slot for slot in slots}


def _slot(node: Node, names: Names) -> Slot:
    name, slot_type = node.children[0], names.slot_types[node.children[0]]
    given = {rule: found for rule in _ONCE if (found := names.only(node.each(rule)))}
    if "secret" in given and "keep" in given:
        message, label = (
            "A secret is never saved, so it cannot be kept.",
            Label(given["secret"].span, "made secret here"),
        )
        names.problems.error(given["keep"].span, message, "Remove `keep`.", label)
    label_text, row_label = _label(name, given.get("label"), names)
    return Slot(
        str(name),
        slot_type,
        label_text,
        row_label,
        asks=tuple(read_template(text, names) for text in _strings(node, "ask")),
        cues=tuple(_cue(text, names) for text in _strings(node, "cue")),
        example=text_of(given["example"].children[0]) if "example" in given else None,
        default=_default(name, given["default"].children[0], slot_type, names)
        if "default" in given
        else None,
        allow_any="allow_any" in given,
        when=_when(name, given["when"].children[0], names) if "when" in given else None,
        keep="keep" in given,
        secret="secret" in given,
        span=name.span,
    )


def _strings(slot: Node, rule: str) -> list[Word]:
    return [text for line in slot.each(rule) for text in line.children[0].children]


def _label(name: Word, node: Node | None, names: Names) -> tuple[str, Template | None]:
    """What the slot is called, and how its rows are shown."""
    own_name = name.replace("_", " ").strip() or str(name)
    if node is None:
        return own_name, None
    template = read_template(node.children[0], names)
    holes = [piece for piece in template.pieces if not isinstance(piece, str)]
    if not holes:
        return "".join(map(str, template.pieces)), None
    is_row = isinstance(names.slot_types[name], RowType)
    for hole in holes:
        if not (is_row and isinstance(hole, SlotValue) and hole.slot == name and hole.column):
            hint = f"Name a column, as in `{{{name}.column}}`." if is_row else "Use plain words."
            names.problems.error(hole.span, "A label can only show the columns of its own row.", hint)
    return own_name, template


def _cue(word: Word, names: Names) -> str:
    cue = text_of(word)
    if not cue.replace("_", "").strip():
        names.problems.error(word.span, "This cue has no words.", 'Write it like "from" or "_ people".')
    elif cue.split().count("_") > 1:
        names.problems.error(word.span, "A cue has one `_` at most.", "It stands for this slot's value.")
    return cue


def _default(name: Word, word: Word | Node, slot_type: SlotType, names: Names) -> Constant | None:
    default = constant(word, slot_type, name, names.problems, name in names.allow_any)
    value = default and default.value
    mismatched = (
        isinstance(slot_type, PatternType)
        and isinstance(value, str)
        and not re.fullmatch(slot_type.regex, value)
    )
    if mismatched or out_of_range(value, slot_type):
        names.problems.error(
            word.span, f"`{name}` cannot have this value.", "Give a default that fits its type."
        )
    return default


def _when(name: Word, syntax: Node | Word, names: Names) -> Expression:
    condition = ExpressionReader(names, Scope(Use.VALUES)).condition(syntax)
    if name in slots_in(condition):
        message = f"`{name}` would be needed only once it has a value."
        names.problems.error(syntax.span, message, "To limit its value, use a `check`.")
    return condition


def read_checks(names: Names) -> tuple[Check, ...]:
    reader = ExpressionReader(names, Scope(Use.VALUES))
    return tuple(
        Check(
            reader.condition(node.children[0]),
            read_template(node.children[1], names),
            span=node.children[0].span,
        )
        for node in names.all("check")
    )
