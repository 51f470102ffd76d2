"""What several subcommands are given: arguments, options and optional libraries."""

from importlib.util import find_spec
from pathlib import Path

import click

from dlgkit_dsl.errors import DlgError
from dlgkit_dsl.files import EXAMPLES

EXTRAS = {
    "plot": ("matplotlib",),
    "lsp": ("pygls",),
    "serve": ("starlette", "uvicorn", "redis"),
    "voice": ("huggingface_hub", "onnxruntime", "tokenizers"),
    "homeassistant": ("websockets", "wyoming"),
}


def bundled_examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(EXAMPLES.glob("*.dlg"))}


class SpecPath(click.ParamType[Path]):
    """A spec's path, or the name of a bundled example."""

    name = "spec"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        if Path(value).is_file():
            return Path(value)
        examples = bundled_examples()
        if value not in examples:
            self.fail(
                f"there is no file {value}. The bundled examples are {', '.join(examples)}.", param, ctx
            )
        return examples[value]


spec_argument = click.argument("path", metavar="SPEC", type=SpecPath())
policy_option = click.option(
    "--policy",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file from `dlg train -o`. Default: the cached policy, trained if need be.",
)
logs_argument = click.argument(
    "logs",
    metavar="LOG...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
log_option = click.option(
    "--log",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Append each turn to this file, for `dlg review` and `dlg fit`. Secrets are left out.",
)
seed_option = click.option(
    "--seed", type=int, default=0, show_default=True, help="The same seed gives the same result."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for other programs.")


def require_extra(extra: str) -> None:
    if missing := [module for module in EXTRAS[extra] if find_spec(module) is None]:
        raise DlgError(
            f"This needs the {extra} extra, and {missing[0]} is missing. "
            f'Install it from a clone of dlgkit: pip install ".[{extra}]"'
        )
