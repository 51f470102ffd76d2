"""A story in words, for `dlg eval --show` and the verifier's counter-examples.

The engine knows no values, so likely ones are made up, and no hook is run. The bot's moves become the acts
that a conversation uses, and the NLG words them. Only the user's side and the asides are worded here.
"""

import datetime as dt
import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, get_args

from dlgkit.analysis.samples import Subject, values_of
from dlgkit.analysis.stories import Event, Reply, Simulated, Story
from dlgkit.conversation.questions import values_for
from dlgkit.conversation.secrets import MASK
from dlgkit.engine import codes as c
from dlgkit.hierarchy.compiler import CompiledTask, queries
from dlgkit.hierarchy.moves import Move, MoveKind
from dlgkit.nlg import acts
from dlgkit.nlg.orders import AskMore, Ordered
from dlgkit.nlg.render import Renderer
from dlgkit_dsl.model import types as t
from dlgkit_dsl.model.expressions import STATUSES, HookResult, Template
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.subtasks import Call, Confirm, Frame, Look, Say
from dlgkit_dsl.values import holds, rows_matching

NOW = dt.datetime.combine(t.SOME_DAY, dt.time())
TRIES = 50
MARGIN = " " * len("bot: ")
CIRCUMSTANCES = {
    "fails": "{subject} fails",
    "refuses": "{subject} refuses the value of {value}",
    "given": "{subject} is {value}",
    "kept": "another task leaves {subject} as {value}",
    "supposed": "suppose that {subject} is {value}",
}
REMARKS = {"skips": "(skips the {label})", "takes_back": "(the {label} is wrong)"}


