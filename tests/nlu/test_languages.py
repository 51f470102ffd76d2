"""A language is a file of data. Turkish is one that no library here knows, with its own word order."""

import datetime as dt
import random
import re

import pytest

from dlgkit.nlg.display import Display
from dlgkit.nlu.pipeline import Pipeline
from dlgkit.nlu.understanding import DialogueContext
from dlgkit_dsl import load_spec
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.files import GRAMMARS
from nlu.bots import BANK, COMBOIO, HOTEL, NOW, PIZZA, cases, language_of, summary, understand

PHRASES = {
    "date_format": "{day} {month} {weekday}",
    "clock_hours": "24",
    "time_format": "{hour}:{minute}",
    "decimal_mark": ",",
}
WORDS = """
words numbers: "bir = 1", "iki = 2", "üç = 3", "dört = 4", "beş = 5", "sekiz = 8", "yirmi = 20", "otuz = 30"
words multipliers: "yüz = 100", "bin = 1000"
words months: "Haziran = 6", "Temmuz = 7"
words weekdays: "Pazartesi = 1", "Cuma = 5"
words relative_days: "bugün = 0", "yarın = 1"
words day_units: "gün = 1", "hafta = 7"
words named_minutes: "buçuk = 30"
words afternoon: "akşam"
words date_forms: "{relative_day}", "{weekday}", "{day} {month} [{weekday}]", "{ahead} {days} sonra"
words time_forms: "{clock}", "saat {hour} [{fraction_past}]"
words yes: "evet", "tamam"
words no: "hayır"
words refusals: "değil", "olmaz"
words any: "fark etmez"
words cancel: "iptal", "vazgeçtim"
words inflections: "|ler|lar"
"""
SPEC = """dialogue pide
language "tr.dlg"
slot pide: "kıymalı" | peynirli
  allow any
slot adet: number 1..200
  cue "_ tane"
slot gün: date
slot saat: time
subtask sipariş
  collect pide, adet, gün, saat
"""
LINES = """
    yarın iki tane peynirli -> adet=2 gün=06-11 pide=peynirli
    yüz yirmi beş tane -> adet=125
    üç gün sonra akşam saat sekiz buçuk -> gün=06-13 saat=20:30
    5 Temmuz -> gün=07-05
    pazartesi değil, cuma -> gün=06-11 not gün=06-14
    pide :: fark etmez -> pide=any
    evet -> yes
    hayır -> no
    vazgeçtim -> /cancel
    tomorrow ->
"""


@pytest.fixture(scope="module")
def turkish(tmp_path_factory):
    folder = tmp_path_factory.mktemp("turkish")
    phrases = {**language_of(PIZZA).phrases, **PHRASES}
    english = (GRAMMARS / "en.dlg").read_text("utf-8")
    styles = re.findall(r"^style .*", english, re.M)
    lines = [f'phrase {name}: "{text}"' for name, text in phrases.items()]
    (folder / "tr.dlg").write_text("\n".join([*styles, *lines, WORDS]), encoding="utf-8")
    (folder / "pide.dlg").write_text(SPEC, encoding="utf-8")
    return load_spec(folder / "pide.dlg")


@pytest.mark.parametrize(("asking", "line", "heard"), cases(LINES))
def test_a_third_language_is_understood(turkish, asking, line, heard):
    assert summary(Pipeline(turkish).understand(line, DialogueContext(NOW, tuple(asking.split())))) == heard


def test_a_third_language_is_written(turkish):
    assert Display(turkish.language).plain(dt.date(2027, 6, 11), NOW) == "11 Haziran Cuma"


def test_portuguese_has_the_word_lists_of_english():
    missing = language_of(PIZZA).words.keys() - language_of(COMBOIO).words.keys()
    assert missing <= {"minus", "negative_prefixes", "objects", "infinitives", "possessive_endings"}


def test_a_spec_adds_to_a_word_list():
    source = PIZZA + '    words yes: "righto [then]"\n    words numbers: "a brace = 2"\n'
    assert understand(source, "righto then").answer is True
    assert understand(source, "a brace", "quantity").values == {"quantity": 2}


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ('words numbers: "umpteen"', 'words numbers`, "umpteen" must end in a whole number'),
        ('words yes: "(aye"', "bracket with no partner"),
        ('words date_forms: "{fortnight}"', "has no {fortnight}"),
        ('phrase date_order: "backwards"', "must be one of: day month year"),
    ],
)
def test_an_entry_that_cannot_be_read_is_named(declaration, message):
    with pytest.raises(DlgError, match=re.escape(message)):
        understand(f"{PIZZA}    {declaration}\n    slot day: date\n", "two")


@pytest.mark.parametrize("source", [HOTEL, BANK, COMBOIO], ids=["hotel", "bank", "comboio"])
def test_any_jumble_of_words_is_heard_without_harm(source):
    lists = language_of(source).words.values()
    words = [word for entries in lists for entry in entries[:12] for word in re.findall(r"[\w']+", entry)[:6]]
    words += (
        re.findall(r"\w+", source) * 3 + [*",.?-:(", "7:30", "3/4", "4821", "\n", "²", "½", "\u0301"] * 40
    )
    slots, draw = re.findall(r"slot (\w+)", source), random.Random(11)
    for _ in range(1000):
        asking = draw.choice(slots)
        heard = understand(
            source, " ".join(draw.choices(words, k=draw.randrange(9))), asking, changing=draw.random() < 0.2
        )
        assert heard.values.keys() == heard.confidence.keys()
        assert heard.values.keys() <= {"pin"} if asking == "pin" else "pin" not in heard.values
