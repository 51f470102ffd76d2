import pytest

from scripted import NOW, SATURDAY, Caller, load

SHOP = """
    table stock: call wares like "stock.csv"
    slot colour: stock.colour | red ("scarlet") | tartan
    slot lamp: row of stock
      label "{lamp.name}"
    subtask buy
      on "buy"
      collect colour
      query stock by colour
      offer lamp
      call order
    subtask hours
      on "opening hours"
      say "Nine to five."
"""


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "stock.csv").write_text("name,colour,price\nArc,red,10\nOrb,blue,20\n")
    return [{"name": "Arc", "colour": "red", "price": 10}, {"name": "Fern", "colour": "green", "price": 30}]


def test_a_list_follows_the_live_rows(ring, rows):
    caller = ring(SHOP, wares=lambda: rows, order=lambda: None).say("buy")
    assert set(caller.chat.reply.choices) == {"red", "green", "tartan"}
    assert caller.say("blue").values == {}
    assert caller.say("green").values == {"colour": "green"}
    assert caller.say("actually scarlet").values["colour"] == "red"
    rows.append({"name": "Sun", "colour": "yellow", "price": 5})
    assert caller.say("cancel", "buy a yellow one").values == {"colour": "yellow"}


def test_a_hook_that_names_a_slot_leaves_the_list_to_the_file(ring, rows):
    assert "blue" in ring(SHOP, wares=lambda colour: rows, order=lambda: None).say("buy").chat.reply.choices


@pytest.mark.parametrize(("price", "kind"), [(30, "go_ahead"), (35, "slot")])
def test_a_chosen_row_outlives_a_digression_only_unchanged(ring, rows, price, kind):
    caller = ring(SHOP, wares=lambda: rows, order=lambda: None).say("buy a green one").answer("lamp", "Fern")
    rows[1] = rows[1] | {"price": price}
    assert caller.at_go_ahead().say("opening hours").kind == kind


def test_many_rows_are_not_saved_and_another_process_finds_them_again(tmp_path, rows, booked):
    rows += ({"name": f"Lamp Q{n}", "colour": "green", "price": n, "sku": f"S{n}"} for n in range(2000))
    fetches = []
    hooks = {"wares": lambda: fetches.append(1) or rows, "order": lambda lamp: booked.append(lamp)}
    caller = Caller(load(tmp_path, SHOP, **hooks), saving=True).say("buy a green one").settle()
    fetches.clear()
    assert "Lamp Q14" in caller.say("more", "more", "more").last
    assert (fetches, len(caller.chat.dump()) < 5000) == ([], True)

    caller.bot = load(tmp_path, SHOP, **hooks)
    caller.chat = caller.bot.resume(caller.chat.dump(), now=NOW)
    caller.say("Lamp Q1500").go_ahead()
    assert booked == [{"name": "Lamp Q1500", "colour": "green", "price": 1500, "sku": "S1500"}]


DELIVERY = SHOP.replace("collect colour", "collect colour, day") + "    slot day: date\n"


@pytest.fixture
def by_day(ring, rows):
    """The table's hook takes a slot that the query is not by. There is no Arc on Saturday."""

    def wares(day):
        return rows[1:] if day == SATURDAY else rows

    return ring(DELIVERY, wares=wares, order=lambda lamp: None).say("buy a red one tomorrow")


def test_a_chosen_row_stands_after_a_correction_only_if_the_hook_still_gives_it(by_day):
    by_day.answer("lamp", "Arc").at_go_ahead().say("actually Friday").at_go_ahead()
    assert by_day.say("actually Saturday").settle().kind == "slot"
    assert "lamp" not in by_day.values


def test_an_empty_search_is_mended_by_a_value_that_only_its_hook_takes(by_day):
    assert "the colour or the day" in by_day.settle().say("actually Saturday").last
    assert by_day.say("Friday").is_asked("lamp")


def test_rows_that_a_secret_unlocked_are_not_kept_for_another_value(ring, rows):
    asked = []

    def wares(day, pin):
        asked.append((day, pin))
        return rows

    source = DELIVERY.replace("query stock", "collect pin\n      query stock")
    source += '    slot pin: pattern "[0-9]{4}"\n      secret\n'
    caller = ring(source, wares=wares, order=lambda lamp: None).say("buy a red one tomorrow")
    caller.answer("pin", "2468").answer("lamp", "Arc").at_go_ahead().say("actually Saturday")
    if caller.saving:
        caller.answer("pin", "2468")
    assert caller.is_asked("lamp")
    assert asked[-1] == (SATURDAY, "2468")


def test_with_no_other_value_to_blame_an_empty_search_asks_for_its_hooks(ring, rows):
    source = DELIVERY.replace("| tartan", "| tartan\n      allow any")
    caller = ring(source, wares=lambda day: [] if day == SATURDAY else rows, order=lambda lamp: None)
    caller.say("buy").answer("colour", "any").answer("day", "Saturday").settle()
    assert "nothing for Saturday" in caller.last
    assert caller.answer("day", "Friday").is_asked("lamp")


@pytest.mark.parametrize("slot", ["colour", "day"])
def test_the_hook_is_not_asked_while_one_of_its_values_is_being_changed(ring, rows, slot):
    asked = []

    def wares(colour, day):
        asked.append((colour, day))
        return rows

    caller = ring(DELIVERY, wares=wares, order=lambda lamp: None).say("buy a red one tomorrow")
    caller.answer("lamp", "Arc").at_go_ahead().say("no", slot, "opening hours")
    assert caller.is_asked(slot)
    assert all(colour and day for colour, day in asked)
