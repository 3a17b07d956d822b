import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from hingeline.common.errors import HingelineError
from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import compose, decompose
from tests.support.gltf_files import (
    QUARTER_TURN_Z,
    TETRAHEDRON,
    TRIANGLE,
    add_instances,
    add_sparse,
    load,
    one_mesh,
    primitive_of,
    scene_of,
    signed_volume,
)

shifts = st.tuples(*[st.floats(-3, 3)] * 3)
turns = shifts.map(lambda vector: Rotation.from_rotvec(vector).as_quat())
scales = st.tuples(*[st.sampled_from([-2.0, -0.5, 1.0, 3.0])] * 3)


@given(shifts, turns, scales)
def test_transforms_agree_with_scipy_and_come_apart_again(shift, turn, scale):
    matrix = compose(shift, turn, scale)
    assert_allclose(matrix[:3, :3], Rotation.from_quat(turn).as_matrix() * scale, atol=1e-12)
    assert_allclose(compose(*decompose(matrix)), matrix, atol=1e-12)


def test_a_flattened_matrix_comes_apart():
    matrix = compose((1, 2, 3), QUARTER_TURN_Z, (2, 0, 1))
    assert_allclose(compose(*decompose(matrix)), matrix, atol=1e-12)


@given(shifts, turns, scales, scales)
def test_faces_point_outward_under_any_mirrors(shift, turn, outer, inner):
    model = Builder()
    parent = model.node(matrix=compose(shift, turn, outer))
    child = model.node(parent=parent, mesh=model.mesh(PrimitiveData(*TETRAHEDRON)), rotation=turn, scale=inner)
    assert signed_volume(scene_of(model).triangles(child)) == pytest.approx(abs(np.prod([outer, inner])) / 6)


def test_children_follow_parents():
    model = Builder()
    parent = model.node(translation=(10, 0, 0), rotation=QUARTER_TURN_Z)
    child = model.node(parent=parent, mesh=model.mesh(PrimitiveData(TRIANGLE)), translation=(1, 0, 0), scale=(2, 2, 2))
    scene = scene_of(model)
    assert_allclose(scene.triangles(child), [[[10, 1, 0], [10, 3, 0], [8, 1, 0]]], atol=1e-12)
    assert_allclose(scene.bounds, [[8, 1, 0], [10, 3, 0]], atol=1e-12)
    assert (scene.parent, scene.subtree(parent)) == ({parent: None, child: parent}, [parent, child])


def test_singular_transforms_load():
    assert_allclose(scene_of(one_mesh(scale=(0, 1, 1), rotation=(0, 0, 0, 0))).bounds, [[0, 0, 0], [0, 1, 0]])


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_keep_their_winding(mode, order):
    model = one_mesh([[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]], order)
    primitive_of(model)["mode"] = mode
    assert_allclose(np.linalg.det(scene_of(model).triangles(0)), [1, 1])


def test_lines_have_no_triangles():
    model = one_mesh()
    primitive_of(model)["mode"] = 3
    scene = scene_of(model)
    assert (scene.triangle_count, scene.bounds.tolist()) == (0, [[0, 0, 0]] * 2)


@pytest.mark.parametrize(("normalized", "expected"), [(True, [-1, 1, 0]), (False, [-32768, 32767, 0])])
def test_interleaved_quantized_positions(normalized, expected):
    model = one_mesh()
    view = model.add_view(np.tile(np.array([9, 9, -32768, 32767, 0, 9], "<i2"), 3).tobytes())
    model.json["bufferViews"][view]["byteStride"] = 12
    model.json["accessors"][0] |= {"bufferView": view, "byteOffset": 4, "componentType": 5122, "normalized": normalized}
    assert_allclose(scene_of(model).triangles(0), [[expected] * 3])


def test_sparse_values_replace_data_or_zeros():
    model = one_mesh()
    add_sparse(model, 0, [2], [[0, 0, 7]])
    assert_allclose(scene_of(model).triangles(0), [[[0, 0, 0], [1, 0, 0], [0, 0, 7]]])
    del model.json["accessors"][0]["bufferView"]
    assert_allclose(scene_of(model).triangles(0), [[[0, 0, 0], [0, 0, 0], [0, 0, 7]]])


