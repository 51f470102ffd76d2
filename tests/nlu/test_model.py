"""Tasks by meaning with a sentence encoder."""

import sys

import pytest

import dlgkit
from scripted import Caller, load

MODEL = 'model "Xenova/all-MiniLM-L6-v2"\n'
GYM = """
subtask join
  on "become a member", "sign up"
  say "Welcome."
subtask leave
  on "end my membership", "leave the gym"
  say "Sorry to see you go."
subtask swim
  on "pool timetable", "swimming lessons"
  say "Daily."
subtask pain
  on "see the physiotherapist", "I have an injury"
  say "Room 2."
"""


def test_a_missing_extra_fails_the_load(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "dlgkit.nlu.meaning.encoder", raising=False)
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(dlgkit.ModelError, match=r"pip install .*\[model\]"):
        load(tmp_path, MODEL + GYM)


@pytest.mark.real
def test_a_folder_without_a_model_fails_the_load(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(dlgkit.ModelError, match=r"tokenizer\.json"):
        load(tmp_path, 'model "./empty"\n' + GYM)


@pytest.mark.real
def test_the_model_understands_lines_that_share_no_word(tmp_path):
    bot = load(tmp_path, MODEL + GYM)
    assert bot.understand("my knee is sprained and hurts").tasks[:1] == ("pain",)
    assert "Daily." in Caller(bot).say("when can I go for a swim").last
    for line in ("who won the election", "I don't want to go swimming", "\ud800 " + "word " * 1500):
        assert not bot.understand(line).tasks


@pytest.mark.real
def test_the_phrases_vectors_are_cached_and_a_spoilt_cache_is_remade(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    load(tmp_path, MODEL + GYM)
    (cached,) = tmp_path.glob("dlgkit/vectors/*")
    made, whole = cached.stat().st_mtime_ns, cached.read_bytes()
    load(tmp_path, MODEL + GYM)
    assert cached.stat().st_mtime_ns == made
    cached.write_bytes(whole[:200])
    load(tmp_path, MODEL + GYM)
    assert cached.read_bytes() == whole
