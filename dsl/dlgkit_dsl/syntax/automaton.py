"""Run the LALR tables over a declaration's words."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from dlgkit_dsl import limits
from dlgkit_dsl.syntax.grammar import END, load_grammar
from dlgkit_dsl.syntax.trees import Node, Word

_DEEPEST = 4 * limits.NESTING
"""Symbols on the stack. A level of nesting takes from one to four."""


class Automaton:
    def __init__(self) -> None:
        self._grammar = load_grammar()
        self._states = [self._grammar.start]
        self._values: list[Any] = []
        self._firsts: list[Word] = []

    @property
    def tree(self) -> Node:
        tree: Node = self._values[-1]
        return tree

    @property
    def too_deep(self) -> bool:
        return len(self._states) > _DEEPEST

    def run(self, words: Sequence[Word]) -> int:
        """Take words until one does not fit, and tell how many did. A name that is a keyword is retyped."""
        table, literals = self._grammar.states, self._grammar.literals
        states, values, firsts = self._states, self._values, self._firsts
        for position, word in enumerate(words):
            if word.type == "NAME" and word in literals:
                word.type = self._reading(word, words[position + 1 : position + 3])
            kind = word.type
            while (action := table[states[-1]].get(kind)) is not None and action < 0:
                self._reduce(~action, words[position - 1])
                if kind == END and states[-1] == self._grammar.accept:
                    return len(words)
            if action is None or len(states) > _DEEPEST:
                return position
            states.append(action)
            values.append(word)
            firsts.append(word)
        return len(words)

    def expected(self) -> list[str]:
        """The terminals that could come next."""
        row = self._grammar.states[self._states[-1]]
        return [kind for kind in row if kind.isupper() and self._would_take(kind)]

    def _reading(self, word: Word, following: Sequence[Word]) -> str:
        """The keyword's terminal, unless a name goes further with the words that follow."""
        literals = self._grammar.literals
        keyword, row = literals[word], self._grammar.states[self._states[-1]]
        if keyword not in row or "NAME" not in row:
            return keyword if keyword in row else "NAME"
        readings = [
            (keyword, "NAME"),
            *((literals.get(after, after.type), after.type) for after in following),
        ]
        ways = (way for reach in range(len(readings), 0, -1) for way in product(*readings[:reach]))
        return next((way[0] for way in ways if self._would_take(*way)), "NAME")

    def _would_take(self, *kinds: str) -> bool:
        table, states = self._grammar.states, self._states.copy()
        for kind in kinds:
            while (action := table[states[-1]].get(kind)) is not None and action < 0:
                symbol, size, *_ = self._grammar.rules[~action]
                del states[len(states) - size :]
                states.append(table[states[-1]][symbol])
                if states[-1] == self._grammar.accept:
                    return kind == END
            if action is None:
                return False
            states.append(action)
        return True

    def _reduce(self, rule: int, last: Word) -> None:
        symbol, size, name, collapses, kept = self._grammar.rules[rule]
        values, firsts, states = self._values, self._firsts, self._states
        base = len(values) - size
        children: list[Any] = []
        for position in kept:
            child = None if position is None else values[base + position]
            if type(child) is not list:
                children.append(child)
            elif children:
                children += child
            else:
                children = child  # Not copied, which keeps a long list linear.
        first = firsts[base] if size else last
        if collapses and len(children) == 1:
            values[base:] = children
        else:
            values[base:] = [Node(name, children, first, last) if name else children]
        firsts[base:] = [first]
        states[base + 1 :] = [self._grammar.states[states[base]][symbol]]
