"""A tail that is drawn as blocks, or not at all."""

import numpy as np
import pytest
from pytest import approx

from hingeline import Autopilot, Simulation, load
from hingeline.estimate.tail import assumed_fin, assumed_tailplane
from hingeline.shape.measure import measure
from tests.support import airframes as made
from tests.support.bare_models import AXES, saved
from tests.support.non_aircraft import block

WINGS = [block((2.5, 0, up), (3, 8, 0.9)) for up in (-1, 1)]
TAIL = [block((9, 0, 0), (2, 4, 1)), block((9, 0, 1.5), (2, 1, 2))]
BLOCKY_BIPLANE = np.concatenate([block((4.5, 0, 0), (9, 2, 1)), *WINGS, *TAIL])


def test_a_missing_tail_has_the_usual_volume_coefficients():
    shape = measure(np.concatenate([made.fuselage(), made.wing()]))
    tailplane, fin, wing = assumed_tailplane(shape), assumed_fin(shape), shape.layout.wing
    assert 2 * tailplane.area * tailplane.arm_from(wing) / (15 * 1.5) == approx(0.5, rel=0.1)
    assert fin.area * fin.arm_from(wing) / (15 * 10) == approx(0.05, rel=0.1)


def test_a_t_tail_gets_a_fin_that_reaches_it():
    shape = measure(np.concatenate([made.fuselage(), made.wing(), made.tailplane(root=(6.9, 0, 1.8))]))
    assert assumed_tailplane(shape) is None
    assert assumed_fin(shape).stations[-1] == approx(1.8, abs=0.02)


@pytest.mark.parametrize("make", [made.flying_wing, made.v_tail, made.canard])
def test_a_layout_that_needs_no_such_tail_gets_none(make):
    shape = measure(make())
    assert (assumed_tailplane(shape), assumed_fin(shape)) == (None, None)


@pytest.mark.slow
def test_a_biplane_of_blocks_is_no_jet_and_climbs_away(tmp_path):
    aircraft = load(saved(tmp_path / "plane.glb", plane=BLOCKY_BIPLANE), **AXES)
    assert (aircraft.category, aircraft.description.engines[0].motor) == ("biplane", "piston")
    assert any("no tailplane or fin" in note for note in aircraft.notes)
    wings = [surface for surface in aircraft.description.surfaces if surface.role == "wing"]
    assert [[control.kind for control in wing.controls] for wing in wings] == [["aileron"]] * 2
    sim = Simulation(aircraft)
    sim.reset(parked=True)
    pilot = Autopilot(sim)
    pilot.hold(altitude=100.0)
    pilot.fly(90.0)
    assert -sim.state.position_ned[0, 2] == approx(100, abs=10)
