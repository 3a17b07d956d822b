"""The force on one strip of a lifting surface, for air from any direction.

An angle of attack is carried as its sine, in which thin-aerofoil theory is exact, times the speed: an `attack` in m/s.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hingeline.physics.law import law
from hingeline.physics.maths import at_least, atan2, blend, clip, cos, sin, smoothstep, sqrt, where, zero_like
from hingeline.physics.vectors import Vec3

SECTION_LIFT_SLOPE = 2.0 * math.pi
GROUND_EFFECT_SPANS = 10.0
"""The height at which ground effect ends, having faded to a thousandth."""
_LEAST_GROUND_EFFECT = 1.0 / (1.0 + 33.0 * (0.99 * GROUND_EFFECT_SPANS) ** 1.5)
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


class Deflected(NamedTuple):
    """What the air makes of a part's value: an angle, less what separation loses, and a measure of its drag."""

    angle: float
    drag: float


class Leverage(NamedTuple):
    """The force and the moment on the aircraft, over the air's density, for a unit of each member of a `Load`."""

    force_forward: Vec3
    force_normal: Vec3
    moment_forward: Vec3
    moment_normal: Vec3
    moment_moment: Vec3


class Panel(NamedTuple):
    """Points and axes are forward-right-down about the centre of mass."""

    number: int
    position: Vec3
    flow_point: Vec3
    forward: Vec3
    """Square to the swept quarter-chord line, and scaled so that its x is 1."""
    normal: Vec3
    span_axis: Vec3
    """These two have no x."""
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
    leverage: Leverage


class Flow(NamedTuple):
    """A panel's speeds through the air, and what its deflections make of its aerofoil."""

    along: float
    through: float
    attack: float
    """Through its zero-lift line."""
    speed: float
    moment: float
    """As a `Load`'s, while the flow is attached."""
    drag: float
    stall_shift: float


class Load(NamedTuple):
    """Coefficients times the speed squared: along the panel's forward axis and normal, and about its span axis."""

    forward: float
    normal: float
    moment: float


@law
def deflected(angle: float, separation: float, splits: bool) -> Deflected:
    """The angle keeps about 1 / sqrt(1 + x), which follows the DATCOM's flaps. The drag is near sin² up to 60°."""
    x = (angle * separation) ** 2
    kept, of_angle, of_drag = 1.0 + 0.3 * x, 1.0 + x * (0.8 + 0.043 * x), 1.0 + 0.4 * angle * angle
    shared = angle / (of_angle * of_drag)  # one division for the two
    sine_squared = shared * angle * of_angle
    return Deflected(shared * of_drag * kept, sqrt(sine_squared) if splits else sine_squared)


@law
def resolved(panel: Panel, air_velocity: Vec3) -> tuple[float, float]:
    """Along the panel, and through it."""
    x, y, z = air_velocity
    return x + y * panel.forward.y + z * panel.forward.z, -y * panel.normal.y - z * panel.normal.z


@law
def flow_at(panel: Panel, along: float, through: float, deflections: list[Deflected]) -> Flow:
    speed_squared, zero = along * along + (through * through + 1e-12), zero_like(along)
    incidence, moment, drag, stall_shift = zero + panel.incidence, zero + panel.moment, zero + panel.drag, zero
    for link in panel.links:
        deflection = deflections[link.deflection]
        incidence += link.angle * deflection.angle
        moment += link.moment * deflection.angle
        stall_shift += link.stall * deflection.angle
        drag += link.drag * deflection.drag
    attack = through + along * incidence
    return Flow(along, through, attack, sqrt(speed_squared), moment * speed_squared, drag, stall_shift)


@law
def attached_load(panel: Panel, flow: Flow, effective: float, induced: float) -> Load:
    """`effective` is what the wakes leave of the flow's attack. Lift and drag are coefficients times the speed."""
    lift, per_speed = SECTION_LIFT_SLOPE * effective, 1.0 / flow.speed
    drag = flow.drag * flow.speed + lift * per_speed * (induced * panel.drag_share + lift * panel.lift_drag)
    forward, normal = lift * flow.through - drag * flow.along, lift * flow.along + drag * flow.through
    return Load(forward, normal, flow.moment)


