"""Pairs an aircraft with a flight model: its kernel, compiled or from the cache, its rows and its packed constants."""

import hashlib
import keyword
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple, get_args, get_origin

import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_model

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.cache import source_digest
from hingeline.common.errors import HingelineError
from hingeline.compiler.columns import RowField, is_float64, is_list, layout
from hingeline.compiler.constants import SCALARS, Constants, PointerModel, fields_of, pack
from hingeline.compiler.jit import compile_cached
from hingeline.compiler.lanes import TILE_BITS
from hingeline.dynamics.airframe.build import build_airframe, longest_step
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.kernel.hooks import HookCompiler, code_fingerprint
from hingeline.dynamics.kernel.tiles import SCRATCH_SCHEMAS, tile_viewer
from hingeline.dynamics.models.arcade import ArcadePhysics
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.choose import chosen_physics
from hingeline.dynamics.state import Controls, Craft, External, State
from hingeline.dynamics.step import step_tiles
from hingeline.physics.law import LAWS
from hingeline.physics.vectors import Vec3
from hingeline.rig.mixing import Channels

_ROWS, _FLAT, _INTEGER = types.float64[:, ::1], types.float64[::1], types.int64
_SIGNATURE = types.boolean(
    _ROWS, _FLAT, _INTEGER[::1], *[_FLAT] * 4, _INTEGER[:, ::1], _INTEGER, _INTEGER, types.float64, types.float64
)


class Schemas(NamedTuple):
    parameters: type
    controls: type
    state: type
    external: type


class Kernel(NamedTuple):
    schemas: Schemas
    step_tiles: Callable[..., bool]


_kernels: dict[str, Kernel] = {}


def kernel_for(model: type[Physics], bits: int = 64) -> Kernel:
    hooks, schemas = HookCompiler(model), _schemas(model)
    hooks.digest.update(repr([(_shape(schema), _defaults(schema)) for schema in schemas]).encode())
    hooks.digest.update(_digest_of_sources() + bytes([bits]))
    fingerprint = hooks.digest.hexdigest()[:20]
    with global_compiler_lock:  # a sweep's threads arrive together
        if fingerprint not in _kernels:
            _kernels[fingerprint] = Kernel(schemas, _compiled(model, hooks, schemas, fingerprint, bits))
    return _kernels[fingerprint]


@cache
def _digest_of_sources() -> bytes:
    """The files may have changed since they were imported, so the code and layouts that are in memory count too."""
    files = source_digest("physics", "compiler", "dynamics", "rig/mixing.py")
    laws = sorted(repr(list(code_fingerprint(law.__code__))) for law in LAWS if law.__module__.startswith("hingeline."))
    return hashlib.sha256(repr((files, laws, _shape(Craft))).encode()).digest()


def _shape(kind: Any) -> object:
    if get_origin(kind) is Sequence:
        return [_shape(get_args(kind)[0])]
    return {name: _shape(field) for name, field in fields_of(kind).items()} or kind if isinstance(kind, type) else kind


def _defaults(schema: type) -> list[object]:
    return [getattr(schema, name, None) for name in fields_of(schema)]


def _schemas(model: Any) -> Schemas:
    hints = fields_of(model)
    parameters = {field.name: kind for field in fields(model) if (kind := _packed_as(hints[field.name]))}
    return Schemas(
        type(model.__name__, (), {"__annotations__": parameters}),
        _extended(Controls, model.axes, dict.fromkeys(model.axes, 0.0)),
        _extended(State, model.states, dict(model.states)),
        External,
    )


def _packed_as(hint: Any) -> Any:
    """None for a parameter that only Python reads."""
    if (get_origin(hint) or hint) in (tuple, list, Sequence):
        return Sequence[float]
    return hint if hint in (*SCALARS, Vec3) else None


def _extended(schema: type, names: Iterable[str], defaults: dict[str, float]) -> type:
    if isinstance(names, str):
        raise HingelineError(f"A flight model's axes are a tuple of names: write ({names!r},).")
    for name in names:
        if name in fields_of(schema) or not name.isidentifier() or keyword.iskeyword(name):
            raise HingelineError(f"'{name}' cannot be added to the {schema.__name__.lower()}. Choose another name.")
    if not defaults:
        return schema
    return type(schema.__name__, (schema,), {"__annotations__": dict.fromkeys(defaults, float), **defaults})


