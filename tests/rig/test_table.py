import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from hingeline.rig.mixing import Inputs, channels_from, mixed, moved
from hingeline.rig.part import Part
from hingeline.rig.table import mixing_table


def rows(*parts, **options):
    return mixing_table(parts, **options).view(np.recarray)


def value(part, *others, share=0.6, **inputs):
    row, channels = rows(part, *others, pitch_share=share)[0], channels_from(Inputs(**inputs))
    return mixed(row, channels[row.first], channels[row.second]) / part.si_per_unit


@pytest.mark.parametrize(
    ("kind", "side", "inputs", "share"),
    [
        ("aileron", "left", {"roll": 1}, 1),
        ("aileron", "right", {"roll": 0.5}, -0.5),
        ("aileron", "centre", {"roll": 1}, 0),
        ("elevator", "centre", {"pitch": 1}, -1),
        ("elevon", "left", {"pitch": 1, "roll": 1}, -0.2),
        ("elevon", "right", {"pitch": 1, "roll": 1}, -1),
        ("stabilator", "left", {"pitch": -1}, 0.6),
        ("stabilator", "left", {"roll": 1}, 0.4),
        ("ruddervator", "right", {"yaw": 1}, 0.4),
        ("ruddervator", "left", {"pitch": 1, "yaw": 1}, -1),
        ("canard", "left", {"pitch": 1}, 1),
        ("rudder", "centre", {"yaw": -1}, -1),
        ("nozzle_pitch", "left", {"pitch": 1, "yaw": 1}, -1),
        ("nozzle_yaw", "left", {"pitch": 1, "yaw": 1}, 1),
        ("stick_pitch", "centre", {"pitch": 0.5}, 0.5),
        ("stick_roll", "centre", {"roll": -1}, -1),
        ("pedal", "right", {"yaw": 1}, 1),
    ],
)
@pytest.mark.parametrize("sense", [1, -1])
def test_a_two_way_part_takes_a_share_of_its_uneven_throw(kind, side, inputs, share, sense):
    command = share * sense
    assert value(Part("p", kind, side, -25, 15, sense=sense), **inputs) == approx(command * (15 if command > 0 else 25))


@pytest.mark.parametrize(
    ("kind", "side", "inputs", "share"),
    [
        ("flap", "left", {"flaps": 0.25}, 0.25),
        ("airbrake", "centre", {"airbrake": 1}, 1),
        ("spoiler", "left", {"airbrake": 0.5, "roll": 1}, 0.5),
        ("drag_rudder", "right", {"airbrake": 0.25, "yaw": 0.5}, 0.75),
        ("drag_rudder", "left", {"airbrake": 0.25, "yaw": 0.5}, 0.25),
        ("drag_rudder", "left", {"airbrake": 0.75, "yaw": -1}, 1),
        ("throttle_lever", "left", {"throttle_left": 1}, 0.85),
        ("throttle_lever", "right", {"throttle_right": 1.05}, 0.925),
        ("throttle_lever", "centre", {"throttle_right": 1}, 0.425),
        ("nozzle_petal", "left", {"throttle_left": 0, "throttle_right": 1}, 0.45),
        ("nozzle_petal", "left", {"throttle_left": 0.5}, 0.225),
        ("nozzle_petal", "left", {"throttle_left": 1}, 0),
        ("nozzle_petal", "right", {"throttle_right": 1.1}, 1),
        ("gear", "left", {"gear": 1}, 0),
        ("gear", "left", {"gear": 0.25}, 0.75),
        ("gear_lever", "centre", {"gear": 0}, 1),
    ],
)
def test_a_one_way_part_takes_a_share_of_its_travel(kind, side, inputs, share):
    assert value(Part("p", kind, side, -10, 50), **inputs) == approx(-10 + 60 * share)


@pytest.mark.parametrize(("alpha", "flaps", "degrees"), [(-5, 0, 0), (2, 0, 0), (12, 0, 14), (7, 0.2, 12), (20, 1, 25)])
def test_a_leading_edge_flap_follows_alpha_and_the_flaps(alpha, flaps, degrees):
    inputs = {"alpha": math.radians(alpha), "flaps": flaps}
    assert value(Part("p", "le_flap", "left", -3, 25), **inputs) == approx(degrees)
    assert value(Part("p", "le_flap", "left", -25, 3, sense=-1), **inputs) == approx(-degrees)


def test_doors_open_to_the_pose_they_were_modelled_in():
    door = Part("p", "gear_door", "left", 0, 100, rest=80)
    assert [value(door, gear=gear) for gear in (0, 0.5, 1)] == approx([0, 40, 80])


def test_the_share_and_the_detent_can_be_changed():
    assert value(Part("p", "elevon", "left", -30, 30), share=0.5, roll=1) == approx(15)
    lever = Part("p", "throttle_lever", "left", 0, 1, unit="normalized", deg_per_unit=40, extras={"ab_detent": 0.7})
    assert value(lever, throttle_left=1) == approx(0.7)


@given(st.floats(-1, 1), st.floats(-1, 1))
def test_a_round_gimbal_is_scaled_back_onto_its_ellipse(pitch, yaw):
    down = Part("p", "nozzle_pitch", "left", -20, 20, extras={"limit_shape": "ellipse"})
    right = Part("y", "nozzle_yaw", "left", -10, 10)
    reach = max(1.0, math.hypot(pitch, yaw))
    assert value(down, right, pitch=pitch, yaw=yaw) == approx(-20 * pitch / reach)
    assert value(right, down, pitch=pitch, yaw=yaw) == approx(10 * yaw / reach)


@pytest.mark.parametrize(
    "part",
    [
        Part("p", "other", rest=7),
        Part("p", "gear", max=90, rest=7, sense=0),
        Part("p", "flap", max=40, rest=7, left_to_clip=0),
    ],
)
def test_what_nothing_drives_stays_at_rest(part):
    assert value(part, flaps=1, gear=0) == approx(7)


RATES = {
    80: "aileron rudder spoiler",
    60: "elevator elevon stabilator canard drag_rudder gear_door",
    40: "airbrake nozzle_pitch nozzle_yaw",
    30: "le_flap gear",
    20: "nozzle_petal",
    10: "flap",
    900: "stick_pitch stick_roll pedal throttle_lever gear_lever",
}


@pytest.mark.parametrize(("kind", "rate"), [(kind, rate) for rate, kinds in RATES.items() for kind in kinds.split()])
def test_each_kind_moves_at_its_rate(kind, rate):
    row = rows(Part("p", kind, "left", 0, 90, rest=90))[0]
    assert math.degrees(moved(row, 0.0, math.radians(90), 0.1)) == approx(0.1 * rate)


def test_propellers_and_wheels_spin():
    propeller, wheel = rows(Part("p", "propeller", "left"), Part("w", "wheel", radius=25), metres_per_unit=0.01)
    channels = channels_from(Inputs(spin_left=200, rolling_speed=10))
    assert mixed(propeller, channels[propeller.first], 0.0) == approx(200)
    assert mixed(wheel, channels[wheel.first], 0.0) == approx(40)
    assert moved(wheel, 6.0, 40.0, 0.1) == approx(10 - math.tau)
