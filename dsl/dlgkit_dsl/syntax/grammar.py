"""The grammar as LALR tables, and the automaton that runs them.

Lark builds the tables from `grammars/*.lark`, and they are then kept as JSON in the user's cache folder.
So a usual start pays for neither the building nor the import of Lark, and unpickles nothing.

`Automaton` is a plain shift-reduce parser that builds the trees that Lark would. Its stacks move together:
`_values` and `_firsts` hold one entry for each symbol, and `_states` one more, for the start.

No word is reserved. A name that spells a keyword is taken as that keyword only where the grammar has a
place for it. Where it has a place for both, the two words that follow decide.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from dlgkit_dsl import limits
from dlgkit_dsl.files import GRAMMARS, cached
from dlgkit_dsl.syntax.trees import Tree, Word

END = "$END"


class Grammar(NamedTuple):
    states: list[dict[str, int]]
    """By symbol, the state to shift to, or `~i` to reduce by rule `i`."""
    rules: list[tuple[str, int, str, bool, list[int | None]]]
    """The symbol made and of how many; the node's name (none, to splice its children into the parent);
    whether a lone child stands for the node; and which symbols become children, None for an absent one."""
    start: int
    accept: int
    patterns: dict[str, str]
    """Terminal to regular expression, in order of priority."""
    literals: dict[str, str]
    """Keyword or mark to terminal."""


def grammar_text() -> str:
    return "\n".join((GRAMMARS / name).read_text(encoding="utf-8") for name in ("dlg.lark", "domain.lark"))


@cache
def load_grammar() -> Grammar:
    text = grammar_text()
    return Grammar(*cached("grammar-2", text, lambda: _build(text)))


def _build(text: str) -> Grammar:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(text, parser="lalr", lexer="basic")
    table = lark.parse_interactive().parser_state.parse_conf.parse_table
    index = {rule: i for i, rule in enumerate(lark.rules)}
    states = [
        {symbol: to if action is Shift else ~index[to] for symbol, (action, to) in row.items()}
        for _, row in sorted(table.states.items())
    ]
    terminals = sorted(lark.terminals, key=lambda terminal: -terminal.priority)
    return Grammar(
        states,
        [_shape(rule) for rule in lark.rules],
        table.start_states["start"],
        table.end_states["start"],
        {terminal.name: terminal.pattern.value for terminal in terminals if terminal.pattern.type == "re"},
        {terminal.pattern.value: terminal.name for terminal in terminals if terminal.pattern.type == "str"},
    )


def _shape(rule: Any) -> tuple[str, int, str, bool, list[int | None]]:
    symbols = iter(enumerate(rule.expansion))
    children: list[int | None] = []
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if absent:
            children.append(None)
            continue
        position, symbol = next(symbols)
        if rule.options.keep_all_tokens or not (symbol.is_term and symbol.filter_out):
            children.append(position)
    origin = str(rule.origin.name)
    spliced = origin.startswith("_")
    name = "" if spliced else str(rule.alias or rule.options.template_source or origin)
    collapses = rule.options.expand1 and not rule.alias
    return origin, len(rule.expansion), name, collapses, children


_DEEPEST = 4 * limits.NESTING
"""Symbols on the stack. A level of nesting takes from one to four."""


class Automaton:
    def __init__(self) -> None:
        self._grammar = load_grammar()
        self._states = [self._grammar.start]
        self._values: list[Any] = []
        self._firsts: list[Word] = []

    @property
    def tree(self) -> Tree:
        tree: Tree = self._values[-1]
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
        if keyword not in row:
            return "NAME"
        if "NAME" not in row:
            return keyword
        readings = [(keyword, "NAME")]
        readings += [(literals.get(after, after.type), after.type) for after in following]
        for reach in range(len(readings), 0, -1):
            for terminals in product(*readings[:reach]):
                if self._would_take(*terminals):
                    return terminals[0]
        return "NAME"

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
            values[base:] = [Tree(name, children, first, last) if name else children]
        firsts[base:] = [first]
        states[base + 1 :] = [self._grammar.states[states[base]][symbol]]
