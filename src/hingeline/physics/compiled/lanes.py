"""`Lanes`: one number for each aircraft of a tile, held in vector registers. `Mask` is its yes or no.

Their operators become vector instructions directly. Nothing is left for an auto-vectoriser to miss, and
an aircraft's result does not depend on its place in the batch.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model, type_callable

from hingeline.physics import maths

WIDTH = 8
# Never nnan or ninf, which would compile the guards away.
FAST_MATH = ("contract", "arcp", "nsz")
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
INTEGER_VECTOR = ir.VectorType(ir.IntType(64), WIDTH)


class _Wide(types.Type):  # type: ignore[misc]
    """Takes in a plain scalar wherever the two meet, as in `total = 0.0` before a loop."""

    scalars: tuple[type, ...]

    def unify(self, _context: Any, other: Any) -> Any:
        return self if isinstance(other, self.scalars) else None

    def can_convert_from(self, _context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, self.scalars) else None


class Lanes(_Wide):
    scalars = (types.Float, types.Integer, types.Boolean)


class Mask(_Wide):
    scalars = (types.Boolean,)


LANES, MASK = Lanes("lanes"), Mask("mask")
_NUMBERS = (Lanes, Mask, *Lanes.scalars)


@register_model(Lanes)
@register_model(Mask)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, VECTOR if kind == LANES else ir.VectorType(ir.IntType(1), WIDTH))


def _splat(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    scalar = context.cast(builder, value, source, types.float64 if target == LANES else types.boolean)
    blank = ir.Constant(ir.VectorType(scalar.type, WIDTH), ir.Undefined)
    first = builder.insert_element(blank, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))


for _wide in (Lanes, Mask):
    for _scalar in _wide.scalars:
        lower_cast(_scalar, _wide)(_splat)
lower_cast(Mask, Lanes)(lambda _context, builder, _source, _target, mask: builder.uitofp(mask, VECTOR))


@lower_cast(types.Tuple, types.NamedUniTuple)  # type: ignore[untyped-decorator]
@lower_cast(types.UniTuple, types.NamedUniTuple)  # type: ignore[untyped-decorator]
@lower_cast(types.NamedTuple, types.NamedUniTuple)  # type: ignore[untyped-decorator]
@lower_cast(types.NamedUniTuple, types.NamedUniTuple)  # type: ignore[untyped-decorator]
def _widen_members(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    members = zip(cgutils.unpack_tuple(builder, value, len(source)), source, target, strict=True)
    return context.make_tuple(builder, target, [context.cast(builder, *member) for member in members])


def define(function: Callable[..., Any], operands: tuple[Any, ...], result: Any, emit: Callable[..., Any]) -> None:
    """Compile `function` to `emit(builder, *operands)` whenever one of its arguments is wide."""
    accepted = [_NUMBERS if operand == LANES else (Mask, types.Boolean) for operand in operands]

    def result_for(*arguments: Any) -> Any:
        fits = all(isinstance(argument, kinds) for argument, kinds in zip(arguments, accepted, strict=True))
        return result if fits and any(isinstance(argument, _Wide) for argument in arguments) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(context.cast(builder, *x) for x in zip(values, signature.args, operands, strict=True)))

    # Numba reads a typer's parameters, so each number of arguments needs its own.
    typers = [lambda a: result_for(a), lambda a, b: result_for(a, b), lambda a, b, c: result_for(a, b, c)]
    type_callable(function)(lambda _context: typers[len(operands) - 1])
    for kinds in product(*accepted):
        if Lanes in kinds or Mask in kinds:
            lower_builtin(function, *kinds)(lower)


def llvm_function(name: str) -> Callable[[Any, Any], Any]:
    def emit(builder: Any, x: Any) -> Any:
        signature = ir.FunctionType(VECTOR, [VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f64"), [x])

    return emit


def _arithmetic(instruction: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=FAST_MATH)


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: (builder.fcmp_unordered if sign == "!=" else builder.fcmp_ordered)(sign, a, b)


def _extreme(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _any_lane(builder: Any, mask: Any) -> Any:
    return builder.icmp_unsigned("!=", builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(WIDTH)(0))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        define(_operator, (LANES, LANES), LANES, _arithmetic(_instruction))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    define(getattr(operator, _name), (LANES, LANES), MASK, _comparison(_sign))
for _operator in (operator.and_, operator.iand):
    define(_operator, (MASK, MASK), MASK, ir.IRBuilder.and_)
for _operator in (operator.or_, operator.ior):
    define(_operator, (MASK, MASK), MASK, ir.IRBuilder.or_)
define(operator.not_, (MASK,), MASK, ir.IRBuilder.not_)
define(operator.neg, (LANES,), LANES, ir.IRBuilder.fneg)
define(abs, (LANES,), LANES, llvm_function("fabs"))
define(max, (LANES, LANES), LANES, _extreme(">"))
define(min, (LANES, LANES), LANES, _extreme("<"))
define(maths.at_least, (LANES, LANES), LANES, _extreme(">"))
define(maths.at_most, (LANES, LANES), LANES, _extreme("<"))
define(maths.where, (MASK, LANES, LANES), LANES, ir.IRBuilder.select)
define(maths.any_of, (MASK,), types.boolean, _any_lane)
define(maths.zero_like, (LANES,), LANES, lambda _builder, _x: ir.Constant(VECTOR, None))
define(maths.sqrt, (LANES,), LANES, llvm_function("sqrt"))
define(maths.floor, (LANES,), LANES, llvm_function("floor"))


@intrinsic  # type: ignore[untyped-decorator]
def lane_is_set(_typing: Any, mask: Any, lane: Any) -> Any:
    return types.boolean(mask, lane), lambda _context, builder, _signature, values: builder.extract_element(*values)
