"""What went wrong in logged conversations: tasks left, lines not understood, and values corrected.

Logs are read once, a line at a time. A conversation costs a few numbers and a tally has a bounded number of
keys, so memory does not follow the number of turns. Turns may come in any order, and count once if repeated.
"""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

from attrs import Factory, define, frozen

from dlgkit.analysis.log_reading import Records
from dlgkit.conversation.logs import LogError
from dlgkit.nlg.acts import Asks
from dlgkit.nlu.pipeline import Pipeline
from dlgkit.nlu.utterance import Utterance
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Do

T = TypeVar("T")
Record = dict[str, Any]

MOST_KEYS = 100_000
MOST_UNPAIRED = 20_000
LONGEST_LINE = 200
LINES_GROUPED = 3000
LINES_SCORED = 20
MOST_TURNS = 4096
"""Later turns of a conversation are not checked for repeats."""
_WHICH_TASK = Asks.WHICH_TASK.value
_DAMAGE = (LookupError, TypeError, ValueError, AttributeError)
"""What a record of another shape raises. Checking each field first would take longer than the review."""


class Place(NamedTuple):
    """A question, by its kind and the slot that it asks for."""

    kind: str
    asking: str | None
    was_answered: bool = False
    """A log of 0.1 does not say what the last reply asked, so this is the question before it."""


Waiting = tuple[tuple[str, Place], ...]
"""A conversation's open tasks, each with the question that was put last."""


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
    """The nearest, if the lines have words to judge by."""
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
    clarified: Counter[tuple[str, str]] = Factory(Counter)
    """Lines whose task the bot had to ask about, by the task that the user then chose."""
    filled: Counter[str] = Factory(Counter)
    corrected: Counter[str] = Factory(Counter)
    corrections: Counter[tuple[str, str, str]] = Factory(Counter)
    """By slot, old value and new value."""


def review(spec: Spec, records: Records) -> Review:
    found = Review(spec)
    conversations, guesses, earlier = _Conversations(), _Guesses(found), _EarlierLogs(spec)
    for place, record in records:
        try:
            if conversations.has_seen(record):
                continue
            if "tasks" not in record:
                earlier.complete(record, conversations.open_tasks(record))
            conversations.note(record)
            guesses.note(record)
            _count(found, record)
        except _DAMAGE:
            raise _damaged(place) from None

    found.conversations = len(conversations)
    for task, question in conversations.left_open():
        found.tasks[task].left[question] += 1
    return found


def _damaged(place: str) -> LogError:
    return LogError(f"{place}: this turn is not as `--log` wrote it.")


def _count(found: Review, record: Record) -> None:
    tasks, question = record["tasks"], record["question"]
    found.turns += _has_a_line(record)
    for task in tasks["began"]:
        found.tasks[task].began += 1
    for task in tasks["finished"]:
        found.tasks[task].finished += 1
    for task in tasks["left"]:
        found.tasks[task].left[Place(question["kind"], question["asking"])] += 1

    if record["outcome"] == "not_understood":
        found.not_understood += 1
        if line := _line_of(record):
            found.lines[line, Place(question["kind"], question["asking"])] += 1
            found.examples[line] = record["conversation"]
            if _thin_out(found.lines):
                found.examples = {line: found.examples[line] for line, _ in found.lines}

    for slot in record["filled"]:
        found.filled[slot] += 1
    for slot, change in record["corrected"].items():
        found.corrected[slot] += 1
        if change:
            old, new = change
            found.corrections[slot, old[:LONGEST_LINE], new[:LONGEST_LINE]] += 1
            _thin_out(found.corrections)


def _has_a_line(record: Record) -> bool:
    """The opening has none, unless the user spoke first and was not understood."""
    return bool(record["turn"] > 0 or record.get("outcome") == "not_understood")


def _line_of(record: Record) -> str:
    """Without the case, spacing and last stop that would keep two of a kind apart."""
    return " ".join((record["user"] or "")[:LONGEST_LINE].lower().split()).rstrip(".?! ")


