"""Names, addresses, emails, phones and money."""

import subprocess
import sys
from decimal import Decimal

import pytest

from dlgkit.nlg.display import Display
from dlgkit_dsl.model.types import MoneyType, PhoneType
from nlu.bots import NOW, cases, hear, spec_of, understand

SHOP = """
    region GB
    slot count: number 1..9
      cue "_ boxes"
    slot day: date
    slot hour: time
    slot amount: money GBP 0.1..5000
    slot address: address
    slot customer: name
      cue "under"
    slot email: email
    slot mobile: phone
    subtask order
      collect count, day, hour, amount, address, customer, email, mobile
"""
LOJA = """
    language pt
    region PT
    slot dia: date
    slot valor: money EUR
    slot morada: address
    slot nome: name
    slot email: email
    slot telefone: phone
    subtask encomenda
      collect dia, valor, morada, nome, email, telefone
"""
PAYMENT = """
    slot payee: name
      cue "to"
    slot amount: money USD
    subtask payment
      on "send", "pay"
      collect payee, amount
"""
HELD = {"customer": "Tom Hale", "count": 2, "address": "30 Pine Road", "mobile": "+442079460018"}


def table(rows):
    return pytest.mark.parametrize(("asking", "line", "expected"), cases(rows))


def single(kind, region=""):
    return f"{region and 'region ' + region}\nslot it: {kind}\nsubtask s\n  collect it\n"


@table("""
    customer :: Noor Haddad. -> customer=Noor Haddad
    customer :: yes, it's Noor, thanks -> customer=Noor
    customer :: Noor is the name -> customer=Noor
    customer :: put it under O'Hara -> customer=O'Hara
    customer :: under it's Sam -> customer=Sam
    customer :: Will Baker -> customer=Will Baker
    customer :: May -> customer=May
    customer :: Jo March -> customer=Jo March
    customer :: van der Berg -> customer=van der Berg
    customer :: Mr and Mrs Okoro -> customer=Mr and Mrs Okoro
    customer :: the name is Tamm, Ines Tamm -> customer=Ines Tamm
    customer :: Mr Okoro -> customer=Mr Okoro
    customer :: Mrs. Jo van der Berg -> customer=Jo van der Berg
    customer :: J. R. Tamm -> customer=J. R. Tamm
    customer :: Jean-Luc Aubert, 2 boxes -> count=2 customer=Jean-Luc Aubert
    customer :: 王伟 -> customer=王伟
    customer :: I'm not sure ->
    customer :: will you call me? ->
    customer :: that's silly ->
    customer :: no reminder -> no
    customer :: 1234 ->
    customer :: cancel -> /cancel
    I'm Sam -> customer=Sam
    Noor Haddad here, 2 boxes please -> count=2 customer=Noor Haddad
    my first name is Ines and my surname is Roy -> customer=Ines Roy
    2 boxes for Noor Haddad on Friday -> count=2 customer=Noor Haddad day=06-11
    I'm hungry ->
    I'm ordering 2 boxes -> count=2
    I'm in Leeds ->
    call me tomorrow -> day=06-11
    the street name is Zorba ->
    under 20 pounds -> amount=20.00
""")
def test_names_in_either_case(asking, line, expected):
    assert hear(SHOP, line, asking) == expected
    assert hear(SHOP, line.lower(), asking) == expected.lower()


def test_a_name_may_be_spelled():
    assert hear(SHOP, "o k o r o", "customer") == "customer=Okoro"


def test_an_everyday_word_can_be_a_name_but_is_only_a_guess():
    heard = understand(SHOP, "bridge", "customer")
    assert heard.values == {"customer": "bridge"}
    assert heard.confidence["customer"] < 0.5


def test_the_speaker_is_not_the_payee():
    assert hear(PAYMENT, "I'm Sam, send $40 to Ana") == "@payment amount=40.00 payee=Ana"
    assert hear(PAYMENT, "I'm Sam") == ""


