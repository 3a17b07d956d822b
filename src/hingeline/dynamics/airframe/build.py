"""Builds an `Airframe` from an aircraft, with the mixing of its moving parts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, body_point, part_name, sides_of
from hingeline.aircraft.compressibility import critical_mach
from hingeline.aircraft.description import Description
from hingeline.aircraft.drag import with_fuselage_drag
from hingeline.aircraft.engines import Jet
from hingeline.aircraft.fuselage import FuselageShape
from hingeline.aircraft.lattice import Lattice, unstable_axes
from hingeline.aircraft.planform import reference
from hingeline.aircraft.profile import profile_drag_area, rough_stall_speed
from hingeline.common.arrays import Floats, Records
from hingeline.dynamics.airframe.contacts import build_contacts, longest_stable_step
from hingeline.dynamics.airframe.engines import build_engines, estimate_top_speed
from hingeline.dynamics.airframe.launcher import build_launcher
from hingeline.dynamics.airframe.mach import build_mach_schedule
from hingeline.dynamics.airframe.motors import energy_stores
from hingeline.dynamics.airframe.panels import (
    banded_influence,
    build_panels,
    camber_damping,
    control_throws,
    linear_derivatives,
    part_moments,
)
from hingeline.dynamics.airframe.servos import slowest_response
from hingeline.dynamics.constants import (
    AUGMENTED_STATIC_MARGIN,
    Airframe,
    ExtensionPart,
    LinearDerivatives,
    MachSchedule,
    MovingPart,
    PartDeflection,
    to_vec3,
)
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, SEA_LEVEL_SOUND_SPEED, STANDARD_GRAVITY
from hingeline.physics.fuselage import FuselageAero
from hingeline.physics.vectors import Mat3
from hingeline.rig.mixing import FULL_REHEAT, USUAL_CHANNELS, Channels, Inputs, channels_from, mixed
from hingeline.rig.part import Part
from hingeline.rig.table import mixing_table

_FULL_SIZE_SPAN_M = 8.0
_FINLESS_AIRBRAKE_SHARE = 0.4  # drag rudders that were wide open could no longer steer

_INCOMPRESSIBLE_MACH = 0.3
_CAPTURE_SHARE = 0.8  # an intake's area over its engine's
_CRUISE_LIFT = 0.5  # a lift coefficient
_WHEEL_DRAG = 0.6  # a wheel and its leg, on the square of its radius (Hoerner: Cd 0.25 on the frontal area, doubled)


def moving_parts(aircraft: Aircraft, axes: Sequence[str], is_unstable: bool, moments: Floats) -> list[MovingPart]:
    """`moments` has the rolling, pitching and yawing moment for a unit of each part's value."""
    description = aircraft.description
    axis_of = {part.name: part.extras.get("control_axis") for part in aircraft.parts} | {
        part_name(surface, control, side): control.axis
        for surface in description.surfaces
        for control in surface.controls
        for side in sides_of(surface)
        if control.axis
    }
    scale = float(np.linalg.norm(aircraft.body_from_model[:3, 0]))
    parts = aircraft.parts
    table = mixing_table(parts, pitch_share=description.pitch_share, metres_per_unit=scale)
    _reverse_adverse_controls(table, moments)
    if not description.automatic_slats:
        _scale(table, parts, "le_flap", "slat_alpha", 0.0)
    if not any(part.kind in ("rudder", "ruddervator") for part in parts):
        _scale(table, parts, "drag_rudder", "airbrake", _FINLESS_AIRBRAKE_SHARE)
        table["rate"][[part.kind == "drag_rudder" for part in parts]] *= 2.0  # one must close before the other opens
    if is_unstable:  # a small aircraft diverges faster, by Froude scaling, and has faster servos too
        table["rate"] *= max(1.0, math.sqrt(_FULL_SIZE_SPAN_M / reference(description).span_m))
    return [
        MovingPart(
            number=number,
            axis=axes.index(axis_of[part.name]) if axis_of[part.name] in axes else -1,
            side={"left": -1.0, "centre": 0.0, "right": 1.0}[part.side],
            is_flap=part.kind == "flap",
            mixing=row,
        )
        for number, (part, row) in enumerate(zip(parts, table.view(np.recarray), strict=True))
    ]


