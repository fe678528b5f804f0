import os
import subprocess
import sys
from pathlib import Path

RESULT = Path(__file__).parents[1] / "fixtures" / "result-v1.json"


def test_a_figure_needs_no_working_window_system(tmp_path):
    command = [sys.executable, "-m", "cfl_opt", "show", RESULT, "-o", tmp_path / "result.png"]
    subprocess.run(command, check=True, env=os.environ | {"MPLBACKEND": "module://missing"})
    assert (tmp_path / "result.png").read_bytes().startswith(b"\x89PNG")
