"""Makes each flight model's kernel, or finds it in Numba's cache."""

import hashlib
import keyword
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple, get_args, get_origin

import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_model

from hingeline.errors import HingelineError
from hingeline.flight.craft import Controls, Craft, External, State
from hingeline.flight.kernel.hooks import Hooks, essence
from hingeline.flight.kernel.progress import compile_progress
from hingeline.flight.kernel.tick import step_tiles
from hingeline.flight.kernel.view import tile_viewer
from hingeline.flight.models.base import Physics
from hingeline.physics.compiled.constants import SCALARS, Constants, PointerModel, fields_of
from hingeline.physics.compiled.lanes import TILE_BITS
from hingeline.physics.compiled.register import register_laws
from hingeline.physics.law import LAWS
from hingeline.physics.vectors import Vec3

_COMPILED_SOURCES = (
    "physics/**/*.py", "flight/kernel/*.py", "flight/craft.py", "flight/airframe/tables.py", "rig/mixing.py"
)  # fmt: skip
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
    hooks, schemas = Hooks(model), _schemas(model)
    hooks.digest.update(repr([(_shape(schema), _defaults(schema)) for schema in schemas]).encode())
    hooks.digest.update(_digest_of_sources() + bytes([bits]))
    fingerprint = hooks.digest.hexdigest()[:20]
    with global_compiler_lock:  # a sweep's threads arrive together
        if fingerprint not in _kernels:
            _kernels[fingerprint] = Kernel(schemas, _compiled(model, hooks, schemas, fingerprint, bits))
    return _kernels[fingerprint]


@cache
def _digest_of_sources() -> bytes:
    """Numba watches only the file of the function that it caches, and not the laws inlined into it.

    The files may have changed since they were imported, so the code and layouts that are in memory count too.
    """
    package = Path(__file__).parents[2]
    files = sorted(file for pattern in _COMPILED_SOURCES for file in package.glob(pattern))
    laws = sorted(repr(list(essence(law.__code__))) for law in LAWS if law.__module__.startswith("hingeline."))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files) + repr((laws, _shape(Craft))).encode()).digest()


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


def _compiled(model: type[Physics], hooks: Hooks, schemas: Schemas, fingerprint: str, bits: int) -> Callable[..., bool]:
    register_laws()
    model_class: Any = type("Model", (Constants,), {})
    register_model(model_class)(PointerModel)
    hooks.register(model_class)

    view_of_tile = tile_viewer(model_class(schemas.parameters), schemas[1:], bits)
    scope = step_tiles.__globals__ | {"view_of_tile": view_of_tile, "WIDTH": TILE_BITS // bits}
    function = FunctionType(step_tiles.__code__, scope)
    function.__qualname__ = f"step_{fingerprint}"  # names its own files in the cache
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
    try:
        dispatcher.enable_caching()
    except RuntimeError:
        problem = "No folder for its cache can be written, so this will be repeated: set NUMBA_CACHE_DIR to one."
    else:
        problem = ""
    with compile_progress(f"the flight model {model.__name__}" + " in float32" * (bits == 32), problem):
        entry_point: Callable[..., bool] = dispatcher.compile(_SIGNATURE)
    return entry_point
