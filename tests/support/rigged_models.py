"""Models that are hard to put pivots into, or to bake."""

import numpy as np
from scipy.spatial.transform import Rotation

from hingeline.gltf.build import PrimitiveData
from hingeline.gltf.clips import Channel
from hingeline.gltf.transforms import compose
from tests.support.rigs import (
    AFT,
    AILERON,
    ELEVATOR,
    FLAP,
    RIGHT,
    RUDDER,
    SPOILER,
    UP,
    WHEEL,
    Model,
    both,
    complete,
    drum,
    mirror,
    quaternion,
    slab,
    world,
)

LEG = slab([2.85, 1.1, -0.05], [2.85, 1.1, -0.7], 0.1)


def placed(model, name, triangles, parent_world, parent, **node):
    """A mesh that lies where it was drawn, whatever its parent's transform."""
    undone = np.linalg.inv(parent_world)
    mesh = model.builder.mesh(PrimitiveData(world(triangles) @ undone[:3, :3].T + undone[:3, 3]))
    return model.builder.node(name, parent=parent, mesh=mesh, **node)


def below_scaled_parents(scale=(-2.0, 0.5, 3.0), turn=(0.3, -0.8, 0.5)):
    model = Model()
    rotation = Rotation.from_rotvec(turn).as_quat()
    outer = model.builder.node("Outer", parent=model.root, translation=(1, 2, 3), rotation=rotation, scale=scale)
    inner = model.builder.node("Inner", parent=outer, rotation=rotation)
    matrix = compose((1, 2, 3), rotation, scale) @ compose((0, 0, 0), rotation, (1, 1, 1))
    placed(model, "Aileron_R", AILERON, matrix, inner)
    placed(model, "Rudder", RUDDER, matrix, inner)
    placed(model, "Airbrake_R", slab([2.5, 1.5, -0.1], [2.5, 2.5, -0.1], 0.01, 0.2), matrix, inner)
    placed(model, "CTRL_Flap_R", FLAP, matrix, inner, extras={"ctrl_type": "rotation", "axis": "Z", "paint": "red"})
    return model


def of_several_parents():
    model = Model()
    model.add("Flap_R", FLAP)
    model.add("Flap_R_paint", FLAP * [1, 0.99, 1])
    group = model.builder.node("Group", parent=model.root, scale=(2, 2, 2))
    placed(model, "Flap_R_skin", FLAP * [1, 0.98, 1], np.diag([2.0, 2, 2, 1]), group)
    return model


def nested():
    model = Model()
    model.add("Spoiler_R", SPOILER, parent=model.add("Flap_R", FLAP))
    return model


def with_bones():
    model = Model()
    spine = model.add("Spine")
    origins = [(3.2, 3.0, 0.0), (3.2, -3.0, 0.0)]
    bones = [model.add(f"Aileron_{side}", parent=spine, at=at) for side, at in zip("RL", origins, strict=True)]
    binds = [np.eye(4), *(compose(-world(at), (0, 0, 0, 1), (1, 1, 1)) for at in origins)]
    joints = np.repeat([[1, 0, 0, 0], [2, 0, 0, 0]], 3 * len(AILERON), axis=0)
    triangles = world(np.concatenate([AILERON, mirror(AILERON)]))
    mesh = model.builder.mesh(PrimitiveData(triangles, joints=joints, weights=joints > 0))
    model.builder.node("Skin", mesh=mesh, skin=model.builder.skin([spine, *bones], binds))
    return model


def saved_deflected():
    model = Model()
    model.add("Elevator_L", mirror(ELEVATOR))
    node = model.add("Elevator_R", ELEVATOR, at=(7.6, 0.15, 0.0), rotation=quaternion(RIGHT, 18))
    model.clip("pitch", {node: (RIGHT, [18, 0, -28])})
    return model


def with_gear_clip(interpolation="LINEAR", name="Gear_Retract"):
    model = Model()
    leg = model.add("Leg_R", LEG, at=(2.9, 1.1, 0.0))
    model.add("Wheel_R", WHEEL - [2.9, 1.1, 0.0], parent=leg)
    stowed = model.add("Wheel_L", mirror(WHEEL), at=(2.9, -1.1, 0.0))
    turns = np.array([quaternion(AFT, angle) for angle in (0, 25, 85)])
    tangents = np.zeros((3, 2, 4)) if interpolation == "CUBICSPLINE" else None
    slide = world([[2.9, -1.1, 0.0], [2.9, -1.1, 0.8]])
    channels = [Channel(leg, "rotation", np.array([0.3, 1.1, 3.0]), turns, interpolation, tangents)]
    model.builder.clip(name, [*channels, Channel(stowed, "translation", np.array([0.0, 2.0]), slide)])
    model.clip("Nozzle_Open", {model.add("Cone", LEG * [2.5, 0, 1]): (UP, [0, 30, 35])})
    return model


