import pytest

from dlgkit.nlu.words import Speller


@pytest.mark.parametrize("word", ["york", "leeds", "bolton", "bristol", "aberdeen", "nottingham"])
def test_every_single_slip_is_mended(word):
    speller = Speller([word, "zzzzzz"])
    for at in range(len(word)):
        before, letter, after = word[:at], word[at], word[at + 1 :]
        slips = {
            before + after,
            f"{before}q{after}",
            f"{before}q{letter}{after}",
            before + after[:1] + letter + after[1:],
        }
        assert {speller.nearest(slip) for slip in slips if len(slip) > 3} == {word}


def test_only_a_long_word_may_have_two_slips_and_a_tie_is_no_answer():
    speller = Speller(["nottingham", "bolton", "boston"])
    assert [speller.nearest(word) for word in ("notinghem", "baltan", "bopton")] == ["nottingham", None, None]
