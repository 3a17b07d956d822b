import DracoPy
import numpy as np
import pytest
from pytest import approx

from hingeline import Rig
from hingeline.common.geometry import areas, bounding_box
from hingeline.gltf.build import PrimitiveData
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene, TriangleCorners
from hingeline.gltf.schema import DRACO, INSTANCING
from hingeline.gltf.write import to_glb
from tests.support.remeshing import remeshed
from tests.support.rigs import (
    AFT,
    AILERON,
    BODY,
    ELEVATOR,
    FIN,
    FLAP,
    PROPELLER,
    RIGHT,
    RUDDER,
    TAILPLANE,
    UP,
    WHEEL,
    WING,
    Model,
    both,
    part,
    slab,
    travel,
    world,
)

FOUR_BLADES = np.concatenate([PROPELLER, PROPELLER[..., [0, 2, 1]]])
SWEPT_FLAP = slab([3.2, 0.7, 0.0], [3.8, 2.9, 0.2], 0.4)


@pytest.mark.parametrize("placing", [np.eye(4), np.diag([-1.0, 1, 1, 1])], ids=["plain", "mirrored"])
@pytest.mark.parametrize(
    ("name", "shape", "inputs", "left", "right"),
    [
        ("Ailerons", AILERON, {"roll": 1}, -UP, UP),
        ("Elevons", AILERON, {"roll": 1}, -UP, UP),
        ("Stabilators", ELEVATOR, {"roll": 1}, -UP, UP),
        ("Rudders", RUDDER + 1.7 * RIGHT, {"yaw": 1}, RIGHT, RIGHT),
        ("Flaps", SWEPT_FLAP, {"flaps": 1}, -UP, -UP),
        ("Airbrakes", slab([5, 0.45, -0.2], [5, 0.45, 0.2], 0.6, 0.01), {"airbrake": 1}, -RIGHT, RIGHT),
    ],
)
def test_each_side_of_one_mesh_moves_its_own_way(placing, name, shape, inputs, left, right):
    model = Model(placing=placing)
    node = model.add(name, both(shape), at=(1.0, 0.3, 0.2))
    rig = model.rig()
    assert len(rig.parts) == 2
    for side, way in {"left": left, "right": right}.items():
        half = part(rig, f"{name}_{side}")
        moved = travel(rig, half.nodes[0], **inputs)
        assert (half.side, rig.file_nodes(half)) == (side, (node,))
        assert moved @ way > 0.75 * np.linalg.norm(moved) > 0.01


def test_a_swept_flap_gets_its_own_hinge():
    model = Model()
    model.add("Flaps", both(SWEPT_FLAP))
    hinge = part(model.rig(), "Flaps_right").hinge
    assert np.cross(hinge.axis, world([[3.2, 0.7, 0.0], [3.8, 2.9, 0.2]]) - hinge.point) == approx(0, abs=2e-3)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("Flaps", both(FLAP)),
        ("Elevator", both(ELEVATOR)),
        ("Rudder", RUDDER),
        ("Stabilator", slab([7.6, -1.7, 0], [7.6, 1.7, 0], 0.5)),
        ("Airbrake", both(slab([4, 0, 0.55], [4, 0.3, 0.4], 0.6, 0.01))),
        ("Wheels", both(WHEEL)),
    ],
)
def test_what_one_hinge_can_turn_stays_whole(name, shape):
    model = Model()
    node = model.add(name, shape)
    rig = model.rig()
    assert ([each.nodes for each in rig.parts], rig.split_from) == ([(node,)], {})


@pytest.mark.parametrize(
    ("name", "shapes", "sides"),
    [
        ("Rudders", [RUDDER, both(RUDDER + 1.7 * RIGHT)], "centre left right"),
        ("Propellers", [both(FOUR_BLADES + 2 * RIGHT), both(FOUR_BLADES + 4 * RIGHT)], "left left right right"),
        ("Wheels", [both(WHEEL), WHEEL - 2 * AFT - 1.1 * RIGHT], "centre left right"),
        ("Wheels", [both(WHEEL), both(WHEEL + 0.6 * AFT)], "left left right right"),
    ],
)
def test_one_mesh_may_hold_more_than_two(name, shapes, sides):
    model = Model()
    model.add(name, np.concatenate(shapes))
    assert sorted(each.side for each in model.rig().parts) == sides.split()


def test_a_v_tail_in_one_mesh_yaws():
    model = Model(BODY, WING, both(slab([7, 0, 0], [7, 1.3, 1], 0.6)))
    model.add("Elevators", both(slab([7.6, 0.13, 0.1], [7.6, 1.3, 1], 0.35)))
    rig = model.rig()
    assert [travel(rig, each.nodes[0], yaw=1)[1] > 0.01 for each in rig.parts] == [True, True]


def painted_ailerons(compressed):
    """Two materials, with texture coordinates that tell where each vertex is."""
    model = Model(BODY, WING, TAILPLANE, FIN)
    builder, shares = model.builder, []
    for colour, shape in {"Red": AILERON[:6], "Blue": AILERON[6:]}.items():
        points = world(both(shape)).reshape(-1, 3)
        shares.append(PrimitiveData(points, uv=points[:, [0, 2]], material=builder.material(colour)))
    mesh = builder.mesh(*shares)
    builder.node("Ailerons", mesh=mesh)
    for raw, share in zip(builder.json["meshes"][mesh]["primitives"], shares, strict=True) if compressed else ():
        faces = np.arange(len(share.positions)).reshape(-1, 3)
        data = DracoPy.encode(share.positions, faces, tex_coord=share.uv, quantization_bits=20)
        ids = {each["data"].shape[1]: each["unique_id"] for each in DracoPy.decode(data).attributes}
        attributes = {"POSITION": ids[3], "TEXCOORD_0": ids[2]}
        raw["extensions"] = {DRACO: {"bufferView": builder.add_view(data), "attributes": attributes}}
        for accessor in raw["attributes"].values():
            del builder.json["accessors"][accessor]["bufferView"]
    return model


