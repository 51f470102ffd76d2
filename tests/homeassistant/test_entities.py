"""Each domain: the service that a line calls, and what the bot says of a state."""

import pytest

COLOURS = {"supported_color_modes": ["hs", "color_temp"], "min_color_temp_kelvin": 2000}
COLOURS |= {"max_color_temp_kelvin": 6493, "brightness": 128, "color_mode": "hs", "hs_color": [238, 90]}
HEATING = {"hvac_modes": ["off", "heat", "cool"], "min_temp": 7, "max_temp": 30, "current_temperature": 25.5}
ENTITIES = [
    ("light.strip", "on", "Shelf Strip", COLOURS),
    ("light.porch", "unavailable", "Porch Light", {"supported_color_modes": ["onoff"]}),
    ("switch.kettle", "off", "Kettle", {}),
    ("input_boolean.guest", "off", "Guest Mode", {}),
    (
        "fan.tower",
        "on",
        "Tower Fan",
        {"supported_features": 49, "percentage": 66, "percentage_step": 100 / 3},
    ),
    (
        "cover.roller",
        "open",
        "Roller",
        {"device_class": "shade", "supported_features": 15, "current_position": 30},
    ),
    ("cover.slats", "closed", "Slats", {"supported_features": 240}),
    ("cover.garage", "opening", "Garage Door Opener", {"supported_features": 3}),
    ("valve.mains", "open", "Mains Valve", {"supported_features": 3}),
    ("lock.shed", "jammed", "Shed Lock", {}),
    ("climate.hall", "heat", "Hall Thermostat", {**HEATING, "supported_features": 1, "temperature": 20}),
    (
        "climate.loft",
        "cool",
        "Loft Unit",
        {**HEATING, "supported_features": 2, "target_temp_low": 18, "target_temp_high": 22},
    ),
    ("water_heater.tank", "eco", "Water Heater", {"supported_features": 9, "min_temp": 40, "max_temp": 70}),
    (
        "media_player.tv",
        "playing",
        "Telly",
        {"device_class": "tv", "supported_features": 4415, "volume_level": 0.3},
    ),
    ("media_player.radio", "paused", "Wireless", {"supported_features": 16384}),
    ("vacuum.robot", "docked", "Dusty", {"supported_features": 8192 | 16384 | 16}),
    ("scene.dinner", "unknown", "Dinner Time", {"entity_id": ["light.strip"]}),
    ("script.wake", "off", "Wake Up", {}),
    ("sensor.oven", "350.04", "Oven Probe", {"device_class": "temperature", "unit_of_measurement": "°F"}),
    ("sensor.mains", "412", "Power Use", {"unit_of_measurement": "W"}),
    ("sensor.washer", "rinsing", "Washer", {"options": ["idle", "rinsing"]}),
    ("binary_sensor.hatch", "on", "Hatch", {"device_class": "opening"}),
    ("binary_sensor.leak", "off", "Leak Alarm", {"device_class": "moisture"}),
]
CALLS = {
    "shelf strip to 40%": ("light.strip", "turn_on", {"brightness_pct": 40}),
    "dim the shelf strip": ("light.strip", "turn_on", {"brightness_pct": 30}),
    "make the shelf strip red": ("light.strip", "turn_on", {"color_name": "red"}),
    "set the shelf strip to daylight": ("light.strip", "turn_on", {"color_temp_kelvin": 6493}),
    "kettle on": ("switch.kettle", "turn_on", {}),
    "turn on guest mode": ("input_boolean.guest", "turn_on", {}),
    "slow down the fan": ("fan.tower", "set_percentage", {"percentage": 33}),
    "close the blind": ("cover.roller", "close_cover", {}),
    "set the roller to 70%": ("cover.roller", "set_cover_position", {"position": 70}),
    "open the slats": ("cover.slats", "open_cover_tilt", {}),
    "close the garage door": ("cover.garage", "close_cover", {}),
    "shut off the mains valve": ("valve.mains", "close_valve", {}),
    "unlock the front door": ("lock.front", "unlock", {}),
    "set the hall thermostat to 21.5": ("climate.hall", "set_temperature", {"temperature": 21.5}),
    "turn off the hall thermostat": ("climate.hall", "set_hvac_mode", {"hvac_mode": "off"}),
    "set the loft unit to 23": (
        "climate.loft",
        "set_temperature",
        {"target_temp_low": 21, "target_temp_high": 25},
    ),
    "set the water heater to 55 degrees": ("water_heater.tank", "set_temperature", {"temperature": 55}),
    "pause": ("media_player.tv", "media_pause", {}),
    "resume": ("media_player.radio", "media_play", {}),
    "turn the tv up": ("media_player.tv", "volume_set", {"volume_level": 0.4}),
    "mute the tv": ("media_player.tv", "volume_mute", {"is_volume_muted": True}),
    "start dusty": ("vacuum.robot", "start", {}),
    "vacuum the study": ("vacuum.robot", "clean_area", {"cleaning_area_id": ["study"]}),
    "send dusty to its dock": ("vacuum.robot", "return_to_base", {}),
    "activate dinner time": ("scene.dinner", "turn_on", {}),
    "run wake up": ("script.wake", "turn_on", {}),
}
ANSWERS = {
    "what colour is the shelf strip?": "blue",
    "turn on the porch light": "unavailable",
    "is the garage door closed?": "opening",
    "is the shed lock locked?": "jammed",
    "lock the shed lock": "jammed",
    "how warm is the hall thermostat?": "25.5",
    "set the hall thermostat to 33": "from 7",
    "set the mains valve to 50%": "can't",
    "how hot is the oven probe?": "350",
    "what is the power use?": "412",
    "how is the washer?": "rinsing",
    "is the hatch open?": "Yes",
    "is the leak alarm triggered?": "No",
}


