"""The constants of each kind of motor, and of the fuel and the battery."""

import math

from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Propeller
from hingeline.aircraft.propeller_sizing import BACK_EMF_SHARE, SizedPropeller, battery_cells
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, atmosphere
from hingeline.physics.motors import FULL_CELL_VOLTAGE, CombustionMotor, ElectricMotor, EnergyStores
from hingeline.physics.propeller import RADIANS_A_SECOND, PropellerLaw, absorbed_torque

# Over the rated torque: the friction at full throttle, which for a piston is Gagg and Ferrar's; and with the throttle
# closed, the dry friction and the loss to pumping at the rated rpm.
_PISTON_LOSSES, _TURBINE_LOSSES = (0.132, 0.02, 0.24), (0.0, 0.005, 0.04)
_PISTON_FUEL_KG_KWH, _TURBINE_FUEL_KG_KWH = 0.27, 0.34
_TURBINE_NO_LOAD_FUEL = 0.25  # of the flow at full power
_FLAT_RATED_TO_M = 3000.0
_TURBINE_LAPSE_CURVATURE = 0.4  # close to the density ratio to the power of 0.75
_NO_LOAD_CURRENT = 0.03  # of the current at full power
_CELL_OHM_AH = 0.018
_NO_LIMIT_A = 1e9


def combustion_motor(engine: Propeller, sized: SizedPropeller, law: PropellerLaw, idle_rpm: float) -> CombustionMotor:
    is_turbine, rpm, torque = engine.motor == "turboprop", sized.rpm, sized.torque
    friction, dry, pumping = _TURBINE_LOSSES if is_turbine else _PISTON_LOSSES
    critical_m = engine.critical_altitude_m
    if critical_m is None and is_turbine:
        critical_m = _FLAT_RATED_TO_M
    at_idle = absorbed_torque(law, idle_rpm, 0.0, SEA_LEVEL_DENSITY)[0] + torque * (dry + pumping * idle_rpm / rpm)
    offset_rpm = 0.15 * rpm
    fuel_per_work = (engine.fuel_kg_kwh or (_TURBINE_FUEL_KG_KWH if is_turbine else _PISTON_FUEL_KG_KWH)) / 3.6e6
    no_load_share = _TURBINE_NO_LOAD_FUEL if is_turbine else friction / (1 + friction)
    return CombustionMotor(
        rated_rpm=rpm,
        gross_torque=torque * (1 + friction),
        friction_torque=torque * friction,
        per_density=1 / float(atmosphere(critical_m or 0.0, 0.0).density),
        most_density_share=2.0 if critical_m is None else 1.0,
        lapse_curvature=_TURBINE_LAPSE_CURVATURE * is_turbine,
        idle_torque=float(at_idle) * (idle_rpm + offset_rpm),
        idle_offset_rpm=offset_rpm,
        dry_friction=dry * torque,
        pumping_loss=pumping * torque / rpm,
        overspeed_loss=torque / rpm,
        fuel_per_work=fuel_per_work * (1 - no_load_share),
        no_load_fuel_flow=fuel_per_work * no_load_share * sized.power,
        is_turbine=is_turbine,
    )


def electric_motor(engine: Propeller, sized: SizedPropeller, cells: int) -> ElectricMotor:
    """What the file leaves out is chosen so that a full battery gives the rated power at the rated rpm."""
    voltage, speed = FULL_CELL_VOLTAGE * cells, sized.rpm * RADIANS_A_SECOND
    constant = 1 / (engine.kv_rpm_v * RADIANS_A_SECOND) if engine.kv_rpm_v else BACK_EMF_SHARE * voltage / speed
    current = sized.power / (BACK_EMF_SHARE * voltage * (1 - _NO_LOAD_CURRENT))
    no_load = _NO_LOAD_CURRENT * current if engine.no_load_current_a is None else engine.no_load_current_a
    return ElectricMotor(
        torque_constant=constant,
        conductance=1 / (engine.resistance_ohm or (1 - BACK_EMF_SHARE) * voltage / current),
        no_load_current=max(no_load, 1e-9 * current),  # so that it stops, and its rpm never becomes subnormal
        max_current=engine.max_current_a or _NO_LIMIT_A,
    )


def energy_stores(description: Description) -> EnergyStores:
    cells, battery = battery_cells(description), description.battery
    capacity_ah = (battery and battery.capacity_ah) or 0.0
    resistance = battery.resistance_ohm if battery else 0.0
    return EnergyStores(
        fuel_mass=description.mass.fuel_kg or 0.0,
        cells=float(cells),
        resistance=cells * _CELL_OHM_AH / (capacity_ah or math.inf) if resistance is None else resistance,
        capacity=3600.0 * capacity_ah,
    )
