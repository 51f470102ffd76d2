"""Orders, questions, context and the parts that use it, as they come out in the model."""

import datetime as dt
from decimal import Decimal

import pytest

from dlgkit_dsl import load_spec
from dlgkit_dsl.model import types
from dlgkit_dsl.model.expressions import SlotValue
from dlgkit_dsl.model.spec import Faq
from dlgkit_dsl.syntax.formatting import format_text
from dlgkit_dsl.values import (
    as_value_of,
    broken_checks,
    context,
    evaluate,
    functions_in,
    holds,
    rows_matching,
)

TODAY = dt.date(2030, 3, 1)
MAIN = 'subtask main\n  say "Hello."\n'

SHOP = """\
dialogue bot
region GB
timezone "Europe/London"
model "some/encoder"
faq "faq.csv"
table staff: "staff.csv"
  tell day_rate
slot size: small | large
slot without: many onion | olive
  unwanted
item pizza ("pie"): size, without
item drink: size
slot basket: many pizza | drink
slot tip: money GBP 0..9.50
  default 0.10
slot mobile: phone
subtask order
  set mobile to metadata.phone when today > 2030-01-01
  collect basket, tip, mobile
  look price
  finish when price.total is 0
  hand over
subtask search
  on not_understood
  look find
test "a known caller"
  metadata phone is "+442079460123"
  metadata visits is 3
  expect asked basket
"""


@pytest.fixture
def spec_of(tmp_path):
    (tmp_path / "faq.csv").write_text('Question,Answer\nOpen?,"8,10"\nCards?,Yes {all}.\nhours,"8,10"\n')
    (tmp_path / "staff.csv").write_text("Name,Day rate,Salary\nKim,9,1\n")

    def spec_of(source):
        heading = "" if source.startswith("dialogue") else "dialogue bot\n"
        (tmp_path / "bot.dlg").write_text(heading + source, encoding="utf-8")
        return load_spec(tmp_path / "bot.dlg")

    return spec_of


def test_declarations(spec_of):
    spec = spec_of(SHOP)
    assert (spec.region, spec.timezone, spec.model) == ("GB", "Europe/London", "some/encoder")
    assert spec.faqs == (Faq("8,10", ("Open?", "hours")), Faq("Yes {all}.", ("Cards?",)))
    assert spec.tables["staff"].tell == ("day_rate",)
    assert (spec.roots, spec.main) == (("order", "search", "item pizza", "item drink"), "order")
    assert spec.slots["basket"].type.items[0] == types.Item("pizza", ("size", "without"), ("pie",))
    assert spec.slots["without"].unwanted
    assert spec.slots["tip"].default_value == Decimal("0.10")
    assert spec.scripts[0].metadata == {"phone": "+442079460123", "visits": 3}


def test_the_formatter_keeps_every_new_word():
    assert (
        format_text(SHOP.replace(" ", "  ").replace("a  known  caller", "a known caller"), "bot.dlg") == SHOP
    )


def test_a_word_processors_quotes_do_not_make_a_second_answer(spec_of, tmp_path):
    (tmp_path / "faq.csv").write_text("question,answer\nOpen?,We're open.\nHours?,We’re  open.\n", "utf-8")
    assert spec_of('faq "faq.csv"\n').faqs == (Faq("We're open.", ("Open?", "Hours?")),)


@pytest.mark.parametrize("retyped", ["KING'S LYNN", "King’s Lynn", "King's Lynn.", "Ｋｉｎｇ's Lynn"])
def test_a_cell_typed_another_way_is_the_same_value(spec_of, tmp_path, retyped):
    (tmp_path / "inns.csv").write_text(f"name,town\nBell,King's Lynn\nCrown,{retyped}\n", "utf-8")
    spec = spec_of('table inns: "inns.csv"\nslot town: inns.town\nsubtask stay\n  collect town\n')
    [town] = spec.slots["town"].type.choices
    assert len(rows_matching(spec.tables["inns"].rows, {"town": town.name})) == 2


def test_a_spec_may_have_only_questions(spec_of):
    spec = spec_of('faq "faq.csv"\n')
    assert (spec.roots, spec.main, len(spec.faqs)) == ((), None, 2)


