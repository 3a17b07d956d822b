import numpy as np
import pytest

import hingeline
from hingeline.aircraft.ground import Launch
from hingeline.multiplayer.dead_reckoning import restore_sample
from hingeline.scene.sampler import sample_aircraft
from hingeline.simulation.core import core_of
from tests.support.circuits import finish
from tests.support.toys import G, simulation
from tests.support.trainers import trainer_sim

CATAPULT = Launch(kind="catapult", speed_m_s=16, pitch_deg=15, height_m=1.0, stroke_m=3.1)


def waiting(launch=CATAPULT, **options):
    sim = trainer_sim(3, wheels=(), launch=launch, **options)
    sim.reset(parked=True, heading=np.pi / 2)
    return sim


def test_it_waits_in_any_wind_until_the_throttle_is_open_and_the_brake_off():
    sim = waiting(count=3)
    sim.world.wind_ned, sim.world.turbulence = (8, -5, 0), 2.0
    sim.controls.throttle, sim.controls.brake = [0.85, 1, 1], [0, 1, 0]
    sim.step(600)
    assert sim.state.launch_remaining.tolist() == [1, 1, 0]
    assert sim.state.on_ground[:2].all()
    np.testing.assert_allclose(sim.state.position_ned[:2], [(0, 0, -1)] * 2, atol=1e-9)
    np.testing.assert_allclose(np.linalg.norm(sim.instruments.specific_force[:2], axis=1), G)


@pytest.mark.parametrize("physics", ["prop", pytest.param("arcade", marks=pytest.mark.slow)])
def test_the_stroke_is_an_even_acceleration_to_its_speed_whatever_the_mass(physics):
    sim = waiting(physics=physics)
    sim.external.mass_scale, sim.controls.throttle = 1.5, 1
    while sim.state.launch_remaining[0]:
        sim.step()
    path = np.array([0, np.cos(np.radians(15)), -np.sin(np.radians(15))])
    np.testing.assert_allclose(sim.state.velocity_ned[0], 16 * path, atol=1e-9)
    np.testing.assert_allclose(sim.state.position_ned[0] - (0, 0, -1), 3.1 * path, atol=16 * sim.dt)


@pytest.mark.parametrize(("mass_kg", "is_hand"), [(0.25, True), (3, True), (20, False), (None, False)])
def test_with_no_wheels_it_is_launched_and_climbs_away_hands_off(mass_kg, is_hand):
    sim = trainer_sim(mass_kg, wheels=())
    sim.reset(parked=True)
    sim.controls.throttle, start = 1, sim.instruments.height[0]
    heights = [sim.step(30) or sim.instruments.height[0] for _ in range(40)]
    assert core_of(sim).airframe.launcher.is_hand == is_hand
    assert min(heights) == pytest.approx(start)
    assert heights[-1] > start + 1


@pytest.mark.slow
def test_the_wing_clears_the_ground_hands_off_and_under_the_autopilot_and_slides_to_a_stop_unharmed():
    sim = simulation("wing", count=2)
    sim.reset(parked=True)
    autopilot = hingeline.Autopilot(sim, altitude=[np.nan, 40], heading=[np.nan, 0], airspeed=[np.nan, 18])
    sim.controls.throttle[0] = 1
    heights = [autopilot.fly(0.1) or sim.instruments.height for _ in range(50)]
    assert np.min(heights) == pytest.approx(1.8)
    assert (heights[-1] > 4).all()
    assert sim.instruments.pitch.max() < np.radians(45)
    autopilot.land()
    finish(autopilot, sim)
    assert sim.state.health.tolist() == [1, 1]


def test_a_reset_can_lay_it_on_the_ground_instead_and_refuses_a_launcher_that_is_not_there():
    sim = waiting(count=2)
    sim.reset(parked=True, launch_remaining=[0, 1])
    sim.step(120)
    assert sim.instruments.height[0] < 0.2
    assert sim.instruments.height[1] == pytest.approx(1)
    sim.reset()
    assert not sim.state.launch_remaining.any()
    with pytest.raises(hingeline.HingelineError, match="has no launcher"):
        simulation().reset(parked=True, launch_remaining=1)


def test_another_peer_that_takes_it_over_holds_it_only_if_it_was_still_waiting():
    flown, copy = waiting(), waiting()
    held = sample_aircraft(flown)
    flown.controls.throttle = 1
    flown.step(600)
    restore_sample(copy, sample_aircraft(flown))
    assert copy.state.launch_remaining[0] == 0
    restore_sample(copy, held)
    assert copy.state.launch_remaining[0] == 1


@pytest.mark.slow
def test_the_autopilot_launches_it_and_lands_it_on_its_belly_unharmed():
    sim = waiting(None)
    autopilot = hingeline.Autopilot(sim, altitude=50)
    autopilot.fly(90)
    assert sim.instruments.altitude[0] == pytest.approx(50, abs=1)
    autopilot.land()
    finish(autopilot, sim)
    assert sim.state.health[0] == 1


@pytest.mark.slow
def test_the_autopilot_launches_a_glider():
    sim = waiting(Launch(kind="catapult", speed_m_s=25, pitch_deg=30), engines=())
    hingeline.Autopilot(sim).fly(5)
    assert sim.instruments.height[0] > 8
