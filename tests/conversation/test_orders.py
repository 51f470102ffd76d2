"""Taking an order: finishing its items, every edit, and what hooks are given."""

import random

import pytest

import dlgkit
from scripted import NOW, Caller, load

SHOP = """
    type flower: rose | tulip | lily
    slot quantity: number 1..20
      default 1
    slot size: small | medium | large
    slot flowers: many flower
    slot without: many flower
      unwanted
      default nothing
    slot pot: clay | glazed
      default nothing
    slot plant_type: fern | orchid
    check quantity <= 5 or size is not large else "Five large ones at most."
    item bouquet: quantity, size, flowers, without
    item plant: quantity, plant_type, pot
    slot basket: many bouquet | plant
    slot street: address
    subtask buy
      on "buy flowers"
      collect basket
      look price
      collect street
      confirm "That's {basket} to {street}, for {price.total}? I'll make it up, and add it to your tab."
      call place
      collect wants_receipt
    slot wants_receipt: yesno
    subtask hours
      on "opening hours"
      say "Nine to five."
    subtask total
      on "how much is that", "what's the total"
      look price
      say "So far, {price.total}."
"""
THREE = "two large rose and a small tulip, and a fern"
ROSES, TULIP, FERN = "two large rose bouquets", "a small tulip bouquet", "a fern"


class Till:
    def __init__(self):
        self.priced, self.placed, self.sold_out = [], [], None

    def price(self, basket):
        self.priced.append(basket)
        if any(item.get("plant_type") == self.sold_out for item in basket if self.sold_out):
            raise dlgkit.Refuse("That plant has sold out.", "basket")
        return {"total": sum(item["quantity"] for item in basket)}

    def place(self, basket, price):
        self.placed.append(price["total"])


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    till = Till()
    return load(tmp_path_factory.mktemp("shop"), SHOP, price=till.price, place=till.place), till


@pytest.fixture
def till(shop):
    shop[1].__init__()
    return shop[1]


@pytest.fixture(params=[False, True], ids=["live", "saved"])
def caller(request, shop, till):
    return Caller(shop[0], saving=request.param)


def shown(caller):
    return caller.settle().chat.view().slots[0].text


def at_the_till(caller):
    return caller.say(THREE).answer("basket", "that's all").answer("street", "4 Rose Lane").at_go_ahead()


def test_items_start_their_task_and_are_said_back(caller):
    assert (
        caller.say(THREE).last == "Two large rose bouquets, a small tulip bouquet and a fern. Anything else?"
    )
    fern = {"item": "plant", "quantity": 1, "plant_type": "fern", "pot": None}
    assert caller.values["basket"][2] == fern
    assert caller.values["basket"][0]["without"] == []


def test_more_of_the_same_is_said_with_its_new_count(caller):
    assert "two ferns" in caller.say("a fern").say("a fern").last


def test_all_done_does_not_ask_for_every_flower(caller):
    assert caller.say("a small bouquet").say("all done").is_asked("flowers")


def test_each_question_names_its_item(caller):
    caller.say("a lily bouquet and two plants")
    assert caller.is_asked("size")
    assert "For the lily bouquet" in caller.last
    assert [item["item"] for item in caller.values["basket"]] == ["bouquet", "plant"]
    assert caller.chat.view().slots[-3].name == "size"
    assert caller.chat.view().slots[-3].status == "empty"
    assert caller.say("medium").is_asked("plant_type")
    assert "For the two plants" in caller.last
    assert shown(caller.say("a fern and an orchid")) == "a medium lily bouquet, a fern and an orchid"


