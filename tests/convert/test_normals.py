import numpy as np
import pytest

from hingeline.convert.normals import crease_normals


@pytest.mark.parametrize(("fold_deg", "is_smooth"), [(40, True), (50, False)])
def test_an_edge_is_smooth_up_to_the_crease_angle(fold_deg, is_smooth):
    half = np.radians(fold_deg) / 2
    x, y = np.cos(half), -np.sin(half)
    roof = np.array([[0, 0, 0], [0, 0, 1], [x, y, 0], [0, 0, 1], [0, 0, 0], [-x, y, 0]])
    kept, indices, normals = crease_normals(roof, np.arange(6).reshape(2, 3))
    np.testing.assert_array_equal(roof[kept][indices], roof)
    np.testing.assert_allclose(
        normals[indices][[0, 2]], [[0, 1, 0] if is_smooth else [-y, x, 0], [-y, x, 0]], atol=1e-9
    )
