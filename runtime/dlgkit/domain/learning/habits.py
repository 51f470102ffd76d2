"""Counts of what one user, or the whole household, has chosen."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from attrs import Factory, define

from dlgkit.domain.answers import Group, Roles

SLOW_DECAY, FAST_DECAY = 0.95, 0.6
"""What is left of a count each time that its task is chosen again, for any device."""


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
class Tally:
    ever: float = 0.0
    slow: float = 0.0
    fast: float = 0.0
    tick: int = 0

    def at(self, tick: int) -> tuple[float, float, float]:
        age = tick - self.tick
        return self.ever, self.slow * SLOW_DECAY**age, self.fast * FAST_DECAY**age


@define
class Profile:
    tallies: defaultdict[str, dict[Group, Tally]] = Factory(lambda: defaultdict(dict))
    ticks: Counter[str] = Factory(Counter)
    followers: defaultdict[tuple[str, Group, str], Counter[Group]] = Factory(lambda: defaultdict(Counter))
    """After a task on some devices, what the next task was for."""
    previous: UsageEvent | None = None
    earlier: UsageEvent | None = None

    def learn(self, choice: UsageEvent) -> None:
        task, devices, reward = choice.task, choice.devices, choice.reward
        if reward < 0 and self.previous and self.previous.devices == devices:
            self.previous, self.earlier = self.earlier, None
        self.ticks[task] += reward > 0
        counts = self.tallies[task].get(devices, Tally()).at(self.ticks[task])
        ever, slow, fast = (max(0.0, count + reward) for count in counts)
        self.tallies[task][devices] = Tally(ever, slow, fast, self.ticks[task])
        if self.previous:
            followers = self.followers[self.previous.task, self.previous.devices, task]
            followers[devices] = max(0, followers[devices] + reward)
        if reward > 0:
            self.previous, self.earlier = choice, self.previous

    def counts(self, task: str, places: dict[Group, int]) -> Iterator[tuple[int, tuple[float, ...]]]:
        """For each of these groups that was ever chosen: its place, and its counts."""
        tallies, tick = self.tallies.get(task, {}), self.ticks[task]
        last = self.previous
        followers = (last and self.followers.get((last.task, last.devices, task))) or Counter[Group]()
        for group in tallies.keys() & places.keys():
            yield places[group], (*tallies[group].at(tick), followers.get(group, 0))
