"""`look`: a result is never stale, and a yes is for the price that was read."""

from dataclasses import dataclass

import pytest

import dlgkit

TICKETS = """
    slot seats: number 1..9
      cue "_ seats"
    slot posted: yesno
      cue "by post"
    check seats <= stock.left else "Only {stock.left} are left."
    subtask buy
      on "buy"
      look stock
      collect seats, posted
      look postage when posted
      look price
      confirm "Pay {price.total}?"
      call charge
      say "Charged {price.total}."
    subtask hours
      on "opening hours"
      say "Nine to five."
"""


class BoxOffice:
    def __init__(self):
        self.each, self.left, self.quotes, self.charged = 10, 4, 0, []

    def hooks(self):
        return {name: getattr(self, name) for name in ("stock", "postage", "price", "charge")}

    def stock(self):
        return {"left": self.left}

    def postage(self):
        return 3

    def price(self, seats, postage):
        self.quotes += 1
        return {"total": seats * self.each + (postage or 0), "quote": self.quotes}

    def charge(self, price):
        self.charged.append(price["total"])


@pytest.fixture
def office():
    return BoxOffice()


@pytest.fixture
def at_the_till(ring, office):
    caller = ring(TICKETS, **office.hooks()).say("buy 2 seats by post").at_go_ahead()
    assert caller.last.endswith("Pay 23?")
    return caller


def test_the_call_is_given_the_price_that_was_read(at_the_till, office):
    assert "Charged 23." in at_the_till.say("yes").last
    assert office.charged == [23]


def test_a_correction_is_priced_again(at_the_till, office):
    assert at_the_till.say("no, 3 seats").at_go_ahead().last.endswith("Pay 33?")
    at_the_till.say("yes")
    assert office.charged == [33]


def test_a_look_that_no_longer_applies_has_no_result(at_the_till):
    assert at_the_till.say("not by post").at_go_ahead().last.endswith("Pay 20?")
    assert at_the_till.say("by post").at_go_ahead().last.endswith("Pay 23?")


def test_a_price_that_moves_before_the_yes_is_read_again(at_the_till, office):
    office.each = 15
    assert at_the_till.say("yes").last == "Something has changed since I asked. Pay 33?"
    assert office.charged == []
    at_the_till.say("yes")
    assert office.charged == [33]


def test_a_task_that_resumes_looks_again(at_the_till, office):
    office.each = 15
    assert at_the_till.say("what are your opening hours?").last.endswith("Pay 33?")


def test_a_check_that_a_new_result_breaks_takes_the_value_back(at_the_till, office):
    office.left = 1
    assert "Only 1 are left." in at_the_till.say("yes").last
    assert (at_the_till.is_asked("seats"), office.charged) == (True, [])


@pytest.mark.parametrize("lines", [["buy 6 seats"], ["buy", "6"]])
def test_a_check_waits_for_its_look(ring, office, lines):
    caller = ring(TICKETS, **office.hooks()).say(*lines)
    assert "Only 4 are left." in caller.last
    assert "seats" not in caller.values


def test_no_call_runs_if_the_price_cannot_be_checked(at_the_till, office):
    office.each = None
    assert at_the_till.say("yes").kind == "retry"
    office.each = 10
    assert (at_the_till.say("yes").kind, office.charged) == ("go_ahead", [])


FEE = """
    slot amount: number 1..500
    subtask send
      collect amount
      look fee
      say "The fee is {fee.pounds}." when fee.pounds > 0
      call pay
"""


