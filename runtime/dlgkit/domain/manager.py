"""The DKM as its callers see it.

- The store is the truth. Each call first catches up with it, so processes that share one agree.
- One lock guards what is in memory, and is never held while a hook runs.
- A device whose hook fails keeps its state, and teaches nothing. The others of its group go ahead.
- `choosing` and `undoing` yield their hook calls to the caller. `choose` and `undo` run them at once.
"""

import contextlib
import datetime as dt
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import get_args

from attrs import evolve

from dlgkit.domain import effects
from dlgkit.domain.answers import (
    Answer,
    Condition,
    Context,
    DeviceError,
    DomainError,
    Match,
    NotDone,
    Roles,
    Suggestion,
)
from dlgkit.domain.drivers import Drivers, checked
from dlgkit.domain.inventory import Inventory, look_up
from dlgkit.domain.learning import Learner
from dlgkit.domain.learning.matrices import Matrices
from dlgkit.domain.learning.memory import UsageEvent
from dlgkit.domain.learning.store import stored
from dlgkit.domain.query import Query
from dlgkit.domain.reading import LONGEST_REQUEST, Parse, Reader
from dlgkit.domain.traits import Traits, scale_in
from dlgkit.hooks import Function, Steps, run
from dlgkit.nlu.lexicon import Lexicon, lexicon_of
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.words import expand
from dlgkit_dsl.domain.model import Device, Kind, Ranker, Room, Scale, Setting, Task, names_of
from dlgkit_dsl.model.spec import Spec

Now = dt.datetime | None
Plans = Mapping[str, list[tuple[Task, Roles]]]
"""For each device, the tasks to run on it, in order."""