@table("""
    address :: it's 4 mill lane please -> address=4 mill lane
    address :: flat 2b, 14 St. John's Road, LS1 4AT -> address=flat 2b, 14 St. John's Road, LS1 4AT
    address :: send it to 350 5th Avenue, New York, thanks -> address=350 5th Avenue, New York
    address :: 12 May Street tomorrow at 7pm -> address=12 May Street day=06-11 hour=19:00
    address :: 1 High Street, 020 7946 0018 -> address=1 High Street mobile=+442079460018
    address :: 221b baker street and my name is sam -> address=221b baker street customer=sam
    address :: 4 Mill Lane, behind the church -> address=4 Mill Lane, behind the church
    address :: The Old Rectory, Ely -> address=The Old Rectory, Ely
    address :: Flat 3, above the chemist, 14 Elm Road -> address=Flat 3, above the chemist, 14 Elm Road
    address :: Unit 4 at the Mill, 14 Elm Road -> address=Unit 4 at the Mill, 14 Elm Road
    address :: next door to 14 Elm Road -> address=next door to 14 Elm Road
    address :: 14 elm road, tyne and wear -> address=14 elm road, tyne and wear
    address :: rose cottage, flat a, 10 mill lane -> address=rose cottage, flat a, 10 mill lane
    address :: House of Cards Ltd, 10 Mill Lane -> address=House of Cards Ltd, 10 Mill Lane
    address :: 88 Main St, Troy and bring a bag -> address=88 Main St, Troy
    address :: PO Box 12, Hull -> address=PO Box 12, Hull
    address :: are you a robot? ->
    address :: same as last time ->
    address :: actually I'll collect ->
    address :: 14 Elm Road, no wait, 15 -> address=15 Elm Road
    address :: 2 boxes -> count=2
    2 boxes to 4 mill lane, ely for friday -> address=4 mill lane, ely count=2 day=06-11
    I live at 7 kingsway -> address=7 kingsway
    on March 3rd -> day=2028-03-03
    2 boxes on the way -> count=2
""")
def test_addresses(asking, line, expected):
    assert hear(SHOP, line, asking) == expected


@table("""
    email :: it's Kim.Lee@Example.org. -> email=Kim.Lee@example.org
    email :: kim underscore lee eighty four at example dot co dot uk please -> email=kim_lee84@example.co.uk
    email :: k i m at ex ample dot com -> email=kim@example.com
    email :: kim@example -> invalid email
    email :: kim at example -> invalid email
    email :: I'm at work ->
    email me at kim dot lee at example dot org -> email=kim.lee@example.org
    2 boxes, kim7@example.com, friday -> count=2 day=06-11 email=kim7@example.com
    look at example dot org ->
    mobile :: +44 (0)20 7946 0018 -> mobile=+442079460018
    mobile :: +1 202-555-0143 -> mobile=+12025550143
    mobile :: oh two oh seven nine four six double oh one eight -> mobile=+442079460018
    mobile :: 020 7946 0018 2 boxes -> count=2 mobile=+442079460018
    mobile :: 020 7946 0018 9 -> invalid mobile
    mobile :: 0207946 -> invalid mobile
    mobile :: 2027-06-12 -> day=06-12
    ring 020 7946 0018 at 7 -> hour=19:00 mobile=+442079460018
""")
def test_emails_and_phones(asking, line, expected):
    assert hear(SHOP, line, asking) == expected


def test_a_mobile_of_an_unknown_range_is_a_guess():
    heard = understand(SHOP, "07700 900123", "mobile")
    assert heard.values == {"mobile": "+447700900123"}
    assert heard.confidence["mobile"] < 0.5


@table("""
    amount :: nine pounds ninety nine -> amount=9.99
    amount :: twelve fifty -> amount=12.50
    amount :: £12 50p -> amount=12.50
    amount :: 50p -> amount=0.50
    amount :: 50 cents -> invalid amount
    amount :: a fiver -> amount=5.00
    amount :: gbp 1,200.5 -> amount=1200.50
    amount :: £2k -> amount=2000.00
    amount :: 20 pounds and 2 boxes -> amount=20.00 count=2
    amount :: 12.505 -> invalid amount
    amount :: -£5 -> invalid amount
    amount :: 9000 -> invalid amount
    2 boxes -> count=2
    20 quid tomorrow -> amount=20.00 day=06-11
""")
def test_money(asking, line, expected):
    assert hear(SHOP, line, asking) == expected


