"""The built-in jet against the F-16."""

import numpy as np
import pytest

from hingeline.analysis import performance
from hingeline.analysis.report import evaluator_for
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
    assert performance.top_speed(evaluator_for(builtin("jet"))) / 340.294 == pytest.approx(1.17, abs=0.005)
