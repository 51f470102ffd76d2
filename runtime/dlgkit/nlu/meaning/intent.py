"""What a user can ask for: the tasks that have `on` phrases, and the questions of an `faq`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Say

_MOST_VALUES = 50
"""Of a longer list, such as one of towns, no value says much about a task."""


class Intent(NamedTuple):
    name: str
    phrases: tuple[str, ...]
    background: tuple[str, ...] = ()
    """The author's other words for it, which are weak evidence: its name, slots and replies."""
    is_question: bool = False


class Query(NamedTuple):
    """A line, or the part of one that may be a request."""

    text: str
    words: Sequence[str]
    stems: Sequence[str]


def intents_of(spec: Spec) -> list[Intent]:
    tasks = [spec.subtasks[root] for root in spec.roots if spec.subtasks[root].triggers]
    return [
        *(Intent(task.name, task.triggers, tuple(_background(spec, task.name))) for task in tasks),
        *(Intent(faq.name, faq.questions, (faq.answer,), is_question=True) for faq in spec.faqs),
    ]


def _background(spec: Spec, task: str) -> Iterator[str]:
    yield task
    yield from (part.text.fixed_text for part in spec.parts_under(task) if isinstance(part, Say))
    for slot in (spec.slots[name] for name in spec.slots_under(task)):
        yield slot.label
        yield from slot.cues
        yield from (ask.fixed_text for ask in slot.asks)
        if len(slot.type.choices) <= _MOST_VALUES:
            yield from (word for value in slot.type.choices for word in (value.name, *value.synonyms))
