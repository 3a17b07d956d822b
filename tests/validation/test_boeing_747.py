"""A rigid 747 from its geometry against the real one, which flexes. The errors are those that the manual prints."""

import pytest

from tests.support.published import balanced, derivatives_and_modes
from tests.support.reference import figures

BOEING = figures("boeing_747")
# The short period's and the Dutch roll's frequency errors in percent, and then their damping ratios.
RESULTS = {"mach_065": (15, 17, 0.63, 0.15), "mach_080": (14, 8, 0.49, 0.08), "mach_090": (-5, 12, 0.52, 0.09)}


@pytest.fixture(scope="module")
def geometry():
    return balanced(BOEING["geometry"], BOEING["mach_065"])


@pytest.mark.parametrize("name", RESULTS)
def test_the_bare_frequencies_are_within_a_quarter(geometry, name):
    case = BOEING[name]
    _, modes = derivatives_and_modes(geometry, case)
    ours = {mode: getattr(modes, mode) for mode in ("short_period", "dutch_roll")}
    errors = [100 * (found.frequency_rad_s / case[mode][0] - 1) for mode, found in ours.items()]
    assert max(map(abs, errors)) < 25
    assert errors == pytest.approx(RESULTS[name][:2], abs=0.5)
    assert [found.damping for found in ours.values()] == pytest.approx(RESULTS[name][2:], abs=0.005)


def test_mach_number_raises_its_lift_slope_as_it_does_the_real_ones(geometry):
    slow, fast = (BOEING[name] for name in ("mach_065", "mach_090"))
    ours = [derivatives_and_modes(geometry, case)[0]["CL_alpha"] for case in (slow, fast)]
    theirs = [case["derivatives"]["CL_alpha"] for case in (slow, fast)]
    assert ours[1] / ours[0] == pytest.approx(theirs[1] / theirs[0], rel=0.1)
