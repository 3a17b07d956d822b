import numpy as np
import pytest

import hingeline
from hingeline.aircraft.description import Control
from tests.support.toys import G, brick, glider, part_index, plank, simulation, surface

SLOPE = 2 * np.pi * 7 / 9


def coefficients(aircraft, alphas, parts=np.nan):
    alphas = np.asarray(alphas)
    sim = hingeline.Simulation(aircraft, count=len(alphas), physics="classic")
    sim.reset(velocity_ned=30 * np.array([np.cos(alphas), 0 * alphas, np.sin(alphas)]).T, trim=False)
    sim.controls.part_override = sim.state.part_values = np.nan_to_num(parts)
    density = sim.instruments.air_density
    sim.step()
    forward, _, down = sim.state.force_body.T / (density / 2 * 30**2 * 7)
    return forward * np.sin(alphas) - down * np.cos(alphas), -forward * np.cos(alphas) - down * np.sin(alphas)


def test_lift_is_linear_then_blends_by_a_cosine_to_a_plates():
    stall = 1.4 / SLOPE
    alphas = np.array([-0.1, 0.2, stall, stall + np.radians(7.5), stall + np.radians(15), 1.2])
    lift, drag = coefficients(plank(7.0, max_lift=1.4), alphas)
    wanted = np.array([-0.1 * SLOPE, 0.2 * SLOPE, 1.4, (1.4 + np.sin(2 * alphas[3])) / 2, *np.sin(2 * alphas[4:])])
    np.testing.assert_allclose(lift, wanted, atol=1e-7)
    np.testing.assert_allclose(drag, 0.02 + wanted**2 / (np.pi * 7 * 0.8) + 0.5 * np.sin(alphas) ** 2, atol=1e-7)


def test_a_deflection_adds_its_flap_fraction_to_the_angle():
    control = Control(name="aileron", kind="aileron", chord_share=0.3)
    wing = surface([((0, 0, 0), 1.0), ((0, 3.5, 0), 1.0)], controls=(control,))
    assert coefficients(glider(wing), [0.05], parts=0.2)[0] == pytest.approx(SLOPE * (0.05 + 0.3 * 0.2))


@pytest.mark.parametrize(("speed", "share"), [(0, 0.1), (40, 0.5), (200, 1.5)])
def test_spin_is_damped_in_proportion_to_the_speed(speed, share):
    sim = hingeline.Simulation(
        brick(), physics=hingeline.ClassicPhysics(angular_damping=2), world=hingeline.World(gravity=0)
    )
    sim.reset(velocity_ned=(speed, 0, 0), rates_body=(1, 0, 0), trim=False)
    sim.step(120)
    assert sim.state.rates_body[0, 0] == pytest.approx(np.exp(-2 * share), rel=2e-3)


def test_panels_feel_no_rotation_and_flaps_never_deploy():
    sim = simulation(count=2, physics=hingeline.ClassicPhysics(angular_damping=0))
    sim.reset(airspeed=50, rates_body=[(0, 0, 0), (1, 1, 1)], flaps=1, trim=False)
    np.testing.assert_array_equal(*sim.state.moment_body)
    assert not sim.state.part_values[:, part_index(sim, "flap_left")].any()


def test_rpm_ramps_and_thrust_follows_it_and_the_damage():
    sim = simulation(count=4, physics=hingeline.ClassicPhysics(throttle_rate=0))
    sim.reset(airspeed=50, trim=False, health=[1, 0.5, 0, 1], destroyed=[0, 0, 0, 1])
    assert not sim.state.thrust.any()
    sim.controls.throttle = 1
    sim.step(60)
    assert sim.instruments.rpm[:, 0] == pytest.approx([600 + 0.5 * 2400 * 0.5] * 3 + [0])
    partway = sim.state.thrust[0, 0]
    sim.step(240)
    thrust = sim.state.thrust[:, 0]
    assert thrust / thrust[0] == pytest.approx([1, 0.625, 0.25, 0])
    assert partway / thrust[0] == pytest.approx(600 / 1800)


def test_the_stick_and_throttle_are_slewed():
    sim = simulation(physics="classic")
    sim.reset(trim=False)
    sim.controls.pitch = sim.controls.throttle = 1
    sim.step(24)
    assert (sim.state.stick_pitch[0], sim.instruments.throttle[0]) == pytest.approx((0.7, 0.1))


def test_the_guard_clamps_a_teleport_spike_and_counts_it():
    sim = hingeline.Simulation(brick(), count=3, physics=hingeline.ClassicPhysics(angular_damping=0))
    sim.state.velocity_ned, sim.state.rates_body = (
        [(1e6, 0, 0), (0, 0, 0), (5, 0, 0)],
        [(0, 0, 0), (500, 0, 0), (1, 0, 0)],
    )
    sim.step()
    assert (sim.state.velocity_ned[0, 0], sim.state.rates_body[1, 0]) == pytest.approx((600, 40))
    assert sim.state.guard_trips.tolist() == [1, 1, 0]


def test_it_trims_and_its_g_load_is_lift_over_weight():
    sim = simulation(physics="classic")
    sim.reset(airspeed=45, turn_rate=0.1)
    sim.step(240)
    assert sim.instruments.load_factor[0] == pytest.approx(np.hypot(1, 4.5 / G), rel=0.02)
