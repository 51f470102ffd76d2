"""The DKM: its ranker beside the paper's, and its speed beside hassil's.

python benchmarks/home.py [--log USAGE.jsonl]

To time hassil too, install `hassil` and `home-assistant-intents` first.
"""

import importlib.util
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click

from dlgkit.domain import Domain
from home_usage import by_the_clock, home_of, logged, replay, simulated, summary

KINDS = {"light": "ceiling light", "lamp": "reading lamp", "fan": "fan", "blind": "blind", "switch": "plug"}
PLACES = ("kitchen", "hall", "study", "bedroom", "garage", "cellar", "porch", "lounge", "nursery", "attic")
NAMED = (
    "turn on the {room} ceiling light",
    "switch the {room} fan off please",
    "turn off the lights in the {room}",
    "set the {room} reading lamp to 40%",
    "make the {room} lights blue",
    "close the {room} blind",
    "is the {room} fan on",
    "what is the capital of peru",
)
VAGUE = ("turn on the light", "turn off the fan", "turn it on", "dim the lights")


def rooms_for(size: int) -> list[str]:
    wings = ("", *("".join(letters) + "a " for letters in itertools.product("bdgkmnprst", "aeiou", "lv")))
    return [wing + place for wing in wings for place in PLACES][: size // len(KINDS)]


def furnished(size: int, store: Path | None = None) -> Domain:
    """With a history, since a device that has one costs more to rank."""
    rooms = [room.replace(" ", "_") for room in rooms_for(size)]
    devices = [
        f"device {r}_{name.replace(' ', '_')}: {kind} in {r}" for r in rooms for kind, name in KINDS.items()
    ]
    home = home_of([*(f"room {room}" for room in rooms), *devices], store=store)
    for device in list(home.devices)[:200]:
        home.choose(home.rank(device=device)[0])
    return home


def hassil_for(size: int) -> Callable[[str], object]:
    from hassil import Intents, TextSlotList, recognize_best
    from home_assistant_intents import get_intents

    intents, rooms = Intents.from_dict(get_intents("en")), rooms_for(size)
    domains = {"lamp": "light", "blind": "cover"}
    names = [
        (f"{room} {name}", f"{room} {name}", {"domain": domains.get(kind, kind)})
        for room in rooms
        for kind, name in KINDS.items()
    ]
    lists = {
        "name": TextSlotList.from_tuples(names, allow_template=False),
        "area": TextSlotList.from_strings(rooms, allow_template=False),
        "floor": TextSlotList.from_strings([]),
    }
    return lambda line: recognize_best(line, intents, slot_lists=lists)


def median_ms(run: Callable[[str], object], lines: list[str]) -> float:
    run(lines[0])
    times = []
    for line in lines:
        start = time.process_time()
        run(line)
        times.append(time.process_time() - start)
    return statistics.median(times) * 1000


def time_requests() -> None:
    for size in (50, 500, 5000):
        home = furnished(size)
        named = [line.format(room=room) for room in rooms_for(size)[-5:] for line in NAMED]
        report = f"{size:5} devices: {median_ms(home.suggest, named * 5):.2f} ms with a name"
        report += f", {median_ms(home.suggest, list(VAGUE) * 10):.2f} ms ranking whole kinds"
        if importlib.util.find_spec("hassil"):
            report += f"; hassil {median_ms(hassil_for(size), named):.1f} ms with a name"
        print(report)


def time_store(choices: int = 10_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = furnished(50, Path(folder, "store"))
        options = itertools.cycle(home.rank("turn_on") + home.rank("turn_off"))
        each = median_ms(lambda _: home.choose(next(options)), [""] * choices)
        start = time.process_time()
        home_of([], store=Path(folder, "store"))
        print(f"{each:.2f} ms to store a choice; {time.process_time() - start:.2f} s to load {choices:,}")


def compare_rankers(log: Path | None) -> None:
    for ranker in ("paper", "contextual"):
        if log:
            places = replay(logged(log), ranker)
            last_third = places[len(places) * 2 // 3 :]
            print(f"{ranker:10} the log: {summary(places)}; last third: {summary(last_third)}")
        firsts = []
        for events in map(by_the_clock, range(10)):
            places = zip(events, replay(events, ranker), strict=True)
            firsts += [place for event, place in places if event.task == "turn_on"]
        print(f"{ranker:10} switching on, where the hour decides: {summary(firsts)}")
        for users, by_hand in ((1, 0.0), (3, 0.0), (3, 0.3)):
            places = [place for seed in range(5) for place in replay(simulated(seed, users, by_hand), ranker)]
            print(f"{ranker:10} simulated, {users} users, {by_hand:3.0%} by hand: {summary(places)}")


@click.command(help=__doc__)
@click.option(
    "--log", type=click.Path(exists=True, path_type=Path), help="JSON Lines: t, task, device, room."
)
def main(log: Path | None) -> None:
    compare_rankers(log)
    time_requests()
    time_store()


if __name__ == "__main__":
    main()
