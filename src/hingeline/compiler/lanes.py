"""`Lanes`: one number for each aircraft of a tile, held in vector registers. `Mask` is its yes or no.

Their operators become vector instructions directly. Nothing is left for an auto-vectoriser to miss, and
an aircraft's result does not depend on its place in the batch.
"""

import operator
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from hingeline.physics import maths

TILE_BITS = 512
# Never nnan or ninf, which would compile the guards away.
FAST_MATH = ("contract", "arcp", "nsz")
FLOATS = {64: ir.DoubleType(), 32: ir.FloatType()}


class Wide(types.Type):  # type: ignore[misc]
    """Takes in a plain scalar wherever the two meet, as in `total = 0.0` before a loop."""

    scalars: tuple[type, ...]

    def __init__(self, name: str, element: Any, width: int) -> None:
        self.width, self.vector = width, ir.VectorType(element, width)
        super().__init__(f"{name}x{width}")

    def unify(self, _context: Any, other: Any) -> Any:
        return self if isinstance(other, self.scalars) else None

    def can_convert_from(self, _context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, self.scalars) else None

    def all(self, value: float) -> Any:
        return ir.Constant(self.vector, [value] * self.width)


class Lanes(Wide):
    """A tile is 8 aircraft in float64, or 16 in float32. Where the two precisions meet the finer wins, as in NumPy."""

    scalars = (types.Float, types.Integer, types.Boolean)

    def __init__(self, bits: int, width: int) -> None:
        self.bits = bits
        super().__init__(f"float{bits}", FLOATS[bits], width)

    def unify(self, context: Any, other: Any) -> Any:
        return finest([self, other]) if isinstance(other, Lanes) else super().unify(context, other)


class Mask(Wide):
    scalars = (types.Boolean,)

    def __init__(self, width: int) -> None:
        super().__init__("mask", ir.IntType(1), width)


def working_lanes(width: int) -> Lanes:
    """The precision in which a tile of that many aircraft does its sums."""
    return Lanes(TILE_BITS // width, width)


def finest(kinds: Iterable[Any]) -> Lanes:
    wide = [kind if isinstance(kind, Lanes) else working_lanes(kind.width) for kind in kinds if isinstance(kind, Wide)]
    return max(wide, key=lambda lanes: lanes.bits)


@register_model(Lanes)
@register_model(Mask)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Wide) -> None:
        super().__init__(manager, kind, kind.vector)


def resized(builder: Any, value: Any, bits: int) -> Any:
    """A float, or a vector of them, in that precision."""
    is_vector = isinstance(value.type, ir.VectorType)
    wanted = ir.VectorType(FLOATS[bits], value.type.count) if is_vector else FLOATS[bits]
    return value if value.type == wanted else (builder.fpext if bits == 64 else builder.fptrunc)(value, wanted)


def _splat(context: Any, builder: Any, source: Any, target: Wide, value: Any) -> Any:
    if isinstance(target, Lanes):
        value = resized(builder, context.cast(builder, value, source, types.float64), target.bits)
    blank = ir.Constant(target.vector, ir.Undefined)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), target.width), None))


for _wide in (Lanes, Mask):
    for _scalar in _wide.scalars:
        lower_cast(_scalar, _wide)(_splat)
lower_cast(Mask, Lanes)(lambda _context, builder, _source, to, mask: builder.select(mask, to.all(1.0), to.all(0.0)))
lower_cast(Lanes, Lanes)(lambda _context, builder, _source, to, value: resized(builder, value, to.bits))


