"""A value is never taken for sure while something beside it is unexplained."""

import datetime as dt
import random
from zoneinfo import ZoneInfo

import pytest

import dlgkit
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit_dsl import load_spec
from nlu.bots import BANK, COACH, COMBOIO, FRIDAY, HOTEL, NOW, cases, hear, summary, understand

LONDON = ZoneInfo("Europe/London")
IN_LONDON = NOW.replace(tzinfo=LONDON)
FORM = """
    slot sum: number 0.0..9000000.0
    slot price: money GBP
    slot weight: number 1..300
      cue "_ kg"
    slot minutes: number 1..600
    slot people: number 1..20
    slot rooms: number 1..9
    slot day: date
    slot born: date past
    slot hour: time
    slot cup: eight_ounce | twelve_ounce
    slot code: pattern "[A-Z]{2}[0-9]{4}"
    slot phone: pattern "[0-9 ()-]{11,14}"
    slot mail: pattern "[a-z.]+@[a-z.]+"
    subtask all
      collect sum, price, weight, minutes, people, rooms, day, born, hour, cup, code, phone, mail
"""
SOURCES = {"en": FORM, "pt": "\n    language pt" + FORM}


def alone(language, slot, line, now=IN_LONDON):
    """What a bot with only this slot hears in answer to its question."""
    return hear(SOURCES[language], line, slot, slots=frozenset([slot]), now=now).replace(f"{slot}=", "")


GOOD = {
    "en": {
        "sum": ["80", "eighty", "2k", "19.5"],
        "price": ["£80", "eighty pounds", "12.50"],
        "weight": ["70 kg", "70"],
        "people": ["4", "four people"],
        "day": ["Friday", "5 July", "tomorrow"],
        "hour": ["3pm", "15:30"],
        "cup": ["twelve ounce"],
        "code": ["AB1234"],
    },
    "pt": {
        "sum": ["80", "oitenta"],
        "people": ["4", "quatro"],
        "day": ["amanhã", "5 de julho"],
        "hour": ["15h", "15:30"],
        "code": ["AB1234"],
    },
}
AMOUNTS, MOMENTS = ("sum", "price", "weight", "people"), ("day", "hour")
NEIGHBOURS = {
    "en": {
        AMOUNTS: "half of _|twice _|a third of _|minus _|more than _|under _|at least _|"
        "_ each|_ per week|_ less|"
        "_ or more|_ times {n}|{n} x _|_ + {n}|_ minus {n}|{n}% of _|_ - {n}|_ to {n}|{n} or _|_ and a bit",
        ("sum", "weight"): "_ lbs|_ yen|_ miles|_ {n}",
        MOMENTS: "before _|after _|every _|{n} months before _|_ or later|_ at the latest",
        (
            *AMOUNTS,
            *MOMENTS,
            "cup",
            "code",
        ): "_, no wait|_. no.|_, scratch that|_, never mind|_ ❌|_, actually no",
        ("code",): "_ {n}|{n} _",
    },
    "pt": {
        ("sum", "people"): "metade de _|o dobro de _|mais de _|_ cada|_ por mês|_ vezes {n}|_ a {n}|_ e tal",
        MOMENTS: "antes de _|após _|_ ou depois",
        ("sum", "people", *MOMENTS, "code"): "_, não espera|_, esquece isso|_ ❌",
    },
}
FRAMES = {"en": ["_", "ok _", "it's _", "_, thanks", "I think _"], "pt": ["_", "é _", "_, obrigado"]}


@pytest.mark.parametrize("language", GOOD)
def test_no_good_line_stays_sure_beside_a_neighbour(language):
    draw = random.Random(11)

    def sure_value(slot, line):
        heard = understand(SOURCES[language], line, slot, slots=frozenset([slot]))
        return heard.values[slot] if heard.confidence.get(slot, 0) >= 0.8 else None

    wrong = []
    for slots, neighbours in NEIGHBOURS[language].items():
        for slot, neighbour in ((slot, each) for slot in slots for each in neighbours.split("|")):
            good, frame = draw.choice(GOOD[language][slot]), draw.choice(FRAMES[language])
            assert sure_value(slot, frame.replace("_", good)) is not None, (frame, good)
            line = frame.replace("_", neighbour.format(n=draw.choice([2, 3, 7, 15])).replace("_", good))
            if sure_value(slot, line) is not None:
                wrong.append(f"{slot}: {line}")
    assert not wrong, wrong


