"""The lines under the prompt: where the conversation is, and what it holds."""

from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.utils import get_cwidth

from dlgkit.conversation.views import SlotView, View
from dlgkit.inert_text import inert

COLOURS = {
    "bottom-toolbar": "noreverse",
    "place": "reverse",
    "empty": "ansibrightblack",
    "low": "ansired",
    "medium": "ansiyellow",
    "high": "ansicyan",
    "confirmed": "ansigreen",
}
MAX_LINES = 3
MAX_VALUE = 30
MORE = "  … /state"


def toolbar(view: View, width: int) -> StyleAndTextTuples:
    path = " › ".join(dict.fromkeys(name for name in (view.task, view.subtask) if name))
    place = f" {' · '.join(filter(None, (path, view.style))) or 'no task'} "
    fragments: StyleAndTextTuples = [("class:place", place)]
    lines, used = 1, get_cwidth(place)
    for slot in view.slots:
        cell = f"  {_describe(slot)}"
        if used + get_cwidth(cell) > width - (len(MORE) if lines == MAX_LINES else 0):
            if lines == MAX_LINES:
                return [*fragments, ("class:empty", MORE)]
            fragments.append(("", "\n"))
            lines, used = lines + 1, 0
        fragments.append((f"class:{slot.status}", cell))
        used += get_cwidth(cell)
    return fragments


def _describe(slot: SlotView) -> str:
    if slot.status == "empty":
        return f"{slot.name}: -"
    value = inert(" ".join(slot.text.split()))
    shown = value if len(value) <= MAX_VALUE else f"{value[: MAX_VALUE - 1]}…"
    return f"{slot.name}: {shown} {'✓' if slot.status == 'confirmed' else f'({slot.status})'}"
