"""Which changes were a person's choice, and so teach the ranker: as they happen, and in the history.

A live change has a context, shared by all that one cause brought about. The history has only times.
"""

import datetime as dt
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from attrs import evolve

from dlgkit.homeassistant.client import Client, Json
from dlgkit.homeassistant.entities import Entity
from dlgkit.homeassistant.mirror import Mirror
from dlgkit_dsl.domain.model import Setting

HISTORY_DAYS = 10
"""What the recorder keeps by default."""
MOST_REPLAYED = 2000
NEAR_SECONDS = 1
"""In the history, a change this near to the start or end of an automation is taken for its work."""
_SETTLING_SECONDS = 30
_MOST_CONTEXTS = 10_000

_ROUTINES = ("scene", "script")
_AT_THE_WALL = ("light", "switch", "input_boolean", "fan", "cover")
"""With no user, a change to one of these was made by hand. A lock or a player also changes by itself."""
_TASKS = {
    "on": "turn_on",
    "off": "turn_off",
    "open": "open",
    "opening": "open",
    "closed": "close",
    "closing": "close",
    "locked": "lock",
    "locking": "lock",
    "unlocked": "unlock",
    "unlocking": "unlock",
    "playing": "resume",
    "paused": "pause",
    "cleaning": "clean",
    "returning": "dock",
}
_LEVELS = ("brightness", "speed", "temperature", "volume")


class Presses:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._spent: OrderedDict[str, None] = OrderedDict()

    def discount(self, context: Json) -> None:
        """Nothing more that happens in this context is a press."""
        self._spent[context["id"]] = None
        if len(self._spent) > _MOST_CONTEXTS:
            self._spent.popitem(last=False)

    def note_call(self, event: Json) -> None:
        """An automation that the clock starts has neither user nor parent, just like a wall switch."""
        if not event["context"]["user_id"]:
            self.discount(event["context"])

    def note_change(self, old: Entity, new: Entity, context: Json) -> None:
        """Call it before the mirror has the new state."""
        is_direct = not context["parent_id"] and context["id"] not in self._spent
        if new.domain in _ROUTINES:
            self.discount(context)
        if not (is_direct and self._mirror.has(new.id) and (context["user_id"] or _is_at_the_wall(new))):
            return
        if old.state != new.state:
            self._observe(new.id, _task_between(old, new))
        elif context["user_id"]:
            before, after = self._mirror.fitted(old), self._mirror.fitted(new)
            for level in _LEVELS:
                if (value := after.get(level)) is not None and before.get(level) not in (None, value):
                    self._observe(new.id, f"set_{level}", None, **{level: value})

    async def recall(self, client: Client) -> int:
        """Learn from the recorder what was pressed since the last choice in the store. Returns how many."""
        mirror, now = self._mirror, dt.datetime.now(dt.UTC)
        since = now.timestamp() - HISTORY_DAYS * 24 * 3600
        since = max([since, *(choice.time + _SETTLING_SECONDS for choice in mirror.domain.history(None))])
        everything = mirror.entities.values()
        pressed = [it.id for it in everything if mirror.has(it.id) and _is_at_the_wall(it)]
        causes = [it.id for it in everything if it.domain in ("automation", *_ROUTINES)]

        async def history(ids: list[str], every_row: bool) -> dict[str, list[Json]]:
            rows: dict[str, list[Json]] = await client.ask(
                "history/history_during_period",
                entity_ids=ids,
                start_time=dt.datetime.fromtimestamp(since, dt.UTC).isoformat(),
                no_attributes=True,
                significant_changes_only=not every_row,
                minimal_response=not every_row,
            )
            return rows

        if not pressed:
            return 0
        # An automation's state stays "on", but each start and end of a run leaves a row.
        runs = await history(causes, every_row=True) if causes else {}
        return self._replay(await history(pressed, every_row=False), runs)

    def _replay(self, changes: Mapping[str, list[Json]], runs: Mapping[str, list[Json]]) -> int:
        mirror = self._mirror
        any_run = sorted(_times(runs.values()))
        automatic = sorted(_times(rows for name, rows in runs.items() if name.startswith("automation.")))
        routines = {name: rows for name, rows in runs.items() if not name.startswith("automation.")}
        steps = sorted(
            (new["lu"], name, old["s"], new["s"])
            for name, rows in {**changes, **routines}.items()
            if mirror.has(name)
            for old, new in pairwise(rows)
            if old["s"] != new["s"]
        )[-MOST_REPLAYED:]

        def put_back(entity: Entity) -> None:
            mirror.hold(entity.id)
            mirror.domain.report(entity.id, **mirror.fitted(entity))

        for name, first in {name: old for _, name, old, _ in reversed(steps)}.items():
            put_back(Entity(name, first))
        learned = 0
        for time, name, before, after in steps:
            old = Entity(name, before)
            new = evolve(old, state=after)
            if not _is_near(automatic if new.domain in _ROUTINES else any_run, time):
                learned += self._observe(name, _task_between(old, new), dt.datetime.fromtimestamp(time))
            put_back(new)
        mirror.release()
        return learned

    def _observe(
        self, device: str, task: str | None, now: dt.datetime | None = None, **roles: Setting
    ) -> bool:
        domain = self._mirror.domain
        if task is None or task not in domain.kind_of(device).tasks:
            return False
        domain.observe(device, task, None, now, **roles)
        return True


def _is_at_the_wall(entity: Entity) -> bool:
    """A group only follows its members."""
    return entity.domain in _AT_THE_WALL and "entity_id" not in entity.attributes


def _task_between(old: Entity, new: Entity) -> str | None:
    if {old.state, new.state} & {"unavailable"} or new.state == "unknown":
        return None
    if new.domain == "scene":
        return "activate_scene"
    if new.domain == "script":
        return "run_script" if new.state == "on" else None
    is_arrival = old.state in ("opening", "closing", "locking", "unlocking") and not new.state.endswith("ing")
    return None if is_arrival or old.state == "unknown" else _TASKS.get(new.state)


def _times(histories: Iterable[list[Json]]) -> Iterator[float]:
    """The first row of each is only how it stood at the start."""
    return (row["lu"] for rows in histories for row in rows[1:])


def _is_near(times: Sequence[float], time: float) -> bool:
    place = bisect_left(times, time - NEAR_SECONDS)
    return place < len(times) and times[place] <= time + NEAR_SECONDS
