"""`test` blocks."""

from typing import Any

from dlgkit_dsl.checking.expressions import ExpressionReader
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.checking.observables import Scope, Use
from dlgkit_dsl.model.spec import Expectation, Script, UserLine
from dlgkit_dsl.syntax.trees import Node, text_of


def read_scripts(names: Names) -> tuple[Script, ...]:
    return tuple(_script(node, names) for node in names.all("test"))


def _script(node: Node, names: Names) -> Script:
    title, *lines = node.children
    return Script(text_of(title), tuple(_step(line, names) for line in lines), span=title.span)


def _step(line: Node, names: Names) -> UserLine | Expectation:
    if line.data == "user_line":
        return UserLine(text_of(line.children[0]), span=line.span)
    if line.data == "expect":
        condition = ExpressionReader(names, Scope(Use.VALUES)).condition(line.children[0])
        return Expectation("holds", condition=condition, span=line.span)
    negated = line.children[0].type == "NOT"
    event, *words = line.children[negated:]
    if event == "said":
        subjects = tuple(map(text_of, words))
    elif event == "called":
        subjects = names.find_each("function", words, "Only the function of a `call` can be expected.")
    else:
        subjects = names.find_each("slot", words)
    kind: Any = str(event)
    return Expectation(kind, subjects, negated=negated, span=line.span)
