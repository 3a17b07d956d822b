"""What reaches the learner from a user's task: its own numbers, or a refusal that names the one that is not finite."""

import gymnasium
import numpy as np
import pytest
from scipy import stats

from hingeline import HingelineError
from hingeline.learn import Heading, Landing, Task, TaskEnv, TaskVectorEnv, Waypoints

HEADING = "hingeline/Heading-v0"


class Level(Task):
    def start(self, random):
        return {"altitude": 1000, "airspeed": 50}

    def reward(self, now):
        return 1.0


def vector_of(base=Level, *, settings=(), **methods):
    envs = TaskVectorEnv(type("Mine", (base,), methods), 3, **dict(settings))
    return envs, dict(zip(envs.observation_names, envs.reset(seed=0)[0].T, strict=True))


def limits_of(envs):
    space = envs.single_observation_space
    assert (space.low == -space.high).all()
    return dict(zip(envs.observation_names, space.high.tolist(), strict=True))


def test_a_users_columns_are_not_clipped_whatever_their_names():
    def observe(self, now):
        columns = Task.observe(self, now)
        columns["climb"] += 500  # in place
        return columns | {"altitude": now.altitude, "airspeed": now.airspeed, "pitch": columns["pitch"] * 0 - 90}

    envs, seen = vector_of(observe=observe)
    own = {"altitude": 1000, "airspeed": 50, "climb": 500, "pitch": -90}
    assert {name: seen[name][0] for name in own} == pytest.approx(own)
    assert limits_of(envs) == {name: np.inf if name in own else 10 for name in seen}
    assert envs.step(np.zeros((3, 4)))[0] in envs.observation_space


def test_built_in_columns_are_clipped_after_their_noise_and_a_users_are_not():
    def observe(self, now):
        return Heading.observe(self, now) | {"zero": 0 * now.bank}

    _, seen = vector_of(Heading, settings={"noise": {"altitude_error": 1e6, "bank": 1e6, "zero": 1e6}}, observe=observe)
    assert np.abs([seen["altitude_error"], seen["bank"]]).tolist() == [[10] * 3] * 2
    assert np.abs(seen["zero"]).min() > 100


@pytest.mark.parametrize("task", [Heading, Waypoints, Landing])
def test_every_column_of_a_built_in_task_is_bounded(task):
    assert set(limits_of(TaskVectorEnv(task)).values()) == {10}


@pytest.mark.parametrize(
    ("value", "said"), [(np.nan, "NaN"), (-np.inf, "-inf"), (1e39, r"1e\+39, too large for float32,")]
)
def test_an_observation_that_is_not_finite_is_refused_by_name(value, said):
    def observe(self, now):
        return Task.observe(self, now) | {"margin": np.where(self.sim.state.time > 0, [0, 0, value], 0)}

    envs, _ = vector_of(observe=observe)
    with pytest.raises(HingelineError, match=f"observation 'margin' is {said} in environment 2"):
        envs.step(np.zeros((3, 4)))


def test_nan_in_a_built_in_column_is_refused_too():
    with pytest.raises(HingelineError, match="'altitude_error' is NaN in environment 0"):
        gymnasium.make("hingeline/Heading-v0").reset(options={"target_altitude": np.nan})


@pytest.mark.parametrize(
    ("method", "value", "said"),
    [("reward", np.nan, "NaN"), ("reward", np.inf, "inf"), ("ended", np.nan, "NaN"), ("succeeded", np.nan, "NaN")],
)
def test_a_reward_or_an_outcome_that_is_not_finite_is_refused_by_name(method, value, said):
    envs, _ = vector_of(**{method: lambda self, now: np.array([0, value, 0])})
    with pytest.raises(HingelineError, match=f"Mine.{method} is {said} in environment 1"):
        envs.step(np.zeros((3, 4)))
    env = TaskEnv(type("Mine", (Level,), {method: lambda self, now: value}))
    env.reset()
    with pytest.raises(HingelineError, match=f"Mine.{method} is {said} in environment 0"):
        env.step(np.zeros(4))


def test_a_reward_after_the_end_is_discarded_and_not_refused():
    envs, _ = vector_of(
        reward=lambda self, now: np.where(self.sim.state.time > 0.15, np.nan, 1.0), ended=lambda self, now: True
    )
    assert [envs.step(np.zeros((3, 4)))[1][0] for _ in range(4)] == [1, 0, 1, 0]


