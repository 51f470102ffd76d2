import datetime as dt
import random

import pytest

from dlgkit.nlg.display import Display
from dlgkit_dsl.model.types import ANY, ManyType, NumberType
from nlu.bots import BANK, COACH, COMBOIO, NOW, language_of, spec_of, understand


@pytest.mark.parametrize(
    ("value", "english", "portuguese"),
    [
        (dt.date(2027, 6, 11), "Friday 11 June", "sexta-feira, 11 de junho"),
        (dt.date(2028, 3, 5), "Sunday 5 March 2028", "domingo, 5 de março de 2028"),
        (dt.time(19, 30), "7:30 pm", "19:30"),
        (dt.time(0), "12 am", "00:00"),
        (dt.datetime(2027, 6, 12, 12, 5), "Saturday 12 June at 12:05 pm", "sábado, 12 de junho, às 12:05"),
        (True, "yes", "sim"),
        (ANY, "any", "qualquer"),
        (2.5, "2.5", "2,5"),
        (40.0, "40", "40"),
        (["a", 2, False], "a, 2 and no", "a, 2 e não"),
    ],
)
def test_values_in_words(value, english, portuguese):
    assert [Display(language_of(each)).plain(value, NOW) for each in (COACH, COMBOIO)] == [
        english,
        portuguese,
    ]


def test_the_type_has_a_say():
    display = Display(language_of(COACH))
    assert display.value(NumberType(0.01, 5000.0), 500.5, NOW) == "500.50"
    assert display.value(ManyType(()), ["late_checkout", "cot"], NOW) == "late checkout and cot"
    assert display.join(["a", "b", "c"], alternatives=True) == "a, b or c"


@pytest.mark.parametrize(
    ("source", "day", "hour"), [(COACH, "day", "hour"), (COMBOIO, "dia", "hora")], ids=["en", "pt"]
)
def test_every_date_and_time_written_is_read_back(source, day, hour):
    display, draw = Display(language_of(source)), random.Random(5)
    dates = [NOW.date() + dt.timedelta(days) for days in range(400)]
    times = [dt.time(hour, minute) for hour in range(24) for minute in (0, draw.randrange(1, 60))]
    for slot, values in ((day, dates), (hour, times)):
        for value in values:
            assert understand(source, display.plain(value, NOW), slot).values == {slot: value}


@pytest.mark.parametrize("source", [COACH, BANK, COMBOIO], ids=["coach", "bank", "comboio"])
def test_every_sample_is_a_valid_answer(source):
    spec = spec_of(source)
    display = Display(spec.language)
    samples = {name: display.handler(slot.type).example(NOW) for name, slot in spec.slots.items()}
    answered = [
        name for name, sample in samples.items() if sample and name in understand(source, sample, name).values
    ]
    assert answered == [name for name, sample in samples.items() if sample]
    assert len(answered) > 3
