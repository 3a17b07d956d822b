"""The estimator's errors that docs/validation.md gives. Run with -s to print them."""

import numpy as np
import pytest

from hingeline.estimate.real_types.nearest import NearestTypes
from hingeline.estimate.real_types.proportions import UNKNOWN, proportions_of_type
from hingeline.estimate.real_types.table import real_types


def relatives(real):
    """Types that share a name with it, or a maker and nearly its span."""
    return [
        other
        for other in real_types()
        if (other.name.split()[0] == real.name.split()[0] and abs(other.span_m / real.span_m - 1) < 0.1)
        or not set(real.aliases.split()).isdisjoint(other.aliases.split())
    ]


def errors(real, left_out):
    own = proportions_of_type(real)._replace(log_propeller=UNKNOWN)  # the table's is derived from the power
    found = NearestTypes(own, left_out=left_out).estimate(real.span_m)
    strength, true = (each.engines * (each.power_kw + each.thrust_n) for each in (found, real))
    return abs(found.mass_kg / real.mass_kg - 1), abs(strength / true - 1) if true else np.nan


@pytest.mark.slow
@pytest.mark.parametrize(
    ("left_out", "limits"), [(lambda real: [real], (0.13, 0.43, 0.19)), (relatives, (0.13, 0.44, 0.19))]
)
def test_each_type_is_estimated_from_the_others(left_out, limits):
    mass, strength = np.transpose([errors(real, left_out(real)) for real in real_types()])
    found = np.median(mass), np.quantile(mass, 0.9), np.nanmedian(strength)
    print("Median and 90th percentile in mass, and median in power or thrust:", np.round(found, 3))
    assert (np.round(found, 2) <= limits).all()
