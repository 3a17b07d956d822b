"""A flight model compiled into a kernel that steps a tile of aircraft, and paired with one aircraft's constants."""

import keyword
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from functools import lru_cache, partial, wraps
from typing import Any, NamedTuple, TypeVar, get_origin

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.compiler.arguments import Signature
from hingeline.compiler.kernel import Kernel, compiling
from hingeline.compiler.library import Native
from hingeline.compiler.memory import Place, items_at, prefetch, read, row_records
from hingeline.compiler.schemas import SCALARS, fields_of, is_float64, list_places, pack, row_fields
from hingeline.compiler.tracer import call
from hingeline.dynamics.constants import Airframe, Composition
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.variants import is_built_in, refuse_misread_values, refuse_uncalled_hooks, traced_model
from hingeline.dynamics.state import AeroState, AirData, Command, Controls, Craft, External, State, WorldConstants
from hingeline.dynamics.step import step
from hingeline.physics.maths import any_lane, where
from hingeline.physics.vectors import Vec3
from hingeline.rig.mixing import Channels

T = TypeVar("T")

_MOST_MODELS, _MOST_RESULTS = 32, 64
SCRATCH_SCHEMAS = (AirData, Command, AeroState)


class Schemas(NamedTuple):
    """The classes that name a batch's rows, in their order."""

    external: type
    controls: type
    state: type


class KernelArguments(NamedTuple):
    """The kernel's arguments, in order. The first six are constants, and a batch supplies the rest."""

    parameters: Any
    airframe: Any
    list_places: Any
    is_single: Any
    prefetched_slots: Any
    prefetched_singles: Any
    world: Any = None
    heights: Any = None
    data: Any = None
    scratch: Any = None
    spare: Any = None
    steps: Any = 0
    dt: Any = 0.0
    lag_dt: Any = 0.0

    def for_one_lane(self) -> "KernelArguments":
        """With no rows to prefetch, or to put back for the inactive aircraft of a tile."""
        none = np.zeros(0, np.int64)
        return self._replace(is_single=none, prefetched_slots=none, prefetched_singles=none)


class _Rows(NamedTuple):
    """A tile's rows, read as 64-bit slots and as float32."""

    slots: Any
    singles: Any


def _copy_rows(source: _Rows, target: _Rows, is_single: Sequence[int], wanted: bool) -> None:
    for row, single in enumerate(is_single):
        if single:
            target.singles[row] = where(wanted, source.singles[row], target.singles[row])
        else:
            target.slots[row] = where(wanted, source.slots[row], target.slots[row])


def _step_tile(model: Physics, craft: Craft, given: KernelArguments, tile: _Rows, spare: _Rows, fetch: Any) -> None:
    """Take all the steps for one tile while it is in the cache. Inactive aircraft are stepped too, then restored."""
    inactive = not craft.state.active
    if not any_lane(not inactive):
        return
    if any_lane(inactive):
        _copy_rows(tile, spare, given.is_single, inactive)
    for done in range(given.steps):
        # There are too many rows for the hardware prefetcher, so each step prefetches some of the next tile's.
        for rows, floats in ((given.prefetched_slots, "f8"), (given.prefetched_singles, "f4")):
            share = done
            while share < len(rows):
                fetch(rows[share], floats)
                share += given.steps
        step(model, craft, given.dt, given.lag_dt)
    if any_lane(inactive):
        _copy_rows(spare, tile, given.is_single, inactive)


def _trace(
    model: Any, has: Composition, schemas: Schemas, example: KernelArguments, bits: int, signature: Signature
) -> None:
    integers = np.dtype(np.int64)
    given = KernelArguments(
        parameters=signature.constants(64, example.parameters),
        airframe=signature.constants(bits, example.airframe),
        list_places=signature.constants(64, example.list_places),
        is_single=signature.array(integers, 1, is_constant=True),
        prefetched_slots=signature.array(integers, 1, is_constant=True),
        prefetched_singles=signature.array(integers, 1, is_constant=True),
        world=signature.constants(),
        heights=signature.array(np.dtype(float), 1, is_constant=True),
        data=signature.rows(),
        scratch=signature.scratch(bits),
        spare=signature.scratch(64),
        steps=signature.number(int),
        dt=signature.number(float),
        lag_dt=signature.number(float),
    )
    external, controls, state = row_records(schemas, given.data, given.list_places, bits)
    after_kept = given.list_places.plus(len(list_places(schemas, {})))
    craft = Craft(
        read(Airframe, given.airframe),
        has,
        read(WorldConstants, given.world),
        given.heights,
        controls,  # type: ignore[arg-type]
        state,  # type: ignore[arg-type]
        external,  # type: ignore[arg-type]
        *row_records(SCRATCH_SCHEMAS, given.scratch, after_kept, bits),  # type: ignore[arg-type]
    )
    tile, spare = (
        _Rows(*(items_at(Place(buffer, floats=floats), float, 0) for floats in ("f8", "f4")))
        for buffer in (given.data, given.spare)
    )
    fetch = Native(lambda row, floats: prefetch(Place(given.data, row, floats=floats)))
    call(_step_tile, traced_model(model, parameters_of(model), given.parameters), craft, given, tile, spare, fetch)