def _thin_out(tally: Counter[Any]) -> bool:
    """Past the limit, the rarer half is forgotten. What is common stays, and that is all that is shown."""
    if len(tally) <= MOST_KEYS:
        return False
    commonest = dict(tally.most_common(MOST_KEYS // 2))
    tally.clear()
    tally.update(commonest)
    return True


class _Conversations:
    """Which turns of each have been read, and where the latest of those left it."""

    def __init__(self) -> None:
        self._turns: dict[str, int] = {}
        """One bit for each turn."""
        self._waiting: dict[str, Waiting] = {}
        self._shared: dict[Waiting, Waiting] = {}
        """Many conversations wait at the same question, and one copy does for them all."""

    def __len__(self) -> int:
        return len(self._turns)

    def has_seen(self, record: Record) -> bool:
        turn = record["turn"]
        return turn < MOST_TURNS and bool(self._turns.get(record["conversation"], 0) >> turn & 1)

    def open_tasks(self, record: Record) -> list[str]:
        return [task for task, _ in self._waiting.get(record["conversation"], ())]

    def note(self, record: Record) -> None:
        name, turn, asks = record["conversation"], min(record["turn"], MOST_TURNS), record["asks"]
        turns = self._turns[name] = self._turns.get(name, 0) | 1 << turn
        if turns >> turn > 1:  # a later turn has been read
            return
        question = Place(asks["kind"], asks["asking"], asks.get("was_answered", False))
        if waiting := tuple((task, question) for task in record["tasks"]["open"]):
            self._waiting[name] = self._shared.setdefault(waiting, waiting)
        else:
            self._waiting.pop(name, None)

    def left_open(self) -> Iterator[tuple[str, Place]]:
        """A task that takes requests to devices has no end, so nobody leaves it unfinished."""
        for waiting in self._waiting.values():
            yield from ((task, place) for task, place in waiting if place.kind != Asks.REQUEST.value)


class _Guesses:
    """Pairs a line that brought "do you mean ...?" with the task that began in the next turn."""

    def __init__(self, found: Review) -> None:
        self._found = found
        self._halves: OrderedDict[tuple[str, int], dict[str, str]] = OrderedDict()
        """By the line's conversation and turn, whichever of the two has been read so far."""

    def note(self, record: Record) -> None:
        if record["question"]["kind"] == _WHICH_TASK:
            if began := record["tasks"]["began"]:
                self._meet(record["conversation"], record["turn"] - 1, task=began[0])
        elif record["asks"]["kind"] == _WHICH_TASK and (line := _line_of(record)):
            self._meet(record["conversation"], record["turn"], line=line)

    def _meet(self, conversation: str, turn: int, **half: str) -> None:
        pair = self._halves.pop((conversation, turn), {}) | half
        if len(pair) == 2:
            self._found.clarified[pair["task"], pair["line"]] += 1
            _thin_out(self._found.clarified)
            return
        self._halves[conversation, turn] = pair
        if len(self._halves) > MOST_UNPAIRED:
            self._halves.popitem(last=False)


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
    # A line with no telling word is a group by itself.
    words = {line: _telling_words(nlu.read(line)) or [line] for line, _ in remaining}
    for _ in range(most):
        uses: Counter[str] = Counter()
        for (line, _), count in remaining.items():
            uses.update(dict.fromkeys(words[line], count))
        if not uses:
            return

        word = _commonest(uses)
        lines: Counter[str] = Counter()
        places: Counter[Place] = Counter()
        for line, place in list(remaining):
            if word in words[line]:
                count = remaining.pop((line, place))
                lines[line] += count
                places[place] += count
        yield Group(lines, _commonest(places), _nearest_task(nlu, lines), found.examples[_commonest(lines)])


def _telling_words(utterance: Utterance) -> list[str]:
    """Those that the language does not know to be filler."""
    stems = [utterance.stems[at] for at in utterance.unexplained(utterance.span, set())]
    return list(dict.fromkeys(stem for stem in stems if stem.isalpha()))


def _nearest_task(nlu: Pipeline, lines: Counter[str]) -> str | None:
    """None for such lines as "yes" and "42", which no task should be started by."""
    votes: Counter[str] = Counter()
    for line, count in lines.most_common(LINES_SCORED):
        utterance = nlu.read(line)
        if _telling_words(utterance):
            votes.update(dict.fromkeys(nlu.likeliest_tasks(utterance, 1), count))
    return _commonest(votes) if votes else None


def _commonest(tally: Counter[T]) -> T:
    return max(tally, key=tally.__getitem__)


def as_test(spec: Spec, records: Records, conversation: str) -> Iterator[str]:
    """A conversation as a `test` block that expects what the bot did, for its author to put right."""
    turns: dict[int, list[str]] = {}
    day = ""
    for place, record in records:
        if record.get("conversation") == conversation:
            try:
                turns[int(record["turn"])] = list(_test_lines(spec, record)) if _has_a_line(record) else []
                day = day or record["time"][:10]
            except _DAMAGE:
                raise _damaged(place) from None
    if not turns:
        raise LogError(f"These logs have no conversation {conversation}.")
    yield "test " + quoted(f"conversation {conversation}, of {day}")
    yield from (f"  {line}" for number in sorted(turns) for line in turns[number])


def _test_lines(spec: Spec, record: Record) -> Iterator[str]:
    if record["user"] is None:
        raise LogError(
            "That conversation's words were not logged: the bot has a secret, or was sent no text."
        )
    # When to read back is the policy's choice, and the test runner agrees to that by itself.
    agrees = record["question"]["kind"] == Asks.READ_BACK.value and record["answer"] is True
    does_more = record["filled"] or record["called"] or record["status"] != "open"
    if does_more or not agrees:
        yield f"user {quoted(record['user'])}" + ("  # this got nowhere" if record["failed"] else "")
    if not spec.domain:
        yield from (f"expect called {function}" for function in record["called"])
    if (slot := record.get("asks", {}).get("asking")) in spec.slots and not record["failed"]:
        yield f"expect asked {slot}"


def quoted(text: str) -> str:
    """As a string of the language. What cannot be printed becomes a space, but joiners are part of a word."""
    written = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\u200c": "\u200c", "\u200d": "\u200d"}
    return '"' + "".join(written.get(it, it if it.isprintable() else " ") for it in text) + '"'
