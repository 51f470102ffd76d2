import pytest

from nlu.bots import BANK, COACH, FRIDAY, HOTEL, cases, hear, understand

TRIP = {"origin": "Leeds", "destination": "Derby", "day": FRIDAY, "seats": 3}

YES = """
    yes; Y; yesss!; yep, thanks; ok; sure, go ahead; that's right; correct; perfect, thank you
    sounds good to me; that works; no problem; why not; 👍; yes please book the coach; all good
    yes, 3 seats; please do; please; that would be great; you got it; exactly what I wanted
    yes. How much is it?; corect; yes that's all; fine by me; yes, tomorrow is fine; looks right
    yeah thats the one; Great, thanks a lot; ok then; nothing to change; yes, no changes
    yes, I can't wait; it is; that is what I need; everything is correct; yes sir; I'm happy with that
    yes, thanks for making the change; yes, tell me if it has wifi; the details are correct
    confirm the booking; yes, please send it; that will be fine; yes, thank you very much
    go straight ahead; you may proceed; I'm happy to go ahead; we are good to go; please carry on
    yes, finalise the booking; sure, put it through; yes, thank you for all your help; yes, we would
    you've got it all right; yes, continue; ok, many thanks
"""
NO = """
    no; nope; nooo; no thanks; that is not right; wrong; that's incorrect; not quite; not really
    I don't think so; that doesn't work; no that's not what I said; absolutely not; that isn't ok
    I need to change something; no good; don't; don't book it; do not go ahead; I never said that
    that's not it; not correct; please don't; I don't want that; definitely not right; of course not
    not ok; I don't agree; I can't confirm that; let me correct that; actually I'd like to go to Willow
    I'm afraid not; that's not going to work; ugh no
"""
NEITHER = """
    purple; hard to say; maybe; I'm not sure; is that right?; turn right at the lights; right?; hmm
    good grief; what did you say was correct; yes and no; my sister said yes; sure?
    I would say yes if it were cheaper; good question; yeah right; ok wait; yes, but it's too dear
    fine if it's refundable; yes, actually, hold on; are you sure; ok let me ask my wife
    yesterday was great; I'll confirm later; good morning; well; right now?; yes I don't want it; ok bye
    great, another robot; I was about to say yes; before I confirm; okay so what now; yes, next week
    yes, in the morning; yes, Willow; I'm good; get it right; I want a good seat; ok but find another one
    yes, no wait; ok no wait; correct it; ok I'll think; I will confirm; confirm the price; make sure
    do it again; exactly what; yes twice; ok maybe not; yes, can you hurry?; yes I might; sure, after lunch
    yes, continue the search; I'll continue later; not good to go; is it good to go?; right on time
    yes, process the refund; set it up; thanks for your help; I'd like to proceed in May; I'm not ready
    yes, and a carry on; it's the right day; I don't have a problem; don't make it happen
"""


def lines(text):
    return [line.strip() for row in text.strip().splitlines() for line in row.split(";")]


@pytest.mark.parametrize("line", lines(YES))
def test_a_plain_yes(line):
    heard = understand(COACH, line, reading=TRIP)
    assert (heard.answer, heard.hedged, heard.command, heard.named) == (True, False, None, ())


@pytest.mark.parametrize("line", lines(NO))
def test_a_no(line):
    assert hear(COACH, line, reading=TRIP) == "no"


@pytest.mark.parametrize("line", lines(NEITHER))
def test_nothing_else_is_a_go_ahead(line):
    heard = understand(COACH, line, reading=TRIP)
    assert heard.answer is not True or heard.hedged


