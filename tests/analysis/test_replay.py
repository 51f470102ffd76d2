"""One machine: a conversation that is told what a simulated or verified user said ends in the same state."""

import datetime as dt
import json
from itertools import count, groupby

import pytest

import dlgkit
from dlgkit.analysis.verify.frame_search import FrameSearch
from dlgkit.analysis.verify.search_state import SearchState, World
from dlgkit.analysis.verify.task_search import TaskSearch
from dlgkit.engine import codes as c
from dlgkit.hierarchy import Run, saving
from dlgkit.hierarchy.moves import Move, MoveKind
from dlgkit.learning import simulator, train
from dlgkit.learning.simulation import dialogue, user
from hierarchies import compile_text

SPEC = """
    patience 20
    slot a: number 1..999
    slot b: number 1..999
    slot c: number 1..999
    slot d: number 1..999

    subtask main
      collect a, b, c
        compete plain, guided
        until filled
        always echo when count(medium) is 1 and count(empty) > 0
        always confirm when count(low) is 1
      call hold
      collect d
      confirm "{a} and {d}?"
      call book

    user noisy
      obey 0.7
      extra 0.3
      error 0.3
      corrects 0.6
"""
CONFIDENCE = {c.LOW: 0.3, c.MEDIUM: 0.6, c.HIGH: 0.9}
ANSWERS = {c.YES: True, c.NO: False}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("replay")


@pytest.fixture(scope="module")
def policy(folder):
    policy = train(compile_text(folder, SPEC), dialogues=20_000).policy
    policy.save(folder / "policy")
    return policy


class Replay:
    """A conversation that is told of acts. Each value that it is given is a new one."""

    def __init__(self, bot):
        self.chat = bot.start()
        self._fresh = count(1)

    def send(self, edits, answer):
        filled = {slot: status for slot, status in edits.items() if status != c.EMPTY}
        self.chat.send(
            dlgkit.Understanding(
                {slot: next(self._fresh) for slot in filled},
                answer,
                {slot: CONFIDENCE[status] for slot, status in filled.items()},
                rejected={slot: (self.chat.values[slot],) for slot in edits if slot in self.chat.values},
            )
        )

    def state(self):
        return next(runs_in(json.loads(self.chat.dump())))


def runs_in(saved):
    if isinstance(saved, dict) and "layout" in saved:
        yield saved
    elif isinstance(saved, dict | list):
        for part in saved.values() if isinstance(saved, dict) else saved:
            yield from runs_in(part)


def test_simulated_dialogues(policy, folder, monkeypatch):
    task, take_turn = policy.hierarchy.tasks["main"], user.take_turn
    # The simulator knows no hooks, and so no locks.
    hooks = {"hold": lambda: None, "book": lambda: None}
    bot = dlgkit.load(folder / "test.dlg", hooks, policy=folder / "policy")
    answered = set()

    def take_both_turns(state, verdict, failed):
        assert replay.state() == saving.save(task, state) | {"unanswered": not state.which}
        edits = {slot: edit for slot, edit in zip(task.slots, state.edits, strict=True) if edit != c.NONE}
        answered.add((c.WHICH if state.which else state.act, verdict, failed))
        replay.send(edits, ANSWERS.get(verdict))
        take_turn(state, verdict, failed)

    monkeypatch.setattr(user, "take_turn", take_both_turns)
    sim = simulator.scoring_simulation(policy, "main", seed=0)
    for number in range(150):
        replay = Replay(bot)
        dialogue.play(sim, number, 1)
        assert replay.chat.status == "done"
    assert {act for act, _, _ in answered} >= {c.ASK, c.ECHO, c.CONFIRM, c.WHICH, c.GO_AHEAD}
    assert {verdict for _, verdict, _ in answered} == {c.NO_VERDICT, c.YES, c.NO, c.WITHDRAW}
    assert any(failed for _, _, failed in answered)


def as_line(question, events, held):
    """The edits and the answer, or None for what the verifier allows but a conversation reads otherwise."""
    verdicts = [it.kind for it in events if not it.subject]
    edits = {it.subject: it.status if it.kind == "says" else c.EMPTY for it in events if it.subject}
    if len(verdicts) + len(edits) < len(events) or any(edits[it] == c.EMPTY for it in edits.keys() - held):
        return None
    if not edits:
        return {}, {"yes": True, "no": False, "withdraws": False, "unheard": None}[verdicts[0]]
    disputes = bool(edits.keys() & question.reading)
    if verdicts == ["yes"] and question.asking and not disputes:
        return edits, True
    # To answer an echo's question is to agree with it.
    return (
        (edits, None) if not verdicts and (disputes or not question.asking or not question.reading) else None
    )


def replay_story(bot, story):
    replay, question = Replay(bot), None
    for is_move, steps in groupby(story, lambda step: isinstance(step, Move) or step.kind == "returns"):
        if is_move:
            question = list(steps)[-1]
        elif question and (line := as_line(question, list(steps), replay.chat.values.keys())):
            replay.send(*line)
        else:
            return None
    return replay


def test_verified_conversations(policy, folder):
    task = policy.hierarchy.tasks["main"]
    hooks = {"hold": lambda a, b: None, "book": lambda d: None}
    bot = dlgkit.load(folder / "test.dlg", hooks, policy=folder / "policy")
    world = World(task, {"hold": ["a", "b"], "book": ["d"]}, dt.date.today())
    whole, frame = TaskSearch(world), FrameSearch(world, 1)
    whole.run([SearchState(world, policy.start("main"), {})], 100_000)
    frame.run(frame.starts(whole.entries), 100_000)

    compared = []
    for point in [*whole.reached.values(), *frame.reached.values()]:
        story = point.story()
        if point.suppositions or not story or any(step.kind in ("fails", "refuses") for step in story):
            continue
        unanswered = isinstance(story[-1], Move)
        run = Run.restore(policy, saving.save(task, point.state) | {"unanswered": unanswered})
        if run.next().kind not in (MoveKind.CALL, MoveKind.DONE) and (replay := replay_story(bot, story)):
            assert replay.state() == run.save(), story
            compared.append(run)
    assert len(compared) > 100
    assert any(run.locked("a") for run in compared)
