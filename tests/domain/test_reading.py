import random

import pytest

from dlgkit.domain import Context
from dlgkit.nlg.device_names import Deed, Namer
from homes import FLAT, example, home

UPSTAIRS = "bedroom_light reading_lamp desk_lamp"


@pytest.fixture(scope="module")
def english():
    return example("home")


@pytest.fixture(scope="module")
def portuguese():
    return example("casa")


def reading(domain, line, **context):
    best = domain.read(line, Context(**context))[0].suggestions[0]
    return best.task, " ".join(best.devices), best.value


@pytest.mark.parametrize(
    ("line", "task", "devices", "value"),
    [
        ("would you mind switching off the desk lamp", "turn_off", "desk_lamp", None),
        ("pop the hall light on", "turn_on", "hall_light", None),
        ("shut the fan down", "turn_off", "fan", None),
        ("the fan is on, turn it off", "turn_off", "fan", None),
        ("kill the lights upstairs", "turn_off", UPSTAIRS, None),
        ("turn the lights on the first floor off", "turn_off", UPSTAIRS, None),
        ("lights off upstairs except the study", "turn_off", "bedroom_light reading_lamp", None),
        ("turn the light in the study on", "turn_on", "desk_lamp", None),
        ("bedside light on", "turn_on", "reading_lamp", None),
        ("light up the hallway", "turn_on", "hall_light", None),
        ("light the hallway up", "turn_on", "hall_light", None),
        ("tell me which fans are running", "get_state", "fan", True),
        ("light in the hallway up", "increase_brightness", "hall_light", None),
        ("turn the hall light up", "increase_brightness", "hall_light", None),
        ("raise the desk lamp by 20", "increase_brightness", "desk_lamp", 20),
        ("raise the desk lamp to 20", "set_brightness", "desk_lamp", 20),
        ("dim the desk lamp by a third", "decrease_brightness", "desk_lamp", "third"),
        ("put the desk lamp on at forty percent", "set_brightness", "desk_lamp", 40),
        ("desk lamp to the lowest setting", "set_brightness", "desk_lamp", 1),
        ("change the desk lamp from red to blue", "set_color", "desk_lamp", "blue"),
        ("desk lamp to 3000 K", "set_color_temperature", "desk_lamp", 3000),
        ("desk lamp to daylight", "set_color_temperature", "desk_lamp", 6500),
        ("fan on low", "set_speed", "fan", 25),
        ("pull the blind up", "open", "bedroom_blind", None),
        ("open the blind halfway", "set_position", "bedroom_blind", 50),
        ("set the heating to 21 and a half", "set_temperature", "thermostat", 21.5),
        ("microwave for 1 minute 30 seconds", "heat", "microwave", 90),
        ("set the freezer to -20", "set_temperature", "freezer", -20),
        ("hoover the hall", "clean", "vacuum", "hall"),
        ("make me two coffees", "make_coffee", "coffee_machine", 2),
        ("did I close the kitchen window", "get_state", "kitchen_window", False),
        ("put on some coffee", "make_coffee", "coffee_machine", None),
        ("it's late, fan off", "turn_off", "fan", None),
        ("the desk lamp is rather bright, reduce it", "decrease_brightness", "desk_lamp", None),
        ("fan on?", "get_state", "fan", True),
        ("what's the temperature", "get_temperature", "thermostat", None),
    ],
)
def test_english(english, line, task, devices, value):
    assert reading(english, line) == (task, devices, value)


