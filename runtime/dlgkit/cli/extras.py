"""The optional libraries, and what to say when they are missing."""

from importlib.util import find_spec

from dlgkit_dsl.errors import DlgError

MODULES = {"plot": ("matplotlib",), "lsp": ("pygls",), "serve": ("starlette", "uvicorn", "redis")}


def require_extra(extra: str) -> None:
    if missing := [module for module in MODULES[extra] if find_spec(module) is None]:
        raise DlgError(
            f"This needs the {extra} extra, and {missing[0]} is missing. "
            f'Install it from a clone of dlgkit: pip install ".[{extra}]"'
        )
