"""A spec with no `user` has one policy for those who type and another for those who speak."""

import asyncio
import threading
from array import array

import pytest
from attrs import evolve
from click.testing import CliRunner

import dlgkit
from dlgkit import learning
from dlgkit.cli.main import dlg
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit_dsl import load_spec

SPEC = "dialogue tea\nslot leaf: green | black\nslot cups: number 1..4\nsubtask all\n  collect leaf, cups\n"


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "tea.dlg").write_text(SPEC)
    return tmp_path / "tea.dlg"


@pytest.fixture
def trainings(monkeypatch):
    """The users of each training, and whether it held up the main thread."""
    seen, train = [], learning.train

    def watched(hierarchy, **options):
        on_main = threading.current_thread() is threading.main_thread()
        seen.append(([user.name for user in hierarchy.spec.users], on_main))
        return train(hierarchy, dialogues=2000, **options)

    monkeypatch.setattr(learning, "train", watched)
    return seen


def preferring(hierarchy, act):
    task = hierarchy.tasks["all"]
    values = array("d")
    for node in task.tree.nodes:
        row = [float(task.action_name(node, column) == act) for column in range(len(node.actions))]
        values.extend(row * node.states)
    return {"all": values}


def test_the_callers_policy_is_trained_once_when_someone_first_speaks(spec, trainings):
    bot = dlgkit.load(spec)
    bot.start().send("green")
    assert trainings == [([], True)]
    asyncio.run(bot.start().ahear([("green", 1.0)]))
    for each in (bot, dlgkit.load(spec)):
        each.start().hear([("green", 1.0)])
    assert trainings == [([], True), (["caller"], False)]


def test_a_spec_with_its_own_users_has_one_policy(spec, trainings):
    spec.write_text(SPEC + "user regular\n  error 0.1\n")
    dlgkit.load(spec).start().hear([("green", 1.0)])
    assert trainings == [(["regular"], True)]


def test_a_caller_keeps_their_policy_after_a_resume_and_when_they_type(spec, tmp_path):
    hierarchy = compile_spec(load_spec(spec))
    both = evolve(
        Policy(hierarchy, preferring(hierarchy, "ask")), for_callers=preferring(hierarchy, "confirm")
    )
    both.save(tmp_path / "both")
    bot = dlgkit.load(spec, policy=tmp_path / "both")
    assert bot.start().send("green").kind == "slot"
    assert bot.start().hear([("green", 1.0)]).kind == "read_back"
    chat = bot.start()
    chat.hear([])
    assert bot.resume(chat.dump()).send("green").kind == "read_back"


def test_a_file_without_one_is_used_for_callers_too(spec, tmp_path, trainings):
    hierarchy = compile_spec(load_spec(spec))
    Policy(hierarchy, preferring(hierarchy, "confirm")).save(tmp_path / "typed")
    assert dlgkit.load(spec, policy=tmp_path / "typed").start().hear([("green", 1.0)]).kind == "read_back"
    assert trainings == []


def test_the_commands_store_prove_and_score_both(spec, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(dlg, [arguments[0], str(spec), *map(str, arguments[1:])])
        assert result.exit_code == 0, result.output
        return result.stdout

    saved = tmp_path / "both"
    run("train", "-o", saved, "--dialogues", 5000)
    policy = Policy.load(saved, compile_spec(load_spec(spec)))
    assert policy.for_callers not in (None, policy.q_values)
    typed, spoken = run("test", "--policy", saved).split("The policy for callers:")
    assert typed.count("proved  ") == spoken.count("proved  ") > 0
    assert "with the user caller" in run("eval", "--policy", saved, "--callers", "--show", 1)
