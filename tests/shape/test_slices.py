import numpy as np
import pytest

from hingeline.shape.slices import RIGHT, UP, probe_hits, section_cuts, slice_triangles
from tests.support.airframes import panel


def test_a_slice_of_a_triangle_is_the_segment_that_similar_triangles_give():
    triangle = np.array([[[0.0, 0, 0], [4, 0, 0], [0, 0, 2]]])
    below, through, above = slice_triangles(triangle, UP, np.array([-1.0, 0.5, 3.0]))
    assert len(below) == len(above) == 0
    assert sorted(through[0].tolist()) == [[0, 0], [3, 0]]


def test_a_slice_through_vertices_is_whole():
    [segments] = slice_triangles(panel((0, 0, 0), 2, 1.0), RIGHT, np.array([2.0]))
    assert np.ptp(segments[:, :, 0]) == pytest.approx(1.0)


def test_a_narrow_gap_joins_a_flap_to_its_wing_and_a_wide_one_parts_a_tail():
    wing, flap = panel((0, 0, 0), 2, 2.0, over=(0, 0.7)), panel((0, 0, 0), 2, 2.0, over=(0.72, 1))
    soup = np.concatenate([wing, flap, panel((5, 0, 0), 2, 1.0), panel((0, 0, 1.5), 2, 1.8)])
    [cuts] = section_cuts(slice_triangles(soup, RIGHT, stations := np.array([1.0])), stations, gap=0.1)
    assert sorted(cut.chord for cut in cuts) == pytest.approx([1.0, 1.8, 2.0])


def test_each_slice_is_met_by_its_own_probes():
    rising, falling = np.array([[[0.0, 0], [4, 2]]]), np.array([[[12.0, 0], [10, 6]]])
    columns, levels = probe_hits([rising, np.zeros((0, 2, 2)), falling], np.array([[1.0, 11], [1, 11], [1, 11]]))
    assert (columns.tolist(), levels.tolist()) == ([0, 5], [0.5, 3.0])
