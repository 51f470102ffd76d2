"""Choosing an action. The menu starts as the legal choices, rules narrow it, and the best value wins."""

from collections.abc import Sequence

from dlgkit.engine import codes as c
from dlgkit.engine.frames import legal_acts
from dlgkit.engine.observations import holds
from dlgkit.engine.parts import first_open, ready, settled
from dlgkit.engine.state import State
from dlgkit.engine.structure import Action, Node, Rule


def list_legal(state: State, node: Node) -> None:
    state.options = 0
    if node.kind == c.FRAME:
        acts = legal_acts(state, node)
        options = 0
        for column in range(len(node.choices)):
            state.menu[options] = column
            options += acts >> node.choices[column].act & 1
        state.options = options
    elif node.any_order:
        for index in node.parts:
            if not settled(state, index):
                list_part(state, state.task.nodes[index])
    else:
        list_part(state, state.task.nodes[first_open(state, node)])


def list_part(state: State, part: Node) -> None:
    if ready(state, part):
        for column in range(part.column, part.column + len(part.styles)):
            state.menu[state.options] = column
            state.options += 1


def list_all(state: State, node: Node) -> None:
    for column in range(len(node.choices)):
        state.menu[column] = column
    state.options = len(node.choices)


def is_legal(state: State, node: Node, column: int) -> bool:
    choice = node.choices[column]
    if node.kind == c.FRAME:
        return legal_acts(state, node) >> choice.act & 1 != 0
    in_turn = node.any_order or first_open(state, node) == choice.part
    return in_turn and not settled(state, choice.part) and ready(state, state.task.nodes[choice.part])


def names(choice: Action, act: int, style: int, part: int) -> bool:
    return (
        (act == c.NONE or act == choice.act)
        and (style == c.NONE or style == choice.style)
        and (part == c.NONE or part == choice.part)
    )


def sift(state: State, node: Node, keep: bool, act: int, style: int, part: int) -> bool:
    """Drop the choices named; or keep just those, if there are any. Tells whether any is left."""
    options = 0
    for place in range(state.options):
        column = state.menu[place]
        if names(node.choices[column], act, style, part) == keep:
            state.menu[options] = column
            options += 1
    if options or not keep:
        state.options = options
    return options > 0


def obey(state: State, node: Node, rules: tuple[Rule, ...], also_always: bool) -> bool:
    """Apply rules in order, and tell whether an `always` took effect. Each `never` is compiled first."""
    forced = False
    for rule in rules:
        if (also_always or not rule.always) and holds(state, node, rule.condition):
            forced |= sift(state, node, rule.always, rule.act, rule.style, rule.part) and rule.always
    return forced


def stay_in_member(state: State, node: Node) -> None:
    if len(node.styles) > 1:
        sift(state, node, True, c.NONE, state.style[node.index], c.NONE)


def list_permitted(state: State, node: Node) -> None:
    """The choices that a policy may take."""
    list_legal(state, node)
    if not obey(state, node, node.rules, True) and state.may_err:
        list_all(state, node)
        obey(state, node, node.rules, False)
    if state.pinned != c.NONE:
        stay_in_member(state, node)


def spares_a_switch(node: Node, style: int, column: int, rival: int) -> bool:
    return node.kind == c.FRAME and node.choices[column].style == style != node.choices[rival].style


def best(state: State, node: Node, values: Sequence[float], row: int) -> int:
    """The column on the menu with the highest value, or NONE if none has one.

    This is the switch rule too: the member at work goes on unless a sibling's value is higher.
    """
    first = node.offset + row * len(node.choices)
    style = state.style[node.index]
    chosen, highest = c.NONE, c.UNTRIED
    for place in range(state.options):
        column = state.menu[place]
        value = values[first + column]
        if value > highest or (
            value == highest != c.UNTRIED and spares_a_switch(node, style, column, chosen)
        ):
            chosen, highest = column, value
    return chosen


def learned_choice(state: State, node: Node, row: int) -> int:
    """What the tables choose, or NONE where they give way to the fallback."""
    if len(state.values) == 0:
        return c.NONE
    list_permitted(state, node)
    column = best(state, node, state.values, row)
    if state.may_err and column != c.NONE and not is_legal(state, node, column):
        return c.NONE
    return column


def fallback_choice(state: State, node: Node) -> int:
    """A frame follows the fallback's rules, and a subtask the order written. NONE if no action is left."""
    list_legal(state, node)
    obey(state, node, node.rules, True)
    if node.kind == c.FRAME:
        obey(state, node, state.task.fallback, True)
        stay_in_member(state, node)
    return state.menu[0] if state.options else c.NONE


def choose(state: State, node: Node, row: int) -> int:
    column = learned_choice(state, node, row)
    return fallback_choice(state, node) if column == c.NONE else column
