"""The checks on propellers, motors, fuel and batteries, for keys that contradict each other."""

import numpy as np

from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Propeller
from hingeline.aircraft.propeller_sizing import is_governed
from hingeline.common.arrays import Floats
from hingeline.common.toml import SchemaError

_ELECTRIC_KEYS = ("kv_rpm_v", "resistance_ohm", "no_load_current_a", "max_current_a")
_COMBUSTION_KEYS = ("critical_altitude_m", "fuel_kg_kwh")


def check_propeller(place: str, engine: Propeller) -> None:
    is_electric = engine.motor == "electric"
    for key in _COMBUSTION_KEYS if is_electric else _ELECTRIC_KEYS:
        if getattr(engine, key) is not None:
            remedy = "Leave it out" if is_electric else 'Add motor = "electric", or leave it out'
            raise SchemaError(f"{place}.{key}", f'It does not apply where the motor is "{engine.motor}". {remedy}.')
    if engine.power_kw is None and engine.kv_rpm_v is None:
        raise SchemaError(place, f"The key 'power_kw' is missing. Add it{', or kv_rpm_v' * is_electric}.")
    if engine.idle_rpm and engine.max_rpm and engine.idle_rpm >= engine.max_rpm:
        raise SchemaError(
            f"{place}.idle_rpm", f"{engine.idle_rpm:g} is not below max_rpm, {engine.max_rpm:g}. Lower it."
        )
    limits = engine.tilt_limits_deg
    if limits and not (limits[0] <= engine.tilt_deg <= limits[1] and limits[0] < limits[1]):
        raise SchemaError(
            f"{place}.tilt_limits_deg",
            f"Give the lower limit and then the upper, around tilt_deg, {engine.tilt_deg:g}.",
        )
    if engine.tilt_rate_deg_s and not limits:
        raise SchemaError(f"{place}.tilt_rate_deg_s", "It has no tilt servo. Add tilt_limits_deg, or leave this out.")
    if engine.blade:
        _check_blade(place, engine, np.array(engine.blade))
    if engine.coefficients:
        _check_coefficients(place, engine, np.array(engine.coefficients))
    if engine.pitch_m and not 0.1 <= engine.pitch_m / engine.diameter_m <= 4.0:
        raise SchemaError(
            f"{place}.pitch_m",
            f"It is {engine.pitch_m / engine.diameter_m:.3g} diameters, and must be 0.1 to 4. "
            "Give both in metres: an inch is 0.0254.",
        )


def _check_blade(place: str, engine: Propeller, rows: Floats) -> None:
    radii, chords, degrees = rows.T
    if radii.min() < 0 or not 0.85 <= radii.max() <= 1.01 or chords.min() < 0 or not 0.02 <= chords.max() <= 1:
        raise SchemaError(
            f"{place}.blade", "Give each radius and chord as a share of the tip's radius, out to the tip."
        )
    if np.abs(degrees).max() > 90 or not 3 <= np.interp(0.75, *rows[radii.argsort()][:, ::2].T) <= 65:
        raise SchemaError(f"{place}.blade", "The third column is the angle in degrees: 3 to 65 at 0.75 of the radius.")
    for key in ("activity_factor", *(() if is_governed(engine) else ("pitch_m",))):
        if getattr(engine, key):
            raise SchemaError(f"{place}.{key}", "The blade's own rows already give it. Leave one of them out.")


def _check_coefficients(place: str, engine: Propeller, rows: Floats) -> None:
    advance_ratios, ct, cp = rows[rows[:, 0].argsort()].T
    if engine.constant_speed:
        raise SchemaError(
            f"{place}.coefficients", "A table is for one pitch. Leave it out, or set constant_speed = false."
        )
    if not (
        0 <= advance_ratios[0] < advance_ratios[-1] <= 10 and np.abs(rows[:, 1:]).max() <= 2 and min(ct[0], cp[0]) > 0
    ):
        raise SchemaError(
            f"{place}.coefficients",
            "Give rows of J, CT and CP, with n in turns a second: J from 0 up, and CT and CP near 0.1 at first.",
        )
    if (beyond := (advance_ratios * ct > 1.05 * cp) & (ct > 0.2 * ct[0])).any():
        raise SchemaError(
            f"{place}.coefficients",
            f"At J = {advance_ratios[beyond][0]:g} the efficiency, J CT / CP, is over 1. "
            "Check the columns' order, and that the third is CP, which is 2 pi CQ.",
        )


def check_energy(description: Description) -> None:
    propellers = [engine for engine in description.engines if isinstance(engine, Propeller)]
    if not description.battery and any(engine.kv_rpm_v for engine in propellers):
        raise SchemaError("battery", "A motor's kv_rpm_v needs a voltage. Add [battery], with its cells.")
    if description.battery and not any(engine.motor == "electric" for engine in propellers):
        raise SchemaError("battery", 'No engine uses it. Give one motor = "electric", or leave it out.')
    mass = description.mass
    if mass.fuel_kg and mass.fuel_kg > 0.9 * mass.mass_kg:
        raise SchemaError(
            "mass.fuel_kg",
            f"{mass.fuel_kg:g} is over nine tenths of mass_kg, {mass.mass_kg:g}. Give mass_kg with the fuel in it.",
        )
