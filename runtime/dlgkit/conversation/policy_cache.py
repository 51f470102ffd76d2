"""Policies from the user's cache folder, trained when they are first needed."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from attrs import evolve

from dlgkit.hierarchy import Hierarchy, Policy, PolicyError, cached_policy_path
from dlgkit.hierarchy.audiences import for_callers
from dlgkit.hooks import HookCall, Steps

Report = Callable[[Any], None] | None


def cached_policy(hierarchy: Hierarchy, progress: Report = None) -> Policy:
    try:
        return Policy.load(cached_policy_path(hierarchy), hierarchy)
    except PolicyError:
        # Imported late: a conversation with a cached policy never needs numba.
        from dlgkit.learning import train

        return _cached(train(hierarchy, progress=progress).policy)


def with_callers(policy: Policy, progress: Report = None) -> Policy:
    """A cached policy, with the values for callers if its spec is to have them."""
    if policy.for_callers is not None or (hierarchy := for_callers(policy.hierarchy)) is None:
        return policy
    from dlgkit.learning import train

    return _cached(evolve(policy, for_callers=train(hierarchy, progress=progress).policy.q_values))


def _cached(policy: Policy) -> Policy:
    try:
        policy.save(cached_policy_path(policy.hierarchy))
    except (OSError, PolicyError) as error:
        logging.getLogger("dlgkit").warning("The policy could not be cached: %s", error)
    return policy


class Policies:
    """A bot's policy. If it came from the cache, the first caller has it trained for callers too."""

    def __init__(self, policy: Policy, *, from_cache: bool = False, progress: Report = None) -> None:
        self.policy, self._progress = policy, progress
        self._is_whole = not from_cache or policy.for_callers is not None
        self._lock = threading.Lock()

    def ready_for_callers(self) -> Steps[None]:
        """Training is yielded like a hook, so that it never holds up an event loop."""
        if not self._is_whole:
            yield HookCall("training", self._train)

    def _train(self) -> None:
        with self._lock:
            if not self._is_whole:
                self.policy, self._is_whole = with_callers(self.policy, self._progress), True
