"""Another pilot, as a script sees them."""

import math
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.multiplayer.replication.packing import StateReport
from hingeline.multiplayer.replication.seen import extrapolate_sample
from hingeline.physics.vectors import Quat, dcm_from_quat, euler_from_dcm, quat_normalise
from hingeline.server.protocol import PilotInfo


@dataclass(frozen=True)
class OtherInstruments:
    """Named as in `Simulation.instruments`, in SI and radians, but each is one number."""

    airspeed: float
    indicated_airspeed: float
    mach: float
    altitude: float
    height: float
    climb: float
    heading: float
    pitch: float
    bank: float
    alpha: float
    beta: float
    load_factor: float
    throttle: float
    stalled: bool
    on_ground: bool


@dataclass(frozen=True, eq=False)
class OtherPilot:
    """The arrays are named as in `Simulation.state`."""

    name: str
    """No two pilots have the same."""
    aircraft_name: str
    flight_number: int
    """Changes when the pilot starts again."""
    position_ned: Floats
    velocity_ned: Floats
    attitude: Floats
    rates_body: Floats
    crashed: bool
    instruments: OtherInstruments


def other_pilot_at(time_s: float, pilot: PilotInfo, report: StateReport) -> OtherPilot:
    moment = extrapolate_sample(report.moment, time_s - report.time_s)
    gauges, attitude = moment.instruments, quat_normalise(Quat(*moment.attitude_wxyz))
    heading, pitch, bank = map(float, euler_from_dcm(dcm_from_quat(attitude)))
    altitude = 0.0 - moment.position_ned_m[2]
    readings = OtherInstruments(
        airspeed=gauges.airspeed_m_s,
        indicated_airspeed=gauges.indicated_airspeed_m_s,
        mach=gauges.mach,
        altitude=altitude,
        height=gauges.height_m + altitude - gauges.altitude_m,
        climb=0.0 - moment.velocity_ned_m_s[2],
        heading=(heading + 1e-9) % math.tau,
        pitch=pitch,
        bank=bank,
        alpha=gauges.alpha_rad,
        beta=gauges.beta_rad,
        load_factor=gauges.load_factor,
        throttle=moment.controls.throttle,
        stalled=gauges.stalled,
        on_ground=gauges.on_ground,
    )
    return OtherPilot(
        name=pilot.name,
        aircraft_name=pilot.aircraft.name,
        flight_number=report.flight_number,
        position_ned=np.array(moment.position_ned_m),
        velocity_ned=np.array(moment.velocity_ned_m_s),
        attitude=np.array(attitude),
        rates_body=np.array(moment.rates_body_rad_s),
        crashed=gauges.crashed,
        instruments=readings,
    )
