"""Triangle soups of things that are no aeroplane. Points are [aft, right, up]."""

from itertools import product

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from tests.support.airframes import fin, paired, panel, pod, wheel


def _solid(points):
    return np.asarray(points, float)[ConvexHull(points).simplices]


def block(middle, size):
    return _solid(np.array(list(product([-0.5, 0.5], repeat=3))) * size + middle)


def _turned(triangles, degrees):
    return triangles @ Rotation.from_euler("z", degrees, degrees=True).as_matrix().T


def rotor(hub, radius, chord, blades, azimuth):
    blade = panel((-chord / 2, 0, 0), radius, chord)
    return np.concatenate([_turned(blade, azimuth + 360 * index / blades) for index in range(blades)]) + hub


def sphere():
    points = np.random.default_rng(0).normal(size=(300, 3))
    return _solid(points / np.linalg.norm(points, axis=1, keepdims=True))


def helicopter(blades=2, azimuth=0, chord=0.4):
    """With skids, a stabiliser, a fin and a tail rotor."""
    cabin, boom, mast = pod((0, 0, 0), 5, 1.5, 1.7), pod((3, 0, 0.3), 6.3, 0.4), block((2, 0, 1.2), (0.15, 0.15, 0.9))
    tail = paired(panel((6.8, 0, 0.3), 1.0, 0.45)), fin(root=(8.6, 0, 0.2), length=1.1, chord=0.7)
    legs = [block((aft, 0.75, -0.9), (0.06, 0.06, 0.6)) for aft in (1, 2.8)]
    skids = paired(np.concatenate([block((1.8, 0.8, -1.2), (3, 0.08, 0.08)), *legs]))
    tail_rotor = block((9, -0.25, 0.4), (0.14, 0.02, 1.6))
    return np.concatenate(
        [cabin, boom, mast, *tail, skids, tail_rotor, rotor((2, 0, 1.65), 5.2, chord, blades, azimuth)]
    )


def quadcopter(azimuth=20, discs=False):
    arms = [_turned(block((0, 0, 0), (0.5, 0.025, 0.008)), degrees) for degrees in (45, -45)]
    hubs = [np.array([aft, right, 0.03]) for aft, right in product([-0.17, 0.17], repeat=2)]
    motors = [block(hub * [1, 1, 0.5], (0.025, 0.025, 0.03)) for hub in hubs]
    rotors = [rotor(hub, 0.12, 0.025, 24 if discs else 2, azimuth * (1 + index)) for index, hub in enumerate(hubs)]
    return np.concatenate([pod((-0.1, 0, 0), 0.2, 0.08, 0.05), *arms, *motors, *rotors])


def car(spoiler=True):
    side = [(0, 0.25), (0, 0.6), (1.2, 0.85), (4.4, 0.9), (4.4, 0.3)], [(1.2, 0.8), (2, 1.3), (3, 1.3), (3.9, 0.8)]
    shells = [_solid([(aft, right, up) for aft, up in outline for right in (-0.85, 0.85)]) for outline in side]
    wheels = [paired(wheel((aft, 0.85, 0), 0.33)) for aft in (0.85, 3.5)]
    wing = [paired(panel((4.05, 0, 1.25), 0.9, 0.4)), paired(block((4.2, 0.5, 1.07), (0.2, 0.02, 0.36)))] * spoiler
    return np.concatenate([*shells, *wheels, *wing])


def statue():
    base = paired(panel((0, 0, 0), 3, 3, sweep=30, thickness=0))
    return np.concatenate([base, block((2, 0, 2), (1.5, 1.5, 4))])


def bunting():
    """Three pennants, each longer than the last."""
    tape = [[(0, -3, 0), (0, 3, 0), (1, 3, 0)], [(0, -3, 0), (1, 3, 0), (1, -3, 0)]]
    flags = [[(1, right - 1, 0), (1, right + 1, 0), (tip, right, 0)] for right, tip in ((-2, 1.6), (0, 3), (2, 4.5))]
    return np.array(tape + flags, float)


NON_AIRCRAFT = {
    "statue": statue(),
    "bunting": bunting(),
    "box": block((0, 0, 0), (2, 3, 1)),
    "sphere": sphere(),
    "plate": block((0, 0, 0), (2, 6, 0.04)),
    "sheet": paired(panel((0, 0, 0), 2, 3, thickness=0)),
    "car": car(),
    "quadcopter": quadcopter(),
    "quadcopter with discs": quadcopter(discs=True),
    "helicopter, blades across": helicopter(),
    "helicopter, blades along": helicopter(azimuth=90),
    "helicopter, three blades": helicopter(3, 90),
    "helicopter, four blades": helicopter(4, 45),
    "toy helicopter": helicopter(4, chord=0.8),
}
