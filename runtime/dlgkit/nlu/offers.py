"""What a line says about the rows of a query: which one it picks, or what it asks about them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dlgkit.nlu.negation import negation_before
from dlgkit.nlu.parse_state import Entity, ParseState
from dlgkit.nlu.slot_values import Findings
from dlgkit.nlu.tokens import words_of
from dlgkit.nlu.understanding import RowQuestion
from dlgkit.nlu.utterance import Utterance
from dlgkit.slot_types import rows as finder
from dlgkit.slot_types.rows import Pick
from dlgkit.slot_types.times import TimeExtractor
from dlgkit_dsl.model.expressions import SlotValue
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import ListType, Row, RowType

_NOT_ASKING = ("changes", "objections", "any", "any_of", "more")


class RowTalk(NamedTuple):
    slot: str
    pick: Pick | None
    question: RowQuestion | None
    beaten: Sequence[Entity]
    """Mentions whose words went to the row."""


def row_talk(parse: ParseState, entities: Sequence[Entity], clock: TimeExtractor) -> RowTalk | None:
    context = parse.context
    for slot in parse.slots_of(RowType):
        shown, chosen = context.offered.get(slot.name, ()), parse.known.get(slot.name)
        if not (shown or isinstance(chosen, dict)):
            continue
        everything = context.found.get(slot.name, ())
        pick = (
            _among_shown(parse, slot, shown, everything, clock)
            if shown
            else _by_name(parse, slot, everything)
        )
        question = _question(parse, list(chosen if isinstance(chosen, dict) else shown[0]), pick)
        beaten = finder.overlapping(entities, pick) if pick else []
        if question:
            asking = [each for each in entities if parse.utterance.is_question(each.start)]
            # "The first, please. What's its address?" both picks and asks.
            chooses = pick and _stands_apart(parse.utterance, min(pick.positions))
            return RowTalk(slot.name, pick if chooses else None, question, [*beaten, *asking])
        # "Italian", with several such rows, narrows the search.
        narrows = pick and len(pick.rows) > 1 and any(_is_listed(parse, each) for each in beaten)
        if pick and not narrows and pick.positions.isdisjoint(parse.utterance.inquiries):
            return RowTalk(slot.name, pick, None, beaten)
    return None


def take_row(parse: ParseState, found: Findings, talk: RowTalk) -> None:
    if pick := talk.pick:
        parse.taken |= pick.positions
        if len(pick.rows) == 1:
            found.fill(talk.slot, pick.rows[0], pick.confidence)
        elif pick.rows:
            text = parse.utterance.source(min(pick.positions), max(pick.positions) + 1)
            found.ask(text, [(talk.slot, row) for row in pick.rows])


def _stands_apart(utterance: Utterance, position: int) -> bool:
    return len(utterance.sentences[position]) < len(utterance) and not utterance.is_question(position)


def _is_listed(parse: ParseState, entity: Entity) -> bool:
    return any(isinstance(parse.slots[slot].type, ListType) for slot in entity.options)


def _label(slot: Slot, row: Row) -> str:
    if slot.row_label is None:
        return str(next(iter(row.values()), ""))
    pieces = slot.row_label.pieces
    return "".join(
        str(row.get(each.column or "", "") if isinstance(each, SlotValue) else each) for each in pieces
    )


def _whole_label(parse: ParseState, slot: Slot, rows: Sequence[Row]) -> Pick | None:
    pieces = slot.row_label.pieces if slot.row_label else ()
    columns = [each.column for each in pieces if isinstance(each, SlotValue) and each.column]
    if rows and (first := next(iter(columns if pieces else rows[0]), None)):
        said = "".join(parse.utterance.typed)  # a quick sieve, since labels are slow to write and read
        rows = [row for row in rows if _squeezed(str(row.get(first, ""))) in said]
    pick = finder.by_label(parse.utterance, rows, [_label(slot, row) for row in rows])
    return pick if pick and not negation_before(parse, min(pick.positions)) else None


@lru_cache(maxsize=100_000)
def _squeezed(cell: str) -> str:
    return "".join(words_of(cell))


def _among_shown(
    parse: ParseState, slot: Slot, shown: Sequence[Row], everything: Sequence[Row], clock: TimeExtractor
) -> Pick | None:
    if labelled := _whole_label(parse, slot, shown):
        return labelled
    times = {
        span: each for span, each in clock.readings(parse).items() if not negation_before(parse, span.start)
    }
    place = finder.by_place(parse, shown, {at for span in times if len(span) > 1 for at in span})
    if place and place.rows:
        return place
    return (
        _by_name(parse, slot, everything)
        or finder.by_extreme(parse, everything or shown)
        or finder.by_cells(parse, shown, times)
        or finder.by_time(everything, times)
        or finder.by_pointing(parse, shown)
        or place
    )


def _by_name(parse: ParseState, slot: Slot, rows: Sequence[Row]) -> Pick | None:
    """A row that is not on show is picked by its whole label, and only by a line with unknown words."""
    pick = _whole_label(parse, slot, rows) if parse.unexplained(range(len(parse.utterance))) else None
    cued = pick and any(parse.mention_at[at].cued for at in pick.positions & parse.mention_at.keys())
    return None if cued else pick


def _question(parse: ParseState, columns: Sequence[str], pick: Pick | None) -> RowQuestion | None:
    utterance, picking = parse.utterance, pick.positions if pick else frozenset()
    named = finder.columns_named(utterance, columns)
    asked = tuple(column for column, at in named.items() if at not in picking and _is_asked_about(parse, at))
    if asked or utterance.has("row_details", range(len(utterance))) or picking & utterance.inquiries:
        return RowQuestion(asked, pick.rows[0] if pick and len(pick.rows) == 1 else None)
    return None


def _is_asked_about(parse: ParseState, position: int) -> bool:
    """A column's name asks for its cell, unless it comes with a value or a wish to change it."""
    if position in parse.utterance.inquiries:
        return True
    near = [at for side in parse.utterance.beside(position, position + 1) for at in side]
    if any(at in parse.mention_at or parse.does(at, *_NOT_ASKING) for at in (position, *near)):
        return False
    names_slot = position in parse.hits_from and (parse.context.changing or bool(parse.acts("no")))
    return not names_slot and (parse.utterance.is_question(position) or not parse.unexplained(near))
