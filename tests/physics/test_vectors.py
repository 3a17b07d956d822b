import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hingeline.physics.vectors import Quat, dcm_from_quat, euler_from_dcm, quat_from_euler


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("sign", [1, -1])
def test_pointing_straight_up_or_down_the_heading_is_kept_and_the_bank_is_zero(sign, dtype):
    heading = np.linspace(-3, 3, 61)
    attitude = np.array(quat_from_euler(heading, np.full(61, sign * math.pi / 2), np.zeros(61)), dtype)
    found = euler_from_dcm(dcm_from_quat(Quat(*attitude)))
    np.testing.assert_allclose(found, [heading, np.full(61, sign * math.pi / 2), np.zeros(61)], atol=1e-5)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_euler_angles_give_back_the_attitude_at_any_distance_from_the_vertical(dtype):
    random = np.random.default_rng(0)
    pitch = (math.pi / 2 - 10 ** random.uniform(-12, 0.2, 2000)) * random.choice([-1, 1], 2000)
    turn = Rotation.from_euler(
        "ZYX", np.column_stack([random.uniform(-3, 3, 2000), pitch, random.uniform(-3, 3, 2000)])
    )
    found = euler_from_dcm(dcm_from_quat(Quat(*np.roll(turn.as_quat(), 1, axis=1).T.astype(dtype))))
    assert (turn.inv() * Rotation.from_euler("ZYX", np.array(found, float).T)).magnitude().max() < 3e-5