def test_a_column_keeps_its_place_and_none_may_be_swapped():
    columns = {"one": np.full(3, 1.0), "two": np.full(3, 2.0)}
    envs, _ = vector_of(observe=lambda self, now: columns)
    columns["one"] = columns.pop("one")
    assert envs.step(np.zeros((3, 4)))[0].tolist() == [[1, 2]] * 3
    columns["three"] = columns.pop("two")
    with pytest.raises(HingelineError, match="same columns"):
        envs.step(np.zeros((3, 4)))


def test_sensors_spoil_their_own_columns_and_not_the_reward():
    def flown(**options):
        envs = gymnasium.make_vec(HEADING, 200, **options)
        first, results = envs.reset(seed=0)[0], [envs.step(np.full((200, 4), 0.3)) for _ in range(10)]
        columns = np.array([first, *(result[0] for result in results)]).transpose(2, 0, 1)
        return dict(zip(envs.observation_names, columns, strict=True)), [result[1] for result in results]

    true, rewards = flown()
    seen, same_rewards = flown(noise={"pitch": 0.1}, bias={"beta": 0.2}, delay={"bank": 3})
    np.testing.assert_array_equal(rewards, same_rewards)
    np.testing.assert_array_equal(seen["alpha"], true["alpha"])
    np.testing.assert_array_equal(seen["bank"], true["bank"][[0, 0, 0, *range(8)]])
    noise, bias = seen["pitch"] - true["pitch"], seen["beta"] - true["beta"]
    assert stats.kstest(noise.ravel() / 0.1, "norm").pvalue > 0.001
    assert abs(np.corrcoef(noise[1:].ravel(), noise[:-1].ravel())[0, 1]) < 0.08
    assert stats.kstest(bias[0] / 0.2, "norm").pvalue > 0.001
    assert np.ptp(bias, axis=0).max() < 1e-6


SURFACES = ("aileron_left", "aileron_right", "elevator", "rudder", "engine")


@pytest.mark.parametrize("task", [Heading, type("Own", (Heading,), {"reward": lambda self, now: 0.0})])
def test_actions_may_be_single_surfaces_whose_positions_are_then_observed(task):
    envs = TaskVectorEnv(task, 2, actions=SURFACES)
    envs.reset(seed=0)
    for _ in range(8):
        seen = dict(zip(envs.observation_names, envs.step(np.array([[1, 0.5, 0, -1, -1]] * 2))[0][1], strict=True))
    sim = envs.sim
    parts = {
        part.name: (part, np.degrees(x)) for part, x in zip(sim.aircraft.parts, sim.state.part_values[1], strict=True)
    }
    for name, share in {"aileron_left": 1, "aileron_right": 0.75, "elevator_left": 0.5, "elevator_right": 0.5}.items():
        part, angle = parts[name]
        assert angle == pytest.approx(part.min + share * (part.max - part.min))
    assert [seen[f"{name}_position"] for name in SURFACES[:4]] == pytest.approx([1, 0.5, 0, -1], abs=1e-6)
    assert sim.controls.engine_throttle[1, 0] == 0
    assert envs.observation_names[:-4] == TaskVectorEnv(task, 1).observation_names


@pytest.mark.slow
def test_the_autopilot_flies_a_randomised_aircraft_by_its_surfaces():
    scales = dict.fromkeys(("lift_scale", "drag_scale", "control_scale", "inertia_scale"), (0.9, 1.1))
    envs = TaskVectorEnv(Heading, 4, actions=SURFACES, randomise=scales)
    envs.reset(seed=0)
    assert all(len(set(envs.sim.external[name])) == 4 for name in scales)
    for _ in range(1400):
        *_, info = envs.step(envs.autopilot_action())
    assert info["is_success"].all()


@pytest.mark.parametrize(
    ("actions", "words"),
    [
        (["aileron_lft"], "Did you mean 'aileron_left'"),
        (["aileron", "aileron_left"], "same thing"),
        (["nose_wheel"], "spins"),
    ],
)
def test_actions_that_cannot_work_are_refused(actions, words):
    with pytest.raises(HingelineError, match=words):
        TaskEnv(Heading, actions=actions)
