"""Measuring a mesh, whatever hangs on the aircraft and however the mesh is made."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from hingeline.shape.layout import NoAircraftError
from hingeline.shape.measure import measure, scaled
from tests.support import airframes as made
from tests.support.airframes import paired, panel, pod
from tests.support.non_aircraft import block


@given(
    length=st.floats(3.5, 9),
    chord=st.floats(1.0, 2.2),
    taper=st.floats(0.3, 1),
    sweep=st.floats(-15, 25),
    dihedral=st.floats(-4, 10),
    incidence=st.floats(0, 4),
    unit=st.sampled_from([0.01, 1, 100]),
)
@pytest.mark.slow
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


WINGLETS = paired(panel((2.2, 5, -0.3), 0.9, 1.3, taper=0.4, sweep=40, dihedral=72, thickness=0.08))
VENTRAL_FIN = panel((6.6, 0, -0.1), 0.75, 1.3, taper=0.6, dihedral=-90, thickness=0.06)
STORES = paired(np.concatenate([part for y in (1.6, 2.8) for part in (
    pod((1.2, y, -0.85), 2.8, 0.4), panel((2.2, y, -0.7), 0.4, 1.0, dihedral=90, thickness=0.06)
)]))  # fmt: skip
CLUTTER = {
    "tip tanks": paired(pod((1.4, 4.8, -0.3), 2.8, 0.4)),
    "stores on pylons": STORES,
    "floats": paired(np.concatenate([pod((0.3, 1.2, -1.7), 5.2, 0.7, 0.55), block((2, 1.2, -1), (0.15, 0.03, 1.2))])),
    "gear doors": paired(np.concatenate([block((3.1, 1.35, -0.8), (0.7, 0.01, 0.8)), made.wheel((3.1, 1.2, -1.5))])),
    "wing fences": paired(block((2.75, 3, -0.2), (1.6, 0.01, 0.25))),
    "root fairings": paired(panel((1.6, 0.4, -0.3), 0.4, 2.8, taper=0.54, sweep=10)),
    "strakes": paired(panel((0.3, 0.3, -0.3), 0.6, 3.0, taper=0.4, sweep=66, thickness=0.03)),
    "wires": paired(np.array([[[2.5, 4, -0.3], [aft, 0, up], [aft, 0, up + 0.01]] for aft, up in ((7, 1.6), (2, -1))])),
    "a propeller's blur": pod((0.1, 0, 0), 0.01, 2.0),
    "a second skin": made.monoplane() + np.array([0.003, 0, 0.004]),
    "winglets": WINGLETS,
    "a ventral fin": VENTRAL_FIN,
    "a dorsal fin": panel((4.8, 0, 0.25), 0.55, 2.6, taper=0.2, sweep=70, dihedral=90, thickness=0.02),
}  # fmt: skip


@pytest.mark.parametrize("clutter", CLUTTER)
def test_clutter_is_no_surface_and_no_engine(clutter):
    shape = measure(made.monoplane(CLUTTER[clutter]))
    [wing], tailplane, [fin] = shape.layout.wings, shape.layout.tailplane, shape.layout.fins
    assert (wing.area, tailplane.area) == approx((7.5, 1.7 * 0.85), rel=0.06)
    assert (wing.sweep_deg, wing.dihedral_deg, fin.stations[-1]) == approx((0, 0, 1.7), abs=1)
    assert fin.stations[-1] == approx(1.7, abs=0.05)
    assert shape.layout.canard is None
    assert not shape.nacelles
    assert len(shape.propellers) == ("propeller" in clutter)


def test_a_lowered_flap_is_part_of_the_wing_but_not_of_its_incidence():
    fixed = made.wing(over=(0, 0.75), length=2.5), made.wing(root=(2, 2.5, -0.3), length=2.5)
    flaps = paired(panel((3.13, 0, -0.3), 2.5, 0.37, incidence=35))
    wing = measure(np.concatenate([made.fuselage(), *fixed, flaps, made.tailplane(), made.fin()])).layout.wing
    assert wing.area == approx(7.5, rel=0.03)
    assert wing.incidences_deg == approx(0, abs=1)


def test_winglets_and_a_ventral_fin_are_listed_apart():
    layout = measure(made.monoplane(WINGLETS, VENTRAL_FIN)).layout
    [winglet], [ventral] = layout.winglets, layout.ventral_fins
    assert winglet.stations[-1] == approx(-0.3 + 0.9 * np.sin(np.radians(72)), abs=0.05)
    assert ventral.stations[0] == approx(-0.85, abs=0.05)


def test_plates_on_the_tips_are_the_fins_of_a_wing_that_has_no_other():
    plates = paired(panel((6.8, 10, 0), 1.8, 1.8, taper=0.6, dihedral=90))
    layout = measure(np.concatenate([made.flying_wing(), plates])).layout
    assert [fin.area for fin in layout.fins] == approx([1.8 * 1.8 * 0.8], rel=0.05)
    assert not layout.winglets


def test_twin_booms_carry_the_tail():
    booms, fins = paired(pod((1.5, 1.7, 0), 6.4, 0.35)), paired(made.fin(root=(6.7, 1.7, 0)))
    soup = [pod((0, 0, 0), 4.4, 1.1), made.wing(root=(2, 0, 0)), made.tailplane(taper=1), booms, fins]
    shape = measure(np.concatenate(soup))
    assert (shape.layout.wing.area, shape.layout.tailplane.area) == approx((7.5, 1.7), rel=0.03)
    assert [boom.front[1] for boom in shape.booms] == approx([1.7], abs=0.05)
    assert not measure(made.monoplane()).booms


@pytest.mark.parametrize("hub", [(0.05, 0, 0), (8, 0, 0), (1.1, 2, -0.3), (4.25, 2, -0.3)])
def test_an_unnamed_propeller_is_found_wherever_it_is(hub):
    blades = made.propeller(hub, 1.8)
    extras = [paired(blades), paired(pod((1.0, 2, -0.3), 3.3, 0.6))] if hub[1] else [blades]
    tail = made.tailplane(root=(6.3, 0, 0.1)), made.fin(root=(5.7, 0, 0))
    [disc] = measure(np.concatenate([made.fuselage(), made.wing(), *tail, *extras])).propellers
    assert (*disc.hub, disc.diameter) == approx((*hub, 1.8), abs=0.1)


def test_a_mesh_with_holes_is_measured():
    soup = made.airliner()
    layout = measure(soup[np.random.default_rng(0).random(len(soup)) > 0.1]).layout
    assert layout.wing.area == approx(17 * np.cos(np.radians(5)) * 3.75, rel=0.05)


def test_scaling_a_shape_is_the_same_as_measuring_a_scaled_mesh():
    def figures(shape):
        wing, [disc], [winglet] = shape.layout.wing, shape.propellers, shape.layout.winglets
        sizes = shape.span, wing.area, wing.exposed_from, winglet.area, disc.diameter, *shape.gear.main
        return *sizes, *shape.body.widths, wing.sweep_deg, wing.incidence_deg, wing.thickness, wing.camber

    soup = made.monoplane(made.tricycle(), made.propeller((0, 0, 0), 1.9), WINGLETS, camber=0.03, incidence=2)
    assert figures(scaled(measure(soup), 4.0)) == approx(figures(measure(4.0 * soup)))
