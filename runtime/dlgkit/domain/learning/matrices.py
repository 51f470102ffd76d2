"""A device's three Q-matrices, after Filipe, Araújo and Mamede."""

from collections.abc import Mapping

from attrs import Factory, define

from dlgkit.domain.answers import Roles
from dlgkit.domain.effects import accepts, named_values
from dlgkit_dsl.domain.model import Kind, Setting

ALPHA = 0.1
GAMMA = 0.5


@define
class Matrices:
    """An impossible cell is absent. So is a number in a role's range, until it is chosen."""

    tasks: dict[str, float] = Factory(dict)
    """Device × task: this device's row."""
    roles: dict[str, dict[str, float]] = Factory(dict)
    """Task × role."""
    values: dict[str, dict[Setting, float]] = Factory(dict)
    """Role × value."""

    def fit(self, kind: Kind) -> None:
        """Keep just the cells that the kind allows, and start the new ones at 0."""
        self.tasks = {name: self.tasks.get(name, 0.0) for name in kind.tasks}
        roles, values = self.roles, self.values
        self.roles, self.values = {}, {}
        for task in kind.tasks.values():
            for name, role in task.roles.items():
                self.roles.setdefault(task.name, {})[name] = roles.get(task.name, {}).get(name, 0.0)
                learned = {
                    value: q for value, q in values.get(name, {}).items() if accepts(task, role, value)
                }
                row = self.values.get(name, {})
                self.values[name] = row | dict.fromkeys(named_values(task, role), 0.0) | learned

    def learn(self, task: str, roles: Roles, reward: float) -> None:
        """One episode, from the values up, so that each step sees what the next has just learned."""
        for role, value in roles.items():
            values = self.values.setdefault(role, {})
            if value is not None:
                values[value] = updated(values.get(value, 0.0), reward, {})
            row = self.roles.setdefault(task, {})
            row[role] = updated(row.get(role, 0.0), reward, values)
        self.tasks[task] = updated(self.tasks.get(task, 0.0), reward, self.roles.get(task, {}))

    def worth(self, task: str, roles: Roles) -> tuple[float, float, float]:
        """A cell of each matrix: those of the roles and values said, or else the best."""
        row = self.roles.get(task, {})
        said = [q for role, q in row.items() if role in roles or not roles]
        values = [
            self.values.get(role, {}).get(value, 0.0) for role, value in roles.items() if value is not None
        ]
        return self.tasks.get(task, 0.0), max(said, default=0.0), max(values, default=0.0)


def updated(q: float, reward: float, next_row: Mapping[str, float] | Mapping[Setting, float]) -> float:
    """Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)], where s′ is the next matrix down."""
    return q + ALPHA * (reward + GAMMA * max(next_row.values(), default=0.0) - q)