@pytest.mark.parametrize(
    ("lines", "after"),
    [
        (["and an orchid"], f"{ROSES}, {TULIP}, {FERN} and an orchid"),
        (["another fern"], f"{ROSES}, {TULIP} and two ferns"),
        (["a fern", "two more"], f"{ROSES}, {TULIP} and four ferns"),
        (["make that three ferns", "one less fern"], f"{ROSES}, {TULIP} and two ferns"),
        (["cancel the fern"], f"{ROSES} and {TULIP}"),
        (["I don't want the tulips"], f"{ROSES} and {FERN}"),
        (["take the last one off"], f"{ROSES} and {TULIP}"),
        (["remove the first two"], FERN),
        (["an orchid", "scratch that"], f"{ROSES}, {TULIP} and {FERN}"),
        (["make the tulip one medium"], f"{ROSES}, a medium tulip bouquet and {FERN}"),
        (["make it large"], f"{ROSES}, a large tulip bouquet and {FERN}"),
        (["swap the fern for an orchid"], f"{ROSES}, {TULIP} and an orchid"),
        (["lilies instead of tulips"], f"{ROSES}, a small lily bouquet and {FERN}"),
        (["change the fern to a medium lily"], f"{ROSES}, {TULIP} and a medium lily bouquet"),
        (["add lilies to the second one"], f"{ROSES}, a small tulip and lily bouquet, and {FERN}"),
        (["add lilies to the second one", "no lilies"], f"{ROSES}, {TULIP} and {FERN}"),
        (["no lilies in the small one"], f"{ROSES}, {TULIP} with no lily, and {FERN}"),
        (["make one of the roses small"], f"a small rose bouquet, a large rose bouquet, {TULIP} and {FERN}"),
        (["remove the bouquet", "the small one"], f"{ROSES} and {FERN}"),
        (["remove the bouquet", "1"], f"{TULIP} and {FERN}"),
        (["remove the bouquet", "both"], FERN),
        (["remove the bouquet", "never mind"], f"{ROSES}, {TULIP} and {FERN}"),
        (["remove all", "a lily, and a tulip bouquet", "both small"], f"a small lily bouquet and {TULIP}"),
        (["remove all", "a small tulip", "same again but large"], f"{TULIP} and a large tulip bouquet"),
        (["an orchid", "3 of those"], f"{ROSES}, {TULIP}, {FERN} and three orchids"),
        (["the tulip should be large"], f"{ROSES}, a large tulip bouquet and {FERN}"),
        (["orchid actually"], f"{ROSES}, {TULIP} and an orchid"),
        (["no soil in the fern"], f"{ROSES}, {TULIP} and {FERN}"),
        (["take the soil out of the fern"], f"{ROSES}, {TULIP} and {FERN}"),
        (["remove soil from the fern"], f"{ROSES}, {TULIP} and {FERN}"),
        (["don't wrap the fern"], f"{ROSES}, {TULIP} and {FERN}"),
        (["don't forget the fern"], f"{ROSES}, {TULIP} and {FERN}"),
        (["no soil in the orchid"], f"{ROSES}, {TULIP} and {FERN}"),
        (["the fern"], f"{ROSES}, {TULIP} and {FERN}"),
        (["just the fern"], f"{ROSES}, {TULIP} and {FERN}"),
        (["I only want the fern"], FERN),
        (["remove everything but the tulips"], TULIP),
        (["one more of the second"], f"{ROSES}, two small tulip bouquets and {FERN}"),
        (["make that three ferns", "minus one fern"], f"{ROSES}, {TULIP} and two ferns"),
        (["make that three ferns", "not three, two"], f"{ROSES}, {TULIP} and two ferns"),
        (["make that three ferns", "swap the ferns for an orchid"], f"{ROSES}, {TULIP} and an orchid"),
        (
            ["make that three ferns", "swap a fern for an orchid"],
            f"{ROSES}, {TULIP}, an orchid and two ferns",
        ),
        (
            ["a lily and a rose, both medium"],
            f"{ROSES}, {TULIP}, {FERN}, a medium lily bouquet and a medium rose bouquet",
        ),
        (
            ["remove all", "a small bouquet and a large bouquet", "lilies in all of them"],
            "a small lily bouquet and a large lily bouquet",
        ),
        (["an orchid with no roses"], f"{ROSES}, {TULIP}, {FERN} and an orchid"),
    ],
)
def test_an_edit(caller, lines, after):
    caller.say(THREE)
    for line in lines:
        caller.settle().say(line)
    assert shown(caller).replace(", and", " and") == after.replace(", and", " and")


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("make that forty ferns", "from 1 to 20"),
        ("make the roses six", "Five large ones at most."),
        ("drop the orchid", "can't find “orchid” in your order"),
        ("and a cactus", "can't find “cactus” on the menu"),
        ("my lily bouquet last week was dead", "didn't understand"),
        ("what have I got?", f"So far you have {ROSES}"),
        ("which plants do you have?", "We have fern and orchid."),
        ("what are your opening hours?", "Nine to five."),
    ],
)
def test_a_line_that_changes_nothing_says_why(caller, line, told):
    before = caller.say(THREE).values
    assert told in caller.say(line).last
    assert caller.values == before
    assert caller.is_asked("basket")


