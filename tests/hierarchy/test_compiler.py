import subprocess
import sys

import pytest

from dlgkit.hierarchy.sizes import primitive_actions, smdps
from dlgkit_dsl import SpecError
from hierarchies import ROOT, compile_text, example

BASE = """
    table stock: "stock.csv"
    slot item: row of stock
    slot a: number 1..9
      ask "How many?"
    subtask main
      collect a
      query stock by a
      offer item
      say "Thanks."
"""


def test_the_flight_spec_is_the_papers_hierarchy():
    task = example("flight").tasks["booking"]
    sizes = {smdp.name: (smdp.states, smdp.actions) for smdp in smdps(task)}
    assert (len(sizes), primitive_actions(task), task.tree.cells) == (11, 25, 55_367)
    assert sizes["booking"] == (4 * 3**3 * 2**2, 6)
    assert sizes["mandatory.collect/open"] == (4 * 5**4, 7)
    assert sizes["optional.collect/plain"] == (5, 3)


def test_a_frames_table_stops_growing_with_its_slots(tmp_path):
    def cells(count):
        names = [f"s{number}" for number in range(count)]
        hierarchy = compile_text(tmp_path, f"subtask main\n  collect {', '.join(names)}\n", " ".join(names))
        return hierarchy.tasks["main"].tree.cells

    assert cells(2) < cells(4) == cells(200)


@pytest.mark.parametrize(
    ("old", "new", "same_shape", "same_key"),
    [
        ("How many?", "How much?", True, True),
        ('      say "Thanks."', '\n      say "Cheers." # reworded', True, True),
        ("1..9", "1..99", True, False),
        ("subtask main", "user slow\n      error 0.5\n    subtask main", True, False),
        ("subtask main", "reward\n      -2 otherwise\n    subtask main", False, False),
        ("collect a", "collect a\n        never reask", False, False),
    ],
)
def test_only_what_affects_training_is_hashed(tmp_path, old, new, same_shape, same_key):
    (tmp_path / "stock.csv").write_text("name,a\nnail,1\n")
    before, after = compile_text(tmp_path, BASE), compile_text(tmp_path, BASE.replace(old, new))
    assert (before.shape == after.shape, before.key == after.key) == (same_shape, same_key)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (
            "collect a, b, c, d, e, f, g, h\n    observe trouble, slots",
            r"(?s)test.dlg:4:.*`main.collect` has 7,031,250 state-actions.*h.status \(5\) × trouble \(3\)",
        ),
        ("collect a\n    never ask", "No action is left for `main.collect` to ask"),
        ("collect a, b\n    never confirm, confirm_all", "No action is left for `main.collect` to settle"),
        ('say "Hi." as greet\n  never greet', "No action is left for `main` to get `greet` done"),
        (
            "in any order\n  collect a as one when b > 1\n  collect b as two when a > 1",
            "`one` waits for `two` waits for `one`",
        ),
    ],
)
def test_what_cannot_work_is_refused_by_name(tmp_path, parts, message):
    with pytest.raises(SpecError, match=message):
        compile_text(tmp_path, f"subtask main\n  {parts}\n", "a b c d e f g h")


def test_running_a_policy_needs_neither_numba_nor_numpy():
    script = """if True:
        import sys
        from dlgkit.hierarchy import Policy, Run, compile_spec
        from dlgkit_dsl import load_spec
        Run(Policy.fallback(compile_spec(load_spec("specs/flight.dlg"))), "booking").next()
        assert not {"numba", "numpy"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
