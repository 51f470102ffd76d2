"""Lines up each sender's messages, and gives a thread to each turn that waits, to hold up nobody else."""

import asyncio
import contextlib
import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from weakref import WeakValueDictionary

from dlgkit import DlgError, Reply
from dlgkit.server.stores import UPKEEP_SECONDS
from dlgkit.server.turns import SenderBusy, Turns

MAX_THREADS = 1000
MAX_WAIT_SECONDS = 60.0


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
