"""From parts' values to their nodes' transforms, for one aircraft or a stack of them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hingeline.arrays import Floats
from hingeline.gltf.clips import Clip
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import compose
from hingeline.rig.motion import inverse
from hingeline.rig.part import Part

_MOST_CLIP_POSES = 8192


class Poser:
    def __init__(self, scene: Scene, clips: Sequence[Clip], parts: Sequence[Part]) -> None:
        self._parts, self._clips = parts, clips
        self._loaded = {node: scene.local[node] for part in parts for node in part.nodes}
        self._clip_poses: dict[tuple[int, tuple[int, ...], float], Floats] = {}
        self._hinged: list[tuple[int, int, Floats, Floats]] = []
        for column, part in enumerate(parts):
            twist = _twist(part)
            for node in part.nodes if part.motion != "clip" else ():
                # Taken into the parent's loaded frame, a motion follows whatever the parent does later.
                world = scene.world[node]
                to_parent = scene.local[node] @ inverse(world)
                self._hinged.append((column, node, to_parent @ twist @ world, to_parent @ twist @ twist @ world))

    def node_transforms(self, values_si: ArrayLike, acts: ArrayLike) -> dict[int, Floats]:
        """(..., 4, 4) for each node that a part moves, relative to its parent. The arguments are (..., parts).

        `acts` is false where a part leaves its nodes alone. Where both act, a hinge beats a clip.
        """
        values_si, acts = np.asarray(values_si, dtype=float), np.asarray(acts, dtype=bool)
        posed = {node: np.full((*values_si.shape[:-1], 4, 4), local) for node, local in self._loaded.items()}
        for column, part in enumerate(self._parts):
            if part.motion == "clip" and part.clip is not None and part.nodes:
                shares, rows = np.unique(values_si[..., column], return_inverse=True)
                played = np.array([self._played(part.clip, part.nodes, share) for share in shares.tolist()])
                played = played.reshape(len(shares), len(part.nodes), 4, 4)
                for number, node in enumerate(part.nodes):
                    np.copyto(posed[node], played[rows, number], where=acts[..., column, None, None])
        for column, node, twist, twist_squared in self._hinged:
            part = self._parts[column]
            travel = values_si[..., column, None, None] - part.rest * part.si_per_unit
            if part.motion == "rotation":  # Rodrigues' formula
                change = np.sin(travel) * twist + (1.0 - np.cos(travel)) * twist_squared
            else:
                change = travel * twist
            np.copyto(posed[node], self._loaded[node] + change, where=acts[..., column, None, None])
        return posed

    def _played(self, number: int, nodes: tuple[int, ...], share: float) -> Floats:
        """(nodes, 4, 4). Sampling is slow, and a clip keeps coming back to the same poses, so they are kept."""
        if (key := (number, nodes, share)) in self._clip_poses:
            return self._clip_poses[key]
        clip = self._clips[number]
        time = share * clip.duration
        played = compose(*zip(*(clip.pose(node, time) for node in nodes), strict=True))
        if len(self._clip_poses) < _MOST_CLIP_POSES:
            self._clip_poses[key] = played
        return played


def _twist(part: Part) -> Floats:
    """4x4, in the file's world: takes a point to its velocity as the part turns or slides at unit rate."""
    twist, axis = np.zeros((4, 4)), np.array(part.hinge.axis)
    if part.motion == "rotation":
        twist[:3, :3], twist[:3, 3] = np.cross(np.eye(3), axis), np.cross(part.hinge.point, axis)
    else:
        twist[:3, 3] = axis
    return twist
