"""The exported model is the aircraft's own in a game's axes, with nothing left over, and the poses are for it."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest

import hingeline
from hingeline.aircraft.aircraft import body_point
from hingeline.common.geometry import area_vectors, transformed
from hingeline.export.game_model import game_model, is_unedited_model
from hingeline.export.program import FlightProgram
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import compose
from hingeline.simulation.poses import PosedModel
from tests.support import airframes as made
from tests.support.bare_models import saved
from tests.support.exported import ADVANCE, POSES, RESTORE, run_calls, snapshot_of
from tests.support.exports import validator_errors
from tests.support.rigged_models import rigged_by_hand, with_shape_keys


@pytest.fixture(scope="module")
def airliner(tmp_path_factory):
    return hingeline.load(saved(tmp_path_factory.mktemp("bare") / "bare.glb", Mesh=made.airliner()), span=30)


def posed(glb, root=None, nodes=None, weights=None):
    """Each node's triangles in the world, with some nodes' transforms and weights replaced."""
    document = read_bytes(glb, "aircraft.glb")
    for node, matrix in (nodes or {}).items():
        document.nodes[node].matrix = matrix.T.ravel().tolist()
    for node, values in (weights or {}).items():
        document.nodes[node].weights = list(values)
    scene, root = Scene(document), np.eye(4) if root is None else root
    return {node: transformed(scene.triangles(node), root) for node in scene.nodes if len(scene.triangles(node))}


def exported_scenes(aircraft, sim, folder, seconds=()):
    """The game model's triangles by node name, as the export poses it from `sim`'s state, and after each more time."""
    game = game_model(aircraft, aircraft.model)
    program, pose = FlightProgram(aircraft, sim.physics, game=game), (POSES, 0, 0, 1)
    calls = [
        (RESTORE, *snapshot_of(program, sim)),
        pose,
        *(call for each in seconds for call in ((ADVANCE, each), pose)),
    ]
    return (scene_of(game, program, numbers) for numbers in run_calls(program, "js", folder, calls)[1::2])


def scene_of(game, program, numbers):
    names = [node.name for node in read_bytes(game.glb, "").nodes]
    rows, weights = numbers[: program.poses.size].reshape(-1, 10), {}
    root, _, *nodes = compose(rows[:, :3], rows[:, 3:7], rows[:, 7:])
    for key, weight in zip(program.shape_keys, numbers[rows.size :], strict=True):
        weights.setdefault(key.node, []).append(weight)
    found = posed(game.glb, root, dict(zip(program.node_names, nodes, strict=True)), weights)
    return {names[node]: triangles for node, triangles in found.items()}


def assert_as_in_python(sim, found, tolerance):
    model, poses = sim.aircraft.model, sim.poses()
    nodes, weights = {n: x.matrix[0] for n, x in poses.nodes.items()}, {n: x[0] for n, x in poses.weights.items()}
    expected = posed(model.glb, poses.root.matrix[0], nodes, weights)
    expected = np.concatenate([each for node, each in expected.items() if node not in model.hidden_nodes])
    own = [each for name, each in found.items() if not (model.legs and re.match(r"gear_.*_(strut|fork|axle)", name))]
    np.testing.assert_allclose(np.concatenate(own), expected, rtol=0, atol=tolerance)


def assert_nothing_is_left_over(glb):
    document = read_bytes(glb, "aircraft.glb")
    gltf, primitives = document.gltf, [primitive for mesh in document.meshes for primitive in mesh.primitives]
    assert {node.mesh for node in document.nodes} - {None} == set(range(len(document.meshes)))
    used = {n for each in primitives for group in (each.attributes, *each.targets) for n in group.values()}
    used |= {each.indices for each in primitives} | {skin.inverse_bind_matrices for skin in document.skins}
    used |= {n for clip in gltf.animations for sampler in clip.samplers for n in (sampler.input, sampler.output)}
    assert used - {None} == set(range(len(gltf.accessors)))
    views = {accessor.buffer_view for accessor in gltf.accessors} | {image["bufferView"] for image in gltf.images}
    assert sum(gltf.buffer_views[view].byte_length + 3 for view in views) >= len(document.buffers[0])


@pytest.mark.slow
def test_it_is_in_metres_about_the_centre_of_mass_with_its_nose_along_minus_z(airliner, tmp_path):
    glb = game_model(airliner, airliner.model).glb
    scene, description = Scene(read_bytes(glb, "")), airliner.description
    named = {scene.document.nodes[node].name: node for node in scene.nodes}
    points = np.concatenate([scene.triangles(node) for node in scene.subtree(named["model"])]).reshape(-1, 3)
    assert np.ptp(points[:, 0]) == pytest.approx(30, rel=0.01)
    assert points[points[:, 1].argmax(), 2] > 5  # the fin is aft
    for wheel in description.wheels:
        forward, right, down = body_point(description, wheel.contact_m)
        place = scene.world[named[wheel.name + "_right" * wheel.mirrored + "_contact"]][:3, 3]
        assert place == pytest.approx([right, -down, -forward], abs=1e-6)
    assert scene.world[named["engine_1"]][0, 3] == -scene.world[named["engine_2"]][0, 3] < 0
    assert 0 < scene.world[named["eye"]][1, 3] < -0.4 * scene.world[named["eye"]][2, 3]
    boxes = [np.linalg.inv(scene.world[node]) for name, node in named.items() if name.startswith("collider_")]
    assert np.mean(np.min([np.abs(transformed(points, box)).max(axis=1) for box in boxes], axis=0) < 0.6) > 0.7
    tyres = scene.triangles(named["gear_left_axle"])
    assert (area_vectors(tyres) * tyres[:, 0]).sum() > 0  # they face outward
    assert_nothing_is_left_over(glb)
    (tmp_path / "aircraft.glb").write_bytes(glb)
    assert validator_errors(tmp_path / "aircraft.glb") == [{}]
    assert is_unedited_model(io.BytesIO(glb)) and not is_unedited_model(io.BytesIO(glb[:-8] + b"my edit."))


@pytest.mark.slow
def test_invented_wheels_stand_on_the_ground_steer_and_roll_and_the_rest_moves_as_in_python(airliner, tmp_path):
    sim = hingeline.Simulation(airliner)
    sim.reset(parked=True)
    sim.controls.yaw, sim.controls.roll, sim.controls.throttle = 1, 1, 0.5
    sim.step(480)
    before, after = exported_scenes(airliner, sim, tmp_path, seconds=[6 / 120])
    assert_as_in_python(sim, before, 1e-4)
    assert before["gear_left_axle"][..., 1].min() == pytest.approx(0, abs=0.03)
    points = before["gear_centre_axle"].reshape(-1, 3)
    along_axle = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2]
    along_axle = along_axle[np.abs(along_axle[:, 0]).argmax()]
    steered = np.arctan(along_axle[2] / along_axle[0]) - np.arcsin(np.sin(sim.instruments.heading[0]))
    assert steered == pytest.approx(max(leg.steer_rad for leg in airliner.model.legs), abs=0.05)
    moves = np.linalg.norm(after["gear_left_axle"] - before["gear_left_axle"], axis=2).ravel()
    heights = before["gear_left_axle"][..., 1].ravel()
    assert moves[heights.argmin()] < 0.25 * moves[heights.argmax()]  # it rolls, and does not slide


@pytest.mark.slow
def test_the_trainers_skinned_and_hinged_parts_move_as_in_python_under_names_that_importers_keep(tmp_path):
    sim = hingeline.Simulation(aircraft := hingeline.load("trainer"), physics="kinematic")
    sim.controls.pitch, sim.controls.roll, sim.controls.flaps = 0.5, -1, 1
    sim.step(100)
    assert_as_in_python(sim, next(exported_scenes(aircraft, sim, tmp_path)), 1e-4)
    names = [node.name.lower() for node in read_bytes(game_model(aircraft, aircraft.model).glb, "").nodes]
    assert len(set(names)) == len(names) and not any(re.search(r"\W|_wheel$", name) for name in names)


@pytest.mark.slow
def test_slides_and_hinges_keep_their_travel_in_a_model_that_is_scaled(tmp_path):
    (tmp_path / "plane.glb").write_bytes(rigged_by_hand().builder.glb())
    aircraft, found = hingeline.load(tmp_path / "plane.glb", span=23, fit=False), []
    values = [part.max * part.si_per_unit for part in aircraft.parts]
    assert {"rotation", "translation"} <= {part.motion for part in aircraft.parts}
    for each in (aircraft, game_model(aircraft, replace(aircraft.model, legs=())).aircraft):
        scene = posed(
            each.model.glb, each.body_from_model, PosedModel(each).poser.node_transforms(values, [True] * len(values))
        )
        found.append(np.concatenate([scene[node] for node in scene if node not in each.model.hidden_nodes]))
    np.testing.assert_allclose(*found, rtol=0, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("language", ["js", "c", "csharp"])
def test_shape_keys_move_as_in_python(tmp_path, language):
    (tmp_path / "keys.glb").write_bytes(with_shape_keys().builder.glb())
    sim = hingeline.Simulation(aircraft := hingeline.load(tmp_path / "keys.glb", span=7), physics="kinematic")
    sim.controls.gear, sim.controls.roll = 1, 1
    sim.command("Bay", 0.7)
    sim.step(100)
    values = dict(zip((part.name for part in aircraft.parts), sim.state.part_values[0], strict=True))
    assert 0.1 < values["Gear_Retract"] < 0.95 and 0.1 < values["Bay"] < 0.95
    game = game_model(aircraft, aircraft.model)
    program = FlightProgram(aircraft, sim.physics, game=game)
    numbers = run_calls(program, language, tmp_path, [(RESTORE, *snapshot_of(program, sim)), (POSES, 0, 0, 1)])[1]
    nodes, by_key = read_bytes(game.glb, "").nodes, (values["Gear_Retract"], 0.2 + 0.8 * values["Bay"])
    assert {key.number for key in program.shape_keys} == {0, 1}
    assert all(nodes[key.node].name == key.node_name and nodes[key.node].mesh is not None for key in program.shape_keys)
    assert numbers[program.poses.size :] == pytest.approx([by_key[key.number] for key in program.shape_keys])
    assert_as_in_python(sim, scene_of(game, program, numbers), 1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["addmix_f14/f14.glb", "retro_f22/f22_static.glb", "derived_cessna172/cessna172_quantized.glb"]
)
def test_a_real_model_grows_by_under_half_loses_its_helpers_and_gains_no_error(shared, name, tmp_path):
    source, output = shared / "models" / name, tmp_path / "aircraft.glb"
    aircraft = hingeline.load(source, fit=False)
    output.write_bytes(glb := game_model(aircraft, replace(aircraft.model, legs=())).glb)
    assert len(glb) < 1.5 * source.stat().st_size
    drawn = [each for node, each in posed(aircraft.model.glb).items() if node not in aircraft.model.hidden_nodes]
    assert aircraft.model.hidden_nodes and list(map(len, posed(glb).values())) == list(map(len, drawn))
    assert_nothing_is_left_over(glb)
    before, after = validator_errors(source, output)
    assert not after - before