def _compiled(
    model: type[Physics], hooks: HookCompiler, schemas: Schemas, fingerprint: str, bits: int
) -> Callable[..., bool]:
    model_class: Any = type("Model", (Constants,), {})
    register_model(model_class)(PointerModel)
    hooks.register(model_class)

    view_of_tile = tile_viewer(model_class(schemas.parameters), schemas[1:], bits)
    scope = step_tiles.__globals__ | {"view_of_tile": view_of_tile, "WIDTH": TILE_BITS // bits}
    what = f"the flight model {model.__name__}" + " in float32" * (bits == 32)
    return compile_cached(FunctionType(step_tiles.__code__, scope), fingerprint, _SIGNATURE, what)


class KernelArguments(NamedTuple):
    """The kernel of one precision, and the constants that it takes."""

    step_tiles: Callable[..., bool]
    row_table: Ints
    parameters: Floats
    airframe: Floats


class CompiledModel:
    """What all batches of one aircraft and one flight model share."""

    def __init__(self, airframe: Airframe, physics: Physics, longest_step: float) -> None:
        self.airframe, self.physics, self.longest_step = airframe, physics, longest_step
        self.kernel: Kernel = kernel_for(type(physics))
        self.stances: dict[float, tuple[Floats, float]] = {}  # how it stands when parked, for each gravity
        self._arguments: dict[int, KernelArguments] = {}
        sizes = {name: len(getattr(airframe, name)) for name in ("parts", "engines", "contacts", "deflections")}
        sizes |= {"panels": 4 * len(airframe.influence_matrix), "channels": len(Channels._fields)}
        self.groups = list(_stacked(self.kernel.schemas[1:], sizes))
        """The rows and members of the controls, the state and the external values."""
        self.scratch_groups = list(_stacked(SCRATCH_SCHEMAS, sizes))
        self.may_be_single: Bools = np.array(
            [
                field.kind not in (bool, int) and not is_float64(schema, field.name)
                for schema, (_, members) in zip(self.kernel.schemas[1:], self.groups, strict=True)
                for field in members
                for _ in range(field.rows)
            ]
        )
        """Whether a float32 batch keeps each row in float32."""

    def kernel_arguments(self, bits: int) -> KernelArguments:
        if bits not in self._arguments:
            kernel, table = self.kernel if bits == 64 else kernel_for(type(self.physics), bits), []
            for rows, members in self.groups + self.scratch_groups:
                table += [rows.start, *(field.first_row for field in members if is_list(field.kind))]
            row_table = np.array([*table, *(self.may_be_single & (bits == 32))], np.int64)
            constants = pack(kernel.schemas.parameters, self.physics), pack(Airframe, self.airframe, bits)
            self._arguments[bits] = KernelArguments(kernel.step_tiles, row_table, *constants)
        return self._arguments[bits]

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledModel, (self.airframe, self.physics, self.longest_step)


def _stacked(schemas: tuple[type, ...], sizes: dict[str, int]) -> Iterator[tuple[slice, list[RowField]]]:
    start = 0
    for schema in schemas:
        members = list(layout(schema, sizes))
        rows = slice(start, start := start + sum(field.rows for field in members))
        yield rows, members


def compile_model(aircraft: Aircraft, physics: Physics | type[Physics] | str | None = None) -> CompiledModel:
    """A name or a class is fitted to the aircraft; an instance is taken as it is."""
    physics = chosen_physics(aircraft, physics)
    airframe = build_airframe(aircraft, physics.axes)
    if physics is ArcadePhysics and aircraft.why_no_aeroplane:
        physics = ArcadePhysics(powered=airframe.is_powered)
    model = physics.fitted_to(airframe) if isinstance(physics, type) else physics
    return CompiledModel(model.as_flown(airframe), model, longest_step(airframe))
