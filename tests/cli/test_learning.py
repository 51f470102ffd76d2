"""`dlg compile`, `dlg train` and `dlg eval`."""

import json
import signal

import pexpect
import pytest
from click.testing import CliRunner

from commandline import DLG
from dlgkit.cli.main import dlg
from dlgkit.hierarchy import Policy, cached_policy_path
from hierarchies import example


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(dlg, [str(it) for it in arguments], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def data(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture
def policy(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "out" / "saved.policy"


def test_compile_shows_each_table_beside_the_flat_one():
    text = " ".join(run("compile", "flight").stdout.split())
    assert "├─ mandatory.collect/open 2,500 7 17,500 focus, origin.status" in text
    assert "11 SMDPs and 25 primitive actions. State-actions: 55,367, against 500,000,000" in text
    smdps = data("compile", "flight")["smdps"]
    assert (len(smdps), sum(it["states"] * it["actions"] for it in smdps)) == (11, 55_367)


def test_train_replaces_a_policy_but_no_other_file(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("dialogue mine")
    assert "is not a policy" in run("train", "pizza", "-o", notes, exit_code=1).stderr
    assert notes.read_text() == "dialogue mine"
    for _ in range(2):
        run("train", "pizza", "-o", tmp_path / "pizza.policy")


def test_eval_scores_what_train_saved_beside_the_baselines(policy):
    trained = data("train", "flight", "-o", policy, "--dialogues", 20_000)
    assert (trained["dialogues"], trained["actions"] > 12 * 20_000, trained["seconds"] > 0) == (
        20_000,
        True,
        True,
    )
    scores = data("eval", "flight", "--policy", policy, "--dialogues", 2000, "--baselines")
    assert scores["turns"] < scores["actions"] < 13.2
    assert scores["success"] == 1
    assert {"confirm_all/plain", "confirm_each/open", "tiers/guided"} <= set(scores["baselines"])
    assert all(rival["reward"] < scores["reward"] for rival in scores["baselines"].values())
    assert "trained for the spec 'flight'" in run("eval", "pizza", "--policy", policy, exit_code=1).stderr


@pytest.mark.parametrize("option", [("--method", "paper"), ("--style", "plain"), ("--dialogues", 10)])
def test_an_experiment_never_becomes_the_cached_policy(policy, option):
    assert "not saved" in run("train", "pizza", *option).stdout
    assert not cached_policy_path(example("pizza")).exists()
    run("train", "pizza")
    assert cached_policy_path(example("pizza")).exists()


def test_train_shows_progress_and_ctrl_c_leaves_the_old_policy(policy):
    Policy.fallback(example("flight")).save(policy)
    before = policy.read_bytes()
    arguments = ["train", "flight", "-o", str(policy), "--dialogues", str(10**10)]
    with pexpect.spawn(DLG, arguments, encoding="utf-8", timeout=90) as training:
        training.expect(r"Training booking: \d+,\d+ dialogues")
        training.kill(signal.SIGINT)
        training.expect(pexpect.EOF)
    assert "Traceback" not in training.before
    assert (training.exitstatus, list(policy.parent.iterdir()), policy.read_bytes()) == (1, [policy], before)
