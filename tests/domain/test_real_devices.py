"""What a bridge to a real home relies on."""

import asyncio
import datetime as dt
import sqlite3

import pytest

import dlgkit
from commandline import cache_fallback_policy
from dlgkit.database import StoreError
from dlgkit.domain import DeviceError, DomainError
from homes import FLAT, NOW, home, use, write_home


@pytest.fixture
def load(tmp_path):
    def loaded(source="", **hooks):
        spec = write_home(tmp_path, f"{source}\nuse appliances")
        cache_fallback_policy(spec)
        return dlgkit.load(spec, hooks)

    return loaded


def answer(bot, *lines, here=None):
    chat = bot.start(here=here)
    return [chat.send(line).text for line in lines][-1]


def test_a_measured_value_is_told_apart_from_the_setting(load):
    bot = load("device thermostat: climate")
    assert answer(bot, "what's the temperature?") == "The thermostat is set to 20°."
    bot.domain.report("thermostat", current_temperature=25)
    assert answer(bot, "what's the temperature?") == "The thermostat is at 25° and set to 20°."
    bot.domain.report("thermostat", current_temperature=None)
    assert "current_temperature" not in bot.domain.state("thermostat")


@pytest.mark.parametrize(
    ("condition", "english", "portuguese"),
    [
        ("unavailable", "The porta is unavailable.", "A porta não está ao alcance."),
        ("unknown", "I don't know the state of the porta.", "Não sei o estado da porta."),
        ("jammed", "The porta is jammed.", "A porta está encravada."),
        ("unlocking", "The porta is unlocking.", "A porta está a destrancar."),
    ],
)
def test_a_condition_is_told_in_place_of_the_state(load, condition, english, portuguese):
    for language, line, told in (
        ("en", "is the door locked?", english),
        ("pt", "a porta está trancada?", portuguese),
    ):
        bot = load(f"language {language}\ndevice porta: lock")
        bot.domain.report("porta", condition)
        assert answer(bot, line) == told
        bot.domain.report("porta", locked=True)
        assert answer(bot, line).startswith(("Yes", "Sim"))


def test_an_unavailable_device_is_not_driven_nor_counted_and_a_jam_is_a_failure(load):
    ran = []
    bot = load("device gate: lock", run_task=lambda device: ran.append(device))
    for name in "abcd":
        bot.domain.attach(name, "light", label=f"Lamp {name.upper()}{name}")
    bot.domain.report("a", "unavailable")
    assert answer(bot, "all lights on").endswith("The Lamp Aa is unavailable.")
    assert ran == ["b", "c", "d"]
    assert answer(bot, "are the lights on?") == "All 3 lights are on. The Lamp Aa is unavailable."
    bot.domain.report("gate", "jammed", locked=False)
    assert answer(bot, "lock the gate") == "The gate is jammed."
    assert bot.domain.state("gate") == {"locked": False}


def test_a_device_does_only_what_it_can_and_no_other_does_it_instead(load):
    bot = load()
    bot.domain.attach("a", "light", label="Porch Light", lacks=["brightness", "color", "color_temperature"])
    bot.domain.attach("b", "light", label="Porch Light Strip")
    assert answer(bot, "make the porch light red").endswith("I can turn on or turn off.")
    assert answer(bot, "porch light on", "how is it?") == "The Porch Light is on."


def test_a_device_has_its_own_ranges_and_modes(load):
    bot = load()
    bot.domain.attach(
        "t", "climate", label="Boiler", ranges={"temperature": (7, 30), "mode": ["heat", "auto"]}
    )
    for lines in (["set the boiler to 33"], ["set the boiler", "33"]):
        assert answer(bot, *lines).startswith("The temperature can be from 7° to 30°.")
    answer(bot, "set the boiler to cooling mode")
    assert "mode" not in bot.domain.state("t")
    assert answer(bot, "set the boiler to auto") == "I've put the Boiler in automatic mode."


@pytest.mark.parametrize(
    "traits", [{"lacks": ["colour"]}, {"ranges": {"brightness": (9, 1)}}, {"degrees": "K"}]
)
def test_a_wrong_description_changes_nothing(tmp_path, traits):
    flat = home(tmp_path)
    with pytest.raises(DomainError):
        flat.attach("hall_lamp", "light", **traits)
    assert flat.suggest("hall lamp on")


@pytest.mark.parametrize(
    ("region", "lines", "degrees"),
    [
        ("GB", ["set the thermostat to 72 degrees Fahrenheit"], 22),
        ("GB", ["raise the thermostat by 9°F"], 25),
        ("US", ["set the thermostat to 25 °C"], 77),
        ("US", ["set the thermostat to 72"], 72),
        ("US", ["set the temperature", "72"], 72),
        ("GB", ["set the thermostat to 72", "yes"], 72),
        # These are asked about, or refused.
        ("GB", ["set the thermostat to 72"], 20),
        ("GB", ["set the temperature", "72"], 20),
        ("GB", ["raise the thermostat by 30"], 20),
        ("GB", ["lower the thermostat by 19"], 20),
        ("GB", ["set the thermostat to 21 degrees or 9 degrees"], 20),
        ("GB", ["set the temperature", "no"], 20),
        ("US", ["set the thermostat to 36"], 68),
    ],
)
def test_degrees_are_converted_and_must_be_plausible(load, region, lines, degrees):
    bot = load(f"region {region}\ndevice thermostat: climate")
    answer(bot, *lines)
    assert bot.domain.state("thermostat")["temperature"] == degrees


