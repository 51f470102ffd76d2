"""Each snapshot is a source with all that `dlg check` says about it, so a reviewer sees what an author sees.

After a change of wording, run with UPDATE_SNAPSHOTS=1 and read the diff.
"""

import os
import pickle
import re
from pathlib import Path

import pytest

from dlgkit.analysis.checking import check_fully
from dlgkit_dsl import SpecError, load_spec
from dlgkit_dsl.diagnostics import render
from dlgkit_dsl.files import GRAMMARS

SNAPSHOTS = sorted((Path(__file__).parent / "snapshots").glob("*.txt"))
CASE = re.compile(r"^=== (.+?)\n(.*?)^--- says\n(.*?)(?=^=== |\Z)", re.M | re.S)


def said_about(source, folder):
    """`source` is bot.dlg, then any other files, each under a line `--- NAME`."""
    folder.mkdir()
    pieces = ["bot.dlg", *re.split(r"^--- (\S+)\n", source, flags=re.M)]
    for name, text in zip(pieces[::2], pieces[1::2], strict=True):
        (folder / name).write_text(text, encoding="utf-8")
    said = render(check_fully(folder / "bot.dlg").problems.diagnostics)
    return said.replace(f"{folder}{os.sep}", "").replace(str(GRAMMARS), "grammars")


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.stem)
def test_messages(snapshot, tmp_path):
    recorded = snapshot.read_text(encoding="utf-8")
    cases = [
        (title, source, said_about(source, tmp_path / str(number)))
        for number, (title, source, _) in enumerate(CASE.findall(recorded))
    ]
    actual = "\n".join(f"=== {title}\n{source}--- says\n{said}\n" for title, source, said in cases)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(actual, encoding="utf-8")
    assert actual == recorded
    assert all(said for *_, said in cases)


def error_of(folder, source):
    (folder / "bot.dlg").write_text(source, encoding="utf-8")
    with pytest.raises(SpecError) as raised:
        load_spec(folder / "bot.dlg")
    return raised.value


def test_escape_codes_in_the_source_are_spelled_out(tmp_path):
    shown = str(error_of(tmp_path, "dialogue bot\n\x1b[2Jslot \u202esize\n"))
    assert "\\x1b[2Jslot \\u202esize" in shown
    assert all(line.isprintable() for line in shown.split("\n"))


def test_a_long_line_is_cut_around_the_mark(tmp_path):
    values = " | ".join(f"v{number}" for number in range(5000))
    _, source, mark, *_ = str(error_of(tmp_path, f"dialogue bot\nslot a: {values} ? {values}\n")).split("\n")
    assert len(source) < 120
    assert source[mark.index("^")] == "?"


def test_the_mark_allows_for_wide_and_combining_characters(tmp_path):
    mark = str(error_of(tmp_path, 'dialogue bot\nslot a: "寿司e\u0301" ?\n')).split("\n")[2]
    assert mark == "    | " + " " * len('slot a: "....e" ') + "^"


def test_errors_stop_at_a_hundred(tmp_path):
    found = error_of(tmp_path, "dialogue bot\n" + "?\n" * 5000).diagnostics
    assert len(found) == 101
    assert found[-1].message == "There are more than 100 errors. The rest are not shown."


def test_an_error_crosses_between_processes(tmp_path):
    error = error_of(tmp_path, "dialogue bot\n")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
