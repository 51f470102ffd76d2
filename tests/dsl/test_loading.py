import datetime as dt
import re

import pytest

from dlgkit.cli.arguments import bundled_examples
from dlgkit_dsl import SpecError, load_spec
from dlgkit_dsl.files import GRAMMARS
from dlgkit_dsl.loading import analyse
from dlgkit_dsl.model import types
from dlgkit_dsl.model.expressions import (
    Arithmetic,
    Comparison,
    Constant,
    HookResult,
    Logic,
    Not,
    Observable,
    Signal,
    SlotValue,
)
from dlgkit_dsl.model.subtasks import Query
from dlgkit_dsl.model.types import ANY, EnumValue

MAIN = 'subtask main\n  say "Hi"\n'
VENUES = "Name,Price Range\nOlive,cheap\nBay,Cheap\nSalt,dear\n"


def listing(*names):
    return types.ListType(tuple(map(EnumValue, names)))


@pytest.mark.parametrize(
    ("written", "slot_type"),
    [
        ('a | "New York" ("NYC")', types.ListType((EnumValue("a"), EnumValue("New York", ("NYC",))))),
        ("10 | 12.5", listing("10", "12.5")),
        ("a |\n  # why\n\n  b", listing("a", "b")),
        ("text | voice", listing("text", "voice")),
        ("many | few | number", listing("many", "few", "number")),
        ('date ("dates") | fig', types.ListType((EnumValue("date", ("dates",)), EnumValue("fig")))),
        ("venues.price_range | free", listing("cheap", "dear", "free")),
        (
            'DEAR ("posh") | venues.Price_Range',
            types.ListType((EnumValue("dear", ("posh",)), EnumValue("cheap"))),
        ),
        ("many text | row", types.ManyType(listing("text", "row").choices)),
        ("many town", types.ManyType(listing("Leeds", "Ely").choices)),
        ("town", listing("Leeds", "Ely")),
        ("number", types.NumberType()),
        ("number -5..12", types.NumberType(-5, 12, whole=True)),
        ("number 0.0..5.0", types.NumberType(0, 5)),
        ("date past", types.DateType(past=True)),
        ("time 22:00..2:30", types.TimeType(dt.time(22), dt.time(2, 30))),
        ("yesno", types.YesNoType()),
        (r'pattern "\d{2}\b\\.\"#"', types.PatternType(r'\d{2}\b\."#')),
        ("row of venues", types.RowType("venues")),
    ],
)
def test_types(load, written, slot_type):
    spec = load(f'slot x: {written}\ntype town: Leeds | Ely\ntable venues: "v.csv"\n{MAIN}', v_csv=VENUES)
    assert spec.slots["x"].type == slot_type


NAMES = "time type from class name when as count said asked default caller preço 人数 हिंदी"


@pytest.mark.parametrize("name", NAMES.split())
def test_a_slot_may_have_any_name(load, name):
    spec = load(f"""
        slot {name}: number
        subtask main
          collect {name}
          say "{{{name}}}" when {name} > 1
        test "it"
          expect {name} is 2
    """)
    assert spec.subtasks["main"].parts[1].when == Comparison(">", SlotValue(name), Constant(1))
    assert spec.scripts[0].steps[0].condition == Comparison("is", SlotValue(name), Constant(2))


def test_composed_and_decomposed_accents_are_one_name(load):
    spec = load('slot cafe\u0301: text\nsubtask main\n  collect café\n  say "{cafe\u0301}"\n')
    assert spec.subtasks["main"].parts[1].text.slots == ("café",)


N, SIZE = SlotValue("n"), SlotValue("size")


@pytest.mark.parametrize(
    ("written", "condition"),
    [
        ("size is medium", Comparison("is", SIZE, Constant("medium"))),
        (
            "size.status is medium",
            Comparison("is", Observable(Signal.SLOT_STATUS, "size"), Constant("medium")),
        ),
        ('size is "Extra Large"', Comparison("is", SIZE, Constant("extra_large"))),
        ("size is n", Comparison("is", SIZE, Constant("n"))),
        ("size is not nothing", Not(Comparison("is", SIZE, Constant(None)))),
        ("size is any", Comparison("is", SIZE, Constant(ANY))),
        ("6 < n", Comparison(">", N, Constant(6))),
        (
            "n - 1 * n >= -2",
            Comparison(">=", Arithmetic("-", N, Arithmetic("*", Constant(1), N)), Constant(-2)),
        ),
        ("day <= 2030-12-25", Comparison("<=", SlotValue("day"), Constant(dt.date(2030, 12, 25)))),
        ("pay.state is done", Comparison("is", HookResult("pay", "state"), Constant("done"))),
        ("pay is done", Comparison("is", Observable(Signal.PART, "pay"), Constant("done"))),
        (
            "not pay.ok or pay.a and pay.b",
            Logic(
                "or",
                (
                    Not(HookResult("pay", "ok")),
                    Logic("and", (HookResult("pay", "a"), HookResult("pay", "b"))),
                ),
            ),
        ),
    ],
)
def test_the_right_of_a_comparison_is_read_by_its_left(load, written, condition):
    spec = load(f"""
        slot size: medium | extra_large | n
          allow any
        slot n: number
        slot day: date
        subtask main
          collect size, n, day
          call pay
          stop when {written}
    """)
    assert spec.subtasks["main"].parts[-1].when == condition


