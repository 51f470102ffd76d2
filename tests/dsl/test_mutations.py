"""However a shipped spec is mangled, the result is a diagnostic or a valid spec."""

import random
import re
import shutil

import pytest

from dlgkit.analysis.checking import check_fully
from dlgkit.cli.arguments import bundled_examples
from dlgkit_dsl import SpecError
from dlgkit_dsl.diagnostics import render
from dlgkit_dsl.syntax.formatting import format_text
from dlgkit_dsl.syntax.grammar import load_grammar

MUTANTS = 25
ODDITIES = [
    *'"\\{}#|,:().-_\t\n é٣²\x1b',
    "\n  ",
    "0",
    "99:99",
    "2030-02-30",
    '""',
    "nothing",
    "any",
    "focus",
]


def mutate(text, random):
    """Drop, repeat, move or replace a few lines, words or characters."""
    for _ in range(random.choice([1, 1, 2, 4])):
        units = re.findall(random.choice([r".*\n|.+", r'"[^"\n]*"|\w+|\W', r"\w+|\W", r"(?s)."]), text)
        solid = [at for at, unit in enumerate(units) if unit != " "]
        here, other = random.choice(solid), units[random.choice(solid)]
        stranger = random.choice([*ODDITIES, *load_grammar().literals])
        units[here] = random.choice(["", other, other, f"{other}{units[here]}", stranger])
        text = "".join(units)
    return text


def check_mutant(path, text):
    analysis = check_fully(path, {path: text})
    diagnostics = analysis.problems.diagnostics
    assert analysis.spec or analysis.problems.failed
    assert render(diagnostics, analysis.texts).count("\n\n") == max(0, len(diagnostics) - 1)
    for found in diagnostics:
        assert found.span.line >= 1
        prose = re.sub(r"`.*?`|\".*?\"", "", f"{found.message} {found.hint}")
        assert not re.search(r"\b(_NL|_INDENT|_DEDENT|STRING|NUMBER|VBAR|[LR]PAR|COLON|__ANON_\d+)\b", prose)
    try:
        formatted = format_text(text, str(path))
    except SpecError:
        assert analysis.problems.failed
    else:
        assert format_text(formatted, str(path)) == formatted
        assert formatted.count("#") == text.count("#")
        assert not analysis.spec or check_fully(path, {path: formatted}).spec == analysis.spec
    return analysis.spec is not None


@pytest.mark.parametrize("name", bundled_examples())
def test_mutants(name, tmp_path):
    original = bundled_examples()[name]
    path = (shutil.copytree(original.parent, tmp_path / "specs") / original.name).resolve()
    text, draws = path.read_text(encoding="utf-8"), random.Random(name)
    survivors = sum(check_mutant(path, mutate(text, draws)) for _ in range(MUTANTS))
    assert survivors < MUTANTS
