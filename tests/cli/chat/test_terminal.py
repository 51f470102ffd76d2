"""The REPL in a real pseudo-terminal."""

import os

import pexpect
import pytest

from commandline import DLG, write_spec

TRIP = """
    slot town: Leeds | "New York" | York | "Évora"
      ask "Where to?"
    slot seats: number 1..8
      ask "How many seats?"
    subtask trip
      collect town, seats
        until filled
      say "Booked: {seats} to {town}."
"""
UP, TAB, CTRL_C, CTRL_D, CTRL_U = "\x1b[A", "\t", "\x03", "\x04", "\x15"


class Terminal:
    def __init__(self, spec):
        environment = {**os.environ, "TERM": "xterm", "XDG_STATE_HOME": str(spec.parent / "state")}
        self.child = pexpect.spawn(DLG, ["chat", str(spec)], env=environment, encoding="utf-8", timeout=20)
        self.child.delaybeforesend = None
        self.shown = ""

    def sees(self, text):
        """A terminal that is asked where its cursor is must answer, or no toolbar is drawn."""
        while True:
            asked = self.child.expect_exact([text, "\x1b[6n"])
            self.shown += self.child.before + self.child.after
            if not asked:
                return self
            self.child.send("\x1b[1;1R")

    def types(self, keys):
        self.child.send(keys)
        return self

    def says(self, line, reply):
        return self.types(f"{line}\r").sees(reply).sees("you>")

    def exit_code(self):
        self.shown += self.child.read()
        return self.child.wait()


@pytest.fixture
def terminal():
    opened = []

    def open_terminal(spec):
        opened.append(Terminal(spec))
        return opened[-1].sees("you>")

    yield open_terminal
    for each in opened:
        each.child.close(force=True)


def test_toolbar_completion_and_the_end(terminal, tmp_path):
    chat = terminal(write_spec(tmp_path, TRIP)).sees("trip · plain").sees("town: -")
    chat.types("evo").sees("Évora").types(CTRL_U)
    chat.types("to new y").sees("New York").types(TAB).sees("York")
    chat.says("", "How many seats?").sees("town: New York (high)")
    chat.types("/und").sees("Take back your last line").types(CTRL_U)
    assert chat.types("2\r").sees("Booked: 2 to New York.").exit_code() == 0


def test_a_slow_turn_shows_that_it_is_working(terminal, tmp_path):
    hooks = """
        import time
        from pathlib import Path

        def fare():
            while not Path(__file__).with_name("go").exists():
                time.sleep(0.01)
    """
    spec = write_spec(tmp_path, TRIP.replace("say ", "look fare\n      say "), hooks)
    chat = terminal(spec).says("Leeds", "How many seats?").types("2\r").sees("Working...")
    (tmp_path / "go").touch()
    assert chat.sees("Booked: 2 to Leeds.").exit_code() == 0


def test_history_outlives_the_process_and_both_keys_leave_cleanly(terminal, tmp_path):
    spec = write_spec(tmp_path, TRIP)
    first = terminal(spec).says("Leeds", "How many seats?")
    assert first.types(CTRL_D).exit_code() == 0
    second = terminal(spec).sees("seats: -").types(UP).sees("Leeds")
    assert second.types(CTRL_C).exit_code() == 0
    assert "Traceback" not in first.shown + second.shown
    assert "Abort" not in first.shown + second.shown


def test_a_secret_is_masked_and_never_recalled(terminal, tmp_path):
    source = """
        slot pin: text
          secret
        slot day: date
          ask "When?"
        subtask all
          collect pin, day
    """
    chat = terminal(write_spec(tmp_path, source)).types("qzx").sees("*")
    chat.says("", "When?").sees("pin: ••••")
    chat.types(UP).types("w").sees("w")
    assert chat.types(CTRL_C).exit_code() == 0
    assert "qzx" not in chat.shown
    assert not (tmp_path / "state").exists()


def test_reload_keeps_the_conversation_even_past_a_mistake(terminal, tmp_path):
    spec = write_spec(tmp_path, TRIP)
    chat = terminal(spec).says("York", "How many seats?")
    spec.write_text(spec.read_text().replace("collect town", "collect twon"))
    chat.says("/reload", "twon")
    write_spec(tmp_path, TRIP.replace("Booked", "Reserved"))
    chat.says("/reload", "Reloaded bot.dlg.")
    chat.types("3\r").sees("Reserved: 3 to York.")


def test_a_tables_cells_stay_text(terminal, tmp_path):
    (tmp_path / "towns.csv").write_text('name,size\n"A\x1b]0;title\x07 <b>x</b>",1\nBath,2\n')
    source = '    table towns: "towns.csv"' + TRIP.replace(
        'Leeds | "New York" | York | "Évora"', "towns.name"
    )
    chat = terminal(write_spec(tmp_path, source)).types(TAB).sees("Bath")
    chat.says(CTRL_U + "help", "Bath")
    assert "<b>x</b>" in chat.shown
    assert "\x1b]0;title" not in chat.shown
