"""What the DKM learns from choices, kept in step with the store, and how it ranks by that."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from dlgkit.domain.answers import Condition, Offer, Suggestion
from dlgkit.domain.effects import State
from dlgkit.domain.inventory import Inventory
from dlgkit.domain.learning.memory import Memory, UsageEvent
from dlgkit.domain.learning.ranking import ContextualRanker, by_probability, by_the_paper
from dlgkit.domain.learning.store import CONDITION, Store
from dlgkit_dsl.domain.model import Ranker

MOST_RIVALS = 100
"""A choice is learned against a uniform sample of the other devices, as in sampled softmax, so that
learning takes no longer in a large home."""


class Learner:
    """For one thread at a time. It learns only from the store, so every process learns the same."""

    def __init__(self, inventory: Inventory, store: Path | None) -> None:
        self.store = Store(store)
        self.memory = Memory()
        self._inventory = inventory
        self._contextual = ContextualRanker(inventory)
        self.catch_up()

    def catch_up(self) -> None:
        if (news := self.store.news()) is None:
            return
        if news.afresh:
            self.memory, self._contextual = Memory(), ContextualRanker(self._inventory)
        for choice in news.choices:
            self.memory.learn(choice)
        for device, state in news.states.items():
            self._inventory.set_state(device, state)
            self._inventory.conditions[device] = cast(Condition | None, state.get(CONDITION))
        if news.weights:
            self._contextual.restore(news.weights)

    def rank(
        self, ranker: Ranker, offers: Sequence[Offer], user: str | None, time: float, here: str | None = None
    ) -> list[Suggestion]:
        if sum(len(offer.groups) for offer in offers) < 2:
            return [Suggestion(group, offer.task, offer.roles) for offer in offers for group in offer.groups]
        nearby = self._inventory.near(here)
        if ranker == "paper":
            return by_the_paper(self.memory, offers, nearby)
        return by_probability(offers, self._contextual.probabilities(self.memory, offers, user, time), nearby)

    def record(self, choice: UsageEvent, states: Mapping[str, State]) -> None:
        """Learn a choice against the other devices that have its task, as they stood before it ran."""
        weights = None
        if choice.reward > 0 and len(choice.devices) == 1:
            able = self._inventory.having(choice.task).difference(choice.devices)
            rivals = list(filter(able.__contains__, self._inventory.devices))
            if len(rivals) > MOST_RIVALS:
                rivals = random.Random(choice.time).sample(rivals, MOST_RIVALS)
            offer = Offer(choice.task, choice.roles, [choice.devices, *zip(rivals)])
            weights = self._contextual.learned(self.memory, offer, choice).tolist()
        self.store.write(states, choice, weights)
