"""The simulated user does what the manual says, at the rates written."""

import pytest

from dlgkit.engine import codes as c
from dlgkit.hierarchy import Policy
from dlgkit.learning import evaluate, simulator
from dlgkit_dsl import SpecError
from hierarchies import compile_text, trace

PEOPLE = 3000


def user(**rates):
    rates = {"obey": 1, "extra": 0, "error": 0} | rates
    return "user someone\n" + "".join(f"  {name} {value}\n" for name, value in rates.items())


@pytest.fixture
def first_answers(tmp_path):
    """Each person's answer to `ask a`, such as `+-.`: a is right, b is wrong and c is empty."""

    def ask(people):
        hierarchy = compile_text(tmp_path, "subtask main\n  collect a, b, c\n" + people, "a b c")
        sim = simulator.scoring_simulation(Policy.fallback(hierarchy), "main", 0)
        for number in range(PEOPLE):
            next(trace(sim, number))
            held = zip(sim.state.status, sim.user.wrong, strict=True)
            yield "".join("+-"[wrong] if status else "." for status, wrong in held), sim.state.status[0]

    return ask


@pytest.mark.parametrize(
    ("people", "shares"),
    [
        (user(obey=0.6), {"+..": 0.6, ".+.": 0.2, "..+": 0.2}),
        (user(extra=0.5), {"+..": 0.25, "++.": 0.25, "+.+": 0.25, "+++": 0.25}),
        (user(obey=0, extra=0.5), {".+.": 0.25, "..+": 0.25, ".++": 0.5}),
        (user(error=0.6), {"+..": 0.4, "...": 0.2, "-..": 0.2, "+-.": 0.1, "+.-": 0.1}),
        (user(error=0.6, lost=0.5, replaced=0.5), {"+..": 0.4, "...": 0.3, "-..": 0.3}),
        (user(error=0.6, lost=0), {"+..": 0.4, "-..": 0.3, "+-.": 0.15, "+.-": 0.15}),
        (user(share=3) + user(extra=1).replace("someone", "other"), {"+..": 0.75, "+++": 0.25}),
        (user(obey=0) + "  with plain: obey 1\n", {"+..": 1}),
    ],
)
def test_an_answer(first_answers, people, shares):
    answers = [answer for answer, _ in first_answers(people)]
    assert {it: answers.count(it) / PEOPLE for it in set(answers)} == pytest.approx(shares, abs=0.03)


@pytest.mark.parametrize(
    ("rates", "right", "wrong"),
    [
        ({"confidence": "informative"}, 0.05, 0.6),
        ({"confidence": "uninformative"}, 1 / 3, 1 / 3),
        ({"right_low": 0.5, "wrong_high": 0.7}, 0.5, 0.2),
    ],
)
def test_how_often_confidence_is_low(first_answers, rates, right, wrong):
    answers = list(first_answers(user(error=0.9, **rates)))
    for mark, expected in (("+", right), ("-", wrong)):
        tiers = [status for answer, status in answers if answer[0] == mark]
        assert tiers.count(c.LOW) / len(tiers) == pytest.approx(expected, abs=0.05)


@pytest.fixture
def score(tmp_path):
    (tmp_path / "stock.csv").write_text("name,a\nnail,1\nbolt,2\nnut,3\n")
    return lambda source: evaluate(Policy.fallback(compile_text(tmp_path, "patience 30\n" + source, "a b")))


def test_only_an_echo_lets_a_wrong_value_through(score):
    echoing = "subtask main\n  collect a, b\n    always echo when count(empty) > 0\n"
    assert score(echoing + user(error=0.3, notices=1)).success == 1
    assert score(echoing.replace("always", "never") + user(error=0.3, notices=0)).success == 1
    # Of first answers that are not lost, 0.1 are wrong with b still empty.
    assert score(echoing + user(error=0.3, notices=0)).success == pytest.approx(1 - 0.1 / 0.9, abs=0.015)


def test_a_bare_no_to_several_values_leads_to_which(score):
    source = "subtask main\n  collect a, b\n"
    assert score(source + user(error=0.5, corrects=1)).acts["which"] == 0
    assert score(source + user(error=0.5, corrects=0)).acts["which"] > 0.1


def test_a_go_ahead_catches_every_wrong_value(score):
    result = score(
        "subtask main\n  collect a, b\n    never confirm, confirm_all\n  call f\n" + user(error=0.5)
    )
    assert (result.success, result.acts["call"]) == (1, 1)
    assert result.acts["go_ahead"] > 1


def test_a_lost_yes_is_asked_for_again_and_a_flipped_no_lets_a_wrong_value_through(score):
    paying = "subtask main\n  collect a\n    never confirm, reask\n  call f\n"
    assert score(paying + user(yesno_lost=0.5)).acts["go_ahead"] == pytest.approx(2, abs=0.05)
    # Half of all values are wrong, and each of those gets a bare no.
    misheard = score(paying + user(error=0.5, replaced=1, corrects=0, yesno_flipped=0.2))
    assert 0.1 < 1 - misheard.success < 0.25
    assert misheard.reward < -misheard.turns - 19 * (1 - misheard.success)


def test_an_offer_shows_up_a_wrong_value_at_the_cost_of_a_turn(score):
    search = 'table stock: "stock.csv"\nslot part: row of stock\nsubtask main\n  collect a\n'
    search += "    never confirm, reask\n  query stock by a\n  offer part\n"
    clean, noisy = (score(search + user(error=error, replaced=1)) for error in (0, 0.2))
    assert (clean.acts["present"], noisy.success) == (1, 1)
    assert noisy.acts["present"] == pytest.approx(1 / 0.8, abs=0.03)


@pytest.mark.parametrize("rates", [{"lost": 0.7, "inserted": 0.7}, {"lost": 0, "replaced": 0, "inserted": 0}])
def test_the_shares_of_a_mix_must_add_up(score, rates):
    with pytest.raises(SpecError, match="are shares of 1, but add up to"):
        score("subtask main\n  collect a\n" + user(**rates))


def test_conditions_come_true_as_often_as_the_types_allow(score):
    result = score('subtask main\n  collect a\n  say "Many." when a > 6\n' + user())
    assert result.acts["say"] == pytest.approx(1 / 3, abs=0.08)


def test_a_user_who_finds_nothing_settles_for_something(score):
    result = score('table stock: "stock.csv"\nsubtask main\n  collect a\n  query stock by a\n' + user())
    assert result.acts["query"] == pytest.approx(1 + 2 / 3, abs=0.08)
    assert result.success == 1
