"""Meshes that are no aeroplanes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hingeline
from hingeline.aircraft.description import Description, Mass
from hingeline.aircraft.file import check_description
from hingeline.common.errors import HingelineError
from hingeline.common.geometry import transformed
from hingeline.simulation.compiling import compile_model
from tests.support.bare_models import AXES, WORLD_FROM_DRAWING, saved
from tests.support.wingless import box, helicopter, saved_as_lines

SHAPES = {
    "cube": box(at=(50, -7, 3)),
    "pole": box(0.1, 0.1, 5),
    "rod": box(8, 0.1, 0.1),
    "wall": box(0, 8, 0.3),
    "triangle": np.array([[[0, 0, 0], [1, 0, 0], [0, 0, 1]]]),
}


def loaded(folder, triangles, **options):
    return hingeline.load(saved(folder / "box.glb", box=triangles), **AXES | options)


def size_body_m(aircraft, triangles):
    return np.ptp(transformed(triangles @ WORLD_FROM_DRAWING.T, aircraft.body_from_model).reshape(-1, 3), axis=0)


@pytest.mark.parametrize("physics", [None, "prop", "JET", hingeline.ClassicPhysics, hingeline.PropPhysics()])
def test_a_flight_model_of_panels_says_what_is_missing_and_the_mends(tmp_path, physics):
    aircraft = loaded(tmp_path, box())
    assert aircraft.description.surfaces == ()
    words = r"box\.glb is no aeroplane: no wing.*forward= and up=.*arcade or kinematic with physics="
    with pytest.raises(HingelineError, match=words):
        hingeline.Simulation(aircraft, physics=physics)


def test_a_note_names_the_options_that_do_nothing(tmp_path):
    assert "like= and engines= and power= unused" in loaded(tmp_path, box(), like="A320", engines=2, power=9).notes[-1]
    assert not any("unused" in note for note in loaded(tmp_path, box(), like="none", engines=0).notes)


def test_a_description_with_no_surfaces_takes_any_flight_model():
    brick = Description(name="brick", mass=Mass(mass_kg=2, centre_m=(0, 0, 0), inertia_kg_m2=(1, 1, 1)))
    assert isinstance(compile_model(hingeline.load(brick)).physics, hingeline.PropPhysics)


@pytest.mark.parametrize("physics", ["arcade", "kinematic"])
@pytest.mark.parametrize("shape", SHAPES)
def test_it_takes_off_and_holds_its_height_in_the_air(tmp_path, shape, physics):
    sim = hingeline.Simulation(loaded(tmp_path, SHAPES[shape]), physics=physics)
    sim.step(600)
    assert sim.instruments.altitude[0] == pytest.approx(1000, abs=1)
    sim.reset(parked=True)
    hingeline.Autopilot(sim).fly(25)
    assert sim.instruments.altitude[0] > 30
    assert sim.state.health[0] == 1


def test_a_box_rests_level_on_its_underside(tmp_path):
    sim = hingeline.Simulation(loaded(tmp_path, box(3, 2, 1.5, at=(9, 9, 9))), physics="arcade")
    sim.reset(parked=True)
    sim.step(240)
    assert sim.instruments.altitude[0] == pytest.approx(0.75, abs=0.01)
    assert (sim.instruments.pitch[0], sim.instruments.ground_speed[0]) == pytest.approx((0, 0), abs=0.005)


def test_a_helicopters_rotor_turns(tmp_path):
    aircraft = hingeline.load(saved(tmp_path / "helicopter.glb", **helicopter()), **AXES)
    [rotor] = aircraft.parts
    assert aircraft.why_no_aeroplane
    assert np.abs(rotor.hinge.axis) == pytest.approx([0, 1, 0], abs=0.01)
    sim = hingeline.Simulation(aircraft, physics="arcade")
    before = sim.state.part_values[0, 0]
    sim.step()
    assert abs(sim.state.part_values[0, 0] - before) > 0.1


def test_the_options_are_honoured(tmp_path):
    aircraft = loaded(tmp_path, box(3, 2, 1), forward="+X", span=6, mass=40, engine="none")
    assert size_body_m(aircraft, box(3, 2, 1)) == pytest.approx([4, 6, 2])
    assert aircraft.body_from_model[0, :3] == pytest.approx([2, 0, 0])
    assert aircraft.description.mass.mass_kg == 40
    assert not compile_model(aircraft, "arcade").physics.powered
    assert not any("span=" in note or "mass=" in note for note in aircraft.notes)


@given(sides=st.tuples(*[st.floats(0.7, 1)] * 3), exponent=st.integers(-4, 6))
def test_a_box_of_any_size_becomes_a_valid_body_of_a_likely_one(tmp_path_factory, sides, exponent):
    triangles = box(*sides) * 10.0**exponent
    aircraft = loaded(tmp_path_factory.mktemp("box"), triangles)
    check_description(aircraft.description)
    assert 0.3 <= size_body_m(aircraft, triangles).max() <= 100.001
    assert any("span=" in note for note in aircraft.notes)


@pytest.mark.parametrize("mode", [0, 3])
def test_points_or_lines_are_enough(tmp_path, mode):
    aircraft = hingeline.load(saved_as_lines(tmp_path / "wire.gltf", box(3, 2, 1), mode), span=4, **AXES)
    assert "only points or lines" in aircraft.why_no_aeroplane
    assert size_body_m(aircraft, box(3, 2, 1)) == pytest.approx([6, 4, 2])


def test_one_point_is_not(tmp_path):
    with pytest.raises(HingelineError, match=r"dot\.gltf is no aircraft"):
        hingeline.load(saved_as_lines(tmp_path / "dot.gltf", box(0, 0, 0), mode=0))


def test_every_conformance_file_flies_as_kinematic(shared):
    paths = sorted((shared / "gltf-conformance").glob("*/*.gl*"))
    assert paths
    for path in paths:
        sim = hingeline.Simulation(hingeline.load(path), physics="kinematic")
        sim.step(120)
        assert sim.state.position_ned[0, 0] == pytest.approx(sim.physics.speed), path.name


@pytest.mark.parametrize("sides", [(1, 2, 3), (3, 1, 2), (2, 3, 1)])
def test_with_no_wing_to_go_by_it_keeps_the_files_up(tmp_path, sides):
    saved(tmp_path / "box.glb", np.eye(3), Mesh=box(*sides))
    assert hingeline.load(tmp_path / "box.glb").model.drawing_from_model[2, :3] == pytest.approx([0, 1, 0])
