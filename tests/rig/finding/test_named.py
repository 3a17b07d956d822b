import numpy as np
import pytest
from pytest import approx

from hingeline.gltf.build import PrimitiveData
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
    SLAT,
    SPOILER,
    TAILPLANE,
    UP,
    WHEEL,
    WING,
    Model,
    both,
    complete,
    drum,
    mirror,
    part,
    posed,
    slab,
    travel,
    world,
)

CANARD = slab([0.6, 0.5, 0.0], [0.6, 1.5, 0.0], 0.5)


def found(model):
    return {(each.kind, each.side, each.nodes) for each in model.rig().parts}


@pytest.mark.parametrize(
    ("name", "shape", "limits"),
    [
        ("Aileron", AILERON, (-25, 25)),
        ("Elevator", ELEVATOR, (-25, 25)),
        ("Stabilator", ELEVATOR, (-25, 25)),
        ("Canard", CANARD, (-25, 25)),
        ("Elevon", AILERON, (-30, 30)),
        ("Rudder", RUDDER, (-30, 30)),
        ("Flap", FLAP, (0, 40)),
        ("LE_Flap", SLAT, (-3, 25)),
        ("Airbrake", SPOILER, (0, 60)),
        ("Spoiler", SPOILER, (0, 60)),
        ("Drag_Rudder", AILERON, (0, 50)),
    ],
)
def test_each_kind_has_its_limits(name, shape, limits):
    model = Model()
    model.add(name, shape)
    (only,) = model.rig().parts
    assert (only.kind, only.min, only.max, only.sense) == (name.lower(), *limits, 1)


@pytest.mark.parametrize("placing", [np.eye(4), np.diag([-1.0, 1, 1, 1])], ids=["plain", "mirrored"])
@pytest.mark.parametrize(
    ("kind", "side", "inputs", "way"),
    [
        ("aileron", "right", {"roll": 1}, UP),
        ("aileron", "left", {"roll": 1}, -UP),
        ("elevator", "left", {"pitch": 1}, UP),
        ("rudder", "centre", {"yaw": 1}, RIGHT),
        ("flap", "left", {"flaps": 1}, -UP),
        ("le_flap", "right", {"flaps": 1}, -UP),
        ("spoiler", "left", {"airbrake": 1}, UP),
    ],
)
def test_each_surface_really_moves_the_right_way(placing, kind, side, inputs, way):
    rig = complete(placing).rig()
    (node,) = next(each.nodes for each in rig.parts if (each.kind, each.side) == (kind, side))
    moved = travel(rig, node, **inputs)
    assert moved @ way > 0.8 * np.linalg.norm(moved) > 0.02


@pytest.mark.parametrize(
    ("name", "shape", "start", "end"),
    [
        ("Rudder", RUDDER, [7.3, 0, 0.1], [7.7, 0, 1.6]),
        ("Slat", SLAT, [2, 1, 0], [2, 4, 0]),
        ("Flap", slab([3.2, 1, 0], [3.2, 1.3, 0], 0.9), [3.2, 1, 0], [3.2, 2, 0]),
        ("Elevator", np.concatenate([ELEVATOR, slab([7.2, 1.7, 0], [7.2, 2, 0], 0.75)]), [7.6, 0, 0], [7.6, 1, 0]),
        ("Elevator", both(ELEVATOR), [7.6, -1, 0], [7.6, 1, 0]),
        ("Canard", CANARD, [0.725, 0.5, 0], [0.725, 1.5, 0]),
    ],
    ids=["swept", "aft edge", "more chord than span", "horn balance", "both sides", "quarter chord"],
)
def test_the_hinge_lies_where_it_should(name, shape, start, end):
    model = Model()
    model.add(name, shape)
    hinge = model.rig().parts[0].hinge
    assert np.cross(hinge.axis, world([start, end]) - hinge.point) == approx(0, abs=2e-3)


@pytest.mark.parametrize(
    "word", ["Well", "Bay", "Seal", "Fairing", "Track", "Actuator", "rod", "Arm", "Lever", "Indicator"]
)
def test_what_is_named_for_the_things_round_a_part_is_left(word):
    model = Model()
    node = model.add(f"Flap_{word}", FLAP)
    rig = model.rig()
    assert not rig.parts
    assert [each.node for each in rig.skipped] == [node]


