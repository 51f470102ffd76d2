"""The declarations that stand by themselves: `slot`, `item`, `check`, `user` and `test`."""

from collections.abc import Collection, Iterable
from typing import Any

from dlgkit_dsl.checking.expressions import ExpressionReader
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.references import RESERVED, Scope, Use, read_template
from dlgkit_dsl.checking.types import TypeReader, can_have, constant, literal
from dlgkit_dsl.diagnostics import Label, Problems
from dlgkit_dsl.model.expressions import TODAY, Constant, Expression, SlotValue, Template
from dlgkit_dsl.model.rates import MIXES, RATES, ROUNDING
from dlgkit_dsl.model.spec import Check, Expectation, Script, Slot, User, UserLine
from dlgkit_dsl.model.types import DateType, Item, OrderType, SlotType
from dlgkit_dsl.syntax.trees import Tree, Word, listed_after, number_of, text_of, texts_of
from dlgkit_dsl.values import slots_in

_ONCE = ("label", "example", "default", "allow_any", "when", "keep", "secret", "unwanted")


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
        if any(node.each("secret")):
            names.secrets.add(name)
        if any(node.each("allow_any")):
            names.allow_any.add(name)
    return {slot.name: slot for slot in names.read_all("slot", _slot) if slot}


def _slot(node: Tree, names: Names) -> Slot | None:
    name = node.children[0]
    if (slot_type := names.slot_types.get(name)) is None:
        return None
    written = {line.data for line in node.each(*_ONCE)}
    given = {rule: found for rule in written if (found := names.only(node.each(rule)))}
    if "secret" in given and "keep" in given:
        message = "A secret is never saved, so it cannot be kept."
        label = Label(given["secret"].span, "made secret here")
        names.problems.error(given["keep"].span, message, "Remove `keep`.", label)
    if "unwanted" in given and not slot_type.many:
        hint = "A user may turn down several values, so give it a type such as `many a | b`."
        names.problems.error(given["unwanted"].span, "Only a `many` of values can be `unwanted`.", hint)
    if "secret" in given and isinstance(slot_type, OrderType):
        names.problems.error(given["secret"].span, "An order is read back, so it cannot be secret.")
    label_text, row_label = _label(name, given.get("label"), names)
    default = _default(name, given["default"].children[0], slot_type, names) if "default" in given else None
    return Slot(
        str(name),
        slot_type,
        label_text,
        row_label,
        asks=tuple(read_template(text, names) for text in listed_after(node, "ask")),
        cues=tuple(_cue(text, names) for text in listed_after(node, "cue")),
        example=text_of(given["example"].children[0]) if "example" in given else None,
        default=default,
        allow_any="allow_any" in given,
        when=_when(name, given["when"].children[0], names) if "when" in given else None,
        keep="keep" in given,
        secret="secret" in given,
        unwanted="unwanted" in given,
        span=name.span,
    )


def _label(name: Word, node: Tree | None, names: Names) -> tuple[str, Template | None]:
    """What the slot is called, and how its rows are shown."""
    own_name = name.replace("_", " ").strip() or str(name)
    if node is None:
        return own_name, None
    template = read_template(node.children[0], names)
    holes = [piece for piece in template.pieces if not isinstance(piece, str)]
    if not holes:
        return "".join(map(str, template.pieces)), None
    is_row = names.slot_types[name].table is not None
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


def _default(name: Word, word: Word | Tree, slot_type: SlotType, names: Names) -> Constant | None:
    if word == TODAY.key and isinstance(slot_type, DateType):
        hint = f"Put `set {name} to today` before the `collect`."
        names.problems.error(word.span, "A default is a fixed value.", hint)
        return None
    default = constant(word, slot_type, name, names.problems, name in names.allow_any)
    if default and not can_have(slot_type, default):
        names.problems.error(
            word.span, f"`{name}` cannot have this value.", "Give a default that fits its type."
        )
    return default


def _when(name: Word, syntax: Tree | Word, names: Names) -> Expression:
    condition = ExpressionReader(names, Scope(Use.VALUES)).condition(syntax)
    if name in slots_in(condition):
        message = f"`{name}` would be needed only once it has a value."
        names.problems.error(syntax.span, message, "To limit its value, use a `check`.")
    return condition


def declare_items(names: Names) -> None:
    """Before any type is read, since an order's type is its items."""
    for node in names.all("item"):
        name, synonyms, listed = node.children
        slots = names.find_each("slot", listed.children, "Declare it with `slot NAME: TYPE`.")
        names.items[str(name)] = Item(str(name), slots, texts_of(synonyms), span=name.span)


