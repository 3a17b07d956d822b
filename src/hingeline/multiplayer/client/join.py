"""`hingeline.join`: fly in a multiplayer session from Python."""

import math
import time
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Self, Unpack

import numpy as np

from hingeline.cockpit.aircraft_data import AIR_START_ALTITUDE_M
from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.choose import nearest_model
from hingeline.dynamics.models.options import PhysicsOptions
from hingeline.estimate.options import ModelKeywords, checked_options
from hingeline.loading.load import load
from hingeline.multiplayer.client.http import check_reachable, checked_link, checked_name
from hingeline.multiplayer.client.offer import offer_aircraft
from hingeline.multiplayer.client.owner import OwnerClient, OwnerFlight
from hingeline.multiplayer.dead_reckoning import extrapolate_sample
from hingeline.multiplayer.packing import StateReport
from hingeline.physics.vectors import Quat, compass_heading, dcm_from_quat, euler_from_dcm, quat_normalise
from hingeline.scene.aircraft_visual import aircraft_visual
from hingeline.server.lobby.preparation import choice_for
from hingeline.server.protocol import PilotInfo
from hingeline.simulation.core import core_of
from hingeline.simulation.instruments import heading_rounding
from hingeline.simulation.simulation import Simulation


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
    sample = extrapolate_sample(report.sample, time_s - report.time_s)
    instruments, attitude = sample.instruments, quat_normalise(Quat(*sample.attitude_wxyz))
    heading, pitch, bank = map(float, euler_from_dcm(dcm_from_quat(attitude)))
    attitude_wxyz = np.array(attitude)
    altitude = 0.0 - sample.position_ned_m[2]
    readings = OtherInstruments(
        airspeed=instruments.airspeed_m_s,
        indicated_airspeed=instruments.indicated_airspeed_m_s,
        mach=instruments.mach,
        altitude=altitude,
        height=instruments.height_m + altitude - instruments.altitude_m,
        climb=0.0 - sample.velocity_ned_m_s[2],
        heading=float(compass_heading(heading, heading_rounding(attitude_wxyz))),
        pitch=pitch,
        bank=bank,
        alpha=instruments.alpha_rad,
        beta=instruments.beta_rad,
        load_factor=instruments.load_factor,
        throttle=sample.controls.throttle,
        stalled=instruments.stalled,
        on_ground=instruments.on_ground,
    )
    return OtherPilot(
        name=pilot.name,
        aircraft_name=pilot.aircraft.name,
        flight_number=report.flight_number,
        position_ned=np.array(sample.position_ned_m),
        velocity_ned=np.array(sample.velocity_ned_m_s),
        attitude=attitude_wxyz,
        rates_body=np.array(sample.rates_body_rad_s),
        crashed=instruments.crashed,
        instruments=readings,
    )


def join(
    link: str,
    aircraft: str | Path = "trainer",
    *,
    name: str = "",
    physics: Physics | type[Physics] | str | None = None,
    allow_outside: bool = False,
    fit: bool = True,
    **options: Unpack[ModelKeywords],
) -> "JoinedPilot":
    """Join the multiplayer session whose link `hingeline serve` printed. Use the result in `with`, or `close` it.

    `aircraft` and the options are `load`'s, and `physics` is `Simulation`'s. The aircraft's files go to the server.
    """
    checked, name = checked_link(link), checked_name(name)
    if not isinstance(aircraft, str | Path):
        raise HingelineError("The server loads the aircraft too, so join takes a built-in's name or a path.")
    check_reachable(checked)
    loaded = load(aircraft, allow_outside=allow_outside, fit=fit, **options)
    sim = Simulation(loaded, physics=physics, threads=1)
    nearest = None if physics is None else nearest_model(sim.physics)
    choice = choice_for(str(aircraft), checked_options(**options), PhysicsOptions(model=nearest))
    offer = offer_aircraft(choice, loaded, aircraft_visual(sim).info)
    owner = OwnerClient(checked, name)
    try:
        owner.choose(offer)
        return JoinedPilot(owner, OwnerFlight(owner, sim, offer))
    except BaseException:
        owner.close()
        raise


class JoinedPilot:
    """What `join` returns. However `sim` is stepped, it keeps to the server's clock, and the others see it."""

    def __init__(self, owner: OwnerClient, flight: OwnerFlight) -> None:
        self._owner, self._flight, self._pacer = owner, flight, _Pacer(owner, flight)
        flight.update_world()
        north_m, east_m = self.berth
        self.sim.reset(north=north_m, east=east_m, altitude=AIR_START_ALTITUDE_M)
        flight.take_handover()
        core_of(self.sim).watchers.add(self._pacer)

    @property
    def sim(self) -> Simulation:
        """One aircraft, in the server's world. A reset starts a new flight."""
        return self._flight.sim

    @property
    def berth(self) -> tuple[float, float]:
        """North and east: a place to start that is level, and clear of the others' starts."""
        return self._owner.server.spawn_ne_m

    @property
    def connected(self) -> bool:
        return self._pacer in core_of(self.sim).watchers.members and not (self._owner.outage or self._owner.failure)

    @property
    def others(self) -> dict[str, OtherPilot]:
        """By name, extrapolated to the simulation's present time."""
        time_s, reporting = self._flight.present_s(), self._owner.server.peers.reporting()
        return {pilot.name: other_pilot_at(time_s, pilot, report) for pilot, report in reporting}

    def step(self, seconds: float = 0.05) -> float:
        """Fly for that long by the server's clock, or longer if that is further ahead. Returns the seconds flown."""
        if not (isinstance(seconds, Real) and 0 <= float(seconds) < math.inf):
            raise HingelineError(f"step takes a finite number of seconds, 0 or more, not {seconds!r}.")
        if self._pacer not in core_of(self.sim).watchers.members:
            raise HingelineError("This pilot has left the server. Join again.")
        steps = max(round(seconds / self.sim.dt), self._pacer.steps_behind(), 1)
        self.sim.step(steps)
        return steps * self.sim.dt

    def close(self) -> None:
        """Leave. The server glides the aircraft, and `sim` becomes an ordinary simulation."""
        core_of(self.sim).watchers.remove(self._pacer)
        self._owner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Pacer:
    """A `Watcher` of the simulation, which holds its steps to the server's clock and reports between them."""

    def __init__(self, owner: OwnerClient, flight: OwnerFlight) -> None:
        self._owner, self._flight = owner, flight

    def steps_behind(self) -> int:
        if failure := self._owner.failure:
            raise HingelineError(failure)
        self._flight.update_world()
        self._flight.take_handover()
        return self._flight.steps_behind()

    def before_steps(self, steps: int) -> int:
        self.steps_behind()
        return min(steps, self._flight.steps_to_report())

    def after_steps(self, steps: int) -> None:
        flight = self._flight
        flight.time_s += steps * flight.sim.dt
        time.sleep(max(flight.time_s - self._owner.server.clock.now_s(), 0.0))
        flight.report_if_due()

    def before_restart(self, which: Ints) -> None:
        self._flight.restart()
