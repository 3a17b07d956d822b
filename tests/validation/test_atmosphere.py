import numpy as np

from hingeline.physics.atmosphere import atmosphere
from tests.support.reference import figures


def test_it_is_within_a_thousandth_of_a_percent_of_the_1976_standard():
    altitude, *standard = np.transpose(figures("atmosphere")["rows"])
    np.testing.assert_allclose(atmosphere(altitude, 0.0), standard, rtol=1e-5)
