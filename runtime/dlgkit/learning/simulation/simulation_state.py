"""Everything that a simulated dialogue needs beside the engine's state, and its random draws."""

from collections.abc import MutableSequence, Sequence

from attrs import define, frozen

from dlgkit.engine import codes as c
from dlgkit.engine.state import EngineState

EVALUATE, HSMQ, ACTOR_CRITIC = range(3)

UNDER_WAY, COMPLETED, GAVE_UP, STUCK, CUT_SHORT = range(5)

# The tally. Each measure is followed by the sum of its squares, and then come the counts by act.
ACTIONS, TURNS, REWARD, SUCCESS = range(0, 8, 2)
ENDINGS = 8
ACTS = ENDINGS + CUT_SHORT + 1
ILLEGAL_ACT = c.LAST_ACT + 1
TALLY_SIZE = ACTS + ILLEGAL_ACT + 1

# A decision in the journal is its cell of the tables, followed by a digit for each count and for the focus.
JOURNAL_BASE = 6
JOURNAL_DIGITS = c.PENDING + 2

# What the critic knows of a frame. The first four count slots by status, and the next four the wrong ones.
WRONG_BY_STATUS = 3
ANY_EMPTY, ANY_PENDING, ANY_CONFIRMED, ANY_WRONG = range(8, 12)
BIAS, EXTRA_ERROR, FAILING, DESPERATE, TROUBLED, FEATURES = range(12, 18)
LEFT_WRONG, ALL_AGREED = range(2)
"""What it knows of a frame's ending, with ANY_WRONG and EXTRA_ERROR."""
ON_THE_WAY, AT_THE_END, MODELS = range(3)
MOMENTS = 3
"""For each cell of a table: how many advantages were seen, their sum, and the sum of their squares."""
VISITS, WORTH, CORRECTION, ROW_SIZE = range(4)
"""For each row: its visits, the sum of the critic's values there, and the critic's own term for it."""


@frozen
class Rates:
    obey: float
    extra: float
    error: float
    corrects: float
    notices: float
    yesno_lost: float
    yesno_flipped: float
    lost: float
    replaced: float
    right_low: float
    right_medium: float
    wrong_low: float
    wrong_medium: float
    """The third share of each mix is what these leave."""


@frozen
class UserKind:
    up_to: float
    """Its share, added to those of the kinds before it."""
    rates: tuple[Rates, ...]
    """By style."""


@frozen
class Goal:
    """What one user wants, as the engine would come to see it."""

    facts: tuple[int, ...]
    rows: tuple[int, ...]
    """How many each query finds, by its place among the task's queries."""


@frozen
class FactVisibility:
    """What hides a fact, how it looks until then, and whose `when` reads it."""

    slots: tuple[int, ...]
    calls: tuple[int, ...]
    blank: int
    slots_waiting: tuple[int, ...]
    parts_waiting: tuple[int, ...]


@frozen
class Conditions:
    visibilities: tuple[FactVisibility, ...]
    """By fact."""
    facts_by_slot: tuple[tuple[int, ...], ...]
    facts_of_hooks: tuple[int, ...]
    watchful_parts: tuple[int, ...]
    """Those whose `when` reads the state of the dialogue, which any step may change."""


@define
class SimulatedUser:
    kinds: tuple[UserKind, ...]
    goals: tuple[Goal, ...]
    conditions: Conditions
    queries: tuple[int, ...]
    patience: int
    wrong: list[int]
    """By slot: 1 if the system holds a wrong value, and 2 once a reward has counted it."""
    saying: list[int]
    relented: list[int]
    """By table: whether they have settled for something that exists."""
    news: list[int]
    """The facts that have just changed are the first `news_count` of these."""
    news_count: int = 0
    kind: int = 0
    goal: int = 0
    style: int = 0
    failures: int = 0
    progressed: int = 0
    verdict: int = c.NO_VERDICT
    """That of their latest turn."""


@define
class PendingAction:
    """An SMDP's latest action, while its outcome is still coming in."""

    features: list[float]
    ending: list[float]
    """The features of the frame's first ending in this dialogue."""
    first_row: int
    """Where its rows start among those of the whole task."""
    first_member: int
    critic: int
    """Its place among the frames."""
    row: int = 0
    column: int = c.NONE
    reward: float = 0.0
    discount: float = 1.0
    bonus: float = 0.0
    worth: float = 0.0
    greedy: int = 0
    usual: float = 0.0
    """The mean of what this node has earned its parent."""
    entries: float = 0.0
    ended: int = 0
    aftermath: float = 0.0
    """The learner's, when the frame first ended."""


@define
class LearnerState:
    method: int
    pending_actions: tuple[PendingAction, ...]
    """By node."""
    features: list[float]
    tables: MutableSequence[float]
    """The paper's Q-values, or else the actor's moments."""
    steps: MutableSequence[float]
    """The paper's count of updates, by member."""
    hopes: Sequence[float]
    """The values that might be true, which say what is worth trying."""
    rows: MutableSequence[float]
    groups: Sequence[int]
    """For each row, the first that is much like it."""
    group_rows: MutableSequence[float]
    weights: Sequence[float]
    """The critic's, by frame, kind of user and model."""
    equations: MutableSequence[float]
    """The least-squares problem whose solution is the next weights."""
    gamma: float = 1.0
    epsilon: float = 0.0
    omega: float = 0.0
    curiosity: float = 0.0
    """How often the most hopeful action is tried."""
    head_start: float = 0.0
    """How often a dialogue starts with values already given."""
    has_repairs: bool = False
    """Whether a go-ahead or an offer may bring a wrong value to light after its frame has ended."""
    aftermath: float = 0.0
    fitting: int = 0
    """Whether this dialogue adds to the equations. They have few unknowns, so a sample will do."""


@define
class Simulation:
    state: EngineState
    user: SimulatedUser
    learner: LearnerState
    tally: MutableSequence[float]
    trail: MutableSequence[int]
    """The acts of the latest dialogue, as many as fit."""
    journal: MutableSequence[int]
    """Empty, or a count of decisions and then a number for each that fits."""
    seed: int
    max_actions: int
    counter: int = 0
    row: int = c.NONE
    """What the top of the stack observes; NONE if the stack has just changed."""
    ending: int = UNDER_WAY
    actions: int = 0
    turns: int = 0
    reward: float = 0.0


# Random draws that are the same in Python and in the kernel: SplitMix, cut to 62 bits so nothing overflows.
# Each dialogue has a stream of its own, so a result does not depend on which core played which, and two
# policies can be scored on the same users.

MASK = (1 << 62) - 1
GOLDEN = 0x278DDE6E5FD29F05
FIRST, SECOND = 0x3F58476D1CE4E5B9, 0x14D049BB133111EB
UNIT = 0.5**62


def mix(bits: int) -> int:
    bits = (bits ^ bits >> 30) * FIRST & MASK
    bits = (bits ^ bits >> 27) * SECOND & MASK
    return bits ^ bits >> 31


def reseed(sim: Simulation, dialogue: int) -> None:
    sim.counter = mix((mix(sim.seed) + dialogue) & MASK)


def uniform(sim: Simulation) -> float:
    sim.counter = (sim.counter + GOLDEN) & MASK
    return (mix(sim.counter) >> 10 << 10) * UNIT


def happens(sim: Simulation, probability: float) -> bool:
    return uniform(sim) < probability


def below(sim: Simulation, limit: int) -> int:
    return int(uniform(sim) * limit)
