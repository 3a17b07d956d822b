"""An aircraft's Mach schedule: the effects on each surface, and on the derivatives that size its control laws."""

from collections.abc import Sequence
from itertools import pairwise
from operator import sub

import numpy as np

from hingeline.aircraft.compressibility import (
    SUPERSONIC_MACH_NUMBERS,
    lattice_with,
    mach_effects,
    scheduled_mach_numbers,
    surface_members,
)
from hingeline.aircraft.lattice import Lattice
from hingeline.common.arrays import Floats
from hingeline.dynamics.airframe.panels import linear_derivatives, part_moments
from hingeline.dynamics.constants import (
    DerivativesMachStep,
    MachSchedule,
    PartDeflection,
    ScheduledDerivatives,
    SurfaceMachSchedule,
)
from hingeline.physics.mach import MachEffect, MachInterval, SurfaceMachStep
from hingeline.physics.panels import Panel


def build_mach_schedule(
    lattice: Lattice,
    panels: Sequence[Panel],
    throws: Floats,
    deflections: Sequence[PartDeflection],
    critical_mach: float,
) -> MachSchedule:
    if not panels:
        return MachSchedule()
    mach_numbers = scheduled_mach_numbers(critical_mach)
    intervals = [MachInterval(low**2, 1 / (high**2 - low**2)) for low, high in pairwise(mach_numbers)]
    effects, derivatives = [mach_effects(lattice, mach) for mach in mach_numbers], []
    for mach, effect in zip(mach_numbers, effects, strict=True):
        at_mach = lattice_with(lattice, effect)
        reduced = [
            each._replace(radians_per_value=each.radians_per_value * (1 - each.supersonic_loss * (mach > 1)))
            for each in deflections
        ]
        moments = part_moments(at_mach, panels, reduced, throws.shape[1])
        derivatives.append(ScheduledDerivatives.of(linear_derivatives(at_mach, panels, throws, moments)))
    return MachSchedule(
        transonic=intervals[-len(SUPERSONIC_MACH_NUMBERS)],
        surfaces=[
            SurfaceMachSchedule(
                np.flatnonzero(member).tolist(),
                [SurfaceMachStep(i, MachEffect(*row)) for i, row in zip(intervals, changes.tolist(), strict=True)],
            )
            for member, changes in zip(surface_members(lattice), np.diff(effects, axis=0).swapaxes(0, 1), strict=True)
        ],
        derivatives=[
            DerivativesMachStep(interval, ScheduledDerivatives(*map(sub, high, low)))
            for interval, (low, high) in zip(intervals, pairwise(derivatives), strict=True)
        ],
    )
