"""Running the hierarchy: leave what is over, decide at the top of the stack, and act."""

from dlgkit.engine import codes as c
from dlgkit.engine.action_selection import choose
from dlgkit.engine.frames import at_goal, perform
from dlgkit.engine.observations import observe, survey
from dlgkit.engine.parts import first_open, start
from dlgkit.engine.state import State
from dlgkit.engine.structure import Node
from dlgkit.engine.transitions import review


def reached_goal(state: State, node: Node) -> bool:
    if node.kind == c.FRAME:
        return state.done[node.index] != 0 or at_goal(state, node)
    return first_open(state, node) == c.NONE


def pop(state: State) -> bool:
    """Leave the top of the stack if it has reached its goal, or must give way. The root is never left."""
    node = state.task.nodes[state.node]
    state.done[node.index] = reached_goal(state, node)
    if node.parent == c.NONE:
        state.unwinding = 0
    elif state.done[node.index] or state.unwinding:
        state.node = node.parent
        return True
    return False


def take(state: State, node: Node, column: int) -> int:
    """Take a legal choice, and return the act that it comes to."""
    choice = node.choices[column]
    if node.kind != c.FRAME:
        return start(state, state.task.nodes[choice.part], choice.style)
    state.style[node.index] = choice.style
    perform(state, node, choice.act)
    return choice.act


def is_silent(act: int) -> bool:
    return act == c.FRAME or act == c.SUBTASK or act == c.ADVANCE or act == c.ACCEPT


def decider(state: State) -> int:
    """The SMDP whose turn it is to decide, surveyed; NONE once the task is done."""
    review(state)
    while pop(state):
        review(state)
    if state.done[0]:
        return c.NONE
    survey(state, state.task.nodes[state.node])
    return state.node


def decide(state: State, node: Node) -> int:
    """Take the policy's action, and return its act; NONE if no action is left."""
    column = choose(state, node, observe(state, node))
    return c.NONE if column == c.NONE else take(state, node, column)
