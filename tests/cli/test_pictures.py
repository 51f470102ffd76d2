"""The learning curve, `--plot` and `--mermaid`."""

import re
import sys

import pytest
from click.testing import CliRunner

from dlgkit.cli.main import dlg


def run(*words):
    return CliRunner().invoke(dlg, list(map(str, words)), catch_exceptions=False)


def test_output_is_utf_8_whatever_the_systems_encoding():
    result = CliRunner(charset="cp1252").invoke(dlg, ["compile", "pizza"], catch_exceptions=False)
    assert "└─".encode() in result.stdout_bytes


def test_training_ends_with_a_rising_curve_and_can_plot_it(tmp_path):
    lines = run(
        "train", "flight", "--dialogues", 20_000, "--plot", tmp_path / "curve.svg"
    ).stdout.splitlines()
    top, *_, bottom = (line.split("│")[1] for line in lines if "│" in line)
    assert top.startswith(" ")
    assert bottom.endswith("█")
    assert lines[-1].endswith(" 20,000 dialogues")
    assert "Training dialogues" in (tmp_path / "curve.svg").read_text()


def test_a_comparison_names_each_baseline(tmp_path):
    run("eval", "pizza", "--baselines", "--dialogues", 100, "--plot", tmp_path / "scores.svg")
    assert all(name in (tmp_path / "scores.svg").read_text() for name in ("learned", "tiers/plain"))


@pytest.mark.parametrize(
    ("name", "message"), [("curve.txt", "must end in"), ("nowhere/curve.png", "no folder")]
)
def test_a_picture_that_cannot_be_written_is_refused_before_training(tmp_path, name, message):
    result = run("train", "pizza", "--plot", tmp_path / name)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = run("eval", "pizza", "--plot", tmp_path / "scores.png")
    assert result.exit_code == 1
    assert ".[plot]" in result.stderr


def test_the_flowchart_has_each_smdp_and_joins_only_boxes_that_exist():
    chart = run("compile", "flight", "--mermaid").stdout
    assert len(re.findall(r"\d+ actions?", chart)) == 11
    boxes = set(re.findall(r"(t0_\d+) ?\(?\[", chart))
    arrows = re.findall(r"(\S+) --> (\S+)", chart)
    assert {end for arrow in arrows for end in arrow} == boxes
    assert len(arrows) == len(boxes) - 1
