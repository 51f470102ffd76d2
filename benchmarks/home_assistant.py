"""A line's round trip through a real Home Assistant with 500 exposed entities, beside its own agent's.

python benchmarks/home_assistant.py [--entities N]. Run .ci/homeassistant/install first.
"""

import argparse
import itertools
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from real_hass import AGENT, RealHass, isolated

PLACES = ["Study", "Hall", "Attic", "Cellar", "Porch", "Nursery", "Pantry", "Gym", "Library", "Workshop"]
WINGS = ["North", "South", "East", "West", "Garden"]
THINGS = ["Lamp", "Radio", "Heater", "Kettle", "Printer", "Charger", "Pump", "Screen", "Router", "Fountain"]
LINES = ["turn on the {}", "turn off the {}"]


def measure(count):
    names = [" ".join(parts) for parts in itertools.product(WINGS, PLACES, THINGS)][:count]
    switches = {name.lower().replace(" ", "_"): {"name": name} for name in names}
    draw = random.Random(0)
    lines = [draw.choice(LINES).format(draw.choice(names).lower()) for _ in range(300)]
    with tempfile.TemporaryDirectory() as folder, RealHass(Path(folder), input_boolean=switches) as hass:
        hass.start()
        hass.expose(*(f"input_boolean.{switch}" for switch in switches))
        hass.start_agent()
        print((Path(folder) / "dlg.log").read_text().partition("Listening")[0].strip())
        times = {AGENT: [], "conversation.home_assistant": []}
        for line, agent in itertools.product(lines, times):  # in turns, so that both meet the same load
            start = time.perf_counter()
            result = hass.say(line, agent=agent)
            times[agent].append(1000 * (time.perf_counter() - start))
            assert agent != AGENT or result["speech"].startswith("I've turned"), (line, result)
    for agent, taken in times.items():
        print(f"{agent}: median {median(taken):.1f} ms, 95th percentile {quantiles(taken, n=20)[-1]:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=500, help="Besides the demo's. At most 500.")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.inside:
        os.execvp("unshare", isolated(sys.executable, *sys.argv, "--inside"))
    measure(options.entities)
