"""Keeps the DKM's rooms, devices and states like Home Assistant's. It does no I/O.

A device is an entity that is exposed to Assist and has a kind, under its entity id. A room is an area,
under its area id, or a floor. The DKM is told only what has changed.
"""

import logging
from collections.abc import Iterable, Mapping

from attrs import Factory, asdict, evolve, frozen

from dlgkit.domain import Domain, DomainError
from dlgkit.homeassistant.care import needs_care
from dlgkit.homeassistant.client import Json
from dlgkit.homeassistant.entities import (
    Abilities,
    Entity,
    Reading,
    States,
    abilities_of,
    reading_of,
    short_names,
)
from dlgkit_dsl.domain.model import Quantity, Room, Scale, Setting
from dlgkit_dsl.model.types import NumberType

_STOREYS = (("downstairs", "andar de baixo"), ("upstairs", "andar de cima"))


@frozen
class Layout:
    """What Home Assistant's registries say, each by its ids."""

    degrees: Scale = "C"
    floors: Mapping[str, Json] = Factory(dict)
    areas: Mapping[str, Json] = Factory(dict)
    devices: Mapping[str, Json] = Factory(dict)
    entries: Mapping[str, Json | None] = Factory(dict)
    """Of the exposed entities and the satellites. One without a unique id has none."""
    scripts: Mapping[str, Json] = Factory(dict)
    exposed: frozenset[str] = frozenset()

    def area_of(self, entity: str | None, device: str | None = None) -> str | None:
        """An entity's own area comes first, then its device's, then that device's parent's."""
        entry = self.entries.get(entity or "") or {}
        child = self.devices.get(entry.get("device_id") or device or "", {})
        parent = self.devices.get(child.get("parent_device_id") or "", {})
        area = entry.get("area_id") or child.get("area_id") or parent.get("area_id")
        return area if area in self.areas else None

    def storey_names(self) -> dict[str, tuple[str, ...]]:
        """With two floors above ground, the words for each that no floor or area has taken."""
        levels = {name: floor.get("level") for name, floor in self.floors.items()}
        storeys = sorted((level, name) for name, level in levels.items() if level is not None and level >= 0)
        if len(storeys) != 2 or storeys[0][0] == storeys[1][0]:
            return {}
        places = (*self.floors.values(), *self.areas.values())
        taken = {name.lower() for place in places for name in _names([place["name"]], place["aliases"])}
        return {
            floor: words
            for (_, floor), words in zip(storeys, _STOREYS, strict=True)
            if taken.isdisjoint(words)
        }


@frozen
class _Description:
    abilities: Abilities
    label: str
    names: tuple[str, ...]
    room: str | None
    careful: bool


