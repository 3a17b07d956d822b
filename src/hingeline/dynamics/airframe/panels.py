"""An aircraft's panels, its controls' effects on them, and the linear derivatives that size its control laws."""

import math
from collections.abc import Sequence

import numpy as np

from hingeline.aircraft.aerofoil import VISCOUS_LIFT_DRAG
from hingeline.aircraft.aircraft import Aircraft, body_point, part_name
from hingeline.aircraft.description import Control, Surface
from hingeline.aircraft.lattice import Lattice
from hingeline.aircraft.planform import (
    FORWARD,
    Strip,
    aspect_ratio,
    flap_effect,
)
from hingeline.aircraft.profile import profile_drag, strip_section
from hingeline.common.arrays import Floats
from hingeline.dynamics.constants import (
    BandValues,
    InfluenceBand,
    InfluenceColumn,
    LinearDerivatives,
    MirrorPair,
    MovingPart,
    PartDeflection,
    to_vec3,
)
from hingeline.physics.panels import ControlEffect, LoadTransform, Panel
from hingeline.physics.propulsion import Engine
from hingeline.physics.vectors import Mat3, Vec3
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG
from hingeline.rig.mixing import Inputs, channels_from, mixed
from hingeline.rig.part import Part

_SMALL_COMMAND = 1e-3
_MIRROR_TOLERANCE_M, _NEGLIGIBLE_INFLUENCE = 1e-9, 1e-11

_SLOTTED_GAIN = 1.3 / 0.9  # a slotted flap's rise in maximum lift over a plain one's (Raymer, table 12.2)
_SLOTTED_LIFT_SHIFT = 0.1  # chords: its lift acts near mid-chord, this far behind a plain one's (NACA Report 664)
_FLAP_SEPARATION = 1.0 / math.radians(29.0)
_VORTEX_STALL = math.sin(math.radians(32.0))
_SLIPSTREAM_SHARE, _SWIRL_SHARE = 0.6, 0.04


def deflection_of(part: Part, number: int) -> PartDeflection:
    """A part that slides, or plays a clip, acts over its travel as its kind would over the usual angles."""
    if part.motion == "rotation" or part.max == part.min:
        return PartDeflection(number, part.sense, 0.0, 0.0)
    low, high = np.radians(DEFAULT_LIMITS_DEG.get(part.kind, (-25.0, 25.0)))
    slope = part.sense * (high - low) / ((part.max - part.min) * part.si_per_unit)
    return PartDeflection(
        number, slope, (part.min if part.sense > 0 else part.max) * part.si_per_unit - low / slope, 0.0
    )


def build_panels(
    aircraft: Aircraft,
    lattice: Lattice,
    engines: Sequence[Engine],
    deflections: list[PartDeflection],
    aircraft_cd0: float,
    stall_speed: float,
) -> list[Panel]:
    """Adds the deflections that the panels read to the list."""
    datum = body_point(aircraft.description, (0.0, 0.0, 0.0))
    forwards = FORWARD + np.array([strip.sweep_tangent for strip in lattice.strips])[:, None] * lattice.span_axes
    panels, forward_levers = [], np.cross(lattice.positions, forwards)
    for number, strip in enumerate(lattice.strips):
        section, drag = strip_section(strip, stall_speed), profile_drag(strip, stall_speed)
        # The rest of the aircraft has viscous drag due to lift too, which the wing carries.
        other_cd0 = max(aircraft_cd0 - section.min_drag, 0.0) * (strip.surface.role == "wing")
        vortex_lift, effective_share = _vortex_lift(strip.surface), max(lattice.effective_share[number], 0.25)
        # A leading-edge vortex keeps the flow behind it attached until it bursts.
        held_by_vortex = min(vortex_lift / math.pi, 1.0) * _VORTEX_STALL * effective_share
        engine, wash = _slipstream(strip, datum, engines)
        position, forward = lattice.positions[number], forwards[number]
        levers = forward_levers[number], lattice.lever_arms[number], strip.chord * strip.span_axis
        panels.append(
            Panel(
                number=number,
                position=to_vec3(position),
                flow_point=to_vec3(strip.flow_point + datum),
                chord_axis=to_vec3(forward),
                normal=to_vec3(strip.normal),
                span_axis=to_vec3(strip.span_axis),
                area=strip.area,
                chord=strip.chord,
                incidence=lattice.incidences[number],
                lift_slope=section.lift_slope,
                cm0=lattice.cm0[number],
                cd0=drag.cd0,
                cd_times_speed=drag.cd_times_speed,
                cd_per_cl=drag.cd_per_cl,
                cd_per_cl2=drag.cd_per_cl2 + VISCOUS_LIFT_DRAG * other_cd0 * aircraft.fit.drag_due_to_lift,
                sin_alpha_stall_max=max(section.max_lift / section.lift_slope, held_by_vortex),
                sin_alpha_stall_min=min(section.min_lift / section.lift_slope, -held_by_vortex),
                negative_plateau=section.negative_plateau,
                positive_plateau=section.positive_plateau,
                stall_delay=1.0 / effective_share,
                induced_drag_share=lattice.induced_drag_share[number],
                aspect_ratio=aspect_ratio(strip.surface),
                vortex_lift=vortex_lift,
                is_wing=strip.surface.role == "wing",
                engine=engine,
                slipstream_share=wash,
                control_effects=_control_effects(aircraft, strip, deflections),
                load_transform=LoadTransform(
                    *(to_vec3(0.5 * strip.area * axis) for axis in (forward, strip.normal, *levers))
                ),
            )
        )
    return panels