ENGLISH = """
    sum :: half a million -> 500000.0
    sum :: three quarters of a million -> 750000.0
    sum :: a million and a half -> 1500000.0
    sum :: two and a half thousand -> 2500.0
    sum :: 2 million 500 thousand -> 2500000.0
    sum :: 1 500 000 -> 1500000.0
    sum :: $2.5m -> 2500000.0
    sum :: 2.5m ->
    sum :: 21 point 5 -> 21.5
    sum :: one point oh five -> 1.05
    sum :: twenty, um, five -> 25.0
    sum :: two or three hundred -> 200.0|300.0
    sum :: between 30 and 40 -> 30.0|40.0
    sum :: ~50~ *60* -> 60.0
    sum :: 50 no 60 -> 60.0
    sum :: 50 cents -> invalid sum
    sum :: a few hundred -> invalid sum
    sum :: steven ->
    sum :: well, um -> /wait
    sum :: twice as much as 40 -> invalid sum
    sum :: 3 lots of 40 -> invalid sum
    sum :: 40 less than before -> invalid sum
    weight :: 12 firkins -> invalid weight
    people :: me + 1 -> 2
    weight :: 70 kilos -> 70
    weight :: 11 stone 4 -> invalid weight
    minutes :: an hour and a half -> 90
    people :: me, my wife and two kids -> 4
    people :: my parents and I -> 3
    people :: 3 couples -> 6
    people :: me and 3 workmates -> 4
    people :: 4 people, 2 adults and 2 kids -> 4
    people :: 4 and my wife is vegan -> 4
    people :: me and the kids -> invalid people
    rooms :: 2 noisy kids ->
    rooms :: 2 family rooms -> 2
    price :: four hundred, four to six pounds -> 400.00|4.00|6.00
    sum :: a grand and a half -> 1500.0
    day :: next year on 4 July -> invalid day
    day :: 15 June, no, July -> invalid day
    day :: a week tomorrow -> invalid day
    day :: every Monday -> invalid day
    day :: every other Friday -> invalid day
    day :: the 1st of each month -> invalid day
    price :: 40 plus vat -> invalid price
    day :: Mon-Fri -> invalid day
    day :: I may come on Friday -> 06-11
    day :: 14th to 17th July, no rush -> 07-14|07-17
    day :: on the 14th around 11 pm -> 06-14
    day :: first Monday next month -> 07-05
    hour :: 7 pm, no, 8 -> 20:00
    hour :: 19h30 -> 19:30
    hour :: 2 hours later than 3 pm -> 17:00
    hour :: 7 pm plus 30 minutes -> invalid hour
    hour :: £7.30 -> invalid hour
    code :: AB1234, sorry, 35 -> invalid code
    day :: 9-Aug-28 -> 2028-08-09
    day :: august ninth twenty twenty nine -> 2029-08-09
    day :: two weeks after 5 July -> 07-19
    day :: in 2 weeks and 3 days -> 06-27
    day :: in a month and 3 days -> invalid day
    day :: the Monday before Christmas -> invalid day
    day :: first I need to ask ->
    born :: 25 03 1985 -> 1985-03-25
    born :: march twelfth nineteen oh five -> 1905-03-12
    hour :: in 1 hour 20 minutes -> 10:20
    hour :: in a quarter of an hour -> 09:15
    hour :: 20 minutes before noon -> 11:40
    hour :: 5 to 6pm -> 17:00|18:00
    hour :: ten to six -> 17:50
    hour :: 3pm EST -> 20:00
    hour :: 3pm UTC+2 -> 14:00
    hour :: 3 pm Tokyo time -> 07:00
    hour :: 9pm PST -> invalid hour
    hour :: 3pm Narnia time -> invalid hour
    hour :: XY0930 -> invalid hour
    cup :: 8 ounce -> eight_ounce
    code :: A as in apple, bravo, double one two three -> AB1123
    code :: ab 1234 5 ->
    phone :: oh seven seven double oh nine oh oh one two three -> 07700900123
    phone :: (415) 555-0199 -> (415) 555-0199
    mail :: <mailto:jo@example.org|jo@example.org> -> jo@example.org
    mail :: jo. silva@example.org -> invalid mail
"""
PORTUGUESE = """
    day :: toda sexta -> invalid day
    price :: 40 mais IVA -> invalid price
    sum :: meio milhão -> 500000.0
    sum :: um milhão e meio -> 1500000.0
    sum :: 2 mil e 500 -> 2500.0
    sum :: 19 vírgula 5 -> 19.5
    sum :: mais ou menos 50 -> 50.0
    sum :: pelo menos 50 -> 50.0
    hour :: daqui a uma hora e meia -> 10:30
    hour :: uma hora antes das 15h -> 14:00
    hour :: 15h horário de Brasília -> 19:00
    code :: a b um dois meia quatro -> AB1264
"""


