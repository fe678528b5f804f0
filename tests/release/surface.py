"""What a program can depend on: public names with their arguments, flags, and JSON keys."""

import inspect
import json

import click
from click.testing import CliRunner

import cfl_opt as cfl
from cfl_opt.cli.main import main

TEXT = ("--text", "aabbaabab", "--unit", "char", "-k", "3")
COMMAND_LINES = {
    "result": ("solve", *TEXT, "--prove", "-o", "result.json"),
    "relaxation": ("relax", *TEXT),
    "sweep": ("sweep", *TEXT, "--lam", "1/2,1"),
    "path": ("path", *TEXT),
    "export": ("export", *TEXT, "-o", "instance.json"),
    "check": ("check", "result.json"),
    "documents": ("decode", "result.json"),
    "validation": ("validate", *TEXT, "--method", "bpe"),
    "suite": ("validate", "--suite", *TEXT, "--method", "greedy", "--lam", "1"),
    "counterexample": ("counterexample", "--method", "bpe"),
    "features": ("features", *TEXT, "--out", "features"),
}


def printed(*arguments):
    return json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)


def public_objects():
    """One of each class that a public function takes or returns."""
    corpus = cfl.Corpus.from_texts(["aabbaabab", ""], unit="char", ids="xy", labels=[1, None])
    problem = cfl.Problem(corpus, k=3)
    result = cfl.solve(problem, prove=True)
    validation = cfl.validate(problem, ["a", "b"])
    assert validation.moves
    vectorizer = cfl.CFLVectorizer(lam=1, uncovered="count").fit(["to be or not to be"] * 2)
    vectorizer.transform(["to be"])
    return {
        "Corpus": corpus,
        "Problem": cfl.Problem(corpus, k=3, string_cost=lambda string: 1 + len(string)),
        "Result": result,
        "Relaxation": cfl.relax(problem),
        "LambdaPath": cfl.lambda_path(corpus, k=3),
        "Validation": validation,
        "Verdict": cfl.check(result),
        "CFLVectorizer": vectorizer,
    }


def arguments(function):
    """[name, kind, default]. A default that JSON cannot hold is only marked as there."""

    def default(value):
        if value is inspect.Parameter.empty:
            return "<required>"
        return value if isinstance(value, str | int | float | None) else "<given>"

    parameters = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, default(p.default)] for p in parameters]


def python_surface(objects):
    """Each public name, with its arguments if it is called."""
    surface = {}
    for module in (cfl, cfl.plots, cfl.generators):
        for name in {*module.__all__, *(["CFLVectorizer"] if module is cfl else [])}:
            value = getattr(module, name)
            is_called = callable(value) and not name.endswith("Error")
            surface[f"{module.__name__}.{name}"] = arguments(value) if is_called else None
    for kind, value in objects.items():
        own = (vars(base) for base in type(value).__mro__ if base.__module__.startswith("cfl_opt"))
        for name in set(vars(value)).union(*own):
            if not name.startswith(("_", "set_")):
                member = getattr(type(value), name, None)
                is_called = inspect.isfunction(member) or inspect.ismethod(member)
                surface[f"{kind}.{name}"] = arguments(member) if is_called else None
    return dict(sorted(surface.items()))


def command_surface():
    """Each command's flags, with the choices of those that have any."""
    context = click.Context(main)
    return {
        name: {
            flag: list(getattr(parameter.type, "choices", ()))
            for parameter in main.get_command(context, name).params
            if isinstance(parameter, click.Option)
            for flag in parameter.opts + parameter.secondary_opts
        }
        for name in main.list_commands(context)
    }


def json_keys(value, above=""):
    if isinstance(value, list):
        return set().union(*(json_keys(item, above) for item in value))
    if not isinstance(value, dict) or above.endswith("nodes."):  # the search picks a proof's nodes
        return set()
    below = (json_keys(item, f"{above}{key}.") for key, item in value.items())
    return {above + key for key in value}.union(*below)