@pytest.mark.parametrize(
    ("line", "task", "devices", "value"),
    [
        ("podes acender o candeeiro?", "turn_on", "candeeiro", None),
        ("desligue a lâmpada da cozinha", "turn_off", "luz_da_cozinha", None),
        ("apaga todas as luzes menos as da sala", "turn_off", "luz_da_cozinha luz_do_quarto", None),
        ("reduz a luz do quarto um quarto", "decrease_brightness", "luz_do_quarto", "quarter"),
        ("duplica a intensidade do abajur", "increase_brightness", "candeeiro", "double"),
        ("aumenta o candeeiro em 20%", "increase_brightness", "candeeiro", 20),
        ("coloque o candeeiro em trinta por cento", "set_brightness", "candeeiro", 30),
        ("bota a luz da sala vermelha", "set_color", "luz_da_sala", "red"),
        ("corre os estores", "close", "persiana", None),
        ("fecha a porta à chave", "lock", "porta_da_rua", None),
        ("para o micro-ondas", "stop", "microondas", None),
        ("a janela da sala ficou aberta", "get_state", "janela_da_sala", True),
        ("de que cor está o candeeiro", "get_state", "candeeiro", None),
    ],
)
def test_portuguese(portuguese, line, task, devices, value):
    assert reading(portuguese, line) == (task, devices, value)


@pytest.mark.parametrize(
    "line",
    [
        *("I locked the door", "I'm off", "two", "I love coffee", "do you want a coffee", "I am a big fan"),
        *("turn up the volume", "set a timer for 5 minutes", "what's the temperature in Oslo", "repeat that"),
        *(
            "add light bulbs to my list",
            "turn on lamp 2",
            "make the bedroom dark",
            "it is dim in here",
            "",
            "?!",
            "on " * 300,
            "fan on and " * 11,
        ),
    ],
)
def test_no_request(english, line):
    assert english.suggest(line) == []


@pytest.mark.parametrize(
    "line", ["liga para a minha mãe", "a conta da luz", "gosto de azul", "reserva um quarto"]
)
def test_no_request_in_portuguese(portuguese, line):
    assert portuguese.suggest(line) == []


@pytest.mark.parametrize(
    ("line", "cause", "words"),
    [
        ("lights on in the conservatory", "unknown", "conservatory"),
        ("turn off the Kids light", "unknown", "Kids"),
        ("turn off the lights outside", "unknown", "outside"),
        ("turn on the jacuzzi", "unknown", "jacuzzi"),
        ("lights off except the greenhouse", "unknown", "greenhouse"),
        ("turn on the kitchen fan", "absent", "kitchen fan"),
        ("open the fan", "unable", ""),
        ("close the freezer", "unable", ""),
        ("set the fan to 150%", "out_of_range", ""),
        ("don't turn on the fan", "negated", ""),
        ("I wouldn't unlock the front door", "negated", ""),
        ("no need to turn on the fan", "negated", ""),
        ("fan on at 7:30", "later", ""),
        ("start the microwave in 5 minutes", "later", ""),
        ("fan off when I leave", "later", ""),
    ],
)
def test_a_refusal_says_why(english, line, cause, words):
    [answer] = english.read(line, Context())
    assert (answer.suggestions, answer.problem.cause, answer.problem.words) == ([], cause, words)


@pytest.mark.parametrize(
    "line",
    [
        *("kitchn light on", "open the blind a little", "it's too dark", "the white house"),
        *("unlock the front door not", "don't, please, unlock the front door"),
        *("keep the fan from turning on", "turn the fan on from 6 to 9", "turn on the fan, take that back"),
        *("I'm quoting Sam, turn on the fan", "turn off the lights excepy the hall"),
    ],
)
def test_a_loose_reading_is_doubtful(english, line):
    [answer] = english.read(line, Context())
    assert answer.suggestions
    assert answer.doubtful


@pytest.mark.parametrize("name", ["negations", "device_negations"])
def test_a_spec_can_add_a_negation(tmp_path, name):
    domain = home(tmp_path, f'    words {name}: "dinnae"{FLAT}')
    assert domain.read("dinnae turn on the fan", Context())[0].problem.cause == "negated"


def test_it_is_the_last_device(english):
    assert reading(english, "turn it up", last=("fan",)) == ("increase_speed", "fan", None)


def test_requests_joined_by_and_share_what_they_leave_out(english):
    answers = english.read("turn the hall and kitchen lights off and open the blind", Context())
    assert [answer.suggestions[0][:2] for answer in answers] == [
        (("hall_light",), "turn_off"),
        (("kitchen_light",), "turn_off"),
        (("bedroom_blind",), "open"),
    ]


def test_everything_off_spares_what_needs_care(english):
    assert reading(english, "everything off in the kitchen") == ("turn_off", "kitchen_light fryer", None)


