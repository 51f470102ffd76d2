import os
from pathlib import Path

import pytest

pytest_plugins = ["server_fixtures"]

# Models are downloaded once, to the real cache, although each run has private folders for all else.
os.environ.setdefault(
    "HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "huggingface"))
)

# Many tests start `dlg`, which would otherwise compile its sources every time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_addoption(parser):
    parser.addoption("--real", action="store_true", help="also run the tests marked real, and allow no skip")


def pytest_runtest_setup(item):
    is_real = item.get_closest_marker("real") or "redis_server" in getattr(item, "fixturenames", ())
    if is_real and not item.config.getoption("--real"):
        pytest.skip("needs a real model, browser or service; .ci/run installs them and passes --real")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return refuse_a_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return refuse_a_skip((yield), collector.config)


def refuse_a_skip(report, config):
    if report.skipped and config.getoption("--real"):
        report.outcome, report.longrepr = "failed", f"With --real, nothing may be skipped: {report.longrepr}"
    return report


# The compiled kernel then checks every index. numba reads this once, when it is imported.
os.environ["NUMBA_BOUNDSCHECK"] = "1"


@pytest.fixture(scope="session", autouse=True)
def private_user_folders(tmp_path_factory):
    """Keep policies and stores out of the real cache and data folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield
