"""An entity as the DKM sees it: its kind and abilities, and its states. Nothing here does any I/O.

The feature bits are those of each domain's `EntityFeature` in Home Assistant.
"""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, cast, get_args

from attrs import Factory, frozen

from dlgkit.domain import Condition
from dlgkit_dsl.domain.model import Scale, Setting

States = dict[str, Setting | None]

SCALES: dict[str, Scale] = {"°C": "C", "°F": "F"}

_KINDS = {
    "light": "light",
    "switch": "switch",
    "input_boolean": "switch",
    "humidifier": "powered",
    "fan": "fan",
    "cover": "cover",
    "valve": "valve",
    "lock": "lock",
    "climate": "climate",
    "water_heater": "thermal",
    "media_player": "media_player",
    "vacuum": "vacuum",
    "scene": "scene",
    "script": "script",
    "sensor": "sensor",
    "binary_sensor": "detector",
}
_CLASSES = {
    "cover": {
        "door": "door garage gate",
        "blind": "blind shade shutter awning",
        "curtain": "curtain",
        "window": "window",
    },
    "media_player": {"tv": "tv projector", "speaker": "speaker receiver"},
    "sensor": {"thermometer": "temperature", "hygrometer": "humidity"},
    "binary_sensor": {
        "contact_sensor": "door garage_door opening window",
        "lock": "lock",
        "powered": "battery_charging connectivity light plug power running",
    },
}
"""By domain, the kinds that some device classes have instead."""
_FEATURES = {
    "fan": {"speed": 1, "turn_off": 16, "turn_on": 32},
    "cover": {"open": 1 | 16, "close": 2 | 32, "position": 4 | 128, "stop": 8 | 64},
    "valve": {"open": 1, "close": 2, "position": 4},
    "climate": {"temperature": 1 | 2},
    "water_heater": {"temperature": 1, "turn_on": 8, "turn_off": 8},
    "media_player": {
        "pause": 1 | 4096,
        "volume": 4,
        "mute": 8,
        "unmute": 8,
        "previous_track": 16,
        "next_track": 32,
        "turn_on": 128,
        "turn_off": 256,
        "resume": 16384,
    },
    "vacuum": {"stop": 4 | 8, "dock": 16, "clean": 8192},
}
"""By domain, the tasks and states that an entity has only with one of these bits."""
_COLOUR_MODES = {"hs", "xy", "rgb", "rgbw", "rgbww"}
_HUES = {0: "red", 35: "orange", 60: "yellow", 120: "green", 175: "turquoise", 240: "blue", 290: "purple"}
_HUES |= {330: "pink", 360: "red"}
_WAY_IN = re.compile(r"\b(door|gate|garage|lock|opener|porta|portão|garagem|fechadura)\b", re.IGNORECASE)
_GARAGE = re.compile(r"\b(garage|garagem)\b", re.IGNORECASE)
_COVER_NAMES = {
    "blind": re.compile(r"\b(blind|shade|shutter|awning|estore|persiana)s?\b", re.IGNORECASE),
    "curtain": re.compile(r"\b(curtain|drape|cortina)s?\b", re.IGNORECASE),
    "door": _WAY_IN,
    "window": re.compile(r"\b(window|janela)s?\b", re.IGNORECASE),
}
"""Many covers have no class. The first that fits counts, so "Patio Door Blind" is a blind."""


@frozen
class Entity:
    id: str
    state: str
    attributes: Mapping[str, Any] = Factory(dict)

    @classmethod
    def of(cls, state: Mapping[str, Any]) -> Self:
        return cls(state["entity_id"], state["state"], state["attributes"])

    @property
    def domain(self) -> str:
        return self.id.partition(".")[0]

    @property
    def object_id(self) -> str:
        return self.id.partition(".")[2]

    @property
    def name(self) -> str:
        return str(self.attributes.get("friendly_name") or "").strip() or self.object_id.replace("_", " ")

    def supports(self, features: int) -> bool:
        return bool(int(self.attributes.get("supported_features") or 0) & features)

    def number(self, attribute: str, times: float = 1) -> float | None:
        return _number(self.attributes.get(attribute), times)


