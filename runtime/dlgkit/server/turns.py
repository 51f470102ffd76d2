"""One stored turn: take the sender's entry, answer, and save it before the reply leaves.

A turn runs on the event loop, and leaves it to wait, or if it may be slow. Throughout:

- A sender has one turn at a time. A lock lines up their messages in this process, and the store's hold
  shuts out other processes.
- The conversation is on disk before a side effect begins, so whoever finds it after a crash knows that the
  call may have happened.
- An answer is stored in the same write as its turn, so a message that is sent again is taken once.
- A conversation is kept alive only while the store holds its very dump. One whose turn raised is dropped.
"""

import asyncio
import contextlib
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from dlgkit import Bot, Conversation, DlgError, DumpError
from dlgkit.conversation.logs import LogFile
from dlgkit.database import StoreError
from dlgkit.server import payloads
from dlgkit.server.entries import Entry
from dlgkit.server.messages import Answer, Message
from dlgkit.server.metrics import Metrics
from dlgkit.server.responding import Response, respond
from dlgkit.server.running import Runner
from dlgkit.server.stores import UPKEEP_SECONDS, Hold, Store, StoreAway

T = TypeVar("T")

MAX_RECENT = 2000
HOOK_THREADS, STORE_THREADS = 1000, 32
LONG_LINE = 200
MAX_WAIT_SECONDS = 60.0
STORE_SECONDS, PROBE_SECONDS = 15.0, 1.0
FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS = 0.001, 0.05

SILENCE = Answer(status="silent")


class SenderBusy(DlgError):
    def __init__(self) -> None:
        super().__init__("An earlier message from this sender is still being answered. This one was dropped.")