def check_items(names: Names) -> None:
    """Once the slots have their types."""
    for slot in (word for node in names.all("item") for word in node.children[2].children):
        slot_type = names.slot_types.get(slot)
        if slot == OrderType.KIND:
            message = f"An item holds its kind under `{slot}`, so none of its slots can be called so."
            names.problems.error(slot.span, message, "Rename the slot.")
        elif slot in names.secrets:
            hint = "Collect it by itself, between a `confirm` and the `call`."
            names.problems.error(slot.span, f"`{slot}` is secret, so it cannot be part of an item.", hint)
        elif slot_type and (slot_type.table or isinstance(slot_type, OrderType)):
            hint = "To choose from a table, give the slot a column as its type: `TABLE.column`."
            message = f"`{slot}` is {slot_type.noun}, so it cannot be part of an item."
            names.problems.error(slot.span, message, hint if slot_type.table else "Orders do not nest.")


def read_checks(names: Names) -> tuple[Check, ...]:
    return tuple(names.read_all("check", _check))


def _check(node: Tree, names: Names) -> Check:
    syntax, message = node.children
    condition = ExpressionReader(names, Scope(Use.VALUES)).condition(syntax)
    return Check(condition, read_template(message, names), span=syntax.span)


def read_users(names: Names) -> tuple[User, ...]:
    return tuple(_user(node, names) for node in names.all("user"))


def _user(node: Tree, names: Names) -> User:
    name = node.children[0]
    rates = _rates(node.each("rate"), (*RATES, "share"), names.problems)
    by_style: dict[str, list[Tree]] = {}
    for line in node.each("with_style"):
        style, *overrides = line.children
        if names.find("style", style):
            by_style.setdefault(str(style), []).extend(overrides)
    confidence = names.only(node.each("confidence"))
    return User(
        str(name),
        share=rates.pop("share", 1.0),
        informative=confidence is None or confidence.children[0] == "informative",
        rates=rates,
        rates_by_style={style: _rates(each, RATES, names.problems) for style, each in by_style.items()},
        span=name.span,
    )


def _rates(nodes: Iterable[Tree], known: Collection[str], problems: Problems) -> dict[str, float]:
    rates = {}
    firsts: dict[str, Word] = {}
    for name, number in (node.children for node in nodes):
        value = rates[str(name)] = float(number_of(number))
        if name not in known:
            problems.unknown(name, "rate", known)
        elif (first := firsts.setdefault(name, name)) is not name:
            problems.repeated(name, first.span)
        elif name == "share" and value <= 0:
            problems.error(
                number.span, "A share must be more than 0.", "It is a weight among the kinds of user."
            )
        elif name != "share" and not 0 <= value <= 1:
            hint = f"For {value:g}%, write {value / 100:g}." if 1 < value <= 100 else ""
            problems.error(number.span, f"`{name}` is a probability, from 0 to 1.", hint)
    for mix in MIXES:
        written = [share for share in mix if share in firsts]
        total = sum(rates[share] for share in written)
        is_short = len(written) == len(mix) and total < 1 - ROUNDING
        if (is_short or total > 1 + ROUNDING) and all(0 <= rates[share] <= 1 for share in written):
            message = f"`{mix[0]}`, `{mix[1]}` and `{mix[2]}` are shares of 1, but add up to {total:g}."
            problems.error(firsts[written[-1]].span, message, "Leave one out, and it takes what is left.")
    return rates


def read_scripts(names: Names) -> tuple[Script, ...]:
    return tuple(_script(node, names) for node in names.all("test"))


def _script(node: Tree, names: Names) -> Script:
    title = node.children[0]
    steps = tuple(_script_step(line, names) for line in node.each("user_line", "expect", "expect_event"))
    return Script(text_of(title), steps, _metadata(node, names.problems), span=title.span)


def _metadata(script: Tree, problems: Problems) -> dict[str, object]:
    metadata: dict[str, object] = {}
    firsts: dict[str, Word] = {}
    first_line = next(script.each("user_line"), None)
    for line in script.each("metadata"):
        key, _, written = line.children
        if first_line and first_line.span < line.span:
            problems.error(line.span, "Metadata is given at the start.", "Move it above the first `user`.")
        elif (first := firsts.setdefault(key, key)) is not key:
            problems.repeated(key, first.span)
        elif value := literal(written, problems):
            metadata[str(key)] = value.value
    return metadata


def _script_step(line: Tree, names: Names) -> UserLine | Expectation:
    if line.data == "user_line":
        return UserLine(text_of(line.children[0]), span=line.span)
    if line.data == "expect":
        condition = ExpressionReader(names, Scope(Use.VALUES)).condition(line.children[0])
        return Expectation("holds", condition=condition, span=line.span)
    negated = line.children[0].type == "NOT"
    event, *words = line.children[1:] if negated else line.children
    if event == "said":
        subjects = tuple(map(text_of, words))
    elif event == "called":
        subjects = names.find_each("function", words, "Name the function of a `call` or a `look`.")
    else:
        subjects = names.find_each("slot", words)
    kind: Any = str(event)
    return Expectation(kind, subjects, negated=negated, span=line.span)
