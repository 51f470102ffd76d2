"""What a policy, a rule or a reward can see. `survey` a node before reading anything about it."""

from dlgkit.engine import codes as c
from dlgkit.engine.state import EngineState
from dlgkit.engine.structure import Node, Op, Program


def frame_status(state: EngineState, slot: int) -> int:
    """A slot that its frame leaves out needs nothing more, like a confirmed one."""
    return state.status[slot] if state.wanted[slot] else c.CONFIRMED


def focus_status(state: EngineState, node: Node) -> int:
    if node.kind != c.FRAME:
        return c.CONFIRMED
    return frame_status(state, node.slots[state.focus[node.index]].index)


def survey(state: EngineState, node: Node) -> None:
    """Count a frame's slots by status, and place the focus unless the policy moves it."""
    counts = state.counts
    for status in range(c.PENDING):
        counts[status] = 0
    if node.kind == c.FRAME:
        for slot in node.slots:
            counts[state.status[slot.index]] += state.wanted[slot.index]
        if not node.moves_focus:
            state.focus[node.index] = most_doubtful(state, node)
    counts[c.PENDING] = counts[c.LOW] + counts[c.MEDIUM] + counts[c.HIGH]


def most_doubtful(state: EngineState, frame: Node) -> int:
    """The place of the least certain pending slot, or else of the first empty one."""
    least = c.LOW
    while least < c.CONFIRMED and state.counts[least] == 0:
        least += 1
    sought = c.EMPTY if least == c.CONFIRMED else least
    for place in range(len(frame.slots)):
        if frame_status(state, frame.slots[place].index) == sought:
            return place
    return 0


def progress(state: EngineState, node: Node) -> int:
    if state.done[node.index] or state.skipped[node.index]:
        return c.FINISHED
    index = node.index
    while index < node.end:
        part = state.task.nodes[index]
        if part.kind == c.FRAME and not state.skipped[index]:
            for slot in part.slots:
                if frame_status(state, slot.index) == c.EMPTY:
                    return c.UNFILLED
        index = part.end if state.skipped[index] else index + 1
    return c.FILLED


def read(state: EngineState, node: Node, op: Op) -> float:
    code = op.code
    if code == c.CONSTANT:
        return op.number
    if code == c.REGISTER:
        return state.registers[op.subject]
    if code <= c.COUNT:
        return read_slots(state, node, code, op.subject)
    return read_history(state, node, code, op.subject)


def read_slots(state: EngineState, node: Node, code: int, subject: int) -> int:
    if code == c.COUNT:
        return state.counts[subject]
    if code == c.FRAME_STATUS:
        return frame_status(state, subject)
    if code == c.FOCUS_STATUS:
        return focus_status(state, node)
    if code == c.FOCUS:
        return state.focus[node.index]
    if code == c.SLOT_STATUS:
        return state.status[subject]
    return state.facts[subject]


def read_history(state: EngineState, node: Node, code: int, subject: int) -> int:
    if code == c.TROUBLE:
        return state.trouble
    if code == c.VOLUNTEERED:
        return state.volunteered
    if code == c.PROGRESS:
        return progress(state, state.task.nodes[subject])
    if code == c.PART_DONE:
        return state.done[subject] | state.skipped[subject]
    if code == c.RESULT:
        return state.results[subject]
    if code == c.PRESENTED:
        return state.presented[node.index]
    return state.retries[node.index]


def compare(code: int, left: float, right: float) -> bool:
    if code == c.AND:
        return left != 0 and right != 0
    if code == c.OR:
        return left != 0 or right != 0
    if code == c.EQUAL:
        return left == right
    return left < right if code == c.LESS else left <= right


def combine(code: int, left: float, right: float) -> float:
    if code < c.ADD:
        return 1.0 if compare(code, left, right) else 0.0
    if code == c.ADD:
        return left + right
    if code == c.SUBTRACT:
        return left - right
    if code == c.MULTIPLY:
        return left * right
    return left / right if right != 0 else 0.0


def run(state: EngineState, node: Node, program: Program) -> float:
    stack = state.stack
    depth = 0
    top = 1.0
    for op in program:
        if op.code < c.NOT:
            stack[depth] = top
            depth += 1
            top = read(state, node, op)
        elif op.code == c.NOT:
            top = 1.0 if top == 0 else 0.0
        else:
            depth -= 1
            top = combine(op.code, stack[depth], top)
    return top


def evaluate(state: EngineState, node: Node, program: Program) -> float:
    return read(state, node, program[0]) if len(program) == 1 else run(state, node, program)


def holds(state: EngineState, node: Node, condition: Program) -> bool:
    return len(condition) == 0 or evaluate(state, node, condition) != 0


def observe(state: EngineState, node: Node) -> int:
    """The row of the node's table. Each variable is a digit, and is capped at its size."""
    row = 0
    for variable in node.variables:
        digit, size = int(evaluate(state, node, variable.program)), variable.size
        row = row * size + (digit if digit < size else size - 1)
    return row
