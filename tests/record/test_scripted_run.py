import math

import pytest
from msgspec import structs

from hingeline.record.scripted_run import HoldTargets, RunSummary
from tests.support.recordings import circling


def moment(height_m=1.0, north_m=0.0, speed=0.0, throttle=1.0, brake=0.0, **gauges):
    gauges = {"on_ground": height_m <= 1, "height_m": height_m, "altitude_m": height_m, "airspeed_m_s": speed} | gauges
    blank = circling(0, **gauges)
    controls = structs.replace(blank.controls, throttle=throttle, brake=brake)
    return structs.replace(
        blank, position_ned_m=(north_m, 0, -height_m), velocity_ned_m_s=(speed, 0, 0), controls=controls
    )


def told(*moments, **targets):
    outcome = RunSummary(moments[0], in_air=not moments[0].instruments.on_ground)
    for time_s, each in enumerate(moments[1:], 1):
        outcome.add(time_s, each)
    return outcome.in_words(HoldTargets(**targets))


PARKED, FLYING = moment(), moment(300, speed=40)


@pytest.mark.parametrize(
    ("moments", "words"),
    [
        ([PARKED, moment(throttle=0)], "It never left the ground. It stood still, with the throttle shut."),
        ([PARKED, moment(brake=1)], "It never left the ground. It stood still, with the brakes on."),
        (
            [PARKED, moment(1, 3, 6)],
            "It never left the ground. It rolled 3 m and ended at 6.0 m/s, still gaining speed.",
        ),
        (
            [PARKED, moment(1.1, 900, 12, stalled=True), moment(1, 1200, 12)],
            "It never left the ground. It rolled 1,200 m and ended at 12.0 m/s.",
        ),
        (
            [PARKED, *[moment(crashed=True, crash_cause=4)] * 2],
            "It crashed: overturned, at 1.0 s. It never left the ground.",
        ),
        ([PARKED, FLYING, moment(speed=20), moment(1.1, speed=9), PARKED], "It landed at 2.0 s, and came to a stop."),
        ([FLYING, moment(speed=20)], "It landed at 1.0 s, and ended on the ground at 20.0 m/s."),
        ([FLYING, PARKED, FLYING], "It touched the ground at 1.0 s. It ended at 300 m and 40.0 m/s, heading 000."),
        (
            [FLYING, moment(200, stalled=True), moment(crashed=True, crash_cause=3)],
            "It stalled at 1.0 s. It crashed: wing strike, at 2.0 s.",
        ),
        (
            [FLYING, moment(200, speed=20, stalled=True)],
            "It stalled at 1.0 s. It ended at 200 m and 20.0 m/s, heading 000, stalled.",
        ),
    ],
)
def test_it_says_what_happened(moments, words):
    assert told(*moments) == words


def test_only_the_targets_that_were_missed_are_named():
    met = told(PARKED, FLYING, altitude_m=305, heading_rad=math.radians(358), airspeed_m_s=41)
    assert met == "It ended at 300 m and 40.0 m/s, heading 000."
    missed = told(PARKED, moment(300, speed=40, climb_m_s=2), altitude_m=9000, heading_rad=math.pi, airspeed_m_s=90)
    assert missed == (
        f"{met} It was 8,700 m below its target of 9,000 m, climbing at 2.0 m/s. "
        "It was not at its target airspeed of 90 m/s. It was not on its target heading of 180."
    )
