"""Propellers and their motors, against closed forms."""

import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.physics.atmosphere import atmosphere
from hingeline.physics.propeller import RADIANS_A_SECOND, absorbed_torque, axial_thrust
from hingeline.simulation.core import core_of
from tests.support.engines import JET, ON_WING, PACK, hybrid, law_of, on_stand, powered, propeller
from tests.support.toys import brick, builtin

RATED_TORQUE = 120e3 / (2400 * RADIANS_A_SECOND)


def engine_of(sim):
    return core_of(sim).airframe.engines[0]


def engine_loads(engine, **reset):
    """The engine on a bare mass, and its moment about the hub."""
    sim = hingeline.Simulation(assemble(replace(brick(1000, (1e3, 2e3, 2.5e3)).description, engines=(engine,))))
    sim.reset(altitude=100, trim=False, throttle=1, **reset)
    return sim, sim.state.moment_body[0] - np.cross(engine_of(sim).position, sim.state.force_body[0])


def test_no_propeller_makes_energy_or_beats_momentum_theory():
    random = np.random.default_rng(3)
    for _ in range(12):
        diameter = 10 ** random.uniform(-0.9, 0.6)
        engine = propeller(
            diameter_m=diameter,
            pitch_m=diameter * random.uniform(0.3, 2.0),
            blades=int(random.integers(2, 7)),
            max_rpm=3500 / diameter,
        )
        law, rpm = law_of(engine), np.linspace(0, engine.max_rpm, 60)[:, None]
        speed = np.linspace(0, 150, 80)
        thrust, power = axial_thrust(law, rpm, speed, 1.0), absorbed_torque(law, rpm, speed, 1.0)[0] * rpm
        induced = np.sqrt(speed**2 / 4 + np.maximum(thrust, 0) / (np.pi / 2 * diameter**2)) - speed / 2
        assert (thrust * (speed + induced) <= power * RADIANS_A_SECOND).all()
        assert (axial_thrust(law, rpm[:20], -speed[1:], 1.0) > 0).all()


def test_the_slope_of_the_torque_is_its_derivative():
    law, rpm = law_of(propeller(), 60.0), np.linspace(50, 3000, 30)
    ahead, behind = (absorbed_torque(law, rpm + step, 40.0, 1.2)[0] for step in (0.01, -0.01))
    assert absorbed_torque(law, rpm, 40.0, 1.2)[1] == pytest.approx((ahead - behind) / 0.02, abs=1e-6)


def test_the_rpm_balances_the_torque_of_gagg_and_ferrar():
    altitude, speed = np.array([0.0, 0.0, 3000.0]), np.array([0.0, 30.0, 30.0])
    sim = on_stand(powered(propeller()), 3, altitude, airspeed=speed)
    density = atmosphere(altitude, 0.0).density
    absorbed = absorbed_torque(engine_of(sim).propeller, sim.state.rpm[:, 0], speed, density)[0]
    assert absorbed == pytest.approx(RATED_TORQUE * (1.132 * density / 1.225 - 0.132), rel=1e-5)
    assert on_stand(powered(propeller(idle_rpm=650)), throttle=0).state.rpm[0, 0] == pytest.approx(650, rel=1e-3)


@pytest.mark.parametrize("keys", [{"critical_altitude_m": 3000, "constant_speed": True}, {"motor": "turboprop"}])
def test_a_turbocharger_or_a_flat_rating_holds_the_power_up_to_its_altitude_and_a_governor_the_rpm(keys):
    aircraft = powered(propeller(fuel_kg_kwh=0.3, **keys), fuel_kg=100)
    state = on_stand(aircraft, 4, [0, 0, 2900, 6000], airspeed=[0, 70, 70, 70]).state
    assert state.rpm[:, 0] == pytest.approx(2400)
    assert state.fuel_flow[:2] == pytest.approx(0.3 * 120 / 3600, rel=1e-3)
    efficiency = state.thrust[1:, 0] * 70 / 120e3
    assert efficiency[:2] == pytest.approx(0.78, abs=0.03)
    assert 0.65 < efficiency[2] / efficiency[1] < 0.82  # the density is 0.72 of that at 3,000 m


@pytest.mark.parametrize("motor", ["piston", "turboprop", "electric"])
def test_thrust_rises_steadily_with_the_throttle_as_the_governor_takes_over(motor):
    aircraft = powered(propeller(motor=motor, constant_speed=True))
    throttle = np.linspace(0.7 if motor == "electric" else 0.0, 1, 101)  # below that, an electric motor brakes
    for speed in (0, 25, 50):
        thrust = on_stand(aircraft, 101, airspeed=speed, throttle=throttle).state.thrust[:, 0]
        assert np.diff(thrust).min() > 1e-4 * thrust[-1]
        assert np.diff(thrust).max() < 0.05 * thrust[-1]


@pytest.mark.parametrize("dt", [1 / 1000, 1 / 2])
def test_the_rpm_reaches_the_same_balance_at_any_step_even_with_no_inertia(dt):
    aircraft = powered(propeller(motor="electric", inertia_kg_m2=1e-9), battery=PACK)
    sim = hingeline.Simulation(aircraft, dt=dt)
    sim.reset(airspeed=50)
    steady, sim.state.rpm = sim.state.rpm[0, 0], 0.0
    sim.step(round(1 / dt))
    assert sim.state.rpm[0, 0] == pytest.approx(steady, rel=2e-3)


