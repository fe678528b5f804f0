"""The `cfl-opt/no-cover` format: an instance, and the witness that it has no cover."""

from typing import Any

from ..core.certificate import Proof
from ..core.no_cover import NoCover
from ..errors import InputError
from ..version import __version__
from .instance import InstanceShape, instance_to_json, problem_header, stated_problem
from .proof import Position, ProofShape, proof_from_shape, proof_to_json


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


def no_cover_from_shape(saved: NoCoverShape) -> NoCover:
    problem = stated_problem(saved, saved.documents)
    if saved.proof is not None and saved.position is None:
        return NoCover(problem, proof_from_shape(saved.proof))
    if saved.position is not None and saved.proof is None:
        return NoCover(problem, saved.position)
    raise InputError('malformed no-cover file: it needs either a "position" or a "proof"')
