import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from hingeline.aircraft.description import Fuselage, Station
from hingeline.aircraft.lattice import Lattice
from hingeline.aircraft.planform import strips_of
from tests.support.toys import glider, surface

TUBE = Fuselage(stations=tuple(Station(aft_m=aft, up_m=0, width_m=1, height_m=1) for aft in (-3.0, 30.0)))


def fin(root, tip, chord=1.0, aft=5.0):
    return surface([((aft, 0, root), chord), ((aft, 0, tip), chord)], role="fin", mirrored=False)


def described(*surfaces, fuselage=TUBE):
    return replace(glider(*surfaces).description, fuselage=fuselage)


def side_force(description):
    """The fins' own, over dynamic pressure and per radian of sideslip."""
    lattice = Lattice(description)
    return -lattice.normal_forces(-lattice.normals[:, 1]) @ lattice.normals[:, 1]


def test_a_slender_fin_on_a_tube_has_the_side_force_of_slender_body_theory():
    tip, radius = 1.5, 0.5
    slit = (tip + radius) ** 2 / tip  # Joukowski's map of the section
    assert side_force(described(fin(radius, tip, chord=20.0))) == pytest.approx(
        np.pi / 2 * (slit**2 - 16 * radius**2), rel=0.02
    )


@settings(max_examples=10)
@given(st.floats(0.0, 0.7))
def test_it_does_not_matter_where_in_the_fuselage_a_fin_starts(root):
    assert side_force(described(fin(root, 2.0))) == pytest.approx(side_force(described(fin(0.5, 2.0))))


def test_a_ventral_fin_and_a_fin_in_two_parts_do_not_overlap():
    for pair in ((fin(0.5, 2.0), fin(-0.5, -1.2)), (fin(0.5, 0.7), fin(0.7, 3.0))):
        heights = sorted(sorted((strip.start[2], strip.end[2])) for strip in strips_of(described(*pair)))
        assert np.diff(np.ravel(heights)).min() > -1e-9


@pytest.mark.parametrize("height", [0.0, 1.5, 1.6])
def test_a_tailplane_at_either_end_raises_the_fins_aspect_ratio_unless_told_not_to(height):
    tailplane = surface([((5, 0, height), 1.0), ((5, 2, height), 1.0)], role="tailplane")
    open_fin = replace(fin(0.0, 1.5), end_plates=False)
    alone, sealed, gapped = (
        side_force(described(*surfaces, fuselage=Fuselage()))
        for surfaces in ((fin(0.0, 1.5),), (fin(0.0, 1.5), tailplane), (open_fin, tailplane))
    )

    def helmbold(aspect_ratio):
        return aspect_ratio / (2 + np.hypot(aspect_ratio, 2))

    assert sealed / alone == pytest.approx(helmbold(1.7 * 1.5) / helmbold(1.5), rel=0.1)  # DATCOM, fig. 5.3.1.1-22b
    assert alone < gapped < 0.95 * sealed


def test_a_low_wing_adds_sidewash_at_the_fin_and_a_high_wing_takes_it_away():
    def yaw_stiffness(up):
        wing = surface([((0, 0, up), 1.0), ((0, 4, up), 1.0)])
        return Lattice(described(wing, fin(0.5, 2.0))).static_derivatives().yaw_stiffness

    # The fin is twice as tall as the body is deep.
    of_fin = side_force(described(fin(0.5, 2.0))) * 5.0
    assert yaw_stiffness(-0.5) - yaw_stiffness(0.5) == pytest.approx(0.4 * of_fin / 2, rel=0.03)  # DATCOM 5.4.1
