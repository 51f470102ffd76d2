"""Words whose meaning hangs on their neighbours, or on what the bot already holds."""

import datetime as dt

import pytest

from nlu.bots import BANK, COACH, COMBOIO, FRIDAY, HOTEL, cases, hear, understand

DESK = """
    slot device: laptop | printer | phone
    slot urgency: little | high
    slot class: first | standard
    slot mend: repair | swap_over
    slot agent: "Dr. Hale" | May | Rose
    slot specialty: cardiology | geology
    slot copies: number 1..50
      cue "_ copies"
    slot restarted: yesno
    slot day: date
    slot born: date past
    slot ticket: pattern "T[0-9]{4}"
    slot colleague: text
      cue "to"
    subtask report
      collect device, urgency, class, mend, agent, specialty, copies, restarted, day, born, ticket, colleague
"""

IN_PASSING = """
    I'm a little lost with my laptop -> device=laptop
    urgency :: only a little -> urgency=little
    it's my first visit ->
    class :: first, I think -> class=first
    we met at the Tudor Rose ->
    ask Rose Marie Quill ->
    I want a Laptop Please -> device=laptop
    agent :: I'd like to see May again -> agent=May
    it broke yesterday ->
    it has been down since Monday ->
    born :: yesterday -> born=06-09
    day :: yesterday -> invalid day
    day :: I must ask my wife first ->
    day :: give me one more day to think ->
    copies :: that's a lovely one -> yes
    copies :: one is plenty -> copies=1
    copies :: just a copy -> copies=1
    how abou the printer -> device=printer
    has the ticket T1234 been closed? -> ticket=T1234
    I need to print ->
    I want to write to Ana -> colleague=Ana
"""
FAULTS_AND_LIMITS = """
    my printer doesn't work -> device=printer
    I can't unlock my phone -> device=phone
    not my phone, my laptop -> device=laptop not device=phone
    I can't use my phone -> not device=phone
    copies :: I can't carry more than 20 -> copies=20
    agent :: anyone but Rose -> not agent=Rose
    I'm not really into geology -> not specialty=geology
    day :: I work on Monday, so Tuesday -> day=06-15
"""
OTHER_FORMS = """
    is Doctor Hale available? -> agent=Dr. Hale
    find me a cardiologist -> specialty=cardiology
    mend :: it needs repairing -> mend=repair
    they are repairing the lift ->
    born :: 9 April 76 -> born=1976-04-09
    born :: April the ninth nineteen seventy six -> born=1976-04-09
    restarted :: I did, it's the same -> restarted=True
    restarted :: I have a question ->
    restarted :: I did, maybe ->
    colleague :: pass the job to Ana Sá -> colleague=Ana Sá
"""


@pytest.mark.parametrize(
    ("asking", "line", "heard"), [*cases(IN_PASSING), *cases(FAULTS_AND_LIMITS), *cases(OTHER_FORMS)]
)
def test_a_word_is_read_among_its_neighbours(asking, line, heard):
    assert hear(DESK, line, asking) == heard


def test_a_held_value_that_does_not_work_is_turned_down():
    assert hear(DESK, "my phone doesn't work", held={"device": "phone"}) == "not device=phone"


STAY = """
    name :: Ana Silva. We come on Friday -> arrival=06-11 name=Ana Silva
    name :: Ana, and can you add a cot -> extras=cot name=Ana
    name :: yes, it's Lucy van Dam -> name=Lucy van Dam
    name :: her name is April Day -> name=April Day
    name :: Sea View Tours -> name=Sea View Tours
    note :: It's called Blue Moon. I need it from the 14th -> arrival=06-14 note=Blue Moon
    note :: Happy Birthday Gran, see you Sunday -> note=Happy Birthday Gran, see you Sunday
    note :: Back pain. It began on Tuesday. -> note=Back pain. It began on Tuesday.
    note :: Leave it with Tom on Friday -> note=Leave it with Tom on Friday
    3 adults and a child -> adults=3 children=1
    children :: two, aged 3 and 5 -> children=2
    children and adults are 1 and 4 respectively -> adults=4 children=1
    it ends on the 20th and begins on the 16th -> arrival=06-16 departure=06-20
    check in on Friday and check out the next day -> arrival=06-11 departure=06-12
    price :: no price range, but by the sea -> price=any view=sea
    view :: I have no favourite -> view=any
    view :: is anyone there? ->
    I'll pass on breakfast -> breakfast=False
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(STAY))
def test_several_things_in_a_line(asking, line, heard):
    assert hear(HOTEL, line, asking) == heard


AFTER_ARRIVAL = """
    the same day -> departure=06-18
    the following day -> departure=06-19
    a week later -> departure=06-25
    we're staying for 3 nights -> departure=06-21
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(AFTER_ARRIVAL))
def test_a_date_counts_from_the_one_before(_, line, heard):
    assert hear(HOTEL, line, "departure", held={"arrival": dt.date(2027, 6, 18)}) == heard
    assert hear(HOTEL, line, "departure") == ""


def test_no_date_is_counted_off_the_calendar():
    assert hear(HOTEL, "the next day", "departure", held={"arrival": dt.date.max}) == "invalid departure"


SHIFTS = """
    an hour later -> no hour=11:00
    yes, half an hour earlier -> no hedged hour=09:30
    no, two days later -> no day=06-13
    the day after -> no day=06-12
    that's too early -> no
    it all checks out -> yes
    nothing checks out ->
    none of that is right ->
    I did ->
    in order to pay ->
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(SHIFTS))
def test_a_read_back_is_shifted_from_where_it_stands(_, line, heard):
    assert hear(COACH, line, reading={"day": FRIDAY, "hour": dt.time(10)}) == heard


def test_cues_are_heard_in_other_words():
    assert hear(COACH, "arriving in Ely, departing Derby") == "destination=Ely origin=Derby"
    assert hear(COACH, "we're leaving for Ely") == "destination=Ely"
    assert hear(BANK, "out of my savings") == "source=savings"


def test_what_a_clause_is_about_outweighs_its_verb():
    trip = """
        slot out: time
          cue "leave"
        slot home: time
          cue "return"
        subtask trip
          collect out, home
    """
    assert hear(trip, "my return has to leave at 6pm") == "home=18:00"
    assert hear(trip, "keep the return and leave at 6pm") == "out=18:00"


PORTUGUESE = """
    vou ao Porto -> destino=Porto
    nome :: me chamo Rui da Costa -> nome=Rui da Costa
    nome :: É a Rita Lemos. Quero ir na sexta -> dia=06-11 nome=Rita Lemos
    classe :: não faço questão -> classe=any
    bicicleta :: levo uma -> bicicleta=True
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(PORTUGUESE))
def test_the_same_in_portuguese(asking, line, heard):
    assert hear(COMBOIO, line, asking) == heard


def test_corrections_in_portuguese():
    reading = {"destino": "Porto", "dia": FRIDAY, "hora": dt.time(10)}
    assert hear(COMBOIO, "uma hora mais tarde", reading=reading) == "no hora=11:00"
    assert hear(COMBOIO, "no dia seguinte", reading=reading) == "no dia=06-12"
    assert understand(COMBOIO, "não é Porto, é Braga", reading=reading).values == {"destino": "Braga"}