@law
def _stall_attacks(panel: Panel, flow: Flow, delay: float) -> tuple[float, float]:
    speed = flow.speed * delay
    return (panel.stall_below + flow.stall_shift) * speed, (panel.stall_above + flow.stall_shift) * speed


@law
def past_stall(panel: Panel, flow: Flow, attack: float, delay: float) -> float:
    """In m/s: above 0 where the flow has begun to separate."""
    below, above = _stall_attacks(panel, flow, delay)
    return at_least(attack - above, below - attack)


@law
def past_broadside(flow: Flow) -> float:
    """In m/s: above 0 where the air meets the panel from behind or nearly square on, and so cannot stay attached."""
    return 0.25 * flow.speed - flow.along


@law
def _stall(panel: Panel, flow: Flow, attack: float, delay: float) -> tuple[float, float, float]:
    """The attack that attached flow follows, its share of the flow, and the rest's normal force times the speed."""
    below, above = _stall_attacks(panel, flow, delay)
    followed, per_speed = clip(attack, below, above), 1.0 / flow.speed
    separated = smoothstep(abs(attack - followed) * per_speed * (1.0 / _STALL_WIDTH))
    attached = (1.0 - separated) * clip(4.0 * flow.along * per_speed, 0.0, 1.0)
    # A stalled wing is a plate, whose normal force has most of its broadside value by 30°.
    return followed, attached, (1.0 - attached) * _PLATE_DRAG * attack / (0.3 + 0.7 * abs(attack) * per_speed)


@law
def stalled_source(panel: Panel, flow: Flow) -> float:
    """The attack that a stalled panel's neighbours feel: it sheds only its plate's lift."""
    followed, attached, plate = _stall(panel, flow, flow.attack, panel.stall_delay)
    return attached * followed + plate * at_least(flow.along, 0.0) * (1.0 / flow.speed) * (1.0 / SECTION_LIFT_SLOPE)


@law
def stalled_load(panel: Panel, flow: Flow, induced: float) -> tuple[Load, float]:
    """And the share of its flow that is attached. It holds short of the stall too, at twice the work."""
    induced = clip(induced, -0.6 * flow.speed, 0.6 * flow.speed)
    followed, attached, plate = _stall(panel, flow, flow.attack - induced, 1.0)
    forward, normal, moment = attached_load(panel, flow, attached * followed, induced)
    # A plate's centre of pressure is at mid-chord when broadside, and ahead of that toward the edge that leads.
    moment = attached * moment - plate * (0.25 * flow.speed - 0.14 * flow.along)
    return Load(forward, normal + plate * flow.speed, moment), attached


@law
def classic_load(panel: Panel, air_velocity: Vec3, deflections: list[Deflected]) -> tuple[Load, bool]:
    """A panel that knows nothing of its neighbours, and whether it has stalled."""
    along, through = resolved(panel, air_velocity)
    speed = sqrt(along * along + through * through)
    angle = atan2(through, along) + panel.incidence
    for link in panel.links:
        angle += link.flap_fraction * deflections[link.deflection].angle
    slope = SECTION_LIFT_SLOPE * panel.aspect_ratio / (panel.aspect_ratio + 2.0)
    stall = SECTION_LIFT_SLOPE / slope * where(angle > 0.0, panel.stall_above, panel.stall_below)
    separated = clip((abs(angle) - abs(stall)) * (1.0 / _CLASSIC_STALL_WIDTH), 0.0, 1.0)
    linear = slope * where(separated > 0.0, stall, angle)
    lift = blend(linear, sin(2.0 * angle), 0.5 - 0.5 * cos(math.pi * separated))
    drag = 0.02 + lift * lift / (math.pi * panel.aspect_ratio * 0.8) + 0.5 * sin(angle) ** 2
    return Load(speed * (lift * through - drag * along), speed * (lift * along + drag * through), 0.0), separated > 0.0


@law
def force_of(panel: Panel, load: Load, density: float) -> Vec3:
    return (panel.forward * load.forward + panel.normal * load.normal) * (0.5 * panel.area * density)


@law
def ground_effect(height: float, span: float) -> float:
    """The share of the wake's downwash that the ground takes away (Raymer, Aircraft Design, eq. 12.60)."""
    ratio = at_least(height / span, 0.02)
    return at_least(1.0 / (1.0 + 33.0 * ratio * sqrt(ratio)) - _LEAST_GROUND_EFFECT, 0.0)
