"""A held speed is a true airspeed, an indicated airspeed or a Mach number. The other two follow from it."""

from hingeline.autopilot.maths import compiled
from hingeline.autopilot.records import Flight
from hingeline.physics.air_data import calibrated_airspeed, mach_from_calibrated
from hingeline.physics.atmosphere import Atmosphere, atmosphere

SPEEDS = ("airspeed", "indicated_airspeed", "mach")
TRUE, INDICATED, MACH = range(3)


@compiled
def in_each_form(kind: int, speed: float, air: Atmosphere) -> tuple[float, float, float]:
    """In the order of `SPEEDS`. Also runs on arrays of speeds of one kind."""
    if kind == INDICATED:
        mach = mach_from_calibrated(speed, air.pressure)
        return mach * air.sound_speed, speed, mach
    if kind == MACH:
        return speed * air.sound_speed, calibrated_airspeed(speed, air.pressure), speed
    return speed, calibrated_airspeed(speed / air.sound_speed, air.pressure), speed / air.sound_speed


@compiled
def convert_held_speed(flight: Flight) -> None:
    memory = flight.memory
    air = atmosphere(flight.now.altitude, flight.outside.temperature_offset)
    speeds = in_each_form(memory.speed_kind, memory.speeds[memory.speed_kind], air)
    for kind in range(3):
        memory.speeds[kind] = memory.speeds_shown[kind] = speeds[kind]