class Turns:
    """Answers the messages of one process, on one event loop, while it is `running`."""

    def __init__(
        self,
        bot: Bot,
        store: Store,
        log: LogFile | None,
        metrics: Metrics,
        *,
        idle: float,
        hook_timeout: float,
    ) -> None:
        self.bot, self.store, self.metrics = bot, store, metrics
        self._log = log
        self._runner = Runner(hook_timeout, metrics)
        self._recent = RecentConversations(idle)
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._store_threads = ThreadPoolExecutor(STORE_THREADS, "store")  # which no stuck hook can use up
        self._probe: asyncio.Task[bool] | None = None

    async def answer(self, message: Message) -> Answer:
        queue = self._queues.setdefault(message.sender, asyncio.Lock())
        queued = queue.locked()
        try:
            async with asyncio.timeout(MAX_WAIT_SECONDS) if queued else contextlib.nullcontext():
                await queue.acquire()
        except TimeoutError:
            raise SenderBusy from None
        try:
            hold, waited = await self._wait_for_hold(message)
            try:
                return await self._answer_held(message, hold, queued or waited)
            except BaseException:
                await self._in_store(hold.release)
                raise
        finally:
            queue.release()
            self.metrics.answered_in(time.monotonic() - message.arrived)

    async def can_store(self) -> bool:
        """Whether a write goes through now. Those who ask at the same time share one."""
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(self._try_a_write())
        return await asyncio.shield(self._probe)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        # With the usual handful of threads, a few slow hooks would hold up every sender.
        loop.set_default_executor(ThreadPoolExecutor(HOOK_THREADS, "hook"))
        stopping = threading.Event()
        keeper = threading.Thread(target=self._keep_up, args=(loop, stopping), daemon=True)
        keeper.start()
        self.metrics.beat()
        try:
            yield
        finally:
            stopping.set()
            await loop.run_in_executor(self._store_threads, keeper.join)
            self.close()

    def close(self) -> None:
        self.store.close()
        if self._log:
            self._log.close()

    async def _wait_for_hold(self, message: Message) -> tuple[Hold, bool]:
        """The hold, and whether another worker had it first."""
        for tries, pause in enumerate(_pauses(message.arrived + MAX_WAIT_SECONDS)):
            if hold := await self._in_store(partial(self.store.hold, message.sender)):
                return hold, tries > 0
            await asyncio.sleep(pause)
        raise SenderBusy

    async def _answer_held(self, message: Message, hold: Hold, waited: bool) -> Answer:
        try:
            return await self._answer_from(Entry.parse(hold.text), message, hold, waited)
        except DumpError as error:
            if payloads.intent_of(message.line) in payloads.RESTARTS:
                return await self._answer_from(Entry(), message, hold, waited)
            raise StoreError(
                f"Cannot resume {message.sender!r} from the store {self.store.name}. {error}"
            ) from error

    async def _answer_from(self, entry: Entry, message: Message, hold: Hold, waited: bool) -> Answer:
        if repeated := entry.answer_to(message.id):
            await self._in_store(hold.release)
            self.metrics.count("messages_set_aside", "duplicate")
            return repeated
        if entry.handed_over and payloads.intent_of(message.line) != "restart":
            await self._in_store(partial(hold.finish, entry.text()))  # the sender is not idle
            self.metrics.count("messages_set_aside", "handed_over")
            return SILENCE

        response = await self._respond(entry, message, hold, waited)
        chat = response.chat
        entry.dump = chat.dump() if chat.status == "open" else None
        entry.handed_over = chat.status == "handed_over"
        if response.is_turn:
            entry.move_on()
        answer = _answer_of(chat, message, entry.question)
        if message.id is not None:
            entry.remember(message.id, answer)

        def finish() -> None:
            if response.is_turn:
                entry.asked = self.store.now()  # at each try, since the reply waits for the last
            hold.finish(entry.text())

        await self._in_store(finish)
        if entry.dump is not None and not chat.notice:  # once told, a notice must not swallow the next line
            self._recent.keep(message.sender, entry.dump, chat)
        self._report(response)
        return answer

    async def _respond(self, entry: Entry, message: Message, hold: Hold, waited: bool) -> Response:
        async def before_call(dump: str) -> None:
            marked = Entry(dump, answers=entry.answers).text()
            await self._in_store(partial(hold.save, marked), waits_for_disk=True)

        arrived = self.store.now() - (time.monotonic() - message.arrived)  # by the store's clock
        is_early = waited or arrived < entry.asked
        alive = self._recent.take(message.sender, entry.dump)
        steps = respond(self.bot, message, entry, alive, is_early, before_call)
        # A turn with devices may wait for the lock on their store.
        may_be_slow = message.length > LONG_LINE or self.bot.domain is not None
        return await self._runner.run(steps, message.sender, may_be_slow=may_be_slow)

    def _report(self, response: Response) -> None:
        chat = response.chat
        if not response.is_turn:
            self.metrics.count("messages_set_aside", "nothing_new")
            return
        self.metrics.count("turns", chat.outcome)
        if chat.status != "open":
            self.metrics.count("conversations_ended", chat.status)
        if response.was_interrupted:
            self.metrics.count("calls_interrupted")
        if self._log:
            self._log.write(chat.record)

    async def _in_store(
        self, call: Callable[[], T], *, waits_for_disk: bool = False, patience: float = STORE_SECONDS
    ) -> T:
        """Try until the store is back. A thread costs more than a local store's answer does."""
        pauses = _pauses(time.monotonic() + patience)
        while True:
            try:
                if self.store.is_local and not waits_for_disk:
                    return call()
                return await asyncio.get_running_loop().run_in_executor(self._store_threads, call)
            except StoreAway:
                if (pause := next(pauses, None)) is None:
                    raise
            await asyncio.sleep(pause)

    async def _try_a_write(self) -> bool:
        try:
            async with asyncio.timeout(2 * PROBE_SECONDS):
                await self._in_store(self.store.probe, patience=PROBE_SECONDS)
        except (StoreError, TimeoutError) as error:
            cause = str(error) or f"The store {self.store.name} does not answer."
            logging.getLogger("dlgkit").error("The health check failed. %s", cause)
            return False
        return True

    def _keep_up(self, loop: asyncio.AbstractEventLoop, stopping: threading.Event) -> None:
        """In a thread of its own, so that leases are renewed however busy the loop is."""
        while not stopping.wait(UPKEEP_SECONDS):
            loop.call_soon_threadsafe(self._recent.expire)
            loop.call_soon_threadsafe(self.metrics.beat)
            try:
                self.store.upkeep()
            except DlgError as error:
                logging.getLogger("dlgkit").error("%s", error)


def _answer_of(chat: Conversation, message: Message, question: str) -> Answer:
    reply = chat.reply
    return Answer(
        text=reply.text,
        buttons=payloads.buttons_for(question, reply.choices),
        status=chat.status,
        details=message.describe(chat) if message.describe else {},
        spoken={"speech": reply.speech, "hints": reply.hints} if message.speech else {},
    )


def _pauses(deadline: float) -> Iterator[float]:
    """How long to wait before each new try."""
    pause = FIRST_POLL_SECONDS
    while time.monotonic() < deadline:
        yield pause
        pause = min(2 * pause, LONGEST_POLL_SECONDS)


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
