"""Which scenes, scripts and relays need care. One does unless all that it touches is known to be harmless."""

from collections.abc import Iterator, Mapping
from typing import Any

from dlgkit.homeassistant.entities import Entity, is_a_way_in

_HARMLESS_DOMAINS = frozenset({"light", "fan", "media_player", "vacuum", "notify", "tts", "humidifier"})
_JUDGED_BY_ENTITY = frozenset({"switch", "input_boolean", "cover", "scene"})
_HARMLESS_ACTIONS = frozenset({"lock.lock", "cover.close_cover", "valve.close_valve"})
_OPAQUE_KEYS = frozenset({"use_blueprint", "event", "service_template", "scene"})
_WIDE_TARGETS = frozenset({"area_id", "device_id", "floor_id", "label_id"})


def needs_care(entity: Entity, home: Mapping[str, Entity], script: Any = None) -> bool:
    """`script` is a script's configuration, if Home Assistant gave it."""
    if entity.domain == "script":
        return not script or not all(_is_harmless_step(step, home) for step in _mappings_in(script))
    if entity.domain == "scene":  # One that a hub keeps does not list its members.
        members = entity.attributes.get("entity_id")
        return not members or not all(_is_harmless(member, home, in_scene=True) for member in members)
    return entity.domain in ("switch", "input_boolean") and is_a_way_in(entity)


def _is_harmless(entity_id: Any, home: Mapping[str, Entity], *, in_scene: bool = False) -> bool:
    entity = home.get(entity_id) if isinstance(entity_id, str) else None
    if entity is None or entity.domain not in _HARMLESS_DOMAINS | _JUDGED_BY_ENTITY:
        return False
    if entity.domain == "scene":
        return not in_scene and not needs_care(entity, home)
    return not is_a_way_in(entity)


def _is_harmless_step(step: Mapping[str, Any], home: Mapping[str, Entity]) -> bool:
    if not _OPAQUE_KEYS.isdisjoint(step):
        return False
    if "device_id" in step and "domain" in step:  # a device action
        return str(step["domain"]) in _HARMLESS_DOMAINS
    action = step.get("action", step.get("service"))
    if action is None:
        return True
    domain = str(action).partition(".")[0]
    if "{" in str(action):  # a template
        return False
    if domain in _HARMLESS_DOMAINS or str(action) in _HARMLESS_ACTIONS:
        return True
    parts = list(_mappings_in(step))
    named = [part["entity_id"] for part in parts if "entity_id" in part]
    targets = [each for ids in named for each in (ids if isinstance(ids, list) else [ids])]
    is_listed = bool(targets) and all(_WIDE_TARGETS.isdisjoint(part) for part in parts)
    return domain in _JUDGED_BY_ENTITY and is_listed and all(_is_harmless(each, home) for each in targets)


def _mappings_in(config: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(config, dict):
        yield config
        config = list(config.values())
    if isinstance(config, list):
        for part in config:
            yield from _mappings_in(part)
