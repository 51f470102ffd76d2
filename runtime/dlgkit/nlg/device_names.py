"""Devices, values and tasks in words, with the articles and endings that the language needs."""

import datetime as dt
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from attrs import Factory, frozen

from dlgkit.domain import Domain, Suggestion
from dlgkit.domain.answers import Group, Roles
from dlgkit.domain.effects import State, after, settled
from dlgkit.domain.inventory import Inventory, label_of
from dlgkit.domain.reading.vocabulary import head_is_first, numbered, plurals
from dlgkit.nlg.display import Display
from dlgkit.nlu.words import expand, fold, words_of
from dlgkit.records import record
from dlgkit_dsl.domain.model import GET_STATE, Device, Kind, Quantity, Room, Setting, Task
from dlgkit_dsl.model.spec import Language
from dlgkit_dsl.model.types import NumberType

_MOST_LISTED = 4


@record
@frozen
class Deed:
    """A task for some devices, as the bot speaks of it."""

    devices: Group
    task: str
    roles: Roles = Factory(dict)
    kind: str = ""
    """That of the first device, whose words are used."""

    @classmethod
    def of(cls, domain: Domain, option: Suggestion) -> Self:
        return cls(option.devices, option.task, dict(option.roles), domain.kind_of(option.devices[0]).name)


class Agreement(NamedTuple):
    article: str = ""
    verb: str = ""


def _state_set(task: Task) -> str | None:
    """The state, for a task whose one role is that state's new value."""
    return task.takes[0] if len(task.takes) == len(task.roles) == 1 else None


