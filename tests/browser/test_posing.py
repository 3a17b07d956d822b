"""Parts in awkward scene graphs, against the same motions worked out in the file's world axes."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from scipy.spatial.transform import Rotation

from hingeline.aircraft.aircraft import AircraftMesh
from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.gltf.clips import Channel
from hingeline.loading.load import load
from hingeline.rig.part import Hinge, Part
from hingeline.server.pilot import Pilot
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation
from tests.support.browser_scene import drawn_vertices, in_body_axes

TRIANGLE = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 1]])
HINGE = Hinge(point=(1.0, 2.0, 0.5), axis=(0.6, 0.0, 0.8))
POSE = """partValues => {
  const { airframe, pose } = hingeline.view.drawn;
  airframe.show({ ...pose, partValues });
  airframe.updateMatrixWorld(true);
}"""


class Posed:
    def __init__(self, board, glb, parts=(), hidden=(), name="Fixture", paints=True):
        trainer = load("trainer")
        description = structs.replace(trainer.description, name=name)
        aircraft = replace(
            trainer, description=description, parts=tuple(parts), model=AircraftMesh(glb, np.eye(4), hidden)
        )
        self.model_from_body = np.linalg.inv(aircraft.body_from_model)
        simulation = Simulation(trainer)
        core_of(simulation).aircraft = aircraft  # only its looks are read from here on
        self.page = board(Pilot(simulation), paints=paints).page
        self.page.evaluate("hingeline.view.renderer.setAnimationLoop(null)")  # it would draw the server's pose again

    def vertices(self, values, nodes=None):
        self.page.evaluate(POSE, values)
        body = in_body_axes(self.page, drawn_vertices(self.page, nodes))
        return body @ self.model_from_body[:3, :3].T + self.model_from_body[:3, 3]


def turned(points, hinge, angle):
    return Rotation.from_rotvec(angle * np.array(hinge.axis)).apply(points - hinge.point) + hinge.point


def test_a_bone_and_a_clip(board):
    file = Builder()
    bone = file.node("bone")
    skinned = PrimitiveData(TRIANGLE, joints=np.zeros((3, 4)), weights=np.tile([1, 0, 0, 0], (3, 1)))
    skin = file.node("skin", mesh=file.mesh(skinned), skin=file.skin([bone]))
    leg = file.node("leg", mesh=file.mesh(PrimitiveData(TRIANGLE)))
    slide = Channel(leg, "translation", np.array([0.0, 2.0]), np.array([[0.0, 0, 0], [0, 4, 0]]))
    parts = [
        Part("rudder", "rudder", nodes=(bone,), hinge=HINGE),
        Part("gear", "gear", nodes=(leg,), motion="clip", unit="normalized", clip=file.clip("gear", [slide])),
        Part("overruled", "other", nodes=(leg,), hinge=HINGE),
    ]
    posed = Posed(board, file.glb(), parts)
    assert posed.vertices([0.4, 0, 0], [skin]) == pytest.approx(turned(TRIANGLE, HINGE, 0.4), abs=1e-5)
    for share in (1, 0.25, 0):
        assert posed.vertices([0, share, 1], [leg]) == pytest.approx(TRIANGLE + np.array([0, 4 * share, 0]), abs=1e-5)


def test_a_hidden_node_spares_its_children_and_a_name_stays_text(board):
    file = Builder()
    helper = file.node("collision", mesh=file.mesh(PrimitiveData(9 * TRIANGLE), PrimitiveData(8 * TRIANGLE)))
    file.node("body", parent=helper, mesh=file.mesh(PrimitiveData(TRIANGLE)))
    posed = Posed(board, file.glb(), hidden=(helper,), name="<i>Zlín</i>")
    assert posed.vertices([]) == pytest.approx(TRIANGLE, abs=1e-5)
    assert posed.page.inner_text("#name") == "<i>Zlín</i>"


@pytest.mark.parametrize("packing", ["draco", "meshopt"])
def test_compressed_models_are_drawn_at_their_size(board, shared, packing):
    def size(path):
        return np.ptp(Posed(board, (shared / "models" / path).read_bytes(), paints=False).vertices([]), axis=0)

    plain = size("addmix_cessna172/cessna172.glb")
    assert size(f"derived_cessna172/cessna172_{packing}.glb") == pytest.approx(plain, rel=0.01)
