import datetime as dt

import pytest

from dlgkit.nlu.pipeline import Pipeline
from dlgkit.nlu.understanding import DialogueContext
from dlgkit_dsl import load_spec
from nlu.bots import NOW, cases, summary, understand

TABLE = """name,cuisine,opens,price,address,phone
The Blue Door,thai,18:00,30,4 Mill Lane,555 0101
Casa Verde,greek,19:30,22,9 Quay Street,555 0102
Second Helping,greek,17:00,41,1 Park Row,555 0103
Olive Tree,italian,20:00,35,2 Fore Street,555 0104
"""
SPEC = """dialogue rows
table venues: "venues.csv"
slot cuisine: venues.cuisine
  allow any
slot venue: row of venues
  label "{venue.name}"
slot day: date
slot hour: time
slot guests: number 1..9
  cue "for", "_ people"
subtask all
  collect cuisine
  query venues by cuisine
  offer venue
  collect day, hour, guests
"""


@pytest.fixture(scope="module")
def hear(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    (folder / "venues.csv").write_text(TABLE)
    (folder / "bot.dlg").write_text(SPEC)
    spec = load_spec(folder / "bot.dlg")
    pipeline, rows = Pipeline(spec), spec.tables["venues"].rows

    def hear(line, shown=3, chosen=False, discussed=None):
        offer = {"asking": ("venue",), "offered": {"venue": rows[:shown]}}
        offer["discussed"] = None if discussed is None else rows[discussed]
        later = {"asking": ("day",), "held": {"venue": rows[0]}}
        context = DialogueContext(NOW, found={"venue": rows}, **(later if chosen else offer))
        return summary(pipeline.understand(line, context))

    return hear


ON_OFFER = """
    2 -> venue=Casa Verde
    two please -> venue=Casa Verde
    number 3 -> venue=Second Helping
    #1 -> venue=The Blue Door
    I'll take 1 -> venue=The Blue Door
    the first one -> venue=The Blue Door
    the 2nd -> venue=Casa Verde
    the last one -> venue=Second Helping
    the middle one -> venue=Casa Verde
    not the first, the third -> venue=Second Helping
    second helping -> venue=Second Helping
    blue door -> venue=The Blue Door
    verdi -> venue=Casa Verde
    the thai one -> venue=The Blue Door
    the one on quay street -> venue=Casa Verde
    the 7:30 -> venue=Casa Verde
    the cheapest -> venue=Casa Verde
    can I have the cheapest? -> venue=Casa Verde
    the earliest one -> venue=Second Helping
    olive tree -> venue=Olive Tree
    8 pm -> venue=Olive Tree
    3 am -> hour=03:00
    1 or 2 -> venue=The Blue Door|venue=Casa Verde
    greek -> cuisine=greek
    italian instead -> cuisine=italian
    7 ->
    not casa verde ->
    the first is too early -> not venue=The Blue Door
    the thai one is a bit pricey -> not venue=The Blue Door
    casa verde won't work -> not venue=Casa Verde
    the first is too early, so the second -> venue=Casa Verde
    the first and the second are too dear -> not venue=The Blue Door+Casa Verde
    the second is best -> venue=Casa Verde
    the place that opens at 7:30 please -> venue=Casa Verde
    put me down for the second -> venue=Casa Verde
    I have a meeting at 7:30 -> hour=19:30
    I work until 6 -> hour=18:00
    first I need to ask my wife ->
    pencil me in for the second -> venue=Casa Verde
    I'd love the first -> venue=The Blue Door
    it'll have to be the second -> venue=Casa Verde
    casa verde is closest -> venue=Casa Verde
    casa verde won't be a problem -> venue=Casa Verde
    casa verde isn't too far -> venue=Casa Verde
    casa verde is a bit far but I'll take it -> venue=Casa Verde
    casa verde as the first is too far -> venue=Casa Verde
    can it be the second? -> venue=Casa Verde
    2 may 85 -> day=2028-05-02
    that one ->
    for 2 people -> guests=2
    the second, for 3 people on the 12th -> day=06-12 guests=3 venue=Casa Verde
    casa verde tomorrow at 6pm -> day=06-11 hour=18:00 venue=Casa Verde
    the first one at 7:30 -> hour=19:30 venue=The Blue Door
    more -> /more
    any others? -> /more
    none of those -> /more
    what's the address of the second? -> tell address of Casa Verde
    where is the blue door? -> tell address of The Blue Door
    phone number and price? -> tell price+phone
    how much is number 3 -> tell price of Second Helping
    tell me more about casa verde -> tell all of Casa Verde
    is the first one greek? -> tell all of The Blue Door
    the first please. What's their address? -> venue=The Blue Door tell address of The Blue Door
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(ON_OFFER))
def test_rows_on_offer(hear, _, line, heard):
    assert hear(line) == heard


def test_the_only_row_is_that_one(hear):
    assert hear("that one", shown=1) == "venue=The Blue Door"


DISCUSSED = """
    that one -> venue=Casa Verde
    great, I'll take it -> venue=Casa Verde
    can I have that one? -> venue=Casa Verde
    the first one -> venue=The Blue Door
    not that one -> no
    that one is miles away ->
    that one is too expensive -> no
    is that one free? ->
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(DISCUSSED))
def test_that_one_is_the_row_just_told_of(hear, _, line, heard):
    assert hear(line, discussed=1) == heard


def test_the_other_one_of_two(hear):
    assert hear("the other one", shown=2, discussed=1) == "venue=The Blue Door"
    assert hear("the other one", shown=3, discussed=1) == "/more"


CHOSEN = """
    what's the address? -> tell address
    friday. and their phone? -> day=06-11 tell phone
    actually, Olive Tree -> venue=Olive Tree
    the 2nd -> day=07-02
    change the venue -> change venue
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(CHOSEN))
def test_after_a_row_is_chosen(hear, _, line, heard):
    assert hear(line, chosen=True) == heard


def test_another_slots_value_is_no_typo_of_a_cell(tmp_path):
    (tmp_path / "staff.csv").write_text("name,job,experience\nAsh,brakes,3 years\nCam,gears,new\n")
    source = 'dialogue d\ntable staff: "staff.csv"\nslot job: staff.job\nslot who: row of staff\n'
    (tmp_path / "bot.dlg").write_text(
        source + "subtask s\n  collect job\n  query staff by job\n  offer who\n"
    )
    spec = load_spec(tmp_path / "bot.dlg")
    context = DialogueContext(NOW, asking=("who",), offered={"who": spec.tables["staff"].rows[:1]})
    assert summary(Pipeline(spec).understand("actually gears", context)) == "job=gears"


def test_an_hour_that_picks_no_row_is_no_day():
    source = "slot day: date\nslot who: name\nsubtask s\n  collect day, who\n"
    heard = understand(source, "sorry I have a meeting at 10", "who", held={"day": dt.date(2027, 6, 11)})
    assert "day" not in heard.values
