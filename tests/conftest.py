import os
import signal
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

os.environ["MPLBACKEND"] = "agg"  # no windows on a machine with a screen


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("posix"):
        pytest.skip("needs what Windows lacks")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference instances and corpora, which is not part of the project."""
    if not (SHARED / "instances").is_dir():
        pytest.skip("needs the reference instances")
    return SHARED


@pytest.fixture
def public_data(shared, monkeypatch):
    """`cfl.datasets` finds every public text on this machine."""
    monkeypatch.setenv("CFL_OPT_DATA", str(shared / "data"))


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    """No test reaches a real source. One that serves files on loopback sets its own `SOURCES`."""
    from cfl_opt.datasets import sources

    nowhere = {name: s._replace(url=f"nowhere://{name}") for name, s in sources.SOURCES.items()}
    monkeypatch.setattr(sources, "SOURCES", nowhere)


@pytest.fixture(scope="session", autouse=True)
def hears_ctrl_c():
    """A shell starts a background job with Ctrl-C ignored, and several tests press it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
