"""Strip theory: the force on a panel, which is one spanwise strip of a lifting surface, in air from any direction.

Angles of attack and downwash are carried as V sin(alpha), in m/s. Thin-aerofoil theory is exact in the sine, and this
form needs no division and no arctangent. Loads are carried as coefficients times V², and a name such as `cl_v` is a
coefficient times V.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hingeline.physics.maths import atan2, blend, clip, cos, maximum, sin, smoothstep, sqrt, where
from hingeline.physics.vectors import Vec3

GROUND_EFFECT_SPANS = 10.0
"""The height, in wing spans, at which ground effect is cut off, having faded to a thousandth."""
_MIN_GROUND_EFFECT = 1.0 / (1.0 + 33.0 * (0.99 * GROUND_EFFECT_SPANS) ** 1.5)
_STALL_WIDTH = 0.12  # in sin(alpha): from the start of separation until it is complete
PLATE_CD = 1.3  # a wing of ordinary aspect ratio, broadside to the air (Hoerner, Fluid-Dynamic Drag)
_CLASSIC_STALL_WIDTH = math.radians(15.0)


class ControlEffect(NamedTuple):
    """The change in one panel's section, per radian of one control's effective deflection."""

    deflection: int
    """The control's index in the airframe's deflections."""
    incidence: float
    cm0: float
    cd0: float
    """Per unit of the deflection's `drag_factor`."""
    stall_shift: float
    """Of both stall limits, in sin(alpha)."""
    flap_fraction: float
    """The signed fraction of the panel's area that moves. Only `classic_load` uses it, in place of the rest."""


class EffectiveDeflection(NamedTuple):
    angle: float
    """In radians, after the loss to flow separation."""
    drag_factor: float
    """About sin² of the deflection; for a split surface, its sine."""


class LoadTransform(NamedTuple):
    """The body-axis force and moment, over air density, per unit of each member of a `SectionLoad`."""

    force_per_chordwise: Vec3
    force_per_normal: Vec3
    moment_per_chordwise: Vec3
    moment_per_normal: Vec3
    moment_per_section_moment: Vec3


class Panel(NamedTuple):
    """One spanwise strip of a lifting surface. Points and axes are forward-right-down about the centre of mass."""

    number: int
    position: Vec3
    """The middle of its quarter-chord line, where its force acts."""
    flow_point: Vec3
    """At three-quarter chord, where thin-aerofoil theory takes the angle of attack."""
    chord_axis: Vec3
    """Forward and perpendicular to the swept quarter-chord line (simple sweep theory), scaled so that its x is 1."""
    normal: Vec3
    """The unit vector out of the upper surface. Its x is 0."""
    span_axis: Vec3
    """The unit vector along the span. Its x is 0."""
    area: float
    chord: float
    incidence: float
    """Of the zero-lift line, in radians."""
    lift_slope: float
    """The section's, per radian."""
    cm0: float
    """Section pitching moment coefficient about the quarter chord."""
    cd0: float
    cd_times_speed: float
    """The section's drag coefficient at zero lift is cd0 + cd_times_speed / V, for the effect of Reynolds number."""
    cd_per_cl: float
    cd_per_cl2: float
    """Viscous drag due to lift."""
    sin_alpha_stall_max: float
    sin_alpha_stall_min: float
    """Sines of the effective angles of attack at which the section stalls."""
    negative_plateau: float
    positive_plateau: float
    """How far past each limit, in sin(alpha), the section keeps its lift before the flow separates."""
    stall_delay: float
    """The geometric stall angle over the section's own. Downwash makes it more than 1."""
    induced_drag_share: float
    """The share of its downwash that comes from the trailing wake, and so tilts the lift back."""
    aspect_ratio: float
    vortex_lift: float
    """Polhamus's K_v."""
    is_wing: bool
    engine: int
    """The engine in whose slipstream it lies; -1 for none."""
    slipstream_share: Vec3
    """The panel's extra velocity through the air, per m/s of that slipstream."""
    control_effects: Sequence[ControlEffect]
    load_transform: LoadTransform


class DeflectedSection(NamedTuple):
    """A panel's section with its controls deflected. The members are those of `ControlEffect`."""

    incidence: float
    cm0: float
    cd0: float
    stall_shift: float


class PanelFlow(NamedTuple):
    """A panel's velocity through the air in m/s, and its section with the controls deflected."""

    v_chordwise: float
    v_normal: float
    """Positive at a positive angle of attack."""
    v_sin_alpha: float
    """With alpha from the zero-lift line, before downwash."""
    speed: float
    moment: float
    """Cm V², while the flow is attached."""
    cd0: float
    stall_shift: float


