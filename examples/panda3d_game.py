"""Fly any aircraft in Panda3D, with no server: python panda3d_game.py [AIRCRAFT]

Needs `pip install panda3d panda3d-gltf`.
"""

import argparse
import tempfile
from pathlib import Path

import DracoPy
import gltf
import numpy as np
from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase
from panda3d import core as p3d

import hingeline
from hingeline.gltf.accessors import as_floats
from hingeline.gltf.read import read_bytes
from hingeline.gltf.write import to_draft

KEYS = "W S pitch, A D roll, Q E rudder, Space V throttle and brake, F R flaps, G T gear up and down, Backspace restart"
SKY = (0.6, 0.76, 0.93, 1)


def uncompressed(glb):
    """Panda3D reads no meshopt, Draco or quantised vertices."""
    document = read_bytes(glb, "the model")
    draft = to_draft(document)
    for index, view in enumerate(document.gltf.buffer_views):
        if view.meshopt:
            offset = draft.add_bytes(document.accessors.view(index))
            draft.json["bufferViews"][index].update(buffer=0, byteOffset=offset, extensions={})
    del draft.json["buffers"][1:]
    for primitive in (primitive for mesh in draft.json["meshes"] for primitive in mesh["primitives"]):
        stored = {}
        if draco := primitive.get("extensions", {}).pop("KHR_draco_mesh_compression", None):
            mesh = DracoPy.decode(bytes(document.accessors.view(draco["bufferView"])))
            primitive["indices"] = draft.add_accessor(mesh.faces.ravel(), "<u4")
            stored = {name: mesh.get_attribute_by_unique_id(n)["data"] for name, n in draco["attributes"].items()}
        for name, index in primitive["attributes"].items():
            accessor = document.gltf.accessors[index]
            values = stored[name] if name in stored else document.accessors.stored(index, accessor.type)
            number_type = "<u2" if name.startswith("JOINTS") else "<f4"
            primitive["attributes"][name] = draft.add_accessor(as_floats(values, accessor.normalized), number_type)
    return draft


def panda_model(glb):
    """Import a GLB with each node named by its index, since a file's own names may be missing or repeated."""
    draft = uncompressed(glb)
    for index, node in enumerate(draft.json["nodes"]):
        node["name"] = f"node {index}"
    scene = draft.json["scenes"][draft.json.get("scene", 0)]
    scene["nodes"] = [draft.add("nodes", {"children": scene["nodes"]})]  # a skin and its bones need a shared ancestor
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.glb")
        path.write_bytes(draft.glb())
        settings = gltf.GltfSettings(no_srgb=True, skip_animations=True)
        return p3d.NodePath(gltf.load_model(p3d.Filename.from_os_specific(str(path)), settings))


def imported_node(model, index):
    """Panda3D keeps bones out of the scene graph, and lets a node stand in for one."""
    name = f"node {index}"
    for character in model.find_all_matches("**/+Character"):
        stand_in = p3d.NodePath(name)
        if character.name != name and character.node().get_bundle(0).control_joint(name, stand_in.node()):
            return stand_in
    return model.find(f"**/{name}")


