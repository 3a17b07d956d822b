"""The panels of an aircraft, and what its controls do to them."""

import math
from collections.abc import Sequence

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, body_point, part_name
from hingeline.aircraft.description import Control, Surface
from hingeline.aircraft.lattice import couple
from hingeline.aircraft.planform import (
    FORWARD,
    LIFT_ANGLE_PER_CAMBER,
    MOMENT_PER_CAMBER,
    Strip,
    aspect_ratio,
    flap_effect,
    strips_of,
)
from hingeline.arrays import Floats
from hingeline.flight.airframe.tables import Deflection, vector
from hingeline.physics.engines import Engine
from hingeline.physics.panels import SECTION_LIFT_SLOPE, Leverage, Link, Panel
from hingeline.physics.vectors import Mat3, Vec3
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG
from hingeline.rig.part import Part

_LOST_INVERTED_LIFT = 25.0  # for a unit of camber (Abbott and von Doenhoff)
_SLOTTED_GAIN = 1.3 / 0.9  # a slotted flap's rise in maximum lift over a plain one's (Raymer, table 12.2)
_FLAP_SEPARATION = 1.0 / math.radians(29.0)
_VISCOUS_LIFT_DRAG = 0.38  # of the whole aircraft's drag at zero lift (Kroo and Shevell, from flight tests)
_VORTEX_STALL = math.sin(math.radians(32.0))
_SLIPSTREAM_SHARE, _SWIRL_SHARE = 0.6, 0.04


def deflection_of(part: Part, number: int) -> Deflection:
    """A part that slides, or plays a clip, acts over its travel as its kind would over the usual angles."""
    if part.motion == "rotation" or part.max == part.min:
        return Deflection(number, part.sense, 0.0, 0.0)
    low, high = np.radians(DEFAULT_LIMITS_DEG.get(part.kind, (-25.0, 25.0)))
    slope = part.sense * (high - low) / ((part.max - part.min) * part.si_per_unit)
    return Deflection(number, slope, (part.min if part.sense > 0 else part.max) * part.si_per_unit - low / slope, 0.0)


def panels_of(
    aircraft: Aircraft, engines: Sequence[Engine], deflections: list[Deflection], drag_at_zero_lift: float
) -> tuple[list[Panel], Floats]:
    """The panels and the lattice's matrix. Adds the deflections that the panels read to the list."""
    strips = strips_of(aircraft.description)
    coupling, datum = couple(strips), body_point(aircraft.description, (0.0, 0.0, 0.0))
    panels = []
    for number, strip in enumerate(strips):
        aerofoil = strip.surface.aerofoil
        inverted_lift = max(aerofoil.max_lift - _LOST_INVERTED_LIFT * aerofoil.camber, 0.3)
        vortex_lift, effective_share = _vortex_lift(strip.surface), max(coupling.effective_share[number], 0.25)
        # A leading-edge vortex keeps the flow behind it attached until it bursts.
        held_by_vortex = min(vortex_lift / math.pi, 1.0) * _VORTEX_STALL * effective_share
        engine, wash = _wash(strip, datum, engines)
        position, forward = strip.centre + datum, FORWARD + strip.sweep_tangent * strip.span_axis
        levers = np.cross(position, forward), np.cross(position, strip.normal), strip.chord * strip.span_axis
        panels.append(
            Panel(
                number=number,
                position=vector(position),
                flow_point=vector(strip.flow_point + datum),
                forward=vector(forward),
                normal=vector(strip.normal),
                span_axis=vector(strip.span_axis),
                area=strip.area,
                chord=strip.chord,
                incidence=strip.twist + LIFT_ANGLE_PER_CAMBER * aerofoil.camber,
                moment=MOMENT_PER_CAMBER * aerofoil.camber,
                drag=aerofoil.drag,
                lift_drag=_VISCOUS_LIFT_DRAG * (drag_at_zero_lift if strip.surface.role == "wing" else aerofoil.drag),
                stall_above=max(aerofoil.max_lift / SECTION_LIFT_SLOPE, held_by_vortex),
                stall_below=-max(inverted_lift / SECTION_LIFT_SLOPE, held_by_vortex),
                stall_delay=1.0 / effective_share,
                drag_share=coupling.drag_share[number],
                aspect_ratio=aspect_ratio(strip.surface),
                vortex_lift=vortex_lift,
                is_wing=strip.surface.role == "wing",
                engine=engine,
                wash=wash,
                links=_links(aircraft, strip, deflections),
                leverage=Leverage(*(vector(0.5 * strip.area * axis) for axis in (forward, strip.normal, *levers))),
            )
        )
    return panels, coupling.induced


