"""Homes for tests. Most tests need only the DKM, which loads without a policy."""

import datetime as dt
import textwrap

from dlgkit.domain import Domain
from dlgkit_dsl import load_spec
from dlgkit_dsl.files import EXAMPLES

NOW = dt.datetime(2027, 3, 10, 9, 0)
SUGGEST = "\nsubtask control\n  suggest\n"

FLAT = """
    use appliances
    room upstairs
    room hall
    room study in upstairs
    room nursery in upstairs
    device hall_lamp ("lamp"): light in hall
    device study_lamp ("lamp"): light in study
    device night_light: light in nursery
    device fan: fan in study
    device back_door: lock
    device side_gate: lock
"""

GREENHOUSE = """
    kind pump
      state running: yesno
        opposite "stopped"
      state flow: number 0..40
        starts 10
        unit "litre|litres"
      task start ("fire up")
        set running to yes
      task stop
        set running to no
      task set_flow
        set flow
      task open_up
        raise flow by 5
    kind doser ("feeder"): pump
      state feed: nitrogen | potash ("potassium")
      task dose
        needs care
        set feed
        role amount: number 1..50
          unit "ml"
          ask "How many millilitres?"
    room north_bay
    room south_bay
    device mister: pump in north_bay
    device dripper: pump in south_bay
    device tank: doser in south_bay
"""


def write_home(folder, source):
    path = folder / "home.dlg"
    path.write_text("dialogue home\n" + textwrap.dedent(source) + SUGGEST, encoding="utf-8")
    return path


def home(folder, source=FLAT, store=None, **hooks):
    return Domain(load_spec(write_home(folder, source)), hooks, store)


def example(name):
    return Domain(load_spec(EXAMPLES / f"{name}.dlg"), {})


def use(domain, device, times=1, user=None):
    """Switch a device on and off again, by name."""
    for _ in range(times):
        for task in ("turn_on", "turn_off"):
            domain.choose(domain.rank(task, device=device)[0], user, NOW)
