import subprocess
import sys
from pathlib import Path

import pytest

from real_hass import isolated


@pytest.mark.real
def test_with_a_real_home_assistant(tmp_path):
    tests = Path(__file__).with_name("in_a_real_home.py")
    command = isolated(
        sys.executable, "-m", "pytest", "-q", "--tb=short", f"--basetemp={tmp_path / 'home'}", tests
    )
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
