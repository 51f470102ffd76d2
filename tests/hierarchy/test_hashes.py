"""The hashes in the policies and saved dialogues of version 0.1, which must go on being recognised."""

import pytest
from attrs import frozen

from dlgkit.engine.structure import Op
from dlgkit.hierarchy import compile_spec
from dlgkit.hierarchy.hashes import FORMAT, digest
from dlgkit_dsl import load_spec
from hierarchies import ROOT, compile_text, example

AS_RELEASED = ROOT / "tests" / "formats" / "version_1" / "examples"

# The spec's shape, and the layout of its first task. Before editing an example, copy it to AS_RELEASED.
PINNED = {
    "adaptive": ("dbd315bb683015c110b2b0bcc21d8bee", 186347438),
    "bank": ("59566f32cdc169f7400abe7d756b9ec3", 4279194080),
    "casa": ("3634ca68facb2df1b545025537f59f6b", 2713803960),
    "clinic": ("a3a491c9ae85f6ae1e47b788b8b34772", 903929308),
    "flight": ("71747573726fe70d141cd1e3a516e8ee", 4123883574),
    "home": ("edb3c0925d1753e5d5dce57e38487703", 3051744787),
    "pizza": ("bbaad99a943f8e54c3cc01a65fbb87d2", 3603811218),
    "restaurant": ("d5e6b2895dad312a0498e0bb939d66b7", 2995719924),
}

# The library's roles that had a frame then.
ROLES = (
    *("light:brightness", "light:color", "light:color_temperature", "fan:speed", "cover:position"),
    *("valve:position", "thermal:temperature", "freezer:temperature", "freezer:mode"),
    *("fryer:temperature", "fryer:timer", "microwave:timer", "microwave:power"),
)

EVERY_KIND_OF_CONDITION = """\
dialogue t
slot d: date
slot t: time
slot n: number 1..9
  allow any
slot k: a | b
slot y: yesno
subtask m
  collect d, t, n, k, y
  say "a" when d > 2030-01-02 or t < 12:30
  say "b" when n is any and not k is a
  say "c" when y and n is nothing
  say "e" when trouble > 0
  call f
  say "d" when f.x > 1.5
"""


def hashes(hierarchy):
    return hierarchy.shape, next(iter(hierarchy.tasks.values())).layout


@pytest.mark.parametrize("name", PINNED)
def test_each_example_keeps_its_hashes(name):
    copy = AS_RELEASED / f"{name}.dlg"
    hierarchy = compile_spec(load_spec(copy) if copy.exists() else example(name).spec, trusts_offers=False)
    _, layout = hashes(hierarchy)
    assert (hierarchy.shape_for(ROLES), layout) == PINNED[name]


def test_each_kind_of_condition_keeps_its_spelling(tmp_path):
    hierarchy = compile_text(tmp_path, EVERY_KIND_OF_CONDITION)
    assert hashes(hierarchy) == ("338a63a27f175c587f1caf2687bee011", 243131565)


def test_a_new_field_changes_a_hash_only_where_it_is_used(monkeypatch):
    @frozen
    class LaterOp(Op):
        item: int = 0

    monkeypatch.setitem(FORMAT, LaterOp, FORMAT[Op])
    assert digest(LaterOp(1)) == digest(Op(1)) != digest(LaterOp(1, item=2))
