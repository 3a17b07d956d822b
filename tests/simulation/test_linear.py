import pickle

import numpy as np
import pytest
from scipy.signal import lsim

import hingeline
from hingeline.aircraft.servo import Servo
from tests.support.toys import part_index, simulation
from tests.support.trainers import trainer_sim

SLOW = Servo(lag_s=0.08, delay_s=0.05)


def response(model, state, control, frequency):
    found = np.linalg.solve(1j * frequency * np.eye(len(model.A)) - model.A, model.B)
    return found[model.states.index(state), model.inputs.index(control)]


def test_single_surfaces_add_up_to_the_stick_by_the_mixing():
    sim = simulation()
    sim.reset()
    model = sim.linearise(inputs=["aileron_left", "aileron_right", "elevator", "engine"])
    whole, before = sim.linearise(), sim.state.part_values[0].copy()
    sim.controls.pitch = sim.controls.roll = 1e-4
    sim.step()
    throws = (sim.state.part_values[0] - before) / 1e-4
    left, right, elevator = (
        throws[part_index(sim, name)] for name in ("aileron_left", "aileron_right", "elevator_left")
    )
    combined = model.B @ np.array([[0, left, 0], [0, right, 0], [elevator, 0, 0], [0, 0, 1]])
    np.testing.assert_allclose(combined, whole.B[:, [0, 1, 3]], rtol=1e-3, atol=1e-4)
    assert abs(model.B[model.states.index("w"), 0]) > 1  # one aileron alone also lifts
    assert pickle.loads(pickle.dumps(model)).inputs == model.inputs


def test_servos_multiply_the_response_by_their_transfer_function():
    sim = trainer_sim(servo=SLOW)
    for inputs in (["pitch"], ["elevator"]):
        bare, full = sim.linearise(inputs=inputs), sim.linearise(inputs=inputs, servos=True)
        assert (len(bare.A), full.states[-1]) == (12, "elevator_right_servo")
        for frequency in (0.5, 5.0, 15.0):
            servo = np.exp(-0.05j * frequency) / (1 + 0.08j * frequency)
            ratio = response(full, "q", inputs[0], frequency) / response(bare, "q", inputs[0], frequency)
            assert ratio == pytest.approx(servo, rel=1e-3)


def test_with_servos_and_slew_it_predicts_a_step_of_the_stick():
    sim = trainer_sim(servo=SLOW, dt=1 / 400)
    models = sim.linearise(), sim.linearise(servos=True, slew=0.1)
    sim.controls.roll = 0.1
    flown = np.array([0, *(sim.step(4) or sim.state.rates_body[0, 0] for _ in range(60))])
    stick, time = np.tile([0, 0.1, 0, 0], (61, 1)), np.arange(61) / 100
    bare, full = (np.abs(lsim(tuple(model), stick, time)[1][:, 3] - flown).max() / flown.max() for model in models)
    assert full < 0.05 < 0.4 < bare


@pytest.mark.parametrize(("rate_deg_s", "seconds"), [(1000, 0.2 / 3.5), (10, None)])
def test_the_slower_of_the_stick_and_the_servo_sets_the_mean_delay(rate_deg_s, seconds):
    sim = trainer_sim(servo=Servo(rate_deg_s=rate_deg_s))
    seconds = seconds or 0.2 * sim.aircraft.parts[part_index(sim, "rudder")].max / rate_deg_s
    ratio = response(sim.linearise(slew=0.2), "r", "yaw", 0.01) / response(sim.linearise(), "r", "yaw", 0.01)
    assert -np.angle(ratio) / 0.01 == pytest.approx(seconds / 2, rel=0.01)


def test_a_control_law_closes_its_loop_through_instant_servos_unchanged():
    sim = simulation("jet")
    for bare, full in zip(sim.linearise(), sim.linearise(servos=True), strict=True):
        np.testing.assert_allclose(full, bare, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"inputs": "pitch"}, "a list of different names"),
        ({"inputs": ["pitch", "pitch"]}, "a list of different names"),
        ({"inputs": ["pich"]}, "Did you mean 'pitch'"),
        ({"slew": -1}, "share of full travel"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(options, words):
    with pytest.raises(hingeline.HingelineError, match=words):
        simulation().linearise(**options)
