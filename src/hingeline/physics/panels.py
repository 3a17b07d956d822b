"""The force on one strip of a lifting surface, for air from any direction.

Angles of attack are carried as their sines, in which thin-aerofoil theory is exact.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hingeline.physics.law import law
from hingeline.physics.maths import any_of, at_least, atan2, blend, clip, cos, sin, smoothstep, sqrt, where, zero_like
from hingeline.physics.vectors import Vec3, dot

SECTION_LIFT_SLOPE = 2.0 * math.pi
_STALL_WIDTH = 0.12
_PLATE_DRAG = 1.3  # a wing of ordinary aspect ratio, broadside to the air (Hoerner, Fluid-Dynamic Drag)
_CLASSIC_STALL_WIDTH = math.radians(15.0)


class Link(NamedTuple):
    """What a radian of one deflection does to one panel."""

    deflection: int
    angle: float
    moment: float
    drag: float
    stall: float
    flap_fraction: float
    """The share of the panel that moves, which is all that the classic model knows of a control."""


class Panel(NamedTuple):
    """Points and axes are forward-right-down about the centre of mass."""

    number: int
    position: Vec3
    flow_point: Vec3
    forward: Vec3
    """Square to the swept quarter-chord line, and scaled so that its x is 1."""
    normal: Vec3
    span_axis: Vec3
    area: float
    chord: float
    incidence: float
    """Of the zero-lift line."""
    moment: float
    drag: float
    lift_drag: float
    """Viscous drag, over the square of the lift coefficient."""
    stall_above: float
    stall_below: float
    """The section's stall, as the sine of its effective angle."""
    stall_delay: float
    """How much later than its section the strip stalls, because its wake takes some of its angle."""
    drag_share: float
    aspect_ratio: float
    vortex_lift: float
    is_wing: bool
    engine: int
    wash: Vec3
    """The panel's extra speed through the air, for each m/s of that engine's slipstream."""
    links: Sequence[Link]


class Flow(NamedTuple):
    """The air at a panel, and what its deflections add to its section."""

    speed: float
    per_speed: float
    cosine: float
    sine: float
    angle: float
    moment: float
    drag: float
    stall_shift: float


class Coefficients(NamedTuple):
    """Along the panel's forward axis and normal, and about its span axis."""

    forward: float
    normal: float
    moment: float


@law
def flow_at(panel: Panel, air_velocity: Vec3, deflections: list[float], deflection_drags: list[float]) -> Flow:
    along, through = dot(air_velocity, panel.forward), -dot(air_velocity, panel.normal)
    speed = sqrt(along * along + through * through + 1e-12)
    zero = zero_like(speed)
    incidence, moment, drag, stall_shift = zero + panel.incidence, zero + panel.moment, zero + panel.drag, zero
    for link in panel.links:
        deflection = deflections[link.deflection]
        incidence += link.angle * deflection
        moment += link.moment * deflection
        stall_shift += link.stall * deflection
        drag += link.drag * deflection_drags[link.deflection]
    per_speed = 1.0 / speed
    cosine, sine = along * per_speed, through * per_speed
    return Flow(speed, per_speed, cosine, sine, sine + cosine * incidence, moment, drag, stall_shift)


@law
def _stall(angle: float, below: float, above: float, cosine: float) -> tuple[float, float, float]:
    """The angle that attached flow follows, the share of the flow that is attached, and the rest's normal force."""
    followed = clip(angle, below, above)
    if not any_of((followed != angle) | (cosine < 0.25)):
        return followed, zero_like(angle) + 1.0, zero_like(angle)
    past_stall = smoothstep(abs(angle - followed) * (1.0 / _STALL_WIDTH))
    attached = (1.0 - past_stall) * clip(4.0 * cosine, 0.0, 1.0)
    # A stalled wing is a plate, whose normal force has most of its broadside value by 30°.
    return followed, attached, (1.0 - attached) * _PLATE_DRAG * angle / (0.3 + 0.7 * abs(angle))


@law
def wake_source(panel: Panel, flow: Flow) -> float:
    """The flow through the panel, in m/s, that its neighbours feel. A stalled panel sheds only its plate's lift."""
    below = (panel.stall_below + flow.stall_shift) * panel.stall_delay
    above = (panel.stall_above + flow.stall_shift) * panel.stall_delay
    followed, attached, plate = _stall(flow.angle, below, above, flow.cosine)
    return flow.speed * (attached * followed + plate * at_least(flow.cosine, 0.0) * (1.0 / SECTION_LIFT_SLOPE))


@law
def coupled_coefficients(panel: Panel, flow: Flow, induced_speed: float) -> tuple[Coefficients, float]:
    """The panel's coefficients in the flow that all the panels induce, and the share of its flow that is attached."""
    induced = clip(induced_speed * flow.per_speed, -0.6, 0.6)
    below, above = panel.stall_below + flow.stall_shift, panel.stall_above + flow.stall_shift
    followed, attached, plate = _stall(flow.angle - induced, below, above, flow.cosine)
    lift = attached * SECTION_LIFT_SLOPE * followed
    drag = flow.drag + lift * (induced * panel.drag_share + lift * panel.lift_drag)
    # A plate's centre of pressure is at mid-chord when broadside, and ahead of that toward the edge that leads.
    moment = attached * flow.moment - plate * (0.25 - 0.14 * flow.cosine)
    forward, normal = lift * flow.sine - drag * flow.cosine, lift * flow.cosine + drag * flow.sine + plate
    return Coefficients(forward, normal, moment), attached


@law
def classic_coefficients(panel: Panel, flow: Flow, deflections: list[float]) -> tuple[Coefficients, bool]:
    """A panel that knows nothing of its neighbours, and whether it has stalled."""
    angle = atan2(flow.sine, flow.cosine) + panel.incidence
    for link in panel.links:
        angle += link.flap_fraction * deflections[link.deflection]
    slope = SECTION_LIFT_SLOPE * panel.aspect_ratio / (panel.aspect_ratio + 2.0)
    stall = SECTION_LIFT_SLOPE / slope * where(angle > 0.0, panel.stall_above, panel.stall_below)
    past_stall = clip((abs(angle) - abs(stall)) * (1.0 / _CLASSIC_STALL_WIDTH), 0.0, 1.0)
    linear = slope * where(past_stall > 0.0, stall, angle)
    lift = blend(linear, sin(2.0 * angle), 0.5 - 0.5 * cos(math.pi * past_stall))
    drag = 0.02 + lift * lift / (math.pi * panel.aspect_ratio * 0.8) + 0.5 * sin(angle) ** 2
    forward, normal = lift * flow.sine - drag * flow.cosine, lift * flow.cosine + drag * flow.sine
    return Coefficients(forward, normal, 0.0), past_stall > 0.0


@law
def ground_effect(height: float, span: float) -> float:
    """The share of the wake's downwash that the ground takes away (Raymer, Aircraft Design, eq. 12.60)."""
    ratio = at_least(height / span, 0.02)
    return 1.0 / (1.0 + 33.0 * ratio * sqrt(ratio))