class Domain:
    """Serves any number of threads."""

    def __init__(self, spec: Spec, hooks: Mapping[str, Function], store: Path | None = None) -> None:
        assert spec.domain
        self.model = spec.domain
        self.ranker: Ranker = spec.domain.ranker
        self.language = spec.language
        self.degrees = scale_in(spec.region)
        self._lock = threading.RLock()
        self.inventory = Inventory(spec.domain, self.degrees)
        """For the NLG to name devices from. Change it only through this class."""
        self._drivers = Drivers(spec, spec.domain.kinds, hooks)
        self._learner = Learner(self.inventory, store)

    def suggest(
        self, text: str, here: str | None = None, user: str | None = None, now: Now = None
    ) -> list[Suggestion]:
        """What the words may mean, best first. Of several requests in one line, only the first."""
        return self.read(text, Context(here), user, now)[0].suggestions

    def read(self, text: str, context: Context, user: str | None = None, now: Now = None) -> list[Answer]:
        """An answer for each request in a line."""
        return self.answer(self._parse_text(text), context, user, now)

    def parse(self, utterance: Utterance) -> Parse:
        """The first half of `read`, for a conversation, which has other uses for the words."""
        with self._lock:
            return self._reader.parse(utterance)

    def answer(
        self, parse: Parse, context: Context, user: str | None = None, now: Now = None
    ) -> list[Answer]:
        if context.here is not None:
            look_up(self.inventory.rooms, "room", context.here)
        with self._current():
            matches = self._reader.matches(parse, context)
            return [self._ranked(match, user, now, context.here) for match in matches]

    def names(self) -> list[str]:
        """All that the rooms and the devices now present are called."""
        with self._lock:
            things: list[Room | Device] = [*self.inventory.rooms.values(), *self.inventory.devices.values()]
            kinds = dict.fromkeys(
                self.inventory.kind_of(device).words.label for device in self.inventory.devices
            )
        return [*(name for thing in things for name in names_of(thing)), *(expand(kind)[0] for kind in kinds)]

    def speaks_of_devices(self, text: str) -> bool:
        """Whether any word may mean a device, a room or something to do, request or not."""
        return self._parse_text(text).speaks_of_devices

    def is_delicate(self, parse: Parse) -> bool:
        """Whether the words speak of a task that needs care, or of a device that has one."""
        with self._lock:
            return self._reader.is_delicate(parse)

    def rank(
        self,
        task: str | None = None,
        kind: str | None = None,
        room: str | None = None,
        device: str | None = None,
        user: str | None = None,
        now: Now = None,
        *,
        role: str | None = None,
        value: Setting | None = None,
    ) -> list[Suggestion]:
        """The pairs that these concepts allow, one device each, best first."""
        return self.query(Query(task, kind, room, device, role, value), user, now).suggestions

    def query(self, query: Query, user: str | None = None, now: Now = None) -> Answer:
        """As `rank`, but saying what is wrong if nothing fits."""
        with self._current():
            return self._ranked(query.match(self.inventory), user, now)

    def can_run(self, suggestion: Suggestion) -> bool:
        """Whether its devices are still there, and still have its task."""
        with self._lock:
            present = self.inventory.devices
            return all(
                device in present and suggestion.task in self.kind_of(device).tasks
                for device in suggestion.devices
            )

    def missing(self, suggestion: Suggestion) -> list[str]:
        """The roles that must be given before it can be chosen."""
        task = self.task_of(suggestion.devices[0], suggestion.task)
        return [name for name in task.required if suggestion.roles.get(name) is None]

    def choose(
        self, suggestion: Suggestion, user: str | None = None, now: Now = None, **roles: Setting
    ) -> None:
        """Run it and learn it. Raises DeviceError if a hook fails, after trying every device."""
        run(self.choosing(suggestion._replace(roles={**suggestion.roles, **roles}), user, now))

    def choosing(self, suggestion: Suggestion, user: str | None = None, now: Now = None) -> Steps[None]:
        plans = {}
        for device in suggestion.devices:
            task = self.task_of(device, suggestion.task)
            plans[device] = [(task, effects.completed(task, suggestion.roles))]
        choice = UsageEvent(_seconds(now), user, suggestion.task, suggestion.devices, suggestion.roles)
        yield from self._carry_out(plans, choice, now)

    def undo(
        self, done: Suggestion, before: Mapping[str, effects.State], user: str | None = None, now: Now = None
    ) -> list[str]:
        """Unlearn a choice, and put its devices back where that needs no care. Returns those put back."""
        return run(self.undoing(done, before, user, now))

    def undoing(
        self, done: Suggestion, before: Mapping[str, effects.State], user: str | None = None, now: Now = None
    ) -> Steps[list[str]]:
        regret = UsageEvent(_seconds(now), user, done.task, done.devices, done.roles, reward=-1)
        plans = {}
        with self._current():
            for device in filter(self.inventory.devices.__contains__, before):
                kind = self.kind_of(device)
                way = effects.way_back(kind, self.state(device), effects.settled(kind, before[device]))
                if way is not None:
                    plans[device] = way
            self._learner.record(regret, {})
        if not any(plans.values()):
            return []  # A deed that left no trace in any state, such as a second cup, cannot be taken back.
        yield from self._carry_out(plans, regret._replace(reward=0), now)
        return list(plans)

    def state(self, device: str) -> dict[str, Setting]:
        with self._current():
            look_up(self.inventory.devices, "device", device)
            return dict(self.inventory.states[device])

    def condition(self, device: str) -> Condition | None:
        with self._current():
            return self.inventory.conditions.get(look_up(self.inventory.devices, "device", device).name)

    def report(self, device: str, condition: Condition | None = None, /, **state: Setting | None) -> None:
        """Note how a device is, after a change made without the bot. With no condition, it has none now.

        A state given as None is no longer known, and is as it starts.
        """
        if condition not in (None, *get_args(Condition)):
            raise DomainError(f"{condition!r} is no condition. They are: {', '.join(get_args(Condition))}.")
        with self._changing():
            reported = checked(self.kind_of(device), state)
            kept = {name: value for name, value in self.state(device).items() if name not in state}
            self._learner.store.write({device: stored({**kept, **reported}, condition)})

    def observe(
        self, device: str, task: str, user: str | None = None, now: Now = None, **roles: Setting
    ) -> None:
        """Learn from what a person did without the bot. No hook runs, and no state changes."""
        with self._current():
            self.task_of(device, task)
            self._learner.record(UsageEvent(_seconds(now), user, task, (device,), roles), {})

    @property
    def devices(self) -> dict[str, Device]:
        with self._lock:
            return dict(self.inventory.devices)

    def kind_of(self, device: str) -> Kind:
        return self.inventory.kind_of(device)

    def task_of(self, device: str, task: str) -> Task:
        return look_up(self.kind_of(device).tasks, f"task of `{device}`", task)

    @property
    def rooms(self) -> dict[str, Room]:
        with self._lock:
            return dict(self.inventory.rooms)

    def add_room(
        self, room: str, names: Iterable[str] = (), within: str | None = None, *, label: str | None = None
    ) -> None:
        """Add a room or a floor, or describe anew one that is there."""
        if not room.strip():
            raise DomainError("A room needs an id.")
        with self._lock:
            if within is not None:
                look_up(self.inventory.rooms, "room", within)
            if room in self.inventory.rooms_around(within):
                raise DomainError(f"`{room}` cannot be inside itself.")
            self.inventory.add_room(Room(room, _names(names), within, label))
            self._reader.forget_rooms()

    def remove_room(self, room: str) -> None:
        """What was in it stays, in no room."""
        with self._lock:
            look_up(self.inventory.rooms, "room", room)
            self.inventory.remove_room(room)
            self._reader.forget_rooms()

    def attach(
        self,
        device: str,
        kind: str,
        room: str | None = None,
        names: Iterable[str] = (),
        *,
        label: str | None = None,
        lacks: Collection[str] = (),
        ranges: Mapping[str, Sequence[Setting]] | None = None,
        units: Mapping[str, str] | None = None,
        careful: bool = False,
        degrees: Scale | None = None,
    ) -> None:
        """Add a device, or describe anew one that is there. What was learned about that id stands."""
        traits = Traits.of(lacks, ranges or {}, units or {}, careful, degrees or self.degrees)
        self._attach(Device(device, kind, room, _names(names), label), traits)

    def detach(self, device: str) -> None:
        with self._lock:
            described = look_up(self.inventory.devices, "device", device)
            self._reader.remove(described)
            self.inventory.remove(described)

    def rename(self, device: str, new: str) -> None:
        """Give a device another id, and with it all that was learned under the old one."""
        with self._current():
            if new in self.inventory.devices:
                raise DomainError(f"There is already a device called `{new}`.")
            described = look_up(self.inventory.devices, "device", device)
            state = self._with(device, {})
            self._attach(evolve(described, name=new), self.inventory.traits[device])
            self.detach(device)
            self._learner.store.rename(device, new)
            self._learner.store.write({new: state})

    def matrices(self, device: str) -> Matrices:
        """The device's own, not a copy: values put in them count until the process ends."""
        with self._current():
            kind = self.kind_of(device)
            self._learner.memory.matrices[device].fit(kind)
            return self._learner.memory.matrices[device]

    def history(self, user: str | None) -> list[UsageEvent]:
        with self._lock:
            return self._learner.store.history(user)

    def forget(self, user: str | None) -> int:
        """Erase a user's choices and all that was learned from them. Returns how many there were."""
        with self._lock:
            return self._learner.store.erase(user)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return lexicon_of(self.language)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.language, self.inventory)

    def _parse_text(self, text: str) -> Parse:
        return self.parse(Utterance(text[: LONGEST_REQUEST + 1], self._lexicon))

    @contextlib.contextmanager
    def _current(self) -> Iterator[None]:
        with self._lock:
            self._learner.catch_up()
            yield

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock, self._learner.store.exclusive(), self._current():
            yield

    def _ranked(self, match: Match, user: str | None, now: Now, here: str | None = None) -> Answer:
        suggestions = self._learner.rank(self.ranker, match.offers, user, _seconds(now), here)
        return Answer(suggestions, match.problem, match.doubtful, match.explicit, match.spared)

    def _attach(self, device: Device, traits: Traits) -> None:
        if not device.name.strip():
            raise DomainError("A device needs an id.")
        with self._current():
            self.inventory.variant(device.kind, traits)  # Any mistake is found before anything changes.
            if device.room is not None:
                look_up(self.inventory.rooms, "room", device.room)
            if device.name in self.inventory.devices:
                self.detach(device.name)
            self._reader.add(device)
            self.inventory.add(device, traits)

    def _carry_out(self, plans: Plans, choice: UsageEvent, now: Now) -> Steps[None]:
        """A choice with no reward is not learned."""
        changes: dict[str, effects.State] = {}
        failures, moment = {}, now or dt.datetime.now()
        for device, steps in plans.items():
            look_up(self.inventory.devices, "device", device)
            try:
                for task, roles in steps:
                    changed = yield from self._run(device, task, roles, choice.user, moment)
                    changes[device] = {**changes.get(device, {}), **changed}
            except Exception as error:
                failures[device] = error
        with self._changing():
            states = {device: self._with(device, changed) for device, changed in changes.items()}
            if choice.reward and states:
                self._learner.record(choice._replace(devices=tuple(states)), states)
            else:
                self._learner.store.write(states)
        if failures:
            raise DeviceError(choice.task, failures) from next(iter(failures.values()))

    def _run(
        self, device: str, task: Task, roles: Roles, user: str | None, now: dt.datetime
    ) -> Steps[effects.State]:
        """One task on one device. Returns the states that are still to be stored."""
        with self._changing() if task.shifts else self._current():
            described, kind, before = (
                self.inventory.devices[device],
                self.kind_of(device),
                self.inventory.states[device],
            )
            if self.inventory.conditions.get(device) == "unavailable" and not task.tells:
                raise NotDone(f"{device} is unavailable.", "unavailable")
            claimed = {}
            if task.shifts:  # The new level is stored at once, so that the next step starts from it.
                shifted, _ = task.shifts
                claimed[shifted] = effects.after(kind, task, roles, before)[shifted]
                self._learner.store.write({device: self._with(device, claimed)})
        try:
            after = yield from self._drivers.run(described, kind, task, roles, before, user, now)
            if not task.tells and self.condition(device) == "jammed":
                raise NotDone(f"{device} is jammed.", "jammed")
        except Exception:
            with self._changing():
                if claimed and claimed.items() <= self.inventory.states[device].items():
                    unclaimed = {name: before[name] for name in claimed}
                    self._learner.store.write({device: self._with(device, unclaimed)})
            raise
        return dict(after.items() - {**before, **claimed}.items())

    def _with(self, device: str, changed: effects.State) -> effects.State:
        """What to store. Others may have changed the rest of the device's state while a hook ran."""
        return stored({**self.inventory.states[device], **changed}, self.inventory.conditions.get(device))


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _seconds(now: Now) -> float:
    return (now or dt.datetime.now()).timestamp()
