"""Lines go through a real Home Assistant, and its states are checked. `test_real.py` runs these, in order."""

import socket
import time

import pytest

import dlgkit
from commandline import cache_fallback_policy
from dlgkit.cli.homeassistant import BUNDLED
from real_hass import AGENT_PORT, RealHass, wait_for

PLACES = {
    "kitchen": "light.kitchen_lights",
    "bedroom": "light.bed_light fan.ceiling_fan",
    "living_room": "light.ceiling_lights fan.living_room_fan",
}
ROUTINES = {
    "scene": [{"name": "Reading", "id": "reading", "entities": {"light.bed_light": "on"}}],
    "script": {
        "tidy_up": {"sequence": [{"action": "light.turn_off", "target": {"entity_id": "all"}}]},
        "let_in": {"sequence": [{"action": "lock.unlock", "target": {"entity_id": "lock.front_door"}}]},
    },
    "automation": [
        {
            "alias": "Restless",
            "initial_state": False,
            "triggers": [{"trigger": "time_pattern", "seconds": "/1"}],
            "actions": [{"action": "light.toggle", "target": {"entity_id": "light.ceiling_lights"}}],
        }
    ],
}


def device_of(hass, entity):
    return hass.ask("config/entity_registry/get", entity_id=entity)["device_id"]


def let_the_automation_run(hass):
    hass.call("automation.turn_on", "automation.restless")
    time.sleep(4.5)
    hass.call("automation.turn_off", "automation.restless")
    time.sleep(1.2)


@pytest.fixture(scope="module")
def hass(tmp_path_factory):
    cache_fallback_policy(BUNDLED / "en.dlg")
    with RealHass(tmp_path_factory.mktemp("hass"), **ROUTINES) as hass:
        hass.start()
        upstairs = hass.ask("config/floor_registry/create", name="Upstairs")["floor_id"]
        hass.ask("config/area_registry/update", area_id="bedroom", floor_id=upstairs)
        for area, entities in PLACES.items():
            for entity in entities.split():
                if device := device_of(hass, entity):
                    hass.ask("config/device_registry/update", device_id=device, area_id=area)
                else:
                    hass.ask("config/entity_registry/update", entity_id=entity, area_id=area)
        hass.expose("lock.front_door", "valve.front_garden", "script.tidy_up", "script.let_in")
        let_the_automation_run(hass)
        for _ in range(3):
            hass.call("light.toggle", "light.kitchen_lights")
        time.sleep(0.5)  # for the recorder
        hass.start_agent("--host", "0.0.0.0")  # which, in here, is still only loopback
        yield hass
    assert "Traceback" not in (hass.folder / "dlg.log").read_text()
    written = [hass.folder / "dlg.log", *hass.folder.glob("habits.*")]
    assert not any(hass.token.encode() in path.read_bytes() for path in written)


def learned(hass):
    domain = dlgkit.load(BUNDLED / "en.dlg", store=hass.folder / "habits.sqlite").domain
    return [(*choice.devices, choice.task) for choice in domain.history(None)]


def test_presses_are_learned_from_the_history_and_live_but_not_from_automations(hass):
    past = [("light.kitchen_lights", f"turn_{way}") for way in ("off", "on", "off")]
    assert learned(hass) == past
    let_the_automation_run(hass)
    hass.call("light.turn_on", "light.kitchen_lights")
    hass.call("scene.turn_on", "scene.reading")
    hass.say("turn off the kitchen lights")
    live = [("light.kitchen_lights", "turn_on"), ("scene.reading", "activate_scene")]
    assert learned(hass) == [*past, *live, ("light.kitchen_lights", "turn_off")]


