"""Deadlines, what the operator sees, and workers that are replaced."""

import asyncio
import contextlib
import os
import pickle
import signal
import socket
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvicorn
from starlette.responses import Response

from commandline import write_spec
from dlgkit.cli.arguments import bundled_examples
from dlgkit.server.connections import TimedConnection
from dlgkit.server.metrics import Metrics
from dlgkit.server.supervisor import Worker
from dlgkit_dsl import load_spec
from serving import PARCELS, calls, hang, parcel_spec, wait_until

TO_THE_GO_AHEAD = ("hi", "large", "3")
HEALTH = {"method": "GET", "path": "/webhooks/rest/"}
STUBBORN_HOOKS = """
    import asyncio, sys, time

    async def ignore_cancellation():
        while True:
            try:
                await asyncio.sleep(60)
            except asyncio.CancelledError:
                pass

    def dispatch(user):
        return {"plain": lambda: time.sleep(60), "async": ignore_cancellation, "exit": sys.exit}[user]()
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_no_hook_holds_a_sender_or_the_server_for_ever(serve, tmp_path, stop):
    server = serve(write_spec(tmp_path, PARCELS, STUBBORN_HOOKS), "--hook-timeout", "0.1")
    for sender in ("plain", "async", "exit"):
        assert "can't tell" in server.say(sender, *TO_THE_GO_AHEAD, "yes")
    counts = server.metrics()
    assert [counts[f'dlgkit_hook_failures_total{{cause="{cause}"}}'] for cause in ("timeout", "error")] == [
        2,
        1,
    ]
    assert (
        "dispatch did not finish in 0.1 s (--hook-timeout).\nThe sender was 'plain'."
        in server.errors.read_text()
    )
    server.process.send_signal(stop)
    assert server.process.wait(20) == -stop


@contextlib.contextmanager
def hang_ups(disposition):
    """For the processes started meanwhile."""
    earlier = signal.signal(signal.SIGHUP, disposition)
    yield
    signal.signal(signal.SIGHUP, earlier)


def test_under_nohup_the_workers_outlive_their_terminal(serve, tmp_path):
    with hang_ups(signal.SIG_IGN):
        server = serve(parcel_spec(tmp_path), "--workers", "2")
    server.say("ana", "hi")
    server.process.send_signal(signal.SIGHUP)
    with pytest.raises(subprocess.TimeoutExpired):
        server.process.wait(1)
    assert "How many?" in server.say("ana", "large")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_turn_under_way_is_answered_before_the_server_stops(serve, tmp_path, stop):
    with hang_ups(signal.SIG_DFL):
        server = serve(parcel_spec(tmp_path))
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(server.say, "slow", *TO_THE_GO_AHEAD, "yes")
        wait_until(lambda: calls(tmp_path))
        server.process.send_signal(stop)
        wait_until(lambda: not server.is_listening())
        (tmp_path / "go").touch()
        assert answer.result() == "Sent 3 large."


def test_a_locked_store_fails_the_health_check_and_loses_no_turn(serve, tmp_path):
    server = serve(parcel_spec(tmp_path), "--store", tmp_path / "store")
    server.say("ana", *TO_THE_GO_AHEAD)
    with ThreadPoolExecutor() as pool:
        with contextlib.closing(sqlite3.connect(tmp_path / "store", isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            answer = pool.submit(server.say, "ana", "yes")
            assert server.request(**HEALTH)[0] == 503
            assert (answer.done(), calls(tmp_path)) == (False, [])
        assert answer.result() == "Sent 3 large."
    assert server.request(**HEALTH)[0] == 200


def test_a_write_is_tried_again_after_redis_drops_its_connections(
    serve, tmp_path, redis_server, redis_client
):
    server = serve(parcel_spec(tmp_path), "--store", redis_server)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(server.say, "slow", *TO_THE_GO_AHEAD, "yes")
        wait_until(lambda: calls(tmp_path))
        redis_client.delete("dlgkit:bot:lease:slow")
        redis_client.client_kill_filter(_type="normal", skipme=True)
        (tmp_path / "go").touch()
        assert answer.result() == "Sent 3 large."
    assert len(calls(tmp_path)) == 1


def test_a_long_line_holds_up_no_other_sender(serve, tmp_path):
    """The hooks file makes the reading of one line last until the test lets it end."""
    hooks = """
        import time
        from pathlib import Path
        from dlgkit.nlu.pipeline import Pipeline

        def slowly(self, line, read=Pipeline.read, here=Path(__file__).parent):
            while len(line) > 1000 and not (here / "go").exists():
                (here / "reading").touch()
                time.sleep(0.01)
            return read(self, line)

        Pipeline.read = slowly
        def dispatch(): pass
    """
    server = serve(write_spec(tmp_path, PARCELS, hooks))
    with ThreadPoolExecutor() as pool:
        server.say("wordy", *TO_THE_GO_AHEAD)
        answer = pool.submit(server.say, "wordy", "yes" + " " * 1000)
        wait_until((tmp_path / "reading").exists)
        assert server.say("ana", "hi") == "Welcome. What size?"
        (tmp_path / "go").touch()
        assert answer.result() == "Sent 3 large."


def test_a_replaced_worker_is_logged_and_serves_what_was_started(serve, tmp_path):
    hooks = """
        import os
        from pathlib import Path

        with Path(__file__).with_name("calls").open("a") as processes:
            print(os.getpid(), file=processes)

        def dispatch(): pass
    """
    server = serve(write_spec(tmp_path, PARCELS, hooks), "--workers", "2")
    wait_until(lambda: len(calls(tmp_path)) == 3)
    server.say("ana", *TO_THE_GO_AHEAD)
    for draft in ("bot.dlg", "hooks.py"):
        (tmp_path / draft).write_text("half of an edit")
    for worker in calls(tmp_path)[1:]:
        os.kill(int(worker), signal.SIGKILL)
    wait_until(lambda: server.errors.read_text().count("was ended by signal 9. It was replaced") == 2)
    assert server.say("ana", "yes") == "Sent 3 large."
    counts = server.metrics()
    assert (counts["dlgkit_workers_replaced_total"], counts["dlgkit_answer_seconds_count"]) == (2, 4)
    server.process.terminate()
    assert server.process.wait(20) == 0


def test_a_stuck_worker_is_replaced(caplog):
    worker = Worker(hang, Metrics.for_workers(1)[0])
    stuck = worker.process
    wait_until(lambda: worker.replace_if_lost(patience=0.05) or worker.process is not stuck)
    worker.process.kill()
    worker.process.join()
    assert stuck.exitcode == -signal.SIGKILL
    assert f"The worker {stuck.pid} was stuck" in caplog.text


@pytest.mark.parametrize("name", bundled_examples())
def test_a_spec_reaches_a_worker_whole(name):
    spec = load_spec(bundled_examples()[name])
    assert pickle.loads(pickle.dumps(spec)) == spec


@pytest.fixture
def impatient_port(monkeypatch):
    async def app(scope, receive, send):
        while (await receive()).get("more_body"):
            pass
        await asyncio.sleep(0.3)
        await Response("answered")(scope, receive, send)

    monkeypatch.setattr("dlgkit.server.connections.CLIENT_SECONDS", 0.2)
    server = uvicorn.Server(
        uvicorn.Config(app, http=TimedConnection, ws="none", lifespan="off", log_config=None)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield listener.getsockname()[1]
        server.should_exit = True
        thread.join()


def test_a_client_that_keeps_the_server_waiting_is_cut_off(impatient_port):
    head = b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n"

    def is_answered(sent):
        with socket.create_connection(("127.0.0.1", impatient_port), timeout=20) as client:
            client.sendall(sent)
            with client.makefile("rb") as stream:
                return b"answered" in stream.read()

    with ThreadPoolExecutor() as pool:
        requests = [b"", head[:9], head + b"{", head + b"{}" + head[:9]]
        assert list(pool.map(is_answered, requests)) == [False, False, False, True]
