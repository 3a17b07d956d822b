"""The autopilot of a simulation: what each aircraft is to do, and how far it has got."""

import math
from dataclasses import asdict
from numbers import Real
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from hingeline.autopilot.build import compiled_update
from hingeline.autopilot.margins import verified_tuning
from hingeline.autopilot.records import (
    Figures,
    FlightPhase,
    Gains,
    Levers,
    Memory,
    Now,
    Outside,
    Sensed,
    Task,
    Wish,
    records,
)
from hingeline.autopilot.runway import Touchdown
from hingeline.autopilot.sensing import CLIMB_SPEED
from hingeline.autopilot.speeds import INDICATED, SPEEDS, TRUE, in_each_form
from hingeline.autopilot.targets import TARGETS, Targets, checked_routes, checked_target
from hingeline.autopilot.terrain import SCAN_PERIOD_S
from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.physics.atmosphere import atmosphere
from hingeline.simulation.core import core_of
from hingeline.simulation.initial_state import cruise_airspeed, true_from_equivalent
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import HeightField, Runway

UPDATES_A_SECOND = 30
_LONGEST_UPDATE_S = 1.0
_FIRST_CLIMB = 300.0
_SLOWEST_CRUISE = 1.3  # in stall speeds, at the present mass
_STICKS = ("stick_pitch", "stick_roll", "stick_yaw")


def steps_between_updates(sim: Simulation) -> int:
    return max(round(1 / (UPDATES_A_SECOND * sim.dt)), 1)


