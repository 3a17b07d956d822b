"""A newcomer's take-off, with nothing touched but what the hints name."""

import math

import msgspec
import numpy as np
import pytest

import hingeline
from hingeline.aircraft.file import builtin_description
from hingeline.loft.model import lofted_aircraft
from hingeline.server.pilot import Pilot
from tests.support.newcomer import Newcomer

GUSTY_CROSSWIND = {"wind_ned": (-3, 5, 0), "gustiness": 0.3, "turbulence": 1.0}


def newcomer(aircraft="trainer", physics=None, **weather):
    world = hingeline.World(terrain=hingeline.landscape(), **weather)
    aircraft = hingeline.load(aircraft) if isinstance(aircraft, str) else aircraft
    pilot = Pilot(hingeline.Simulation(aircraft, physics=physics, world=world, seed=0))
    pilot.stride = 6
    return Newcomer(pilot)


def degrees(track, name):
    return (np.degrees([getattr(gauges, f"{name}_rad") for gauges in track]) + 180) % 360 - 180


def assert_climbs_straight(track, most_deg=2):
    assert not any(gauges.crashed or gauges.on_ground or gauges.stall_warning for gauges in track)
    assert np.abs(degrees(track, "heading")).max() < most_deg
    assert np.abs(degrees(track, "bank")).max() < most_deg
    assert degrees(track, "pitch").max() < 25
    assert (np.diff([gauges.altitude_m for gauges in track[::100]]) > 0).all()


@pytest.mark.parametrize("rotates", [True, False])
@pytest.mark.parametrize("aircraft", ["trainer", "jet", "delta"])
def test_a_take_off_climbs_straight_for_two_minutes(aircraft, rotates):
    (page := newcomer(aircraft)).take_off(rotates)
    assert not page.sank_back
    assert_climbs_straight(page.fly(120))


@pytest.mark.parametrize("model", ["addmix_cessna172/cessna172.glb", "fam_a319/A319.glb", "fam_p40/P40.glb"])
def test_so_does_a_dropped_aircraft(shared, model):
    (page := newcomer(str(shared / "models" / model))).take_off()
    assert_climbs_straight(page.fly(122)[40:], most_deg=5)


def test_one_with_no_ailerons_is_levelled_by_its_rudder():
    description = builtin_description("trainer")
    wing, *others = description.surfaces
    wing = msgspec.structs.replace(wing, controls=tuple(each for each in wing.controls if each.kind != "aileron"))
    (page := newcomer(lofted_aircraft(msgspec.structs.replace(description, surfaces=(wing, *others))))).take_off()
    track = page.fly(120)
    assert np.abs(degrees(track, "bank")).max() < 15
    assert np.ptp(degrees(track[-600:], "heading")) < 10
    assert track[-1].height_m > 200


def test_a_crosswind_does_not_swing_it_off_the_runway_or_upset_the_climb():
    (page := newcomer(**GUSTY_CROSSWIND)).take_off()
    assert abs(page.pilot.sample().position_ned_m[1]) < 22.5
    assert_climbs_straight(page.fly(120)[200:], most_deg=12)


def test_a_bank_that_the_pilot_sets_is_left_alone_and_level_wings_are_held_again():
    (page := newcomer()).take_off()
    page.fly(60)
    while page.tick(roll=0.3).bank_rad < math.radians(20):
        pass
    turning = page.fly(8, roll=0.0)
    assert 15 < degrees(turning, "bank").min() < degrees(turning, "bank").max() < 35
    while page.tick(roll=-0.3).bank_rad > math.radians(4):
        pass
    track = page.fly(90, roll=0.0)
    assert np.ptp(degrees(track[100:], "heading")) < 5 < 30 < degrees(track, "heading").min()


@pytest.mark.parametrize("lever", ["trim", "throttle"])
def test_the_pilot_has_the_trim_back_where_it_stands_on_moving_a_lever(lever):
    (page := newcomer("jet")).take_off()
    page.fly(30)
    climbing = page.pilot.sample().controls.trim
    assert abs(climbing - page.controls.trim) > 0.03
    page.tick(**{lever: getattr(page.controls, lever) - (0.2 if lever == "throttle" else 0.001)})
    page.fly(5)
    assert page.controls.trim == page.pilot.sample().controls.trim == pytest.approx(climbing, abs=0.002)
    page.tick(trim=0.3)
    assert page.pilot.sample().controls.trim == 0.3
