"""`dlg review`: what to mend this week."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click

from dlgkit.analysis.review import Group, Place, Review, as_test, groups_of, quoted, review
from dlgkit.cli.arguments import logs_argument, spec_argument
from dlgkit.cli.loading import read_logs
from dlgkit.inert_text import columns, counted, inert
from dlgkit.nlg.acts import Asks
from dlgkit_dsl import load_spec

MOST_GROUPS, MOST_SLOTS, MOST_SHOWN = 10, 8, 3
QUESTIONS = {
    Asks.TASK.value: "the opening",
    Asks.NOTHING.value: "the start",
    Asks.ANYTHING_ELSE.value: "“anything else?”",
    Asks.READ_BACK.value: "a read-back",
    Asks.GO_AHEAD.value: "the go-ahead",
    Asks.CHANGE.value: "what to change",
}

Row = tuple[str, ...]


@click.command("review")
@spec_argument
@logs_argument
@click.option("--test", "conversation", metavar="ID", help="Print that conversation as a `test` block.")
def review_command(path: Path, logs: tuple[Path, ...], conversation: str | None) -> None:
    """Say what went wrong in logged conversations.

    It also suggests what to add to the spec.
    """
    spec = load_spec(path)
    with closing(read_logs(logs, spec.name)) as records:
        lines = as_test(spec, records, conversation) if conversation else _report(review(spec, records))
        click.echo(inert("\n".join(lines)))


def _report(found: Review) -> Iterator[str]:
    yield f"{counted(found.conversations, 'conversation')}, {counted(found.turns, 'turn')}."
    if found.tasks:
        yield from ("", columns(_tasks(found)))

    share = found.not_understood / max(found.turns, 1)
    yield from ("", f"Not understood: {counted(found.not_understood, 'line')} ({share:.1%})")
    if found.not_understood and not found.lines:
        yield "  Their words are not in the log. A bot with a secret logs none."
    for group in groups_of(found, MOST_GROUPS):
        yield from ("", *_group(group))

    if found.clarified:
        yield from ("", "Had to ask which task was meant", columns(_clarified(found), "  "))
    if found.corrected:
        rows = (_corrections(found, slot) for slot, _ in found.corrected.most_common(MOST_SLOTS))
        yield from ("", "Most corrected", columns(rows, "  "))


def _tasks(found: Review) -> Iterator[Row]:
    yield "Task", "Began", "Finished", "Left", "Most often"
    for name, tally in sorted(found.tasks.items(), key=lambda it: (-it[1].left.total(), -it[1].began)):
        places = ", ".join(f"{_place(at)} ({count:,})" for at, count in tally.left.most_common(MOST_SHOWN))
        yield name, f"{tally.began:,}", f"{tally.finished:,}", f"{tally.left.total():,}", places


def _group(group: Group) -> Iterator[str]:
    commonest = group.lines.most_common(MOST_SHOWN)
    size = counted(group.lines.total(), "line")
    yield f"  {size}, mostly {_place(group.place)}, as in {group.conversation}"
    yield columns(((f"{count:,}", quoted(line)) for line, count in commonest), "    ")
    if group.place.asking:
        yield f"    If these are answers, give {group.place.asking} a synonym, a cue or a clearer question."
    if group.task:
        yield f"    The nearest task is {group.task}. If they mean that, add:  on {quoted(commonest[0][0])}"
    if not group.place.asking:
        yield "    If they mean something new, add a task or a row of the faq."


def _clarified(found: Review) -> Iterator[Row]:
    by_task: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (task, line), count in found.clarified.items():
        by_task[task][line] = count
    for task, lines in sorted(by_task.items(), key=lambda it: -it[1].total())[:MOST_GROUPS]:
        [(commonest, _)] = lines.most_common(1)
        yield task, counted(lines.total(), "line"), f"add:  on {quoted(commonest)}"


def _corrections(found: Review, slot: str) -> Row:
    changes = [
        f"{quoted(old)} to {quoted(new)} ({count:,})"
        for (name, old, new), count in found.corrections.most_common()
        if name == slot
    ]
    corrected = found.corrected[slot]
    return (
        slot,
        f"{corrected:,} of {max(found.filled[slot], corrected):,} values",
        ", ".join(changes[:MOST_SHOWN]),
    )


def _place(place: Place) -> str:
    question = place.asking or QUESTIONS.get(place.kind, place.kind.replace("_", " "))
    return f"{'after' if place.was_answered else 'at'} {question}"
