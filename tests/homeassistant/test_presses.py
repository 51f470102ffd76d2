"""Habits come from what people do, and not from what automations do."""

from fake_hass import OWNER, rows


def learned(hass):
    hass.say("repeat")  # All earlier events have been taken in by its end.
    return [(*choice.devices, choice.task) for choice in hass.domain.history(None)]


def test_presses_decide_the_first_guess_and_run_nothing(hass):
    hass.connect()
    for state in ("on", "off") * 8:
        hass.set("light.desk", state)
    assert len(learned(hass)) == 16
    assert hass.calls == []
    assert hass.domain.suggest("turn on the light")[0].devices == ("light.desk",)


def test_only_people_get_credit_and_only_once(hass):
    hass.add("scene.cosy", "unknown", "Cosy")
    hass.connect()
    hass.set("light.desk", "on", hass.context(parent="a trigger"))
    by_the_clock = hass.context()
    hass.fire("call_service", by_the_clock)
    hass.set("light.desk", "off", by_the_clock)
    hass.set("lock.front", "unlocked")
    for state in ("unavailable", "on"):
        hass.set("light.counter", state)
    assert learned(hass) == []

    by_a_scene = hass.context(OWNER)
    hass.set("scene.cosy", "2027-01-01T00:00:00", by_a_scene)
    hass.set("light.desk", "on", by_a_scene)
    hass.set("light.desk", "on", hass.context(OWNER), brightness=51)
    hass.say("turn off the counter light")
    assert learned(hass) == [
        ("scene.cosy", "activate_scene"),
        ("light.desk", "set_brightness"),
        ("light.counter", "turn_off"),
    ]


def test_the_history_is_learned_without_what_happened_beside_an_automation(hass):
    hass.add("automation.dusk", "on", "Dusk", exposed=False)
    hass.history = {
        "automation.dusk": rows((9000, "on"), (500.2, "on"), (499.9, "on")),
        "light.counter": rows((9000, "off"), (500, "on"), (400, "unavailable"), (300, "off")),
        "light.desk": rows((9000, "off"), (800, "on"), (700, "off"), (600, "on")),
    }
    hass.connect()
    assert learned(hass) == [("light.desk", f"turn_{way}") for way in ("on", "off", "on")]
    assert hass.domain.state("light.desk")["on"] is False


def test_habits_follow_a_new_entity_id(hass):
    hass.connect()
    hass.say("desk light on")
    hass.entries["light.table"] = hass.entries.pop("light.desk")
    hass.exposed ^= {"light.desk", "light.table"}
    hass.fire("entity_registry_updated", entity_id="light.table", old_entity_id="light.desk")
    hass.set("light.table", "on", **hass.states.pop("light.desk")["attributes"])
    assert learned(hass) == [("light.table", "turn_on")]
    assert set(hass.domain.devices) == {"light.table", "light.counter", "lock.front"}