@pytest.mark.parametrize(
    ("name", "shape", "why"),
    [
        ("Flap", slab([6.85, 0.3, 0], [6.85, 1.7, 0], 0.15), "tail's leading edge"),
        ("Flap", SPOILER, "middle of the wing"),
        ("Airbrake", drum(np.array([2.6, 2, 0.1]), RIGHT, 0.02, 0.5), "rod"),
        ("Aileron", slab([1.5, 0.1, 0.2], [1.5, 0.13, 0.2], 0.02, 0.001), "too small"),
        ("Rudder", slab([1.2, 0.0, -0.9], [1.2, 0.0, -0.6], 0.15, 0.02), "near the nose"),
        ("Speedbrake", slab([1.5, 0.1, 0.2], [1.5, 0.3, 0.2], 0.15, 0.02), "inside the body"),
        ("Gear_Flap", FLAP, "a door"),
        ("Elevator_Trim", ELEVATOR, "trim tab"),
        ("Wheel", slab([2.5, 1, -1], [2.5, 1, -0.7], 0.9), "not round"),
        ("Propeller", PROPELLER[:1] + 2 * RIGHT, "one hub"),
        ("Turbofan", drum(np.array([2, 2, -0.5]), AFT, 0.3, 1.5), "whole engine"),
    ],
)
def test_geometry_turns_down_a_look_alike(name, shape, why):
    model = Model()
    model.add(name, shape)
    rig = model.rig()
    assert not rig.parts
    assert why in rig.skipped[0].why


@pytest.mark.parametrize(
    ("name", "shape", "kind", "side"),
    [
        ("Flap", SLAT, "le_flap", "right"),
        ("Aileron", SPOILER, "spoiler", "right"),
        ("Tail_Flap", ELEVATOR, "elevator", "right"),
        ("Aileron", RUDDER, "rudder", "centre"),
        ("Flap", AILERON, "aileron", "right"),
        ("node7_anim_controls/yoke_roll_ratio", AILERON, "aileron", "right"),
        ("node7_anim_controls/yoke_pitch_ratio", ELEVATOR, "elevator", "right"),
        ("node7_anim_controls/yoke_heading_ratio", RUDDER, "rudder", "centre"),
        ("Elevator", CANARD, "canard", "right"),
        ("Aileron_L", AILERON, "aileron", "right"),
    ],
)
def test_geometry_corrects_a_name(name, shape, kind, side):
    model = Model()
    node = model.add(name, shape)
    assert found(model) == {(kind, side, (node,))}


def test_a_yoke_in_the_cockpit_is_no_surface():
    model = Model()
    model.add("yoke_pitch_ratio", slab([1.5, 0.1, 0.6], [1.5, 0.4, 0.6], 0.2, 0.02))
    assert not model.rig().parts


def test_a_qualifier_counts_after_glued_initials():
    model = Model()
    model.add("LHflaprod", FLAP)
    assert not model.rig().parts


def test_an_elevator_with_no_tailplane_is_a_stabilator():
    model = Model(BODY, WING, FIN)
    node = model.add("Elevator", TAILPLANE)
    rig = model.rig()
    assert [(each.kind, rig.file_nodes(each)) for each in rig.parts] == [("stabilator", (node,))] * 2


@pytest.mark.parametrize("rise", [1.0, -1.0], ids=["upright", "inverted"])
def test_a_v_tail_pitches_and_yaws(rise):
    model = Model(BODY, WING, both(slab([7, 0, 0], [7, 1.3, rise], 0.6)))
    nodes = model.pair("Rudder", slab([7.6, 0.13, 0.1 * rise], [7.6, 1.3, rise], 0.35))
    rig = model.rig(forward="-z", up="y")
    assert [each.kind for each in rig.parts] == ["ruddervator"] * 2
    assert all(travel(rig, node, pitch=1, yaw=0)[2] > 0.02 for node in nodes)
    assert all(travel(rig, node, pitch=0, yaw=1)[1] > 0.01 for node in nodes)