@pytest.mark.parametrize(
    ("currency", "region", "line", "fault"),
    [
        ("GBP", "GB", "$40", "USD"),
        ("GBP", "GB", "40 swiss francs", "CHF"),
        ("GBP", "GB", "₹40", "INR"),
        ("GBP", "GB", "40 NOK", "NOK"),
        ("USD", "CA", "$40", "CAD"),
        ("USD", "CA", "US$40", None),
        ("CAD", "", "40 dollars", None),
        ("USD", "GB", "$40", None),
    ],
)
def test_whose_currency_it_is(currency, region, line, fault):
    heard = understand(single(f"money {currency}", region), line, "it")
    assert (heard.values, heard.faults) == (({}, {"it": fault}) if fault else ({"it": 40}, {}))


@table("""
    sorry, I meant Joe -> no customer=Joe
    it's Thomas, not Tom -> no customer=Thomas Hale
    no, the surname is Hail -> no customer=Tom Hail
    the name is wrong -> no change customer
    the phone number is wrong -> no change mobile
    no, it's 3 Pine Road, Leeds LS1 4AB -> no address=3 Pine Road, Leeds LS1 4AB
    no, number 32 -> no address=32 Pine Road
    32 not 30 -> no address=32 Pine Road
    no, 3 -> no count=3
    no reminder -> no
    no Joe -> no customer=Joe
    no, 020 7946 0019 -> no mobile=+442079460019
""")
def test_corrections(asking, line, expected):
    assert hear(SHOP, line, reading=HELD) == expected


@table("""
    nome :: é a maria da silva -> nome=maria da silva
    nome :: chamo-me João Pedro -> nome=João Pedro
    nome :: não sei ->
    morada :: Rua 25 de Abril, 12, 3º esq, 1200-195 -> morada=Rua 25 de Abril, 12, 3º esq, 1200-195
    morada :: é na av. da liberdade 110 por favor -> morada=av. da liberdade 110
    morada :: qual é o preço? ->
    morada :: Rua da Prata 7, aliás, 9 -> morada=Rua da Prata 9
    valor :: doze euros e cinquenta -> valor=12.50
    valor :: 1.200,50 € -> valor=1200.50
    valor :: R$ 40 -> invalid valor
    telefone :: nove um dois três quatro cinco seis sete oito -> telefone=+351912345678
    email :: ana ponto silva arroba example ponto pt -> email=ana.silva@example.pt
    sou a ana, moro na rua das flores 12, porto, amanhã -> dia=06-11 morada=rua das flores 12, porto nome=ana
""")
def test_in_portuguese(asking, line, expected):
    assert hear(LOJA, line, asking) == expected


@pytest.mark.parametrize(
    ("language", "region", "kind", "value", "shown"),
    [
        ("en", "GB", MoneyType("GBP"), Decimal("1200.5"), "£1,200.50"),
        ("en", "CA", MoneyType("USD"), Decimal(40), "US$40.00"),
        ("en", "", MoneyType("JPY"), Decimal(500), "¥500"),
        ("pt", "BR", MoneyType("BRL"), Decimal("1200.5"), "R$ 1.200,50"),
        ("pt", "PT", MoneyType("EUR"), Decimal("12000.5"), "12 000,50 €"),
        ("en", "GB", PhoneType(), "+442079460018", "020 7946 0018"),
        ("en", "US", PhoneType(), "+12025550143", "(202) 555-0143"),
        ("en", "US", PhoneType(), "+442079460018", "+44 20 7946 0018"),
    ],
)
def test_what_is_shown_is_read_back(language, region, kind, value, shown):
    written = f"money {kind.currency}" if kind.ordered else "phone"
    source = f"language {language}\n{single(written, region)}"
    text = Display(spec_of(source).language, region or None).value(kind, value, NOW)
    assert text.split() == shown.split()
    assert understand(source, text, "it").values == {"it": value}


