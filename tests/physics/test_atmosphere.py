import numpy as np
import pytest

from hingeline.physics.atmosphere import atmosphere
from tests.support.toys import simulation


@pytest.mark.parametrize(("altitude", "pressure"), [(-1000, 113_930), (50_000, 79.779), (80_000, 1.0524)])
def test_pressure_below_the_sea_and_in_the_mesosphere(altitude, pressure):
    assert atmosphere(float(altitude), 0.0).pressure == pytest.approx(pressure, rel=1e-3)


def test_a_hot_day_thins_the_air_by_the_gas_law():
    standard, hot = atmosphere(2000.0, 0.0), atmosphere(2000.0, 30.0)
    assert hot.pressure == standard.pressure
    assert hot.density * (standard.temperature + 30) == pytest.approx(standard.density * standard.temperature)


def test_the_compiled_step_uses_the_same_density():
    altitudes = np.array([100.0, 5_000, 11_000, 15_000, 25_000, 32_000, 50_000])
    sim = simulation(count=len(altitudes), physics="classic")
    sim.reset(altitude=altitudes, airspeed=50, trim=False)
    drag = sim.state.force_body[:, 0]
    np.testing.assert_allclose(
        drag / drag[0], atmosphere(altitudes, 0.0).density / atmosphere(100.0, 0.0).density, 1e-8
    )
