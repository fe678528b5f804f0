"""What a program can depend on: public names with their arguments, flags, and JSON keys."""

import inspect
import json
from pathlib import Path

import click
from click.testing import CliRunner

import cfl_opt as cfl
from cfl_opt.cli.main import main

TEXT = ("--text", "aabbaabab", "--unit", "char", "-k", "3")
VOCABULARY_FILES = ("-o", "vocabulary.json", "--export", "tokens.json")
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
    # Earlier releases lack some of these.
    "ruled": (
        "solve",
        *TEXT,
        "--no-overlap",
        "--forbid",
        "list.txt",
        "--prove",
        "-o",
        "ruled.json",
    ),
    "optima": ("optima", *TEXT),
    "training": ("vocab", "train", "text.txt", "--size", "259", *VOCABULARY_FILES),
    "audit": ("vocab", "audit", "tokens.json", "text.txt"),
    "escaped": ("solve", *TEXT, "--escape", "1/2", "--prove", "-o", "escaped.json"),
    "proved_path": ("path", *TEXT, "--prove"),
    "no_cover": ("solve", *TEXT, "--forbid", "letter.txt", "-k", "1", "--prove"),
    "worst": ("worst", "--method", "bpe", "--lengths", "4", "--tries", "4"),
    "fsst_train": ("fsst", "train", "text.txt", "-o", "text.fsst"),
    "fsst_audit": ("fsst", "audit", "text.fsst"),
}
# Runs that end, by what each leaves under `finished`. Earlier releases lack some of these too.
FINISHED = {
    "sweep": ("sweep", *TEXT, "--lam", "1", "--out", "finished/sweep"),
    "proved": ("sweep", *TEXT, "--max-strings", "0,2", "--prove", "--out", "finished/proved"),
    "suite": ("validate", "--suite", *TEXT, "--method=bpe", "--lam=1", "--out", "finished/suite"),
    "worst": (*COMMAND_LINES["worst"], "--out", "finished/worst"),
    "features": ("features", *TEXT, "--out", "finished/features"),
    "model": ("vocab", "train", "text.txt", "--size", "259", "--export", "finished/model/"),
    "m.lp": ("export", "--text", "to be", "-o", "finished/m.lp"),
}
INPUTS = {"text.txt": "low lower lowest slow slower\n" * 6, "list.txt": "ab\n", "letter.txt": "a\n"}


def write_inputs():
    for name, text in INPUTS.items():
        Path(name).write_bytes(text.encode())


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
    write_inputs()
    later = {}
    if hasattr(cfl, "optima"):
        later = {"Optima": cfl.optima(problem), "Vocabulary": cfl.vocab.train("text.txt", 259)}
        later["Counterexample"] = cfl.find_counterexample("bpe")
        cfl.vocab.train("text.txt", 259, for_export=True).export("exported.json")
        later["Audit"] = cfl.vocab.audit("exported.json", "text.txt")
        Path("exported.json").unlink()
    if hasattr(cfl, "Costs"):
        later["Costs"] = cfl.Costs(per_string=0, per_token=1, per_pointer=1)
        later["Compressed"] = cfl.fsst.train("text.txt")
        later["FsstAudit"] = cfl.fsst.audit(later["Compressed"].content)
        try:
            cfl.solve(problem.replace(max_strings=1), prove=True)
        except cfl.InfeasibleError as error:
            later["NoCover"] = error.proof
    return later | {
        "Corpus": corpus,
        "Problem": cfl.Problem(corpus, k=3, string_cost=lambda string: 1 + len(string)),
        "Result": result,
        "Relaxation": cfl.relax(problem),
        "LambdaPath": cfl.lambda_path(corpus, k=3),
        "Validation": validation,
        "Verdict": cfl.check(result),
        "CFLVectorizer": vectorizer,
    }


def inputs_and_refusals():
    """Objects of public classes that no function returns."""
    found = {"Files": cfl.vocab.Files("text.txt", lines=True)} if hasattr(cfl, "vocab") else {}
    if found and hasattr(cfl.vocab, "NoBoundError"):
        found["NoBoundError"] = cfl.vocab.NoBoundError("it drops spaces")
    return found


def use(value):
    """Ask for all that a user can, so that every cache is filled."""
    for name in dir(value):
        if not name.startswith("_"):
            getattr(value, name, None)
    if hasattr(value, "to_json"):
        value.to_json()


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
    names = ("plots", "generators", "datasets", "vocab", "fsst")
    for module in (cfl, *(getattr(cfl, name) for name in names if hasattr(cfl, name))):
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


def command_surface(group=main, above=""):
    """Each command's flags, with the choices of those that have any."""
    context, surface = click.Context(group), {}
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        surface[above + name] = {
            flag: list(getattr(parameter.type, "choices", ()))
            for parameter in command.params
            if isinstance(parameter, click.Option)
            for flag in parameter.opts + parameter.secondary_opts
        }
        if isinstance(command, click.Group):
            surface |= command_surface(command, f"{name} ")
    return surface


def json_keys(value, above=""):
    if isinstance(value, list):
        return set().union(*(json_keys(item, above) for item in value))
    if not isinstance(value, dict) or above.endswith("nodes."):  # the search picks a proof's nodes
        return set()
    below = (json_keys(item, f"{above}{key}.") for key, item in value.items())
    return {above + key for key in value}.union(*below)
