import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("posix"):
        pytest.skip("needs what Windows lacks")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference instances and corpora, which is not part of the project."""
    if not (SHARED / "instances").is_dir():
        pytest.skip("needs the reference instances")
    return SHARED
