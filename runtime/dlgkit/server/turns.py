"""One stored turn: take the sender's conversation, answer, and save it before the reply leaves."""

import re
import time

from dlgkit import Bot, Conversation, DlgError, DumpError, Reply
from dlgkit.conversation.chat import Checkpoint
from dlgkit.conversation.log_file import LogFile
from dlgkit.database import StoreError
from dlgkit.server.recent import Recent
from dlgkit.server.stores import Hold, Store
from dlgkit_dsl.model.spec import Spec

# What widgets and messengers send by themselves. Rasa's intents may carry JSON.
RESTARTS = re.compile(r"/(restart|session_start|start)(\{.*\})?", re.DOTALL)
OPENS = re.compile(r"/(greet|get_started)(\{.*\})?|\s*", re.DOTALL)
POLL_SECONDS = (0.001, 0.05)


class SenderBusy(DlgError):
    def __init__(self) -> None:
        super().__init__("An earlier message from this sender is still being answered. This one was dropped.")


class WouldWait(Exception):
    """The turn has reached a call, and has changed nothing so far."""


class Turns:
    """Safe in many threads."""

    def __init__(self, bot: Bot, store: Store, idle: float, transcript: LogFile | None) -> None:
        self.bot, self.store = bot, store
        self._transcript = transcript
        self._recent = Recent(idle)
        self._may_try = store.is_local and _can_stop_before_hooks(bot.spec)

    def take_at_once(self, sender: str, line: str) -> Reply | None:
        """None, with nothing done, if the turn might wait for a hook, another process or the network."""
        hold = self.store.hold(sender) if self._may_try else None
        if hold is None:
            return None
        try:
            return self._answer(sender, line, hold, _stop if self.bot.spec.hooks else hold.save)
        except WouldWait:
            return None
        finally:
            hold.release()

    def take(self, sender: str, line: str, deadline: float) -> Reply:
        hold = self._wait_for(sender, deadline)
        try:
            return self._answer(sender, line, hold, lambda dump: hold.save(dump, sync=True))
        finally:
            hold.release()

    def upkeep(self) -> None:
        self._recent.expire()
        self.store.upkeep()

    def close(self) -> None:
        self.store.close()
        if self._transcript:
            self._transcript.close()

    def _wait_for(self, sender: str, deadline: float) -> Hold:
        pause, longest = POLL_SECONDS
        while (hold := self.store.hold(sender)) is None:
            if time.monotonic() >= deadline:
                raise SenderBusy
            time.sleep(pause)
            pause = min(2 * pause, longest)
        return hold

    def _answer(self, sender: str, line: str, hold: Hold, before_call: Checkpoint) -> Reply:
        spoken = not (OPENS.fullmatch(line) or RESTARTS.fullmatch(line))
        chat = self._find(sender, line, hold.dump, before_call)
        is_turn = True
        if chat is None:
            chat = self.bot.start(user=sender, first=line if spoken else None, before_call=before_call)
        elif spoken and not chat.notice:
            chat.send(line, before_call=before_call)
        else:
            is_turn = bool(chat.notice) and chat.restarted
        self._save(sender, chat, hold)
        if is_turn and self._transcript:
            self._transcript.write(chat.record)
        return chat.reply

    def _find(self, sender: str, line: str, dump: str | None, before_call: Checkpoint) -> Conversation | None:
        """The conversation that the line belongs to; None if it begins one."""
        chat = self._recent.take(sender, dump)
        if dump is None:
            return None
        restarts = RESTARTS.fullmatch(line)
        try:
            chat = chat or self.bot.resume(dump, before_call=before_call)
        except DumpError as error:
            if restarts:
                return None
            raise StoreError(f"Cannot resume {sender!r} from the store {self.store.name}. {error}") from error
        return None if restarts and not chat.notice else chat

    def _save(self, sender: str, chat: Conversation, hold: Hold) -> None:
        dump = chat.dump() if chat.status == "open" else None
        hold.save(dump)
        if dump is not None and not chat.notice:  # once told, a notice must not swallow the next line
            self._recent.keep(sender, dump, chat)


def _stop(dump: str) -> None:
    raise WouldWait


def _can_stop_before_hooks(spec: Spec) -> bool:
    """A live table's hook gives no warning, and a dump cannot bring back a secret or a device's state."""
    live = any(table.function for table in spec.tables.values())
    return spec.hooks is None or not (live or spec.domain or any(slot.secret for slot in spec.slots.values()))
