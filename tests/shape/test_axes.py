import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

from hingeline.common.errors import HingelineError
from hingeline.shape.axes import find_axes
from hingeline.shape.frame import axis_vector
from tests.support.rigs import AFT, BODY, FIN, ORIENTATIONS, RIGHT, TAILPLANE, UP, WING, both, drum, lofted, slab, world

DELTA = both(lofted(*([[front, y, 0.05], [7.5, y, 0], [front, y, -0.05]] for front, y in [(2.5, 0), (7, 3)])))
LAYOUTS = {
    "conventional": [BODY, WING, TAILPLANE, FIN],
    "propeller disc": [BODY, WING, TAILPLANE, FIN, drum(np.zeros(3), AFT, 1.8, 0.01)],
    "biplane": [BODY, WING - 0.5 * UP - AFT, WING + 1.2 * UP - 1.3 * AFT, TAILPLANE, FIN],
    "twin fins": [BODY, WING, TAILPLANE, both(FIN + 1.7 * RIGHT)],
    "v tail": [BODY, WING, both(slab([7, 0, 0], [7, 1.3, 1], 0.7))],
    "delta": [BODY, DELTA, FIN],
    "forward sweep": [BODY, both(slab([4.5, 0, 0], [2.8, 3.5, 0], 1.4)), TAILPLANE, FIN],
    "canard": [
        BODY * [0.7, 1, 1],
        both(slab([3.2, 0, 0], [4.8, 4, 0], 1.0)),
        both(slab([0.4, 0, 0.2], [0.4, 1.8, 0.2], 0.35)),
        both(slab([4.9, 4, 0], [5.4, 4, 1.2], 0.7)),
    ],
}


@pytest.mark.parametrize(("layout", "first"), [(layout, number % 8) for number, layout in enumerate(LAYOUTS)])
def test_every_layout_is_read_and_between_them_every_orientation(layout, first):
    for turn in ORIENTATIONS[first::8]:
        frame = find_axes(0.01 * (np.concatenate(LAYOUTS[layout]) + np.array([40, -70, 9])) @ turn.T)
        assert axis_vector(frame.forward) == approx(turn @ -AFT)
        assert axis_vector(frame.up) == approx(turn @ UP)
        assert frame.centreline == approx(-0.7, abs=1e-3)


def test_a_model_saved_banking_and_turning_is_read():
    c, s = np.cos(0.2), np.sin(0.2)
    pose = np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]) @ np.array([[1, 0, 0], [0, c, -s], [0, s, c]])
    frame = find_axes(np.concatenate(LAYOUTS["conventional"]) @ pose.T)
    assert (frame.forward, frame.up) == ("-X", "+Z")


@settings(max_examples=12, deadline=None, derandomize=True)
@given(bank=st.floats(-15, 15), turn=st.floats(-20, 20), stretch=st.floats(0.6, 0.9))
def test_the_plane_of_symmetry_is_found_even_where_span_and_length_spread_alike(bank, turn, stretch):
    pose = Rotation.from_euler("xz", [bank, turn], degrees=True).as_matrix()
    triangles = np.concatenate(LAYOUTS["conventional"]) * [1, stretch, 1]
    frame = find_axes(triangles @ pose.T).squared()
    assert frame.rotation[1] == approx(pose @ RIGHT, abs=0.01)
    assert frame.centreline == approx(0, abs=0.03)


@pytest.mark.parametrize("count", [1, 2, 5, 30, 300])
@pytest.mark.parametrize("seed", range(3))
def test_shards_are_no_aircraft(count, seed):
    random = np.random.default_rng(seed)
    assert not find_axes(random.normal(size=(count, 1, 3)) + 0.5 * random.normal(size=(count, 3, 3))).is_aircraft


def test_a_lopsided_shape_whose_axes_are_stated_keeps_a_centreline_within_it():
    frame = find_axes(np.random.default_rng(1).normal(size=(30, 3, 3)) + np.array([50, 0, 0]), "-Z", "+Y")
    assert not frame.is_aircraft
    assert frame.centreline == approx(50, abs=1)


def test_an_aircraft_with_a_pod_on_one_wing_and_half_a_tailplane_is_one_and_is_not_posed():
    pod, half = 0.5 * BODY + 2 * RIGHT + AFT, slab([7, 0, 0], [7, -1.7, 0], 0.6)
    frame = find_axes(np.concatenate([BODY, WING, FIN, pod, half]))
    assert (frame.forward, frame.up, frame.is_aircraft, frame.pose) == ("-X", "+Z", True, None)


@pytest.mark.parametrize("shape", [np.zeros((0, 3, 3)), np.zeros((1, 3, 3)), WING, drum(np.zeros(3), UP, 1, 3)])
def test_what_is_no_aircraft_faces_minus_z(shape):
    frame = find_axes(shape)
    assert (frame.forward, frame.up, frame.is_aircraft) == ("-Z", "+Y", False)


@pytest.mark.parametrize(
    ("stated", "axes"),
    [(("z", None), ("+Z", "+Y")), ((None, "-y"), ("-Z", "-Y")), (("+X", "-z"), ("+X", "-Z"))],
)
def test_what_the_user_states_wins(stated, axes):
    frame = find_axes(world(np.concatenate(LAYOUTS["conventional"])), *stated)
    assert (frame.forward, frame.up) == axes


@pytest.mark.parametrize(("stated", "complaint"), [(("w", None), "'w', which is no axis"), (("z", "-Z"), "one line")])
def test_bad_axes_are_refused(stated, complaint):
    with pytest.raises(HingelineError, match=complaint):
        find_axes(WING, *stated)


@pytest.mark.parametrize("seed", range(4))
def test_a_model_saved_at_any_attitude_is_squared_up(seed):
    pose = Rotation.random(random_state=seed).as_matrix()
    triangles = np.concatenate(LAYOUTS["conventional"]) @ pose.T
    assert find_axes(triangles).squared().rotation @ pose == approx(np.eye(3), abs=0.11)


@pytest.mark.parametrize(("above", "below", "up"), [(0.75, 0.9, "+Y"), (0.9, 0.75, "+Y"), (0.0, 0.9, "-Y")])
def test_winglets_that_reach_nearly_as_far_each_way_leave_the_files_own_up(above, below, up):
    wing, winglet = slab([0, 0, 0], [2.5, 5, 0], 2.0), slab([3, 5, -below], [3, 5, above], 1.6)
    assert find_axes(world(both(np.concatenate([wing, winglet])))).up == up
