"""The `cfl-opt/instance` format, and the statement of a problem that other formats share."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Literal

import msgspec

from .._support.json_files import header, read_format
from .._support.rationals import Number
from ..core.corpus import Corpus, Name, Numbered, build_corpus
from ..core.costs import Costs, TableCosts
from ..core.problem import Problem
from ..core.tokenizer import String, Token, Tokenizer
from ..errors import InputError

AFFINE = ("per_string", "per_token", "per_pointer")


class CostsShape(msgspec.Struct):
    model: Literal["length", "constant", "pointers", "bits", "affine", "table"]
    # Of `affine`. For `bits`, they only repeat what follows from the corpus.
    per_string: str | int | float | None = None
    per_token: str | int | float | None = None
    per_pointer: str | int | float | None = None
    # Of `table`.
    strings: list[tuple[String, str | int]] | None = None
    pointers: list[list[list[str | int]]] | None = None  # [document][start][length − 1]

    def __post_init__(self) -> None:
        for name in {"affine": AFFINE, "table": ("strings", "pointers")}.get(self.model, ()):
            if getattr(self, name) is None:
                raise ValueError(f"{self.model} costs need the field `{name}`")


class TokenizerShape(msgspec.Struct):
    unit: str = "token"
    lowercase: bool = True


class RulesShape(msgspec.Struct, forbid_unknown_fields=True):
    overlap: bool = True
    max_strings: int | None = None
    free_tokens: bool = False
    require: tuple[String, ...] = ()
    forbid: tuple[String, ...] = ()
    allow: tuple[String, ...] | None = None
    escape: str | int | float | None = None
    min_count: int = 1


class StatementShape(msgspec.Struct, kw_only=True):
    """All of a problem but its tokens."""

    version: int
    k: int
    lam: str | int | float
    costs: CostsShape = msgspec.field(default_factory=lambda: CostsShape("length"))
    tokenizer: TokenizerShape = msgspec.field(default_factory=TokenizerShape)
    rules: RulesShape | None = None
    weights: list[int] | None = None


class InstanceShape(StatementShape, kw_only=True):
    documents: list[list[Token]]


def problem_header(kind: str, problem: Problem, least: int = 1) -> dict[str, Any]:
    """The oldest version whose readers would not take the file for another problem."""
    if problem.min_count > 1:
        return header(kind, max(least, 4))
    if problem.escape is not None or isinstance(problem.costs, Costs):
        return header(kind, max(least, 3))
    if problem.rules.names or problem.corpus.is_weighted or problem.costs.model == "pointers":
        return header(kind, max(least, 2))
    return header(kind, least)


def statement_to_json(problem: Problem) -> dict[str, Any]:
    statement = {
        "k": problem.k,
        "lam": str(problem.lam),
        "costs": _costs_to_json(problem),
        "tokenizer": problem.corpus.tokenizer.to_json(),
    }
    if problem.rules.names:
        rules = {name: getattr(problem, name) for name in RulesShape.__struct_fields__}
        lists = {name: [*map(list, x)] for name, x in rules.items() if isinstance(x, tuple)}
        escape = {} if rules.pop("escape") is None else {"escape": str(problem.escape)}
        if problem.min_count == 1:  # older releases refuse a rule that they do not know
            del rules["min_count"]
        statement["rules"] = rules | lists | escape
    if problem.corpus.is_weighted:
        statement["weights"] = problem.corpus.weights.tolist()
    return statement


def instance_to_json(problem: Problem) -> dict[str, Any]:
    stated = problem_header("instance", problem) | statement_to_json(problem)
    return stated | {"documents": [list(document) for document in problem.corpus.documents]}


def instance_from_json(value: object) -> Problem:
    instance = read_format(value, "instance", InstanceShape)
    return stated_problem(instance, instance.documents)


def stated_problem(
    statement: StatementShape,
    documents: Iterable[Iterable[Token]] | Numbered,
    ids: Iterable[Name] | None = None,
    labels: Iterable[Name] | None = None,
) -> Problem:
    tokenizer = Tokenizer(statement.tokenizer.unit, statement.tokenizer.lowercase)
    if statement.version == 1 and (statement.rules or statement.weights):
        raise InputError('a file with rules or weights must have "version": 2')
    if statement.version < 3 and statement.rules and statement.rules.escape is not None:
        raise InputError('a file with escapes must have "version": 3')
    if statement.version < 4 and statement.rules and statement.rules.min_count != 1:
        raise InputError('a file with min_count must have "version": 4')
    corpus = build_corpus(documents, tokenizer, ids, labels, statement.weights)
    rules = msgspec.structs.asdict(statement.rules or RulesShape())
    return _costed_problem(corpus, statement.k, statement.lam, statement.costs).replace(**rules)


def _costed_problem(corpus: Corpus, k: int, lam: Number, costs: CostsShape) -> Problem:
    numbers = {name: getattr(costs, name) for name in AFFINE}
    if costs.model == "affine":
        return Problem(corpus, k, lam, costs=Costs(**numbers))
    if costs.model == "table":
        strings, rows = dict(costs.strings or ()), costs.pointers or []
        if len(strings) != len(costs.strings or ()):
            raise InputError("the table of costs lists a string twice")

        def pointer_cost(string: String, document: int, start: int) -> Number:
            return rows[document][start][len(string) - 1]

        try:
            return Problem(
                corpus, k, lam, string_cost=strings.__getitem__, pointer_cost=pointer_cost
            )
        except LookupError:
            raise InputError("the table of costs leaves out a string or a pointer") from None
    problem = Problem(corpus, k, lam, costs=costs.model)
    for name, stated in numbers.items() if costs.model == "bits" else ():
        if stated not in (None, actual := getattr(problem.costs, name)):
            raise InputError(f"the bits code of this corpus has {name} = {actual}, not {stated!r}")
    return problem


def _costs_to_json(problem: Problem) -> dict[str, Any]:
    costs = problem.costs
    if isinstance(costs, TableCosts):
        rows = [[str(cost) for cost in row] for row in costs.pointers]
        return {
            "model": costs.model,
            "strings": [[list(string), str(cost)] for string, cost in costs.strings.items()],
            "pointers": [rows[low:high] for low, high in pairwise(problem.corpus.offsets.tolist())],
        }
    if isinstance(costs, Costs):
        return {"model": "affine"} | {name: str(getattr(costs, name)) for name in AFFINE}
    return dict(vars(costs)) if costs.model == "bits" else {"model": costs.model}
