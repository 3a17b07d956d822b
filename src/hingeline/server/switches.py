"""The autopilot panel of a page: which holds are engaged, and which controls the page's input therefore cannot move."""

import logging
import math
import threading

from hingeline.autopilot.autopilot import UPDATES_A_SECOND, Autopilot
from hingeline.autopilot.state import FlightPhase
from hingeline.autopilot.tuning import verified_tuning
from hingeline.scene.sample import ControlSample
from hingeline.server.protocol import AutopilotStatus, AutopilotSwitch, SetAutopilot
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import Runway

OVERRIDE_DEFLECTION = 0.25
TAKE_OFF_CLIMB_M = 300.0
_MAX_TAILWIND_M_S = 2.0
_RUNWAY_36 = Runway()
_RUNWAY_18 = Runway(north=_RUNWAY_36.north + _RUNWAY_36.length, heading=math.pi)
_HOLDS: tuple[AutopilotSwitch, ...] = ("altitude", "heading", "airspeed")
_STICKS = ("pitch", "roll", "yaw")
_LEVERS = ("throttle", "flaps", "airbrake", "gear", "brake", "brake_left", "brake_right", "trim")
_HANDOVER_TIMEOUT_S = 1.0
_preparing = threading.Lock()


class AutopilotSwitches:
    def __init__(self, simulation: Simulation) -> None:
        self._sim, self._design = simulation, core_of(simulation).compiled
        self._is_glider = not self._design.airframe.is_powered and self._design.physics.trims
        self._unavailable: tuple[AutopilotSwitch, ...] = ("altitude",) if self._is_glider else ()
        if not self._design.physics.trims:
            self._unavailable = ("airspeed", "land")
        self._preparation: threading.Thread | None = None
        self.reset()

    def reset(self) -> None:
        """All off, for a new flight."""
        self._targets: dict[AutopilotSwitch, float] = {}
        self._is_landing = False
        self._autopilot: Autopilot | None = None
        self._phase = FlightPhase.HOLD
        """As of the last update."""
        self._handover_s: dict[str, float] = {}
        """Levers that the server has moved, with the time left for the page's to match."""
        self._last_sticks = ControlSample()
        self._due_s = 0.0

    @property
    def is_on(self) -> bool:
        return self._is_landing or bool(self._targets)

    @property
    def held(self) -> set[str]:
        """The controls that a page's input does not reach."""
        held = set(self._handover_s)
        if not (self._autopilot and self.is_on):
            return held
        if self._is_landing:
            return {*_STICKS, *_LEVERS}
        if self._phase == FlightPhase.TAKEOFF:
            held |= set(_LEVERS)
        elif self._sim.state.on_ground[0]:
            return held
        return held.union(*map(self._controls_of, self._targets))

    def state(self) -> AutopilotStatus:
        phase = self._phase.name.lower() if self._autopilot else "starting"
        return AutopilotStatus(
            targets_si=self._targets.copy(),
            is_landing=self._is_landing,
            phase=phase if self.is_on else "off",
            held=tuple(sorted(self.held)),
            unfitted=self._unavailable,
        )

    def engage(self, request: SetAutopilot) -> None:
        switch, state = request.switch, self._sim.state
        if switch in self._unavailable or state.crashed[0]:
            return
        if switch == "land":
            self._targets = {} if request.on else self._targets
            self._is_landing = request.on
        elif not request.on:
            self._targets.pop(switch, None)
        else:
            # A take-off needs all three, and so does a landing that is broken off with nobody at the stick.
            needs_all = self._is_landing or (switch == "altitude" and state.on_ground[0])
            for each in _HOLDS if needs_all else (switch,):
                if each not in self._unavailable and each not in self._targets:
                    self._targets[each] = self._clamp_target(each, self._present_value(each))
            if request.target_si is not None:
                self._targets[switch] = self._clamp_target(switch, request.target_si)
            self._is_landing = False
        self._apply_targets()

    def note_input(self, controls: ControlSample) -> None:
        """A firm stick movement disengages that axis. A lever is released once the page's matches the autopilot's."""
        for name in _LEVERS:
            if math.isclose(getattr(controls, name), self._lever(name), abs_tol=1e-6):
                self._handover_s.pop(name, None)
        before, self._last_sticks = self._last_sticks, controls
        pushed = {
            name for name in _STICKS if abs(getattr(before, name)) < OVERRIDE_DEFLECTION <= abs(getattr(controls, name))
        }
        if pushed and (taken := pushed & self.held):
            self._targets = {
                name: target for name, target in self._targets.items() if not taken & self._controls_of(name)
            }
            self._is_landing = False
            self._apply_targets()

    def hand_over(self, values: dict[str, float]) -> None:
        """Set controls, and hold each lever there until the page has it too."""
        for name, value in values.items():
            getattr(self._sim.controls, name)[:] = value
        self._handover_s |= dict.fromkeys(values.keys() & _LEVERS, _HANDOVER_TIMEOUT_S)

    def step(self, dt: float) -> None:
        """Call before the simulation is stepped by `dt`."""
        self._handover_s = {name: left - dt for name, left in self._handover_s.items() if left > dt}
        if not self.is_on:
            return
        self._due_s -= dt
        if self._due_s < 1e-9:
            late_s = min(-self._due_s, 1 / UPDATES_A_SECOND)
            self._update(dt) if self._autopilot else self._apply_targets()
            self._due_s -= late_s
        if self._sim.state.crashed[0] or (self._is_landing and self._phase == FlightPhase.STOPPED):
            self._targets, self._is_landing = {}, False
            self._apply_targets()

    def _controls_of(self, switch: AutopilotSwitch) -> set[str]:
        if switch == "heading":
            return {"roll", "yaw"}
        return {"throttle"} if switch == "airspeed" and not self._is_glider else {"pitch", "trim"}

    def _present_value(self, switch: AutopilotSwitch) -> float:
        now, on_ground = self._sim.instruments, self._sim.state.on_ground[0]
        if switch == "altitude":
            return float(now.altitude[0] + TAKE_OFF_CLIMB_M * on_ground)
        if switch == "heading":
            return float(now.heading[0])
        return float(self._design.airframe.cruise_speed if on_ground else now.indicated_airspeed[0])

    def _clamp_target(self, switch: AutopilotSwitch, target: float) -> float:
        airframe = self._design.airframe
        if switch == "airspeed":
            return float(min(max(target, 1.15 * airframe.stall_speed), 1.5 * airframe.top_speed))
        return target % math.tau if switch == "heading" else min(max(target, -400.0), 20_000.0)

    def _apply_targets(self) -> None:
        if not self._autopilot:
            if not (self.is_on and self._is_prepared()):
                return
            self._autopilot = Autopilot(self._sim)
        if self._is_landing:
            self._autopilot.land(_RUNWAY_18 if self._sim.world.wind_ned[0] > _MAX_TAILWIND_M_S else _RUNWAY_36)
        else:
            altitude, heading, speed = (self._targets.get(name, math.nan) for name in _HOLDS)
            self._autopilot.hold(altitude, heading, indicated_airspeed=speed)  # as the page's gauge shows it
        self._update()

    def _update(self, least_s: float = 0.0) -> None:
        assert self._autopilot
        before = {name: self._lever(name) for name in _LEVERS}
        self._due_s = max(1 / UPDATES_A_SECOND, least_s)
        self._autopilot.update(self._due_s)
        self._phase = FlightPhase(self._autopilot.phase.item(0))
        self.hand_over({name: self._lever(name) for name in _LEVERS if self._lever(name) != before[name]})

    def _lever(self, name: str) -> float:
        return float(getattr(self._sim.controls, name)[0])

    def _is_prepared(self) -> bool:
        """Compiling and tuning take seconds, so they run on a thread, which the first call starts."""
        if not self._preparation:
            self._preparation = threading.Thread(target=self._prepare, name="autopilot", daemon=True)
            self._preparation.start()
        if self._preparation.is_alive():
            return False
        if "heading" in self._unavailable:
            self._targets, self._is_landing = {}, False
        return self.is_on

    def _prepare(self) -> None:
        try:
            with _preparing:
                verified_tuning(self._design)
        except Exception:
            logging.getLogger(__name__).exception("The autopilot cannot fly %s.", self._sim.aircraft.name)
            self._unavailable = (*_HOLDS, "land")