class Autopilot:
    """Flies every aircraft of a simulation, each on its own task. It starts as `hold` does.

    A call's values are one for all, one for each aircraft, or one for each in its `mask`.
    """

    def __init__(
        self,
        sim: Simulation,
        altitude: ArrayLike | None = None,
        heading: ArrayLike | None = None,
        airspeed: ArrayLike | None = None,
        *,
        indicated_airspeed: ArrayLike | None = None,
        mach: ArrayLike | None = None,
    ) -> None:
        if not isinstance(sim, Simulation):
            raise HingelineError(f"An autopilot needs a hingeline.Simulation to fly, not {sim!r}.")
        self._sim, self._tuning = sim, verified_tuning(core_of(sim).compiled)
        self._sensed, self._levers, self._memory = (records(kind, sim.count) for kind in (Sensed, Levers, Memory))
        self._shared = [records(kind, 1) for kind in (Figures, Outside, Now, Gains, Wish)]
        self._shared[0][0] = self._tuning.figures
        self._routes = np.zeros((sim.count, 1, 4))
        self._summit: tuple[HeightField | None, float, float] = None, 0.0, 0.0
        self._memory["last_time"] = math.inf  # so the first update starts as it would after a reset
        self.hold(altitude, heading, airspeed, indicated_airspeed=indicated_airspeed, mach=mach)

    def __setattr__(self, name: str, value: object) -> None:
        if name in TARGETS:
            raise AttributeError(f"Set autopilot.targets.{name}, or call hold({name}=...).")
        super().__setattr__(name, value)

    def hold(
        self,
        altitude: ArrayLike | None = None,
        heading: ArrayLike | None = None,
        airspeed: ArrayLike | None = None,
        *,
        indicated_airspeed: ArrayLike | None = None,
        mach: ArrayLike | None = None,
        mask: ArrayLike | None = None,
    ) -> None:
        """Hold an altitude, a heading and a speed: true, indicated or Mach. NaN leaves that axis to the pilot.

        One that is left out is what the aircraft has now; from the ground, 300 m up and a cruising speed.
        """
        speeds = zip(SPEEDS, (airspeed, indicated_airspeed, mach), strict=True)
        given = {name: value for name, value in speeds if value is not None}
        if len(given) > 1:
            raise HingelineError(f"The autopilot holds one speed, but was given {' and '.join(given)}. Give only one.")
        which, now = core_of(self._sim).select(mask), self._sim.instruments
        is_low = now.height <= core_of(self._sim).airframe.contact_radius
        asked = {
            "altitude": now.altitude + _FIRST_CLIMB * is_low if altitude is None else altitude,
            "heading": now.heading if heading is None else heading,
        }
        checked = {name: checked_target(name, value, which, self._sim.count) for name, value in (asked | given).items()}
        for name, values in checked.items():
            self.targets._set(name, values, which)
        if not given:
            self._hold_usual_speed(which, checked["altitude"])
        self._assign(Task.HOLD, FlightPhase.HOLD, which)

    def follow(self, points: ArrayLike, *, mask: ArrayLike | None = None) -> None:
        """Fly through waypoints of (north, east, altitude), with a true airspeed or without, and then straight on."""
        which = core_of(self._sim).select(mask)
        routes = checked_routes(points, which, self._sim.count)
        length = routes.shape[1]
        if length > self._routes.shape[1]:
            self._routes = np.pad(self._routes, ((0, 0), (0, length - self._routes.shape[1]), (0, 0)))
        self._routes[which, :length] = routes
        is_unset = np.isnan(self.targets.airspeed[which])
        self._hold_usual_speed(which[is_unset], routes[is_unset, :, 2].max(axis=1))
        self._assign(Task.FOLLOW, FlightPhase.ROUTE, which)
        self._memory["waypoints"][which] = length

    def land(self, runway: Runway | None = None, *, mask: ArrayLike | None = None) -> None:
        """Join the final approach from wherever the aircraft is, land and stop."""
        if not isinstance(runway, Runway | None):
            raise HingelineError(f"land takes a hingeline.Runway, or nothing for the usual one, not {runway!r}.")
        if self._tuning.figures.pointing_rate:
            raise HingelineError("A kinematic aircraft never slows, so it cannot land. Try physics='arcade'.")
        which = core_of(self._sim).select(mask)
        for name, value in asdict(runway or Runway()).items():
            self._memory[f"runway_{name}"][which] = math.nan if value is None else value
        self._assign(Task.LAND, FlightPhase.PATTERN, which)

    def _assign(self, task: Task, phase: FlightPhase, which: Ints) -> None:
        memory = self._memory
        was_landing = which[memory["task"][which] == Task.LAND]
        memory["cleaning_up"][was_landing] = task != Task.LAND
        memory["phase"][which[memory["phase"][which] != FlightPhase.TAKEOFF]] = phase
        memory["task"][which], memory["is_new"][which] = task, True
        for name in ("waypoints", "next_waypoint", "go_arounds"):
            memory[name][which] = 0
        for name in Touchdown._fields:
            memory[f"touchdown_{name}"][which] = math.nan

    def _hold_usual_speed(self, which: Ints, altitude: Floats) -> None:
        """The present true airspeed, if it suits that altitude. Otherwise, the nearest indicated airspeed that does."""
        sim, plane = self._sim, self._tuning.figures
        here, present = sim.instruments.altitude[which], sim.instruments.airspeed[which]
        there: Any = np.where(np.isnan(altitude), here, altitude)
        air = atmosphere(there, sim.world.temperature_offset)
        same_pressure = (
            present * true_from_equivalent(1.0, there, sim.world) / true_from_equivalent(1.0, here, sim.world)
        )
        stall = true_from_equivalent(plane.stall_speed, there, sim.world) * np.sqrt(sim.external.mass_scale[which])
        cruise = np.maximum(cruise_airspeed(core_of(sim).compiled.airframe, there, sim.world), _SLOWEST_CRUISE * stall)
        suitable = np.clip(present, np.minimum(same_pressure, CLIMB_SPEED * stall), np.maximum(same_pressure, cruise))
        speed = np.where(sim.state.on_ground[which] | (same_pressure < 0.5 * stall), cruise, suitable)
        is_kept = speed == present
        self.targets._set("airspeed", speed[is_kept], which[is_kept])
        indicated = np.asarray(in_each_form(TRUE, cast(float, speed), air)[INDICATED])
        self.targets._set("indicated_airspeed", indicated[~is_kept], which[~is_kept])

    @property
    def targets(self) -> Targets:
        """Live arrays: `altitude`, `heading`, and the speed as true `airspeed`, `indicated_airspeed` and `mach`."""
        return Targets(self._sim, self._memory)

    @property
    def phase(self) -> Ints:
        """Each aircraft's `FlightPhase`."""
        task = self._memory["task"]
        is_routed, is_landing = task == Task.FOLLOW, task == Task.LAND
        first = np.select([is_routed, is_landing], [FlightPhase.ROUTE, FlightPhase.PATTERN], FlightPhase.HOLD)
        return np.where(self._was_reset(), first, self._memory["phase"])

    @property
    def next_waypoint(self) -> Ints:
        """Its place in the route, from 0: so also how many have been passed."""
        return np.where(self._was_reset(), 0, self._memory["next_waypoint"])

    @property
    def finished(self) -> Bools:
        """Whether it has passed the last waypoint, or has landed and stopped."""
        memory = self._memory
        flown = (memory["task"] == Task.FOLLOW) & (memory["next_waypoint"] == memory["waypoints"])
        return np.asarray((flown | (memory["phase"] == FlightPhase.STOPPED)) & ~self._was_reset())

    @property
    def touchdown(self) -> Touchdown:
        """Where the wheels first touched, and how hard."""
        was_reset = self._was_reset()
        return Touchdown(*(np.where(was_reset, np.nan, self._memory[f"touchdown_{n}"]) for n in Touchdown._fields))

    @property
    def go_arounds(self) -> Ints:
        """How many approaches of this landing it has given up."""
        return np.where(self._was_reset(), 0, self._memory["go_arounds"])

    def _highest_ground(self, dt: float) -> float:
        """Found again for each scan of the terrain, whose heights may be changed in place."""
        terrain, (measured, highest, age) = self._sim.world.terrain, self._summit
        if terrain and (terrain is not measured or age >= SCAN_PERIOD_S):
            highest, age = float(terrain.heights.max()), 0.0
        self._summit = terrain, highest, age + dt
        return highest

    def _was_reset(self) -> Bools:
        """Since the last update, which has therefore yet to start the task again."""
        return np.asarray(self._sim.state.time < self._memory["last_time"])

    def fly(self, seconds: float) -> None:
        """Step the simulation for that long, flying it. As in `advance`, part of a step is kept for the next call."""
        if not (isinstance(seconds, Real) and 0 <= float(seconds) < math.inf):
            raise HingelineError(f"fly takes a finite number of seconds, 0 or more, not {seconds!r}.")
        sim = self._sim
        steps_left, steps_an_update = core_of(sim).whole_steps(seconds), steps_between_updates(sim)
        while steps_left > 0:
            steps = min(steps_an_update, steps_left)
            self.update(min(steps * sim.dt, _LONGEST_UPDATE_S))
            sim.step(steps)
            steps_left -= steps

    def update(self, dt: float) -> None:
        """Set the controls for the next `dt` seconds, which should be a tenth or less."""
        if not (isinstance(dt, Real) and 0 <= float(dt) <= _LONGEST_UPDATE_S):
            raise HingelineError(f"update takes the seconds until the next update, from 0 to 1, not {dt!r}.")
        self.targets._take_written_speeds()
        sensed, levers = self._sensed, self._levers
        state, controls = vars(self._sim.external) | vars(self._sim.state), vars(self._sim.controls)
        for name in Sensed.__annotations__:
            sensed[name] = state[name]
        for name in Levers.__annotations__:
            levers[name] = controls[name]
        world, (_, outside, *_) = self._sim.world, self._shared
        gust_speed = 1.5 * world.turbulence + 0.5 * world.gustiness * math.hypot(*world.wind_ned)
        grid = world.terrain.grid if world.terrain else (0,) * 7
        outside[0] = world.temperature_offset, gust_speed, *grid, self._highest_ground(float(dt))
        tables = self._tuning.schedule, world.packed()[1], self._routes
        compiled_update()(*tables, sensed, levers, self._memory, *self._shared, float(dt))
        for name in Levers.__annotations__:
            controls[name][:] = levers[name]
        for name in _STICKS:
            state[name][:] = sensed[name]
