"""Finds the constants that the cockpit's routines need, among them the trims for a take-off."""

import math
import warnings

from hingeline.cockpit.assists import CLIMB_SPEED_RATIO
from hingeline.cockpit.state import CockpitData
from hingeline.common.arrays import Records
from hingeline.common.records import blank_record
from hingeline.dynamics.models.arcade import ArcadePhysics
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.simulation.core import core_of
from hingeline.simulation.reset import ResetValues
from hingeline.simulation.simulation import Simulation, TrimWarning

AIR_START_ALTITUDE_M = 500.0
_CLIMB_PITCH_RAD = math.radians(10.0)


def cockpit_data(sim: Simulation) -> Records:
    """A record of `CockpitData`. It resets the simulation."""
    physics, airframe = sim.physics, core_of(sim).airframe
    derivatives, record = airframe.derivatives, blank_record(CockpitData)
    power, damping = derivatives.control_power, derivatives.damping
    values = {
        "dt": sim.dt,
        "has_aerodynamics": physics.trims,
        "is_glider": physics.trims and not airframe.is_powered,
        "max_throttle": airframe.max_throttle,
        "stall_speed": airframe.stall_speed,
        "cruise_speed": airframe.cruise_speed,
        "top_speed": airframe.top_speed,
        "has_ailerons": power.x != 0,
        "coordinates_turns": bool(power.x and power.z) and not airframe.is_unstable_in_yaw,
        "bank_time_s": min(max(0.35 * math.sqrt(airframe.span), 0.4), 1.5),  # Froude scaling
        "fixed_roll_rate": physics.roll_rate if isinstance(physics, ArcadePhysics) else 1.0,
        "fixed_pitch_rate": physics.pitch_rate if isinstance(physics, ArcadePhysics) else 1.0,
        "roll_rate_per_speed": power.x / max(damping.x, 1e-9),
        "mass_per_lift_slope": airframe.mass / max(derivatives.lift_slope, 1e-9),
        "pitch_power": power.y,
        "pitch_damping": damping.y,
        "pitch_stiffness": max(derivatives.pitch_stiffness, 0.0),
        "max_roll_rate": physics.max_roll_rate if isinstance(physics, JetPhysics) else math.inf,
        "max_load": physics.max_load if isinstance(physics, JetPhysics) else math.inf,
    }
    for name, value in values.items():
        record[name] = value
    if physics.trims and airframe.is_powered and _trim_for_climb(sim):
        record["has_climb"], record["climb_pitch_rad"] = True, min(sim.instruments.pitch[0], _CLIMB_PITCH_RAD)
        record["take_off_trims"] = sim.controls.trim[0], sim.controls.roll_trim[0], sim.controls.yaw_trim[0]
    return record


def _trim_for_climb(sim: Simulation) -> bool:
    """At full power, or for a 10° climb if that fails."""
    airspeed = CLIMB_SPEED_RATIO * sim.stall_speed
    powers: list[ResetValues] = [{"throttle": 1.0}, {"climb": airspeed * math.sin(_CLIMB_PITCH_RAD)}]
    for power in powers:
        with warnings.catch_warnings(action="ignore", category=TrimWarning):
            found = sim.reset(**ResetValues(altitude=AIR_START_ALTITUDE_M, airspeed=airspeed) | power)
        if found is not None and not found.failed.any():
            return True
    return False
