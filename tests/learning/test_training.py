"""The default method finds the best policy, beats the rules, adapts, and feels sensible."""

import math

import pytest

from dlgkit.engine.codes import PRESENT
from dlgkit.hierarchy import PolicyError, Run, Status
from dlgkit.learning import baselines, evaluate, simulator, train
from hierarchies import compile_text, comply, example, get_value, go_along, random_spec, trace, transcript

SIMILAR = {"one": "a", "other": "b", "both": "a, b"}
TIERS = ("low", "medium", "high")


@pytest.fixture(scope="module")
def flight():
    return train(example("flight"), dialogues=100_000).policy


def exact_values(error, corrects):
    """Value iteration for one slot `until filled`, worked out from the manual and sharing no code."""
    heard = {False: (1 - 2 * error / 3, (0.05, 0.15, 0.8)), True: (error / 3, (0.6, 0.3, 0.1))}
    chance = {
        (tier, wrong): p * tiers[at] for wrong, (p, tiers) in heard.items() for at, tier in enumerate(TIERS)
    }
    value = dict.fromkeys(("empty", *TIERS), 0.0)
    for _ in range(200):
        after_saying = error / 3 * value["empty"] + sum(p * value[tier] for (tier, _), p in chance.items())
        q = {"empty": {"ask": -1 + after_saying}}
        for tier in TIERS:
            wrong = chance[tier, True] / (chance[tier, True] + chance[tier, False])
            objection = corrects * after_saying + (1 - corrects) * value["empty"]
            q[tier] = {"accept": -20 * wrong, "confirm": -1.1 + wrong * objection}
        q["low"]["reask"] = q["empty"]["ask"]
        value = {status: max(actions.values()) for status, actions in q.items()}
    return q


@pytest.mark.parametrize(("error", "corrects"), [(0.03, 1), (0.3, 0), (0.3, 1), (0.9, 1)])
def test_it_agrees_with_exact_value_iteration(tmp_path, error, corrects):
    frame = "patience 50\nsubtask main\n  collect a\n    until filled\n    observe slots\n"
    hierarchy = compile_text(tmp_path, f"{frame}user u\n  error {error}\n  corrects {corrects}\n", "a")
    policy = train(hierarchy, dialogues=300_000).policy
    exact = exact_values(error, corrects)
    for status, actions in exact.items():
        learned = {
            action: get_value(policy, "main.collect", action, {"a.status": status}) for action in actions
        }
        best = max(actions, key=actions.get)
        assert max(learned, key=learned.get) == best
        assert learned[best] == pytest.approx(actions[best], abs=0.1)
    assert evaluate(policy, dialogues=200_000).reward == pytest.approx(exact["empty"]["ask"], rel=0.01)


def test_the_flight_policy_is_near_the_best_on_the_papers_budget(flight):
    score = evaluate(flight, dialogues=50_000)
    assert (score.success, score.actions < 12.9) == (1, True)


@pytest.mark.parametrize("given", [[], ["airline"], ["origin", "destination", "day", "daypart", "airline"]])
def test_the_flight_policy_keeps_its_manners(flight, given):
    run = Run(flight, "booking")
    for slot in given:
        run.fill(slot, Status.HIGH)
    parts = list(dict.fromkeys(f"{move.subtask}.{move.part.name}" for move in go_along(run)[:-1]))
    assert parts == [
        *("booking.greet", "mandatory.collect", "optional.collect", "booking.flights"),
        *("terminal.offer", "terminal.acknowledge", "booking.close"),
    ]


def test_the_same_seed_gives_the_same_policy_and_it_stops_by_itself():
    first, again, other = (train(example("pizza"), seed=seed) for seed in (1, 1, 2))
    assert first.policy.q_values == again.policy.q_values != other.policy.q_values
    assert first.dialogues == first.curve[-1].dialogues < 200_000


@pytest.mark.parametrize("seed", [4, 100, 113, 217])
def test_it_is_never_worse_than_a_rule(tmp_path, seed):
    hierarchy = compile_text(tmp_path, random_spec(seed))
    own = evaluate(train(hierarchy).policy)
    for _, policy in baselines(hierarchy):
        rival = evaluate(policy, dialogues=4000)
        assert own.reward > rival.reward - 3 * math.hypot(own.errors["reward"], rival.errors["reward"])


