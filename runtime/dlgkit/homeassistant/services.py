"""The service call that carries out a task on an entity."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from dlgkit.homeassistant.client import Json
from dlgkit.homeassistant.entities import Entity, band_of

Service = tuple[str, Json]
"""Its name within the entity's domain, and its data."""

_PLAIN = {
    "turn_on": "turn_on",
    "turn_off": "turn_off",
    "lock": "lock",
    "unlock": "unlock",
    "resume": "media_play",
    "next_track": "media_next_track",
    "previous_track": "media_previous_track",
    "clean": "start",
    "dock": "return_to_base",
    "activate_scene": "turn_on",
    "run_script": "turn_on",  # which, unlike calling it by name, does not wait for its end
}
_MOVES = {"open": 1, "close": 2, "stop": 8}
"""The feature bit for each. A cover without it only tilts."""


def service_for(
    entity: Entity, task: str, roles: Mapping[str, Any], mapped: Collection[str]
) -> Service | None:
    """For a relative change, `roles` has the new level. `mapped` are the areas that a vacuum can find."""
    match entity.domain, task:
        case "light", "set_brightness" | "increase_brightness" | "decrease_brightness":
            return "turn_on", {"brightness_pct": roles["brightness"]}
        case "light", "set_color":
            return "turn_on", {"color_name": roles["color"]}
        case "light", "set_color_temperature":
            low, high = entity.number("min_color_temp_kelvin"), entity.number("max_color_temp_kelvin")
            kelvin = min(max(roles["color_temperature"], low or 0), high or math.inf)
            return "turn_on", {"color_temp_kelvin": round(kelvin)}
        case "fan", "set_speed" | "increase_speed" | "decrease_speed":
            return "set_percentage", {"percentage": _fan_speed(entity, task, roles["speed"])}
        case "cover" | "valve", "open" | "close" | "stop":
            tilt = "" if entity.supports(_MOVES[task]) else "_tilt"
            return f"{task}_{entity.domain}{tilt}", {}
        case "cover" | "valve", "set_position":
            tilt = "" if entity.supports(4) else "tilt_"
            return f"set_{entity.domain}_{tilt}position", {f"{tilt}position": roles["position"]}
        case "climate", _:
            return _climate_service(entity, task, roles)
        case "water_heater", "set_temperature":
            return "set_temperature", {"temperature": roles["temperature"]}
        case "media_player", "pause":
            return "media_pause" if entity.supports(1) else "media_stop", {}
        case "media_player", "set_volume" | "increase_volume" | "decrease_volume":
            return "volume_set", {"volume_level": roles["volume"] / 100}
        case "media_player", "mute" | "unmute":
            return "volume_mute", {"is_volume_muted": task == "mute"}
        case "vacuum", "stop":
            return "stop" if entity.supports(8) else "pause", {}
        case "vacuum", "clean" if entity.supports(16384) and roles.get("room") in mapped:
            return "clean_area", {"cleaning_area_id": [roles["room"]]}
    return (_PLAIN[task], {}) if task in _PLAIN else None


def _fan_speed(fan: Entity, task: str, speed: float) -> int:
    """Home Assistant rounds up to one of the fan's speeds, which would undo a small step down."""
    step = fan.number("percentage_step") or 1
    if task == "decrease_speed":
        speed = max(1, (speed + 1) // step if step > 1 else speed) * step
    return int(speed + 0.01)


def _climate_service(climate: Entity, task: str, roles: Mapping[str, Any]) -> Service | None:
    match task:
        case "set_temperature" | "increase_temperature" | "decrease_temperature":
            wanted = roles["temperature"]
            if band := band_of(climate):  # It keeps its width, and moves.
                half = (band[1] - band[0]) / 2
                return "set_temperature", {
                    "target_temp_low": wanted - half,
                    "target_temp_high": wanted + half,
                }
            return "set_temperature", {"temperature": wanted}
        case "set_mode":
            return "set_hvac_mode", {"hvac_mode": roles["mode"]}
        case "turn_off":
            return ("turn_off", {}) if climate.supports(128) else ("set_hvac_mode", {"hvac_mode": "off"})
        case "turn_on" if climate.state != "off":  # Its own turn_on may change the mode.
            return "set_hvac_mode", {"hvac_mode": climate.state}
        case "turn_on":
            first = next(mode for mode in climate.attributes["hvac_modes"] if mode != "off")
            return ("turn_on", {}) if climate.supports(256) else ("set_hvac_mode", {"hvac_mode": first})
    return None
