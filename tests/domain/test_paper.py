"""The DKM of Filipe, Araújo and Mamede, on the lamp whose Q-values they print."""

import pytest

from dlgkit.domain import Query
from homes import FLAT, home

LAMPS = """
    language pt
    ranker paper
    kind lampada
      state estado: ligado | desligado
      state intensidade: number 1..100
        starts 60
      state cor: branco | amarelo | vermelho
      state sala: quarto | sala | cozinha
      task ligar
        set estado to ligado
      task desligar
        set estado to desligado
      task reduzir
        lower intensidade by 10
      task aumentar
        raise intensidade by 10
      task dizer_estado
        tell estado
      task dizer_cor
        tell cor
      task dizer_sala
        tell sala
    device outra: lampada
    device luz: lampada
"""


@pytest.fixture
def lamps(tmp_path):
    domain = home(tmp_path, LAMPS)
    lamp = domain.matrices("luz")
    lamp.tasks |= {"ligar": 22, "desligar": 22, "aumentar": 14, "dizer_cor": 16}
    lamp.roles["aumentar"]["intensidade"] = 20
    lamp.roles["dizer_cor"]["cor"] = 18
    lamp.values["intensidade"] |= {
        "half": 15,
        "third": 10,
        "quarter": 8,
        "double": 16,
        "triple": 9,
        "quadruple": 7,
    }
    lamp.values["estado"] |= {"ligado": 18, "desligado": 17}
    lamp.values["cor"] |= {"branco": 3}
    lamp.values["sala"] |= {"cozinha": 15}
    return domain


def test_tasks_go_in_descending_order(lamps):
    tasks = [option.task for option in lamps.rank(device="luz")]
    assert tasks[:5] == ["ligar", "desligar", "dizer_cor", "aumentar", "reduzir"]


@pytest.mark.parametrize(
    ("task", "role", "values"),
    [
        ("reduzir", "intensidade", ["half", "third", "quarter"]),
        ("aumentar", "intensidade", ["double", "half", "third", "triple", "quarter", "quadruple"]),
        ("dizer_estado", "estado", ["ligado", "desligado"]),
        ("dizer_cor", "cor", ["branco", "amarelo", "vermelho"]),
        ("dizer_sala", "sala", ["cozinha", "quarto", "sala"]),
    ],
)
def test_values_go_in_descending_order(lamps, task, role, values):
    assert [option.value for option in lamps.rank(task, device="luz", role=role)] == values


def test_devices_outrank_tasks(lamps):
    lamps.matrices("outra").tasks["reduzir"] = 21
    assert [option.devices[0] for option in lamps.rank()] == ["luz"] * 8 + ["outra"] * 8


def test_tasks_outrank_roles(lamps):
    lamps.matrices("luz").roles["reduzir"]["intensidade"] = 99
    assert [option.task for option in lamps.rank(device="luz")][3:5] == ["aumentar", "reduzir"]


def test_impossible_cells_are_absent_and_the_rest_start_at_zero(lamps):
    fresh = lamps.matrices("outra")
    assert "ligar" not in fresh.roles
    assert fresh.roles["reduzir"] == {"intensidade": 0}
    assert fresh.values["cor"] == {"branco": 0, "amarelo": 0, "vermelho": 0}


def test_a_choice_is_a_reward_in_all_three_matrices(lamps):
    lamps.choose(lamps.rank("reduzir", device="outra", value="half")[0])
    learned = lamps.matrices("outra")
    assert learned.values["intensidade"]["half"] == pytest.approx(0.1)
    assert learned.roles["reduzir"]["intensidade"] == pytest.approx(0.1 * (1 + 0.5 * 0.1))
    assert learned.tasks["reduzir"] == pytest.approx(0.1 * (1 + 0.5 * 0.105))
    assert lamps.state("outra")["intensidade"] == 30


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (Query(room="attic"), "unknown"),
        (Query(kind="fan", room="hall"), "absent"),
        (Query("unlock", device="fan"), "unable"),
        (Query("set_speed", value=101), "out_of_range"),
    ],
)
def test_an_inconsistent_query_is_told_why(tmp_path, query, cause):
    answer = home(tmp_path, FLAT).query(query)
    assert (answer.suggestions, answer.problem.cause) == ([], cause)


def test_an_incomplete_query_is_told_what_is_missing(tmp_path):
    domain = home(tmp_path, FLAT)
    assert domain.missing(domain.rank("set_speed")[0]) == ["speed"]
