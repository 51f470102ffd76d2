"""Known rates, through real conversations and their log, and back."""

import json

import pytest
from click.testing import CliRunner

import dlgkit
from dlgkit.analysis.fit import fit
from dlgkit.analysis.log_reading import read_conversations, read_records
from dlgkit.cli.main import dlg
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit.learning import evaluate, train
from dlgkit_dsl import load_spec
from dlgkit_dsl.model.rates import all_rates
from logged_callers import NOISE, write_log

GROVE = """
dialogue grove
patience 6
type tree: ash | birch | cedar
slot north: tree
slot south: tree
slot east: tree
slot west: tree
subtask planting
"""
RATES = {
    "plain": {"obey": 0.6, "extra": 0.35, "error": 0.35, "corrects": 0.6, "notices": 0.6},
    "guided": {"obey": 0.9, "extra": 0.1, "error": 0.2, "corrects": 0.85, "notices": 0.9},
}
TRUE_USER = "user caller\n" + "".join(
    f"  with {style}: {', '.join(f'{rate} {value}' for rate, value in rates.items())}\n"
    for style, rates in RATES.items()
)
BOTH_STYLES = """
    always plain when count(empty) is 4 or count(empty) is 2
    always guided when count(empty) is 3 or count(empty) is 1
"""
ECHOES = "    always echo when focus.status > low\n"


def write_spec(path, rules="", user=""):
    frame = f"  collect north, south, east, west\n    compete plain, guided\n{rules}"
    path.write_text(f"{GROVE}{frame}  call plant\n{user}")
    return path


def bot_with(folder, rules):
    path = write_spec(folder / "grove.dlg", rules)
    Policy.fallback(compile_spec(load_spec(path))).save(folder / "policy")
    return dlgkit.load(path, {"plant": lambda: None}, policy=folder / "policy")


def fitted_to(log, bot):
    return fit(bot.spec, read_conversations(read_records([log], "grove")), all_rates())


def values_of(fitted):
    return {rate: it.value for rate, it in fitted.overall.estimates.items()}


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grove")
    bot = bot_with(folder, BOTH_STYLES)
    return write_log(folder / "log.jsonl", bot, RATES, 2_000), bot


def test_it_recovers_the_rates_of_each_style(logged):
    fitted = fitted_to(*logged)
    for style, rates in fitted.by_style.items():
        assert {"obey", "extra", "error"} <= rates.estimates.keys()
        for rate, estimate in rates.estimates.items():
            assert estimate.value == pytest.approx(RATES[style][rate], abs=0.05), (style, rate)
    assert {name: values_of(fitted)[name] for name in NOISE} == pytest.approx(NOISE, abs=0.04)
    assert fitted.by_style.keys() == RATES.keys()
    assert "corrects" in fitted.by_style["guided"].estimates


def test_a_bot_that_never_echoes_cannot_show_what_users_notice(logged):
    assert "notices" not in fitted_to(*logged).overall.estimates


def test_the_pasted_user_trains_a_policy_as_good_as_the_true_one(logged, tmp_path):
    log, bot = logged
    printed = CliRunner().invoke(dlg, ["fit", str(bot.spec.path), str(log)]).stdout
    true = compile_spec(load_spec(write_spec(tmp_path / "true.dlg", user=TRUE_USER)))
    pasted = compile_spec(load_spec(write_spec(tmp_path / "pasted.dlg", user=printed)))
    best, ours = (
        evaluate(Policy(true, train(it).policy.q_values), dialogues=40_000) for it in (true, pasted)
    )
    assert ours.reward == pytest.approx(best.reward, rel=0.02)
    assert evaluate(Policy.fallback(true)).reward != pytest.approx(best.reward, rel=0.02)


def test_echoes_show_what_users_notice_and_confidence_may_tell_nothing(tmp_path):
    bot, rates = bot_with(tmp_path, ECHOES), RATES["plain"] | {"extra": 0.05, "notices": 0.7}
    noise = NOISE | {name: 1 / 3 for name in NOISE if name.startswith(("right", "wrong"))}
    log = write_log(tmp_path / "log.jsonl", bot, {"plain": rates}, 1_000, **noise)
    assert values_of(fitted_to(log, bot)) == pytest.approx(rates | noise, abs=0.05)


@pytest.mark.parametrize("rules", ["", "    always confirm when count(pending) > 0\n"])
def test_it_recovers_a_recognisers_noise(tmp_path, rules):
    bot, rates = bot_with(tmp_path, rules), RATES["plain"]
    noise = {"lost": 0.6, "replaced": 0.25, "inserted": 0.15, "yesno_lost": 0.2, "yesno_flipped": 0.05}
    noise |= {"wrong_low": 0.1, "wrong_medium": 0.2, "wrong_high": 0.7}
    found = values_of(fitted_to(write_log(tmp_path / "log.jsonl", bot, {"plain": rates}, 700, **noise), bot))
    assert {name: found[name] for name in (*noise, "error")} == pytest.approx(
        noise | {"error": 0.35}, abs=0.07
    )
    assert found["yesno_flipped"] == pytest.approx(0.05, abs=0.025)


def test_typists_and_callers_are_fitted_apart_and_keep_the_rates_that_were_not_seen(logged, tmp_path):
    log, bot = logged
    chat = bot.start()
    chat.hear([("ash", 1.0)])
    (tmp_path / "calls.jsonl").write_text(json.dumps(chat.record) + "\n")
    printed = (
        CliRunner().invoke(dlg, ["fit", str(bot.spec.path), str(log), str(tmp_path / "calls.jsonl")]).stdout
    )
    typist, caller = load_spec(write_spec(tmp_path / "pasted.dlg", user=printed)).users
    assert (typist.share, caller.share) == (2000, 1)
    assert (caller.rates["error"], caller.rates["wrong_high"]) == (0.2, 0.8)


def test_too_little_data_is_said(tmp_path):
    bot = bot_with(tmp_path, "")
    log = write_log(tmp_path / "log.jsonl", bot, RATES, 10)
    result = CliRunner().invoke(dlg, ["fit", str(bot.spec.path), str(log)])
    assert result.exit_code == 1
    assert "too little data" in result.stderr
    assert result.stdout == ""