def landscape(size=129, spacing=100.0):
    """A plain in a ring of hills: one array of heights, as a mesh to draw and as the ground to land on."""
    north, east = (np.indices((size, size)) - size // 2) * spacing
    heights = np.clip(np.hypot(north, east) / 2500 - 1, 0, 1) * 130 * (1.2 + np.sin(north / 430) * np.cos(east / 560))
    fields = np.random.default_rng(0).uniform(0.7, 1.1, (size, size, 1))
    colours = (fields + 0.6 * np.gradient(heights, spacing)[0][..., None]) * [0.33, 0.5, 0.22]
    layout = p3d.GeomVertexArrayFormat("vertex", 3, p3d.Geom.NT_float32, p3d.Geom.C_point)
    layout.add_column("color", 3, p3d.Geom.NT_float32, p3d.Geom.C_color)
    vertices = p3d.GeomVertexData("ground", p3d.GeomVertexFormat.register_format(layout), p3d.Geom.UH_static)
    vertices.modify_array_handle(0).set_data(np.dstack([east, north, heights, colours]).astype("f4").tobytes())
    triangles = p3d.GeomTriangles(p3d.Geom.UH_static)
    for corner in np.arange(size * size).reshape(size, size)[:-1, :-1].ravel().tolist():
        triangles.add_vertices(corner, corner + 1, corner + size + 1)
        triangles.add_vertices(corner, corner + size + 1, corner + size)
    mesh, node = p3d.Geom(vertices), p3d.GeomNode("ground")
    mesh.add_primitive(triangles)
    node.add_geom(mesh)
    node.set_attrib(p3d.ColorAttrib.make_vertex())
    return node, hingeline.HeightField(heights, spacing, origin=(north.min(), east.min()))


def place(node, transforms):
    node.set_mat(p3d.Mat4(*transforms.matrix[0].T.ravel()))  # Panda3D's vectors are rows


class Game(ShowBase):
    def __init__(self, aircraft):
        super().__init__()
        ground, terrain = landscape()
        self.render.attach_new_node(ground)
        self.sim = hingeline.Simulation(aircraft, world=hingeline.World(terrain=terrain))
        self.plane = self.render.attach_new_node("plane")
        panda_model(aircraft.model.glb).reparent_to(self.plane)
        for index in aircraft.model.hidden_nodes:
            self.plane.find_all_matches(f"**/node {index}/+GeomNode").detach()
        poses = self.sim.poses(up="z")
        self.parts = {index: node for index in poses.nodes if (node := imported_node(self.plane, index))}
        place(self.plane, poses.root)
        low, high = self.plane.get_tight_bounds(self.render)
        self.chase_m = 1.3 * max(high - low)

        sun, sky = p3d.DirectionalLight("sun"), p3d.AmbientLight("sky")
        sun.direction, sun.color, sky.color = (0.3, 0.5, -0.8), (0.6, 0.6, 0.55, 1), (0.45, 0.45, 0.5, 1)
        for light in (sun, sky):
            self.plane.set_light(self.render.attach_new_node(light))
        self.plane.set_attrib(p3d.RescaleNormalAttrib.make(p3d.RescaleNormalAttrib.M_normalize))
        self.set_background_color(SKY)
        self.disable_mouse()
        self.camLens.set_fov(60)
        self.camLens.set_near_far(0.2 * self.chase_m, 20_000)
        self.hud = OnscreenText(parent=self.a2dBottomCenter, pos=(0, 0.12), scale=0.045, fg=(1, 1, 1, 1))

        self.held = set()
        for key in [*"wsadqevfrgt", "space"]:
            self.accept(key, self.held.add, [key])
            self.accept(f"{key}-up", self.held.discard, [key])
        self.accept("backspace", self.start_again)
        self.start_again()
        self.add_task(self.play)

    def start_again(self):
        self.sim.reset(altitude=250)
        self.camera_offset = p3d.Vec3(0, -1, 0.25)

    def steer(self, seconds):
        def axis(plus, minus):
            return (plus in self.held) - (minus in self.held)

        controls = self.sim.controls
        for stick, wanted in zip((controls.pitch, controls.roll, controls.yaw), ("sw", "da", "eq"), strict=True):
            stick += np.clip(axis(*wanted) - stick, -2.5 * seconds, 2.5 * seconds)
        controls.throttle = np.clip(controls.throttle + 0.5 * seconds * axis("space", "v"), 0, self.sim.max_throttle)
        controls.flaps = np.clip(controls.flaps + 0.5 * seconds * axis("f", "r"), 0, 1)
        controls.gear = np.clip(controls.gear + axis("t", "g"), 0, 1)
        controls.brake = "v" in self.held and controls.throttle[0] == 0

    def play(self, task):
        seconds = min(self.clock.dt, 0.1)
        self.steer(seconds)
        self.sim.advance(seconds)
        poses = self.sim.poses(up="z")
        place(self.plane, poses.root)
        for index, node in self.parts.items():
            place(node, poses.nodes[index])

        centre, attitude = p3d.Point3(*poses.body.position[0]), p3d.Quat(*poses.body.quaternion[0])
        behind = p3d.Vec3(0, 0, 0.25) - attitude.get_forward()
        self.camera_offset += (behind - self.camera_offset) * float(1 - np.exp(-4 * seconds))
        eye = centre + self.camera_offset * self.chase_m
        self.camera.set_pos(eye.x, eye.y, max(eye.z, self.sim.state.ground_altitude[0] + 0.1 * self.chase_m))
        self.camera.look_at(centre)

        instruments = self.sim.instruments
        status = f"{instruments.airspeed[0]:.0f} m/s, {instruments.height[0]:.0f} m up"
        status += f", throttle {instruments.throttle[0]:.0%}"
        self.hud.text = f"{'Crashed' if self.sim.state.crashed[0] else status}\n{KEYS}"
        return task.cont


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog=KEYS)
    parser.add_argument("aircraft", nargs="?", default="trainer", help="a built-in name, a .toml file or a glTF model")
    try:
        Game(hingeline.load(parser.parse_args().aircraft)).run()
    except hingeline.HingelineError as error:
        parser.exit(2, f"{error}\n")
