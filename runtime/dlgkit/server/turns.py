"""One stored turn: take the sender's conversation, answer, and save it before the reply leaves."""

import asyncio
import contextlib
import logging
import re
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakValueDictionary

from dlgkit import Bot, Conversation, DlgError, DumpError, Reply
from dlgkit.conversation.chat import Checkpoint
from dlgkit.conversation.logs import LogFile
from dlgkit.database import StoreError
from dlgkit.server.stores import UPKEEP_SECONDS, Hold, Store
from dlgkit_dsl.model.spec import Spec

# What widgets and messengers send by themselves. Rasa's intents may carry JSON.
RESTARTS = re.compile(r"/(restart|session_start|start)(\{.*\})?", re.DOTALL)
OPENS = re.compile(r"/(greet|get_started)(\{.*\})?|\s*", re.DOTALL)
POLL_SECONDS = (0.001, 0.05)
MAX_THREADS = 1000
MAX_WAIT_SECONDS = 60.0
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


class SenderBusy(DlgError):
    def __init__(self) -> None:
        super().__init__("An earlier message from this sender is still being answered. This one was dropped.")


class WouldWait(Exception):
    """The turn has reached a call, and has changed nothing so far."""


class Turns:
    """Safe in many threads."""

    def __init__(self, bot: Bot, store: Store, idle: float, transcript: LogFile | None) -> None:
        self.bot, self.store = bot, store
        self._transcript = transcript
        self._recent = Recent(idle)
        self._may_try = store.is_local and _can_stop_before_hooks(bot.spec)

    def take_at_once(self, sender: str, line: str) -> Reply | None:
        """None, with nothing done, if the turn might wait for a hook, another process or the network."""
        hold = self.store.hold(sender) if self._may_try else None
        if hold is None:
            return None
        try:
            return self._answer(sender, line, hold, _stop if self.bot.spec.hooks else hold.save)
        except WouldWait:
            return None
        finally:
            hold.release()

    def take(self, sender: str, line: str, deadline: float) -> Reply:
        hold = self._wait_for(sender, deadline)
        try:
            return self._answer(sender, line, hold, lambda dump: hold.save(dump, sync=True))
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

    def _answer(self, sender: str, line: str, hold: Hold, before_call: Checkpoint) -> Reply:
        spoken = not (OPENS.fullmatch(line) or RESTARTS.fullmatch(line))
        chat = self._find(sender, line, hold.dump, before_call)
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

    def _find(self, sender: str, line: str, dump: str | None, before_call: Checkpoint) -> Conversation | None:
        """The conversation that the line belongs to; None if it begins one."""
        chat = self._recent.take(sender, dump)
        if dump is None:
            return None
        restarts = RESTARTS.fullmatch(line)
        try:
            chat = chat or self.bot.resume(dump, before_call=before_call)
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


def _stop(dump: str) -> None:
    raise WouldWait


def _can_stop_before_hooks(spec: Spec) -> bool:
    """A live table's hook gives no warning, and a dump cannot bring back a secret or a device's state."""
    live = any(table.function for table in spec.tables.values())
    return spec.hooks is None or not (live or spec.domain or any(slot.secret for slot in spec.slots.values()))


class Dispatcher:
    def __init__(self, turns: Turns) -> None:
        self._turns = turns
        self._threads = ThreadPoolExecutor(MAX_THREADS, "turn")
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def answer(self, sender: str, line: str) -> Reply:
        deadline = time.monotonic() + MAX_WAIT_SECONDS
        queue = self._queues.setdefault(sender, asyncio.Lock())
        try:
            async with asyncio.timeout(MAX_WAIT_SECONDS):
                await queue.acquire()
        except TimeoutError:
            raise SenderBusy from None
        try:
            if reply := self._turns.take_at_once(sender, line):  # a thread costs more than most turns do
                return reply
            return await asyncio.wrap_future(self._threads.submit(self._turns.take, sender, line, deadline))
        finally:
            queue.release()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """On the way out, turns under way finish before the store closes."""
        stopping = threading.Event()
        keeper = threading.Thread(target=self._keep_up, args=(stopping,), daemon=True)
        keeper.start()
        try:
            yield
        finally:
            self._threads.shutdown()
            stopping.set()
            keeper.join()
            self._turns.close()

    def _keep_up(self, stopping: threading.Event) -> None:
        while not stopping.wait(UPKEEP_SECONDS):
            try:
                self._turns.upkeep()
            except DlgError as error:
                logging.getLogger("dlgkit").error("%s", error)