def test_a_look_alike_may_be_the_parent_of_the_real_part():
    model = Model(BODY, WING, TAILPLANE)
    real = model.add("Rudder.001", RUDDER, parent=model.add("Rudder", FIN))
    assert found(model) == {("rudder", "centre", (real,))}


@pytest.mark.parametrize("names", [("Object_1", "Object_2"), ("Aileron_L", "Aileron_R")])
def test_a_group_that_holds_both_sides_is_taken_apart(names):
    model = Model()
    group = model.add("Ailerons")
    left, right = model.add(names[0], mirror(AILERON), parent=group), model.add(names[1], AILERON, parent=group)
    assert found(model) == {("aileron", "left", (left,)), ("aileron", "right", (right,))}


def test_skins_paint_and_a_tab_move_as_one_surface():
    model = Model()
    top, bottom = model.add("Elevator_top", ELEVATOR + 0.02 * UP), model.add("Elevator_bottom", ELEVATOR - 0.02 * UP)
    tab = model.add("Elevator_TrimTab", slab([7.95, 0.4, 0], [7.95, 0.9, 0], 0.1, 0.01))
    rig = model.rig()
    assert [set(each.nodes) for each in rig.parts] == [{top, bottom, tab}]
    assert travel(rig, tab, pitch=1)[2] == approx(0.4 * np.sin(np.radians(25)), rel=0.02)


def test_a_child_of_its_own_kind_is_not_turned_twice():
    model = Model()
    flap = model.add("Flap", FLAP)
    model.add("Flap_skin", FLAP + 0.01 * UP, parent=flap)
    assert found(model) == {("flap", "right", (flap,))}


def test_brakes_open_away_from_the_skin_they_lie_on():
    model = Model()
    upper, lower = model.add("Airbrake_1", SPOILER), model.add("Airbrake_2", SPOILER * [1, 1, -1])
    side = model.add("Airbrake_3", slab([2, -0.56, 0.15], [2, -0.5, 0.4], 0.5, 0.01) + 2 * AFT + 0.07 * RIGHT)
    rig = model.rig()
    assert travel(rig, upper, airbrake=1)[2] > 0.1
    assert travel(rig, lower)[2] < -0.1
    assert travel(rig, side)[1] < -0.1


def test_a_gliders_brake_slides_out():
    model = Model()
    node = model.add("Airbrake", slab([2.6, 2, 0], [2.6, 3, 0], 0.01, 0.12))
    assert travel(model.rig(), node, airbrake=1) == approx(0.12 * UP, abs=1e-4)


def test_exporter_noise_is_ignored():
    model = Model()
    paint = model.builder.material("Rudder_Paint")
    model.builder.json["nodes"][1]["name"] = "Canard_Racer_Body"
    nodes = {}
    for name, shape in {"Flap": FLAP, "Aileron": AILERON, "Hatch": SPOILER}.items():
        nodes[name] = model.add(f"Canard_Racer_{name}")
        model.add(f"Canard_Racer_{name}_Rudder_Paint_0", shape, parent=nodes[name], material=paint)
    assert found(model) == {("flap", "right", (nodes["Flap"],)), ("aileron", "right", (nodes["Aileron"],))}


@pytest.mark.parametrize(("name", "kinds"), [("Object_7", ["aileron"]), ("Hatch", [])])
def test_a_meshs_name_speaks_only_for_an_unnamed_node(name, kinds):
    model = Model()
    model.builder.node(name, mesh=model.builder.mesh(PrimitiveData(world(AILERON)), name="Aileron"))
    assert [each.kind for each in model.rig().parts] == kinds


def test_a_bone_can_be_a_part():
    model = Model(BODY, TAILPLANE, FIN)
    spar = model.add("Spar")
    bone = model.add("Aileron.R", parent=spar)
    joints = np.zeros((3 * len(WING) + 3 * len(AILERON), 4))
    joints[3 * len(WING) :, 0] = 1
    skin = PrimitiveData(
        world(np.concatenate([WING, AILERON])), joints=joints, weights=np.tile([1, 0, 0, 0], (len(joints), 1))
    )
    model.builder.node("Skin", mesh=model.builder.mesh(skin), skin=model.builder.skin([spar, bone]))
    rig = model.rig()
    (aileron,) = rig.parts
    assert aileron.nodes == (bone,)
    assert rig.part_triangles(aileron) == approx(world(AILERON), abs=1e-6)
    rig.update(roll=1)
    assert posed(rig, bone, rig.part_triangles(aileron))[..., 2].max() > 0.14