@pytest.mark.parametrize(
    ("language", "slot", "line", "heard"),
    [("en", *case) for case in cases(ENGLISH)] + [("pt", *case) for case in cases(PORTUGUESE)],
)
def test_common_forms_are_read_whole(language, slot, line, heard):
    assert alone(language, slot, line) == heard


def test_people_go_to_the_slots_that_count_them():
    assert hear(HOTEL, "me, 2 kids and my wife") == "adults=2 children=2"
    assert hear(HOTEL, "four, two of them are children", "adults") == "adults=2 children=2"
    assert hear(HOTEL, "5 people including 2 kids", "adults") == "adults=3 children=2"
    assert hear(COMBOIO, "eu, a minha mulher e dois filhos") == "lugares=4"


def test_a_number_that_counts_something_else_is_passed_over():
    assert hear(BANK, "a rating greater than 3") == ""
    assert hear(COMBOIO, "preciso de 2 cadeiras") == ""


def test_the_ends_of_a_range_are_read_together():
    assert hear(HOTEL, "from 18 to 24 June") == "arrival=06-18 departure=06-24"
    assert hear(HOTEL, "from 8 to 14 June") == "departure=06-14 invalid arrival"


@pytest.mark.parametrize(
    "line", ["sat to mon", "from 12/6 - 14/6", "Saturday for two nights", "for 2 days from Saturday"]
)
def test_a_stay_has_two_ends(line):
    assert hear(HOTEL, line, "arrival") == "arrival=06-12 departure=06-14"


def test_a_year_alone_corrects_a_past_date():
    assert hear(BANK, "no, 1989 not 1988", reading={"since": dt.date(1988, 2, 14)}).startswith(
        "no since=1989-02-14"
    )


def test_the_word_time_alone_names_no_zone():
    heard = hear(FORM, "August 11, 2028, and the time 8 pm", slots=frozenset(["day", "hour"]))
    assert heard == "day=2028-08-11 hour=20:00"


def test_a_pasted_table_has_no_figure_read():
    assert [alone("en", "day", "Friday. " + "x 100 " * rows) for rows in (10, 600)] == ["06-11", ""]


def test_the_region_sets_the_order_of_a_date():
    source = "region {}\nslot day: date\nsubtask all\n  collect day\n"
    assert [hear(source.format(region), "07/08", "day") for region in ("US", "GB")] == [
        "day=07-08",
        "day=08-07",
    ]


@pytest.mark.parametrize(("night", "heard"), [((3, 28), "03:30"), ((10, 31), "01:30"), ((6, 10), "02:30")])
def test_two_hours_are_real_hours_when_the_clocks_change(night, heard):
    assert alone("en", "hour", "in 2 hours", dt.datetime(2027, *night, 0, 30, tzinfo=LONDON)) == heard


@pytest.mark.parametrize(("hour", "day"), [(22, "06-11"), (0, "06-10")])
def test_tonight_runs_past_midnight(hour, day):
    heard = hear(FORM, "tonight at 2am", slots=frozenset(["day", "hour"]), now=NOW.replace(hour=hour))
    assert heard == f"day={day} hour=02:00"


