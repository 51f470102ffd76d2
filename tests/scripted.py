"""A cheap way to script a conversation, whenever its policy chooses to read values back."""

import datetime as dt
import re
import textwrap

import dlgkit

NOW = dt.datetime(2027, 3, 10, 9, 0)  # a Wednesday
THURSDAY, FRIDAY, SATURDAY = (dt.date(2027, 3, day) for day in (11, 12, 13))

FERRY = """
    type port: Oban | Mull | Skye | Lewis | "Port Lewis" | "Cancel Bay" | Ullapool
    slot origin: port
      cue "from"
    slot destination: port
      cue "to"
    slot day: date
    slot tickets: number 1..6
      cue "_ tickets"
    check origin is not destination else "That is where you start."
    subtask crossing
      collect origin, destination, day, tickets
      call book
      say "Have a good crossing."
"""
CROSSING = "from Oban to Mull tomorrow, 2 tickets"


def load(folder, source, **hooks):
    path = folder / "bot.dlg"
    path.write_text("dialogue bot\n" + textwrap.dedent(source), encoding="utf-8")
    return dlgkit.load(path, hooks=hooks)


def without_ids(text):
    """A random id or key may have a PIN's digits in it by chance."""
    return re.sub(r"\b[0-9a-f]{16,}\b", "", text)


class Caller:
    """With `saving`, the conversation is dumped and resumed before every line, as a server does."""

    def __init__(self, bot, *, saving=False, user=None):
        self.bot = bot
        self.saving = saving
        self.chat = bot.start(user=user, now=NOW)
        self.replies = [self.chat.reply.text]

    @property
    def last(self):
        return self.replies[-1]

    @property
    def values(self):
        return self.chat.values

    @property
    def kind(self):
        return self.chat.reply.kind

    def say(self, *lines):
        for line in lines:
            if self.saving:
                self.chat = self.bot.resume(self.chat.dump(), now=NOW)
            self.replies.append(self.chat.send(line).text)
        return self

    def settle(self):
        """Agree to the policy's read-backs, but never to a go-ahead."""
        while self.kind == "read_back":
            assert len(self.replies) < 50, self.replies
            self.say(self.chat.reply.choices[0])
        return self

    def is_asked(self, slot):
        return self.settle().chat.reply.asking == (slot,)

    def answer(self, slot, line):
        assert self.is_asked(slot), self.replies
        return self.say(line)

    def at_go_ahead(self):
        assert self.settle().kind == "go_ahead", self.replies
        return self

    def go_ahead(self):
        return self.at_go_ahead().say(self.chat.reply.choices[0])
