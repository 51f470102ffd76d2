import datetime as dt
import random

import pytest

from nlu.bots import BANK, COACH, HOTEL, NOW, cases, hear, understand

DATES = """
    today -> 06-10
    tonight -> 06-10
    Tomorrow -> 06-11
    tomorow -> 06-11
    the day after tomorrow -> 06-12
    friday -> 06-11
    on Wendesday -> 06-16
    thursday -> 06-17
    this thursday -> 06-10
    this coming Monday -> 06-14
    next friday -> 06-18
    next Tuesday -> 06-15
    Sunday this week -> 06-13
    next week on wed -> 06-16
    sat -> 06-12
    a week on Friday -> 06-18
    a week from tomorrow -> 06-18
    in 3 days -> 06-13
    in a fortnight -> 06-24
    two weeks from now -> 06-24
    in a month's time -> 07-10
    the 12th -> 06-12
    12 -> 06-12
    the 3rd -> 07-03
    the twenty-first -> 06-21
    the 31st -> 07-31
    the 2nd of next month -> 07-02
    July 4 -> 07-04
    july the fourth -> 07-04
    4th of July, 2028 -> 2028-07-04
    Dec. 25th -> 12-25
    25dec -> 12-25
    may 3 -> 2028-05-03
    Saturday 12 June -> 06-12
    Sat, Jun 12 -> 06-12
    saturday the 19th -> 06-19
    29 February -> 2028-02-29
    2027-08-01 -> 08-01
    25/12 -> 12-25
    12/25 -> 12-25
    03/04 -> 2028-04-03
    1.8.27 -> 08-01
    1-8-2027 -> 08-01
    the end of the month -> 06-30
    the last day of July -> 07-31
    the first Monday of July -> 07-05
    the day before Monday -> 06-13
    2 days before christmas -> 12-23
    christmas eve -> 12-24
"""


@pytest.mark.parametrize(("_", "line", "date"), cases(DATES))
def test_dates_as_people_write_them(_, line, date):
    assert hear(COACH, line, "day") == f"day={date}"


@pytest.mark.parametrize(
    "line", ["yesterday", "31 June", "30/02/2028", "1 March 2020", "last Monday", "13/13"]
)
def test_a_day_that_is_gone_or_never_comes_is_invalid(line):
    assert hear(COACH, line, "day") == "invalid day"


@pytest.mark.parametrize(
    "line",
    ["I may go", "we sat in the sun", "on the 3rd floor", "the second one", "give me a second", "march on"],
)
def test_words_that_only_look_like_dates(line):
    assert understand(COACH, line, "origin").values == {}


@pytest.mark.parametrize(
    ("line", "tier"),
    [("25/12", 0.95), ("03/04", 0.65), ("next friday", 0.65), ("thursday", 0.65), ("Friday 12 June", 0.35)],
)
def test_a_date_settled_by_convention_is_less_sure(line, tier):
    assert understand(COACH, line, "day").confidence == {"day": tier}


def test_a_spec_can_put_the_month_first():
    assert hear(COACH + '    phrase date_order: "month day year"\n', "07/04", "day") == "day=07-04"


PAST = """
    monday -> 06-07
    last thursday -> 06-03
    3 weeks ago -> 05-20
    25 December -> 2026-12-25
    the 20th -> 05-20
    4/7/85 -> 1985-07-04
    July 4th, 1985 -> 1985-07-04
"""


@pytest.mark.parametrize(("_", "line", "date"), cases(PAST))
def test_past_dates_look_back(_, line, date):
    assert hear(BANK, line, "since") == f"since={date}"


