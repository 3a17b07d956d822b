"""NASA's six-degree-of-freedom check cases 1 to 3: a dropped sphere, a tumbling brick, and the brick with damping."""

import numpy as np
import pytest

import hingeline
from hingeline.hooks import Vec3
from tests.support.toys import brick

FOOT, SLUG = 0.3048, 14.5939029
BRICK = (0.155404754, (0.00189422, 0.006211019, 0.007194665), (10, 20, 30))


class Damped(hingeline.ClassicPhysics):
    angular_damping = 0.0
    area = 0.22222 * FOOT**2
    span = 0.33333 * FOOT
    chord = 0.66667 * FOOT

    def on_aero_step(self, craft, dt):
        p, q, r = craft.state.rates_body
        scale = craft.air.dynamic_pressure * self.area / (2 * max(craft.air.speed, 0.5 * FOOT))
        craft.state.moment_body -= Vec3(p * self.span**2, q * self.chord**2, r * self.span**2) * scale


@pytest.mark.parametrize(
    ("case", "body", "physics"),
    [(1, (1.0, (3.6, 3.6, 3.6), (0, 0, 0)), "prop"), (2, BRICK, "prop"), (3, BRICK, Damped)],
)
def test_check_case(shared, case, body, physics):
    truth = np.genfromtxt(shared / f"reference/nesc/Atmos_0{case}_sim_04.csv", delimiter=",", names=True)
    mass, inertia, rates = body
    aircraft = brick(mass * SLUG, tuple(moment * SLUG * FOOT**2 for moment in inertia))
    sim = hingeline.Simulation(aircraft, physics=physics, world=hingeline.World(gravity=32.0024 * FOOT))
    sim.reset(altitude=30_000 * FOOT, velocity_ned=(0, 0, 0), rates_body=np.radians(rates), trim=False)
    flown = []
    for _ in truth:
        flown.append([sim.instruments.altitude[0] / FOOT, *np.degrees(sim.state.rates_body[0])])
        sim.step(12)
    wanted = [
        truth["altitudeMsl_ft"],
        *(truth[f"bodyAngularRateWrtEi_deg_s_{axis}"] for axis in ("Roll", "Pitch", "Yaw")),
    ]
    altitude_error_ft, *rate_errors_deg_s = np.abs(np.transpose(flown) - wanted).max(axis=1)
    print(f"case {case}: {altitude_error_ft:.2f} ft, {max(rate_errors_deg_s):.4f} deg/s")
    assert altitude_error_ft < 1.5
    assert max(rate_errors_deg_s) < 0.1
