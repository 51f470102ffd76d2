"""What the tests of pinned files share."""

import sqlite3
import time
from contextlib import closing


def shown(chat, line):
    reply = chat.reply
    return {
        "user": line,
        "text": reply.text,
        "kind": reply.kind,
        "asking": list(reply.asking),
        "reading": {slot: repr(value) for slot, value in reply.reading.items()},
        "choices": list(reply.choices),
        "secret": reply.secret,
        "values": {slot: repr(value) for slot, value in chat.values.items()},
        "status": chat.status,
        "calls": chat.calls,
    }


def assert_goes_on(chat, turns):
    resumed, *later = turns
    assert not chat.restarted
    assert shown(chat, None) == resumed, shown(chat, None)
    for turn in later:
        chat.send(turn["user"])
        assert shown(chat, turn["user"]) == turn, shown(chat, turn["user"])


def restore_store(script, path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script.read_text(encoding="utf-8"))
    return path


def restore_conversations(script, path):
    """With none of them expired."""
    with closing(sqlite3.connect(restore_store(script, path), isolation_level=None)) as database:
        database.execute("UPDATE conversations SET expires = ?", (time.time() + 600,))
    return path
