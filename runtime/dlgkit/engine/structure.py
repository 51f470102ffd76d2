"""A compiled task: a tree of nodes, shared by every dialogue and never changed.

Nodes are numbered root first, in the order written, so a node's descendants are those from its index to
its `end`. A subtask or frame is a table with one row for each observed state and one column for each
`Action`. The columns of one style are one member of a competing group.
"""

from attrs import field, frozen

from dlgkit.engine.codes import NONE


@frozen
class Op:
    code: int
    subject: int = 0
    number: float = 0.0


Program = tuple[Op, ...]
"""An expression in postfix order. As a condition, the empty program holds."""


@frozen
class Variable:
    """One thing that an SMDP observes."""

    program: Program
    size: int


@frozen
class CompiledRule:
    """It names the actions with this act, style or part; NONE stands for any."""

    always: bool
    act: int
    style: int
    part: int
    condition: Program


@frozen
class RewardClause:
    condition: Program
    amount: Program


@frozen
class Action:
    act: int
    style: int
    part: int
    """The node that a subtask's action starts; NONE in a frame."""
    twin: int
    """The first column that does the same, since a confirmation is alike in every style."""
    rewards: tuple[RewardClause, ...]
    """The clauses that it earns when it takes one step."""
    bonuses: tuple[RewardClause, ...]
    """Those that it earns on top of a child's rewards."""
    cost: float
    """Its share of the default reward."""


@frozen
class CompiledSlot:
    index: int
    optional: bool
    when: Program
    yes_no: bool
    secret: bool
    frames: tuple[int, ...]
    dependents: tuple[int, ...]
    """The queries, offers and go-aheads that a change undoes, each query before its offers."""


@frozen
class Node:
    index: int
    kind: int
    parent: int
    end: int
    when: Program
    once: bool
    """Its condition looks ahead, so it is not tested again after the dialogue has gone past."""
    needs: tuple[int, ...]
    """The siblings that it waits for, where the order is free."""
    commits: bool
    """Whether it waits too for every sibling written before it, as a call does."""
    slots: tuple[CompiledSlot, ...]
    """Those that a frame collects, a query filters by, a go-ahead names or a `set` fills."""
    table: int
    """That of a query, or of the query that an offer waits for."""
    guard: int
    """For a call, the `confirm` that is its go-ahead. For a `confirm`, the next call."""
    asks: bool
    column: int
    """The first of its parent's actions that start it."""
    styles: tuple[int, ...]

    # The rest are for subtasks and frames.
    parts: tuple[int, ...] = ()
    any_order: bool = False
    offer: bool = False
    until_filled: bool = False
    moves_focus: bool = False
    covered: bool = False
    """Whether a go-ahead or an offer will say all that it collects."""
    variables: tuple[Variable, ...] = ()
    actions: tuple[Action, ...] = ()
    which: Action = Action(NONE, NONE, NONE, NONE, (), (), 0.0)
    """The act that no policy chooses, for its rewards."""
    rules: tuple[CompiledRule, ...] = ()
    latches: Program = ()
    """What its reward clauses see of the state, read before each action."""
    states: int = 0
    offset: int = 0
    """Where its table starts among the task's values."""


@frozen
class TaskTree:
    nodes: tuple[Node, ...]
    slots: tuple[CompiledSlot, ...]
    conditional_nodes: tuple[Node, ...]
    conditional_slots: tuple[CompiledSlot, ...]
    fallback: tuple[CompiledRule, ...]
    """How a frame acts where it has no values to go by."""
    tables: int
    facts: int
    cells: int
    """The length of all its tables together."""
    scratch: int
    """Room enough for any menu, stack or set of registers."""
    once_nodes: tuple[Node, ...] = field(default=(), eq=False)