def extension_parts(
    aircraft: Aircraft, parts: Sequence[MovingPart], kind: str, on_panels: Sequence[PartDeflection]
) -> list[ExtensionPart]:
    ends, found = [channels_from(Inputs(**{kind: lever})) for lever in (0.0, 1.0)], []
    for part, row in ((part, part.mixing) for part in parts if aircraft.parts[part.number].kind == kind):
        stowed, out = (mixed(row, channels[row.first], channels[row.second]) for channels in ends)
        if out != stowed and all(deflection.part != part.number for deflection in on_panels):
            found.append(ExtensionPart(part.number, stowed, out - stowed))
    return found


def _reverse_adverse_controls(table: Records, moments: Floats) -> None:
    """Stick back raises the nose, and right pedal yaws it right, wherever the surface is mounted.

    The mixing goes by a part's kind, which takes it to be behind the centre of mass and a V-tail to be upright.
    """
    for axis, channel in ((1, "pitch"), (2, "yaw")):
        for slot in ("first", "second"):
            weights = table[f"{slot}_weight"]
            weights[(table[slot] == Channels._fields.index(channel)) & (weights * moments[:, axis] < 0)] *= -1.0


def _scale(table: Records, parts: Sequence[Part], kind: str, channel: str, factor: float) -> None:
    of_kind = np.array([part.kind == kind for part in parts], bool)
    for slot in ("first", "second"):
        table[f"{slot}_weight"][of_kind & (table[slot] == Channels._fields.index(channel))] *= factor


_built: WeakKeyDictionary[Aircraft, dict[tuple[str, ...], Airframe]] = WeakKeyDictionary()


def build_airframe(aircraft: Aircraft, axes: Sequence[str] = ()) -> Airframe:
    """An aircraft is frozen, so all its simulations share the result."""
    by_axes, axes = _built.setdefault(aircraft, {}), tuple(axes)
    if axes not in by_axes:
        by_axes[axes] = _derive_airframe(aircraft, axes)
    return by_axes[axes]