def test_a_struggling_user_is_moved_to_guided_questions_and_a_fluent_one_is_not():
    policy = train(example("adaptive")).policy
    sim, styles = simulator.scoring_simulation(policy, "pickup", 0), ([], [])
    for number in range(1000):
        guided = [sim.user.style == 1 for _ in trace(sim, number) if sim.state.act <= PRESENT]
        styles[sim.user.kind].append(guided)
    fluent, struggling = styles
    assert not any(guided[0] for guided in fluent + struggling)
    assert sum(map(sum, fluent)) / sum(map(len, fluent)) < 0.15
    assert sum(map(any, struggling)) / len(struggling) > 0.75
    assert {move.style for move in go_along(Run(policy, "pickup"))} == {"plain"}


@pytest.mark.parametrize("slots", ["a", "a b", "a b c d", "a b c d e f g h i j k l"])
@pytest.mark.parametrize("given", [0, 1, 3])
def test_exact_answers_are_asked_once_and_read_back_once_before_a_call(tmp_path, slots, given):
    names = slots.split()
    hierarchy = compile_text(tmp_path, f"subtask main\n  collect {', '.join(names)}\n  call f\n", slots)
    run = Run(train(hierarchy).policy, "main")
    for name in names[:given]:
        run.fill(name, Status.HIGH)
    run.volunteered = given > 1
    assert transcript(run) == [
        *(f"ask {name}" for name in names[given:]),
        f"go_ahead {slots}",
        "call",
        "done",
    ]


@pytest.mark.parametrize(
    ("reward", "order"), [("", "ab"), ("reward\n  -2 for one unless b.status is confirmed\n", "ba")]
)
def test_the_order_written_is_changed_only_for_a_reason(tmp_path, reward, order):
    source = f"subtask main\n  in any order\n  collect a as one\n  collect b as two\n{reward}"
    run = Run(train(compile_text(tmp_path, source, "a b")).policy, "main")
    for slot in order:
        move = run.next()
        assert move.asking == slot
        comply(run, move, Status.CONFIRMED)


def test_frames_of_one_shape_learn_from_each_other(tmp_path):
    def reward_for_a_frame(frames, dialogues):
        slots = [f"s{number}" for number in range(3 * frames)]
        parts = [f"  collect {', '.join(slots[at : at + 3])}\n" for at in range(0, len(slots), 3)]
        text = "subtask main\n" + "    compete plain, open, guided\n".join([*parts, ""])
        text += "user u\n  with open: extra 0.6\n  with guided: obey 0.95, error 0.03\n"
        hierarchy = compile_text(tmp_path, text, " ".join(slots))
        policy = train(hierarchy, dialogues=dialogues).policy
        return evaluate(policy, dialogues=40_000 // frames).reward / frames

    assert reward_for_a_frame(20, 1_500) == pytest.approx(reward_for_a_frame(1, 50_000), rel=0.015)


def test_tasks_that_differ_only_in_name_are_trained_once(tmp_path):
    source = "".join(f'subtask {name}\n  on "{name}"\n  collect {slots}\n' for name, slots in SIMILAR.items())
    training = train(compile_text(tmp_path, source, "a b"))
    values = training.policy.q_values
    assert len({point.task for point in training.curve}) == 2
    assert values["one"] == values["other"] != values["both"]
    assert max(values["one"]) > -2


def test_tasks_with_conditions_share_a_training_only_if_their_users_want_alike(tmp_path):
    limits = {"one": 4, "other": 4, "rare": 8}
    source = "".join(
        f'subtask {name}\n  on "{name}"\n  collect {name}_a\n  collect b when {name}_a > {limit}\n'
        for name, limit in limits.items()
    )
    training = train(compile_text(tmp_path, source, "one_a other_a rare_a b"), dialogues=2_000)
    assert {point.task for point in training.curve} == {"one", "rare"}


def test_a_spec_with_no_choices_needs_no_simulator(tmp_path):
    training = train(compile_text(tmp_path, 'subtask main\n  say "Hello."\n'), backend=pytest.fail)
    assert transcript(Run(training.policy, "main")) == ["say", "done"]


def test_a_style_that_no_frame_has_is_refused():
    with pytest.raises(PolicyError, match=r"'shouted'.*plain, guided"):
        train(example("adaptive"), style="shouted")
