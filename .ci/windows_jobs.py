"""The jobs that start other processes, run through the installed command as on a user's Windows."""

import json
import math
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

import cfl_opt as cfl

PROGRAM = Path(sys.executable).with_name("cfl-opt.exe")
MANAMANA = ("--text", "manamana", "--unit", "char", "-k", "8")


def run(*arguments: str) -> Any:
    print("cfl-opt", *arguments, flush=True)
    return json.loads(subprocess.check_output([PROGRAM, *arguments, "--json"]))


def proved(*arguments: str) -> Any:
    result = run(*arguments, "words.txt", "--time-limit", "600")  # a busy machine is no failure
    assert result["stop_reason"] == "proved", result["stop_reason"]
    return result


def try_relax_and_ilp() -> None:
    """On 3,000 words both run HiGHS in a child process."""
    assert run("relax", *MANAMANA)["objective"] == 6
    words = cfl.generators.planted_phrases(3000).documents[0]
    Path("words.txt").write_text(" ".join(words))
    lp, ilp = proved("relax"), proved("solve", "--method", "ilp")
    exact = proved("solve", "--prove", "-o", "result.json")
    assert math.ceil(lp["lower_bound"]) <= ilp["objective"] == exact["objective"]
    assert run("check", "result.json")["ok"]
    subprocess.run([PROGRAM, "show", "result.json", "-o", "result.png"], check=True)


def try_validate() -> None:
    Path("my tools").mkdir()
    Path("my tools", "solver.bat").write_text('@echo ["mana"]\n')
    Path("solver.py").write_text("import sys; open(sys.argv[1]); print('[\"mana\"]')")
    for command in (r'".\my tools\solver.bat"', rf'"{sys.executable}" .\solver.py {{}}'):
        assert run("validate", *MANAMANA, "--command", command)["objective"] == 6


def try_jobs() -> None:
    rows = run("sweep", *MANAMANA, "--lam", "0,1,8", "--jobs", "2")["rows"]
    assert [row["objective"] for row in rows] == [3, 6, 16]


if __name__ == "__main__":
    assert sys.platform == "win32"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        try_relax_and_ilp()
        try_validate()
        try_jobs()