def _derive_airframe(aircraft: Aircraft, axes: Sequence[str]) -> Airframe:
    description = aircraft.fit.applied_to(with_fuselage_drag(aircraft.description))
    aircraft = replace(aircraft, description=description)
    mass, inertia, (area, span, chord) = description.mass.mass_kg, inertia_of(description), reference(description)
    lattice = Lattice(description)
    fuselage_aero, deflections = _fuselage_aero(description, lattice.fuselage), list[PartDeflection]()
    drag_area = fuselage_aero.drag_area + fuselage_aero.fixed_gear_drag_area
    stall_speed = rough_stall_speed(description)
    drag_area += profile_drag_area(description, stall_speed)
    top_speed = rough_top_speed(description, drag_area, stall_speed)
    engines = build_engines(aircraft, top_speed, deflections)
    panels = build_panels(aircraft, lattice, engines, deflections, drag_area / area, stall_speed)
    contacts = build_contacts(description, inertia, span)
    unstable = unstable_axes(description, lattice)
    moments = part_moments(lattice, panels, deflections, len(aircraft.parts))
    parts = moving_parts(aircraft, axes, bool(unstable), moments)
    throws = control_throws(parts)
    derivatives = linear_derivatives(lattice, panels, throws, moments)
    thrust = sum(max(engine.static_thrust, engine.reheat_thrust) for engine in engines)
    wings = [panel for panel in panels if panel.is_wing]
    flaps = [
        (part.max - part.min) * part.si_per_unit
        for part in aircraft.parts
        if part.kind == "flap" and part.motion == "rotation"
    ]
    has_jets = any(isinstance(engine, Jet) for engine in description.engines)
    is_compressible = has_jets or top_speed > _INCOMPRESSIBLE_MACH * SEA_LEVEL_SOUND_SPEED
    schedule = MachSchedule()
    if is_compressible:
        schedule = build_mach_schedule(lattice, panels, throws, deflections, fuselage_aero.critical_mach)
    pairs, bands = banded_influence(lattice)
    return Airframe(
        mass=mass,
        inertia=Mat3(*map(to_vec3, inertia)),
        inverse_inertia=Mat3(*map(to_vec3, np.linalg.inv(inertia))),
        wing_area=area,
        span=span,
        chord=chord,
        wing_position=to_vec3(sum((np.array(wing.position) / len(wings) for wing in wings), np.zeros(3))),
        stall_speed=stall_speed,
        top_speed=top_speed,
        full_flap_angle=max(flaps, default=0.0) or math.radians(40.0),
        derivatives=derivatives,
        contact_radius=max((math.hypot(*contact.position) for contact in contacts), default=-math.inf),
        gear_retracts=any(wheel.retracts for wheel in description.wheels),
        max_throttle=FULL_REHEAT if any(isinstance(e, Jet) and e.reheat_thrust_n for e in description.engines) else 1.0,
        is_powered=bool(engines),
        has_jets=has_jets,
        is_agile=thrust > 0.5 * mass * STANDARD_GRAVITY or span**2 < 4.5 * area,
        **stability_of(description, derivatives, unstable),
        fuselage=fuselage_aero,
        parts=parts,
        has_unusual_channels=any(max(p.mixing.first, p.mixing.second) >= USUAL_CHANNELS for p in parts),
        gear_parts=extension_parts(aircraft, parts, "gear", deflections),
        airbrake_parts=extension_parts(aircraft, parts, "airbrake", deflections),
        deflections=deflections,
        panels=panels,
        mirror_pairs=pairs,
        influence_matrix=bands,
        camber_damping=camber_damping(panels),
        sideslip_roll_arm=lattice.sideslip_roll_arm(),
        has_vortex_lift=any(panel.vortex_lift for panel in panels),
        is_compressible=is_compressible,
        mach_schedule=schedule,
        engines=engines,
        stores=energy_stores(description),
        contacts=contacts,
        launcher=build_launcher(description, contacts, stall_speed),
        servo_lag=slowest_response(aircraft),
    )


def rough_top_speed(description: Description, drag_area: float, stall_speed: float) -> float:
    powered_speed = estimate_top_speed(description, drag_area)
    return max(powered_speed, 1.4 * stall_speed) if powered_speed else 2.0 * stall_speed


def stability_of(description: Description, derivatives: LinearDerivatives, unstable: Sequence[str]) -> dict[str, Any]:
    """The members of `Airframe` that follow from the axes in which it is unstable."""
    (area, _, chord), is_finless = reference(description), all(s.role != "fin" for s in description.surfaces)
    return {
        "is_unstable": bool(unstable),
        "is_unstable_in_pitch": "pitch" in unstable,
        "is_unstable_in_yaw": "yaw" in unstable,
        "is_departure_prone": "pitch" in unstable or ("yaw" in unstable and is_finless),
        "cruise_pitch": _cruise_pitch(derivatives, area, chord) if "pitch" in unstable else 0.0,
    }


def inertia_of(description: Description) -> Floats:
    xy, xz, yz = description.mass.products_kg_m2
    roll, pitch, yaw = description.mass.inertia_kg_m2
    return np.array([[roll, -xy, -xz], [-xy, pitch, -yz], [-xz, -yz, yaw]], float)