def in_several_scenes():
    model = Model()
    flap = model.builder.node("Flap_R", mesh=model.builder.mesh(PrimitiveData(world(FLAP))))
    model.builder.json["scenes"] += [{"nodes": [flap]}, {"nodes": [model.root]}]
    return model


def rigged_by_hand():
    """Every kind that a control moves, with uneven limits, other senses and units, and a pose off neutral."""
    model = Model()
    for name, extras in {
        "Elevon_L": {"min": -30, "max": 30},
        "Elevon_R": {"min": -30, "max": 30, "rest": 7, "positive": "trailing_edge_up"},
        "Canard": {"min": -0.2, "max": 0.5, "unit": "rad", "axis": "Y"},
        "Drag_Rudder_R": {},
        "Slat": {"min": 6.3, "max": 25, "rest": 8},
        "Flap": {"ctrl_type": "translation", "max": 0.4},
        "Petal": {"min": -4, "max": 12},
        "Nozzle_Pitch": {"limit_shape": "ellipse"},
        "Nozzle_Yaw": {"limit_shape": "ellipse"},
        "Throttle": {"unit": "normalized", "deg_per_unit": 60, "ab_detent": 0.7},
        "Gear_Leg": {"min": 0, "max": 250, "positive": "retract"},
        "Gear_Door": {"min": 10, "max": 90, "rest": 80},
        "Broken": {"min": "low"},
    }.items():
        model.rigged(f"CTRL_{name}", **extras)
    lopsided = compose(world([7.3, 0, 0.1]), quaternion(AFT, 70), (-1, 2, 0.5))
    placed(model, "CTRL_Rudder", RUDDER, lopsided, model.root, matrix=lopsided, extras={"ctrl_type": "rotation"})
    return model


def with_shape_keys():
    """The airframe has two, each in a clip of two seconds. A canopy has a clip too."""
    model = Model()
    mesh = model.builder.json["meshes"][0]
    (primitive,) = mesh["primitives"]
    count = model.builder.json["accessors"][primitive["attributes"]["POSITION"]]["count"]
    shifts = [np.tile(shift, (count, 1)) for shift in ([0.0, 0.3, 0.0], [0.0, 0.0, 0.2])]
    primitive["targets"] = [{"POSITION": model.builder.add_accessor(shift)} for shift in shifts]
    mesh |= {"weights": [0.0, 0.2], "extras": {"targetNames": ["Gear_Up", "Bay"]}}
    for name, end in {"Gear_Retract": [1.0, 0.2], "Bay": [0.0, 1.0]}.items():
        model.builder.clip(name, [Channel(1, "weights", np.array([0.0, 2.0]), np.array([[0.0, 0.2], end]))])
    canopy = model.add("Canopy", slab([1.2, -0.3, 0.6], [1.2, 0.3, 0.6], 0.8), at=[2.0, 0.0, 0.6])
    model.clip("Canopy_Open", {canopy: (RIGHT, [0, 50])})
    return model


def with_named_gear():
    """Three legs in one mesh, with wheels and doors of their own, and nothing animated."""
    model = Model()
    main, nose = (drum(np.array([aft, right, -0.5]), UP, 0.04, 0.8) for aft, right in ((2.9, 1.1), (1.2, 0.0)))
    model.add("LandingGear", np.concatenate([both(main), nose]))
    model.pair("Wheel", WHEEL)
    model.pair("GearDoor", slab([2.6, 1.5, -0.07], [2.6, 1.5, -0.47], 0.6, 0.01))
    return model


MODELS = {
    "plain": complete,
    "mirrored and tiny": lambda: complete(np.diag([-0.01, 0.01, 0.01, 1.0])),
    "scaled parents": below_scaled_parents,
    "several parents": of_several_parents,
    "nested": nested,
    "bones": with_bones,
    "saved deflected": saved_deflected,
    "gear clip": with_gear_clip,
    "stepped clip that lowers": lambda: with_gear_clip("STEP", "Gear_Extend"),
    "shape keys": with_shape_keys,
    "named gear": with_named_gear,
    "several scenes": in_several_scenes,
    "rigged by hand": rigged_by_hand,
}
