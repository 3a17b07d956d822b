"""NASA's six-degree-of-freedom check cases 1 to 3: a dropped sphere, a tumbling brick, and the brick with damping.

Each limit is the largest error that rounds to the manual's figure.
"""

import numpy as np
import pytest

import hingeline
from hingeline.hooks import Vec3
from tests.support.reference import FOOT, SLUG, figures
from tests.support.toys import brick

NASA = figures("nasa_check_cases")
BRICK = NASA["brick"]


class Damped(hingeline.ClassicPhysics):
    angular_damping = 0.0
    area = BRICK["area_ft2"] * FOOT**2
    span = BRICK["span_ft"] * FOOT
    chord = BRICK["chord_ft"] * FOOT
    least_airspeed = BRICK["least_airspeed_ft_s"] * FOOT

    def on_aero_step(self, craft, dt):
        p, q, r = craft.state.rates_body
        scale = craft.air.dynamic_pressure * self.area / (2 * max(craft.air.speed, self.least_airspeed))
        craft.state.moment_body -= Vec3(p * self.span**2, q * self.chord**2, r * self.span**2) * scale


@pytest.mark.parametrize(
    ("body", "physics", "rates_deg_s", "most_rate_error_deg_s"),
    [
        pytest.param(NASA["sphere"], "prop", [[0, 0, 0]], 0, id="dropped sphere"),
        pytest.param(BRICK, "prop", NASA["rates_deg_s"]["tumbling"], 0.00035, id="tumbling brick"),
        pytest.param(BRICK, Damped, NASA["rates_deg_s"]["damped"], 0.0145, id="damped brick"),
    ],
)
def test_check_case(body, physics, rates_deg_s, most_rate_error_deg_s):
    aircraft = brick(body["mass_slug"] * SLUG, tuple(moment * SLUG * FOOT**2 for moment in body["inertia_slug_ft2"]))
    sim = hingeline.Simulation(aircraft, physics=physics, world=hingeline.World(gravity=32.0024 * FOOT))
    start = {"altitude": NASA["altitude_ft"][0] * FOOT, "rates_body": np.radians(rates_deg_s[0])}
    sim.reset(**start, velocity_ned=(0, 0, 0), trim=False)
    altitudes, rates = [], []
    for _ in NASA["altitude_ft"]:
        altitudes.append(sim.instruments.altitude[0] / FOOT)
        rates.append(np.degrees(sim.state.rates_body[0]))
        sim.step(120 * NASA["interval_s"])
    assert np.abs(np.subtract(altitudes, NASA["altitude_ft"])).max() < 0.825
    assert np.abs(np.subtract(rates, rates_deg_s)).max() <= most_rate_error_deg_s
