import numpy as np
import pytest

from hingeline import HingelineError, load
from tests.support.remeshing import remeshed
from tests.support.rigs import BODY, FIN, SPOILER, TAILPLANE, UP, WING, Model, drum, slab


@pytest.mark.parametrize(
    "name",
    [
        "UCX_Wing_01",
        "wing-colonly",
        "Cube-noimp",
        "CollisionHull",
        "propdisc",
        "PropBlur.L",
        "FX_Flame",
        "Hitbox",
        "fastprop",
    ],
)
def test_a_helper_is_known_by_its_name_or_its_parents(name):
    model = Model()
    named, child = model.add(name, SPOILER), model.add("Cube", SPOILER, parent=model.add(name))
    assert model.rig().helpers == (named, child)


@pytest.mark.parametrize(
    "name", ["Firewall", "AntiCollisionLight", "Wing-col", "Cabin_Floor", "Hull", "Brake_Disc", "Afterburner"]
)
def test_a_real_thing_is_kept(name):
    model = Model()
    model.add(name, SPOILER, material=model.builder.material("Paint"))
    assert model.rig().helpers == ()


def test_extras_materials_and_levels_of_detail_mark_helpers():
    model = Model()
    model.add("Canopy", SPOILER, material=model.builder.material("Glass", alpha=0.2))
    model.add("Body_LOD0", BODY)
    helpers = (
        model.add("Cube", SPOILER, extras={"data": "collision"}),
        model.add("Plane", SPOILER, material=model.builder.material("Clear", alpha=0.0)),
        model.add("Disc", SPOILER, material=model.builder.material("Blur", alpha=0.5)),
        model.add("Afterburner", SPOILER, material=model.builder.material("Orange", alpha=0.5)),
        model.add("Body_proxy", SPOILER),
        model.add("Body_LOD1", BODY),
    )
    assert model.rig().helpers == helpers


@pytest.mark.parametrize(
    "shape",
    [
        slab([-20, -20, -1], [-20, 20, -1], 45, 0.001),
        drum(np.array([4, 0, -1.0]), UP, 8, 0.2),
        slab([-1, -6, 0], [-1, 6, 0], 10, 5),
        SPOILER + np.array([0, 40, 0]),
    ],
    ids=["ground", "plinth", "box", "stray"],
)
@pytest.mark.parametrize("rounds", [0, 4], ids=["plain", "subdivided"])
def test_unnamed_scenery_is_known_by_its_shape(shape, rounds):
    model = Model()
    node = model.add("Cube.001", remeshed(shape, np.random.default_rng(0), rounds))
    rig = model.rig()
    assert (rig.helpers, rig.forward, rig.up) == ((node,), "-Z", "+Y")


def test_a_plain_wing_is_no_floor_and_an_aircraft_named_smoke_is_kept():
    model = Model(BODY, TAILPLANE, FIN)
    model.builder.json["nodes"][model.root]["name"] = "Holy_Smoke"
    model.add("Cube", WING)
    assert model.rig().helpers == ()


def show(model, node, visible):
    model.builder.json["nodes"][node]["extensions"] = {"KHR_node_visibility": {"visible": visible}}
    return node


def lines(model, name, mode=1, **node):
    node = model.add(name, SPOILER, **node)
    model.builder.json["meshes"][model.builder.json["nodes"][node]["mesh"]]["primitives"][0]["mode"] = mode
    return node


def test_lines_and_points_are_set_aside_as_triangles_are():
    model = Model()
    lines(model, "Aerial")
    group = show(model, model.add("Stores"), False)
    helpers = (
        show(model, lines(model, "Cube"), False),
        lines(model, "Cube", mode=0, parent=group),
        show(model, model.add("Tank", SPOILER, parent=group), True),
        lines(model, "Hitbox"),
    )
    assert model.rig().helpers == helpers


def test_a_model_that_is_all_hidden_is_refused(tmp_path):
    model = Model()
    lines(model, "Aerial")
    show(model, model.root, False)
    (tmp_path / "plane.glb").write_bytes(model.builder.glb())
    with pytest.raises(HingelineError, match="All its meshes are hidden"):
        load(tmp_path / "plane.glb")


def test_a_streamed_parachute_is_set_aside_and_its_door_is_kept():
    model = Model()
    model.add("ChuteDoor", SPOILER)
    streamed = model.add("Chute", slab([10, -1, 0], [10, 1, 0], 1, 0.5))
    assert model.rig().helpers == (streamed,)
