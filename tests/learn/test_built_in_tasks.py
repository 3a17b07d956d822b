import gymnasium
import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline.learn import Heading, TaskEnv

TASKS = ["Heading", "Waypoints", "Landing"]


def first_episodes(task, act=lambda envs: envs.autopilot_action(), **options):
    """Their returns, and whether each succeeded."""
    envs = gymnasium.make_vec(f"hingeline.learn:hingeline/{task}-v0", 8, **options)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    returns, succeeded, going = np.zeros(8), np.zeros(8, bool), np.ones(8, bool)
    while going.any():
        observations, rewards, terminated, truncated, info = envs.step(act(envs))
        assert np.abs(observations).max() <= 10
        returns += rewards * going
        succeeded |= going & (terminated | truncated) & info["is_success"]
        going &= ~(terminated | truncated)
    return returns, succeeded


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("aircraft", ["trainer", "jet"])
def test_the_autopilot_solves_it_and_random_actions_do_not(task, aircraft):
    returns, succeeded = first_episodes(task, aircraft=aircraft)
    random_returns, random_successes = first_episodes(task, lambda envs: envs.action_space.sample(), aircraft=aircraft)
    assert succeeded.all() and not random_successes.any()
    assert returns.min() > 3 * max(random_returns.max(), 0)


@pytest.mark.parametrize(
    ("task", "physics"),
    [(task, physics) for task in TASKS for physics in ("classic", "arcade", "kinematic")],
)
def test_the_autopilot_solves_it_in_the_simpler_flight_models(task, physics):
    assert first_episodes(task, physics=physics)[1].all()


@pytest.mark.parametrize("task", TASKS)
def test_the_autopilot_solves_it_in_a_glider(task):
    glider = hingeline.load(replace(hingeline.load("trainer").description, engines=()), fit=False)
    assert first_episodes(task, aircraft=glider)[1].all()


def test_it_lands_on_a_high_runway_of_any_heading_in_wind():
    world = hingeline.World(
        wind_ned=(3, -3, 0), terrain=hingeline.HeightField(np.full((2, 2), 800.0), 1e5, (-5e4,) * 2)
    )
    runway = hingeline.Runway(north=900, east=-400, heading=2.0, length=1200, width=30)
    assert first_episodes("Landing", world=world, runway=runway)[1].all()


def test_a_hard_landing_is_no_success():
    def drop_it(envs):
        is_about_to_touch = (envs.sim.instruments.height < 1.6) & (envs.sim.state.touchdown_sink == 0)
        envs.sim.state.velocity_ned[is_about_to_touch, 2] = 2.5
        return envs.autopilot_action()

    returns, succeeded = first_episodes("Landing", drop_it)
    assert not succeeded.any() and (returns < 100).all()


def without_wheels(name):
    return hingeline.load(replace(hingeline.load(name).description, wheels=()), fit=False)


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_a_gentle_belly_landing_is_a_landing_for_an_aircraft_with_no_wheels(name):
    returns, succeeded = first_episodes("Landing", aircraft=without_wheels(name))
    assert succeeded.all() and (returns > 100).all()


def test_a_belly_landing_with_a_hard_bounce_is_no_success():
    bounced = np.zeros(8, bool)

    def bounce(envs):
        state = envs.sim.state
        now = state.on_ground & ~bounced
        bounced[now] = True
        state.position_ned[now, 2] -= 0.2
        state.velocity_ned[now, 2] = 3.0
        return envs.autopilot_action()

    returns, succeeded = first_episodes("Landing", bounce, aircraft=without_wheels("trainer"))
    assert not succeeded.any() and (returns > 0).all()  # damaged, and not wrecked


def test_a_belly_landing_is_no_success_for_an_aircraft_with_wheels():
    def gear_up(envs):
        envs.sim.controls.gear = 0
        return envs.autopilot_action()

    assert not first_episodes("Landing", gear_up, aircraft="jet")[1].any()


@pytest.mark.parametrize("task", ["Waypoints", "Landing"])
def test_circling_earns_next_to_nothing_and_diving_in_earns_less(task):
    pilots = {}

    def circle(envs):
        pilot = pilots.get(envs) or pilots.setdefault(envs, hingeline.Autopilot(envs.sim))
        pilot.targets.heading[:] = envs.sim.instruments.heading + 1
        pilot.update(0.1)
        controls, actions = envs.sim.controls, np.full(envs.action_space.shape, -1.0)
        actions[:, :4] = np.array([controls.pitch, controls.roll, controls.yaw, 2 * controls.throttle - 1]).T
        return actions

    circling, _ = first_episodes(task, circle, max_episode_steps=900)
    diving, _ = first_episodes(task, lambda envs: np.zeros(envs.action_space.shape) - np.eye(len(envs.action_names))[0])
    assert diving.max() < circling.min()
    assert circling.max() < 7  # the circle is two thirds of a leg across, and a leg is worth 10


def test_asking_the_autopilot_changes_nothing():
    asked, plain = (gymnasium.make("hingeline.learn:hingeline/Landing-v0").unwrapped for _ in range(2))
    asked.reset(seed=0), plain.reset(seed=0)
    for _ in range(5):
        assert asked.autopilot_action() in asked.action_space
        np.testing.assert_array_equal(asked.step(np.zeros(6))[0], plain.step(np.zeros(6))[0])


def test_asking_the_autopilot_leaves_a_users_own_autopilot_alone():
    env = gymnasium.make("hingeline.learn:hingeline/Heading-v0").unwrapped
    env.reset(seed=0)
    own = hingeline.Autopilot(env.sim, altitude=1234, heading=2)
    env.step(env.autopilot_action())
    assert (own.targets.altitude[0], own.targets.heading[0]) == (1234, 2)


def test_a_reset_keeps_the_targets_of_a_tasks_own_autopilot():
    class Supervised(Heading):
        def __init__(self, sim):
            super().__init__(sim)
            self.autopilot = hingeline.Autopilot(sim)

    env = TaskEnv(Supervised)
    env.task.autopilot.targets.altitude = 1234
    env.reset(seed=0)
    assert env.task.autopilot.targets.altitude[0] == 1234


def test_the_autopilot_lands_in_float32():
    assert first_episodes("Landing", dtype="float32")[1].all()
