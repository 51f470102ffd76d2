"""Plain and async hooks behind a real server: each runs once, and holds up only its own sender."""

from concurrent.futures import ThreadPoolExecutor

from commandline import write_spec
from serving import PARCELS, calls, wait_until

# The sender "slow" waits for a later sender's hook, on an event that works only within one loop.
ASYNC_HOOKS = """
    import asyncio
    from pathlib import Path

    released = asyncio.Event()

    def decorated(hook):
        return lambda user: hook(user)

    @decorated
    async def dispatch(user):
        with Path(__file__).with_name("calls").open("a") as calls:
            calls.write(user + "\\n")
        if user == "slow":
            await asyncio.wait_for(released.wait(), 20)
        released.set()
"""


def test_async_hooks_are_awaited_together(serve, store, tmp_path):
    server = serve(write_spec(tmp_path, PARCELS, ASYNC_HOOKS), "--store", store)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(server.say, "slow", "hi", "large", "3", "yes")
        wait_until(lambda: calls(tmp_path))
        assert server.say("ana", "hi", "small", "2", "yes") == "Sent 2 small."
        assert slow.result() == "Sent 3 large."
    assert calls(tmp_path) == ["slow", "ana"]


def test_a_hook_that_runs_out_of_items_fails_like_any_other(serve, tmp_path):
    """An event loop cannot carry StopIteration from a thread, and would leave the sender waiting."""
    server = serve(write_spec(tmp_path, PARCELS, "def dispatch(): next(iter([]))"))
    assert "can't tell whether" in server.say("ana", "hi", "large", "3", "yes")
    assert "StopIteration" in server.errors.read_text()
