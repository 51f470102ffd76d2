"""A real `dlg serve` on loopback, and a bot whose hook can be held up."""

import http.client
import json
import re
import socket
import subprocess
import time

from commandline import DLG, write_spec

WEBHOOK = "/webhooks/rest/webhook"
PARCELS = """
    slot size: small | large
      ask "What size?"
    slot count: number 1..999
      ask "How many?"
    subtask post
      say "Welcome."
      collect size, count
      call dispatch
      say "Sent {count} {size}."
"""
# A sender whose name starts with "slow" stays in the hook until the file "go" appears.
HOOKS = """
    import time
    from pathlib import Path

    HERE = Path(__file__).parent

    def dispatch(user, size, count):
        with (HERE / "calls").open("a") as calls:
            calls.write(f"{user} {count} {size}\\n")
        deadline = time.monotonic() + 30
        while user.startswith("slow") and not (HERE / "go").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
"""


def parcel_spec(folder):
    return write_spec(folder, PARCELS, HOOKS)


def calls(folder):
    path = folder / "calls"
    return path.read_text().splitlines() if path.exists() else []


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class Server:
    def __init__(self, spec, *options):
        self.errors = spec.with_name("errors")
        with self.errors.open("a") as errors:
            command = [DLG, "serve", spec, "--port", "0", *options]
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        self._port = None

    @property
    def port(self):
        if self._port is None:
            announced = re.search(r"http://127\.0\.0\.1:(\d+)", self.process.stdout.readline())
            assert announced, self.errors.read_text()
            self._port = int(announced[1])
        return self._port

    def request(self, body=None, method="POST", path=WEBHOOK, headers=()):
        """The status, the body (read as JSON if it is that) and the headers."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            connection.request(
                method, path, json.dumps(body) if isinstance(body, dict) else body, dict(headers)
            )
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        is_json = response.headers.get_content_type() == "application/json"
        return response.status, json.loads(content) if is_json else content, response.headers

    def post(self, sender, line, **more):
        """The messages that answer one line."""
        status, messages, _ = self.request({"sender": sender, "message": line, **more})
        assert status == 200, (messages, self.errors.read_text())
        return messages

    def metrics(self):
        lines = self.request(method="GET", path="/metrics")[1].decode().splitlines()
        return {name: float(value) for name, value in (line.split() for line in lines if line[0] != "#")}

    def say(self, sender, *lines):
        """The reply to the last line."""
        for line in lines:
            messages = self.post(sender, line)
            assert [message["recipient_id"] for message in messages] == [sender]
        return messages[0]["text"]

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


def hang(metrics):
    """A worker's work, which must be importable."""
    metrics.beat()
    time.sleep(60)
