import random

import pytest
from text_to_num import text2num

from dlgkit.nlu.numbers import NumberReader
from dlgkit.nlu.words import fold, tokenize
from nlu.bots import COMBOIO, PIZZA, language_of


def numbers(source, text):
    return [number.value for number in NumberReader(language_of(source)).find(tokenize(text))]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("twenty-one, a hundred and five", [21, 105]),
        ("seven thirty", [7, 30]),
        ("two and three", [2, 3]),
        ("twenty, one", [20, 1]),
        ("eleven hundred", [1100]),
        ("four point two five", [4.25]),
        ("two and a half", [2.5]),
        ("1,200.5 or 1.5 million", [1200.5, 1_500_000]),
        ("-3, minus four, 5-6", [-3, -4, 5, 6]),
        ("the 2nd and the twenty-first", [2, 21]),
        ("9" * 5000, []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_where_one_number_ends_and_the_next_begins(text, values):
    assert numbers(PIZZA, text) == values


@pytest.mark.parametrize(
    ("source", "code", "places", "joiner", "thousand"),
    [
        (PIZZA, "en", ["one hundred|nine hundred", "twenty|sixty", "two|seven"], " ", "thousand"),
        (COMBOIO, "pt", ["duzentos|novecentos", "vinte|sessenta", "dois|sete"], " e ", "mil"),
    ],
    ids=["en", "pt"],
)
def test_the_tables_agree_with_an_independent_reader(source, code, places, joiner, thousand):
    draw = random.Random(3)

    def group():
        return joiner.join(
            draw.choice(places[at].split("|")) for at in sorted(draw.sample(range(3), draw.randint(1, 3)))
        )

    for _ in range(200):
        text = f"{group()} {thousand}{joiner}{group()}" if draw.random() < 0.7 else group()
        assert numbers(source, text) == [text2num(text, code)], text


def test_tokens_are_folded_and_keep_their_place():
    text = "Don’t go to SÃO Paulo at 7:30pm"
    assert [(token.word, text[token.start : token.end]) for token in tokenize(text)][::3] == [
        ("dont", "Don’t"),
        ("sao", "SÃO"),
        ("7:30", "7:30"),
    ]
    assert fold("Sa\u0303o") == fold("São") == "sao"