def camber_damping(panels: Sequence[Panel]) -> Mat3:
    """A pitching aerofoil is a cambered one: Cm = -(pi / 8) q c / V, by thin-aerofoil theory."""
    each = (math.pi / 16 * p.area * p.chord**2 * np.outer(p.span_axis, p.span_axis) for p in panels)
    return Mat3(*map(vector, sum(each, np.zeros((3, 3)))))


def _links(aircraft: Aircraft, strip: Strip, deflections: list[Deflection]) -> list[Link]:
    links, names = [], [part.name for part in aircraft.parts]
    # A fin's deflections are to the right, and all others downward, whichever way the strip faces.
    facing = math.copysign(1.0, -strip.normal[1 if strip.surface.role == "fin" else 2])
    for control in strip.surface.controls:
        if not (share := strip.covered_by(control)):
            continue
        number = names.index(part_name(strip.surface, control, strip.side))
        deflection = deflection_of(aircraft.parts[number], number)
        if control.chord_share < 1:
            deflection = deflection._replace(separation=_FLAP_SEPARATION)
        deflection = deflection._replace(splits=control.kind == "drag_rudder")
        if deflection not in deflections:
            deflections.append(deflection)
        angle, moment, drag, stall = (share * effect for effect in _effects(control))
        if strip.surface.role == "fin" and control.kind in ("airbrake", "spoiler"):
            angle = moment = stall = 0.0
        fraction = share * control.chord_share * np.sign(angle)
        links.append(
            Link(
                deflections.index(deflection), facing * angle, facing * moment, drag, facing * stall, facing * fraction
            )
        )
    return links


def _effects(control: Control) -> tuple[float, float, float, float]:
    """On the section's angle, pitching moment, drag and stall, for a radian."""
    chord = control.chord_share
    angle, moment = flap_effect(chord)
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
        return 1.0, 0.0, 0.0, 0.0
    # A flap raises the maximum lift by about two thirds of the lift that it adds; its drag is McCormick's.
    gain = _SLOTTED_GAIN if control.slotted else 1.0
    return gain * angle, gain * moment, 1.1 * chord**1.38, 0.65 * gain * angle


def _vortex_lift(surface: Surface) -> float:
    """Polhamus's factor, near pi for any sharp wing swept enough to hold a vortex along its leading edge."""
    if surface.aerofoil.vortex_lift is not None:
        return surface.aerofoil.vortex_lift
    aft, right, up = np.subtract(surface.sections[-1].leading_edge_m, surface.sections[0].leading_edge_m)
    sweep_deg = math.degrees(math.atan2(aft, math.hypot(right, up)))
    return math.pi * float(np.clip((sweep_deg - 42.0) / 15.0, 0.0, 1.0)) * (surface.role != "fin")


def _wash(strip: Strip, datum: Floats, engines: Sequence[Engine]) -> tuple[int, Vec3]:
    """The propeller whose slipstream covers most of the strip."""
    points = np.linspace(strip.start, strip.end, 41) + datum
    best, wash = -1, np.zeros(3)
    for engine in (engine for engine in engines if engine.has_propeller):
        offsets = points - engine.position
        distances = np.hypot(offsets[:, 1], offsets[:, 2])
        inside = (distances < 0.9 * math.sqrt(engine.disc_area / math.pi)) & (offsets[:, 0] < 0)
        # The air turns with the propeller, so a panel moves through it the other way.
        swirl = -engine.rotation * np.cross(FORWARD, offsets) / np.maximum(distances, 1e-6)[:, None]
        found = ((_SLIPSTREAM_SHARE * FORWARD + _SWIRL_SHARE * swirl) * inside[:, None]).mean(axis=0)
        if found[0] > wash[0]:
            best, wash = engine.number, found
    return best, vector(wash)
