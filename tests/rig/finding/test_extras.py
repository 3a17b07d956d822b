import math

import numpy as np
import pytest
from pytest import approx

from tests.support.rigs import (
    AFT,
    AILERON,
    FLAP,
    RIGHT,
    RUDDER,
    UP,
    WHEEL,
    Model,
    mirror,
    part,
    posed,
    quaternion,
    slab,
    travel,
    world,
)


def only_part(name="CTRL_Surface", *arguments, **extras):
    model = Model()
    model.rigged(name, *arguments, **extras)
    (found,) = model.rig().parts
    return found


def test_every_extra_is_read_and_the_rest_are_kept():
    found = only_part("CTRL_Surface_03", axis="X", unit="deg", min=-30, max=20, rest=5, group="elevons", paint="grey")
    assert (found.kind, found.source, found.group, found.extras) == ("elevon", "extras", "elevons", {"paint": "grey"})
    assert (found.min, found.max, found.rest, found.unit) == (-30, 20, 5, "deg")
    assert found.hinge.point == approx(world([3.2, 4, 0]))
    assert found.hinge.axis == approx(world(RIGHT))


@pytest.mark.parametrize("name", ["CTRL_Wheel", "CTRL_Gear_Steering", "CTRL_Hook"])
def test_wheels_steering_and_the_unknown_are_other(name):
    assert only_part(name).kind == "other"


def test_a_wheel_that_says_it_rolls_spins():
    found = only_part("CTRL_Wheel", WHEEL, positive="rolls_forward")
    assert (found.kind, found.radius) == ("wheel", approx(0.25))


@pytest.mark.parametrize(
    "extras", [{"max": 30}, {"unit": "rad", "max": math.pi / 6}, {"unit": "normalized", "max": 1, "deg_per_unit": 30}]
)
def test_each_unit_turns_the_node_by_the_same_angle(extras):
    model = Model()
    node = model.rigged("Flap_R", min=0, **extras)
    assert travel(model.rig(), node, flaps=1)[2] == approx(-0.175 * math.sin(math.pi / 6), rel=0.01)


def test_a_translation_slides_along_local_x_from_its_rest():
    model = Model()
    node = model.rigged("Flap_R", ctrl_type="translation", unit="m", min=0, max=0.5, rest=0.1)
    assert travel(model.rig(), node, flaps=1) == approx(0.4 * RIGHT)