def test_rooms_come_change_and_go(load):
    bot = load()
    house = bot.domain
    house.add_room("f", ["top"], label="Upstairs")
    house.add_room("r", ["den"], label="Study")
    house.attach("a", "light", "r", label="Anglepoise")
    assert house.suggest("den lights on")
    assert not house.suggest("upstairs lights on")
    house.add_room("r", within="f", label="Study")
    assert house.suggest("upstairs lights on")
    assert not house.suggest("den lights on")
    with pytest.raises(DomainError, match="inside itself"):
        house.add_room("f", within="r")

    chat = bot.start(here="r")
    house.remove_room("r")
    assert chat.send("anglepoise on").text == "I've turned on the Anglepoise."
    assert chat.here is None
    with pytest.raises(DomainError, match="no room"):
        bot.start(here="r")


def test_a_careful_script_runs_only_when_plainly_asked_for(load):
    ran = []
    bot = load(run_script=lambda device: ran.append(device))
    bot.domain.attach("s", "script", label="Welcome Guests", careful=True)
    assert answer(bot, "welcome guests") == answer(bot, "run welcome") == "Shall I run Welcome Guests?"
    assert ran == []
    answer(bot, "run welcome guests")
    assert ran == ["s"]


def test_a_switch_is_among_the_lights_only_if_its_name_says_that_it_is_one(load):
    house = load().domain
    for label in ("Floor Lamp", "Lamp Plug 2", "Porch Light Motion Alerts", "Kettle"):
        house.attach(label, "switch", label=label)
    assert house.suggest("all lights on")[0].devices == ("Floor Lamp", "Lamp Plug 2")


def test_an_authors_kind_replaces_the_librarys(load):
    bot = load(
        "kind media_player\n  state loud: yesno\n  task blare\n    set loud to yes\ndevice juke: media_player"
    )
    assert answer(bot, "blare the juke") == "Done: blare the juke."


def test_a_press_teaches_and_runs_nothing(tmp_path):
    flat = home(tmp_path, run_task=lambda: pytest.fail("a hook ran"))
    flat.observe("study_lamp", "turn_on", now=NOW)
    assert flat.suggest("lamp on", now=NOW)[0].devices == ("study_lamp",)
    assert flat.state("study_lamp")["on"] is False


def test_the_hour_decides_the_lamp(tmp_path):
    flat = home(tmp_path)
    for day in range(6):
        for hour, lamp in ((7, "hall_lamp"), (21, "study_lamp")):
            flat.observe(lamp, "turn_on", now=NOW.replace(hour=hour) + dt.timedelta(days=day))
            flat.observe("fan", "turn_on", now=NOW.replace(hour=hour + 1) + dt.timedelta(days=day))
    later = [NOW.replace(hour=hour) + dt.timedelta(days=7) for hour in (8, 20)]
    assert [flat.suggest("lamp on", now=now)[0].devices for now in later] == [("hall_lamp",), ("study_lamp",)]


@pytest.mark.parametrize("processes", [1, 2])
def test_two_raises_at_once_both_count(tmp_path, processes):
    levels = []

    async def run_task(value):
        levels.append(value)
        await asyncio.sleep(0.01 if value == 40 else 0)

    async def both():
        await asyncio.gather(
            *(bots[sender % processes].start().asend("raise the night light") for sender in (0, 1))
        )

    spec = write_home(tmp_path, FLAT)
    bots = [dlgkit.load(spec, {"run_task": run_task}, store=tmp_path / "store") for _ in range(processes)]
    bots[0].domain.report("night_light", brightness=20)
    asyncio.run(both())
    assert (levels, bots[0].domain.state("night_light")["brightness"]) == ([40, 60], 60)


def test_a_raise_that_fails_leaves_the_level(tmp_path):
    flat = home(tmp_path, run_task=lambda: False)
    with pytest.raises(DeviceError):
        flat.choose(flat.rank("increase_speed")[0])
    assert flat.state("fan")["speed"] == 50


def test_only_a_hook_that_returns_false_is_said_to_have_failed(load):
    assert "didn't work" in answer(load("device fan: fan", run_task=lambda: False), "fan on")
    assert "can't tell" in answer(load("device fan: fan", run_task=lambda: 1 / 0), "fan on")


def test_forgetting_empties_the_log_or_says_that_it_could_not(tmp_path):
    store = tmp_path / "store"
    flat = home(tmp_path, store=store)
    use(flat, "fan", user="wilhelmina")
    reader = sqlite3.connect(store, isolation_level=None)
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM choices").fetchall()
    with pytest.raises(StoreError, match="a copy may remain"):
        flat.forget("wilhelmina")
    reader.close()
    flat.forget("wilhelmina")
    assert not any(b"wilhelmina" in path.read_bytes() for path in tmp_path.glob("store*"))
