import numpy as np
import pytest

from tests.support.rigs import AFT, RIGHT, UP, Model, mirror, quaternion, slab, travel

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