def test_the_loaded_pose_is_the_pose_at_rest():
    model = Model()
    node = model.rigged("Flap_R", min=0, max=40, rest=10)
    assert travel(model.rig(), node, flaps=0.25) == approx([0, 0, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("name", "positive", "sense"),
    [
        ("Elevator", "trailing_edge_down", 1),
        ("Elevator", "trailing_edge_up", -1),
        ("Canard", "leading_edge_up", 1),
        ("Spoiler", "trailing_edge_up", 1),
        ("Slat", "leading_edge_down", 1),
        ("Rudder", "trailing_edge_right", 1),
        ("Rudder", "trailing_edge_left", -1),
        ("Nozzle_Pitch", "exit_up", -1),
        ("Nozzle_Yaw", "exit_left", -1),
        ("Stick_Pitch", "forward", -1),
        ("Stick_Pitch", "nose_down", -1),
        ("Stick_Pitch", "aft", 1),
        ("Stick_Roll", "left", -1),
        ("Gear", "retract", 1),
        ("Gear", "stow", 1),
        ("Gear", "swings_up", 1),
        ("Gear", "extend", -1),
        ("Gear", "compress", 0),
    ],
)
def test_positive_gives_the_sense(name, positive, sense):
    assert only_part(name, positive=positive).sense == sense


def test_the_name_gives_the_side_and_failing_that_the_place():
    assert only_part("Aileron_Port").side == "left"
    assert only_part("Aileron").side == "right"
    assert only_part("Aileron", mirror(AILERON), (3.2, -4, 0)).side == "left"


def test_trailing_edges_go_the_right_way_under_a_mirrored_parent():
    model = Model()
    mirrored = model.add("Mirror", scale=[-1, 1, 1])
    extras = {"ctrl_type": "rotation", "positive": "trailing_edge_down"}
    aileron = model.add("Aileron", AILERON, at=[3.2, 4, 0], parent=mirrored, extras=extras)
    extras = {"ctrl_type": "rotation", "positive": "trailing_edge_right", "axis": "Y"}
    rudder = model.add("Rudder", RUDDER, at=[7.3, 0, 0.1], parent=mirrored, extras=extras)
    rig = model.rig()
    assert part(rig, "Aileron").side == "left"
    assert travel(rig, aileron, roll=1)[2] < -0.05
    assert travel(rig, rudder, yaw=1)[1] > 0.05


def test_a_hinge_follows_its_turned_parent():
    model = Model()
    hinge = model.add("HINGE_Flap", at=[3.2, 1, 0], rotation=quaternion([0, 0, 1], 30))
    node = model.add("CTRL_Flap", FLAP - [3.2, 1, 0], parent=hinge, extras={"ctrl_type": "rotation"})
    rig = model.rig()
    assert [found.nodes for found in rig.parts] == [(node,)]
    assert rig.parts[0].hinge.axis == approx(world([-0.5, math.sqrt(0.75), 0]))
    rig.update(flaps=1)
    assert np.ptp(posed(rig, node)[..., 2]) > 0.2


@pytest.mark.parametrize(
    ("extras", "complaint"),
    [
        ({"ctrl_type": "spin"}, "ctrl_type is 'spin'"),
        ({"unit": "m"}, "unit is 'm'"),
        ({"min": 5, "max": -5}, "swap them"),
        ({"max": "lots"}, "max is 'lots'"),
        ({"rest": [1]}, "rest is"),
    ],
)
def test_bad_extras_are_skipped_with_the_mend(extras, complaint):
    model = Model()
    model.rigged("CTRL_Hook", **extras)
    rig = model.rig()
    assert not rig.parts
    assert complaint in rig.skipped[0].why


def test_extras_come_first_and_each_way_can_be_switched_off():
    model = Model()
    model.rigged("Aileron_R", min=-5, max=5)
    model.add("Aileron_L", mirror(AILERON))

    def sources(**options):
        return {found.name: found.source for found in model.rig(**options).parts}

    assert sources() == {"Aileron_R": "extras", "Aileron_L": "name"}
    assert sources(names=False) == {"Aileron_R": "extras"}
    assert sources(extras=False) == {"Aileron_R": "name", "Aileron_L": "name"}
    assert sources(filter=lambda name: name != "Aileron_R") == {"Aileron_L": "name"}
    assert sources(filter=lambda name: name != "Aileron_L") == {"Aileron_R": "extras"}


@pytest.mark.parametrize(
    ("extras", "turn"),
    [({"min": -180, "max": 180}, 360), ({"unit": "rad"}, 2 * np.pi), ({"unit": "normalized", "deg_per_unit": 90}, 4)],
)
def test_what_spins_runs_from_zero_through_one_turn_as_it_does_when_found_by_name(extras, turn):
    model = Model()
    model.rigged("Propeller", **extras)
    rig = model.rig()
    assert (rig.parts[0].min, rig.parts[0].max) == approx((0, turn))
    assert rig.update(0.75, spin=2 * np.pi)["Propeller"] == approx(0.75 * turn)


PEDAL = slab([1.2, 0.1, -0.2], [1.2, 0.2, -0.2], 0.02, 0.1)
ABOVE, BELOW = (1.2, 0.15, 0.0), (1.2, 0.15, -0.4)


def assert_right_rudder_pushes_the_right_pedal(rig, left, right):
    assert travel(rig, right, yaw=1) @ AFT < -0.02 < 0.02 < travel(rig, left, yaw=1) @ AFT


@pytest.mark.parametrize(
    ("hinge", "extras"),
    [
        (ABOVE, {}),
        (BELOW, {}),
        (ABOVE, {"positive": "forward"}),
        (BELOW, {"positive": "aft"}),
        ((1.2, 0.0, -0.2), {"axis": "Y"}),
        (ABOVE, {"ctrl_type": "translation", "axis": "Z", "min": -0.1, "max": 0.1}),
    ],
    ids=["hanging", "standing", "forward", "aft", "rudder bar", "sliding"],
)
def test_pedals_with_the_same_extras_move_opposite_ways(hinge, extras):
    model = Model()
    left = model.rigged("Pedal_L", mirror(PEDAL), at=mirror(np.array(hinge)), **extras)
    right = model.rigged("Pedal_R", PEDAL, at=hinge, **extras)
    assert_right_rudder_pushes_the_right_pedal(model.rig(), left, right)


def test_so_do_pedals_whose_hinges_point_opposite_ways():
    model = Model()
    left = model.rigged("Pedal_L", mirror(PEDAL), at=mirror(np.array(ABOVE)))
    model.builder.json["nodes"][left]["rotation"] = quaternion(UP, 180).tolist()
    right = model.rigged("Pedal_R", PEDAL, at=ABOVE)
    assert_right_rudder_pushes_the_right_pedal(model.rig(), left, right)


def test_so_do_pedals_with_no_mesh():
    model = Model()
    for name, side in (("Pedal_L", -1), ("Pedal_R", 1)):
        model.rigged(name, None, at=AFT + 0.1 * side * RIGHT, min=-15, max=15)
    assert model.rig().update(yaw=1) == pytest.approx({"Pedal_L": -15, "Pedal_R": 15})


def test_so_do_pedals_that_the_overrides_make(tmp_path):
    model = Model()
    left, right = model.add("Cube", mirror(PEDAL), at=mirror(np.array(ABOVE))), model.add("Cube", PEDAL, at=ABOVE)
    (tmp_path / "own.toml").write_text('[[parts]]\nname = "Pedal"\nnodes = ["Cube"]', encoding="utf-8")
    assert_right_rudder_pushes_the_right_pedal(model.rig(overrides=tmp_path / "own.toml"), left, right)
