import copy
import pickle
import socket
import subprocess
import sys
import webbrowser
from urllib.parse import urlsplit

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics

import hingeline
from hingeline.learn import Heading, TaskVectorEnv, register

HEADING = "hingeline/Heading-v0"
TROUBLES = {
    "randomise": {"mass_scale": (0.9, 1.1), "wind_ned": ((-3, -3, 0), (3, 3, 0))},
    "noise": 0.01,
    "bias": {"pitch": 0.02},
    "delay": {"bank": 2, "climb": 1},
    "world": hingeline.World(turbulence=1.0),
}


class Touchy(Heading):
    """Ends soon, and at a different step in each environment."""

    def ended(self, now):
        return np.abs(now.bank) > 0.06


register("Touchy-v0", Touchy, max_episode_steps=9)
register("Short-v0", Heading, max_episode_steps=9)


def assert_same(ours, theirs):
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], [*theirs.values()]
    if isinstance(ours, tuple | list) or getattr(ours, "dtype", None) == np.dtype(object):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize(
    ("env_id", "mode"),
    [
        *(("Touchy-v0", mode) for mode in AutoresetMode),
        ("hingeline/Waypoints-v0", AutoresetMode.NEXT_STEP),
        ("hingeline/Landing-v0", AutoresetMode.SAME_STEP),
    ],
)
def test_it_gives_what_gymnasiums_own_vector_of_single_environments_does(env_id, mode):
    options = TROUBLES | {"max_episode_steps": 9}
    ours = gymnasium.make_vec(env_id, 5, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(env_id, 5, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(ours, TaskVectorEnv) and ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    ours.action_space.seed(0)
    endings = np.zeros(2, int)
    for seed in (7, [3, None, 3, 2**70, None]):
        assert_same(ours.reset(seed=seed), theirs.reset(seed=seed))
        for _ in range(22):
            actions = ours.action_space.sample()
            assert_same(result := ours.step(actions), theirs.step(actions))
            assert result[0] in ours.observation_space
            endings += result[2].sum(), result[3].sum()
            if mode is AutoresetMode.DISABLED and (over := result[2] | result[3]).any():
                assert_same(ours.reset(options={"reset_mask": over}), theirs.reset(options={"reset_mask": over}))
    assert endings[1] and (endings[0] or env_id != "Touchy-v0")


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_goes_on_identically_with_its_autopilot(copied):
    envs = gymnasium.make_vec(HEADING, 3, max_episode_steps=8, **TROUBLES)
    envs.reset(seed=1)
    for _ in range(5):
        envs.step(envs.autopilot_action())
    twin = copied(envs)
    for _ in range(15):
        assert_same(envs.step(envs.autopilot_action()), twin.step(twin.autopilot_action()))


def test_gymnasiums_wrappers_count_its_episodes():
    envs = NormalizeObservation(RecordEpisodeStatistics(gymnasium.make_vec(HEADING, 4, max_episode_steps=5)))
    envs.reset(seed=0)
    results = [envs.step(np.zeros((4, 4))) for _ in range(11)]
    episode = results[-1][4]["episode"]
    assert (episode["l"] == 5).all()
    np.testing.assert_allclose(episode["r"], sum(result[1] for result in results[6:]))


@pytest.mark.parametrize(
    ("options", "length"), [({}, 9), ({"max_episode_steps": None}, 9), ({"max_episode_steps": -1}, None)]
)
def test_the_step_limit_means_what_it_does_to_gymnasiums_own_vector(options, length):
    for mode in ("vector_entry_point", "sync"):
        envs = gymnasium.make_vec("Short-v0", 2, mode, **options)
        envs.reset(seed=0)
        assert next((step for step in range(1, 12) if envs.step(np.zeros((2, 4)))[3].all()), None) == length


def test_unseeded_environments_all_differ():
    first, second = (gymnasium.make_vec(HEADING, 4).reset()[0] for _ in range(2))
    assert len({*first[:, 0], *second[:, 0]}) == 8


def test_a_waiting_start_is_made_again_when_the_weather_or_the_mass_changes():
    envs, only = gymnasium.make_vec(HEADING, 3, autoreset_mode="Disabled"), np.eye(3, dtype=bool)
    envs.reset(seed=0)
    envs.reset(options={"reset_mask": only[0]})
    envs.sim.external.mass_scale[1] = 1.1
    envs.reset(options={"reset_mask": only[1]})
    assert envs.sim.external.mass_scale[1] == 1.1
    envs.sim.world.wind_ned = (10, 0, 0)
    envs.reset(options={"reset_mask": only[2]})
    assert envs.sim.state.wind_ned[2, 0] == pytest.approx(10)


def test_a_refused_action_names_its_place_and_changes_nothing():
    envs, actions = gymnasium.make_vec(HEADING, 3, autoreset_mode="Disabled", max_episode_steps=1), np.ones((3, 4))
    envs.reset(seed=0)
    before, actions[2, 1] = envs.sim.snapshot().data, np.nan
    with pytest.raises(hingeline.HingelineError, match="roll action is NaN in environment 2"):
        envs.step(actions)
    with pytest.raises(hingeline.HingelineError, match=r"shape \(3, 4\)"):
        envs.step(actions.T)
    assert data_equivalence(envs.sim.snapshot().data.tobytes(), before.tobytes())
    envs.step(np.ones((3, 4)))
    with pytest.raises(hingeline.HingelineError, match="reset_mask"):
        envs.step(np.ones((3, 4)))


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
