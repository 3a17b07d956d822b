import gymnasium
import numpy as np
import pytest

import hingeline

HEADING = "hingeline/Heading-v0"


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
