import os
import subprocess
import sys
from pathlib import Path

from cli.running import MANAMANA, run

RESULT = Path(__file__).parents[1] / "fixtures" / "result-v1.json"


def test_a_figure_needs_no_working_window_system(tmp_path):
    command = [sys.executable, "-m", "cfl_opt", "show", RESULT, "-o", tmp_path / "result.png"]
    subprocess.run(command, check=True, env=os.environ | {"MPLBACKEND": "module://missing"})
    assert (tmp_path / "result.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_that_ends_early_is_not_taken_for_an_abort(monkeypatch):
    def truncated(*_, **__):
        raise EOFError("Ran out of input")

    monkeypatch.setattr("cfl_opt.cli.solve.solve", truncated)
    assert "a file ends too early: Ran out" in run("solve", *MANAMANA, status=2).stderr
