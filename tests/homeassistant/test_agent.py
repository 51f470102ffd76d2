"""Conversations, and following the home as it changes."""

import socket
from ipaddress import ip_address

import pytest
from wyoming.event import Event
from wyoming.info import Describe, Info

from commandline import write_spec
from dlgkit.homeassistant import home
from fake_hass import Refusal, area


def test_it_describes_itself_as_an_agent_that_controls_the_home(hass):
    hass.connect()
    (program,) = Info.from_event(hass.exchange(Describe().event())).handle
    assert (program.name, program.supports_home_control, program.models[0].languages) == (
        "dlgkit",
        True,
        ["en"],
    )


def test_a_question_keeps_the_microphone_and_belongs_to_its_conversation(hass):
    hass.connect()
    assert "\n" not in hass.say("turn on the light")
    assert hass.listens
    hass.say("the second", conversation="another")
    assert hass.calls == []
    hass.say("the study one")
    assert not hass.listens
    assert hass.calls == [("light.desk", "turn_on", {})]


def test_a_satellite_is_in_its_own_area_or_its_devices(hass):
    hass.devices = [{"id": "hub", "area_id": "study"}, {"id": "ear", "parent_device_id": "hub"}]
    hass.add("assist_satellite.ear", "idle", "Ear", "kitchen", exposed=False)
    hass.connect()
    hass.say("turn on the light", device_id="ear")
    hass.say("turn on the light", device_id="ear", satellite_id="assist_satellite.ear")
    assert [entity for entity, *_ in hass.calls] == ["light.desk", "light.counter"]


def test_floors_areas_names_and_states_are_followed(hass):
    hass.devices = [{"id": "ear", "area_id": "kitchen"}]
    hass.connect()
    hass.say("is the light on?", device_id="ear")
    hass.floors = [{"floor_id": "top", "name": "Top Floor", "aliases": []}]
    hass.areas = [area("Study", "top", ["den"])]
    hass.fire("area_registry_updated")
    hass.set("light.counter", "on", friendly_name="Worktop Light")
    hass.add("switch.new", "off", "Kettle")
    assert hass.say("is the worktop light on?").startswith("Yes")
    for line in ("lights on on the top floor", "den light off", "angle poise on", "kettle on"):
        hass.say(line)
    assert [entity for entity, *_ in hass.calls] == [*["light.desk"] * 3, "switch.new"]


def test_two_floors_are_upstairs_and_downstairs(hass):
    hass.floors = [{"floor_id": name, "name": name, "aliases": [], "level": int(name)} for name in "21"]
    hass.areas = [area("Study", "2"), area("Kitchen", "1")]
    hass.connect()
    hass.say("lights on upstairs")
    hass.say("lights off downstairs")
    assert hass.calls == [("light.desk", "turn_on", {}), ("light.counter", "turn_off", {})]


def test_a_garage_door_is_the_garage(hass):
    hass.areas.append(area("Garage"))
    hass.add("cover.up", "closed", "Acme Garage Door Opener", "garage", supported_features=3)
    hass.add("valve.mains", "open", "Mains", "garage", supported_features=3)
    hass.add("light.strip", "off", "Strip", "garage")
    hass.connect()
    for line in ("open the garage", "close the garage", "turn on the garage light", "turn off the garage"):
        hass.say(line, conversation=line)
    assert [service for _, service, _ in hass.calls] == ["open_cover", "close_cover", "turn_on", "turn_off"]


def test_a_device_that_did_not_obey_is_not_believed_to_have(hass):
    hass.connect()
    hass.say("unlock the front door")
    assert hass.say("is the front door locked?").startswith("Yes")


def test_what_is_not_exposed_is_neither_told_nor_touched(hass):
    hass.connect()
    hass.say("unlock")
    hass.exposed -= {"lock.front", "light.desk"}  # with no event
    hass.say("yes")
    assert "off" not in hass.say("is the desk light on?")
    assert hass.calls == []


def test_exposure_is_checked_again_within_a_slow_turn(hass, monkeypatch):
    monkeypatch.setattr(home, "FRESH_SECONDS", 0)
    hass.connect()
    hass.on_call = lambda: hass.exposed.discard("light.desk")
    assert "Counter Light" in hass.say("turn on all the lights")
    assert hass.calls == [("light.counter", "turn_on", {})]


@pytest.mark.parametrize(
    ("code", "said"), [("not_found", "didn't work"), ("home_assistant_error", "can't tell")]
)
def test_a_failed_call_is_owned_up_to(hass, code, said):
    def refuse():
        raise Refusal(code)

    hass.on_call = refuse
    hass.connect()
    assert said in hass.say("desk light on")


