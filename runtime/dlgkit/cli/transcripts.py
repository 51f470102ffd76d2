"""A story in words. The engine knows no values, so likely ones are made up, and no hook is run."""

import datetime as dt
import random
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, get_args

from dlgkit.analysis.stories import Event, Reply, Story
from dlgkit.conversation.spec_hooks import MASK
from dlgkit.engine import codes as c
from dlgkit.hierarchy.compiler import CompiledTask, queries
from dlgkit.hierarchy.moves import Move, MoveKind
from dlgkit.learning.samples import Subject, values_of
from dlgkit.nlg.prompts import Prompts
from dlgkit.nlg.wording import Wording
from dlgkit_dsl.model import types as t
from dlgkit_dsl.model.expressions import STATUSES, HookResult, Template
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.subtasks import Call, Confirm, Frame, Say
from dlgkit_dsl.values import holds, rows_matching

NOW = dt.datetime.combine(t.SOME_DAY, dt.time())
TRIES = 50
CIRCUMSTANCES = {
    "fails": "{subject} fails",
    "refuses": "{subject} refuses the value of {value}",
    "kept": "another task leaves {subject} as {value}",
    "supposed": "suppose that {subject} is {value}",
}
REMARKS = {"skips": "(skips the {label})", "takes_back": "(the {label} is wrong)"}


