"""Runs `dlg` as a process of its own, on specs that need no training."""

import sys
import textwrap
from pathlib import Path

from dlgkit.hierarchy import Policy, cached_policy_path, compile_spec
from dlgkit_dsl import load_spec

DLG = str(Path(sys.executable).with_name("dlg"))


def write_spec(folder, source, hooks=None):
    """The fallback rules stand in the cache, so that each reply is known and numba is never compiled."""
    path = folder / "bot.dlg"
    heading = "dialogue bot\n"
    if hooks:
        (folder / "hooks.py").write_text(textwrap.dedent(hooks), encoding="utf-8")
        heading += 'hooks "hooks.py"\n'
    path.write_text(heading + textwrap.dedent(source), encoding="utf-8")
    cache_fallback_policy(path)
    return path


def cache_fallback_policy(spec):
    hierarchy = compile_spec(load_spec(spec))
    Policy.fallback(hierarchy).save(cached_policy_path(hierarchy))
