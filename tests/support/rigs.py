"""A small aircraft to hang parts on. Shapes are given in [aft, right, up] metres, and saved facing -Z with +Y up."""

from itertools import permutations, product

import numpy as np

from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.gltf.clips import Channel
from hingeline.gltf.read import read_bytes
from hingeline.rig.rig import Rig

AFT, RIGHT, UP = np.eye(3)
WORLD_FROM_DRAWING = np.array([[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]])
ORIENTATIONS = [
    turn
    for order, signs in product(permutations(range(3)), product([1, -1], repeat=3))
    if np.linalg.det(turn := np.eye(3)[list(order)] * signs) > 0
]


def world(points):
    return np.asarray(points, dtype=float) @ WORLD_FROM_DRAWING.T


def lofted(*rings):
    """A closed skin over rings of as many points each."""
    rings = np.array(rings, dtype=float)
    a, b, c, d = rings[:-1], np.roll(rings[:-1], 1, axis=1), np.roll(rings[1:], 1, axis=1), rings[1:]
    sides = np.concatenate([np.stack([a, b, c], axis=2), np.stack([a, c, d], axis=2)]).reshape(-1, 3, 3)
    caps = [[ring[0], ring[i], ring[i + 1]] for ring in rings[[0, -1]] for i in range(1, len(ring) - 1)]
    return np.concatenate([sides, caps])


def slab(root, tip, chord, depth=0.06):
    """A flat box whose forward edge runs from `root` to `tip`."""
    normal = np.cross(AFT, np.subtract(tip, root))
    half = 0.5 * depth * normal / np.linalg.norm(normal)
    return lofted(
        *([end + half, end + chord * AFT + half, end + chord * AFT - half, end - half] for end in np.array([root, tip]))
    )


def drum(centre, axis, radius, length):
    across = np.cross(axis, UP if axis[2] == 0 else AFT)
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)[:, None]
    ring = centre + radius * (np.cos(angles) * across + np.sin(angles) * np.cross(axis, across))
    return lofted(ring - 0.5 * length * axis, ring + 0.5 * length * axis)


def mirror(triangles):
    return triangles * [1.0, -1.0, 1.0]


def both(triangles):
    return np.concatenate([triangles, mirror(triangles)])


def _hoop(aft, radius):
    angles = np.linspace(0, 2 * np.pi, 10, endpoint=False)
    return np.column_stack([np.full(10, aft), radius * np.sin(angles), radius * np.cos(angles)])


BODY = lofted(_hoop(0.0, 0.2), _hoop(1.0, 0.55), _hoop(3.5, 0.55), _hoop(7.6, 0.08))
WING = both(slab([2.0, 0.0, 0.0], [2.0, 5.0, 0.0], 1.2, 0.14))
TAILPLANE = both(slab([7.0, 0.0, 0.0], [7.0, 1.7, 0.0], 0.6))
FIN = slab([6.6, 0.0, 0.1], [7.0, 0.0, 1.6], 0.7)
AILERON = slab([3.2, 3.0, 0.0], [3.2, 4.8, 0.0], 0.35)
FLAP = slab([3.2, 0.7, 0.0], [3.2, 2.9, 0.0], 0.4)
SLAT = slab([1.8, 1.0, 0.0], [1.8, 4.5, 0.0], 0.2)
SPOILER = slab([2.6, 1.2, 0.08], [2.6, 2.6, 0.08], 0.3, 0.02)
ELEVATOR = slab([7.6, 0.15, 0.0], [7.6, 1.7, 0.0], 0.35)
RUDDER = slab([7.3, 0.0, 0.1], [7.7, 0.0, 1.6], 0.4)
WHEEL = drum(np.array([2.9, 1.1, -0.9]), RIGHT, 0.25, 0.15)
PROPELLER = both(slab([-0.1, 0.0, 0.0], [-0.1, 0.9, 0.0], 0.04, 0.14))


class Model:
    def __init__(self, *shapes, placing=None):
        """The airframe is one mesh of `shapes`. `placing` is a 4x4 over the whole."""
        self.builder = Builder()
        self.root = self.builder.node("Root", matrix=placing)
        self.add("Airframe", np.concatenate(shapes or [BODY, WING, TAILPLANE, FIN]))

    def add(self, name, triangles=None, *, parent=None, at=None, material=None, **node):
        """`at` is where the node's origin lies; its mesh stays where it was drawn."""
        origin = np.zeros(3) if at is None else world(at)
        mesh = (
            None
            if triangles is None
            else self.builder.mesh(PrimitiveData(world(triangles) - origin, material=material))
        )
        parent = self.root if parent is None else parent
        return self.builder.node(name, parent=parent, mesh=mesh, translation=origin, **node)

    def pair(self, name, triangles):
        return self.add(f"{name}_L", mirror(triangles)), self.add(f"{name}_R", triangles)

    def rigged(self, name, triangles=AILERON, at=(3.2, 4.0, 0.0), **extras):
        """Its hinge points right, so a positive value lowers a trailing edge."""
        return self.add(name, triangles, at=at, extras={"ctrl_type": "rotation"} | extras)

    def clip(self, name, turns, seconds=2.0):
        """`turns` gives each node an axis and its angles in degrees."""
        channels = [
            Channel(
                node, "rotation", np.linspace(0, seconds, len(angles)), np.array([quaternion(axis, a) for a in angles])
            )
            for node, (axis, angles) in turns.items()
        ]
        return self.builder.clip(name, channels)

    def rig(self, **options):
        return Rig(read_bytes(self.builder.glb(), "model.glb"), **options)


def quaternion(axis, degrees):
    half = np.radians(degrees) / 2
    return np.array([*(world(axis) * np.sin(half)), np.cos(half)])


def complete(placing=None):
    model = Model(placing=placing)
    for name, shape in {
        "Aileron": AILERON,
        "Flap": FLAP,
        "Slat": SLAT,
        "Spoiler": SPOILER,
        "Elevator": ELEVATOR,
        "Wheel": WHEEL,
    }.items():
        model.pair(name, shape)
    model.add("Rudder", RUDDER)
    model.add("Propeller", PROPELLER)
    return model


def part(rig, name):
    return next(part for part in rig.parts if part.name == name)


def posed(rig, node, triangles=None):
    """Where the rig now puts a node's triangles, in [aft, right, up], composed as an engine would."""
    transforms, matrix, above = rig.node_transforms(), np.eye(4), node
    while above is not None:
        matrix, above = transforms.get(above, rig.scene.local[above]) @ matrix, rig.scene.parent[above]
    matrix = matrix @ np.linalg.inv(rig.scene.world[node])
    triangles = rig.scene.triangles(node) if triangles is None else triangles
    return rig.frame.from_world(triangles @ matrix[:3, :3].T + matrix[:3, 3])


def travel(rig, node, **inputs):
    """How far some inputs move the middle of a node's mesh from where it was saved, in [aft, right, up]."""
    rig.update(**inputs)
    return (posed(rig, node) - rig.frame.from_world(rig.scene.triangles(node))).mean(axis=(0, 1))
