import math

import numpy as np
import pytest

import hingeline
from hingeline.sitl.bridge import SitlBridge, listen_for_ardupilot
from hingeline.sitl.failures import read_failure
from tests.support.ardupilot import QUADPLANE, flight_of, loaded, mapped, pulses, reading, served, servo_packet

DT, FIRST, SECOND = 1 / 400, ("127.0.0.1", 50001), ("127.0.0.1", 50002)


class SteppedLink:
    """A bridge with no socket, and a clock that the test moves."""

    def __init__(self):
        self.now, self.said = 0.0, []
        self.bridge = SitlBridge(flight_of(loaded("trainer")), self.said.append, lambda: self.now)

    def steps(self, frame_count, sender=FIRST, after=0.0):
        """How many steps the reply's timestamp shows, or None for no reply."""
        self.now += after
        reply = self.bridge.answer(servo_packet(frame_count), sender)
        return reply and round(reading(reply, "timestamp") / DT)


def test_each_new_frame_is_one_step_whatever_is_lost_resent_or_late():
    link = SteppedLink()
    assert [link.steps(count) for count in (5000, 5001, 5004)] == [1, 2, 3]  # it joins an ArduPilot that was running
    assert link.steps(5004, after=1.1) == 3
    assert [link.steps(count) for count in (5004, 5004, 5002, 5005)] == [None, None, None, 4]


def test_the_frame_count_may_wrap():
    link = SteppedLink()
    assert [link.steps(count) for count in (2**32 - 1, 0, 1)] == [1, 2, 3]


@pytest.mark.parametrize(("count", "sender"), [(0, FIRST), (3, FIRST), (0, SECOND), (900, SECOND)])
def test_a_restart_of_ardupilot_starts_the_flight_again(count, sender):
    link = SteppedLink()
    assert [link.steps(count) for count in range(50)][-1] == 50
    assert [link.steps(count, sender, after=1.1), link.steps(count + 1, sender)] == [1, 2]
    assert "restarted" in link.said[-1]


def test_bad_packets_and_a_second_ardupilot_change_nothing():
    link, random, good = SteppedLink(), np.random.default_rng(0), servo_packet(1)
    link.steps(0)
    bad = [b"", good[:-1], good + b"\0", good + bytes(32), *(random.bytes(size) for size in (1, 40, 72, 60_000))]
    assert [link.bridge.answer(each, FIRST) for each in bad] == [None] * len(bad)
    assert [link.steps(0, SECOND), link.steps(1)] == [None, 2]
    assert len(link.said) == 2


def test_it_listens_on_loopback_and_says_when_its_port_is_taken():
    with listen_for_ardupilot(0) as link:
        host, port = link.getsockname()
        with pytest.raises(hingeline.HingelineError, match="--sitl-port"):
            listen_for_ardupilot(port)
    assert host == "127.0.0.1"


def test_the_sensors_of_a_wing_that_is_held_in_a_wind():
    world = hingeline.World(wind_ned=(-6.0, -2.0, 0.0), wind_ground_share=1.0)
    with served(flight_of(loaded("wing"), world)) as ardupilot:
        reply = [ardupilot.exchange(pulses()) for _ in range(4)][-1]
    pitch = math.radians(10)
    assert reading(reply, "accel_body", "imu") == pytest.approx(9.80665 * np.array([np.sin(pitch), 0, -np.cos(pitch)]))
    assert reading(reply, "quaternion") == pytest.approx([math.cos(pitch / 2), 0, math.sin(pitch / 2), 0])
    assert reading(reply, "position") == pytest.approx([0, 0, -1.8])
    assert reading(reply, "velocity") + reading(reply, "gyro", "imu") == pytest.approx([0] * 6)
    assert reading(reply, "velocity_wind") == pytest.approx([-6, -2, 0])
    assert reading(reply, "airspeed") == pytest.approx(math.hypot(6, 2), rel=0.01)
    assert reading(reply, "direction", "windvane") == pytest.approx(math.atan2(2, 6 * math.cos(pitch)))
    assert reading(reply, "rng_1") == pytest.approx(1.8 / math.cos(pitch))
    assert reading(reply, "voltage", "battery") == pytest.approx(4 * 4.2)