STAYS = """
    from the 5th to the 8th of August -> arrival=08-05 departure=08-08
    August 5 to 8 -> arrival=08-05 departure=08-08
    5-8 August -> arrival=08-05 departure=08-08
    aug 5-8 -> arrival=08-05 departure=08-08
    between 5 and 8 August -> arrival=08-05 departure=08-08
    check in July 30, check out on the 2nd -> arrival=07-30 departure=08-02
    check out on the 9th of July and check in on the 7th -> arrival=07-07 departure=07-09
    from 2 July until Sunday -> arrival=07-02 departure=07-04
    friday to monday -> arrival=06-11 departure=06-14
    until Monday -> departure=06-14
    for tomorrow -> arrival=06-11
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(STAYS))
def test_two_dates_are_read_together(asking, line, heard):
    assert hear(HOTEL, line, asking) == heard


def test_a_bare_day_follows_the_dates_already_held():
    august = dt.date(2027, 8, 20)
    assert hear(HOTEL, "the 23rd", "departure", held={"arrival": august}) == "departure=08-23"
    assert hear(COACH, "no, the 21st", reading={"day": august}) == "no day=08-21"


def test_date_like_noise_gives_only_dates_that_fit():
    pieces = (
        "0 1 29 31 32 999 9999 2028 12/31 0/0 1.1.1 th the of in ago next last feb may monday weeks years , -"
    )
    draw = random.Random(7)
    for _ in range(1500):
        line = " ".join(draw.choices(pieces.split(), k=draw.randint(1, 6)))
        assert understand(COACH, line, "day").values.get("day", NOW.date()) >= NOW.date()


TIMES = """
    7pm -> 19:00
    7 P.M. -> 19:00
    7:30am -> 07:30
    7.30 pm -> 19:30
    730pm -> 19:30
    19:45 -> 19:45
    07:15 -> 07:15
    1900 -> 19:00
    12 am -> 00:00
    12:15 pm -> 12:15
    noon -> 12:00
    midnight -> 00:00
    half past six in the evening -> 18:30
    half past 4 in the evening -> 16:30
    half six -> 18:30
    a quarter to 7 in the morning -> 06:45
    quarter to 1 in the afternoon -> 12:45
    quarter to 12 in the morning -> 11:45
    quarter to 12 at night -> 23:45
    ten past nine -> 09:10
    twenty to five -> 16:40
    seven thirty pm -> 19:30
    six oh five am -> 06:05
    five o'clock -> 17:00
    evening 6:30 -> 18:30
    1 at night -> 01:00
    11 at night -> 23:00
    8ish -> 08:00
    at one -> 13:00
    9 -> 09:00
    in half an hour -> 09:30
    in 2 hours -> 11:00
"""


@pytest.mark.parametrize(("_", "line", "time"), cases(TIMES))
def test_times_as_people_write_them(_, line, time):
    assert hear(COACH, line, "hour") == f"hour={time}"


MOMENTS = """
    tomorrow evening at 8 -> day=06-11 hour=20:00
    at 8 tonight -> day=06-10 hour=20:00
    at 7 on Friday morning -> day=06-11 hour=07:00
    good evening, at 9 please -> hour=09:00
    for 4 at 5 -> hour=17:00 seats=4
    for 2 tomorrow night -> day=06-11 seats=2
    tonight for 6 people -> day=06-10 seats=6
    between 7 and 8 pm -> hour=19:00|hour=20:00
    7-8pm for 2 -> seats=2 hour=19:00|hour=20:00
    seats :: 2-3 -> seats=2|seats=3
    for 4 for dinner -> seats=4
    for one night ->
    for 7pm -> hour=19:00
    seats :: at 5 -> hour=17:00
    seats :: about 5 -> seats=5
    seats :: 2 I am told -> seats=2
    hour :: 25:00 -> invalid hour
    June 12 at 3, 2 people -> day=06-12 hour=15:00 seats=2
    for 2, June 12 -> day=06-12 seats=2
    for 2 June 12th -> day=06-12 seats=2
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(MOMENTS))
def test_hours_days_and_counts_are_told_apart(asking, line, heard):
    assert hear(COACH, line, asking) == heard


@pytest.mark.parametrize(
    ("span", "line", "heard"),
    [
        ("17:00..23:00", "at 8", "at=20:00"),
        ("17:00..23:00", "8 am", "invalid at"),
        ("06:00..11:00", "6.30", "at=06:30"),
        ("22:00..03:00", "at 2", "at=02:00"),
        ("22:00..03:00", "11", "at=23:00"),
    ],
)
def test_a_range_settles_the_half_of_the_day(span, line, heard):
    assert hear(f"slot at: time {span}\nsubtask all\n  collect at\n", line, "at") == heard


def test_a_corrected_time_stays_near_the_old_one():
    heard = understand(COACH, "no, at 9", reading={"hour": dt.time(20)})
    assert (heard.values, heard.confidence) == ({"hour": dt.time(21)}, {"hour": 0.65})


def test_a_date_with_no_owner_anchors_nothing():
    held = {"arrival": dt.date(2027, 8, 20), "departure": dt.date(2027, 8, 22)}
    heard = understand(HOTEL, "4 July, 5 July, 6 July, until the 23rd", held=held)
    assert heard.values["departure"] == dt.date(2027, 7, 23)
    assert heard.ambiguities