@lru_cache(maxsize=_MOST_MODELS)
def _kernels_of(_model: type, _has: Composition, _name: str | None) -> dict[int, Kernel]:
    return {}


def _kernel_for(model: Any, has: Composition, schemas: Schemas, example: KernelArguments, bits: int) -> Kernel:
    """Every other number, size and switch is data, so one kernel serves all aircraft of the same composition."""
    with compiling:
        name = f"step of {model.__name__} {has}" if is_built_in(model) else None
        known = _kernels_of(model, has, name)
        if bits not in known or not known[bits].suits(*example):
            refuse_uncalled_hooks(model)
            known[bits] = Kernel(partial(_trace, model, has, schemas, example, bits), bits, name)
        return known[bits]


@lru_cache(maxsize=_MOST_MODELS)
def parameters_of(model: Any) -> type:
    hints = fields_of(model)
    packed = {field.name: kind for field in fields(model) if (kind := _packed_as(hints[field.name]))}
    return type(model.__name__, (), {"__annotations__": packed})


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


class CompiledModel:
    """What all batches of one aircraft and one flight model share."""

    def __init__(self, airframe: Airframe, physics: Physics, longest_step: float) -> None:
        self.airframe, self.physics, self.longest_step = airframe, physics, longest_step
        self.stances: dict[float, tuple[Floats, float]] = {}  # how it stands when parked, for each gravity
        self.schemas = Schemas(
            External,
            _extended(Controls, physics.axes, dict.fromkeys(physics.axes, 0.0)),
            _extended(State, physics.states, dict(physics.states)),
        )
        sizes = {name: len(getattr(airframe, name)) for name in ("parts", "engines", "contacts", "deflections")}
        sizes |= {"panels": len(airframe.panels) + 1, "channels": len(Channels._fields)}
        sizes["variables"] = airframe.tables.list_length
        sizes["servo_cells"] = sum(part.servo.cells for part in airframe.parts)
        self.fields, self.scratch_fields = (
            list(row_fields(self.schemas, sizes)),
            list(row_fields(SCRATCH_SCHEMAS, sizes)),
        )
        """A list of fields for each schema."""
        self.scratch_rows = sum(field.rows for group in self.scratch_fields for field in group)
        self._list_places: Ints = np.array(list_places(self.schemas, sizes) + list_places(SCRATCH_SCHEMAS, sizes))
        self.may_be_single: Bools = np.zeros(sum(field.rows for group in self.fields for field in group), bool)
        """Whether a float32 batch keeps each row in float32."""
        self._is_often_used = self.may_be_single.copy()
        for schema, group in zip(self.schemas, self.fields, strict=True):
            for name, kind, first, rows in group:
                self.may_be_single[first : first + rows] = kind not in (bool, int) and not is_float64(schema, name)
                self._is_often_used[first : first + rows] = name not in getattr(schema, "seldom_used", ())
        self._kernels: dict[int, tuple[Kernel, KernelArguments]] = {}
        self.kernel(64)

    def kernel(self, bits: int) -> tuple[Kernel, KernelArguments]:
        """The kernel of one precision, and the constants that it takes."""
        if bits not in self._kernels:
            model: Any = type(self.physics)
            refuse_misread_values(self.physics, parameters_of(model))
            is_single = self.may_be_single & (bits == 32)
            constants = KernelArguments(
                pack(parameters_of(model), self.physics),
                pack(Airframe, self.airframe, bits),
                self._list_places,
                is_single.astype(np.int64),
                np.flatnonzero(self._is_often_used & ~is_single),
                np.flatnonzero(self._is_often_used & is_single),
            )
            self._kernels[bits] = (
                _kernel_for(model, self.airframe.composition, self.schemas, constants, bits),
                constants,
            )
        return self._kernels[bits]

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledModel, (self.airframe, self.physics, self.longest_step)


def cached_by_model(find: Callable[[CompiledModel], T]) -> Callable[[CompiledModel], T]:
    """Equal aircraft with equal flight models share one result."""
    cache: dict[tuple[Any, ...], T] = {}

    @wraps(find)
    def cached(model: CompiledModel) -> T:
        kernel, constants = model.kernel(64)
        key = (kernel, constants.parameters.tobytes(), constants.airframe.tobytes())
        if (found := cache.get(key)) is None:
            if len(cache) >= _MOST_RESULTS:
                cache.clear()
            found = cache[key] = find(model)
        return found

    return cached
