"""One stored turn: take the sender's conversation, answer, and save it before the reply leaves."""

import functools
import re
import threading
import time
from collections import OrderedDict

from dlgkit import Bot, Conversation, DlgError, DumpError, Reply
from dlgkit.cli.server.stores import Hold, Store
from dlgkit.cli.transcript import Transcript
from dlgkit.database import StoreError

# What widgets and messengers send by themselves. Rasa's intents may carry JSON.
RESTARTS = re.compile(r"/(restart|session_start|start)(\{.*\})?", re.DOTALL)
OPENS = re.compile(r"/(greet|get_started)(\{.*\})?|\s*", re.DOTALL)
POLL_SECONDS = (0.001, 0.05)
MAX_RECENT = 2000


class SenderBusy(DlgError):
    def __init__(self) -> None:
        super().__init__("An earlier message from this sender is still being answered. This one was dropped.")


class Recent:
    """The latest conversations, kept alive: that saves resuming them, and no dump holds their secrets."""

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


class Turns:
    """Blocks while a hook runs, and is safe in many threads."""

    def __init__(self, bot: Bot, store: Store, idle: float, transcript: Transcript | None) -> None:
        self.bot, self.store = bot, store
        self._transcript = transcript
        self._recent = Recent(idle)

    def take(self, sender: str, line: str, deadline: float) -> Reply:
        hold = self._wait_for(sender, deadline)
        try:
            return self._answer(sender, line, hold)
        finally:
            hold.release()

    def upkeep(self) -> None:
        self._recent.expire()
        self.store.upkeep()

    def close(self) -> None:
        self.store.close()
        if self._transcript:
            self._transcript.close()

    def _wait_for(self, sender: str, deadline: float) -> Hold:
        pause, longest = POLL_SECONDS
        while (hold := self.store.hold(sender)) is None:
            if time.monotonic() >= deadline:
                raise SenderBusy
            time.sleep(pause)
            pause = min(2 * pause, longest)
        return hold

    def _answer(self, sender: str, line: str, hold: Hold) -> Reply:
        before_call = functools.partial(hold.save, sync=True)
        spoken = not (OPENS.fullmatch(line) or RESTARTS.fullmatch(line))
        chat = self._find(sender, line, hold.dump)
        is_turn = True
        if chat is None:
            chat = self.bot.start(user=sender, first=line if spoken else None, before_call=before_call)
        elif spoken and not chat.notice:
            chat.send(line, before_call=before_call)
        else:
            is_turn = bool(chat.notice) and chat.restarted
        self._save(sender, chat, hold)
        if is_turn and self._transcript:
            self._transcript.write(chat.record)
        return chat.reply

    def _find(self, sender: str, line: str, dump: str | None) -> Conversation | None:
        """The conversation that the line belongs to; None if it begins one."""
        chat = self._recent.take(sender, dump)
        if dump is None:
            return None
        restarts = RESTARTS.fullmatch(line)
        try:
            chat = chat or self.bot.resume(dump)
        except DumpError as error:
            if restarts:
                return None
            raise StoreError(f"Cannot resume {sender!r} from the store {self.store.name}. {error}") from error
        return None if restarts and not chat.notice else chat

    def _save(self, sender: str, chat: Conversation, hold: Hold) -> None:
        dump = chat.dump() if chat.status == "open" else None
        hold.save(dump)
        if dump is not None and not chat.notice:  # once told, a notice must not swallow the next line
            self._recent.keep(sender, dump, chat)
