"""From an aircraft to its airframe."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, body_point, sides_of
from hingeline.aircraft.description import Description, Jet
from hingeline.aircraft.fuselage import fuselage_shape
from hingeline.aircraft.planform import Outline, reference
from hingeline.aircraft.stability import unstable_axes
from hingeline.arrays import Floats
from hingeline.flight.airframe.contacts import contacts_of, longest_stable_step
from hingeline.flight.airframe.engines import engines_of, top_speed_guess
from hingeline.flight.airframe.handling import handling_of, part_moments
from hingeline.flight.airframe.panels import camber_damping, panels_of
from hingeline.flight.airframe.parts import indicators, moving_parts
from hingeline.flight.airframe.tables import WANTED_MARGIN, Airframe, Deflection, FourRows, Handling, vector
from hingeline.physics.air import SEA_LEVEL_DENSITY, STANDARD_GRAVITY
from hingeline.physics.fuselage import Body
from hingeline.physics.vectors import Mat3
from hingeline.rig.mixing import FULL_REHEAT, USUAL_CHANNELS

_CRUISE_LIFT = 0.5
_WHEEL_DRAG = 0.6  # a wheel and its leg, on the square of its radius (Hoerner: Cd 0.25 on the frontal area, doubled)


def airframe_of(aircraft: Aircraft, axes: Sequence[str] = ()) -> Airframe:
    description = aircraft.fit.applied_to(aircraft.description)
    aircraft = replace(aircraft, description=description)
    mass, inertia, (area, span, chord) = description.mass.mass_kg, inertia_of(description), reference(description)
    body, deflections = _body(description), list[Deflection]()
    drag_area = body.drag_area + body.fixed_gear_drag_area
    drag_area += sum(s.aerofoil.drag * Outline(s).area() * len(sides_of(s)) for s in description.surfaces)
    max_lift = max((0.88 * surface.aerofoil.max_lift for surface in description.surfaces), default=1.0)
    stall_speed = math.sqrt(2 * mass * STANDARD_GRAVITY / (SEA_LEVEL_DENSITY * area * max_lift))
    powered_speed = top_speed_guess(description, drag_area)
    top_speed = max(powered_speed, 1.4 * stall_speed) if powered_speed else 2.0 * stall_speed
    engines = engines_of(aircraft, top_speed, deflections)
    panels, induced = panels_of(aircraft, engines, deflections, drag_area / area)
    contacts = contacts_of(description, inertia, span)
    unstable = unstable_axes(description)
    moments = part_moments(panels, induced, deflections, len(aircraft.parts))
    parts = moving_parts(aircraft, axes, bool(unstable), moments)
    handling = handling_of(panels, induced, parts, moments, body)
    thrust = sum(max(engine.static_thrust, engine.reheat_thrust) for engine in engines)
    wings = [panel for panel in panels if panel.is_wing]
    flaps = [
        (part.max - part.min) * part.si_per_unit
        for part in aircraft.parts
        if part.kind == "flap" and part.motion == "rotation"
    ]
    padded = np.vstack([induced, np.zeros((-len(panels) % 4, len(panels)))])
    return Airframe(
        mass=mass,
        inertia=Mat3(*map(vector, inertia)),
        inverse_inertia=Mat3(*map(vector, np.linalg.inv(inertia))),
        wing_area=area,
        span=span,
        chord=chord,
        wing_position=vector(sum((np.array(wing.position) / len(wings) for wing in wings), np.zeros(3))),
        stall_speed=stall_speed,
        top_speed=top_speed,
        full_flap_angle=max(flaps, default=0.0) or math.radians(40.0),
        handling=handling,
        reach=max((math.hypot(*contact.position) for contact in contacts), default=-math.inf),
        gear_retracts=any(wheel.retracts for wheel in description.wheels),
        max_throttle=FULL_REHEAT if any(isinstance(e, Jet) and e.reheat_thrust_n for e in description.engines) else 1.0,
        is_powered=bool(engines),
        is_agile=thrust > 0.5 * mass * STANDARD_GRAVITY or span**2 < 4.5 * area,
        is_unstable=bool(unstable),
        is_unstable_in_yaw="yaw" in unstable,
        departs="pitch" in unstable or ("yaw" in unstable and all(s.role != "fin" for s in description.surfaces)),
        cruise_pitch=_cruise_pitch(handling, area, chord) if "pitch" in unstable else 0.0,
        body=body,
        parts=parts,
        has_unusual_channels=any(max(p.mixing.first, p.mixing.second) >= USUAL_CHANNELS for p in parts),
        gear_parts=indicators(aircraft, parts, "gear", deflections),
        airbrake_parts=indicators(aircraft, parts, "airbrake", deflections),
        deflections=deflections,
        panels=panels,
        induced=[[FourRows(*column) for column in padded[row : row + 4].T] for row in range(0, len(padded), 4)],
        camber_damping=camber_damping(panels),
        engines=engines,
        contacts=contacts,
    )


def inertia_of(description: Description) -> Floats:
    xy, xz, yz = description.mass.products_kg_m2
    roll, pitch, yaw = description.mass.inertia_kg_m2
    return np.array([[roll, -xy, -xz], [-xy, pitch, -yz], [-xz, -yz, yaw]], float)


def longest_step(airframe: Airframe) -> float:
    """Longer steps are split. The limits are the wheels, and the quickest motions in a steep dive."""
    inertia, handling = np.array(airframe.inertia), airframe.handling
    dive_speed = max(1.5 * airframe.top_speed, 5 * airframe.stall_speed)
    stiffness = max(abs(handling.pitch_stiffness) / inertia[1, 1], abs(handling.yaw_stiffness) / inertia[2, 2])
    frequency = dive_speed * math.sqrt(0.5 * SEA_LEVEL_DENSITY * stiffness)
    heave = 0.5 * SEA_LEVEL_DENSITY * dive_speed * handling.lift_slope / airframe.mass
    return 1 / max(1 / longest_stable_step(airframe.contacts, airframe.mass, inertia), frequency, heave)


def _cruise_pitch(handling: Handling, area: float, chord: float) -> float:
    """The command that trims the bare aircraft in the cruise, and what the feedback of attack takes from it there."""
    above_zero_lift = _CRUISE_LIFT * area / max(handling.lift_slope, 1e-9)
    added_stiffness = WANTED_MARGIN * handling.lift_slope * chord - handling.pitch_stiffness
    moment = handling.pitch_stiffness * above_zero_lift + added_stiffness * (handling.zero_lift_alpha + above_zero_lift)
    return handling.zero_lift_pitch + moment / handling.control_power.y if handling.control_power.y else 0.0


def _body(description: Description) -> Body:
    shape, fuselage = fuselage_shape(description), description.fuselage
    wheel_drag = [(w.retracts, _WHEEL_DRAG * w.radius_m**2 * (1 + w.mirrored)) for w in description.wheels]
    area = reference(description).area_m2
    return Body(
        drag_area=fuselage.drag_area_m2,
        fixed_gear_drag_area=sum(drag for retracts, drag in wheel_drag if not retracts),
        # Open doors and wells add to the wheels' own drag: about 0.015 on the wing's area (Roskam, Airplane Design I).
        retracting_gear_drag_area=0.015 * area * any(retracts for retracts, _ in wheel_drag),
        airbrake_drag_area=fuselage.airbrake_drag_area_m2,
        wave_drag_area=_wave_drag_area(description),
        critical_mach=_critical_mach(description),
        pitch_volume=shape.pitch_volume,
        yaw_volume=shape.yaw_volume,
        roll_volume=shape.roll_volume,
        side_lift_area=shape.side_lift_area,
        side_area=shape.side_area,
        plan_area=shape.plan_area,
        centre=vector(body_point(description, (shape.centre_aft_m, 0.0, shape.centre_up_m))),
        spread=shape.spread_m,
    )


def _wave_drag_area(description: Description) -> float:
    """Twice that of a Sears-Haack body as long and as thick (Raymer, Aircraft Design, eq. 12.44 and 12.45)."""
    if description.fuselage.wave_drag_area_m2 is not None:
        return description.fuselage.wave_drag_area_m2
    stations, (area, _, chord) = description.fuselage.stations, reference(description)
    thickness = max((surface.aerofoil.thickness for surface in description.surfaces), default=0.0)
    section = max((math.pi / 4 * s.width_m * s.height_m for s in stations), default=0.0) + 0.7 * thickness * area
    length = max(stations[-1].aft_m - stations[0].aft_m if stations else 0.0, chord)
    return 2 * 4.5 * math.pi * (section / length) ** 2


def _critical_mach(description: Description) -> float:
    """Korn's equation at a lift coefficient of 0.3, for the first wing."""
    wing = next((surface for surface in description.surfaces if surface.role == "wing"), None)
    if wing is None:
        return 0.8
    root, tip = wing.sections[0], wing.sections[-1]
    aft, right, up = np.subtract(tip.leading_edge_m, root.leading_edge_m)
    cosine = math.cos(math.atan2(aft + (tip.chord_m - root.chord_m) / 4, math.hypot(right, up)))
    divergence = 0.92 / cosine - wing.aerofoil.thickness / cosine**2 - 0.03 / cosine**3
    return float(np.clip(divergence - 0.06, 0.5, 0.88))
