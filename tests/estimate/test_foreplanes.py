"""Stick back raises the nose, whatever a foreplane's control is called."""

import numpy as np
import pytest

from hingeline import Rig, Simulation, import_model, load, write_rig
from tests.support import airframes as made
from tests.support.exports import assert_clips_agree
from tests.support.rigs import Model, travel


def canard(aft):
    """The fixed surfaces, and the control behind the foreplane."""
    front = {"root": (aft, 0, 0.3), "chord": 0.7, "taper": 1.0}
    fins = made.paired(made.fin(root=(6.6, 2.5, -0.3), length=1.3, chord=1.1))
    fixed = [made.fuselage(), made.wing(root=(5, 0, -0.3), sweep=15), fins, made.tailplane(**front, over=(0, 0.65))]
    return fixed, made.tailplane(**front, over=(0.65, 1))


def tandem():
    front = {"root": (1.5, 0, -0.3), "length": 4, "chord": 1.0}
    rear = made.wing(root=(4.8, 0, 0.4), length=4.2, chord=1.1)
    return [made.fuselage(), made.fin(), rear, made.wing(**front, over=(0, 0.7))], made.wing(**front, over=(0.7, 1))


def swept_flying_wing():
    """Its elevator is at the root, ahead of the middle of the wing."""
    control = made.paired(made.panel((0, 0, 0), 1.5, 2, sweep=25, over=(0.75, 1)))
    return [made.paired(made.panel((0, 0, 0), 10, 2, sweep=25, over=(0, 0.75)))], control


LAYOUTS = {"canard": canard(0.8), "close-coupled": canard(2.8), "tandem": tandem()}


def model_file(folder, layout, name, how):
    model = Model(*layout[0])
    control = layout[1]
    if how == "extras":
        model.rigged(name, control, at=(control[..., 0].min(), 0.0, control[..., 2].mean()))
    else:
        model.add("Cube" if how == "overrides" else name, control)
    if how == "overrides":
        (folder / "plane.rig.toml").write_text(f'[[parts]]\nname = "{name}"\nnodes = ["Cube"]', encoding="utf-8")
    (folder / "plane.glb").write_bytes(model.builder.glb())
    return folder / "plane.glb"


@pytest.mark.parametrize(
    ("layout", "name", "how"),
    [
        ("canard", "Elevator", "extras"),
        ("canard", "Elevon", "name"),
        ("canard", "Stabilator", "name"),
        ("close-coupled", "Elevator", "name"),
        ("close-coupled", "Elevator", "overrides"),
        ("tandem", "Elevator", "name"),
    ],
)
def test_stick_back_lowers_its_trailing_edge_and_raises_the_nose(tmp_path, layout, name, how):
    path = model_file(tmp_path, LAYOUTS[layout], name, how)
    rig, aircraft = Rig(path), load(path)
    assert {part.kind for part in rig.parts} == {"canard"}
    assert all(travel(rig, part.nodes[0], pitch=1)[2] < -0.01 for part in rig.parts)

    controls = [control for surface in aircraft.description.surfaces for control in surface.controls]
    assert [control.parts for control in controls if control.kind == "canard"] == [tuple(rig.values)]
    sim = Simulation(aircraft)
    sim.reset(altitude=500)
    sim.controls.pitch = 1
    sim.step(round(0.4 / sim.dt))
    assert sim.state.rates_body[0, 1] > np.radians(2)
    for part in rig.parts:
        assert sim.state.part_values[0, [each.name for each in aircraft.parts].index(part.name)] * part.sense > 0.1


def test_a_rigged_export_its_clips_and_an_imported_description_keep_the_sense(tmp_path):
    path = model_file(tmp_path, LAYOUTS["canard"], "Elevator", "name")
    write_rig(path, tmp_path / "rigged.glb", clips=True)
    exported = Rig(tmp_path / "rigged.glb")
    assert_clips_agree(Rig(path), exported)
    meshes = [part.nodes[0] for part in Rig(path).parts]  # an export keeps its nodes' numbers, and adds pivots
    assert meshes and all(travel(exported, node, pitch=1)[2] < -0.01 for node in meshes)
    for source in (tmp_path / "rigged.glb", import_model(path).path):
        sim = Simulation(load(source))
        sim.reset(altitude=500)
        sim.controls.pitch = 1
        sim.step(round(0.4 / sim.dt))
        assert sim.state.rates_body[0, 1] > np.radians(2)


def test_a_swept_flying_wings_inner_elevator_is_no_canard(tmp_path):
    rig = Rig(model_file(tmp_path, swept_flying_wing(), "Elevator", "name"), forward="-Z", up="+Y")
    assert {part.kind for part in rig.parts} == {"elevator"}
