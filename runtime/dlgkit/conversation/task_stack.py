"""Starting, interrupting and ending tasks, and the values that `keep` carries between them."""

from dlgkit.conversation.questions import values_for
from dlgkit.conversation.state import Ending, Turn
from dlgkit.conversation.task import Task
from dlgkit.hierarchy import Run, Status
from dlgkit.nlg.acts import Apology, NameTask, Noted, Notice, WhichTask
from dlgkit_dsl.model.spec import Spec
from dlgkit_dsl.model.subtasks import Call, Confirm, Frame, HandOver, Say, Stop


def start_task(turn: Turn, name: str) -> Task:
    """Interrupt the running task with this one, or go back to it if it is already open."""
    share_kept(turn)
    return open_task(turn, name)


def open_task(turn: Turn, name: str) -> Task:
    state = turn.state
    waiting = (task for task in state.tasks if task.name == name)
    task = next(waiting, None) or Task(name, turn.resources, Run(turn.resources.policy, name))
    if not any(other is task for other in state.tasks):
        turn.begun.append(task)
    task.resumed |= any(other is task for other in state.tasks[:-1])
    task.queued = False
    state.tasks = [other for other in state.tasks if other is not task] + [task]
    _take_over(turn, task)
    return task


def end_task(turn: Turn, ending: Ending) -> None:
    """The conversation ends with its main task, whose values stay for the caller to read."""
    state, spec = turn.state, turn.resources.spec
    share_kept(turn)
    if spec.main and len(state.tasks) == 1:
        end_conversation(turn, ending)
        return
    ended = state.tasks.pop()
    state.gave_up &= not spec.subtasks[ended.name].on_gave_up
    if ending == "done":
        turn.completed = ended
        turn.finished.append(ended)
    if state.task and spec.subtasks[ended.name].triggers:
        take_up_again(turn)
    elif state.task:
        _take_over(turn, state.task)


def take_up_again(turn: Turn) -> None:
    """Go on with the task that was waiting for another."""
    task = turn.state.task
    assert task
    _take_over(turn, task)
    task.resumed = True
    spec, was_queued, task.queued = turn.resources.spec, task.queued, False
    if not was_queued:
        if task.name != spec.main:
            turn.say(Notice("resumed"))
    elif task.guessed_at is None or can_be_undone(spec, task.name):
        task.guessed_at = task.guessed_at and turn.state.turns
        turn.say(NameTask("next_task", task.name))
    else:
        drop_task(turn, task)
        turn.question = WhichTask(options=[task.name], early=dict(task.said))


def can_be_undone(spec: Spec, task: str) -> bool:
    """Not if it may act or end the conversation unasked, nor if a "no" would answer its first question."""
    has_consent = False
    for part in spec.parts_under(task):
        if isinstance(part, Stop | HandOver) or (isinstance(part, Call) and not (part.asks or has_consent)):
            return False
        if isinstance(part, Confirm | Call):
            has_consent = isinstance(part, Confirm) and part.when is None
    first = next((part for part in spec.parts_under(task) if isinstance(part, Frame)), None)
    return first is None or not spec.slots[first.slots[0]].type.yes_no


def drop_task(turn: Turn, task: Task) -> None:
    """As if it had never been started."""
    turn.state.tasks = [other for other in turn.state.tasks if other is not task]


def end_conversation(turn: Turn, ending: Ending) -> None:
    if ending in ("done", "handed_over"):
        turn.finished += turn.state.tasks[-1:]
    turn.state.status = "failed" if turn.state.gave_up and ending != "handed_over" else ending
    if all(isinstance(act, Apology | Noted) for act in turn.statements):
        turn.say(Notice({"done": "finished", "handed_over": "handed_over"}.get(ending, "goodbye")))


def give_up(turn: Turn) -> None:
    state, spec = turn.state, turn.resources.spec
    rescue = next((root for root in spec.roots if spec.subtasks[root].on_gave_up), None)
    turn.question = None
    state.failures = 0
    own_up(turn)
    if rescue is None or state.gave_up:
        # Giving up is its own apology.
        turn.statements = [act for act in turn.statements if not isinstance(act, Apology)]
        turn.say(Notice("gave_up"))
        state.status = "failed"
        return
    if not isinstance(spec.subtasks[rescue].parts[0], Say):
        turn.say(Notice("change_tack"))
    state.tasks = [start_task(turn, rescue)]
    state.gave_up = True


def own_up(turn: Turn, task: Task | None = None) -> None:
    """Leaving a task, by default the running one, undoes none of its calls."""
    task = task or turn.state.task
    if task and task.keys:
        turn.say(Notice("may_stand"))
    elif task and task.has_acted:
        turn.say(Notice("still_stands"))


def own_up_to_not_acting(turn: Turn, task: Task) -> None:
    """A user who leaves a task before its call may believe that it has been done."""
    spec = turn.resources.spec
    acts = any(isinstance(part, Call) for part in spec.parts_under(task.name))
    if task.keys or task.has_acted:
        own_up(turn, task)
    elif acts and spec.subtasks[task.name].triggers:
        turn.say(NameTask("not_done", task.name))
    elif acts:
        turn.say(Notice("nothing_done"))


def share_kept(turn: Turn) -> None:
    """Let other tasks see the running task's `keep` values, as they now stand."""
    state, slots = turn.state, turn.resources.spec.slots
    if task := state.task:
        others = {slot: value for slot, value in state.kept.items() if slot not in task.slots}
        state.kept = others | {slot: value for slot, value in task.said.items() if slots[slot].keep}


def _take_over(turn: Turn, task: Task) -> None:
    state = turn.state
    task.run.trouble, task.run.volunteered = state.trouble, state.volunteered
    for slot, value in values_for(task.slots, state.kept).items():
        if task.said.get(slot) != value and not task.run.locked(slot):
            task.fill(slot, value, Status.HIGH)
