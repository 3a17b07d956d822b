"""What hangs on an aircraft, and how its mesh is made, must not sway the measuring."""

import numpy as np
import pytest
from pytest import approx

from hingeline.shape.measure import measure
from hingeline.shape.scaling import scaled
from tests.support import airframes as made
from tests.support.airframes import paired, panel, pod
from tests.support.impostors import block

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
