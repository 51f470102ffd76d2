import random
import re
import subprocess
import sys
from itertools import count

import pytest

import dlgkit
from dlgkit.hierarchy import Policy, compile_spec
from dlgkit_dsl import limits, patterns

MAIN = "subtask main\n  collect a\n"

EXPONENTIAL = {
    r"([\u0430-\u044f]+ ?)+": "я" * 250 + "!",
    r"(\w+ ?)+": "a" * 250 + "!",
    r"(a|aa)+": "a" * 250 + "!",
    r"(a{1,30}){1,30}": "a" * 250 + "!",
    r"(?i)(ab|AB)+": "ab" * 120 + "!",
    r"([a-z0-9]+[._-]?)+@x": "a" * 250 + "!@x",
    r"(?=(a+)+b)c": "a" * 250 + "c",
}


@pytest.mark.parametrize("pattern", EXPONENTIAL)
def test_a_pattern_that_would_take_years_turns_the_text_down(load, pattern):
    load(f'slot a: pattern "{pattern}"\n{MAIN}')
    assert not patterns.matches(pattern, EXPONENTIAL[pattern])


def test_the_author_is_told_once_and_not_the_text(caplog):
    for _ in range(2):
        assert not patterns.matches("(z|zz)+", "z" * 250 + "!")
    [message] = caplog.messages
    assert '"(z|zz)+" took too long' in message
    assert "zzz" not in message


def test_a_slow_pattern_sits_out_the_rest_of_its_line_only():
    with patterns.OneLine():
        assert not patterns.matches("(b|bb)+", "b" * 250 + "!")
        assert not patterns.matches("(b|bb)+", "b")
        assert patterns.matches("b+", "b")
    assert patterns.matches("(b|bb)+", "b")


def test_many_matches_that_each_finish_share_one_allowance(monkeypatch, caplog):
    clock = count(step=limits.PATTERN_SECONDS_PER_LINE / 4)
    monkeypatch.setattr(patterns.time, "thread_time", lambda: next(clock))
    with patterns.OneLine():
        assert [patterns.matches("q+", "q") for _ in range(6)] == [True] * 4 + [False] * 2
    assert len(caplog.messages) == 1
    assert patterns.matches("q+", "q")


@pytest.mark.parametrize(
    ("pattern", "text"),
    [("a{e}", "a{e}"), ("a{e}", "b"), ("[a[:digit:]]", "1"), ("[a[:digit:]]", "d]"), (r"\w+", "m²"),
     (r"\w+", "e\u0301"), ("(?i)ss", "ß"), ("(?x)a{1, 2} # [", "a{1,2}"), (r"(?a)\w", "é"),
     (r"(?P<x>a)?(?(x)b|c)(?P=x)", "aba"), (r"(\d[ -]?){13,19}", "4111 1111 1111 1111")],
)  # fmt: skip
def test_a_pattern_means_what_it_does_to_python(pattern, text):
    assert patterns.matches(pattern, text) == bool(re.fullmatch(pattern, text))


ATOMS = [*"abAé1 .^$", r"\w", r"\W", r"\d", r"\D", r"\s", r"\S", r"\b", r"\B", r"\Z", "[a-c]", "[^a]",
         r"[^\W\d]", r"[\s1-]", "{e}", "(?<=a)", r"(?<!\d)"]  # fmt: skip
GROUPS = ["(", "(?:", "(?i:", "(?-i:", "(?s:", "(?>", "(?=", "(?!"]


def random_pattern(rng, depth=0):
    pieces = []
    for _ in range(rng.randint(1, 2)):
        piece = rng.choice(ATOMS)
        if depth < 2 and rng.random() < 0.3:
            branches = (random_pattern(rng, depth + 1) for _ in range(rng.randint(1, 2)))
            piece = f"{rng.choice(GROUPS)}{'|'.join(branches)})"
        pieces.append(piece + rng.choice(["", "", "", "*", "+", "?", "+?", "{1,2}"]))
    return "".join(pieces)


def test_random_patterns_mean_what_they_do_to_python():
    rng, matched = random.Random(0), 0
    for _ in range(300):
        pattern = rng.choice(["", "", "(?i)", "(?a)", "(?ai)", "(?m)"]) + random_pattern(rng)
        for _ in range(0 if patterns.fault_in(pattern) else 30):
            text = "".join(rng.choices("aabAéÉ1٣² _-\n\x1c\u0301", k=rng.randint(1, 3)))
            expected = bool(re.fullmatch(pattern, text))
            assert patterns.matches(pattern, text) == expected, (pattern, text)
            matched += expected
    assert matched > 200


def test_checking_a_spec_does_not_import_the_matcher(tmp_path):
    path = tmp_path / "bot.dlg"
    path.write_text(f'dialogue bot\nslot a: pattern "[0-9]+"\n{MAIN}')
    program = "import sys, dlgkit_dsl; dlgkit_dsl.load_spec(sys.argv[1]); sys.exit('regex' in sys.modules)"
    subprocess.run([sys.executable, "-c", program, path], check=False)  # Lark imports it, to fill the cache.
    assert subprocess.run([sys.executable, "-c", program, path], check=False).returncode == 0


def test_a_bot_asks_again_after_a_line_that_its_pattern_cannot_finish(load, caplog, tmp_path):
    spec = load(f'slot a: pattern "([а-я]|[а-я][а-я])+"\n{MAIN}')
    Policy.fallback(compile_spec(spec)).save(tmp_path / "policy")
    chat = dlgkit.load(spec.path, policy=tmp_path / "policy").start()
    assert chat.send(("я" * 200 + "1 ") * 45).asking == ("a",)
    assert "a" not in chat.values
    assert sum("took too long" in message for message in caplog.messages) == 1
    chat.send("иван")
    assert chat.values["a"] == "иван"
