"""Eight float32 lanes as one Numba value, so that a kernel says what stays in registers.

Left to itself, LLVM guards each short loop over a row with overlap checks and a scalar tail, which
cost more than the arithmetic. These are LLVM's portable vectors: one AVX2 register, or two of NEON
or SSE. Nothing here checks bounds; a matrix is C-ordered, and its width a multiple of `WIDTH`.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

# Numba's stubs count the typing context among the arguments that a caller gives.
intrinsic: Any = extending.intrinsic

WIDTH = 8
_CACHE_LINE = 64
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


def padded_zeros(rows: int, dim: int) -> NDArray[np.float32]:
    """Return zeros of (rows, dim rounded up to whole lanes) that start on a cache line."""
    width = -(-dim // WIDTH) * WIDTH
    memory = np.zeros(rows * width + _CACHE_LINE, np.float32)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + rows * width].reshape(rows, width)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("dokhae.Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = Lanes()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    row, column = (
        context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)
    )
    start = builder.gep(matrix.data, [builder.mul(row, builder.extract_value(matrix.shape, 1))])
    return builder.bitcast(builder.gep(start, [column]), _VECTOR.as_pointer())


def _shuffle(builder: Any, left: Any, right: Any, order: Any) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INT, WIDTH), list(order)))


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + 8]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LANES(matrix, row, column), emit


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """matrix[row, column : column + 8] = value"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, row, column, value), emit


@intrinsic
def prefetch(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start fetching the cache line of matrix[row, column], which will be written."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(1), _INT(3), _INT(1)])

    return types.void(matrix, row, column), emit


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.cast(builder, arguments[0], signature.args[0], types.float32)
        first = builder.insert_element(_VECTOR(None), value, _INT(0))
        return _shuffle(builder, first, first, [0] * WIDTH)

    return _LANES(number), emit


@intrinsic
def fold(typing: Any, left: Any, right: Any) -> Any:
    """Sums of neighbouring lanes: four from `left`, then four from `right`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        even, odd = (_shuffle(builder, *arguments, range(i, 2 * WIDTH, 2)) for i in (0, 1))  # type: ignore[call-arg]
        return builder.fadd(even, odd)

    return _LANES(left, right), emit


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        for step in (4, 2, 1):
            swapped = _shuffle(builder, value, value, [lane ^ step for lane in range(WIDTH)])
            value = builder.fadd(value, swapped)
        return builder.extract_element(value, _INT(0))

    return types.float32(lanes), emit


@intrinsic
def choose(typing: Any, test: Any, positive: Any, otherwise: Any) -> Any:
    """Lane by lane, `positive if test > 0 else otherwise`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(
            builder.fcmp_ordered(">", arguments[0], _VECTOR(None)), *arguments[1:]
        )

    return _LANES(test, positive, otherwise), emit


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            # "contract" lets a product and a sum become one fused multiply-add.
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _LANES(left, right), emit

    @overload(operation, strict=False)
    def _(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if left == right == _LANES else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
