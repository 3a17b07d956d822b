"""The flight model that Hingeline made of a mesh, as shapes to draw over it and as a few key figures."""

import math
from collections.abc import Iterator

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, body_point
from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Propeller, thrust_line
from hingeline.aircraft.lattice import neutral_point_aft_m
from hingeline.aircraft.own_coefficients import own_coefficients, static_margin
from hingeline.aircraft.planform import reference
from hingeline.common.arrays import Floats
from hingeline.common.geometry import transformed
from hingeline.dynamics.airframe.engines import placed_engines
from hingeline.loading.legs import shows_wheel
from hingeline.scene.panels import describe_panels, rounded_point
from hingeline.server.hangar.protocol import AircraftOverlay, EngineOverlay, KeyFigures, StationOverlay, WheelOverlay


def describe_overlay(aircraft: Aircraft, triangles_model: Floats) -> AircraftOverlay:
    description, neutral_m = aircraft.description, _neutral_point_behind_m(aircraft.description)
    triangles_body = transformed(triangles_model, aircraft.body_from_model)
    return AircraftOverlay(
        body_from_model=tuple(aircraft.body_from_model.ravel().tolist()),
        panels=describe_panels(aircraft),
        neutral_point_body_m=None if neutral_m is None else (-neutral_m, 0.0, 0.0),
        wheels=tuple(_wheels(description, triangles_body[:0] if aircraft.why_no_aeroplane else triangles_body)),
        engines=() if aircraft.why_no_aeroplane else tuple(_engines(description)),
        stations=() if aircraft.why_no_aeroplane else tuple(_stations(description)),
    )


def describe_figures(aircraft: Aircraft) -> KeyFigures:
    description, neutral_m = aircraft.description, _neutral_point_behind_m(aircraft.description)
    area_m2, span_m, chord_m = reference(description)
    has_wing = any(surface.role == "wing" for surface in description.surfaces)
    return KeyFigures(
        category=aircraft.category or _category_from_engines(description),
        span_m=span_m if has_wing else None,
        wing_area_m2=area_m2 if has_wing else None,
        mass_kg=float(description.mass.mass_kg),
        static_margin=neutral_m / chord_m if has_wing and neutral_m is not None else None,
    )


def _neutral_point_behind_m(description: Description) -> float | None:
    """From the centre of mass. Fins alone have none."""
    if all(surface.role == "fin" for surface in description.surfaces):
        return None
    with np.errstate(all="ignore"):
        if description.has_own_tables:
            behind_m = static_margin(own_coefficients(description)) * reference(description).chord_m
        else:
            behind_m = neutral_point_aft_m(description) - description.mass.centre_m[0]
    return behind_m if math.isfinite(behind_m) else None


def _category_from_engines(description: Description) -> str:
    if not description.engines:
        return "glider" if description.surfaces else "body with no wing"
    return "propeller aircraft" if isinstance(description.engines[0], Propeller) else "jet"


def _wheels(description: Description, triangles_body: Floats) -> Iterator[WheelOverlay]:
    for wheel in description.wheels:
        for sign in (-1, 1) if wheel.mirrored else (1,):
            contact = body_point(description, np.multiply(wheel.contact_m, (1, sign, 1)))
            is_seen = shows_wheel(triangles_body, contact, wheel.radius_m)
            yield WheelOverlay(
                contact_body_m=rounded_point(contact), radius_m=float(wheel.radius_m), is_invented=not is_seen
            )


def _engines(description: Description) -> Iterator[EngineOverlay]:
    for _, engine, sign in placed_engines(description):
        aft, right, up = thrust_line(engine, sign)
        yield EngineOverlay(
            position_body_m=rounded_point(body_point(description, np.multiply(engine.position_m, (1, sign, 1)))),
            axis_body=(-aft, right, -up),
            diameter_m=float(engine.diameter_m),
        )


def _stations(description: Description) -> Iterator[StationOverlay]:
    for station in description.fuselage.stations:
        centre = rounded_point(body_point(description, (station.aft_m, 0.0, station.up_m)))
        yield StationOverlay(centre_body_m=centre, width_m=float(station.width_m), height_m=float(station.height_m))
