"""What a start takes from the task, from `options` and from the user, and for how long."""

import gymnasium
import numpy as np
import pytest
from scipy import stats

import hingeline
from hingeline.learn import Task, TaskVectorEnv
from hingeline.learn.task import BatchRng

HEADING = "hingeline/Heading-v0"


class Timed(Task):
    memory = ("last_time",)

    def start(self, random):
        return dict.fromkeys(self.memory, 5.0)

    def reward(self, now):
        self.last_time = self.sim.state.time
        return 0.0


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_an_external_option_lasts_one_episode_and_an_assignment_lasts(dtype):
    envs, plain = (gymnasium.make_vec(HEADING, 2, max_episode_steps=1, dtype=dtype) for _ in range(2))
    envs.sim.external.thrust_scale = plain.sim.external.thrust_scale = 1.25
    envs.reset(seed=0, options={"mass_scale": 1.125, "thrust_scale": 1.5, "wind_ned": (0, 9, 0)})
    plain.reset(seed=0)
    assert (envs.sim.external.mass_scale == 1.125).all()
    for _ in range(2):
        ours, theirs = (each.step(np.zeros((2, 4)))[0] for each in (envs, plain))
    np.testing.assert_array_equal(ours, theirs)
    assert (envs.sim.external.thrust_scale == 1.25).all()
    assert not envs.sim.external.wind_ned.any()


@pytest.mark.parametrize(
    ("name", "options", "reading", "value"),
    [
        ("Landing", {"bank": 0.2}, "bank", 0.2),
        ("Landing", {"throttle": 0}, "throttle", 0),
        ("Heading", {"position_ned": (0, 0, -700)}, "altitude", 700),
        ("Heading", {"mach": 0.14}, "mach", 0.14),
        ("Landing", {"indicated_airspeed": 40}, "indicated_airspeed", 40),
        ("Landing", {"trim": False}, "alpha", 0),
        ("Heading", {"parked": True}, "on_ground", True),
    ],
)
def test_options_replace_the_draws_that_they_clash_with(name, options, reading, value):
    env = gymnasium.make(f"hingeline/{name}-v0").unwrapped
    env.reset(seed=0, options=options)
    assert getattr(env.sim.instruments, reading)[0] == pytest.approx(value)


@pytest.mark.parametrize(
    ("settings", "options", "said"),
    [
        ({}, {"target_headng": 1}, "Did you mean 'target_heading'"),
        ({}, {"mask": [0]}, "no 'mask'"),
        ({}, {"mass_scale": -1}, "above 0"),
        ({"randomise": {"mass_scale": (-0.1, 0.1)}}, {}, "multiplies the mass"),
        ({"count": 4}, {}, "takes no 'count'"),
    ],
)
def test_mistakes_are_named(settings, options, said):
    with pytest.raises(hingeline.HingelineError, match=said):
        gymnasium.make(HEADING, **settings).reset(options=options)


@pytest.mark.parametrize(
    ("members", "said"),
    [
        ({"memory": "target"}, "with its comma"),
        *(({"memory": (name,)}, "has a meaning already") for name in ("altitude", "mass_scale", "reward")),
        ({"__init__": lambda self, sim: None}, "super"),
    ],
)
def test_mistakes_in_a_task_are_named(members, said):
    with pytest.raises(hingeline.HingelineError, match=said):
        TaskVectorEnv(type("Mine", (Timed,), members))


def test_a_start_does_not_write_through_the_memory_into_the_simulation():
    envs = TaskVectorEnv(Timed, 2)
    envs.reset()
    envs.step(np.zeros((2, 4)))
    envs.reset(options={"reset_mask": np.array([True, False])})
    assert envs.sim.state.time == pytest.approx([0, 0.1])
    assert envs.task.last_time == pytest.approx([5, 0.1])
    envs.task.last_time = 7
    envs.reset(options={"reset_mask": np.array([True, False])})
    assert envs.task.last_time.tolist() == [5, 7]


@pytest.mark.parametrize("count", [1, 3, 4])
def test_tuples_for_ends_draw_a_vector_for_each_episode(count):
    keys = np.arange(count, dtype=np.uint64)
    ends = (-3, -3, 0), (3, 3, 0)
    np.testing.assert_array_equal(BatchRng(keys).uniform(*ends), BatchRng(keys).uniform(*ends, size=3))
    assert BatchRng(keys).normal(loc=0, scale=(1, 2, 3)).shape == (count, 3)
    assert BatchRng(keys).uniform(np.arange(count), 9).shape == (count,)
    assert set(BatchRng(keys).choice(2)) <= {0, 1}
    with pytest.raises(hingeline.HingelineError, match=r"size=\(2,\)"):
        BatchRng(keys).uniform(np.zeros(2), 1)


def test_north_reads_as_zero_in_float32():
    class North(Timed):
        def start(self, random):
            return {"last_time": 0, "heading": -1e-7}

        def observe(self, now):
            return {"heading": now.heading}

    assert TaskVectorEnv(North, dtype="float32").reset()[0] == 0


def test_randomised_aircraft_span_their_ranges_start_in_trim_and_change_each_episode():
    ranges = {
        "mass_scale": (0.85, 1.1),
        "thrust_scale": (1.0, 1.2),
        "centre_of_mass_shift_body": ((-0.05, -0.01, -0.01), (0.05, 0.01, 0.01)),
        "wind_ned": ((-5, -5, -0.1), (5, 5, 0.1)),
    }
    envs = gymnasium.make_vec(HEADING, 200, randomise=ranges)
    envs.reset(seed=0)
    for name, (low, high) in ranges.items():
        shares = (getattr(envs.sim.external, name) - low) / np.subtract(high, low)
        assert stats.kstest(shares.ravel(), "uniform").pvalue > 0.001
    masses = envs.sim.external.mass_scale.copy()
    envs.sim.step(120)
    assert np.abs(envs.sim.state.rates_body).max() < 1e-3
    envs.reset()
    assert (envs.sim.external.mass_scale != masses).all()
