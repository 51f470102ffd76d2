import random
import re

import lark
import pytest

from dlgkit.cli.arguments import bundled_examples
from dlgkit_dsl import SpecError
from dlgkit_dsl.diagnostics import Problems
from dlgkit_dsl.files import GRAMMARS
from dlgkit_dsl.syntax.formatting import format_text
from dlgkit_dsl.syntax.grammar import grammar_text, load_grammar
from dlgkit_dsl.syntax.incremental import IncrementalParser
from dlgkit_dsl.syntax.parser import flatten, parse, parse_lines
from dlgkit_dsl.syntax.scanner import scan
from dlgkit_dsl.syntax.trees import Tree

SHIPPED = [*bundled_examples().values(), *sorted(GRAMMARS.rglob("*.dlg"))]


def plain(tree):
    return (tree.data, [*map(plain, tree.children)]) if isinstance(tree, Tree | lark.Tree) else tree


def test_the_trees_are_those_that_lark_itself_builds():
    reference = lark.Lark(grammar_text(), parser="lalr", lexer="basic")
    for path in SHIPPED:
        lines = scan(path.read_text(encoding="utf-8"), str(path), Problems())
        for line, tree in zip(lines, parse_lines(lines, Problems()), strict=True):
            parser = reference.parse_interactive()
            for word in flatten(line):
                parser.feed_token(lark.Token(word.type, word))
            assert plain(tree) == plain(parser.feed_eof())


@pytest.mark.parametrize(
    "damage", [lambda text: text[:5000], lambda _: "[]", lambda text: text.replace("slot", "slit")]
)
def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    load_grammar.__wrapped__()
    (cached,) = tmp_path.rglob("*.json")
    cached.write_text(damage(cached.read_text()))
    assert "slot" in load_grammar.__wrapped__().literals
    assert "slit" not in cached.read_text()


def test_no_cache_folder_is_needed(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert "slot" in load_grammar.__wrapped__().literals


MESSY = """

   # About it.
dialogue   bot#name
slot size :small|large( "big" ,"a  #1" )|   # more
\t\t# between
  t . size



\task   "Which?"
\t# the last of its block
# the next one's
slot n:number - 5 .. 5
words yes:"aye",
"arr"
reward
      - 1*( count ( empty )-- 2 )for ask,echo when not(n>=-1)
         # at the end"""

TIDY = """\
# About it.
dialogue bot  #name
slot size: small | large ("big", "a  #1") |  # more
    # between
    t.size

  ask "Which?"
  # the last of its block
# the next one's
slot n: number -5..5
words yes: "aye",
  "arr"
reward
  -1 * (count(empty) - -2) for ask, echo when not (n >= -1)
  # at the end
"""


def test_formatting():
    assert format_text(MESSY, "") == TIDY
    assert format_text(TIDY, "") == TIDY
    assert format_text("\n \n", "") == ""


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_shipped_files_are_formatted_and_come_back_from_other_indentation(path):
    text = path.read_text(encoding="utf-8")
    assert format_text(re.sub(r"(?m)^ +", lambda indent: indent[0] * 3, text), "") == text


def test_a_file_with_a_syntax_error_is_not_formatted():
    with pytest.raises(SpecError, match=r"bot\.dlg:1:7"):
        format_text("slot a\n", "bot.dlg")


def spelled_out(node):
    if isinstance(node, Tree):
        return node.data, node.span, [spelled_out(child) for child in node.children]
    return node and (str(node), node.type, node.span)


def test_parsing_only_what_an_edit_touched_gives_the_same_as_parsing_it_all():
    draw, parser = random.Random(0), IncrementalParser()
    rows = bundled_examples()["restaurant"].read_text(encoding="utf-8").split("\n")
    extras = ["", "# a note,", "slot x: a |", "b | c", "  ask ?", "\tkeep", 'slot y: "a,"  # b |', *rows]
    for _ in range(60):
        place = draw.randrange(1, len(rows))
        rows[place : place + draw.randrange(2)] = draw.sample(
            extras[: draw.choice([7, 99])], draw.randrange(3)
        )
        outcomes = []
        for read in (parse, parser.parse):
            problems = Problems()
            trees = read("\n".join(rows), "bot.dlg", problems)
            outcomes.append((list(map(spelled_out, trees)), problems.diagnostics, problems.excused))
        assert outcomes[0] == outcomes[1]
