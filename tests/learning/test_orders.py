import pytest

from dlgkit.analysis.stories import simulate
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit.learning.evaluation import evaluate
from dlgkit.learning.simulator import interpreted
from dlgkit_dsl import load_spec

SHOP = """\
dialogue shop
slot size: small | large
slot colour: red | blue
item hat: size, colour
item scarf: colour
slot basket: many hat | scarf
subtask buy
  collect basket
  call place
"""


@pytest.fixture
def policy(tmp_path):
    (tmp_path / "shop.dlg").write_text(SHOP, encoding="utf-8")
    return Policy.fallback(compile_spec(load_spec(tmp_path / "shop.dlg")))


def test_a_simulated_user_orders_one_to_three_items(policy):
    baskets = [[item["item"] for item in it.wishes["basket"]] for it in simulate(policy, 30, 0)]
    assert set(map(len, baskets)) == {1, 2, 3}
    assert ["hat", "scarf"] in baskets


def test_a_score_is_of_whole_orders(policy):
    score = evaluate(policy, dialogues=30, backend=interpreted)
    stories = list(simulate(policy, 30, 0))
    assert score.dialogues == 30
    assert score.reward == pytest.approx(sum(it.reward for it in stories) / 30)
