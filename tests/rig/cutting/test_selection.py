"""What goes with a cut control, and what stays."""

import numpy as np
import pytest

from hingeline.gltf.build import Builder
from tests.support.cuts import (
    PLANK,
    area,
    attributes,
    cut,
    described,
    drawn,
    first_hits,
    model_of,
    painted,
    part_named,
    share_seen_inside,
    shell,
    with_twin,
)
from tests.support.layouts import control

WING = with_twin(shell(PLANK))
AILERON = described(control("aileron", 0.5, 0.9))


def rod(aft, right, low, high, chord=0.06):
    return shell([(aft, right, low, chord), (aft, right, high, chord)], upright=True)


def sheet(aft, right, up):
    (front, back), (inner, outer) = aft, right
    corners = np.array([(front, inner, up), (back, inner, up), (back, outer, up), (front, outer, up)], float)
    return corners[[[0, 1, 2], [0, 2, 3]]]


def moved(*meshes, description=AILERON, name="aileron_right"):
    rig = cut(model_of(np.concatenate(meshes)), description)
    return rig.part_triangles(part_named(rig, name))


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(WING + np.array([0.1, 0, 0.7]), id="the other wing of a biplane"),
        pytest.param(rod(0.8, 2.8, 0, 1), id="a strut"),
        pytest.param(rod(0.85, 3, -1, 1, chord=0.01), id="a wire"),
        pytest.param(rod(0.3, 2.8, -0.5, 0, chord=0.65), id="a pylon"),
    ],
)
def test_what_only_passes_by_stays(other):
    assert area(moved(WING, other)) == pytest.approx(area(moved(WING)))


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(sheet((0.8, 0.9), (2.5, 2.8), 0.022), id="a decal"),
        pytest.param(rod(0.8, 2.8, -0.15, 0), id="a horn"),
    ],
)
def test_what_lies_on_it_goes_along(other):
    assert area(moved(WING, other)) == pytest.approx(area(moved(WING)) + area(other))


def test_a_flap_starts_outside_the_fuselage():
    body = shell([(-3, -0.5, 0, 8.0), (-3, 0.5, 0, 8.0)])
    flap = moved(WING, body, description=described(control("flap", 0, 0.6)), name="flap_right")
    assert 0.5 <= flap[..., 1].min() < 0.65
    assert np.abs(flap[..., 2]).max() < 0.03


def test_a_rudder_stops_below_a_t_tail():
    fin, tailplane = [(0, 0, 0, 1.0), (0, 0, 1.5, 1.0)], [(0.1, -1.5, 1.45, 0.9), (0.1, 1.5, 1.45, 0.9)]
    description = described(control("rudder", 0, 1, 0.35), sections=fin, role="fin", mirrored=False)
    rudder = moved(shell(fin, upright=True), shell(tailplane), description=description, name="rudder")
    assert 1.3 < rudder[..., 2].max() < 1.41
    assert np.abs(rudder[..., 1]).max() < 0.04


def test_the_hole_under_a_welded_pylon_is_closed():
    aft, right = np.array([0.6, 0.8, 0.9, 1.0]), np.array([0, 2.7, 2.8, 4])
    cells = [sheet(aft[i : i + 2], right[j : j + 2], 0) for i in range(3) for j in range(3)]
    under = np.concatenate(cells)[:, ::-1]
    under[..., 2] = 0.1 * (under[..., 0] - 1)
    foot = under[8:10]
    rim, end = np.array([foot[0, 2], foot[0, 1], foot[0, 0], foot[1, 0]]), np.array([0.85, 2.75, -0.8])
    pylon = np.array([(rim[n], rim[n - 1], end) for n in range(4)])
    wing = shell(PLANK)
    is_replaced = (wing[..., 0].min(axis=1) >= 0.6) & (wing[..., 2].max(axis=1) <= 0)
    mesh = np.concatenate([wing[~is_replaced], under[:8], under[10:], pylon])
    rig = cut(model_of(mesh), AILERON)
    assert rig.part_triangles(rig.parts[0])[..., 2].min() > -0.03
    assert share_seen_inside(rig, "min", 3000) == share_seen_inside(rig, "max", 3000) == 0.0


def test_the_models_own_parts_are_not_cut():
    builder, tab = model_of(WING), sheet((0.9, 1.0), (2.5, 3), 0.012)
    builder.node("Tab", mesh=builder.mesh(painted(tab)), extras={"ctrl_type": "rotation"})
    rig = cut(builder, AILERON)
    assert [part.name for part in rig.parts] == ["Tab", "aileron_left", "aileron_right"]
    assert rig.part_triangles(rig.parts[0]) == pytest.approx(tab)


def test_a_surface_that_is_modelled_apart_moves_whole_and_its_neighbour_gives_way():
    builder = Builder()
    paint = painted(sheet((0.7, 1.0), (1.6, 3.2), 0.031), material=builder.material("red"))
    builder.node(mesh=builder.mesh(painted(WING), paint))
    rig = cut(builder, described(control("flap", 0.1, 0.5), control("aileron", 0.5, 0.9)))
    for side in ("left", "right"):
        flap, aileron = (
            np.abs(rig.part_triangles(part_named(rig, f"{k}_{side}"))[..., 1]) for k in ("flap", "aileron")
        )
        assert (flap.max(), aileron.min()) == pytest.approx((1.6, 1.6), abs=1e-3)


def test_a_single_sheet_gets_no_lining_and_faces_as_it_did():
    rig = cut(model_of(sheet((0, 1), (-4, 4), 0)), AILERON)
    assert len(rig.parts) == 2
    assert not list(attributes(rig, linings=True))
    front, back = first_hits(drawn(rig, "max"), np.array([[0.85, 3, 0]]), np.array([[0, 0, -1.0]]))
    assert front[0] < 0.1
    assert back[0] == np.inf


@pytest.mark.parametrize("skin_alpha", [1.0, 0.9])
def test_linings_are_made_of_the_skin_and_not_of_a_clear_decal(skin_alpha):
    builder = Builder()
    skin, clear = builder.material("skin", alpha=skin_alpha), builder.material("decal", alpha=0.1)
    decals = [painted(sheet((0.6, 0.9), (2.5, 2.8), 0.04), material=clear)] * (skin_alpha == 1)
    builder.node(mesh=builder.mesh(painted(WING, material=skin), *decals))
    document = cut(builder, AILERON).document
    linings = [mesh for mesh in document.meshes if mesh.name.endswith("_lining")]
    assert {primitive.material for mesh in linings for primitive in mesh.primitives} == {skin}
