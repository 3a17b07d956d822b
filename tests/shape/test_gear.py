"""Wheels are found however plainly they are drawn, and nothing else that hangs low is taken for one."""

import numpy as np
import pytest
from pytest import approx

from hingeline.shape.measure import measure
from tests.support import airframes as made
from tests.support.airframes import paired, pod, wheel
from tests.support.non_aircraft import block

AERIAL = block((0.9, 0, -0.95), (0.03, 0.01, 0.7))
MAINS = paired(wheel((2.9, 1.2, -1.3)))
FORWARD_MAINS = paired(wheel((2.0, 1.2, -1.3)))

# Each has its main wheel's contact point and its nose or tail wheel's.
GEARS = {
    "three blocks": (
        [block((0.9, 0, -1.1), (0.4, 0.1, 0.4)), paired(block((2.9, 1.2, -1.1), (0.4, 0.1, 0.4)))],
        (2.9, 1.2, -1.3, 0.9, 0, -1.3),
    ),
    "a low nose wheel": ([wheel((0.9, 0, -1.7)), MAINS], (2.9, 1.2, -1.3, 0.9, 0, -1.7)),
    "main wheels under the spar, and a tail wheel": (
        [paired(wheel((2.6, 1.2, -1.3))), wheel((7.5, 0, -0.55), 0.12)],
        (2.6, 1.2, -1.3, 7.5, 0, -0.55),
    ),
    "an aerial under a taildragger's nose": (
        [AERIAL, FORWARD_MAINS, wheel((7.5, 0, -0.5), 0.1)],
        (2.0, 1.2, -1.3, 7.5, 0, -0.5),
    ),
}
NO_GEAR = {
    "gear pods and an aerial": [paired(pod((2.2, 1.5, -0.65), 3, 0.5)), block((0.9, 0, -0.7), (0.03, 0.01, 0.4))],
    "tanks": [paired(pod((0.8, 1.2, -0.9), 3.5, 0.45))],
    "blade aerials": [paired(block((2, 0.8, -0.7), (0.04, 0.01, 0.8)))],
}


@pytest.mark.parametrize("kind", GEARS)
def test_it_stands_on_its_wheels(kind):
    pieces, contacts = GEARS[kind]
    gear = measure(made.monoplane(*pieces)).gear
    assert (*gear.main, *gear.third) == approx(contacts, abs=0.06)


@pytest.mark.parametrize("kind", NO_GEAR)
def test_what_hangs_low_is_not_a_wheel(kind):
    assert measure(made.monoplane(*NO_GEAR[kind])).gear is None


def test_a_short_wing_or_a_second_body_makes_it_lopsided_and_a_probe_does_not():
    stub = made.panel((2, 0, -0.3), 2.5, 1.5) * [1, -1, 1]
    short = np.concatenate([made.fuselage(), made.panel((2, 0, -0.3), 5, 1.5), stub, made.tailplane(), made.fin()])
    assert measure(short).is_lopsided
    assert measure(made.monoplane(pod((0, 1.8, -0.2), 4.5, 1.1))).is_lopsided
    assert not measure(made.monoplane(pod((1, 3, -0.3), 1.5, 0.1))).is_lopsided


def test_the_cylinders_of_a_radial_engine_are_not_wheels():
    cylinders = paired(block((0.35, 0.45, -0.65), (0.3, 0.25, 0.4)))
    shape = measure(made.monoplane(cylinders, root=(1.2, 0, -0.3)), [made.propeller((0, 0, 0), 2.6)])
    assert shape.propellers
    assert shape.gear is None
