"""Names that load on first use, so that no program pays for a library that it does not call."""

import ast
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any


def declared_homes(package: str, init_file: str) -> dict[str, str]:
    """The home of each name that an `__init__.py` imports `if TYPE_CHECKING`, its only `if`."""
    statements = ast.parse(Path(init_file).read_bytes()).body
    (declarations,) = (statement.body for statement in statements if isinstance(statement, ast.If))
    homes = {}
    for line in declarations:
        assert isinstance(line, ast.ImportFrom)
        for alias in line.names:
            place = f"{line.module}:{alias.name}" if line.module else alias.name
            homes[alias.name] = f"{package}.{place}"
    return homes


def lazy_names(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`. A home is `.module:name`, or `.module` for a whole submodule."""

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module, _, member = homes[name].partition(":")
        loaded = import_module(module, package)
        return getattr(loaded, member) if member else loaded

    return load
