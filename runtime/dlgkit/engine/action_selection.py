"""The bot's side of a dialogue: leave what is over, choose at the top of the stack, and act.

The stack is a path from the root, so `state.node` is all that is kept of it. Its top chooses from a menu,
which starts as the legal actions. The spec's rules narrow it: each `never`, and then each `always` that
leaves something. The highest Q-value wins, and where the menu has none, the fallback's rules choose.
"""

from collections.abc import Sequence

from dlgkit.engine import codes as c
from dlgkit.engine.acts import at_goal, first_open, legal_acts, perform, ready, settled, start
from dlgkit.engine.observations import focus_status, holds, observe, survey
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import Action, CompiledRule, Node
from dlgkit.engine.transitions import review

# The menu


def list_legal(state: EngineState, node: Node) -> None:
    state.options = 0
    if node.kind == c.FRAME:
        acts = legal_acts(state, node)
        options = 0
        for column in range(len(node.actions)):
            state.menu[options] = column
            options += acts >> node.actions[column].act & 1
        state.options = options
    elif node.any_order:
        for index in node.parts:
            if not settled(state, index):
                list_part(state, state.task.nodes[index])
    else:
        list_part(state, state.task.nodes[first_open(state, node)])


def list_part(state: EngineState, part: Node) -> None:
    if ready(state, part):
        for column in range(part.column, part.column + len(part.styles)):
            state.menu[state.options] = column
            state.options += 1


def list_all(state: EngineState, node: Node) -> None:
    for column in range(len(node.actions)):
        state.menu[column] = column
    state.options = len(node.actions)


def is_legal(state: EngineState, node: Node, column: int) -> bool:
    action = node.actions[column]
    if node.kind == c.FRAME:
        return legal_acts(state, node) >> action.act & 1 != 0
    in_turn = node.any_order or first_open(state, node) == action.part
    return in_turn and not settled(state, action.part) and ready(state, state.task.nodes[action.part])


def names(action: Action, act: int, style: int, part: int) -> bool:
    return (
        (act == c.NONE or act == action.act)
        and (style == c.NONE or style == action.style)
        and (part == c.NONE or part == action.part)
    )


def sift(state: EngineState, node: Node, keep: bool, act: int, style: int, part: int) -> bool:
    """Drop the actions named; or keep just those, if there are any. Tells whether any is left."""
    options = 0
    for place in range(state.options):
        column = state.menu[place]
        if names(node.actions[column], act, style, part) == keep:
            state.menu[options] = column
            options += 1
    if options or not keep:
        state.options = options
    return options > 0


def obey(state: EngineState, node: Node, rules: tuple[CompiledRule, ...], also_always: bool) -> bool:
    """Apply rules in order, and tell whether an `always` took effect. Each `never` is compiled first."""
    forced = False
    for rule in rules:
        if (also_always or not rule.always) and holds(state, node, rule.condition):
            some_left = sift(state, node, rule.always, rule.act, rule.style, rule.part)
            forced |= rule.always and some_left
    return forced


def stay_in_member(state: EngineState, node: Node) -> None:
    if len(node.styles) > 1:
        sift(state, node, True, c.NONE, state.style[node.index], c.NONE)


def drop_futile(state: EngineState, node: Node) -> None:
    """A value heard with high confidence can be heard no better, so a table might ask again for ever."""
    if node.moves_focus and not state.may_err and focus_status(state, node) == c.HIGH:
        sift(state, node, False, c.REASK, c.NONE, c.NONE)


def list_permitted(state: EngineState, node: Node) -> None:
    """The actions that a policy may take."""
    list_legal(state, node)
    forced = obey(state, node, node.rules, True)
    if state.may_err and not forced:
        list_all(state, node)
        obey(state, node, node.rules, False)
    drop_futile(state, node)
    if state.pinned != c.NONE:
        stay_in_member(state, node)


def spares_a_switch(node: Node, style: int, column: int, rival: int) -> bool:
    """Whether the column keeps to the style at work, and its rival does not."""
    return node.kind == c.FRAME and node.actions[column].style == style and node.actions[rival].style != style


def best(state: EngineState, node: Node, values: Sequence[float], row: int) -> int:
    """The column on the menu with the highest value, or NONE if none has one.

    This is the switch rule too: the member at work goes on unless a sibling's value is higher.
    """
    first = node.offset + row * len(node.actions)
    style = state.style[node.index]
    chosen, highest = c.NONE, c.UNTRIED
    for place in range(state.options):
        column = state.menu[place]
        value = values[first + column]
        tied = value == highest != c.UNTRIED
        if value > highest or (tied and spares_a_switch(node, style, column, chosen)):
            chosen, highest = column, value
    return chosen


def learned_choice(state: EngineState, node: Node, row: int) -> int:
    """What the tables choose, or NONE where they give way to the fallback."""
    if len(state.q_values) == 0:
        return c.NONE
    list_permitted(state, node)
    column = best(state, node, state.q_values, row)
    if state.may_err and column != c.NONE and not is_legal(state, node, column):
        return c.NONE
    return column


def fallback_choice(state: EngineState, node: Node) -> int:
    """A frame follows the fallback's rules, and a subtask the order written. NONE if no action is left."""
    list_legal(state, node)
    obey(state, node, node.rules, True)
    if node.kind == c.FRAME:
        obey(state, node, state.task.fallback, True)
        stay_in_member(state, node)
    return state.menu[0] if state.options else c.NONE


def choose(state: EngineState, node: Node, row: int) -> int:
    column = learned_choice(state, node, row)
    return fallback_choice(state, node) if column == c.NONE else column


# The stack


def reached_goal(state: EngineState, node: Node) -> bool:
    if node.kind == c.FRAME:
        return state.done[node.index] != 0 or at_goal(state, node)
    return first_open(state, node) == c.NONE


def pop(state: EngineState) -> bool:
    """Leave the top of the stack if it has reached its goal, or must give way. The root is never left."""
    node = state.task.nodes[state.node]
    state.done[node.index] = reached_goal(state, node)
    if node.parent == c.NONE:
        state.unwinding = 0
    elif state.done[node.index] or state.unwinding:
        state.node = node.parent
        return True
    return False


def take(state: EngineState, node: Node, column: int) -> int:
    """Take a legal action, and return the act that it comes to."""
    action = node.actions[column]
    if node.kind != c.FRAME:
        return start(state, state.task.nodes[action.part], action.style)
    state.style[node.index] = action.style
    perform(state, node, action.act)
    return action.act


def decider(state: EngineState) -> int:
    """The SMDP whose turn it is to decide, surveyed; NONE once the task is done."""
    review(state)
    while pop(state):
        review(state)
    if state.done[0]:
        return c.NONE
    survey(state, state.task.nodes[state.node])
    return state.node


def decide(state: EngineState, node: Node) -> int:
    """Take the policy's action, and return its act; NONE if no action is left."""
    column = choose(state, node, observe(state, node))
    return c.NONE if column == c.NONE else take(state, node, column)
