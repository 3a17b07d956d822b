import pickle

import numpy as np

from hingeline.simulation.core import core_of
from tests.support.toys import simulation


def test_snapshots_and_pickles_carry_named_arrays_and_views_of_them_stay_live():
    sim, fresh = simulation(count=2), simulation(count=2)
    view = core_of(sim).named_array("fuel", float)[1:]
    view[:] = 5
    saved, twin = sim.snapshot(), pickle.loads(pickle.dumps(sim))
    view[:] = 7
    for each in (sim, fresh):
        each.restore(saved)
    assert view.tolist() == [5]
    assert [core_of(each).named_arrays["fuel"].tolist() for each in (fresh, twin)] == [[0, 5]] * 2


def test_copying_aircraft_widens_a_named_array_and_leaves_the_other_aircraft_alone():
    source, core = core_of(simulation(count=2)), core_of(simulation(count=2))
    source.named_array("route", float, (3,))[:] = [1, 2, 3]
    core.named_array("route", float, (1,))[:] = 9
    core.copy_aircraft(source, np.array([1]))
    assert core.named_arrays["route"].tolist() == [[9, 0, 0], [1, 2, 3]]
