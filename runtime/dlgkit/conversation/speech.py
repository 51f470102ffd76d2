"""The event of a spoken turn: what a recogniser made of it, and any keys pressed."""

from collections.abc import Iterable
from numbers import Real

from attrs import field, frozen

from dlgkit.conversation.errors import BadSpeech

Alternatives = Iterable[tuple[str, float]]

MOST_ALTERNATIVES = 10
"""Any after these are left unread."""
MOST_KEYS = 64


def _checked_alternatives(given: Alternatives) -> tuple[tuple[str, float], ...]:
    pairs: list[tuple[str, float]] = []
    for alternative in given:
        match alternative:
            case [str(text), probability] if _is_probability(probability):
                pairs.append((text, float(probability)))
            case _:  # The words may be a secret, so they are not quoted.
                raise BadSpeech("Each alternative must be a text and its probability, from 0 to 1.")
    return tuple(pairs[:MOST_ALTERNATIVES])


def _is_probability(number: object) -> bool:
    """Rounding may take a recogniser's just over 1."""
    return isinstance(number, Real) and 0 <= float(number) <= 1.001


def _checked_keys(keys: str) -> str:
    if not isinstance(keys, str) or len(keys) > MOST_KEYS or keys.strip("0123456789*#"):
        raise BadSpeech(f"Keys must be a text of at most {MOST_KEYS} digits, * and #.")
    return keys


@frozen(repr=False)
class Speech:
    alternatives: tuple[tuple[str, float], ...] = field(converter=_checked_alternatives)
    """`(text, probability)` pairs, best first."""
    keys: str = field(default="", converter=_checked_keys, kw_only=True)
    interrupted: bool = field(default=False, kw_only=True)
    """The user spoke before the reply had ended."""

    @property
    def is_silence(self) -> bool:
        return not (self.keys or any(text.strip() for text, _ in self.alternatives))