class SectionLoad(NamedTuple):
    """Coefficients times V²: of force along the chord axis and the normal, and of moment about the span axis."""

    chordwise: float
    normal: float
    moment: float


def effective_deflection(angle: float, separation: float, splits: bool) -> EffectiveDeflection:
    """A control's effective angle, angle / sqrt(1 + (angle * separation)²), which follows the DATCOM's plain flaps.

    The root, and the drag's sin²(angle), are rational approximations. The second is good up to 60°.
    """
    x = (angle * separation) ** 2
    numerator, angle_divisor, drag_divisor = 1.0 + 0.3 * x, 1.0 + x * (0.8 + 0.043 * x), 1.0 + 0.4 * angle * angle
    shared = angle / (angle_divisor * drag_divisor)  # one division for the two
    sine_squared = shared * angle * angle_divisor
    return EffectiveDeflection(shared * drag_divisor * numerator, sqrt(sine_squared) if splits else sine_squared)


def resolve_velocity(panel: Panel, air_velocity: Vec3) -> tuple[float, float]:
    """The chordwise and normal components of a body-axis velocity through the air."""
    x, y, z = air_velocity
    return x + y * panel.chord_axis.y + z * panel.chord_axis.z, -y * panel.normal.y - z * panel.normal.z


def deflected_section(panel: Panel, deflections: list[EffectiveDeflection]) -> DeflectedSection:
    incidence, cm0, cd0, stall_shift = panel.incidence, panel.cm0, panel.cd0, 0.0
    for effect in panel.control_effects:
        deflection = deflections[effect.deflection]
        incidence += effect.incidence * deflection.angle
        cm0 += effect.cm0 * deflection.angle
        stall_shift += effect.stall_shift * deflection.angle
        cd0 += effect.cd0 * deflection.drag_factor
    return DeflectedSection(incidence, cm0, cd0, stall_shift)


def panel_flow(section: DeflectedSection, v_chordwise: float, v_normal: float) -> PanelFlow:
    """`v_chordwise` and `v_normal` are those of `resolve_velocity`."""
    speed_squared = v_chordwise * v_chordwise + (v_normal * v_normal + 1e-12)
    v_sin_alpha, moment = v_normal + v_chordwise * section.incidence, section.cm0 * speed_squared
    return PanelFlow(v_chordwise, v_normal, v_sin_alpha, sqrt(speed_squared), moment, section.cd0, section.stall_shift)


def attached_load(panel: Panel, flow: PanelFlow, v_sin_alpha_effective: float, downwash: float) -> SectionLoad:
    """Cl = a sin(alpha), and Cd is the section's polar plus Cl times the induced angle, on the panel's axes."""
    cl_v, per_speed = panel.lift_slope * v_sin_alpha_effective, 1.0 / flow.speed
    cd_over_cl = panel.cd_per_cl + per_speed * (downwash * panel.induced_drag_share + cl_v * panel.cd_per_cl2)
    cd_v = (flow.cd0 * flow.speed + panel.cd_times_speed) + cl_v * cd_over_cl
    chordwise, normal = cl_v * flow.v_normal - cd_v * flow.v_chordwise, cl_v * flow.v_chordwise + cd_v * flow.v_normal
    return SectionLoad(chordwise, normal, flow.moment)


def _stall_limits(panel: Panel, flow: PanelFlow, delay: float) -> tuple[float, float]:
    """As V sin(alpha). `delay` is 1 for an effective angle, and the panel's `stall_delay` for a geometric one."""
    speed, shift = flow.speed * delay, flow.stall_shift
    return (panel.sin_alpha_stall_min + shift) * speed, (panel.sin_alpha_stall_max + shift) * speed


def stall_excess(panel: Panel, flow: PanelFlow, v_sin_alpha: float, delay: float) -> float:
    """How far V sin(alpha) is past either stall limit, in m/s. Negative while the flow is attached."""
    low, high = _stall_limits(panel, flow, delay)
    return maximum(v_sin_alpha - high, low - v_sin_alpha)


def reverse_flow_excess(flow: PanelFlow) -> float:
    """In m/s: positive beyond 75° of geometric angle, where the flow is separated whatever the downwash."""
    return 0.25 * flow.speed - flow.v_chordwise


