"""Saved conversations of earlier formats, brought up to the present one."""

from typing import Any

from dlgkit.conversation.task import Search
from dlgkit.nlg import acts
from dlgkit.nlu.understanding import Ambiguity

Saved = dict[str, Any]


def upgrade_from_1(state: Saved) -> Saved:
    """Version 1 held the reply as text. That text stays the reply, and its question becomes an act."""
    for task in state["tasks"]:
        task["run"]["locked"] = task.pop("spent")
        task["searches"] = {table: Search(**search) for table, search in task["searches"].items()}
    state["statements"] = [acts.Prompt.verbatim(state.pop("text"))]
    state["question"] = _question(state["question"], state["tasks"])
    return state


def _question(saved: Saved, tasks: list[Saved]) -> acts.Question:
    common: Saved = {
        "asking": saved["asking"],
        "reading": saved["reading"],
        "prompt": acts.Prompt.verbatim(saved["text"]),
        "decision": saved["choice"] and acts.PolicyDecision(**saved["choice"]),
        "form": "unsaid",
    }
    match acts.Asks(saved["kind"]):
        case acts.Asks.SLOT if saved["rows"]:
            start = max(search.start for search in tasks[-1]["searches"].values())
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
    return acts.NO_QUESTION
