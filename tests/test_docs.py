"""The manual's examples, run as a reader would: in order, in one folder for each page."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from dlgkit.cli.main import dlg
from dlgkit_dsl import load_spec

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:`(?P<file>[\w.]+)`:\n\n)?```(?P<language>\w*)\n(?P<text>.*?)```", re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")


def squeezed(text):
    return " ".join(text.split())


def replay(console):
    """Each command must succeed, and print what the page shows. `...` stands for anything."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", console, re.MULTILINE):
        program, *arguments = shlex.split(command)
        if program != "dlg" or arguments[0] in ("serve", "lsp"):
            continue
        typed = "".join(re.findall(r"^you> (.*\n)", shown, re.MULTILINE))
        result = CliRunner().invoke(dlg, arguments, input=typed, catch_exceptions=False)
        expected = squeezed(re.sub(r"^you> .*\n|^bot> ", "", shown, flags=re.MULTILINE))
        pattern = ".*".join(re.escape(piece.strip()) for piece in expected.split("..."))
        assert re.search(pattern, squeezed(result.output)), f"{command}\n{result.output}"
        assert result.exit_code == ("error:" in shown), result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_work(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "specs", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        text, dialogue = block["text"], re.match(r"dialogue (\w+)", block["text"])
        if block["file"] and block["language"] != "console":
            Path(block["file"]).write_text(text, encoding="utf-8")
        elif dialogue:
            Path(f"{dialogue[1]}.dlg").write_text(text, encoding="utf-8")
            load_spec(Path(f"{dialogue[1]}.dlg"))
        elif block["language"] == "python":
            exec(compile(text, page, "exec"), names)
        elif block["language"] == "console":
            replay(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_links_lead_somewhere(page):
    for path, anchor in LINK.findall(page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
