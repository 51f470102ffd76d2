import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from commandline import DLG, write_spec
from dlgkit import MAX_LINE, load
from dlgkit.cli.chat.session import Session
from dlgkit.cli.main import dlg

ORDER = """
    slot size: small | large
      ask "What size?"
    slot note: text
      ask "Any note?"
    subtask order
      collect size, note
        until filled
      say "Noted: {note}"
"""
PAYMENT = """
    slot amount: number 1..99
      ask "How much?"
    slot pin: text
      ask "PIN?"
      secret
    subtask pay
      on "pay"
      collect amount
      confirm "Pay {amount}?"
      collect pin
      call charge without asking
      say "Paid with {charge.length} characters."
"""
CHARGE = 'def charge(pin): return {"length": len(pin)}'


def chat(spec, lines, *options):
    result = CliRunner().invoke(dlg, ["chat", str(spec), *map(str, options)], lines, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_a_pipe_gets_plain_replies_and_no_heavy_imports(tmp_path):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", DLG, "chat", write_spec(tmp_path, ORDER)],
        input="large\n\nring twice\nnever read\n",
        capture_output=True,
        text=True,
        check=True,
        env={**os.environ, "FORCE_COLOR": "1"},
    )
    replies = done.stdout.splitlines()
    assert (len(replies), replies[0]) == (3, "What size?")
    assert replies[2].endswith("Noted: ring twice")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"prompt_toolkit", "numba", "rich", "sqlite3", "starlette"}


def test_the_end_of_input_is_a_clean_exit(tmp_path):
    assert chat(write_spec(tmp_path, ORDER), "").output == "What size?\n"


def test_a_file_from_windows(tmp_path):
    assert chat(write_spec(tmp_path, ORDER), b"\xef\xbb\xbf/state\r\nlarge\r\nok\xff\r\n").stdout.endswith(
        "ok\ufffd\n"
    )


def test_escape_codes_are_spelled_out(tmp_path):
    output = chat(write_spec(tmp_path, ORDER), "large\na\x1b]0;b\x07\x9b\u202e [red]c[/red]\n").stdout
    assert output.endswith(r"Noted: a\x1b]0;b\x07\x9b\u202e [red]c[/red]" + "\n")


def test_a_failing_hooks_traceback_cannot_carry_escape_codes(tmp_path):
    source = ORDER.replace('say "Noted: {note}"', "call send without asking")
    spec = write_spec(tmp_path, source, "def send(note): raise ValueError(note)")
    done = subprocess.run([DLG, "chat", spec], input=b"large\na\x1b[2Jb\n", capture_output=True, check=True)
    assert rb"ValueError: a\x1b[2Jb" in done.stderr
    assert b"\x1b" not in done.stderr + done.stdout


def test_a_long_line_is_refused_whole(tmp_path):
    result = chat(write_spec(tmp_path, ORDER), "large " * MAX_LINE + "\nsmall\n/state\n")
    assert len(result.stderr.splitlines()) == 1
    assert f"{MAX_LINE:,}" in result.stderr
    assert "large" not in result.stdout


def test_help_state_and_why(tmp_path):
    spec = write_spec(tmp_path, ORDER)
    listed = [line.split()[0] for line in chat(spec, "/help\n").stdout.splitlines() if line.startswith("  ")]
    assert listed == ["/help", "/state", "/why", "/undo", "/restart", "/reload", "/quit"]
    assert chat(spec, "large\n/state\n").stdout.endswith("  size  large  high\n  note  -      empty\n")
    why = chat(spec, "/why\n").stdout
    assert "chose ask" in why
    assert "count(empty) = 2" in why


def test_undo_goes_back_line_by_line(tmp_path):
    result = chat(write_spec(tmp_path, ORDER), "large\n/undo\n/undo\n/state\n")
    assert result.stdout.count("What size?") == 2
    assert "size  -" in result.stdout
    assert result.stderr == "Nothing to undo.\n"


def test_undo_never_crosses_a_call(tmp_path):
    result = chat(write_spec(tmp_path, PAYMENT, CHARGE), "pay\n5\nyes\nabcd\n/undo\nyes\n")
    assert result.stdout.count("Paid") == 1
    assert "cannot be undone" in result.stderr


