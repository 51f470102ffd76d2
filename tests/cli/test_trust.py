"""`dlg test`, `dlg explain` and `dlg eval --show`."""

import re

import pytest
from click.testing import CliRunner

from commandline import write_spec
from dlgkit.cli.arguments import bundled_examples
from dlgkit.cli.main import dlg

ORDER = """
    slot size: small | large
      ask "What size?"
    slot day: date
    subtask order
      collect size, day
"""
PAYING = f"""{ORDER}
      call pay
      say "Paid {{pay.sum}} for {{day}}."
    test "it pays"
      user "large, tomorrow"
      user "yes"
      expect said "Paid 5 for Friday 1 February"
"""


def run(*words):
    return CliRunner().invoke(dlg, list(map(str, words)), catch_exceptions=False)


def test_stand_ins_replace_the_real_hooks_and_the_clock_is_pinned(tmp_path):
    spec = write_spec(tmp_path, PAYING, hooks="raise SystemExit('the real hooks were imported')")
    (tmp_path / "fake.py").write_text("def pay():\n    return {'sum': 5}\n")
    result = run("test", spec, "--hooks", tmp_path / "fake.py", "--now", "2030-01-31")
    assert result.exit_code == 0
    assert "passed    it pays" in result.stdout
    assert "1 of 1 tests passed. The policy is verified" in result.stdout


def test_a_failure_shows_its_place_its_line_and_the_conversation(tmp_path):
    spec = write_spec(tmp_path, PAYING, hooks="def pay():\n    return {'sum': '\\x1b[2J'}\n")
    result = run("test", spec)
    assert result.exit_code == 1
    assert re.search(r'bot\.dlg:15:\d+: error: .*\n +15 \| +expect said "Paid 5', result.stdout)
    assert "    you: large, tomorrow\n" in result.stdout
    assert "bot: Paid \\x1b[2J" in result.stdout


def test_a_violation_is_shown_once_in_words(tmp_path):
    result = run("test", write_spec(tmp_path, f"{ORDER}        never ask when trouble > 0\n"))
    assert result.exit_code == 1
    assert result.stdout.count("In `order.collect`, no action is left.") == 1
    assert "bot: What size?  [ask]\n    you: (not understood)\n" in result.stdout


def test_a_search_that_is_cut_short_claims_no_proof(tmp_path):
    result = run("test", write_spec(tmp_path, ORDER), "--steps", 20)
    assert result.exit_code == 3
    assert "cut short" in result.stdout
    assert "verified" not in result.stdout


def test_explain_finds_the_rules_of_a_policy_that_is_known(tmp_path):
    rules = "        always confirm when count(pending) > 0\n"
    listed = re.findall(r"(\d+)%  (.*)", run("explain", write_spec(tmp_path, ORDER + rules)).stdout)
    assert {rule for _, rule in listed} in (
        {"none pending: ask", "otherwise: confirm"},
        {"one or more pending: confirm", "otherwise: ask"},
    )
    assert [int(share) for share, _ in listed] == pytest.approx([50, 50], abs=3)


def test_explain_tells_when_the_style_changes():
    listed = run("explain", "adaptive").stdout
    assert re.search(r"trouble is 0.*: plain|trouble is 1 or more.*: guided", listed)


def test_explain_owns_up_to_exceptions(tmp_path):
    """The rule reads the value, which the policy does not observe."""
    source = f"{ORDER}        always confirm when size is small\n"
    assert re.search(r"\(in \d\d% of these\)", run("explain", write_spec(tmp_path, source)).stdout)


def test_shown_dialogues_are_those_that_are_scored(tmp_path):
    spec = write_spec(tmp_path, f"{ORDER}    user noisy\n      error 0.5\n")
    shown = run("eval", spec, "--show", 30, "--dialogues", 30).stdout
    turns = float(re.search(r"learned +\S+ ± \S+ +(\S+)", shown)[1])
    assert shown.count("\n  you: ") / 30 == pytest.approx(turns, abs=0.005)
    wrong = re.findall(r"you: (?:small \[heard as (large)|large \[heard as (small)).*\n(.*)", shown)
    assert any(first + second in reply for first, second, reply in wrong)


@pytest.mark.parametrize("name", bundled_examples())
def test_every_example_passes_its_own_tests_and_can_be_told(name):
    assert "FAILED" not in run("test", name, "--steps", 1).stdout
    assert run("eval", name, "--show", 10, "--dialogues", 10).stdout.count("Dialogue ") == 10


HOLDING = """
    slot first: number 1..9
    slot last: number 1..9
    check last > first else "Too soon."

    subtask stay
      collect first
      call hold
      collect last
"""


@pytest.mark.parametrize(
    ("hooks", "status", "said"),
    [
        ("def hold(first): pass", 1, "every value breaks a check"),
        ("def hold(): pass", 0, "The policy is verified"),
        ("", 0, "Not covered: the values that calls lock"),
    ],
)
def test_what_a_call_locks_depends_on_its_hook(tmp_path, hooks, status, said):
    (tmp_path / "given.py").write_text(hooks)
    result = run("test", write_spec(tmp_path, HOLDING), "--hooks", tmp_path / "given.py")
    assert (result.exit_code, said in result.stdout) == (status, True)
