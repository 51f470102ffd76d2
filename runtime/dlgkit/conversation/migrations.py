"""Saved conversations of earlier formats, brought up to the present one."""

from typing import TYPE_CHECKING, Any

from attrs import evolve

from dlgkit.conversation.task import Search
from dlgkit.engine.codes import PAGE_SIZE
from dlgkit.nlg import acts
from dlgkit.nlu.understanding import Ambiguity

if TYPE_CHECKING:
    from dlgkit.conversation.devices import DeviceState

Saved = dict[str, Any]


def upgrade_from_1(state: Saved) -> Saved:
    """Version 1 held the reply as text. That text stays the reply, and its question becomes an act."""
    for task in state["tasks"]:
        task["run"]["locked"] = task.pop("spent")
        task["searches"] = {table: Search(**search) for table, search in task["searches"].items()}
    state["statements"] = [acts.Prompt.verbatim(state.pop("text"))]
    requests = state.pop("requests")
    state["devices"] = _devices(requests) if requests else None
    state["question"] = _question(state["question"], state)
    return state


def _devices(requests: Saved) -> "DeviceState":
    from dlgkit.conversation.devices import DeviceState

    return DeviceState(**requests)


def _request(common: Saved, devices: "DeviceState | None") -> acts.Question:
    """The deeds lack their kinds, which only their wording needs, and that is in the prompt."""
    from dlgkit.nlg.device_names import Deed
    from dlgkit.nlg.devices import AskRequest, Proposal, WhichDeed

    if devices is None or devices.asked not in ("proposal", "list"):
        return AskRequest(**common)
    deeds = [Deed(option.devices, option.task, option.roles) for option in devices.options]
    if devices.asked == "proposal":
        return Proposal(**common, deed=deeds[0])
    return evolve(WhichDeed.page(deeds, devices.page_start, PAGE_SIZE), **common)


def _question(saved: Saved, state: Saved) -> acts.Question:
    common: Saved = {
        "asking": saved["asking"],
        "reading": saved["reading"],
        "prompt": acts.Prompt.verbatim(saved["text"]),
        "decision": saved["choice"] and acts.PolicyDecision(**saved["choice"]),
        "form": "unsaid",
    }
    match acts.Asks(saved["kind"]):
        case acts.Asks.SLOT if saved["rows"]:
            start = max(search.start for search in state["tasks"][-1]["searches"].values())
            return acts.Offer(**common, options=saved["rows"], start=start, discussed=saved["discussed"])
        case acts.Asks.SLOT:
            return acts.Ask(**common)
        case acts.Asks.READ_BACK:
            return acts.ReadBack(**common)
        case acts.Asks.GO_AHEAD:
            return acts.GoAhead(**common)
        case acts.Asks.CHANGE:
            return acts.AskChange(**common, options=saved["changeable"])
        case acts.Asks.MEANING:
            text, options = saved["ambiguity"]["text"], saved["ambiguity"]["options"]
            return acts.AskMeaning(**common, ambiguity=Ambiguity(text, tuple(map(tuple, options))))
        case acts.Asks.RETRY:
            return acts.AskRetry(**common)
        case acts.Asks.TASK:
            return acts.AskTask(**common)
        case acts.Asks.ANYTHING_ELSE:
            return acts.AskAnythingElse(**common)
        case acts.Asks.WHICH_TASK:
            return acts.WhichTask(**common, options=saved["tasks"], early=saved["early"])
        case acts.Asks.REQUEST:
            return _request(common, state["devices"])
    return acts.NO_QUESTION
