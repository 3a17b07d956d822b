"""The wheels of a model that shows none, or that was saved with them up."""

import math

import numpy as np
import pytest
from pytest import approx

from hingeline import load
from hingeline.analysis.performance import takeoff_failure
from hingeline.analysis.report import evaluator_for
from tests.support import airframes as made
from tests.support.bare_models import saved
from tests.support.rigs import AFT, RIGHT, Model, drum, mirror, quaternion


def loaded(folder, soup):
    saved(folder / "plane.glb", plane=soup)
    return load(folder / "plane.glb", like="none")


@pytest.mark.slow
def test_a_short_nose_behind_a_large_propeller_gets_a_tail_wheel_on_which_it_takes_off(tmp_path):
    aircraft = loaded(tmp_path, made.monoplane(made.propeller((0, 0, 0), 2.8), root=(1.6, 0, -0.3)))
    tail, main = (wheel.contact_m for wheel in aircraft.description.wheels)
    assert main[0] < aircraft.description.mass.centre_m[0] < tail[0]
    assert main[2] < -1.4  # below the propeller
    assert 8 < math.degrees(math.atan2(tail[2] - main[2], tail[0] - main[0])) < 15
    assert takeoff_failure(evaluator_for(aircraft)) is None


def test_a_small_propeller_gets_a_nose_wheel_and_floats_are_cleared(tmp_path):
    floats = made.paired(made.pod((0.3, 1.2, -1.7), 5.2, 0.7))
    nose, main = loaded(tmp_path, made.monoplane(made.propeller((0, 0, 0), 1.9), floats)).description.wheels
    assert nose.contact_m[0] < main.contact_m[0]
    assert main.contact_m[2] < -2.05


def test_gear_that_was_saved_up_is_measured_down(tmp_path):
    model, turns = Model(made.monoplane()), {}
    main, nose = (drum(np.array(axle), RIGHT, 0.25, 0.12) for axle in ((2.9, 1.5, -1.25), (0.9, 0, -1.25)))
    for name, tyre, top, axis, angle in [
        ("Right", main, (2.9, 1.5, -0.3), AFT, -90),
        ("Left", mirror(main), (2.9, -1.5, -0.3), AFT, 90),
        ("Front", nose, (0.9, 0, -0.1), RIGHT, -90),
    ]:
        turns[model.add(name, tyre, at=top, rotation=quaternion(axis, angle))] = axis, [0, angle]
    model.clip("Gear_Retract", turns)
    (tmp_path / "plane.glb").write_bytes(model.builder.glb())
    nose, main = load(tmp_path / "plane.glb", like="none").description.wheels
    assert nose.contact_m == approx((0.9, 0, -1.5), abs=0.01)
    assert main.contact_m[1:] == approx((1.5, -1.5), abs=0.01)
    assert main.retracts


def test_a_lopsided_aircraft_is_said_to_be_one(tmp_path):
    aircraft = loaded(tmp_path, made.monoplane(made.pod((0, 1.8, -0.2), 4.5, 1.1)))
    assert any("lopsided" in note for note in aircraft.notes)


@pytest.mark.parametrize(("propeller_m", "third_name"), [(2.8, "tail_wheel"), (1.9, "nose_wheel")])
def test_it_stands_on_main_wheels_that_are_drawn_with_no_third(tmp_path, propeller_m, third_name):
    mains = made.paired(made.wheel((2.2, 1.6, -1.7)))
    aircraft = loaded(tmp_path, made.monoplane(made.propeller((0, 0, 0), propeller_m), mains, root=(1.6, 0, -0.3)))
    third, main = aircraft.description.wheels
    assert third.name == third_name
    # Balancing moves them only along the ground that the drawn tyres touch.
    slope = (third.contact_m[2] - main.contact_m[2]) / (third.contact_m[0] - main.contact_m[0])
    assert (main.contact_m[1], main.contact_m[2] + slope * (2.2 - main.contact_m[0])) == approx((1.6, -1.7), abs=0.02)
    assert any("only its main wheels" in note for note in aircraft.notes)
