"""A policy is each task's tables of values. Its file is a line of JSON, then those values, compressed."""

import json
import os
import sys
import zlib
from array import array
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, Self

import platformdirs
from attrs import evolve, frozen

from dlgkit.engine.codes import NONE
from dlgkit.engine.state import EngineState, new_state
from dlgkit.hierarchy import audiences
from dlgkit.hierarchy.compiler import Hierarchy, compile_spec
from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.files import write_atomically

FORMAT = "dlgkit policy"
VERSION = 2
SIGNATURE = json.dumps({"format": FORMAT}).removesuffix("}").encode()
MAX_HEADER = 65_536


class PolicyError(DlgError):
    """A policy file, or a saved dialogue, is damaged or belongs to another spec."""


@frozen(eq=False, repr=False)
class Policy:
    hierarchy: Hierarchy
    q_values: Mapping[str, "array[float]"]
    """By task. One with none is run by the fallback alone."""
    method: str = "default"
    style: str | None = None
    """The one style that it keeps to, if it does not switch."""
    for_callers: "Mapping[str, array[float]] | None" = None
    """The values for users who speak, if they have their own."""

    @classmethod
    def fallback(cls, hierarchy: Hierarchy) -> Self:
        return cls(hierarchy, {})

    @property
    def spoken(self) -> "Policy":
        """The policy that a caller gets, with callers as its simulated users unless the spec has its own."""
        hierarchy = audiences.for_callers(self.hierarchy) or self.hierarchy
        return evolve(self, hierarchy=hierarchy, q_values=self.for_callers or self.q_values, for_callers=None)

    def start(self, task: str) -> EngineState:
        """The state in which a dialogue begins."""
        compiled = self.hierarchy.tasks[task]
        pinned = NONE if self.style is None else compiled.outline.styles.get(self.style, len(compiled.styles))
        state = new_state(compiled.tree, self.q_values.get(task, ()), self.method == "paper", pinned)
        state.facts[:] = compiled.first_facts
        return state

    def save(self, path: str | os.PathLike[str]) -> None:
        """Whatever happens meanwhile, the file is either as it was or whole."""
        spec, values = self.hierarchy.spec, array("d")
        for table in (*self.q_values.values(), *(self.for_callers or {}).values()):
            values += table
        header = {"format": FORMAT, "version": VERSION, "spec": spec.name, "shape": self.hierarchy.shape}
        header |= {"method": self.method, "style": self.style, "tasks": list(self.q_values)}
        header |= {"callers": self.for_callers is not None, "trusts_offers": self.hierarchy.trusts_offers}
        contents = json.dumps(header).encode() + b"\n" + zlib.compress(little_endian(values), level=1)
        try:
            is_device = Path(path).exists() and not Path(path).is_file()  # /dev/null must not be replaced
            (Path.write_bytes if is_device else write_atomically)(Path(path), contents)
        except OSError as error:
            raise PolicyError(f"cannot write the policy {path}: {error.strerror}") from None

    @classmethod
    def load(cls, path: str | os.PathLike[str], hierarchy: Hierarchy) -> Self:
        try:
            with Path(path).open("rb") as file:
                header = read_header(file, path)
                hierarchy = as_trained(hierarchy, header, path)
                sizes = {task: hierarchy.tasks[task].tree.cells for task in header["tasks"]}
                typed, *spoken = read_tables(file, sizes, 2 if header.get("callers") else 1)
                style = header["style"] and str(header["style"])
                return cls(hierarchy, typed, str(header["method"]), style, *spoken)
        except OSError as error:
            raise PolicyError(f"cannot read the policy {path}: {error.strerror}") from None
        except (zlib.error, EOFError, KeyError, TypeError):
            raise PolicyError(f"the policy {path} is truncated or damaged; train it again") from None


def cached_policy_path(hierarchy: Hierarchy) -> Path:
    return platformdirs.user_cache_path("dlgkit") / "policies" / f"{hierarchy.key}.{VERSION}.policy"


def refuse_to_replace(path: Path) -> None:
    """Raise unless saving a policy there would lose nothing but another policy."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(len(SIGNATURE))
        if not SIGNATURE.startswith(start):
            raise PolicyError(f"{path} exists and is not a policy, so it was left as it is")


def little_endian(values: "array[float]") -> "array[float]":
    if sys.byteorder == "big":
        values.byteswap()
    return values


def read_header(file: BinaryIO, path: object) -> dict[str, Any]:
    try:
        header = json.loads(file.readline(MAX_HEADER))
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise PolicyError(f"{path} is not a dlgkit policy, or is truncated")
    if header["version"] not in range(1, VERSION + 1):
        raise PolicyError(
            f"the policy {path} has format version {header['version']!r}, not 1 to {VERSION}; train it again"
        )
    return header


def as_trained(hierarchy: Hierarchy, header: Mapping[str, Any], path: object) -> Hierarchy:
    """The spec's hierarchy as the policy knew it."""
    name = hierarchy.spec.name
    if header["spec"] != name:
        raise PolicyError(f"the policy {path} was trained for the spec {header['spec']!r}, not for {name!r}")
    shape, trained = header["shape"], header["tasks"]  # With no tables, nothing can be out of step.
    if shape != hierarchy.shape and not header.get("trusts_offers"):
        hierarchy = compile_spec(hierarchy.spec, trusts_offers=False)
    if trained and shape != hierarchy.shape and shape != hierarchy.shape_for(trained):
        raise PolicyError(
            f"the policy {path} was trained for another version of the spec {name!r}, "
            "with other slots, parts, observations, rules or rewards; train it again"
        )
    return hierarchy


def read_tables(file: BinaryIO, sizes: dict[str, int], copies: int) -> list[dict[str, "array[float]"]]:
    values = array("d")
    expected = copies * sum(sizes.values()) * values.itemsize
    inflater = zlib.decompressobj()
    contents = inflater.decompress(file.read(2 * expected + MAX_HEADER), expected + 1)
    if len(contents) != expected or not inflater.eof:
        raise EOFError
    values.frombytes(contents)
    little_endian(values)
    policies: list[dict[str, array[float]]] = [{} for _ in range(copies)]
    start = 0
    for tables in policies:
        for task, size in sizes.items():
            tables[task] = values[start : start + size]
            start += size
    return policies
