"""A small stand-in for the WebSocket API of Home Assistant, on loopback, and a bridge connected to it."""

import asyncio
import contextlib
import itertools
import json
import threading
import time
from functools import partial

from websockets.asyncio.server import broadcast, serve
from wyoming.asr import Transcript
from wyoming.client import AsyncTcpClient

import dlgkit
from commandline import cache_fallback_policy
from dlgkit.cli.homeassistant import BUNDLED
from dlgkit.homeassistant.client import Address
from dlgkit.homeassistant.home import Home
from dlgkit.homeassistant.listener import Listener

TOKEN, OWNER = "a-token-for-tests", "owner"
NO_MATCH = {"response_type": "error", "data": {"code": "no_intent_match"}, "speech": {}}


class Refusal(Exception):
    pass


class FakeHass:
    """It runs on a thread of its own. Calls are recorded, and only turning on and off has an effect."""

    def __init__(self):
        self.states, self.entries, self.exposed = {}, {}, set()
        self.floors, self.devices, self.scripts, self.history = [], [], {}, {}
        self.areas = [area(name) for name in ("Kitchen", "Study")]
        self.language, self.degrees, self.is_admin = "en", "°C", True
        self.calls, self.handed = [], []
        self.answers, self.sentences = {}, {}
        """What its own agent says to a line, and what it recognises in one."""
        self.on_call = lambda: None
        self._subscriptions, self._contexts = [], itertools.count()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        self._tasks, self.port = [], 0
        self.start()
        self.url = f"http://127.0.0.1:{self.port}"

    def run(self, awaitable):
        async def awaited():
            return await awaitable

        return asyncio.run_coroutine_threadsafe(awaited(), self._loop).result(20)

    def start(self):
        async def listen():
            return await serve(self._serve, "127.0.0.1", self.port)

        self._server = self.run(listen())
        self.port = self._server.sockets[0].getsockname()[1]

    def stop(self):
        self._loop.call_soon_threadsafe(self._server.close)
        self.run(self._server.wait_closed())

    def close(self):
        async def end_tasks():
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

        self.run(end_tasks())
        self.stop()
        self.run(self._loop.shutdown_default_executor())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    # The home

    def add(self, entity, state, name, area=None, aliases=(), exposed=True, **attributes):
        self.entries[entity] = {"area_id": area, "device_id": None, "aliases": [None, *aliases]}
        self.exposed |= {entity} if exposed else set()
        self.set(entity, state, friendly_name=name, **attributes)

    def set(self, entity, state, context=None, **attributes):
        old = self.states.get(entity)
        attributes = (old["attributes"] if old else {}) | attributes
        new = self.states[entity] = {"entity_id": entity, "state": state, "attributes": attributes}
        self.fire("state_changed", context, entity_id=entity, old_state=old, new_state=new)

    def context(self, user=None, parent=None):
        return {"id": str(next(self._contexts)), "user_id": user, "parent_id": parent}

    def fire(self, event_type, context=None, **data):
        event = {"data": data, "context": context or self.context()}
        for socket, number, wanted in self._subscriptions:
            if wanted == event_type:
                send = partial(
                    broadcast, [socket], json.dumps({"id": number, "type": "event", "event": event})
                )
                send() if threading.current_thread() is self._thread else self._loop.call_soon_threadsafe(
                    send
                )

    # The bridge

    def connect(self, spec=BUNDLED / "en.dlg", store=None, allowed=()):
        cache_fallback_policy(spec)
        home = Home(Address(self.url, TOKEN), lambda _, hooks: dlgkit.load(spec, hooks, store=store))

        async def begin():
            self._tasks.append(asyncio.create_task(home.follow()))
            await home.ready.wait()
            server = await Listener(home, allowed).start("127.0.0.1", 0)
            self._tasks.append(asyncio.create_task(server.serve_forever()))
            return server.sockets[0].getsockname()[1]

        self.agent_port = self.run(begin())
        self.domain = home.bot.domain

    def exchange(self, event):
        async def exchanged():
            with contextlib.suppress(ConnectionError):
                async with AsyncTcpClient("127.0.0.1", self.agent_port) as client:
                    await client.write_event(event)
                    return await client.read_event()

        return self.run(exchanged())

    def say(self, text, conversation="one", **context):
        event = self.exchange(Transcript(text, {"conversation_id": conversation, **context}).event())
        self.listens = event.data.get("continue_conversation", False)
        return event.data["text"]

    # The API

    async def _serve(self, socket):
        await socket.send(json.dumps({"type": "auth_required"}))
        is_known = json.loads(await socket.recv())["access_token"] == TOKEN
        await socket.send(json.dumps({"type": "auth_ok" if is_known else "auth_invalid"}))
        async for text in socket:
            command = json.loads(text)
            try:
                answer = {"success": True, "result": self._answer(socket, command)}
            except Refusal as refusal:
                answer = {"success": False, "error": {"code": str(refusal), "message": "No."}}
            broadcast([socket], json.dumps({"id": command["id"], "type": "result", **answer}))

    def _answer(self, socket, command):
        match command:
            case {"type": "subscribe_events", "id": number, "event_type": event_type}:
                return self._subscriptions.append((socket, number, event_type))
            case {"type": "call_service", "service": service, "target": {"entity_id": entity}}:
                self.on_call()
                self.calls.append((entity, service, command["service_data"]))
                context = self.context(OWNER)
                if service in ("turn_on", "turn_off"):
                    self.set(entity, service.removeprefix("turn_"), context)
                return {"context": context}
            case {"type": "conversation/process", "text": text}:
                self.handed.append(text)
                said = {
                    "response_type": "action_done",
                    "speech": {"plain": {"speech": self.answers.get(text)}},
                }
                return {"response": said if text in self.answers else NO_MATCH}
            case {"type": "conversation/agent/homeassistant/debug", "sentences": [text]}:
                return {"results": [self.sentences.get(text)]}
            case {"type": "script/config", "entity_id": script}:
                return {"config": self.scripts.get(script)}
            case {"type": "history/history_during_period", "entity_ids": ids}:
                return {name: rows for name, rows in self.history.items() if name in ids}
        return {
            "auth/current_user": {"id": OWNER, "is_admin": self.is_admin},
            "get_config": {"language": self.language, "unit_system": {"temperature": self.degrees}},
            "get_states": list(self.states.values()),
            "homeassistant/expose_entity/list": {
                "exposed_entities": {name: {"conversation": True} for name in self.exposed}
            },
            "config/floor_registry/list": self.floors,
            "config/area_registry/list": self.areas,
            "config/device_registry/list": self.devices,
            "config/entity_registry/get_entries": self.entries,
        }[command["type"]]


def area(name, floor=None, aliases=()):
    return {"area_id": name.lower(), "name": name, "floor_id": floor, "aliases": aliases}


def rows(*changes):
    """A history, from `(seconds ago, state)`."""
    return [{"lu": time.time() - ago, "s": state} for ago, state in changes]
