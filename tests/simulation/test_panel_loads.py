import numpy as np
import pytest

from hingeline.common.errors import HingelineError
from hingeline.dynamics.compiled import CompiledModel
from hingeline.loading.load import load
from hingeline.simulation.batch import Batch
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import World


def force_with(sim, index, airframe):
    """All that the kernel finds on this aircraft, if it had that airframe."""
    batch = Batch(CompiledModel(airframe, sim.physics, 1.0), 1)
    batch.data[:, 0] = core_of(sim).batch.data[:, index]
    batch.find_forces(sim.world)
    return batch.state.force_body[0]


@pytest.mark.parametrize(("name", "physics"), [("trainer", "prop"), ("trainer", "classic"), ("delta", "jet")])
@pytest.mark.parametrize(("altitude", "alpha"), [(1000, 0.05), (1000, 0.5), (6, 0.15)])
def test_they_add_up_to_what_the_panels_give_the_kernel(name, physics, altitude, alpha):
    sim = Simulation(load(name), count=3, physics=physics, world=World(wind_ned=(3, -4, 0), turbulence=1.0))
    sim.reset(
        mask=[1], altitude=altitude, pitch=alpha, velocity_ned=(60, 5, 0), rates_body=(0.4, 0.1, -0.2), trim=False
    )
    sim.controls.roll[1], sim.controls.flaps[1], sim.controls.throttle[1] = 0.6, 1, 1
    sim.step(12)
    airframe, before = core_of(sim).airframe, sim.snapshot().data
    schedule = airframe.mach_schedule._replace(surfaces=[])
    bare = airframe._replace(panels=[], mirror_pairs=[], influence_matrix=[], mach_schedule=schedule)
    expected = force_with(sim, 1, airframe) - force_with(sim, 1, bare)
    assert np.linalg.norm(expected) > 1000
    assert sim.panel_loads(1).force_body.sum(axis=0) == pytest.approx(expected, rel=1e-6)
    assert sim.snapshot().data.tobytes() == before.tobytes()


def test_in_level_flight_they_carry_the_weight_and_none_has_stalled():
    sim = Simulation(load("trainer"))
    sim.state.active[0] = False
    loads = sim.panel_loads()
    assert -loads.force_body[:, 2].sum() == pytest.approx(9.81 * sim.aircraft.description.mass.mass_kg, rel=0.03)
    assert not loads.separated.any()


def test_the_wing_that_is_going_down_stalls_first():
    sim = Simulation(load("trainer"))
    sim.reset(pitch=0.27, velocity_ned=(30, 0, 0), rates_body=(1.5, 0, 0), trim=False)
    loads = sim.panel_loads()
    right = loads.position_body[:, 1]
    assert loads.separated[(right > 3) & (right < 4.5)].min() > 0.5
    assert not loads.separated[right < -3].any()


def test_a_model_without_panels_has_none_and_the_index_is_checked():
    assert Simulation(load("trainer"), physics="arcade").panel_loads() is None
    with pytest.raises(HingelineError, match="index"):
        Simulation(load("trainer")).panel_loads(1)
