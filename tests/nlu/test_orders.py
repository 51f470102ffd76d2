"""One line to the items that it orders, on menus from trades that the reader has never heard of."""

import pytest

from dlgkit.nlu.pipeline import Pipeline
from dlgkit.nlu.understanding import DialogueContext
from dlgkit_dsl import load_spec
from scripted import NOW

FLORIST = """\
dialogue florist
type flower: rose | tulip | lily | daisy
type trimming: ribbon | twine | glitter | "eucalyptus leaves" | "palm leaves" | "ivy leaves" |
  moss | everything
slot quantity: number 1..30
  default 1
slot size: small | medium | large
slot flowers: many flower
slot trimmings: many trimming
  default nothing
slot extra: many trimming
  cue "extra"
  default nothing
slot without: many rose | tulip | lily | daisy | ribbon | twine | glitter
  unwanted
  default nothing
slot wrapped: yesno
  label "gift wrap"
  default no
slot colour: red | white | blue
slot height: number 10..60
  cue "_ cm"
slot plant_type: fern | orchid | moss | "peace lily" | "canna lily"
slot day: date
item bouquet ("bunch"): quantity, size, flowers, trimmings, extra, without, wrapped
item vase: quantity, colour, height
item plant ("pot of"): quantity, plant_type
item card: colour
slot order: many bouquet | vase | plant | card
subtask sell
  collect order, day
"""

STATIONER = """\
dialogue papelaria
language pt
slot quantidade: number 1..50
  default 1
slot cor: azul | preta | vermelha
slot tamanho: pequeno | grande
slot extras: many capa | elástico | "folhas de linhas" | "folhas de quadrados"
  default nothing
slot sem: many capa | elástico
  unwanted
  default nothing
item caneta: quantidade, cor
item caderno: quantidade, tamanho, extras, sem
slot order: many caneta | caderno
subtask vender
  collect order
"""


def reader(folder, source):
    (folder / "shop.dlg").write_text(source, encoding="utf-8")
    pipeline = Pipeline(load_spec(folder / "shop.dlg"))
    return lambda line: pipeline.understand(line, DialogueContext(NOW, ("order",)))


@pytest.fixture(scope="module")
def florist(tmp_path_factory):
    return reader(tmp_path_factory.mktemp("florist"), FLORIST)


@pytest.fixture(scope="module")
def stationer(tmp_path_factory):
    return reader(tmp_path_factory.mktemp("stationer"), STATIONER)


def brief(heard):
    """Such as "bouquet 2 large rose -twine; plant 1 fern"."""
    signs = {"without": "-", "sem": "-", "extra": "+"}

    def words(item):
        for slot, value in item.items():
            for each in value if isinstance(value, list) else [value]:
                if each:
                    yield slot if each is True else f"{signs.get(slot, '')}{each}"

    return "; ".join(" ".join(words(item)) for item in heard.values.get("order", ()))


