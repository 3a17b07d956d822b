"""The trainer's report against the simulation."""

import re
from importlib.resources import files

import numpy as np
import pytest
from msgspec.structs import replace

import hingeline
from hingeline.aircraft.description import Handbook
from hingeline.analysis.report import report
from tests.support.toys import builtin, simulation


@pytest.fixture(scope="module")
def found():
    return report(builtin("trainer"))


def over_a_pit(count=1):
    """So that it can fly at sea level in free air."""
    sim = simulation(count=count)
    sim.external.ground_point_ned = (0, 0, 5000)
    return sim


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_every_number_in_a_real_aircrafts_file_has_a_source(name):
    text = (files("hingeline.aircraft") / f"builtin/{name}.toml").read_text(encoding="utf-8")
    covered = False
    for line in re.sub(r"(?ms)^\[+appearance.*?(?=^\[+(?!\[|appearance)|\Z)", "", text).splitlines():
        cited = bool(re.search(r"#.*\[(manual|tcds|suave|jsbsim|stevens|recalled|estimate)\]", line))
        if re.search(r"=.*\d", line.partition("#")[0]) and not line.startswith("version"):
            assert cited or covered, line
        covered = (cited and (line.startswith("#") or "= [ " in line)) or (covered and line.startswith(" "))


def test_flying_reproduces_the_top_speed(found):
    sim = over_a_pit()
    sim.reset(altitude=0, airspeed=55)
    hingeline.Autopilot(sim, airspeed=90).fly(120)
    assert sim.instruments.airspeed[0] == pytest.approx(found.performance.top_speed_m_s, rel=2e-3)


def test_flying_reproduces_the_climb_glide_ceiling_and_stalls(found):
    ours, sim, tried = found.performance, over_a_pit(5), np.linspace(40, 50, 5)
    high = tried[sim.reset(altitude=ours.ceiling_m, airspeed=tried, throttle=1).climb.argmax()]
    speeds = [ours.best_climb_speed_m_s, ours.best_glide_speed_m_s, high]
    speeds += [ours.stall_speed_m_s, ours.stall_speed_flaps_m_s]
    power, altitude = np.array([1, 0, 1, 0, 0]), [0, 0, ours.ceiling_m, 0, 0]
    sim.reset(altitude=altitude, airspeed=speeds, throttle=power, ignition=power[:, None], flaps=[0, 0, 0, 0, 1])
    start = sim.state.position_ned.copy()
    sim.step(240)
    north, _, down = (sim.state.position_ned - start).T
    assert (-down[0] / 2, north[1] / down[1]) == pytest.approx((ours.best_climb_m_s, ours.best_glide_ratio), rel=0.01)
    assert -down[2] / 2 == pytest.approx(0.5, abs=0.03)
    assert sim.instruments.airspeed == pytest.approx(speeds, rel=2e-3)
    with pytest.warns(hingeline.TrimWarning):
        assert sim.reset(altitude=0, airspeed=0.99 * ours.stall_speed_m_s, ignition=0).failed.all()


def test_flying_reproduces_the_phugoid(found):
    sim, speeds, mode = over_a_pit(), [], found.modes.phugoid
    sim.reset(altitude=0, airspeed=found.condition.airspeed_m_s)
    sim.state.velocity_ned[:, 0] += 0.5
    for _ in range(600):
        sim.step(12)
        speeds.append(sim.instruments.airspeed[0])
    peaks = [k for k in range(30, 599) if speeds[k - 1] < speeds[k] > speeds[k + 1]]
    wanted = mode.frequency_rad_s * np.sqrt(1 - mode.damping**2)
    assert 2 * np.pi / (np.diff(peaks)[0] / 10) == pytest.approx(wanted, rel=0.03)


def test_a_fit_moves_only_the_factors_that_its_figures_bear_on_and_stops_at_its_bounds():
    description = builtin("trainer").description
    faster = hingeline.load(replace(description, handbook=Handbook(stall_speed_m_s=29.0)))
    assert (faster.fit.drag, faster.fit.propeller_efficiency, faster.fit.figures) == (1, 1, ("stall_speed_m_s",))
    assert report(faster).performance.stall_speed_m_s == pytest.approx(29, rel=0.01)
    in_knots = hingeline.load(replace(description, handbook=Handbook(stall_speed_m_s=51)))
    assert in_knots.fit.max_lift == pytest.approx(0.7, abs=0.01)
    assert "max lift stopped at its bound" in in_knots.notes[0]


def test_python_control_takes_the_linear_model(found):
    import control

    sim = simulation()
    sim.reset(altitude=100)
    model = sim.linearise()
    system = control.ss(*model, states=model.states, inputs=model.inputs)
    assert np.abs(system.poles()).max() == pytest.approx(1 / found.modes.roll.time_constant_s, rel=0.05)
