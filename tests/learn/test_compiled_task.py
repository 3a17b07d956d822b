"""A built-in task gives the same compiled as in NumPy, and whatever a user changes in it takes effect."""

import pickle

import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline.learn import Heading, Landing, Task, TaskEnv, TaskVectorEnv, Waypoints, compiled_loops
from tests.support.toys import builtin

NEUTRAL = np.zeros((3, 4))


def in_numpy(task):
    class Overriding(task):
        def measure(self, now):
            super().measure(now)

    return Overriding


def started(task=Heading, count=3, **options):
    envs = TaskVectorEnv(task, count, **options)
    envs.reset(seed=0)
    return envs


def is_compiled(envs):
    return envs._episodes._is_compiled


def assert_alike(ours, theirs):
    np.testing.assert_allclose(ours[0], theirs[0], atol=1e-6)  # float32's last digit
    np.testing.assert_allclose(ours[1], theirs[1], atol=1e-9)
    np.testing.assert_equal(ours[2:], theirs[2:])


@pytest.mark.parametrize(
    ("task", "options"),
    [
        (Heading, {"max_episode_steps": 300}),
        (Waypoints, {"decision_rate": 4}),
        (Landing, {"runway": hingeline.Runway(heading=1.0, north=200)}),
        (Landing, {"physics": "kinematic"}),
        (Landing, {"aircraft": "no wheels"}),
    ],
)
def test_it_gives_what_numpy_does_through_whole_episodes(task, options):
    if "aircraft" in options:
        options = {"aircraft": hingeline.load(replace(builtin("trainer").description, wheels=()), fit=False)}
    ours, theirs = (started(kind, 2, **options) for kind in (task, in_numpy(task)))
    assert is_compiled(ours) and not is_compiled(theirs)
    outcomes = set()
    for _ in range(2000):
        actions = ours.autopilot_action()
        actions[1, 0] = -1  # the second dives
        assert_alike(result := ours.step(actions), theirs.step(actions))
        outcomes.update(result[4]["is_success"][result[2] | result[3]].tolist())
        if len(outcomes) == 2:
            break
    assert outcomes == {True, False} and is_compiled(ours)


@pytest.mark.parametrize("task", [Heading, Waypoints, Landing, in_numpy(Heading)])
def test_tiles_of_environments_give_what_one_at_a_time_does(task, monkeypatch):
    in_tiles = started(task, 11, decision_rate=2, max_episode_steps=90)
    monkeypatch.setattr(compiled_loops, "_TILE_WIDTH", 1)
    singly, partial_resets = started(task, 11, decision_rate=2, max_episode_steps=90), 0
    for _ in range(200):
        actions = in_tiles.autopilot_action()
        actions[1::3, 0] = -1  # these dive, so that a few reset at a time
        np.testing.assert_equal(result := in_tiles.step(actions), singly.step(actions))
        partial_resets += result[2].any() and not result[2].all()
    assert partial_resets


def test_a_subclass_that_only_starts_differently_is_compiled():
    class Higher(Heading):
        level = "hard"

        def start(self, random):
            return super().start(random) | {"altitude": 2000, "target_altitude": 2000}

    envs = started(Higher)
    assert np.abs(envs.step(NEUTRAL)[0][:, 1]).max() < 0.01 and is_compiled(envs)


def test_a_method_is_called_wherever_it_is_overridden(monkeypatch):
    def ended(self, now):
        return np.ones(3, bool)

    below = type("Below", (Heading, type("Ending", (Task,), {"ended": ended})), {})  # `super()` leads there
    assert started(below).step(NEUTRAL)[2].all()
    own, patched = started(), started()
    own.task.ended = lambda now: True
    assert own.step(NEUTRAL)[2].all() and not patched.step(NEUTRAL)[2].any()
    monkeypatch.setattr(Heading, "ended", ended)
    assert patched.step(NEUTRAL)[2].all()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("target_heading", np.array([1.0, 2.0, 3.0])),
        ("target_heading", np.array([1, 2, 3])),
        ("target_heading", np.array([1.0])),
        ("target_heading", np.broadcast_to(2.0, 3)),
        ("target_heading", [1.0, 2.0, 3.0]),
        ("target_altitude", 900),
        ("cruise_speed", 30),
        ("cruise_speed", np.array([30.0, 40.0, 50.0])),
    ],
)
def test_what_is_assigned_to_a_task_takes_effect(name, value):
    ours, theirs, plain = (started(kind, max_episode_steps=2) for kind in (Heading, in_numpy(Heading), Heading))
    for envs in (ours, theirs):
        setattr(envs.task, name, value)
    assert_alike(result := ours.step(NEUTRAL), theirs.step(NEUTRAL))
    assert not np.allclose(result[0], plain.step(NEUTRAL)[0])
    ours = pickle.loads(pickle.dumps(ours))
    only_first = {"reset_mask": np.arange(3) == 0}
    np.testing.assert_allclose(ours.reset(options=only_first)[0], theirs.reset(options=only_first)[0], atol=1e-6)
    for _ in range(3):
        assert_alike(ours.step(NEUTRAL), theirs.step(NEUTRAL))


def test_a_target_may_be_changed_in_place():
    env = TaskEnv(Heading)
    env.reset(seed=0)
    env.task.target_heading[:] = env.sim.instruments.heading + 0.5
    assert env.step(np.zeros(4))[0][0] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("task", [Heading, in_numpy(Heading)])
def test_what_was_returned_is_not_changed_by_later_steps_and_resets(task, noise):
    envs = started(task, max_episode_steps=2, noise=noise)
    kept = envs.step(NEUTRAL), envs.task.target_heading
    before = pickle.loads(pickle.dumps(kept))
    for _ in range(4):
        envs.step(np.ones((3, 4)))
    np.testing.assert_equal(kept, before)


def test_a_reward_that_is_not_finite_is_refused_once():
    envs = started()
    envs.task.target_airspeed[1] = np.nan
    with pytest.raises(hingeline.HingelineError, match=r"Heading\.reward is NaN in environment 1"):
        envs.step(NEUTRAL)
    envs.task.target_airspeed[1] = 50
    assert np.isfinite(envs.step(NEUTRAL)[1]).all()


@pytest.mark.parametrize("task", [Heading, in_numpy(Heading)])
def test_threads_change_no_result(task):
    one, three = (started(task, 3100, threads=threads, max_episode_steps=2) for threads in (1, 3))
    for actions in np.random.default_rng(0).uniform(-1, 1, (4, 3100, 4)):
        np.testing.assert_equal(one.step(actions), three.step(actions))
