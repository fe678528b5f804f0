"""Proofs as JSON: that of a bound, and `cfl-opt/no-cover`, an instance with its witness."""

from fractions import Fraction
from functools import partial
from itertools import chain
from typing import Annotated, Any

import msgspec
import numpy as np

from .._support.arrays import Ints
from .._support.json_files import FractionText, read_format
from .._support.long_lists import LongList, blocks, in_full
from .._support.rationals import to_fraction
from ..core.certificate import (
    Above,
    AnyCut,
    Between,
    Branch,
    Cut,
    Cuts,
    Fix,
    Node,
    Prices,
    Proof,
    StringCut,
)
from ..core.result import NoCover
from ..core.tokenizer import String
from ..errors import InputError
from ..version import __version__
from .instance import InstanceShape, instance_to_json, problem_header, stated_problem

Position = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
LONG_IN_PROOF = {"nodes": [{"prices": ..., "changes": ...}]}


class SavedPrices:
    def __init__(self, value: object) -> None:
        self.values = np.concatenate([*map(_integers, blocks(value, list[int]))])


class SavedChanges:
    def __init__(self, value: object) -> None:
        flat = [_integers([*chain(*pairs)]) for pairs in blocks(value, list[tuple[Position, int]])]
        positions, self.values = np.concatenate(flat).reshape(-1, 2).T
        self.positions = positions.astype(np.int64)


class NodeShape(msgspec.Struct, tag_field="kind", forbid_unknown_fields=True):
    pass


class PricesShape(NodeShape, tag="prices"):
    prices: SavedPrices | None = None
    changes: SavedChanges | None = None
    cut_prices: tuple[tuple[int, int], ...] = ()


class FixShape(PricesShape, tag="fix", kw_only=True):
    target: FractionText


class BranchShape(NodeShape, tag="branch"):
    string: String


class BetweenShape(NodeShape, tag="between"):
    lams: tuple[str, str]


class AboveShape(NodeShape, tag="above"):
    lam: str


class CutShape(msgspec.Struct, forbid_unknown_fields=True):
    positions: tuple[int, ...]
    links: tuple[tuple[int, int], ...] = ()
    caps: tuple[tuple[int, int], ...] = ()
    strings: tuple[tuple[int, int], ...] | None = None


class CutsShape(NodeShape, tag="cuts"):
    cuts: list[CutShape]


AnyNodeShape = PricesShape | FixShape | BranchShape | BetweenShape | AboveShape | CutsShape


class ProofShape(msgspec.Struct):
    denominator: int
    nodes: list[AnyNodeShape]
    bound: FractionText | None = None
    complete: bool = False


def proof_version(proof: Proof | None) -> int:
    """Version 1 has no fixing and no string cuts."""
    nodes = () if proof is None else proof.nodes
    cuts = [cut for node in nodes if isinstance(node, Cuts) for cut in node.cuts]
    return 2 if any(isinstance(part, Fix | StringCut) for part in (*nodes, *cuts)) else 1


def proof_to_json(proof: Proof) -> dict[str, Any]:
    return in_full(proof_fields(proof))


def proof_fields(proof: Proof) -> dict[str, Any]:
    """With a `LongList` for each leaf's prices."""
    return {
        "bound": None if proof.bound is None else str(proof.bound),
        "complete": proof.complete,
        "denominator": proof.denominator,
        "nodes": list(map(_node_to_json, proof.nodes)),
    }


def proof_from_shape(shape: ProofShape) -> Proof:
    nodes = tuple(map(_node_from_shape, shape.nodes))
    bound = None if shape.bound is None else Fraction(shape.bound)
    return Proof(shape.denominator, nodes, bound, shape.complete)


def _node_to_json(node: Node) -> dict[str, Any]:
    match node:
        case Branch(string):
            return {"kind": "branch", "string": list(string)}
        case Between(lams):
            return {"kind": "between", "lams": [str(lam) for lam in lams]}
        case Above(lam):
            return {"kind": "above", "lam": str(lam)}
        case Cuts(cuts):
            return {"kind": "cuts", "cuts": list(map(_cut_to_json, cuts))}
        case Fix(prices, target):
            return _node_to_json(prices) | {"kind": "fix", "target": str(target)}
        case Prices(values, positions, cut_prices):
            listed = LongList.over(0, len(values), partial(_prices_to_json, node))
            leaf = {"kind": "prices", "prices" if positions is None else "changes": listed}
            return leaf | ({"cut_prices": list(map(list, cut_prices))} if cut_prices else {})


def _prices_to_json(leaf: Prices, low: int, high: int) -> list[Any]:
    values: list[int] = leaf.values[low:high].tolist()
    if leaf.positions is None:
        return values
    return list(zip(leaf.positions[low:high].tolist(), values, strict=True))


def _cut_to_json(cut: AnyCut) -> dict[str, Any]:
    if isinstance(cut, StringCut):
        return {"positions": [cut.position], "strings": list(map(list, cut.strings))}
    links, caps = list(map(list, cut.links)), list(map(list, cut.caps))
    return {"positions": list(cut.positions), "links": links, "caps": caps}


def _node_from_shape(node: AnyNodeShape) -> Node:
    if isinstance(node, BranchShape):
        return Branch(node.string)
    if isinstance(node, BetweenShape):
        low, high = (to_fraction(lam, "λ in a proof") for lam in node.lams)
        return Between((low, high))
    if isinstance(node, AboveShape):
        return Above(to_fraction(node.lam, "λ in a proof"))
    if isinstance(node, CutsShape):
        return Cuts(tuple(map(_cut_from_shape, node.cuts)))
    if isinstance(node, FixShape):
        return Fix(_prices_from_shape(node), Fraction(node.target))
    return _prices_from_shape(node)


def _cut_from_shape(cut: CutShape) -> AnyCut:
    if cut.strings is None:
        return Cut(cut.positions, cut.links, cut.caps)
    if len(cut.positions) != 1 or cut.links or cut.caps:
        raise InputError('a cut with "strings" must have one position, and no links or caps')
    return StringCut(cut.positions[0], cut.strings)


def _prices_from_shape(node: PricesShape) -> Prices:
    if node.prices is not None and node.changes is None:
        return Prices(node.prices.values, None, node.cut_prices)
    if node.changes is not None and node.prices is None:
        return Prices(node.changes.values, node.changes.positions, node.cut_prices)
    raise InputError('a leaf of the proof must have either "prices" or "changes"')


def _integers(values: list[int]) -> Ints:
    """Machine integers where they fit, and Python's own where they do not."""
    fits = min(values, default=0) > -(2**63) and max(values, default=0) < 2**63
    return np.array(values, dtype=np.int64 if fits else object)


class NoCoverShape(InstanceShape, kw_only=True):
    position: Position | None = None
    proof: ProofShape | None = None


def no_cover_to_json(evidence: NoCover) -> dict[str, Any]:
    witness = evidence.witness
    return {
        **instance_to_json(evidence.problem),
        **problem_header("no-cover", evidence.problem),
        "producer": f"cfl-opt {__version__}",
        "position": None if isinstance(witness, Proof) else witness,
        "proof": proof_to_json(witness) if isinstance(witness, Proof) else None,
    }


def no_cover_from_json(value: object) -> NoCover:
    saved = read_format(value, "no-cover", NoCoverShape)
    problem = stated_problem(saved, saved.documents)
    if saved.proof is not None and saved.position is None:
        return NoCover(problem, proof_from_shape(saved.proof))
    if saved.position is not None and saved.proof is None:
        return NoCover(problem, saved.position)
    raise InputError('malformed no-cover file: it needs either a "position" or a "proof"')
