"""Checks that need the bot's ear: that it can read its word lists, and understands its own examples."""

import datetime as dt

from dlgkit.language.listener import Listener
from dlgkit.language.phrases import WordListError
from dlgkit.language.understanding import Situation
from dlgkit_dsl.checking.names import Names
from dlgkit_dsl.model.source import start_of
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.types import RowType


def rehearse(spec: Spec, names: Names) -> None:
    listener, now = Listener(spec), dt.datetime.now()
    try:
        listener.understand("a 1", Situation(now))  # It reads its word lists on hearing its first line.
        _try_examples(listener, spec, names, now)
    except WordListError as error:
        lists = ((kind, name) for kind in ("words", "phrase") for name in names.declared[kind].values())
        culprits = (name.span for kind, name in lists if f"`{kind} {name}`" in str(error))
        names.problems.error(next(culprits, start_of(spec.path)), str(error))


def _try_examples(listener: Listener, spec: Spec, names: Names, now: dt.datetime) -> None:
    """Say each as the answer to its slot's question, among the other slots of its task."""
    tasks = [frozenset(spec.slots_under(root)) for root in spec.roots]
    company = {name: task for task in tasks for name in task}
    written = {node.children[0]: line for node in names.all("slot") for line in node.each("example")}
    for name, line in written.items():
        slot = spec.slots[name]
        if name not in company or isinstance(slot.type, RowType):
            continue
        heard = listener.understand(slot.example or "", Situation(now, asking=(name,), slots=company[name]))
        if name not in heard.values:
            hint = "Use one of its values, or add these words as a synonym."
            if name in heard.invalid:
                hint = "Its value is outside the slot's range."
            elif heard.values:
                hint = f"It would fill `{next(iter(heard.values))}` instead."
            names.problems.warn(
                line.children[0].span, f"The bot would not understand this as `{name}`.", hint
            )