def banded_influence(lattice: Lattice) -> tuple[list[MirrorPair], list[InfluenceBand]]:
    """On a mirrored aircraft, symmetric and antisymmetric flows do not act on each other, which halves the matrix."""
    count, mirror = len(lattice.strips), np.array([1.0, -1.0, 1.0])
    centres = np.array([strip.centre for strip in lattice.strips]).reshape(-1, 3)
    is_image = np.abs(centres[:, None] * mirror - centres).max(axis=2, initial=0.0) < _MIRROR_TOLERANCE_M
    parity = np.sign((is_image * (lattice.normals * mirror @ lattice.normals.T)).sum(axis=1))
    is_paired = (is_image.sum(axis=1) == 1) & (is_image.sum(axis=0) == 1)
    pairs = [MirrorPair(*map(int, pair)) for pair in np.argwhere(np.triu(is_image, 1)) if is_paired[pair].all()]
    from_sums = np.eye(count)
    for pair in pairs:
        from_sums[np.ix_(pair, pair)] = [[0.5, 0.5], [0.5, -0.5]]
        parity[pair.second] = -parity[pair.first]
    matrix = np.vstack([from_sums @ lattice.influence_matrix @ from_sums, np.zeros(count)])
    if np.abs(matrix[:-1][parity[:, None] != parity]).max(initial=0.0) > _NEGLIGIBLE_INFLUENCE:
        pairs, parity, matrix[:-1] = [], np.zeros(count), lattice.influence_matrix
    bands = []
    for members in (np.flatnonzero(parity == sign).tolist() for sign in np.unique(parity)):
        for start in range(0, len(members), 4):
            rows = [*members[start : start + 4], count, count, count][:4]
            columns = [InfluenceColumn(panel, BandValues(*matrix[rows, panel].tolist())) for panel in members]
            bands.append(InfluenceBand(rows[0], rows[1], rows[2], rows[3], columns))
    return pairs, bands


def camber_damping(panels: Sequence[Panel]) -> Mat3:
    """Pitch rate acts as camber: Cm = -(pi / 8) q c / V, by thin-aerofoil theory."""
    each = (math.pi / 16 * p.area * p.chord**2 * np.outer(p.span_axis, p.span_axis) for p in panels)
    return Mat3(*map(to_vec3, sum(each, np.zeros((3, 3)))))


