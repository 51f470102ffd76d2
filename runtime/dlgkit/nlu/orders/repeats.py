"""Items that are only said again: "that's right, two ferns" orders no more of them.

A repeat gives an item as it is held, with no word beside it that could ask for anything. Whatever falls
short of that is ordered, so the user hears of it and no go-ahead stands.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from dlgkit.nlu.orders.mentions import Mention, identifies
from dlgkit.nlu.orders.menu import Menu
from dlgkit.nlu.orders.terms import CONTENT, Role, Term
from dlgkit.nlu.understanding import Draft
from dlgkit.nlu.utterance import Utterance
from dlgkit.nlu.word_list import WordList
from dlgkit.nlu.words import words_of
from dlgkit_dsl.model.spec import Language
from dlgkit_dsl.model.types import Row

_COUNTING = (Role.NUMBER, Role.ARTICLE, Role.TIMES)
_DEGREES = (Role.CUE, Role.DEGREE)


class Repeat(NamedTuple):
    places: tuple[int, ...]
    """Those of the items that the line opens with."""
    rest: Sequence[Mention]


class RepeatReader:
    def __init__(self, language: Language, menu: Menu) -> None:
        self._menu = menu
        self._restating = WordList(language, "order_restating")
        self._courtesies = WordList(language, "order_courtesies")

    def read(
        self,
        utterance: Utterance,
        terms: Sequence[Term],
        mentions: Sequence[Mention],
        new_items: Callable[[Mention], list[Row]],
        draft: Draft,
        proposed: str,
    ) -> Repeat:
        """`proposed` is the go-ahead that the line answers, if any."""
        if not draft.items or draft.focus is not None:
            return Repeat((), mentions)
        restating = self._restates(utterance, terms)
        idle = self._restating.positions(utterance.words) | self._courtesies.positions(utterance.words)
        places: list[int] = []
        rest = [it for it in mentions if it.says_something or it.removes]
        while rest and _only_names(rest[0], is_first=not places):
            own = [term for term in terms if rest[0].start <= term.start < rest[0].end]
            same = _places_of(new_items(rest[0]), draft, places, in_part=restating)
            if not same or self._asks_for_extra(own):
                break
            places += same
            idle |= _describing(own, with_fillers=not proposed)
            del rest[0]

        others = (at for at in range(rest[0].start if rest else len(utterance)) if at not in idle)
        read_out = set(words_of(proposed))
        if not places or not all(utterance.typed[at] in read_out or _is_idle(utterance, at) for at in others):
            return Repeat((), mentions)

        # At "anything else?", "yes, a fern" and "a fern?" may well order another.
        is_whole, asks = len(places) == len(draft.items), "?" in utterance.text
        agrees = not utterance.act_roles.isdisjoint(("yes", "approvals"))
        checks = ((agrees or asks) and (is_whole or proposed)) or (asks and any(it.count for it in mentions))
        is_meant_so = restating or checks or (is_whole and len(places) > 1)
        return Repeat(tuple(places), rest) if is_meant_so else Repeat((), mentions)

    def _restates(self, utterance: Utterance, terms: Sequence[Term]) -> bool:
        """ "That's a fern" and "a fern, isn't it" do, unlike "that's great, a fern please"."""
        first = next((term.start for term in terms if term.role in (*_COUNTING, *CONTENT)), 0)
        return any(span.stop >= first for span in self._restating.spans(utterance.words))

    def _asks_for_extra(self, terms: Sequence[Term]) -> bool:
        """ "An extra fern" is one more, whereas "with extra ribbon" describes an item."""
        return any(
            before.role in _DEGREES and (term.role is not Role.VALUE or self._menu.is_a_noun(term.options))
            for before, term in pairwise(terms)
        )


def _only_names(mention: Mention, *, is_first: bool) -> bool:
    """Unlike "and a fern", "a fern too" and "a second fern"."""
    if mention.verb or mention.removes or mention.strangers or (is_first and Role.AND in mention.lead):
        return False
    is_named = Role.HEAD in mention.marks or any(identifies(kind, mention.parts) for kind in mention.kinds)
    is_counted = mention.is_counted or not mention.is_plural
    return is_named and is_counted and mention.marks <= {*_COUNTING, Role.HEAD}


def _places_of(items: Sequence[Row], draft: Draft, taken: Sequence[int], *, in_part: bool) -> list[int]:
    """Where the order has all these items, which are alike. `in_part` lets values be left unsaid."""

    def is_same(held: Row) -> bool:
        said = {name: value for name, value in items[0].items() if value or not in_part}
        return all(_unordered(value) == _unordered(held.get(name)) for name, value in said.items())

    same = [at for at, held in enumerate(draft.items) if items and at not in taken and is_same(held)]
    return same[: len(items)] if len(same) >= len(items) else []


def _unordered(value: object) -> object:
    return set(value) if isinstance(value, list) else value


def _describing(terms: Sequence[Term], *, with_fillers: bool) -> set[int]:
    """The positions of a mention's count and values, and of what lies between them."""
    first = next(index for index, term in enumerate(terms) if term.role in (*_COUNTING, *CONTENT))
    unread = (Role.STRANGER,) if with_fillers else (Role.STRANGER, Role.FILLER)
    own = (term for term in terms[first:] if term.role not in unread)
    return {at for term in own for at in range(term.start, term.end)}


def _is_idle(utterance: Utterance, position: int) -> bool:
    act = utterance.act_at.get(position)
    is_an_answer = act is not None and act.among("yes", "approvals", "thanks", "no")
    return is_an_answer or utterance.starts("and", position)
