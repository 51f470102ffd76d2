import pytest

from nlu.bots import BANK, COMBOIO, understand


@pytest.mark.parametrize(
    ("line", "picked"),
    [
        ("the second", 1),
        ("the second one please", 1),
        ("number 2", 1),
        ("2", 1),
        ("one", 0),
        ("I'll take 1 please", 0),
        ("the 2", 1),
        ("the last one", 2),
        ("the middle one", 1),
        ("yes, the 3rd", 2),
        ("not the first, the second", 1),
        ("4", None),
        ("0", None),
        ("1.5", None),
        ("not the first", None),
        ("the first or the second", None),
        ("the first is wrong", None),
        ("is it the second?", None),
        ("the second floor", None),
        ("at 2", None),
        ("on the 2nd", None),
        ("that one", None),
        ("one second", None),
    ],
)
def test_an_option_is_picked_by_its_place(line, picked):
    assert understand(BANK, line, options=3).picked == picked


def test_an_even_list_has_no_middle():
    assert understand(BANK, "the middle one", options=4).picked is None


def test_a_pick_fills_no_slot_and_needs_a_list():
    assert not understand(BANK, "2", options=3).values
    assert understand(BANK, "the second").picked is None


def test_the_picker_speaks_the_language_of_the_spec():
    assert [understand(COMBOIO, line, options=3).picked for line in ("a segunda", "o último")] == [1, 2]
