"""The lockstep with ArduPilot: one step of the simulation for each frame of its outputs."""

import math
import socket
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.errors import HingelineError
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.choose import fitted_physics
from hingeline.dynamics.models.forces import ForcePhysics
from hingeline.dynamics.state import CrashCause
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import World
from hingeline.sitl.channels import servo_outputs
from hingeline.sitl.failures import TimedFailure
from hingeline.sitl.packets import read_servo_packet, sensor_line

LOOPBACK = "127.0.0.1"
Address = tuple[str, int]

_QUIET_S = 0.5  # ArduPilot resends after 1 s
_MOST_LATE_FRAMES = 8
_FRAME_COUNTS = 2**32
_LARGEST_DATAGRAM = 2**16
_ROLLOUT_BRAKE = 0.4


def sitl_simulation(
    aircraft: Aircraft, rate_hz: float, physics: Physics | None = None, world: World | None = None
) -> Simulation:
    """With no pilot's slew on the stick or the throttle. The servos keep their own rates and lags."""
    if not isinstance(physics := physics or fitted_physics(aircraft, None)[0], ForcePhysics):
        raise HingelineError("ArduPilot's sensors need a flight model with forces, such as the default one.")
    direct = replace(physics, stick_rate=0.0, throttle_rate=0.0)
    return Simulation(aircraft, physics=direct, dt=1 / rate_hz, world=world)


class SitlFlight:
    """One aircraft, from parked, under a flight controller's outputs."""

    def __init__(
        self,
        sim: Simulation,
        say: Callable[[str], object],
        failures: Iterable[TimedFailure] = (),
        throw_at: float | None = None,
    ) -> None:
        """At `throw_at` seconds its launcher fires, whatever the throttle."""
        self.sim, self._say, self._throw_at = sim, say, throw_at
        self._failures = sorted(failures, key=lambda failure: failure.time)[::-1]
        self.outputs = servo_outputs(sim)
        self._brakes_itself = all(output.control != "brake" for output in self.outputs)
        self.restart()
        if throw_at is not None and not sim.state.launch_remaining[0]:
            raise HingelineError(f'{sim.aircraft.name} has no launch. Add [launch] with kind = "hand" to its file.')

    def restart(self) -> None:
        self.sim.reset(parked=True, seed=0)
        self._pending, self._has_crashed = list(self._failures), False
        controls = self.sim.controls
        controls.trim = controls.roll_trim = controls.yaw_trim = 0.0  # SERVOn_TRIM does that job
        self._driven = [
            (output, controls[output.control], 0 if output.column is None else (0, output.column))
            for output in self.outputs
        ]

    def step(self, pulses_us: tuple[int, ...]) -> None:
        controls, state = self.sim.controls, self.sim.state
        now = state.time.item()
        while self._pending and self._pending[-1].time <= now:
            self._fail(self._pending.pop())
        if self._throw_at is not None and now >= self._throw_at and state.launch_remaining[0] == 1.0:
            state.launch_remaining[0] = math.nextafter(1.0, 0.0)
        is_idle = True
        for output, array, index in self._driven:
            number = output.channel.number
            array[index] = value = output.value(pulses_us[number - 1] if number <= len(pulses_us) else 0)
            if value and output.control.endswith("throttle"):
                is_idle = False
        if self._brakes_itself:  # ArduPlane has no output for wheel brakes
            controls.brake[0] = _ROLLOUT_BRAKE * is_idle
        self.sim.step()
        if state.crashed[0] and not self._has_crashed:
            self._has_crashed, cause = True, CrashCause(state.crash_cause[0]).name.lower().replace("_", " ")
            self._say(f"At {now:.1f} s it crashed: {cause}. Restart ArduPilot to fly again.")

    def _fail(self, failure: TimedFailure) -> None:
        failure.apply_to(self.sim)
        if not failure.are_engines:
            jammed = [("part_override", column) for column in failure.columns]
            self._driven = [each for each in self._driven if (each[0].control, each[0].column) not in jammed]
        self._say(f"At {failure.time:g} s, {failure.name} {'stopped' if failure.are_engines else 'jammed'}.")


class SitlBridge:
    """Answers one ArduPilot at a time."""

    def __init__(
        self, flight: SitlFlight, say: Callable[[str], object], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._flight, self._say, self._clock = flight, say, clock
        self._peer: Address | None = None
        self._frame_count, self._reply, self._replied_s = 0, b"", -math.inf
        self._has_met_bad_packet = False

    def answer(self, datagram: bytes, sender: Address) -> bytes | None:
        """The reply, if it is to have one."""
        if not (packet := read_servo_packet(datagram)):
            if not self._has_met_bad_packet:
                self._has_met_bad_packet = True
                self._say(
                    f"Ignoring packets that are not ArduPilot's servo outputs, such as one from port {sender[1]}."
                )
            return None
        behind = (self._frame_count - packet.frame_count) % _FRAME_COUNTS
        is_resent = sender == self._peer and not behind
        # Resends pile up during a pause. To answer each would leave ArduPilot that many frames behind for good.
        if (is_resent or sender != self._peer) and self._clock() - self._replied_s < _QUIET_S:
            return None
        if not is_resent:
            if sender == self._peer and behind <= _MOST_LATE_FRAMES and packet.frame_count:
                return None
            if sender != self._peer or behind < _FRAME_COUNTS // 2:
                self._connect(sender)
            self._flight.step(packet.pulses_us)
            self._frame_count, self._reply = packet.frame_count, sensor_line(self._flight.sim)
        self._replied_s = self._clock()
        return self._reply

    def serve(self, link: socket.socket, is_over: Callable[[], bool] = bool) -> None:
        """Until it `is_over`: by default, never."""
        link.settimeout(_QUIET_S)  # on Windows, a wait with no limit ignores Ctrl-C
        while not is_over():
            with suppress(TimeoutError, ConnectionError):  # Windows reports a peer that has gone
                self.exchange(link)

    def exchange(self, link: socket.socket) -> None:
        datagram, sender = link.recvfrom(_LARGEST_DATAGRAM)
        if reply := self.answer(datagram, sender):
            link.sendto(reply, sender)

    def _connect(self, sender: Address) -> None:
        if self._peer:
            self._flight.restart()
        self._say("ArduPilot restarted, so the flight does too." if self._peer else "ArduPilot is connected.")
        self._peer = sender


def listen_for_ardupilot(port: int) -> socket.socket:
    link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        link.bind((LOOPBACK, port))
    except OSError as error:
        link.close()
        remedy = "Stop the other simulator, or give another --sitl-port."
        raise HingelineError(f"Cannot listen on UDP port {port}: {error.strerror}. {remedy}") from None
    return link
