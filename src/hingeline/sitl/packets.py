"""ArduPilot's JSON interface: its packet of servo outputs, and the line of sensor readings that answers it."""

import math
import struct
from functools import lru_cache
from typing import NamedTuple

import msgspec

from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, atmosphere
from hingeline.physics.vectors import Quat, Vec3, dcm_from_quat, length, mat_t_vec
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation

ARDUPILOT_PORT = 9002
RANGEFINDER_REACH = 100.0

# By size: the magic number, and the layout of that, the frame rate, the frame count and 16 or 32 pulse widths.
_LAYOUTS = {40: (18458, struct.Struct("<HHI16H")), 72: (29569, struct.Struct("<HHI32H"))}
_PITOT_CONE = math.cos(math.radians(20.0))  # within it, a pitot tube reads the whole airspeed


class ServoPacket(NamedTuple):
    frame_count: int
    pulses_us: tuple[int, ...]


def read_servo_packet(datagram: bytes) -> ServoPacket | None:
    """None if it is not one."""
    if len(datagram) not in _LAYOUTS:
        return None
    magic, layout = _LAYOUTS[len(datagram)]
    fields = layout.unpack(datagram)
    return ServoPacket(fields[2], fields[3:]) if fields[0] == magic else None


@lru_cache
def _equivalent_share(altitude: int, temperature_offset: float) -> float:
    """Equivalent airspeed over true. It changes by 0.005% in a metre."""
    return math.sqrt(atmosphere(float(altitude), temperature_offset).density / SEA_LEVEL_DENSITY)


def sensor_line(sim: Simulation) -> bytes:
    """Perfect sensors at the centre of mass; ArduPilot adds the noise.

    Its parser finds keys as substrings and allows no spaces, so "velocity" must come before "velocity_wind".
    """
    state, world = sim.state, sim.world
    position, attitude = state.position_ned[0].tolist(), state.attitude[0].tolist()
    velocity, wind = Vec3(*state.velocity_ned[0].tolist()), Vec3(*state.wind_ned[0].tolist())
    ned_from_body = dcm_from_quat(Quat(*attitude))
    if state.crashed[0]:  # it is held still, whatever the forces
        specific_force = ned_from_body.z * -world.gravity
    else:
        mass = core_of(sim).airframe.mass * state.mass_ratio.item()
        specific_force = Vec3(*state.force_body[0].tolist()) * (1.0 / mass)
    flow = mat_t_vec(ned_from_body, velocity - wind)
    equivalent_share = _equivalent_share(round(-position[2]), world.temperature_offset)
    height, downward = max(-position[2] - state.ground_altitude.item(), 0.0), ned_from_body.z.z
    readings = {
        "timestamp": state.time.item(),
        "imu": {"gyro": state.rates_body[0].tolist(), "accel_body": specific_force},
        "position": position,
        "quaternion": attitude,
        "velocity": velocity,
        "velocity_wind": wind,
        "airspeed": min(length(flow), max(flow.x, 0.0) / _PITOT_CONE) * equivalent_share,
        "windvane": {"direction": math.atan2(flow.y, flow.x), "speed": math.hypot(flow.x, flow.y)},
        "rng_1": height / downward if height < RANGEFINDER_REACH * downward else 2.0 * RANGEFINDER_REACH,
    }
    if voltage := state.voltage.item():
        readings["battery"] = {"voltage": voltage, "current": state.current.item()}
    return b"\n%b\n" % msgspec.json.encode(readings, enc_hook=float)
