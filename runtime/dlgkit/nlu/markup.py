"""What messengers wrap around a user's words: links, mentions, shortcodes and struck-out text.

Markup is blanked rather than cut, so a position in the plain text is the same position in what was typed.
"""

import re

_SHORTCODES = {
    "👍": ("+1", "thumbsup", "thumbs_up"),
    "👎": ("-1", "thumbsdown", "thumbs_down"),
    "👌": ("ok_hand", "ok"),
    "✅": ("white_check_mark", "heavy_check_mark", "check_mark", "ballot_box_with_check"),
    "❌": ("x", "cross_mark", "negative_squared_cross_mark", "heavy_multiplication_x", "no_good"),
    "🛑": ("octagonal_sign", "stop_sign", "no_entry", "no_entry_sign", "raised_hand", "hand"),
    "🙂": ("slightly_smiling_face", "slight_smile", "smile", "smiley", "blush", "grinning", "grin"),
    "🙏": ("pray", "raised_hands", "clap", "tada", "heart", "100"),
    **{
        str(digit): (name,)
        for digit, name in enumerate(
            ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
        )
    },
}
_PICTURES = {name: picture for picture, names in _SHORTCODES.items() for name in names}
_SOME_PICTURE = "□"

_MAY_HAVE_MARKUP = re.compile(r"[<:~&\]]")
_MARKUP = re.compile(
    r"""
      <(?:mailto:|tel:|https?://)[^\s<>|]{1,500}\|(?P<label>[^<>]{1,500})>
    | <(?:mailto:|tel:|(?=https?://))(?P<target>[^\s<>|]{1,500})>
    | \[(?P<text>[^\[\]]{1,500})\]\((?:mailto:|tel:|https?://)[^\s()]{1,500}\)
    | <[@\#!][!&]?\w{1,40}(?:\|[^<>]{1,80})?>                             # a mention
    | (?<!\S)(?P<tildes>~~?)[^\s~](?:[^~]{0,200}[^\s~])?(?P=tildes)(?![\w~])  # struck out
    | :skin-tone-\d:
    | (?<!\d):(?P<shortcode>[+-]1|100|[a-z][a-z0-9_+-]{0,40}):(?!\w)
    | &(?P<escape>amp|lt|gt);
    """,
    re.VERBOSE,
)


def without_markup(text: str) -> str:
    """The words that a reader of the message would see, each where it stood."""
    return _MARKUP.sub(_shown, text) if _MAY_HAVE_MARKUP.search(text) else text


def _shown(match: re.Match[str]) -> str:
    shown = ""
    if part := next((name for name in ("label", "target", "text") if match[name]), None):
        shown = " " * (match.start(part) - match.start()) + match[part]
    elif match["shortcode"]:
        shown = " " + _PICTURES.get(match["shortcode"], _SOME_PICTURE)
    elif match["escape"]:
        shown = {"amp": "&", "lt": "<", "gt": ">"}[match["escape"]]
    return shown.ljust(len(match[0]))