def test_what_was_said_of_a_look_is_said_again_when_it_changes(ring):
    caller = ring(FEE, fee=lambda amount: {"pounds": amount // 100}, pay=lambda: None).say("50").at_go_ahead()
    assert "fee" not in caller.last
    assert "The fee is 2." in " ".join(caller.say("no, 200").at_go_ahead().replies[-2:])
    assert "The fee is 3." in " ".join(caller.say("no, 300").at_go_ahead().replies[-2:])


def test_a_look_may_refuse_a_value(ring):
    def fee(amount):
        if amount > 100:
            raise dlgkit.Refuse("That is over your limit.", "amount")
        return {"pounds": 1}

    caller = ring(FEE, fee=fee, pay=lambda: None).say("50").at_go_ahead().say("no, 200")
    assert ("over your limit" in caller.last, caller.is_asked("amount")) == (True, True)
    assert caller.say("60").at_go_ahead().values == {"amount": 60}


def test_a_later_hook_is_given_an_object_with_its_attributes(ring):
    @dataclass
    class Fee:
        pounds: int
        tariff: str

    given = []
    caller = ring(FEE, fee=lambda: Fee(2, "peak"), pay=lambda fee: given.append(fee.tariff))
    caller.say("50").go_ahead()
    assert given == ["peak"]


def test_nobody_is_asked_to_agree_to_a_price_that_is_missing(ring, office, caplog):
    caller = ring(TICKETS, **office.hooks() | {"price": lambda: {}}).say("buy 2 seats by post").settle()
    assert ("none" not in caller.last, caller.kind) == (True, "anything_else")
    assert "lacks a value" in caplog.text


def test_a_key_that_a_call_leaves_out_is_not_said_to_be_none(ring):
    source = 'subtask all\n  call book without asking\n  say "Your reference is {book.reference}."\n'
    assert ring(source, book=lambda: None).last == "Sorry, I can't show you the details."


def test_cancelling_after_a_look_says_that_nothing_stands(at_the_till):
    assert "still stands" not in at_the_till.say("cancel").last


def test_looks_are_asked_again_when_the_secret_after_a_go_ahead_is_given(ring):
    office = BoxOffice()
    source = TICKETS.replace("call charge", "collect pin\n      call charge")
    source += '    slot pin: pattern "[0-9]{4}"\n      secret\n'
    caller = ring(source, **office.hooks()).say("buy 2 seats").answer("posted", "no").go_ahead()
    office.each = 15
    assert caller.answer("pin", "2468").last == "Something has changed since I asked. Pay 30?"
    assert office.charged == []


def test_a_failed_look_is_not_tried_again_on_a_line_that_was_not_understood(ring):
    tries = []

    def stock():
        tries.append(1)
        raise OSError

    caller = ring(TICKETS, **BoxOffice().hooks() | {"stock": stock}).say("buy", "zeppelin")
    assert (caller.kind, len(tries)) == ("retry", 1)
    assert caller.last.count("Sorry") == 1


LOGIN = """
    slot member: pattern "M[0-9]{3}"
    slot pin: pattern "[0-9]{4}"
      secret
    slot day: date
    subtask visit
      collect member
      collect pin
      look verify
      collect day
      call reserve
"""


def verify(member, pin):
    if (member, pin) not in [("M100", "2468"), ("M200", "1357")]:
        raise dlgkit.Refuse("Wrong PIN.", "pin")


def test_a_look_that_checked_a_secret_checks_it_again_for_another_value(ring, booked):
    caller = ring(LOGIN, verify=verify, reserve=lambda member: booked.append(member))
    caller.say("M100").answer("pin", "2468").answer("day", "Friday").at_go_ahead().say("actually M200")
    caller.answer("pin", "1357").go_ahead()
    assert booked == ["M200"]


def test_a_look_does_not_ask_for_its_secret_again_while_its_values_stand(ring, booked):
    caller = ring(LOGIN, verify=verify, reserve=lambda member: booked.append(member))
    caller.say("M100").answer("pin", "2468").answer("day", "Friday").go_ahead()
    assert booked == ["M100"]


def test_a_secret_that_two_calls_take_can_be_given_again(ring, booked):
    source = LOGIN.replace("look verify", "call verify without asking")
    caller = ring(source, verify=verify, reserve=lambda pin: booked.append(pin))
    caller.say("M100").answer("pin", "2468").answer("day", "Friday").go_ahead()
    if caller.saving:
        caller.answer("pin", "2468")
    assert booked == ["2468"]


def test_a_yes_to_one_call_does_not_cover_a_price_that_is_told_after_it(ring):
    source = """
        slot seats: number 1..9
        subtask buy
          collect seats
          call hold
          look price
          say "That is {price.total}."
          call charge
    """
    office = BoxOffice()
    caller = ring(source, hold=lambda seats: None, price=lambda seats: {"total": 20}, charge=office.charge)
    assert caller.say("2").go_ahead().last.startswith("That is 20.")
    assert (caller.kind, office.charged) == ("go_ahead", [])
