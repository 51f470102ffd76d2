import pytest
from click.testing import CliRunner

from dlgkit.cli.arguments import bundled_examples
from dlgkit.cli.main import dlg

GOOD = "dialogue bot\nslot a: text\nsubtask main\n  collect a\n"


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(*options, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.dlg").write_text(text, encoding="utf-8")
        arguments = ["check", *options, *(f"{name}.dlg" for name in files)]
        result = CliRunner().invoke(dlg, arguments, catch_exceptions=False)
        return result.exit_code, result.output

    return check


def test_the_bundled_examples_have_not_even_a_warning(check):
    assert check(*bundled_examples()) == (0, "No problems found.\n")


def test_every_file_is_checked(check):
    status, output = check(one=GOOD.replace("collect a", "collect b"), two=GOOD, three="dialogue\n")
    assert status == 1
    assert [line.split()[0] for line in output.splitlines() if "error:" in line] == [
        "one.dlg:4:11:",
        "three.dlg:1:9:",
    ]
    assert output.endswith("Found 2 errors.\n")


def test_a_warning_fails_only_a_strict_check(check):
    spec = GOOD + "slot spare: text\n"
    assert check(bot=spec)[0] == 0
    status, output = check("--strict", bot=spec)
    assert (status, output.splitlines()[-1]) == (1, "Found 1 warning.")


def test_a_used_file_is_checked_as_part_of_its_spec(check):
    assert check(shared="slot a: text\n", bot=GOOD.replace("slot a: text", 'use "shared.dlg"'))[0] == 0
    assert check(shared="slot a: text\n")[0] == 1


def test_a_language_file_is_held_against_english(check):
    assert check(scots='use en\nwords yes: "aye"\n')[0] == 0
    assert "lacks the phrases" in check(scots='words yes: "aye"\n')[1]


def test_what_the_compiler_refuses_is_reported(check):
    slots = [f"s{number}" for number in range(12)]
    declarations = "".join(f"slot {slot}: text\n" for slot in slots)
    status, output = check(
        bot=f"dialogue bot\nsubtask main\n  collect {', '.join(slots)}\n    observe slots\n{declarations}"
    )
    assert (status, output.split()[:2]) == (1, ["bot.dlg:4:13:", "error:"])
