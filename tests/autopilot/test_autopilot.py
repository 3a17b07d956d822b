import copy
import pickle

import numpy as np
import pytest

import hingeline
from hingeline import FlightPhase, HingelineError, Runway
from tests.support.circuits import finish
from tests.support.toys import simulation

ON_FINAL = {"north": -1000, "altitude": 65, "airspeed": 36}


def test_a_reset_aircraft_starts_its_task_again_and_the_others_do_not_notice():
    sim = simulation(count=4)
    sim.reset(**ON_FINAL)
    autopilot = hingeline.Autopilot(sim)
    autopilot.land(mask=[0, 1])
    autopilot.follow([(0, 0, 100), (1500, 300, 100)], mask=[2, 3])
    finish(autopilot, sim)
    seconds, first = sim.state.time[0], sim.state.position_ned.copy()
    sim.reset(mask=[1, 3], **ON_FINAL)
    assert autopilot.finished.tolist() == [True, False, True, False]
    assert autopilot.next_waypoint[2:].tolist() == [2, 0]
    assert autopilot.phase.tolist() == [FlightPhase.STOPPED, FlightPhase.PATTERN, FlightPhase.HOLD, FlightPhase.ROUTE]
    assert np.isnan(autopilot.touchdown.distance).tolist() == [False, True, True, True]
    finish(autopilot, sim)
    assert sim.state.time[1] == seconds
    np.testing.assert_array_equal(sim.state.position_ned[[1, 3]], first[[1, 3]])


def test_one_that_is_reset_to_the_runway_takes_off_again():
    sim = simulation(count=2)
    autopilot = hingeline.Autopilot(sim)
    autopilot.fly(1)
    sim.reset(mask=[1], parked=True, east=500, heading=1.0)
    autopilot.fly(20)
    assert autopilot.phase.tolist() == [FlightPhase.HOLD, FlightPhase.TAKEOFF]
    assert sim.instruments.heading[1] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda both: pickle.loads(pickle.dumps(both))])
def test_a_copy_flies_on_bit_for_bit(copied):
    sim = simulation(count=2, world=hingeline.World(turbulence=1.0))
    autopilot = hingeline.Autopilot(sim)
    autopilot.land(mask=[0])
    autopilot.fly(10)
    twin_sim, twin = copied((sim, autopilot))
    for each in (autopilot, twin):
        each.targets.heading[1] = 1.0
        each.fly(30)
    np.testing.assert_array_equal(twin_sim.state.position_ned, sim.state.position_ned)
    assert twin_sim.instruments.heading[1] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: a.hold(altitude=np.inf), "altitude must be finite"),
        (lambda a: a.hold(altitude=5, heading="north"), "heading must be a number"),
        (lambda a: a.hold([1, 2, 3]), "one value for all"),
        (lambda a: setattr(a.targets, "airspeed", -3), "must be above 0"),
        (lambda a: a.hold(5, mach=0), "Mach number to hold must be above 0"),
        (lambda a: a.hold(5, airspeed=50, mach=0.2), "given airspeed and mach"),
        (lambda a: a.follow([]), "rows of"),
        (lambda a: a.follow([(1, 2)]), "rows of"),
        (lambda a: a.follow([(1, 2, 3), (1, 2, 3, 4)]), "rows of"),
        (lambda a: a.follow([(1, np.nan, 3)]), "must be finite"),
        (lambda a: a.follow([(1, 2, 3, 0)]), "airspeed must be above 0"),
        (lambda a: a.follow(np.ones((3, 1, 3))), "3 routes for 2 aircraft"),
        (lambda a: a.land((0, 0)), "hingeline.Runway"),
        (lambda a: a.land(mask=[5]), "mask must be"),
        (lambda a: a.land(Runway(heading=90)), "radians"),
        (lambda a: a.land(Runway(length=0)), "above 0"),
        (lambda a: a.land(Runway(north=np.nan)), "north must be one finite number"),
        (lambda a: a.update(np.nan), "seconds until the next update"),
        (lambda a: a.fly(-1), "0 or more"),
    ],
)
def test_a_bad_request_is_named_and_changes_nothing(call, message):
    autopilot = hingeline.Autopilot(simulation(count=2))
    with pytest.raises(HingelineError, match=message):
        call(autopilot)
    assert (autopilot.phase == FlightPhase.HOLD).all()
    assert (autopilot.targets.altitude == 1000).all()


def test_a_kinematic_aircraft_says_that_it_cannot_land():
    with pytest.raises(HingelineError, match="cannot land"):
        hingeline.Autopilot(simulation(physics="kinematic")).land()


def test_slips_that_would_do_nothing_or_the_wrong_thing_are_pointed_out():
    sim = simulation()
    sim.reset(altitude=500)
    autopilot = hingeline.Autopilot(sim, heading=3 * np.pi)
    with pytest.warns(UserWarning, match="radians, not degrees"):
        autopilot.hold(heading=90)
    with pytest.raises(AttributeError, match=r"targets\.altitude"):
        autopilot.altitude = 900


@pytest.mark.parametrize("frames_a_second", [25, 144, 1000])
def test_frames_of_any_length_add_up_to_the_time_that_was_asked_for(frames_a_second):
    sim = simulation()
    autopilot = hingeline.Autopilot(sim, heading=0.2)
    for _ in range(10 * frames_a_second):
        autopilot.fly(1 / frames_a_second)
    assert sim.state.time[0] == pytest.approx(10)
    assert sim.instruments.heading[0] == pytest.approx(0.2, abs=0.04)
