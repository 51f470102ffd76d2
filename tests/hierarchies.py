"""Compiles specs written in a test, and sets a policy's values by name."""

import runpy
import textwrap
from array import array
from pathlib import Path

from dlgkit.engine.codes import NONE, UNTRIED
from dlgkit.hierarchy import Policy, Status, UserTurn, Verdict, compile_spec
from dlgkit.hierarchy.moves import MoveKind
from dlgkit.hierarchy.smdps import describe_row
from dlgkit.learning.simulation import dialogue
from dlgkit_dsl import load_spec

ROOT = Path(__file__).parents[1]
random_spec = runpy.run_path(ROOT / "benchmarks" / "random_specs.py")["random_spec"]


def example(name):
    return compile_spec(load_spec(ROOT / "specs" / f"{name}.dlg"))


def compile_text(folder, source, numbers=""):
    """`numbers` names slots of type number, to save writing them out."""
    source = textwrap.dedent(source)
    heading = "" if source.startswith("dialogue") else "dialogue test\n"
    slots = "".join(f"\nslot {name}: number 1..9\n" for name in numbers.split())
    path = folder / "test.dlg"
    path.write_text(heading + source + slots, encoding="utf-8")
    return compile_spec(load_spec(path))


def blank_policy(hierarchy, value=UNTRIED, **options):
    values = {name: array("d", [value]) * task.tree.cells for name, task in hierarchy.tasks.items()}
    return Policy(hierarchy, values, **options)


def cells(policy, smdp, action, observed):
    """Where the main task keeps an action's values, in the rows that agree with `observed`."""
    task = policy.hierarchy.tasks["main"]
    node = next(task.tree.nodes[place.index] for place in task.outline.places if place.name == smdp)
    for row in range(node.states):
        if observed.items() <= describe_row(task.observations[node.index], row).items():
            for column in range(len(node.actions)):
                if task.action_name(node, column) == action:
                    yield node.offset + row * len(node.actions) + column


def set_value(policy, smdp, action, value, observed=None):
    found = list(cells(policy, smdp, action, observed or {}))
    assert found
    for cell in found:
        policy.q_values["main"][cell] = value


def get_value(policy, smdp, action, observed):
    return policy.q_values["main"][next(cells(policy, smdp, action, observed))]


def trace(sim, number):
    """Play a simulated dialogue as plain Python, pausing after each primitive act."""
    dialogue.begin(sim, number)
    while not dialogue.is_over(sim):
        if dialogue.step(sim) != NONE:
            yield


def summary(move):
    """Such as `ask a`, `echo b a` (reading a, asking b), or `say`."""
    return " ".join([move.kind.value, *filter(None, [move.asking]), *move.reading])


def comply(run, move, status=Status.HIGH, rows=2):
    """Do just as a move asks."""
    if move.kind in (MoveKind.SAY, MoveKind.CALL, MoveKind.LOOK, MoveKind.SET):
        run.finish()
    elif move.kind is MoveKind.QUERY:
        run.found(move.part, rows)
    elif move.kind is MoveKind.WHICH:
        run.take_turn(UserTurn(verdict=Verdict.WITHDRAW))
    else:
        run.take_turn(UserTurn({move.asking: status} if move.asking else {}, verdict=Verdict.YES))


def go_along(run, until="done"):
    """The moves made to a user who answers exactly, up to the first of a kind, which is left unanswered."""
    moves = [run.next()]
    while moves[-1].kind.value not in (until, "done", "stuck", "stop", "finish", "hand_over"):
        assert len(moves) < 500
        comply(run, moves[-1])
        moves.append(run.next())
    return moves


def transcript(run, until="done"):
    return [summary(move) for move in go_along(run, until)]
