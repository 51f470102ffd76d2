import pytest

from dlgkit.nlu.understanding import Ambiguity
from nlu.bots import BANK, COACH, FRIDAY, HOTEL, PIZZA, cases, hear, understand

OWNERS = """
    from Leeds to Derby tomorrow, 3 seats -> day=06-11 destination=Derby origin=Leeds seats=3
    origin :: a coach to Leeds -> destination=Leeds
    origin :: Leeds -> origin=Leeds
    Leeds -> origin=Leeds|destination=Leeds
    Leeds to Derby -> destination=Derby origin=Leeds
    leeds - derby -> destination=Derby origin=Leeds
    to derby from leeds -> destination=Derby origin=Leeds
    destination :: I want to go to Derby, I'm in Leeds -> destination=Derby origin=Leeds
    destination :: leaving Friday for Derby -> day=06-11 destination=Derby
    destination :: I leave Ely -> origin=Ely
    origin :: Derby is my destination -> destination=Derby
    origin: Ely destination: Ham seats: 2 -> destination=Ham origin=Ely seats=2
    origin :: west ham -> origin=West Ham
    origin :: WEST-HAM!! -> origin=West Ham
    origin :: westham -> origin=West Ham
    origin :: st albans -> origin=St. Albans
    origin :: sao paulo -> origin=São Paulo
    origin :: sp -> origin=São Paulo
    origin :: Notingham -> origin=Nottingham
    origin :: leds -> origin=Leeds
    origin :: frm Derbey -> origin=Derby
    origin :: Quit Lane -> origin=Quit Lane
    origin :: nice -> origin=Nice
    origin :: it would be nice to leave from Ely -> origin=Ely
    origin :: that is unlikely ->
    origin :: it leads nowhere ->
    day :: friday would be nice -> day=06-11
    line :: kestrel -> line=Kestrel Coaches
    line :: swift coach please -> line=Swift Coaches
    to Ely with Kestrel -> destination=Ely line=Kestrel Coaches
    origin :: Leeds or Derby -> origin=Leeds|origin=Derby
    from Leeds, no wait, Derby -> origin=Derby
    origin :: from Leeds, sorry I mean from Ely -> origin=Ely
    day :: friday, otherwise saturday -> day=06-11
    seats :: three -> seats=3
    seats :: 40 -> invalid seats
    seats :: 2.5 -> invalid seats
    seats :: -2 -> invalid seats
    seats :: just me -> seats=1
    seats :: just the one -> seats=1
    seats :: me and my wife -> seats=2
    seats :: me and 3 friends -> seats=4
    seats :: there are four of us -> seats=4
    seats :: one will do -> seats=1
    seats :: 2 adults and 1 child -> seats=3
    origin :: leeds leeds -> origin=Leeds
    thanks for your help today ->
    seats :: one way please ->
    seats :: which one is best ->
    seats :: for 3 nights ->
    one seat to Ely -> destination=Ely seats=1
    the 370 to Ely -> destination=Ely
    make that 40 seats -> invalid seats
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(OWNERS))
def test_each_piece_of_text_has_one_owner(asking, line, heard):
    assert hear(COACH, line, asking) == heard


NEGATIONS = """
    day :: not Monday, Friday -> day=06-11 not day=06-14
    day :: Friday, not Monday -> day=06-11 not day=06-14
    day :: not monday but friday -> day=06-11 not day=06-14
    day :: friday not monday -> day=06-11 not day=06-14
    day :: not Monday -> not day=06-14
    day :: I can't do Monday or Tuesday -> not day=06-14+06-15
    day :: any day but monday -> not day=06-14
    day :: monday is no good, friday then -> day=06-11 not day=06-14
    day :: Monday doesn't work for me -> not day=06-14
    day :: I'm busy on Monday -> not day=06-14
    day :: why not friday -> day=06-11
    day :: I don't know, maybe friday -> day=06-11
    day :: i dont know friday maybe -> day=06-11
    hour :: no later than 5pm -> hour=17:00
    origin :: I don't want to go from Leeds -> not origin=Leeds
    day :: does it stop at Ely? ->
    day :: how far is Derby from Leeds ->
    day :: when does it get to Derby? Friday is best -> day=06-11
    day :: is Friday possible? -> day=06-11
    day :: is the 12th ok -> day=06-12
    day :: how about Friday? -> day=06-11
    is there a coach to Ely? -> destination=Ely
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(NEGATIONS))
def test_values_turned_down_or_only_mentioned(asking, line, heard):
    assert hear(COACH, line, asking) == heard