@pytest.mark.parametrize("compressed", [False, True], ids=["plain", "draco"])
def test_the_written_model_keeps_its_triangles_materials_and_attributes(compressed):
    original = read_bytes(painted_ailerons(compressed).builder.glb(), "model.glb")
    before = to_glb(original)
    rig = Rig(original)
    written = read_bytes(to_glb(rig.document), "split.glb")
    scene = Scene(written)
    assert to_glb(original) == before
    assert scene.triangle_count == Scene(original).triangle_count
    for half in rig.parts:
        (node,) = half.nodes
        assert np.sign(scene.triangles(node)[..., 0]) == approx(-half.roll_sense)
        assert scene.materials(node).tolist() == [0] * 6 + [1] * 6
        for primitive in written.meshes[written.nodes[node].mesh].primitives:
            corners = TriangleCorners(written, primitive, "")
            assert corners.attribute("TEXCOORD_0", "VEC2") == approx(corners.positions([])[..., [0, 2]], abs=0.01)


def test_each_piece_of_a_morphed_mesh_keeps_its_morph_and_its_animation():
    model = Model()
    node, builder = model.add("Ailerons", both(AILERON)), model.builder
    (primitive,) = builder.json["meshes"][builder.json["nodes"][node]["mesh"]]["primitives"]
    primitive["targets"] = [{"POSITION": builder.add_accessor(np.tile(world(0.02 * UP), (72, 1)), "<f4")}]
    builder.json["nodes"][node]["weights"] = [1.0]
    keys = builder.add_accessor(np.array([0.0, 1.0]), "<f4")
    channel = {"sampler": 0, "target": {"node": node, "path": "weights"}}
    builder.json["animations"] = [{"samplers": [{"input": keys, "output": keys}], "channels": [channel]}]
    rig = model.rig()
    right = part(rig, "Ailerons_right").nodes[0]
    assert rig.scene.triangles(right) == approx(world(AILERON + 0.02 * UP), abs=1e-6)
    animated = [each.target.node for each in rig.document.gltf.animations[0].channels]
    assert sorted(animated) == sorted(each.nodes[0] for each in rig.parts[:2]) == sorted(rig.node_weights())


def instanced(model, name, shape, **attributes):
    node, builder = model.add(name, shape), model.builder
    stored = {key: builder.add_accessor(np.array(rows, float), "<f4") for key, rows in attributes.items()}
    builder.json["nodes"][node]["extensions"] = {INSTANCING: {"attributes": stored}}
    return node


@pytest.mark.parametrize(
    ("shape", "attributes"),
    [
        (AILERON, {"TRANSLATION": [[0, 0, 0], [-7.8, 0, 0]]}),
        (AILERON, {"SCALE": [[1, 1, 1], [-1, 1, 1]]}),
        (both(AILERON), {"SCALE": [[-1, 1, 1]]}),
    ],
    ids=["moved", "mirrored", "both in one"],
)
def test_instanced_ailerons_move_opposite_ways(shape, attributes):
    model = Model()
    node = instanced(model, "Ailerons", shape, **attributes)
    rig = model.rig()
    assert [rig.file_nodes(each) for each in rig.parts] == [(node,)] * 2
    assert travel(rig, part(rig, "Ailerons_right").nodes[0], roll=1)[2] > 0.05
    assert travel(rig, part(rig, "Ailerons_left").nodes[0], roll=1)[2] < -0.05
    written = Scene(read_bytes(to_glb(rig.document), "split.glb"))
    assert written.triangle_count == model.rig(names=False).scene.triangle_count


def test_instanced_propellers_each_turn_on_their_own_shaft():
    model = Model()
    instanced(model, "Propellers", FOUR_BLADES, TRANSLATION=[[-2, 0, 1], [2, 0, 1]])
    assert sorted(each.hinge.point[0] for each in model.rig().parts) == approx([-2, 2], abs=1e-3)


@pytest.mark.parametrize("placing", [np.eye(4), np.diag([-1.0, 1, 1, 1])], ids=["plain", "mirrored"])
def test_a_box_from_tip_to_tip_is_parted_at_the_centreline(placing):
    model, shape = Model(placing=placing), slab([3.2, -4.8, 0], [3.2, 4.8, 0], 0.35)
    node = model.add("Elevons", shape)
    rig, whole = model.rig(), model.rig(names=False).scene.triangles(node)
    halves = [rig.part_triangles(part(rig, f"Elevons_{side}")) for side in ("left", "right")]
    assert [bounding_box(half)[:, 0].tolist() for half in halves] == [
        approx([-4.8, 0], abs=1e-5),
        approx([0, 4.8], abs=1e-5),
    ]
    assert areas(np.concatenate(halves)).sum() == approx(areas(shape).sum(), rel=1e-5)
    assert np.linalg.det(np.concatenate(halves)).sum() == approx(np.linalg.det(whole).sum(), rel=1e-4)  # the winding


def test_a_one_piece_stabilator_is_parted_only_if_the_overrides_name_a_half(tmp_path):
    model = Model()
    model.add("Stabilator", remeshed(slab([7.6, -1.7, 0], [7.6, 1.7, 0], 0.5), np.random.default_rng(0)))
    (tmp_path / "own.toml").write_text('[[parts]]\nname = "Stabilator_left"', encoding="utf-8")
    assert [each.side for each in model.rig().parts] == ["centre"]
    assert {each.side for each in model.rig(overrides=tmp_path / "own.toml").parts} == {"left", "right"}
