"""One person's sitting with a bot: the conversation, and the ways to step outside it."""

from collections import deque
from collections.abc import Callable

from dlgkit import Bot, Conversation, DlgError
from dlgkit.conversation.log_file import LogFile

MAX_UNDO = 100


class Session:
    def __init__(self, load: Callable[[], Bot], user: str | None, transcript: LogFile | None) -> None:
        self._load, self._transcript = load, transcript
        self._earlier: deque[str] = deque(maxlen=MAX_UNDO)
        self._acted = False
        self.leaving = False
        self.bot = load()
        self._begin(self.bot.start(user=user))

    @property
    def user(self) -> str | None:
        return self.chat.user

    @user.setter
    def user(self, name: str | None) -> None:
        self.chat.user = name

    def say(self, line: str) -> None:
        before, calls = self.chat.dump(), self.chat.calls
        self.chat.send(line)
        self._record()
        if self.chat.calls == calls:
            self._earlier.append(before)
        else:
            self._earlier.clear()
            self._acted = True

    def undo(self) -> None:
        if not self._earlier:
            raise DlgError(
                "The bot has acted on that, so it cannot be undone." if self._acted else "Nothing to undo."
            )
        self._resume(self.bot, self._earlier.pop())

    def restart(self) -> None:
        self._begin(self.bot.start(user=self.user))

    def reload(self) -> None:
        """A spec that fails to load leaves everything as it was."""
        self._resume(self._load(), self.chat.dump())
        self._earlier.clear()
        self._acted = False
        if self.chat.restarted:
            self._record()

    def _begin(self, chat: Conversation) -> None:
        self.chat = chat
        self._earlier.clear()
        self._acted = False
        self._record()

    def _resume(self, bot: Bot, dump: str) -> None:
        chat = bot.resume(dump)
        chat.user = self.user
        self.bot, self.chat = bot, chat

    def _record(self) -> None:
        if self._transcript:
            self._transcript.write(self.chat.record)
