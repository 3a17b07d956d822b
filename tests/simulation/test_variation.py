"""Mass, balance and thrust that differ by aircraft, against aircraft that were described that way."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

import hingeline
from hingeline.dynamics.airframe.build import build_airframe


def with_mass(aircraft, **changes):
    description = aircraft.description
    return replace(
        aircraft, description=structs.replace(description, mass=structs.replace(description.mass, **changes))
    )


def manoeuvred(sim):
    sim.controls.pitch, sim.controls.roll, sim.controls.yaw = 0.1, 0.3, 0.2
    sim.step(360)
    return sim.state


@pytest.fixture(scope="module")
def trainer():
    return hingeline.load("trainer")


def test_a_scaled_mass_flies_as_a_heavier_aircraft(trainer):
    mass = trainer.description.mass
    heavy = with_mass(trainer, mass_kg=1.25 * mass.mass_kg, inertia_kg_m2=tuple(1.25 * np.array(mass.inertia_kg_m2)))
    scaled, described = hingeline.Simulation(trainer, 2), hingeline.Simulation(heavy)
    scaled.external.mass_scale = [1.25, 1.0]
    trims = [sim.reset(airspeed=45) for sim in (scaled, described)]
    assert trims[0].alpha[0] == pytest.approx(trims[1].alpha[0], abs=1e-3)
    assert trims[0].alpha[0] > trims[0].alpha[1] + 0.01
    assert scaled.instruments.load_factor == pytest.approx(np.cos(scaled.instruments.pitch), abs=1e-3)
    assert manoeuvred(scaled).position_ned[0] == pytest.approx(manoeuvred(described).position_ned[0], abs=0.1)


def test_a_shifted_centre_of_mass_flies_as_one_described_there(trainer):
    moved = with_mass(trainer, centre_m=tuple(np.add(trainer.description.mass.centre_m, (0.1, 0.0, 0.0))))
    shifted, described = hingeline.Simulation(trainer), hingeline.Simulation(moved)
    shifted.external.centre_of_mass_shift_body = (-0.1, 0.0, 0.0)
    trims = [sim.reset(airspeed=45) for sim in (shifted, described)]
    assert (trims[0].pitch, trims[0].roll) == (
        pytest.approx(trims[1].pitch, abs=1e-3),
        pytest.approx(trims[1].roll, abs=1e-3),
    )
    # The wing-body dihedral effect takes the sideslip at the described centre, where a yaw rate now adds 0.1 r to v.
    airframe, expected = build_airframe(trainer), described.linearise().A
    roll_per_v = airframe.sideslip_roll_arm * described.state.force_body[0, 2] / 45
    roll_per_v -= 0.5 * described.instruments.air_density[0] * 45 * airframe.fuselage.roll_volume
    expected[3, 5] += 0.1 * roll_per_v / airframe.inertia.x.x
    assert pytest.approx(expected, rel=0.01, abs=0.01) == shifted.linearise().A
    assert manoeuvred(shifted).attitude == pytest.approx(manoeuvred(described).attitude, abs=2e-3)


def test_the_moment_is_carried_over_to_the_shifted_centre_of_mass(trainer):
    sim, shift = hingeline.Simulation(trainer, 2), (-0.1, 0.05, 0.08)
    sim.external.centre_of_mass_shift_body[1] = shift
    sim.reset(trim=False, airspeed=45, throttle=0.5)
    force, moment = sim.state.force_body, sim.state.moment_body
    assert moment[1] == pytest.approx(moment[0] - np.cross(shift, force[0]))


def test_the_model_is_drawn_where_its_airframe_is(trainer):
    sim = hingeline.Simulation(trainer, 2)
    sim.external.centre_of_mass_shift_body[1] = (0.2, 0.0, -0.3)
    sim.reset(parked=True)
    poses = sim.poses()
    assert poses.root.matrix[1] == pytest.approx(poses.root.matrix[0])
    assert np.linalg.norm(poses.body.matrix[1] - poses.body.matrix[0]) == pytest.approx(np.hypot(0.2, 0.3))


def test_a_loaded_aircraft_parks_on_its_wheels(trainer):
    sim = hingeline.Simulation(trainer, 2)
    sim.external.mass_scale[1], sim.external.centre_of_mass_shift_body[1] = 1.2, (0.0, 0.0, -0.3)
    sim.reset(parked=True)
    sim.step(600)
    assert (sim.state.health == 1).all()
    assert sim.instruments.height[1] - sim.instruments.height[0] == pytest.approx(0.3, abs=0.03)
    weights = trainer.description.mass.mass_kg * 9.80665 * np.array([1.0, 1.2])
    assert np.linalg.norm(sim.state.force_body, axis=1) == pytest.approx(weights, rel=1e-3)


@pytest.mark.parametrize(("name", "physics"), [("trainer", "prop"), ("jet", "jet"), ("trainer", "arcade")])
def test_thrust_is_scaled(name, physics):
    sim = hingeline.Simulation(hingeline.load(name), 2, physics)
    sim.external.thrust_scale = [1.0, 0.7]
    sim.reset(trim=False, throttle=1.0)
    assert sim.state.thrust[1] == pytest.approx(0.7 * sim.state.thrust[0])
    assert sim.state.thrust.min() > 500


def test_no_mass_is_refused(trainer):
    with pytest.raises(hingeline.HingelineError, match="above 0"):
        hingeline.Simulation(trainer).external.mass_scale = 0.0


def test_an_aircrafts_own_seed_decides_its_turbulence_wherever_it_is_in_the_batch(trainer):
    def flown(seeds):
        sim = hingeline.Simulation(trainer, len(seeds), world=hingeline.World(turbulence=2.0))
        sim.reset(seed=seeds)
        sim.step(120)
        return sim.state.position_ned

    many = flown(np.arange(20))
    assert np.array_equal(flown([17, 3]), many[[17, 3]])
    assert len(np.unique(many[:, 2])) == 20
    for bad in ([0.5], [-1], "one"):
        with pytest.raises(hingeline.HingelineError, match="seed must be"):
            hingeline.Simulation(trainer).reset(seed=bad)


def test_what_belongs_in_external_is_not_silently_lost(trainer):
    sim = hingeline.Simulation(trainer, 2)
    with pytest.raises(AttributeError, match=r"sim\.external\.mass_scale"):
        sim.mass_scale = 1.1
    for name, value in (("mass_scale", 1.1), ("wind_ned", (0, 5, 0))):
        with pytest.raises(hingeline.HingelineError, match=rf"sim\.external\.{name}"):
            sim.reset(**{name: value})
    sim.external.mass_scale[1] = -1
    sim.reset(mask=[0])
    with pytest.raises(hingeline.HingelineError, match="above 0"):
        sim.reset()