@pytest.mark.parametrize(
    ("line", "items"),
    [
        (
            "two large rose and a small tulip, and a fern",
            "bouquet 2 large rose; bouquet 1 small tulip; plant 1 fern",
        ),
        ("a large rose with extra ribbon and twine", "bouquet 1 large rose twine +ribbon"),
        ("to large rose bouquets and too ferns", "bouquet 2 large rose; plant 2 fern"),
        (
            "a small rose, gift wrap, and a large lily no gift wrap",
            "bouquet 1 small rose wrapped; bouquet 1 large lily",
        ),
        ("a large rose and a small one with twine", "bouquet 1 large rose; bouquet 1 small rose twine"),
        ("a large rose and a wreath with twine", "bouquet 1 large rose"),
        ("a rose bouquet, 2 ribbons, small", "bouquet 1 small rose ribbon"),
        ("three vases, red, white and blue", "vase 1 red; vase 1 white; vase 1 blue"),
        ("three vases for the hall, red", "vase 3 red"),
        ("a vase, any colour but white", "vase 1"),
        ("4 red vases and the same in blue", "vase 4 red; vase 4 blue"),
        ("a rose bouquet, small and large", "bouquet 1 rose"),
        ("I want to order some red vases", "vase red"),
        ("a bunch of roses and lilies with a ribbon", "bouquet 1 rose lily ribbon"),
        ("large roses small tulips", "bouquet 1 large rose; bouquet 1 small tulip"),
        ("roses x2, tulips x 3, 2x ferns", "bouquet 2 rose; bouquet 3 tulip; plant 2 fern"),
        ("a couple of orchids and a dozen red vases", "plant 2 orchid; vase 12 red"),
        ("two red and one white vase", "vase 2 red; vase 1 white"),
        ("a peace lily and a lily bouquet", "plant 1 peace lily; bouquet 1 lily"),
        ("a bouquet with daisies and large tulip bouquet", "bouquet 1 daisy; bouquet 1 large tulip"),
        ("a rose bouquet, no twine or glitter, but with ribbon", "bouquet 1 rose ribbon -twine -glitter"),
        ("a rose bouquet with no twine and extra ribbon", "bouquet 1 rose +ribbon -twine"),
        ("a rose bouquet with more ribbon and eucalyptus", "bouquet 1 rose eucalyptus leaves +ribbon"),
        ("a tulip bouquet, and I don't want any glitter on it", "bouquet 1 tulip -glitter"),
        ("a tulip bouquet with gift wrap", "bouquet 1 tulip wrapped"),
        ("two blue vases 25 cm", "vase 2 blue 25"),
        ("three large bouquets, one rose and two tulip", "bouquet 1 large rose; bouquet 2 large tulip"),
        ("a bouquet, make it large, also add some twine", "bouquet 1 large twine"),
        ("two ferns, no, three", "plant 3 fern"),
        ("a fern, sorry, I meant an orchid", "plant 1 orchid"),
        ("a fern or an orchid", "plant 1"),
        ("for my plant I'll have the orchid", "plant 1 orchid"),
        ("two white cards", "card white; card white"),
        ("a large tuliip bouqet", "bouquet 1 large tulip"),
        ("how much is a fern?", ""),
        ("did I order a fern", ""),
        ("a fern no soil and orchids", "plant 1 fern; plant orchid"),
        ("a fern without soil and a red vase", "plant 1 fern; vase 1 red"),
        ("a rose bouquet with no feathers or glitter", "bouquet 1 rose -glitter"),
        ("a rose bouquet w/o glitter", "bouquet 1 rose -glitter"),
        ("a rose bouquet topped off with plenty of twine", "bouquet 1 rose +twine"),
        ("two bouquets, one rose, one tulip, both small", "bouquet 1 small rose; bouquet 1 small tulip"),
        ("two bouquets, a rose and another with tulips", "bouquet 1 rose; bouquet 1 tulip"),
        ("ten vases, the red ones", "vase 10 red"),
        ("a rose bouquet in a large size", "bouquet 1 large rose"),
        ("a rose bouquet and a pot of twine", "bouquet 1 rose twine"),
        ("a rose bouquet with palm and ivy leaves", "bouquet 1 rose palm leaves ivy leaves"),
        ("a peace and two canna lilies", "plant 1 peace lily; plant 2 canna lily"),
        ("a rose bouquet with ivy for the leaves", "bouquet 1 rose ivy leaves"),
        ("a rose bouquet with everything but glitter", "bouquet 1 rose everything -glitter"),
        ("a rose bouquet with ribbon extra", "bouquet 1 rose +ribbon"),
        ("a rose bouquet, no twine on it, glitter", "bouquet 1 rose glitter -twine"),
        ("a rose and a tulip bouquet with twine on both", "bouquet 1 rose twine; bouquet 1 tulip twine"),
        ("a large and a small rose", "bouquet 1 large rose; bouquet 1 small rose"),
        ("a large rose and a small one", "bouquet 1 large rose; bouquet 1 small rose"),
        ("ribbon on a small rose bouquet", "bouquet 1 small rose ribbon"),
        ("a fern and a second rose bouquet", "plant 1 fern; bouquet 1 rose"),
        ("a rose bouquet with fern and moss", "bouquet 1 rose; plant 1 fern; plant 1 moss"),
        ("a fern with moss", "plant 1 fern; plant 1 moss"),
        ("a rose bouquet and add some moss to it", "bouquet 1 rose moss"),
        ("a rose bouquet with moss plant", "bouquet 1 rose; plant 1 moss"),
        ("the last lot I need is a fern and orchids", "plant 1 fern; plant orchid"),
    ],
)
def test_the_items_in_a_line(florist, line, items):
    assert brief(florist(line)) == items


@pytest.mark.parametrize(
    ("line", "items"),
    [
        ("três canetas azuis e uma preta", "caneta 3 azul; caneta 1 preta"),
        ("quero dois cadernos grandes com capa mas sem elástico", "caderno 2 grande capa -elástico"),
        ("um caderno pequeno, aliás grande, e caneta vermelha x4", "caderno 1 grande; caneta 4 vermelha"),
        ("meia dúzia de canetas azuis", "caneta 6 azul"),
        ("um caderno com folhas de linhas e de quadrados", "caderno 1 folhas de linhas folhas de quadrados"),
    ],
)
def test_the_items_in_a_portuguese_line(stationer, line, items):
    assert brief(stationer(line)) == items


@pytest.mark.parametrize(
    ("line", "items", "unknown"),
    [
        ("a fern and two cacti", "plant 1 fern", ("cacti",)),
        ("a fern and balloons", "plant 1 fern", ("balloons",)),
        ("a large teddy and a small rose", "bouquet 1 small rose", ("large teddy",)),
        ("a rose candle", "", ("rose candle",)),
        ("a rose bouquet with ribbon and feathers", "bouquet 1 rose ribbon", ("feathers",)),
        ("a large fern", "plant 1 fern", ("large fern",)),
        ("a fern, make the fern large", "plant 1 fern", ("large fern",)),
        ("a purple vase", "vase 1", ("purple",)),
        ("a 90 cm vase", "vase 1", ("90 cm",)),
        ("a rose bouquet with no feathers, I'm in a hurry", "bouquet 1 rose", ()),
    ],
)
def test_what_is_not_on_the_menu_is_reported_and_not_merged(florist, line, items, unknown):
    heard = florist(line)
    assert (brief(heard), heard.order.unknown) == (items, unknown)


def test_a_quantity_out_of_range_is_left_to_be_asked(florist):
    heard = florist("ninety ferns and an orchid")
    assert (brief(heard), heard.invalid) == ("plant fern; plant 1 orchid", ("quantity",))


def test_the_rest_of_the_line_goes_to_other_slots(florist):
    heard = florist("two ferns for 12 March")
    assert (brief(heard), heard.values["day"].day, heard.order.unknown) == ("plant 2 fern", 12, ())
