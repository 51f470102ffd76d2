"""One stored turn: take the sender's conversation, answer, and save it before the reply leaves.

A turn runs on the event loop, and leaves it only to wait. An async hook is awaited, and a plain hook or a
store that blocks gets a thread. Throughout:

- A sender has one turn at a time. A lock lines up their messages in this process, and the store's hold
  shuts out other processes.
- The conversation is on disk before a side effect begins, so whoever finds it after a crash knows that the
  call may have happened.
- A conversation is kept alive only while the store holds its very dump. One whose turn raised is dropped.
"""

import asyncio
import contextlib
import logging
import re
import threading
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from dlgkit import Bot, Conversation, DlgError, DumpError, Reply
from dlgkit.conversation.chat import Checkpoint
from dlgkit.conversation.logs import LogFile
from dlgkit.database import StoreError
from dlgkit.hooks import Steps, run_async
from dlgkit.server.stores import UPKEEP_SECONDS, Hold, Store

T = TypeVar("T")

# What widgets and messengers send by themselves. Rasa's intents may carry JSON.
RESTARTS = re.compile(r"/(restart|session_start|start)(\{.*\})?", re.DOTALL)
OPENS = re.compile(r"/(greet|get_started)(\{.*\})?|\s*", re.DOTALL)

MAX_RECENT = 2000
MAX_THREADS = 1000
MAX_WAIT_SECONDS = 60.0
FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS = 0.001, 0.05


class SenderBusy(DlgError):
    def __init__(self) -> None:
        super().__init__("An earlier message from this sender is still being answered. This one was dropped.")


class Turns:
    """Answers the messages of one process, on one event loop, while it is `running`."""

    def __init__(self, bot: Bot, store: Store, idle: float, log: LogFile | None) -> None:
        self.bot, self.store = bot, store
        self._log = log
        self._recent = RecentConversations(idle)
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
            return await self._take_turn(sender, line, await self._wait_for_hold(sender, deadline))
        finally:
            queue.release()

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On the way out, hooks under way finish before the store closes."""
        loop = asyncio.get_running_loop()
        # With the usual handful of threads, a few slow hooks would hold up every sender.
        loop.set_default_executor(ThreadPoolExecutor(MAX_THREADS, "hook"))
        stopping = threading.Event()
        keeper = threading.Thread(target=self._keep_up, args=(loop, stopping), daemon=True)
        keeper.start()
        try:
            yield
        finally:
            await loop.shutdown_default_executor()
            stopping.set()
            keeper.join()
            self.close()

    def close(self) -> None:
        self.store.close()
        if self._log:
            self._log.close()

    async def _wait_for_hold(self, sender: str, deadline: float) -> Hold:
        pause = FIRST_POLL_SECONDS
        while (hold := await self._in_store(partial(self.store.hold, sender))) is None:
            if time.monotonic() >= deadline:
                raise SenderBusy
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_POLL_SECONDS)
        return hold

    async def _take_turn(self, sender: str, line: str, hold: Hold) -> Reply:
        try:
            chat, is_turn = await run_async(self._respond(sender, line, hold))
            dump = chat.dump() if chat.status == "open" else None
        except BaseException:
            await self._in_store(hold.release)
            raise
        await self._in_store(partial(hold.finish, dump))
        if dump is not None and not chat.notice:  # once told, a notice must not swallow the next line
            self._recent.keep(sender, dump, chat)
        if is_turn and self._log:
            self._log.write(chat.record)
        return chat.reply

    def _respond(self, sender: str, line: str, hold: Hold) -> Steps[tuple[Conversation, bool]]:
        """The conversation after the line, and whether it took a turn or only says its last reply again."""
        before_call = partial(hold.save, sync=True)
        spoken = not (OPENS.fullmatch(line) or RESTARTS.fullmatch(line))
        chat = yield from self._find(sender, line, hold.dump, before_call)
        if chat is None:
            chat = yield from self.bot.starting(
                sender, first=line if spoken else None, before_call=before_call
            )
            return chat, True
        if chat.notice:  # the line was written before the user heard this, so it is set aside
            return chat, chat.restarted
        if spoken:
            yield from chat.sending(line, before_call)
        return chat, spoken

    def _find(
        self, sender: str, line: str, dump: str | None, before_call: Checkpoint
    ) -> Steps[Conversation | None]:
        """The conversation that the line belongs to; None if it begins one."""
        chat = self._recent.take(sender, dump)
        if dump is None:
            return None
        restarts = RESTARTS.fullmatch(line)
        if chat is None:
            try:
                chat = yield from self.bot.resuming(dump, before_call=before_call)
            except DumpError as error:
                if restarts:
                    return None
                raise StoreError(
                    f"Cannot resume {sender!r} from the store {self.store.name}. {error}"
                ) from error
        return None if restarts and not chat.notice else chat

    async def _in_store(self, call: Callable[[], T]) -> T:
        """A thread costs more than a local store's answer does."""
        return call() if self.store.is_local else await asyncio.to_thread(call)

    def _keep_up(self, loop: asyncio.AbstractEventLoop, stopping: threading.Event) -> None:
        """In a thread of its own, so that leases are renewed however busy the loop is."""
        while not stopping.wait(UPKEEP_SECONDS):
            loop.call_soon_threadsafe(self._recent.expire)
            try:
                self.store.upkeep()
            except DlgError as error:
                logging.getLogger("dlgkit").error("%s", error)


class RecentConversations:
    """The latest conversations, kept alive: that saves resuming them, and no dump holds their secrets."""

    def __init__(self, idle: float) -> None:
        self._idle = idle
        self._chats: OrderedDict[str, tuple[float, str, Conversation]] = OrderedDict()
        """For each sender, when it expires, its dump and itself. The oldest is first."""

    def take(self, sender: str, stored: str | None) -> Conversation | None:
        """None too if another worker has answered since."""
        _, dump, chat = self._chats.pop(sender, (0.0, None, None))
        return chat if dump == stored else None

    def keep(self, sender: str, dump: str, chat: Conversation) -> None:
        self._chats[sender] = (time.monotonic() + self._idle, dump, chat)
        if len(self._chats) > MAX_RECENT:
            self._chats.popitem(last=False)

    def expire(self) -> None:
        while self._chats:
            expires, _, _ = next(iter(self._chats.values()))
            if expires > time.monotonic():
                break
            self._chats.popitem(last=False)
