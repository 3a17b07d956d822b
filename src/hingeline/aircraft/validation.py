"""Check a description: errors for values that contradict each other, and warnings for likely unit mistakes."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np

from hingeline.aircraft.description import Airbrake, Appearance, Control, Description, Fuselage, Mass, Surface, Wheel
from hingeline.aircraft.engine_rules import check_energy, check_propeller
from hingeline.aircraft.engines import BaseEngine, Jet, Propeller
from hingeline.aircraft.ground import Skid
from hingeline.aircraft.planform import reference
from hingeline.aircraft.written_terms import check_aerodynamics
from hingeline.common.toml import SchemaError, item_path
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.motors import FULL_CELL_VOLTAGE

# Mass over wing area to the power of 1.5 hardly changes with size: about 0.3 kg/m³ for a pedalled aircraft, 17 for a
# Cessna 172 and 120 for an F-104.
_CUBIC_LOADING_KG_M3 = (0.2, 400.0)
_GYRATION_SHARE = (0.02, 0.6)  # the radius of gyration over the span or length, which is usually near 0.15
_THRUST_OVER_WEIGHT = (0.01, 5.0)
_POWER_W_KG = (2.0, 6000.0)
_MOST_BATTERY_WH_KG = 1000.0  # of the whole aircraft: several times a lithium cell's own
_LEAST_MATCHED_POWER_W_KG = 10.0  # V²/4R, the most that a resistance lets through
_LEAST_SERVO_RATE_DEG_S = 2.0

_Named = TypeVar("_Named", Surface, Control, BaseEngine, Wheel, Skid, Airbrake)

_SAME_PLACE_M = 1e-6
_INERTIA_SLACK = 1.01  # a flat aircraft lies on the bound, and published figures are rounded


def unit_warnings(description: Description) -> tuple[str, ...]:
    """Only warnings, since an odd aircraft may be intended. A wrong mass is reported alone, as all else uses it."""
    if not any(surface.role == "wing" for surface in description.surfaces):
        return ()
    others = _inertia_notes(description), _engine_notes(description), _datasheet_notes(description)
    return tuple(_mass_notes(description)) or tuple(chain(*others))


def _mass_notes(description: Description) -> Iterator[str]:
    mass_kg, (area_m2, span_m, _) = description.mass.mass_kg, reference(description)
    if odd := _out_of_range(mass_kg / area_m2 / math.sqrt(area_m2), _CUBIC_LOADING_KG_M3):
        yield (
            f"mass.mass_kg, {mass_kg:,.7g}, is far too {odd} for a wing of {area_m2:,.4g} m² and {span_m:,.4g} m. "
            "Check that it is in kilograms, and that lengths are in metres."
        )


def _inertia_notes(description: Description) -> Iterator[str]:
    mass = description.mass
    aft_m = [section.leading_edge_m[0] for surface in description.surfaces for section in surface.sections]
    aft_m += [station.aft_m for station in description.fuselage.stations]
    size_m = max(reference(description).span_m, max(aft_m) - min(aft_m))
    if odd := _out_of_range(math.sqrt(max(mass.inertia_kg_m2) / mass.mass_kg) / size_m, _GYRATION_SHARE):
        yield f"mass.inertia_kg_m2 is far too {odd} for {mass.mass_kg:,.7g} kg and {size_m:,.3g} m. Check its unit."


def _engine_notes(description: Description) -> Iterator[str]:
    mass_kg = description.mass.mass_kg
    each = [engine for engine in description.engines for _ in range(1 + engine.mirrored)]
    jets = [engine for engine in each if isinstance(engine, Jet)]
    power_kw = sum(engine.power_kw or 0.0 for engine in each if isinstance(engine, Propeller))
    if power_kw and (odd := _out_of_range(1000.0 * power_kw / mass_kg, _POWER_W_KG)):
        yield f"power_kw, {power_kw:,.7g} in all, is far too {odd} for {mass_kg:,.7g} kg. Check that it is in kW."
    dry_n, wet_n = sum(jet.thrust_n for jet in jets), sum(jet.reheat_thrust_n or jet.thrust_n for jet in jets)
    for key, thrust_n in (("thrust_n", dry_n), ("reheat_thrust_n", wet_n)):
        if jets and (odd := _out_of_range(thrust_n / (mass_kg * STANDARD_GRAVITY), _THRUST_OVER_WEIGHT)):
            yield f"{key}, {thrust_n:,.7g} in all, is far too {odd} for {mass_kg:,.7g} kg. Check that it is in newtons."
            return


def _datasheet_notes(description: Description) -> Iterator[str]:
    """Makers give inches, milliampere hours, milliohms and seconds for 60 degrees."""
    mass_kg, span_m, battery = description.mass.mass_kg, reference(description).span_m, description.battery
    propellers = [(place, x) for place, x in _with_places("engines", description.engines) if isinstance(x, Propeller)]
    for place, engine in propellers:
        if engine.diameter_m > span_m:
            yield f"{place}.diameter_m is far too large for a span of {span_m:,.4g} m. An inch is 0.0254 m."
    if description.servo and (description.servo.rate_deg_s or math.inf) < _LEAST_SERVO_RATE_DEG_S:
        yield "servo.rate_deg_s is far too small. A servo that takes 0.12 s for 60° moves at 500."
    if not battery:
        return
    voltage, motors = battery.cells * FULL_CELL_VOLTAGE, sum(1 + engine.mirrored for _, engine in propellers)
    if voltage * (battery.capacity_ah or 0.0) > _MOST_BATTERY_WH_KG * mass_kg:
        yield f"battery.capacity_ah is far too large for {mass_kg:,.7g} kg. Check that it is in Ah, not mAh."
    in_parallel = {place: (engine.resistance_ohm or 0.0) / motors for place, engine in propellers}
    for place, resistance in (in_parallel | {"battery": battery.resistance_ohm or 0.0}).items():
        if voltage**2 < 4.0 * resistance * _LEAST_MATCHED_POWER_W_KG * mass_kg:
            yield f"{place}.resistance_ohm is far too large for {mass_kg:,.7g} kg. Check that it is not in milliohms."


def _out_of_range(value: float, usual: tuple[float, float]) -> str:
    return "small" if value < usual[0] else "large" if value > usual[1] else ""


def check_rules(description: Description) -> None:
    """Raise `SchemaError` at the first value that contradicts another."""
    if not description.name.strip():
        raise SchemaError("name", "The name is empty. Give one.")
    check_inertia(description.mass)
    _check_fuselage(description.fuselage)
    controls = []
    for place, surface in _with_places("surfaces", description.surfaces):
        _check_sections(place, surface)
        controls += list(_with_places(f"{place}.controls", surface.controls))
    controls += list(_with_places("controls", description.controls or ()))
    for place, control in controls:
        _check_control(place, control)
    engines = list(_with_places("engines", description.engines))
    for place, engine in engines:
        _check_engine(place, engine)
    check_energy(description)
    wheels = list(_with_places("wheels", description.wheels))
    for place, wheel in wheels:
        _check_wheel(place, wheel)
    if wheels and all(wheel.contact_m[2] > description.mass.centre_m[2] for _, wheel in wheels):
        raise SchemaError(
            "wheels", "Every contact_m is above the centre of mass. Points are [aft, right, up]: lower them."
        )
    for place, skid in _with_places("skids", description.skids):
        _check_mirrored(f"{place}.contact_m", skid.mirrored, skid.contact_m[1])
    airbrakes = list(_with_places("appearance.airbrakes", description.appearance.airbrakes))
    for place, airbrake in airbrakes:
        _check_airbrake(place, airbrake)
    _check_appearance(description.appearance)
    _check_cockpit(description)
    _check_names([(place, surface.name) for place, surface in _with_places("surfaces", description.surfaces)])
    _check_names([(place, item.name) for group in (controls, engines, wheels, airbrakes) for place, item in group])
    check_aerodynamics(description)


def _with_places(place: str, items: Sequence[_Named]) -> Iterator[tuple[str, _Named]]:
    return ((item_path(place, index, item.name), item) for index, item in enumerate(items))


def _check_names(named: Sequence[tuple[str, str]]) -> None:
    first_place: dict[str, str] = {}
    for place, name in named:
        if not name.strip():
            raise SchemaError(f"{place}.name", "The name is empty. Give one.")
        if name in first_place:
            raise SchemaError(f"{place}.name", f"{name!r} is already the name of {first_place[name]}. Rename one.")
        first_place[name] = place


def check_inertia(mass: Mass) -> None:
    moments = mass.inertia_kg_m2
    if 2 * max(moments) > _INERTIA_SLACK * sum(moments):
        raise SchemaError(
            "mass.inertia_kg_m2",
            f"No body has this inertia: {max(moments):g} is more than the other two together. "
            "Check the figures; yaw is usually a little under roll plus pitch.",
        )
    xy, xz, yz = mass.products_kg_m2
    principal = np.linalg.eigvalsh(np.diag(moments) - [[0, xy, xz], [xy, 0, yz], [xz, yz, 0]])
    if principal[0] <= 0 or 2 * principal[2] > _INERTIA_SLACK * principal.sum():
        raise SchemaError(
            "mass.products_kg_m2", "No body has products this large beside its inertia_kg_m2. Make them smaller."
        )


def _check_fuselage(fuselage: Fuselage) -> None:
    if len(fuselage.stations) == 1:
        raise SchemaError("fuselage.stations", "One station makes no body. Give at least 2, or none.")
    for index, (ahead, behind) in enumerate(pairwise(fuselage.stations), start=1):
        if behind.aft_m <= ahead.aft_m:
            raise SchemaError(
                f"{item_path('fuselage.stations', index)}.aft_m",
                f"{behind.aft_m:g} is not behind the station before, at {ahead.aft_m:g}. List them from nose to tail.",
            )


def _check_sections(place: str, surface: Surface) -> None:
    points = [section.leading_edge_m[1:] for section in surface.sections]
    places = [f"{item_path(f'{place}.sections', index)}.leading_edge_m" for index in range(len(points))]
    for index, (right_m, _) in enumerate(points):
        if surface.mirrored and right_m < -_SAME_PLACE_M:
            raise SchemaError(
                places[index],
                f"A mirrored surface cannot cross the centreline, and this is {-right_m:g} m to its left. "
                "Give the right half only, or set mirrored = false.",
            )
    for index in range(1, len(points)):
        if math.dist(points[index - 1], points[index]) < _SAME_PLACE_M:
            raise SchemaError(places[index], "This section has no span from the one before. Move it right or up.")
        if surface.mirrored and max(points[index - 1][0], points[index][0]) < _SAME_PLACE_M:
            raise SchemaError(
                place, "It stands on the centreline, where its twin would overlap it. Set mirrored = false."
            )
    steps = np.diff(points, axis=0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    for index, (inner, outer) in enumerate(pairwise(steps), start=2):
        if inner @ outer < math.cos(math.radians(150)):
            raise SchemaError(places[index], "The surface doubles back here. List the sections from root to tip.")
    if surface.mirrored and surface.role != "fin" and points[-1][0] < points[0][0]:
        raise SchemaError(f"{place}.sections", "The last is inboard of the first. List the sections from root to tip.")


def _check_control(place: str, control: Control) -> None:
    start, end = control.span
    if start >= end:
        raise SchemaError(f"{place}.span", f"It starts at {start:g} and ends at {end:g}. Give the smaller share first.")
    if control.limits_deg and control.limits_deg[0] > control.limits_deg[1]:
        low, high = sorted(control.limits_deg)
        raise SchemaError(f"{place}.limits_deg", f"The limits are the wrong way round. Write [{low:g}, {high:g}].")
    if len(control.parts) > 2:
        raise SchemaError(
            f"{place}.parts", f"Give the left and the right part, or one for both, not {len(control.parts)}."
        )


def _check_engine(place: str, engine: BaseEngine) -> None:
    _check_mirrored(f"{place}.position_m", engine.mirrored, engine.position_m[1])
    if isinstance(engine, Propeller):
        check_propeller(place, engine)
    if isinstance(engine, Jet) and (engine.reheat_thrust_n or math.inf) < engine.thrust_n:
        raise SchemaError(
            f"{place}.reheat_thrust_n",
            f"It is below thrust_n, {engine.thrust_n:g}. Give the whole thrust with reheat, not the gain.",
        )


def _check_wheel(place: str, wheel: Wheel) -> None:
    _check_mirrored(f"{place}.contact_m", wheel.mirrored, wheel.contact_m[1])
    if wheel.hinge_m and wheel.hinge_m[2] <= wheel.contact_m[2] + wheel.radius_m:
        raise SchemaError(f"{place}.hinge_m", "It is not above the axle. Give the top of the leg.")
    if wheel.stowed_m and not wheel.retracts:
        raise SchemaError(f"{place}.stowed_m", "This wheel does not retract. Add retracts = true, or leave it out.")


def _check_airbrake(place: str, airbrake: Airbrake) -> None:
    for key, (low, high) in (("aft_m", airbrake.aft_m), ("right_m", airbrake.right_m)):
        if high - low < _SAME_PLACE_M:
            raise SchemaError(f"{place}.{key}", f"It runs from {low:g} to {high:g}. Give the smaller number first.")
    if airbrake.mirrored and airbrake.right_m[0] < 0.0:
        raise SchemaError(
            f"{place}.right_m", "It would overlap its twin. Start it at 0 or more, or set mirrored = false."
        )


def _check_cockpit(description: Description) -> None:
    canopy = description.appearance.canopy
    if not (canopy and canopy.cockpit):
        return
    stations = description.fuselage.stations
    has_body = any(station.width_m > 0.0 and station.height_m > 0.0 for station in stations)
    if not (has_body and stations[0].aft_m <= canopy.aft_m[0] and canopy.aft_m[1] <= stations[-1].aft_m):
        raise SchemaError(
            "appearance.canopy.cockpit", "A cockpit is sunk into the fuselage. Give stations that run under the canopy."
        )


def _check_appearance(appearance: Appearance) -> None:
    for place, surface in _with_places("appearance.surfaces", appearance.surfaces):
        _check_sections(place, surface)
        if surface.controls:
            raise SchemaError(
                f"{place}.controls", "A surface that is only drawn has no controls. Move it to [[surfaces]]."
            )
    if appearance.canopy and appearance.canopy.aft_m[0] >= appearance.canopy.aft_m[1]:
        raise SchemaError("appearance.canopy.aft_m", "It does not end behind its start. Give its front, then its back.")
    for index, strut in enumerate(appearance.struts):
        if math.dist(strut.from_m, strut.to_m) < _SAME_PLACE_M:
            raise SchemaError(item_path("appearance.struts", index), "It ends where it starts. Move to_m.")
    for index, corners in enumerate(appearance.windows or ()):
        edges = np.roll(corners, -1, axis=0) - corners
        offsets = np.array(corners)[None] - np.array(corners)[:, None]
        sides = edges[:, :1] * offsets[..., 1] - edges[:, 1:] * offsets[..., 0]
        if (sides.min() < -(_SAME_PLACE_M**2)) == (sides.max() > _SAME_PLACE_M**2):
            raise SchemaError(
                item_path("appearance.windows", index),
                "The outline is not convex. List its corners in order round it, or split it in two.",
            )


def _check_mirrored(place: str, mirrored: bool, right_m: float) -> None:
    if mirrored and right_m < _SAME_PLACE_M:
        raise SchemaError(
            place, "A mirrored item is given right of the centreline. Move it there, or set mirrored = false."
        )
