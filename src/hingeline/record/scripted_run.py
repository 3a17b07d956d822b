"""For `hingeline run`: fly a simulation by timed controls, and say in words what happened."""

import math
from typing import NamedTuple

from hingeline.autopilot.autopilot import Autopilot, steps_between_updates
from hingeline.dynamics.launch import LAUNCH_THROTTLE
from hingeline.dynamics.state import CrashCause
from hingeline.record.inputs import TimedInputs
from hingeline.scene.sample import AircraftSample
from hingeline.simulation.simulation import Simulation

_LIFT_OFF_M = 0.3  # over its parked height: more than a bounce
_STANDING_M_S = 0.1
_ALTITUDE_TOLERANCE_M, _HEADING_TOLERANCE_RAD, _AIRSPEED_TOLERANCE = 10.0, math.radians(5), 0.03
_LEVEL_M_S = 0.1


class InputPlayback:
    """Applies timed controls at each step. The autopilot takes over only the axes of the holds that are given."""

    def __init__(
        self, sim: Simulation, inputs: TimedInputs, interpolates: bool, altitude: float | None, heading: float | None
    ) -> None:
        self._sim, self._inputs, self._interpolates, self._steps = sim, inputs, interpolates, 0
        self._seconds = 0.0
        self.autopilot: Autopilot | None = None
        self.holds_airspeed = altitude is not None and "throttle" not in inputs.controls
        if altitude is not None or heading is not None:
            altitude_m, heading_rad = (math.nan if target is None else target for target in (altitude, heading))
            self.autopilot = Autopilot(sim, altitude_m, heading_rad, None if self.holds_airspeed else math.nan)
        held = ("pitch",) * (altitude is not None) + ("roll", "yaw") * (heading is not None)
        self.overruled = [name for name in held if name in inputs.controls]
        self._set_controls()

    def fly(self, seconds: float) -> None:
        """Ends with the controls of the next step already set, so that a log of them flies the same flight."""
        sim = self._sim
        steps_per_update = steps_between_updates(sim)
        self._seconds += seconds
        while self._steps < round(self._seconds / sim.dt):
            if self.autopilot and self._steps % steps_per_update == 0:
                self.autopilot.update(steps_per_update * sim.dt)
                self._set_controls()
            sim.step()
            self._steps += 1
            self._set_controls()

    def _set_controls(self) -> None:
        sim = self._sim
        for name, value in self._inputs.at(self._steps * sim.dt, self._interpolates):
            if name not in self.overruled:
                getattr(sim.controls, name)[:] = min(value, sim.max_throttle) if name == "throttle" else value


class HoldTargets(NamedTuple):
    """What the autopilot was to hold; NaN for what it was not."""

    altitude_m: float = math.nan
    heading_rad: float = math.nan
    airspeed_m_s: float = math.nan