@pytest.mark.parametrize(
    ("line", "entity", "expected"),
    [
        ("set the bed light to 40%", "light.bed_light", {"state": "on", "brightness": 102}),
        ("make the bed light blue", "light.bed_light", {"hs_color": [240, 100]}),
        ("set the bed light to warm white", "light.bed_light", {"color_temp_kelvin": 2700}),
        ("lights off upstairs", "light.bed_light", {"state": "off"}),
        ("activate reading", "light.bed_light", {"state": "on"}),
        ("run tidy up", "light.bed_light", {"state": "off"}),
        ("turn off the decorative lights", "switch.decorative_lights", {"state": "off"}),
        ("living room fan to full speed", "fan.living_room_fan", {"state": "on", "percentage": 100}),
        ("slow down the living room fan", "fan.living_room_fan", {"percentage": 66}),
        ("open the kitchen window", "cover.kitchen_window", {"state": "open"}),
        ("open the garage door", "cover.garage_door", {"state": "open"}),
        ("set the hall window to 50%", "cover.hall_window", {"current_position": 50}),
        ("close the front garden valve", "valve.front_garden", {"state": "closed"}),
        ("set the hvac to 23 degrees", "climate.hvac", {"temperature": 23}),
        ("put the hvac in heating mode", "climate.hvac", {"state": "heat"}),
        (
            "set the ecobee to 20 degrees",
            "climate.ecobee",
            {"target_temp_low": 18.5, "target_temp_high": 21.5},
        ),
        ("pause the walkman", "media_player.walkman", {"state": "paused"}),
        ("walkman volume 25%", "media_player.walkman", {"volume_level": 0.25}),
        ("mute the walkman", "media_player.walkman", {"is_volume_muted": True}),
        ("start demo vacuum 0 ground floor", "vacuum.demo_vacuum_0_ground_floor", {"state": "cleaning"}),
        ("dock demo vacuum 0 ground floor", "vacuum.demo_vacuum_0_ground_floor", {"state": "returning"}),
    ],
)
def test_each_domain_is_driven(hass, line, entity, expected):
    assert hass.say(line)["speech"].startswith("I've")
    wait_for(lambda: expected.items() <= hass.state(entity).items())


def test_a_question_keeps_the_microphone_and_a_satellite_needs_none(hass):
    hass.call("fan.turn_off", "all")
    asked = hass.say("turn on the fan")
    assert asked["continue_conversation"]
    assert not hass.say("the bedroom one", asked)["continue_conversation"]
    assert hass.state("fan.ceiling_fan")["state"] == "on"

    satellite = device_of(hass, "sensor.outside_humidity")
    hass.ask("config/device_registry/update", device_id=satellite, area_id="living_room")
    hass.say("turn on the fan", device_id=satellite)
    assert hass.state("fan.living_room_fan")["state"] == "on"


def test_a_new_alias_and_an_outside_change_are_seen(hass):
    hass.ask("config/entity_registry/update", entity_id="light.bed_light", aliases=[None, "night owl"])
    hass.call("light.turn_on", "light.bed_light")
    assert hass.say("is the night owl on?")["speech"].startswith("Yes")


def test_a_yes_does_nothing_to_what_is_no_longer_exposed(hass):
    asked = hass.say("unlock")
    assert asked["continue_conversation"]
    hass.expose("lock.front_door", exposed=False)
    hass.say("yes", asked)
    assert hass.state("lock.front_door")["state"] == "locked"
    hass.expose("lock.front_door")


def test_what_is_not_ours_is_handed_back(hass):
    assert any(map(str.isdigit, hass.say("what time is it")["speech"]))


@pytest.mark.parametrize("line", ["turn on the bed light at sunset", "should I turn on the bed light?"])
def test_its_own_agent_is_given_no_line_that_it_would_read_in_part(hass, line):
    hass.call("light.turn_off", "light.bed_light")
    hass.say(line)
    assert hass.state("light.bed_light")["state"] == "off"


def test_only_home_assistants_address_is_admitted(hass):
    with socket.create_connection(("127.0.0.1", AGENT_PORT), 5, ("127.0.0.2", 0)) as stranger:
        assert stranger.recv(1) == b""


def test_it_is_back_after_a_restart(hass):
    hass.stop()
    hass.start()
    wait_for(lambda: hass.say("turn on the bed light")["speech"].startswith("I've"), 10)
    assert hass.state("light.bed_light")["state"] == "on"
