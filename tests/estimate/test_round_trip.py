"""Loft an aircraft, merge it into one unnamed mesh, turn it, and see what comes back."""

from random import Random

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from hingeline import Simulation, load
from hingeline.aircraft.planform import reference
from hingeline.estimate.options import ModelOptions
from hingeline.estimate.placement import level_and_scale
from hingeline.gltf.read import read
from hingeline.rig.rig import Rig
from tests.support.bare_models import saved
from tests.support.lofts import Lofted
from tests.support.plausible import KINDS, aircraft, misses, plausible
from tests.support.rigs import ORIENTATIONS


def assert_comes_back(path, made, triangles, turn, offset):
    saved(path, turn, Mesh=triangles + made.span * np.array(offset))
    rig = Rig(read(path))
    placed = level_and_scale(rig.airframe_triangles(), [], rig.frame, ModelOptions())
    assert placed.drawing_from_model[:3, :3] @ turn == pytest.approx(np.eye(3), abs=0.01)
    assert misses(made, placed.shape) == []
    loaded = load(path)
    assert reference(loaded.description).area_m2 == pytest.approx(reference(made.description).area_m2, rel=0.08)
    trim = Simulation(loaded).reset(altitude=500)
    assert not trim.failed.any(), trim.reasons


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=1, phases=[Phase.generate])
@given(data=st.data())
def test_a_plausible_aircraft_is_measured_and_trims(tmp_path_factory, kind, data):
    made = data.draw(aircraft([kind]))
    random = Random(made.span)
    turn, offset = random.choice(ORIENTATIONS), [random.uniform(-3, 3) for _ in range(3)]
    path = tmp_path_factory.mktemp("round_trip") / "model.glb"
    assert_comes_back(path, made, Lofted(made.description).triangles(), turn, offset)


def test_a_finless_pusher_trims_with_no_sideslip(tmp_path):
    made = plausible("flying wing", Random("flying wing102"))
    saved(tmp_path / "wing.glb", np.eye(3), Mesh=Lofted(made.description).triangles())
    trim = Simulation(load(tmp_path / "wing.glb")).reset(altitude=500)
    assert (trim.reasons, trim.beta[0]) == (("",), pytest.approx(0, abs=0.01))
