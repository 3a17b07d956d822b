"""However a file stores its wing, the cut is the same, and the file that is written is valid."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hingeline.common.geometry import transformed
from hingeline.gltf.build import VERTICES, Builder
from hingeline.gltf.schema import INSTANCING
from hingeline.gltf.transforms import compose
from hingeline.rig.export import rigged_glb
from tests.support.cuts import (
    MIRROR,
    PLANK,
    area,
    attributes,
    cut,
    described,
    drawn,
    model_of,
    painted,
    share_seen_inside,
    shell,
    uv_at,
    with_twin,
)
from tests.support.exports import assert_same_rig, opened, validator_errors
from tests.support.layouts import control

HALF, WING = shell(PLANK), with_twin(shell(PLANK))
CONTROLS = described(control("flap", 0.1, 0.5), control("aileron", 0.5, 0.9), control("spoiler", 0.2, 0.4, 0.15))
POSE = compose([1, 2, 3], Rotation.from_rotvec([0.3, -0.8, 0.5]).as_quat(), [2, 2, 2])


def mirrored(builder):
    mesh = builder.mesh(painted(HALF))
    builder.node(mesh=mesh)
    builder.node(mesh=mesh, scale=MIRROR)


def scattered(builder):
    uneven = POSE @ np.diag([1, 3, 0.5, 1])
    local = transformed(WING, np.linalg.inv(uneven))
    builder.node(mesh=builder.mesh(painted(local[0::3]), painted(local[1::3])), matrix=uneven)
    builder.node(mesh=builder.mesh(painted(WING[2::3])))


def instanced(builder):
    node = builder.node(mesh=builder.mesh(painted(HALF)))
    places = {"TRANSLATION": builder.add_accessor([[0, 0, 0], [0, -4, 0]])}
    builder.json["nodes"][node]["extensions"] = {INSTANCING: {"attributes": places}}
    builder.json["extensionsUsed"] = [INSTANCING]


def skinned(builder):
    root = builder.node("root", matrix=POSE)
    bone = builder.node("bone", parent=root, translation=[0, 1, 0])
    on_right = np.repeat(WING[..., 1].sum(axis=1) > 0, 3)
    joints, weights = np.outer(on_right, [1, 0, 0, 0]), np.tile([1.0, 0, 0, 0], (len(on_right), 1))
    bound = [POSE, POSE @ compose([0, 1, 0], [0, 0, 0, 1], [1, 1, 1])]
    skin = builder.skin([root, bone], np.linalg.inv(bound))
    builder.node(mesh=builder.mesh(painted(WING, joints=joints, weights=weights)), skin=skin)


def morphed(builder):
    mesh = builder.mesh(painted(WING * [1, 1, 0.5]))
    target = {"POSITION": builder.add_accessor((WING * [0, 0, 1]).reshape(-1, 3), target=VERTICES)}
    builder.json["meshes"][mesh]["primitives"][0]["targets"] = [target]
    builder.json["meshes"][mesh]["weights"] = [0.5]
    builder.node(mesh=mesh)


def decorated(builder):
    points = WING.reshape(-1, 3)
    mesh = builder.mesh(painted(WING, colours=points * [1, 0, 0]))
    more = {
        "TANGENT": np.tile([1.0, 0, 0, -1], (len(points), 1)),
        "TEXCOORD_1": 2 * uv_at(points),
        "_HEAT": points[:, 1],
    }
    stored = builder.json["meshes"][mesh]["primitives"][0]["attributes"]
    stored |= {key: builder.add_accessor(values, target=VERTICES) for key, values in more.items()}
    builder.node(mesh=mesh)


_WAYS = [mirrored, scattered, instanced, skinned, morphed, decorated]


def stored(way):
    builder = Builder()
    way(builder)
    return cut(builder, CONTROLS)


@pytest.mark.parametrize("way", _WAYS)
def test_the_cut_is_the_same_however_the_wing_is_stored(way):
    rig, plain = stored(way), cut(model_of(WING), CONTROLS)
    assert area(drawn(rig, linings=False)) == pytest.approx(area(WING), rel=1e-5)
    for part, expected in zip(rig.parts, plain.parts, strict=True):
        assert area(rig.part_triangles(part)) == pytest.approx(area(plain.part_triangles(expected)), rel=1e-4)
        assert part.hinge.axis == pytest.approx(expected.hinge.axis, abs=1e-5)
    assert share_seen_inside(rig, "max") == 0.0


def test_the_written_files_are_valid_and_read_back_with_the_same_parts(tmp_path):
    files = [tmp_path / f"{way.__name__}.glb" for way in _WAYS]
    for way, file in zip(_WAYS, files, strict=True):
        rig = stored(way)
        file.write_bytes(rigged_glb(rig, clips=True)[0])
        copy = opened(file.read_bytes())
        assert_same_rig(rig, copy)
        assert area(copy.airframe_triangles()) == pytest.approx(area(WING), rel=1e-5)
    assert not any(validator_errors(*files))


def test_every_attribute_is_carried_across_the_cut():
    rig = stored(decorated)
    for each in attributes(rig):
        points = each["POSITION"]
        assert each["COLOR_0"] == pytest.approx(points * [1, 0, 0], abs=1e-6)
        assert each["TEXCOORD_1"] == pytest.approx(2 * uv_at(points), abs=1e-6)
        assert each["_HEAT"] == pytest.approx(points[..., 1:2], abs=1e-6)
        assert (each["TANGENT"] == [1, 0, 0, -1]).all()
    for each in attributes(rig, linings=True):  # the red rises along the chord, so a lining's is of the skin near it
        assert each["COLOR_0"][..., 0] == pytest.approx(each["POSITION"][..., 0], abs=0.25)
        assert (each["TANGENT"][..., :3] * each["NORMAL"]).sum(axis=2) == pytest.approx(0, abs=1e-6)
