import numpy as np
from pytest import approx

from hingeline.rig.part import has_authored_gear
from tests.support.rigged_models import with_named_gear
from tests.support.rigs import RIGHT, UP, WHEEL, Model, drum, part, posed


def test_legs_fold_into_the_airframe_with_their_wheels_and_doors_shut_over_them():
    rig = with_named_gear().rig()
    legs = {each.side: each for each in rig.parts if each.kind == "gear"}
    (wheel,), (door,) = part(rig, "Wheel_R").nodes, part(rig, "GearDoor_R").nodes
    assert (set(legs), wheel in legs["right"].nodes) == ({"left", "right", "centre"}, True)
    assert not has_authored_gear(rig.parts)
    rig.update(gear=1)
    assert posed(rig, wheel) == approx(WHEEL, abs=1e-6)
    assert rig.update(2.0, gear=0)["GearDoor_R"] == approx(45)
    rig.update(2.0)
    hub = posed(rig, wheel).mean(axis=(0, 1))
    assert np.hypot(hub[1], hub[2]) < 0.4  # within the fuselage
    assert posed(rig, legs["centre"].nodes[0])[..., 2].min() > -0.2
    assert (posed(rig, door)[..., 2], posed(rig, door)[..., 1].min()) == (
        approx(-0.07, abs=0.01),
        approx(1.1, abs=0.01),
    )
    stowed = posed(rig, wheel)
    rig.update(np.pi / 4, rolling_speed=1)  # half a turn, about its axle where that now lies
    across = np.ptp(stowed.reshape(-1, 3), axis=0) > 0.45
    assert (posed(rig, wheel) + stowed)[..., across][..., 0] == approx(2 * 2.9, abs=1e-3)


def test_stowed_legs_wells_and_shut_doors_stay_still():
    model = Model()
    model.add("NoseGear", drum(np.array([1.5, 0.0, 0.0]), UP, 0.04, 0.5))
    model.add("Gear_Well", drum(np.array([2.9, 1.1, -0.3]), UP, 0.2, 0.6))
    model.add("MainGear_L", drum(np.array([2.9, -1.1, -0.5]), UP, 0.04, 0.8))
    model.add("Gear_Door", drum(np.array([2.5, -1.0, -0.08]), UP, 0.3, 0.01))
    model.add("Lamp", drum(np.array([2.9, -1.1, -0.5]), RIGHT, 0.08, 0.1))
    rig = model.rig()
    assert [(each.name, len(each.nodes), each.group) for each in rig.parts] == [("MainGear_L", 2, "gear")]
    assert [each.name for each in rig.skipped] == ["NoseGear", "Gear_Door"]