def test_a_propeller_spins_up_against_its_inertia():
    sim = on_stand(powered(propeller(inertia_kg_m2=50)), rpm=0)
    sim.step(12)
    assert sim.state.rpm[0, 0] * RADIANS_A_SECOND == pytest.approx(RATED_TORQUE / 50 * 0.1, rel=1e-3)


def test_p_factor_yaws_it_away_from_the_descending_blade_and_the_disc_resists_edgewise_flow():
    for rotation, sense in (("clockwise", 1), ("anticlockwise", -1)):
        sim, moment = engine_loads(
            propeller(rotation=rotation, pitch_m=1.7), velocity_ned=(35, 0, 5), attitude=(1, 0, 0, 0)
        )
        law, rpm, density = engine_of(sim).propeller, sim.state.rpm[0, 0], sim.instruments.air_density[0]
        slope = (axial_thrust(law, rpm + 1, 35, density) - axial_thrust(law, rpm, 35, density)) / RADIANS_A_SECOND
        assert moment[2] == pytest.approx(-sense * 5 / 2 * slope, rel=0.15)  # strip theory, over one turn
        assert moment[0] == pytest.approx(-sense * RATED_TORQUE, rel=0.02)
        assert -0.05 * sim.state.thrust[0, 0] < sim.state.force_body[0, 2] < 0


def test_pitching_up_yaws_a_clockwise_propeller_to_the_right():
    engine = propeller(inertia_kg_m2=2.0, position_m=(0, 0, 0))
    sim, moment = engine_loads(engine, airspeed=40, rates_body=(0, 0.5, 0))
    assert moment[2] == pytest.approx(2.0 * sim.state.rpm[0, 0] * RADIANS_A_SECOND * 0.5)


@pytest.mark.parametrize(
    ("keys", "feathers"),
    [(ON_WING, True), ({"power_kw": 310}, True), ({"power_kw": 290}, False), ({"feathers": True}, True)],
)
def test_a_dead_constant_speed_propeller_feathers_on_a_twin_or_a_large_single(keys, feathers):
    sim = on_stand(powered(propeller(constant_speed=True, **keys)), airspeed=60, ignition=0)
    drag_area = -sim.state.thrust[0, 0] / (0.5 * 1.225 * 60**2)
    assert (sim.state.rpm[0, 0] == 0) == feathers
    assert 0 < drag_area / engine_of(sim).disc_area < 0.02 if feathers else drag_area > 0.04 * engine_of(sim).disc_area


def test_a_folding_propeller_never_drags():
    aircraft = powered(propeller(motor="electric", folds=True))
    assert not on_stand(aircraft, 2, airspeed=50, throttle=0.1, ignition=[[0], [1]]).state.thrust.any()


def test_a_dead_jet_windmills_and_glides_worse_than_at_idle():
    sim = hingeline.Simulation(builtin("jet"), count=4)
    found = sim.reset(altitude=5000, airspeed=[140, 140, 270, 270], throttle=0, ignition=[[1], [0], [1], [0]])
    assert (found.climb[1::2] < found.climb[::2]).all()
    assert 0.1 < sim.state.rpm[1, 0] / engine_of(sim).max_rpm < 0.3
    dead = on_stand(powered(replace(JET, thrust_n=100)), airspeed=50, ignition=0).state.thrust[0, 0]
    assert dead == pytest.approx(-0.3 * 0.5 * 1.225 * 50**2 * np.pi / 4 * JET.diameter_m**2, rel=1e-3)


def test_a_lift_rotor_ignores_the_throttle_and_damps_heave_and_roll():
    rotors = propeller(motor="electric", tilt_deg=90, follows_throttle=False, counter_rotating=True, **ON_WING)
    aircraft, level = powered(rotors), {"attitude": (1, 0, 0, 0)}
    assert not on_stand(aircraft).state.rpm.any()
    velocity = [(0, 0, 0), (0, 0, -3), (0, 0, 3), (20, 0, 0), (0, 0, 0)]
    rates = [(0, 0, 0)] * 4 + [(1.5, 0, 0)]
    state = on_stand(aircraft, 5, velocity_ned=velocity, rates_body=rates, engine_throttle=0.7, **level).state
    hover, climb, descent, forward, _ = state.thrust[:, 0]
    assert climb < hover < descent
    assert 1.05 * hover < forward < 1.4 * hover
    assert state.thrust[4] == pytest.approx([climb, descent], rel=2e-3)  # the hubs are 2 m out
    assert state.force_body[0] == pytest.approx([0, 0, -2 * hover], abs=1e-6)
    assert state.moment_body[0, ::2] == pytest.approx(0, abs=1e-6)


@pytest.mark.slow
def test_a_servo_tilts_the_thrust_at_its_rate_and_within_its_limits():
    sim = hingeline.Simulation(hybrid(), count=2)
    sim.reset(airspeed=50)
    sim.controls.engine_tilt[:, 1:3] = [[0.5], [9.0]]
    sim.step(60)
    assert sim.state.thrust_tilt[:, 1] == pytest.approx([0.5, np.pi / 4])
    sim, _ = engine_loads(propeller(tilt_deg=10, yaw_deg=20, tilt_limits_deg=(0, 60)), airspeed=0, engine_tilt=2.0)
    tilt, yaw = np.radians([60, 20])
    axis = [np.cos(yaw) * np.cos(tilt), np.sin(yaw), -np.cos(yaw) * np.sin(tilt)]
    assert sim.state.force_body[0] / sim.state.thrust[0, 0] == pytest.approx(axis)
