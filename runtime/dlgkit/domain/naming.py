"""Devices, values and tasks in words, with the articles and endings that the language needs."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import NamedTuple

from dlgkit.domain.answers import Group, Suggestion
from dlgkit.domain.effects import State, after
from dlgkit.domain.inventory import Inventory
from dlgkit.domain.reading.vocabulary import numbered, plurals
from dlgkit.nlg.display import Display
from dlgkit.nlu.phrases import expand
from dlgkit.nlu.tokens import fold, words_of
from dlgkit_dsl.domain.model import GET_STATE, Device, Quantity, Room, Setting, Task
from dlgkit_dsl.model.spec import Language

_MOST_LISTED = 4


class Agreement(NamedTuple):
    article: str = ""
    verb: str = ""


def label_of(thing: Device | Room) -> str:
    """Its id, unless the first synonym spells that better or the id is a mere number, as in `unit3`."""
    if thing.synonyms:
        spelled = "".join(words_of(thing.synonyms[0]))
        if all(word in spelled for word in words_of(thing.name)) or any(map(str.isdigit, thing.name)):
            return thing.synonyms[0]
    return thing.name.replace("_", " ")


class Namer:
    def __init__(self, language: Language, inventory: Inventory) -> None:
        self._language, self._inventory = language, inventory
        self._display = Display(language)

    def phrase(self, name: str, /, **fields: object) -> str:
        return self._filled(self._language.phrases[f"device_{name}"], fields)

    def agreement(self, name: str) -> Agreement:
        words = words_of(name) or ("",)
        head = words[0 if self._language.phrases["device_head_word"] == "first" else -1]
        for entry in self._language.words["device_agreements"]:
            endings, _, forms = entry.partition("=")
            if head.endswith(tuple(fold(endings.strip()).split("|"))):
                return Agreement(*[form.strip() for form in forms.split(",")][:2])
        return Agreement()

    def label(self, device: str) -> str:
        """With its room, if another device has the same label."""
        devices = self._inventory.devices
        described = devices.get(device, Device(device, ""))
        label = label_of(described)
        rivals = self._inventory.of_kind[described.kind] if described.synonyms else ()
        if described.room and any(
            other != device and label_of(devices[other]) == label for other in tuple(rivals)
        ):
            return self.phrase("placed", devices=label, room=self.room(described.room))
        return label

    def room(self, room: str) -> str:
        return self.the(label_of(self._inventory.rooms[room]))

    def kinds(self, devices: Group) -> str:
        """The plural of the nearest kind that they all are."""
        first, *others = {self._inventory.kind_of(device).ancestry for device in devices}
        shared = next((kind for kind in first if all(kind in other for other in others)), None)
        if shared is None:
            return self.phrase("things")
        words = self._inventory.kinds[shared].words
        return expand([*words.plural, *plurals(self._language, expand(words.label)[0]), words.label][0])[0]

    def devices(self, devices: Group) -> str:
        """As in "the fan", "the fan and the lamp", "the lights in the hall" or "all the lights"."""
        inventory = self._inventory
        if len(devices) > 3 and inventory.devices.keys() >= set(devices):
            kinds, own = self.kinds(devices), {inventory.devices[device].kind for device in devices}
            alike = {device for kind in own for device in inventory.of_kind[kind]}
            if len(own) == 1 or len({tuple(inventory.kinds[kind].states) for kind in own}) == 1:
                if len(alike) == len(devices):
                    return self.phrase("every", the=self.agreement(kinds).article, kinds=kinds)
                room = inventory.devices[devices[0]].room
                if room and alike & inventory.in_room[room] == set(devices):
                    return self.phrase("placed", devices=self.the(kinds), room=self.room(room))
            if len(devices) > _MOST_LISTED:
                return self.phrase("count", count=len(devices), kinds=kinds)
        return self.join([self.the(self.label(device)) for device in devices])

    def join(self, items: Sequence[str], *, alternatives: bool = False) -> str:
        return self._display.join(items, alternatives=alternatives)

    def value(self, quantity: Quantity, value: Setting, article: str = "") -> str:
        words = quantity.words
        if isinstance(value, bool):
            names = words.names if value else words.opposite or (self.phrase("not", state=words.label),)
            return expand(names[0])[0].replace("{the}", article)
        if isinstance(value, str):
            return expand(quantity.values[value].label)[0]
        # The largest unit that it is a whole number of: "2 minutes", but "90 seconds".
        units = [
            (phrases, size)
            for phrases, size in map(numbered, words.unit)
            if size == 1 or (value and not value % size)
        ]
        phrases, size = max(units, key=lambda unit: unit[1], default=("", 1))
        forms = expand(phrases)
        unit = forms[0] if value == size else forms[:2][-1]
        number = value / size
        digits = self._display.plain(number if number % 1 else int(number), dt.datetime.min)
        return f"{digits} {unit}" if unit[:1].isalpha() else digits + unit

    def state(self, quantity: Quantity, value: Setting, article: str) -> str:
        """What can follow "is": "on", "at 40%" or "with flow 12"."""
        text = self.value(quantity, value, article)
        if quantity.words.shown:
            return self._filled(quantity.words.shown[0], {"value": text, "the": article})
        return (
            self.phrase("detail", state=quantity.words.label, value=text)
            if not isinstance(value, bool | str)
            else text
        )

    def action(self, suggestion: Suggestion) -> str:
        """What it would do: "set the fan to 40%"."""
        task, fields = self._fields(suggestion, None)
        unsaid = {name: "…" for name in task.required if name not in fields}
        if task.words.does and not (unsaid and len(task.roles) == 1):
            return self._filled(task.words.does[0], fields | unsaid)
        if task.name == GET_STATE:
            return self.phrase("does_tell", **fields)
        if len(task.takes) == 1 == len(task.roles):
            action = self.phrase(
                "does_set", devices=fields["devices"], state=self.the(task.roles[task.takes[0]].words.label)
            )
            said = [fields[name] for name in task.takes if name in fields]
            return self.phrase("does_to", action=action, value=said[0]) if said else action
        action = self.phrase("does", task=expand(task.words.label)[0], devices=fields["devices"])
        said = [
            fields[name]
            for name in task.roles
            if name in suggestion.roles and not task.shifts and not task.tells
        ]
        return self.phrase("does_with", action=action, values=self.join(said)) if said else action

    def done(self, suggestion: Suggestion, states: Sequence[State]) -> str:
        """What it did, given the states that its devices are now in."""
        task, fields = self._fields(suggestion, states[0])
        uneven = task.shifts and len({state[task.shifts[0]] for state in states}) > 1
        if task.words.done and not uneven:
            return self._filled(task.words.done[0], fields)
        if not uneven and (
            changed := task.shifts[:1] if task.shifts else task.takes * (len(task.roles) == 1)
        ):
            label = self.the(task.roles[changed[0]].words.label)
            return self.phrase("done_set", state=label, devices=fields["devices"], value=fields[changed[0]])
        return self.phrase("done", action=self.action(suggestion))

    def _fields(self, suggestion: Suggestion, state: State | None) -> tuple[Task, dict[str, str]]:
        """Without `state`, a role that is still missing has no field."""
        device, roles = suggestion.devices[0], suggestion.roles
        kind = self._inventory.kind_of(device)
        task, article = kind.tasks[suggestion.task], self.agreement(self.label(device)).article
        values = {name: role.default for name, role in task.roles.items()} | dict(roles)
        values |= state or after(kind, task, roles, self._inventory.states[device])
        quantities = {**task.roles, **kind.states}
        fields = {
            name: self.value(quantity, value, article)
            for name, quantity in quantities.items()
            if (value := values.get(name)) is not None and (name in roles or name not in task.required)
        }
        if task.roams:
            fields["room"] = (
                self.phrase("in_room", room=self.room(str(roles["room"]))) if "room" in roles else ""
            )
        return task, fields | {"devices": self.devices(suggestion.devices), "the": article}

    def the(self, name: str) -> str:
        return self.phrase("named", the=self.agreement(name).article, name=name)

    def _filled(self, template: str, fields: dict[str, object] | dict[str, str]) -> str:
        """With "de a" made "da", and no space left where a field is empty."""
        text = re.sub(r" +(?=[ .?]|$)", "", template.format_map(fields)).strip()
        for entry in self._language.words["device_contractions"]:
            apart, _, joined = entry.partition(" = ")
            text = text.replace(f" {apart} ", f" {joined} ")
            text = joined + text[len(apart) :] if text.startswith(f"{apart} ") else text
        return text
