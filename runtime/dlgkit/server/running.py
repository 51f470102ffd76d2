"""Drives a turn's steps so that they hold up no other sender, and no hook runs for ever."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from dlgkit.hooks import HookCall, Refuse, Steps, perform_async, run_async
from dlgkit.server.metrics import Metrics

T = TypeVar("T")

# Each thread that computes takes a share of the interpreter from the event loop.
SLOW_TURN_THREADS = 4


class Stretch(HookCall):
    """No hook, but the turn's own work from one hook to the next."""


class HookTimeout(TimeoutError):
    """The server's own deadline passed, and not one inside the hook."""


class Runner:
    def __init__(self, hook_timeout: float, metrics: Metrics) -> None:
        self._hook_timeout, self._metrics = hook_timeout, metrics
        self._threads = ThreadPoolExecutor(SLOW_TURN_THREADS, "turn")

    async def run(self, steps: Steps[T], sender: str, *, may_be_slow: bool) -> T:
        """A thread costs as much as a usual turn does, so only a slow one leaves the loop."""
        return await run_async(_in_stretches(steps) if may_be_slow else steps, partial(self._perform, sender))

    async def _perform(self, sender: str, call: HookCall) -> Any:
        if isinstance(call, Stretch):
            return await asyncio.get_running_loop().run_in_executor(self._threads, call.start)
        if call.is_checkpoint:
            return await call.start()
        try:
            result = await self._in_time(call)
        except Refuse:
            raise
        except Exception as error:
            self._metrics.count("hook_failures", "timeout" if isinstance(error, HookTimeout) else "error")
            error.add_note(f"The sender was {sender!r}.")  # whose call the operator may have to look into
            raise
        if result is False:
            self._metrics.count("hook_failures", "error")
        return result

    async def _in_time(self, call: HookCall) -> Any:
        # In a task of its own, the deadline holds even for a hook that will not be cancelled.
        hook = asyncio.create_task(_contained(call))
        try:
            await asyncio.wait([hook], timeout=self._hook_timeout)
        finally:
            is_late = hook.cancel()
        if is_late:
            hook.add_done_callback(asyncio.Task.exception)  # or asyncio would report it as unseen
            raise HookTimeout(f"{call.name} did not finish in {self._hook_timeout:g} s (--hook-timeout).")
        return hook.result()


async def _contained(call: HookCall) -> Any:
    """Whatever a hook raises ends no more than the hook."""
    try:
        return await perform_async(call)
    except (SystemExit, KeyboardInterrupt, asyncio.CancelledError) as error:
        raise RuntimeError(f"{call.name} was ended by {type(error).__name__}") from error


def _in_stretches(steps: Steps[T]) -> Steps[T]:
    """The same steps, with all the work between their hooks yielded too."""

    def advance(resume: Callable[[], HookCall]) -> HookCall | StopIteration:
        try:
            return resume()
        except StopIteration as stop:
            return stop

    resume: Callable[[], HookCall] = partial(next, steps)
    while True:
        reached = yield Stretch("turn", partial(advance, resume))
        if isinstance(reached, StopIteration):
            result: T = reached.value
            return result
        try:
            resume = partial(steps.send, (yield reached))
        except Exception as error:
            resume = partial(steps.throw, error)
