"""Whether a shape holds its own nose into the wind, by the lattice."""

from typing import Literal

import numpy as np

from hingeline.aircraft.aircraft import body_point
from hingeline.aircraft.description import Description
from hingeline.aircraft.fuselage import fuselage_shape
from hingeline.aircraft.lattice import couple
from hingeline.aircraft.planform import reference, strips_of
from hingeline.rig.kinds import PITCHING

Axis = Literal["pitch", "yaw"]

STEERING = {"pitch": PITCHING, "roll": {"aileron", "elevon"}, "yaw": {"rudder", "ruddervator", "drag_rudder"}}
"""The kinds of control that steer about each axis."""

_LEAST_MARGIN = 0.01  # in mean chords
_LEAST_YAW_STIFFNESS = 0.01  # Cn_beta


def unstable_axes(description: Description) -> tuple[Axis, ...]:
    """An axis that is all but neutral counts too."""
    if not (strips := strips_of(description)):
        return ("pitch", "yaw")
    normals, areas = np.array([strip.normal for strip in strips]), np.array([strip.area for strip in strips])
    arms = np.cross(np.array([strip.centre for strip in strips]) + body_point(description, (0.0, 0.0, 0.0)), normals)
    angles = -normals[:, [2, 1]]
    by_alpha, by_beta = 2 * np.pi * areas * (angles - couple(strips).induced @ angles).T
    body, (area, span, chord) = fuselage_shape(description), reference(description)
    lift_slope = -by_alpha @ normals[:, 2]
    is_stable: dict[Axis, bool] = {
        "pitch": -(by_alpha @ arms[:, 1] + body.pitch_volume) >= _LEAST_MARGIN * lift_slope * chord,
        "yaw": by_beta @ arms[:, 2] - body.yaw_volume >= _LEAST_YAW_STIFFNESS * area * span,
    }
    return tuple(axis for axis, stable in is_stable.items() if not stable)


def steadying_notes(description: Description) -> tuple[str, ...]:
    if not description.surfaces or not (axes := unstable_axes(description)):
        return ()
    kinds = {control.kind for surface in description.surfaces for control in surface.controls}
    shape = f"Its shape is unstable in {' and '.join(axes)}"
    if lacking := [axis for axis in axes if kinds.isdisjoint(STEERING[axis])]:
        return (f"{shape}, and it has no {' or '.join(lacking)} control that could steady it. Add one.",)
    return (f"{shape}, so it flies with stability augmentation.",)
