"""What went wrong in logged conversations: tasks left, lines not understood, and values corrected.

Logs are read once, a line at a time. A conversation costs a few numbers and a tally has a bounded number of
keys, so memory does not follow the number of turns. Turns may come in any order, and count once if repeated.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from attrs import Factory, define, frozen

from dlgkit.conversation.logs import LogError, read_records
from dlgkit.nlg.acts import Asks
from dlgkit.nlu.pipeline import Pipeline
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Do

Record = dict[str, Any]

MOST_KEYS = 100_000
LONGEST_LINE = 200
LINES_GROUPED = 3000
LINES_SCORED = 20
MOST_TURNS = 4096
"""Later turns of a conversation are not checked for repeats."""


class Place(NamedTuple):
    """A question, by its kind and the slot that it asks for."""

    kind: str
    asking: str | None
    was_answered: bool = False
    """A log of 0.1 does not say what the last reply asked, so this is the question before it."""


@define
class TaskTally:
    began: int = 0
    finished: int = 0
    left: Counter[Place] = Factory(Counter)


@frozen
class Group:
    """Lines that were not understood, and share a telling word."""

    lines: Counter[str]
    place: Place
    """Where most of them were said."""
    task: str | None
    """The nearest."""
    conversation: str
    """One that has the commonest line."""


@define
class Review:
    spec: Spec
    turns: int = 0
    conversations: int = 0
    tasks: defaultdict[str, TaskTally] = Factory(lambda: defaultdict(TaskTally))
    not_understood: int = 0
    lines: Counter[tuple[str, Place]] = Factory(Counter)
    examples: dict[str, str] = Factory(dict)
    """A conversation for each line."""
    filled: Counter[str] = Factory(Counter)
    corrected: Counter[str] = Factory(Counter)
    corrections: Counter[tuple[str, str, str]] = Factory(Counter)
    """By slot, old value and new value."""


def review(spec: Spec, paths: Iterable[Path]) -> Review:
    found, earlier = Review(spec), _EarlierLogs(spec)
    seen: dict[str, int] = {}
    """For each conversation, one bit for each turn."""
    waiting: dict[str, tuple[tuple[str, Place], ...]] = {}
    """The tasks that each conversation's latest turn left open."""
    shared: dict[Any, Any] = {}

    for place, record in read_records(paths, spec.name):
        try:
            name, bit = record["conversation"], 1 << min(record["turn"], MOST_TURNS)
            before = seen.get(name, 0)
            if before & bit and record["turn"] < MOST_TURNS:
                continue
            seen[name] = before | bit
            if "tasks" not in record:
                earlier.complete(record, [task for task, _ in waiting.get(name, ())])
            _count(found, record)
            if bit > before >> 1:
                if still_open := _open_tasks(record):
                    waiting[name] = shared.setdefault(still_open, still_open)
                else:
                    waiting.pop(name, None)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise LogError(f"{place}: this turn is not as `--log` wrote it.") from None

    found.conversations = len(seen)
    for still_open in waiting.values():
        for task, question in still_open:
            found.tasks[task].left[question] += 1
    return found


def _count(found: Review, record: Record) -> None:
    tasks, question = record["tasks"], record["question"]
    found.turns += record["turn"] > 0
    for task in tasks["began"]:
        found.tasks[task].began += 1
    for task in tasks["finished"]:
        found.tasks[task].finished += 1
    for task in tasks["left"]:
        found.tasks[task].left[Place(question["kind"], question["asking"])] += 1

    if record["outcome"] == "not_understood":
        found.not_understood += 1
        if line := " ".join((record["user"] or "")[:LONGEST_LINE].lower().split()).rstrip(".?! "):
            found.lines[line, Place(question["kind"], question["asking"])] += 1
            found.examples[line] = record["conversation"]
            if _thin_out(found.lines):
                found.examples = {line: found.examples[line] for line, _ in found.lines}

    for slot in record["filled"]:
        found.filled[slot] += 1
    for slot, change in record["corrected"].items():
        found.corrected[slot] += 1
        if change:
            found.corrections[slot, change[0][:LONGEST_LINE], change[1][:LONGEST_LINE]] += 1
            _thin_out(found.corrections)


