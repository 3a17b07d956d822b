import pytest

from hingeline import Autopilot, Simulation, load
from tests.support import airframes as made
from tests.support.bare_models import AXES, saved


@pytest.mark.parametrize(("make", "span"), [(made.monoplane, None), (made.biplane, 1.2), (made.flying_wing, None)])
def test_a_bare_mesh_trims_near_neutral_and_takes_off(tmp_path, make, span):
    sim = Simulation(load(saved(tmp_path / "a.glb", plane=make()), **AXES, span=span))
    sim.reset(altitude=300)
    assert abs(sim.controls.trim[0]) < 0.2
    sim.reset(parked=True)
    Autopilot(sim, altitude=300).fly(60)
    assert not sim.state.crashed[0]
    assert sim.instruments.height[0] > 50
