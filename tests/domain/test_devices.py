import asyncio
import threading

import pytest

from dlgkit.domain import DeviceError, DomainError
from homes import GREENHOUSE, home


def do(domain, line):
    domain.choose(domain.suggest(line)[0], "ana")


def test_changes_are_relative_or_absolute_and_stay_in_range(tmp_path):
    flat, levels = home(tmp_path), []
    for change in ("to 50", "down by 20", "double", "down by half", "down by 90", "up"):
        do(flat, f"night light {change}")
        levels.append(flat.state("night_light")["brightness"])
    assert levels == [50, 30, 60, 30, 1, 21]


def test_an_authors_kind_needs_no_python(tmp_path):
    greenhouse = home(tmp_path, GREENHOUSE)
    for line in (
        "fire up the pump in the north bay",
        "set the mister to 12 litres",
        "increase the mister flow",
    ):
        do(greenhouse, line)
    assert greenhouse.state("mister") == {"running": True, "flow": 17}
    assert greenhouse.suggest("dose 5 ml of potassium")[0][:3] == (
        ("tank",),
        "dose",
        {"amount": 5, "feed": "potash"},
    )
    assert greenhouse.suggest("are the pumps stopped")[0].roles == {"running": False}


def test_a_hook_gets_what_it_names_and_may_report_the_real_state(tmp_path):
    calls = []

    def set_speed(device, speed, user):
        calls.append((device, speed, user))
        return {"speed": 33}

    flat = home(tmp_path, set_speed=set_speed, run_task=lambda task, value: calls.append((task, value)))
    do(flat, "fan to 40%")
    do(flat, "fan up by 10")
    assert calls == [("fan", 40, "ana"), ("increase_speed", 43)]


def test_a_failure_is_raised_and_not_learned(tmp_path):
    def turn_on(device):
        if device == "study_lamp":
            raise TimeoutError("no answer")

    flat = home(tmp_path, turn_on=turn_on)
    with pytest.raises(DeviceError, match="study_lamp: no answer"):
        do(flat, "lights on upstairs")
    assert (flat.state("study_lamp")["on"], flat.state("night_light")["on"]) == (False, True)
    assert [choice.devices for choice in flat.history("ana")] == [("night_light",)]


def test_with_real_devices_a_task_without_a_hook_does_not_seem_done(tmp_path):
    flat = home(tmp_path, turn_on=lambda device: None)
    with pytest.raises(DeviceError, match="no hook called unlock"):
        do(flat, "unlock the back door")
    assert flat.state("back_door")["locked"] is True


def test_a_slow_hook_holds_up_nobody_and_undoes_nothing(tmp_path):
    entered, released = threading.Event(), threading.Event()
    flat = home(tmp_path, turn_on=lambda: entered.set() or released.wait(30), run_task=lambda: None)
    slow = threading.Thread(target=do, args=(flat, "night light on"))
    slow.start()
    assert entered.wait(30)
    do(flat, "dim the night light")
    released.set()
    slow.join()
    assert flat.state("night_light").items() >= {"on": True, "brightness": 80}.items()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda flat: flat.attach("kettle", "swich"), "Did you mean `switch`"),
        (lambda flat: flat.attach("kettle", "switch", "attic"), "no room called `attic`"),
        (lambda flat: flat.detach("kettle"), "no device called `kettle`"),
        (lambda flat: flat.suggest("fan on", here="attic"), "no room called `attic`"),
        (lambda flat: flat.choose(flat.rank("set_speed")[0]), "needs its speed"),
        (lambda flat: flat.choose(flat.rank("set_speed")[0], speed=0), "cannot take 0"),
        (lambda flat: flat.report("fan", speed="fast"), "cannot be 'fast'"),
        (lambda flat: flat.rename("fan", "back_door"), "already a device"),
    ],
)
def test_a_callers_mistake_is_named(tmp_path, mistake, message):
    with pytest.raises(DomainError, match=message):
        mistake(home(tmp_path))


def test_a_hook_that_cannot_be_called_is_refused_at_once(tmp_path):
    with pytest.raises(DomainError, match="takes entity"):
        home(tmp_path, turn_on=lambda entity: None)


@pytest.mark.parametrize("wrap", [lambda hook: hook, lambda hook: lambda device: hook(device)])
def test_an_async_hook_is_awaited_even_behind_a_decorator(tmp_path, wrap):
    async def turn_on(device):
        await asyncio.sleep(0)
        return {"brightness": 7}

    flat = home(tmp_path, turn_on=wrap(turn_on))
    do(flat, "night light on")
    assert flat.state("night_light").items() >= {"on": True, "brightness": 7}.items()