class Mirror:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.layout = Layout()
        self.entities: dict[str, Entity] = {}
        """All that have a state, exposed or not."""
        self._rooms: dict[str, Room] = {}
        self._described: dict[str, _Description] = {}
        self._reported: dict[str, Reading] = {}
        self._held: set[str] = set()

    def has(self, entity_id: str) -> bool:
        return entity_id in self._described

    def arrange(self, layout: Layout) -> None:
        self.layout = layout
        self._arrange_rooms()
        for entity_id in sorted(layout.exposed | self._described.keys()):
            self._follow(entity_id)

    def update(self, entity_id: str, entity: Entity | None) -> None:
        if entity is None:
            self.entities.pop(entity_id, None)
        else:
            self.entities[entity_id] = entity
        self._follow(entity_id)

    def rename(self, old: str, new: str) -> None:
        """Its habits go with it."""
        if self.has(old) and new not in self.domain.devices:
            self.domain.rename(old, new)
            self._described[new] = self._described.pop(old)
            self._reported.pop(old, None)

    def hold(self, entity_id: str) -> None:
        """Until `release`, its states stay as they were, since a choice is learned against those."""
        self._held.add(entity_id)
        self._reported.pop(entity_id, None)

    def release(self) -> None:
        """What a task was expected to do gives way to what Home Assistant says."""
        held, self._held = self._held, set()
        for entity_id in held:
            self._follow(entity_id)

    def fitted(self, entity: Entity) -> States:
        """Its states, as its kind can hold them."""
        quantities = self.domain.kind_of(entity.id).states
        states = reading_of(entity).states
        return {name: _fit(quantities[name], states[name]) for name in states if name in quantities}

    def _arrange_rooms(self) -> None:
        rooms, storeys = {}, self.layout.storey_names()
        for floor, entry in self.layout.floors.items():
            rooms[f"floor:{floor}"] = self._room(floor, entry, None, storeys.get(floor, ()))
        for area, entry in self.layout.areas.items():
            floor = f"floor:{entry['floor_id']}"
            rooms[area] = self._room(area, entry, floor if floor in rooms else None)
        for name in self._rooms.keys() - rooms.keys():
            self.domain.remove_room(name)
        for name, room in rooms.items():
            if room != self._rooms.get(name):
                self.domain.add_room(name, room.synonyms, room.within, label=room.label)
        self._rooms = rooms

    def _room(self, name: str, entry: Json, within: str | None, more: Iterable[str] = ()) -> Room:
        declared = self.domain.model.rooms.get(name)
        names = _names(entry["aliases"], declared.synonyms if declared else (), more)
        return Room(name, names, within, entry["name"])

    def _follow(self, entity_id: str) -> None:
        """Anyone can give an entity any attributes, and an odd one must not cost the rest of the home."""
        try:
            self._copy(entity_id)
        except (DomainError, TypeError, ValueError) as error:
            if self.has(entity_id):
                self._attach(entity_id, None)
            logging.getLogger("dlgkit.homeassistant").warning("%s is left out: %s", entity_id, error)

    def _copy(self, entity_id: str) -> None:
        entity = self.entities.get(entity_id) if entity_id in self.layout.exposed else None
        description = self._describe(entity) if entity else None
        if description != self._described.get(entity_id):
            self._attach(entity_id, description)
        if entity and description:
            reading = Reading(reading_of(entity).condition, self.fitted(entity))
            if entity_id in self._held:
                self.domain.report(entity_id, reading.condition)
            elif reading != self._reported.get(entity_id):
                self.domain.report(entity_id, reading.condition, **reading.states)
                self._reported[entity_id] = reading

    def _describe(self, entity: Entity) -> _Description | None:
        if (abilities := abilities_of(entity, self.layout.degrees)) is None:
            return None
        entry = self.layout.entries.get(entity.id) or {}
        names, room = _names(entry.get("aliases", ()), short_names(entity)), self.layout.area_of(entity.id)
        model = self.domain.model
        declared = model.devices.get(entity.object_id)
        if declared and abilities.kind in model.kinds[declared.kind].ancestry:
            abilities, names = evolve(abilities, kind=declared.kind), _names(names, declared.synonyms)
            if declared.name in self.domain.inventory.devices:
                self.domain.detach(declared.name)  # The entity takes its place.
        careful = needs_care(entity, self.entities, self.layout.scripts.get(entity.id))
        return _Description(abilities, entity.name, names, room, careful)

    def _attach(self, entity_id: str, new: _Description | None) -> None:
        self._reported.pop(entity_id, None)
        if new is None:
            self.domain.detach(entity_id)
            del self._described[entity_id]
            return
        # A spec may have replaced the kind by one with other states.
        kind, abilities = self.domain.model.kinds[new.abilities.kind], asdict(new.abilities, recurse=False)
        abilities["lacks"] &= {*kind.states, *kind.tasks}
        for limits in ("ranges", "units"):
            abilities[limits] = {name: it for name, it in abilities[limits].items() if name in kind.states}
        self.domain.attach(
            entity_id, room=new.room, names=new.names, label=new.label, careful=new.careful, **abilities
        )
        self._described[entity_id] = new


def _names(*lists: Iterable[str | None]) -> tuple[str, ...]:
    """Among aliases, a null stands for the entity's own name."""
    return tuple(dict.fromkeys(name.strip() for names in lists for name in names if name and name.strip()))


def _fit(quantity: Quantity, value: Setting | None) -> Setting | None:
    if isinstance(quantity.type, NumberType) and isinstance(value, int | float):
        value = quantity.clamp(round(value) if quantity.type.whole else value)
    return value if quantity.allows(value) else None
