import numpy as np
import pytest
from pytest import approx

from tests.support.rigged_models import with_shape_keys
from tests.support.rigs import AFT, AILERON, FLAP, RIGHT, UP, WHEEL, Model, drum, part, posed, quaternion, travel, world

LEG = drum(np.array([2.9, 1.1, -0.45]), UP, 0.04, 0.9)
TRUNNION = [2.9, 1.1, 0.0]


@pytest.mark.parametrize("way", [1, -1])
def test_a_clip_gives_the_hinge_and_the_travel(way):
    model = Model()
    node = model.add("Flap", FLAP, at=[3.3, 1.0, -0.15])
    model.clip("Take 001", {node: (way * RIGHT, [0, way * 35])})
    (flap,) = model.rig().parts
    assert flap.hinge.axis == approx(world(RIGHT))
    assert np.cross(flap.hinge.axis, world([3.3, 1.0, -0.15]) - flap.hinge.point) == approx(0, abs=1e-6)
    assert (flap.min, flap.max, flap.rest) == (0, 35, 0)


@pytest.mark.parametrize(
    ("name", "shape", "angles", "saved", "limits"),
    [("Flap", FLAP, [0, 38], 38, (0, 38)), ("Aileron", AILERON, [-20, 0, 15], -20, (-20, 15))],
)
@pytest.mark.parametrize("placing", [np.eye(4), np.diag([-1.0, 1, 1, 1])], ids=["plain", "mirrored"])
def test_a_surface_saved_deflected_goes_back_to_its_clips_neutral(name, shape, angles, saved, limits, placing):
    model = Model(placing=placing)
    node = model.add(name, shape, at=[3.2, 2.0, 0.0], rotation=quaternion(RIGHT, saved))
    model.clip("Action", {node: (RIGHT, angles)})
    rig = model.rig()
    assert (rig.parts[0].min, rig.parts[0].max, rig.parts[0].rest) == approx((*limits, saved))
    rig.update()
    assert np.ptp(posed(rig, node)[..., 2]) == approx(0.06, abs=1e-3)


def test_a_clip_that_folds_the_wing_gives_no_hinge():
    model = Model()
    node = model.add("Aileron", AILERON, at=[3.2, 3.0, 0.0])
    model.clip("Fold", {node: (AFT, [0, 90])})
    assert model.rig().parts[0].hinge.axis == approx(world(RIGHT))


@pytest.mark.parametrize(
    ("name", "kind"),
    [("Cube.004", "aileron"), ("Teil_17", "aileron"), ("wing_outer", "aileron"), ("Cargo_Door", "other")],
)
@pytest.mark.parametrize("clip", ["r_aileron_percent_key", "aileronAction.001"])
def test_a_clips_name_speaks_for_a_node_whose_name_means_nothing(name, clip, kind):
    model = Model()
    node = model.add(name, AILERON, at=[3.2, 3.0, 0.0])
    model.clip(clip, {node: (RIGHT, [-20, 0, 20])})
    assert [(each.kind, each.nodes) for each in model.rig().parts] == [(kind, (node,))]


@pytest.mark.parametrize(
    ("name", "angles", "saved"),
    [
        ("Gear_Retract", [0, -90], 0),
        ("gear stow", [0, -90], 0),
        ("GearUp", [0, -90], -90),
        ("Gear_Extend", [-90, 0], 0),
        ("sim/gear_ratio", [-90, 0], -90),
        ("LandingGear", [0, -90], 0),
        ("Take 001", [0, -90], 0),
    ],
)
def test_the_gear_clip_raises_the_gear_and_its_wheel_still_rolls(name, angles, saved):
    model = Model()
    leg = model.add("Leg", LEG, at=TRUNNION, rotation=quaternion(AFT, saved))
    wheel = model.add("Wheel", WHEEL - TRUNNION, parent=leg)
    model.clip(name, {leg: (AFT, angles)})
    rig = model.rig()
    rig.update(gear=0)
    assert posed(rig, wheel)[..., 2].min() == approx(-0.075, abs=1e-3)
    rig.update(gear=1)
    assert posed(rig, wheel) == approx(WHEEL, abs=1e-5)
    rig.update(0.01, rolling_speed=5)
    assert (posed(rig, wheel) - WHEEL)[WHEEL[..., 2] > -0.66][:, 0] == approx(-0.05, abs=1e-3)


def test_a_part_that_a_driven_clip_moves_is_left_to_it_at_the_clips_own_pace():
    model = Model()
    leg = model.rigged("CTRL_Gear", LEG, TRUNNION, min=0, max=80, positive="retract")
    model.clip("Gear_Retract", {leg: (AFT, [0, -90])}, seconds=4)
    rig = model.rig()
    rig.update()
    assert rig.update(1.0, gear=0) == approx({"CTRL_Gear": 0, "Gear_Retract": 0.25})
    assert travel(rig, leg)[0] == approx(0, abs=1e-6)


def test_each_engines_nozzle_clip_follows_its_own_throttle():
    model = Model()
    for side in ("L", "R"):
        model.clip(f"Nozzle_Open_{side}", {model.add(f"Ring_{side}", LEG): (RIGHT, [0, 10])})
    rig = model.rig()
    assert part(rig, "Nozzle_Open_L").motion == "clip"
    assert rig.update(throttle=0, throttle_right=1.1) == approx({"Nozzle_Open_L": 0.45, "Nozzle_Open_R": 1})


@pytest.mark.parametrize("name", ["gear_steering", "gear/tire_rotation", "Gear_Door_Cycle"])
def test_other_clips_on_the_gear_do_not_follow_its_control(name):
    model = Model()
    leg = model.add("Leg", LEG, at=TRUNNION)
    model.clip(name, {leg: (AFT, [0, 90, 0] if "Cycle" in name else [0, 90])})
    rig = model.rig()
    assert [each.kind for each in rig.parts] == ["other"]
    assert travel(rig, leg, gear=0) == approx(0)


def test_any_clip_is_played_by_hand_or_by_a_drive_and_leaves_the_controls_alone():
    model = Model()
    hood, aileron = model.add("Hood", LEG, at=TRUNNION), model.add("Aileron", AILERON, at=[3.2, 3.0, 0.0])
    model.clip("Take 001", {hood: (AFT, [30, 90]), aileron: (RIGHT, [-20, 0, 20])}, seconds=4)
    rig = model.rig()
    assert travel(rig, hood) == approx(0)  # as saved, though the clip starts elsewhere
    with rig.drives.add(lambda part, inputs: inputs.airbrake, parts="Take 001"):
        assert rig.update(1.0, airbrake=1, roll=1) == approx({"Aileron": -20, "Take 001": 0.25})
    rig.drives.hold("Take 001", 1)
    assert travel(rig, hood) == approx([0, 0.45, 0.45], abs=0.01)
    assert travel(rig, aileron)[2] > 0.05


def test_shape_keys_follow_the_gear_and_add_up_across_clips():
    rig = with_shape_keys().rig()
    (node,) = part(rig, "Gear_Retract").nodes
    rig.update(gear=1)
    assert rig.node_weights()[node] == approx([0, 0.2])
    rig.drives.hold("Bay", 0.5)
    rig.update(1.0, gear=0)
    assert (rig.node_weights()[node], node in rig.node_transforms()) == (approx([0.5, 0.6]), False)


def test_a_shape_key_in_no_clip_is_reported():
    model = with_shape_keys()
    del model.builder.json["animations"]
    assert "shape key 'Gear_Up' is in no clip" in model.rig().skipped[0].why