STAY = """
    2 adults 1 child -> adults=2 children=1
    adults 2 children 1 -> adults=2 children=1
    two adults and no kids -> adults=2 children=0
    adults children :: 2 and 1 -> adults=2 children=1
    children :: 0 -> children=0
    children :: none -> children=0
    children :: no -> children=0
    children :: we don't have any -> children=0
    3 -> adults=3|children=3
    breakfast :: no -> breakfast=False
    breakfast :: yes please -> breakfast=True
    breakfast :: I don't mind -> breakfast=any
    breakfast :: yes but no parking -> breakfast=True not extras=parking
    breakfast :: is it included? ->
    with breakfast -> breakfast=True
    no breakfast -> breakfast=False
    we won't be needing breakfast -> breakfast=False
    breakfast isn't necessary -> breakfast=False
    can I book it without any breakfast? -> breakfast=False
    breakfast :: nah I'm good -> breakfast=False
    breakfast: no -> breakfast=False
    I don't care about breakfast -> breakfast=any
    is there breakfast? ->
    do you have one with breakfast? -> breakfast=True
    view :: whatever you have -> view=any
    view :: any -> view=any
    view :: doesnt matter -> view=any
    view :: no preference -> view=any
    view :: I have no preference -> view=any
    view :: I'll have whatever -> view=any
    view :: do you have any? ->
    view :: no -> view=any
    view :: any view is fine, but cheap -> price=cheap view=any
    view :: I don't care about the cost -> price=any
    view :: anything cheap -> price=cheap
    view :: anything but the street -> not view=street
    view :: sea or garden, either is fine -> view=any
    adults :: whatever ->
    price :: something affordable -> price=cheap
    price :: not too expensive -> not price=expensive
    how expensive is it? ->
    towels and a cot -> extras=towels+cot
    also a towel -> extras=towels
    late checkout too -> extras=late_checkout
    drop the cot -> not extras=cot
    cancel the parking -> not extras=parking
    take the cot off -> not extras=cot
    remove the cot and the towels -> not extras=cot+towels
    drop the cot and add parking -> extras=parking not extras=cot
    towels but no cot -> extras=towels not extras=cot
    parking instead of the cot -> extras=parking not extras=cot
    just towels -> extras:=towels
    no extras -> extras:=
    extras :: none -> extras:=
    extras :: no thanks -> extras:=
    extras :: everything except parking -> extras:=towels+cot+late_checkout not extras=parking
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(STAY))
def test_counts_switches_indifference_and_lists(asking, line, heard):
    assert hear(HOTEL, line, asking) == heard


ORDERS = """
    two large pepperoni -> quantity=2 size=large topping=pepperoni
    one small cheese pizza -> quantity=1 size=small topping=cheese
    2x big mushrooms -> quantity=2 size=large topping=mushroom
    a dozen peperoni -> quantity=12 topping=pepperoni
    a couple of small ones -> quantity=2 size=small
    size :: the large one -> size=large
    size :: medum -> size=medium
    size :: familysize -> size=large
    topping :: chese plz -> topping=cheese
    topping :: mush room -> topping=mushroom
    quantity :: one -> quantity=1
    quantity :: just one please -> quantity=1
    quantity :: twenty one -> invalid quantity
    topping :: I'm allergic to mushrooms -> not topping=mushroom
    topping :: what's in the cheese one? ->
    deliver to 12 Mill Road ->
    I'll be there in 10 minutes ->
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(ORDERS))
def test_a_spec_with_no_cues(asking, line, heard):
    assert hear(PIZZA, line, asking) == heard