class Namer:
    def __init__(self, language: Language, inventory: Inventory) -> None:
        self._language, self._inventory = language, inventory
        self._display = Display(language)

    def phrase(self, name: str, /, **fields: object) -> str:
        return self._filled(self._language.phrases[f"device_{name}"], fields)

    def kind(self, name: str, device: str = "") -> Kind:
        """As that device has it, unless it has left or changed."""
        described = self._inventory.devices.get(device)
        if described and described.kind == name:
            return self._inventory.kind_of(device)
        return self._inventory.kinds[name]

    def task(self, kind: str, device: str, name: str) -> Task:
        return self.kind(kind, device).tasks.get(name) or self.kind(kind).tasks[name]

    def agreement(self, name: str) -> Agreement:
        words = words_of(name) or ("",)
        head = words[0 if head_is_first(self._language) else -1]
        for entry in self._language.words["device_agreements"]:
            endings, _, forms = entry.partition("=")
            if head.endswith(tuple(fold(endings.strip()).split("|"))):
                return Agreement(*[form.strip() for form in forms.split(",")][:2])
        return Agreement()

    def label(self, device: str) -> str:
        """With its room, if another device has the same label."""
        described = self._inventory.devices.get(device, Device(device, ""))
        label = label_of(described)
        has_namesakes = len(self._inventory.labelled.get((described.kind, label), ())) > 1
        if has_namesakes and described.room and (described.synonyms or described.label):
            return self.phrase("placed", devices=label, room=self.room(described.room))
        return label

    def room(self, room: str) -> str:
        return self.the(label_of(self._inventory.rooms.get(room, Room(room))))

    def room_of(self, device: str) -> str | None:
        described = self._inventory.devices.get(device)
        return self.room(described.room) if described and described.room else None

    def plural(self, kinds: Iterable[str]) -> str:
        """Of the nearest kind that they all are."""
        first, *others = {self.kind(kind).ancestry for kind in kinds}
        shared = next((kind for kind in first if all(kind in other for other in others)), None)
        if shared is None:
            return self.phrase("things")
        words = self.kind(shared).words
        guessed = plurals(self._language, expand(words.label)[0])
        return expand([*words.plural, *guessed, words.label][0])[0]

    def devices(self, devices: Group) -> str:
        """As in "the fan", "the fan and the lamp", "the lights in the hall" or "all the lights"."""
        if len(devices) >= _MOST_LISTED and (summary := self._summary(devices)):
            return summary
        return self.join(list(map(self._called, devices)))

    def _called(self, device: str) -> str:
        """A scene's label is a title, and takes no article."""
        described = self._inventory.devices.get(device)
        is_title = described and described.label and not self.kind(described.kind).states
        return self.label(device) if is_title else self.the(self.label(device))

    def _summary(self, devices: Group) -> str | None:
        inventory = self._inventory
        if not inventory.devices.keys() >= set(devices):
            return None
        own = {inventory.devices[device].kind for device in devices}
        kinds = self.plural(own)
        is_one_family = len({tuple(self.kind(kind).states) for kind in own}) == 1
        if is_one_family:
            alike = {device for kind in own for device in inventory.of_kind[kind]}
            if len(alike) == len(devices):
                return self.phrase("every", the=self.agreement(kinds).article, kinds=kinds)
            room = inventory.devices[devices[0]].room
            if room and alike & inventory.in_room[room] == set(devices):
                return self.phrase("placed", devices=self.the(kinds), room=self.room(room))
        return self.phrase("count", count=len(devices), kinds=kinds) if len(devices) > _MOST_LISTED else None

    def join(self, items: Sequence[str]) -> str:
        return self._display.join(items)

    def value(self, quantity: Quantity, value: Setting, article: str = "") -> str:
        words = quantity.words
        if isinstance(value, bool):
            names = words.names if value else words.opposite or (self.phrase("not", state=words.label),)
            return expand(names[0])[0].replace("{the}", article)
        if isinstance(value, str):
            return expand(quantity.values[value].label)[0] if value in quantity.values else value
        # The largest unit that it is a whole number of: "2 minutes", but "90 seconds".
        units = [
            (phrases, size)
            for phrases, size in map(numbered, words.unit)
            if size == 1 or (value and not value % size)
        ]
        phrases, size = max(units, key=lambda unit: unit[1], default=("", 1))
        forms = expand(phrases)
        value = round(value, 2)
        unit = forms[0] if value == size else forms[:2][-1]
        number = value / size
        digits = self._display.plain(number if number % 1 else int(number), dt.datetime.min)
        return f"{digits} {unit}" if unit[:1].isalpha() else digits + unit

    def state(self, quantity: Quantity, value: Setting, article: str) -> str:
        """What can follow "is": "on", "at 40%" or "with flow 12"."""
        text = self.value(quantity, value, article)
        if quantity.words.shown:
            return self._filled(quantity.words.shown[0], {"value": text, "the": article})
        if isinstance(value, bool | str):
            return text
        return self.phrase("detail", state=quantity.words.label, value=text)

    def range(self, role: Quantity) -> str:
        kind = role.type
        if isinstance(kind, NumberType) and kind.low is not None and kind.high is not None:
            return self.phrase("range", low=self.value(role, kind.low), high=self.value(role, kind.high))
        if role.values:
            return self.join([self.value(role, value) for value in role.values])
        return self.phrase("range_above")

    def action(self, deed: Deed) -> str:
        """What it would do: "set the fan to 40%"."""
        task, fields = self._fields(deed, None)
        unsaid = {name: "…" for name in task.required if name not in fields}
        lacks_its_one_value = bool(unsaid) and len(task.roles) == 1
        if task.words.does and not lacks_its_one_value:
            return self._filled(task.words.does[0], fields | unsaid)
        if task.name == GET_STATE:
            return self.phrase("does_tell", **fields)
        if state := _state_set(task):
            label = self.the(task.roles[state].words.label)
            action = self.phrase("does_set", devices=fields["devices"], state=label)
            return self.phrase("does_to", action=action, value=fields[state]) if state in fields else action
        action = self.phrase("does", task=expand(task.words.label)[0], devices=fields["devices"])
        if task.shifts or task.tells:
            return action
        said = [fields[name] for name in task.roles if name in deed.roles and name in fields]
        return self.phrase("does_with", action=action, values=self.join(said)) if said else action

    def done(self, deed: Deed, states: Sequence[State]) -> str:
        """What it did, given the states that its devices are now in."""
        task, fields = self._fields(deed, states[0])
        changed = task.shifts[0] if task.shifts else _state_set(task)
        levels_differ = task.shifts and len({state[task.shifts[0]] for state in states}) > 1
        if task.words.done and not levels_differ:
            return self._filled(task.words.done[0], fields)
        if changed and not levels_differ:
            label = self.the(task.roles[changed].words.label)
            return self.phrase("done_set", state=label, devices=fields["devices"], value=fields[changed])
        return self.phrase("done", action=self.action(deed))

    def _fields(self, deed: Deed, state: State | None) -> tuple[Task, dict[str, str]]:
        """The words for each hole of a task's sentences. A role that is still missing has none."""
        device, roles = deed.devices[0], deed.roles
        kind, task = self.kind(deed.kind, device), self.task(deed.kind, device, deed.task)
        article = self.agreement(self.label(device)).article
        if state is None:
            state = after(kind, task, roles, settled(kind, self._inventory.states.get(device, {})))
        values = {name: role.default for name, role in task.roles.items()} | {**roles, **state}
        fields = {"devices": self.devices(deed.devices), "the": article}
        for name, quantity in {**task.roles, **kind.states}.items():
            is_missing = name in task.required and name not in roles
            if (value := values.get(name)) is not None and not is_missing:
                fields.setdefault(name, self.value(quantity, value, article))
        if task.roams:
            room = roles.get("room")
            fields["room"] = self.phrase("in_room", room=self.room(str(room))) if room else ""
        return task, fields

    def the(self, name: str) -> str:
        return self.phrase("named", the=self.agreement(name).article, name=name)

    def _filled(self, template: str, fields: Mapping[str, object]) -> str:
        return self.tidied(template.format_map(fields))

    def tidied(self, text: str) -> str:
        """With "de a" made "da", and no space left where a field is empty."""
        text = re.sub(r" +(?=[ .?]|$)", "", text).strip()
        for entry in self._language.words["device_contractions"]:
            apart, _, joined = entry.partition(" = ")
            text = text.replace(f" {apart} ", f" {joined} ")
            text = joined + text[len(apart) :] if text.startswith(f"{apart} ") else text
        return text
