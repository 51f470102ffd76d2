"""A throwaway Home Assistant with its demo home, and `dlg homeassistant` as its agent.

It runs only inside `isolated`. `.ci/homeassistant/install` installs it.
"""

import contextlib
import itertools
import json
import os
import secrets
import subprocess
import time
from pathlib import Path

import httpx
from websockets.sync.client import connect

from commandline import DLG

INSTALLED = Path(os.environ.get("DLG_HASS", Path.home() / ".cache/dlgkit-homeassistant"))
LAUNCH = Path(__file__).parents[1] / ".ci/homeassistant/launch.py"
PORT, AGENT_PORT, AGENT = 8123, 10700, "conversation.dlgkit"
URL = f"http://127.0.0.1:{PORT}"
INTEGRATIONS = "api auth websocket_api onboarding config person demo conversation assist_pipeline history"
CONFIGURATION = {
    "homeassistant": {"unit_system": "metric", "time_zone": "UTC", "country": "GB", "language": "en"},
    "recorder": {"commit_interval": 0},
    **{name: {} for name in INTEGRATIONS.split()},
}


def isolated(*command):
    """The command, in a network namespace that has only loopback."""
    as_root = ["--map-root-user"] if os.geteuid() else []
    return ["unshare", "--net", *as_root, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command]


def wait_for(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(httpx.HTTPError):
            if result := condition():
                return result
        assert time.monotonic() < deadline, f"Not within {seconds} s"
        time.sleep(0.1)


class RealHass:
    def __init__(self, folder, **configuration):
        assert (INSTALLED / "installed").exists(), "Run .ci/homeassistant/install first."
        self.folder, self.token = folder, None
        (folder / "configuration.yaml").write_text(json.dumps(CONFIGURATION | configuration))
        self._http = httpx.Client(base_url=URL, trust_env=False, timeout=60)
        self._running, self._agent = contextlib.ExitStack(), contextlib.ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._agent.close()
        self.stop()
        self._http.close()

    def start(self):
        command = [INSTALLED / "ha/bin/python", LAUNCH, "--config", self.folder, "--skip-pip"]
        self._running.enter_context(self._process("hass", command))
        wait_for(lambda: self._http.get("/api/").status_code in (200, 401), 240)
        self.token = self.token or self._onboard()
        self._http.headers["Authorization"] = f"Bearer {self.token}"
        self._socket = self._running.enter_context(
            connect(f"ws://127.0.0.1:{PORT}/api/websocket", proxy=None, max_size=None, ping_interval=None)
        )
        self._ids = itertools.count(1)
        self._socket.recv()
        self._socket.send(json.dumps({"type": "auth", "access_token": self.token}))
        self._socket.recv()
        wait_for(lambda: self.ask("get_config")["state"] == "RUNNING" and self.state("light.bed_light"), 240)

    def stop(self):
        self._running.close()

    def start_agent(self, *options):
        command = [DLG, "homeassistant", "--url", URL, "--store", self.folder / "habits.sqlite", *options]
        self._agent.enter_context(self._process("dlg", command, HASS_TOKEN=self.token))
        wait_for(lambda: "Listening" in (self.folder / "dlg.log").read_text(), 240)
        flow = self._post("/api/config/config_entries/flow", json={"handler": "wyoming"})["flow_id"]
        self._post(f"/api/config/config_entries/flow/{flow}", json={"host": "127.0.0.1", "port": AGENT_PORT})
        wait_for(lambda: self.state(AGENT), 60)

    def ask(self, command, **fields):
        self._socket.send(json.dumps({"id": next(self._ids), "type": command, **fields}))
        answer = json.loads(self._socket.recv(60))
        assert answer["success"], answer
        return answer["result"]

    def call(self, action, entity, **data):
        domain, service = action.split(".")
        self.ask("call_service", domain=domain, service=service, service_data={"entity_id": entity, **data})

    def state(self, entity):
        """Its attributes, and its state as "state"."""
        found = self._http.get(f"/api/states/{entity}")
        return found.is_success and {**found.json()["attributes"], "state": found.json()["state"]}

    def expose(self, *entities, exposed=True):
        self.ask(
            "homeassistant/expose_entity",
            assistants=["conversation"],
            entity_ids=entities,
            should_expose=exposed,
        )

    def say(self, text, after=None, agent=AGENT, **more):
        """The result, with the words as "speech". `after` is an earlier one, to go on from."""
        conversation = after and after["conversation_id"]
        result = self.ask(
            "conversation/process", text=text, agent_id=agent, conversation_id=conversation, **more
        )
        return {**result, "speech": result["response"]["speech"].get("plain", {}).get("speech", "")}

    def _post(self, path, **body):
        return self._http.post(path, **body).raise_for_status().json()

    def _onboard(self):
        """Only the step that makes the owner. The later ones set up integrations that use the network."""
        wait_for(lambda: self._http.get("/api/onboarding").is_success, 240)
        client = {"client_id": f"{URL}/"}
        owner = {"name": "Owner", "username": "owner", "password": secrets.token_hex(), "language": "en"}
        code = self._post("/api/onboarding/users", json=owner | client)["auth_code"]
        grant = {"grant_type": "authorization_code", "code": code}
        return self._post("/auth/token", data=grant | client)["access_token"]

    @contextlib.contextmanager
    def _process(self, name, command, **environment):
        with (
            (self.folder / f"{name}.log").open("a") as log,
            subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | environment) as process,
        ):
            try:
                yield
            finally:
                process.terminate()
