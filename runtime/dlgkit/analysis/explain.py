"""A policy as short lists of rules, drawn from the decisions that it takes with simulated users."""

import hashlib
from array import array
from collections.abc import Callable, Hashable, Iterator

import numpy as np
from attrs import evolve, frozen

from dlgkit.analysis.decision_lists import Range, SummaryRule, decision_list
from dlgkit.engine import codes as c
from dlgkit.engine.structure import Node
from dlgkit.hierarchy import Policy
from dlgkit.hierarchy.compiler import CompiledTask
from dlgkit.hierarchy.smdps import NO_YES, Observation
from dlgkit.learning.estimates import Integers
from dlgkit.learning.evaluation import tasks_with_choices
from dlgkit.learning.simulation.simulation_state import JOURNAL_BASE, JOURNAL_DIGITS, Simulation
from dlgkit.learning.simulator import Backend, compiled, scoring_simulation
from dlgkit.learning.users import likeness
from dlgkit_dsl.model.expressions import STATUSES

# What a rule may speak of: all that an SMDP observes and, in a frame, its counts and its focus

# A situation is a row: the counts in `COUNTED`, the status of the focus, and each observed variable.
COUNTED = {"empty": c.EMPTY, "pending": c.PENDING, "low": c.LOW, "medium": c.MEDIUM, "high": c.HIGH}
NUMBERS = ("none", "one", "two", "three", "four")


def conditions_of(task: CompiledTask, node: Node) -> Iterator[Range]:
    """The plainest come first, since the first of equals is used."""
    if node.kind == c.FRAME:
        for feature, status in enumerate(COUNTED):
            yield from on_a_count(feature, status, len(node.slots))
        yield from on_a_status(len(COUNTED), "the focus")
    for feature, seen in enumerate(task.observations[node.index], start=len(COUNTED) + 1):
        if seen.values == STATUSES:
            yield from on_a_status(feature, seen.name.removesuffix(".status"))
        elif seen.variable.program[0].code != c.COUNT or len(seen.variable.program) > 1:
            yield from on_a_variable(feature, seen)


def on_a_count(feature: int, status: str, slots: int) -> Iterator[Range]:
    for count, word in enumerate(NUMBERS[: slots + 1]):
        yield Range(feature, count, count, f"{word} {status}")
        if 0 < count < slots:
            yield Range(feature, count, float("inf"), f"{word} or more {status}")
            yield Range(feature, 0, count, f"at most {word} {status}")


def on_a_status(feature: int, name: str) -> Iterator[Range]:
    yield Range(feature, c.LOW, c.HIGH, f"{name} is pending")
    for status, word in enumerate(STATUSES):
        yield Range(feature, status, status, f"{name} is {word}")


def on_a_variable(feature: int, seen: Observation) -> Iterator[Range]:
    for number, word in enumerate(seen.values):
        text = f"{'not ' * (not number)}{seen.name}" if seen.values == NO_YES else f"{seen.name} is {word}"
        yield Range(feature, number, number, text)
        if word.isdigit() and 0 < number < len(seen.values) - 1:
            yield Range(feature, number, float("inf"), f"{seen.name} is {word} or more")
            yield Range(feature, 0, number, f"{seen.name} is at most {word}")


# Counting the decisions

MOST_DIALOGUES, FEWEST_DIALOGUES = 2_000, 500
"""For each task."""
DIALOGUES_IN_ALL = 100_000
JOURNAL_LENGTH = 200_000


@frozen
class Explanation:
    smdp: str
    decisions: int
    actions: tuple[SummaryRule, ...]
    styles: tuple[SummaryRule, ...]
    """For the decisions that ask for a slot, where styles compete."""


def dialogues_for_each_task(policy: Policy) -> int:
    tasks = len(tasks_with_choices(policy.hierarchy)) or 1
    return min(max(DIALOGUES_IN_ALL // tasks, FEWEST_DIALOGUES), MOST_DIALOGUES)


def explain(
    policy: Policy, backend: Backend | None = None, progress: Callable[[str], None] = lambda task: None
) -> Iterator[Explanation]:
    """One for each frame and `in any order` subtask that the dialogues reach."""
    backend, dialogues = backend or compiled(), dialogues_for_each_task(policy)
    journals: dict[Hashable, tuple[int, Integers, Integers]] = {}
    summaries: dict[Hashable, Explanation] = {}
    for name in tasks_with_choices(policy.hierarchy):
        progress(name)
        task, sim = policy.hierarchy.tasks[name], scoring_simulation(policy, name, seed=0)
        alike = likeness(task, sim.user), hashlib.sha256(policy.q_values.get(name, b"")).digest()
        if (journal := journals.get(alike)) is None:
            journals[alike] = journal = len(journals), *count_decisions(sim, dialogues, backend)
        number, entries, times = journal
        for node in task.tree.nodes:
            cells = np.array([node.offset, node.offset + node.states * len(node.actions)])
            own = slice(*entries.searchsorted(cells * JOURNAL_BASE**JOURNAL_DIGITS))
            if own.start < own.stop:
                wording = (number, node.index, tuple(conditions_of(task, node)), names_of(task, node))
                if wording not in summaries:
                    summaries[wording] = summarise(task, node, entries[own], times[own])
                yield evolve(summaries[wording], smdp=task.outline.places[node.index].name)


def count_decisions(sim: Simulation, dialogues: int, backend: Backend) -> tuple[Integers, Integers]:
    """The journal's different entries, in order, and how often each was made."""
    # Each action may come after a choice of part at each level.
    most_decisions = sim.max_actions * (1 + sum(node.any_order for node in sim.state.task.nodes))
    batch = max(JOURNAL_LENGTH // most_decisions, 1)
    sim.journal = buffer = array("q", [0]) * (1 + batch * most_decisions)
    play, journal, entries = backend(sim), np.frombuffer(buffer, np.int64), []
    for first in range(0, dialogues, batch):
        journal[0] = 0
        play(first, min(batch, dialogues - first))
        entries.append(journal[1 : journal[0] + 1].copy())
    return np.unique(np.concatenate(entries), return_counts=True)


def names_of(task: CompiledTask, node: Node) -> tuple[str, ...]:
    """What each column is called, without its style."""
    if node.kind == c.FRAME:
        return tuple(c.ACT_NAMES[action.act] for action in node.actions)
    return tuple(task.action_name(node, column) for column in range(len(node.actions)))


def summarise(task: CompiledTask, node: Node, entries: Integers, times: Integers) -> Explanation:
    shape = (*(it.size for it in node.variables), len(node.actions), *[JOURNAL_BASE] * JOURNAL_DIGITS)
    digits = np.unravel_index(entries - node.offset * JOURNAL_BASE**JOURNAL_DIGITS, shape)
    *observed, columns = digits[:-JOURNAL_DIGITS]
    *counts, focus = digits[-JOURNAL_DIGITS:]
    situations = np.column_stack([*(counts[it] for it in COUNTED.values()), focus, *observed])
    conditions, names = list(conditions_of(task, node)), names_of(task, node)
    actions = decision_list(situations, [names[it] for it in columns], times, conditions)

    asks = np.array([len(node.styles) > 1 and c.asks_for_slot(it.act) for it in node.actions])[columns]
    in_style = [task.styles[node.actions[it].style] for it in columns[asks]]
    styles = decision_list(situations[asks], in_style, times[asks], conditions) if in_style else ()
    return Explanation(task.outline.places[node.index].name, int(times.sum()), actions, styles)
