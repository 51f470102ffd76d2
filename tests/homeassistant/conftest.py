import contextlib

import pytest

from fake_hass import FakeHass


@pytest.fixture
def hass(caplog):
    """A home with two lamps and a lock. No test may leave an error in the bridge's own log."""
    with contextlib.closing(FakeHass()) as hass:
        dims = {"supported_color_modes": ["brightness"], "brightness": 255}
        hass.add("light.counter", "off", "Counter Light", "kitchen", **dims)
        hass.add("light.desk", "off", "Desk Light", "study", ["angle poise"], **dims)
        hass.add("lock.front", "locked", "Front Door")
        yield hass
    assert not [record for record in caplog.get_records("call") if "passed over" in record.getMessage()]