def test_the_accelerometer_integrates_to_the_velocity_through_a_launch_and_a_crash():
    said = []
    bridge = SitlBridge(flight_of(loaded("wing"), say=said.append), print)
    replies = [bridge.answer(servo_packet(n, pulses(ch1=2000, ch3=2000)), FIRST) for n in range(1600)]
    w, *vector = np.array([reading(reply, "quaternion") for reply in replies]).T[:, :, None]
    vector, body = np.hstack(vector), np.array([reading(reply, "accel_body", "imu") for reply in replies])
    ned = body + 2 * np.cross(vector, np.cross(vector, body) + w * body) + [0, 0, 9.80665]
    assert ned[:200].sum(axis=0) * DT == pytest.approx(reading(replies[199], "velocity"), abs=0.3)
    assert reading(replies[199], "airspeed") > 12
    assert ned[-1] == pytest.approx([0, 0, 0], abs=1e-9)
    assert ["crashed" in line for line in said] == [True]


def test_the_stick_and_throttle_follow_in_one_step_and_no_signal_centres_them():
    flight = flight_of(loaded("trainer"))
    state = flight.sim.state
    flight.step(pulses(ch1=2100, ch2=1250, ch3=1800, ch4=1000, ch5=1500))
    assert [state.stick_roll, state.stick_pitch, state.stick_yaw, state.throttle] == pytest.approx([1, -0.5, -1, 0.8])
    assert (flight.sim.controls.flaps, flight.sim.controls.brake) == (0.5, 0)
    assert flight.sim.controls.trim == flight.sim.controls.roll_trim == 0
    flight.step((0, 65535) * 8)
    assert [state.stick_roll, state.stick_pitch, state.stick_yaw, state.throttle] == [0, 0, 0, 0]
    assert flight.sim.controls.brake > 0


def test_a_throw_needs_no_throttle():
    flight = flight_of(loaded("wing"), throw_at=0.5)
    speeds = [flight.step(pulses()) or flight.sim.instruments.ground_speed[0] for _ in range(300)]
    assert speeds[198] == pytest.approx(0)
    assert max(speeds) == pytest.approx(13 * math.cos(math.radians(10)), rel=0.02)
    with pytest.raises(hingeline.HingelineError, match="has no launch"):
        flight_of(loaded("trainer"), throw_at=1.0)


def test_failures_come_at_their_times_outrank_the_channels_and_are_mended_by_a_restart():
    aircraft = mapped(
        QUADPLANE,
        {"number": 1, "drives": "aileron_left"},
        {"number": 32, "drives": "aileron_right", "reversed": True},
        {"number": 17, "drives": "front_left"},
    )
    failures = [read_failure(text, aircraft) for text in ("aileron_left@0.5", "front_left @ .5s", "elevator=-5@0.25")]
    flight, names = flight_of(aircraft, failures=failures), [part.name for part in aircraft.parts]
    state, (left, right) = flight.sim.state, (names.index(f"aileron_{side}") for side in ("left", "right"))
    elevator = next(number for number, name in enumerate(names) if name.startswith("elevator"))
    for _ in range(2):
        for _ in range(190):
            flight.step(pulses(32, ch1=2000, ch32=2000, ch17=1400))
        angles, thrust = state.part_values[0].copy(), state.thrust[0, 1]
        assert angles[left] > 0.1 > -0.1 > angles[right]
        assert thrust > 3
        for count in range(400):
            flight.step(pulses(32, ch1=2000 if count < 20 else 1000, ch32=1500, ch17=1400))
        assert state.part_values[0, [left, right, elevator]] == pytest.approx([angles[left], 0, math.radians(-5)])
        assert state.thrust[0, 1] < 0.3 * thrust
        flight.restart()


def test_of_two_failures_of_a_part_at_one_time_the_later_given_holds():
    aircraft = loaded("trainer")
    flight = flight_of(aircraft, failures=[read_failure(text, aircraft) for text in ("rudder@0", "rudder=3@0")])
    flight.step(pulses(16))
    assert np.nanmax(flight.sim.controls.part_override) == pytest.approx(math.radians(3))


def test_our_own_autopilot_says_that_it_does_not_fly_a_quadplane():
    with pytest.warns(UserWarning, match="does not fly a quadplane"):
        hingeline.Autopilot(hingeline.Simulation(loaded(QUADPLANE)))
