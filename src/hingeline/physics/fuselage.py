"""The forces on a fuselage that meets the air at an angle."""

from typing import NamedTuple

from hingeline.physics.law import law
from hingeline.physics.maths import sqrt
from hingeline.physics.vectors import Vec3, cross

_CROSS_FLOW_DRAG = 0.7  # a cylinder about six diameters long (Allen and Perkins)


class Body(NamedTuple):
    """Drag areas are drag over dynamic pressure; volumes are moments over it, for a radian of attack or sideslip."""

    drag_area: float
    fixed_gear_drag_area: float
    retracting_gear_drag_area: float
    airbrake_drag_area: float
    wave_drag_area: float
    critical_mach: float
    pitch_volume: float
    yaw_volume: float
    roll_volume: float
    side_lift_area: float
    side_area: float
    plan_area: float
    centre: Vec3
    spread: float


@law
def _cross_flow_drag(body: Body, air_velocity: Vec3, density: float) -> Vec3:
    """On half of the fuselage."""
    _, right, down = air_velocity
    scale = -0.25 * _CROSS_FLOW_DRAG * density * sqrt(right * right + down * down)
    return Vec3(0.0, scale * body.side_area * right, scale * body.plan_area * down)


@law
def cross_loads(body: Body, air_velocity: Vec3, rates: Vec3, density: float) -> tuple[Vec3, Vec3]:
    """Force and moment: Munk's moments at small angles; at large ones, the drag of each end across the flow."""
    forward, right, down = air_velocity
    slipping, sinking = 0.5 * density * forward * right, 0.5 * density * forward * down
    side_force = Vec3(0.0, -0.5 * density * body.side_lift_area * abs(forward) * right, 0.0)
    munk = Vec3(-body.roll_volume * slipping, body.pitch_volume * sinking, -body.yaw_volume * slipping)
    fore, aft = body.centre + Vec3(body.spread, 0.0, 0.0), body.centre - Vec3(body.spread, 0.0, 0.0)
    on_fore = _cross_flow_drag(body, air_velocity + cross(rates, fore), density)
    on_aft = _cross_flow_drag(body, air_velocity + cross(rates, aft), density)
    return side_force + on_fore + on_aft, munk + cross(fore, on_fore) + cross(aft, on_aft)