CORRECTIONS = """
    no, 4 -> no seats=4
    that's right 3 seats -> yes seats=3
    no four -> no seats=4
    no saturday -> no day=06-12
    make it 2 -> no seats=2
    yes but not tomorrow -> no hedged not day=06-11
    yes, but from Ely -> no hedged origin=Ely
    yes, any connection -> yes hedged
    ok, 5 seats -> no hedged seats=5
    yes, at 5pm -> yes hedged hour=17:00
    yes but hurry -> hedged
    fine, but is there a toilet? -> yes hedged
    Ely, not Derby -> no destination=Ely not destination=Derby
    Ely instead of Leeds -> no origin=Ely not origin=Leeds
    change Leeds to Ely -> no origin=Ely not origin=Leeds
    change it from Derby to Ely -> no destination=Ely not destination=Derby
    change the origin to Ely -> no origin=Ely
    change it to Ely -> no origin=Ely|destination=Ely
    no I want to go to Ely -> no destination=Ely
    no to Ely -> no destination=Ely
    3 is wrong, 4 -> no seats=4 not seats=3
    40 seats -> no invalid seats
    the day is wrong -> no change day
    no, the date -> no change day
    wrong destination -> no change destination
    can I change the number of seats? -> no change seats
    the day is right but the seats are not -> hedged change seats
    a different day please -> no change day
    the other way round -> no destination=Leeds origin=Derby
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(CORRECTIONS))
def test_corrections_to_a_read_back(_, line, heard):
    assert hear(COACH, line, reading=TRIP) == heard


CHANGES = """
    the day -> change day
    date -> change day
    where I'm leaving from -> change origin
    the origin and the seats -> change origin change seats
    how many people -> change seats
    Derby -> change destination
    saturday -> day=06-12
    the day, saturday -> day=06-12
    nothing -> yes
    nothing, it was right -> yes
    cancel -> /cancel
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(CHANGES))
def test_answers_to_what_should_change(_, line, heard):
    assert hear(COACH, line, held=TRIP, changing=True) == heard


def test_corrections_beside_an_answer():
    assert hear(COACH, "tomorrow, and actually from Ely", "day", held=TRIP) == "day=06-11 origin=Ely"
    assert hear(HOTEL, "no, 3 adults", "name", held={"adults": 2}) == "adults=3"
    assert hear(COACH, "for 8", "hour", held=TRIP) == "hour=08:00"
    assert (
        hear(HOTEL, "swap the cot for parking", held={"extras": ["cot"]}) == "extras=parking not extras=cot"
    )
    assert hear(HOTEL, "change the name to Ana Sá", reading={"name": "Anna"}) == "no name=Ana Sá"
    assert hear(HOTEL, "no, it's Ana", reading={"name": "Anna"}) == "no name=Ana"


COMMANDS = """
    cancel -> /cancel
    cancle -> /cancel
    please cancel my order -> /cancel
    I want to cancel the booking -> /cancel
    forget the whole thing -> /cancel
    oh never mind -> /cancel
    STOP -> /cancel
    don't cancel ->
    can I cancel later? ->
    what happens if I cancel? ->
    where is the bus stop ->
    non stop ->
    let's start over -> /restart
    start again, from Ely -> /restart origin=Ely
    sorry, can you repeat that? -> /repeat
    what? -> /repeat
    help -> /help
    ? -> /help
    I don't understand -> /help
    what are my options? -> /help
    help me get to Ely -> destination=Ely
    skip this one -> /skip
    show me more -> /more
    anything else? -> /more
    thanks, bye -> /goodbye
    hi there -> /greeting
    hello, from Leeds -> origin=Leeds
    thank you -> /thanks
    one moment -> /wait
    give me a second -> /wait
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(COMMANDS))
def test_commands(_, line, heard):
    assert hear(COACH, line, "seats") == heard


TASKS = """
    transfer $50 from savings to checking -> @transfer amount=50.0 source=savings target=current
    I'd like to move some money -> @transfer
    send 20 euros of my money into savings -> @transfer amount=20.0 target=savings
    trasnfer -> @transfer
    cancel my transfer -> @undo
    cancel the last transfer, AB1234 -> @undo reference=AB1234
    cancel -> /cancel
    I don't want to transfer anything -> no
    not a transfer, a statement -> @statement
    statements since monday -> @statement since=06-07
    a transfer or a statement -> @transfer @statement
    when are you open? -> @hours
    how do I get a statement since monday? -> @statement since=06-07
    let me talk with someone -> @human
    open an account -> @hours?
    never mind, show my statement -> /cancel @statement
    can you help me with a transfer -> @transfer
    amount :: 40, and what are your opening hours? -> @hours amount=40.0
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(TASKS))
def test_task_phrases(asking, line, heard):
    assert hear(BANK, line, asking) == heard


def test_a_new_task_brings_its_own_slots():
    assert hear(BANK, "transfer 50", "since", slots=frozenset({"since"})) == "@transfer amount=50.0"


def test_an_answer_beats_a_task_phrase_and_a_command():
    source = """
        slot topic: billing | help | "cancel"
        subtask complain
          on "complain"
          collect topic
        subtask bill
          on "billing"
          say "Paid."
    """
    assert [hear(source, line, "topic") for line in ("billing", "help", "cancel")] == [
        "topic=billing",
        "topic=help",
        "topic=cancel",
    ]
    assert hear(source, "cancel", slots=frozenset()) == "/cancel"
