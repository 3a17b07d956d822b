"""Controls cut out of plain wings: where they lie, which way they move, and that nothing is lost or left open."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from hingeline.aircraft.aircraft import assemble
from hingeline.common.geometry import rotate_points
from hingeline.loading.cutting import with_cut_controls
from hingeline.rig.table import mixing_table
from tests.support.cuts import (
    AXES,
    PLANK,
    area,
    attributes,
    cut,
    described,
    drawn,
    first_hits,
    model_of,
    part_named,
    share_seen_inside,
    shell,
    uv_at,
    with_twin,
)
from tests.support.exports import opened
from tests.support.layouts import control

_KINDS = ("aileron", "flap", "elevon", "le_flap", "spoiler", "drag_rudder", "stabilator")


@st.composite
def wings(draw, kinds=_KINDS):
    """Swept, tapered and with dihedral, and kinked a little in both."""
    between = draw(st.randoms(use_true_random=True)).uniform
    reach, taper, sweep, rise = between(2, 6), between(0.35, 1), between(-0.4, 0.8), between(-0.15, 0.6)
    kink = between(0.3, 0.7)
    middle = (kink * reach * sweep + between(-0.04, 0.04), kink * reach, kink * reach * rise + between(-0.02, 0.02))
    sections = [(0, 0, 0, 1.0), (*middle, 1 + kink * (taper - 1)), (reach * sweep, reach, reach * rise, taper)]
    kind = draw(st.sampled_from(kinds))
    outer = between(0.6, 0.95) if draw(st.booleans()) else 1.0
    share = 1.0 if kind == "stabilator" else between(0.15, 0.35)
    return sections, described(control(kind, between(0.1, 0.45), outer, share), sections=sections)


def plank(*controls):
    return cut(model_of(with_twin(shell(PLANK))), described(*controls))


def travel(rig, name):
    """How far the middle of a part moves for a small rise of its value."""
    part = part_named(rig, name)
    middle = rig.part_triangles(part).reshape(-1, 3).mean(axis=0)
    return rotate_points(middle, np.array(part.hinge.point), np.array(part.hinge.axis), 0.01) - middle


@settings(max_examples=14, deadline=None, derandomize=True)
@given(wings())
def test_at_rest_the_skin_keeps_its_area_and_its_texture(wing):
    sections, description = wing
    triangles = with_twin(shell(sections))
    rig = cut(model_of(triangles), description)
    assert {part.side for part in rig.parts} == {"left", "right"}
    assert area(drawn(rig, linings=False)) == pytest.approx(area(triangles), rel=1e-5)
    for each in attributes(rig):
        assert each["TEXCOORD_0"] == pytest.approx(uv_at(each["POSITION"]), abs=1e-5)
        sides = each["POSITION"][:, 1:] - each["POSITION"][:, :1]
        assert (np.einsum("nx,ncx->nc", np.cross(sides[:, 0], sides[:, 1]), each["NORMAL"]) > -1e-7).all()


@settings(max_examples=14, deadline=None, derandomize=True)
@given(wings())
def test_a_closed_wing_shows_no_inside_at_full_deflection(wing):
    sections, description = wing
    rig = cut(model_of(with_twin(shell(sections))), description)
    assert share_seen_inside(rig, "min") == share_seen_inside(rig, "max") == 0.0


@settings(max_examples=10, deadline=None, derandomize=True)
@given(wings(("aileron", "flap", "le_flap")))
def test_the_hinge_lies_within_the_skin_and_no_slot_opens_along_it(wing):
    sections, description = wing
    whole = with_twin(shell(sections))
    rig = cut(model_of(whole), description)
    part = rig.parts[-1]
    point, axis = np.array(part.hinge.point), np.array(part.hinge.axis)
    length = np.ptp(rig.part_triangles(part) @ axis)
    random = np.random.default_rng(2)
    on_hinge, up = point + np.outer(random.uniform(-0.35, 0.35, 200) * length, axis), np.tile([0, 0, 1.0], (200, 1))
    enters, leaves = first_hits(whole, on_hinge, up)
    assert (enters < 0).all()
    assert (leaves > 0).all()
    beside = on_hinge + np.outer(random.uniform(-0.02, 0.02, 200), [1, 0, 0])
    for limit in ("min", "max"):
        assert np.isfinite(first_hits(drawn(rig, limit), beside, up + random.normal(0, 0.2, (200, 3)))[0]).all()


def test_a_control_is_cut_exactly_on_its_hinge_and_its_ends():
    sections = [(0, 0, 0, 2.0), (1, 4, 0, 1.0)]
    rig = cut(model_of(with_twin(shell(sections))), described(control("aileron", 0.5, 0.75, 0.3), sections=sections))
    part = part_named(rig, "aileron_right")
    corners = np.unique(rig.part_triangles(part).reshape(-1, 3).round(5), axis=0)
    assert (corners[:, 1].min(), corners[:, 1].max()) == (2.0, 3.0)
    hinge_aft = 1.4 + 0.075 * corners[:, 1]
    assert (corners[:, 0] - hinge_aft).min() == pytest.approx(0, abs=1e-4)
    assert part.hinge.point == pytest.approx((1.4 + 0.075 * 2.5, 2.5, 0), abs=1e-3)
    assert part.hinge.axis == pytest.approx(np.array([0.075, 1, 0]) / np.hypot(0.075, 1), abs=1e-3)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    ("kind", "ending", "rises"),
    [
        *((kind, "", False) for kind in ("aileron", "elevator", "elevon", "ruddervator", "canard", "flap", "le_flap")),
        *((kind, "", True) for kind in ("spoiler", "airbrake", "drag_rudder")),
        ("drag_rudder", "_lower", False),
    ],
)
def test_a_rising_value_moves_each_kind_its_usual_way(kind, ending, rises, side):
    assert (travel(plank(control(kind, 0.4, 0.8)), f"{kind}_{side}{ending}")[2] > 0) == rises


@pytest.mark.parametrize("lean", [-0.4, 0.0, 0.4])
def test_both_rudders_of_twin_fins_swing_right(lean):
    sections = [(0, 2, 0, 1.0), (0.5, 2 + lean, 1.5, 0.7)]
    fins = described(control("rudder", 0.1, 1, 0.35), sections=sections, role="fin")
    rig = cut(model_of(with_twin(shell(sections, upright=True))), fins)
    assert travel(rig, "rudder_left")[1] > 0
    assert travel(rig, "rudder_right")[1] > 0


def test_an_all_moving_surface_pivots_at_its_quarter_chord():
    rig = plank(control("canard", 0.25, 1, 1.0))
    part = part_named(rig, "canard_right")
    points = rig.part_triangles(part).reshape(-1, 3)
    assert part.hinge.point[0] == pytest.approx(0.25)
    assert np.ptp(points, axis=0) == pytest.approx([1, 3, 0.12], abs=1e-6)


def test_a_spoiler_lifts_only_the_upper_skin_and_leaves_a_floor():
    rig = plank(control("spoiler", 0.4, 0.6, 0.15))
    plate = rig.part_triangles(part_named(rig, "spoiler_right"))
    assert plate[..., 2].min() > 0.02
    floor, _ = first_hits(drawn(rig, "max"), np.array([[plate[..., 0].max() - 0.01, 2, 0]]), np.array([[0, 0, -1.0]]))
    assert -0.04 < floor[0] < -0.01


def test_the_parts_mix_as_those_that_move_no_mesh_do():
    description = described(control("flap", 0.1, 0.5), replace(control("aileron", 0.5, 0.9), limits_deg=(-20, 12)))
    rig = cut(model_of(with_twin(shell(PLANK))), description)
    with_mesh, without = assemble(description, rig.parts).parts, assemble(description).parts
    assert all(part.nodes for part in with_mesh)
    assert [part.name for part in with_mesh] == [part.name for part in without]
    assert (mixing_table(with_mesh) == mixing_table(without)).all()


def test_no_wall_is_left_standing_between_two_controls():
    rig = plank(control("flap", 0.1, 0.5), control("aileron", 0.5, 0.9))
    assert share_seen_inside(rig, "min") == share_seen_inside(rig, "max") == 0.0
    front, back = first_hits(drawn(rig, "max"), np.array([[0.95, 2, 0.001]]), np.array([[0, 1.0, 0]]))
    assert min(abs(front[0]), abs(back[0])) > 1


def test_a_saw_toothed_edge_is_cut_along_its_longest_straight_stretch():
    sections = [(0, 0, 0, 3.0), (1.05, 1.5, 0, 0.8), (2.8, 4, 0, 0.8)]
    rig = cut(model_of(with_twin(shell(sections))), described(control("elevon", 0, 1), sections=sections))
    points = rig.part_triangles(part_named(rig, "elevon_right")).reshape(-1, 3)
    assert points[:, 1].min() == pytest.approx(1.5, abs=0.01)
    assert (points[:, 0] - 0.7 * points[:, 1]).min() == pytest.approx(0.6, abs=0.01)


def test_with_nothing_to_cut_the_rig_itself_comes_back():
    rig = opened(model_of(with_twin(shell(PLANK))).glb(), **AXES)
    assert with_cut_controls(rig, described(replace(control("flap"), parts=("Flap",))), np.eye(4)) is rig
    assert not rig.document.warnings


def test_a_control_with_no_mesh_is_left_out_with_a_warning():
    rig = cut(model_of(shell(PLANK)), described(control("aileron", 0.5, 0.9)))
    assert [part.name for part in rig.parts] == ["aileron_right"]
    assert "no mesh to cut for aileron_left" in rig.document.warnings[-1]