TEXTS = """
    note :: Door code {adults} <b>12</b> -> note=Door code {adults} <b>12</b>
    note :: we land tomorrow with 2 big bags -> note=we land tomorrow with 2 big bags
    note :: please cancel the newspaper -> note=please cancel the newspaper
    note :: need help with the luggage -> note=need help with the luggage
    note :: no -> note=no
    note :: thanks! -> note=thanks!
    note :: ??? -> note=???
    note :: cancel -> /cancel
    note :: start over please -> /restart
    note :: actually 3 adults -> adults=3
    name :: it's for John O'Neil -> name=John O'Neil
    name :: McKay please -> name=McKay
    note :: it's for Ana -> note=it's for Ana
    note :: no parking -> note=no parking
    name :: May -> name=May
    name :: Mr. Friday -> name=Mr. Friday
    name :: my name is Ana de Sá -> name=Ana de Sá
    name :: under Smith, please -> name=Smith
    name :: Smith, and make it 3 adults -> adults=3 name=Smith
    under Smith for tomorrow -> arrival=06-11 name=Smith
    put it under the name of Dr. Ana May -> name=Dr. Ana May
    my name is ana and we are 2 adults -> adults=2 name=ana
    something under 100 euros ->
    adults :: Smith ->
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(TEXTS))
def test_free_text(asking, line, heard):
    assert hear(HOTEL, line, asking) == heard


CODES = """
    reference :: AB1234 -> reference=AB1234
    reference :: it's ab1234, thanks -> reference=AB1234
    reference :: ab 1234 -> reference=AB1234
    reference :: A B one two three four -> reference=AB1234
    reference :: AB123 -> invalid reference
    reference :: it is 1234 ->
    reference :: XAB12345 -> invalid reference
    reference :: not AB1234, CD5678 -> reference=CD5678 not reference=AB1234
    about (AB1234). -> reference=AB1234
    amount :: $1,250.50 -> amount=1250.5
    amount :: two hundred and fifty bucks -> amount=250.0
    amount :: 2k -> amount=2000.0
    amount :: 12 pounds 50 -> amount=12.5
    amount :: 9000 -> invalid amount
    pin :: 4821 -> pin=4821
    pin :: 0042 -> pin=0042
    pin :: it's 4821, from savings ->
    pin :: 4821 or 4822 ->
    pin :: 48 21 -> pin=4821
    pin :: 48211 -> invalid pin
    pin :: transfer 50 from savings ->
    pin :: cancel -> /cancel
    source :: my pin is 4821 ->
"""


@pytest.mark.parametrize(("asking", "line", "heard"), cases(CODES))
def test_codes_sums_and_secrets(asking, line, heard):
    assert hear(BANK, line, asking) == heard


def test_a_secret_text_is_taken_exactly():
    source = "slot password: text\n  secret\nslot day: date\nsubtask all\n  collect password, day\n"
    assert understand(source, " Tomorrow, no! ", "password").values == {"password": " Tomorrow, no! "}
    assert understand(source, "password: hunter", "day").values == {}


@pytest.mark.parametrize(
    ("line", "asking", "tier"),
    [("Nottingham", "origin", 0.95), ("Notingham", "origin", 0.65), ("Notinghem", "origin", 0.35)],
)
def test_confidence_falls_with_each_slip(line, asking, tier):
    assert understand(COACH, line, asking).confidence == {"origin": tier}


def test_a_typo_of_two_values_is_asked_about():
    source = "slot town: Bolton | Boston\nsubtask all\n  collect town\n"
    assert set(hear(source, "Bopton", "town").split("|")) == {"town=Bolton", "town=Boston"}


def test_only_the_slots_in_play_are_filled():
    assert hear(COACH, "Leeds tomorrow", slots=frozenset({"destination"})) == "destination=Leeds"


SETTLED = """
    the origin -> origin=Leeds
    from -> origin=Leeds
    that's where I'm going to -> destination=Leeds
    the second -> destination=Leeds
    not the origin -> destination=Leeds
    to Leeds -> destination=Leeds
    destination, and tomorrow -> day=06-11 destination=Leeds
    purple ->
"""


@pytest.mark.parametrize(("_", "line", "heard"), cases(SETTLED))
def test_settling_whose_value_it_was(_, line, heard):
    unclear = Ambiguity("Leeds", (("origin", "Leeds"), ("destination", "Leeds")))
    assert hear(COACH, line, settling=unclear) == heard


@pytest.mark.parametrize(
    ("line", "town"),
    [("Derby", "Derby"), ("the first one", "Leeds"), ("the latter", "Derby"), ("either", "Leeds")],
)
def test_settling_which_value_it_was(line, town):
    unclear = Ambiguity("Leeds or Derby", (("origin", "Leeds"), ("origin", "Derby")))
    assert hear(COACH, line, settling=unclear, held={"day": FRIDAY}) == f"origin={town}"


FLAT = """
    slot wifi: yesno
    slot furnished: yesno
    slot pickup: date
      cue "pick up"
    slot dropoff: date
      cue "drop off"
    subtask all
      collect wifi, furnished, pickup, dropoff
"""


def test_cues_bend_as_words_do():
    assert hear(FLAT, "unfurnished, with wi-fi") == "furnished=False wifi=True"
    assert hear(FLAT, "dropping it off on the 14th, I pick it up the 12th") == "dropoff=06-14 pickup=06-12"


@pytest.mark.parametrize(
    ("line", "grade"), [("a", "A"), ("A-", "A-"), ("a+ please", "A+"), ("A please", "A"), ("it is b", "B")]
)
def test_values_of_one_letter_and_a_sign(line, grade):
    source = 'slot grade: A | "A-" | "A+" | B\nsubtask all\n  collect grade\n'
    assert hear(source, line, "grade") == f"grade={grade}"
    assert hear(source, "I have a question", "grade") == ""