def _control_effects(aircraft: Aircraft, strip: Strip, deflections: list[PartDeflection]) -> list[ControlEffect]:
    effects, names = [], [part.name for part in aircraft.parts]
    # A fin's deflections are to the right, and all others downward, whichever way the strip faces.
    facing = math.copysign(1.0, -strip.normal[1 if strip.surface.role == "fin" else 2])
    for control in strip.surface.controls:
        if not (share := strip.covered_by(control)):
            continue
        number = names.index(part_name(strip.surface, control, strip.side))
        deflection = deflection_of(aircraft.parts[number], number)
        if control.chord_share < 1:
            deflection = deflection._replace(separation=_FLAP_SEPARATION, supersonic_loss=_supersonic_loss(control))
        deflection = deflection._replace(splits=control.kind == "drag_rudder")
        if deflection not in deflections:
            deflections.append(deflection)
        angle, moment, drag, stall = (share * effect for effect in _effect_per_radian(control))
        if strip.surface.role == "fin" and control.kind in ("airbrake", "spoiler"):
            angle = moment = stall = 0.0
        fraction = share * control.chord_share * np.sign(angle)
        effects.append(
            ControlEffect(
                deflections.index(deflection), facing * angle, facing * moment, drag, facing * stall, facing * fraction
            )
        )
    return effects


def _supersonic_loss(control: Control) -> float:
    """In supersonic flow a flap's effectiveness is its share of the chord (Ackeret)."""
    if control.kind in ("le_flap", "drag_rudder"):
        return 0.0
    return max(1 - control.chord_share / flap_effect(control.chord_share)[0], 0.0)


def _effect_per_radian(control: Control) -> tuple[float, float, float, float]:
    """The change in the section's incidence, cm0, cd0 and stall limits, as in `ControlEffect`."""
    chord = control.chord_share
    angle, moment = flap_effect(chord)
    if control.slotted and chord < 1:
        angle, moment = _SLOTTED_GAIN * angle, _SLOTTED_GAIN * (moment - _SLOTTED_LIFT_SHIFT * math.tau * angle)
    angle = control.lift_effectiveness or angle
    match control.kind:
        case "le_flap":
            return -0.02, -0.05, 0.0, 0.25
        case "spoiler":
            return -angle, -0.3 * moment, 1.2 * chord, -angle
        case "airbrake":
            return -0.5 * angle, 0.0, 1.2 * chord, -0.5 * angle
        case "drag_rudder":
            return 0.0, 0.0, 2.4 * chord, 0.0
    if chord == 1:
        return angle, 0.0, 0.0, 0.0
    # A flap raises the maximum lift by about two thirds of the lift that it adds; its drag is McCormick's.
    return angle, moment, 1.1 * chord**1.38, 0.65 * angle


def _vortex_lift(surface: Surface) -> float:
    """Polhamus's factor, near pi for any sharp wing swept enough to hold a vortex along its leading edge."""
    if surface.aerofoil.vortex_lift is not None:
        return surface.aerofoil.vortex_lift
    aft, right, up = np.subtract(surface.sections[-1].leading_edge_m, surface.sections[0].leading_edge_m)
    sweep_deg = math.degrees(math.atan2(aft, math.hypot(right, up)))
    return math.pi * float(np.clip((sweep_deg - 42.0) / 15.0, 0.0, 1.0)) * (surface.role != "fin")


def _slipstream(strip: Strip, datum: Floats, engines: Sequence[Engine]) -> tuple[int, Vec3]:
    """The propeller whose slipstream covers most of the strip. Lift rotors and tilting ones blow on none."""
    points = np.linspace(strip.start, strip.end, 41) + datum
    best, wash = -1, np.zeros(3)
    for engine in (
        engine for engine in engines if engine.has_propeller and engine.axis.x > 0.7 and not engine.tilt.rate
    ):
        offsets = points - engine.position
        distances = np.hypot(offsets[:, 1], offsets[:, 2])
        inside = (distances < 0.9 * math.sqrt(engine.disc_area / math.pi)) & (offsets[:, 0] < 0)
        # The air turns with the propeller, so a panel moves through it the other way.
        swirl = -engine.rotation * np.cross(FORWARD, offsets) / np.maximum(distances, 1e-6)[:, None]
        found = ((_SLIPSTREAM_SHARE * FORWARD + _SWIRL_SHARE * swirl) * inside[:, None]).mean(axis=0)
        if found[0] > wash[0]:
            best, wash = engine.number, found
    return best, to_vec3(wash)


