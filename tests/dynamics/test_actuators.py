import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.servo import Servo
from hingeline.simulation.core import core_of
from tests.support.toys import builtin, part_index
from tests.support.trainers import trainer, trainer_sim

SLOW = Servo(rate_deg_s=1e4, lag_s=0.04, delay_s=0.03)


def rudder_after_step(sim, steps, size=0.1):
    """Its travel after each step, as a share of the command."""
    column = part_index(sim, "rudder")
    start, found = sim.state.part_values[0, column], []
    sim.command("rudder", start + size)
    for _ in range(steps):
        sim.step()
        found.append((sim.state.part_values[0, column] - start) / size)
    return np.array(found)


def rate_deg_s(sim, name):
    return np.degrees(core_of(sim).airframe.parts[part_index(sim, name)].mixing.rate)


@pytest.mark.parametrize(
    ("mass_kg", "physics", "speed_up"),
    [(None, None, 1), (151, None, 1), (20, None, 5), (3, None, 5), (3, "classic", 1)],
)
def test_only_a_small_aircraft_has_quicker_flight_controls(mass_kg, physics, speed_up):
    sim = trainer_sim(mass_kg, physics=physics)
    rates = [rate_deg_s(sim, name) for name in ("aileron_left", "elevator_left", "flap_left")]
    assert rates == pytest.approx([80 * speed_up, 60 * speed_up, 10])
    assert not core_of(sim).airframe.composition.servo_lag
    assert not sim.state.servo_commands.size


def test_a_controls_own_keys_override_the_aircrafts_one_by_one():
    wing, *others = builtin("trainer").description.surfaces
    controls = tuple(replace(each, servo=Servo(rate_deg_s=33, delay_s=0.0)) for each in wing.controls)
    sim = trainer_sim(surfaces=(replace(wing, controls=controls), *others), servo=SLOW)
    found = {
        name: (rate_deg_s(sim, name), *core_of(sim).airframe.parts[part_index(sim, name)].servo[:2])
        for name in ("aileron_right", "flap_right", "rudder")
    }
    np.testing.assert_allclose(list(found.values()), [(33, 0.04, 0), (33, 0, 0), (1e4, 0.04, 0.03)])


@pytest.mark.parametrize("dt", [1 / 100, 1 / 400])
def test_a_step_is_delayed_and_then_followed_exponentially(dt):
    time = dt * np.arange(1, round(0.3 / dt) + 1)
    expected = 1 - np.exp(-np.maximum(time - 0.03, 0) / 0.04)
    np.testing.assert_allclose(rudder_after_step(trainer_sim(dt=dt, servo=SLOW), len(time)), expected, atol=3e-4)


@pytest.mark.parametrize("delay_s", [0.001, 0.013, 0.1, 0.7])
def test_the_mean_delay_is_exact_between_steps_and_beyond_the_stored_ones(delay_s):
    sim = trainer_sim(servo=Servo(rate_deg_s=1e4, delay_s=delay_s))
    response = rudder_after_step(sim, 240, 0.01)
    assert (1 - response).sum() * sim.dt == pytest.approx(delay_s, rel=1e-6)
    assert (np.diff(response) > -1e-12).all()


def test_the_rate_limit_bounds_a_lagging_servo():
    sim = trainer_sim(servo=Servo(rate_deg_s=20, lag_s=0.01))
    np.testing.assert_allclose(rudder_after_step(sim, 30, np.radians(10)), 2 * sim.dt * np.arange(1, 31))


def test_it_starts_in_trim_and_a_snapshot_holds_the_commands_on_their_way():
    sim = trainer_sim(servo=SLOW)
    trimmed = sim.state.part_values[0, :7].copy()
    sim.step(12)
    np.testing.assert_allclose(sim.state.part_values[0, :7], trimmed, atol=1e-9)
    sim.controls.pitch = 0.5
    sim.step(2)
    saved = sim.snapshot()
    sim.step(30)
    first = sim.state.rates_body.copy()
    sim.restore(saved)
    sim.step(30)
    np.testing.assert_array_equal(sim.state.rates_body, first)


@pytest.mark.slow
def test_the_jets_control_law_keeps_its_damping_and_its_limit_with_a_quarter_second_of_lag():
    description = replace(builtin("jet").description, servo=Servo(lag_s=0.05, delay_s=0.2))
    sim = hingeline.Simulation(assemble(description))
    sim.reset(airspeed=260, altitude=3000)
    roots = np.linalg.eigvals(sim.linearise(servos=True).A)
    assert (-roots.real / np.abs(roots).clip(1e-9))[np.abs(roots) > 0.5].min() > 0.25
    sim.controls.pitch = 1
    loads = [sim.step(6) or sim.instruments.load_factor[0] for _ in range(80)]
    assert 6 < max(loads) < 9.3


@pytest.mark.slow
@pytest.mark.parametrize(("mass_kg", "servo"), [(None, Servo(lag_s=0.15, delay_s=0.15)), (3, Servo(delay_s=0.12))])
def test_the_autopilot_does_not_ring_with_slow_servos(mass_kg, servo):
    sim = hingeline.Simulation(trainer(mass_kg, servo=servo), count=3)
    sim.reset(altitude=200, airspeed=sim.stall_speed * np.array([1.4, 1.7, 2.0]))
    autopilot = hingeline.Autopilot(sim, altitude=220, heading=1.0)
    autopilot.fly(120)
    rates = [autopilot.fly(0.1) or sim.state.rates_body.copy() for _ in range(50)]
    assert np.abs(rates).max() < 2e-3
    np.testing.assert_allclose(sim.instruments.heading, 1.0, atol=0.01)
