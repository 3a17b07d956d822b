import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hingeline
from hingeline import Drives, HingelineError
from hingeline.rig.mixing import Inputs
from hingeline.rig.part import Part
from tests.support.rigs import AFT, WHEEL, Model, complete, travel


@pytest.fixture
def rig():
    model = Model()
    for name in ("Rudder_L", "Rudder_R"):
        model.rigged(name, group="tail", min=-30, max=30)
    model.rigged("Flap_L", min=0, max=40, rest=10)
    for name in ("Petal_L", "Petal_R"):
        model.rigged(name, min=0, max=20)
    return model.rig()


def fixed(value):
    return lambda part, inputs: value


RANKED = [
    {},
    {"side": "left"},
    {"kinds": "rudder"},
    {"kinds": ["rudder", "canard"], "side": "left"},
    {"group": "tail"},
    {"group": "tail", "side": "left"},
    {"parts": ["Rudder_L"]},
    {"parts": "Rudder_L", "side": "left"},
]


def test_the_more_specific_drive_wins_whichever_came_first(rig):
    for first, second in permutations(range(len(RANKED)), 2):
        with rig.drives.add(fixed(first), **RANKED[first]), rig.drives.add(fixed(second), **RANKED[second]):
            assert rig.update()["Rudder_L"] == approx(max(first, second))
    assert [rig.drives.add(**each).selects.specificity for each in RANKED] == [0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5]


def test_the_later_wins_and_disposal_hands_on_and_then_back_to_rest(rig):
    earlier, later = rig.drives.add(fixed(1), kinds="flap"), rig.drives.add(fixed(2), kinds="flap")
    values = [rig.update(flaps=1)["Flap_L"]]
    for drive in (later, later, earlier, rig.drives.standard):
        drive.dispose()
        values.append(rig.update()["Flap_L"])
    assert values == approx([2, 1, 1, 40, 10])


def test_a_drive_mixes_its_own_inputs_and_follows_the_pilot_in_the_rest(rig):
    left = rig.drives.add(side="left", yaw=-1, throttle=1.1)
    expected = {"Rudder_L": -30, "Rudder_R": 15, "Flap_L": 20, "Petal_L": 20, "Petal_R": 9}
    assert rig.update(yaw=0.5, flaps=0.5) == approx(expected)
    left.set(yaw=0.1)
    assert rig.update() == approx(expected | {"Rudder_L": 3})


def test_a_function_sees_the_inputs_and_keeps_to_the_limits_and_the_rate(rig):
    rig.drives.add(lambda part, inputs: 100 * inputs.airbrake * part.roll_sense, kinds="rudder")
    assert rig.update(0.1, airbrake=1)["Rudder_R"] == approx(-30)
    assert rig.update(0.1, airbrake=0)["Rudder_R"] == approx(-22)


def test_a_value_set_by_hand_beats_every_drive_until_released(rig):
    rig.drives.add(fixed(0), parts="Flap_L", side="left")
    rig.update()
    rig.drives.hold("Flap_L", 99)
    assert rig.update(0.01)["Flap_L"] == approx(40)
    rig.drives.release("Flap_L")
    assert rig.update(1.0)["Flap_L"] == approx(30)


def test_a_spinning_part_is_driven_by_its_rate_and_held_by_its_angle():
    rig = complete().rig()
    rig.drives.add(fixed(90), kinds="propeller")
    assert rig.update(0.5)["Propeller"] == approx(45)
    rig.drives.hold("Propeller", 10)
    assert rig.update(0.5)["Propeller"] == approx(10)
    rig.drives.release()
    assert rig.update(0.5)["Propeller"] == approx(55)


@pytest.fixture
def geared():
    model = Model()
    leg = model.rigged("Gear_Leg", WHEEL, at=(2.9, 1.1, 0.0), min=0, max=90, positive="retract")
    model.clip("Gear_Retract", {leg: (AFT, [0, 90])})
    return model.rig(), leg


def test_a_clip_owns_its_parts_only_while_it_is_driven(geared):
    rig, leg = geared
    rig.drives.add(parts="Gear_Leg")
    by_clip = travel(rig, leg, gear=0)
    aft, right, up = WHEEL.mean(axis=(0, 1)) - [2.9, 1.1, 0.0]
    assert by_clip == approx([0, -up - right, right - up], abs=1e-6)
    rig.drives.standard.clips = False
    assert travel(rig, leg, dt=0.01) == approx([up - aft, 0, -aft - up], abs=1e-6)
    assert rig.values == approx({"Gear_Leg": 90, "Gear_Retract": 0})
    rig.drives.standard.clips = True
    assert travel(rig, leg) == approx(by_clip)


def test_a_held_part_is_taken_from_its_clip(geared):
    rig, leg = geared
    rig.drives.hold("Gear_Leg", 0)
    assert travel(rig, leg, gear=0) == approx(0, abs=1e-9)


@given(share=st.floats(-1, 1), sense=st.sampled_from([1, -1]))
def test_deflect_and_travel_agree_with_the_standard_mixing(share, sense):
    parts = [Part("a", "rudder", min=-15, max=25, sense=sense), Part("b", "flap", min=5, max=40, sense=sense)]
    mixed = [math.degrees(order.target_si) for order in Drives(parts).orders(Inputs(yaw=share, flaps=abs(share)))]
    assert [parts[0].deflect(share), parts[1].travel(abs(share))] == approx(mixed, abs=1e-9)


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda drives: drives.add(parts="rudder_l"), "Did you mean 'Rudder_L'"),
        (lambda drives: drives.add(kinds="ruder"), "Did you mean 'rudder'"),
        (lambda drives: drives.add(group="wing"), "Choose from: 'tail'"),
        (lambda drives: drives.add(side="up"), "no side"),
        (lambda drives: drives.add(yaww=1), "Did you mean 'yaw'"),
        (lambda drives: drives.add("Rudder_L"), "Select by parts="),
        (lambda drives: drives.hold("Flap_L", math.nan), "finite"),
        (lambda drives: drives.release("Flap"), "Did you mean 'Flap_L'"),
        (lambda drives: drives.add(fixed(None)), "gave None for Rudder_L"),
    ],
)
def test_mistakes_are_named(rig, mistake, complaint):
    with pytest.raises(HingelineError, match=complaint):
        mistake(rig.drives)
        rig.update()


@pytest.mark.parametrize("count", [1, 3])
def test_drives_move_a_simulations_parts(count):
    sim = hingeline.Simulation(hingeline.load("trainer"), count=count)
    parts = sim.aircraft.parts
    rudder, flap = (next(i for i, part in enumerate(parts) if part.kind == kind) for kind in ("rudder", "flap"))
    drives, roll = Drives(parts), np.linspace(0.1, 0.3, count)
    coupled = drives.add(lambda part, inputs: 10 * inputs.roll, kinds="rudder")
    drives.hold(parts[flap].name, 2)
    sim.controls.roll = roll
    drives.apply(sim)
    sim.step(60)
    assert np.degrees(sim.state.part_values[:, rudder]) == approx(10 * roll)
    assert np.degrees(sim.state.part_values[:, flap]) == approx(2)
    assert np.isfinite(sim.controls.part_override).sum() == 2 * count
    coupled.dispose()
    drives.release()
    drives.apply(sim)
    assert np.isnan(sim.controls.part_override).all()
