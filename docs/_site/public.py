"""The public interface, found in the package itself so that no list of it can go stale."""

import inspect
import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import cfl_opt

Named = dict[str, Any]  # by full name, such as "cfl_opt.plots.gap"


def exported() -> dict[str, Named]:
    """The functions and classes of `cfl_opt`, and of each module that it exports."""
    top = {name: getattr(cfl_opt, name) for name in sorted(cfl_opt._HOMES)}
    modules = {"cfl_opt": top}
    for name, module in top.items():
        if isinstance(module, ModuleType):
            modules[f"cfl_opt.{name}"] = {each: getattr(module, each) for each in module.__all__}
    return {
        module: {f"{module}.{name}": value for name, value in members.items() if callable(value)}
        for module, members in modules.items()
    }


def returned() -> Named:
    """Our classes that are not exported, but that public functions and methods return."""
    public = [value for members in exported().values() for value in members.values()]
    found = {}
    for value in public:  # which grows, as those classes have methods too
        for function in methods(value).values() if inspect.isclass(value) else [value]:
            for kind in _classes_returned_by(function):
                if kind not in public:
                    public.append(kind)
                    found[f"{kind.__module__}.{kind.__name__}"] = kind
    return dict(sorted(found.items(), key=lambda item: item[1].__name__))


def methods(kind: type) -> Named:
    """The public methods that we wrote, and not those that scikit-learn adds."""
    members = inspect.getmembers(kind, inspect.isroutine)
    return {name: method for name, method in members if name[0] != "_" and is_ours(method)}


def _classes_returned_by(function: Any) -> Iterator[type]:
    """From the annotation as text, since it may name a library that loads only when needed."""
    function = inspect.unwrap(function)
    for name in re.findall(r"\w+", str(function.__annotations__.get("return"))):
        if inspect.isclass(kind := function.__globals__.get(name)) and is_ours(kind):
            yield kind


def is_ours(value: Any) -> bool:
    return str(getattr(value, "__module__", None)).startswith("cfl_opt")
