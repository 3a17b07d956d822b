"""From parts' values to their nodes' transforms, for one aircraft or a stack of them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats
from hingeline.gltf.clips import Clip
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import compose
from hingeline.rig.motion import inverse
from hingeline.rig.part import Part


class Poser:
    def __init__(self, scene: Scene, clips: Sequence[Clip], parts: Sequence[Part]) -> None:
        self._parts, self._clips = parts, clips
        self._loaded = {node: scene.local[node] for part in parts for node in part.nodes}
        self._last_played: dict[tuple[int, tuple[int, ...]], tuple[Floats, Floats]] = {}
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
                for node, played in zip(part.nodes, self._played(part.clip, part.nodes, shares), strict=True):
                    np.copyto(posed[node], played[rows], where=acts[..., column, None, None])
        for column, node, twist, twist_squared in self._hinged:
            part = self._parts[column]
            travel = values_si[..., column, None, None] - part.rest * part.si_per_unit
            if part.motion == "rotation":  # Rodrigues' formula
                change = np.sin(travel) * twist + (1.0 - np.cos(travel)) * twist_squared
            else:
                change = travel * twist
            np.copyto(posed[node], self._loaded[node] + change, where=acts[..., column, None, None])
        return posed

    def _played(self, number: int, nodes: tuple[int, ...], shares: Floats) -> Floats:
        """(nodes, shares, 4, 4). Clips mostly stand still, so the last answer is kept."""
        if (last := self._last_played.get((number, nodes))) and np.array_equal(shares, last[0]):
            return last[1]
        clip = self._clips[number]
        times = shares * clip.duration
        played = compose(*zip(*(clip.pose(node, times) for node in nodes), strict=True))
        self._last_played[number, nodes] = shares, played
        return played


def _twist(part: Part) -> Floats:
    """4x4, in the file's world: takes a point to its velocity as the part turns or slides at unit rate."""
    twist, axis = np.zeros((4, 4)), np.array(part.hinge.axis)
    if part.motion == "rotation":
        twist[:3, :3], twist[:3, 3] = np.cross(np.eye(3), axis), np.cross(part.hinge.point, axis)
    else:
        twist[:3, 3] = axis
    return twist
