"""The live home: follows Home Assistant across its restarts, and carries tasks to it.

- `call_service` ignores exposure, and un-exposing may fire no event. So the list is fetched anew for each
  line, and again before any call that comes later than `FRESH_SECONDS` after that.
- A call is never repeated. If its answer is lost, the user hears that we cannot tell.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

from dlgkit import Bot
from dlgkit.homeassistant.client import (
    NEW_TOKEN,
    Address,
    BadToken,
    Client,
    Json,
    Rejected,
    Unreachable,
    connected,
)
from dlgkit.homeassistant.entities import SCALES, Entity, States
from dlgkit.homeassistant.mirror import Layout, Mirror
from dlgkit.homeassistant.presses import Presses
from dlgkit.homeassistant.services import service_for
from dlgkit.hooks import Function

Loader = Callable[[str, dict[str, Function]], Bot]
"""Makes the bot, given Home Assistant's language and the hooks."""

RETRY_SECONDS = 1
FRESH_SECONDS = 0.1
CALL_SECONDS = 15
WAIT_SECONDS = 5
"""How long a line waits for a connection that is down."""

_LAYOUT_EVENTS = [f"{name}_registry_updated" for name in ("floor", "area", "device", "entity")]
_NEVER_RAN = ("not_found", "invalid_format", "service_validation_error", "unauthorized")

log = logging.getLogger("dlgkit.homeassistant")


