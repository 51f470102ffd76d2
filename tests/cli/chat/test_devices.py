import pytest
from click.testing import CliRunner

from dlgkit.cli.main import dlg


@pytest.fixture
def chat(tmp_path):
    def chat(*lines):
        arguments = ["chat", "home", "--store", str(tmp_path / "store")]
        result = CliRunner().invoke(dlg, arguments, input="\n".join(lines) + "\n", catch_exceptions=False)
        return " ".join(result.output.split())

    return chat


def test_devices_come_and_go(chat):
    output = chat(
        '/attach k switch kitchen "kettle"',
        "kettle on",
        "/devices",
        "/detach fan",
        "fan on",
        "/attach fan",
        "fan on",
    )
    assert "k switch kitchen on=yes" in output
    assert output.index("I found no device for “fan”") < output.index("I've turned on the fan")


def test_matrices_show_what_an_earlier_sitting_taught(chat):
    chat("make the desk lamp red")
    output = chat("/matrices desk_lamp")
    assert "device × task desk_lamp set_color 0.11" in output
    assert "color red 0.10 white 0.00" in output


def test_a_users_history_is_shown_and_erased(chat):
    assert "turn_on fan" in chat("/user ana", "fan on", "/history")
    assert "Erased 1 choice. Nothing is kept." in chat("/forget ana", "/history ana")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("/attach", "Write it like"),
        ("/attach x fna", "Did you mean `fan`?"),
        ("/matrices", "Say which"),
        ("/forget", "Say whose"),
    ],
)
def test_a_wrong_command_is_explained(chat, line, message):
    assert message in chat(line)


def test_reloading_keeps_what_was_attached_and_detached(chat):
    output = chat("/attach kettle switch", "/detach fan", "/reload", "kettle on", "fan on")
    assert "I've turned on the kettle. I found no device for “fan”" in output


def test_dlg_test_lists_only_the_authors_subtasks():
    output = CliRunner().invoke(dlg, ["test", "home"]).output
    assert {line.split()[1] for line in output.splitlines() if line.startswith("proved")} == {"control,"}
