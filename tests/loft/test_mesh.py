import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hingeline.loft.mesh import Paint, grid_mesh, half_space, painted
from tests.support.lofts import area_vectors


@given(st.floats(0, 2 * np.pi), st.floats(0.05, 1.0), st.integers(1, 9))
def test_a_painted_square_has_its_exact_area_and_leaves_no_cracks(angle, half_side, cells):
    lines = np.linspace(-2, 2, cells + 1)
    mesh = grid_mesh(np.stack(np.broadcast_arrays(lines[:, None], lines, 0.0), axis=-1), Paint.BODY)
    outward = [np.array([np.cos(turn), np.sin(turn), 0]) for turn in angle + np.arange(4) * np.pi / 2]
    mesh = painted(mesh, Paint.GLASS, [half_space(half_side * way, -way) for way in outward])
    areas = area_vectors(mesh.points[mesh.triangles])[:, 2]
    assert areas[mesh.paints == Paint.GLASS].sum() == pytest.approx(4 * half_side**2)
    assert np.abs(areas).sum() == pytest.approx(16)
    edges = {(start, end) for row in mesh.triangles for start, end in zip(row, np.roll(row, 1), strict=True)}
    unshared = [mesh.points[start] - mesh.points[end] for start, end in edges if (end, start) not in edges]
    assert np.linalg.norm(unshared, axis=1).sum() == pytest.approx(16)
