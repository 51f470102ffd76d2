"""Keeps several worker processes running, and stops them together."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Sequence
from multiprocessing.process import BaseProcess

from dlgkit import DlgError
from dlgkit.server.metrics import Metrics

WATCH_SECONDS = 0.25
RESTART_SECONDS = 1.0

Work = Callable[[Metrics], None]
"""It is pickled for a fresh interpreter, and must `beat` its metrics while it is well."""


class Worker:
    def __init__(self, work: Work, metrics: Metrics) -> None:
        self._work, self._metrics = work, metrics
        self._start()

    def replace_if_lost(self, patience: float) -> None:
        process = self.process
        if self._metrics.silence() > patience:
            cause = f"was stuck for {patience:g} s, perhaps in an async hook that blocks"
        elif process.exitcode is None or time.monotonic() < self._started + RESTART_SECONDS:
            return
        elif process.exitcode < 0:
            cause = f"was ended by signal {-process.exitcode}"
        else:
            cause = f"exited with status {process.exitcode}"
        process.kill()
        process.join()
        self._metrics.count("workers_replaced")
        self._start()
        logging.getLogger("dlgkit").warning(
            "The worker %s %s. It was replaced by %s.", process.pid, cause, self.process.pid
        )

    def _start(self) -> None:
        self._metrics.beat(alive=False)
        self._started = time.monotonic()
        self.process = multiprocessing.get_context("spawn").Process(
            target=_run, args=(self._work, self._metrics)
        )
        self.process.start()


def supervise(work: Work, rows: Sequence[Metrics], listener: socket.socket, patience: float) -> None:
    """Run a worker for each row, until a signal. `patience` is how long one may be stuck, or take to stop."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, *([signal.SIGHUP] if minds_hang_ups() else [])):
        signal.signal(number, lambda number, frame: signals.append(number))
    workers = [Worker(work, row) for row in rows]
    try:
        while not signals:
            for worker in workers:
                worker.replace_if_lost(patience)
            time.sleep(WATCH_SECONDS)
    finally:
        listener.close()  # or new clients would queue for workers that are leaving
        deadline = time.monotonic() + patience
        for worker in workers:
            worker.process.terminate()
        for worker in workers:
            worker.process.join(max(0, deadline - time.monotonic()))
            worker.process.kill()


def minds_hang_ups() -> bool:
    """Not under `nohup`, which is how a server is asked to outlive its terminal."""
    return signal.getsignal(signal.SIGHUP) != signal.SIG_IGN


def _run(work: Work, metrics: Metrics) -> None:
    threading.Thread(target=_stop_after, args=(multiprocessing.parent_process(),), daemon=True).start()
    try:
        work(metrics)
    except DlgError as error:
        logging.getLogger("dlgkit").error("A worker could not start. %s", error)
        raise SystemExit(1) from None


def _stop_after(parent: BaseProcess) -> None:
    """Workers that outlived a killed server would keep its port."""
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
