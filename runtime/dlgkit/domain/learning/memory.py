"""All that is known from past choices. It can always be built again by replaying them."""

from collections import defaultdict

from attrs import Factory, define

from dlgkit.domain.answers import Group
from dlgkit.domain.learning.habits import Choice, Profile, Rhythm
from dlgkit.domain.learning.matrices import Matrices


@define
class Memory:
    matrices: defaultdict[str, Matrices] = Factory(lambda: defaultdict(Matrices))
    household: Profile = Factory(Profile)
    users: defaultdict[str, Profile] = Factory(lambda: defaultdict(Profile))
    rhythms: dict[Group, Rhythm] = Factory(dict)

    def learn(self, choice: Choice) -> None:
        self.household.learn(choice)
        if choice.user is not None:
            self.users[choice.user].learn(choice)
        for device in choice.devices:
            self.matrices[device].learn(choice.task, choice.roles, choice.reward)
        for group in {choice.devices, *zip(choice.devices)}:
            if choice.reward < 0:
                self.rhythms.pop(group, None)
            elif group in self.rhythms:
                self.rhythms[group].learn(choice)
            else:
                self.rhythms[group] = Rhythm(choice.time, choice.task)