class Home:
    """`bot` and `mirror` are there once `ready` has been set."""

    bot: Bot
    mirror: Mirror

    def __init__(self, address: Address, load: Loader, *, learns_presses: bool = True) -> None:
        self.address = address
        self.ready = asyncio.Event()
        self._load, self._learns_presses = load, learns_presses
        self._stale = asyncio.Event()
        self._surveying = asyncio.Lock()
        self._checked_at = 0.0
        self._calls_under_way = 0

    async def follow(self) -> None:
        """Runs until cancelled. Only the first connection's failure, or a bad token, is raised."""
        has_connected = False
        while True:
            try:
                async with connected(self.address) as client:
                    await self._begin(client, is_first=not has_connected)
                    if has_connected:
                        log.info("Home Assistant is back.")
                    has_connected = True
                    await self._keep_up(client)
            except (Unreachable, Rejected):
                if not has_connected:
                    raise
            if self.ready.is_set():
                log.warning("The connection to Home Assistant was lost. Trying again until it is back.")
                self.ready.clear()
            await asyncio.sleep(RETRY_SECONDS)

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[Client]:
        """Around one line, which then sees the home as it is now."""
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                await self.ready.wait()
        except TimeoutError:
            raise Unreachable("dlgkit has lost its connection to Home Assistant.") from None
        await self._check_exposure()
        try:
            yield self._client
        finally:
            self.mirror.release()

    async def run_task(self, device: str, task: str, roles: dict[str, Any]) -> States | bool:
        """The DKM's hook."""
        if time.monotonic() - self._checked_at > FRESH_SECONDS:
            await self._check_exposure()
        if not self.mirror.has(device):
            return False
        entity, entry = self.mirror.entities[device], self.mirror.layout.entries.get(device) or {}
        mapped = entry.get("options", {}).get("vacuum", {}).get("area_mapping") or ()
        if (service := service_for(entity, task, roles, mapped)) is None:
            return False
        self.mirror.hold(device)
        try:
            await self._call(entity, *service)
        except Rejected as error:
            if error.code not in _NEVER_RAN:
                raise
            log.warning("%s failed on %s. %s", task, device, error)
            return False
        finally:
            self.mirror.hold(device)  # Another conversation's turn may have ended meanwhile.
        if not self.mirror.has(device):
            return True
        # A fan or a thermostat takes the nearest level that it has, and the reply should name that.
        before, after = self.mirror.fitted(entity), self.mirror.fitted(self.mirror.entities[device])
        levels = roles.keys() & {"speed", "temperature"}
        return {name: after[name] for name in levels if after.get(name) not in (None, before.get(name))}

    async def _call(self, entity: Entity, service: str, data: Json) -> None:
        self._calls_under_way += 1
        try:
            result = await self._client.ask(
                "call_service",
                seconds=CALL_SECONDS,
                domain=entity.domain,
                service=service,
                service_data=data,
                target={"entity_id": entity.id},
            )
            self._presses.discount(result["context"])
        finally:
            self._calls_under_way -= 1

    async def _begin(self, client: Client, is_first: bool) -> None:
        self._client = client
        user = await client.ask("auth/current_user")
        if not user["is_admin"]:
            raise BadToken(f"Only an administrator's token can read what is exposed to Assist. {NEW_TOKEN}")
        self._user_id = user["id"]
        if is_first:
            language = (await client.ask("get_config"))["language"]
            # A first run trains the policy, and pings must be answered meanwhile.
            self.bot = await asyncio.to_thread(self._load, language, {"run_task": self.run_task})
            assert self.bot.domain
            self.mirror = Mirror(self.bot.domain)
            self._presses = Presses(self.mirror)

        await self._read_states(client)
        await client.subscribe("call_service", self._presses.note_call)
        for event_type in (*_LAYOUT_EVENTS, "core_config_updated"):
            await client.subscribe(event_type, self._on_layout_change)
        self._stale.set()
        await self._survey()
        if is_first and self._learns_presses:
            try:
                if learned := await self._presses.recall(client):
                    log.info("Learned from %d presses in the history.", learned)
            except (Rejected, Unreachable) as error:
                log.warning("The history could not be read, so habits start from now. %s", error)
        self.ready.set()

    async def _read_states(self, client: Client) -> None:
        """An event may overtake the list's reader, so an entity that had one keeps it."""
        entities = self.mirror.entities
        entities.clear()
        await client.subscribe("state_changed", self._on_state_change)
        for state in await client.ask("get_states"):
            entities.setdefault(state["entity_id"], Entity.of(state))

    async def _keep_up(self, client: Client) -> None:
        closed = asyncio.create_task(client.closed())
        closed.add_done_callback(lambda _: self._stale.set())
        while not closed.done():
            await self._stale.wait()
            await asyncio.wait([closed], timeout=0.2)  # Changes come in bursts.
            await self._survey()

    def _on_state_change(self, event: Json) -> None:
        data, context = event["data"], event["context"]
        old, new = (data[key] and Entity.of(data[key]) for key in ("old_state", "new_state"))
        # Our call's context is not known until it returns, which is after its changes.
        may_be_ours = self._calls_under_way and context["user_id"] == self._user_id
        if old and new and self._learns_presses and not may_be_ours:
            self._presses.note_change(old, new, context)
        if new and new.domain == "script" and (not old or old.state == "unavailable"):
            self._stale.set()  # It was edited.
        self.mirror.update(data["entity_id"], new)

    def _on_layout_change(self, event: Json) -> None:
        self._stale.set()
        if old_id := event["data"].get("old_entity_id"):
            self.mirror.rename(old_id, event["data"]["entity_id"])

    async def _exposed(self) -> frozenset[str]:
        listed = (await self._client.ask("homeassistant/expose_entity/list"))["exposed_entities"]
        return frozenset(name for name, assistants in listed.items() if assistants.get("conversation"))

    async def _check_exposure(self) -> None:
        asked_at = time.monotonic()
        if await self._exposed() != self.mirror.layout.exposed:
            self._stale.set()
        await self._survey()
        self._checked_at = asked_at

    async def _survey(self) -> None:
        """Read the registries anew, if they may have changed."""
        async with self._surveying:
            if not self._stale.is_set():
                return
            self._stale.clear()
            try:
                self.mirror.arrange(await self._layout())
            except BaseException:
                self._stale.set()
                raise

    async def _layout(self) -> Layout:
        ask = self._client.ask

        async def registry(name: str, key: str) -> dict[str, Json]:
            return {entry[key]: entry for entry in await ask(f"config/{name}_registry/list")}

        exposed = await self._exposed()
        satellites = [name for name in self.mirror.entities if name.startswith("assist_satellite.")]
        scripts = {}
        for script in (name for name in exposed if name.startswith("script.")):
            with contextlib.suppress(Rejected):  # Then it needs care.
                scripts[script] = (await ask("script/config", entity_id=script))["config"]
        return Layout(
            SCALES[(await ask("get_config"))["unit_system"]["temperature"]],
            await registry("floor", "floor_id"),
            await registry("area", "area_id"),
            await registry("device", "id"),
            await ask("config/entity_registry/get_entries", entity_ids=[*exposed, *satellites]),
            scripts,
            exposed,
        )
