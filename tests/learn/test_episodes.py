import socket
import subprocess
import sys
import webbrowser
from urllib.parse import urlsplit

import gymnasium
import numba
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import hingeline
from hingeline.learn import Task, TaskVectorEnv
from hingeline.learn.compiled_loops import compiled
from hingeline.learn.task import BatchRng
from hingeline.simulation.reset import splitmix64

HEADING = "hingeline/Heading-v0"


@pytest.fixture
def opened(monkeypatch):
    monkeypatch.setattr(webbrowser, "open", (links := []).append)
    return links


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["Heading", "Waypoints", "Landing"])
def test_gymnasiums_checker_has_nothing_to_say(name, opened):
    check_env(gymnasium.make(f"hingeline.learn:hingeline/{name}-v0").unwrapped)


def test_the_viewer_serves_until_it_is_closed(opened, capsys):
    with gymnasium.make(HEADING, render_mode="human") as env:
        env.reset()
        env.step(np.zeros(4, np.float32))
        address = "127.0.0.1", urlsplit(capsys.readouterr().err.split()[-1]).port
        socket.create_connection(address).close()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(address)


def test_without_gymnasium_the_import_names_the_extra():
    code = "import sys; sys.modules['gymnasium'] = None; import hingeline.learn"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert said.splitlines()[-1].endswith("pip install 'hingeline[learn]'")


@pytest.mark.parametrize(("rate", "steps"), [(10, 12), (50, 3), (7, 18)])
def test_an_action_lasts_its_share_of_a_second_and_is_clipped(rate, steps):
    env = gymnasium.make(HEADING, decision_rate=rate).unwrapped
    env.reset(options={"altitude": 777})
    assert env.sim.instruments.altitude[0] == 777
    env.step([5, -np.inf, 0.25, -0.5])
    assert [getattr(env.sim.controls, name)[0] for name in env.action_names] == [1, -1, 0.25, 0.25]
    assert (env.sim.state.time[0], env.sim.dt) == pytest.approx((1 / rate, 1 / rate / steps))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"aircarft": "jet"}, "Did you mean 'aircraft'"),
        ({"decision_rate": 0}, "decision_rate"),
        ({"noise": {"pich": 1}}, "Did you mean 'pitch'"),
        ({"bias": -1}, "0 or more"),
        ({"delay": 0.5}, "whole number"),
        ({"randomise": {"mass": (1, 2)}}, "mass_scale"),
        ({"randomise": {"wind_ned": (0, 5)}}, "three numbers"),
        ({"autoreset_mode": "soon"}, "NextStep"),
    ],
)
def test_a_bad_argument_is_named(options, words):
    with pytest.raises(hingeline.HingelineError, match=words):
        gymnasium.make_vec("hingeline/Landing-v0", 2, **options)


@pytest.mark.parametrize(
    "attitude",
    [
        lambda random: {"attitude": random.normal(size=4)},
        lambda random: {
            "heading": random.uniform(0, 6),
            "pitch": random.choice([-np.pi / 2, np.pi / 2]),
            "bank": random.uniform(-3, 3),
        },
    ],
    ids=["any", "vertical"],
)
def test_readings_agree_with_the_instruments_in_any_attitude(attitude):
    class Tumble(Task):
        def start(self, random):
            return attitude(random) | {"velocity_ned": random.normal(0, 30, 3), "trim": False}

        def measure(self, now):
            self.now = now

    envs = TaskVectorEnv(Tumble, 64, world=hingeline.World(wind_ned=(5, -3, 0)))
    envs.reset(seed=0)
    names = [name for name in envs.task.now._fields if hasattr(envs.sim.instruments, name)]
    assert len(names) >= 10
    for name in names:
        np.testing.assert_allclose(getattr(envs.task.now, name), getattr(envs.sim.instruments, name), atol=1e-9)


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


def test_each_signature_of_a_compiled_loop_has_its_own_files_in_the_cache(tmp_path, monkeypatch):
    """Under one name, two processes that compile different signatures at once would both write data file 1."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def halved(x):
        return x / 2

    assert [compiled(halved, signature, "a test")(3) for signature in ("(f4,)", "(f8,)")] == [1.5, 1.5]
    assert [file.suffixes[-2] for file in tmp_path.rglob("*.nbc")] == [".1", ".1"]


def test_branches_are_splitmix64s_published_sequence():
    found = splitmix64(np.array([1234567], np.uint64), np.arange(2)).tolist()
    assert found == [6457827717110365317, 3203168211198807973]


@given(st.lists(st.integers(0, 2**64 - 1), min_size=1, max_size=20))
def test_a_keys_draws_do_not_depend_on_its_neighbours(keys):
    together, alone = BatchRng(np.array(keys, np.uint64)), BatchRng(np.array(keys[-1:], np.uint64))
    for draw in (lambda d: d.uniform(2, 3), lambda d: d.normal(size=(2, 3)), lambda d: d.choice([4, 5, 6])):
        np.testing.assert_array_equal(draw(together)[-1], draw(alone)[0])
