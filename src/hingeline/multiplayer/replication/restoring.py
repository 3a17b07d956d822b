"""Put a one-aircraft simulation where another peer's was, so that it can carry on."""

from typing import TYPE_CHECKING

import numpy as np

from hingeline.scene.sample import AircraftSample
from hingeline.simulation.core import core_of
from hingeline.simulation.frames import to_ned

if TYPE_CHECKING:
    from hingeline.simulation.simulation import Simulation

_CARRIED_LEVERS = ("flaps", "airbrake", "gear", "brake", "trim")


def restore_motion(sim: "Simulation", moment: AircraftSample) -> None:
    """The controls, and all that follows them, stay as they are."""
    state, gauges = sim.state, moment.instruments
    state.position_ned[0], state.velocity_ned[0] = moment.position_ned_m, moment.velocity_ned_m_s
    state.attitude[0] = np.divide(moment.attitude_wxyz, np.linalg.norm(moment.attitude_wxyz))
    state.rates_body[0] = moment.rates_body_rad_s
    shift_body = sim.external.centre_of_mass_shift_body
    state.position_ned[:] += to_ned(state.attitude, shift_body)
    state.velocity_ned[:] += to_ned(state.attitude, np.cross(state.rates_body, shift_body))
    state.on_ground[0], state.touchdown_sink[0] = gauges.on_ground, gauges.touchdown_sink_m_s
    state.crashed[0], state.crash_cause[0] = gauges.crashed, gauges.crash_cause
    core_of(sim).find_forces()


def restore_sample(sim: "Simulation", moment: AircraftSample) -> None:
    state, controls, gauges = sim.state, sim.controls, moment.instruments
    for name in _CARRIED_LEVERS:
        getattr(controls, name)[0] = getattr(moment.controls, name)
    controls.roll_trim[0] = controls.yaw_trim[0] = 0.0  # they hold off the swing of an engine under power
    for name in ("pitch", "roll", "yaw"):
        getattr(controls, name)[0] = getattr(state, f"stick_{name}")[0] = getattr(moment.controls, name)
    controls.throttle[0] = state.throttle[0] = min(moment.controls.throttle, sim.max_throttle)
    state.gear_extension[0], state.airbrake_extension[0] = gauges.gear_extension, moment.controls.airbrake
    state.spool[0] = np.minimum(gauges.spools, sim.max_throttle)
    state.rpm[0] = np.multiply(gauges.rpm_shares, [engine.max_rpm for engine in core_of(sim).airframe.engines])
    state.part_values[0] = moment.part_values_si
    restore_motion(sim, moment)
