"""Eight float32 numbers, or *lanes*, that a kernel handles in one instruction.

The compiler does that by itself only in long loops, and most strings have a few pointers. Each
function here states its types, and then emits its instructions. An array that is used with them
needs LANES spare entries at its end.
"""

from typing import Any

from llvmlite import ir
from numba import float32, types, uint64, void
from numba.core.cgutils import int32_t
from numba.extending import intrinsic, models, register_model

LANES = 8

_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(int32_t, LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    """What numba calls them."""


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


@intrinsic  # type: ignore[untyped-decorator]
def spread(_: Any, value: Any) -> Any:
    """spread(value): the same in every lane."""
    return _lanes(float32), lambda _, code, __, given: _repeated(code, given[0], _FLOATS)


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, low: Any, high: Any) -> Any:
    """load(array, low, high): the entries from `low` on, with zeros from `high` on."""

    def emit(context: Any, code: Any, _: Any, given: Any) -> Any:
        entries = code.load(_address(context, code, array, *given[:2]), align=4)
        count = _repeated(code, code.trunc(code.sub(given[2], given[1]), int32_t), _INTEGERS)
        is_inside = code.icmp_signed("<", _INTEGERS(list(range(LANES))), count)
        return code.select(is_inside, entries, _FLOATS(None))

    return _lanes(array, uint64, uint64), emit


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, low: Any, lanes: Any) -> Any:
    """store(array, low, lanes): all eight, from `low` on."""

    def emit(context: Any, code: Any, _: Any, given: Any) -> None:
        code.store(given[2], _address(context, code, array, *given[:2]), align=4)

    return void(array, uint64, _lanes), emit


@intrinsic  # type: ignore[untyped-decorator]
def if_above(_: Any, a: Any, b: Any, value: Any) -> Any:
    """if_above(a, b, value): the value where a > b, and 0 elsewhere."""

    def emit(_: Any, code: Any, __: Any, given: Any) -> Any:
        return code.select(code.fcmp_ordered(">", *given[:2]), given[2], _FLOATS(None))

    return _lanes(_lanes, _lanes, _lanes), emit


@intrinsic  # type: ignore[untyped-decorator]
def add(_: Any, a: Any, b: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda _, code, __, given: code.fadd(*given)


@intrinsic  # type: ignore[untyped-decorator]
def multiply(_: Any, a: Any, b: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda _, code, __, given: code.fmul(*given)


@intrinsic  # type: ignore[untyped-decorator]
def total(_: Any, lanes: Any) -> Any:
    """total(lanes): their sum, by halves."""

    def emit(_: Any, code: Any, __: Any, given: Any) -> Any:
        (sums,) = given
        for half in (4, 2, 1):
            partners = _INTEGERS([lane ^ half for lane in range(LANES)])
            sums = code.fadd(sums, code.shuffle_vector(sums, sums, partners))
        return code.extract_element(sums, int32_t(0))

    return float32(_lanes), emit


def _repeated(code: Any, value: Any, kind: Any) -> Any:
    first = code.insert_element(kind(None), value, int32_t(0))
    return code.shuffle_vector(first, first, _INTEGERS(None))


def _address(context: Any, code: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, code, array).data
    return code.bitcast(code.gep(data, [index]), _FLOATS.as_pointer())
