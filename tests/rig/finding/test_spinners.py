"""Propellers and wheels that only their animation gives away."""

import numpy as np
import pytest

from tests.support.rigs import AFT, PROPELLER, RIGHT, WHEEL, Model, both, drum, slab


@pytest.mark.parametrize("angles", [[0, 120, 240, 360], [0, -90, -180]])
def test_what_a_clip_spins_is_a_propeller_or_a_wheel_whatever_its_name(angles):
    model = Model()
    pusher = model.add("Cube.004", PROPELLER + 8.2 * AFT, at=(8.1, 0, 0))
    tyre = model.add("Cube.005", WHEEL, at=(2.9, 1.1, -0.9))
    model.clip("Take 001", {pusher: (AFT, angles), tyre: (RIGHT, angles)})
    assert {part.kind: part.nodes for part in model.rig().parts} == {"propeller": (pusher,), "wheel": (tyre,)}


BLADE = slab([-0.5, 0.2, 0.0], [-0.5, 1.3, 0.0], 0.04, 0.14)


def test_blades_that_stop_at_the_spinner_are_one_propeller():
    model = Model()
    model.pair("Blade", BLADE)
    [propeller] = model.rig().parts
    assert (propeller.side, propeller.radius) == ("centre", pytest.approx(1.3, rel=0.01))


def test_the_same_bars_each_on_an_engine_are_two_propellers():
    model = Model()
    model.pair("Blade", BLADE)
    model.add("Cube", both(drum(np.array([0.1, 0.75, 0.0]), AFT, 0.15, 1.0)))
    assert sorted(part.side for part in model.rig().parts) == ["left", "right"]


def test_what_only_rocks_or_is_the_whole_aircraft_is_not():
    model = Model()
    bar = model.add("Cube.004", PROPELLER, at=(-0.1, 0, 0))
    model.clip("Take 001", {bar: (AFT, [0, 80, 0, 80, 0]), model.root: (AFT, [0, 120, 240, 360])})
    assert "propeller" not in {part.kind for part in model.rig().parts}
