"""Mach number's effects on a lifting surface. They are found at load, and are linear in M² within each interval."""

from collections.abc import Sequence
from typing import NamedTuple

from hingeline.physics.maths import any_lane, clip


class MachEffect(NamedTuple):
    """The defaults are those of incompressible flow."""

    lift_gain: float = 1.0
    """A factor on each panel's angle of attack, before downwash, and on its section's moment."""
    incidence: float = 0.0
    """Added to the zero-lift line's, in radians."""
    upwash: float = 0.0
    """Added to the angle of attack, per radian of the aircraft's."""
    centre_shift: float = 0.0
    """How far aft of the quarter chord the lift acts, in chords."""
    cd_per_cl2: float = 0.0
    """The drag due to lift that the lost leading-edge suction adds."""
    vortex_share: float = 1.0
    """A factor on the vortex lift, which also undoes `lift_gain`."""


class MachInterval(NamedTuple):
    start: float
    per_width: float
    """Both are of M²."""


class SurfaceMachStep(NamedTuple):
    interval: MachInterval
    change: MachEffect
    """Across the interval."""


def interval_share(interval: MachInterval, mach: float) -> float:
    return clip((mach * mach - interval.start) * interval.per_width, 0.0, 1.0)


def mach_effect(steps: Sequence[SurfaceMachStep], mach: float) -> MachEffect:
    effect = MachEffect()
    for step in steps:
        share = interval_share(step.interval, mach)
        if not any_lane(share > 0.0):
            break
        effect = MachEffect(*[total + change * share for total, change in zip(effect, step.change, strict=True)])
    return effect
