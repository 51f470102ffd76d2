"""One engine, run two ways."""

import ast
import inspect
import os
import subprocess
import sys
from array import array
from pathlib import Path

import numba
import pytest
from attrs import evolve
from numba.core import codegen, compiler

from dlgkit.engine.codes import NONE
from dlgkit.engine.state import copy_state
from dlgkit.hierarchy import Policy
from dlgkit.learning import kernel, simulator, train
from dlgkit.learning.simulation import conditions, dialogue
from dlgkit.learning.simulator import compiled, interpreted
from hierarchies import compile_text, example, random_spec


@pytest.fixture(params=["flight", "restaurant", 3, 4])
def hierarchy(request, tmp_path):
    if isinstance(request.param, str):
        return example(request.param)
    return compile_text(tmp_path, random_spec(request.param))


def trajectories(backend, policy):
    sim = simulator.scoring_simulation(policy, policy.hierarchy.spec.roots[0], seed=7)
    sim.trail = array("q", [0] * 200)
    play = backend(sim)
    for number in range(100):
        play(number, 1)
        yield sim.trail.tolist(), sim.tally.tolist()


def test_the_same_draws_give_the_same_trajectories(hierarchy):
    policy = train(hierarchy, dialogues=5000).policy
    plain = list(trajectories(interpreted, policy))
    assert plain == list(trajectories(compiled(), policy))
    assert len({tuple(trail) for trail, _ in plain}) > 20


@pytest.mark.parametrize("method", ["default", "paper"])
def test_both_ways_learn_the_same_values(method):
    hierarchy = example("adaptive")
    plain, fast = (
        train(hierarchy, dialogues=1200, method=method, backend=it) for it in (interpreted, compiled())
    )
    assert plain.policy.q_values == fast.policy.q_values
    assert len(set(plain.policy.q_values["pickup"])) > 50


def test_the_cache_is_keyed_on_every_module_that_the_kernel_uses():
    keyed = {module.__name__ for module in kernel.SOURCES}
    for module in kernel.JITTED:
        for statement in ast.parse(inspect.getsource(module)).body:
            if isinstance(statement, ast.ImportFrom) and statement.module.startswith("dlgkit"):
                assert statement.module in keyed or all(
                    f"{statement.module}.{it.name}" in keyed for it in statement.names
                )


def test_a_new_spec_in_a_new_process_compiles_nothing(tmp_path):
    compiled()
    compile_text(tmp_path, "subtask main\n  collect x, y\n    never reask when trouble > 0\n", "x y")
    script = """if True:
        import pathlib, dlgkit
        stages = set()
        dlgkit.load(pathlib.Path("test.dlg"), progress=lambda it: stages.add(it.stage))
        assert stages == {"training"}, stages
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("damaged", [".nbi", ".nbc"])
def test_a_truncated_cache_is_replaced(tmp_path, monkeypatch, damaged):
    """With a small function in place of the kernel, which takes too long to compile."""
    monkeypatch.setattr(numba.core.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernel, "dispatcher", lambda: functions[-1])
    functions, compilations = [], []

    def load():
        functions.append(numba.njit(add_up, cache=True))
        return kernel.load_kernel(lambda: compilations.append(len(functions)))(1, 2, 3)

    load()
    [file] = tmp_path.rglob(f"*{damaged}")
    file.write_bytes(file.read_bytes()[:40])
    assert (load(), load(), compilations) == (6, 6, [1, 2])


def add_up(first, second, third):
    return first + second + third


def test_training_works_with_numba_switched_off(tmp_path):
    compile_text(tmp_path, "subtask main\n  collect x\n", "x")
    command = [Path(sys.executable).with_name("dlg"), "train", "test.dlg", "--dialogues", "200"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    result = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
    )
    assert "Simulated 200 dialogues" in result.stdout


@pytest.mark.parametrize("seed", range(12))
def test_the_simulator_misses_no_condition_that_a_step_has_moved(tmp_path, seed):
    hierarchy = compile_text(tmp_path, random_spec(seed))
    sim = simulator.scoring_simulation(Policy.fallback(hierarchy), hierarchy.spec.roots[0], seed)
    for number in range(15):
        dialogue.begin(sim, number)
        while not dialogue.is_over(sim):
            dialogue.step(sim)
            whole = evolve(sim, state=copy_state(sim.state))
            conditions.reveal_all(whole)
            assert (whole.state.facts, whole.state.wanted) == (sim.state.facts, sim.state.wanted)
            for node in sim.state.task.conditional_nodes:
                if node.index not in sim.user.conditions.watchful_parts:
                    assert whole.state.skipped[node.index] == sim.state.skipped[node.index]


@pytest.mark.parametrize("index", [NONE, 10_000])
def test_the_kernel_of_the_tests_refuses_an_index_out_of_range(index):
    sim = simulator.scoring_simulation(Policy.fallback(example("pizza")), "order", seed=0)
    first, *rest = sim.state.task.slots
    sim.state.task = evolve(sim.state.task, slots=(evolve(first, index=index), *rest))
    with pytest.raises(IndexError, match="kernel"):
        compiled()(sim)(0, 1)


@pytest.mark.parametrize("method", kernel.PRIVATE_METHODS)
def test_numbas_own_compiler_is_used_if_a_private_method_is_gone(monkeypatch, method):
    assert kernel.inner_compiler() is kernel.InnerCompiler
    for owner in codegen.JITCodeLibrary.__mro__:
        if method in vars(owner):
            monkeypatch.delattr(owner, method)
    assert kernel.inner_compiler() is compiler.Compiler
