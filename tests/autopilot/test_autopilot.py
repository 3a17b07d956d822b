import copy
import pickle

import numpy as np
import pytest

import hingeline
from hingeline import FlightPhase, HingelineError, Runway
from tests.support.circuits import finish
from tests.support.toys import simulation

ON_FINAL = {"north": -1000, "altitude": 65, "airspeed": 36}
HILL = hingeline.HeightField([[0, 0, 0, 150, 0]] * 2, 1000)  # 3 km east of the runway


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
    with pytest.raises(AttributeError, match=r"no 'target_altitude'.*altitude, heading"):
        autopilot.target_altitude = 900
    with pytest.raises(AttributeError):
        autopilot.phase = FlightPhase.FINAL


@pytest.mark.parametrize("frames_a_second", [25, 144, 1000])
def test_frames_of_any_length_add_up_to_the_time_that_was_asked_for(frames_a_second):
    sim = simulation()
    autopilot = hingeline.Autopilot(sim, heading=0.2)
    for _ in range(10 * frames_a_second):
        autopilot.fly(1 / frames_a_second)
    assert sim.state.time[0] == pytest.approx(10)
    assert sim.instruments.heading[0] == pytest.approx(0.2, abs=0.04)


def test_the_flight_is_the_same_however_its_time_is_cut_into_calls():
    whole, framed = (simulation(world=hingeline.World(turbulence=1.0)) for _ in range(2))
    hingeline.Autopilot(whole, heading=1.0).fly(3)
    autopilot = hingeline.Autopilot(framed, heading=1.0)
    for _ in range(3 * 144):
        autopilot.fly(1 / 144)
    assert framed.snapshot().data.tobytes() == whole.snapshot().data.tobytes()


def gusty_simulation():
    return simulation(count=4, world=hingeline.World(wind_ned=(-2, 2, 0), turbulence=0.5, terrain=HILL))


def outcome(autopilot, sim):
    """The bytes of the flight and of all that the autopilot tells, after another 100 s."""
    autopilot.fly(100)
    told = autopilot.phase, autopilot.next_waypoint, autopilot.finished, autopilot.go_arounds, *autopilot.touchdown
    targets = (getattr(autopilot.targets, name) for name in dir(autopilot.targets))
    return [array.tobytes() for array in (sim.snapshot().data, *told, *targets)]


@pytest.mark.parametrize("seconds", [0, 5.013, 45.02])
def test_a_hold_a_route_a_take_off_and_a_landing_replay_bit_for_bit_from_a_snapshot(seconds):
    """Saved before the first update; between two updates, in the take-off run; and in the landing's roll-out."""
    sim = gusty_simulation()
    sim.reset(**ON_FINAL)
    sim.reset(mask=[2], parked=True)
    autopilot = hingeline.Autopilot(sim)
    autopilot.hold(80, np.pi / 2, indicated_airspeed=42, mask=[0])
    autopilot.follow([(-200, 0, 100), (900, -400, 130), (1300, -1400, 130)], mask=[1])
    autopilot.land(mask=[3])
    autopilot.fly(seconds)
    if seconds:
        assert autopilot.phase[3] == (FlightPhase.FINAL if seconds < 10 else FlightPhase.ROLLOUT)
        assert seconds > 10 or autopilot.phase[2] == FlightPhase.TAKEOFF
    saved, pickled, altitudes = sim.snapshot(), pickle.dumps(sim), autopilot.targets.altitude
    saved_altitudes, first = altitudes.copy(), outcome(autopilot, sim)
    assert autopilot.finished.tolist() == [False, True, False, True]

    autopilot.follow(np.full((7, 3), 900.0))
    autopilot.fly(1.01)
    sim.restore(saved)
    np.testing.assert_array_equal(altitudes, saved_altitudes)
    assert outcome(autopilot, sim) == first

    other = gusty_simulation()
    others_autopilot = hingeline.Autopilot(other, altitude=2000)
    other.restore(pickle.loads(pickle.dumps(saved)))
    assert outcome(others_autopilot, other) == first

    restored = gusty_simulation()
    restored.restore(saved)
    for twin in (restored, pickle.loads(pickled)):
        assert outcome(hingeline.Autopilot(twin), twin) == first


def test_a_new_autopilot_holds_what_it_finds_unless_it_is_resuming_a_saved_flight():
    sim = simulation(count=2)
    hingeline.Autopilot(sim, altitude=1500).fly(1)
    partly_reset, given_a_target = copy.deepcopy(sim), copy.deepcopy(sim)
    partly_reset.reset(mask=[1], altitude=700)
    assert hingeline.Autopilot(partly_reset).targets.altitude == pytest.approx([1500, 700])
    assert hingeline.Autopilot(given_a_target, heading=1.0).targets.altitude == pytest.approx(1000, abs=2)
    assert hingeline.Autopilot(sim).targets.altitude == pytest.approx(1000, abs=2)


def test_a_snapshot_from_before_the_autopilot_restarts_its_task():
    sim = simulation()
    sim.advance(1)
    saved, autopilot = sim.snapshot(), hingeline.Autopilot(sim)
    autopilot.follow([(1000, 100, 1020), (3000, 0, 1000)])
    first = outcome(autopilot, sim)
    sim.restore(saved)
    assert outcome(autopilot, sim) == first


def test_a_refused_new_autopilot_leaves_the_old_ones_task_alone():
    sim = simulation()
    autopilot = hingeline.Autopilot(sim, altitude=1200)
    with pytest.raises(HingelineError, match="must be above 0"):
        hingeline.Autopilot(sim, altitude=500, airspeed=-1)
    assert autopilot.targets.altitude[0] == 1200
