"""Compiles the update, or finds it in Numba's cache."""

from collections.abc import Callable
from functools import cache

import numba
from numba.extending import register_jitable

from hingeline.autopilot.modes import update_all
from hingeline.autopilot.state import (
    COMPILED_FUNCTIONS,
    AircraftData,
    AutopilotState,
    Environment,
    Gains,
    GuidanceCommand,
    NavState,
    PilotControls,
    SensorInputs,
    records,
)
from hingeline.common.arrays import Records
from hingeline.common.cache import source_digest
from hingeline.compiler.jit import compile_cached


def shared_records(aircraft: AircraftData) -> list[Records]:
    """The one-record arrays that `update_all` takes, from `aircraft` to `guidance`."""
    shared = [records(kind, 1) for kind in (AircraftData, Environment, NavState, Gains, GuidanceCommand)]
    shared[0][0] = aircraft
    return shared


@cache
def compiled_update() -> Callable[..., None]:
    for function in COMPILED_FUNCTIONS:
        register_jitable(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True, _nrt=False)(function)
    kinds = SensorInputs, PilotControls, AutopilotState, AircraftData, Environment, NavState, Gains, GuidanceCommand
    tables = numba.float64[:, ::1], numba.float64[::1], numba.float64[:, ::1]
    signature = (*tables, *(numba.typeof(records(kind, 1)) for kind in kinds), numba.float64)
    fingerprint = source_digest("autopilot", "physics", "compiler")
    return compile_cached(update_all, fingerprint, signature, "the autopilot")
