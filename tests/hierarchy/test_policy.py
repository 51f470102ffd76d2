import os
import pickle
from pathlib import Path

import pytest

from dlgkit.hierarchy import Policy, PolicyError
from hierarchies import blank_policy, compile_text, example, set_value

SOURCE = "subtask main\n  collect a, b\n    compete plain, guided\n"


@pytest.fixture
def policy(tmp_path):
    policy = blank_policy(compile_text(tmp_path, SOURCE, "a b"), method="paper", style="guided")
    set_value(policy, "main.collect", "confirm", -1.25)
    return policy


@pytest.fixture
def path(tmp_path, policy):
    policy.save(tmp_path / "out" / "saved.policy")
    return tmp_path / "out" / "saved.policy"


def test_a_policy_survives_its_file(policy, path):
    loaded = Policy.load(path, policy.hierarchy)
    assert (loaded.q_values, loaded.method, loaded.style) == (policy.q_values, "paper", "guided")


def test_a_policy_for_another_spec_is_refused_by_name(path, tmp_path):
    with pytest.raises(PolicyError, match="trained for the spec 'test', not for 'pizza'"):
        Policy.load(path, example("pizza"))
    with pytest.raises(PolicyError, match="another version of the spec 'test'"):
        Policy.load(path, compile_text(tmp_path, SOURCE.replace("a, b", "b, a"), "a b"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda _: b"", "not a dlgkit policy"),
        (lambda _: pickle.dumps({"format": "dlgkit policy"}), "not a dlgkit policy"),
        (lambda _: b"[" * 100_000, "not a dlgkit policy"),
        (lambda whole: whole[:30], "not a dlgkit policy"),
        (lambda whole: whole[:-1], "truncated or damaged"),
        (lambda whole: whole[:-40] + bytes(40), "truncated or damaged"),
        (lambda whole: whole.replace(b'["main"]', b'["other"]'), "truncated or damaged"),
        (lambda whole: whole.replace(b'"version": 2', b'"version": 9'), "format version 9"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_by_name(policy, path, damage, message):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(PolicyError, match=f"saved.policy.*{message}"):
        Policy.load(path, policy.hierarchy)


def test_a_missing_file_and_an_impossible_path_are_named(policy, path):
    with pytest.raises(PolicyError, match="cannot read the policy nowhere"):
        Policy.load("nowhere", policy.hierarchy)
    with pytest.raises(PolicyError, match="cannot write the policy"):
        policy.save(path / "inside")


def test_a_pipe_is_written_to_and_not_replaced(policy, path):
    os.mkfifo(pipe := path.with_name("pipe"))
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        policy.save(pipe)
        assert (reader.read(), pipe.is_fifo()) == (path.read_bytes(), True)


def test_an_interrupted_save_leaves_the_old_file_and_nothing_else(policy, path, monkeypatch):
    def interrupt(draft, contents):
        with draft.open("wb") as file:
            file.write(contents[:10])
        raise KeyboardInterrupt

    before = path.read_bytes()
    monkeypatch.setattr(Path, "write_bytes", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Policy.fallback(policy.hierarchy).save(path)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)
