"""The built-in jet against the F-16."""

import numpy as np
import pytest

from hingeline.analysis import performance
from hingeline.analysis.report import evaluator_for, report
from tests.support.reference import FOOT, POUND_FORCE, figures
from tests.support.toys import builtin, simulation

F16 = figures("f16")


def test_the_trim_angle_of_attack_is_within_three_tenths_of_a_degree():
    speeds = np.array(F16["trim"]["airspeed_ft_s"]) * FOOT
    trim = simulation("jet", count=len(speeds)).reset(altitude=20, airspeed=speeds)
    assert not trim.failed.any()
    np.testing.assert_allclose(np.degrees(trim.alpha), F16["trim"]["alpha_deg"], rtol=0, atol=0.3)


@pytest.mark.parametrize(("rating", "throttle"), [("dry_lbf", 1.0), ("reheat_lbf", 1.1)])
def test_thrust_is_within_twelve_percent(rating, throttle):
    table = F16["thrust"]
    mach, altitude_ft = (grid.ravel() for grid in np.meshgrid(table["mach"], table["altitude_ft"]))
    sim = simulation("jet", count=len(mach))
    sim.reset(altitude=altitude_ft * FOOT + 3, mach=mach, trim=False, throttle=throttle)
    np.testing.assert_allclose(sim.state.thrust[:, 0] / POUND_FORCE, np.ravel(table[rating]), rtol=0.12)


def test_the_top_speed_at_sea_level_is_just_supersonic():
    assert performance.top_speed(evaluator_for(builtin("jet"))) / 340.294 == pytest.approx(1.16, abs=0.005)


@pytest.mark.filterwarnings("ignore::hingeline.TrimWarning")
def test_it_reaches_mach_two_at_eleven_kilometres():
    mach = np.arange(1.505, 2.3, 0.01)
    holds = ~simulation("jet", count=len(mach)).reset(altitude=11_000, mach=mach).failed
    assert mach[holds].max() == pytest.approx(F16["recalled"]["top_mach"], abs=0.05)
    assert holds[mach < mach[holds].max()].all()


def test_it_is_stable_there_with_or_without_its_control_laws():
    found = report(builtin("jet"), altitude=11_000, airspeed=1.95 * 295.07)
    assert 0.2 < found.static_margin < 0.3
    assert found.derivatives["Cn_beta"] > 0.1
    for modes in (found.modes, found.bare_modes):
        assert min(modes.short_period.damping, modes.dutch_roll.damping) > 0
    sim = simulation("jet")
    sim.reset(altitude=11_000, mach=1.95)
    assert np.linalg.eigvals(sim.linearise().A).real.max() < 1e-3