def test_a_nodes_morph_weights_overrule_its_meshs():
    model = one_mesh()
    primitive_of(model)["targets"] = [{"POSITION": model.add_accessor([[0, 0, 4]] * 3)}]
    model.json["meshes"][0]["weights"] = [0.5]
    other = model.node(mesh=0)
    model.json["nodes"][other]["weights"] = [0.25]
    scene = scene_of(model)
    assert_allclose([scene.triangles(node)[0, :, 2] for node in (0, other)], [[2] * 3, [1] * 3])


def test_instances_are_placed_inside_their_node():
    model = one_mesh(*TETRAHEDRON, scale=(2, 2, 2))
    add_instances(model, 0, TRANSLATION=[[0, 0, 0], [-5, 0, 0]], SCALE=[[1, 1, 1], [-1, 1, 1]])
    scene = scene_of(model)
    assert_allclose(scene.bounds, [[-12, 0, 0], [2, 2, 2]])
    assert signed_volume(scene.triangles(0)) == pytest.approx(2 * 8 / 6)


def test_joints_place_a_skinned_mesh_and_carry_their_triangles():
    model = Builder()
    body, bone = model.node(), model.node(translation=(1, 0, 8))
    weights = [[1, 0, 0, 0]] * 3 + [[0.5, 1.5, 0, 0]] * 3  # the second triangle is a quarter body, three quarters bone
    mesh = model.mesh(
        PrimitiveData([TRIANGLE] * 2, joints=[[0, 1, 0, 0]] * 6, weights=weights, material=model.material())
    )
    skin = model.skin([body, bone], [np.eye(4), compose((-1, 0, 0), (0, 0, 0, 1), (1, 1, 1))])
    skinned = model.node(mesh=mesh, skin=skin, translation=(100, 0, 0))
    scene = scene_of(model)
    assert_allclose(scene.triangles(skinned), [TRIANGLE, np.add(TRIANGLE, (0, 0, 6))])
    assert_allclose(scene.carried_triangles()[bone], scene.triangles(skinned)[1:])
    assert scene.joints(skinned).tolist() == [body, bone]
    assert {node: len(triangles) for node, triangles in scene.carried_triangles().items()} == {body: 1, bone: 1}
    assert scene.materials(skinned).tolist() == [0, 0]


def test_each_triangle_knows_its_material():
    model = Builder()
    glass = model.material("glass", alpha=0.25)
    model.node(
        mesh=model.mesh(
            PrimitiveData(TRIANGLE), PrimitiveData(*TETRAHEDRON, material=glass), PrimitiveData(TRIANGLE, None, 9)
        )
    )
    scene = scene_of(model)
    assert scene.materials(0).tolist() == [-1, glass, glass, glass, glass, -1]
    material = scene.document.materials[glass]
    assert (material.name, material.alpha_mode, material.alpha) == ("glass", "BLEND", 0.25)


def test_the_default_scene_is_the_one_read():
    model = one_mesh()
    other = model.add("nodes", {"mesh": 0})
    model.json["scene"] = model.add("scenes", {"nodes": [other]})
    assert scene_of(model).nodes == [other]
    del model.json["scenes"], model.json["scene"]
    assert scene_of(model).nodes == [0, other]


@pytest.mark.parametrize(("last", "indices"), [([0, 0, 0], [0, 1, 2, 0, 1, 9]), ([1e35, 0, 0], [0, 1, 2, 0, 1, 3])])
def test_impossible_triangles_are_left_out_with_a_warning(last, indices):
    scene = scene_of(one_mesh([*TRIANGLE, last], indices))
    assert_allclose(scene.triangles(0), [TRIANGLE])
    assert "left out" in scene.document.warnings[0]


@pytest.mark.parametrize(
    ("vertices", "copies", "what"), [(10**11, 1, "triangles"), (3, 10**11, "instances"), (30_000, 10**5, "triangles")]
)
def test_too_much_is_refused_before_memory_is_taken(vertices, copies, what):
    model = one_mesh()
    add_instances(model, 0, TRANSLATION=[[0, 0, 0]])
    for accessor, count in zip(model.json["accessors"], (vertices, copies), strict=True):
        accessor |= {"count": count, "bufferView": None}
    tracemalloc.start()
    try:
        with pytest.raises(HingelineError, match=f"{what}; the limit is"):
            Scene(load(model))
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()