def test_no_odd_line_is_an_error():
    odd = [
        "@",
        "at",
        "+",
        "£",
        "$ $",
        "double",
        "double double",
        "mr",
        "flat",
        "rua",
        "name",
        "a",
        "at dot at",
        "-",
        "1",
    ]
    for source, slots in ((SHOP, "amount address customer email mobile"), (LOJA, "morada nome")):
        for line in (f"{first} {second}" for first in odd for second in ("", *odd)):
            for slot in slots.split():
                heard = understand(source, line, slot, held=HELD if source is SHOP else {})
                assert all(spec_of(source).slots[name].accepts(it) for name, it in heard.values.items()), line


def test_a_library_is_loaded_only_for_its_type(tmp_path):
    (tmp_path / "bot.dlg").write_text(f"dialogue d\n{single('email')}")
    program = """
import sys, dlgkit, dlgkit_dsl, pathlib
from dlgkit.hierarchy import Policy, compile_spec
Policy.fallback(compile_spec(dlgkit_dsl.load_spec("bot.dlg"))).save(pathlib.Path("policy"))
print(dlgkit.load("bot.dlg", policy="policy").understand("kim@example.org").values, *sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "'kim@example.org'}" in done.stdout.split()
    assert {"babel", "phonenumbers", "dns"}.isdisjoint(done.stdout.split())


@pytest.mark.parametrize(
    ("line", "held", "expected"),
    [
        ("the gym 30", {}, "amount=30.00 payee=gym"),
        ("the gym 30", {"amount": 5}, "payee=gym"),
        ("the gym 30 minutes", {}, "payee=gym"),
        ("the gym 30 tomorrow", {}, "amount=30.00 day=06-11 payee=gym"),
        ("the gym 30 June", {}, "day=06-30 payee=gym"),
        ("30 to the gym", {}, "amount=30.00 payee=gym"),
    ],
)
def test_a_bare_sum_after_a_value_fills_an_empty_slot(line, held, expected):
    source = 'slot payee: gym | landlord\n  cue "to"\nslot amount: money GBP\nslot day: date\n'
    source += "subtask s\n  collect payee, amount, day\n"
    assert hear(source, line, "payee", held=held) == expected


RIDE = """
    slot pickup: address
    slot dropoff: address
    slot day: date
    slot tip: money USD 0..50
    slot rider: name
    slot note: text
    subtask ride
      collect pickup, dropoff, day, tip, rider, note
"""
BOOKED = {"pickup": "4 Oak St", "dropoff": "9 Elm Rd", "rider": "Ines Roy", "note": "ring twice"}


@table("""
    pickup :: corner of 5th and Main -> pickup=corner of 5th and Main
    pickup :: 6 Oak St on the 5th -> day=07-05 pickup=6 Oak St
    pickup :: not 4 Oak St, 6 Oak St -> pickup=6 Oak St not pickup=4 Oak St
    day :: the other way round -> dropoff=4 Oak St pickup=9 Elm Rd
    day :: not tomorrow, Saturday, sorry -> day=06-12 not day=06-11
    tip :: no tip -> tip=0
    note :: please don't honk -> note=please don't honk
""")
def test_a_line_touches_only_the_details_that_it_speaks_of(asking, line, expected):
    assert hear(RIDE, line, asking, held=BOOKED) == expected


def test_not_is_no_form_of_note():
    assert understand(RIDE, "not tomorrow, Saturday", reading=BOOKED | {"day": NOW.date()}).named == ()


@pytest.mark.parametrize(
    ("line", "name"),
    [("surname's Wójcik, first name Ola", "Ola Wójcik"), ("Mary-Jo St. Clair", "Mary-Jo St. Clair")],
)
def test_a_name_is_taken_whole(line, name):
    assert understand(SHOP, line, "customer").values == {"customer": name}


@pytest.mark.parametrize(
    "line", ["12 Park Lane, Flat No. 4", "12 Park Lane, sorry, flat 4", "Flat 12, Park Lane, No. 4"]
)
def test_another_number_in_an_address_corrects_nothing(line):
    assert "12" in understand(SHOP, line, "address").values.get("address", line)


@pytest.mark.parametrize(
    ("line", "name"),
    [("its Hale with an E", "Tom Hale"), ("no, just Hale", "Hale"), ("yes, the name is Hale", "Hale")],
)
def test_to_spell_a_part_of_a_name_does_not_shorten_it(line, name):
    assert understand(SHOP, line, reading={"customer": "Tom Hale"}).values == {"customer": name}