@frozen
class Abilities:
    """What `Domain.attach` is told of an entity, besides its names and its room."""

    kind: str
    lacks: frozenset[str]
    ranges: Mapping[str, Sequence[Setting]]
    units: Mapping[str, str]
    degrees: Scale


class Reading(NamedTuple):
    condition: Condition | None
    states: States
    """A level that is left out, as of a light that is off, stays as it was last seen.
    The mirror drops those that the entity's kind does not have."""


def kind_of(entity: Entity) -> str | None:
    """None for what is left to Home Assistant's own agent."""
    device_class, unit = entity.attributes.get("device_class"), entity.attributes.get("unit_of_measurement")
    if entity.domain == "cover" and not device_class:
        return next((kind for kind, words in _COVER_NAMES.items() if words.search(entity.name)), "cover")
    if entity.domain == "sensor":
        if device_class == "temperature" and unit not in SCALES:
            return "sensor"
        is_number = unit or entity.attributes.get("state_class") or _number(entity.state) is not None
        if not (is_number or entity.attributes.get("options")):
            return None
    special = _CLASSES.get(entity.domain, {})
    kinds = (kind for kind, classes in special.items() if device_class in classes.split())
    return next(kinds, _KINDS.get(entity.domain))


def is_a_way_in(entity: Entity) -> bool:
    """Whether it may unlock or open something. A relay goes by its name: "Gate", not "Gate Light"."""
    if entity.domain in ("switch", "input_boolean"):
        return bool(_WAY_IN.fullmatch(entity.name.split()[-1]))
    return entity.domain == "alarm_control_panel" or kind_of(entity) in ("lock", "door", "valve")


def short_names(entity: Entity) -> list[str]:
    """A garage door is just "the garage", whatever its maker has added."""
    return _GARAGE.findall(entity.name) if kind_of(entity) == "door" else []


def abilities_of(entity: Entity, degrees: Scale) -> Abilities | None:
    """`degrees` are the home's. A thermometer may have its own."""
    if (kind := kind_of(entity)) is None:
        return None
    attributes = entity.attributes
    lacks = {name for name, bits in _FEATURES.get(entity.domain, {}).items() if not entity.supports(bits)}
    ranges: dict[str, Sequence[Setting]] = {}
    units = {}
    low, high = entity.number("min_temp"), entity.number("max_temp")
    if low is not None and high is not None and low < high:
        ranges["temperature"] = (low, high)
    if entity.domain == "light":
        modes = set(attributes.get("supported_color_modes") or ())
        needs = {
            "brightness": modes - {"onoff", "unknown"},
            "color": modes & _COLOUR_MODES,
            "color_temperature": modes & {"color_temp", *_COLOUR_MODES},  # Home Assistant converts it.
        }
        lacks |= {state for state, having in needs.items() if not having}
        low, high = entity.number("min_color_temp_kelvin"), entity.number("max_color_temp_kelvin")
        if low and high and low < high:  # Outwards, so that a bulb of 6493 K can do daylight.
            ranges["color_temperature"] = (math.floor(low / 100) * 100, math.ceil(high / 100) * 100)
    elif entity.domain == "climate":
        offered = attributes.get("hvac_modes") or ()
        if running_modes := [mode for mode in offered if mode != "off"]:
            ranges["mode"] = running_modes
        else:
            lacks |= {"mode", "turn_on"}
        lacks |= set() if "off" in offered else {"turn_off"}
    elif entity.domain == "binary_sensor":
        lacks |= {"lock": {"lock", "unlock"}, "powered": {"turn_on", "turn_off"}}.get(kind, set())
    elif kind == "thermometer":
        degrees = SCALES[attributes["unit_of_measurement"]]
    elif kind == "sensor" and attributes.get("options"):
        ranges["reading"] = list(map(str, attributes["options"]))
    elif kind == "sensor" and attributes.get("unit_of_measurement"):
        units["reading"] = str(attributes["unit_of_measurement"])
    return Abilities(kind, frozenset(lacks), ranges, units, degrees)