def test_a_wheel_rolls_forward_and_a_propeller_turns_clockwise_from_behind():
    rig = complete().rig()
    values = rig.update(0.01, rolling_speed=5, spin=10)
    assert (values["Wheel_R"], values["Propeller"]) == approx(np.degrees([0.2, 0.1]))
    top, right_tip = WHEEL[..., 2] > -0.66, PROPELLER[..., 1] > 0.8
    assert (posed(rig, part(rig, "Wheel_R").nodes[0]) - WHEEL)[top][:, 0] == approx(-0.05, abs=1e-3)
    assert (posed(rig, part(rig, "Propeller").nodes[0]) - PROPELLER)[right_tip][:, 2] == approx(-0.09, abs=1e-3)


def test_separate_blades_spin_as_one_propeller():
    model = Model()
    half = len(PROPELLER) // 2
    blades = {model.add("Blade_1", PROPELLER[:half]), model.add("Blade_2", PROPELLER[half:])}
    (propeller,) = model.rig().parts
    assert set(propeller.nodes) == blades
    assert propeller.hinge.point[:2] == approx([0, 0], abs=1e-6)


def test_parts_of_one_name_are_told_apart():
    model = Model()
    for name, shape in [("Flap", FLAP), ("Flap", mirror(FLAP)), ("Flap_2", AILERON)]:
        model.add(name, shape)
    assert [each.name for each in model.rig().parts] == ["Flap", "Flap_3", "Flap_2"]


def test_a_pivot_named_hinge_carries_its_surface():
    model = Model()
    pivot = model.add("Hinge_Aileron")
    model.add("Cube", AILERON, parent=pivot)
    assert found(model) == {("aileron", "right", (pivot,))}


@pytest.mark.parametrize(("length", "kinds"), [(1, {"rudder"}), (2, {"rudder", "stabilator"})])
def test_only_a_fighters_tailplane_halves_are_taken_for_stabilators(length, kinds):
    model = Model(*(shape * [length, 1, 1] for shape in (BODY, WING, FIN)))
    model.add("Rudder", RUDDER * [length, 1, 1])
    model.pair("HStab", slab([7, 0.2, 0], [7, 1.7, 0], 0.6) * [length, 1, 1])
    assert {each.kind for each in model.rig().parts} == kinds


def test_surfaces_that_are_only_materials_are_explained():
    model = Model(BODY, TAILPLANE, FIN)
    shapes = {"Foam": WING, "Aileron_R": AILERON}
    shares = [PrimitiveData(world(shape), material=model.builder.material(name)) for name, shape in shapes.items()]
    model.builder.node("Wing", mesh=model.builder.mesh(*shares))
    assert "Aileron_R: separate it by material" in model.rig().skipped[0].why


@pytest.mark.parametrize("name", ["Flap", "Flaperon"])
def test_a_tail_close_behind_does_not_hide_a_trailing_edge(name):
    model = Model(BODY, WING, FIN, both(slab([3.62, 0.5, -0.05], [3.62, 3, -0.05], 1.0)))
    model.add(name, FLAP)
    assert [each.kind for each in model.rig(forward="-Z").parts] == ["flap" if name == "Flap" else "aileron"]


def test_the_only_flaps_of_a_flying_wing_are_elevons():
    wing = both(slab([0.0, 0.0, 0.0], [2.0, 5.0, 0.0], 1.5, 0.14))
    flap = slab([1.9, 1.0, 0.0], [3.5, 5.0, 0.0], 0.4)
    for shapes, kind in (([wing], "elevon"), ([wing, BODY, TAILPLANE, FIN], "flap")):
        model = Model(*shapes)
        model.pair("Flap", flap)
        assert [each.kind for each in model.rig(forward="-Z", up="+Y").parts] == [kind] * 2
