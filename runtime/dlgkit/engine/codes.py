"""The engine's vocabulary. Plain integers, since enums are slow in Python and typed apart in numba."""

from typing import Final

NONE: Final = -1
"""No slot, no node, no act."""

EMPTY, LOW, MEDIUM, HIGH, CONFIRMED = range(5)

SKIP: Final = 5
"""A user's edit of a slot is the status that it is to have, or this: leave it out of its frame."""

# What a user's turn says of the latest move, beside its edits.
NO_VERDICT, YES, NO, VOUCH, WITHDRAW, OBJECT = range(6)

UNFILLED, FILLED, FINISHED = range(3)

STALE, NO_ROWS, FEW_ROWS, MANY_ROWS = range(4)

# A frame's acts. Those up to PRESENT ask for a slot, so each style has its own.
ASK, REASK, ECHO, ECHO_ALL, PRESENT, CONFIRM, CONFIRM_ALL, ADVANCE, ACCEPT, WHICH = range(10)
ACT_NAMES: Final = (
    *("ask", "reask", "echo", "echo_all", "present"),
    *("confirm", "confirm_all", "advance", "accept", "which"),
)

# Kinds of node, which are also a subtask's acts. A GO_AHEAD node is a `confirm` part.
FRAME, SUBTASK, GO_AHEAD, SAY, QUERY, CALL, SUGGEST, STOP, LOOK, SET, FINISH, HAND_OVER = range(10, 22)
LAST_ACT: Final = HAND_OVER

# Instructions that push a number...
CONSTANT, REGISTER, FACT, SLOT_STATUS, FRAME_STATUS, FOCUS_STATUS, FOCUS, COUNT = range(8)
PROGRESS, PART_DONE, RESULT, PRESENTED, RETRIES, TROUBLE, VOLUNTEERED = range(8, 15)
# ...and those that combine what was pushed.
NOT, AND, OR, EQUAL, LESS, AT_MOST, ADD, SUBTRACT, MULTIPLY, DIVIDE = range(15, 25)

PENDING: Final = 5
"""Counted beside the statuses: low, medium or high."""

# The first registers describe the step just taken. The rest hold what a reward saw before that step.
DONE, ILLEGAL, STALLED, REPEATED, READ, WRONG, GAVE_UP, FIRST_LATCH = range(8)

MAX_RETRIES: Final = 4
MAX_TROUBLE: Final = 2
PAGE_SIZE: Final = 5
"""How many options are shown at once. A query that finds no more has found few."""

UNTRIED: Final = float("-inf")
"""The value of an action that training knows too little about."""


def is_silent(act: int) -> bool:
    """Whether it changes only the engine's own state."""
    return ADVANCE <= act <= ACCEPT or FRAME <= act <= SUBTASK


def is_question(act: int) -> bool:
    """Whether it hands the floor to the user."""
    return ASK <= act <= GO_AHEAD and not is_silent(act)


def awaits_finish(act: int) -> bool:
    """Whether it is a part that is done once the conversation says so."""
    return SAY <= act <= SET and act != QUERY and not is_ending(act)


def is_ending(act: int) -> bool:
    """Whether the task goes no further."""
    return SUGGEST <= act <= STOP or FINISH <= act <= HAND_OVER


def asks_for_slot(act: int) -> bool:
    """Whether it is a question that wants a value, and so has a style."""
    return ASK <= act <= PRESENT


def reads_state(instruction: int) -> bool:
    """Whether what it pushes depends on the dialogue, as a constant's or a register's number does not."""
    return FACT <= instruction <= VOLUNTEERED
