"""What turns a propeller: piston engines, turboprops and electric motors, with their fuel and their battery.

Each torque is in N m at the propeller, and comes with its slope: how fast it falls for each rpm.
"""

from typing import NamedTuple

from hingeline.physics.maths import blend, maximum, minimum
from hingeline.physics.propeller import RADIANS_A_SECOND

FULL_CELL_VOLTAGE = 4.2


class CombustionMotor(NamedTuple):
    """A piston engine or a turboprop. Its gross torque is that before friction."""

    rated_rpm: float = 1.0
    gross_torque: float = 0.0
    friction_torque: float = 0.0
    """Both are at full throttle and the rated density."""
    per_density: float = 0.0
    """One over the rated density: that of sea level, or of the critical altitude."""
    most_density_share: float = 0.0
    """1 where a waste gate or a flat rating holds the power below the critical altitude."""
    lapse_curvature: float = 0.0
    """0 where the gross torque is proportional to density."""
    idle_torque: float = 0.0
    idle_offset_rpm: float = 1.0
    """With the throttle closed the gross torque is `idle_torque` / (rpm + this), since the airflow is fixed."""
    dry_friction: float = 0.0
    pumping_loss: float = 0.0
    overspeed_loss: float = 0.0
    """These two are for each rpm: the first with the throttle closed, and the second above the rated rpm."""
    fuel_per_work: float = 0.0
    """In kg/J at the shaft."""
    no_load_fuel_flow: float = 0.0
    """In kg/s, at the rated rpm or, for a turbine, at sea level."""
    is_turbine: bool = False


class ElectricMotor(NamedTuple):
    """A brushless motor and its controller, as a direct-current motor whose voltage is the throttle's share."""

    torque_constant: float = 0.0
    """In N m/A, which is also V s/rad."""
    conductance: float = 0.0
    no_load_current: float = 0.0
    max_current: float = 0.0


class EnergyStores(NamedTuple):
    """An aircraft's fuel and battery."""

    fuel_mass: float = 0.0
    """When full, in kg; 0 if none is burnt."""
    cells: float = 0.0
    resistance: float = 0.0
    capacity: float = 0.0
    """In coulombs; 0 if the battery never runs down."""


def combustion_torque(
    motor: CombustionMotor, opening: float, running: float, rpm: float, density: float
) -> tuple[float, float]:
    """From a closed throttle at an `opening` of 0 to a wide-open one, where a piston's lapse is Gagg and Ferrar's."""
    density_share = minimum(density * motor.per_density, motor.most_density_share)
    gross = motor.gross_torque * density_share * (1.0 + motor.lapse_curvature * (1.0 - density_share))
    overspeed = maximum(rpm - motor.rated_rpm, 0.0)
    wide_open = gross - motor.friction_torque - motor.overspeed_loss * overspeed
    per_rpm = 1.0 / (rpm + motor.idle_offset_rpm)
    idle = motor.idle_torque * per_rpm * running
    closed = idle - motor.dry_friction - motor.pumping_loss * rpm
    slope = blend(idle * per_rpm + motor.pumping_loss, motor.overspeed_loss * (overspeed > 0.0), opening)
    return blend(closed, wide_open, opening), slope


def combustion_fuel_flow(motor: CombustionMotor, torque: float, rpm: float, pressure_ratio: float) -> float:
    """In kg/s, by Willans's line: a flow with no load, and more in proportion to the shaft's power."""
    no_load = motor.no_load_fuel_flow * (pressure_ratio if motor.is_turbine else rpm / motor.rated_rpm)
    return no_load + motor.fuel_per_work * maximum(torque, 0.0) * rpm * RADIANS_A_SECOND


def winding_current(motor: ElectricMotor, voltage: float, rpm: float) -> float:
    """In A, before the controller's limit. Below the back-EMF it is negative, and the motor brakes."""
    return (voltage - motor.torque_constant * RADIANS_A_SECOND * rpm) * motor.conductance


def electric_torque(motor: ElectricMotor, current: float) -> float:
    return motor.torque_constant * (current - motor.no_load_current)


def open_circuit_voltage(stores: EnergyStores, charge: float) -> float:
    """Of lithium-polymer cells: 4.2 V when full, 3.85 at half, and falling fast below a tenth to 3.2."""
    plateau = blend(3.68, FULL_CELL_VOLTAGE, charge * (0.33 + 0.67 * charge))
    return stores.cells * (plateau - 0.48 * ((1.0 - charge) ** 4) ** 4)
