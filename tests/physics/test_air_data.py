import numpy as np
import pytest

from hingeline.physics.air_data import calibrated_airspeed, mach_from_calibrated
from hingeline.physics.atmosphere import atmosphere


def test_the_airspeed_indicator_is_true_at_sea_level_and_reads_low_aloft():
    assert calibrated_airspeed(0.5, 101_325.0) == pytest.approx(0.5 * 340.294)
    air = atmosphere(3000.0, 0.0)
    slow = calibrated_airspeed(20 / air.sound_speed, air.pressure)
    assert slow == pytest.approx(20 * np.sqrt(air.density / 1.225), rel=1e-3)


def test_the_airspeed_indicator_follows_rayleighs_formula_above_mach_one():
    assert calibrated_airspeed(1.68, 46_563.0) / (1852 / 3600) == pytest.approx(800, rel=3e-3)  # at 20,000 ft
    # NACA 1135, table II: behind a normal shock at Mach 2 the pitot pressure is 5.640 times the static.
    reads_mach_one = 101_325.0 * (1.2**3.5 - 1) / (5.640 - 1)
    assert calibrated_airspeed(2.0, reads_mach_one) == pytest.approx(340.294, rel=1e-4)


def test_mach_and_calibrated_airspeed_invert_each_other_at_every_speed_and_height():
    mach, pressure = np.meshgrid(np.linspace(0.05, 6, 120), [2_000.0, 22_632.0, 101_325.0, 110_000.0])
    np.testing.assert_allclose(mach_from_calibrated(calibrated_airspeed(mach, pressure), pressure), mach, rtol=1e-9)
    np.testing.assert_allclose(calibrated_airspeed(mach[2], 101_325.0), 340.294 * mach[2], rtol=1e-9)
