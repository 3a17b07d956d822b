"""Whenever a figure is missing or not fitted, the report says why."""

import pytest
from msgspec.structs import asdict, replace

import hingeline
from hingeline.aircraft.aircraft import assemble
from hingeline.aircraft.description import Handbook
from hingeline.aircraft.ground import Launch
from hingeline.analysis.performance import takeoff_failure
from hingeline.analysis.report import evaluator_for, report
from tests.support.toys import builtin


def trainer(lacking=(), power_kw=None, **changes):
    description = builtin("trainer").description
    surfaces = [
        replace(s, controls=tuple(c for c in s.controls if c.kind not in lacking)) for s in description.surfaces
    ]
    engines = [replace(engine, power_kw=power_kw or engine.power_kw) for engine in description.engines]
    return replace(description, **{"surfaces": tuple(surfaces), "engines": tuple(engines)} | changes)


@pytest.mark.parametrize(
    ("changes", "name", "reason"),
    [
        ({"engines": ()}, "top_speed_m_s", "no engine"),
        ({"wheels": ()}, "takeoff_roll_m", "no wheels"),
        ({"lacking": ["flap"]}, "stall_speed_flaps_m_s", "no flaps"),
        ({"power_kw": 15}, "top_speed_m_s", "cannot hold its height"),
        ({"lacking": ["aileron", "rudder"]}, "best_climb_m_s", "no steady flight at full throttle"),
    ],
)
def test_each_missing_figure_has_its_reason(changes, name, reason):
    found = report(assemble(trainer(**changes)))
    assert found.missing.keys() == {key for key, figure in asdict(found.performance).items() if figure is None}
    assert reason in found.missing[name]


def test_an_aircraft_with_no_rudder_has_every_figure_and_is_fitted():
    found = report(hingeline.load(trainer(["rudder"])))
    assert found.missing == found.not_fitted == {}
    assert found.performance.top_speed_m_s == pytest.approx(found.handbook.top_speed_m_s, rel=0.03)


def test_a_handbook_figure_that_is_not_met_is_named_and_spoils_no_other():
    handbook = Handbook(stall_speed_m_s=26.0, stall_speed_flaps_m_s=20.0, top_speed_m_s=60.0, best_glide_ratio=40.0)
    aircraft = hingeline.load(trainer(["flap"], engines=(), handbook=handbook))
    found = report(aircraft)
    assert found.not_fitted.keys() == {"stall_speed_flaps_m_s", "top_speed_m_s", "best_glide_ratio"}
    assert found.performance.stall_speed_m_s == pytest.approx(26, rel=0.01)
    assert "The handbook's top_speed_m_s is not met: it has no engine." in aircraft.notes


@pytest.mark.parametrize("name", ["trainer", "jet", "delta"])
@pytest.mark.parametrize("physics", [None, "arcade", "kinematic"])
def test_the_built_in_aircraft_can_take_off(name, physics):
    assert takeoff_failure(evaluator_for(builtin(name), physics)) is None


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"engines": ()}, "no engine"),
        ({"power_kw": 15}, "cannot hold"),
        ({"launch": Launch(kind="catapult", speed_m_s=15)}, "it is launched at 15.0 m/s, and stalls at"),
    ],
)
def test_one_that_cannot_take_off_says_why(changes, reason):
    assert reason in takeoff_failure(evaluator_for(assemble(trainer(**changes))))
