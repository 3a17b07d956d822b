"""The mesh of a model that was saved with its landing gear up, as it is with the gear down."""

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.geometry import invert_transform, transformed
from hingeline.rig.finding.aligned_mesh import triangles_by_node
from hingeline.rig.posing import Poser
from hingeline.rig.rig import Rig


def gear_down_triangles(rig: Rig) -> Floats | None:
    """(n, 3, 3), in the file's world. None if it has no gear to lower."""
    legs = [part for part in rig.parts if part.kind == "gear" and part.sense and part.travel(0.0) != part.rest]
    if not legs:
        return None
    scene, lowered = rig.scene, [float(part.travel(0.0)) * part.si_per_unit for part in legs]
    local = Poser(scene, rig.clips, legs).node_transforms(lowered, [True] * len(legs))
    world: dict[int | None, Floats] = {None: np.eye(4)}
    for node in scene.nodes:
        world[node] = world[scene.parent[node]] @ local.get(node, scene.local[node])
    carried = triangles_by_node(scene, rig.helpers).items()
    return np.concatenate([transformed(own, world[n] @ invert_transform(scene.world[n])) for n, own in carried])
