"""Run the notebooks that are named, or else all lessons and solutions, and save their output."""

import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

COURSE = Path(__file__).parent

for file in sys.argv[1:] or sorted([*COURSE.glob("*.ipynb"), *COURSE.glob("solutions/*.ipynb")]):
    print(file)
    notebook = nbformat.read(file, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, record_timing=False, coalesce_streams=True).execute(cwd=folder)
    for cell in notebook.cells:  # warnings name paths on this machine, so they are not saved
        for warning in [out for out in cell.get("outputs", []) if out.get("name") == "stderr"]:
            print(warning.text, file=sys.stderr)
            cell.outputs.remove(warning)
    nbformat.write(notebook, file)
