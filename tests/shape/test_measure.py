import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hingeline.shape.layout import NoAircraftError
from hingeline.shape.measure import measure
from tests.support import airframes as made


@given(
    length=st.floats(3.5, 9),
    chord=st.floats(1.0, 2.2),
    taper=st.floats(0.3, 1),
    sweep=st.floats(-15, 25),
    dihedral=st.floats(-4, 10),
    incidence=st.floats(0, 4),
    unit=st.sampled_from([0.01, 1, 100]),
)
def test_any_plain_wing_is_measured_in_any_unit(length, chord, taper, sweep, dihedral, incidence, unit):
    sizes = {"length": length, "chord": chord, "taper": taper}
    layout = measure(unit * made.monoplane(**sizes, sweep=sweep, dihedral=dihedral, incidence=incidence)).layout
    semi_span = length * math.cos(math.radians(dihedral))
    assert layout.wing.span / unit == pytest.approx(semi_span, rel=0.01)
    assert layout.wing.area / unit**2 == pytest.approx(semi_span * chord * (1 + taper) / 2, rel=0.02)
    assert layout.wing.sweep_deg == pytest.approx(sweep, abs=1)
    assert layout.wing.dihedral_deg == pytest.approx(dihedral, abs=1)
    assert layout.wing.incidence_deg == pytest.approx(incidence, abs=0.3)
    assert layout.tailplane.area / unit**2 == pytest.approx(1.7 * 0.85, rel=0.08)
    assert len(layout.wings) == len(layout.fins) == 1
    assert layout.canard is None


def test_a_fine_mesh_shows_its_aerofoil():
    wing = measure(made.monoplane(thickness=0.15, camber=0.04)).layout.wing
    assert wing.thickness == pytest.approx(0.15, abs=0.005)
    assert wing.camber == pytest.approx(0.04, abs=0.004)


def test_a_single_sheet_is_a_wing():
    assert measure(made.monoplane(thickness=0)).layout.wing.area == pytest.approx(7.5, rel=0.01)


def test_a_cranked_wing_keeps_its_corner():
    inner, outer = made.wing(length=2), made.wing(root=(2, 2, -0.3), length=3, taper=0.4)
    wing = measure(np.concatenate([made.fuselage(), inner, outer, made.tailplane(), made.fin()])).layout.wing
    assert wing.stations == pytest.approx([0, 2, 5], abs=0.08)
    assert wing.chords == pytest.approx([1.5, 1.5, 0.6], abs=0.03)


def test_struts_wheels_a_propeller_and_streaks_are_no_surfaces():
    struts = made.paired(made.panel((2.3, 0.5, -0.5), 2.3, 0.15, dihedral=28))
    streak = np.array([[[-9, 6, 1], [20, 6, 1], [20, 6.001, 1]]])
    shape = measure(made.monoplane(struts, made.tricycle(), made.propeller((0, 0, 0), 1.9), streak, root=(2, 0, 0.6)))
    assert len(shape.layout.surfaces) == 3
    assert shape.layout.wing.area == pytest.approx(7.5, rel=0.01)
    assert (shape.span, shape.length) == pytest.approx((10, made.fin()[..., 0].max()))
    assert shape.propellers[0].diameter == pytest.approx(1.9, rel=0.02)
    assert shape.gear.main == pytest.approx([2.9, 1.2, -1.3])
    assert shape.gear.third == pytest.approx([0.9, 0, -1.3])


def test_nacelles_are_neither_wing_nor_wheels():
    shape = measure(made.airliner())
    assert shape.layout.wing.area == pytest.approx(17 * math.cos(math.radians(5)) * 3.75, rel=0.02)
    [nacelle] = shape.nacelles
    assert nacelle.intake == pytest.approx([12, 6, -1.7], abs=0.2)
    assert shape.gear is None
    assert not shape.propellers


def test_the_fuselage_is_measured_without_wing_or_fin():
    body = measure(made.monoplane()).body
    assert (body.widths.max(), body.heights.max()) == pytest.approx((1.1, 1.3), rel=0.1)
    assert np.abs(body.up).max() < 0.1


def test_a_taildragger_rests_on_its_tail():
    gear = measure(made.monoplane(made.paired(made.wheel((1.9, 1, -1.4))), made.wheel((7.5, 0, -0.4), 0.1))).gear
    assert not gear.is_tricycle
    assert gear.third == pytest.approx([7.5, 0, -0.4], abs=0.06)


def test_a_flying_wing_has_nothing_else():
    shape = measure(made.flying_wing())
    assert shape.layout.surfaces == [shape.layout.wing]
    assert shape.layout.wing.area == pytest.approx(39, rel=0.01)
    assert shape.body is None


def test_a_v_tail_is_a_tailplane_with_dihedral():
    layout = measure(made.v_tail()).layout
    assert layout.tailplane.dihedral_deg == pytest.approx(38, abs=1)
    assert not layout.fins


def test_a_canard_with_twin_fins():
    layout = measure(made.canard()).layout
    assert layout.tailplane is None
    assert layout.canard.span == pytest.approx(1.7, abs=0.05)
    [fin] = layout.fins
    assert fin.quarter_chord[1] == pytest.approx(2.5, abs=0.02)


def test_a_close_coupled_canard_overlaps_its_delta():
    delta = made.wing(root=(3, 0, -0.2), length=3, chord=4.6, taper=0.1, sweep=46, thickness=0.04)
    front = made.tailplane(root=(3.1, 0, 0.2), length=1.4, chord=1.1, taper=0.3, sweep=40, thickness=0.05)
    layout = measure(np.concatenate([made.fuselage(), delta, front, made.fin()])).layout
    assert layout.canard.area == pytest.approx(1.4 * 1.1 * 0.65, rel=0.05)


def test_a_biplane_has_two_wings():
    assert [wing.area for wing in measure(made.biplane()).layout.wings] == pytest.approx([7.5, 7.5], rel=0.02)


def test_a_t_tail_sits_on_its_fin():
    layout = measure(made.glider()).layout
    assert layout.tailplane.quarter_chord[2] == pytest.approx(1.7, abs=0.02)
    assert layout.fins[0].stations[-1] == pytest.approx(1.7, abs=0.1)


@pytest.mark.parametrize("soup", [made.fuselage(), np.zeros((0, 3, 3)), np.ones((4, 3, 3)), made.fin()])
def test_what_has_no_wing_is_refused(soup):
    with pytest.raises(NoAircraftError):
        measure(soup)


@given(seed=st.integers(0, 10_000), count=st.integers(1, 40), flatness=st.sampled_from([0, 0.02, 1]))
def test_random_triangles_are_measured_or_refused(seed, count, flatness):
    soup = np.random.default_rng(seed).normal(size=(count, 3, 3)) * [1, 1, flatness]
    try:
        shape = measure(soup)
    except NoAircraftError:
        return
    assert all(np.isfinite(s.leading_edges).all() and s.area > 0 for s in shape.layout.surfaces)