def _thin_out(tally: Counter[Any]) -> bool:
    """Past the limit, the rarer half is forgotten. What is common stays, and that is all that is shown."""
    if len(tally) <= MOST_KEYS:
        return False
    commonest = dict(tally.most_common(MOST_KEYS // 2))
    tally.clear()
    tally.update(commonest)
    return True


def _open_tasks(record: Record) -> tuple[tuple[str, Place], ...]:
    asks = record["asks"]
    question = Place(asks["kind"], asks["asking"], asks.get("was_answered", False))
    return tuple((task, question) for task in record["tasks"]["open"])


class _EarlierLogs:
    """Logs of 0.1 name no tasks. Each question's subtask tells most of it, if turns are in order."""

    def __init__(self, spec: Spec) -> None:
        self._main = spec.main
        self._task_of = {root: root for root in spec.roots}
        for root in spec.roots:
            for part in spec.parts_under(root):
                if isinstance(part, Do):
                    self._task_of.setdefault(part.subtask, root)

    def complete(self, record: Record, was_open: list[str]) -> None:
        question, status = record["question"], record["status"]
        task = self._main or self._task_of.get(question.get("subtask", ""))
        began = [task] if task and task not in was_open else []
        finished, left, still_open = [], [], [*was_open, *began]
        if record["command"] == "cancel":
            left, still_open = still_open[-1:], still_open[:-1]
        if status == "done" or question["kind"] == Asks.ANYTHING_ELSE.value:
            finished, still_open = still_open, []
        elif status != "open":
            left, still_open = left + still_open, []
        record["tasks"] = {"began": began, "finished": finished, "left": left, "open": still_open}
        record["asks"] = {"kind": question["kind"], "asking": question["asking"], "was_answered": True}
        record["outcome"] = "not_understood" if record["failed"] else "progress"
        changed = {*record["filled"], *record["rejected"]}.intersection(question["reading"])
        record["corrected"] = dict.fromkeys(changed)


def groups_of(found: Review, most: int) -> Iterator[Group]:
    """Largest first. Each takes all the remaining lines that have the commonest telling word."""
    nlu = Pipeline(found.spec)
    remaining = Counter(dict(found.lines.most_common(LINES_GROUPED)))
    utterances = {line: nlu.read(line) for line, _ in remaining}
    words = {line: _telling_words(utterance) for line, utterance in utterances.items()}
    for _ in range(most):
        uses: Counter[str] = Counter()
        for (line, _), count in remaining.items():
            uses.update(dict.fromkeys(words[line], count))
        if not uses:
            return
        [(word, _)] = uses.most_common(1)

        lines: Counter[str] = Counter()
        places: Counter[Place] = Counter()
        for line, place in [key for key in remaining if word in words[key[0]]]:
            count = remaining.pop((line, place))
            lines[line] += count
            places[place] += count
        votes: Counter[str] = Counter()
        for line, count in lines.most_common(LINES_SCORED):
            votes.update(dict.fromkeys(nlu.likeliest_tasks(utterances[line], 1), count))
        [(commonest, _)] = lines.most_common(1)
        task = max(votes, key=votes.__getitem__, default=None)
        yield Group(lines, places.most_common(1)[0][0], task, found.examples[commonest])


def _telling_words(utterance: Utterance) -> list[str]:
    """Those that the language does not know to be filler. A line with none is a group by itself."""
    stems = [utterance.stems[at] for at in utterance.unexplained(utterance.span, set())]
    return list(dict.fromkeys(stem for stem in stems if stem.isalpha())) or [utterance.text]


def as_test(spec: Spec, paths: Iterable[Path], conversation: str) -> Iterator[str]:
    """A conversation as a `test` block that expects what the bot did, for its author to put right."""
    records = (record for _, record in read_records(paths, spec.name))
    turns = {record["turn"]: record for record in records if record.get("conversation") == conversation}
    if not turns:
        raise LogError(f"These logs have no conversation {conversation}.")
    day = str(turns[min(turns)].get("time"))[:10]
    yield "test " + quoted(f"conversation {conversation}, of {day}")
    for number in sorted(turns):
        record = turns[number]
        if number == 0:
            continue
        if record["user"] is None:
            raise LogError(
                "That conversation's words were not logged: the bot has a secret, or was sent no text."
            )
        # When to read back is the policy's choice, and the test runner agrees to that by itself.
        only_agrees = record["question"]["kind"] == Asks.READ_BACK.value and record["answer"] is True
        if not only_agrees or record["filled"] or record["called"] or record["status"] != "open":
            yield f"  user {quoted(record['user'])}" + ("  # this got nowhere" if record["failed"] else "")
        yield from (f"  expect called {function}" for function in record["called"] if not spec.domain)
        if (slot := record.get("asks", {}).get("asking")) in spec.slots and not record["failed"]:
            yield f"  expect asked {slot}"


def quoted(text: str) -> str:
    """As a string of the language."""
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
    return '"' + "".join(escapes.get(it, it if it.isprintable() else " ") for it in text) + '"'
