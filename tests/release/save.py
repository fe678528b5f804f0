"""Save what a release writes: `PYTHONPATH=RELEASE python tests/release/save.py FOLDER`.

test_release.py holds every later version to each folder under tests/release/saved.
"""

import json
import pickle
import sys
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

from surface import COMMAND_LINES, TEXT, command_surface, printed, public_objects, python_surface


def save():
    objects = public_objects()
    for kind, arguments in COMMAND_LINES.items():
        with suppress(json.JSONDecodeError):  # this release does not have the command
            Path(f"{kind}.json").write_text(json.dumps(printed(*arguments)) + "\n")
    for kind, value in objects.items():
        Path(f"{kind}.pickle").write_bytes(pickle.dumps(value))
    surface = {"python": python_surface(objects), "commands": command_surface()}
    Path("surface.json").write_text(json.dumps(surface) + "\n")

    printed("sweep", *TEXT, "--lam", "1/2,1", "--out", "sweep")
    # A suite that ends removes its rows, so this one dies before it can.
    with patch("shutil.rmtree"), suppress(Exception):
        printed("validate", "--suite", *TEXT, "--method", "greedy", "--out", "suite")
    for made in (*Path().glob("s*/*.png"), *Path().glob("s*/*.csv")):
        made.unlink()
    for scratch in sorted(Path().rglob(".cfl-opt-*")):
        for file in scratch.iterdir():
            file.unlink()
        scratch.rmdir()


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True)
    with chdir(sys.argv[1]):
        save()
