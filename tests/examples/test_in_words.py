"""Every bundled example, talked to by seeded users."""

import functools
import runpy
from pathlib import Path
from random import Random

import pytest

import dlgkit
from dlgkit_dsl import load_spec
from dlgkit_dsl.model.subtasks import Call
from examples.wordy_user import WordyUser
from scripted import NOW

EXAMPLES = sorted((Path(__file__).parents[2] / "specs").glob("*.dlg"))
HOMES = [path for path in EXAMPLES if load_spec(path).domain]
USERS = 40
MOST_TURNS = 120


def watched_hooks(path, calls):
    spec = load_spec(path)
    functions = runpy.run_path(str(spec.hooks)) if spec.hooks else {}

    def watched(function):
        @functools.wraps(function)
        def hook(**arguments):
            calls.append(arguments)
            return function(**arguments)

        return hook

    parts = [part for subtask in spec.subtasks.values() for part in subtask.parts]
    return {part.function: watched(functions[part.function]) for part in parts if isinstance(part, Call)}


def assert_wanted(values, user, transcript):
    unwanted = {slot: value for slot, value in values.items() if user.goal.get(slot, value) != value}
    assert not unwanted, "\n".join(transcript)


@pytest.mark.parametrize("path", [path for path in EXAMPLES if path not in HOMES], ids=lambda path: path.stem)
def test_conversations_end_and_hooks_get_what_the_user_wanted(path, caplog):
    calls, successes = [], 0
    bot = dlgkit.load(path, hooks=watched_hooks(path, calls))
    for seed in range(USERS):
        user, chat = WordyUser(bot.spec, Random(seed)), bot.start(user=f"user {seed}", now=NOW)
        transcript = [chat.reply.text]
        while chat.status == "open":
            assert len(transcript) < 2 * MOST_TURNS, "\n".join(transcript)
            if seed % 2:
                chat = bot.resume(chat.dump(), now=NOW)
            line = user.reply_to(chat)
            transcript += [f"> {line}", chat.send(line).text]
            while calls:
                assert_wanted(calls.pop(), user, transcript)
        if chat.status == "done":
            successes += 1
            assert_wanted(chat.values, user, transcript)
    assert successes > USERS / 3
    assert not caplog.records
