import numpy as np
import pytest

from hingeline.physics.air_data import calibrated_airspeed, mach_from_calibrated
from hingeline.physics.atmosphere import atmosphere
from tests.support.toys import simulation


@pytest.mark.parametrize(("altitude", "pressure"), [(-1000, 113_930), (50_000, 79.779), (80_000, 1.0524)])
def test_pressure_below_the_sea_and_in_the_mesosphere(altitude, pressure):
    assert atmosphere(float(altitude), 0.0).pressure == pytest.approx(pressure, rel=1e-3)


def test_a_hot_day_thins_the_air_by_the_gas_law():
    standard, hot = atmosphere(2000.0, 0.0), atmosphere(2000.0, 30.0)
    assert hot.pressure == standard.pressure
    assert hot.density * (standard.temperature + 30) == pytest.approx(standard.density * standard.temperature)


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


def test_the_compiled_kernel_breathes_the_same_air():
    altitudes = np.array([100.0, 5_000, 11_000, 15_000, 25_000, 32_000, 50_000])
    sim = simulation(count=len(altitudes), physics="classic")
    sim.reset(altitude=altitudes, airspeed=50, trim=False)
    drag = sim.state.force_body[:, 0]
    np.testing.assert_allclose(
        drag / drag[0], atmosphere(altitudes, 0.0).density / atmosphere(100.0, 0.0).density, 1e-8
    )