@pytest.mark.parametrize("line", ["my fern was dead, what are your opening hours?", "is a fern hardy?"])
def test_to_speak_of_an_item_is_not_to_order_it(caller, line):
    assert "basket" not in caller.say(line).values


def counts(caller):
    return [item["quantity"] for item in caller.values["basket"]]


@pytest.mark.parametrize(
    ("lines", "after"),
    [
        # Repeating and asking
        ("yes that's right, a fern", [2, 1, 1]),
        ("so that's two large roses isn't it", [2, 1, 1]),
        ("did you get the two roses and a fern?", [2, 1, 1]),
        ("did I say three ferns?", [2, 1, 1]),
        ("do I have the fern?", [2, 1, 1]),
        ("I already said a fern", [2, 1, 1]),
        (THREE, [2, 1, 1]),
        ("that's right, a fern and an orchid", [2, 1, 1, 1]),
        ("that's right, two roses", [2, 1, 1]),
        ("a fern is fine", [2, 1, 1]),
        ("a fern is what I need", [2, 1, 2]),
        ("that's great, a fern please", [2, 1, 2]),
        ("yes, a fern for my son", [2, 1, 2]),
        ("yes an extra fern please", [2, 1, 2]),
        ("yes a plant please / orchid", [2, 1, 1, 1]),
        ("yes, another fern", [2, 1, 2]),
        ("ok, can I have a fern?", [2, 1, 2]),
        # Keeping
        ("remove the bouquet / keep the large", [2, 1]),
        ("remove the bouquet / I want the first one", [2, 1]),
        ("remove the bouquet / the small one stays", [1, 1]),
        ("remove the bouquet / I don't want the small one", [2, 1]),
        ("remove the bouquet / keep both", [2, 1, 1]),
        ("remove the bouquet / leave the small one out", [2, 1]),
        ("remove the bouquet / leave out the small one", [2, 1]),
        ("remove the bouquet / don't take the large one off", [2, 1]),
        ("remove the bouquet / keep the large and leave the small out", [2, 1]),
        ("remove the fern and keep the tulip", [2, 1]),
        ("don't remove the fern", [2, 1, 1]),
        ("don't take the fern off", [2, 1, 1]),
        # Undoing
        ("an orchid / oops", [2, 1, 1, 1]),
        ("an orchid / my bad / undo", [2, 1, 1]),
        ("another fern / scratch that", [2, 1, 1]),
        ("drop the fern / undo that", [2, 1, 1]),
        ("a lily bouquet / medium / undo", [2, 1, 1]),
        ("an orchid / undo / undo", [2, 1, 1]),
    ],
)
def test_only_what_is_meant_changes(caller, lines, after):
    caller.say(THREE)
    for line in lines.split(" / "):
        assert "understand" not in caller.settle().say(line).last
    assert counts(caller) == after
    assert caller.is_asked("basket")


def test_to_keep_one_of_three_asks_about_the_other_two(caller):
    caller.say(THREE, "a medium lily", "remove the bouquet", "keep the large")
    assert caller.last == "Which one: the small tulip bouquet or the medium lily bouquet?"


@pytest.mark.parametrize("line", ["leave it at that", "let's leave it there"])
def test_to_leave_it_there_is_to_have_had_enough(caller, line):
    assert caller.say(THREE, line).is_asked("street")