@pytest.mark.parametrize(
    "line", ["yes ❌", "ok :octagonal_sign:", "yes 😡", "yes :(", "yes and", "yes...", "ok so"]
)
def test_a_yes_with_a_sign_or_cut_short_is_not_plain(line):
    heard = understand(BANK, line, reading={"amount": 20.0})
    assert heard.answer is not True or heard.hedged


@pytest.mark.parametrize("line", ["yes 😊", ":+1::skin-tone-2:", "ok then", "make it so", "*yes*"])
def test_a_friendly_yes_is_plain(line):
    assert hear(BANK, line, reading={"amount": 20.0}) == "yes"


def test_a_portuguese_yes_is_held_to_the_same():
    assert [hear(COMBOIO, line, reading={"dia": FRIDAY}) for line in ("sim e", "sim 😊")] == [
        "yes hedged",
        "yes",
    ]


SECRETS = """
    2 4 6 8 -> pin=2468
    the code is two four six eight -> pin=2468
    2468, no wait, stop -> /cancel
    2468 but to savings -> no
    make it 1500 -> no
    1500 pounds ->
    send 1500 ->
    2468 5 -> invalid pin
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(SECRETS))
def test_a_secret_counts_only_if_it_is_plain(_, line, heard):
    assert hear(BANK, line, "pin") == heard


def test_the_user_hears_which_words_were_not_taken(tmp_path):
    spec = tmp_path / "bot.dlg"
    spec.write_text(
        'dialogue scales\nslot weight: number 1..300\n  cue "_ kg"\nsubtask all\n  collect weight\n'
    )
    Policy.fallback(compile_spec(load_spec(spec))).save(tmp_path / "policy")
    chat = dlgkit.load(spec, policy=tmp_path / "policy").start()
    reply = chat.send("it's 154 lbs")
    assert "“154 lbs”" in reply.text
    assert (chat.values, reply.asking) == ({}, ("weight",))


@pytest.mark.parametrize(
    "line", ["3pm Sydney", "3pm in New York", "3pm in new york", "3pm in Boston", "3pm in japan"]
)
def test_a_time_beside_a_place_may_be_that_places(line):
    heard = understand(FORM, line, "hour", slots=frozenset(["hour"]))
    assert heard.confidence.get("hour", 0) < 0.5


def test_a_place_that_a_slot_takes_is_no_time_zone():
    source = "slot hour: time\nslot city: sydney | leeds\nsubtask all\n  collect hour, city\n"
    heard = understand(source, "3pm in Sydney", "hour")
    assert heard.values == {"hour": dt.time(15), "city": "sydney"}
    assert heard.confidence["hour"] >= 0.8


def test_a_retraction_is_harmless_once_every_value_is_only_mentioned():
    assert hear(HOTEL, "hold on, does it face the sea?", reading={"arrival": FRIDAY}) == "/wait"


@pytest.mark.parametrize(
    ("line", "expected"),
    [("at 7 pm, indian", "cuisine=indian hour=19:00"), ("at 7 pm indian time", "hour=14:30")],
)
def test_a_lists_value_is_no_time_zone_unless_it_is_called_one(line, expected):
    source = "slot hour: time\nslot cuisine: indian | thai\nsubtask all\n  collect hour, cuisine\n"
    assert hear(source, line, now=IN_LONDON) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [("2 adults, forget it, make it 3 adults", "adults=3"), ("2 adults. Oh, forget it", "/cancel")],
)
def test_forget_it_before_a_correction_cancels_nothing(line, expected):
    assert hear(HOTEL, line).startswith(expected)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Friday, we came for 6 last year", "day=06-11 seats=6"),
        ("Friday, I've just driven from Ely", "day=06-11 origin=Ely"),
        ("my sister moved to Ely", "destination=Ely"),
    ],
)
def test_a_value_in_a_remark_replaces_none_unasked(line, expected):
    heard = understand(COACH, line, "day", held={"origin": "Leeds", "destination": "Ham", "seats": 2})
    assert heard.values.keys() <= {"day"}
    assert summary(heard) == expected


@pytest.mark.parametrize("line", ["Friday, and can we go from Ely", "Friday, my wife is leaving Ely too"])
def test_a_request_or_a_telling_cue_replaces_a_value(line):
    assert understand(COACH, line, "day", held={"origin": "Leeds"}).values["origin"] == "Ely"
