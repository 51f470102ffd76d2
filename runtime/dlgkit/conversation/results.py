"""What is kept of a hook's result: only the keys that the spec names, since the rest may be private."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs

from dlgkit_dsl.model.expressions import HookResult
from dlgkit_dsl.model.source import Located
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Tuning


def keys_named(spec: Spec) -> dict[str, set[str]]:
    """For each function."""
    prompts = [(slot.asks, slot.when, slot.row_label) for slot in spec.slots.values()]
    keys: dict[str, set[str]] = {}
    for result in _find((*spec.subtasks.values(), *prompts, spec.checks, spec.scripts)):
        keys.setdefault(result.function, set()).add(result.key)
    return keys


def pick(result: object, keys: Iterable[str]) -> dict[str, Any]:
    if isinstance(result, Mapping):
        return {key: result[key] for key in keys if key in result}
    return {key: getattr(result, key) for key in keys if hasattr(result, key)}


def _find(node: object) -> Iterator[HookResult]:
    if isinstance(node, HookResult):
        yield node
    elif isinstance(node, tuple):
        for item in node:
            yield from _find(item)
    elif isinstance(node, Located | Tuning):
        yield from _find(attrs.astuple(node, recurse=False))