def part_moments(
    lattice: Lattice, panels: Sequence[Panel], deflections: Sequence[PartDeflection], count: int
) -> Floats:
    """(parts, 4): the rolling, pitching and yawing moments and the lift, over dynamic pressure, per unit of value."""
    angles, section_cm, drag_areas = np.zeros((3, count, len(panels)))
    for panel in panels:
        for effect in panel.control_effects:
            deflection = deflections[effect.deflection]
            place, radians = (deflection.part, panel.number), deflection.radians_per_value
            angles[place] += effect.incidence * radians
            section_cm[place] += effect.cm0 * radians
            drag_areas[place] += panel.area * effect.cd0 * radians * deflection.splits
    chord_axes = np.array([panel.chord_axis for panel in panels]).reshape(-1, 3)
    moments: Floats = np.c_[-drag_areas @ np.cross(lattice.positions, chord_axes), np.zeros(count)]
    for part in {deflection.part for deflection in deflections}:
        lift, about_axes = lattice.loads(angles[part], section_cm[part])
        moments[part] += [*about_axes, lift]
    return moments


def linear_derivatives(
    lattice: Lattice, panels: Sequence[Panel], throws: Floats, moments_of_parts: Floats
) -> LinearDerivatives:
    lift_slope, pitch_stiffness, yaw_stiffness = lattice.static_derivatives()
    lift, moments = lattice.loads(lattice.incidences, lattice.cm0)
    zero_lift_alpha = -lift / max(lift_slope, 1e-9)
    power = [throw @ moments_of_parts[:, axis] for axis, throw in enumerate(throws)]
    angles_per_rate = -np.cross(lattice.flow_points, lattice.normals)
    cm_per_rate = -math.pi / 8 * lattice.chords[:, None] * lattice.span_axes
    by_rate = [lattice.loads(angles_per_rate[:, axis], cm_per_rate[:, axis])[1][axis] for axis in range(3)]
    pitch_power = max(power[1], 1e-9)
    # The pitch control lifts too, so at constant lift alpha changes with it.
    alpha_lost = throws[1] @ moments_of_parts[:, 3] / max(lift_slope, 1e-9)
    power_at_constant_lift = max(pitch_power + pitch_stiffness * alpha_lost, 1e-9)
    alpha_stall_min, alpha_stall_max = _stall_alphas(lattice, panels)
    lag_lift, lag_moment = lattice.downwash_lag()
    return LinearDerivatives(
        lift_slope=lift_slope,
        pitch_stiffness=pitch_stiffness,
        yaw_stiffness=yaw_stiffness,
        damping=to_vec3(np.maximum(np.negative(by_rate), 0.0)),
        control_power=to_vec3(np.maximum(power, 0.0)),
        zero_lift_pitch=float(
            np.clip((pitch_stiffness * zero_lift_alpha - moments[1]) / power_at_constant_lift, -1, 1)
        ),
        alpha_stall_min=alpha_stall_min,
        alpha_stall_max=alpha_stall_max,
        zero_lift_alpha=zero_lift_alpha,
        pitch_of_parts=list(np.where(throws[1] != 0, moments_of_parts[:, 1], 0.0) / pitch_power),
        lag_lift=lag_lift,
        lag_moment=lag_moment,
    )


def _stall_alphas(lattice: Lattice, panels: Sequence[Panel]) -> tuple[float, float]:
    at_zero, slopes = lattice.effective_angles(lattice.incidences), lattice.effective_angles(lattice.angles_per_alpha)
    limits = [
        ((panel.sin_alpha_stall_min - angle) / slope, (panel.sin_alpha_stall_max - angle) / slope)
        for panel, angle, slope in zip(panels, at_zero, slopes, strict=True)
        if panel.is_wing and slope > 0.05
    ]
    lowest, highest = max((low for low, _ in limits), default=-0.2), min((high for _, high in limits), default=0.3)
    return float(np.clip(lowest, -0.2, -0.05)), float(np.clip(highest, 0.1, 0.45))


def control_throws(parts: Sequence[MovingPart]) -> Floats:
    """(3, parts): how far each moves for a unit of roll, pitch and yaw, averaged over both directions."""
    commands = [{axis: way * _SMALL_COMMAND} for way in (1, -1) for axis in ("roll", "pitch", "yaw")]
    channels = np.transpose([channels_from(Inputs(**command)) for command in commands])
    values = [mixed(part.mixing, channels[part.mixing.first], channels[part.mixing.second]) for part in parts]
    one_way, other_way = np.reshape(values, (-1, 2, 3)).transpose(1, 2, 0)
    return np.ascontiguousarray((one_way - other_way) / (2 * _SMALL_COMMAND))
