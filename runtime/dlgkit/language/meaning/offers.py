"""What a line says about the rows of a query: which one it picks, or what it asks about them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from dlgkit.language.finders import rows as finder
from dlgkit.language.finders.rows import Pick
from dlgkit.language.finders.times import TimeFinder
from dlgkit.language.line import Line
from dlgkit.language.meaning.findings import Findings
from dlgkit.language.mentions import Mention, Scene
from dlgkit.language.stance import negation_before
from dlgkit.language.tokens import words_of
from dlgkit.language.understanding import RowQuestion
from dlgkit_dsl.model.expressions import SlotValue
from dlgkit_dsl.model.spec import Slot
from dlgkit_dsl.model.types import ListType, Row, RowType

_NOT_ASKING = ("changes", "objections", "any", "any_of", "more")


class RowTalk(NamedTuple):
    slot: str
    pick: Pick | None
    question: RowQuestion | None
    beaten: Sequence[Mention]
    """Mentions whose words went to the row."""


def row_talk(scene: Scene, mentions: Sequence[Mention], clock: TimeFinder) -> RowTalk | None:
    situation = scene.situation
    for slot in scene.slots_of(RowType):
        shown, chosen = situation.offered.get(slot.name, ()), scene.known.get(slot.name)
        if not (shown or isinstance(chosen, dict)):
            continue
        everything = situation.found.get(slot.name, ())
        pick = (
            _among_shown(scene, slot, shown, everything, clock)
            if shown
            else _by_name(scene, slot, everything)
        )
        question = _question(scene, list(chosen if isinstance(chosen, dict) else shown[0]), pick)
        beaten = finder.overlapping(mentions, pick) if pick else []
        if question:
            asking = [each for each in mentions if scene.line.is_question(each.start)]
            # "The first, please. What's its address?" both picks and asks.
            chooses = pick and _stands_apart(scene.line, min(pick.positions))
            return RowTalk(slot.name, pick if chooses else None, question, [*beaten, *asking])
        # "Italian", with several such rows, narrows the search.
        narrows = pick and len(pick.rows) > 1 and any(_is_listed(scene, each) for each in beaten)
        if pick and not narrows and pick.positions.isdisjoint(scene.line.inquiries):
            return RowTalk(slot.name, pick, None, beaten)
    return None


def take_row(scene: Scene, found: Findings, talk: RowTalk) -> None:
    if pick := talk.pick:
        scene.taken |= pick.positions
        if len(pick.rows) == 1:
            found.fill(talk.slot, pick.rows[0], pick.confidence)
        elif pick.rows:
            text = scene.line.source(min(pick.positions), max(pick.positions) + 1)
            found.ask(text, [(talk.slot, row) for row in pick.rows])


def _stands_apart(line: Line, position: int) -> bool:
    return len(line.sentences[position]) < len(line) and not line.is_question(position)


def _is_listed(scene: Scene, mention: Mention) -> bool:
    return any(isinstance(scene.slots[slot].type, ListType) for slot in mention.options)


def _label(slot: Slot, row: Row) -> str:
    if slot.row_label is None:
        return str(next(iter(row.values()), ""))
    pieces = slot.row_label.pieces
    return "".join(
        str(row.get(each.column or "", "") if isinstance(each, SlotValue) else each) for each in pieces
    )


def _whole_label(scene: Scene, slot: Slot, rows: Sequence[Row]) -> Pick | None:
    pieces = slot.row_label.pieces if slot.row_label else ()
    columns = [each.column for each in pieces if isinstance(each, SlotValue) and each.column]
    if rows and (first := next(iter(columns if pieces else rows[0]), None)):
        said = "".join(scene.line.typed)  # a quick sieve, since labels are slow to write and read
        rows = [row for row in rows if _squeezed(str(row.get(first, ""))) in said]
    pick = finder.by_label(scene.line, rows, [_label(slot, row) for row in rows])
    return pick if pick and not negation_before(scene, min(pick.positions)) else None


@lru_cache(maxsize=100_000)
def _squeezed(cell: str) -> str:
    return "".join(words_of(cell))


def _among_shown(
    scene: Scene, slot: Slot, shown: Sequence[Row], everything: Sequence[Row], clock: TimeFinder
) -> Pick | None:
    if labelled := _whole_label(scene, slot, shown):
        return labelled
    times = {
        span: each for span, each in clock.readings(scene).items() if not negation_before(scene, span.start)
    }
    place = finder.by_place(scene, shown, {at for span in times if len(span) > 1 for at in span})
    if place and place.rows:
        return place
    return (
        _by_name(scene, slot, everything)
        or finder.by_extreme(scene, everything or shown)
        or finder.by_cells(scene, shown, times)
        or finder.by_time(everything, times)
        or finder.by_pointing(scene, shown)
        or place
    )


def _by_name(scene: Scene, slot: Slot, rows: Sequence[Row]) -> Pick | None:
    """A row that is not on show is picked by its whole label, and only by a line with unknown words."""
    pick = _whole_label(scene, slot, rows) if scene.unexplained(range(len(scene.line))) else None
    cued = pick and any(scene.mention_at[at].cued for at in pick.positions & scene.mention_at.keys())
    return None if cued else pick


def _question(scene: Scene, columns: Sequence[str], pick: Pick | None) -> RowQuestion | None:
    line, picking = scene.line, pick.positions if pick else frozenset()
    named = finder.columns_named(line, columns)
    asked = tuple(column for column, at in named.items() if at not in picking and _is_asked_about(scene, at))
    if asked or line.has("row_details", range(len(line))) or picking & line.inquiries:
        return RowQuestion(asked, pick.rows[0] if pick and len(pick.rows) == 1 else None)
    return None


def _is_asked_about(scene: Scene, position: int) -> bool:
    """A column's name asks for its cell, unless it comes with a value or a wish to change it."""
    if position in scene.line.inquiries:
        return True
    near = [at for side in scene.line.beside(position, position + 1) for at in side]
    if any(at in scene.mention_at or scene.does(at, *_NOT_ASKING) for at in (position, *near)):
        return False
    names_slot = position in scene.hits_from and (scene.situation.changing or bool(scene.acts("no")))
    return not names_slot and (scene.line.is_question(position) or not scene.unexplained(near))
