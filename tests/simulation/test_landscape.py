import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hingeline
from hingeline.scene.world_visual import world_visual

RUNWAY = hingeline.Runway()


def distances(field):
    """Of each height: along the centreline past the nearer end of the runway, and to its side."""
    rows, columns = np.indices(field.heights.shape) * field.grid.spacing
    from_middle = np.abs(field.grid.north + rows - RUNWAY.north - RUNWAY.length / 2)
    return np.maximum(from_middle - RUNWAY.length / 2, 0), np.abs(field.grid.east + columns)


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_any_seed_leaves_room_to_fly(seed):
    field = hingeline.landscape(seed)
    beyond, aside = distances(field)
    assert (field.heights[np.hypot(beyond, aside) < 400 + 1.5 * field.grid.spacing] == 0).all()
    approach = (beyond < 9000) & (aside < 300)
    assert (field.heights <= beyond * math.tan(math.radians(1.5)))[approach].all()
    assert field.heights[np.hypot(beyond, aside) < 3500].max() < 300 - 120


def test_it_tiles_and_reaches_the_page_exactly():
    field = hingeline.landscape()
    heights = field.heights
    assert field.grid.repeats
    assert (heights[0] == heights[-1]).all() and (heights[:, 0] == heights[:, -1]).all()
    for grid in (heights, heights.T):
        assert np.abs(grid[-1] - grid[-2]).max() < 3 * np.abs(grid[-2] - grid[-3]).max()
    sent = world_visual(hingeline.World(terrain=field)).heights
    assert len(sent) < 4e6
    assert (np.frombuffer(sent, "<f4") == heights.ravel()).all()


def test_it_has_mountains_and_level_water():
    field = hingeline.landscape()
    assert field.heights.max() > 1500
    assert field.heights.min() == field.grid.water
    assert 0.05 < (field.heights == field.grid.water).mean() < 0.3


def test_the_seed_decides_the_land():
    first, other, again = (hingeline.landscape(seed).heights for seed in (1, 2, 1))
    assert (first == again).all()
    assert (first != other).mean() > 0.5
    again[:] = 0
    assert (hingeline.landscape(1).heights == first).all()


@pytest.mark.parametrize("seed", [-1, 0.5, "alps", None])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(hingeline.HingelineError, match="whole number"):
        hingeline.landscape(seed)
