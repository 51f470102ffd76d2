import textwrap

import pytest

from dlgkit_dsl import load_spec


@pytest.fixture
def write(tmp_path):
    """Save a spec under its first line, with other files named like `venues_csv`."""

    def write(source, **files):
        for name, text in files.items():
            (tmp_path / ".".join(name.rsplit("_", 1))).write_text(textwrap.dedent(text), encoding="utf-8")
        (tmp_path / "bot.dlg").write_text("dialogue bot\n" + textwrap.dedent(source), encoding="utf-8")
        return tmp_path / "bot.dlg"

    return write


@pytest.fixture
def load(write):
    return lambda source, **files: load_spec(write(source, **files))
