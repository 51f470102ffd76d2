"""The acts of taking an order, and their words."""

import datetime as dt
from collections.abc import Sequence
from typing import Literal

from attrs import Factory, frozen

from dlgkit.nlg import acts
from dlgkit.nlg.render import Renderer, answers, joined, realise
from dlgkit.nlu.understanding import Edit
from dlgkit.records import record
from dlgkit_dsl.model.types import Row

record(Edit)


@record
@frozen
class Ordered(acts.Statement):
    """What a turn did to an order. The user hears each item as it now stands, and so can put it right."""

    slot: str
    added: list[Row] = Factory(list)
    changed: list[Row] = Factory(list)
    removed: list[Row] = Factory(list)


@record
@frozen
class Recap(acts.Statement):
    slot: str
    items: list[Row]


@record
@frozen
class NotFound(acts.Statement):
    """The user's own words, for something that is not on the menu or not in the order."""

    where: Literal["menu", "order"]
    words: list[str]


@record
@frozen
class OnTheMenu(acts.Statement):
    """The values of one of the order's slots, or its kinds of item."""

    slot: str
    part: str | None = None


@record
@frozen(kw_only=True)
class AskMore(acts.Ask):
    """For more items, where there are some already."""

    phrase: Literal["order_more", "order_what_else", "order_what_change"] = "order_more"


@record
@frozen(kw_only=True)
class AskPart(acts.Ask):
    """For a slot of one item. The item's name tells the user what has been taken so far."""

    slot: str
    item: Row


@record
@frozen(kw_only=True)
class CheckItem(acts.ReadBack):
    slot: str
    item: Row


@record
@frozen(kw_only=True)
class WhichItem(acts.Pick):
    """The options are the items that the first of these edits could be for."""

    kind = acts.Asks.MEANING

    slot: str
    edits: list[Edit]


@realise.register
def _ordered(act: Ordered, nlg: Renderer, now: dt.datetime) -> str:
    namer = nlg.wording.items(act.slot)
    news = {
        "order_removed": nlg.wording.display.join([namer.definite(item, now) for item in act.removed]),
        "order_changed": namer.listing(act.changed, now),
        "order_added": namer.listing(act.added, now),
    }
    return joined(nlg.wording.sentence(phrase, items=items) for phrase, items in news.items() if items)


@realise.register
def _recap(act: Recap, nlg: Renderer, now: dt.datetime) -> str:
    if not act.items:
        return nlg.wording.sentence("order_empty")
    return nlg.wording.sentence("order_so_far", items=nlg.wording.items(act.slot).listing(act.items, now))


@realise.register
def _not_found(act: NotFound, nlg: Renderer, now: dt.datetime) -> str:
    words = nlg.wording.either(map(nlg.wording.quoted, act.words))
    return nlg.wording.sentence("order_unknown" if act.where == "menu" else "order_absent", words=words)


@realise.register
def _on_the_menu(act: OnTheMenu, nlg: Renderer, now: dt.datetime) -> str:
    namer = nlg.wording.items(act.slot)
    if act.part:
        names = nlg.prompts.choices(nlg.spec.slots[act.part])
    else:
        names = tuple(namer.plural(kind.replace("_", " ")) for kind in namer.menu.kinds)
    return nlg.prompts.on_offer(names)


@realise.register
def _ask_more(act: AskMore, nlg: Renderer, now: dt.datetime) -> str:
    is_lost = act.hint and act.phrase == "order_more"
    return joined(map(nlg.wording.sentence, [act.phrase, "order_hint_enough"] if is_lost else [act.phrase]))


@answers.register
def _enough(question: AskMore, nlg: Renderer, now: dt.datetime) -> Sequence[str]:
    return [nlg.wording.phrase("order_that_is_all")]


@realise.register
def _ask_part(act: AskPart, nlg: Renderer, now: dt.datetime) -> str:
    question = realise.dispatch(acts.Ask)(act, nlg, now)
    if question[1:2].islower():  # "I" and acronyms keep their capitals.
        question = question[0].lower() + question[1:]
    item = nlg.wording.items(act.slot).definite(act.item, now)
    return nlg.wording.sentence("order_ask_part", item=item, question=question)


@realise.register
def _check_item(act: CheckItem, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.wording.sentence("confirm", values=nlg.wording.items(act.slot).counted(act.item, now))


@realise.register
def _which_item(act: WhichItem, nlg: Renderer, now: dt.datetime) -> str:
    return nlg.wording.sentence("order_which", items=nlg.wording.either(answers(act, nlg, now)))


@answers.register
def _items(question: WhichItem, nlg: Renderer, now: dt.datetime) -> Sequence[str]:
    return [nlg.wording.items(question.slot).definite(item, now) for item in question.options]
