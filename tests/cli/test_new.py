import pytest
from click.testing import CliRunner

from dlgkit.analysis.checking import check_fully
from dlgkit.cli.arguments import bundled_examples
from dlgkit.cli.main import dlg
from dlgkit_dsl import load_spec


def new(*arguments):
    return CliRunner().invoke(dlg, ["new", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("example", bundled_examples())
def test_a_new_bot_has_all_that_it_needs(tmp_path, example):
    assert new(tmp_path / "my-bot", "--from", example).exit_code == 0
    analysis = check_fully(tmp_path / "my-bot" / "my-bot.dlg")
    assert analysis.problems.diagnostics == ()
    assert analysis.spec.name == "my_bot"
    assert analysis.spec.subtasks == load_spec(bundled_examples()[example]).subtasks


@pytest.mark.parametrize(
    ("name", "dialogue"), [("24h", "_24h"), ("café bar", "café_bar"), ("shop.dlg", "shop")]
)
def test_any_folder_name_gives_a_valid_spec(tmp_path, name, dialogue):
    new(tmp_path / name)
    (spec,) = tmp_path.glob("*/*.dlg")
    assert load_spec(spec).name == dialogue


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "venues.csv").write_text("mine")
    result = new(tmp_path, "--from", "restaurant")
    assert result.exit_code == 1
    assert "venues.csv" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_file_in_the_way_of_the_folder(tmp_path):
    (tmp_path / "shop").write_text("mine")
    result = new(tmp_path / "shop")
    assert (result.exit_code, "cannot be created" in result.stderr) == (1, True)