def test_restart_and_quit(tmp_path):
    result = chat(write_spec(tmp_path, ORDER), "large\n/restart\n/undo\n/quit\nsmall\n")
    assert result.stdout.endswith("Started again.\nWhat size?\n")


def test_slashes_that_are_not_commands(tmp_path):
    spec = write_spec(tmp_path, ORDER)
    result = chat(spec, "large\n/quti\n/quit now\n//state\n")
    assert result.stderr.startswith("There is no /quti.")
    assert result.stdout.endswith("Noted: /state\n")
    assert chat(spec, "large\n/srv/orders\n").stdout.endswith("Noted: /srv/orders\n")


@pytest.mark.parametrize("secret", ["/sesame", "//sesame", "/help sesame"])
def test_a_secret_is_taken_as_typed_and_never_shown_or_logged(tmp_path, secret):
    log = tmp_path / "log"
    result = chat(write_spec(tmp_path, PAYMENT, CHARGE), f"pay\n5\nyes\n{secret}\n/state\n", "--log", log)
    assert f"Paid with {len(secret)} characters." in result.stdout
    assert "sesame" not in result.output + log.read_text()


def test_the_log_is_appended_to_and_private(tmp_path):
    spec, log = write_spec(tmp_path, ORDER), tmp_path / "log"
    for size in ("small", "large"):
        chat(spec, f"{size}\n/state\n", "--log", log)
    records = [json.loads(line) for line in log.read_text().splitlines()]
    assert [record["user"] for record in records] == [None, "small", None, "large"]
    assert len({record["conversation"] for record in records}) == 2
    assert log.stat().st_mode & 0o077 == 0


def test_the_user_reaches_hooks_even_after_a_restart(tmp_path):
    source = 'subtask who\n  confirm "Go on?"\n  call who\n  say "You are {who.name}."\n'
    spec = write_spec(tmp_path, source, 'def who(user): return {"name": user}')
    assert chat(spec, "/restart\nyes\n", "--user", "ana").stdout.endswith("You are ana.\n")


@pytest.mark.parametrize("metadata", ["size=large", '{"size": "large"}'])
def test_metadata_outlasts_a_restart(tmp_path, metadata):
    spec = write_spec(tmp_path, ORDER.replace("collect", "set size to metadata.size\n      collect"))
    assert chat(spec, "/restart\n", "--metadata", metadata).stdout.count("Any note?") == 2


@pytest.mark.parametrize("metadata", ["size", "=large", '{"size": '])
def test_metadata_that_is_not_a_pair_or_an_object_is_refused(tmp_path, metadata):
    result = CliRunner().invoke(dlg, ["chat", str(write_spec(tmp_path, ORDER)), "--metadata", metadata])
    assert (result.exit_code, "--metadata" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("lines", "old", "new"),
    [
        ([], "Welcome.", "Hello there."),
        (["large"], "Any note?", "Notes?"),
        (["large", "no ice"], "Sure?", "OK?"),
    ],
)
def test_reload_puts_the_question_in_its_new_words(tmp_path, lines, old, new):
    source = ORDER.replace("collect", 'say "Welcome."\n      collect') + '      confirm "Sure?"\n'
    spec = write_spec(tmp_path, source)
    session = Session(lambda: load(spec), None, None)
    for line in lines:
        session.say(line)
    assert old in session.chat.reply.text
    write_spec(tmp_path, source.replace(old, new))
    session.reload()
    assert new in session.chat.reply.text
    assert old not in session.chat.reply.text


def test_a_closed_input_is_an_empty_one(tmp_path):
    command = ["sh", "-c", '"$0" chat "$1" <&-', DLG, write_spec(tmp_path, ORDER)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "What size?\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_output_is_one_line_of_error(tmp_path):
    command = ["sh", "-c", '"$0" chat "$1" >/dev/full', DLG, write_spec(tmp_path, ORDER)]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "No space left" in done.stderr) == (1, 1, True)
