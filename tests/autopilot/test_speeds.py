import numpy as np
import pytest

import hingeline
from tests.support.toys import simulation


def test_the_airspeed_that_it_was_reset_to_is_the_one_that_it_holds():
    sim = simulation()
    sim.reset(altitude=3000, airspeed=50)
    hingeline.Autopilot(sim, airspeed=50).fly(60)
    assert sim.instruments.airspeed[0] == pytest.approx(50, abs=0.05)


def test_each_form_of_speed_is_kept_through_a_climb():
    sim = simulation("jet", count=4)
    sim.reset(altitude=3000, airspeed=200)
    autopilot = hingeline.Autopilot(sim, altitude=7000)
    autopilot.hold(7000, airspeed=210, mask=[0])
    autopilot.hold(7000, indicated_airspeed=170, mask=[1])
    autopilot.hold(7000, mach=0.7, mask=[2])
    autopilot.fly(240)
    now = sim.instruments
    np.testing.assert_allclose(now.altitude, 7000, atol=1)
    flown = now.airspeed[0], now.indicated_airspeed[1], now.mach[2], now.airspeed[3]
    assert flown == pytest.approx((210, 170, 0.7, 200), rel=1e-3)
    for name in ("airspeed", "indicated_airspeed", "mach"):
        np.testing.assert_allclose(getattr(autopilot.targets, name), getattr(now, name), rtol=1e-3)


def test_a_speed_written_into_any_live_array_takes_over_from_the_others():
    sim = simulation(count=4)
    autopilot = hingeline.Autopilot(sim, altitude=1200, indicated_airspeed=42)
    true, indicated, mach = (getattr(autopilot.targets, name) for name in ("airspeed", "indicated_airspeed", "mach"))
    true[0] = 48
    assert autopilot.targets.mach[0] == pytest.approx(48 / 336.43, rel=1e-4)  # the standard sound speed at 1 km
    true[1], mach[2] = np.nan, 0.14
    true[3], indicated[3] = 47, np.nan
    sim.controls.throttle[1] = 0.7
    autopilot.fly(150)
    assert (true[0], mach[2], true[3]) == (48, 0.14, 47)
    assert np.isnan([true[1], indicated[1], mach[1]]).all()
    assert sim.controls.throttle[1] == 0.7
    np.testing.assert_allclose(sim.instruments.indicated_airspeed[[0, 2, 3]], indicated[[0, 2, 3]], rtol=2e-3)


def test_a_speed_that_is_left_out_does_not_become_a_stall_higher_up():
    sim = simulation("jet")
    sim.reset(altitude=100, airspeed=1.5 * sim.stall_speed)
    hingeline.Autopilot(sim, altitude=9000).fly(900)
    assert sim.instruments.altitude[0] == pytest.approx(9000, abs=2)
    assert sim.instruments.indicated_airspeed[0] > 1.39 * sim.stall_speed
