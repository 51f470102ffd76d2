"""The declarations of one word and one value, each given once at most."""

import os
import re
from pathlib import Path

from dlgkit_dsl.checking.names import Names, path_of
from dlgkit_dsl.diagnostics import closest
from dlgkit_dsl.syntax.trees import Word, number_of, text_of

SETTINGS = ("hooks", "patience", "region", "timezone", "model")


def _given(setting: str, names: Names) -> Word | None:
    node = names.only(names.all(setting))
    return node.children[0] if node else None


def read_hooks(names: Names) -> Path | None:
    word = _given("hooks", names)
    return path_of(word) if word else None


def read_patience(names: Names) -> int:
    number = _given("patience", names)
    patience = number_of(number) if number else 3
    if number and (isinstance(patience, float) or not 1 <= patience <= 1000):
        names.problems.error(number.span, "Patience is a whole number of turns, from 1 to 1000.")
    return int(patience)


def read_region(names: Names) -> str | None:
    if (word := _given("region", names)) is None:
        return None
    if word not in (countries := read_countries()):
        wanted = word.replace("_", " ").upper()
        # Some have a second name in brackets: "Britain (UK)".
        spellings = {code: [code, *re.split(r" \(|\)", name.upper())] for code, name in countries.items()}
        meant = [code for code in countries if wanted in spellings[code]]
        hint = f"Did you mean `{meant[0]}`?" if meant else "Write its two capital letters, such as GB or BR."
        names.problems.error(word.span, f"`{word}` is not a country's code.", hint)
    return str(word)


def read_countries() -> dict[str, str]:
    """Each one's name, by its code in ISO 3166."""
    import pkgutil

    table = (pkgutil.get_data("tzdata", "zoneinfo/iso3166.tab") or b"").decode()
    return dict(line.split("\t", 1) for line in table.splitlines() if not line.startswith("#"))


def read_zones() -> list[str]:
    """Those named after a place. An abbreviation such as EST is seldom what is meant."""
    import zoneinfo

    return sorted(key for key in zoneinfo.available_timezones() if "/" in key)


def read_currencies() -> list[str]:
    from babel.numbers import list_currencies

    return sorted(list_currencies())


def read_timezone(names: Names) -> str | None:
    if (word := _given("timezone", names)) is None:
        return None
    import zoneinfo

    zone = text_of(word)
    try:
        zoneinfo.ZoneInfo(zone)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        by_city = {key.rpartition("/")[2]: key for key in read_zones()}
        city = closest(zone.rpartition("/")[2].replace(" ", "_"), by_city)
        hint = f'Did you mean "{by_city[city]}"?' if city else 'Name a city, as in "Europe/London".'
        names.problems.error(word.span, f"There is no time zone called {word}.", hint)
    return zone


def read_model(names: Names) -> str | Path | None:
    if (word := _given("model", names)) is None:
        return None
    name = text_of(word)
    if not name.strip():
        hint = "Give a folder, or a sentence encoder's name on Hugging Face."
        names.problems.error(word.span, "This names no model.", hint)
    return path_of(word) if os.path.isdir(path_of(word)) else name  # noqa: PTH112 (it never raises)
