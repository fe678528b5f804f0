"""The walk-through of an outside solver prints what its page says."""

import os
import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[1] / "docs" / "validation.md"


@pytest.mark.slow
@pytest.mark.posix
def test_the_ten_line_solver(tmp_path):
    shutil.copy(files("cfl_opt") / "data" / "sample.txt", tmp_path)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    steps = re.findall(r"```sh\n([^`]*)```(?:\s+```text\n([^`]*)```)?", PAGE.read_text("utf-8"))
    assert sum(bool(shown) for _, shown in steps) == 3
    for script, shown in steps:
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        expected, is_cut, _ = shown.partition("…")
        lines = (line.rstrip() for line in done.stdout.splitlines() if "──" not in line)  # no rules
        printed = "".join(line + "\n" for line in lines)
        assert (printed[: len(expected)] if is_cut or not shown else printed) == expected
    assert len((tmp_path / "pieces.py").read_text().splitlines()) == 10
    assert (tmp_path / "paper" / "profile.png").exists()