def test_a_prompt_is_split_once(load):
    spec = load('slot a: text\nsubtask main\n  collect a\n  say "{{{a}}} # \\"{{a}}\\"\\n"  # {b}\n')
    assert spec.subtasks["main"].parts[1].text.pieces == ("{", SlotValue("a"), '} # "{a}"\n')


def test_parts_get_distinct_names(load):
    spec = load('subtask main\n  say "a"\n  say "b" as say_2\n  say "c"\n  call pay\n  call pay\n')
    assert [part.name for part in spec.subtasks["main"].parts] == ["say", "say_2", "say_3", "pay", "pay_2"]


def test_an_offer_with_no_query_shows_the_whole_table(load):
    spec = load('table v: "v.csv"\nslot venue: row of v\nsubtask main\n  offer venue\n', v_csv=VENUES)
    query = spec.subtasks["main"].parts[0]
    assert (type(query), query.table, query.by) == (Query, "v", ())


@pytest.mark.parametrize(
    ("on", "roots", "main"), [("gave_up", ("main", "help"), "main"), ('"help"', ("help",), None)]
)
def test_roots(load, on, roots, main):
    spec = load(f"subtask help\n  on {on}\n  do bye\nsubtask bye\n  stop\n{MAIN}")
    assert (spec.roots, spec.main) == (roots, main)


def test_used_files_are_read_once_and_from_their_own_folder(load, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "a.dlg").write_text('use "../b.dlg"\nuse "../bot.dlg"\ntable v: "v.csv"\n')
    (tmp_path / "lib" / "v.csv").write_text(VENUES)
    spec = load(f'use "lib/a.dlg"\nuse "b.dlg"\n{MAIN}', b_dlg="slot b: text")
    assert (list(spec.slots), len(spec.tables["v"].rows)) == (["b"], 3)


def test_a_spec_replaces_phrases_and_adds_words(load):
    plain = load(MAIN).language
    spec = load(
        f'phrase go_ahead: "OK?"\nwords yes: "aye"\nwords yes: "arr"\nstyle plain: "{{question}}!"\n{MAIN}'
    )
    assert spec.language.phrases == {**plain.phrases, "go_ahead": "OK?"}
    assert spec.language.words["yes"] == (*plain.words["yes"], "aye", "arr")
    assert spec.styles["plain"] == "{question}!"


def test_a_custom_language_says_in_english_what_it_lacks(load):
    english = load(MAIN).language.phrases
    phrases = load(f'language "xx.dlg"\n{MAIN}', xx_dlg='phrase okay: "Bon."').language.phrases
    assert phrases == {**english, "okay": "Bon."}


def test_a_custom_language_may_build_on_another(load):
    language = load(f'language "scots.dlg"\n{MAIN}', scots_dlg='use en\nphrase go_ahead: "Aye?"').language
    assert (language.name, language.phrases["go_ahead"]) == ("scots", "Aye?")


def test_portuguese_has_all_that_english_has():
    assert analyse(GRAMMARS / "pt.dlg").problems.diagnostics == ()


def test_a_language_file_is_no_spec():
    with pytest.raises(SpecError, match="a language file, not a spec"):
        load_spec(GRAMMARS / "en.dlg")


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: re.sub(r"(?m)^(  )+", lambda indent: "\t" * (len(indent[0]) // 2), text),
        lambda text: re.sub(r"(?m)^ +", lambda indent: "\xa0" * len(indent[0]), text),
        lambda text: "\n\n" + text.replace("\n", " \t\n   \n").rstrip(),
    ],
)
def test_a_spec_as_people_save_it(tmp_path, resave):
    original = bundled_examples()["pizza"]
    (tmp_path / "pizza.dlg").write_bytes(resave(original.read_text(encoding="utf-8")).encode())
    spec, clean = load_spec(tmp_path / "pizza.dlg"), load_spec(original)
    assert (spec.slots, spec.subtasks) == (clean.slots, clean.subtasks)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_a_spec_that_is_not_utf8(tmp_path, encoding):
    (tmp_path / "bot.dlg").write_text("dialogue café\n", encoding=encoding)
    with pytest.raises(SpecError, match="is not UTF-8"):
        load_spec(tmp_path / "bot.dlg")


def test_a_folder_is_no_spec(tmp_path):
    with pytest.raises(SpecError, match="There is no file"):
        load_spec(tmp_path)
