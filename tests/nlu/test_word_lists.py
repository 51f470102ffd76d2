"""The code and the English file name the same word lists.

A language may leave a list out, so a misspelt name would otherwise read as an empty list.
"""

import ast
from pathlib import Path
from typing import get_args

import pytest

import dlgkit
from dlgkit.nlu.lexicon import ActList, CommandList, GroupList, MarkList
from dlgkit.nlu.understanding import Command
from nlu.bots import PIZZA, language_of

READERS = ("phrases_in", "numbered_in", "Forms", "words.get", "_words_in")
"""Calls that take a list's name as a plain string, which mypy cannot check."""


@pytest.fixture(scope="module")
def nodes():
    package = Path(dlgkit.__file__).parent
    files = [path for folder in ("nlu", "nlg", "slot_types") for path in (package / folder).rglob("*.py")]
    return [node for path in files for node in ast.walk(ast.parse(path.read_text("utf-8")))]


def strings(nodes):
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def test_english_has_every_list_that_the_code_names(nodes):
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    read = strings(arg for call in calls if ast.unparse(call.func).endswith(READERS) for arg in call.args)
    assert {"inflections", "date_forms", "small_words"} <= read

    named = {*read, *get_args(ActList), *get_args(MarkList), *get_args(GroupList)}
    assert {name for name in named if not name.startswith("device_")} <= language_of(PIZZA).words.keys()


def test_the_code_names_every_list_that_english_has(nodes):
    lists = {name for name in language_of(PIZZA).words if not name.startswith("device_")}
    assert lists - strings(nodes) == set()


def test_each_command_has_its_list():
    assert get_args(CommandList) == tuple(command.value for command in Command)