def test_a_model_beside_the_spec_is_a_folder(spec_of, tmp_path):
    (tmp_path / "encoder").mkdir()
    assert spec_of('model "encoder"\n' + MAIN).model == tmp_path / "encoder"


@pytest.mark.parametrize(
    "word",
    ["region", "timezone", "model", "faq", "item", "tell", "unwanted", "money", "name", "phone",
     "look", "set", "to", "finish", "hand", "over", "not_understood", "today", "metadata"],
)  # fmt: skip
def test_an_authors_own_name_wins(spec_of, word):
    spec = spec_of(
        f"type {word}: {word} | other\nslot {word}: {word}\nslot second: {word}\n"
        f"subtask main\n  collect {word}, second\n  finish when {word} is {word}\n"
    )
    assert [choice.name for choice in spec.slots[word].type.choices] == [word, "other"]
    condition = spec.subtasks["main"].parts[1].when
    assert (condition.left, condition.right.value) == (SlotValue(word), word)


@pytest.mark.parametrize(
    ("condition", "true"),
    [
        ("day <= today + 30", True),
        ("day <= today + 29", False),
        ("day - today is 30", True),
        ("day - 30 is today", True),
        ("day > today + 999999999999", False),
        ("f.opens - today is 1", True),
        ("day - f.notice > today", True),
        ("f.opens is today", False),
        ("f.word is today", True),
        ("metadata.tier is gold and metadata.age >= 18", True),
        ("metadata.other is nothing", True),
        ("fee * 2 > 25 and fee is 12.6", True),
    ],
)
def test_conditions(spec_of, condition, true):
    spec = spec_of(
        f'slot day: date\nslot fee: money GBP\ncheck {condition} else "No."\nsubtask main\n  look f\n'
    )
    results = {"f": {"opens": "2030-03-02", "notice": 7, "word": "Today"}}
    results |= context(TODAY, {"tier": "Gold", "age": "21"})
    assert (
        holds(spec.checks[0].condition, {"day": dt.date(2030, 3, 31), "fee": Decimal("12.60")}, results)
        is true
    )


def test_a_check_waits_for_a_result_that_is_not_there_yet(spec_of):
    spec = spec_of(
        'slot n: number\ncheck n <= funds.left + metadata.loan else "No."\nsubtask main\n  look funds\n'
    )
    known = context(TODAY, {"loan": 1})
    assert functions_in(spec.checks[0].condition) == ("funds",)
    assert not list(broken_checks(spec, {"n": 5}, known))
    assert not list(broken_checks(spec, {"n": 5}, {"funds": {"left": 4}, **known}))
    assert list(broken_checks(spec, {"n": 5}, {"funds": {"left": 3}, **known}))


@pytest.mark.parametrize(
    ("kind", "given", "held"),
    [
        ('Ely | Diss ("the mere")', "THE MERE", "Diss"),
        ("Ely | Diss", "Atlantis", None),
        ("Ely | Diss", {"a": 1}, None),
        ("many a | b", ["B", "a"], ["b", "a"]),
        ("many a | b", ["a", "c"], None),
        ("number 1..9", "4", 4),
        ("number 1..9", 4.5, None),
        ("number 1..9", True, None),
        ("number", "nan", None),
        ("number", 10**400, None),
        ("money GBP 1..50", 0.1 + 1.1, Decimal("1.2")),
        ("money GBP", "£12.50", Decimal("12.5")),
        ("money GBP", "$40", None),
        ("money GBP", -1, None),
        ("date", "2030-03-02", dt.date(2030, 3, 2)),
        ("date", "2030-02-02", None),
        ("time", "7:30 pm", dt.time(19, 30)),
        ("yesno", "no", False),
        ('pattern "[0-9]{3}"', 123, "123"),
        ("phone", "+442079460123", "+442079460123"),
        ("email", "kim at home", None),
        ("name", "Zoë O'Neil", "Zoë O'Neil"),
        ("address", "12", None),
    ],
)
def test_what_a_set_gives_must_fit_its_slot(spec_of, kind, given, held):
    spec = spec_of(f"slot x: {kind}\nsubtask main\n  set x to metadata.x\n  collect x\n")
    found = evaluate(spec.subtasks["main"].parts[0].value, {}, context(TODAY, {"x": given}))
    value = as_value_of(spec.slots["x"], found, TODAY)
    assert (value, type(value)) == (held, type(held))
