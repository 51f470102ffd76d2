"""Arguments that several subcommands share."""

from importlib.resources import files
from pathlib import Path

import click


def bundled_examples() -> dict[str, Path]:
    folder = Path(str(files("dlgkit") / "specs"))
    return {path.stem: path for path in sorted(folder.glob("*.dlg"))}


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
