"""The rig alone: a model's moving parts, their values and their nodes' transforms, with no simulation."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import cast

import numpy as np

from hingeline.arrays import Floats
from hingeline.errors import HingelineError
from hingeline.gltf.clips import read_clips
from hingeline.gltf.document import Document
from hingeline.gltf.read import read
from hingeline.gltf.scene import Scene
from hingeline.rig.airframe import NO_TRIANGLES
from hingeline.rig.finding import Search, find_rig
from hingeline.rig.inputs import changed
from hingeline.rig.mixing import Inputs, Row, channels_from, mixed, moved
from hingeline.rig.motion import displacement, inverse, moving_tracks
from hingeline.rig.part import Part, Skipped
from hingeline.rig.table import mixing_table
from hingeline.shape.frame import Frame, stated_axes


class Rig:
    """Finds what moves on a glTF model, and moves it as the pilot's inputs ask.

    `forward` and `up`, such as "-Z" and "+Y", are found from the shape unless stated. `extras` and `names` switch
    the two ways of finding parts, and `filter` is given each node's name and returns False to leave it out.
    `pitch_share` is the part of an elevon's throw that goes to pitch; `metres_per_unit` sets how fast wheels roll.
    """

    def __init__(
        self,
        model: Path | str | Document,
        *,
        forward: str | None = None,
        up: str | None = None,
        names: bool = True,
        extras: bool = True,
        filter: Callable[[str], bool] | None = None,
        pitch_share: float = 0.6,
        metres_per_unit: float = 1.0,
    ) -> None:
        search = Search(*stated_axes(forward, up), names, extras, filter)
        if not 0.0 <= pitch_share <= 1.0:
            raise HingelineError(f"pitch_share is {pitch_share}. Give a share from 0 to 1.")
        if not 0.0 < metres_per_unit < math.inf:
            raise HingelineError(f"metres_per_unit is {metres_per_unit}. Give a length above zero.")
        self.document = model if isinstance(model, Document) else read(model)
        self.scene = Scene(self.document)
        self.clips = read_clips(self.document)
        found = find_rig(self.scene, moving_tracks(self.scene, self.clips), search)
        self.frame: Frame = found.frame
        self.forward: str = found.frame.forward
        self.up: str = found.frame.up
        self.helpers: tuple[int, ...] = tuple(found.helpers)
        self.parts: tuple[Part, ...] = found.parts
        self.skipped: tuple[Skipped, ...] = found.skipped
        self.inputs = Inputs()
        self._carried = found.carried
        table = mixing_table(self.parts, pitch_share=pitch_share, metres_per_unit=metres_per_unit)
        self._rows = cast(list[Row], list(table.view(np.recarray)))
        self._values_si = [part.rest * part.si_per_unit for part in self.parts]
        self._updated = False

    @property
    def values(self) -> dict[str, float]:
        """Each part's value by its name, in the part's own unit."""
        return {part.name: value / part.si_per_unit for part, value in zip(self.parts, self._values_si, strict=True)}

    def update(self, dt: float | None = None, **inputs: float) -> dict[str, float]:
        """Move the parts for `dt` seconds and return `values`. Inputs that are not given stay as they were.

        With no `dt`, and on the first call, the parts jump to where the inputs send them.
        """
        if dt is not None and not 0.0 <= dt < math.inf:
            raise HingelineError(f"dt is {dt}. Give a time of zero or more seconds.")
        self.inputs = changed(self.inputs, inputs)
        channels = channels_from(self.inputs)
        for index, row in enumerate(self._rows):
            target = mixed(row, channels[row.first], channels[row.second])
            if row.spins or (dt is not None and self._updated):
                target = moved(row, self._values_si[index], target, dt or 0.0)
            self._values_si[index] = float(target) + 0.0
        self._updated = True
        return self.values

    def node_transforms(self) -> dict[int, Floats]:
        """For each node that a part moves, the 4x4 transform relative to its parent that poses it now."""
        posed: dict[int, Floats] = {}
        values = self.values
        for part in self.parts:
            if part.motion == "clip" and part.clip is not None:
                clip = self.clips[part.clip]
                posed |= {node: clip.local(node, values[part.name] * clip.duration) for node in part.nodes}
        for part in self.parts:
            if part.motion != "clip":
                shift = displacement(part, values[part.name]) - np.eye(4)
                for node in part.nodes:
                    world, local = self.scene.world[node], posed.get(node, self.scene.local[node])
                    posed[node] = local + local @ inverse(world) @ shift @ world
        return posed

    def part_triangles(self, part: Part) -> Floats:
        """(n, 3, 3): all that a part moves, as loaded, in the file's world axes and units."""
        nodes = dict.fromkeys(below for node in part.nodes for below in self.scene.subtree(node))
        return np.concatenate([NO_TRIANGLES, *(self._carried[node] for node in nodes if node in self._carried)])

    def airframe_triangles(self) -> Floats:
        """(n, 3, 3): the whole model but for its helpers, in the file's world axes and units."""
        return np.concatenate([NO_TRIANGLES, *self._carried.values()])
