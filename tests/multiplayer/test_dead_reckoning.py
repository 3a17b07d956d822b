import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hingeline.multiplayer.client.clock import ServerClock
from hingeline.multiplayer.dead_reckoning import MAX_EXTRAPOLATION_S, dead_reckon
from hingeline.scene.sampler import sample_aircraft
from tests.support.toys import G, simulation


@pytest.mark.parametrize("ahead_s", [-0.1, 0.25, 1.3])
def test_a_steady_turn_stays_on_its_circle(ahead_s):
    speed, sim = 150.0, simulation("jet")
    turn_rate = G * math.sqrt(3**2 - 1) / speed
    sim.reset(airspeed=speed, turn_rate=turn_rate)
    sample = sample_aircraft(sim)
    track = math.atan2(sample.velocity_ned_m_s[1], sample.velocity_ned_m_s[0])
    chord = 2 * speed / turn_rate * math.sin(turn_rate * ahead_s / 2)
    bearing = track + turn_rate * ahead_s / 2
    wanted = np.add(sample.position_ned_m, [chord * math.cos(bearing), chord * math.sin(bearing), 0])
    assert dead_reckon(sample, ahead_s).position_ned == pytest.approx(wanted, abs=0.08)


def test_a_long_silence_stops_it():
    sample = sample_aircraft(simulation())
    stopped = dead_reckon(sample, 60)
    assert stopped.position_ned == dead_reckon(sample, MAX_EXTRAPOLATION_S).position_ned
    assert not any(stopped.velocity_ned)


@given(st.floats(-1e5, 1e5), st.integers(0, 99), st.sampled_from([0.0, 0.1, -3.0]))
def test_the_clock_is_found_through_jitter_a_stall_and_a_slip(offset_s, seed, slip_s):
    clock, legs = ServerClock(), np.random.default_rng(seed).uniform(0.08, 0.12, (80, 2))
    legs[70, 1] += 1.0
    for ping, (up_s, down_s) in enumerate(legs):
        sent_s = 2.0 * ping
        clock.add_ping(sent_s, sent_s + up_s + offset_s + slip_s * (ping > 40), sent_s + up_s + down_s)
    assert clock.time_s(160) == pytest.approx(160 + offset_s + slip_s, abs=0.006)
    assert clock.ping_s == pytest.approx(0.2, abs=0.04)
