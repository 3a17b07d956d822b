import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from hingeline.gltf.clips import Channel, read_clips
from tests.support.gltf_files import QUARTER_TURN_Z, load, one_mesh

SLIDE = [[0, 0, 0], [4, 0, 0]]


def clip_of(channel, **node):
    model = one_mesh(**node)
    model.clip("gear", [channel])
    return read_clips(load(model))[0]


@pytest.mark.parametrize(("interpolation", "expected"), [("LINEAR", [0, 1, 4, 4]), ("STEP", [0, 0, 4, 4])])
def test_keys_hold_outside_their_times(interpolation, expected):
    clip = clip_of(Channel(0, "translation", [1, 3], SLIDE, interpolation))
    assert (clip.name, clip.start, clip.duration, clip.nodes) == ("gear", 1, 3, [0])
    assert [clip.local(0, time)[0, 3] for time in (0, 1.5, 3, 9)] == expected


@given(st.floats(0, 1), st.sampled_from([1, -1]))
def test_rotations_take_the_short_way_at_a_steady_rate(time, sign):
    ends = Rotation.from_rotvec([[0.3, 0, 0.2], [-1, 2, 0.5]])
    clip = clip_of(Channel(0, "rotation", [0, 1], ends.as_quat() * [[1], [sign]]))
    assert_allclose(clip.local(0, time)[:3, :3], Slerp([0, 1], ends)(time).as_matrix(), atol=1e-6)


@given(st.floats(1, 4))
def test_cubic_splines_agree_with_scipy(time):
    values, tangents = np.array([[0, 1, 2], [3, -1, 0]]), np.array([[[9, 9, 9], [1, 0, -2]], [[0, 3, 1], [9, 9, 9]]])
    clip = clip_of(Channel(0, "translation", [1, 4], values, "CUBICSPLINE", tangents))
    spline = CubicHermiteSpline([1, 4], values, [tangents[0, 1], tangents[1, 0]])
    assert_allclose(clip.local(0, time)[:3, 3], spline(time), atol=1e-12)


def test_what_a_clip_leaves_alone_stays_as_saved():
    saved = [[2, 0, 0, 5], [0, 2, 0, 6], [0, 0, 2, 7], [0, 0, 0, 1]]
    clip = clip_of(Channel(0, "rotation", [0], [QUARTER_TURN_Z]), matrix=saved)
    assert_allclose(clip.local(0, 1)[:3], [[0, -2, 0, 5], [2, 0, 0, 6], [0, 0, 2, 7]], atol=1e-12)


def test_a_pointer_to_a_node_is_a_channel():
    model = one_mesh()
    model.clip("gear", [Channel(0, "translation", [0, 1], SLIDE)])
    pointer = {"KHR_animation_pointer": {"pointer": "/nodes/0/translation"}}
    model.json["animations"][0]["channels"][0]["target"] = {"path": "pointer", "extensions": pointer}
    assert read_clips(load(model))[0].local(0, 0.5)[0, 3] == 2


def test_a_broken_channel_is_a_warning():
    model = one_mesh()
    model.clip("gear", [Channel(0, "scale", [0, 1, 2], SLIDE), Channel(0, "translation", [0, 1], SLIDE)])
    document = load(model)
    assert [channel.path for channel in read_clips(document)[0].channels] == ["translation"]
    assert "animations[0].channels[0]" in document.warnings[0]


def test_many_times_are_sampled_at_once():
    keys, times = Rotation.from_rotvec([[0, 0, 0], [0.3, 0, 0.2], [0.3, 0, 0.2], [-1, 2, 0.5]]), np.linspace(0, 5, 21)
    clip = clip_of(Channel(0, "rotation", [1, 2, 3, 4], keys.as_quat()), translation=(1, 2, 3))
    translations, rotations, _ = clip.pose(0, times)
    expected = Slerp([1, 2, 3, 4], keys)(times.clip(1, 4))
    assert_allclose(Rotation.from_quat(rotations).as_matrix(), expected.as_matrix(), atol=1e-6)
    assert translations.tolist() == [[1, 2, 3]] * 21