class Narrator:
    """Tells one story."""

    def __init__(self, task: CompiledTask, wishes: Mapping[Subject, Any], seed: int = 0) -> None:
        self._task, self._spec = task, task.outline.spec
        self._wording = Wording(self._spec)
        self._prompts = Prompts(self._wording)
        self._draw = random.Random(seed)
        self._choices = {name: self._likely_values(self._spec.slots[name]) for name in task.slots}
        fixed = {name: value for name, value in wishes.items() if isinstance(name, str)}
        goals = [self._goal() | fixed for _ in range(TRIES)]
        self._wanted = max(
            goals, key=lambda it: sum(holds(check.condition, it) for check in self._spec.checks)
        )
        self._held: dict[str, t.Value] = dict(task.defaults)
        self._asking: str | None = None
        self._found_nothing = False

    def tell(self, story: Story) -> Iterator[str]:
        for is_reply, run in groupby(story, lambda it: it.kind in get_args(Reply)):
            if is_reply:
                yield "you: " + ", ".join(self._reply(it) for it in run if isinstance(it, Event))
            else:
                yield from filter(None, map(self._happening, run))

    def _likely_values(self, slot: Slot) -> list[Any]:
        values: list[Any] = values_of(self._spec, slot.name)
        if values == [t.SOME_TEXT]:
            return [f"<{slot.label}>", f"<another {slot.label}>"]
        if slot.type.ordered:  # dates on the right side of today
            return [it for it in values if slot.accepts(it, NOW.date())] or values
        return values

    def _goal(self) -> dict[str, Any]:
        """Something that the tables have, where they can say."""
        goal = {name: self._draw.choice(each) for name, each in self._choices.items()}
        goal |= {name: each[0] for name, each in self._choices.items() if each[0] == f"<{self._label(name)}>"}
        for query in queries(self._task).values():
            row = self._draw.choice(self._spec.tables[query.table].rows or [{}])
            goal |= {name: row[name] for name in query.by if row.get(name) in self._choices[name]}
        return goal

    def _label(self, slot: str) -> str:
        return self._spec.slots[slot].label

    def _another(self, slot: str) -> Any:
        return self._draw.choice(
            [it for it in self._choices[slot] if it != self._wanted[slot]] or self._choices[slot]
        )

    def _reply(self, event: Event) -> str:
        if event.kind == "says":
            return self._value(event)
        if event.kind in REMARKS:
            self._held.pop(event.subject, None)
            return REMARKS[event.kind].format(label=self._label(event.subject))
        yes, no = self._prompts.yes_or_no
        return {"yes": yes, "no": no, "withdraws": "(nothing was wrong)"}.get(event.kind, "(not understood)")

    def _value(self, event: Event) -> str:
        name, slot = event.subject, self._spec.slots[event.subject]
        if event.value is not None:
            self._wanted[name] = event.value
        meant = self._wanted[name]
        self._held[name] = heard = self._another(name) if event.misheard else meant
        if slot.secret:
            return MASK
        remarks = [f"heard as {self._wording.show(slot, heard, NOW)}"] * event.misheard
        remarks += [STATUSES[event.status]] * (event.status != c.HIGH)
        words = (self._wording.show if name == self._asking else self._wording.mention)(slot, meant, NOW)
        return f"{words} [{', '.join(remarks)}]" if remarks else words

    def _happening(self, step: Move | Event) -> str:
        if isinstance(step, Move):
            return self._move(step)
        if step.kind == "finds":
            self._found_nothing = step.value == 0
            amount = "no" if step.value == 0 else "a few" if step.value <= c.PAGE_SIZE else "many"
            return f"     ({step.subject} has {amount} rows for that)"
        if step.kind == "returns":
            return f"     ({step.subject} returns {step.value})" if step.value else ""
        return f"     ({CIRCUMSTANCES[step.kind].format(subject=step.subject, value=step.value)})"

    def _move(self, move: Move) -> str:
        self._asking = move.asking
        if isinstance(move.part, Say):
            return f"bot: {self._render(move.part.text)}"
        if move.kind is MoveKind.CALL and isinstance(move.part, Call):
            return f"     (calls {move.part.function})"
        if move.kind in (MoveKind.QUERY, MoveKind.STOP, MoveKind.SUGGEST):
            return ""
        competing = move.asking and isinstance(move.part, Frame) and len(move.part.styles) > 1
        return f"bot: {self._question(move)}  [{move.kind.value}{f', {move.style}' if competing else ''}]"

    def _question(self, move: Move) -> str:
        say = self._wording.sentence
        read = self._wording.mentions({it: self._held[it] for it in move.reading if it in self._held}, NOW)
        if move.kind is MoveKind.WHICH:
            named = (self._wording.phrase("slot_named", label=self._label(it)) for it in move.reading)
            return say("what_to_change", labels=self._wording.either(named))
        if move.asking:
            opening = say("ask_again") if move.kind is MoveKind.REASK else read and say("noted", values=read)
            return f"{opening} {self._request(move, self._spec.slots[move.asking])}".strip()
        if isinstance(move.part, Confirm):
            return self._render(move.part.text)
        if move.kind is MoveKind.GO_AHEAD:
            return say("go_ahead" if read else "go_ahead_bare", values=read)
        return say("confirm", values=read)

    def _request(self, move: Move, slot: Slot) -> str:
        assert isinstance(move.part, Frame)
        self._held.pop(slot.name, None)
        if self._found_nothing:
            self._wanted[slot.name], self._found_nothing = self._another(slot.name), False
        question = self._render(slot.asks[0]) if slot.asks else self._prompts.default_question(slot)
        if slot.type.table:
            return self._offer(slot, slot.type.table, question)
        others = [self._spec.slots[it] for it in move.part.slots if it != slot.name and it not in self._held]
        return self._prompts.styled(question, move.style, slot, others, NOW)

    def _offer(self, slot: Slot, table: str, question: str) -> str:
        rows = self._spec.tables[table].rows or ({},)
        by = [name for query in queries(self._task).values() if query.table == table for name in query.by]
        found = rows_matching(rows, {it: self._held[it] for it in by if it in self._held}) or list(rows[:2])
        shown = found[: c.PAGE_SIZE]
        self._choices[slot.name] = shown if len(shown) > 1 else list(rows)
        if self._wanted[slot.name] not in shown:
            self._wanted[slot.name] = shown[0]
        listing = self._prompts.listing(slot, shown, 0, len(shown), NOW).strip().replace("\n", "\n     ")
        return (
            f"{listing}\n     {question}"
            if len(shown) > 1
            else f"{listing} {self._wording.sentence('take_it')}"
        )

    def _render(self, template: Template) -> str:
        results: dict[str, dict[str, str]] = {}
        for piece in template.pieces:
            if isinstance(piece, HookResult):
                results.setdefault(piece.function, {})[piece.key] = f"<{piece.key}>"
        return self._wording.render(template, self._held, results, NOW)
