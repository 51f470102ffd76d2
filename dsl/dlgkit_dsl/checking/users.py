"""`user` declarations: kinds of simulated user."""

from collections.abc import Collection, Iterable

from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.model.spec import RATES, User
from dlgkit_dsl.syntax.trees import Node, Word, number_of


def read_users(names: Names) -> tuple[User, ...]:
    return tuple(_user(node, names) for node in names.all("user"))


def _user(node: Node, names: Names) -> User:
    name = node.children[0]
    rates = _rates(node.each("rate"), (*RATES, "share"), names.problems)
    by_style: dict[str, list[Node]] = {}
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


def _rates(nodes: Iterable[Node], known: Collection[str], problems: Problems) -> dict[str, float]:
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
    return rates
