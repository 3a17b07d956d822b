"""All of one aircraft's instruments at once, written to be traced. `Instruments` reads a whole batch, one at a time."""

import math
from typing import Any

from hingeline.common.arrays import Floats
from hingeline.compiler.schemas import placed_fields
from hingeline.dynamics.state import WorldConstants
from hingeline.physics.air_data import air_velocity_body, angle_of_attack, calibrated_airspeed, sideslip
from hingeline.physics.atmosphere import STANDARD_GRAVITY, atmosphere
from hingeline.physics.vectors import assign, compass_heading, dcm_from_quat, euler_from_dcm, length, quat_at, vec3_at
from hingeline.physics.wind import WindField

HEADING_ROUNDING = 1e-9
READING_SIZES = {
    **dict.fromkeys(("airspeed", "indicated_airspeed", "ground_speed", "mach", "air_density", "altitude", "height"), 0),
    **dict.fromkeys(("climb", "heading", "pitch", "bank", "alpha", "beta", "load_factor"), 0),
    **dict.fromkeys(("air_velocity_body", "specific_force"), 3),
}
"""Those of `Instruments` that are not in the state as well. A size of 0 is one number."""
_WIND_NAMES = {
    "velocity_ned": "wind_ned",
    "ground_share": "wind_ground_share",
    "gradient_height": "wind_gradient_height",
}


def write_readings(index: int, mass: float, states: Any, worlds: Any, readings: Any) -> None:
    find_readings(readings[index], states[index], mass, worlds[0].temperature_offset, HEADING_ROUNDING)


def find_readings(now: Any, state: Any, mass: float, temperature_offset: float, heading_rounding: float) -> None:
    """`state` has the members of `sim.state` and `sim.external`."""
    velocity_ned, ned_from_body = vec3_at(state.velocity_ned), dcm_from_quat(quat_at(state.attitude))
    now.altitude, now.climb = 0.0 - state.position_ned[2], 0.0 - velocity_ned.z
    now.height, now.ground_speed = now.altitude - state.ground_altitude, math.hypot(velocity_ned.x, velocity_ned.y)
    heading, now.pitch, now.bank = euler_from_dcm(ned_from_body)
    now.heading = compass_heading(heading, heading_rounding)

    air = atmosphere(now.altitude, temperature_offset)
    velocity_body = air_velocity_body(ned_from_body, velocity_ned, vec3_at(state.wind_ned))
    assign(now.air_velocity_body, velocity_body)
    now.airspeed, now.air_density = length(velocity_body), air.density
    now.mach = now.airspeed / air.sound_speed
    now.indicated_airspeed = calibrated_airspeed(now.mach, air.pressure)
    now.alpha, now.beta = angle_of_attack(velocity_body, now.airspeed), sideslip(velocity_body, now.airspeed)

    assign(now.specific_force, vec3_at(state.force_body) * (1.0 / (mass * state.mass_ratio)))
    now.load_factor = -now.specific_force[2] / STANDARD_GRAVITY


def world_members(packed: Floats) -> dict[str, Floats]:
    """Views of a packed world, as arrays of one, by the names that a `World` gives them."""
    places = {name: slot for name, (kind, slot) in placed_fields(WorldConstants).items() if kind is float}
    wind = placed_fields(WorldConstants)["wind"][1]
    places |= {_WIND_NAMES.get(name, name): wind + slot for name, (_, slot) in placed_fields(WindField).items()}
    return {name: packed[None, n : n + 3] if name == "wind_ned" else packed[n : n + 1] for name, n in places.items()}
