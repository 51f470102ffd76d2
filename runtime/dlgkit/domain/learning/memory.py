"""All that is known from past choices: the paper's Q-matrices, and each user's habits.

It can always be built again by replaying the choices in order, which is how a user is forgotten and how
processes that share a store agree.
"""

import datetime as dt
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from attrs import Factory, define

from dlgkit.domain.answers import Group, Roles
from dlgkit.domain.learning.matrices import Matrices

SLOW_DECAY, FAST_DECAY = 0.95, 0.6
"""What is left of a count each time that its task is chosen again, for any device."""
_SPREAD = 1.5
"""How near two times of day, in hours, or the logarithms of two waits must be to count as alike."""
_WAIT_STEPS, _WAIT_DECAY = 15, 0.9
_SEASON = 30 * 86400.0
"""In seconds: how soon a daily habit fades."""


@lru_cache(maxsize=1)
def _hour_of(time: float) -> float:
    clock = dt.datetime.fromtimestamp(time)
    return clock.hour + clock.minute / 60


@lru_cache(maxsize=1)
def _shares(time: float) -> list[float]:
    apart = ((hour - _hour_of(time) + 12) % 24 - 12 for hour in range(24))
    return list(map(_nearness, apart))


def _nearness(apart: float) -> float:
    return math.exp(-((apart / _SPREAD) ** 2) / 2)


def _step_of(seconds: float) -> float:
    return min(math.log(seconds + 10), _WAIT_STEPS - 1)


class UsageEvent(NamedTuple):
    time: float
    """In seconds since 1970."""
    user: str | None
    task: str
    devices: Group
    roles: Roles
    reward: int = 1
    """-1 takes back an earlier choice."""


@define
class Hours:
    """Choices by the time of day. Each is shared among the hours near it, and fades with age."""

    counts: list[float] = Factory(lambda: [0.0] * 24)
    time: float = 0.0
    """When they were last brought up to date."""

    def add(self, reward: int, time: float) -> None:
        kept, shares = self._kept(time), _shares(time)
        self.counts = [
            max(0.0, count * kept + reward * share) for count, share in zip(self.counts, shares, strict=True)
        ]
        self.time = max(time, self.time)

    def around(self, time: float) -> float:
        hour, past = divmod(_hour_of(time), 1)
        before, after = self.counts[int(hour)], self.counts[(int(hour) + 1) % 24]
        return (before + (after - before) * past) * self._kept(time)

    def _kept(self, time: float) -> float:
        return math.exp(-max(0.0, time - self.time) / _SEASON)


@define
class Waits:
    """How long after its last use a device is given some task. A kettle goes off sooner than a lamp."""

    counts: list[float] = Factory(lambda: [0.0] * _WAIT_STEPS)
    """By the logarithm of the wait. Like hours, each is shared with its neighbours, and fades."""
    total: float = 0.0

    def add(self, seconds: float) -> None:
        step = _step_of(seconds)
        self.counts = [count * _WAIT_DECAY + _nearness(at - step) for at, count in enumerate(self.counts)]
        self.total = self.total * _WAIT_DECAY + 1

    def fit(self, seconds: float) -> float:
        """The log odds of this wait, against one that is like 40% of them."""
        return math.log((self.counts[round(_step_of(seconds))] + 0.5) / (0.4 * self.total + 0.5))


@define
class Tally:
    ever: float = 0.0
    slow: float = 0.0
    fast: float = 0.0
    tick: int = 0
    hours: Hours = Factory(Hours)

    def add(self, reward: int, tick: int, time: float) -> None:
        self.ever, self.slow, self.fast = (max(0.0, count + reward) for count in self.at(tick))
        self.tick = tick
        self.hours.add(reward, time)

    def at(self, tick: int) -> tuple[float, float, float]:
        age = tick - self.tick
        return self.ever, self.slow * SLOW_DECAY**age, self.fast * FAST_DECAY**age


@define
class Profile:
    tallies: defaultdict[str, dict[Group, Tally]] = Factory(lambda: defaultdict(dict))
    hours: defaultdict[Group, Hours] = Factory(lambda: defaultdict(Hours))
    """When each is used, for any task."""
    ticks: Counter[str] = Factory(Counter)
    followers: defaultdict[tuple[str, Group, str], Counter[Group]] = Factory(lambda: defaultdict(Counter))
    """After a task on some devices, what the next task was for."""
    previous: UsageEvent | None = None
    earlier: UsageEvent | None = None

    def learn(self, choice: UsageEvent) -> None:
        task, devices, reward = choice.task, choice.devices, choice.reward
        if reward < 0 and self.previous and self.previous.devices == devices:  # as if it had not happened
            self.previous, self.earlier = self.earlier, None
        self.ticks[task] += reward > 0
        if devices not in self.tallies[task]:
            self.tallies[task][devices] = Tally()
        self.tallies[task][devices].add(reward, self.ticks[task], choice.time)
        self.hours[devices].add(reward, choice.time)
        if self.previous:
            followers = self.followers[self.previous.task, self.previous.devices, task]
            followers[devices] = max(0, followers[devices] + reward)
        if reward > 0:
            self.previous, self.earlier = choice, self.previous

    def counts(
        self, task: str, places: dict[Group, int], time: float
    ) -> Iterator[tuple[int, tuple[float, ...]]]:
        """For each of these groups that was ever chosen: its place, and its counts."""
        tallies, tick = self.tallies.get(task, {}), self.ticks[task]
        last = self.previous
        followers = (last and self.followers.get((last.task, last.devices, task))) or Counter[Group]()
        for group in tallies.keys() & places.keys():
            tally = tallies[group]
            daily = tally.hours.around(time), self.hours[group].around(time)
            yield places[group], (*tally.at(tick), followers.get(group, 0), *daily)


@define
class Memory:
    matrices: defaultdict[str, Matrices] = Factory(lambda: defaultdict(Matrices))
    household: Profile = Factory(Profile)
    users: defaultdict[str, Profile] = Factory(lambda: defaultdict(Profile))
    last_used: dict[Group, float] = Factory(dict)
    waits: defaultdict[tuple[str, Group], Waits] = Factory(lambda: defaultdict(Waits))

    def learn(self, choice: UsageEvent) -> None:
        self.household.learn(choice)
        if choice.user is not None:
            self.users[choice.user].learn(choice)
        for device in choice.devices:
            self.matrices[device].learn(choice.task, choice.roles, choice.reward)
        if choice.reward > 0 and choice.devices in self.last_used:
            self.waits[choice.task, choice.devices].add(abs(choice.time - self.last_used[choice.devices]))
        for group in (choice.devices, *zip(choice.devices)):
            self.last_used[group] = choice.time if choice.reward > 0 else -math.inf
