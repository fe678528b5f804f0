import ast
import py_compile
import shutil
import subprocess
import sys
from pathlib import Path

import cfl_opt as cfl

PACKAGE = Path(cfl.__file__).parent


def test_type_checkers_see_the_names_that_load():
    statements = ast.parse((PACKAGE / "__init__.py").read_bytes()).body
    declarations = next(each.body for each in statements if isinstance(each, ast.If))
    assert {
        alias.name: f".{line.module}:{alias.name}" if line.module else f".{alias.name}"
        for line in declarations
        for alias in line.names
    } == cfl._HOMES


def test_the_package_loads_from_bytecode_alone(tmp_path):
    copy = tmp_path / "cfl_opt"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__", "data"))
    for package in (copy, copy / "plots"):
        py_compile.compile(package / "__init__.py", package / "__init__.pyc")
        (package / "__init__.py").unlink()
    program = "import cfl_opt.plots; print(cfl_opt.InputError.__name__, cfl_opt.__file__[-4:])"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.split() == ["InputError", ".pyc"]
