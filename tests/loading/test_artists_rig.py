"""What an artist made or overruled reaches the loaded aircraft and its simulation."""

import numpy as np
import pytest
from pytest import approx

from hingeline import HingelineError, Rig, Simulation, load
from tests.support.rigged_models import with_named_gear, with_shape_keys
from tests.support.rigs import AILERON, RIGHT, WHEEL, Model, both, drum


def saved(tmp_path, model, overrides=None):
    (tmp_path / "plane.glb").write_bytes(model.builder.glb())
    if overrides:
        (tmp_path / "plane.rig.toml").write_text(overrides, encoding="utf-8")
    return tmp_path / "plane.glb"


def sources(aircraft):
    return {part.name: part.source for part in aircraft.parts if part.source in ("name", "extras")}


@pytest.mark.slow
def test_load_takes_names_extras_and_filter(tmp_path):
    model = Model()
    model.pair("Aileron", AILERON)
    model.rigged("Hook")
    path = saved(tmp_path, model)
    assert sources(load(path, names=False)) == {"Hook": "extras"}
    assert sources(load(path, extras=False, filter=lambda name: name != "Aileron_L")) == {"Aileron_R": "name"}
    assert sources(load(path, extras=False, filter=lambda name: name != "Aileron_R")) == {"Aileron_L": "name"}
    with pytest.raises(HingelineError, match="Only a 3D model takes names="):
        load("trainer", names=False)


@pytest.mark.slow
def test_wheels_retract_if_the_artist_animated_them_but_not_for_their_names_alone(tmp_path):
    model = Model()
    nose = drum(np.array([0.9, 0.0, -0.9]), RIGHT, 0.25, 0.15)
    gear = model.add("Gear", np.concatenate([both(WHEEL), nose]))
    assert not any(wheel.retracts for wheel in load(saved(tmp_path, model), fit=False).description.wheels)
    model.clip("Gear_Retract", {gear: (RIGHT, [0, -30])})
    assert all(wheel.retracts for wheel in load(saved(tmp_path, model), fit=False).description.wheels)


def test_cut_parts_are_overruled(tmp_path):
    text = 'skip = ["flap_*"]\n[[parts]]\nname = "aileron_left"\nmax = 12\nrate = 5\n'
    path = saved(tmp_path, Model(), text)
    assert Rig(path).parts == ()
    parts = {part.name: part for part in load(path).parts}
    assert (parts["aileron_left"].max, parts["aileron_left"].rate, parts["aileron_right"].max) == (12, 5, 25)
    assert (parts["aileron_left"].source, parts["aileron_left"].group, parts["flap_left"].nodes) == (
        "cut",
        "ailerons",
        (),
    )
    with pytest.raises(HingelineError, match=r"plane\.rig\.toml.*'aileron_lft'.*Did you mean 'aileron_left'"):
        load(saved(tmp_path, Model(), text.replace("left", "lft")))


@pytest.mark.slow
def test_a_simulation_plays_shape_keys_and_any_clip(tmp_path):
    aircraft = load(saved(tmp_path, with_shape_keys()))
    assert {"aileron", "elevator"} <= {part.kind for part in aircraft.parts if part.nodes}
    sim, names = Simulation(aircraft, 2), [part.name for part in aircraft.parts]
    sim.reset(altitude=1000, gear=1)
    sim.controls.gear = [1, 0]
    sim.controls.part_override[1, [names.index("Bay"), names.index("Canopy_Open")]] = 1
    sim.step(120)
    poses = sim.poses()
    assert poses.weights[1].ravel() == approx([0, 0.2, 0.5, 0.6], abs=2e-3)
    assert poses.node("Canopy").quaternion[:, 0] == approx([1, 0.9763], abs=1e-3)  # cos(25° / 2)


@pytest.mark.slow
def test_a_leg_carries_its_rolling_wheel_in_the_poses(tmp_path):
    path = saved(tmp_path, with_named_gear())
    sim, rig = Simulation(load(path)), Rig(path)
    for column, part in enumerate(sim.aircraft.parts):
        if part.kind in ("gear", "wheel"):
            sim.state.part_values[0, column] = 40 * part.si_per_unit
            rig.drives.hold(part.name, 40)
    rig.update()
    wheel = rig.node_names.index("Wheel_R")
    assert sim.poses().nodes[wheel].matrix[0] == approx(rig.node_transforms()[wheel], abs=1e-6)
