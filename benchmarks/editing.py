"""Time `dlg lsp` from an edit to its diagnostics, in a spec of 200 tasks. It needs Linux.

python benchmarks/editing.py
"""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from checking import DLG, TASK

TASKS, EDITS = 200, 20
KEYSTROKE = 0.15
PLAIN_TASK = """
slot size_{n}: small | medium | large
slot guests_{n}: number 1..12
slot day_{n}: date
subtask task_{n}
  on "order number {n}"
  collect size_{n}, guests_{n}, day_{n}
  call order_{n}
  say "Done: {{size_{n}}}."
"""


def send(server, method, params, **more):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive(server):
    headers = dict(line.strip().split(b": ") for line in iter(server.stdout.readline, b"\r\n"))
    return json.loads(server.stdout.read(int(headers[b"Content-Length"])))


def clocks(server):
    """The wall clock and the server's processor time, in milliseconds."""
    threads = Path(f"/proc/{server.pid}/task").glob("*/schedstat")
    return time.perf_counter() * 1e3, sum(int(each.read_text().split()[0]) for each in threads) / 1e6


def measure(task, uri):
    """Each edit adds a line at the top, and every other one leaves a name misspelt in the middle."""
    tasks = "".join(task.format(n=n) for n in range(TASKS))
    with subprocess.Popen([DLG, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        send(server, "initialize", {"capabilities": {}}, id=1)
        receive(server)
        opened = {"uri": uri, "languageId": "dlg", "version": 0, "text": "dialogue large\n" + tasks}
        send(server, "textDocument/didOpen", {"textDocument": opened})
        receive(server)
        times = []
        for edit in range(1, EDITS + 1):
            text = (
                "dialogue large"
                + "\n" * edit
                + tasks.replace("collect size_99,", "collect sise_99,", edit % 2)
            )
            change = {"textDocument": {"uri": uri, "version": edit}, "contentChanges": [{"text": text}]}
            time.sleep(KEYSTROKE)
            start = clocks(server)
            send(server, "textDocument/didChange", change)
            assert len(receive(server)["params"]["diagnostics"]) == edit % 2
            times.append([now - then for now, then in zip(clocks(server), start, strict=True)])
        server.terminate()
    return "{:4.0f} ms, {:4.0f} ms CPU".format(*map(statistics.median, zip(*times, strict=True)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for each in (PLAIN_TASK, TASK):
            lines = TASKS * each.count("\n")
            print(f"{lines:,} lines: {measure(each, Path(scratch, 'bot.dlg').as_uri())}")