def test_what_is_not_ours_is_handed_back_but_never_what_was_refused(hass):
    hass.answers = {"set a timer for ten minutes": "Timer set."}
    hass.connect()
    assert hass.say("set a timer for ten minutes") == "Timer set."
    assert "didn't understand" in hass.say("wibble")
    for line in ("don't turn on the desk light", "unlock the front door at noon", "desk light to 300%"):
        hass.say(line, conversation=line)
    assert hass.handed == ["set a timer for ten minutes", "wibble"]
    assert hass.calls == []


def sentence(intent, source="builtin"):
    return {"match": True, "source": source, "intent": {"name": intent}, "slots": {}, "targets": {}}


def test_a_line_about_devices_is_handed_back_only_as_a_whole_sentence(hass):
    hass.sentences = {
        "desk light off in ten minutes": sentence("HassStartTimer"),
        "make the study cosy": {"match": True, "source": "trigger"},
        "turn on the attic light": sentence("HassTurnOn") | {"match": False},
    }
    hass.connect()
    for line in (*hass.sentences, "desk light on at sunset", "should I turn on the desk light?"):
        hass.say(line, conversation=line)
    assert hass.handed == ["desk light off in ten minutes", "make the study cosy"]
    assert hass.calls == []


def test_a_lock_may_be_spoken_of_in_a_list_but_not_in_a_timer(hass):
    hass.sentences = {
        "add unlock the front door to my list": sentence("HassListAddItem"),
        "unlock the front door in ten minutes": sentence("HassStartTimer"),
        "unlock the front door for the guest list": sentence("GuestList", "custom"),
    }
    hass.connect()
    for line in hass.sentences:
        hass.say(line, conversation=line)
    assert hass.handed == ["add unlock the front door to my list"]


def test_a_yes_after_the_other_agent_spoke_agrees_to_nothing(hass):
    hass.add("switch.kettle", "off", "Kettle")
    hass.answers = {"what time is it": "Noon."}
    hass.connect()
    hass.say("turn on the light")
    assert hass.say("what time is it") == "Noon."
    hass.say("the first")
    assert hass.calls == []


def test_a_guess_gives_way_to_a_whole_sentence_unless_it_needs_care(hass):
    lines = {"turn on the desk light zorp": "light.desk", "unlock the front door zorp": "lock.front"}
    for line, target in lines.items():
        match = {"match": True, "source": "builtin", "intent": {"name": "HassTurnOn"}, "slots": {"name": "x"}}
        hass.sentences[line], hass.answers[line] = {**match, "targets": {target: {}}}, "Done."
    hass.connect()
    assert [hass.say(line, conversation=line) for line in lines] == [
        "Done.",
        "Shall I unlock the Front Door?",
    ]


def test_it_comes_back_after_a_restart_and_sees_what_changed(hass, monkeypatch):
    monkeypatch.setattr(home, "RETRY_SECONDS", 0.01)
    hass.connect()
    hass.stop()
    hass.set("light.desk", "on")
    del hass.states["light.counter"]
    hass.start()
    assert hass.say("is the light on?") == "Yes, the Desk Light is on."


def test_a_spec_adds_words_kinds_and_tasks(hass, tmp_path):
    source = """
        use appliances
        room study ("cave")
        kind boiler ("urn"): switch
        device kettle: boiler
        subtask control
          on "control the house"
          suggest
        subtask bins
          on "which day is bin day"
          say "Tuesday."
    """
    hass.add("switch.kettle", "off", "Kettle")
    hass.connect(write_spec(tmp_path, source))
    assert hass.say("which day is bin day?").startswith("Tuesday.")
    hass.say("turn on the urn", conversation="two")
    hass.say("cave light on", conversation="three")
    assert [entity for entity, *_ in hass.calls] == ["switch.kettle", "light.desk"]


def test_only_the_allowed_address_may_connect(hass, caplog):
    hass.connect(allowed=[ip_address("127.0.0.2")])
    assert hass.exchange(Describe().event()) is None
    assert "--allow 127.0.0.1" in caplog.text


def test_what_is_not_wyoming_is_dropped(hass):
    hass.connect()
    for junk in (b"GET / HTTP/1.1\r\n\r\n", b"[]\n", b"{}\n", b'{"type": "transcript", "data": 3}\n'):
        with socket.create_connection(("127.0.0.1", hass.agent_port)) as connection:
            connection.sendall(junk)
            assert connection.recv(1) == b""
    assert hass.exchange(Event("transcript", {"text": 3})).type == "not-handled"
    hass.say("unlock the front door " * 1000)
    assert hass.calls == hass.handed == []
