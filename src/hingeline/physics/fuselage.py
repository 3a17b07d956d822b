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
def _cross_flow_drag(body: Body, right: float, down: float, density: float) -> tuple[float, float]:
    """Rightward and downward, on half of the fuselage."""
    scale = -0.25 * _CROSS_FLOW_DRAG * density * sqrt(right * right + down * down)
    return scale * body.side_area * right, scale * body.plan_area * down


@law
def cross_loads(body: Body, air_velocity: Vec3, rates: Vec3, density: float) -> tuple[Vec3, Vec3]:
    """Force and moment: Munk's moments at small angles; at large ones, the drag of each end across the flow."""
    forward, right, down = air_velocity
    slipping, sinking = 0.5 * density * forward * right, 0.5 * density * forward * down
    side_lift = -0.5 * density * body.side_lift_area * abs(forward) * right
    munk = Vec3(-body.roll_volume * slipping, body.pitch_volume * sinking, -body.yaw_volume * slipping)

    _, right, down = air_velocity + cross(rates, body.centre)
    swing_right, swing_down = rates.z * body.spread, -rates.y * body.spread
    fore_y, fore_z = _cross_flow_drag(body, right + swing_right, down + swing_down, density)
    aft_y, aft_z = _cross_flow_drag(body, right - swing_right, down - swing_down, density)
    drag, couple = Vec3(0.0, fore_y + aft_y, fore_z + aft_z), Vec3(0.0, aft_z - fore_z, fore_y - aft_y) * body.spread
    return drag + Vec3(0.0, side_lift, 0.0), munk + cross(body.centre, drag) + couple
