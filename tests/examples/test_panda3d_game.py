import runpy
from pathlib import Path

import numpy as np
import pytest
from panda3d import core as p3d
from scipy.spatial import KDTree

import hingeline
from hingeline.aircraft.aircraft import AircraftMesh, assemble
from hingeline.gltf.write import to_glb
from tests.support.rigged_models import MODELS
from tests.support.rigs import posed

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples/panda3d_game.py"))
NO_DISPLAY = """
window-type offscreen
load-display p3tinydisplay TinyOffscreenGraphicsPipe
win-size 160 120
audio-library-name null
"""


@pytest.fixture
def start():
    page, games = p3d.load_prc_file_data("", NO_DISPLAY), []

    def started(aircraft):
        games.append(game := EXAMPLE["Game"](aircraft))
        game.clock.mode, game.clock.dt = p3d.ClockObject.M_non_real_time, 0.047
        return game

    yield started
    for game in games:
        game.task_mgr.remove("play")
        game.ignore_all()
        game.destroy()
    p3d.unload_prc_file(page)


def play(game, frames, *keys):
    for key in keys:
        game.messenger.send(key)
    for _ in range(frames):
        game.task_mgr.step()


def vertices(node, seen_from):
    found = []
    for mesh in node.find_all_matches("**/+GeomNode"):
        for geom in mesh.node().get_geoms():
            data = geom.get_vertex_data().animate_vertices(True, p3d.Thread.get_current_thread())
            reader = p3d.GeomVertexReader(data, "vertex")
            found += [seen_from.get_relative_point(mesh, reader.get_data3()) for _ in range(data.get_num_rows())]
    return np.array(found)


def part_vertices(game, name, seen_from):
    part = next(part for part in game.sim.aircraft.parts if part.name == name)
    return vertices(game.parts[part.nodes[0]], seen_from)


def test_keys_fly_the_aircraft_in_the_scene_graph(start):
    game = start(hingeline.load("trainer"))
    play(game, 5)
    nose, rudder = (part_vertices(game, name, game.render).mean(axis=0) for name in ("engine", "rudder"))
    assert nose[1] > rudder[1] + 5 > game.camera.get_y() + 10
    assert nose[2] == pytest.approx(250, abs=1)
    level = part_vertices(game, "aileron_right", game.plane)

    play(game, 15, "d")
    assert (part_vertices(game, "aileron_right", game.plane) - level)[:, 2].max() > 0.05
    left, right = (part_vertices(game, f"aileron_{side}", game.cam).mean(axis=0) for side in ("left", "right"))
    assert left[0] < 0 < right[0] and right[2] < left[2] - 2
    picture = p3d.PNMImage()
    assert game.win.get_screenshot(picture)
    sky, plane, ground = (picture.get_xel(x, y) for x, y in ((80, 2), (80, 60), (5, 80)))
    assert sky.z > sky.y > sky.x and ground.y > ground.x > ground.z and not plane.y > 1.2 * plane.x > 1.2 * plane.z

    play(game, 1, "d-up", "backspace")
    assert game.sim.instruments.bank[0] == pytest.approx(0, abs=0.02)


def test_the_ground_that_is_drawn_is_the_one_that_is_landed_on(start):
    game = start(hingeline.load("trainer"))
    east, north, up = max(vertices(game.render, game.render)[:4000], key=lambda point: point[2])
    game.sim.reset(north=north, east=east, altitude=1000)
    assert up > 100
    assert game.sim.state.ground_altitude[0] == pytest.approx(up, abs=0.01)


@pytest.mark.parametrize("model", ["mirrored and tiny", "scaled parents", "nested", "bones", "gear clip"])
def test_panda3ds_own_importer_puts_each_vertex_where_the_rig_does(model):
    rig = MODELS[model]().rig()
    drawn = AircraftMesh(to_glb(rig.document), np.eye(4))
    sim = hingeline.Simulation(assemble(hingeline.load("trainer").description, rig.parts, drawn))
    values = rig.update(roll=1, yaw=1, flaps=1, airbrake=1, gear=0.5)
    sim.state.part_values[0, : len(values)] = [values[part.name] * part.si_per_unit for part in rig.parts]
    scene = EXAMPLE["panda_model"](drawn.glb)
    for index, transforms in sim.poses(up="z").nodes.items():
        EXAMPLE["place"](EXAMPLE["imported_node"](scene, index), transforms)
    for character in scene.find_all_matches("**/+Character"):
        character.node().force_update()

    carried = rig.scene.carried_triangles().items()
    expected = np.concatenate([posed(rig, node, triangles) for node, triangles in carried])
    x, y, z = vertices(scene, scene).T
    found = rig.frame.from_world(np.column_stack([x, z, -y]))
    assert KDTree(found).query(expected.reshape(-1, 3))[0].max() < 1e-4 * np.ptp(found)