@lower_cast(types.Tuple, types.NamedUniTuple)  # type: ignore[untyped-decorator]
@lower_cast(types.UniTuple, types.NamedUniTuple)  # type: ignore[untyped-decorator]
@lower_cast(types.NamedTuple, types.NamedUniTuple)  # type: ignore[untyped-decorator]
@lower_cast(types.NamedUniTuple, types.NamedUniTuple)  # type: ignore[untyped-decorator]
def _widen_members(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    members = zip(cgutils.unpack_tuple(builder, value, len(source)), source, target, strict=True)
    return context.make_tuple(builder, target, [context.cast(builder, *member) for member in members])


def define(function: Callable[..., Any], operands: tuple[type, ...], result: type, emit: Callable[..., Any]) -> None:
    """Compile `function` to `emit(builder, *operands)` whenever one of its arguments is wide."""
    accepted = [(Lanes, Mask, *Lanes.scalars) if operand is Lanes else (Mask, *Mask.scalars) for operand in operands]

    def type_among(arguments: Any, kind: type) -> Any:
        lanes = finest(arguments)
        return {Lanes: lanes, Mask: Mask(lanes.width), bool: types.boolean}[kind]

    def result_for(*arguments: Any) -> Any:
        fits = all(isinstance(argument, kinds) for argument, kinds in zip(arguments, accepted, strict=True))
        return type_among(arguments, result) if fits and any(isinstance(x, Wide) for x in arguments) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wanted = [type_among(signature.args, operand) for operand in operands]
        return emit(builder, *(context.cast(builder, *x) for x in zip(values, signature.args, wanted, strict=True)))

    # Numba reads a typer's parameters, so each number of arguments needs its own.
    typers = [lambda a: result_for(a), lambda a, b: result_for(a, b), lambda a, b, c: result_for(a, b, c)]
    type_callable(function)(lambda _context: typers[len(operands) - 1])
    for kinds in product(*accepted):
        if Lanes in kinds or Mask in kinds:
            lower_builtin(function, *kinds)(lower)


def lanes_of(value: Any) -> Lanes:
    """The type of an LLVM vector of floats."""
    return Lanes(64 if value.type.element == FLOATS[64] else 32, value.type.count)


def _llvm_function(name: str) -> Callable[[Any, Any], Any]:
    def emit(builder: Any, x: Any) -> Any:
        signature, full_name = ir.FunctionType(x.type, [x.type]), f"llvm.{name}.v{x.type.count}f{lanes_of(x).bits}"
        return builder.call(cgutils.get_or_insert_function(builder.module, signature, full_name), [x])

    return emit


def _arithmetic(instruction: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=FAST_MATH)


def _divide_by_shared(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """One reciprocal does for the whole tile."""
    reciprocal = builder.fdiv(FLOATS[64](1.0), values[1])
    return builder.fmul(values[0], context.cast(builder, reciprocal, *signature.args[::-1]), flags=FAST_MATH)


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: (builder.fcmp_unordered if sign == "!=" else builder.fcmp_ordered)(sign, a, b)


def _extreme(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _any_lane(builder: Any, mask: Any) -> Any:
    bits = ir.IntType(mask.type.count)
    return builder.icmp_unsigned("!=", builder.bitcast(mask, bits), bits(0))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        define(_operator, (Lanes, Lanes), Lanes, _arithmetic(_instruction))
for _operator in (operator.truediv, operator.itruediv):
    lower_builtin(_operator, Lanes, types.float64)(_divide_by_shared)
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    define(getattr(operator, _name), (Lanes, Lanes), Mask, _comparison(_sign))
for _operator in (operator.and_, operator.iand):
    define(_operator, (Mask, Mask), Mask, ir.IRBuilder.and_)
for _operator in (operator.or_, operator.ior):
    define(_operator, (Mask, Mask), Mask, ir.IRBuilder.or_)
define(operator.not_, (Mask,), Mask, ir.IRBuilder.not_)
define(operator.neg, (Lanes,), Lanes, ir.IRBuilder.fneg)
define(abs, (Lanes,), Lanes, _llvm_function("fabs"))
define(max, (Lanes, Lanes), Lanes, _extreme(">"))
define(min, (Lanes, Lanes), Lanes, _extreme("<"))
define(maths.maximum, (Lanes, Lanes), Lanes, _extreme(">"))
define(maths.minimum, (Lanes, Lanes), Lanes, _extreme("<"))
define(maths.where, (Mask, Lanes, Lanes), Lanes, ir.IRBuilder.select)
define(maths.any_lane, (Mask,), bool, _any_lane)
define(maths.zero_like, (Lanes,), Lanes, lambda _builder, x: ir.Constant(x.type, None))
define(maths.sqrt, (Lanes,), Lanes, _llvm_function("sqrt"))
define(maths.floor, (Lanes,), Lanes, _llvm_function("floor"))
