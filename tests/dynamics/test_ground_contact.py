import numpy as np
import pytest

import hingeline
from hingeline.aircraft.ground import Skid
from hingeline.dynamics.state import CrashCause
from hingeline.simulation.core import core_of
from hingeline.simulation.world import HeightField, World
from tests.support.circuits import blow, finish
from tests.support.toys import G, builtin, simulation
from tests.support.trainers import MAIN_WHEELS, TAIL_CASTOR, nose_castor, trainer_sim


def test_a_parked_aircraft_carries_its_weight_and_stays_put():
    sim = simulation()
    sim.reset(parked=True, north=10, heading=1.0, ignition=0)
    start = sim.state.position_ned.copy()
    sim.step(120 * 60)
    assert np.abs(sim.state.position_ned - start).max() < 1e-3
    assert np.abs(sim.state.velocity_ned).max() < 1e-9
    assert np.linalg.norm(sim.instruments.specific_force[0]) == pytest.approx(G)
    assert sim.instruments.on_ground[0]
    assert not sim.instruments.stalled[0]


def rolling(speed, count=1, **keys):
    sim = trainer_sim(count=count, **keys)
    sim.reset(parked=True, ignition=0)
    sim.state.velocity_ned = (speed, 0, 0)
    return sim


def test_free_wheels_slow_by_their_rolling_friction():
    sim = rolling(2.0)
    sim.step(600)
    assert sim.instruments.ground_speed[0] == pytest.approx(2 - 0.02 * G * 5, abs=0.03)


def test_brakes_stop_it_in_the_distance_that_their_friction_allows():
    sim = rolling(15.0)
    sim.controls.brake = 1
    sim.step(1200)
    assert sim.instruments.ground_speed[0] < 1e-3
    assert 15**2 / (2 * 0.52 * G) < sim.state.position_ned[0, 0] < 15**2 / (2 * 0.25 * G)


def test_the_nose_wheel_steers_round_ackermanns_circle():
    sim = rolling(2.0)
    sim.controls.yaw = 1
    sim.step(360)
    radius = sim.instruments.ground_speed[0] / sim.state.rates_body[0, 2]
    assert radius == pytest.approx((2.95 - 1.29) / np.tan(np.radians(10)), rel=0.1)


def test_a_harder_landing_does_more_damage():
    sim = simulation(count=3)
    sim.reset(altitude=1.45, velocity_ned=[(0, 0, 2), (0, 0, 4.5), (0, 0, 9)], trim=False)
    sim.step(600)
    assert sim.state.health[0] == 1
    assert 0 < sim.state.health[1] < 1
    assert sim.state.crashed.tolist() == [False, False, True]
    assert sim.state.crash_cause[2] == CrashCause.HARD_LANDING


@pytest.mark.parametrize(
    ("attitude", "harmless", "fatal"),
    [({"pitch": 0.1}, 3.5, 7.0), ({"pitch": -1.2}, 2.0, 5.5), ({"bank": 1.2}, 2.0, 5.5)],
    ids=["wheel", "nose", "wing tip"],
)
def test_an_impact_is_harmless_and_fatal_at_the_speeds_in_the_manual(attitude, harmless, fatal):
    sinks = [0.98 * harmless, 1.05 * harmless, 0.98 * fatal, 1.02 * fatal]
    sim = simulation(count=4, world=World(gravity=0))
    sim.reset(altitude=6, velocity_ned=np.outer(sinks, [0, 0, 1]), trim=False, **attitude)
    for _ in range(600):
        sim.state.active &= ~sim.state.on_ground  # so that the wear of a slide is left out
        sim.state.velocity_ned, sim.state.rates_body = np.outer(sinks, [0, 0, 1]), 0
        sim.step()
    assert sim.state.crashed.tolist() == [False, False, False, True]
    assert sim.state.health[0] > 0.999 > 0.98 > sim.state.health[1] > 0.1 > sim.state.health[2]


@pytest.mark.parametrize(
    ("attitude", "cause"),
    [
        ({"bank": 1.2}, CrashCause.WING_STRIKE),
        ({"pitch": -1.2}, CrashCause.FUSELAGE_STRIKE),
        ({"bank": np.pi}, CrashCause.OVERTURNED),
    ],
)
def test_a_crash_names_what_hit_and_the_wreck_stays_there(attitude, cause):
    sim = simulation()
    sim.reset(altitude=6, velocity_ned=(0, 0, 25), trim=False, **attitude)
    sim.step(60)
    wreck = sim.state.position_ned.copy()
    sim.step(600)
    assert (sim.state.crashed[0], sim.state.crash_cause[0], sim.state.health[0]) == (True, cause, 0)
    np.testing.assert_array_equal(sim.state.position_ned, wreck)
    assert sim.instruments.rpm[0, 0] < 1


@pytest.mark.filterwarnings("ignore::hingeline.TrimWarning")
@pytest.mark.parametrize(
    ("speed", "sink", "pitch", "bank"),
    [(66, 12, -0.1, 0.0), (45, 20, -0.35, 0.0), (40, 12, -0.45, 0.3)],
    ids=["fast", "steep", "spiral"],
)
def test_a_dive_is_no_hard_landing_though_a_wheel_hits_first(speed, sink, pitch, bank):
    sim = simulation()
    sim.reset(altitude=3, velocity_ned=(speed, 0, sink), pitch=pitch, bank=bank)
    sim.step(120)
    assert sim.state.crash_cause[0] == CrashCause.TERRAIN_IMPACT == 6