def _separation(panel: Panel, flow: PanelFlow, v_sin_alpha: float, delay: float) -> tuple[float, float, float]:
    """V sin(alpha) clipped to the stall limits, the attached fraction of the flow, and Cn V of the separated part."""
    low, high = _stall_limits(panel, flow, delay)
    limited, per_speed = clip(v_sin_alpha, low, high), 1.0 / flow.speed
    excess = (v_sin_alpha - limited) * per_speed
    past_plateau = maximum(excess - panel.positive_plateau, -excess - panel.negative_plateau)
    separated = smoothstep(past_plateau * (1.0 / _STALL_WIDTH))
    attached = (1.0 - separated) * clip(4.0 * flow.v_chordwise * per_speed, 0.0, 1.0)
    # A stalled wing is a flat plate, whose normal force has most of its broadside value by 30°.
    plate_cn_v = (1.0 - attached) * PLATE_CD * v_sin_alpha / (0.3 + 0.7 * abs(v_sin_alpha) * per_speed)
    return limited, attached, plate_cn_v


def stalled_lattice_input(panel: Panel, flow: PanelFlow) -> float:
    """The V sin(alpha) at which an attached panel would have this stalled panel's lift, and so its downwash."""
    limited, attached, plate_cn_v = _separation(panel, flow, flow.v_sin_alpha, panel.stall_delay)
    plate_cl_v = plate_cn_v * maximum(flow.v_chordwise, 0.0) * (1.0 / flow.speed)
    return attached * limited + plate_cl_v / panel.lift_slope


def stalled_load(panel: Panel, flow: PanelFlow, downwash: float) -> tuple[SectionLoad, float]:
    """The load at any angle, and the attached share of the flow. Below the stall it equals `attached_load`."""
    downwash = clip(downwash, -0.6 * flow.speed, 0.6 * flow.speed)
    limited, attached, plate_cn_v = _separation(panel, flow, flow.v_sin_alpha - downwash, 1.0)
    chordwise, normal, moment = attached_load(panel, flow, attached * limited, downwash)
    # A plate's centre of pressure is at mid-chord when broadside, and ahead of that toward the edge that leads.
    moment = attached * moment - plate_cn_v * (0.25 * flow.speed - 0.14 * flow.v_chordwise)
    return SectionLoad(chordwise, normal + plate_cn_v * flow.speed, moment), attached


def vortex_normal_force(panel: Panel, flow: PanelFlow) -> float:
    """Cn V² of the leading-edge vortex, by Polhamus's suction analogy. The vortex bursts between 30° and 55°."""
    per_speed, v_sin_alpha = 1.0 / flow.speed, flow.v_sin_alpha
    unburst = 1.0 - smoothstep((abs(v_sin_alpha) * per_speed - 0.5) * (1.0 / 0.32))
    forward_flow = clip(4.0 * flow.v_chordwise * per_speed, 0.0, 1.0)
    return panel.vortex_lift * v_sin_alpha * abs(v_sin_alpha) * unburst * forward_flow


def classic_load(panel: Panel, air_velocity: Vec3, deflections: list[EffectiveDeflection]) -> tuple[SectionLoad, bool]:
    """The classic model's panel, with a lifting-line slope in place of the lattice; and whether it has stalled."""
    v_chordwise, v_normal = resolve_velocity(panel, air_velocity)
    speed = sqrt(v_chordwise * v_chordwise + v_normal * v_normal)
    alpha = atan2(v_normal, v_chordwise) + panel.incidence
    for effect in panel.control_effects:
        alpha += effect.flap_fraction * deflections[effect.deflection].angle
    slope = panel.lift_slope * panel.aspect_ratio / (panel.aspect_ratio + 2.0)
    alpha_stall = panel.lift_slope / slope * where(alpha > 0.0, panel.sin_alpha_stall_max, panel.sin_alpha_stall_min)
    separated = clip((abs(alpha) - abs(alpha_stall)) * (1.0 / _CLASSIC_STALL_WIDTH), 0.0, 1.0)
    linear_cl = slope * where(separated > 0.0, alpha_stall, alpha)
    cl = blend(linear_cl, sin(2.0 * alpha), 0.5 - 0.5 * cos(math.pi * separated))
    cd = 0.02 + cl * cl / (math.pi * panel.aspect_ratio * 0.8) + 0.5 * sin(alpha) ** 2
    chordwise, normal = speed * (cl * v_normal - cd * v_chordwise), speed * (cl * v_chordwise + cd * v_normal)
    return SectionLoad(chordwise, normal, 0.0), separated > 0.0


def panel_force(panel: Panel, load: SectionLoad, density: float) -> Vec3:
    """In N, in body axes."""
    return (panel.chord_axis * load.chordwise + panel.normal * load.normal) * (0.5 * panel.area * density)


def ground_effect(height: float, span: float) -> float:
    """The share of the wake's downwash that the ground takes away (Raymer, Aircraft Design, eq. 12.60)."""
    ratio = maximum(height / span, 0.02)
    return maximum(1.0 / (1.0 + 33.0 * ratio * sqrt(ratio)) - _MIN_GROUND_EFFECT, 0.0)
