"""Find out, without running it, whether a regular expression backtracks catastrophically.

A backtracking matcher tries every way in which a pattern can match a prefix of the text. So we give
each character test of the pattern a position, link each to those that can follow it (Glushkov's
construction, keeping duplicate links), and search for a text that reaches one position in very many ways.
"""

import re
from collections import Counter
from functools import lru_cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

TEXT_LENGTH = 100
MOST_WAYS = 50_000
"""Passes three overlapping repeats in a row, as in `.+@.+\\..+`, but not four, nor any nested pair."""

_BEAM = 24
_MOST_LINKS = 10_000
_SAMPLES = "".join(map(chr, range(128))) + "é٣\xa0€"

Ways = Counter[int]


class Piece(NamedTuple):
    """Part of a pattern: the ways to match nothing, and to start and end at each position."""

    empty: int
    first: Ways
    last: Ways


_NOTHING = Piece(1, Counter(), Counter())


class _TooIntricate(Exception):
    pass


@lru_cache
def backtracks_badly(regex: str) -> bool:
    parsed = _parser.parse(regex)
    if len(set(parsed.getwidth())) == 1 and not any(sign in regex for sign in "|*+?,"):
        return False  # No choices at all, which is the usual case.
    try:
        return _Positions(parsed, regex).most_ways() > MOST_WAYS
    except (_TooIntricate, RecursionError):
        return True


class _Positions:
    def __init__(self, parsed: Any, regex: str) -> None:
        self._state, self._samples = parsed.state, _SAMPLES + regex
        self._accepts: list[frozenset[str]] = []
        self._follows: list[Ways] = []
        self._tests: dict[str, frozenset[str]] = {}
        self._work = 0
        self._sequence(parsed)

    def most_ways(self) -> int:
        """Start from every position at once, and keep the most ambiguous texts of each length."""
        positions = range(len(self._accepts))
        classes = {frozenset(p for p in positions if char in self._accepts[p]) for char in set(self._samples)}
        beam, most = [Counter(positions)], 0
        for _ in range(TEXT_LENGTH):
            steps = [step for ways in beam for step in self._steps(ways, classes)]
            steps.sort(key=lambda ways: (max(ways.values()), ways.total(), sorted(ways.items())))
            before, beam = beam, list({frozenset(ways): ways for ways in steps}.values())
            beam = sorted(beam, key=lambda ways: -max(ways.values()))[:_BEAM]
            most = max([most, *(max(ways.values()) for ways in beam)])
            if most > MOST_WAYS or beam == before or most <= 1:
                break
        return most

    def _steps(self, ways: Ways, classes: set[frozenset[int]]) -> list[Ways]:
        reached: Ways = Counter()
        for position, count in ways.items():
            for following, links in self._follows[position].items():
                reached[following] += count * links
        taken = (Counter({p: n for p, n in reached.items() if p in accepting}) for accepting in classes)
        return [step for step in taken if step]

    def _sequence(self, items: Any) -> Piece:
        piece = _NOTHING
        for operation, argument in items:
            piece = self._then(piece, self._item(operation, argument))
        return piece

    def _item(self, operation: Any, argument: Any) -> Piece:
        match operation.name:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                return self._position(self._characters(operation, argument))
            case "SUBPATTERN":
                return self._sequence(argument[-1])
            case "BRANCH":
                return _either([self._sequence(branch) for branch in argument[1]])
            case "GROUPREF_EXISTS":
                return _either([self._sequence(branch or ()) for branch in argument[1:]])
            case "MAX_REPEAT" | "MIN_REPEAT":
                return self._repeat(*argument)
            case "POSSESSIVE_REPEAT" | "ATOMIC_GROUP":  # Never entered again, so it counts as one step.
                inner = self._sequence(argument[-1] if isinstance(argument, tuple) else argument)
                return self._position(frozenset().union(*(self._accepts[p] for p in inner.first)))
            case "ASSERT" | "ASSERT_NOT":
                self._sequence(argument[1])
        return _NOTHING

    def _repeat(self, least: int, most: int, body: Any) -> Piece:
        piece = rest = _NOTHING
        for _ in range(min(least, TEXT_LENGTH)):
            piece = self._then(piece, self._sequence(body))
        if most > TEXT_LENGTH // 2 + least:
            loop = self._sequence(body)
            self._then(loop, loop)
            rest = Piece(1, loop.first, loop.last)
        else:
            for _ in range(most - least):
                once = self._sequence(body)
                rest = _either([self._then(once._replace(empty=0), rest), _NOTHING])
        return self._then(piece, rest)

    def _then(self, head: Piece, tail: Piece) -> Piece:
        self._spend(1 + len(head.last) * len(tail.first))
        for position, ways in head.last.items():
            self._follows[position].update(_times(tail.first, ways))
        first, last = head.first + _times(tail.first, head.empty), tail.last + _times(head.last, tail.empty)
        return Piece(head.empty * tail.empty, first, last)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_LINKS:
            raise _TooIntricate

    def _position(self, characters: frozenset[str]) -> Piece:
        self._accepts.append(characters)
        self._follows.append(Counter())
        here = Counter([len(self._accepts) - 1])
        return Piece(0, here, here)

    def _characters(self, operation: Any, argument: Any) -> frozenset[str]:
        key = repr((operation, argument))
        if key not in self._tests:
            test: re.Pattern[str] = _compiler.compile(
                _parser.SubPattern(self._state, [(operation, argument)])
            )
            self._tests[key] = frozenset(filter(test.match, self._samples))
        return self._tests[key]


def _either(pieces: list[Piece]) -> Piece:
    empties, firsts, lasts = zip(*pieces, strict=True)
    return Piece(sum(empties), sum(firsts, Counter()), sum(lasts, Counter()))


def _times(ways: Ways, factor: int) -> Ways:
    return Counter({position: count * factor for position, count in ways.items()} if factor else ())