def test_a_house_number_that_is_put_right_is_no_quantity(caller):
    caller.say("a fern", "that's all").answer("street", "14 Elm Road, no wait, 15")
    assert (counts(caller), caller.values["street"]) == ([1], "15 Elm Road")
    assert counts(caller.say("no wait, 16")) == [1]


def test_never_mind_beside_a_new_answer_keeps_the_order(caller):
    at_the_till(caller).say("never mind, 9 Oak Road")
    assert (counts(caller), caller.values["street"]) == ([2, 1, 1], "9 Oak Road")


@pytest.mark.parametrize(
    ("line", "placed"),
    [
        ("yes, make it up", [4]),
        ("yes please add it to my tab", [4]),
        (f"yes, {THREE}", [4]),
        ("yes, a fern", []),
        ("add it to my tab", []),
        ("yes but don't add it to my tab", []),
        ("yes, make it up tomorrow", []),
        ("should I add it to my tab?", []),
    ],
)
def test_a_yes_may_repeat_the_go_ahead(caller, till, line, placed):
    assert "can't find" not in at_the_till(caller).say(line).last
    assert (till.placed, counts(caller)) == (placed, [2, 1, 1])


@pytest.mark.parametrize(
    "line",
    [
        "yes, an extra fern",
        "yes, a second fern",
        "yes, a fern for him and a fern for me",
        "yes, a fern again",
        "yes, a fern, no soil",
        "yes, a plant",
        "yes, a glazed fern",
    ],
)
def test_a_yes_with_more_than_was_read_out_places_nothing(caller, till, line):
    caller.say("a fern", "that's all").answer("street", "14 Elm Road").at_go_ahead().say(line)
    assert till.placed == []
    assert sum(counts(caller)) == 2 or caller.is_asked("plant_type")


def test_an_item_is_added_after_the_user_has_had_enough(caller):
    assert counts(caller.say("a fern", "that's all", "a fern")) == [2]


def test_an_order_can_be_opened_by_name(caller):
    assert at_the_till(caller).say("no", "the basket").last == "What would you like to add or change?"
    assert "for 4?" in caller.say("nothing").at_go_ahead().last
    assert caller.say("I want to change my basket").last == "What would you like to add or change?"


def test_an_order_has_a_limit(caller):
    caller.say("a fern", ", ".join(["a plant"] * 100))
    assert "at most 100 items" in caller.last
    assert shown(caller) == FERN


@pytest.mark.parametrize("times", [120, 600])
def test_a_line_too_long_to_read_whole_orders_nothing(caller, times):
    caller.say("a fern", ", ".join(["two ferns"] * times))
    assert shown(caller) == FERN


def test_a_later_question_takes_both_an_edit_and_its_own_answer(caller):
    caller.say(THREE).answer("basket", "no").answer("street", "drop the fern").answer("street", "2 Fern Road")
    assert (shown(caller), caller.values["street"]) == (f"{ROSES} and {TULIP}", "2 Fern Road")


@pytest.mark.parametrize(
    ("line", "total"), [("yes, and another fern", 5), ("yes and a cactus", 4), ("no fern", 3)]
)
def test_a_yes_beside_an_edit_places_nothing(caller, till, line, total):
    assert f"for {total}?" in at_the_till(caller).say(line).at_go_ahead().last
    assert not till.placed
    caller.go_ahead()
    assert till.placed == [total]


def test_an_item_added_at_the_till_is_finished_before_it_is_priced(caller, till):
    at_the_till(caller).say("add a bouquet").answer("size", "small")
    assert len(till.priced) == 1
    assert "for 5?" in caller.answer("flowers", "lily").at_go_ahead().last


def test_a_refusal_opens_the_order_and_loses_nothing(caller, till):
    till.sold_out = "fern"
    assert "sold out" in caller.say(THREE).answer("basket", "that's it").settle().last
    assert caller.answer("basket", "an orchid instead").answer("basket", "no").is_asked("street")
    assert shown(caller) == f"{ROSES}, {TULIP} and an orchid"


