"""The latest conversations, kept alive: that saves resuming them, and no dump holds their secrets."""

import threading
import time
from collections import OrderedDict

from dlgkit import Conversation

MAX_RECENT = 2000


class Recent:
    def __init__(self, idle: float) -> None:
        self._idle = idle
        self._chats: OrderedDict[str, tuple[float, str, Conversation]] = OrderedDict()
        self._mutex = threading.Lock()

    def take(self, sender: str, stored: str | None) -> Conversation | None:
        """None too if another worker has answered since."""
        with self._mutex:
            _, dump, chat = self._chats.pop(sender, (0.0, None, None))
        return chat if dump == stored else None

    def keep(self, sender: str, dump: str, chat: Conversation) -> None:
        with self._mutex:
            self._chats[sender] = (time.monotonic() + self._idle, dump, chat)
            if len(self._chats) > MAX_RECENT:
                self._chats.popitem(last=False)

    def expire(self) -> None:
        with self._mutex:
            while self._chats and next(iter(self._chats.values()))[0] < time.monotonic():
                self._chats.popitem(last=False)
