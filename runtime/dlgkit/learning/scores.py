"""How a policy did, from the tally of its dialogues."""

import math
from collections.abc import Mapping, Sequence

from attrs import frozen

from dlgkit.engine import codes as c
from dlgkit.learning.simulation import simulation_state as k

Z_95 = 1.96
MEASURES = {"actions": k.ACTIONS, "turns": k.TURNS, "reward": k.REWARD, "success": k.SUCCESS}
ENDINGS = {"completed": k.COMPLETED, "gave_up": k.GAVE_UP, "stuck": k.STUCK, "cut_short": k.CUT_SHORT}
ACTS = {
    **{name: act for act, name in enumerate(c.ACT_NAMES)},
    **{"go_ahead": c.GO_AHEAD, "say": c.SAY, "query": c.QUERY, "call": c.CALL},
    **{"suggest": c.SUGGEST, "stop": c.STOP, "illegal": k.ILLEGAL_ACT},
}


@frozen
class Score:
    """Means for a dialogue."""

    dialogues: int
    actions: float
    turns: float
    """The actions that the user hears as a question, and answers."""
    reward: float
    success: float
    """The share that reached their end with no wrong value."""
    errors: Mapping[str, float]
    """The standard error of each of those four."""
    acts: Mapping[str, float]
    endings: Mapping[str, float]


def score(*tallies: Sequence[float]) -> Score:
    tally = [sum(counts) for counts in zip(*tallies, strict=True)]
    dialogues = int(sum(tally[k.ENDINGS : k.ACTS]))
    mean = [total / max(dialogues, 1) for total in tally]
    variances = {name: max(mean[at + 1] - mean[at] ** 2, 0.0) for name, at in MEASURES.items()}
    return Score(
        dialogues,
        **{name: mean[at] for name, at in MEASURES.items()},
        errors={name: math.sqrt(variance / max(dialogues - 1, 1)) for name, variance in variances.items()},
        acts={name: mean[k.ACTS + act] for name, act in ACTS.items()},
        endings={name: mean[k.ENDINGS + ending] for name, ending in ENDINGS.items()},
    )
