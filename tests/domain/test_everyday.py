import pytest

from everyday import FOLDER, RealHome


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.txt")), ids=lambda path: path.stem)
def test_everyday_lines_are_right_after_one_turn(path, tmp_path):
    home = RealHome(path, tmp_path)
    assert home.cases
    assert list(home.misses()) == []
