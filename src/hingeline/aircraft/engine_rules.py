"""The checks on propellers, motors, fuel and batteries, for keys that contradict each other."""

from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Propeller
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


def check_energy(description: Description) -> None:
    mass = description.mass
    if mass.fuel_kg and mass.fuel_kg > 0.9 * mass.mass_kg:
        raise SchemaError(
            "mass.fuel_kg",
            f"{mass.fuel_kg:g} is over nine tenths of mass_kg, {mass.mass_kg:g}. Give mass_kg with the fuel in it.",
        )
