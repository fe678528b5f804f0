"""What only a real process can show: signals, kills, notebooks and read-only installs."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import cfl_opt as cfl

PACKAGE = Path(cfl.__file__).parent

CTRL_C_AGAIN_AND_AGAIN = """
import os, random, signal, threading
import cfl_opt as cfl
signal.signal(signal.SIGINT, signal.default_int_handler)
rng = random.Random(0)
problem = cfl.Problem(cfl.Corpus.from_texts(["".join(rng.choices("acgt", k=3000))], unit="char"))
cfl.solve(problem, time_limit=2, threads=1)
for _ in range(30):
    timer = threading.Timer(rng.uniform(0.005, 0.05), os.kill, (os.getpid(), signal.SIGINT))
    start = lambda point: timer.ident is None and timer.start()
    print(cfl.solve(problem, threads=1, progress=start).stop_reason)
"""

NOTEBOOK_CELL = """
import random, psutil, cfl_opt as cfl
text = "".join(random.Random(0).choices("acgt", k=300))
problem = cfl.Problem(cfl.Corpus.from_texts([text], unit="char"))
print(cfl.solve(problem, "ilp", time_limit=1).stop_reason, flush=True)
cues = ["go"]
def show(point):
    if point.lower_bound and cues:
        print(cues.pop(), flush=True)
result = cfl.solve(problem, "ilp", threads=1, progress=show)
print("", result.stop_reason, psutil.Process().children())
"""


def python(*arguments, **options):
    return subprocess.check_output([sys.executable, *arguments], text=True, **options)


@pytest.mark.posix
def test_ctrl_c_at_any_moment_gives_a_result():
    assert python("-c", CTRL_C_AGAIN_AND_AGAIN).split() == ["interrupted"] * 30


def test_a_killed_sweep_resumes_from_its_finished_rows(tmp_path):
    command = ["-m", "cfl_opt", "sweep", "--text", "aaaaaabbbabaaaab", "--unit", "char"]
    command += ["--lam", "lin:0.25:6:24", "--out", tmp_path, "--json"]
    with subprocess.Popen([sys.executable, *command]) as first:
        while not list(tmp_path.glob("rows/*.json")) and first.poll() is None:
            time.sleep(0.005)
        first.kill()
    finished = {path: path.stat().st_ino for path in tmp_path.glob("rows/*.json")}
    assert 0 < len(finished) < 24
    assert len(json.loads(python(*command))["rows"]) == 24
    assert all(path.stat().st_ino == inode for path, inode in finished.items())


@pytest.mark.posix
def test_an_install_with_no_cache_folder_runs(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "cfl_opt", ignore=shutil.ignore_patterns("__pycache__"))
    # A file where a folder should be stops even root.
    blocked = tmp_path / "cfl_opt" / "kernels" / "__pycache__"
    blocked.touch()
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    script = (
        "import cfl_opt as cfl; corpus = cfl.Corpus.from_texts(['a a']);"
        "print(cfl.__file__, cfl.encode(cfl.Problem(corpus), ['a']).objective)"
    )
    shown = python("-c", script, cwd=tmp_path, env=os.environ | folders)
    assert shown == f"{tmp_path / 'cfl_opt' / '__init__.py'} 3\n"


@pytest.mark.posix
def test_ilp_keeps_its_limit_and_hears_an_interrupt_in_a_notebook():
    manager = pytest.importorskip("jupyter_client.manager")
    kernel, client = manager.start_new_kernel(kernel_name="python3")
    words = []

    def watch(message):
        if message["content"].get("name") == "stdout":
            words.extend(new := message["content"]["text"].split())
            if "go" in new:
                kernel.interrupt_kernel()

    try:
        client.execute_interactive(NOTEBOOK_CELL, output_hook=watch, timeout=120)
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    assert words == ["time_limit", "go", "interrupted", "[]"]