class Narrator:
    """Tells one story."""

    def __init__(self, task: CompiledTask, wishes: Mapping[Subject, Any], seed: int = 0) -> None:
        self._task, self._spec = task, task.outline.spec
        self._nlg = Renderer(self._spec)
        self._draw = random.Random(seed)
        self._choices = {name: self._likely_values(self._spec.slots[name]) for name in task.slots}
        fixed = {name: value for name, value in wishes.items() if isinstance(name, str)}
        goals = [self._goal() | fixed for _ in range(TRIES)]
        self._wanted = max(goals, key=self._checks_passed)
        self._held: dict[str, t.Value] = dict(task.defaults)
        self._asking: str | None = None
        self._found_nothing = False
        self._items_told = 0
        self._finishing: tuple[str, t.Row] | None = None
        """For an item's task, the order's slot and the item."""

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
        goal = {}
        for name, choices in self._choices.items():
            drawn, placeholder = self._draw.choice(choices), f"<{self._label(name)}>"
            goal[name] = placeholder if choices[0] == placeholder else drawn
        for query in queries(self._task).values():
            row = self._draw.choice(self._spec.tables[query.table].rows or [{}])
            goal |= {name: row[name] for name in query.by if row.get(name) in self._choices[name]}
        return goal

    def _checks_passed(self, goal: Mapping[str, Any]) -> int:
        return sum(holds(check.condition, goal) for check in self._spec.checks)

    def _label(self, slot: str) -> str:
        return self._spec.slots[slot].label

    def _another(self, slot: str) -> Any:
        others = [value for value in self._choices[slot] if value != self._wanted[slot]]
        return self._draw.choice(others or self._choices[slot])

    def _reply(self, event: Event) -> str:
        if event.kind == "says":
            return self._value(event)
        if event.kind in REMARKS:
            self._held.pop(event.subject, None)
            return REMARKS[event.kind].format(label=self._label(event.subject))
        if event.kind == "yes" and self._finishing and self._asking is None:
            return "(lets it stand)"
        yes, no = self._nlg.prompts.yes_or_no
        return {"yes": yes, "no": no, "withdraws": "(nothing was wrong)"}.get(event.kind, "(not understood)")

    def _value(self, event: Event) -> str:
        name, slot = event.subject, self._spec.slots[event.subject]
        if event.value is not None:
            self._wanted[name] = event.value
        meant = self._wanted[name]
        self._held[name] = heard = self._another(name) if event.misheard else meant
        if slot.secret:
            return MASK
        wording, remarks = self._nlg.wording, []
        if event.misheard:
            remarks.append(f"heard as {wording.show(slot, heard, NOW)}")
        if event.status != c.HIGH:
            remarks.append(STATUSES[event.status])
        words = wording.show(slot, meant, NOW) if name == self._asking else wording.mention(slot, meant, NOW)
        return f"{words} [{', '.join(remarks)}]" if remarks else words

    def _happening(self, step: Move | Event) -> str:
        if isinstance(step, Move):
            return self._move(step)
        if step.kind == "finds":
            self._found_nothing = step.value == 0
            amount = "no" if step.value == 0 else "a few" if step.value <= c.PAGE_SIZE else "many"
            return f"{MARGIN}({step.subject} has {amount} rows for that)"
        if step.kind == "orders":
            return "\n".join(self._item(step.subject, step.value))
        if step.kind == "sets":
            self._value(step)
            return f"{MARGIN}({step.subject} is set)"
        if step.kind == "returns":
            return f"{MARGIN}({step.subject} returns {step.value})" if step.value else ""
        return f"{MARGIN}({CIRCUMSTANCES[step.kind].format(subject=step.subject, value=step.value)})"

    def _item(self, order: str, simulated: Simulated) -> Iterator[str]:
        """An item's own dialogue, in which the go-ahead is the bot's saying it back and asking for more."""
        narrator = Narrator(simulated.task, simulated.wishes, self._draw.getrandbits(32))
        items, self._items_told = self._wanted[order], self._items_told + 1
        item = items[self._items_told - 1]
        narrator._finishing = order, item
        narrator._held = dict(narrator._wanted)  # The user named it with some of its values.
        yield f"{MARGIN}(finishing the {item[t.OrderType.KIND]})"
        yield from narrator.tell(simulated.story)
        self._held[order] = items

    def _move(self, move: Move) -> str:
        self._asking = move.asking
        if isinstance(move.part, Say):
            return self._spoken([self._prompt(move.part.text)], acts.NO_QUESTION)
        if move.kind is MoveKind.CALL and isinstance(move.part, Call):
            return f"{MARGIN}(calls {move.part.function})"
        if isinstance(move.part, Look):
            return f"{MARGIN}(looks up {move.part.function})"
        if move.kind is MoveKind.HAND_OVER:
            return f"{MARGIN}(hands over)"
        if move.kind in (MoveKind.QUERY, MoveKind.SET, MoveKind.FINISH, MoveKind.STOP, MoveKind.SUGGEST):
            return ""
        if move.kind is MoveKind.GO_AHEAD and self._finishing:
            order, item = self._finishing
            item |= {name: it for name, it in self._held.items() if not self._spec.slots[name].default}
            return self._spoken([Ordered(order, added=[item])], AskMore(asking=order))
        apologies = [acts.Apology("ask_again")] if move.kind is MoveKind.REASK else []
        styles_compete = move.asking and isinstance(move.part, Frame) and len(move.part.styles) > 1
        action = f"{move.kind.value}, {move.style}" if styles_compete else move.kind.value
        return f"{self._spoken(apologies, self._question(move))}  [{action}]"

    def _spoken(self, statements: Sequence[acts.Statement], question: acts.Question) -> str:
        return "bot: " + self._nlg.render(statements, question, NOW).replace("\n", f"\n{MARGIN}")

    def _question(self, move: Move) -> acts.Question:
        reading = values_for(move.reading, self._held)
        if move.kind is MoveKind.WHICH:
            return acts.AskChange(options=list(move.reading))
        if move.asking:
            return self._ask(move, self._spec.slots[move.asking], reading)
        if move.kind is MoveKind.GO_AHEAD:
            prompt = self._prompt(move.part.text) if isinstance(move.part, Confirm) else None
            return acts.GoAhead(reading=reading, prompt=prompt)
        return acts.ReadBack(reading=reading)

    def _ask(self, move: Move, slot: Slot, reading: dict[str, t.Value]) -> acts.Question:
        assert isinstance(move.part, Frame)
        self._held.pop(slot.name, None)
        if self._found_nothing:  # the user must try something else
            self._wanted[slot.name], self._found_nothing = self._another(slot.name), False
        prompt = self._prompt(slot.asks[0]) if slot.asks else None
        if slot.type.table:
            return acts.Offer(asking=slot.name, prompt=prompt, options=self._page(slot, slot.type.table))
        empty = [name for name in move.part.slots if name not in self._held]
        decision = acts.PolicyDecision(move.kind.value, move.style, move.subtask, empty)
        return acts.Ask(
            asking=slot.name, prompt=prompt, decision=decision, reading=reading, echo=bool(reading)
        )

    def _page(self, slot: Slot, table: str) -> list[t.Row]:
        """The rows to offer, one of which the user is made to want."""
        rows = self._spec.tables[table].rows or ({},)
        by = [name for query in queries(self._task).values() if query.table == table for name in query.by]
        # The story may have found rows that the made-up values do not.
        found = rows_matching(rows, values_for(by, self._held)) or list(rows[:2])
        page = found[: c.PAGE_SIZE]
        self._choices[slot.name] = page if len(page) > 1 else list(rows)
        if self._wanted[slot.name] not in page:
            self._wanted[slot.name] = page[0]
        return page

    def _prompt(self, template: Template) -> acts.Prompt:
        results: dict[str, dict[str, str]] = {}
        for piece in template.pieces:
            if isinstance(piece, HookResult):
                results.setdefault(piece.function, {})[piece.key] = f"<{piece.key}>"
        return acts.Prompt.of(template, self._held, results)
