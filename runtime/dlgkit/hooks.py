"""Calling the author's Python functions, whether they are plain or async.

Code that needs a hook never calls it. It is a generator, of type `Steps`, that yields a `HookCall` and
is sent the result, or has the exception thrown in. So a turn is written once, and `run` and `run_async`
are the only places that know how to wait.

A hook's work is done only when its result is neither awaitable nor a generator. That is judged by
what it returns and not by how it was declared, since a decorator hides the declaration.
"""

import inspect
import os
import threading
from collections.abc import Awaitable, Callable, Collection, Generator, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Self, TypeVar

from attrs import field, frozen

from dlgkit_dsl.errors import DlgError

if TYPE_CHECKING:  # asyncio takes longer to import than a bot takes to start
    import asyncio

T = TypeVar("T")
Function = Callable[..., Any]


class Refuse(Exception):
    """Raise this in a hook to have `message` said and `slots` asked again. With no slots, the task ends."""

    def __init__(self, message: str, *slots: str) -> None:
        super().__init__(message)
        self.message = message
        self.slots = slots


class HookError(DlgError):
    """The spec calls a function that is missing, or that cannot be called as it is written."""


@frozen
class HookCall:
    """A function with its arguments, for a driver to run. Its result may still have to be awaited."""

    name: str
    start: Callable[[], Any] = field(repr=False)
    is_async: bool = False
    """Starting it is known not to block, so it needs no thread."""
    is_checkpoint: bool = False
    """It is the caller's `before_call`, and no hook of the author's."""


Steps = Generator[HookCall, Any, T]


@frozen
class Hook:
    name: str
    function: Function
    parameters: tuple[str, ...]
    """Those that we fill."""

    @classmethod
    def bind(
        cls,
        name: str,
        function: Function,
        offered: Collection[str],
        rest: Iterable[str],
        if_required: Collection[str] = (),
    ) -> Self:
        """Match a function's parameters to the names `offered`. A `**` parameter takes the `rest`.

        The names `if_required` are offered too, but leave a parameter that has a default to its author.
        """
        filled: list[str] = []
        for parameter in inspect.signature(function).parameters.values():
            required = parameter.default is parameter.empty
            known = parameter.name in offered or (required and parameter.name in if_required)
            if parameter.kind is parameter.VAR_KEYWORD:
                filled += rest
            elif known and parameter.kind is not parameter.POSITIONAL_ONLY:
                filled.append(parameter.name)
            elif required and parameter.kind is not parameter.VAR_POSITIONAL:
                raise HookError(
                    f"The hook {name} takes {parameter.name}, which dlgkit cannot give it. "
                    f"It can be given these by name: {', '.join([*offered, *if_required])}."
                )
        return cls(name, function, tuple(dict.fromkeys(filled)))

    def call(self, available: Mapping[str, Any]) -> Steps[Any]:
        """Run it for its effect or its answer. A parameter that is not `available` is given None."""
        result = yield self._prepared(available, lambda result: result)
        if inspect.isgenerator(result) or inspect.isasyncgen(result):
            raise HookError(f"The hook {self.name} returned a generator, so it did nothing. Use return.")
        return result

    def collect(self, available: Mapping[str, Any], most: int) -> Steps[list[Any]]:
        """Run it for its first `most` items. Drawing them may block too, so the driver does that."""
        items: list[Any] = yield self._prepared(available, lambda result: _drawn(result, most))
        return items

    def _prepared(self, available: Mapping[str, Any], read: Callable[[Any], Any]) -> HookCall:
        arguments = {name: available.get(name) for name in self.parameters}
        is_async = inspect.iscoroutinefunction(self.function)
        return HookCall(self.name, lambda: read(self.function(**arguments)), is_async)


def _drawn(items: Any, most: int) -> Any:
    async def draw_later() -> Any:
        if inspect.isawaitable(items):
            return _drawn(await items, most)
        drawn = []
        async for item in items:
            drawn.append(item)
            if len(drawn) == most:
                break
        return drawn

    if inspect.isawaitable(items) or hasattr(items, "__aiter__"):
        return draw_later()
    return [item for _, item in zip(range(most), items, strict=False)]


def run(steps: Steps[T]) -> T:
    """Drive the steps to their end in this thread."""
    resume: Callable[[Any], HookCall] = steps.send
    outcome: Any = None
    while True:
        try:
            call = resume(outcome)
        except StopIteration as stop:
            result: T = stop.value
            return result
        try:
            resume, outcome = steps.send, perform(call)
        except Exception as error:
            resume, outcome = steps.throw, error


async def run_async(steps: Steps[T], perform: Callable[[HookCall], Awaitable[Any]] | None = None) -> T:
    """Drive the steps on the running event loop. A server may bring its own way to `perform` a call."""
    resume: Callable[[Any], HookCall] = steps.send
    outcome: Any = None
    while True:
        try:
            call = resume(outcome)
        except StopIteration as stop:
            result: T = stop.value
            return result
        try:
            resume, outcome = steps.send, await (perform or perform_async)(call)
        except Exception as error:
            resume, outcome = steps.throw, error


def perform(call: HookCall) -> Any:
    result = call.start()
    if not inspect.isawaitable(result):
        return result
    import asyncio

    return asyncio.run_coroutine_threadsafe(settled(result), _background_loop(os.getpid())).result()


async def perform_async(call: HookCall) -> Any:
    """A plain function gets a thread, so that it holds up no other conversation."""
    import asyncio

    def start_in_thread() -> Any:
        try:
            return call.start()
        except StopIteration as error:  # a future cannot carry it, and would be awaited for ever
            raise RuntimeError(f"{call.name} raised StopIteration") from error

    return await settled(call.start() if call.is_async else await asyncio.to_thread(start_in_thread))


async def settled(result: Any) -> Any:
    while inspect.isawaitable(result):
        result = await result
    return result


@cache
def _background_loop(process: int) -> "asyncio.AbstractEventLoop":
    """One for each process, and not for each call, since a hook's clients stay tied to their first loop."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="dlgkit hooks", daemon=True).start()
    return loop
