"""All that is known from past choices. It can always be built again by replaying them."""

import math
from collections import defaultdict

from attrs import Factory, define

from dlgkit.domain.answers import Group
from dlgkit.domain.learning.habits import Profile, UsageEvent
from dlgkit.domain.learning.matrices import Matrices


@define
class Memory:
    matrices: defaultdict[str, Matrices] = Factory(lambda: defaultdict(Matrices))
    household: Profile = Factory(Profile)
    users: defaultdict[str, Profile] = Factory(lambda: defaultdict(Profile))
    last_used: dict[Group, float] = Factory(dict)

    def learn(self, choice: UsageEvent) -> None:
        self.household.learn(choice)
        if choice.user is not None:
            self.users[choice.user].learn(choice)
        for device in choice.devices:
            self.matrices[device].learn(choice.task, choice.roles, choice.reward)
        for group in (choice.devices, *zip(choice.devices)):
            self.last_used[group] = choice.time if choice.reward > 0 else -math.inf
