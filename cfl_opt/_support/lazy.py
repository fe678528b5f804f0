"""Names that load on first use, so that no program pays for a library that it does not call."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def lazy_names(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`. A home is `.module:name`, or `.module` for a whole submodule."""

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module, _, member = homes[name].partition(":")
        loaded = import_module(module, package)
        return getattr(loaded, member) if member else loaded

    return load