def test_an_order_that_was_placed_cannot_change(caller):
    assert "can't change now" in at_the_till(caller).go_ahead().say("drop the fern").last
    assert shown(caller) == f"{ROSES}, {TULIP} and {FERN}"


def test_another_recognisers_items_are_held_to_the_same_rules(caller):
    items = [{"item": "plant", "quantity": 99, "plant_type": "fern"}]
    assert caller.say("buy flowers", dlgkit.Understanding({"basket": items})).is_asked("quantity")


def test_an_order_whose_value_has_left_the_menu_starts_again(caller, till, tmp_path):
    edited = load(tmp_path, SHOP.replace("fern | ", "palm | "), price=till.price, place=till.place)
    assert edited.resume(caller.say("a fern and a bouquet").chat.dump(), now=NOW).restarted


def test_no_run_of_words_breaks_an_order_or_prices_an_unfinished_one(shop, till):
    links = "a two the one 0 99 x2 both it second last another more and , or with no not on to off instead"
    verbs = "make add remove change sorry"
    words = f"{links} {verbs} small large rose tulips lily fern clay bouquet plants kite".split()
    answers = ["yes", "no", "that's all", "4 Mill Lane", "small", "rose", "a fern", "both", THREE]
    draw = random.Random(0)
    for _ in range(40):
        caller = Caller(shop[0], saving=True).say(THREE)
        for _ in range(15):
            line = " ".join(draw.choices(words, k=draw.randint(1, 7)))
            if caller.chat.status == "open":
                assert caller.say(line if draw.random() < 0.5 else draw.choice(answers)).last
    items = [item for basket in till.priced for item in basket]
    assert items
    assert not [it for it in items for slot in it if it[slot] is None and slot != "pot"]


def test_an_order_in_portuguese(ring):
    source = """
        language pt
        slot quantidade: number 1..20
          default 1
        slot cor: azul | preta
        slot tamanho: pequeno | grande
        item caneta: quantidade, cor
        item caderno: quantidade, tamanho
        slot pedido: many caneta | caderno
        subtask vender
          collect pedido
          confirm "São {pedido}?"
    """
    caller = ring(source).say("duas canetas azuis e um caderno").answer("tamanho", "grande")
    edits = ["troca a azul por preta", "mais um caderno grande", "afinal são três canetas"]
    idle = [
        "isso, três canetas",
        "anotou as canetas?",
        "não tira os cadernos",
        "outra caneta preta",
        "desfaz isso",
    ]
    for line in [*edits, *idle, "ficamos por aqui"]:
        caller.answer("pedido", line)
    assert caller.at_go_ahead().last == "São 3 canetas pretas e 2 cadernos grandes?"


def test_another_task_can_give_a_running_total_of_the_finished_items(caller):
    assert "So far, 3." in caller.say("two large rose and a fern", "how much is that?").last
    assert "So far, 3." in caller.say("a tulip bouquet", "what's the total?").last
    assert "So far, 4." in caller.answer("size", "small").settle().say("what's the total?").last
    assert "So far, 5." in caller.say("and an orchid, how much is that?").last
    assert caller.is_asked("basket")


def test_several_items_with_no_count_are_asked_about(caller):
    assert caller.say("some ferns").answer("quantity", "three").settle().values["basket"][0]["quantity"] == 3


def test_an_item_instead_of_one_just_removed_is_added(caller):
    caller.say("two large rose and a fern", "forget the roses, two orchids instead")
    assert [(it["quantity"], it["plant_type"]) for it in caller.values["basket"]] == [
        (1, "fern"),
        (2, "orchid"),
    ]


@pytest.mark.parametrize(
    ("line", "bouquets"),
    [
        ("make half of the roses large", [(2, "large"), (2, "small")]),
        ("one of the bouquets should be large", [(1, "large"), (3, "small")]),
        ("four bouquets is fine", [(4, "small")]),
        ("same again", [(8, "small")]),
    ],
)
def test_how_many_of_an_item_are_meant(shop, line, bouquets):
    basket = Caller(shop[0]).say("four small rose bouquets", line).values["basket"]
    assert [(item["quantity"], item["size"]) for item in basket] == bouquets