def reading_of(entity: Entity) -> Reading:
    is_stateless = entity.domain in ("scene", "script")  # A scene is "unknown" until it is first used.
    if entity.state == "unavailable" or (entity.state == "unknown" and not is_stateless):
        return Reading(cast(Condition, entity.state), {})
    moves = entity.domain in ("cover", "valve", "lock") and entity.state in get_args(Condition)
    return Reading(cast(Condition, entity.state) if moves else None, _states_of(entity))


def _states_of(entity: Entity) -> States:
    state, attributes, is_on = entity.state, entity.attributes, entity.state == "on"
    match entity.domain:
        case "switch" | "input_boolean" | "humidifier":
            return {"on": is_on}
        case "light":
            brightness, kelvin = entity.number("brightness", 100 / 255), entity.number("color_temp_kelvin")
            return _known(on=is_on, brightness=brightness, color=_colour(entity), color_temperature=kelvin)
        case "fan":
            return _known(on=is_on, speed=entity.number("percentage") or None)
        case "cover" | "valve":
            position = entity.number("current_position")
            return {"position": 0 if state == "closed" else 100 if position is None else max(1, position)}
        case "lock":
            return {} if state == "jammed" else {"locked": state in ("locked", "unlocking")}
        case "climate" | "water_heater":
            return {
                **_known(on=state != "off", temperature=_target(entity)),
                "mode": None if state == "off" else state,
                "current_temperature": entity.number("current_temperature"),
                "humidity": entity.number("current_humidity"),
            }
        case "media_player":
            return {
                **_known(on=state not in ("off", "standby"), volume=entity.number("volume_level", 100)),
                "playing": state in ("playing", "buffering"),
                "paused": state == "paused",
                "muted": attributes.get("is_volume_muted"),
            }
        case "vacuum":
            return {"cleaning": state == "cleaning", "docked": state == "docked"}
        case "sensor":
            value = state if attributes.get("options") else _spoken(_number(state))
            return dict.fromkeys(("reading", "current_temperature", "humidity"), value)
        case "binary_sensor":
            return {"open": is_on, "detected": is_on, "on": is_on, "locked": not is_on}
    return {}


def _known(**states: Setting | None) -> States:
    return {name: value for name, value in states.items() if value is not None}


def _number(value: Any, times: float = 1) -> float | None:
    try:
        number = round(float(value) * times, 3)
    except (TypeError, ValueError):
        return None
    return None if not math.isfinite(number) else number if number % 1 else int(number)


def _spoken(number: float | None) -> float | None:
    """Sensors give more digits than anyone wants to hear."""
    return None if number is None else _number(round(number, 1 if abs(number) >= 10 else 2))


def _colour(light: Entity) -> str | None:
    if not light.attributes.get("hs_color"):
        return None
    hue, saturation = light.attributes["hs_color"]
    if saturation < 15 or light.attributes.get("color_mode") not in _COLOUR_MODES:
        return "white"
    nearest = _HUES[min(_HUES, key=lambda named: abs(named - hue))]
    return "pink" if nearest == "red" and saturation < 50 else nearest


def band_of(climate: Entity) -> tuple[float, float] | None:
    """The lowest and highest temperatures that it keeps to, if it has no single target."""
    low, high = climate.number("target_temp_low"), climate.number("target_temp_high")
    return None if low is None or high is None or climate.number("temperature") is not None else (low, high)


def _target(climate: Entity) -> float | None:
    band = band_of(climate)
    return _number(sum(band) / 2) if band else climate.number("temperature")
