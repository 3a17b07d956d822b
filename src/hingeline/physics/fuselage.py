"""The fuselage's cross-flow loads, and the whole aircraft's wave drag and buffet."""

from typing import NamedTuple

from hingeline.physics.maths import maximum, sin, smoothstep, sqrt
from hingeline.physics.vectors import Vec3, cross

_CROSS_FLOW_DRAG = 0.7  # a cylinder about six diameters long (Allen and Perkins)


class FuselageAero(NamedTuple):
    """Drag areas are D/q, in m². Volumes are moment/q per radian of alpha or beta, in m³."""

    drag_area: float
    fixed_gear_drag_area: float
    retracting_gear_drag_area: float
    airbrake_drag_area: float
    wave_drag_area: float
    critical_mach: float
    pitch_volume: float
    """Cm_alpha S c."""
    yaw_volume: float
    """-Cn_beta S b."""
    roll_volume: float
    """-Cl_beta S b: the dihedral effect of a high or low wing."""
    side_lift_area: float
    """-CY_beta S."""
    side_area: float
    plan_area: float
    """Projected areas, from the side and from above."""
    centre: Vec3
    """The side area's centroid, in body axes."""
    spread: float
    """From `centre` to where the cross-flow drag of each half acts, along x."""


def _cross_flow_drag(body: FuselageAero, right: float, down: float, density: float) -> tuple[float, float]:
    """The y and z force on half of the fuselage, from its y and z velocity through the air."""
    scale = -0.25 * _CROSS_FLOW_DRAG * density * sqrt(right * right + down * down)
    return scale * body.side_area * right, scale * body.plan_area * down


def crossflow_loads(body: FuselageAero, air_velocity: Vec3, rates: Vec3, density: float) -> tuple[Vec3, Vec3]:
    """Body-axis force and moment: Munk's moments at small angles, and each half's cross-flow drag at large ones."""
    forward, right, down = air_velocity
    q_beta, q_alpha = 0.5 * density * forward * right, 0.5 * density * forward * down
    side_lift = -0.5 * density * body.side_lift_area * abs(forward) * right
    munk = Vec3(-body.roll_volume * q_beta, body.pitch_volume * q_alpha, -body.yaw_volume * q_beta)

    _, right, down = air_velocity + cross(rates, body.centre)
    swing_right, swing_down = rates.z * body.spread, -rates.y * body.spread
    fore_y, fore_z = _cross_flow_drag(body, right + swing_right, down + swing_down, density)
    aft_y, aft_z = _cross_flow_drag(body, right - swing_right, down - swing_down, density)
    drag, couple = Vec3(0.0, fore_y + aft_y, fore_z + aft_z), Vec3(0.0, aft_z - fore_z, fore_y - aft_y) * body.spread
    return drag + Vec3(0.0, side_lift, 0.0), munk + cross(body.centre, drag) + couple


def wave_drag_area(body: FuselageAero, mach: float) -> float:
    """Rises from the critical Mach number to its peak just past Mach 1, and then falls slowly (Raymer, eq. 12.45)."""
    rise = smoothstep((mach - body.critical_mach) / (1.08 - body.critical_mach))
    return body.wave_drag_area * rise * rise / (1.0 + 0.4 * maximum(mach - 1.2, 0.0))


def buffet_strength(body: FuselageAero, alpha: float, mach: float) -> float:
    """From 0 to 1: separated flow past 14°, and shock oscillation near Mach 1."""
    shocks = smoothstep((mach - body.critical_mach) * 12.0) * (1.0 - smoothstep((mach - 0.98) * 14.0))
    return maximum(smoothstep((abs(alpha) - 0.25) * 6.0), 0.4 * shocks)


def buffet_waveform(time: float) -> float:
    """From -1 to 1: two sines of incommensurate frequency."""
    return 0.6 * sin(53.0 * time) + 0.4 * sin(83.7 * time)
