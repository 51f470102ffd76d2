"""A spec's `test` passes whichever values its policy reads back."""

import pytest

import dlgkit
from commandline import write_spec
from dlgkit.conversation.scripts import run_script

SHOP = """
    slot size: small | large
    slot boxes: number 1..9
    subtask order
      collect size
      collect boxes
        always confirm when count(pending) > 0
      confirm "Send {boxes} boxes?"
      say "Sent."
    test "an order"
      user "larg"
      user "3"
"""


@pytest.mark.parametrize(
    ("steps", "passes"),
    [
        (['expect said "Send 3"', 'user "yes"', 'expect said "Sent"'], True),
        (['expect said "Sent"'], False),  # The runner gives no go-ahead.
        (['expect not said "Sent"'], True),
    ],
)
def test_the_runner_agrees_to_read_backs_alone(tmp_path, steps, passes):
    source = SHOP + "".join(f"      {step}\n" for step in steps)
    bot = dlgkit.load(write_spec(tmp_path, source))
    assert (run_script(bot, bot.spec.scripts[0]) is None) == passes
