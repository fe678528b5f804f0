"""The `cfl-opt/instance` format, and the statement of a problem that other formats share."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import msgspec

from .._support.json_files import header, read_format
from ..corpus import Corpus, Name, build_corpus
from ..costs import TableCosts
from ..errors import InputError
from ..problem import Problem
from ..tokenizer import String, Token, Tokenizer


class NamedShape(msgspec.Struct, tag_field="model"):
    pass


class LengthShape(NamedShape, tag="length"):
    pass


class ConstantShape(NamedShape, tag="constant"):
    pass


class BitsShape(NamedShape, tag="bits"):
    per_string: int | None = None
    per_token: int | None = None
    per_pointer: int | None = None


class TableShape(NamedShape, tag="table"):
    strings: list[tuple[String, str | int]]
    pointers: list[list[list[str | int]]]  # [document][start][length − 1]


class TokenizerShape(msgspec.Struct):
    unit: str = "token"
    lowercase: bool = True


class StatementShape(msgspec.Struct, kw_only=True):
    """All of a problem but its tokens."""

    k: int
    lam: str | int | float
    costs: LengthShape | ConstantShape | BitsShape | TableShape = msgspec.field(
        default_factory=LengthShape
    )
    tokenizer: TokenizerShape = msgspec.field(default_factory=TokenizerShape)


class InstanceShape(StatementShape, kw_only=True):
    documents: list[list[Token]]


def statement_to_json(problem: Problem) -> dict[str, Any]:
    return {
        "k": problem.k,
        "lam": str(problem.lam),
        "costs": _costs_to_json(problem),
        "tokenizer": problem.corpus.tokenizer.to_json(),
    }


def instance_to_json(problem: Problem) -> dict[str, Any]:
    documents = [list(document) for document in problem.corpus.documents]
    return header("instance") | statement_to_json(problem) | {"documents": documents}


def instance_from_json(value: object) -> Problem:
    instance = read_format(value, "instance", InstanceShape)
    return stated_problem(instance, instance.documents)


def stated_problem(
    statement: StatementShape,
    documents: Iterable[Iterable[Token]],
    ids: Iterable[Name] | None = None,
    labels: Iterable[Name] | None = None,
) -> Problem:
    tokenizer = Tokenizer(statement.tokenizer.unit, statement.tokenizer.lowercase)
    corpus = build_corpus(documents, tokenizer, ids, labels)
    costs = statement.costs
    if isinstance(costs, TableShape):
        return _tabled_problem(corpus, statement, costs)
    problem = Problem(corpus, statement.k, statement.lam, costs=str(costs.__struct_config__.tag))
    for name, stated in msgspec.structs.asdict(costs).items():
        if stated not in (None, actual := getattr(problem.costs, name)):
            raise InputError(f"the bits code of this corpus has {name} = {actual}, not {stated}")
    return problem


def _tabled_problem(corpus: Corpus, statement: StatementShape, table: TableShape) -> Problem:
    strings = dict(table.strings)
    if len(strings) != len(table.strings):
        raise InputError("the table of costs lists a string twice")
    try:
        return Problem(
            corpus,
            statement.k,
            statement.lam,
            string_cost=strings.__getitem__,
            pointer_cost=lambda string, number, start: table.pointers[number][start][
                len(string) - 1
            ],
        )
    except LookupError:
        raise InputError("the table of costs leaves out a string or a pointer") from None


def _costs_to_json(problem: Problem) -> dict[str, Any]:
    costs = problem.costs
    if isinstance(costs, TableCosts):
        rows = [[str(cost) for cost in row] for row in costs.pointers]
        return {
            "model": costs.model,
            "strings": [[list(string), str(cost)] for string, cost in costs.strings.items()],
            "pointers": [rows[low:high] for low, high in pairwise(problem.corpus.offsets.tolist())],
        }
    return dict(vars(costs)) if costs.model == "bits" else {"model": costs.model}