@pytest.fixture
def furnished(hass):
    for entity, state, name, attributes in ENTITIES:
        hass.add(entity, state, name, **attributes)
    hass.entries["vacuum.robot"]["options"] = {"vacuum": {"area_mapping": {"study": ["3"]}}}
    hass.connect()
    return hass


def test_each_task_calls_its_service(furnished):
    called = {}
    for line in CALLS:
        said = furnished.say(line, conversation=line)
        called[line] = furnished.calls.pop() if len(furnished.calls) == 1 else said
    assert called == CALLS


def test_states_are_told_as_they_are(furnished):
    said = {line: furnished.say(line, conversation=line) for line in ANSWERS}
    assert {line: reply for line, reply in said.items() if ANSWERS[line] not in reply} == {}
    assert [entity for entity, *_ in furnished.calls] == ["lock.shed"]


def test_degrees_are_the_homes(hass):
    hass.degrees = "°F"
    hass.add(
        "climate.a", "heat", "Thermostat", supported_features=1, min_temp=45, max_temp=95, temperature=68
    )
    hass.connect()
    hass.say("set the thermostat to 25 celsius")
    assert hass.calls == [("climate.a", "set_temperature", {"temperature": 77})]


def test_odd_names_and_values_harm_nothing(hass):
    hass.add("light.odd", "on", "Lamp (left | {x}", aliases=["[", " ", "a|b)"], brightness="high")
    hass.add("switch.blank", "on", " ")
    hass.add("fan.wrong", "on", "Fan", supported_features="all")
    hass.add("sensor.broken", "nan", "Gauge", unit_of_measurement="W")
    hass.connect()
    hass.say("turn off the left lamp")
    assert hass.calls == [("light.odd", "turn_off", {})]
    assert hass.states.keys() - hass.domain.devices.keys() == {"fan.wrong"}


def step(action, entity):
    return {"action": action, "target": {"entity_id": entity}}


def test_a_routine_needs_care_unless_it_is_known_to_be_harmless(hass):
    hass.add("switch.gate", "off", "Side Gate")
    hass.add("switch.lamp", "off", "Gate Light")
    hass.add("scene.cosy", "unknown", "Cosy", entity_id=["light.desk", "switch.lamp"])
    hass.add("scene.welcome", "unknown", "Welcome", entity_id=["light.desk", "lock.front"])
    hass.add("scene.hub", "unknown", "From a Hub")
    scripts = {
        "night": [step("light.turn_off", "all"), step("lock.lock", "lock.front"), {"delay": 1}],
        "snug": [step("scene.turn_on", "scene.cosy")],
        "nested": [{"if": [], "then": [step("lock.unlock", "lock.front")]}],
        "relay": [step("switch.turn_on", ["switch.lamp", "switch.gate"])],
        "by_area": [{"action": "cover.open_cover", "target": {"area_id": "kitchen"}}],
        "by_device": [{"device_id": "d", "domain": "lock", "type": "unlock"}],
        "templated": [{"action": "light.{{ x }}"}],
        "chained": [{"action": "script.other"}],
    }
    for name, sequence in scripts.items():
        hass.add(f"script.{name}", "off", name)
        hass.scripts[f"script.{name}"] = {"sequence": sequence}
    hass.connect()
    kinds = {name: hass.domain.kind_of(name) for name in hass.domain.devices if not name.startswith("light")}
    harmless = {name for name, kind in kinds.items() if not any(task.careful for task in kind.tasks.values())}
    assert harmless == {"switch.lamp", "scene.cosy", "script.night", "script.snug"}
