"""Whether a line agrees to a side effect. A call's go-ahead and a device's proposal are both judged here.

Only a plain yes agrees: one with no reservation, in a line that changes, rejects, asks for and leaves
unclear nothing else. In doubt the question is put again, which costs a turn and no more.
"""

import enum

from dlgkit.nlu.understanding import Understanding


class Consent(enum.Enum):
    GIVEN = enum.auto()
    DENIED = enum.auto()
    HEDGED = enum.auto()
    """A yes with more beside it. The user is asked for a plain one."""
    UNANSWERED = enum.auto()


def judge(heard: Understanding, *, says_more: bool = False) -> Consent:
    """`says_more` is whether the line also changed or disputed what the question was about."""
    if says_more or heard.named or heard.tasks:
        return Consent.UNANSWERED
    if heard.hedged and heard.question:
        return Consent.UNANSWERED
    if heard.answer:
        if heard.hedged:
            return Consent.HEDGED
        return Consent.DENIED if heard.rejected else Consent.GIVEN
    return Consent.DENIED if heard.answer is False or heard.hedged else Consent.UNANSWERED