def test_the_speakers_room_comes_first_but_all_means_all(english):
    assert reading(english, "lights on", here="bedroom")[1] == "bedroom_light reading_lamp"
    assert len(english.suggest("all lights on", here="bedroom")[0].devices) == 7


def test_a_name_tells_one_cover_from_another(tmp_path):
    domain = home(tmp_path, "use appliances\ndevice garage_door: cover\ndevice left_curtain: cover")
    assert [option.devices for option in domain.suggest("open the curtains")] == [("left_curtain",)]


def test_a_word_for_a_sort_of_device_prefers_those_that_are_called_so(tmp_path):
    domain = home(tmp_path, "use appliances\ndevice side_gate: door\ndevice shed_door: door")
    assert [option.devices for option in domain.suggest("close the gate")] == [("side_gate",)]
    assert len(domain.suggest("close the door")) == 2


def test_the_noun_that_a_name_ends_in_names_it_even_where_care_is_needed(tmp_path):
    domain = home(tmp_path, "use appliances\ndevice lawn_sprinklers: valve")
    assert not domain.read("open the sprinklers", Context())[0].doubtful
    assert domain.read("open the lawn", Context())[0].doubtful


def test_a_room_is_not_closed_by_its_door_and_its_valve_at_once(tmp_path):
    source = "use appliances\nroom shed\ndevice hatch: door in shed\ndevice mains: valve in shed"
    assert {it.devices for it in home(tmp_path, source).suggest("close the shed")} == {("hatch",), ("mains",)}


def test_a_room_answers_to_a_wider_word_but_not_to_its_fellows(tmp_path):
    source = """
        use appliances
        words device_alike: "orchard|paddock = grounds"
        room orchard
        device lantern: light in orchard
    """
    domain = home(tmp_path, source)
    assert reading(domain, "turn on the light in the grounds")[1] == "lantern"
    assert domain.suggest("turn on the light in the paddock") == []


def test_what_a_later_request_would_reverse_is_left_alone(english):
    line = "turn off the lights upstairs and keep the desk lamp on"
    assert reading(english, line) == ("turn_off", "bedroom_light reading_lamp", None)
    assert reading(english, "turn on the lights upstairs and dim the desk lamp")[1] == UPSTAIRS


def test_a_plain_name_allows_an_idle_word_for_its_place(tmp_path):
    domain = home(tmp_path, "use appliances\nroom den\ndevice den_light: light in den")
    assert not domain.read("turn on the den ceiling light", Context())[0].doubtful


def test_to_stop_doing_something_is_not_to_do_it(portuguese):
    for line in ("para de ligar a luz da cozinha", "deixa de ligar a luz da cozinha"):
        assert not any(it.suggestions and not it.doubtful for it in portuguese.read(line, Context()))


def test_the_name_of_a_device_that_left_means_no_other(tmp_path):
    domain = home(tmp_path, FLAT)
    domain.detach("night_light")
    assert domain.suggest("night light on") == []


def test_any_string_of_known_words_gives_only_what_can_run(english):
    words = [
        "turn",
        "on",
        "off",
        "the",
        "lamp",
        "lights",
        "all",
        "except",
        "and",
        "in",
        "kitchen",
        "upstairs",
        "to",
        "by",
        "at",
        "50",
        "%",
        "-3",
        "half",
        "double",
        "red",
        "is",
        "not",
        "it",
        "fan",
        "open",
        "window",
        "minutes",
        "2",
        "degrees",
        "heat",
        "freezer",
        "max",
        "vacuum",
        "too",
        "here",
        "dim",
        ",",
        "?",
        "coffee",
        "where",
        "from",
    ]
    draw, namer = random.Random(0), Namer(english.language, english.inventory)
    for _ in range(1500):
        line = " ".join(draw.choices(words, k=draw.randint(1, 7)))
        for answer in english.read(line, Context("study", ("fan",))):
            for best in answer.suggestions[:1]:
                assert namer.action(Deed.of(english, best)), line
                if not english.missing(best):
                    english.choose(best)
