"""The paper's mechanics, on cases small enough to work by hand. The user never errs unless a test says so."""

import pytest

from dlgkit.hierarchy import Policy
from dlgkit.learning import evaluate
from dlgkit.learning.simulation.simulation_state import HSMQ
from dlgkit.learning.simulator import TRAINING, compiled, interpreted, new_learner, new_simulation
from dlgkit.learning.users import population
from hierarchies import blank_policy, compile_text, get_value, set_value, trace

PERFECT = "user perfect\n  obey 1\n  extra 0\n  error 0\n"
ONE_SLOT = """subtask main
  observe main
  collect a
    observe count(empty)
    compete plain, guided
  say "Bye."
reward
  -1 otherwise
"""
EMPTY, PENDING = {"count(empty)": "1"}, {"count(empty)": "0"}
UNFILLED, FILLED = {"main": "unfilled"}, {"main": "filled"}
SECOND_STEP = 100 / 101


def learning_lab(policy, **settings):
    task, state = policy.hierarchy.tasks["main"], policy.start("main")
    learner = new_learner(task.tree, HSMQ, tables=state.q_values, **settings)
    return new_simulation(state, population(task), learner, 0, TRAINING)


@pytest.fixture(params=["interpreted", "compiled"])
def backend(request):
    return interpreted if request.param == "interpreted" else compiled()


@pytest.fixture
def primed(tmp_path):
    """Greedy choices are collect, ask, confirm, say."""
    policy = blank_policy(compile_text(tmp_path, ONE_SLOT + PERFECT, "a"), -100.0, method="paper")
    set_value(policy, "main", "collect", -9, UNFILLED)
    set_value(policy, "main", "say", -2, FILLED)
    set_value(policy, "main.collect", "ask (plain)", -5, EMPTY)
    set_value(policy, "main.collect", "confirm", -4, PENDING)
    return policy


def test_the_smdp_update_discounts_by_how_long_an_action_lasted(primed, backend):
    backend(learning_lab(primed, gamma=0.5))(0, 1)
    assert get_value(primed, "main.collect", "ask (plain)", EMPTY) == -1 + 0.5 * -4
    assert get_value(primed, "main.collect", "confirm", PENDING) == pytest.approx(-4 + SECOND_STEP * (-1 + 4))
    assert get_value(primed, "main", "collect", UNFILLED) == (-1 + 0.5 * -1) + 0.5**2 * -2
    assert get_value(primed, "main", "say", FILLED) == pytest.approx(-2 + SECOND_STEP * (-1 + 2))


def test_an_interrupted_step_is_not_learned_but_its_parent_learns(primed, backend):
    set_value(primed, "main", "collect", -1.5, FILLED)
    backend(learning_lab(primed, gamma=0.5, omega=1.0))(0, 1)
    assert get_value(primed, "main.collect", "ask (plain)", EMPTY) == -5
    assert get_value(primed, "main", "collect", UNFILLED) == -1 + 0.5 * -1.5
    assert get_value(primed, "main.collect", "confirm", PENDING) == -1


def test_a_member_learns_from_its_own_values_alone(primed, backend):
    set_value(primed, "main.collect", "reask (guided)", 0, PENDING)
    backend(learning_lab(primed))(0, 1)
    assert get_value(primed, "main.collect", "ask (plain)", EMPTY) == -1 + -4


def test_an_illegal_action_changes_nothing_and_costs_a_step(primed, backend):
    set_value(primed, "main.collect", "confirm", -4.5, EMPTY)
    backend(learning_lab(primed))(0, 1)
    assert get_value(primed, "main.collect", "confirm", EMPTY) == -1 + -4.5


GREETING = """subtask main
  in any order
  say "Hello." as greet
  collect a, b
    compete guided, plain
    observe count(empty), count(pending)
  say "Bye." as close
"""
SCRIPT = [
    ["greet"],
    *(["collect", act] for act in ("confirm", "ask (guided)", "ask (guided)", "confirm_all")),
    *(["greet"], ["collect"], ["close"]),
]
"""Eight steps, of which the second comes too soon, and the sixth and seventh repeat a part."""


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("0 when done\n  -1 otherwise", [-1, -1, -1, -1, 0, -1, -1, 0]),
        ("-7 when illegal\n  0 otherwise", [0, -7, 0, 0, 0, -7, -7, 0]),
        ("-7 when stalled\n  0 otherwise", [0, -7, 0, 0, 0, -7, -7, 0]),
        ("-7 when repeated\n  0 otherwise", [0, 0, 0, 0, 0, -7, -7, 0]),
        ("-3 * read / 2 otherwise", [0, 0, 0, 0, -3, 0, 0, 0]),
        ("-count(empty) for ask\n  0 otherwise", [0, 0, -2, -1, 0, 0, 0, 0]),
        ("-7 for ask unless a.status is empty\n  0 otherwise", [0, 0, 0, -7, 0, 0, 0, 0]),
        ("-7 for collect when greet is done and not repeated\n  0 otherwise", [0, -7, 0, 0, 0, 0, 0, 0]),
        ("-7 for close", [0, -1, -1.2, -1.2, -1.2, -1, -1, -7]),
    ],
)
def test_each_reward_clause(tmp_path, clauses, expected):
    policy = blank_policy(
        compile_text(tmp_path, f"{GREETING}reward\n  {clauses}\n{PERFECT}", "a b"), method="paper"
    )
    sim = learning_lab(policy)
    rewards, playing = [], trace(sim, 0)
    for choices in SCRIPT:
        policy.q_values["main"][:] = blank_policy(policy.hierarchy, -1e9).q_values["main"]
        for smdp, action in zip(("main", "main.collect"), choices, strict=False):
            set_value(policy, smdp, action, 1e9)
        before = sim.reward
        next(playing)
        rewards.append(sim.reward - before)
    assert rewards == pytest.approx(expected)


def test_a_frames_own_clauses_are_tried_first(tmp_path):
    source = "subtask main\n  collect a\n    reward\n      -5 for ask\nreward\n  -1 otherwise\n"
    assert evaluate(Policy.fallback(compile_text(tmp_path, source + PERFECT, "a")), dialogues=10).reward == -6


@pytest.mark.parametrize(("signal", "patience", "share"), [("wrong", 50, 1 / 2), ("gave_up", 1, 1 / 3)])
def test_a_bad_ending_counts_once(tmp_path, signal, patience, share):
    """A value that is always garbled is lost, wrong or right in equal thirds."""
    source = f"""patience {patience}
subtask main
  do inner
subtask inner
  collect a
    until filled
    always accept when count(empty) is 0
reward
  -7 * {signal} otherwise
user noisy
  error 1
"""
    score = evaluate(Policy.fallback(compile_text(tmp_path, source, "a")))
    ended_so = score.endings["gave_up"] if signal == "gave_up" else 1 - score.success
    assert score.reward == pytest.approx(-7 * ended_so)
    assert ended_so == pytest.approx(share, abs=0.02)
