from click.testing import CliRunner

from dlgkit.cli.main import dlg

MESSY, TIDY = "slot  a:text # why\n", "slot a: text  # why\n"


def fmt(*arguments):
    return CliRunner().invoke(dlg, ["fmt", *map(str, arguments)], catch_exceptions=False)


def test_check_changes_nothing(tmp_path):
    spec = tmp_path / "bot.dlg"
    spec.write_text(MESSY)
    result = fmt("--check", spec)
    assert (result.exit_code, result.output, spec.read_text()) == (1, f"Would reformat {spec}\n", MESSY)
    assert (fmt(spec).exit_code, spec.read_text()) == (0, TIDY)
    assert fmt("--check", spec).exit_code == 0


def test_a_broken_file_is_left_alone_and_the_rest_of_the_folder_is_formatted(tmp_path):
    (tmp_path / "a.dlg").write_text("slot  a\n")
    (tmp_path / "b.dlg").write_text(MESSY)
    result = fmt(tmp_path)
    assert result.exit_code == 1
    assert "a.dlg:1:8: error" in result.stderr
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == ["slot  a\n", TIDY]


def test_links_and_permissions_survive(tmp_path):
    spec, link = tmp_path / "bot.dlg", tmp_path / "link.dlg"
    spec.write_text(MESSY)
    spec.chmod(0o640)
    link.symlink_to(spec)
    fmt(link)
    assert (link.is_symlink(), spec.read_text(), spec.stat().st_mode & 0o777) == (True, TIDY, 0o640)
