"""Homes built from a list of devices, and logs of their use: simulated, or read from a file."""

import datetime as dt
import itertools
import json
import random
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

from dlgkit.domain import Domain
from dlgkit_dsl import load_spec


class Event(NamedTuple):
    seconds: float
    task: str
    device: str
    room: str
    user: str | None = None


def home_of(declarations: list[str], language: str = "en", store: Path | None = None) -> Domain:
    lines = [
        "dialogue home",
        f"language {language}",
        "use appliances",
        *declarations,
        "subtask s",
        "  suggest",
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "home.dlg")
        path.write_text("\n".join(lines), encoding="utf-8")
        return Domain(load_spec(path), {}, store)


def logged(path: Path) -> list[Event]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Event(row["t"], row["task"], row["device"], row["room"]) for row in rows]


def simulated(seed: int, users: int, by_hand: float, visits: int = 250) -> list[Event]:
    """People go from room to room, use what they like there, and change their habits halfway.

    `by_hand` is the share of switchings that the bot never hears of, which leaves its states stale.
    """
    draw = random.Random(seed)
    rooms = {f"room{r}": [f"unit{r}x{d}" for d in range(draw.randint(2, 6))] for r in range(6)}
    stay = {device: draw.lognormvariate(6, 1.3) for devices in rooms.values() for device in devices}
    events, free_at, clock = [], dict.fromkeys(stay, 0.0), 0.0
    for visit in range(visits):
        if visit in (0, visits // 2):
            tastes = [{thing: draw.expovariate(1) ** 2 for thing in (*rooms, *stay)} for _ in range(users)]
        clock += draw.expovariate(1 / 2500)
        user = draw.randrange(users)
        [room] = draw.choices(list(rooms), [tastes[user][room] for room in rooms])
        wanted = draw.choices(rooms[room], [tastes[user][device] for device in rooms[room]], k=2)
        for device in dict.fromkeys(wanted):
            if (start := clock + draw.uniform(0, 120)) > free_at[device]:
                free_at[device] = start + stay[device] * draw.lognormvariate(0, 0.8)
                for seconds, task in ((start, "turn_on"), (free_at[device], "turn_off")):
                    events.append(Event(seconds, task, device, room, f"user{user}"))
    return sorted(event for event in events if draw.random() >= by_hand)


def by_the_clock(seed: int, days: int = 40) -> list[Event]:
    """The hour alone decides the lamp. Each has its part of the day, and is used in it on half the days."""
    draw = random.Random(seed)
    hours = draw.choice([(7, 21), (7, 14, 21), (6.5, 12, 18, 23)])
    events = []
    for day, (lamp, hour) in itertools.product(range(days), enumerate(hours)):
        start = (day * 24 + draw.gauss(hour, 0.7)) * 3600
        for _ in range(draw.choice([0, 0, 0, 1, 1, 2])):
            for task in ("turn_on", "turn_off"):
                events.append(Event(start, task, f"lamp{lamp}", f"room{lamp % 2}"))
                start += draw.uniform(300, 1500)
    return sorted(events)


def replay(events: list[Event], ranker: str) -> list[int]:
    """The user names only the task, then picks the device. Gives where that device stood each time."""
    rooms = dict(sorted({event.device: event.room for event in events}.items()))
    declarations = [f"room {room}" for room in set(rooms.values())]
    declarations += [f"device {device}: switch in {room}" for device, room in rooms.items()]
    home, places = home_of([*declarations, f"ranker {ranker}"]), []
    for event in events:
        now = dt.datetime(2024, 1, 1) + dt.timedelta(seconds=event.seconds)
        ranking = home.rank(event.task, user=event.user, now=now)
        places.append([option.devices for option in ranking].index((event.device,)) + 1)
        home.choose(ranking[places[-1] - 1], event.user, now)
    return places


def summary(places: list[int]) -> str:
    return f"{places.count(1) / len(places):6.1%} first, {statistics.mean(places):.2f} questions"