def test_a_start_inside_the_ground_is_a_crash_and_no_catapult():
    sim = simulation(count=2)
    sim.reset(altitude=[-100, -3])
    sim.step(2)
    assert sim.state.crashed.all()
    assert sim.instruments.altitude.tolist() == [-100, -3]


def test_a_field_repeats_and_its_water_cannot_be_landed_on():
    heights = np.array([[0.0, 0, -4, -4, 0]] * 2)
    sim = simulation(count=4, world=World(terrain=HeightField(heights, 100, repeats=True, water=-4)))
    sim.reset(parked=True, east=[50, 250, -1150, 40_250], north=777)
    sim.step(60)
    assert sim.state.ground_altitude == pytest.approx([0, -4, 0, -4])
    assert list(sim.state.crash_cause) == [CrashCause.NONE, CrashCause.DITCHED] * 2


def test_a_touchdown_keeps_its_first_sink_rate_through_the_bounces():
    sim = simulation()
    sim.reset(parked=True)
    sim.controls.occupied = False
    sim.step(1)
    sim.state.position_ned[0, 2] -= 0.5
    sim.state.bounce_time_left = 0.0
    while sim.step() or not sim.state.on_ground[0]:
        sink = sim.state.velocity_ned[0, 2]
    sim.step(600)
    assert sink > 2
    assert sim.state.touchdown_sink[0] == pytest.approx(sink, rel=0.01)


def test_a_harder_second_impact_in_a_bounce_is_the_touchdowns_sink():
    sim = simulation(count=2)
    sim.reset(parked=True)
    resting = sim.state.position_ned.copy()
    for sinks in ([1.0, 1.0], [2.5, 0.4]):
        sim.state.position_ned, sim.state.velocity_ned = resting - (0, 0, 0.5), 0
        sim.step()
        sim.state.position_ned, sim.state.velocity_ned = resting, np.outer(sinks, [0, 0, 1])
        sim.step(60)
    assert sim.state.touchdown_sink == pytest.approx([2.5, 1.0])


@pytest.mark.parametrize("steer_deg", [0.0, 10.0])
def test_on_a_castor_it_pivots_about_the_one_braked_wheel(steer_deg):
    sim = trainer_sim(count=3, wheels=nose_castor(steer_deg))
    sim.reset(parked=True, brake_left=[1, 0, 1], brake_right=[0, 1, 1])
    sim.external.force_body, sim.controls.ignition, sim.controls.throttle = (900, 0, 0), 0, 0.1
    sim.step(480)
    main, (left, right, both) = core_of(sim).airframe.contacts[2].position, sim.state.rates_body[:, 2]
    radii = sim.instruments.ground_speed[:2] / [-left, right]
    assert radii == pytest.approx([np.hypot(main.x, main.y)] * 2, rel=0.03)
    assert abs(both) < 1e-4 < 0.1 < right


def test_the_pedals_turn_a_castor_only_if_it_also_steers():
    rates = []
    for wheels in (nose_castor(), nose_castor(10.0), builtin("trainer").description.wheels):
        sim = rolling(2.0, wheels=wheels)
        sim.controls.yaw, sim.controls.ignition = 1, 0
        sim.step(120)
        rates.append(sim.state.rates_body[0, 2])
    assert rates == pytest.approx([0, rates[2], rates[2]], abs=0.05 * rates[2])


@pytest.mark.slow
@pytest.mark.parametrize("castor", ["nose", "tail"])
def test_the_autopilot_steers_a_castoring_aircraft_by_its_brakes_in_a_crosswind(castor):
    sim = trainer_sim(wheels=nose_castor() if castor == "nose" else (MAIN_WHEELS, TAIL_CASTOR))
    blow(sim)
    sim.reset(parked=True)
    autopilot = hingeline.Autopilot(sim, altitude=100)
    while sim.instruments.height[0] < 3:
        autopilot.fly(0.5)
        assert abs(sim.state.position_ned[0, 1]) < 5
    assert sim.controls.brake_left[0] == sim.controls.brake_right[0] == 0
    autopilot.land()
    finish(autopilot, sim)
    assert (sim.state.health[0], sim.state.position_ned[0, 1]) == (1, pytest.approx(0, abs=5))


@pytest.mark.parametrize("friction", [0.2, 0.6])
def test_skids_stop_it_by_their_friction_and_do_not_wear(friction):
    skids = tuple(Skid(name=f"{aft}", contact_m=(aft, 1, -1.1), mirrored=True, friction=friction) for aft in (0.8, 3.6))
    sim = trainer_sim(wheels=(), engines=(), skids=skids, launch=None)
    sim.reset(parked=True)
    sim.state.velocity_ned = (4, 0, 0)
    sim.step(600)
    assert sim.state.position_ned[0, 0] == pytest.approx(4**2 / (2 * friction * G), rel=0.05)
    assert sim.state.health[0] == 1
