"""Save what a release writes: `PYTHONPATH=RELEASE python tests/release/save.py FOLDER`.

test_release.py holds every later version to each folder under tests/release/saved.
"""

import json
import pickle
import sys
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

import surface
from surface import TEXT, printed


def save():
    objects = surface.public_objects()
    for kind, arguments in surface.COMMAND_LINES.items():
        with suppress(json.JSONDecodeError):  # this release does not have the command
            Path(f"{kind}.json").write_text(json.dumps(printed(*arguments)) + "\n")
    names = {"python": surface.python_surface(objects), "commands": surface.command_surface()}
    Path("surface.json").write_text(json.dumps(names) + "\n")
    for kind, value in objects.items():
        Path(f"{kind}.pickle").write_bytes(pickle.dumps(value))
    for value in objects.values():
        surface.use(value)
    Path("used.pickles").write_bytes(pickle.dumps(objects))  # with whatever a release caches
    Path("others.pickles").write_bytes(pickle.dumps(surface.inputs_and_refusals()))

    printed("sweep", *TEXT, "--lam", "1/2,1", "--out", "sweep")
    # A suite that ends removes its rows and the versions of its solvers. A killed one leaves them.
    with patch("shutil.rmtree"), patch("pathlib.Path.unlink"), suppress(Exception):
        printed("validate", "--suite", *TEXT, "--method", "greedy", "--out", "suite")
    for arguments in surface.FINISHED.values():
        with suppress(json.JSONDecodeError):
            printed(*arguments)
    for scratch in sorted(Path().rglob(".cfl-opt-*")):
        for file in scratch.iterdir():
            file.unlink()
        scratch.rmdir()


def stub_picture(figure, path, **_):
    """Nothing opens the pictures. A folder's record has their digests, so none is cut later."""
    path.write_bytes(b"picture")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True)
    with chdir(sys.argv[1]), patch("matplotlib.figure.Figure.savefig", stub_picture):
        save()