class RunSummary:
    """Follows a run's samples for its take-off, stall, touchdown and crash."""

    def __init__(self, start: AircraftSample, in_air: bool, is_launched: bool = False) -> None:
        self._is_launched = is_launched
        self._start = self._last = start
        self._has_flown = in_air
        self._time_s = self._max_throttle = self._acceleration_m_s2 = 0.0
        self._stall_s: float | None = None
        self._touchdown_s: float | None = None
        self._crash_s: float | None = None
        self._is_down = not in_air
        self._ground_height_m = start.instruments.height_m

    @property
    def _is_in_launcher(self) -> bool:
        return self._is_launched and not self._has_flown

    def add(self, time_s: float, sample: AircraftSample) -> None:
        now = sample.instruments
        if self._crash_s is not None:
            return
        if now.crashed:
            self._crash_s = time_s
        elif now.on_ground:
            if not self._is_down:
                self._touchdown_s, self._is_down, self._ground_height_m = time_s, True, now.height_m
        elif self._is_down and (now.height_m > self._ground_height_m + _LIFT_OFF_M or self._is_in_launcher):
            self._has_flown, self._is_down = True, False
        if now.stalled and not (self._is_down or now.crashed) and self._stall_s is None:
            self._stall_s = time_s
        if time_s > self._time_s:
            self._acceleration_m_s2 = (_ground_speed(sample) - _ground_speed(self._last)) / (time_s - self._time_s)
        self._max_throttle = max(self._max_throttle, sample.controls.throttle)
        self._time_s, self._last = time_s, sample

    def in_words(self, targets: HoldTargets) -> str:
        now = self._last.instruments
        sentences = [] if self._stall_s is None else [f"It stalled at {self._stall_s:.1f} s."]
        if self._crash_s is not None:
            cause = CrashCause(now.crash_cause).name.lower().replace("_", " ")
            sentences.append(f"It crashed: {cause}, at {self._crash_s:.1f} s.")
            sentences += ["It never left the ground."] * (not self._has_flown)
        elif self._is_in_launcher:
            sentences.append(
                f"It was never launched. That takes {LAUNCH_THROTTLE:.0%} of throttle, with the brake off."
            )
        elif not self._has_flown:
            sentences.append(f"It never left the ground. {self._ground_run()}")
        elif self._is_down:
            speed = _ground_speed(self._last)
            end = "came to a stop" if speed < _STANDING_M_S else f"ended on the ground at {speed:.1f} m/s"
            sentences.append(f"It landed at {self._touchdown_s:.1f} s, and {end}.")
        else:
            sentences += [] if self._touchdown_s is None else [f"It touched the ground at {self._touchdown_s:.1f} s."]
            sentences.append(
                f"It ended at {now.altitude_m:.0f} m and {now.airspeed_m_s:.1f} m/s, "
                f"heading {_compass(now.heading_rad)}{', stalled' * now.stalled}."
            )
            sentences += self._missed_targets(targets)
        return " ".join(sentences)

    def _ground_run(self) -> str:
        speed = _ground_speed(self._last)
        distance_m = math.dist(self._start.position_ned_m[:2], self._last.position_ned_m[:2])
        motion = (
            "It stood still"
            if speed < _STANDING_M_S and distance_m < 0.5
            else f"It rolled {distance_m:,.0f} m and ended at {speed:.1f} m/s"
        )
        if not self._max_throttle:
            return f"{motion}, with the throttle shut."
        if self._last.controls.brake > 0:
            return f"{motion}, with the brakes on."
        return f"{motion}{', still gaining speed' * (self._acceleration_m_s2 > 0.05)}."

    def _missed_targets(self, targets: HoldTargets) -> list[str]:
        now, missed = self._last.instruments, []
        if abs(below_m := targets.altitude_m - now.altitude_m) > _ALTITUDE_TOLERANCE_M:
            way = "climbing" if now.climb_m_s > 0 else "descending"
            trend = "level" if abs(now.climb_m_s) < _LEVEL_M_S else f"{way} at {abs(now.climb_m_s):.1f} m/s"
            side = "below" if below_m > 0 else "above"
            missed.append(f"It was {abs(below_m):,.0f} m {side} its target of {targets.altitude_m:,.0f} m, {trend}.")
        if abs(targets.airspeed_m_s - now.airspeed_m_s) > _AIRSPEED_TOLERANCE * targets.airspeed_m_s:
            missed.append(f"It was not at its target airspeed of {targets.airspeed_m_s:g} m/s.")
        if abs(math.remainder(targets.heading_rad - now.heading_rad, math.tau)) > _HEADING_TOLERANCE_RAD:
            missed.append(f"It was not on its target heading of {_compass(targets.heading_rad)}.")
        return missed


def _ground_speed(sample: AircraftSample) -> float:
    return math.hypot(*sample.velocity_ned_m_s[:2])


def _compass(heading_rad: float) -> str:
    return f"{round(math.degrees(heading_rad)) % 360:03d}"
