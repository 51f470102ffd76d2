"""Random draws that are the same in Python and in the kernel: SplitMix, cut to 62 bits so nothing overflows.

Each dialogue has a stream of its own, so a result does not depend on which core played which, and two
policies can be scored on the same users.
"""

from dlgkit.learning.simulation.simulation_state import Simulation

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
