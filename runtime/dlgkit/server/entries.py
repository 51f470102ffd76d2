"""What a store keeps for one sender: the conversation, and what the server must remember around it.

It is a line of JSON and then the conversation's dump, which is thus never parsed or escaped on its way.
Version 1 was the dump alone.
"""

import json
import random
from typing import Any, Self

from attrs import Factory, asdict, define

from dlgkit import DumpError
from dlgkit.server.messages import Answer

MARK = '["dlgkit entry", '
VERSION = 2
MAX_ANSWERS = 16

_ids = random.Random()  # of its own, since a hook may seed the shared one


def _question_id() -> str:
    return f"{_ids.getrandbits(48):012x}"


@define
class Entry:
    dump: str | None = None
    """None once the conversation is over."""
    question: str = Factory(_question_id)
    """Names the latest reply, for its buttons."""
    asked: float = 0.0
    """When that reply was stored, by the store's clock."""
    handed_over: bool = False
    answers: dict[str, dict[str, Any]] = Factory(dict)
    """The fields of the latest answers, by the id of the message that got each. The oldest is first."""

    @classmethod
    def parse(cls, text: str | None) -> Self:
        if text is None or not text.startswith(MARK):
            return cls(text)
        head, _, dump = text.partition("\n")
        try:
            _, version, *fields = json.loads(head)
            if version != VERSION:
                raise DumpError(f"It was stored in format {version}; this dlgkit reads up to {VERSION}.")
            question, asked, handed_over, answers = fields
            return cls(dump or None, str(question), float(asked), bool(handed_over), dict(answers))
        except (ValueError, TypeError) as error:
            raise DumpError("It is cut short or damaged.") from error

    def text(self) -> str | None:
        """None if there is nothing to keep."""
        if not (self.dump or self.handed_over or self.answers):
            return None
        fields = json.dumps([VERSION, self.question, self.asked, self.handed_over, self.answers])
        return f"{MARK}{fields[1:]}\n{self.dump or ''}"

    def move_on(self) -> None:
        """What was written in answer to the last question does not answer the next."""
        self.question = _question_id()

    def answer_to(self, message_id: str | None) -> Answer | None:
        return Answer(**self.answers[message_id]) if message_id in self.answers else None

    def remember(self, message_id: str, answer: Answer) -> None:
        self.answers[message_id] = asdict(answer, recurse=False)
        if len(self.answers) > MAX_ANSWERS:
            del self.answers[next(iter(self.answers))]