def longest_step(airframe: Airframe) -> float:
    """Longer steps are split. The limits are the wheels, and the quickest motions in a steep dive."""
    inertia, derivatives = np.array(airframe.inertia), airframe.derivatives
    dive_speed = max(1.5 * airframe.top_speed, 5 * airframe.stall_speed)
    stiffness = max(abs(derivatives.pitch_stiffness) / inertia[1, 1], abs(derivatives.yaw_stiffness) / inertia[2, 2])
    frequency = dive_speed * math.sqrt(0.5 * SEA_LEVEL_DENSITY * stiffness)
    heave = 0.5 * SEA_LEVEL_DENSITY * dive_speed * derivatives.lift_slope / airframe.mass
    return 1 / max(1 / longest_stable_step(airframe.contacts, airframe.mass, inertia), frequency, heave)


def _cruise_pitch(derivatives: LinearDerivatives, area: float, chord: float) -> float:
    """The command that trims the bare aircraft in the cruise, plus what the alpha feedback subtracts there."""
    above_zero_lift = _CRUISE_LIFT * area / max(derivatives.lift_slope, 1e-9)
    added_stiffness = AUGMENTED_STATIC_MARGIN * derivatives.lift_slope * chord - derivatives.pitch_stiffness
    moment = derivatives.pitch_stiffness * above_zero_lift + added_stiffness * (
        derivatives.zero_lift_alpha + above_zero_lift
    )
    return derivatives.zero_lift_pitch + moment / derivatives.control_power.y if derivatives.control_power.y else 0.0


def _fuselage_aero(description: Description, shape: FuselageShape) -> FuselageAero:
    fuselage = description.fuselage
    wheel_drag = [(w.retracts, _WHEEL_DRAG * w.radius_m**2 * (1 + w.mirrored)) for w in description.wheels]
    area = reference(description).area_m2
    return FuselageAero(
        drag_area=fuselage.drag_area_m2 or 0.0,
        fixed_gear_drag_area=sum(drag for retracts, drag in wheel_drag if not retracts),
        # Open doors and wells add to the wheels' own drag: about 0.015 on the wing's area (Roskam, Airplane Design I).
        retracting_gear_drag_area=0.015 * area * any(retracts for retracts, _ in wheel_drag),
        airbrake_drag_area=fuselage.airbrake_drag_area_m2,
        wave_drag_area=_wave_drag_area(description),
        critical_mach=critical_mach(description),
        pitch_volume=shape.pitch_volume,
        yaw_volume=shape.yaw_volume,
        roll_volume=shape.roll_volume,
        side_lift_area=shape.side_lift_area,
        side_area=shape.side_area,
        plan_area=shape.plan_area,
        centre=to_vec3(body_point(description, (shape.centre_aft_m, 0.0, shape.centre_up_m))),
        spread=shape.spread_m,
    )


def _wave_drag_area(description: Description) -> float:
    """Twice that of a Sears-Haack body as long and as thick (Raymer, Aircraft Design, eq. 12.44 and 12.45)."""
    if description.fuselage.wave_drag_area_m2 is not None:
        return description.fuselage.wave_drag_area_m2
    stations, (area, _, chord) = description.fuselage.stations, reference(description)
    widest = max((station.width_m for station in stations), default=0.0)
    thickness = max((surface.aerofoil.thickness for surface in description.surfaces), default=0.0)
    section = max((math.pi / 4 * s.width_m * s.height_m for s in stations), default=0.0) + 0.7 * thickness * area
    # The air that a jet in the fuselage swallows does not have to go round it.
    inside = [e for e in description.engines if isinstance(e, Jet) and 2 * abs(e.position_m[1]) < widest]
    section -= min(sum(_CAPTURE_SHARE * math.pi / 4 * e.diameter_m**2 * (1 + e.mirrored) for e in inside), section / 2)
    length = max(stations[-1].aft_m - stations[0].aft_m if stations else 0.0, chord)
    return 2 * 4.5 * math.pi * (section / length) ** 2
