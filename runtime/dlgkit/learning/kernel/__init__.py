"""The engine and the simulation, compiled by numba. A spec is only data to it, so it compiles once."""

# mypy: disable-error-code="misc"

import hashlib
import inspect
import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import codegen, compiler, event
from numba.extending import register_jitable

from dlgkit.engine import action_selection, acts, codes, observations, state, structure, transitions, turn
from dlgkit.learning.kernel import pointers
from dlgkit.learning.simulation import actor_critic, conditions, dialogue, hsmq, simulation_state, user

ENGINE = (action_selection, acts, codes, observations, state, transitions, turn)
SIMULATION = (actor_critic, conditions, dialogue, hsmq, simulation_state, user)
JITTED = (*ENGINE, *SIMULATION)
SOURCES = (*JITTED, structure, pointers)

NOT_INLINED = (
    observations.run,
    observations.progress,
    transitions.undo,
    transitions.empty,
    transitions.take_back_consent,
    turn.vouch,
    transitions.review_slot,
    transitions.review_part,
    conditions.reveal_all,
    action_selection.fallback_choice,
    action_selection.is_legal,
    action_selection.sift,
    user.utter,
    user.corrects_search,
    user.speak_first,
    hsmq.decide,
    hsmq.learn,
    actor_critic.learn,
    actor_critic.add_equations,
    actor_critic.appraise_ending,
    actor_critic.review_endings,
)
"""Large or rarely run, so inlining them would only slow the compiler."""

Kernel = Callable[[int, int, int], None]
SIGNATURE = (numba.int64,) * 3
DAMAGED_CACHE = (EOFError, pickle.UnpicklingError)

simulation_at = pointers.object_at(simulation_state.Simulation)


def play_packed(address: int, first: int, count: int) -> None:
    dialogue.play(simulation_at(address), first, count)


PRIVATE_METHODS = ("_ensure_finalized", "_optimize_final_module", "_get_module_for_linking")
"""What `UnoptimisedLibrary` relies on. If numba drops one, the same kernel just takes longer to compile."""


class UnoptimisedLibrary(codegen.JITCodeLibrary):
    """numba makes optimised machine code for every function, each with a copy of all that it calls.

    Only the outermost is ever run, so the others stay as LLVM's IR, which saves most of the wait.
    """

    _final_module_is_linked = False

    def _ensure_finalized(self) -> None:
        if not self._final_module_is_linked:
            self.finalize()

    def _optimize_final_module(self) -> None:
        self._final_module_is_linked = True
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class InnerCompiler(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, _: None, *rest: Any) -> None:
        super().__init__(typing, target, UnoptimisedLibrary(target.codegen(), "inner"), *rest)


class Announcer(event.Listener):
    """numba starts compiling only if its cache has nothing to load."""

    def __init__(self, announce: Callable[[], None]) -> None:
        self._pending = [announce]

    def on_start(self, _: event.Event) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, _: event.Event) -> None:
        pass


def inner_compiler() -> type[compiler.CompilerBase]:
    has_all = all(hasattr(codegen.JITCodeLibrary, name) for name in PRIVATE_METHODS)
    return InnerCompiler if has_all else compiler.Compiler


@cache
def dispatcher() -> numba.core.dispatcher.Dispatcher:
    for module in JITTED:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                options = {"error_model": "numpy", "forceinline": function not in NOT_INLINED}
                register_jitable(pipeline_class=inner_compiler(), **options)(function)
    # numba watches only this file, but names its cache after the function.
    sources = b"".join(Path(inspect.getfile(module)).read_bytes() for module in SOURCES)
    variant = "checked" if numba.core.config.BOUNDSCHECK else "unchecked"
    play_packed.__qualname__ = f"play_{variant}_{hashlib.sha256(sources).hexdigest()[:16]}"
    try:
        return numba.njit(play_packed, nogil=True, cache=True)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return numba.njit(play_packed, nogil=True)


def load_kernel(on_compile: Callable[[], None]) -> Kernel:
    kernel: Kernel
    with event.install_listener("numba:compile", Announcer(on_compile)):
        try:
            kernel = dispatcher().compile(SIGNATURE)
        except DAMAGED_CACHE:
            dispatcher().recompile()  # which empties the cache's index, and has no signature yet to compile
            kernel = dispatcher().compile(SIGNATURE)
    return kernel
